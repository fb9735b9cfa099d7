"""Gamma functions with their large, cancelling parts taken out by algebra.

Near the bulk of a distribution with large counts, log-gamma terms of size n log n cancel to a
result of size log n. Written with Stirling's remainder and the deviance, nothing large is ever
formed (C. Loader, "Fast and accurate computation of binomial probabilities", 2000).
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from .validation import FloatArray

LOG_2PI = math.log(2 * math.pi)

# Up to this shape, the textbook form of a log density loses no more than two digits.
MODERATE_SHAPE = 32

# After a Newton step this small, the error that remains is below rounding.
NEWTON_TOLERANCE = 1e-8
NEWTON_STEPS = 200


# From here on, the asymptotic series below are exact to rounding.
_SERIES_FROM = 10.0
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510)
_STIRLING = tuple(b / (2 * k * (2 * k - 1)) for k, b in enumerate(_BERNOULLI, 1))
_DIGAMMA = tuple(b / (2 * k) for k, b in enumerate(_BERNOULLI, 1))
_ARTANH = tuple(2 / k for k in range(3, 17, 2))


def polynomial[Real: (float, FloatArray)](coefficients: Sequence[float], x: Real) -> Real:
    """Horner's rule, lowest power first. Unlike ``polyval`` it is quick on floats and in place."""
    total = coefficients[-1] * x
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= x
    total += coefficients[0]
    return total


def _stirling_series[Real: (float, FloatArray)](x: Real) -> Real:
    inverse = 1 / x
    return inverse * polynomial(_STIRLING, inverse * inverse)


def stirling_remainder(x: float) -> float:
    """ln Gamma(x) - [(x - 1/2) ln x - x + ln(2 pi) / 2] for x > 0: about 1 / (12 x)."""
    if x >= _SERIES_FROM:
        return _stirling_series(x)
    return math.lgamma(x) - (x - 0.5) * math.log(x) + x - 0.5 * LOG_2PI


def stirling_remainders(x: FloatArray) -> FloatArray:
    """``stirling_remainder`` of each entry of an array with at least one axis."""
    result = _stirling_series(np.maximum(x, _SERIES_FROM))
    small = x < _SERIES_FROM
    if np.count_nonzero(small):
        x = x[small]
        result[small] = special.gammaln(x + 1) - (x + 0.5) * np.log(x) + x - 0.5 * LOG_2PI
    return result


def log_gamma_peak(a: float) -> float:
    """a ln a - a - ln Gamma(a) for a > 0: about ln(a / 2 pi) / 2."""
    if a < _SERIES_FROM:
        return a * math.log(a) - a - math.lgamma(a)
    return 0.5 * (math.log(a) - LOG_2PI) - _stirling_series(a)


def log_gamma_peaks(a: FloatArray) -> FloatArray:
    """``log_gamma_peak`` of each entry of an array with at least one axis."""
    return 0.5 * (np.log(a) - LOG_2PI) - stirling_remainders(a)


def log_minus_digamma(x: float) -> float:
    """ln x - psi(x) for x > 0: about 1 / (2 x)."""
    if x < _SERIES_FROM:
        return math.log(x) - float(special.digamma(x))
    inverse = 1 / x
    return inverse * (0.5 + inverse * polynomial(_DIGAMMA, inverse * inverse))


def trigamma_excess(x: float) -> float:
    """x psi'(x) - 1 for x > 0: about 1 / (2 x). It is -x times the slope of ln x - psi(x)."""
    if x >= _SERIES_FROM:
        inverse = 1 / x
        return inverse * (0.5 + inverse * polynomial(_BERNOULLI, inverse * inverse))
    total, shifted = 0.0, x
    while shifted < _SERIES_FROM:
        total += x / shifted / shifted
        shifted += 1
    return total + x / shifted * (1 + trigamma_excess(shifted)) - 1


def log1p_ratio(h: float, x: float) -> float:
    """ln(1 + h / x) for x > 0 and h > -x, even where h / x overflows."""
    ratio = h / x
    return math.log1p(ratio) if ratio < math.inf else math.log(h) - math.log(x)


def log_gamma_ratio_excess(x: float, h: float) -> float:
    """ln Gamma(x + h) - ln Gamma(x) - h ln x for x > 0, h >= 0. It is 0 at infinite x."""
    if x == math.inf:
        return 0.0
    remainders = stirling_remainder(x + h) - stirling_remainder(x)
    return (x + h - 0.5) * log1p_ratio(h, x) - h + remainders


def log_gamma_ratio(x: float, h: float) -> float:
    """ln Gamma(x + h) - ln Gamma(x) for x > 0, h >= 0."""
    if x < _SERIES_FROM:
        return math.lgamma(x + h) - math.lgamma(x)
    return log_gamma_ratio_excess(x, h) + h * math.log(x)


def log_beta(a: float, b: float) -> float:
    """ln B(a, b) for a, b > 0."""
    return math.lgamma(min(a, b)) - log_gamma_ratio(max(a, b), min(a, b))


def digamma_difference(x: float, h: float) -> float:
    """psi(x + h) - psi(x) for x > 0, h >= 0, to full relative accuracy however small h is."""
    total = 0.0
    while x < _SERIES_FROM:
        total += h / (x + h) / x
        x += 1
    log_ratio = math.log1p(h / x)
    total += log_ratio + 0.5 * h / (x + h) / x
    for k, coefficient in enumerate(_DIGAMMA, 1):
        total -= coefficient * x ** (-2 * k) * math.expm1(-2 * k * log_ratio)
    return total


def gamma_entropy(shape: float) -> float:
    """a + ln Gamma(a) + (1 - a) psi(a): the entropy of a gamma distribution of unit rate."""
    gaussian_part = 0.5 * (LOG_2PI + math.log(shape))
    return gaussian_part + stirling_remainder(shape) + (shape - 1) * log_minus_digamma(shape)


def student_log_peak(dof: float, dim: int) -> float:
    """The log density of Student's t at its mode, for unit precision."""
    return log_gamma_ratio_excess(dof / 2, dim / 2) - 0.5 * dim * LOG_2PI


def student_entropy_gap(dof: float, dim: int) -> float:
    """How far the log density of Student's t lies below its peak, on average."""
    if dof == math.inf:
        return dim / 2
    return (dof + dim) / 2 * digamma_difference(dof / 2, dim / 2)


def _deviance_series[Real: (float, FloatArray)](
    count: Real | float, excess: Real, contrast: Real, reach: float
) -> Real:
    square = contrast * contrast
    series = polynomial(_ARTANH[: 2 if reach < 1e-3 else 4 if reach < 0.02 else 7], square)
    series *= square
    series *= count
    series += excess
    series *= contrast
    return series


def deviance(count: float, expected: float, excess: float) -> float:
    """count ln(count / expected) - excess, for count, expected > 0.

    ``excess`` is count - expected. The result is about excess^2 / (2 count) and is as accurate
    as ``excess``, which the caller can often compute better than by subtraction.
    """
    contrast = excess / (count + expected)
    if abs(contrast) < 0.1:
        return _deviance_series(count, excess, contrast, abs(contrast))
    if excess > 0:
        return count * log1p_ratio(excess, expected) - excess
    return -count * log1p_ratio(-excess, count) - excess


def deviances(
    count: FloatArray | float, expected: FloatArray | float, excess: FloatArray
) -> FloatArray:
    """``deviance`` of arrays, under the caller's ``errstate``; ``excess`` has the full shape.

    The result is not finite where count / expected is zero or overflows.
    """
    contrast = excess / (count + expected)
    size = abs(contrast)
    reach = float(size.max(initial=0.0) if size.ndim else size)
    if reach < 0.1:
        return _deviance_series(count, excess, contrast, reach)
    far: FloatArray = count * np.log(np.divide(count, expected)) - excess
    if not size.ndim or not np.count_nonzero(near := size < 0.1):
        return far
    return np.where(near, _deviance_series(count, excess, contrast, 0.1), far)
