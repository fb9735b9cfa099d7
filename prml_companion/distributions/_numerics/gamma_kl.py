"""KL divergences of gamma and Dirichlet distributions, in parts that do not cancel."""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ..._core.special import deviance, log_gamma_peak, log_minus_digamma, trigamma_excess

_NODES, _WEIGHTS = (part.tolist() for part in np.polynomial.legendre.leggauss(8))

# A sum below this share of its terms has lost too many digits.
_CANCELLED = 0.1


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
    for node, weight in zip(_NODES, _WEIGHTS, strict=True):
        at = a + 0.5 * (1 + node) * step
        total += 0.25 * weight * (1 - node) * (step / at) * (step * trigamma_excess(at))
    return total


def dirichlet_divergence(alpha: Sequence[float], other: Sequence[float]) -> float:
    """KL(Dir(alpha) || Dir(other)): that of independent gammas less that of their sums."""
    total, other_total = (sum(map(Fraction, each), Fraction()) for each in (alpha, other))
    scale = other_total / total
    terms = [-shape_divergence(total, other_total)]
    for a, b in zip(alpha, other, strict=True):
        terms += [shape_divergence(a, b), exact_deviance(b, scale * Fraction(a))]
    divergence = math.fsum(terms)
    if divergence < -_CANCELLED * terms[0]:  # One entry holds nearly all the mass.
        return _precise_dirichlet_divergence(alpha, other)
    return divergence


def _precise_dirichlet_divergence(alpha: Sequence[float], other: Sequence[float]) -> float:
    """The textbook formula, with the precision doubled until its cancellation does no harm."""
    from mpmath import MPContext  # Slow to import, and seldom needed.

    mp = MPContext()

    def remainder_terms(a: Any, b: Any) -> list[Any]:
        return [mp.loggamma(b), -mp.loggamma(a), (a - b) * mp.digamma(a)]

    while True:
        mp.prec *= 2
        totals = mp.fsum(alpha), mp.fsum(other)
        terms = [-term for term in remainder_terms(*totals)]
        for a, b in zip(alpha, other, strict=True):
            if a != b:
                terms += remainder_terms(mp.mpf(a), mp.mpf(b))
        divergence = mp.fsum(terms)
        error = mp.eps * (mp.fsum(terms, absolute=True) + sum(totals) + 1)
        if error < 1e-16 * max(divergence, mp.mpf(sys.float_info.min)):
            return max(float(divergence), 0.0)
