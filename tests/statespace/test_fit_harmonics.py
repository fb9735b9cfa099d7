"""Fits of slow harmonics, whose first readings barely identify a diffuse start."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import linalg, optimize

import prml_companion as pc
from tests.statespace import ordinary


def harmonics(period, count, steps):
    """Models of a wandering level and fixed harmonics, and the regressors that those amount to."""
    t, angles = np.arange(steps), 2 * np.pi * np.arange(1, count + 1) / period
    design = np.column_stack([t**0] + [f(w * t) for w in angles for f in (np.cos, np.sin)])
    transition = linalg.block_diag(1, ordinary.harmonics(period, count)[0])

    def build(variances, initial_cov=None):
        noise = np.diag([variances[1]] + [0] * 2 * count)
        return pc.StateSpaceModel(transition, noise, design[0], variances[0], None, initial_cov)

    return build, design


def simulated(design, seed):
    rng, (steps, states) = np.random.default_rng(seed), design.shape
    level = 0.1 * rng.normal(size=steps).cumsum()
    return design @ rng.normal(size=states) + level + rng.normal(size=steps)


def restricted_maximum_likelihood(design, y):
    """The two variances, from the contrasts of the readings that the regressors leave alone."""
    (t,) = np.nonzero(~np.isnan(y))
    contrasts = linalg.null_space(design[t].T)
    spectrum, axes = np.linalg.eigh(contrasts.T @ np.minimum.outer(t, t) @ contrasts)
    squares = (y[t] @ contrasts @ axes) ** 2

    def deviance(logs):
        variances = np.exp(logs[0]) + np.exp(logs[1]) * spectrum
        return np.sum(np.log(variances) + squares / variances)

    options = {"xatol": 1e-7, "fatol": 1e-10}
    return np.exp(optimize.minimize(deviance, [0, -3], method="Nelder-Mead", options=options).x)


def assert_both_fits_find(expected, build, y):
    for fit in pc.fit_ml(build, y, [1, 1]), pc.fit_em(build([1, 1]), y):
        assert fit.converged
        found = fit.model.observation_cov.item(), fit.model.transition_cov[0, 0]
        assert_allclose(found, expected, rtol=1e-3)


@pytest.mark.parametrize("gaps", [0, 40])
@pytest.mark.parametrize("case", [(365.25, 4, 1100), (365.25, 10, 1100), (168, 10, 672)])
def test_both_fits_are_restricted_maximum_likelihood(case, gaps):
    build, design = harmonics(*case)
    y = simulated(design, seed=case[1])
    y[:gaps] = y[300 : 300 + gaps] = np.nan
    assert_both_fits_find(restricted_maximum_likelihood(design, y), build, y)


def test_the_weekly_carbon_dioxide():
    y = sm.datasets.co2.load_pandas().data["co2"].to_numpy()[:1000]
    build, design = harmonics(52.1775, 6, len(y))
    assert_both_fits_find(restricted_maximum_likelihood(design, y), build, y)


def test_a_wide_prior_gives_the_same_estimates_and_errors():
    build, design = harmonics(365.25, 10, 1100)
    y = simulated(design, seed=10)
    wide = pc.fit_ml(lambda v: build(v, 1e8 * np.eye(21)), y, [1, 1])
    fit = pc.fit_ml(build, y, [1, 1])
    assert_allclose(fit.parameters, wide.parameters, rtol=1e-3)
    assert_allclose(fit.standard_errors, wide.standard_errors, rtol=1e-2)


@pytest.mark.parametrize("count", [1, 4, 10])
def test_the_period_can_be_fitted_too(count):
    y = simulated(harmonics(168, count, 672)[1], seed=count)

    def fitted(initial_cov):
        def build(v):
            return harmonics(v[2], count, 1)[0](v, initial_cov)

        return pc.fit_ml(build, y, [1, 1, 167])

    fit, wide = fitted(None), fitted(1e8 * np.eye(2 * count + 1))
    assert fit.converged
    assert (np.abs(fit.parameters - wide.parameters) < 0.5 * wide.standard_errors).all()
