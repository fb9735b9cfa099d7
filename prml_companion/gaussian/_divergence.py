"""Comparisons of two covariances that keep their digits when the two are close."""

import numpy as np

from .._special import deviance
from .._validation import FloatArray
from ._factor import Factor

# Below this the plain formula has lost two digits or more to cancellation.
_CLOSE = 0.01


def log_det_divergence(first: Factor, second: Factor, difference: FloatArray) -> float:
    """Tr(M) - ln|M| - D for M = inv(second) first, given also ``first - second`` as a matrix."""
    whitener, dim = second.whitener, len(difference)
    ratio = whitener @ first.array
    divergence = float(np.vdot(ratio, ratio)) - dim - (first.log_det - second.log_det)
    # The difference of two pivoted covariances is mostly rounding in its thin directions.
    if divergence > _CLOSE * dim or second.pivots is not None:
        return max(divergence, 0.0)
    excesses = np.linalg.eigvalsh(whitener @ difference @ whitener.T)
    if excesses[0] < -0.5:
        return divergence
    return sum(deviance(1.0, 1 + excess, -excess) for excess in excesses.tolist())
