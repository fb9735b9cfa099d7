"""The EM driver that every model shares: iteration, acceleration, stopping and restarts.

A model supplies a ``Problem``. The driver sees only log likelihoods and vectors of coordinates, so
any method that never lowers its objective will do, k-means included.
"""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from .._core.progress import progress
from .._core.validation import FloatArray
from .stopping import StoppingRule
from .surface import generic_direction

# Gains of an iteration, in nats a reading. Below the first EM is crawling, and is extrapolated.
# Below the second it is near enough to its limit for the starts to be ranked.
_CRAWLING = 1e-3
_NEARLY_THERE = 1e-4
# The length of the move that breaks a symmetry, in the coordinates of a chart.
_NUDGE = 0.1


class CollapseError(ArithmeticError):
    """The parameters have degenerated, as when a component shrinks onto a point."""


class Iterate(Protocol):
    """Parameters, with whatever their E step found."""

    @property
    def log_likelihood(self) -> float: ...


class Chart[IterateT: Iterate](Protocol):
    """Coordinates for the parameters near an iterate, which is their origin.

    They have no units: a change of 1 should cost something like a nat for each reading.
    """

    def coordinates(self, iterate: IterateT) -> FloatArray: ...

    def iterate_at(self, coordinates: FloatArray) -> IterateT: ...


class Problem[IterateT: Iterate](Protocol):
    """A model and its data. Any method may raise ``CollapseError``."""

    @property
    def size(self) -> int:
        """The number of readings."""

    def step(self, iterate: IterateT) -> IterateT:
        """An M step, and the E step of its result."""

    def chart(self, origin: IterateT) -> Chart[IterateT]: ...

    def finish(self, run: Run[IterateT]) -> str | None:
        """Take the run to its end, and give any reason why that is not a maximum."""


class Run[IterateT: Iterate]:
    """EM from one start. ``history`` never falls, and ends at the log likelihood of ``iterate``."""

    failure: str | None = None

    def __init__(
        self,
        problem: Problem[IterateT],
        start: IterateT,
        rule: StoppingRule,
        accelerate: bool,
        tick: Callable[[], object],
    ) -> None:
        self.problem, self.rule, self.accelerate, self.tick = problem, rule, accelerate, tick
        self.iterate, self.history = start, [start.log_likelihood]
        self._gain = math.inf  # Of the latest plain step, for each reading.
        self._longest_stride = 4.0

    @property
    def iterations_left(self) -> int:
        return self.rule.max_iter + 1 - len(self.history)

    def accept(self, iterate: IterateT) -> None:
        """Count an iteration, and move to its result unless that is lower."""
        if iterate.log_likelihood >= self.iterate.log_likelihood:
            self.iterate = iterate
        self.history.append(self.iterate.log_likelihood)
        self._gain = math.inf
        self.tick()

    def advance(self, tol: float, iterations: float = math.inf) -> bool:
        """Iterate until a step gains at most ``tol`` a reading, and say whether one did."""
        last_left, trail = max(self.iterations_left - iterations, 0), [self.iterate]
        while not (tol and self._gain <= tol):
            if self.iterations_left <= last_left:
                return False
            if len(trail) == 3:
                if self.accelerate and self._gain < _CRAWLING:
                    self._extrapolate(*trail)
                trail = [self.iterate]
                continue
            self.accept(self.problem.step(self.iterate))
            self._gain = (self.history[-1] - self.history[-2]) / self.problem.size
            trail.append(self.iterate)
        return True

    def converge(self, nudge: bool, iterations: float = math.inf) -> str | None:
        """Iterate until the rule is met, or else say that the iterations ran out.

        EM keeps any symmetry of its start, such as two equal components, and then ends at a
        saddle. With ``nudge``, its last stretch begins a little to one side.
        """
        tol, last_left = self.rule.tol, self.iterations_left - iterations
        if nudge and self.advance(max(tol, _NEARLY_THERE), iterations):
            self._take_detour(self.iterations_left - last_left)
        stopped = self.advance(tol, self.iterations_left - last_left)
        return None if stopped else self.rule.out_of_iterations

    def _take_detour(self, iterations: float) -> None:
        """Run EM from a nearby point, and adopt those of its iterations that are higher."""
        chart = self.problem.chart(self.iterate)
        direction = generic_direction(len(chart.coordinates(self.iterate)))
        rule = self.rule._replace(max_iter=self.iterations_left)
        try:
            start = chart.iterate_at(_NUDGE * direction)
            detour = Run(self.problem, start, rule, self.accelerate, self.tick)
            detour.advance(rule.tol, iterations)
        except CollapseError:
            return
        if higher := [value for value in detour.history[1:] if value > self.history[-1]]:
            self.iterate, self._gain = detour.iterate, detour._gain
            self.history += higher

    def _extrapolate(self, first: IterateT, second: IterateT, third: IterateT) -> None:
        """Jump along the parabola through three iterates (SQUAREM; Varadhan and Roland, 2008)."""
        before, middle, after = (iterate.log_likelihood for iterate in (first, second, third))
        if after - middle < (middle - before) / 4:
            return  # Plain steps are closing in quickly enough.
        try:
            chart = self.problem.chart(third)
            start, halfway = chart.coordinates(first), chart.coordinates(second)
            step, turn = halfway - start, start - 2 * halfway
            stride = min(self._longest_stride, float(np.linalg.norm(step) / np.linalg.norm(turn)))
            self._longest_stride = max(stride / 4, 2.0)
            landing = chart.iterate_at(start + 2 * stride * step + stride**2 * turn)
            landing = self.problem.step(landing)  # This damps what the jump has overshot.
        except CollapseError:
            return
        if landing.log_likelihood > after:
            self.accept(landing)
            self._longest_stride = max(stride * 4, 2.0)


def run_em[IterateT: Iterate](
    name: str,
    problem: Problem[IterateT],
    starts: Sequence[Callable[[], IterateT]],
    rule: StoppingRule,
    accelerate: bool,
) -> tuple[Run[IterateT] | None, list[CollapseError]]:
    """The finished run of the most promising start that does not collapse, and the collapses.

    A ``tol`` of zero asks for exactly ``max_iter`` iterations, and then the run has no ``failure``.
    """
    runs, collapses = [], []
    with np.errstate(all="ignore"), progress(name, "iterations") as tick:
        for start in starts:
            try:
                run = Run(problem, start(), rule, accelerate, tick)
                if len(starts) > 1:
                    run.advance(max(rule.tol, _NEARLY_THERE))
                runs.append(run)
            except CollapseError as collapse:
                collapses.append(collapse)
        for run in sorted(runs, key=lambda run: -run.history[-1]):
            try:
                if rule.tol:
                    run.failure = problem.finish(run)
                else:
                    run.advance(0)
                return run, collapses
            except CollapseError as collapse:
                collapses.append(collapse)
    return None, collapses
