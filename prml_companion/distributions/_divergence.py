"""The two parts of the KL divergence between gamma distributions, each free of cancellation."""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from .._special import deviance, log_gamma_peak, log_minus_digamma, trigamma_excess

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


def exact_deviance(count: float, expected: Fraction) -> float:
    """The deviance from an exact expectation, which may lie beyond the range of floats."""
    if expected > sys.float_info.max:
        return math.inf
    if expected < sys.float_info.min:
        log_expected = math.log(expected.numerator) - math.log(expected.denominator)
        return count * (math.log(count) - log_expected - 1)
    return deviance(count, float(expected), float(Fraction(count) - expected))


def shape_divergence(shape: float | Fraction, other: float | Fraction) -> float:
    """KL(Gam(shape, shape) || Gam(other, other)): two shapes at the same mean."""
    a, step = float(shape), float(other - shape)
    if abs(step) > 0.25 * a:
        return log_gamma_peak(a) - log_gamma_peak(float(other)) + step * log_minus_digamma(a)
    # The line above is a Taylor remainder. For a short step, take its integral form.
    total = 0.0
    for node, weight in zip(0.5 + 0.5 * _NODES, 0.5 * _WEIGHTS, strict=True):
        at = a + node * step
        total += weight * (1 - node) * (step / at) * (step * trigamma_excess(at))
    return float(total)


def dirichlet_divergence(alpha: Sequence[float], other: Sequence[float]) -> float:
    """KL(Dir(alpha) || Dir(other)): that of independent gammas less that of their sums."""
    total, other_total = (sum(map(Fraction, each), Fraction()) for each in (alpha, other))
    scale = other_total / total
    terms = [-shape_divergence(total, other_total)]
    for a, b in zip(alpha, other, strict=True):
        terms += [shape_divergence(a, b), exact_deviance(b, scale * Fraction(a))]
    return max(math.fsum(terms), 0.0)
