"""Centred statistics of scalar data, and the likelihood equations that need Newton's method."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .. import _validation as validate
from .._special import deviance, deviances, log_minus_digamma, trigamma_excess
from .._validation import FloatArray
from ..sequential import moments
from ._blocks import BLOCK, block_mean, blocks

Observations: TypeAlias = ArrayLike | moments.RunningMoments

# After a Newton step this small, the error that remains is below rounding.
NEWTON_TOLERANCE = 1e-8
NEWTON_STEPS = 200

# A gap ln(mean) - mean(ln) below this share of its terms has lost too many digits by subtraction.
TIGHT = 3e-4


class Summary(NamedTuple):
    """A sample's size, its mean as ``centre + residual``, and its sum of squares about the mean."""

    size: int
    centre: float
    residual: float
    scatter: float

    def mean_minus(self, origin: float) -> float:
        """The mean's distance from ``origin``, accurate even when both are large."""
        return (self.centre - origin) + self.residual

    def blend(self, prior_mean: float, prior_weight: float, weight: float) -> float:
        """The weighted average of a prior mean and the sample's; the weights sum to 1."""
        if weight < prior_weight:
            return prior_mean + weight * self.mean_minus(prior_mean)
        return self.centre + (self.residual - prior_weight * self.mean_minus(prior_mean))


def summarize(data: Observations, minimum: int = 1) -> Summary:
    """The statistics of at least ``minimum`` scalar observations."""
    if isinstance(data, moments.RunningMoments):
        kept = moments.summarize(data, 1, minimum)
        return Summary(kept.size, kept.origin.item(), kept.shift.item(), kept.scatter.item())
    x = unscanned_data(data, minimum)
    size = len(x)
    squares = float(np.vdot(x, x))
    if squares < 1e300:  # So every entry is finite, and nothing below overflows.
        centre = float(np.add.reduce(x)) / size
        scatter = squares - size * centre * centre
        if scatter > 0.1 * squares:
            return Summary(size, centre, 0.0, scatter)
        return _summary_about(x, centre, offset=scatter < 1e-4 * squares)
    validate.require_finite("data", x)
    with np.errstate(all="ignore"):
        summary = _summary_about(x, float(x.mean()), offset=True)
    if not math.isfinite(summary.scatter):
        raise ValueError("data must be rescaled: their sum of squares overflows")
    return summary


def _summary_about(x: FloatArray, centre: float, offset: bool) -> Summary:
    """The second pass. The rounding of the mean matters only under a large ``offset``."""
    total = squares = 0.0
    for block in blocks(x):
        deviations = block - centre
        squares += float(deviations.dot(deviations))
        if offset:
            total += float(np.add.reduce(deviations))
    residual = total / len(x)
    return Summary(len(x), centre, residual, max(squares - total * residual, 0.0))


def unscanned_data(data: ArrayLike, minimum: int) -> FloatArray:
    """Scalar observations, for a caller whose own sums reveal NaN and infinities."""
    x = validate.float_array("data", data)
    return x if x.ndim == 1 and len(x) >= minimum else validate.scalar_data("data", x, minimum)


def mean_log(x: FloatArray) -> float:
    """The mean of ln x, under the caller's ``errstate``; not finite unless all x > 0."""
    # A product of 16 numbers above 1e-18 cannot underflow, and takes one logarithm for 16.
    if len(x) > BLOCK and np.minimum.reduce(x) > 1e-18:
        spare = len(x) % 16
        products = np.multiply.reduce(x[spare:].reshape(16, -1))
        total = float(np.add.reduce(np.log(products)) + np.add.reduce(np.log(x[:spare])))
        if total < math.inf:
            return total / len(x)
    return block_mean(np.log, x)


def tight_log_gap(x: FloatArray, mean: float, complement: bool = False) -> float:
    """ln(mean) - mean(ln x), or the same of 1 - x, summed from terms that are never negative."""
    sign, start = (-1.0, 1.0) if complement else (1.0, 0.0)
    centre = start + sign * mean

    def gaps(block: FloatArray) -> FloatArray:
        return deviances(1.0, (start + sign * block) / centre, (mean - block) / (sign * centre))

    with np.errstate(all="ignore"):
        residual = block_mean(lambda block: block - mean, x) / centre  # The mean was rounded.
        return block_mean(gaps, x) - deviance(1.0, 1 + sign * residual, -sign * residual)


def require_spread(x: FloatArray) -> None:
    """Refuse observations that are all the same."""
    if (x == x[0]).all():
        raise ValueError("data must not all be equal: the likelihood has no maximum")


def gamma_shape(gap: float) -> float:
    """The root of ln a - psi(a) = gap, by Newton's method on 1 / a (Minka, 2002)."""
    shape = (3 - gap + math.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    for _ in range(NEWTON_STEPS):
        step = (log_minus_digamma(shape) - gap) / trigamma_excess(shape)
        shape /= 1 - step
        if abs(step) < NEWTON_TOLERANCE:
            return shape
    raise ArithmeticError("the likelihood equation of the shape was not solved")


def dirichlet_shapes(means: Sequence[float], gaps: Sequence[float]) -> list[float]:
    """The roots of psi(alpha_k) - psi(alpha_0) = ln(means_k) - gaps_k, by Newton's method."""
    precision = 0.5 * (len(means) - 1) / sum(m * g for m, g in zip(means, gaps, strict=True))
    level = float(special.digamma(precision + 0.5))
    alpha = [
        _rough_inverse_digamma(level + math.log(m) - g) for m, g in zip(means, gaps, strict=True)
    ]
    for _ in range(NEWTON_STEPS):
        steps = _dirichlet_steps(alpha, means, gaps)
        damping = 1 / max(1.0, -2 * min(steps))  # No shape falls by more than half.
        alpha = [a + a * damping * step for a, step in zip(alpha, steps, strict=True)]
        if max(map(abs, steps)) < NEWTON_TOLERANCE:
            return alpha
    raise ValueError("data lie too close to a corner for the likelihood equations to be solved")


def _rough_inverse_digamma(y: float) -> float:
    return math.exp(y) + 0.5 if y > -2.22 else -1 / (y + np.euler_gamma)


def _dirichlet_steps(
    alpha: Sequence[float], means: Sequence[float], gaps: Sequence[float]
) -> list[float]:
    """Relative Newton steps. The Hessian is diagonal plus rank one, so they cost O(K).

    The sums along the direction of scale are arranged so that their leading terms never appear.
    """
    total = sum(alpha)
    total_gap, total_excess = log_minus_digamma(total), trigamma_excess(total)
    slope, curvature = total * total_gap, -total * total_excess / (1 + total_excess)
    parts = []
    for a, mean, gap in zip(alpha, means, gaps, strict=True):
        expected, excess = total * mean, trigamma_excess(a)
        mismatch = gap - log_minus_digamma(a)
        residual = math.log(a / expected) + mismatch + total_gap
        share = a * excess / (1 + excess)
        slope += deviance(a, expected, a - expected) + a * mismatch - share * residual
        curvature += share
        parts.append((residual, 1 + excess))
    return [(-slope / curvature - residual) / scale for residual, scale in parts]
