"""``converged`` is true at a maximum, and only there."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import prml_companion as pc

NILE = pc.datasets.nile()["volume"]
EYE = np.eye(2)
COVS = ["transition_cov", "observation_cov"]
MATRICES = ["transition", "observation", *COVS]


def noisy_walk(steps, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=steps).cumsum() + rng.normal(size=steps)


def does_not_converge(fit, *arguments, **options):
    with pytest.warns(RuntimeWarning, match="has not converged"):
        return not fit(*arguments, **options).converged


@pytest.mark.parametrize("unit", [1, 1e-6])
@pytest.mark.parametrize(("names", "initial_cov"), [(MATRICES, EYE), (COVS, None)])
def test_a_stuck_sensor(names, initial_cov, unit):
    y = unit * np.c_[noisy_walk(100), np.full(100, 5.0)]
    model = pc.StateSpaceModel(
        EYE if names is COVS else 0.9 * EYE, EYE, EYE, EYE, None, initial_cov
    )
    assert does_not_converge(pc.fit_em, model, y, names)


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("stuck_at", [0, 5])
def test_a_stuck_sensor_with_variances_of_its_own(stuck_at, batch):
    def build(v):
        return pc.StateSpaceModel(EYE, np.diag(v[:2]), EYE, np.diag(v[2:]))

    y = np.c_[noisy_walk(60), np.full(60, stuck_at)]
    y[:3] = np.nan
    y = y.reshape(2, 30, 2) if batch else y
    assert does_not_converge(pc.fit_ml, build, y, np.ones(4))
    assert does_not_converge(pc.fit_ml, lambda v: build(np.exp(v)), y, np.zeros(4))
    assert does_not_converge(pc.fit_em, build(np.ones(4)), y, diagonal=COVS)


@pytest.mark.parametrize("unit", [1, 1e12])
@pytest.mark.parametrize("gain", [1, 2.5])
@pytest.mark.parametrize("diagonal", [(), "observation_cov"])
def test_a_sensor_that_repeats_another(diagonal, gain, unit):
    model = pc.StateSpaceModel(1, 1, [[1], [gain]], EYE)
    y = unit * np.outer(noisy_walk(50), [1, gain])
    assert does_not_converge(pc.fit_em, model, y, diagonal=diagonal)


@pytest.mark.parametrize("accelerate", [True, False])
def test_data_on_a_straight_line(accelerate):
    y, model = 3 + 0.1 * np.arange(30), pc.local_linear_trend(1, 1, 1)
    assert does_not_converge(pc.fit_em, model, y, accelerate=accelerate, max_iter=200)
    assert does_not_converge(pc.fit_ml, lambda v: pc.local_linear_trend(*v), y, [1, 1, 1])


def loaded(v):
    """The likelihood is even in the loading, so a loading of zero is a saddle."""
    return pc.StateSpaceModel(0.8, 1, v[0], v[1], 0, 1 / 0.36)


def test_a_saddle_is_left():
    y, names = loaded([1, 1]).simulate(200, rng=0)[1], ["observation", "observation_cov"]
    best, saddle = pc.fit_ml(loaded, y, [1, 1]), [0, np.mean(y**2)]
    assert best.log_likelihood > loaded(saddle).log_likelihood(y) + 10
    for fit in pc.fit_ml(loaded, y, saddle), pc.fit_em(loaded(saddle), y, names):
        assert fit.converged
        assert fit.log_likelihood == pytest.approx(best.log_likelihood, abs=1e-6)
    assert does_not_converge(pc.fit_em, loaded(saddle), y, names, accelerate=False, max_iter=50)


def test_a_saddle_that_no_single_parameter_shows():
    y = 3 + np.random.default_rng(0).normal(size=50)

    def build(v):
        return pc.StateSpaceModel(0, 0, 0, 1, 0, 0, observation_offset=v[0] * v[1])

    fit = pc.fit_ml(build, y, [0, 0])
    assert fit.converged
    assert fit.parameters.prod() == pytest.approx(y.mean(), rel=1e-5)


def test_a_saddle_among_too_many_numbers_for_a_hessian():
    truth = pc.StateSpaceModel(0.8, 1, np.ones((16, 1)), np.eye(16), 0, 1)
    y, names = truth.simulate(100, rng=0)[1], ["observation", "observation_cov"]
    best, fit = (
        pc.fit_em(start, y, names, diagonal="observation_cov")
        for start in (truth, truth.replace(observation=np.zeros((16, 1))))
    )
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(best.log_likelihood, abs=1e-5)


@pytest.mark.parametrize("start", [(10, -40), (-40, 10), (10, -5000)])
def test_a_plateau_is_crossed(start):
    fit = pc.fit_ml(lambda v: pc.local_level(*np.exp(v)), NILE, start)
    assert fit.converged
    assert_allclose(np.exp(fit.parameters), [15099, 1469.1], rtol=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_a_ridge_that_curves_is_a_maximum(seed):
    """The data identify only three functions of a trend's four noise parameters."""
    y = pc.local_linear_trend(4, 1, 0.1).simulate(100, rng=seed, size=2)[1]
    full, diagonal = pc.fit_em(pc.local_linear_trend(1, 1, 1), y), trend_by_ml(y)
    assert full.converged
    assert full.log_likelihood > diagonal.log_likelihood - 1e-5


@pytest.mark.parametrize("max_iter", [1, 2, 5])
def test_the_iteration_limit(max_iter):
    with pytest.warns(RuntimeWarning, match=f"max_iter={max_iter} "):
        fits = (
            pc.fit_em(pc.local_level(1, 1), NILE, max_iter=max_iter),
            pc.fit_ml(lambda v: pc.local_level(*v), NILE, [1e-3, 1e3], max_iter=max_iter),
        )
    assert [(fit.converged, fit.iterations) for fit in fits] == [(False, max_iter)] * 2


def trend_by_ml(y):
    return pc.fit_ml(lambda v: pc.local_linear_trend(*v), y, [1, 1, 1])


def trend_fits(y):
    by_em = pc.fit_em(pc.local_linear_trend(1, 1, 1), y, diagonal="transition_cov")
    return trend_by_ml(y), by_em


def test_a_maximum_with_no_noise_in_the_states_is_a_regression():
    y = 2 + 0.3 * np.arange(60) + np.tile([1.0, -1], 30)
    squares = np.polyfit(np.arange(60), y, 1, full=True)[1].item()
    for fit in trend_fits(y):
        assert fit.converged
        assert_allclose(fit.model.transition_cov, 0, atol=1e-8)
        assert_allclose(fit.model.observation_cov, squares / 58, rtol=1e-4)


@pytest.mark.parametrize("unit", [1e-3, 1, 1e3])
def test_so_it_is_in_logarithms_which_reach_zero_only_in_the_limit(unit):
    y = unit * (2 + 0.3 * np.arange(60) + np.tile([1.0, -1], 30))
    fit = pc.fit_ml(lambda v: pc.local_linear_trend(*np.exp(v)), y, [0, 0, 0])
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(trend_by_ml(y).log_likelihood, abs=1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_logarithms_of_variances_that_may_be_zero_in_any_units(seed):
    rng = np.random.default_rng(seed)
    variances = np.exp(2 * rng.normal(size=3)) * (rng.permutation(3) > 0)
    y = 10.0 ** rng.integers(-6, 7) * pc.local_linear_trend(*variances).simulate(50, rng)[1]
    fit = pc.fit_ml(lambda v: pc.local_linear_trend(*np.exp(v)), y, [0, 0, 0])
    polished = pc.fit_ml(lambda v: pc.local_linear_trend(*v), y, np.exp(fit.parameters))
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(polished.log_likelihood, abs=1e-4)


def test_a_maximum_with_no_noise_in_the_sensor_is_a_fit_to_differences():
    y = np.sin(np.arange(80) / 4)
    for fit in trend_fits(y):
        assert fit.converged
        found = fit.model.observation_cov.item(), *fit.model.transition_cov.diagonal()
        assert_allclose(found, [0, 0, np.mean(np.diff(y, 2) ** 2)], rtol=1e-4, atol=1e-10)
