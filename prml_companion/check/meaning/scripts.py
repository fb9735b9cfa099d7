"""Apply the scripts that are not part of a name: entries, transposes and powers."""

from collections.abc import Iterable

from ..diagnostics import messages as say
from ..syntax import tree
from . import names, terms
from .names import TRANSPOSES, UnknownIndex, UnknownName, text_of
from .resolver import Resolver
from .terms import Term


def index_terms(resolve: Resolver, slots: Iterable[tree.Node]) -> tuple[Term, ...]:
    """In an index, an undeclared i or e is no constant."""
    found: list[Term] = []
    for slot in slots:
        if slot == tree.Name(tree.EVERY):
            found.append(terms.Every())
            continue
        for name in slot.walk():
            is_constant = isinstance(name, tree.Name) and names.key(name) in ("i", "e")
            if isinstance(name, tree.Name) and is_constant and not resolve.knows(name.letter):
                raise UnknownIndex(name)
        try:
            found.append(resolve(slot))
        except UnknownName as problem:
            raise UnknownIndex(problem.name) from None
    return tuple(found)


def is_scalar(resolve: Resolver, key: str) -> bool:
    """Whether a symbol is known to be a scalar by its declaration."""
    draw = resolve.scope.draw_of(key)
    return key in resolve.indices or bool(draw and not draw.source and not draw.shape)


def refuse_ambiguous_entry(entry: Term, sup: tree.Script | None) -> None:
    indices = entry.indices if isinstance(entry, terms.Entry) else ()
    if indices[1:] and terms.Every() not in indices and text_of(sup) in ("-1", *TRANSPOSES):
        raise say.ENTRY_WITH_POWER(script=text_of(sup))


def _transpose(term: Term, unless_scalar: Term) -> Term:
    """A scalar that is made with transposes, as a quadratic form is, can be transposed too."""
    is_algebra = any(isinstance(part, terms.Transpose) for part in term.walk())
    return terms.Transpose(term, None if is_algebra else unless_scalar)


def scripted(resolve: Resolver, term: Term, scripts: tree.Scripts) -> Term:
    if scripts.sub is not None:
        term = terms.Entry(term, index_terms(resolve, names.slots(scripts.sub)))
        refuse_ambiguous_entry(term, scripts.sup)
    habits = resolve.scope.habits
    for _ in range(scripts.primes):
        if (
            habits
            and "'" not in habits.transposes
            and not isinstance(term, terms.Symbol | terms.Member)
        ):
            variables = map(resolve, reversed((tree.Name("x"), *habits.integrated)))
            if variable := next((v for v in variables if v.written <= term.written), None):
                term = terms.Derivative(term, variable)
                continue
        term = _transpose(term, terms.Broken(say.PRIMED_SCALAR(scripts.span)))
    if scripts.sup is None:
        return term
    text, exponent = scripts.sup.text, scripts.sup.content.only or scripts.sup.content
    if text == "T" and resolve.knows("T"):
        return _transpose(term, terms.Power(term, resolve(exponent)))
    if text == "*":
        return terms.apply("conj", term)
    if text == r"\dagger":
        return terms.Transpose(terms.apply("conj", term))
    if text in TRANSPOSES or (
        text == "t" and not resolve.knows("t") and term != terms.Constant("e")
    ):
        return terms.Transpose(term)
    if text == r"-\top" or (text == "-T" and term != terms.Constant("e")):
        return terms.Transpose(terms.inverse(term))
    return terms.Power(term, resolve(exponent))
