"""Batches, forecasts, samples, streams and the results' interface."""

import pickle
import pydoc
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from prml_companion import (
    FilterStream,
    Gaussian,
    SmootherResult,
    StateSpaceModel,
    constant_velocity,
)
from prml_companion.statespace.system import NAMES, TRANSITION_NAMES
from tests.statespace import reference
from tests.statespace.reference import random_cov, random_model, with_gaps

TREND = StateSpaceModel([[1, 1], [0, 1]], np.diag([0.5, 0.1]), [1, 0], 2)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def everything(result):
    return reference.moments(result) | {
        "lag": result.lag_one_cov,
        "innovations": result.standardized_innovations,
        "forecast mean": result.forecast(3).observation.mean,
        "forecast cov": result.forecast(3).observation.cov,
    }


@pytest.mark.parametrize("series", [1, 3, 8, 19, 70])
@pytest.mark.parametrize("gaps", ["none", "shared", "own", "two kinds"])
@pytest.mark.parametrize(("n", "m"), [(1, 1), (3, 2)])
def test_a_batch_equals_its_series(rng, series, gaps, n, m):
    model = random_model(rng, n, m, initial_cov=None if series % 2 else np.eye(n))
    y = rng.normal(size=(series, 60, m))
    if gaps == "own":
        y = with_gaps(rng, y)
    elif gaps != "none":
        y[:: 1 if gaps == "shared" else 2, [0, 50, 51], 0] = np.nan
    batch = everything(model.smooth(y))
    assert_allclose(model.log_likelihood(y), batch["log_likelihood"], rtol=1e-13)
    assert_allclose(model.filter(y).filtered.cov, batch["filtered_cov"], rtol=1e-12)
    for number in {0, series // 2, series - 1}:
        for name, alone in everything(model.smooth(y[number])).items():
            assert_allclose(batch[name][number], alone, atol=1e-11, err_msg=name)


def test_a_batch_large_enough_for_threads(rng):
    y = with_gaps(rng, rng.normal(size=(200, 300, 1)))
    result, alone = TREND.smooth(y), [TREND.smooth(series) for series in y]
    assert_array_equal(result.smoothed.mean, [each.smoothed.mean for each in alone])
    assert_array_equal(result.log_likelihood, [each.log_likelihood for each in alone])
    y[60, 299] = np.inf
    with pytest.raises(ValueError, match="series 60, step 299"):
        TREND.log_likelihood(y)


@pytest.mark.parametrize("diffuse", [False, True])
def test_a_forecast_equals_conditioning_on_nothing_more(both_recursions, rng, diffuse):
    whole = random_model(rng, 3, 2, steps=7, **({"initial_cov": None} if diffuse else {}))
    y = whole.simulate(7, rng)[1].copy()
    y[4:] = np.nan
    split = {name: 3 if name in TRANSITION_NAMES else 4 for name in NAMES}
    past = whole.replace(**{name: getattr(whole, name)[:at] for name, at in split.items()})
    future = {name: getattr(whole, name)[at:] for name, at in split.items()}
    ahead, expected = past.filter(y[:4]).forecast(3, **future), reference.solve(whole, y)
    for sequence, kind in ((ahead.state, "smoothed"), (ahead.observation, "observation")):
        assert_allclose(sequence.mean, expected[f"{kind}_mean"][4:], atol=1e-12)
        assert_allclose(sequence.cov, expected[f"{kind}_cov"][4:], atol=1e-12)


def test_an_observation_can_be_forecast_where_the_states_are_unidentified():
    ahead = StateSpaceModel(np.eye(2), np.diag([1, 2]), [1, 1], 4).filter([10]).forecast(2)
    assert np.isinf(ahead.state.var).all()
    assert_allclose(ahead.observation.mean.ravel(), [10, 10])
    assert_allclose(ahead.observation.var.ravel(), [11, 14])


def test_unidentified_states_say_so():
    result = TREND.smooth([3.0, 4.0, 6.0])
    assert_allclose(result.filtered.cov[0], [[2, 0], [0, np.inf]])
    lower, upper = result.filtered.interval(0.9)
    assert (lower[0, 1], upper[0, 1]) == (-np.inf, np.inf)
    assert_array_equal(np.isnan(result.standardized_innovations).ravel(), [True, True, False])
    with pytest.raises(ValueError, match=r"not identified variables \[1\]"):
        result.filtered[0]
    assert isinstance(result.smoothed[0], Gaussian)
    with pytest.raises(ValueError, match="does not identify every state"):
        TREND.smooth([3.0]).sample_paths(1)


def assert_drawn_from(draws, mean, cov):
    count, sd = len(draws), np.sqrt(abs(cov.diagonal())) + 1e-9
    assert (abs(draws.mean(axis=0) - mean) < 5 * sd / count**0.5).all()
    assert (abs(np.cov(draws.T) - cov) < 7 * np.outer(sd, sd) / count**0.5).all()


@pytest.mark.parametrize("kind", ["varying", "diffuse", "singular"])
def test_paths_have_the_joint_posterior(both_recursions, rng, kind):
    changes = {
        "varying": {"steps": 5},
        "diffuse": {"initial_cov": None},
        "singular": {"transition_cov": random_cov(rng, 3, 1), "initial_cov": np.zeros((3, 3))},
    }
    model = random_model(rng, 3, 2, **changes[kind])
    y = with_gaps(rng, model.simulate(5, rng)[1])
    expected, paths = reference.solve(model, y), model.smooth(y).sample_paths(40_000, rng)
    assert_drawn_from(
        paths.reshape(-1, 15), expected["smoothed_mean"].ravel(), expected["path_cov"]
    )


def test_paths_of_a_batch_are_independent_and_seeded(rng):
    y = rng.normal(size=(3, 80, 1))
    y[1, 70:] = np.nan
    result = TREND.smooth(y)
    paths = result.sample_paths(4000, rng=1)
    for t in (0, 40, 79):
        cov = np.diag(result.smoothed.var[:, t, 0])
        assert_drawn_from(paths[:, :, t, 0], result.smoothed.mean[:, t, 0], cov)
    assert_array_equal(result.sample_paths((2, 5), rng=1), result.sample_paths((2, 5), rng=1))
    assert result.sample_paths().shape == (3, 80, 2)
    assert result.sample_paths(0).shape == (0, 3, 80, 2)


def test_simulation_has_the_joint_distribution(rng):
    model = random_model(rng, 2, 3, steps=3)
    mean, cov, _, _ = reference.joint(model, 3)
    draws = np.array([np.hstack(model.simulate(3, rng)).ravel() for _ in range(3000)])
    assert_drawn_from(draws, mean.astype(float), cov.astype(float))
    assert TREND.simulate(1, rng)[0].tolist() == [[0, 0]]


@pytest.mark.parametrize("passes_matrices", [False, True])
def test_a_stream_equals_the_filter(both_recursions, rng, passes_matrices):
    model = random_model(rng, 3, 2, steps=20, initial_cov=None)
    y = with_gaps(rng, model.simulate(20, rng)[1])
    result = model.filter(y)
    stream = (random_model(rng, 3, 2, initial_cov=None) if passes_matrices else model).stream()
    for t, reading in enumerate(y):
        current = {name: getattr(model, name)[t - (name in TRANSITION_NAMES)] for name in NAMES}
        state = stream.update(reading, **(current if passes_matrices else {}))
        assert (state is None) == np.isinf(result.filtered.var[t]).any()
        if state is not None:
            assert_allclose(state.mean, result.filtered.mean[t], atol=1e-12)
        assert_allclose(stream.cov, result.filtered.cov[t], atol=1e-12)
        stream = pickle.loads(pickle.dumps(stream))
    assert stream.log_likelihood == pytest.approx(result.log_likelihood, rel=1e-13)


def test_a_stream_survives_a_refused_reading():
    stream = StateSpaceModel(1, 0, 1, 0).stream()
    stream.update(2)
    for bad in (3, np.inf, [2, 2]):
        with pytest.raises(ValueError, match=r"^y "):
            stream.update(bad)
    assert stream.update(None).mean.tolist() == [2]
    assert stream.steps == 2


@pytest.mark.parametrize("name", ["mean", "cov", "steps", "model", "log_likelihood", "means"])
def test_assigning_to_a_stream_is_an_error(name):
    with pytest.raises(AttributeError, match="changes only through update"):
        setattr(TREND.stream(), name, np.ones(2))


def test_help_is_readable():
    for each in (StateSpaceModel, SmootherResult, FilterStream, constant_velocity):
        assert max(map(len, pydoc.render_doc(each).splitlines())) < 600


def test_results_carry_the_data_and_its_index():
    y = pd.Series([1, None, 3, 5], index=pd.date_range("2020", periods=4), dtype="Int64")
    result = TREND.smooth(y)
    assert result.index.equals(y.index)
    assert TREND.smooth([1, 2]).index is None
    masked = TREND.smooth(np.ma.array([1, 99, 3, 5], mask=[0, 1, 0, 0]))
    assert_array_equal(masked.y, [[1], [np.nan], [3], [5]])
    assert_array_equal(masked.smoothed.mean, result.smoothed.mean)


def test_sequences_index_like_arrays(rng):
    smoothed = TREND.smooth(rng.normal(size=(3, 10, 1))).smoothed
    assert (len(smoothed), len(smoothed[1]), len(smoothed[1][2:5])) == (3, 10, 3)
    assert_array_equal(smoothed[1, -1].cov, smoothed.cov[1, 9])
    assert_array_equal([state.mean for state in smoothed[2]], smoothed.mean[2])
    assert_allclose(smoothed.interval(0.8), stats.norm.interval(0.8, smoothed.mean, smoothed.sd))
    for position in (3, (0, 0, 0)):
        with pytest.raises(IndexError):
            smoothed[position]


def test_inputs_are_neither_changed_nor_kept(rng):
    transition, y = np.asfortranarray([[0.5, 0.2], [0.1, 0.7]]), rng.normal(size=(40, 2))[::-2, :1]
    before = y.copy()
    model = TREND.replace(transition=transition)
    total, result = model.log_likelihood(y), model.smooth(y)
    assert_array_equal(y, before)
    transition[:], y[:] = 0, 0
    assert model.log_likelihood(result.y) == pytest.approx(total, rel=1e-14)
    restored = pickle.loads(pickle.dumps(result))
    for array in (
        restored.smoothed.mean,
        restored.lag_one_cov,
        restored.model.transition,
        result.y,
    ):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    assert_array_equal(restored.forecast(2).state.cov, result.forecast(2).state.cov)


def peak_bytes(function, *arguments):
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("n", "m"), [(1, 1), (4, 2), (2, 12)])
def test_memory(rng, n, m):
    model, steps = random_model(rng, n, m, initial_cov=None), 20_000
    y = with_gaps(rng, rng.normal(size=(steps, m)))
    model.smooth(y[:10])
    assert peak_bytes(model.smooth, y) < 3 * 8 * steps * (3 * n + 4 * n * n + m)
    assert peak_bytes(model.log_likelihood, y) < peak_bytes(model.log_likelihood, y[:10]) + 1000


def test_replace_can_change_the_sizes():
    one = StateSpaceModel(1, 2, 1, 3)
    two = one.replace(observation=[[1], [1]], observation_cov=6 * np.eye(2))
    assert_allclose(two.smooth([[1, 1], [4, 4]]).smoothed.mean, one.smooth([1, 4]).smoothed.mean)
    trend = one.replace(transition=[[1, 1], [0, 1]], transition_cov=np.eye(2), observation=[1, 0])
    assert np.isinf(trend.initial_cov.diagonal()).tolist() == [True, True]
    with pytest.raises(ValueError, match=r"observation_cov must have shape \(2, 2\)"):
        one.replace(observation=[[1], [1]])


def test_simulating_many_series():
    model = random_model(np.random.default_rng(0), 3, 2, steps=4)
    states, y = model.simulate(4, rng=0, size=(2, 1500))
    assert (states.shape, y.shape) == ((2, 1500, 4, 3), (2, 1500, 4, 2))
    draws = np.concatenate((states, y), axis=-1).reshape(3000, -1)
    mean, cov = (part.astype(float) for part in reference.joint(model, 4)[:2])
    white = np.linalg.solve(np.linalg.cholesky(cov), (draws - mean).T)
    assert_allclose(white.mean(axis=1), 0, atol=0.08)
    assert_allclose(np.cov(white), np.eye(20), atol=0.1)
    assert model.simulate(4, size=0)[1].shape == (0, 4, 2)
