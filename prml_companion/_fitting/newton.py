"""Newton's method on finite differences whose steps adapt, so that no coordinate needs a unit."""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._core.validation import FloatArray

Objective = Callable[[FloatArray], float]

_STEP_TRIALS = 60
_LINE_TRIALS = 60
# A curvature this far below that along the axes cannot be told from zero by differences.
_FLAT = 1e-6


class Quadratic(NamedTuple):
    """The objective about a point, with each coordinate measured in its own step."""

    steps: FloatArray
    slopes: FloatArray  # Along each direction.
    curvatures: FloatArray  # Positive at a maximum.
    directions: FloatArray  # Orthonormal columns.
    bend: float  # The second difference that the steps aim for.
    at_edge: bool  # Of the region where the objective is defined.

    @property
    def is_concave(self) -> bool:
        return bool(self.curvatures[0] > -100 * _FLAT * self.bend)

    @property
    def lengths(self) -> FloatArray:
        """Newton's step along each direction, turned uphill where the curvature is wrong."""
        return self.slopes / np.maximum(np.abs(self.curvatures), _FLAT * self.bend)

    @property
    def expected_gain(self) -> float:
        return float(self.slopes @ self.lengths) / 2

    def move(self) -> FloatArray:
        lengths = self.lengths
        if not self.is_concave:  # A saddle has no slope to follow.
            lengths[0] = math.copysign(max(abs(lengths[0]), 1), lengths[0])
        return self.steps * (self.directions @ lengths)

    def covariance(self) -> tuple[FloatArray, FloatArray]:
        """Minus the inverse Hessian, in steps; and each axis's part in the flat directions."""
        curved = self.curvatures > _FLAT * self.bend
        kept = self.directions[:, curved]
        return kept / self.curvatures[curved] @ kept.T, (self.directions[:, ~curved] ** 2).sum(1)


def expand(
    objective: Objective, point: FloatArray, value: float, steps: FloatArray, bend: float
) -> Quadratic:
    """Differentiate twice, adjusting ``steps`` until each second difference is near ``bend``."""
    axes = np.eye(len(point))
    probes = [
        _probe(objective, point, value, axis, step, bend)
        for axis, step in zip(axes, steps.tolist(), strict=True)
    ]
    steps, ups, downs, blocked = map(np.array, zip(*probes, strict=True))
    hessian = np.diag(ups + downs)
    at_edge = bool(blocked.any())
    for i, j in itertools.combinations(range(len(point)), 2):
        shift = steps * (axes[i] + axes[j])
        both = (objective(point + shift) - value) + (objective(point - shift) - value)
        if math.isfinite(both):
            hessian[i, j] = hessian[j, i] = (both - hessian[i, i] - hessian[j, j]) / 2
        else:
            at_edge = True
    curvatures, directions = np.linalg.eigh(-hessian)
    return Quadratic(steps, (ups - downs) / 2 @ directions, curvatures, directions, bend, at_edge)


def _probe(
    objective: Objective,
    point: FloatArray,
    value: float,
    axis: FloatArray,
    step: float,
    bend: float,
) -> tuple[float, float, float, bool]:
    """A step, the changes on going that far up and down, and whether an edge cut it short."""
    short, long, blocked = 0.0, math.inf, False
    found = step, 0.0, 0.0
    for _ in range(_STEP_TRIALS):
        up, down = objective(point + step * axis) - value, objective(point - step * axis) - value
        ratio = abs(up + down) / bend
        if 1 / 16 <= ratio <= 16:
            return step, up, down, False
        if ratio < 1:
            short, found = step, (step, up, down)
        else:
            long, blocked = step, ratio == math.inf
        if long < 1.1 * short:
            break
        if short and long < math.inf:
            step = math.sqrt(short) * math.sqrt(long)
        else:
            step /= math.sqrt(min(max(ratio, 1e-6), 1e6))
    return *found, blocked and any(found[1:])


def line_search(
    objective: Objective, point: FloatArray, value: float, move: FloatArray, expected: float
) -> tuple[FloatArray, float]:
    """A higher point along ``move`` and its value, or else the same point."""
    trial = objective(point + move)
    if trial > value:
        # A gain above the quadratic's forecast means that the peak lies further on.
        for _ in range(_LINE_TRIALS if trial - value > 1.1 * expected else 0):
            further = objective(point + 2 * move)
            if further <= trial:
                break
            move, trial = 2 * move, further
        return point + move, trial
    for _ in range(_LINE_TRIALS // 2):
        move = move / 3
        trial = objective(point + move)
        if trial > value:
            return point + move, trial
    return point, value
