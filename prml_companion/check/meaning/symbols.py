"""Look a name up: as a symbol, a member of a family, an entry of an array, or a constant."""

from dataclasses import replace

from ..diagnostics import messages as say
from ..syntax import tree
from ..syntax.tree import Name, Node
from . import names, terms
from .names import UnknownIndex, UnknownName, key
from .resolver import Resolver
from .scope import Defined, Formula
from .scripts import index_terms, is_scalar, refuse_ambiguous_entry, scripted
from .terms import RUNNING, Term
from .unknowns import is_decoration, unknown

CONSTANTS = {r"\pi": terms.Constant("pi"), "e": terms.Constant("e"), "i": terms.Constant("i")}


def named(resolve: Resolver, name: Name) -> Term:
    """The term of a name that is not being called."""
    if name.upright and name.sub is None and names.base(name) in ("e", "i"):
        return scripted(resolve, CONSTANTS[name.letter], left_over(name))
    for reading in names.readings(name):
        if term := declared(resolve, reading):
            rest = tree.Scripts(
                None,
                None if reading.sup else name.sup,
                name.primes - reading.primes,
                span=name.span,
            )
            if isinstance(term, terms.Symbol) and _is_another_symbol(resolve, term.key, rest):
                return unknown(resolve, name, UnknownName(names.without_power(name)))
            refuse_ambiguous_entry(term, rest.sup)
            return scripted(resolve, replace(term, span=name.span), rest)
    is_own = resolve.scope.habits and not name.sub and resolve.knows(names.base(name))
    if not is_own and (
        term := _built_in(resolve, name) or _function_without_argument(resolve, name)
    ):
        return scripted(resolve, term, left_over(name))
    if name.letter.startswith(r"\bar{"):
        plain = replace(name, letter=name.letter[5:-1])
        if resolve.scope.kind_of(names.base(plain)) == "complex":
            return terms.apply("conj", named(resolve, plain))
    problem = UnknownName(name if is_decoration(name.sup) else replace(name, sup=None))
    return unknown(resolve, name, problem)


def left_over(name: Name) -> tree.Scripts:
    return tree.Scripts(None, name.sup, name.primes, span=name.span)


def _is_another_symbol(resolve: Resolver, known: str, rest: tree.Scripts) -> bool:
    """A real x^* is no conjugate, a scalar's x' no transpose, and x^{new} no power."""
    content = rest.sup.content.only if rest.sup else None
    is_word = isinstance(content, Name) and content.is_word and not resolve.knows(key(content))
    is_starred = names.text_of(rest.sup) == "*" and resolve.scope.kind_of(known) not in (
        "",
        "complex",
    )
    if (habits := resolve.scope.habits) and not resolve.scope.meaning_of(known):
        return is_decoration(rest.sup) or bool(rest.primes and "'" not in habits.transposes)
    return is_word or is_starred or bool(rest.primes and is_scalar(resolve, known))


def declared(resolve: Resolver, name: Name) -> Term | None:
    """A plain letter may stand for a bold one, and back, where only that one is declared."""
    if term := _symbol(resolve, name) or _member(resolve, name):
        return term
    others = names.in_other_fonts(name)
    if resolve.scope.habits:  # a bound letter does not claim the unknowns in other fonts
        others = [other for other in others if key(other) not in resolve.bound]
    if name.bold:
        attempts = [(_entry, name), *((f, o) for o in others for f in (_symbol, _member, _entry))]
    elif name.sub is None and name.letter in CONSTANTS:
        attempts = []
    else:
        attempts = [(_symbol, other) for other in others]
        attempts += [(_entry, other) for other in (*others, name)]
        attempts += [(_member, other) for other in others]
    return next(filter(None, (attempt(resolve, spelling) for attempt, spelling in attempts)), None)


def _symbol(resolve: Resolver, name: Name) -> Term | None:
    own = key(name)
    if own in resolve.bound:
        return terms.Symbol(resolve.spelled(name))
    meaning = resolve.scope.symbols.get(own)
    if meaning is None:
        return None
    letters = {letter for script in name.children for letter in script.letters}
    indexed = not letters.isdisjoint(resolve.indices) or (
        isinstance(meaning, Defined) and "integer" in map(resolve.scope.kind_of, letters)
    )
    return None if indexed and _member(resolve, name) else resolve.symbol(own)


def _can_be_indices(resolve: Resolver, slots: tuple[Node, ...]) -> bool:
    """A word, a bold letter or a real variable in a subscript is a label."""
    for slot in slots:
        for part in (slot, *slot.children) if isinstance(slot, tree.Sum) else (slot,):
            if isinstance(part, Name) and key(part) not in resolve.bound:
                draw = resolve.scope.draw_of(key(part))
                if part.is_word or part.bold or (draw and draw.shape):
                    return False
                if (
                    draw
                    and draw.kind in ("real", "complex")
                    and not resolve.scope.is_random(key(part))
                ):
                    return False
        if isinstance(slot, tree.Unreadable):
            return False
    return True


def _member(resolve: Resolver, name: Name) -> Term | None:
    for stem, slots in names.stems(name):
        family = resolve.scope.families.get(stem)
        if family is None or not _can_be_indices(resolve, slots):
            continue
        if family.implicit and all(slot.letters.isdisjoint(resolve.indices) for slot in slots):
            continue
        if len(slots) == 1 and isinstance(stretch := slots[0], tree.Stretch):
            first, last = index_terms(resolve, (stretch.first, stretch.last))
            return terms.Run(first, last, resolve.member(stem, (terms.Symbol(RUNNING),)))
        try:
            return resolve.member(stem, index_terms(resolve, slots))
        except UnknownIndex:
            if not any(resolve.knows(key(other)) for other in names.in_other_fonts(name)):
                raise
    return None


def _entry(resolve: Resolver, name: Name) -> Term | None:
    """An entry of a vector or matrix, or of a family's member as in x_{nk}."""
    slots = names.slots(name.sub) if name.sub else ()
    whole = key(replace(name, sub=None))
    is_known = whole in resolve.scope.symbols if resolve.scope.habits else resolve.knows(whole)
    if slots and is_known and not is_scalar(resolve, whole):
        draw = resolve.scope.draw_of(whole)
        if resolve.scope.habits and not _are_running(resolve, slots):
            return None
        if (len(slots) == 1 or not draw or len(draw.shape) != 1) and _can_be_indices(
            resolve, slots
        ):
            return terms.Entry(resolve.symbol(whole), index_terms(resolve, slots))
    for count in range(1, len(slots)):
        if not all(isinstance(slot, Name | tree.Number) for slot in slots[:count]) and count > 1:
            break
        text = "".join(
            key(s) if isinstance(s, Name) else s.digits if isinstance(s, tree.Number) else "?"
            for s in slots[:count]
        )
        head = replace(name, sub=tree.Script(text, tree.Listing(slots[:count])))
        if _can_be_indices(resolve, slots[count:]) and (
            array := _symbol(resolve, head) or _member(resolve, head)
        ):
            return terms.Entry(array, index_terms(resolve, slots[count:]))
    return None


def _are_running(resolve: Resolver, slots: tuple[Node, ...]) -> bool:
    """Among unknowns, the 0 or the 1 on a declared array more likely makes another symbol of it."""
    return all(
        slot.letters and slot.letters <= {*resolve.indices, *"ijk", tree.EVERY} for slot in slots
    )


def _built_in(resolve: Resolver, name: Name) -> Term | None:
    slots = names.slots(name.sub) if name.sub else ()
    if name.letter in (r"\delta", "I") and len(slots) == 2:
        left, right = index_terms(resolve, slots)
        return terms.Test(left, "=", right)
    if name.letter in ("I", r"\mathbb{I}"):
        size = name.sub.content.only if name.sub else None
        if size and any(factor.operator == r"\times" for factor in tree.factors_of(size)):
            size = tree.product_of(tree.factors_of(size)[:1])
        return terms.Identity(resolve(size) if size else None)
    if name.letter == "O" and name.sub is None:
        return terms.number(0)
    if name.letter == "const":
        return terms.Unspecified(varying(resolve, name.sub.content.items if name.sub else ()))
    return CONSTANTS.get(name.letter) if name.sub is None and not name.bold else None


def _function_without_argument(resolve: Resolver, name: Name) -> Term | None:
    """``g`` stands for ``g(x)``."""
    head = key(replace(name, sup=None))
    functions = resolve.scope.functions.get(head)
    if not functions:
        return None
    if not isinstance(body := functions[-1].body, Formula):
        raise say.NEEDS_ARGUMENT(name=head)
    return terms.Call(resolve.definition(head, body, functions[-1].origin))


def varying(resolve: Resolver, nodes: tuple[Node, ...]) -> tuple[Term, ...]:
    """What a constant is free of. A family's letter stands for all of its members."""
    has_dots = any(isinstance(node, tree.Dots) for node in nodes)
    variables: list[Term] = []
    for node in nodes:
        if isinstance(node, tree.Dots):
            continue
        spellings = [node, *names.in_other_fonts(node)] if isinstance(node, Name) else []
        stems = (names.family_stem(replace(name, sup=None)) for name in spellings)
        stem = next((stem for stem in stems if stem in resolve.scope.families), None)
        variable = resolve.attempt(node) if stem else resolve(node)
        if stem and (variable is None or has_dots or isinstance(variable, terms.Run)):
            variable = terms.Members(resolve.member(stem, ()).stem)
        variables += filter(None, [variable])
    return tuple(variables)
