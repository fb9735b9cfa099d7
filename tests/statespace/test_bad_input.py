"""Each mistake gets an error that names the argument."""

import contextlib

import numpy as np
import pytest
from scipy.linalg import solve_discrete_lyapunov, toeplitz
from scipy.stats import multivariate_normal

from prml_companion import StateSpaceModel, local_linear_trend

pytestmark = pytest.mark.usefixtures("both_recursions")
GOOD = {
    "transition": np.eye(2),
    "transition_cov": np.eye(2),
    "observation": np.ones((3, 2)),
    "observation_cov": np.eye(3),
}
MODEL = StateSpaceModel(**GOOD)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("transition", np.ones((2, 3)), "square"),
        ("transition", [[1, np.nan], [0, 1]], "finite"),
        ("transition", [1, 2], r"shape \(1, 1\)"),
        ("transition_cov", 1, r"shape \(2, 2\), or \(T - 1, 2, 2\)"),
        ("transition_cov", [[1, 0.5], [0.4, 1]], "symmetric"),
        ("transition_cov", [[1, 2], [2, 1]], "semidefinite"),
        ("transition_cov", [[1e20, 0], [0, -1e-20]], "semidefinite"),
        ("transition_cov", [[0, 1e-20], [1e-20, 1]], "semidefinite"),
        ("transition_cov", [[np.inf, 0], [0, 1]], "finite"),
        ("transition_offset", [1, 2, 3], r"shape \(2,\)"),
        ("observation", np.ones((3, 3)), r"shape \(3, 2\), or \(T, 3, 2\)"),
        ("observation", np.ones((0, 2)), "empty"),
        ("observation_cov", [[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], "semidefinite"),
        ("observation_cov", [[1, 1, 1], [1, 1, 0], [1, 0, 1]], "semidefinite"),
        ("observation_offset", [0, np.inf, 0], "finite"),
        ("initial_mean", [1, 2, 3], r"shape \(2,\)"),
        ("initial_cov", np.ones((4, 2, 2)), r"shape \(2, 2\)"),
        ("initial_cov", [[np.inf, 1], [1, 1]], "diffuse"),
        ("initial_cov", [[-np.inf, 0], [0, 1]], "finite"),
        ("initial_cov", [[1, 0], [0, -1]], "semidefinite"),
    ],
)
def test_bad_parameter(name, value, message):
    with pytest.raises(ValueError, match=f"^{name} must .*{message}"):
        StateSpaceModel(**GOOD | {name: value})


def test_the_bad_matrix_of_a_stack_is_named():
    with pytest.raises(ValueError, match=r"^transition_cov\[1\] must be positive semidefinite"):
        MODEL.replace(transition_cov=[np.eye(2), -np.eye(2)])


def test_covariances_as_people_compute_them():
    transition, noise = np.eye(4, k=1), np.diag([1.0, 0, 0, 0])
    transition[:3, 0] = 1.27, -0.45, 0.04
    start = solve_discrete_lyapunov(transition, noise)
    found = StateSpaceModel(transition, noise, noise[0], 0, None, start).log_likelihood(np.ones(9))
    lags = [(np.linalg.matrix_power(transition, lag) @ start)[0, 0] for lag in range(9)]
    assert found == pytest.approx(multivariate_normal(cov=toeplitz(lags)).logpdf(np.ones(9)))

    push = np.outer([0.005, 0.1], [0.005, 0.1])
    single, double = (
        StateSpaceModel([[1, 0.1], [0, 1]], push.astype(kind), [1, 0], 1).log_likelihood(np.ones(9))
        for kind in (np.float32, float)
    )
    assert single == pytest.approx(double, rel=1e-7)


def test_rounding_in_a_covariance_is_accepted():
    cov = np.outer([0.1, 0.3], [0.1, 0.3]) + [[0, 1e-17], [0, -1e-17]]
    accepted = MODEL.replace(transition_cov=cov).transition_cov
    assert (accepted == accepted.T).all()


@pytest.mark.parametrize("method", ["filter", "smooth", "log_likelihood"])
@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.ones(3), r"shape \(T, 3\)"),
        (np.ones((3, 5)), r"shape \(T, 3\)"),
        (np.ones((0, 3)), "empty"),
        ([[1, 2, 3], [1, -np.inf, 3]], "-inf at step 1, sensor 1"),
        ([[[1, 2, 3]], [[1, 2, np.inf]]], "inf at series 1, step 0, sensor 2"),
        ([[[np.nan, 2, 3]], [[1, 2, 3]], [[1, 2, np.inf]]], "inf at series 2, step 0, sensor 2"),
    ],
)
def test_bad_data(method, y, message):
    with pytest.raises(ValueError, match=f"^y must .*{message}"):
        getattr(MODEL, method)(y)


def test_wrong_number_of_steps():
    varying = MODEL.replace(transition=np.ones((5, 2, 2)))
    with pytest.raises(ValueError, match=r"transition must have 4 entries.*T - 1.*got 5"):
        varying.smooth(np.ones((5, 3)))
    with pytest.raises(ValueError, match=r"observation must have 6 entries.*got 5"):
        varying.replace(observation=np.ones((5, 3, 2)))
    with pytest.raises(ValueError, match="transition must have 2 entries"):
        varying.simulate(3)
    result = varying.filter(np.ones((6, 3)))
    with pytest.raises(ValueError, match="transition varies with time"):
        result.forecast(2)
    with pytest.raises(ValueError, match="transition must have 2 entries"):
        result.forecast(2, transition=np.ones((3, 2, 2)))
    stream = varying.stream()
    for _ in range(6):
        stream.update(None)
    with pytest.raises(ValueError, match="transition ends before step 6"):
        stream.update(None)


def test_an_unknown_argument():
    with pytest.raises(TypeError, match="transition_covariance"):
        MODEL.replace(transition_covariance=1)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_impossible_data(unit):
    line = StateSpaceModel([[1, 0.1], [0, 1]], np.zeros((2, 2)), [1, 0], 0)
    y = unit * (0.3 - 0.01 * np.arange(1000))
    assert np.allclose(line.smooth(y).smoothed.mean[:, 1] / unit, -0.1)
    y[7] *= 1 + 1e-6
    with pytest.raises(ValueError, match=r"y is impossible.*observation_cov.*step 7"):
        line.smooth(y)
    twins = StateSpaceModel(1, unit**2, [[1], [3]], np.zeros((2, 2)))
    with pytest.raises(ValueError, match=r"y is impossible.*series 1, step 0, sensor 1"):
        twins.log_likelihood(unit * np.array([[[1, 3]], [[1, 3.001]]]))


def test_overflow_is_an_error():
    with pytest.raises(ValueError, match="range of floating-point"):
        StateSpaceModel(10, 1, 1, 1, 0, 1).smooth([*[np.nan] * 400, 1])
    with pytest.raises(ValueError, match="range of floating-point"):
        StateSpaceModel(0.5, 1, 1, 1).smooth([*[np.nan] * 700, 1])


@pytest.mark.parametrize(("miss", "refused"), [(1e-9, False), (3e-9, True)])
def test_how_far_a_determined_reading_may_miss(miss, refused):
    with pytest.raises(ValueError, match="impossible") if refused else contextlib.nullcontext():
        assert StateSpaceModel(1, 0, 1, 0).filter([1, 1 + miss]).filtered.sd[1] == 0


@pytest.mark.parametrize(("difference", "sd"), [(2.0**-36, 2.0**36.5), (2.0**-40, np.inf)])
def test_how_many_digits_must_cancel_to_hide_a_state(difference, sd):
    model = StateSpaceModel(np.eye(2), np.eye(2), [[1, 1], [1, 1 + difference]], np.eye(2))
    assert model.smooth([[1, 2]]).smoothed.sd[0, 1] == pytest.approx(sd, rel=1e-4)


@pytest.mark.parametrize("variance", [1e-304, 1e-299, 1e300])
def test_extreme_variances_are_right_or_refused(variance):
    y, unit = np.array([1.0, 3, 2, 5, 7]), variance**0.5
    expected = local_linear_trend(1, 0.5, 0.1).smooth(y).smoothed.mean
    model = local_linear_trend(variance, 0.5 * variance, 0.1 * variance)
    if variance < 1e-300:
        with pytest.raises(ValueError, match="range of floating-point"):
            model.smooth(y * unit)
    else:
        assert np.allclose(model.smooth(y * unit).smoothed.mean / unit, expected, rtol=1e-13)
