"""Quantiles by bisection on a distribution function."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .._validation import FloatArray

Integers = NDArray[np.int64]

_EPS = float(np.finfo(float).eps)


def least_reaching(
    cdf: Callable[[Integers], FloatArray], q: FloatArray, least: int, most: int
) -> Integers:
    """For each level, the first integer from ``least`` to ``most`` at which ``cdf`` reaches it."""
    below, reached = np.full(len(q), least - 1, np.int64), np.full(len(q), most, np.int64)
    for _ in range((most - least).bit_length()):
        middle = reached - (reached - below) // 2
        enough = cdf(middle) >= q
        below, reached = np.where(enough, below, middle), np.where(enough, middle, reached)
    return reached


def verified(cdf: Callable[[FloatArray], FloatArray], q: FloatArray, x: FloatArray) -> FloatArray:
    """Non-negative quantiles ``x``, with those that ``cdf`` contradicts found again.

    SciPy's inverses fail silently on some large shapes, such as Beta(1000, 1e9) at 0.025.
    """
    slack = 1e-12 * np.minimum(q, 1 - q) + 2 * _EPS * q
    sound = (cdf(x * (1 - 8 * _EPS)) <= q + slack) & (cdf(x * (1 + 8 * _EPS)) >= q - slack)
    wrong = ~sound & (q > 0) & (q < 1)
    if wrong.any():
        # Non-negative floats are ordered as their bit patterns are.
        top = int(np.array(np.inf).view(np.int64))
        found = least_reaching(lambda bits: cdf(bits.view(np.float64)), q[wrong], 0, top)
        x[wrong] = found.view(np.float64)
    return x
