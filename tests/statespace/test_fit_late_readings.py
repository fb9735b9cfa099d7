"""Neither a late sensor nor the first guess decides which readings a fit takes as given."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

import prml_companion as pc

EYE = np.eye(2)
WIDE = 100 * EYE


def readings(transition, steps, gap, seed=0, observation=EYE):
    """Of two states, with the first sensor missing for ``gap`` steps."""
    rng, x = np.random.default_rng(seed), np.zeros((steps, 2))
    for t in range(1, steps):
        x[t] = np.dot(transition, x[t - 1]) + rng.normal(size=2)
    y = x @ np.transpose(observation) + 0.45 * rng.normal(size=x.shape)
    y[:gap, 0] = np.nan
    return y


def coupled(v, initial_cov=None):
    return pc.StateSpaceModel(np.reshape(v, (2, 2)), EYE, EYE, 0.2 * EYE, None, initial_cov)


def assert_near_the_fit_with_a_prior(y):
    """A proper prior takes no readings as given."""
    start = [0.5, 0, 0, 0.5]
    proper = pc.fit_ml(lambda v: coupled(v, WIDE), y, start)
    by_ml, by_em = pc.fit_ml(coupled, y, start), pc.fit_em(coupled(start), y, "transition")
    for fit in by_ml, by_em:
        assert fit.converged
        assert (np.diff(fit.log_likelihoods) >= 0).all()
        errors = (fit.model.transition.ravel() - proper.parameters) / proper.standard_errors
        assert_allclose(errors, 0, atol=0.5)
    assert_allclose(by_em.model.transition, by_ml.model.transition, atol=1e-4)
    assert_allclose(by_ml.standard_errors, proper.standard_errors, rtol=0.2)


@pytest.mark.parametrize("coupling", [0.2, 0])
@pytest.mark.parametrize("gap", [10, 50, 100, 1000])
def test_a_late_sensor_and_a_start_with_zeros(gap, coupling):
    assert_near_the_fit_with_a_prior(readings([[0.5, 0.3], [coupling, 0.6]], 390 + gap, gap))


@pytest.mark.parametrize("coupling", [0.2, 0])
def test_late_sensors_in_a_batch(coupling):
    transition, gaps = [[0.5, 0.3], [coupling, 0.6]], [0, 10, 50, 100, 10, 0]
    y = np.array([readings(transition, 200, gap, seed) for seed, gap in enumerate(gaps)])
    assert_near_the_fit_with_a_prior(y)


def test_plain_em_leaves_the_zeros_too():
    y = readings([[0.5, 0.3], [0.2, 0.6]], 400, 100)
    fit = pc.fit_em(coupled(0.5 * EYE), y, "transition", tol=0, max_iter=50)
    expected = pc.fit_ml(coupled, y, [0.5, 0.1, 0.1, 0.5]).model
    assert_allclose(fit.model.transition, expected.transition, atol=1e-3)


@pytest.mark.parametrize("seed", [2, 4, 16])
@pytest.mark.parametrize("gap", [10, 15, 300])
def test_a_late_sensor_and_a_start_with_equal_coefficients(gap, seed):
    observation = [[1, 0], [1, 1]]

    def build(v):
        return pc.StateSpaceModel(np.diag(v[:2]), np.diag(v[2:4]), observation, v[4] * EYE)

    y = readings(np.diag([0.3, 0.8]), max(300, 2 * gap), gap, seed, observation)
    proper = pc.fit_ml(lambda v: build(v).replace(initial_cov=WIDE), y, [0.3, 0.8, 1, 1, 1])
    fit = pc.fit_ml(build, y, [0.5, 0.5, 1, 1, 1])
    assert fit.converged
    assert_allclose(
        (fit.parameters - proper.parameters)[:2] / proper.standard_errors[:2], 0, atol=0.5
    )


def level_and_decay(decay, level_var=0):
    return pc.StateSpaceModel(np.diag([1, decay]), np.diag([level_var, 1]), [1, 1], 0.3)


@pytest.mark.parametrize("start", [0.5, 0.95, 0.99, 1])
def test_the_first_guess_does_not_choose_the_readings(start):
    """Near 1, the decay takes many steps to part from the level. At the maximum it takes one."""
    y = level_and_decay(0.5).simulate(120, rng=1)[1][:, 0]

    def given_the_first_two(decay):
        lags = np.subtract.outer(np.arange(len(y)), np.arange(len(y)))
        response = np.tril(decay ** np.abs(lags))
        cov = response[:, 1:] @ response[:, 1:].T + 0.3 * np.eye(len(y))
        design = np.c_[np.ones(len(y)), response[:, 0]]
        contrasts = np.c_[-design[2:] @ np.linalg.inv(design[:2]), np.eye(len(y) - 2)]
        cov, errors = contrasts @ cov @ contrasts.T, contrasts @ y
        return np.linalg.slogdet(cov)[1] + errors @ np.linalg.solve(cov, errors)

    best = optimize.minimize_scalar(given_the_first_two, bounds=(0, 0.9), options={"xatol": 1e-8}).x
    fit = pc.fit_ml(lambda v: level_and_decay(v[0]), y, [start])
    assert fit.converged
    assert (np.diff(fit.log_likelihoods) >= 0).all()
    assert fit.parameters[0] == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("start", [0.5, 0.95, 0.99])
def test_nor_does_that_of_em(start):
    truth = level_and_decay(0.5, 0.05)
    y = truth.simulate(300, rng=1)[1]
    best = pc.fit_ml(lambda v: truth.replace(transition=v.reshape(2, 2)), y, [1, 0, 0, 0.5])
    fit = pc.fit_em(level_and_decay(start, 0.05), y, "transition")
    assert fit.converged
    assert (np.diff(fit.log_likelihoods) >= 0).all()
    assert_allclose(fit.model.transition, best.model.transition, atol=2e-4)


@pytest.mark.parametrize("gap", [5, 100, 600, 2000])
def test_em_with_a_state_that_shrinks_through_a_late_sensors_gap(gap):
    """The states are independent, so each sensor has the fit of its own readings."""
    decays, covs = [0.5, 0.9], ["transition_cov", "observation_cov"]
    y, model = (
        readings(np.diag(decays), gap + 400, gap),
        pc.StateSpaceModel(np.diag(decays), EYE, EYE, EYE),
    )
    fit = pc.fit_em(model, y, diagonal=covs)
    assert fit.converged
    for i, own in enumerate([y[gap:, 0], y[:, 1]]):
        alone = pc.fit_em(pc.StateSpaceModel(decays[i], 1, 1, 1), own).model
        for name in covs:
            assert_allclose(
                getattr(fit.model, name)[i, i], getattr(alone, name), rtol=1e-3, atol=1e-5
            )
    full = pc.fit_em(model, y)
    assert full.converged
    assert full.log_likelihood > fit.log_likelihood


def test_plain_em_has_no_moments_after_such_a_gap():
    model = pc.StateSpaceModel(np.diag([0.5, 0.9]), EYE, EYE, EYE)
    with pytest.raises(ValueError, match="give initial_cov"):
        pc.fit_em(model, readings(model.transition, 700, 600), accelerate=False)


UNCOUPLED = [[0.5, 0.3], [0, 0.6]]


@pytest.mark.parametrize(
    ("decay", "gap", "seed"), [(0.5, 15, 17), (0.5, 5, 43), (0.5, 5, 103), (0.9, 50, 38)]
)
def test_no_narrow_peak_where_a_zero_hides_a_late_sensors_state(decay, gap, seed):
    """Given the first two readings, each of these likelihoods has one beside a coupling of zero."""
    y, start = readings([[decay, 0.3], [0, 0.6]], 400, gap, seed), [0.5, 0, 0, 0.5]
    fit, both_read = pc.fit_ml(coupled, y, start), pc.fit_ml(coupled, y[gap:], start)
    proper = pc.fit_ml(lambda v: coupled(v, 10 * EYE), y, start)
    assert fit.converged
    assert (np.diff(fit.log_likelihoods) >= 0).all()
    assert fit.log_likelihood == pytest.approx(fit.model.log_likelihood(y))
    assert_allclose(fit.parameters, both_read.parameters, atol=1e-4)
    assert_allclose(fit.standard_errors, proper.standard_errors, rtol=0.2)


@pytest.mark.parametrize("accelerate", [True, False])
def test_em_leaves_out_the_same_steps(accelerate):
    y, start = readings(UNCOUPLED, 400, 5, 1), [0.5, 0, 0, 0.5]
    fit = pc.fit_em(coupled(start), y, "transition", accelerate=accelerate)
    assert fit.converged
    assert (np.diff(fit.log_likelihoods) >= 0).all()
    expected = pc.fit_ml(coupled, y[5:], start).model
    assert_allclose(fit.model.transition, expected.transition, atol=1e-4)


def test_neither_units_nor_leading_gaps_decide_which_steps_are_left_out():
    y, start = readings(UNCOUPLED, 400, 15, 17), [0.5, 0, 0, 0.5]
    states, sensors = np.array([1e-6, 1e3]), np.array([1e4, 1e-5])

    def in_other_units(v):
        transition = np.reshape(v, (2, 2)) * np.outer(states, 1 / states)
        return pc.StateSpaceModel(
            transition, np.diag(states**2), np.diag(sensors / states), np.diag(0.2 * sensors**2)
        )

    expected = pc.fit_ml(coupled, y, start)
    fit = pc.fit_ml(in_other_units, np.r_[np.full((500, 2), np.nan), y * sensors], start)
    assert_allclose(fit.parameters, expected.parameters, atol=1e-4)
    assert_allclose(fit.standard_errors, expected.standard_errors, rtol=1e-2)


@pytest.mark.parametrize("size", [1, 10])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("loadings", [[0, 1], [0, 0, 1]])
def test_a_first_sensor_that_sees_nothing(loadings, seed, size):
    def build(v, initial_cov=None):
        return pc.StateSpaceModel(0.8, 1, np.c_[v], 0.5 * np.eye(len(v)), None, initial_cov)

    y, start = build(loadings, 1).simulate(200, rng=seed, size=size)[1], [0.5] * len(loadings)
    proper = pc.fit_ml(lambda v: build(v, 100), y, start)
    by_ml = pc.fit_ml(build, y, start)
    for fit in by_ml, pc.fit_em(build(start), y, "observation"):
        assert fit.converged
        errors = (fit.model.observation.ravel() - proper.parameters) / proper.standard_errors
        assert_allclose(errors[:-1], 0, atol=0.1)
    assert_allclose(by_ml.standard_errors, proper.standard_errors, rtol=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_nor_do_the_pushes_of_many_short_series_add_up(seed):
    def build(v, initial_cov=None):
        return pc.StateSpaceModel(0.8, 1, np.c_[v], 0.5 * EYE, None, initial_cov)

    y = build([0, 1], 1).simulate(8, rng=seed, size=30)[1]
    fit, proper = (pc.fit_ml(lambda v, p=p: build(v, p), y, [0.5, 0.5]) for p in (None, 1))
    assert fit.parameters[0] == pytest.approx(proper.parameters[0], abs=proper.standard_errors[0])
