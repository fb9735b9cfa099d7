"""What the families of counts share: checks, and log probabilities free of cancellation.

A multinomial log probability is e(n) - sum_k [e(m_k) + deviance(m_k, n p_k)], where
e(m) = ln m! - m ln m + m. Every term is small wherever the probability is not.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core import validation as validate
from ..._core.blocks import blocks, map_points
from ..._core.distribution import Values
from ..._core.special import deviance, deviances, log_gamma_peak
from ..._core.validation import FloatArray

MAX_TRIALS = 2**53 - 1  # Beyond this, floats cannot tell neighbouring counts apart.

_TABLED = 1024
_EXCESS_LIST = [0.0] + [math.log(m) - log_gamma_peak(m) for m in range(1, _TABLED)]
_EXCESS_TABLE = np.array(_EXCESS_LIST)


def trial_count(name: str, value: object) -> int:
    """A number of trials."""
    n = validate.count(name, value)
    if n > MAX_TRIALS:
        raise ValueError(f"{name} must be below 2**53, got {n}")
    return n


def require_counts(name: str, array: FloatArray, most: Values = MAX_TRIALS) -> None:
    """Refuse entries that are not whole numbers from 0 to ``most``."""
    refused = (np.floor(array) != array) | (array < 0) | (array > most)
    if np.count_nonzero(refused):
        limit = np.broadcast_to(most, array.shape)[refused][0]
        span = "that are not negative" if array[refused][0] < 0 else f"from 0 to {limit:.0f}"
        raise ValueError(f"{name} must hold whole numbers {span}, got {array[refused][0]}")


def nearest_counts(x: FloatArray, n: int) -> FloatArray:
    """Whole numbers from 0 to ``n``, equal to ``x`` wherever it holds one."""
    return np.floor(x if x.min() >= 0 and x.max() <= n else np.fmin(np.fmax(x, 0), n))


def _stirling_excess(m: Any) -> Any:
    inverse = 1 / m  # Past the table, two terms of the series are exact to rounding.
    return 0.5 * np.log(2 * np.pi * m) + inverse * (1 / 12 - inverse * inverse * (1 / 360))


def factorial_excess(m: Any) -> Any:
    """ln m! - m ln m + m, for a whole number or an array of them."""
    if not isinstance(m, np.ndarray):
        return _EXCESS_LIST[int(m)] if m < _TABLED else float(_stirling_excess(m))
    small = m < _TABLED
    small_count = np.count_nonzero(small)
    if small_count == m.size:
        return _EXCESS_TABLE.take(m.astype(np.intp), mode="clip")
    result = _stirling_excess(np.maximum(m, _TABLED) if small_count else m)
    if small_count:
        return np.where(small, _EXCESS_TABLE.take(m.astype(np.intp), mode="clip"), result)
    return result


def count_deviance(m: Any, expected: Any, excess: Any) -> Any:
    """The deviance of a count or an array of counts, where either side may be zero."""
    if not isinstance(m, np.ndarray):
        if not m:
            return expected
        return deviance(m, expected, excess) if expected else math.inf
    has_zeros = m.min() == 0
    at_least_one = np.maximum(m, 1) if has_zeros else m
    result = deviances(at_least_one, expected, excess)
    overflowed = np.isinf(result)
    if np.count_nonzero(overflowed):
        result = np.where(overflowed, m * (np.log(at_least_one) - np.log(expected)) - m, result)
    return np.where(m == 0, expected, result) if has_zeros else result


def log_multinomial(counts: FloatArray, n: Any, expected: Any, excess: FloatArray) -> FloatArray:
    """Multinomial log probabilities of the columns of ``counts``, which sum to ``n``."""
    coefficient = factorial_excess(n) - factorial_excess(counts).sum(axis=0)
    result: FloatArray = coefficient - count_deviance(counts, expected, excess).sum(axis=0)
    return result


def log_probability_of_counts(
    log_mass: Callable[[FloatArray], FloatArray], x: FloatArray, n: int
) -> Values:
    """Evaluate points ``(..., K)`` by a formula for columns of counts that sum to ``n``."""

    def evaluate(rows: FloatArray) -> FloatArray:
        columns = np.ascontiguousarray(rows.T)
        counts = nearest_counts(columns, n)
        totals = columns.sum(axis=0)
        valid = (counts == columns).all(axis=0) & (totals == n)
        values = log_mass(counts)
        if np.count_nonzero(valid) < len(rows):
            values[~valid] = -np.inf
            values[np.isnan(columns).any(axis=0)] = np.nan
        return values

    return map_points(evaluate, x, point_axes=1)


def count_rows(data: ArrayLike, categories: int | None) -> FloatArray:
    """Observations ``(N, K)`` of counts; a vector is one observation."""
    array = validate.float_array("data", data)
    if categories is None and array.ndim == 1:
        categories = array.size
    rows = validate.vector_data("data", array, categories)
    for block in blocks(rows):
        require_counts("data", block)
    return rows


def log_probability_of_split(rows: FloatArray) -> float:
    """The log probability of rows of counts, given the totals of the rows and of the columns.

    It is the same under every multinomial, so it links the evidence of the rows to that of
    their sum.
    """
    pooled = rows.sum(axis=0)
    n = pooled.sum()
    if len(rows) == 1 or not n:
        return 0.0
    shares = pooled[:, None] / n
    total = float(factorial_excess(pooled).sum() - factorial_excess(n))
    with np.errstate(all="ignore"):
        for block in blocks(rows):
            counts = np.ascontiguousarray(block.T)
            trials = counts.sum(axis=0)
            expected = shares * trials
            total += float(log_multinomial(counts, trials, expected, counts - expected).sum())
    return total
