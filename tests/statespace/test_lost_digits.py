"""Problems in which a reading cancels a vast mean or spread."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from prml_companion import StateSpaceModel
from prml_companion.statespace.engine import backend
from prml_companion.statespace.engine.job import DigitsLost
from tests.statespace import reference
from tests.statespace.ordinary import turn

Q, R, P = (f"singular {name}_cov" for name in ("transition", "observation", "initial"))
READINGS = np.random.default_rng(0).normal(5, 1, 8)
GAP = np.r_[1, 2, [np.nan] * 24, 1, 2, 3]


def glimpsed(coefficient, transition=((1, 0), (0.3, 0.9))):
    """A model whose second state is first seen through this coefficient."""
    sensors = np.random.default_rng(1).normal(size=(8, 1, 2))
    sensors[:2, 0] = [1, 0], [1, coefficient]
    return StateSpaceModel(transition, 0.1 * np.eye(2), sensors, 1)


SINES = np.sin(np.pi + np.arange(8.0))[:, None, None]
PROBLEMS = {
    "sin(pi)": (StateSpaceModel(1, 0.1, SINES, 1), READINGS),
    "1e-8": (glimpsed(1e-8), READINGS),
    "1e-16": (glimpsed(1e-16), READINGS),
    "spread alone": (glimpsed(1e-16, np.eye(2)), 0 * READINGS),
    "nearly quarter turns": (
        StateSpaceModel(turn(np.pi / 2 + 1e-9), 0.1 * np.eye(2), [1, 0], 1),
        np.r_[1, np.nan, 2, 3, 1, 0],
    ),
    "explosive": (StateSpaceModel(5, 1, 1, 1), GAP),
    "two rates": (StateSpaceModel([[5, 1], [0, 3]], np.eye(2), [1, 0], 1), GAP),
    "one stable": (StateSpaceModel([[0.5, 0], [1, 5]], np.eye(2), [0.3, 1], 1), GAP),
    "noise-free": (StateSpaceModel([[5, 0.3], [1, 0]], np.diag([1, 0]), [1, 0], 0), GAP),
    "far prior": (StateSpaceModel(1, 1, 1, 1, 1e18, 1e40), READINGS),
}
BEYOND_A_STREAM = ["noise-free"]


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_answer_survives(both_recursions, name):
    model, y = PROBLEMS[name]
    expected, result = reference.solve(model, y), model.smooth(y)
    assert reference.error(expected, result) < 1e-12
    assert model.log_likelihood(y) == pytest.approx(expected["log_likelihood"], rel=1e-13)
    batch = model.smooth(np.stack([y, y])[..., None])
    assert_allclose(batch.smoothed.mean[1], result.smoothed.mean, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize(
    "kinds", [("varying",), (Q, P, "units"), ("wide", R), ("diffuse", "sparse", Q)], ids=str
)
def test_the_decimal_recursions_on_ordinary_problems(monkeypatch, kinds):
    def give_up(job):
        raise DigitsLost(1e10)

    for seed in range(6):
        model, y = reference.hard_problem(np.random.default_rng(seed), kinds, steps=6)
        compiled = model._smooth_fully(y)
        with monkeypatch.context() as patch:
            patch.setattr(backend, "run", give_up)
            result = model._smooth_fully(y)
        assert reference.error(reference.solve(model, y), result) < 1e-11
        assert_allclose(result.lag_one_cov, compiled.lag_one_cov, rtol=1e-7, atol=1e-12)
        assert_allclose(result.standardized_innovations, compiled.standardized_innovations)


def test_forecasts_and_paths_go_on_from_the_answer():
    model, y = PROBLEMS["two rates"]
    result, longer = model.smooth(y), model.filter(np.r_[y, np.nan])
    assert_allclose(result.forecast(1).state.mean[0], longer.predicted.mean[-1], rtol=1e-12)
    assert_allclose(result.forecast(1).state.cov[0], longer.predicted.cov[-1], rtol=1e-12)
    scores = (result.sample_paths(500, rng=0) - result.smoothed.mean) / result.smoothed.sd
    assert_allclose(scores.mean(axis=0), 0, atol=0.2)
    assert_allclose(scores.std(axis=0), 1, atol=0.15)


def follow(model, y):
    """Feed a stream, and compare each state with the filter's."""
    stream, filtered = model.stream(), model.filter(y).filtered
    for t, reading in enumerate(y):
        if stream.update(reading) is not None:
            slack = 1e-7 * filtered.sd[t] + 1e-11 * abs(filtered.mean[t])
            assert (abs(stream.mean - filtered.mean[t]) <= slack).all()
            assert_allclose(stream.cov.diagonal(), filtered.var[t], rtol=1e-7)


@pytest.mark.parametrize("name", [name for name in PROBLEMS if name not in BEYOND_A_STREAM])
def test_a_stream_is_right(name):
    follow(*PROBLEMS[name])


@pytest.mark.parametrize("name", BEYOND_A_STREAM)
def test_a_stream_refuses_where_its_stored_digits_are_too_few(name):
    with pytest.raises(ValueError, match="a stream has not kept them, so use filter instead"):
        follow(*PROBLEMS[name])


def test_too_long_a_problem_is_refused():
    with pytest.raises(ValueError, match="y is too long to solve in more digits"):
        PROBLEMS["explosive"][0].smooth(np.r_[GAP, np.ones(300_000)])


@pytest.mark.parametrize(("initial_var", "noise"), [(1e7, 1e-6), (1e20, 1), (1, 1e-14), (1e12, 0)])
def test_wide_priors_and_precise_sensors_need_no_more_digits(compiled_only, initial_var, noise):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        model = reference.random_model(rng, 4, 2, observation_cov=noise * np.eye(2))
        states, y = model.simulate(200, rng)
        wide = model.replace(initial_cov=initial_var * np.eye(4))
        smoothed = wide.smooth(reference.with_gaps(rng, y)).smoothed
        assert (abs(smoothed.mean - states) < 6 * smoothed.sd).all()


@pytest.mark.parametrize(("kinds", "seed"), [((Q, R), 6), ((Q, R), 110), ((Q, R, P, "sparse"), 51)])
def test_the_worst_noise_free_draws_err_no_more_than_their_rounded_data_do(kinds, seed):
    model, y = reference.hard_problem(np.random.default_rng(seed), kinds, steps=6)
    nudged = np.nextafter(y, np.random.default_rng(0).choice([-np.inf, np.inf], (4, *y.shape)))
    expected, *others = (reference.solve(model, data)["smoothed_mean"] for data in (y, *nudged))
    sensitivity = abs(np.array(others) - expected).max()
    assert abs(model.smooth(y).smoothed.mean - expected).max() < 10 * sensitivity


@pytest.mark.parametrize("steps", [22, 30, 45])
def test_a_filter_that_noise_free_sensors_make_unstable(both_recursions, steps):
    """Each shock of this moving average is read off the last, with three times its error."""
    model = StateSpaceModel([[0, 0], [1, 0]], np.diag([1, 0]), [1, 3], 0, None, np.diag([1, 0]))
    _, y = model.simulate(steps, rng=0)
    shocks = [Fraction(0)]
    for reading in y.ravel():
        shocks.append(Fraction(reading) - 3 * shocks[-1])
    assert_allclose(model.smooth(y).smoothed.mean[:, 0], np.array(shocks[1:], float), rtol=1e-13)
