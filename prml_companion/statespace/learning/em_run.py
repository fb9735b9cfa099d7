"""The schedule of an EM fit: PRML's iterations, longer steps between them, and when to stop."""

from collections import deque
from collections.abc import Callable, Collection
from functools import cached_property

from ..model import StateSpaceModel
from ..results import SmootherResult
from .acceleration import extrapolate, follow_drift, rescale_noise
from .maximization import maximize
from .polish import MAX_JOINT, Polisher
from .search import CLEAR_FALL, rounding, total

_NEWTON_STEPS = 8
_ROUNDS_OF_DRIFT = 12
_ITERATIONS_OF_A_STALL = 6


class Run:
    """The latest iterate, and the log likelihoods that led to it."""

    def __init__(
        self,
        result: SmootherResult,
        names: Collection[str],
        diagonal: Collection[str],
        slack: float,
        max_iter: int,
        tick: Callable[[], object],
    ) -> None:
        self.result, self.names, self.diagonal = result, names, diagonal
        self.slack, self.max_iter, self.tick = slack, max_iter, tick
        self.first = result.model
        self.history = [total(result.log_likelihood)]

    @property
    def exhausted(self) -> bool:
        return len(self.history) > self.max_iter

    def finish(self, accelerate: bool) -> str | None:
        """Iterate to the end, and give any reason why that is not a maximum."""
        rounds, milestones = 0, deque([self.result.model], maxlen=_ROUNDS_OF_DRIFT)
        while not self.exhausted:
            rounds += 1
            trail = [self.result, self.step(), self.step()]
            if self.exhausted:
                break
            if accelerate:
                self.accept(extrapolate(trail, self.names))
                self.accept(follow_drift(milestones[0], self.result, self.names))
                milestones.append(self.result.model)
            stalled = self.has_stalled(_ITERATIONS_OF_A_STALL)
            if not stalled and not (accelerate and rounds % self.rounds_between_searches == 0):
                continue
            better = self.search(stalled)
            if stalled and better is None:
                return None
            if accelerate:
                self.accept(better)
                if self.size <= MAX_JOINT and self.polish():
                    return None
            else:
                for _ in range(2 * self.rounds_between_searches):
                    self.step()
        return f"max_iter={self.max_iter} iterations were not enough"

    def has_stalled(self, iterations: int) -> bool:
        recent = self.history[-1 - iterations :]
        return self.slack > 0 and recent[-1] - recent[0] <= self.slack

    def polish(self) -> bool:
        """Take a few Newton steps, and say whether neither they nor EM can then gain more."""
        for _ in range(min(_NEWTON_STEPS, self.max_iter - len(self.history))):
            better = self.polisher().improved(self.slack)
            if better is None:
                self.step()
                return self.has_stalled(1)
            self.accept(better)
        return False

    def polisher(self) -> Polisher:
        return Polisher(self.first, self.result, self.names, self.diagonal)

    @cached_property
    def size(self) -> int:
        """The number of free numbers."""
        return len(self.polisher().start)

    @property
    def rounds_between_searches(self) -> int:
        """Enough that searching, whose cost grows with the size, does not swamp EM."""
        return min(self.size, MAX_JOINT)

    def search(self, stalled: bool) -> StateSpaceModel | None:
        """A better model from the likelihood itself, with more effort if EM has stalled."""
        better = rescale_noise(self.result, self.names, self.diagonal, self.slack)
        return self.polisher().improved(self.slack) if better is None and stalled else better

    def step(self) -> SmootherResult:
        """One of PRML's iterations."""
        if not self.exhausted:
            values = maximize(self.result, self.names, self.diagonal)
            self.accept(self.result.model.replace(**values))
        return self.result

    def accept(self, model: StateSpaceModel | None) -> None:
        if model is None or self.exhausted:
            return
        result = model._smooth_fully(self.result.y)
        fall = self.history[-1] - total(result.log_likelihood)
        # Only rounding can cause a fall: in the likelihood, which is harmless, or in the M step.
        if fall <= 0 or fall <= min(rounding(model, result.y), CLEAR_FALL):
            self.result = result
        self.history.append(total(self.result.log_likelihood))
        self.tick()
