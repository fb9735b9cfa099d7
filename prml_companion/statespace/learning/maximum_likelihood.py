"""Direct maximum likelihood for a model that is built from a parameter vector."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core import validation as validate
from ..._core.distribution import Convergence
from ..._core.progress import progress
from ..._core.validation import FloatArray
from ..._fitting import newton
from ..model import StateSpaceModel
from .fits import ParameterFit
from .search import best_factor, first_steps, good_bend, observed_count, score, total, verdict

Builder = Callable[[FloatArray], StateSpaceModel]

# A parameter with this share in a flat direction of the likelihood is not identified.
_FLAT_SHARE = 1e-3


def fit_ml(
    build: Builder,
    y: ArrayLike,
    start: ArrayLike,
    *,
    positive: ArrayLike | None = None,
    tol: float = 1e-10,
    max_iter: int = 200,
) -> ParameterFit:
    r"""Maximise the likelihood (PRML 13.63) over a vector of parameters, by Newton's method.

    .. math:: \hat\theta = \arg\max_\theta \ln p(\mathbf{y} \mid \texttt{build}(\theta))

    Parameters need no transformation and no good scale. The search avoids values at which
    ``build`` raises ``ValueError``, and warns if it does not reach a local maximum. An iteration
    evaluates the likelihood about p² times, so prefer ``fit_em`` for whole matrices.

    Args:
        build: A function from a vector ``(p,)`` to a ``StateSpaceModel``.
        y: The data, as for ``StateSpaceModel.filter``. The series of a batch share the parameters.
        start: The first guess, ``(p,)``.
        positive: Which parameters cannot be negative: one truth value, or p. By default, those
            such as variances for which a change of sign gives no valid model.
        tol: Stop once the gain left is at most this many nats for each observed value.
        max_iter: The most iterations to take.

    Examples:
        >>> from prml_companion import datasets, local_level
        >>> fit = fit_ml(lambda v: local_level(*v), datasets.nile()["volume"], start=[1, 1])
        >>> fit.converged, fit.parameters.round(-1)
        (True, array([15100.,  1470.]))
    """
    guess = validate.vector("start", start)
    tol, max_iter = validate.non_negative("tol", tol), validate.count("max_iter", max_iter, 1)
    if not callable(build):
        raise TypeError(f"build must be a function of the parameters, got {type(build).__name__}")
    first = build(guess.copy())
    if not isinstance(first, StateSpaceModel):
        raise TypeError(f"build must return a StateSpaceModel, got {type(first).__name__}")
    data = validate.float_array("y", y)
    history, size = [total(first.log_likelihood(data))], observed_count(data)
    if not math.isfinite(history[0]):
        raise ValueError(f"start must give y a finite log likelihood, got {history[0]}")

    with np.errstate(all="ignore"), progress("fit_ml", "likelihoods") as tick:
        squared = _positive_parameters(build, data, guess, positive)
        # The search runs on the roots of positive parameters, which makes zero an ordinary point.
        powers = 1.0 + squared

        def objective(point: FloatArray) -> float:
            tick()
            return score(lambda: build(point**powers), data)

        def bend(point: FloatArray, value: float) -> float:
            return good_bend(build(point**powers), data, value)

        point, local, failure = _maximize(
            objective, bend, guess ** (1 / powers), squared, history, tol * size, max_iter
        )
    parameters = point**powers
    model = build(parameters.copy())
    converged = verdict(model, data, failure)
    errors, cov = _uncertainty(local, point, squared, converged)
    return ParameterFit(model, Convergence(converged, history), parameters, errors, cov)


def _positive_parameters(
    build: Builder, y: FloatArray, start: FloatArray, positive: ArrayLike | None
) -> NDArray[np.bool_]:
    def must_be_positive(position: int) -> bool:
        flipped = start.copy()
        flipped[position] = -start[position] or -np.finfo(float).tiny
        return bool(start[position] >= 0) and score(lambda: build(flipped), y) == -math.inf

    if positive is None:
        return np.array([must_be_positive(position) for position in range(len(start))])
    flags = np.asarray(positive)
    if flags.dtype != bool or flags.shape not in ((), start.shape):
        raise ValueError(f"positive must be one truth value or {len(start)}, got {positive!r}")
    if (flags & (start < 0)).any():
        raise ValueError(f"start must not be negative where positive is true, got {start}")
    return np.broadcast_to(flags, start.shape)


def _maximize(
    objective: newton.Objective,
    bend: Callable[[FloatArray, float], float],
    start: FloatArray,
    squared: NDArray[np.bool_],
    history: list[float],
    slack: float,
    max_iter: int,
) -> tuple[FloatArray, newton.Quadratic, str | None]:
    """The last point, the objective's shape there, and any reason why it is not a maximum."""

    def rescaled(factor: float) -> FloatArray:
        return start * np.where(squared, math.sqrt(factor), 1)

    point, value = start, history[0]
    if start[squared].any():  # A start in the wrong units is off by one factor in all variances.
        factor, value = best_factor(lambda factor: objective(rescaled(factor)), value, slack)
        point = rescaled(factor)
    steps = first_steps(point)
    for _ in range(max_iter):
        local = newton.expand(objective, point, value, steps, bend(point, value))
        steps, previous, gain = local.steps, value, local.expected_gain
        at_peak = local.is_concave and not local.at_edge
        if at_peak and gain <= slack:
            history.append(value)
            return point, local, None
        point, value = newton.line_search(objective, point, value, local.move(), gain)
        history.append(value)
        if value - previous <= slack:
            if at_peak and gain <= local.bend:  # What is left is the error of the differences.
                return point, local, None
            if local.at_edge:
                return point, local, "it stopped at the edge of the values that build accepts"
            if value == previous:
                return point, local, "no step improves the likelihood, which may not be smooth"
    return point, local, f"max_iter={max_iter} iterations were not enough"


def _uncertainty(
    local: newton.Quadratic, point: FloatArray, squared: NDArray[np.bool_], converged: bool
) -> tuple[FloatArray, FloatArray]:
    """The standard errors and covariance of the parameters themselves, by the delta method."""
    inverse, flat_part = local.covariance()
    with np.errstate(all="ignore"):
        scale = local.steps * np.where(squared, 2 * point, 1)
        scale[(squared & (np.abs(point) < local.steps)) | (not converged)] = np.nan
        errors = np.abs(scale) * np.sqrt(inverse.diagonal())
        cov = inverse * np.outer(scale, scale)
    unidentified = (flat_part > _FLAT_SHARE) & converged
    cov[unidentified] = cov[:, unidentified] = np.nan
    errors[unidentified] = cov[unidentified, unidentified] = np.inf
    return errors, cov
