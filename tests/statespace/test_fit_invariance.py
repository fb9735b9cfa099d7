"""A fit depends neither on leading gaps nor on the units of a diffuse state."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, optimize, signal

import prml_companion as pc

GAPS = [0, 1, 6, 1000]


def autoregression(coefficients, shape, seed=1):
    noise = np.random.default_rng(seed).normal(size=shape)
    return signal.lfilter([1], np.r_[1, np.negative(coefficients)], noise)


def after_gaps(gaps, y):
    return np.concatenate([np.full((gaps, *y.shape[1:]), np.nan), y])


def least_squares(inputs, targets):
    """The coefficients, with a row for each target, and the residuals' covariance."""
    coefficients = np.linalg.lstsq(inputs, targets)[0]
    residuals = targets - inputs @ coefficients
    return coefficients.T, residuals.T @ residuals / len(targets)


def first_order(v):
    return pc.StateSpaceModel(v[0], v[1], 1, 0)


def second_order(v):
    return pc.StateSpaceModel([v[:2], [1, 0]], np.diag([v[2], 0]), [1, 0], 0)


def both_fits(build, y, start, names=("transition", "transition_cov"), **options):
    """The two fitted models, whose reports must be true."""
    fits = pc.fit_ml(build, y, start), pc.fit_em(build(start), y, names, **options)
    for fit in fits:
        assert fit.converged
        assert fit.log_likelihood == pytest.approx(np.sum(fit.model.log_likelihood(y)))
        assert (np.diff(fit.log_likelihoods) >= 0).all()
    return [fit.model for fit in fits]


@pytest.mark.parametrize("start", [0.5, 0, -2])
@pytest.mark.parametrize("gaps", GAPS)
def test_an_autoregression_is_least_squares(gaps, start):
    y = autoregression([0.4], 200)
    coefficient, variance = least_squares(y[:-1, None], y[1:])
    for model in both_fits(first_order, after_gaps(gaps, y), [start, 1]):
        assert_allclose(model.transition.ravel(), coefficient, rtol=1e-4)
        assert_allclose(model.transition_cov, variance, rtol=1e-4)


@pytest.mark.parametrize("gaps", GAPS)
def test_so_is_one_with_a_lag_in_its_state(gaps):
    y = autoregression([0.5, -0.3], 200)
    coefficients, variance = least_squares(np.c_[y[1:-1], y[:-2]], y[2:])
    for model in both_fits(second_order, after_gaps(gaps, y), [0.1, 0.1, 1]):
        assert_allclose(model.transition[0], coefficients, rtol=1e-4)
        assert_allclose(model.transition_cov[0, 0], variance, rtol=1e-4)


def test_a_start_that_hides_a_diffuse_state():
    y = autoregression([0.5, -0.3], 200)
    coefficients, variance = least_squares(np.c_[y[1:-1], y[:-2]], y[2:])
    fit = pc.fit_ml(second_order, y, [0, 0, 1])
    assert_allclose(fit.parameters, [*coefficients, variance], rtol=1e-4)


@pytest.mark.parametrize("series", [1, 30])
@pytest.mark.parametrize("seed", range(8))
def test_a_coefficient_crosses_the_value_at_which_the_first_readings_identify_nothing(seed, series):
    """With the second reading missing, the third sees the lag through the first coefficient."""
    y = autoregression([-0.5, -0.3], (series, 200), seed)[..., None]
    y[:, 1] = np.nan
    inputs = np.column_stack([y[:, 3:-1].ravel(), y[:, 2:-2].ravel()])
    expected, _ = least_squares(inputs, y[:, 4:].ravel())  # It lacks one equation in 197.
    for model in both_fits(second_order, y, [0.5, 0.1, 1]):
        assert_allclose(model.transition[0], expected, atol=0.03)


def test_plain_em_goes_to_least_squares_too():
    y = autoregression([0.5, -0.3], 200)
    start, names = second_order([0.1, -0.1, 1]), ["transition", "transition_cov"]
    fit = pc.fit_em(start, after_gaps(6, y), names, accelerate=False)
    assert fit.converged
    expected, _ = least_squares(np.c_[y[1:-1], y[:-2]], y[2:])
    assert_allclose(fit.model.transition[0], expected, rtol=1e-4)


def test_a_batch_whose_series_start_at_different_steps():
    y = autoregression([0.4], (6, 40))
    for series, gaps in zip(y, [0, 3, 3, 20, 39, 40], strict=True):
        series[:gaps] = np.nan
    pairs = ~np.isnan(y[:, :-1])
    coefficient, variance = least_squares(y[:, :-1][pairs, None], y[:, 1:][pairs])
    for model in both_fits(first_order, y[..., None], [0.9, 1]):
        assert_allclose(model.transition.ravel(), coefficient, rtol=1e-4)
        assert_allclose(model.transition_cov, variance, rtol=1e-4)


@pytest.mark.parametrize("gaps", GAPS)
def test_several_sensors(gaps):
    def build(v):
        root = np.array([[v[4], 0], [v[5], v[6]]])
        return pc.StateSpaceModel(np.reshape(v[:4], (2, 2)), root @ root.T, np.eye(2), 0 * root)

    y = build([0.5, 0.2, -0.3, 0.4, 1, 0.5, 2]).simulate(150, rng=0)[1]
    transition, cov = least_squares(y[:-1], y[1:])
    for model in both_fits(build, after_gaps(gaps, y), [0.9, 0, 0, 0.9, 1, 0, 1]):
        assert_allclose(model.transition, transition, atol=1e-4)
        assert_allclose(model.transition_cov, cov, rtol=1e-4)


@pytest.mark.parametrize("late", [0, 7, 59])
def test_a_model_that_varies_is_weighted_least_squares(late):
    y, variances = autoregression([0.4], (2, 60)), np.linspace(0.5, 3, 59)
    y[0, :2] = y[1, :late] = np.nan
    pairs, white = ~np.isnan(y[:, :-1]), 1 / np.sqrt(variances)
    expected, _ = least_squares((y[:, :-1] * white)[pairs, None], (y[:, 1:] * white)[pairs])

    def build(v):
        return pc.StateSpaceModel(v[0], variances, 1, 0)

    one_step = pc.fit_em(build([0.9]), y[..., None], "transition", tol=0, max_iter=1).model
    for model in [*both_fits(build, y[..., None], [0.9], "transition"), one_step]:
        assert_allclose(model.transition.ravel(), expected, rtol=1e-4)


@pytest.mark.parametrize("gaps", GAPS)
def test_a_partly_diffuse_start(gaps):
    """A diffuse autoregression is read through a second state, which is white noise."""

    def build(v):
        start = np.diag([np.inf, 0.5])
        return pc.StateSpaceModel(np.diag([v[0], 0]), np.diag([v[1], 0.5]), [1, 1], 0, None, start)

    y = build([0.7, 1]).simulate(150, rng=2)[1][:, 0]

    def given_the_first(v):
        lags = np.subtract.outer(np.arange(len(y)), np.arange(len(y)))
        response = np.tril(v[0] ** np.abs(lags))[1:]
        cov = response * np.r_[0.5, [v[1]] * (len(y) - 1)] @ response.T + 0.5 * np.eye(len(y) - 1)
        errors = y[1:] - response[:, 0] * y[0]
        return np.linalg.slogdet(cov)[1] + errors @ np.linalg.solve(cov, errors)

    options = {"xatol": 1e-6, "fatol": 1e-10}
    best = optimize.minimize(given_the_first, [0.7, 1], method="Nelder-Mead", options=options).x
    assert_allclose(pc.fit_ml(build, after_gaps(gaps, y), [0.5, 1]).parameters, best, rtol=1e-4)


@pytest.mark.parametrize("gaps", [1, 6, 60, 600, 2000])
@pytest.mark.parametrize("fitted", ["observation_cov", "transition"])
def test_em_with_a_partly_diffuse_start(fitted, gaps):
    """Here the second state is a constant with a prior, which gaps leave as it is."""
    start = np.diag([np.inf, 4])
    model = pc.StateSpaceModel(np.diag([0.5, 1]), np.diag([1, 0]), [1, 1], 1, None, start)
    y = model.simulate(400, rng=3)[1]
    names = ["transition_cov", fitted]
    expected, late = pc.fit_em(model, y, names), pc.fit_em(model, after_gaps(gaps, y), names)
    assert late.converged
    for name in names:
        assert_allclose(getattr(late.model, name), getattr(expected.model, name), rtol=1e-3)


def test_a_parameter_may_set_the_unit_of_a_diffuse_state():
    y = pc.datasets.nile()["volume"]

    def build(v):
        return pc.StateSpaceModel(1, 1, v[1], v[0])

    names = ["observation", "observation_cov"]
    free_scale = pc.fit_em(pc.local_level(1, 1), y, [*names, "transition_cov"]).model
    for model in [*both_fits(build, y, [1, 1], names), free_scale]:
        level_var = model.observation**2 * model.transition_cov
        assert_allclose(np.ravel([model.observation_cov, level_var]), [15099, 1469.1], rtol=1e-3)


@pytest.mark.parametrize("unit", [1e-8, 1, 1e8])
def test_the_unit_of_a_lag_is_immaterial(unit):
    y = autoregression([0.5, -0.3], 200)
    expected, _ = least_squares(np.c_[y[1:-1], y[:-2]], y[2:])

    def build(v):
        return pc.StateSpaceModel([[v[0], v[1] / unit], [unit, 0]], np.diag([v[2], 0]), [1, 0], 0)

    for model in both_fits(build, after_gaps(2, y), [0.1, 0.1, 1]):
        assert_allclose(model.transition[0] * [1, unit], expected, rtol=1e-4)


def test_a_state_that_nothing_observes_changes_nothing():
    y = pc.datasets.nile()["volume"]

    def build(v):
        return pc.StateSpaceModel(linalg.block_diag(1, -1), np.diag([v[1], 0]), [1, 0], v[0])

    for model in both_fits(build, y, [1, 1], ["transition_cov", "observation_cov"]):
        found = model.observation_cov.item(), model.transition_cov[0, 0]
        assert_allclose(found, [15099, 1469.1], rtol=1e-3)


@pytest.mark.parametrize("diagonal", [(), "transition_cov"])
def test_nor_does_a_series_too_short_to_identify_its_states(diagonal):
    y = pc.local_linear_trend(4, 1, 0.1).simulate(100, rng=0, size=3)[1]
    y[2, 1:] = np.nan
    start = pc.local_linear_trend(1, 1, 1)
    fit, without = (pc.fit_em(start, data, diagonal=diagonal) for data in (y, y[:2]))
    assert fit.converged
    assert fit.model.log_likelihood(y[:2]).sum() == pytest.approx(without.log_likelihood, abs=1e-5)
