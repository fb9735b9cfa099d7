"""Everyday models with the default start, on long series, against dense least squares."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.statespace import ordinary, reference
from tests.statespace.least_squares import LeastSquares
from tests.statespace.ordinary import KINDS, added, harmonics, polynomial, regressors

each_kind = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)


def assert_matches(mean, sd, answer, row=slice(None), tolerance=1e-7):
    """To a share of a standard deviation, or of a millionth if the state is known exactly."""
    expected, spread = answer.mean[row], answer.sd[row]
    known = np.isfinite(spread)
    assert_array_equal(np.isnan(mean), ~known)
    assert_array_equal(np.isinf(sd), ~known)
    scale = (spread + 1e-6 * (1 + abs(expected)))[known]
    assert (abs(mean[known] - expected[known]) <= tolerance * scale).all()
    assert (abs(sd[known] - spread[known]) <= tolerance * scale).all()


def check(model, y):
    last = len(y) - 1
    steps = [0, 2 * last // 5, last]
    problem, result = LeastSquares(model, y, steps), model.smooth(y)
    answer, middle = problem.given(last), steps[1]
    assert_matches(result.smoothed.mean[steps], result.smoothed.sd[steps], answer)
    for sequence, seen in ((result.filtered, middle), (result.predicted, middle - 1)):
        assert_matches(sequence.mean[middle], sequence.sd[middle], problem.given(seen), 1)
    assert result.log_likelihood == pytest.approx(answer.log_likelihood, abs=1e-6)
    assert model.log_likelihood(y) == pytest.approx(answer.log_likelihood, abs=1e-6)
    return answer


def check_stream(stream, y, answer, current=lambda t: {}):
    for t, reading in enumerate(y):
        stream.update(reading, **current(t))
        if t in (1, 30):
            stream = pickle.loads(pickle.dumps(stream))
    assert_matches(stream.mean, np.sqrt(stream.cov.diagonal()), answer, -1)
    assert stream.log_likelihood == pytest.approx(answer.log_likelihood, abs=1e-6)


@each_kind
@pytest.mark.parametrize("seed", range(5))
def test_filter_smoother_and_stream(compiled_only, kind, seed):
    model, y = ordinary.problem(kind, seed, 1000 + 50 * seed)
    check_stream(model.stream(), y, check(model, y))


@each_kind
def test_the_plain_recursions(plain, kind):
    check(*ordinary.problem(kind, 5, 500))


@pytest.mark.parametrize("kind", [ordinary.regression, ordinary.tracking], ids=["rows", "moves"])
@pytest.mark.parametrize("seed", range(6))
def test_a_stream_that_learns_its_matrices_step_by_step(compiled_only, kind, seed):
    model, y = ordinary.problem(kind, seed, 600)
    n = len(model.initial_mean)
    moves, pushes = (
        np.broadcast_to(a, (599, n, n)) for a in (model.transition, model.transition_cov)
    )
    looks = np.broadcast_to(model.observation, (600, 1, n))
    blank = model.replace(transition=np.eye(n), transition_cov=np.eye(n), observation=np.zeros(n))

    def current(t):
        return {
            "transition": moves[t - 1],
            "transition_cov": pushes[t - 1],
            "observation": looks[t],
        }

    check_stream(blank.stream(), y, LeastSquares(model, y, [599]).given(599), current)


@each_kind
@pytest.mark.parametrize("gaps", ["shared", "own"])
def test_a_batch_equals_its_series(compiled_only, kind, gaps):
    model, y = ordinary.problem(kind, 6)
    batch = y * np.linspace(-2, 3, 11)[:, None, None]
    if gaps == "own":
        batch[3, 5:40] = np.nan
    together = model.smooth(batch)
    for number in (3, 10):
        alone = model.smooth(batch[number])
        each = {name: value[number] for name, value in reference.moments(together).items()}
        assert reference.error(each, alone) < 1e-8
        innovations = together.standardized_innovations[number]
        assert_allclose(innovations, alone.standardized_innovations, atol=1e-7)


@each_kind
def test_units_change_nothing(compiled_only, kind):
    (model, y), rng = ordinary.problem(kind, 7), np.random.default_rng(0)
    states, sensors = (10 ** rng.uniform(-12, 12, size) for size in model._system.sizes)
    smoothed = model.smooth(y).smoothed
    scaled = reference.in_units(model, states, sensors).smooth(y * sensors).smoothed
    assert_matches(scaled.mean / states, scaled.sd / states, smoothed)


@pytest.mark.parametrize("as_regressors", [False, True])
@pytest.mark.parametrize(
    ("period", "count", "steps", "level_var"),
    [(365.25, 4, 1100, 0), (365.25, 10, 1100, 0.01), (168, 10, 672, 0), (8766, 3, 2500, 0)],
)
def test_slow_harmonics_that_the_first_readings_barely_identify(
    compiled_only, period, count, steps, level_var, as_regressors
):
    angles = np.outer(np.arange(steps), 2 * np.pi * np.arange(1, count + 1) / period)
    waves = np.hstack((np.cos(angles), np.sin(angles)))
    season = regressors(waves) if as_regressors else harmonics(period, count)
    model, rng = added([polynomial(1, [level_var]), season], 1, steps), np.random.default_rng(count)
    y = waves @ rng.normal(size=2 * count) + rng.normal(size=steps)
    check_stream(model.stream(), y, check(model, y))


@pytest.mark.parametrize("first_reading", [0, 400, 600])
def test_harmonics_that_two_seasons_share_stay_unidentified(compiled_only, first_reading):
    """Their directions carry the most rounding error. A second sensor sees the level alone."""
    for seed in [*range(40), 80, 225, 351, 822, 925, 1576, 1799]:
        model, y = ordinary.problem(ordinary.two_seasons, seed, 600)
        cosines = model.transition.diagonal().round(12)
        shared = np.array([cosine < 1 and (cosines == cosine).sum() > 2 for cosine in cosines])
        level = np.random.default_rng(seed).normal(size=600)
        level[:first_reading] = np.nan
        sensors = np.r_[model.observation, np.eye(1, len(shared))]
        result = model.replace(observation=sensors, observation_cov=np.eye(2)).smooth(
            np.c_[y, level]
        )
        ahead = result.forecast(200)
        assert (np.isinf(result.smoothed.sd) == shared).all(), seed
        assert (np.isinf(ahead.state.sd) == shared).all(), seed
        assert np.isfinite(ahead.observation.sd).all(), seed


@each_kind
def test_the_innovations_are_standard_normal(kind):
    model, y = ordinary.problem(kind, 8, 4000)
    result = model.filter(y)
    innovations = result.standardized_innovations[~np.isnan(result.y)]
    assert 0 < np.isnan(innovations).sum() <= len(model.initial_mean)
    assert np.nanstd(innovations) == pytest.approx(1, abs=0.06)


@each_kind
def test_a_forecast_equals_filtering_through_a_gap(kind):
    model, y = ordinary.problem(kind, 9)
    y[-20:] = np.nan
    varying = [name for name, given in model._system._asdict().items() if given.varies]
    past = model.replace(**{name: getattr(model, name)[:-20] for name in varying})
    future = {name: getattr(model, name)[-20:] for name in varying}
    ahead = past.filter(y[:-20]).forecast(20, **future).state
    assert_matches(ahead.mean, ahead.sd, model.filter(y).filtered[-20:])
