"""Find claims that could agree only as 0 = 0, and the reading in which they say something.

The derivative of a symbol is zero if no dependence was stated, and its expectation is itself if it
has no distribution. Such a symbol is made an arbitrary function, or an arbitrary random variable.
"""

from dataclasses import dataclass, replace

from ..diagnostics import messages as say
from ..diagnostics.problems import EmptyError
from . import terms
from .claims import Claim, Law
from .dependence import free, mentioned, names_in, reach, target_of, unknowns
from .terms import Term


@dataclass(frozen=True)
class Generalised:
    """A claim in which some symbols are arbitrary.

    Attributes:
        words: What was taken to be arbitrary.
        is_meant: Whether the line can mean nothing else, so that it fails if this claim does.
        is_on_both_sides: Whether each side has a derivative, or each a mean.
        problem: Why the line is left unchecked otherwise.
    """

    claim: Claim
    words: str
    is_meant: bool
    is_on_both_sides: bool
    problem: EmptyError


def generalised(claim: Claim) -> Generalised | None:
    return _with_functions(claim) or _with_random_variables(claim)


def _derivatives(claim: Claim, side: Term) -> list[tuple[terms.Derivative, bool]]:
    """The derivatives in a side, each with whether its body is free of its variable."""
    return [
        (
            term,
            target_of(term.variable)
            not in mentioned(claim.model, term.body) | set(map(target_of, reach(term.body))),
        )
        for term in reach(side)
        if isinstance(term, terms.Derivative)
    ]


def _with_functions(claim: Claim) -> Generalised | None:
    model = claim.model
    sides = [_derivatives(claim, side) for side in (claim.left, claim.right)]
    idle = [
        term for side in sides for term, is_idle in side if is_idle and unknowns(model, term.body)
    ]
    bare = [
        term for term in idle if target_of(term.body) and not isinstance(term.body, terms.Power)
    ]
    if not bare and (not idle or len(idle) < sum(map(len, sides))):
        return None
    dependent: dict[str, dict[Term, None]] = {}
    for term in bare or idle:
        for name in unknowns(model, term.body):
            dependent.setdefault(name, {})[term.variable] = None
    # In a chain rule, E depends on w only through y.
    through = {
        name: [v for other in own for v in dependent.get(target_of(other) or "", ())]
        for name, own in dependent.items()
    }
    direct = {
        name: tuple(v for v in own if v not in through[name]) for name, own in dependent.items()
    }
    listed = ", ".join(sorted(direct))
    variables = ", ".join(sorted({target_of(v) or "" for own in direct.values() for v in own}))
    return Generalised(
        replace(claim, model=replace(model, dependent=_without_cycles(model.dependent | direct))),
        say.ANY_FUNCTION(names=listed, variables=variables),
        bool(bare) and all(sides) and all(len(own) == 1 for own in dependent.values()),
        all(sides) and not bare,
        say.IDLE_DERIVATIVE((bare or idle)[0].span, names=listed, variables=variables),
    )


def _without_cycles(dependent: dict[str, tuple[Term, ...]]) -> dict[str, tuple[Term, ...]]:
    """Of y(x) and x(y), only the first can be drawn."""
    kept: dict[str, tuple[Term, ...]] = {}

    def leads_to(name: str, variable: Term) -> bool:
        target = target_of(variable) or ""
        return target == name or any(leads_to(name, other) for other in kept.get(target, ()))

    for name, variables in dependent.items():
        kept[name] = tuple(variable for variable in variables if not leads_to(name, variable))
    return kept


def _with_random_variables(claim: Claim) -> Generalised | None:
    model = claim.model
    means = [term for term in reach(claim.left, claim.right) if isinstance(term, terms.Expectation)]
    idle = [term for term in means if not any(map(model.is_random, mentioned(model, term.body)))]
    if not idle:
        return None
    parameters = names_in(*(law.density for law in model.laws.values() if law.density))
    averaged = unknowns(model, *(term.body for term in idle)) - parameters
    everything = replace(model, laws=model.laws | dict.fromkeys(averaged, Law(None)))
    # What also stands outside every expectation is a constant, unless nothing else is random.
    inside = averaged - free(everything, claim.left) - free(everything, claim.right)
    if not inside and (len(idle) < len(means) or not averaged):
        return None
    listed = ", ".join(sorted(inside or averaged))
    laws = model.laws | dict.fromkeys(inside or averaged, Law(None))
    return Generalised(
        replace(claim, model=replace(model, laws=laws)),
        say.ANY_RANDOM(names=listed),
        False,
        all(any(term in means for term in side.walk()) for side in (claim.left, claim.right)),
        say.IDLE_EXPECTATION(idle[0].span, names=listed),
    )
