import numpy as np
import pytest
from numpy.testing import assert_allclose

from prml_companion import Gaussian, RunningMoments


@pytest.mark.parametrize("offset", [0, 1e9, 1e14])
def test_any_split_gives_the_moments_of_the_whole(offset):
    rng = np.random.default_rng(0)
    data = offset + rng.standard_normal((30_000, 3)) @ rng.standard_normal((3, 3))
    centred = data - offset  # Exact, since the two are close.
    pieces = np.split(data, [0, 1, 2, 500, 500, 20_000])
    updated = RunningMoments()
    for piece in pieces:
        updated = updated.update(piece)
    merged = sum(map(RunningMoments, reversed(pieces)), RunningMoments())
    for moments in (updated, merged, RunningMoments(data)):
        assert moments.count == len(data)
        assert_allclose(moments.mean, offset + centred.mean(axis=0), rtol=2e-16, atol=1e-14)
        assert_allclose(moments.unbiased_cov, np.cov(centred.T), rtol=1e-12)
        assert_allclose(moments.var, centred.var(axis=0), rtol=1e-12)
        assert_allclose(Gaussian.fit(moments).cov, np.cov(centred.T, bias=True), rtol=1e-12)


def test_scalars_give_floats_and_columns_give_arrays():
    assert RunningMoments().update(1).update([2, 6]).unbiased_cov == 7.0
    assert isinstance(RunningMoments([1, 2]).cov, float)
    assert RunningMoments([[1], [2]]).update([3, 4]).cov.shape == (1, 1)


def test_a_summary_shares_nothing_with_its_data_or_successors():
    data = np.array([[1.0, 2.0], [3.0, 6.0]])
    moments = RunningMoments(data)
    data[:] = 0
    moments.update(data)
    moments.mean[:] = 0
    assert repr(moments) == "RunningMoments(count=2, mean=[2, 4], cov=[[1, 2], [2, 4]])"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RunningMoments().mean, "data must not be empty"),
        (lambda: RunningMoments([1]).unbiased_cov, "at least 2 points"),
        (lambda: RunningMoments([1, np.nan]), "data must be finite"),
        (lambda: RunningMoments(dim=2).update([1, 2, 3]), r"data must have shape \(N, 2\)"),
        (lambda: RunningMoments([1]) + RunningMoments([[1, 2]]), "other must have dimension 1"),
        (lambda: Gaussian(0, 1).update(RunningMoments([[1, 2]]), cov=1), "must have dimension 1"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
