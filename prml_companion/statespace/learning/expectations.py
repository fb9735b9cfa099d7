"""The E step, as the posterior moments of the noise in each of the model's three equations.

PRML 13.105 to 13.107 use raw second moments, which cancel if the data lie far from zero. Those of
the noise carry the same information and stay small.
"""

from typing import NamedTuple

import numpy as np

from ..._core.validation import FloatArray
from ..._fitting.missing import gain_from_seen
from ..results import SmootherResult
from ..system import OBSERVATION_NAMES, TRANSITION_NAMES


class Residuals(NamedTuple):
    """The noise w in N equations ``target = matrix @ state + offset + w``, given the data.

    The covariances are stacks whose sum is that over the equations. They have an entry for each
    equation if the model's own covariance of w varies.
    """

    mean: FloatArray  # (N, k)
    state_mean: FloatArray  # (N, n)
    cov: FloatArray
    cross_cov: FloatArray  # Of w with the state.
    state_cov: FloatArray
    prior_cov: FloatArray  # The model's: (k, k), or (N, k, k).


def initial_residuals(result: SmootherResult) -> Residuals:
    """Those of the first state, whose equation has no matrix."""
    model, smoothed = result.model, result.smoothed
    n = len(model.initial_mean)
    mean = smoothed.mean[..., 0, :].reshape(-1, n) - model.initial_mean
    cov = smoothed.cov[..., 0, :, :].reshape(-1, n, n)
    return Residuals(mean, mean[:, :0], cov, cov[:, :, :0], cov[:, :0, :0], model.initial_cov)


def transition_residuals(result: SmootherResult) -> Residuals:
    """Those of each move between steps."""
    model, smoothed = result.model, result.smoothed
    matrix, prior_cov, n = model.transition, model.transition_cov, len(model.initial_mean)
    before = smoothed.mean[..., :-1, :]
    mean = smoothed.mean[..., 1:, :] - _apply(matrix, before) - model.transition_offset
    covs = smoothed.cov[..., :-1, :, :], smoothed.cov[..., 1:, :, :], result.lag_one_cov
    if prior_cov.ndim == 3:
        prior_cov = np.broadcast_to(prior_cov, covs[0].shape).reshape(-1, n, n)
    early, late, lagged = covs if 3 in (matrix.ndim, prior_cov.ndim) else map(summed, covs)
    cross = lagged.mT - matrix @ early
    cov = late - matrix @ lagged - cross @ matrix.mT
    stacks = (stack.reshape(-1, n, n) for stack in (cov, cross, early))
    return Residuals._make((mean.reshape(-1, n), before.reshape(-1, n), *stacks, prior_cov))


def observation_residuals(result: SmootherResult) -> Residuals:
    """Those of each step with a reading. Its missing entries are latent, like the state."""
    model, smoothed = result.model, result.smoothed
    errors = result.y - _apply(model.observation, smoothed.mean) - model.observation_offset
    m, n = model.observation.shape[-2:]
    missing = np.isnan(errors)

    def steps(chosen: np.ndarray | None, incomplete: bool) -> Residuals:
        def pick(array: FloatArray, *shape: int) -> FloatArray:
            if array.ndim <= errors.ndim - 2 + len(shape):
                array = np.broadcast_to(array, errors.shape[:-1] + shape)
            return array.reshape(-1, *shape) if chosen is None else array[chosen]

        matrix, prior_cov = model.observation, model.observation_cov
        matrix = matrix if matrix.ndim == 2 else pick(matrix, m, n)
        prior_cov = prior_cov if prior_cov.ndim == 2 else pick(prior_cov, m, m)
        mean, state_cov = pick(errors, m), pick(smoothed.cov, n, n)
        unexplained: FloatArray | float = 0.0
        if incomplete:
            seen = ~np.isnan(mean)
            gain = gain_from_seen(prior_cov, seen)
            mean, matrix = _apply(gain, np.where(seen, mean, 0)), gain @ matrix
            unexplained = prior_cov - gain @ prior_cov
        elif matrix.ndim == prior_cov.ndim == 2:
            state_cov = summed(state_cov)[None]
        cross = -matrix @ state_cov
        cov = unexplained - cross @ matrix.mT
        return Residuals(mean, pick(smoothed.mean, n), cov, cross, state_cov, prior_cov)

    if not missing.any():
        return steps(None, False)
    gaps = missing @ np.ones(m)
    whole, partial = steps(gaps == 0, False), (gaps > 0) & (gaps < m)
    return joined([whole, steps(partial, True)]) if partial.any() else whole


# Each equation's residuals, and the names of its matrix, covariance and offset.
EQUATIONS = (
    (initial_residuals, ("", "initial_cov", "initial_mean")),
    (transition_residuals, TRANSITION_NAMES),
    (observation_residuals, OBSERVATION_NAMES),
)


def joined(parts: list[Residuals]) -> Residuals:
    """The equations of all the parts."""
    if len(parts) == 1:
        return parts[0]
    whole, prior_cov = Residuals(*map(np.concatenate, zip(*parts, strict=True))), parts[0].prior_cov
    return whole if prior_cov.ndim == 3 else whole._replace(prior_cov=prior_cov)


def summed(stack: FloatArray) -> FloatArray:
    """The sum of matrices over their axes of series and time."""
    total: FloatArray = np.einsum("bt"[: stack.ndim - 2] + "ij->ij", stack)
    return total


def _apply(matrix: FloatArray, vectors: FloatArray) -> FloatArray:
    if matrix.ndim == 2:
        return vectors @ matrix.T
    return np.asarray(np.einsum("...ij,...j->...i", matrix, vectors))
