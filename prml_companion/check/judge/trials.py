"""Try a claim on successive draws, until it is settled."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from ..diagnostics import Code, Problem, limits
from ..diagnostics import messages as say
from ..diagnostics.problems import (
    BadDrawError,
    DivergenceError,
    DomainError,
    EmptyError,
    InaccurateError,
    LimitError,
    OutOfRangeError,
    ParameterError,
    RejectedError,
    UnsupportedError,
)
from ..evaluate import NeedsFloats, NeedsSmallSizes, World
from ..meaning import terms
from ..meaning.claims import Claim, Model
from ..meaning.dependence import reach
from . import schedule
from .attempts import Attempts
from .climbing import climb, margins
from .divergence import diverged
from .examples import where
from .moves import is_inside
from .outcomes import Outcome
from .schedule import Plan
from .solving import meeting_premises

_DRAWS = 4  # ordinary ones that are wanted; one fewer will do
_BAD_DRAWS = 14
_REJECTIONS = 300
# Further draws: for a smooth identity, integrals, corners, a premise, and an inequality.
_SMOOTH, _INTEGRAL, _PIECEWISE, _THOROUGH, _INEQUALITY = 2, 7, 13, 26, 91
_CHEAP = 4_000  # operations after which no optional draw is started
_QUICK = 600  # operations below which corners and integrals get as many draws as a premise
_ALLOWANCE = 2_500  # operations for one optional draw, unless the ordinary ones took more
_SOLVING = 2_500  # operations to meet a premise that is only guessed
_SCREENING = 12_000  # operations for a side on the one draw that sorts a reading or an edit out
#: Draws that are tried for one that decides, without patience and with it.
_SCREENING_DRAWS, _SOLVED_DRAWS = (3, _BAD_DRAWS), (1, 3)
_CLIMBS = 2
_MOST_TO_CLIMB = 200  # numbers in a draw


class _Settled(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass
class _Tally:
    """What the draws have shown so far about one claim."""

    small: bool
    agreed: list[World] = field(default_factory=list)
    setbacks: list[Problem] = field(default_factory=list)
    rejection: Problem | None = None


class Trials:
    """The draws of one chain."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._attempts = Attempts()
        self._worlds: dict[tuple[int, Plan, bool], tuple[Model, World | Problem]] = {}
        self._meter = [0]
        self._decisive: dict[int, tuple[int, bool]] = {}
        self._solving: Counter[int] = Counter()  # work, for each model

    @property
    def spent(self) -> int:
        """The operations that all its draws have taken so far."""
        return self._meter[0]

    def judge(self, claim: Claim) -> Outcome:
        try:
            with np.errstate(all="ignore"):
                try:
                    return self._judge(claim, _Tally(small=False))
                except NeedsSmallSizes:
                    return self._judge(claim, _Tally(small=True))
        except _Settled as settled:
            return settled.outcome
        except Problem as problem:
            return Outcome.of(problem)

    def survives(self, claim: Claim, patient: bool = True) -> bool | None:
        """Whether a claim is true on the first draw that decides anything, or None if none does.

        Unless ``patient``, few draws are tried besides one that has decided a claim of its model.
        """
        first, small = self._decisive.get(id(claim.model), (0, False))
        self._attempts.allowance = _SCREENING
        most = _SOLVED_DRAWS if claim.model.equations else _SCREENING_DRAWS
        for number in range(first, first + most[patient]):
            try:
                with np.errstate(all="ignore"):
                    world = self._world(claim, schedule.ordinary(number), small)
                    agrees = self._attempts.agrees(claim, world)
                self._decisive.setdefault(id(claim.model), (number, small))
                return agrees
            except NeedsSmallSizes:
                small = True
            except Problem as problem:
                if not isinstance(problem, BadDrawError | DomainError | ParameterError):
                    break
                if (
                    isinstance(problem, DivergenceError | InaccurateError)
                    and self.work(claim) > _CHEAP
                ):
                    break
        return None

    def is_zero(self, claim: Claim) -> bool:
        """Whether the left side of a claim that survives is no more than rounding."""
        number, small = self._decisive[id(claim.model)]
        with suppress(Problem), np.errstate(all="ignore"):
            value = self._attempts.value(
                claim.left, self._world(claim, schedule.ordinary(number), small)
            )
            return bool((abs(value.data) <= 16 * value.error).all())
        return False

    def work(self, claim: Claim) -> int:
        return self._attempts.work(claim) + self._solving[id(claim.model)]

    def _judge(self, claim: Claim, tally: _Tally) -> Outcome:
        self._attempts.allowance = None
        for number in range(_REJECTIONS):
            self._try(claim, schedule.ordinary(number), tally)
            patience = _BAD_DRAWS + len(tally.agreed) * (12 if claim.model.is_inferred else 1)
            if len(tally.agreed) >= _DRAWS or len(tally.setbacks) >= patience:
                break
        if len(tally.agreed) >= _DRAWS - 1:
            self._explore(claim, tally)
        undefined = next((p for p in tally.setbacks if isinstance(p, DomainError)), None)
        if undefined and not claim.model.is_inferred:
            raise undefined
        if len(tally.agreed) >= _DRAWS - 1:
            manner = {"": "", "factor": say.UP_TO_FACTOR() + " ", "term": say.UP_TO_TERM() + " "}
            return Outcome(
                "holds",
                Code.AGREES,
                say.TRUE_ON(manner=manner[claim.up_to], count=len(tally.agreed)),
            )
        if (
            not tally.agreed
            and tally.setbacks
            and all(isinstance(p, OutOfRangeError) for p in tally.setbacks)
        ):
            return Outcome("fails", Code.INDEX, str(tally.setbacks[0]), tally.setbacks[0].span)
        raise min(
            tally.setbacks,
            key=lambda p: p.code == Code.LIMIT,
            default=tally.rejection or say.PREMISES_UNMET(),
        )

    def _explore(self, claim: Claim, tally: _Tally) -> None:
        """Go on to large sizes, wild values and corners, for as long as that is cheap."""
        is_equality, spent = claim.sign == "=", self.work(claim)
        # A draw that diverges would only be taken to lie outside a range that was inferred.
        may_diverge = not claim.model.is_inferred and any(
            map(_is_infinite, reach(claim.left, claim.right))
        )
        self._attempts.allowance = max(_ALLOWANCE, spent)
        is_thorough = claim.model.equations and not claim.model.is_inferred
        budget = _CHEAP * (10 if is_thorough else 1 if is_equality else 2)
        for count in range(_INEQUALITY):
            if is_equality and count >= self._wanted(claim, tally, may_diverge):
                break
            plan = schedule.exploring(count, is_equality and not claim.model.equations)
            is_affordable = self.work(claim) < budget
            if is_affordable or (may_diverge and plan.lean and count < _INTEGRAL):
                with suppress(LimitError, UnsupportedError):
                    self._try(claim, plan, tally)
        if (
            claim.sign not in ("=", r"\ne", r"\in")
            and not claim.model.equations
            and self.work(claim) < 5 * _CHEAP
        ):
            self._climb(claim, tally)

    def _wanted(self, claim: Claim, tally: _Tally, may_diverge: bool) -> int:
        """How many further draws an equation gets. Few of them reach a corner or break t < b."""
        is_piecewise = any(world.piecewise for world in tally.agreed)
        if claim.model.equations or ((is_piecewise or may_diverge) and self.work(claim) < _QUICK):
            return _THOROUGH
        return _PIECEWISE if is_piecewise else _INTEGRAL if may_diverge else _SMOOTH

    def _try(self, claim: Claim, plan: Plan, tally: _Tally) -> None:
        world = None
        try:
            world = self._world(claim, plan, tally.small)
            if found := self._attempts.counter_example(claim, world):
                if world.searched and plan.spread:  # a narrow peak far out may have been missed
                    raise say.TOO_WILD()
                raise _Settled(self._smaller(claim, tally) or found)
            if self._attempts.is_void(claim, world):
                raise say.BOTH_VOID()
            tally.agreed.append(world)
        except RejectedError as problem:
            tally.rejection = problem
        except DivergenceError as problem:
            if world is None or claim.model.is_inferred:
                tally.setbacks.append(problem)
            else:
                raise _Settled(diverged(claim, world, problem, self._attempts)) from None
        except DomainError as problem:
            tally.setbacks.append(
                DomainError(f"{problem}, {where(world)}", problem.span)
                if world
                else say.PREMISES_UNMET()
            )
        except (BadDrawError, EmptyError) as problem:
            tally.setbacks.append(problem)
        except ParameterError as problem:
            if not claim.model.is_inferred:
                raise
            tally.setbacks.append(DomainError(str(problem), problem.span))

    def _world(self, claim: Claim, plan: Plan, small: bool) -> World:
        label = id(claim.model), plan, small
        if label not in self._worlds:
            start, before = schedule.world_of(claim.model, plan, self._seed, small), self.spent
            start.meter, start.budget = (
                self._meter,
                _SOLVING if claim.model.is_inferred else limits.WORK,
            )
            try:
                met = meeting_premises(start)
                met.budget = limits.WORK
                self._worlds[label] = claim.model, met
            except Problem as problem:
                self._worlds[label] = claim.model, problem
            self._solving[id(claim.model)] += self.spent - before
        world = self._worlds[label][1]
        if isinstance(world, Problem):
            raise world
        return world

    def _smaller(self, claim: Claim, tally: _Tally) -> Outcome | None:
        for number in range(3 if tally.small else 6):
            with suppress(Problem):
                if found := self._attempts.counter_example(
                    claim, self._world(claim, schedule.tiny(number), True)
                ):
                    return found
        return None

    def _climb(self, claim: Claim, tally: _Tally) -> None:
        def margin(world: World) -> float:
            with suppress(Problem):
                sides = (self._attempts.value(side, world) for side in (claim.left, claim.right))
                found = float(margins(claim, *sides))
                return found if found > 1e-9 and world.unmoved else np.inf  # not a case of equality
            return np.inf

        def is_moderate(world: World) -> bool:
            size = sum(value.data.size for value in world.drawn.values())
            return size <= _MOST_TO_CLIMB and not world.style.corners and world.style.spread < 2

        starts = sorted(filter(is_moderate, tally.agreed), key=margin)
        for start in starts[:_CLIMBS]:
            with suppress(Problem, NeedsFloats, np.linalg.LinAlgError):
                for world in climb(claim, start):
                    world = meeting_premises(world)
                    found = self._attempts.counter_example(claim, world)
                    if found and is_inside(world) and not world.searched:
                        raise _Settled(found)


def _is_infinite(term: terms.Term) -> bool:
    is_integral = isinstance(term, terms.Integral) and not term.over_states
    return is_integral or isinstance(term, terms.Expectation) or term == terms.INFINITY
