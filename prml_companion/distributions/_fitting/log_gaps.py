"""ln(mean) - mean(ln x): the statistic that determines a gamma, beta or Dirichlet shape."""

import math

import numpy as np

from ..._core.blocks import BLOCK, block_mean
from ..._core.special import deviance, deviances
from ..._core.validation import FloatArray

# A gap below this share of its terms has lost too many digits by subtraction.
TIGHT = 3e-4
# Down to this gap, r - 1 - ln r keeps thirteen digits for the ratios r of points to their mean.
_PLAIN_RATIOS = 1e-6
# A product of this many numbers above the floor cannot underflow, and takes one logarithm.
_FACTORS = 16
_FACTOR_FLOOR = 1e-18
_NEXT_TO_ONE = 0.01


def mean_log(x: FloatArray, unit: float = 1.0) -> float:
    """The mean of ln(x / unit), under the caller's ``errstate``; not finite unless all x > 0."""
    if len(x) > BLOCK and np.minimum.reduce(x) > _FACTOR_FLOOR:
        spare = len(x) % _FACTORS
        products = np.multiply.reduce(x[spare:].reshape(_FACTORS, -1))
        logs = np.log(np.power(unit, _FACTORS) / products), np.log(unit / x[:spare])
        level = -float(sum(map(np.add.reduce, logs))) / len(x)
        # Products round away part of the logarithms of numbers next to 1.
        if math.isfinite(level) and (unit != 1 or abs(level) > _NEXT_TO_ONE):
            return level
    if unit != 1:
        # This way up, a ratio that is out of range overflows and is noticed.
        level = -block_mean(lambda block: np.log(unit / block), x)
        if math.isfinite(level):
            return level
    return block_mean(np.log, x) - math.log(unit)


def tight_log_gap(x: FloatArray, mean: float, complement: bool = False) -> float:
    """The gap of x, or of 1 - x, summed from terms that are never negative."""
    sign, start = (-1.0, 1.0) if complement else (1.0, 0.0)
    centre = start + sign * mean

    def plain_gaps(block: FloatArray) -> FloatArray:
        ratios = (1 - block if complement else block) / centre
        return (ratios - 1) - np.log(ratios)

    def gaps(block: FloatArray) -> FloatArray:
        return deviances(1.0, (start + sign * block) / centre, (mean - block) / (sign * centre))

    with np.errstate(all="ignore"):
        if (gap := block_mean(plain_gaps, x)) > _PLAIN_RATIOS and centre > _PLAIN_RATIOS * start:
            return gap
        residual = block_mean(lambda block: block - mean, x) / centre  # The mean was rounded.
        return block_mean(gaps, x) - deviance(1.0, 1 + sign * residual, -sign * residual)
