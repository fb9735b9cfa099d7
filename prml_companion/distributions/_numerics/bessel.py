"""The Bessel ratio A(m) = I1(m) / I0(m) of PRML 2.186, its complement and its inverse."""

from scipy import special

from ..._core.special import NEWTON_STEPS, NEWTON_TOLERANCE, polynomial

_SERIES_FROM = 30.0


def _asymptotic_series(terms: int) -> tuple[float, ...]:
    """The coefficients of m (1 - A(m)) in powers of 1 / m, from A' = 1 - A / m - A^2."""
    series = [0.5]
    for n in range(terms - 1):
        square = sum(a * b for a, b in zip(series, reversed(series), strict=True))
        series.append(0.5 * (n * series[-1] + square))
    return tuple(series)


_SERIES = _asymptotic_series(20)
_SLOPE_SERIES = tuple(n * c for n, c in enumerate(_SERIES, 1))


def bessel_ratio(m: float) -> float:
    """A(m)."""
    return float(special.i1e(m) / special.i0e(m))


def bessel_ratio_complement(m: float) -> float:
    """1 - A(m): about 1 / (2 m) for large m."""
    return 1 - bessel_ratio(m) if m < _SERIES_FROM else polynomial(_SERIES, 1 / m) / m


def inverse_bessel_ratio(ratio: float, complement: float) -> float:
    """The m at which A(m) = ratio, by Newton's method; ``complement`` is an accurate 1 - ratio."""
    if ratio < 1e-8:
        return 2 * ratio
    m = ratio * (2 - ratio * ratio) / (complement * (1 + ratio))  # Banerjee et al. (2005).
    for _ in range(NEWTON_STEPS):
        if m < _SERIES_FROM:
            value = bessel_ratio(m)
            step = (ratio - value) / (m * (1 - value * value) - value)
        else:
            step = (polynomial(_SERIES, 1 / m) - m * complement) / polynomial(_SLOPE_SERIES, 1 / m)
        m += m * step
        if abs(step) < NEWTON_TOLERANCE:
            return m
    raise ArithmeticError("the likelihood equation of the concentration was not solved")
