"""The narrower reading of a line: under the note's premises, and as its prose describes it.

A line is first tried in general. Only one that is false there is tried in this reading.
"""

from dataclasses import dataclass, replace
from itertools import combinations

from ..diagnostics import NOWHERE, limits
from ..diagnostics import messages as say
from ..documents.words import Property
from ..syntax import Relation, Statement, tree
from ..syntax.tree import Name, Node
from . import names
from .assumptions import add_premise, premise_of
from .declarations import redraw
from .remarks import owner
from .scope import Grade, Premise, Remark, Scope
from .sets import ONE, ZERO
from .structure import make_proportions, restrict

_SETS: tuple[Property, ...] = (
    "definite",
    "semidefinite",
    "diagonal",
    "orthogonal",
    "antisymmetric",
    "lower triangular",
    "upper triangular",
    "symmetric",
)
_SIGNS: dict[Property, str] = {"positive": ">", "non-negative": r"\ge", "negative": "<"}
_TRANSPOSED = tree.Scripts(sup=names.label(r"\top"))


@dataclass(frozen=True)
class Reading:
    """A scope, the premises to take as given in it, and what that comes to in words."""

    scope: Scope
    premises: tuple[Premise, ...] = ()
    remarks: tuple[str, ...] = ()
    generic: frozenset[str] = frozenset()
    discrete: frozenset[str] = frozenset()
    independent: bool = False


def bearing_on(
    used: set[str], scope: Scope, extra: tuple[Premise, ...], least: Grade
) -> tuple[Premise, ...]:
    """The latest premises that are tied to some names, directly or through one another."""
    found: dict[Premise, None] = {}
    waiting, seen = sorted(used), set(used)
    while waiting and len(found) < 8 * limits.PREMISES:
        name = waiting.pop()
        for premise in (*(scope.premises.get(name) or ()), *(p for p in extra if name in p.names)):
            if premise.grade >= least and scope.is_current(premise):
                found[premise] = None
                waiting += sorted(premise.names - seen)
                seen |= premise.names
    latest = {premise.solves or premise: premise for premise in sorted(found, key=lambda p: p.said)}
    return tuple(sorted(latest.values(), key=lambda premise: premise.said))[-limits.PREMISES :]


def narrower(
    used: set[str], letters: frozenset[str], scope: Scope, extra: tuple[Premise, ...], least: Grade
) -> Reading | None:
    """The reading of a line that uses these names, or None if nothing narrows it."""
    premises = bearing_on(used, scope, extra, least)
    used = used.union(*(premise.names for premise in premises))
    remarks = {
        remark: None
        for name in sorted(used)
        for remark in scope.remarks.get(name) or ()
        if least < Grade.MARKED
    }
    inner = scope.child()
    inner.follows_prose = True
    applied = [r for r in sorted(remarks, key=_strongest_first) if _apply(r, inner)]
    said = [
        say.SAID(names=", ".join(map(names.key, r.subjects)), property=r.property) for r in applied
    ]
    if scope.log_base and least < Grade.MARKED and not letters.isdisjoint(["log", "H", "KL", "I"]):
        said.append(say.LOG_BASE(base=scope.log_base))
    if scope.spread and least < Grade.MARKED:
        said.append(say.GAUSSIANS_BY(word=scope.spread))
    if not premises and not said:
        return None

    def said_to_be(property: Property) -> frozenset[str]:
        subjects = (name for r in applied if r.property == property for name in r.subjects)
        return frozenset(filter(None, (owner(name, scope) for name in subjects)))

    premises = bearing_on(used, inner, extra, least)
    return Reading(
        inner,
        premises,
        tuple(said),
        said_to_be("invertible") | said_to_be("distinct"),
        said_to_be("discrete"),
        bool(said_to_be("independent")),
    )


def _strongest_first(remark: Remark) -> int:
    return _SETS.index(remark.property) if remark.property in _SETS else len(_SETS)


def _times(*factors: Node, transposed: bool = False) -> Node:
    first = tree.Factor(factors[0], (_TRANSPOSED,) * transposed)
    return tree.Product((first, *map(tree.Factor, factors[1:])))


def _apply(remark: Remark, scope: Scope) -> bool:
    """Narrow the scope as a remark says. Returns whether there was anything to narrow."""
    property, origin = remark.property, remark.origin
    subjects = [(name, own) for name in remark.subjects if (own := owner(name, scope))]
    vectors = [
        name for name, own in subjects if own in scope.symbols and len(_shape(own, scope)) == 1
    ]
    matrices = [
        name for name, own in subjects if own in scope.symbols and len(_shape(own, scope)) == 2
    ]
    relations: list[tuple[Node, str, Node]] = []
    narrowed = False
    for name, own in subjects:
        draw = scope.draw_of(own)
        if draw is None:
            continue
        is_plain = draw.kind in ("real", "integer") and len(draw.shape) < 2
        if property in _SETS and restrict(own, property, scope, origin):
            narrowed |= scope.draw_of(own) != draw
        elif property in _SIGNS and is_plain and not draw.bounds:
            redraw(own, replace(draw, bounds=((_SIGNS[property], ZERO),)), scope, origin)
        elif property == "whole" and draw.kind == "real":
            redraw(own, replace(draw, kind="integer"), scope, origin)
        elif property == "proportions":
            narrowed |= make_proportions(own, scope, origin)
        elif property == "non-zero" and own in scope.symbols:
            relations.append((name, r"\ne", ZERO))
        elif property == "unit" and name in vectors:
            relations.append((_times(name, name, transposed=True), "=", ONE))
        elif property == "orthogonal" and name in matrices:
            relations.append((_times(name, name, transposed=True), "=", Name("I")))
        elif property == "idempotent" and name in matrices:
            relations.append((_times(name, name), "=", name))
        elif (
            property == "centred"
            and (name in vectors or own in scope.families)
            and not scope.is_random(own)
        ):
            index = Name("j")
            member = replace(name, sub=tree.Script("j", tree.Listing((index,))))
            relations.append((tree.Series(True, (tree.Index(index),), (), member), "=", ZERO))
        narrowed |= scope.draw_of(own) != draw or property in (
            "invertible",
            "distinct",
            "discrete",
            "standard deviation",
            "precision",
        )
        narrowed |= property == "independent" and bool(
            (law := scope.laws.get(own)) and not law.density or scope.joints_with(own)
        )
    if property == "commuting" and len(matrices) == 2:
        relations.append((_times(*matrices), "=", _times(*matrices[::-1])))
    if property == "orthogonal" and len(vectors) == 2:
        relations.append((_times(*vectors, transposed=True), "=", ZERO))
    if property == "distinct":
        symbols = [name for name, own in subjects if own in scope.symbols]
        relations += [(first, r"\ne", second) for first, second in combinations(symbols[:6], 2)]
    for left, sign, right in relations:
        premise = premise_of(
            Statement((left, right), (Relation(sign, origin),)), scope, Grade.STATED
        )
        add_premise(replace(premise, origin=NOWHERE), scope)
    return narrowed or bool(relations)


def _shape(name: str, scope: Scope) -> tuple[Node, ...]:
    draw = scope.draw_of(name)
    return draw.shape if draw else ()
