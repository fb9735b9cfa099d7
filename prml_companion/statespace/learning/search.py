"""What the two ways of fitting share: trial models, a search over scales, and the final verdict."""

import math
import warnings
from collections.abc import Callable

import numpy as np

from ..._core.validation import FloatArray
from ..model import StateSpaceModel

# Natural logarithms of the factors tried. The stride stays short enough not to jump over a peak.
_LOG_FACTORS = (0.25, 1.0, 2.0, *range(4, 680, 4))
CLEAR_FALL = 0.01  # In nats; more than the rounding of data that lie far from zero can cause.
# Differences step by about this fraction of the uncertainty that one observation leaves.
_RELATIVE_STEP = 1e-3
_EPSILON = float(np.finfo(float).eps)
_RESOLUTION = 16 * _EPSILON
_SMALLEST_ROOT = math.sqrt(np.finfo(float).tiny / _EPSILON)


def observed_count(y: FloatArray) -> int:
    """The number of entries that are not missing, which must not be zero."""
    count = y.size - int(np.count_nonzero(np.isnan(y)))
    if not count:
        raise ValueError("y must hold at least one observed value")
    return count


def total(log_likelihood: float | FloatArray) -> float:
    """The log likelihood of a series, or the sum over a batch."""
    return log_likelihood if isinstance(log_likelihood, float) else float(log_likelihood.sum())


def score(build: Callable[[], StateSpaceModel], y: FloatArray) -> float:
    """The log likelihood of a trial model, or ``-inf`` if there is no such model."""
    try:
        value = total(build().log_likelihood(y))
    except (ValueError, ArithmeticError):
        return -math.inf
    return value if math.isfinite(value) else -math.inf


def best_factor(
    objective: Callable[[float], float], current: float, slack: float
) -> tuple[float, float]:
    """A factor that beats ``current``, the value at 1, by over ``slack``; and its value.

    The likelihood is flat in a variance that is far too small, so the search upwards goes on until
    the value falls. Without any such gain, the factor is 1.
    """
    best, highest = 1.0, current
    for sign in (1, -1):
        for log_factor in _LOG_FACTORS:
            factor = math.exp(sign * log_factor)
            value = objective(factor)
            if value > highest + slack + _RESOLUTION * abs(highest):
                best, highest = factor, value
            elif sign < 0 or value < highest - CLEAR_FALL - _RESOLUTION * abs(highest):
                break
        if best != 1:
            break
    return best, highest


def rounding_errors(model: StateSpaceModel, y: FloatArray) -> FloatArray:
    """The last digit of each uncertain reading, over the standard deviation of its prediction."""
    result = model.filter(y)
    sensors = model.observation
    with np.errstate(all="ignore"):
        variance = ((sensors @ result.predicted.cov) * sensors).sum(axis=-1)
        variance += model.observation_cov.diagonal(axis1=-2, axis2=-1)
        errors = np.maximum(_EPSILON * np.abs(result.y), _SMALLEST_ROOT) / np.sqrt(variance)
    kept: FloatArray = errors[~np.isnan(errors + result.standardized_innovations)]
    return kept


def rounding(model: StateSpaceModel, y: FloatArray) -> float:
    """The error in the log likelihood that comes from the last digits of the data."""
    return float(np.linalg.norm(rounding_errors(model, y)))


def good_bend(model: StateSpaceModel, y: FloatArray, log_likelihood: float) -> float:
    """A second difference of the log likelihood that is small, yet well above its rounding."""
    scale = max(100, y.size, abs(log_likelihood) / 100)
    return max(_RELATIVE_STEP**2 * scale, min(5e3 * rounding(model, y), 0.1))


def first_steps(point: FloatArray) -> FloatArray:
    """A guess at the steps that give such a difference."""
    return 3 * _RELATIVE_STEP * np.where(point == 0, 1, np.abs(point))


def verdict(model: StateSpaceModel, y: FloatArray, failure: str | None) -> bool:
    """Whether a search has converged. If not, warn the caller of the fitting function."""
    if (rounding_errors(model, y) > _EPSILON / _RESOLUTION).any():
        failure = "the model can reproduce y exactly, so the likelihood has no maximum"
    if failure:
        warnings.warn(f"the fit has not converged: {failure}", RuntimeWarning, stacklevel=3)
    return not failure
