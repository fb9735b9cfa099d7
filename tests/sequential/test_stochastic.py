import numpy as np
import pytest
from numpy.testing import assert_allclose

from prml_companion import robbins_monro


def test_steps_of_one_over_n_give_the_running_mean_of_a_stream():
    data = np.random.default_rng(0).standard_normal((50, 2))
    path = robbins_monro(lambda mean, x: mean - x, [9, 9], iter(data), step=1)
    assert_allclose(path[1:], data.cumsum(axis=0) / np.arange(1, 51)[:, None], atol=1e-14)


def test_finds_a_quantile():
    data = np.random.default_rng(1).exponential(size=10_000)
    path = robbins_monro(lambda q, x: (x < q) - 0.75, 0, data, step=lambda n: 4 / n)
    assert_allclose(path[-1], np.log(4), atol=0.05)


@pytest.mark.parametrize(
    ("observe", "data", "step", "message"),
    [
        (np.subtract, [1], 0, "step must be positive"),
        (np.subtract, [1], lambda n: -1, r"step\(N\) must be positive"),
        (np.subtract, [], 1, "data must not be empty"),
        (np.subtract, [1, np.nan], 1, r"observe\(theta, data\[1\]\) must be finite"),
        (np.subtract, [[1, 2]], 1, r"must have shape \(\)"),
    ],
)
def test_bad_input(observe, data, step, message):
    with pytest.raises(ValueError, match=message):
        robbins_monro(observe, 0, data, step=step)
