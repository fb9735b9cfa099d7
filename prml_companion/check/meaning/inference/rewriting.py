"""Use an equation of the note in a step: put its right side wherever its left side stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...diagnostics import NOWHERE, Span
from .. import terms
from ..dependence import definition_of
from ..terms import Term, rebuilt

_Found = dict[str, Term]


@dataclass(frozen=True)
class Rule:
    """``left = right``, for any values of the symbols ``variables``.

    It is the equation at ``origin``, or else a convention that ``words`` describe. It
    ``is_sure`` unless it stands under another heading, or only mends loose notation.
    """

    left: Term
    right: Term
    variables: frozenset[str] = frozenset()
    origin: Span = field(default=NOWHERE, compare=False)
    words: str = field(default="", compare=False)
    is_sure: bool = field(default=True, compare=False)

    @cached_property
    def _done(self) -> dict[int, tuple[Term, Term]]:
        return {}

    @cached_property
    def _open(self) -> frozenset[str]:
        """Its variables, and the dummies of its sums and integrals."""
        binders = (part.variable for part in self.left.walk() if isinstance(part, terms.Binder))
        return self.variables.union(v.key for v in binders if isinstance(v, terms.Symbol))

    @cached_property
    def _needed(self) -> frozenset[str]:
        return self.left.written - self._open

    def __call__(self, term: Term) -> Term:
        """The term with the rule used throughout; the same object if it does not apply."""
        if not self._needed <= term.written:
            return term
        if id(term) not in self._done:
            self._done[id(term)] = term, self._used_in(term)
        return self._done[id(term)][1]

    def _used_in(self, term: Term) -> Term:
        if isinstance(term, terms.Binder | terms.Derivative) and term.variable == self.left:
            return term
        found: _Found = {}
        if self._matches(self.left, term, found):
            found = {key: value for key, value in found.items() if key in self.variables}
            return substituted(self.right, {key: self(value) for key, value in found.items()})
        kind = type(self.left) if not isinstance(self.left, terms.Dot) else terms.Multiply
        if kind in (terms.Multiply, terms.Add) and (inside := self._in_a_run(term, kind)):
            return inside
        return rebuilt(term, self)

    def _in_a_run(self, term: Term, kind: type[Term]) -> Term | None:
        """The left side as some neighbouring factors of a product, or terms of a sum."""
        wanted, parts = _operands(self.left, kind), _operands(term, kind)
        for start in range(len(parts) - len(wanted) + 1):
            found: _Found = {}
            if self._matches(wanted, parts[start : start + len(wanted)], found):
                found = {key: value for key, value in found.items() if key in self.variables}
                right, after = substituted(self.right, found), parts[start + len(wanted) :]
                whole = terms.Add if kind is terms.Add else terms.Multiply
                rest = [self(whole(after) if after[1:] else after[0])] if after else []
                return whole((*map(self, parts[:start]), right, *rest), span=term.span)
        return None

    def _matches(self, pattern: object, part: object, found: _Found) -> bool:
        if isinstance(pattern, terms.Symbol) and pattern.key in self._open:
            return isinstance(part, Term) and found.setdefault(pattern.key, part) == part
        if isinstance(pattern, terms.Multiply | terms.Dot) and isinstance(part, Term):
            wanted, factors = (_operands(own, terms.Multiply) for own in (pattern, part))
            return self._matches(wanted, factors, found)
        if isinstance(pattern, Term) and type(pattern) is type(part):
            return all(
                self._matches(_field(pattern, name), _field(part, name), found)
                for name in pattern.parts
                if name not in ("definition", "cause")
            )
        if isinstance(pattern, tuple) and isinstance(part, tuple) and len(pattern) == len(part):
            return all(self._matches(a, b, found) for a, b in zip(pattern, part, strict=True))
        return pattern == part


def _field(term: object, name: str) -> object:
    part = getattr(term, name)
    return None if name == "over" and part in (terms.WHOLE_LINE, terms.Draw("unnamed")) else part


def _operands(term: Term, kind: type[Term]) -> tuple[Term, ...]:
    if isinstance(term, kind) or (kind is terms.Multiply and isinstance(term, terms.Dot)):
        return tuple(part for child in term.children for part in _operands(child, kind))
    return (term,)


def substituted(term: Term, values: Mapping[str, Term]) -> Term:
    """The term with some symbols set, in place wherever no binder or derivative is in the way."""
    values = {key: value for key, value in values.items() if value != terms.Symbol(key)}
    if not values or (term.written.isdisjoint(values) and not any(map(definition_of, term.walk()))):
        return term
    if isinstance(term, terms.Symbol) and term.key in values:
        return values[term.key]
    variable = term.variable if isinstance(term, terms.Binder | terms.Derivative) else None
    is_in_the_way = definition_of(term) or (
        isinstance(variable, terms.Symbol)
        and (variable.key in values or any(variable in value.walk() for value in values.values()))
    )
    if not is_in_the_way:
        return rebuilt(term, lambda child: substituted(child, values))
    used = {part.key for part in term.walk() if isinstance(part, terms.Symbol)}
    pairs = tuple(
        (terms.Symbol(key), value)
        for key, value in values.items()
        if key in used or definition_of(term)
    )
    return replace(terms.Substitution(term, pairs), span=term.span) if pairs else term
