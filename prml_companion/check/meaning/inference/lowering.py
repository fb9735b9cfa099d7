"""Settle what the resolver left open: families, the ranges of sums, and arbitrary integrals."""

from collections.abc import Iterable
from dataclasses import replace

from ...syntax.tree import Name
from .. import names, terms
from ..claims import Model
from ..dependence import names_in, reach
from ..terms import INFINITY, RUNNING, Draw, Term, number, rebuilt
from .hints import Hints
from .rewriting import Rule

_RUNNING_LETTERS = frozenset({*"ijkl", RUNNING})
_COUNTING_LETTERS = frozenset("ijkn")
SOME_COUNT = terms.Symbol(r"\mathrm{count}")  # the upper limit of a sum that shows none
_SHARE: Draw[Term] = Draw("real", bounds=((">", number(0)), ("<", number(1))))
_SUPPORTS = ((number(0), INFINITY), (number(0), number(1)))


class Pass:
    """A change of terms, from the leaves up. Parts that were shared stay shared."""

    def __init__(self) -> None:
        self._done: dict[int, tuple[Term, Term]] = {}

    def __call__(self, term: Term) -> Term:
        if id(term) not in self._done:
            self._done[id(term)] = term, self.changed(rebuilt(term, self))
        return self._done[id(term)][1]

    def changed(self, term: Term) -> Term:
        raise NotImplementedError


def index_letters(parts: Iterable[Term]) -> set[str]:
    """The symbols in the subscripts of these terms."""
    indexed = (part for part in parts if isinstance(part, terms.Member | terms.Entry))
    return names_in(*(index for part in indexed for index in part.indices))


def families_among(parts: list[Term]) -> set[str]:
    """The stems whose index runs. In the others, as in a_0 and a_n, it is only a label."""
    running = _RUNNING_LETTERS | names_in(
        *(part.variable for part in parts if isinstance(part, terms.Series | terms.Optimum))
    )
    return {
        part.stem
        for part in parts
        if isinstance(part, terms.Member)
        for index in part.indices
        if not isinstance(index, terms.Number | terms.Symbol) or names_in(index) & running
    }


def label_of(member: terms.Member) -> str:
    """The key that a member has as a symbol of its own."""
    key = member.stem
    for index in member.indices:
        key = key.replace(RUNNING, str(getattr(index, "key", getattr(index, "value", "?"))), 1)
    return key


def is_arbitrary(term: Term) -> bool:
    return any(isinstance(part, terms.Arbitrary | terms.Chance) for part in reach(term))


class Lowering(Pass):
    """For the sides of one step. With ``computes``, calculus that can be worked out is kept."""

    def __init__(self, sides: list[Term], model: Model, hints: Hints, computes: bool) -> None:
        super().__init__()
        self._model, self._hints, self._computes = model, hints, computes
        self._parts = parts = list(reach(*sides))
        self._families = families_among(parts) | set(model.families)
        self._indices = index_letters(parts)
        self._symbols = {part.key for part in parts if isinstance(part, terms.Symbol)}
        counts = (sum(isinstance(p, terms.Limit) for p in side.walk()) for side in sides[:2])
        self._keeps_limits = computes or len(set(counts)) > 1

    def changed(self, term: Term) -> Term:
        match term:
            case terms.Member():
                return self._member(term)
            case terms.Series(variable=terms.Symbol(key)):
                return self._series(term, key)
            case terms.Derivative(body, variable):
                return _by_a_variable(term, self._in_the_font_of(body, variable))
            case terms.Integral():
                return self._integral(term)
            case terms.Limit(variable, target, _, body) if not self._keeps_limits:
                point = _step(target, number(0), "#limit") if target != INFINITY else number(2)
                return terms.Substitution(body, ((variable, point),), span=term.span)
            case terms.Optimum(over=Draw("index")) if not self._has_its_own_range(term):
                ends = (r"\ge", number(1)), (r"\le", self._range(term.variable)[1])
                return replace(term, over=Draw("integer", (), ends))
            case terms.Optimum(over=None | Draw("unnamed")):
                return replace(term, over=None if self._computes else Draw("unnamed"))
        return term

    def _member(self, member: terms.Member) -> Term:
        spellings = self._hints.spellings
        if member.stem not in self._families:
            spellings.setdefault(label_of(member), self._hints.spelling(member.stem))
            return terms.Symbol(label_of(member), span=member.span)
        vector = names.family_stem(replace(self._hints.spelling(member.stem), bold=True))
        if member.stem.endswith("_{#,#}") and vector in self._families:  # x_{ni}, of x_n
            return terms.Entry(
                terms.Member(vector, member.indices[:1]), member.indices[1:], span=member.span
            )
        whole = self._whole(member)
        return (
            terms.Entry(terms.Symbol(whole), member.indices, span=member.span) if whole else member
        )

    def _whole(self, member: terms.Member) -> str | None:
        """The vector or matrix of the step that a member is an entry of."""
        hints, spelling, count = self._hints, self._hints.spelling(member.stem), len(member.indices)
        is_plain = member.stem.endswith(("_{#}", "_{#,#}")) and not spelling.sup
        if not is_plain or member.stem in self._model.families:
            return None
        if count == 1 and (spelling.bold or names.kin(spelling) in hints.own.arrays):
            return None
        has_arrays = bool(hints.own.arrays) or any(isinstance(p, terms.Entry) for p in self._parts)
        letters = (spelling.letter, spelling.letter.upper())[:count]
        for whole in (names.key(Name(own, bold=bold)) for own in letters for bold in (True, False)):
            is_likely = has_arrays and whole not in hints.near.numbers
            if whole in self._symbols and (is_likely or hints.is_array(whole)):
                return whole
        return None

    def _series(self, term: terms.Series, key: str) -> Term:
        over, body = term.over, term.body
        if isinstance(over, tuple):
            if over[1] == INFINITY and (not self._computes or self._has_unknown_terms(body)):
                return replace(term, over=(over[0], terms.Add((SOME_COUNT, number(2)))))
            return term
        if over and over.kind != "unnamed":
            return term
        if over and over.source:
            share = _step(over.source, term.variable, "#set")
            body = terms.Multiply((share, body)) if term.is_sum else terms.Power(body, share)
        if term.is_sum and key not in self._indices and key not in _COUNTING_LETTERS:
            weighted = terms.Multiply((*term.tests, body)) if term.tests else body
            return terms.WeightedSum(term.variable, weighted, span=term.span)
        ends = None if self._has_its_own_range(term) else self._range(term.variable)
        return replace(term, over=ends, body=body)

    def _in_the_font_of(self, body: Term, variable: Term) -> Term:
        """The z of dz is often left plain where the integrand's is bold."""
        if not isinstance(variable, terms.Symbol) or variable.key in body.written:
            return variable
        keys = map(names.key, names.in_other_fonts(self._hints.spelling(variable.key)))
        return next((terms.Symbol(key) for key in keys if key in body.written), variable)

    def _has_unknown_terms(self, body: Term) -> bool:
        return is_arbitrary(body) or any(isinstance(part, terms.Member) for part in body.walk())

    def _has_its_own_range(self, term: terms.Series | terms.Optimum) -> bool:
        """Whether its index is one of something that was declared."""
        families = self._model.families
        for part in term.body.walk():
            if isinstance(part, terms.Member | terms.Entry) and term.variable in part.indices:
                if isinstance(part, terms.Member):
                    if part.stem in families and families[part.stem].extent:
                        return True
                elif any(map(self._model.draw_of, names_in(part.array))):
                    return True
        return False

    def _range(self, index: Term) -> tuple[Term, Term]:
        """That of a sum in the step that shows its limits, above all one with the same index."""
        shown = [
            (part.variable != index, part.over)
            for part in self._parts
            if isinstance(part, terms.Series) and isinstance(part.over, tuple)
            if isinstance(part.over[0], terms.Number) and isinstance(part.over[1], terms.Symbol)
        ]
        if shown:
            return min(shown, key=lambda pair: pair[0])[1]
        counts = (key for key in ("N", "n") if key in self._symbols and key not in self._indices)
        return number(1), next(map(terms.Symbol, counts), SOME_COUNT)

    def _integral(self, term: terms.Integral) -> Term:
        variable, over, body = term.variable, term.over, term.body
        is_finite = isinstance(over, tuple) and not any(INFINITY in end.walk() for end in over)
        is_part = isinstance(over, Draw) and over.kind == "unnamed" and over.source
        if self._computes and not is_part and (is_finite or not is_arbitrary(body)):
            return replace(term, over=None) if over == Draw("unnamed") else term
        variable = self._in_the_font_of(
            body, variable.base if isinstance(variable, terms.Power) else variable
        )
        has_density = any(isinstance(part, terms.Chance) for part in body.walk())
        if isinstance(over, Draw) and over.kind == "unnamed" and over.source:
            body = terms.Multiply((_step(over.source, variable, "#set"), body))
        elif isinstance(over, tuple) and over != terms.WHOLE_LINE:
            share = terms.difference(*(_step(end, variable, "#end") for end in over[::-1]))
            body = body if has_density and over in _SUPPORTS else terms.Multiply((share, body))
        return terms.WeightedSum(variable, body, span=term.span)


def _by_a_variable(term: terms.Derivative, variable: Term) -> Term:
    """A derivative by an expression treats it as a symbol, or else is one more unknown."""
    inner = variable.operand if isinstance(variable, terms.Transpose) else variable
    inner = inner.base if isinstance(inner, terms.Power) and not names_in(inner.exponent) else inner
    if isinstance(inner, terms.Symbol | terms.Member | terms.Entry):
        return term if variable is term.variable else replace(term, variable=variable)
    symbol = terms.Symbol("#by" + "".join(sorted(variable.written)))
    body = Rule(variable, symbol)(term.body)
    if body is term.body:
        return terms.Arbitrary("#slope", None, (term.body, variable), span=term.span)
    return terms.Substitution(
        replace(term, body=body, variable=symbol), ((symbol, variable),), span=term.span
    )


def _step(end: Term, point: Term, name: str) -> Term:
    """How much of a point lies below the end of a range, or within a set: anything from 0 to 1."""
    if end in terms.WHOLE_LINE:
        return number(int(end == INFINITY))
    return terms.Arbitrary(name, _SHARE, (end, point))
