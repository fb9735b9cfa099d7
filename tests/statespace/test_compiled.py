"""The compiled code, which checks no bounds, stays inside the memory that it is given."""

import numpy as np
import pytest

from prml_companion.statespace.engine.compiled import backward, forward, jit, scalar
from tests.statespace.reference import random_cov, random_model, with_gaps

GUARD, MARGIN = 12345.0, 512


def guarded(kernel):
    """The kernel, with each array that it may write moved between two margins."""

    def call(*arguments):
        arguments, moved = list(arguments), {}
        for position, array in enumerate(arguments):
            if isinstance(array, np.ndarray) and array.flags.writeable and array.flags.c_contiguous:
                if id(array) not in moved:
                    block = np.full(array.size + 2 * MARGIN + 8, GUARD)
                    start = MARGIN + (array.ctypes.data - block.ctypes.data) // 8 % 8
                    inner = block[start : start + array.size].reshape(array.shape)
                    inner[...] = array
                    moved[id(array)] = array, inner, (block[:start], block[start + array.size :])
                arguments[position] = moved[id(array)][1]
        result = kernel(*arguments)
        for array, inner, margins in moved.values():
            assert all((margin == GUARD).all() for margin in margins)
            array[...] = inner
        return result

    return call


@pytest.mark.parametrize("series", [1, 9, 70])
@pytest.mark.parametrize(("n", "m"), [(1, 1), (1, 9), (4, 2), (5, 17), (9, 1), (17, 9)])
def test_kernels_write_only_to_their_arrays(monkeypatch, n, m, series):
    for module, name in ((forward, "forward"), (backward, "backward"), (backward, "sample")):
        monkeypatch.setattr(module, name, guarded(getattr(module, name)))
    monkeypatch.setattr(scalar, "solve", guarded(scalar.solve))
    rng = np.random.default_rng(0)
    free = {"initial_cov": None, "transition_offset": None}
    for changes in ({}, free, {"observation_cov": random_cov(rng, m, 0)}):
        model = random_model(rng, n, m, **changes)
        y = with_gaps(rng, model.simulate(60, rng)[1])
        y[:20] = np.nan
        result = model.smooth(np.tile(y, (series, 1, 1)))
        assert np.isfinite(result.lag_one_cov).all()
        assert np.isfinite(result.sample_paths(3, rng)).all()


def test_a_kernel_runs_where_nothing_can_be_cached():
    namespace = {}
    exec("def twice(array):\n    return 2 * array[0]", namespace)  # It has no folder at all.
    assert jit.kernel(jit.reads(1))(namespace["twice"])(np.array([4.0])) == 8
