"""The rounding errors of single operations, recovered exactly.

A distribution with counts near 1e12 is a millionth as wide as its mean is large, so the rounding
of the mean alone would cost a density six digits.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core.validation import FloatArray


def _halves(x: FloatArray) -> tuple[FloatArray, FloatArray]:
    scaled = (2.0**27 + 1) * x
    high = scaled - (scaled - x)
    return high, x - high


def product_error(a: ArrayLike, b: ArrayLike) -> Any:
    """The exact product minus the rounded one (Dekker), taken on mantissas against overflow."""
    (x, x_exponent), (y, y_exponent) = np.frexp(a), np.frexp(b)
    (x_high, x_low), (y_high, y_low) = _halves(x), _halves(y)
    error = (x_high * y_high - x * y) + x_high * y_low + x_low * y_high + x_low * y_low
    return np.ldexp(error, x_exponent + y_exponent)


def difference_error(a: FloatArray, b: float) -> FloatArray:
    """The exact difference minus the rounded one (Knuth)."""
    difference = a - b
    taken = a - difference
    return (a - (difference + taken)) + (taken - b)


def quotient(numerator: Any, terms: Sequence[float]) -> tuple[Any, Any]:
    """``numerator / sum(terms)`` as its rounded value and a correction."""
    total = math.fsum(terms)
    total_error = math.fsum([*terms, -total])
    ratio = numerator / total
    remainder = (numerator - ratio * total) - product_error(ratio, total) - ratio * total_error
    return ratio, remainder / total
