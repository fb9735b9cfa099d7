"""Search for the likeliest kinds of a step's unknowns under which its shapes fit."""

import heapq
from collections.abc import Iterable, Mapping

from ...diagnostics import messages as say
from .. import terms
from ..claims import Model
from ..dependence import name_of, reach
from ..terms import Term
from .hints import Costs, Kind
from .unification import Unification

_MOST_TRIED = 120


def unknown_of(term: Term) -> str | None:
    """The name that a symbol, a member or an undeclared function has its set under."""
    return term.name if isinstance(term, terms.Arbitrary) and not term.codomain else name_of(term)


def fitted(
    groups: list[list[Term]], model: Model, costs: Mapping[str, Costs], entrywise: Iterable[str]
) -> Unification:
    """The terms of each group have one shape. At a clash, one kind at a time is changed."""
    names = sorted(costs)
    wholes = [terms.Add(tuple(group), span=group[-1].span) for group in groups]
    waiting: list[tuple[int, int, int, tuple[Kind, ...], Unification]] = []
    seen: set[tuple[Kind, ...]] = set()

    def add(kinds: tuple[Kind, ...]) -> None:
        seen.add(kinds)
        unification = Unification(model, dict(zip(names, kinds, strict=True)), entrywise)
        for whole in wholes:
            unification(whole)
        cost = sum(costs[name][kind] for name, kind in zip(names, kinds, strict=True))
        rank = cost + len(unification.clashes)
        heapq.heappush(waiting, (rank, cost, len(seen), kinds, unification))

    add(tuple(next(iter(costs[name])) for name in names))
    first = waiting[0][-1]
    while waiting:
        *_, kinds, unification = heapq.heappop(waiting)
        if not unification.clashes:
            return unification
        suspects = set(map(unknown_of, reach(unification.clashes[0])))
        for at, name in enumerate(names):
            for kind in costs[name] if name in suspects and len(seen) < _MOST_TRIED else ():
                if (changed := (*kinds[:at], kind, *kinds[at + 1 :])) not in seen:
                    add(changed)
    raise say.NO_SHAPES(first.clashes[0].span)
