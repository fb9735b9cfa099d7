"""The filter and smoother against answers computed in hundreds of digits."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from prml_companion import StateSpaceModel, datasets
from tests.cases import measure
from tests.statespace import reference
from tests.statespace.reference import random_cov, random_model, with_gaps

CASES = json.loads(Path(measure.__file__).with_name("smoother.json").read_text())
ARGUMENTS = ["transition", "transition_cov", "observation", "observation_cov"]
ARGUMENTS += ["initial_mean", "initial_cov"]
Q, R, P = (f"singular {name}_cov" for name in ("transition", "observation", "initial"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_hard_case(both_recursions, case):
    model, y = StateSpaceModel(*(case[name] for name in ARGUMENTS)), measure.array(case["y"])
    result = model.smooth(y)
    errors = measure.smoother_errors(case["expected"], reference.moments(result))
    assert max(errors.values()) <= case["tol"]
    assert model.log_likelihood(y) == pytest.approx(result.log_likelihood, rel=1e-13)
    assert_allclose(model.filter(y).filtered.mean, result.filtered.mean, rtol=1e-13)


# A noise-free sensor makes some draws ill conditioned, and a zero variance is judged strictly.
@pytest.mark.parametrize(
    ("kinds", "tolerance"),
    [
        ((), 1e-13),
        (("varying",), 1e-13),
        (("units",), 1e-13),
        ((Q, P), 1e-11),
        ((R,), 1e-10),
        ((Q, R, P, "units"), 1e-8),
        ((Q, R, P, "sparse"), 1e-8),
        (("wide", "precise"), 1e-10),
        (("wide", Q, "units"), 1e-11),
        (("wide", R), 1e-10),
        (("diffuse",), 1e-12),
        (("diffuse", "sparse", "units"), 1e-12),
        (("diffuse", "varying", Q), 1e-12),
        (("diffuse", "sparse", Q, R), 1e-8),
    ],
    ids=str,
)
def test_random_problems_match_the_dense_joint_gaussian(both_recursions, kinds, tolerance):
    for seed in range(12):
        model, y = reference.hard_problem(np.random.default_rng(seed), kinds, steps=6)
        result = model.smooth(y)
        assert reference.error(reference.solve(model, y), result) <= tolerance, seed
        for sequence in (result.predicted, result.filtered, result.smoothed):
            assert_array_equal(sequence.cov, sequence.cov.mT)
            assert (sequence.var >= 0).all()


@pytest.mark.parametrize("kinds", [("varying",), (Q, P), ("diffuse",), ("diffuse", R)], ids=str)
def test_lag_one_covariances_and_innovations(both_recursions, kinds):
    for seed in range(5):
        model, y = reference.hard_problem(np.random.default_rng(seed), kinds)
        expected, result = reference.solve(model, y), model.smooth(y)
        steps, n = result.smoothed.mean.shape
        blocks = expected["path_cov"].reshape(steps, n, steps, n)
        lag_one = [blocks[t, :, t + 1] for t in range(steps - 1)]
        assert_allclose(result.lag_one_cov, lag_one, atol=1e-11)
        assert_allclose(result.standardized_innovations, expected["innovations"], atol=1e-10)


def textbook_smoother(model, y):
    """Rauch-Tung-Striebel in covariance form, which is accurate on easy models."""
    mean, cov, forward = model.initial_mean, model.initial_cov, []
    for reading in y:
        seen = ~np.isnan(reading)
        sensors = model.observation[seen]
        spread = sensors @ cov @ sensors.T + model.observation_cov[np.ix_(seen, seen)]
        gain = np.linalg.solve(spread, sensors @ cov).T
        mean = mean + gain @ ((reading - model.observation_offset)[seen] - sensors @ mean)
        cov = cov - gain @ spread @ gain.T
        next_mean = model.transition @ mean + model.transition_offset
        next_cov = model.transition @ cov @ model.transition.T + model.transition_cov
        forward.append((mean, cov, next_mean, next_cov))
        mean, cov = next_mean, next_cov
    means, covs, lags = [forward[-1][0]], [forward[-1][1]], []
    for mean, cov, next_mean, next_cov in forward[-2::-1]:
        gain = np.linalg.solve(next_cov, model.transition @ cov).T
        lags.append(gain @ covs[-1])
        means.append(mean + gain @ (means[-1] - next_mean))
        covs.append(cov + gain @ (covs[-1] - next_cov) @ gain.T)
    return means[::-1], covs[::-1], lags[::-1]


@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 25, 32, 33, 50])
@pytest.mark.parametrize("m", [1, 3, 8, 9, 17, 35])
def test_sizes_on_either_side_of_each_vector_width(n, m):
    rng = np.random.default_rng([n, m])
    model = random_model(rng, n, m)
    y = with_gaps(rng, model.simulate(6, rng)[1])
    result = model.smooth(y)
    found = result.smoothed.mean, result.smoothed.cov, result.lag_one_cov
    for got, want in zip(found, textbook_smoother(model, y), strict=True):
        assert_allclose(got, want, atol=1e-8)


def test_units_and_order_of_states_change_nothing():
    rng = np.random.default_rng(1)
    model = random_model(rng, 4, 3, initial_cov=None)
    y = with_gaps(rng, model.simulate(300, rng)[1], 0.02)
    result = model.smooth(y)

    states, sensors = np.array([1e-20, 3.0, 7e15, 1e5]), np.array([1e30, 1e-25, 0.1])
    scaled = reference.in_units(model, states, sensors).smooth(y * sensors)
    assert_allclose(scaled.smoothed.mean / states, result.smoothed.mean, atol=1e-12)
    assert_allclose(scaled.smoothed.cov / np.outer(states, states), result.smoothed.cov, atol=1e-12)
    jacobian = np.log(states).sum() - np.isfinite(y).sum(axis=0) @ np.log(sensors)
    assert scaled.log_likelihood == pytest.approx(result.log_likelihood + jacobian, rel=1e-12)

    order = [2, 0, 3, 1]
    both = np.ix_(order, order)
    permuted = model.replace(
        transition=model.transition[both],
        transition_cov=model.transition_cov[both],
        transition_offset=model.transition_offset[order],
        observation=model.observation[:, order],
    ).smooth(y)
    assert_allclose(permuted.smoothed.mean, result.smoothed.mean[:, order], atol=1e-12)
    assert_allclose(permuted.smoothed.cov, result.smoothed.cov[:, *both], atol=1e-12)
    assert permuted.log_likelihood == pytest.approx(result.log_likelihood, rel=1e-13)


STEADY_MODELS = {
    "dense": random_model(np.random.default_rng(0), 5, 2),
    "slow gain": StateSpaceModel(1, 1e-16, 1, 1e-10),
    "starts near rest": StateSpaceModel(1, 1e-6, 1, 1, 0, 1.000500125e-3 * (1 + 1e-8)),
    "never settles": StateSpaceModel(1, 0, 1, 1),
    "slow small state": StateSpaceModel(
        np.eye(2), np.diag([1e10, 1e-15]), np.eye(2), np.diag([1e10, 1e-10])
    ),
    "unseen cycle": StateSpaceModel(
        [[0.5, 0, 0], [0, 0, 1], [0, 1, 0]],
        np.diag([1, 0, 0]),
        [1, 0, 0],
        1,
        None,
        np.diag([1, 2, 3]),
    ),
    "unseen diffuse": StateSpaceModel(np.eye(2), np.eye(2), [1, 0], 1),
    "exact sensor": StateSpaceModel([[0.6, -0.3], [1, 0]], np.diag([1, 0]), [1, 0], 0),
}


@pytest.mark.parametrize("name", STEADY_MODELS)
def test_the_steady_state_shortcut_is_invisible(name):
    model, steps = STEADY_MODELS[name], 40_000
    y = model.simulate(steps, rng=0)[1].copy()
    y[[25_000, 25_500, 25_501]] = np.nan
    y[38_000:39_000, 0] = np.nan
    # A transition that is given step by step rules the shortcut out.
    plain = model.replace(transition=np.tile(model.transition, (steps - 1, 1, 1))).smooth(y)
    result = model.smooth(y)
    assert reference.error(reference.moments(plain), result) < 1e-10
    assert_allclose(result.smoothed.var, plain.smoothed.var, rtol=1e-12, atol=1e-30)
    assert_allclose(result.lag_one_cov, plain.lag_one_cov, rtol=1e-11, atol=1e-30)


def test_redundant_noise_free_sensors_keep_the_filter_stable():
    for seed in range(60):
        rng = np.random.default_rng(seed)
        n, m = rng.integers(2, 6), rng.integers(1, 5)
        model = random_model(rng, n, m).replace(
            transition_cov=random_cov(rng, n, rng.integers(n)),
            observation_cov=random_cov(rng, m, rng.integers(m)),
        )
        states, y = model.simulate(500, rng)
        smoothed = model.smooth(with_gaps(rng, y, 0.1 * (seed % 2))).smoothed
        assert (abs(smoothed.mean - states) < 6 * smoothed.sd + 1e-9 * abs(states).max()).all()


def test_a_long_gap_after_a_diffuse_start():
    model = StateSpaceModel([[1, 1], [0, 1]], np.diag([0.5, 0.1]), [1, 0], 2)
    y = model.simulate(300, rng=0)[1]
    late = model.smooth(np.vstack((np.full((2000, 1), np.nan), y)))
    result = model.smooth(y)
    assert_allclose(late.smoothed.mean[2000:], result.smoothed.mean, atol=1e-9)
    assert_allclose(late.smoothed.cov[2000:], result.smoothed.cov, atol=1e-10)
    assert late.log_likelihood == pytest.approx(result.log_likelihood, rel=1e-12)
    assert np.isfinite(late.smoothed.cov).all()


def test_a_shrinking_diffuse_direction_is_not_taken_for_steady():
    model = StateSpaceModel(0.5, 1, 1, 1)
    result, late = model.smooth([1, 2]), model.smooth([*[np.nan] * 100, 1, 2])
    assert late.log_likelihood == pytest.approx(result.log_likelihood + 100 * np.log(2), rel=1e-13)
    assert_allclose(late.smoothed.mean[0], 2.0**100 * result.smoothed.mean[0], rtol=1e-12)


def test_the_nile_matches_r_and_durbin_and_koopman():
    volume = np.array(datasets.nile()["volume"], dtype=float)
    model = StateSpaceModel(1, 1469.1, 1, 15099)
    assert model.log_likelihood(volume) == pytest.approx(-633.465, abs=5e-4)

    model = model.replace(initial_cov=1e7)
    result = model.smooth(volume)
    assert_allclose(result.smoothed.mean[[0, 29, 99], 0], [1111.2202576, 919.4898143, 798.3702926])
    assert_allclose(result.smoothed.var[[0, 29, 99], 0], [4030.532767, 2326.756895, 4032.157942])
    assert result.log_likelihood == pytest.approx(-641.5855785, abs=1e-7)

    volume[20:40] = volume[60:80] = np.nan
    result = model.smooth(volume)
    assert_allclose(result.smoothed.mean[[29, 69], 0], [903.4200027, 837.1773232])
    assert_allclose(result.smoothed.var[[29, 69], 0], [9715.005893, 9715.005549])
    assert result.log_likelihood == pytest.approx(-389.6269775, abs=1e-7)


@pytest.mark.parametrize("variance", [1e30, 1e150, 1e300])
def test_a_huge_prior_approaches_the_diffuse_start(variance):
    model, y = StateSpaceModel(1, 2, 1, 3), [1, 4, 2]
    wide, diffuse = model.replace(initial_cov=variance).smooth(y), model.smooth(y)
    assert_allclose(wide.smoothed.mean, diffuse.smoothed.mean, rtol=1e-13)
    assert_allclose(wide.smoothed.cov, diffuse.smoothed.cov, rtol=1e-13)
    assert wide.log_likelihood + np.log(variance) / 2 == pytest.approx(diffuse.log_likelihood)
