"""One calling convention for our smoother and for each peer's.

A problem is the six arguments of ``StateSpaceModel``, as arrays, and the data. Each adapter builds
its library's model inside the call, and raises ``Unsupported`` where the library has no answer.
With ``full`` false it asks for the smoothed moments alone, the least work that the library offers.
"""

import math
from typing import NamedTuple

import jax
import numpy as np
import pykalman
import simdkalman
from dynamax.linear_gaussian_ssm import inference as dynamax_inference
from filterpy.kalman import KalmanFilter as FilterPyFilter
from statsmodels.tsa.statespace import kalman_smoother

from prml_companion import StateSpaceModel
from tests.cases.measure import KEYS

jax.config.update("jax_enable_x64", True)


class Unsupported(Exception):
    """The library does not handle this kind of problem."""


class Problem(NamedTuple):
    transition: np.ndarray
    transition_cov: np.ndarray
    observation: np.ndarray
    observation_cov: np.ndarray
    initial_mean: np.ndarray
    initial_cov: np.ndarray
    y: np.ndarray

    @property
    def varies(self):
        return any(matrix.ndim == 3 for matrix in self[:4])


def named(*results):
    return dict(zip(KEYS, results, strict=True))


def each_series(adapter):
    """Extend an adapter to batches, for a library that takes one series at a time."""

    def looped(problem, full=False):
        if problem.y.ndim == 2:
            return adapter(problem, full)
        results = [adapter(problem._replace(y=y), full) for y in problem.y]
        return {key: [result[key] for result in results] for key in KEYS}

    return looped


def refuse_partial_gaps(y):
    gaps = np.isnan(y)
    if (gaps.any(axis=-1) != gaps.all(axis=-1)).any():
        raise Unsupported


def ours(problem, full=False):
    result = StateSpaceModel(*problem[:6]).smooth(problem.y)
    filtered, smoothed = result.filtered, result.smoothed
    return named(filtered.mean, filtered.cov, smoothed.mean, smoothed.cov, result.log_likelihood)


def ours_likelihood(problem):
    return StateSpaceModel(*problem[:6]).log_likelihood(problem.y)


def _statsmodels_model(problem):
    m, n = problem.observation.shape[-2:]
    model = kalman_smoother.KalmanSmoother(m, n, n)
    model.bind(problem.y)
    model["selection"] = np.eye(n)
    for name, matrix in zip(
        ("transition", "state_cov", "design", "obs_cov"), problem, strict=False
    ):
        if matrix.ndim == 3:
            matrix = np.concatenate((matrix, matrix[: len(problem.y) - len(matrix)])).T.swapaxes(
                0, 1
            )
        model[name] = matrix
    if problem.initial_cov is None:
        model.initialize_diffuse()
    else:
        model.initialize_known(problem.initial_mean, problem.initial_cov)
    return model


@each_series
def statsmodels(problem, full):
    wanted = kalman_smoother.SMOOTHER_STATE | kalman_smoother.SMOOTHER_STATE_COV
    result = _statsmodels_model(problem).smooth(smoother_output=wanted)
    moments = "filtered_state", "filtered_state_cov", "smoothed_state", "smoothed_state_cov"
    return named(*(getattr(result, name).T for name in moments), result.llf_obs.sum())


def statsmodels_likelihood(problem):
    return _statsmodels_model(problem).loglike()


def _dynamax_call(function, problem):
    if np.isnan(problem.y).any():
        raise Unsupported
    # Its entry t leads into step t.
    moves = [np.concatenate((a[:1], a)) if a.ndim == 3 else a for a in problem[:2]]
    return jax.block_until_ready(function(*problem[4:6], *moves, *problem[2:4], problem.y))


def _dynamax_smoother(*arguments):
    parameters = dynamax_inference.make_lgssm_params(*arguments[:6])
    result = dynamax_inference.lgssm_smoother(parameters, arguments[6])
    return (
        result.filtered_means,
        result.filtered_covariances,
        result.smoothed_means,
        result.smoothed_covariances,
        result.marginal_loglik,
    )


_DYNAMAX_ONE = jax.jit(_dynamax_smoother)
_DYNAMAX_BATCH = jax.jit(jax.vmap(_dynamax_smoother, (None,) * 6 + (0,)))
_DYNAMAX_LIKELIHOOD = jax.jit(lambda *arguments: _dynamax_smoother(*arguments)[-1])


def dynamax(problem, full=False):
    return named(*_dynamax_call(_DYNAMAX_BATCH if problem.y.ndim == 3 else _DYNAMAX_ONE, problem))


def dynamax_likelihood(problem):
    return float(_dynamax_call(_DYNAMAX_LIKELIHOOD, problem))


def simd_kalman(problem, full=False):
    if problem.varies:
        raise Unsupported
    refuse_partial_gaps(problem.y)
    batch = problem.y if problem.y.ndim == 3 else problem.y[None]
    result = simdkalman.KalmanFilter(*problem[:4]).compute(
        batch, 0, *problem[4:6], filtered=full, observations=False, log_likelihood=full
    )
    series = slice(None) if problem.y.ndim == 3 else 0
    smoothed = result.smoothed.states.mean[series], result.smoothed.states.cov[series]
    if not full:
        return named(None, None, *smoothed, None)
    constant = -0.5 * math.log(2 * math.pi) * np.isfinite(problem.y).sum()  # It leaves this out.
    filtered = result.filtered.states
    return named(filtered.mean[0], filtered.cov[0], *smoothed, result.log_likelihood[0] + constant)


@each_series
def filterpy(problem, full):
    refuse_partial_gaps(problem.y)
    steps, (m, n) = len(problem.y), problem.observation.shape[-2:]
    # Its entry t leads into step t.
    moves = [[a[0], *a] if a.ndim == 3 else [a] * steps for a in problem[:2]]
    looks = [a if a.ndim == 3 else [a] * steps for a in problem[2:4]]
    model = FilterPyFilter(n, m)
    model.x, model.P = problem.initial_mean.copy(), problem.initial_cov.copy()
    means, covs, total = np.empty((steps, n)), np.empty((steps, n, n)), 0.0
    for t, reading in enumerate(problem.y):
        if t:
            model.predict(F=moves[0][t], Q=moves[1][t])
        if not math.isnan(reading[0]):
            model.update(reading, H=looks[0][t], R=looks[1][t])
            total += model.log_likelihood if full else 0
        means[t], covs[t] = model.x, model.P
    return named(means, covs, *model.rts_smoother(means, covs, *moves)[:2], total)


@each_series
def py_kalman(problem, full):
    refuse_partial_gaps(problem.y)
    model = pykalman.KalmanFilter(
        problem.transition,
        problem.observation,
        problem.transition_cov,
        problem.observation_cov,
        initial_state_mean=problem.initial_mean,
        initial_state_covariance=problem.initial_cov,
    )
    y = np.ma.masked_invalid(problem.y)
    if not full:
        return named(None, None, *model.smooth(y), None)
    return named(*model.filter(y), *model.smooth(y), model.loglikelihood(y))


PEERS = {
    "statsmodels": statsmodels,
    "dynamax": dynamax,
    "simdkalman": simd_kalman,
    "FilterPy": filterpy,
    "pykalman": py_kalman,
}
LIKELIHOOD_PEERS = {"statsmodels": statsmodels_likelihood, "dynamax": dynamax_likelihood}
