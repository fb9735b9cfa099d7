"""Quantiles by bisection on a distribution function."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..._core.validation import FloatArray

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_INFINITY = int(np.array(np.inf).view(np.int64))
_EPS = float(np.finfo(float).eps)


def least_integers(
    holds: Callable[[Integers], Flags], size: int, least: int, most: int
) -> Integers:
    """For ``size`` conditions, the first integer from ``least`` to ``most`` at which each holds."""
    below, reached = np.full(size, least - 1, np.int64), np.full(size, most, np.int64)
    for _ in range((most - least).bit_length()):
        middle = (below | reached) - ((below ^ reached) >> 1)  # Rounded up, without overflow.
        enough = holds(middle)
        below, reached = np.where(enough, below, middle), np.where(enough, middle, reached)
    return reached


def least_floats(holds: Callable[[FloatArray], Flags], size: int) -> FloatArray:
    """The same among all floats, whose sizes are ordered as their bit patterns are."""

    def floats(ranks: Integers) -> FloatArray:
        return np.copysign(np.abs(ranks).view(np.float64), ranks)

    return floats(least_integers(lambda ranks: holds(floats(ranks)), size, -_INFINITY, _INFINITY))


def verified(cdf: Callable[[FloatArray], FloatArray], q: FloatArray, x: FloatArray) -> FloatArray:
    """Non-negative quantiles ``x``, with those that ``cdf`` contradicts found again.

    SciPy's inverses fail silently on some large shapes, such as Beta(1000, 1e9) at 0.025.
    """
    slack = 1e-12 * np.minimum(q, 1 - q) + 2 * _EPS * q
    sound = (cdf(x * (1 - 8 * _EPS)) <= q + slack) & (cdf(x * (1 + 8 * _EPS)) >= q - slack)
    wrong = ~sound & (q > 0) & (q < 1)
    if wrong.any():
        levels = q[wrong]
        x[wrong] = least_floats(lambda at: cdf(at) >= levels, len(levels))
    return x
