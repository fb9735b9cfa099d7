"""Maximum likelihood over a user's own parameters, whose scales and signs are not known."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._core.progress import progress
from .._core.validation import FloatArray
from .conditioning import generic_start
from .newton import Summit, maximize
from .stopping import StoppingRule
from .surface import Surface

# Natural logarithms of the factors tried. The stride stays short enough not to jump over a peak.
_LOG_FACTORS = (0.25, 1.0, 2.0, *range(4, 680, 4))
_CLEAR_FALL = 0.01  # In nats; more than the rounding of data that lie far from zero can cause.
_RESOLUTION = 16 * 2.0**-52
# A parameter with this share in a flat direction of the likelihood is not identified.
_FLAT_SHARE = 1e-3


class Estimate(NamedTuple):
    """The fitted parameters, and how the search for them went."""

    parameters: FloatArray
    standard_errors: FloatArray
    cov: FloatArray
    history: list[float]  # The log likelihood at the start and after each iteration.
    failure: str | None  # Why this is not a maximum.


@np.errstate(all="ignore")
def fit_parameters(
    name: str,
    surface: Surface[Any],
    start: FloatArray,
    positive: ArrayLike | None,
    rule: StoppingRule,
) -> Estimate:
    """Climb from ``start``. The search runs on the square roots of the ``positive`` parameters.

    That makes zero an ordinary point, so a maximum on the boundary needs no special treatment.
    """
    start = generic_start(surface, start)
    first_value = surface.likelihood(surface.build(start.copy()))
    if not math.isfinite(first_value):
        raise ValueError(f"start must give y a finite log likelihood, got {first_value}")
    squared = _positive_parameters(surface, start, positive)
    powers = 1.0 + squared

    def rescaled(factor: float) -> FloatArray:
        return (start * np.where(squared, factor, 1)) ** (1 / powers)

    with progress(name, "likelihoods") as tick:

        def build(point: FloatArray) -> Any:
            tick()
            return surface.build(point**powers)

        over_roots, factor, value = Surface(surface.likelihood, build), 1.0, first_value
        # A start in the wrong units is off by one factor in all its variances.
        if start[squared].any():
            factor, value = _best_factor(lambda factor: over_roots(rescaled(factor)), value)
        summit = maximize(over_roots, rescaled(factor), value, rule)
    history = [first_value, *(summit.values or [value])]
    return Estimate(summit.point**powers, *_uncertainty(summit, squared), history, summit.failure)


def _positive_parameters(
    surface: Surface[Any], start: FloatArray, positive: ArrayLike | None
) -> NDArray[np.bool_]:
    """Those that the user names, or else those for which a change of sign gives no model."""

    def must_be_positive(position: int) -> bool:
        flipped = start.copy()
        flipped[position] = -start[position] or -np.finfo(float).tiny
        return bool(start[position] >= 0) and surface(flipped) == -math.inf

    if positive is None:
        return np.array([must_be_positive(position) for position in range(len(start))])
    flags = np.asarray(positive)
    if flags.dtype != bool or flags.shape not in ((), start.shape):
        raise ValueError(f"positive must be one truth value or {len(start)}, got {positive!r}")
    if (flags & (start < 0)).any():
        raise ValueError(f"start must not be negative where positive is true, got {start}")
    return np.broadcast_to(flags, start.shape)


def _best_factor(objective: Callable[[float], float], current: float) -> tuple[float, float]:
    """A factor that beats ``current``, the value at 1, or else 1; and its value.

    A likelihood is flat in a variance that is far too small, so the search upwards goes on until
    the value falls.
    """
    best, highest = 1.0, current
    for sign in (1, -1):
        for log_factor in _LOG_FACTORS:
            factor = math.exp(sign * log_factor)
            value, margin = objective(factor), _CLEAR_FALL + _RESOLUTION * abs(highest)
            if value > highest + margin:
                best, highest = factor, value
            elif sign < 0 or value < highest - margin:
                break
        if best != 1:
            break
    return best, highest


def _uncertainty(summit: Summit, squared: NDArray[np.bool_]) -> tuple[FloatArray, FloatArray]:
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
