"""The components of a Gaussian mixture, stacked so that one array operation serves them all."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..._core.blocks import block_slices, centred_columns
from ..._core.special import LOG_2PI
from ..._core.validation import FloatArray
from ...gaussian._distance import banded_squares, split_bands
from ...gaussian._factor import Factor

# Terms this far below the largest cannot change a sum, and subnormal numbers are slow.
_NEGLIGIBLE = -300.0
_FLOOR = np.exp(_NEGLIGIBLE)
_LOWEST = np.finfo(float).min


class Components:
    """Weights ``(K,)``, means ``(K, D)`` and the factors of positive definite covariances.

    Everything here runs under the caller's ``errstate``.
    """

    def __init__(self, weights: FloatArray, means: FloatArray, factors: Sequence[Factor]) -> None:
        self.means = means
        self._bands = split_bands(np.array([factor.whitener for factor in factors]))
        constant = means.shape[1] * LOG_2PI
        self._log_peaks = np.array(
            [
                [math.log(weight) - 0.5 * (constant + factor.log_det) if weight else -math.inf]
                for weight, factor in zip(weights.tolist(), factors, strict=True)
            ]
        )

    def log_joint(self, deviations: FloatArray) -> FloatArray:
        """ln p(k, x) of shape ``(K, n)``, from each point less each mean, ``(K, D, n)``."""
        terms = banded_squares(self._bands, deviations)
        terms *= -0.5
        terms += self._log_peaks
        return terms

    def log_joints(self, points: FloatArray) -> Iterator[tuple[slice, FloatArray]]:
        """``log_joint`` for points ``(N, D)``, a block at a time."""
        for block in block_slices(len(points), self.means.size):
            yield block, self.log_joint(centred_columns(points[block], self.means))


def exponentiate(log_joint: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Overwrite ln p(k, x) with a multiple of p(k | x); return the column sums and ln p(x).

    This is several times faster than ``scipy.special.logsumexp``, and EM needs the terms too.
    """
    largest = np.maximum.reduce(log_joint, 0, initial=_LOWEST)
    log_joint -= largest
    np.maximum(log_joint, _NEGLIGIBLE, out=log_joint)
    np.exp(log_joint, out=log_joint)
    log_joint -= _FLOOR
    totals = np.add.reduce(log_joint, 0)
    return totals, largest + np.log(totals)
