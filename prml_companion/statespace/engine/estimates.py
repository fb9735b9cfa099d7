"""The results for a batch.

A *group* is a run of series that have the same gaps, and so share their covariances. A batch is
either one group, or one group for each series.
"""

from typing import NamedTuple

import numpy as np

from ..._core.validation import FloatArray
from ..belief import Belief
from .job import UNWANTED, Outputs

PREDICTED, FILTERED, SMOOTHED, LAG_ONE = range(4)

Kinds = tuple[int, ...]
FILTERING: Kinds = (PREDICTED, FILTERED)
SMOOTHING: Kinds = (FILTERED, SMOOTHED)
EVERYTHING: Kinds = (PREDICTED, FILTERED, SMOOTHED, LAG_ONE)


class Estimates(NamedTuple):
    """The kinds share blocks of memory, which spares page faults."""

    kinds: Kinds
    means: FloatArray  # (kind, group, T, n, series)
    covs: FloatArray  # (kind, group, T, n, n)
    innovations: FloatArray  # (group, T, m, series)
    ends: list[Belief]  # One for each group.

    @classmethod
    def empty(cls, kinds: Kinds, y: FloatArray, n: int, groups: int) -> Estimates:
        """Room for a batch ``y (B, T, m)`` in so many groups."""
        (_, steps, m), series = y.shape, len(y) // groups
        means = np.empty((len(kinds) - (LAG_ONE in kinds), groups, steps, n, series))
        covs = np.empty((len(kinds), groups, steps, n, n))
        return cls(kinds, means, covs, np.empty((groups, steps, m, series)), [])

    def outputs(self, group: int) -> Outputs:
        arrays = [UNWANTED] * 7 + [self.innovations[group]]
        for position, kind in enumerate(self.kinds):
            arrays[3 + kind] = self.covs[position, group]
            if kind != LAG_ONE:
                arrays[kind] = self.means[position, group]
        return Outputs(*arrays)

    def lone(self, kind: int) -> tuple[FloatArray, FloatArray]:
        """The means ``(T, n)`` and covariances of a batch of one."""
        position = self.kinds.index(kind)
        return self.means[position, 0, :, :, 0], self.covs[position, 0]

    def mean(self, kind: int) -> FloatArray:
        """Shape ``(B, T, n)``."""
        return by_series(self.means[self.kinds.index(kind)])

    def cov(self, kind: int) -> FloatArray:
        """Shape ``(B, T, n, n)``, with no copy for series that share it."""
        covs, series = self.covs[self.kinds.index(kind)], self.means.shape[-1]
        return covs if series == 1 else np.broadcast_to(covs, (series, *covs.shape[1:]))


def by_series(values: FloatArray) -> FloatArray:
    """``(group, T, size, series)`` as ``(B, T, size)``."""
    return values[..., 0] if values.shape[-1] == 1 else values[0].transpose(2, 0, 1)


def totals(ends: list[Belief]) -> FloatArray:
    """The log likelihood of each series."""
    return np.concatenate([end.log_likelihoods() for end in ends])
