"""Undeclared names as unknowns: symbols, or members of families, whose sets are inferred later."""

import re
from dataclasses import replace

from ..syntax import tree
from ..syntax.tree import Name, Node
from . import names, terms
from .names import UnknownName, key, text_of
from .resolver import Resolver
from .scripts import scripted
from .terms import RUNNING, Term

_INDEX_LETTERS = frozenset("dijklmnstDKMNT") | {r"\ell", r"\tau"}
_LONE_INDEX_LETTERS = _INDEX_LETTERS.union("pqrCJLP")  # beside others, they are part of a word
_LABEL = re.compile(r"[-+*]|[a-z]{3,}|[A-Z]{2,}|\[.*\]|\\(?:star|circ|pi)")


def is_decoration(sup: tree.Script | None) -> bool:
    """A superscript that is more likely part of a new name than a power: *, (n) or a word."""
    content = sup.content.only if sup else None
    is_word = isinstance(content, Name) and content.is_word
    return is_word or text_of(sup) == "*" or names.in_round_brackets(content) is not None


def unknown(resolve: Resolver, name: Name, problem: UnknownName) -> Term:
    """The term of an undeclared name. Raises the problem unless the scope allows unknowns."""
    if not resolve.scope.habits:
        raise problem
    own, rest = without_operations(resolve, name)
    stem, indices = as_member(resolve, own)
    resolve.spelled(own, stem)
    term: Term = terms.Member(stem, indices) if indices else terms.Symbol(stem)
    if len(indices) == 1 and isinstance(run := indices[0], terms.Run):
        term = replace(run, template=terms.Member(stem, (run.template,)))
    return scripted(resolve, replace(term, span=name.span), rest)


def without_operations(resolve: Resolver, name: Name) -> tuple[Name, tree.Scripts]:
    """The name with the scripts that are part of it, and the power or transposes that are not."""
    assert resolve.scope.habits is not None
    marks, text = resolve.scope.habits.transposes, text_of(name.sup)
    has_no_power = name.bold and names.sup_is_label(name) and text not in marks
    is_label = is_decoration(name.sup) or has_no_power or _LABEL.fullmatch(text)
    primes = name.primes and name.primes * (("'" in marks) != resolve.follows("other prime"))
    own = replace(name, sup=name.sup if is_label else None, primes=name.primes - primes)
    return own, tree.Scripts(None, None if is_label else name.sup, primes, span=name.span)


def as_member(resolve: Resolver, name: Name) -> tuple[str, tuple[Term, ...]]:
    """The name's key with a mark in the place of each index, and those indices."""
    indices: list[Term] = []

    def marked(script: tree.Script, slots: tuple[Node, ...], brackets: str = "{}") -> tree.Script:
        letters = _INDEX_LETTERS if slots[1:] else _LONE_INDEX_LETTERS
        texts = [
            RUNNING if _is_index(resolve, slot, letters) else _as_label(slot) for slot in slots
        ]
        if RUNNING in texts and all(texts):
            own = (slot for slot, text in zip(slots, texts, strict=True) if text == RUNNING)
            indices.extend(_index(resolve, slot) for slot in own)
            return names.label(brackets.format(("|" if "|" in script.text else ",").join(texts)))
        nested = (part.sub.letters for part in script.walk() if isinstance(part, Name) and part.sub)
        usual = _INDEX_LETTERS.intersection(frozenset[str]().union(*nested))
        running = sorted(script.letters & resolve.indices | usual)  # deeper inside, as in x_{y_i}
        indices.extend(map(terms.Symbol, running))
        text = script.text
        for letter in running:
            text = re.sub(rf"(?<![\\a-zA-Z]){re.escape(letter)}(?![a-zA-Z])", "", text)
        return names.label(text + RUNNING * len(running))

    sub, sup = name.sub, name.sup
    if sub:
        sub = marked(sub, names.slots(sub))
    if sup:
        inner = sup.content.only
        is_bracketed = isinstance(inner, tree.Bracket)
        listed = inner.content if isinstance(inner, tree.Bracket) else sup.content
        sup = marked(sup, listed.items + listed.given, "({})" if is_bracketed else "{}")
    return key(replace(name, sub=sub, sup=sup)), tuple(indices)


def _index(resolve: Resolver, slot: Node) -> Term:
    resolve = resolve.binding({"i"} & slot.letters - resolve.bound)  # so that it is not imaginary
    if isinstance(slot, tree.Stretch):
        return terms.Run(resolve(slot.first), resolve(slot.last), terms.Symbol(RUNNING))
    return resolve(slot)


def _as_label(slot: Node) -> str:
    return key(slot) if isinstance(slot, Name) and not slot.children else ""


def _is_index(resolve: Resolver, slot: Node, letters: frozenset[str]) -> bool:
    """Whole numbers and the usual letters, and sums and multiples of those."""
    if isinstance(slot, Name):
        letter = names.single_letter(slot) or ""
        is_usual = letter in letters and resolve.scope.kind_of(letter) in ("", "size")
        return (
            is_usual or key(slot) in resolve.indices or resolve.scope.kind_of(letter) == "integer"
        )
    if isinstance(slot, tree.Number):
        return slot.digits.isdigit()
    is_compound = isinstance(
        slot, tree.Sum | tree.Negative | tree.Product | tree.Factor | tree.Stretch
    )
    return is_compound and all(_is_index(resolve, part, letters) for part in slot.children)
