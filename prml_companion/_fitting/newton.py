"""The one maximiser: Newton's method on finite differences, with its test for a maximum.

The step of each difference adapts until the objective bends by a set amount, so that no coordinate
needs a unit. The objective is in nats, and is ``-inf`` where it is not defined.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._core.validation import FloatArray
from .conditioning import Positions, choose_again
from .later_start import start_later
from .stopping import StoppingRule
from .surface import Surface

Objective = Callable[[FloatArray], float]

# Differences step by about this fraction of the uncertainty that one reading leaves.
_RELATIVE_STEP = 1e-3
_FINER = 1e-2  # What is left of the second differences, once their forecast has failed.
_STEP_TRIALS = 60
_LINE_TRIALS = 60
# A curvature this far below that along the axes cannot be told from zero by differences.
_FLAT = 1e-6
# Along a ridge that curves, their error can be larger, though well below this.
_RIDGE = 1e-2
_DIP_DISTANCES = (3, 20, 500)  # In standard errors.
_NO_RECOVERY = 20  # After a fall of this many nats, no higher ground is sought further on.

_EDGE = "it stopped at the edge of the valid models, and the likelihood has no maximum inside"
_ROUGH = "the likelihood is not smooth where the search stopped, and may have no maximum"
_EXACT = "the model can reproduce some of the data to rounding, so the likelihood has no maximum"


class Quadratic(NamedTuple):
    """The objective about a point, with each coordinate measured in its own step."""

    steps: FloatArray
    better_steps: FloatArray  # For the next differences.
    gradient: FloatArray
    curvatures: FloatArray  # Along each direction, in rising order; positive at a maximum.
    directions: FloatArray  # Orthonormal columns.
    bend: float  # The second difference that the steps aim for.
    flaw: str | None  # Why the differences cannot be trusted.

    @property
    def is_concave(self) -> bool:
        return bool(self.curvatures[0] > -_FLAT * self.bend)

    @property
    def is_level(self) -> bool:
        """Whether any upward bend may be the error of the differences."""
        return not self.flaw and self.curvatures[0] > -_RIDGE * self.bend

    @property
    def safe_curvatures(self) -> FloatArray:
        """The curvatures made positive, so that Newton's step goes uphill."""
        return np.maximum(np.abs(self.curvatures), _FLAT * self.bend)

    @property
    def expected_gain(self) -> float:
        return float(np.sum((self.gradient @ self.directions) ** 2 / self.safe_curvatures)) / 2

    @property
    def widths(self) -> FloatArray:
        """The standard error of each coordinate if the others are fixed."""
        return self.better_steps / math.sqrt(self.bend)

    @property
    def errors(self) -> FloatArray:
        """A row for each direction that is clearly curved: a move of one standard error."""
        curved = self.curvatures > _RIDGE * self.bend
        return self.steps * (self.directions[:, curved] / np.sqrt(self.curvatures[curved])).T

    def move(self) -> FloatArray:
        lengths = self.gradient @ self.directions / self.safe_curvatures
        if not self.is_concave:  # A saddle has no slope to follow.
            lengths[0] = math.copysign(max(abs(lengths[0]), 1), lengths[0])
        return self.steps * (self.directions @ lengths)

    def covariance(self) -> tuple[FloatArray, FloatArray]:
        """Minus the inverse Hessian, in steps; and each axis's part in the flat directions."""
        curved = self.curvatures > _FLAT * self.bend
        kept = self.directions[:, curved]
        return kept / self.curvatures[curved] @ kept.T, (self.directions[:, ~curved] ** 2).sum(1)


class Summit(NamedTuple):
    """Where a search ended."""

    point: FloatArray
    values: list[float]  # After each iteration.
    shape: Quadratic | None  # At a maximum.
    failure: str | None  # Why it is not one.


def maximize(
    objective: Surface[Any],
    start: FloatArray,
    value: float,
    rule: StoppingRule,
    full_hessian: bool = True,
) -> Summit:
    """Climb until the objective is smooth and level, and no move along its quadratic gains more.

    A Hessian takes p² evaluations and a gradient 2p, so between Hessians the curvature is updated
    from the gradients. Only a measured one can confirm a maximum. That then chooses the
    readings that are given, so that they do not depend on the start, and the climb may go on.

    Args:
        objective: A log likelihood.
        start: The first point.
        value: The objective there.
        rule: When to stop.
        full_hessian: If false, curvature is only ever measured along the axes.
    """
    size = objective.likelihood.size
    point, slack = start, rule.tol * size
    values: list[float] = []
    steps = 3 * _RELATIVE_STEP * np.where(start == 0, 1, np.abs(start))
    local, move, updates_left, rounding_value = None, start, 0, -math.inf
    fineness = 1.0
    tried: list[Positions] = []
    for _ in range(rule.max_iter):
        if value > rounding_value + size / 4:  # The predictions have become much sharper.
            errors, rounding_value = objective.rounding(point), value
            if _is_exact(errors):
                return Summit(point, values, None, _EXACT)
            # A second difference that is small, yet well above the objective's rounding.
            bend = _RELATIVE_STEP**2 * max(100, size, abs(value) / 100)
            bend = max(bend, min(5e3 * float(np.linalg.norm(errors)), 0.1))
        previous: Quadratic | None = local if updates_left else None
        local = _expand(
            objective, point, value, steps, fineness * bend, full_hessian, previous, move
        )
        steps, before, gain = local.better_steps, value, local.expected_gain
        if gain > slack or local.flaw or not local.is_concave:
            move, value = _line_search(objective, point, value, local.move(), gain)
            point = point + move
        values.append(value)
        # Where the objective is rough, small gains can go on for ever.
        if value - before > (max(bend, slack) if local.flaw else slack):
            fresh = len(point) // 2 - 1 if full_hessian else len(point)
            updates_left = updates_left - 1 if previous else max(fresh, 0)
        elif previous:
            updates_left = 0
        elif local.is_level and gain <= max(bend, slack):  # A move has found nothing higher.
            if value > rounding_value and _is_exact(objective.rounding(point)):
                return Summit(point, values, None, _EXACT)
            beyond, higher = _beyond_dips(objective, point, value, local)
            if higher > value + max(bend, slack):
                point, value, values[-1] = beyond, higher, higher
            elif not (
                choose_again(objective, point, steps / _RELATIVE_STEP, tried)
                or start_later(objective, point, local.widths, local.errors)
            ):
                return Summit(point, values, local, None)
        elif local.flaw or (value == before and fineness < 1):
            return Summit(point, values, None, local.flaw or _ROUGH)
        elif value == before:  # The objective is far from quadratic over these steps.
            fineness = _FINER
    return Summit(point, values, None, rule.out_of_iterations)


def _beyond_dips(
    objective: Surface[Any], point: FloatArray, value: float, local: Quadratic
) -> tuple[FloatArray, float]:
    """The highest of some points far along each axis, and its value.

    A narrow dip makes a small peak on the slope below it, a few standard errors away. At the
    very edge of the dip, the peak is far narrower than the distance to higher ground.
    """
    best = point, value
    errors = np.diag(local.widths)
    for error in (*errors, *-errors) if objective.likelihood.may_dip else ():
        for distance in _DIP_DISTANCES:
            height = objective(trial := point + distance * error)
            if height > best[1]:
                best = trial, height
            elif height < value - _NO_RECOVERY and distance > _DIP_DISTANCES[0]:
                break
    return best


def _is_exact(rounding_errors: FloatArray) -> bool:
    """Whether some reading is predicted so sharply that its last digit matters."""
    return bool((rounding_errors > _RELATIVE_STEP).any())


def _expand(
    objective: Objective,
    point: FloatArray,
    value: float,
    steps: FloatArray,
    bend: float,
    full_hessian: bool,
    previous: Quadratic | None,
    move: FloatArray,
) -> Quadratic:
    """Differentiate, adjusting ``steps`` until each second difference is near ``bend``.

    The curvature is measured, or else updated from ``previous``, the shape before ``move``.
    """
    axes = np.eye(len(point))
    probes = [
        _probe(objective, point, value, axis, step, bend)
        for axis, step in zip(axes, steps.tolist(), strict=True)
    ]
    steps, ups, downs = np.array([probe[:3] for probe in probes]).T
    flaw = next((probe[3] for probe in probes if probe[3]), None)
    gradient, hessian = (ups - downs) / 2, np.diag(ups + downs)
    if previous:
        hessian = -_updated_curvature(previous, steps, gradient, move / steps)
    elif full_hessian:
        for i, j in itertools.combinations(range(len(point)), 2):
            shift = steps * (axes[i] + axes[j])
            both = (objective(point + shift) - value) + (objective(point - shift) - value)
            if math.isfinite(both):
                hessian[i, j] = hessian[j, i] = (both - hessian[i, i] - hessian[j, j]) / 2
            else:
                flaw = _EDGE
    better_steps = steps / np.sqrt(np.clip(np.abs(ups + downs) / bend, 1 / 16, 16))
    return Quadratic(steps, better_steps, gradient, *np.linalg.eigh(-hessian), bend, flaw)


def _updated_curvature(
    previous: Quadratic, steps: FloatArray, gradient: FloatArray, move: FloatArray
) -> FloatArray:
    """The BFGS update, which matches the fall of the gradient over the move."""
    ratios = steps / previous.steps
    directions = ratios[:, None] * previous.directions
    curvature: FloatArray = directions * previous.safe_curvatures @ directions.T
    fall, forecast = ratios * previous.gradient - gradient, curvature @ move
    if fall @ move > 0:
        curvature += np.outer(fall, fall / (fall @ move))
        curvature -= np.outer(forecast, forecast / (forecast @ move))
    return curvature


def _probe(
    objective: Objective,
    point: FloatArray,
    value: float,
    axis: FloatArray,
    step: float,
    bend: float,
) -> tuple[float, float, float, str | None]:
    """A step, the changes on going that far up and down, and any flaw that cut it short."""
    short, long, flaw = 0.0, math.inf, None
    found = no_effect = step, 0.0, 0.0
    for _ in range(_STEP_TRIALS):
        up, down = objective(point + step * axis) - value, objective(point - step * axis) - value
        ratio = abs(up + down) / bend
        if 1 / 16 <= ratio <= 16:
            return step, up, down, None
        if ratio < 1:
            short, found = step, (step, up, down)
        else:
            long, flaw = step, _EDGE if ratio == math.inf else _ROUGH
        if long < (1 + 1e-6) * short:  # A plateau may end far away, in a narrow peak.
            break
        if short and long < math.inf:
            step = math.sqrt(short) * math.sqrt(long)
        else:
            step /= math.sqrt(min(max(ratio, 1e-6), 1e6))
    if short and not any(found[1:]) and flaw != _ROUGH:
        return *no_effect, None  # It may have reached an edge, but no gain lies that way.
    return *found, flaw


def _line_search(
    objective: Objective, point: FloatArray, value: float, move: FloatArray, expected: float
) -> tuple[FloatArray, float]:
    """A multiple of ``move`` that leads higher, or else zero; and the value there."""
    trial = objective(point + move)
    if trial > value:
        # A gain above the quadratic's forecast means that the peak lies further on.
        for _ in range(_LINE_TRIALS if trial - value > 1.1 * expected else 0):
            further = objective(point + 2 * move)
            if further <= trial:
                break
            move, trial = 2 * move, further
        return move, trial
    for _ in range(_LINE_TRIALS // 2):
        move = move / 3
        trial = objective(point + move)
        if trial > value:
            return move, trial
    return 0 * move, value
