"""A side diverges on a draw that the declarations allow: find the condition that is missing."""

import math
from collections.abc import Callable

from ..diagnostics import Code, Problem
from ..diagnostics import messages as say
from ..diagnostics.problems import DivergenceError
from ..evaluate import Context, Key, World
from ..evaluate.world import written
from ..meaning.claims import Claim
from ..meaning.terms import Term
from .attempts import Attempts
from .examples import drawn_in, flat, shown, where
from .outcomes import Outcome

_PROBES = (1.3, 0.3, 2.3, -0.3, -1.3, 4.3, -4.3, 12.3, -12.3, 0.07)
_HALVINGS = 9


def diverged(claim: Claim, world: World, problem: DivergenceError, attempts: Attempts) -> Outcome:
    """It fails if it is equated to something finite, and cannot be judged otherwise."""
    finite, diverging = [], []
    for side in (claim.left, claim.right):
        try:
            finite.append(
                shown("right" if side is claim.right else "left", attempts.value(side, world))
            )
        except DivergenceError:
            diverging.append(side)
        except Problem:
            continue
    condition = _missing_condition(diverging[0], world) if diverging else None
    notes = (say.CONVERGES_IF(condition=condition),) if condition else ()
    if len(finite) != 1 or claim.sign != "=":
        return Outcome(
            "unchecked", Code.DIVERGES, f"{problem} {where(world)}", problem.span, notes=notes
        )
    example = say.OTHER_SIDE_FINITE(
        problem=problem, side=finite[0][0], value=flat(finite[0]), where=where(world)
    )
    return Outcome(
        "fails",
        Code.DIVERGES,
        str(problem),
        problem.span,
        example,
        (*finite, *drawn_in(world)),
        notes,
    )


def _missing_condition(side: Term, world: World) -> str | None:
    scalars = {
        key: world.drawn[key].data.item()
        for key, (domain, _) in world.unmoved.items()
        if domain.kind == "real" and domain.shape == (1, 1) and key in world.drawn
    }
    for key, bad in list(scalars.items())[:6]:
        domain = world.unmoved[key][0]

        def diverges(value: float, key: Key = key) -> bool | None:
            try:
                Context(world.twin(fixed={key: value}))(side)
            except Problem as problem:
                return isinstance(problem, DivergenceError) or None
            return False

        probes = [x for x in _PROBES if domain.low < x < domain.high]
        if (good := next((x for x in probes if diverges(x) is False), None)) is None:
            continue
        beyond = next((x for x in probes if (x - good) * (bad - good) < 0 and diverges(x)), None)
        others = {written(other): value for other, value in scalars.items() if other != key}
        ends = {
            end < good: _threshold(diverges, good, end, others)
            for end in (bad, beyond)
            if end is not None
        }
        if len(ends) == 2:
            return f"{ends[True]} < {written(key)} < {ends[False]}"
        return f"{written(key)} {'>' if bad < good else '<'} {ends[bad < good]}"
    return None


def _threshold(
    diverges: Callable[[float], bool | None], good: float, bad: float, others: dict[str, float]
) -> str:
    """Where divergence sets in: as a round number or another symbol, if it is near one."""
    for _ in range(_HALVINGS):
        middle = (good + bad) / 2
        good, bad = (good, middle) if diverges(middle) else (middle, bad)
    candidates = {f"{round(2 * bad) / 2 + 0:g}": round(2 * bad) / 2, **others}
    name, value = min(candidates.items(), key=lambda pair: abs(pair[1] - bad))
    is_near = math.isclose(value, bad, rel_tol=0.03, abs_tol=0.02 + 2 * abs(good - bad))
    return name if is_near else say.ROUGHLY(value=f"{bad:.2g}")
