"""Direct maximum likelihood for a model that is built from a parameter vector."""

import contextlib
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core import validation as validate
from ..._core.progress import progress
from ..._core.validation import FloatArray
from ..._fitting import newton
from ..._fitting.em import generic_direction
from ..._fitting.stopping import StoppingRule, warn_of
from ..model import StateSpaceModel
from ..observations import read_observations
from .fits import ParameterFit
from .likelihood import Likelihood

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
    evaluates the likelihood up to p² times, so prefer ``fit_em`` for whole matrices.

    With a diffuse start, the likelihood is that given the first readings which identify the start.
    So the fit depends neither on leading gaps nor on the units of a diffuse state.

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
    rule = StoppingRule.checked(tol, max_iter)
    if not callable(build):
        raise TypeError(f"build must be a function of the parameters, got {type(build).__name__}")
    first = build(guess.copy())
    if not isinstance(first, StateSpaceModel):
        raise TypeError(f"build must return a StateSpaceModel, got {type(first).__name__}")
    likelihood = Likelihood(first, read_observations(y, first._system).values)
    with np.errstate(all="ignore"), progress("fit_ml", "likelihoods") as tick:
        guess, likelihood = _generic_start(build, guess, likelihood)
        first_value = likelihood(likelihood.first)
        if not math.isfinite(first_value):
            raise ValueError(f"start must give y a finite log likelihood, got {first_value}")
        squared = _positive_parameters(build, likelihood, guess, positive)
        # The search runs on the roots of positive parameters, which makes zero an ordinary point.
        powers = 1.0 + squared

        def objective(point: FloatArray) -> float:
            tick()
            return likelihood.of_trial(lambda: build(point**powers))

        def rounding(point: FloatArray) -> FloatArray:
            return likelihood.rounding(build(point**powers))

        def rescaled(factor: float) -> FloatArray:
            return (guess * np.where(squared, factor, 1)) ** (1 / powers)

        factor, value = 1.0, first_value
        if guess[
            squared
        ].any():  # A start in the wrong units is off by one factor in all variances.
            factor, value = newton.best_factor(lambda factor: objective(rescaled(factor)), value)
        summit = newton.maximize(
            objective, rounding, rescaled(factor), value, likelihood.size, rule
        )
        errors, cov = _uncertainty(summit, squared)
    warn_of(summit.failure)
    parameters = summit.point**powers
    model = build(parameters.copy())
    report = likelihood.report(
        model, not summit.failure, [first_value, *(summit.values or [value])]
    )
    return ParameterFit(model, report, parameters, errors, cov)


def _generic_start(
    build: Builder, start: FloatArray, likelihood: Likelihood
) -> tuple[FloatArray, Likelihood]:
    """The start, or a point beside it if the data identify more diffuse states there.

    A coefficient of exactly zero can hide a state that nearly every other value reveals.
    """
    moved = start + 1e-2 * np.abs(generic_direction(len(start))) * np.where(start == 0, 1, -start)
    with contextlib.suppress(ValueError, ArithmeticError):
        if likelihood.changes_with(model := build(moved.copy())):
            beside = Likelihood(model, likelihood.y)
            if beside.rank > likelihood.rank:
                return moved, beside
    return start, likelihood


def _positive_parameters(
    build: Builder, likelihood: Likelihood, start: FloatArray, positive: ArrayLike | None
) -> NDArray[np.bool_]:
    def must_be_positive(position: int) -> bool:
        flipped = start.copy()
        flipped[position] = -start[position] or -np.finfo(float).tiny
        return (
            bool(start[position] >= 0) and likelihood.of_trial(lambda: build(flipped)) == -math.inf
        )

    if positive is None:
        return np.array([must_be_positive(position) for position in range(len(start))])
    flags = np.asarray(positive)
    if flags.dtype != bool or flags.shape not in ((), start.shape):
        raise ValueError(f"positive must be one truth value or {len(start)}, got {positive!r}")
    if (flags & (start < 0)).any():
        raise ValueError(f"start must not be negative where positive is true, got {start}")
    return np.broadcast_to(flags, start.shape)


def _uncertainty(
    summit: newton.Summit, squared: NDArray[np.bool_]
) -> tuple[FloatArray, FloatArray]:
    """The standard errors and covariance of the parameters themselves, by the delta method."""
    point, shape = summit.point, summit.shape
    if shape is None:
        return np.full(len(point), np.nan), np.full((len(point), len(point)), np.nan)
    inverse, flat_part = shape.covariance()
    scale = shape.steps * np.where(squared, 2 * point, 1)
    scale[squared & (np.abs(point) < shape.steps)] = np.nan
    errors = np.abs(scale) * np.sqrt(inverse.diagonal())
    cov = inverse * np.outer(scale, scale)
    unidentified = flat_part > _FLAT_SHARE
    cov[unidentified] = cov[:, unidentified] = np.nan
    errors[unidentified] = cov[unidentified, unidentified] = np.inf
    return errors, cov
