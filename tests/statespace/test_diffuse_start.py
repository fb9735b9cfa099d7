"""States that the data identify late, barely or never."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import block_diag

from prml_companion import StateSpaceModel, constant_velocity, local_linear_trend
from tests.statespace import reference
from tests.statespace.ordinary import turn

pytestmark = pytest.mark.usefixtures("both_recursions")
READINGS = np.random.default_rng(0).normal(5, 1, 8)


def test_a_state_that_nothing_observes_stays_diffuse():
    transition = np.zeros((6, 6))
    transition[0, [0, 1, 3]] = -6, -1, -3
    transition[[1, 2, 3, 4, 5, 5], [2, 4, 5, 1, 3, 4]] = 1, -8, 14, -3, -10, 19
    model = StateSpaceModel(transition / 16, np.eye(6), [0, -4, 0, -1, 1, 0], 1)
    y = [-0.6, 0.8, np.nan, -1.1, 0.1, np.nan, -0.1, 0.9, -0.1, -0.7]
    result = model.smooth(y)
    assert np.isinf(result.smoothed.sd[:, 0]).all()
    assert reference.error(reference.solve(model, y), result) < 1e-9


def test_the_mean_of_an_unidentified_state_is_nan():
    model = local_linear_trend(1, 1, 1, initial_mean=[7, 7])
    result, stream = model.smooth([3.0]), model.stream()
    assert_array_equal(stream.mean, [np.nan, np.nan])
    assert_array_equal(result.predicted.mean, [[np.nan, np.nan]])
    stream.update(3)
    for mean in (result.filtered.mean[0], result.smoothed.mean[0], stream.mean):
        assert_allclose(mean, [3, np.nan])
    ahead = result.forecast(1).observation
    assert_array_equal([ahead.mean, *ahead.interval()], [[[np.nan]], [[-np.inf]], [[np.inf]]])


@pytest.mark.parametrize("given", ["once", "stacked", "step by step"])
@pytest.mark.parametrize("quarters", [1, 2, 3, 4, 6])
def test_a_rounded_turn_is_the_exact_one(quarters, given):
    rounded = block_diag(1, turn(quarters * np.pi / 2))
    y = np.r_[READINGS, READINGS]
    y[1::2] = np.nan if quarters % 2 else y[1::2]
    exact = StateSpaceModel(rounded.round(), 0.1 * np.eye(3), [1, 1, 0], 1)
    expected = reference.solve(exact, y)
    assert np.isinf(expected["smoothed_cov"][0, 2, 2])
    if given == "step by step":
        stream = exact.replace(transition=np.eye(3)).stream()
        for reading in y:
            stream.update(reading, transition=rounded)
        assert stream.log_likelihood == pytest.approx(expected["log_likelihood"], rel=1e-13)
    else:
        model = exact.replace(transition=[rounded] * 15 if given == "stacked" else rounded)
        assert reference.error(expected, model.smooth(y)) < 1e-12


@pytest.mark.parametrize("gap", [10, 25])
def test_directions_that_shrink_at_different_rates(gap):
    model = StateSpaceModel([[0.9, 0.3], [0.2, 0.2]], np.eye(2), [1, 0.5], 1)
    result, late = model.smooth(READINGS), model.smooth(np.r_[[np.nan] * gap, READINGS])
    assert_allclose(late.smoothed.mean[gap:], result.smoothed.mean, rtol=1e-12)
    assert_allclose(late.smoothed.cov[gap:], result.smoothed.cov, rtol=1e-12)
    shrinkage = gap * np.log(np.linalg.det(model.transition))
    assert late.log_likelihood == pytest.approx(result.log_likelihood - shrinkage, rel=1e-13)


@pytest.mark.parametrize("rate", [0.4, 0.8])
def test_a_diffuse_state_stays_so_however_far_it_shrinks(rate):
    unseen = StateSpaceModel(np.diag([1, rate]), np.eye(2), [1, 0], 1).smooth(np.ones(4000))
    assert np.isinf(unseen.smoothed.var[:, 1]).all()


@pytest.mark.parametrize("gap", [1000, 3000])
def test_a_series_that_starts_late(gap):
    model = StateSpaceModel(0.5, 1, 1, 1)
    result, late = model.filter([1, 2, 3]), model.filter(np.r_[[np.nan] * gap, 1, 2, 3])
    assert_allclose(late.filtered.mean[-3:], result.filtered.mean, rtol=1e-13)
    assert late.log_likelihood == pytest.approx(result.log_likelihood + gap * np.log(2), rel=1e-13)


def assert_right_in_a_stream_too(model, y):
    expected, result = reference.solve(model, y), model.smooth(y)
    assert reference.error(expected, result) < 1e-5  # Some sensors read nine digits.
    assert_allclose(result.standardized_innovations, expected["innovations"], atol=1e-5)
    sensors = np.broadcast_to(model.observation, (len(y), *model.observation.shape[-2:]))
    stream = model.replace(observation=0 * sensors[0]).stream()
    for reading, matrix, cov in zip(y, sensors, expected["filtered_cov"], strict=True):
        stream.update(reading, observation=matrix)
        assert_allclose(stream.cov.diagonal(), cov.diagonal(), rtol=1e-5, atol=1e-12)
    assert stream.log_likelihood == pytest.approx(expected["log_likelihood"], abs=1e-5)


@pytest.mark.parametrize("seed", [*range(60), 243, 519, 1252, 4487, 5075, 5888])
def test_several_sensors_of_unequal_noise(seed):
    assert_right_in_a_stream_too(*reference.sensor_problem(np.random.default_rng(seed)))


@pytest.mark.parametrize("noise", [[1, 0], [0, 1], [1e-18, 1], [1, 1e-18]], ids=str)
@pytest.mark.parametrize("transition", [np.eye(3), block_diag([[1, 1], [0, 1]], 0.6)])
@pytest.mark.parametrize("sensors", [[[1, 0, 0], [1, 1, 1]], [[1, 1, 0], [1, 0, 1]]])
def test_a_state_that_only_the_more_or_less_precise_sensor_sees(noise, transition, sensors):
    model = StateSpaceModel(transition, np.eye(3), sensors, np.diag(noise))
    assert_right_in_a_stream_too(model, np.array([[1.0, 4], [6, 3], [5, 5], [7, 8]]))


@pytest.mark.parametrize("degrees", range(5, 90, 10))
@pytest.mark.parametrize("gap", [1, 2, 5])
def test_turning_the_axes_does_not_reveal_what_a_late_sensor_has_yet_to(degrees, gap):
    upright, y = constant_velocity([1, 2], 1), np.random.default_rng(gap).normal(size=(gap + 1, 2))
    y[:gap, 1] = np.nan
    result = upright.replace(observation=turn(np.radians(degrees)) @ np.eye(2, 4)).smooth(y)
    assert result.log_likelihood == pytest.approx(upright.log_likelihood(y), abs=1e-10)
    assert np.isnan(result.filtered.mean[gap, 2:]).all()


def test_the_readings_that_identify_the_start():
    model = local_linear_trend(1, 1, 1)
    y = np.array([[np.nan, 1, np.nan, 2, 3], [1, 2, 3, 4, 5]])[..., None]
    assert model._identifying(y)[..., 0].tolist() == [[0, 1, 0, 1, 0], [1, 1, 0, 0, 0]]
