"""The likelihood equations of gamma, beta and Dirichlet shapes, solved by Newton's method."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from ..._core.special import (
    NEWTON_STEPS,
    NEWTON_TOLERANCE,
    deviance,
    log_minus_digamma,
    trigamma_excess,
)
from .._shapes import MAX_SHAPE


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
    if not precision < MAX_SHAPE:
        raise ValueError(f"data lie so close to a corner that a shape would exceed {MAX_SHAPE}")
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
