"""The compiled code, which checks no bounds, stays inside the memory that it is given."""

import numpy as np
import pytest

from prml_companion.statespace.engine.compiled import run
from tests.statespace.reference import random_cov, random_model, with_gaps

GUARD, MARGIN = 12345.0, 512


def guarded(kernel):
    """The kernel, with each array that it may write moved between two margins."""

    def call(*arguments):
        moved = {}

        def move(value):
            if isinstance(value, tuple):
                return tuple(map(move, value))
            if not isinstance(value, np.ndarray) or not value.flags.writeable or not value.size:
                return value
            key = value.ctypes.data, value.shape
            if key not in moved:
                block = np.full(value.size + 2 * MARGIN + 8, GUARD, value.dtype)
                start = MARGIN + (value.ctypes.data - block.ctypes.data) // 8 % 8
                inner = block[start : start + value.size].reshape(value.shape)
                inner[...] = value
                moved[key] = value, inner, (block[:start], block[start + value.size :])
            return moved[key][1]

        result = kernel(*move(arguments))
        for array, inner, margins in moved.values():
            assert all((margin == GUARD).all() for margin in margins)
            array[...] = inner
        return result

    return call


@pytest.mark.parametrize("series", [1, 9, 70])
@pytest.mark.parametrize(("n", "m"), [(1, 1), (1, 9), (4, 2), (5, 17), (9, 1), (17, 9)])
def test_kernels_write_only_to_their_arrays(monkeypatch, n, m, series):
    # A kernel takes its types from its first call, which must therefore be a real one.
    random_model(np.random.default_rng(0), 1, 1).smooth([1]).sample_paths()
    for name in ("_forward", "_backward", "_sample", "_factor"):
        monkeypatch.setattr(run, name, guarded(getattr(run, name)))
    rng = np.random.default_rng(0)
    free = {"initial_cov": None, "transition_offset": None}
    for changes in ({}, free, {"observation_cov": random_cov(rng, m, 0)}):
        model = random_model(rng, n, m, **changes)
        y = with_gaps(rng, model.simulate(60, rng)[1])
        y[:20] = np.nan
        result = model.smooth(np.tile(y, (series, 1, 1)))
        assert np.isfinite(result.lag_one_cov).all()
        assert np.isfinite(result.sample_paths(3, rng)).all()
