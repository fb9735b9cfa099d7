"""What the filter knows of the latest state, for a group of series that share their gaps.

The state is ``mean + sources.T @ z + directions.T @ d``. Each row of ``sources`` is an independent
source of spread, with ``z`` standard normal, so ``sources.T @ sources`` is a covariance. The
coefficients ``d`` of the diffuse start have no prior. All that is known of them is the
least-squares problem ``factor @ d = targets``, whose errors are standard normal (de Jong, 1991).
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._core.validation import FloatArray, IndexArray
from ..gaussian._householder import reflect


class Diffuse(NamedTuple):
    """Room for k diffuse coefficients, and for their equations and a new one."""

    directions: FloatArray  # (k, n)
    origins: FloatArray  # (k, k): each direction as a mixture of those that the filter began with.
    log_scales: FloatArray  # (k,): how far each has been enlarged, to keep it in range.
    errors: FloatArray  # (k,): the share of each that may be rounding error; 0 until it is mixed.
    factor: FloatArray  # (k + 1, k): triangular, once its columns are in the order of the pivots.
    pivots: IndexArray  # (k + 1,): a column for each equation.
    magnitudes: FloatArray  # (k + 1, k): those of the terms that gave each entry of the factor.
    targets: FloatArray  # (k + 1, series)
    sensor_weights: FloatArray  # (m,): one over each sensor's latest standard deviation.
    visibility_ahead: FloatArray  # (m, n); see ``visibility``.
    visibility_so_far: FloatArray  # (m, n): the same, from the steps up to this one.


class Counts(NamedTuple):
    """How much of a belief's arrays is in use."""

    sources: int
    directions: int
    equations: int = 0
    rank: int = 0  # The leading equations that stand above their rounding error.
    steps: int = 0  # If 0, the next reading is of this state, and not of its successor.


class Belief(NamedTuple):
    """The recursions change only their own ``copied`` beliefs."""

    mean: FloatArray  # (n, series)
    sources: FloatArray  # (n + k, n)
    diffuse: Diffuse
    counts: Counts
    log_density: FloatArray  # (series,): the log likelihood, less what ``diffuse`` will add.
    largest_mean: FloatArray  # (n, series): the scale of the mean's rounding error.
    rounding_sources: FloatArray  # (n, n): its shape, if noise-free readings are holding it down.

    def copied(self, series: int) -> Belief:
        """A copy, which is repeated for so many series if this belief is of one."""
        mean, sources, diffuse, counts, log_density, largest, rounding = self
        if counts.directions:
            diffuse = Diffuse._make(map(np.ndarray.copy, diffuse))
        if series > len(log_density):
            mean, log_density, largest, targets = (
                each.repeat(series, -1) for each in (mean, log_density, largest, diffuse.targets)
            )
            diffuse = diffuse._replace(targets=targets)
        arrays = log_density.copy(), largest.copy(), rounding.copy()
        return Belief(mean.copy(), sources.copy(), diffuse, counts, *arrays)

    def with_visibility(self, ahead: FloatArray, so_far: FloatArray) -> Belief:
        diffuse = Diffuse(*self.diffuse[:-2], ahead, so_far)
        return Belief(self.mean, self.sources, diffuse, *self[3:])

    def log_likelihoods(self) -> FloatArray:
        """One for each series. No equations must be left, as after a pass that finishes."""
        if not self.counts.directions:
            return self.log_density
        # Only the part of each first direction that is perpendicular to these was identified.
        rest, log_volume = self.diffuse.origins[: self.counts.directions].T, 0.0
        for column in range(rest.shape[1]):
            carrier, rest = reflect(rest, column)
            log_volume += math.log(carrier[column])
        return self.log_density - log_volume

    def to_state(self) -> dict[str, Any]:
        """Plain named arrays and numbers, for a pickle."""
        parts = {"diffuse": self.diffuse._asdict(), "counts": self.counts._asdict()}
        return self._asdict() | parts

    @staticmethod
    def from_state(state: dict[str, Any]) -> Belief:
        """The inverse of ``to_state``."""
        diffuse, counts = Diffuse(**state["diffuse"]), Counts(**state["counts"])
        return Belief(**state)._replace(diffuse=diffuse, counts=counts)


def new_belief(
    mean: FloatArray, sources: FloatArray, directions: FloatArray, sensors: int, steps: int = 0
) -> Belief:
    """A belief with no equations and no visibility. It keeps the arrays."""
    (n, series), k = mean.shape, len(directions)
    room = sources
    if k or len(sources) < n:
        room = np.zeros((max(n, len(sources)) + k, n))
        room[: len(sources)] = sources
    diffuse, *rest = _blanks(k, n, sensors, series)
    diffuse = Diffuse(directions, *diffuse[1:]) if k else diffuse
    return Belief(mean, room, diffuse, Counts(len(sources), k, steps=steps), *rest)


@lru_cache(maxsize=16)  # A search for parameters builds many models, which can share these.
def _blanks(
    k: int, n: int, m: int, series: int
) -> tuple[Diffuse, FloatArray, FloatArray, FloatArray]:
    diffuse = Diffuse(
        directions=np.zeros((k, n)),
        origins=np.eye(k),
        log_scales=np.zeros(k),
        errors=np.zeros(k),
        factor=np.zeros((k + 1, k)),
        pivots=np.zeros(k + 1, np.intp),
        magnitudes=np.zeros((k + 1, k)),
        targets=np.zeros((k + 1, series)),
        sensor_weights=np.zeros(m),
        visibility_ahead=np.zeros((m, n)),
        visibility_so_far=np.zeros((m, n)),
    )
    return diffuse, np.zeros(series), np.zeros((n, series)), np.zeros((n, n))
