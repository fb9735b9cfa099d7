"""The guesses to try on a step with undeclared names, from the most general on."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

from ..diagnostics import Problem
from ..meaning import terms
from ..meaning.dependence import name_of, names_in, reach
from ..meaning.inference import Guess, Sketch
from ..meaning.inference.chance import listed_values
from ..meaning.inference.lowering import families_among, index_letters, label_of
from ..meaning.inference.rewriting import Rule
from ..meaning.terms import Term

_MOST_EXPANDED = 10  # sets of equations to which one more is added
_MOST_RULES = 7
_MOST_SUCCESSORS = 10
_LARGEST = 1500  # terms in a side that equations have been put into
DIMENSIONS = frozenset("nNdDpkKmM")
_CALCULUS = (terms.Integral, terms.Limit, terms.Optimum)
#: A symbol under one of these may drop out without meeting itself.
_ABSORBING = (*_CALCULUS, terms.Derivative, terms.Event, terms.Substitution, terms.Identity)

_Sides = tuple[Term, Term]


def _census(side: Term, families: set[str]) -> Counter[str]:
    """How often each unknown occurs. One that may drop out by itself counts as if twice."""
    found: Counter[str] = Counter()

    def visit(term: Term, weight: int) -> None:
        if isinstance(term, terms.Member):
            is_family = term.stem in families
            found[term.stem if is_family else label_of(term)] += weight + is_family
            return
        if name := term.name if isinstance(term, terms.Arbitrary) else name_of(term):
            found[name] += weight + bool(getattr(term, "definition", None))
        is_zero = any(isinstance(part, terms.Number) and not part.value for part in term.children)
        is_absorbing = is_zero or isinstance(term, (*_ABSORBING, terms.Series))
        for child in term.children:
            visit(child, 2 if is_absorbing else weight)

    visit(side, 1)
    return found


def strangers(sides: _Sides) -> tuple[set[str], set[str]]:
    """The unknowns that only one side has; and those of them that cannot cancel."""
    parts = list(reach(*sides))
    families = families_among(parts)
    dummies = index_letters(parts) | names_in(
        *(p.variable for p in parts if isinstance(p, terms.Binder))
    )
    left, right = (_census(side, families) for side in sides)
    one_sided = (left.keys() ^ right.keys()) - dummies
    is_entry = any(isinstance(part, terms.Entry | terms.Transpose) for part in parts) and families
    lone = {name for name in one_sided if left[name] + right[name] == 1}
    return one_sided, set() if is_entry else lone


def with_equations(
    sketch: Sketch, sides: _Sides, letters: frozenset[str]
) -> Iterator[tuple[tuple[Rule, ...], _Sides]]:
    """Sets of equations, beginning with those that leave the fewest unknowns on one side alone."""
    order = count()
    waiting: list[tuple[int, int, tuple[Rule, ...], _Sides]] = [(0, next(order), (), sides)]
    seen = {sides}
    for _ in range(_MOST_EXPANDED):
        if not waiting:
            return
        *_, rules, sides = heapq.heappop(waiting)
        yield rules, sides
        found = sketch.equations.rules_for(sides, letters) if len(rules) < _MOST_RULES else iter(())
        for rule in islice((rule for rule in found if rule not in rules), _MOST_SUCCESSORS):
            changed = rule(sides[0]), rule(sides[1])
            is_in_both = changed[0] is not sides[0] and changed[1] is not sides[1]
            # What may only be a special case must not simplify both sides until they agree.
            is_special_value = is_in_both and not (rule.is_sure and names_in(rule.right))
            is_special_value |= not rule.is_sure and _merges_symbols(rule, sides)
            if (
                is_special_value
                or sum(1 for side in changed for _ in side.walk()) > _LARGEST
                or changed in seen
            ):
                continue
            seen.add(changed)
            one_sided, lone = strangers(changed)
            rank = 2 * (len(one_sided) + len(lone)) + len(rules) + is_in_both + (not rule.is_sure)
            heapq.heappush(
                waiting, (rank * (changed[0] != changed[1]), next(order), (*rules, rule), changed)
            )


def _merges_symbols(rule: Rule, sides: _Sides) -> bool:
    """Whether it makes one symbol of two that a side tells apart."""
    pair = rule.left, rule.right
    keys = {own.key for own in pair if isinstance(own, terms.Symbol)}
    return len(keys) == 2 and any(keys <= side.written for side in sides)


def has_calculus(sides: tuple[Term, ...]) -> bool:
    """Whether there is something that could be worked out, rather than left arbitrary."""
    return any(
        isinstance(part, _CALCULUS)
        or (isinstance(part, terms.Series) and terms.INFINITY in part.children)
        for part in reach(*sides)
    )


def variants(guess: Guess, sides: _Sides, has_free_size: bool) -> Iterator[Guess]:
    """The guess with one thing more that the step gives some reason for."""
    parts = list(reach(*sides))
    means = {(part.over, part.given) for part in parts if isinstance(part, terms.Expectation)}
    if len(means) > 1 and any(not over and not given for over, given in means):
        yield replace(guess, has_one_mean=True)
    if listed_values(sides):
        yield replace(guess, lists_all_values=True)
    for letter in sorted(DIMENSIONS) if has_free_size else ():
        if terms.Symbol(letter) in parts:
            yield replace(guess, dimension=letter)


def unread_in(*sides: Term) -> Problem | None:
    """Why a part of them was left arbitrary, if one was."""
    causes = (part.cause for part in reach(*sides) if isinstance(part, terms.Arbitrary))
    return next(filter(None, causes), None)
