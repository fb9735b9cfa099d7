"""The ready models against what they stand for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import make_smoothing_spline

import prml_companion as pc


def test_a_level_that_cannot_move_is_the_sample_mean():
    smoothed = pc.local_level(6, 0).smooth([1e9 + 1, 1e9 + 2, 1e9 + 6]).smoothed
    assert_allclose(smoothed.mean - 1e9, 3)
    assert_allclose(smoothed.var, 2)


def test_a_trend_with_a_wandering_slope_is_the_hodrick_prescott_filter():
    y = np.random.default_rng(0).normal(size=30).cumsum()
    bends = np.diff(np.eye(30), 2, axis=0)
    expected = np.linalg.solve(np.eye(30) + 16 * bends.T @ bends, y)
    assert_allclose(pc.local_linear_trend(8, 0, 0.5).smooth(y).smoothed.mean[:, 0], expected)


def test_constant_velocity_is_a_cubic_smoothing_spline_on_each_axis():
    rng = np.random.default_rng(1)
    times, y = rng.uniform(0.1, 2, 25).cumsum(), rng.normal(size=(25, 3))
    noise = [0.5, 1, 4]
    mean = pc.constant_velocity(noise, 0.3, np.diff(times)).smooth(y).smoothed.mean
    for axis in range(3):
        spline = make_smoothing_spline(times, y[:, axis], lam=noise[axis] / 0.3)
        assert_allclose(mean[:, axis], spline(times))
        assert_allclose(mean[:, 3 + axis], spline(times, 1))


def test_two_readings_may_share_a_time():
    smoothed = pc.constant_velocity(1, 1, dt=[1, 0]).smooth([0, 1, 3]).smoothed
    assert_allclose(smoothed.mean[1:], 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pc.local_level(1, -1), "level_var"),
        (lambda: pc.local_linear_trend(1, 1, np.nan), "slope_var"),
        (lambda: pc.constant_velocity(1, 1, [1, -1]), "dt must not be negative"),
        (lambda: pc.constant_velocity([1, 1], 1, axes=3), "observation_var must have"),
        (lambda: pc.constant_velocity(np.eye(2), 1), "observation_var must be a number or"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_times_in_place_of_their_differences_are_blamed_on_dt():
    with pytest.raises(ValueError, match=r"^dt must have 3 entries.*T - 1.*got 4"):
        pc.constant_velocity(1, 1, dt=[0, 1, 3, 4]).smooth([1, 2, 3, 4])
