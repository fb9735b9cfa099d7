"""Calls of undeclared names: arbitrary densities and arbitrary functions."""

from dataclasses import replace
from itertools import pairwise
from typing import TypeGuard

from ..syntax import tree
from ..syntax.tree import Name, Node
from ..tex.vocabulary import GREEK
from . import names, terms
from .calls import ARGUMENT, primed
from .dots import fill_dots
from .names import DENSITY_HEADS, TRANSPOSES, key, text_of
from .products import Factors, caller, multiplied
from .resolver import Resolver
from .symbols import named
from .terms import Term
from .unknowns import as_member, without_operations

_FUNCTION_LETTERS = frozenset({"f", "g", "F", r"\phi", r"\varphi", r"\ell", r"\mathcal{L}"})


def has_plain_arguments(bracket: tree.Bracket) -> bool:
    """Nobody puts brackets around a list, or one letter, to multiply by it."""
    only = bracket.content.only
    is_single = isinstance(only, tree.Number) or (
        isinstance(only, Name) and names.without_power(only) == only
    )
    return bracket.ends[0] != r"\{" and (is_single or not only or isinstance(only, tree.Comparison))


def _arguments(resolve: Resolver, name: Name, factors: Factors) -> tree.Listing | None:
    """The bracket after an undeclared name, unless it is more likely a factor."""
    habits, bracket, head = resolve.scope.habits, factors.bracket, key(replace(name, sup=None))
    if not habits or not bracket or head in resolve.scope.functions:
        return None
    is_listed = bracket.content.only is None
    is_declared = head in resolve.scope.symbols and head not in DENSITY_HEADS
    if not is_listed and (text_of(name.sup) in TRANSPOSES or is_declared):
        return None
    is_function = (
        replace(name, sup=None, primes=0) in habits.called
        or name.is_word
        or name.letter in _FUNCTION_LETTERS
    )
    is_function |= name.letter in (*DENSITY_HEADS, "q") and not name.bold
    is_square = bracket.ends[0] != "(" and not (is_listed or is_function)
    if has_plain_arguments(bracket) and not is_square:
        return bracket.content
    return bracket.content if is_function and not resolve.knows(head) else None


def _is_a_variable(node: Node) -> TypeGuard[Name]:
    """X or X^{(n)}, but no power."""
    return isinstance(node, Name) and text_of(node.sup)[:1] in "(*"


def events_of(resolve: Resolver, items: tuple[Node, ...]) -> tuple[terms.Event, ...]:
    """``x``, ``X = x`` and ``X < x``, as the arguments of a density."""
    found: list[terms.Event | None] = []
    for item in items:
        if isinstance(item, tree.Dots):
            found.append(None)
        elif not isinstance(item, tree.Comparison):
            found.append(terms.Event(names.variable_label(item), resolve(item)))
        elif len(item.sides) == 2 and _is_a_variable(variable := item.sides[0]):
            label = names.variable_label(variable) + text_of(variable.sub) + item.relations[0]
            found.append(terms.Event(label.removesuffix("="), resolve(item.sides[1])))
        else:
            sides = enumerate(map(resolve, item.sides))
            found += [terms.Event(f"{at}{item.relations}", side) for at, side in sides]
    values = fill_dots([event.value if event else None for event in found])
    labels = {id(event.value): event.label for event in found if event}
    ends = iter([after.label for dots, after in pairwise(found) if after and not dots])
    return tuple(
        terms.Event(labels[id(v)] if id(v) in labels else next(ends, ""), v) for v in values
    )


@caller(rank=-2)
def _density(resolve: Resolver, name: Name, factors: Factors) -> Term | None:
    is_usual = name.letter in (*DENSITY_HEADS, "q")
    if name.bold or name.primes or not (is_usual or name.letter in ("f", r"\pi")):
        return None
    if not (arguments := _arguments(resolve, name, factors)):
        return None
    listed = arguments.items + arguments.given
    subscripts = names.slots(name.sub) if name.sub else ()
    labels = list(map(names.variable_label, subscripts))
    names_variables = len(subscripts) == len(listed) and all(
        isinstance(letter, Name)
        and (letter.letter.isupper() or label == names.variable_label(item))
        for letter, label, item in zip(subscripts, labels, listed, strict=True)
    )
    if not (is_usual or arguments.given or (names_variables and name.letter == "f")):
        return None
    own, rest = without_operations(resolve, name)
    events, given = (events_of(resolve, part) for part in (arguments.items, arguments.given))
    if names_variables and len(events + given) == len(labels):
        every = tuple(
            map(terms.Event, labels, (event.value for event in events + given), strict=False)
        )
        events, given, own = every[: len(events)], every[len(events) :], replace(own, sub=None)
    if own.letter in DENSITY_HEADS or (names_variables and own.letter == "f"):
        own = replace(own, letter="p")
    head, indices = as_member(resolve, own)
    density = terms.Chance(head, events, given, indices + _parameters(resolve, own))
    return factors.called(resolve, replace(name, sup=rest.sup), _in_standard_events(density))


def _parameters(resolve: Resolver, name: Name) -> tuple[Term, ...]:
    r"""The Greek or bold letter in the subscript of ``q_\phi`` or ``f_\mathbf{w}``."""
    letter = name.sub.content.only if name.sub else None
    is_one = (
        isinstance(letter, Name) and not letter.children and (letter.bold or letter.letter in GREEK)
    )
    return (resolve(letter),) if letter and is_one else ()


def _in_standard_events(density: terms.Chance) -> Term:
    r"""The chance that X is below or above x follows from those of X = x and ``X \le x``."""
    event, *others = density.own
    sign = next((sign for sign in ("<", ">", r"\ge") if event.label.endswith(sign)), "")
    if not sign or others:
        return density
    labels = (event.label.removesuffix(sign) + ending for ending in ("", r"\le"))
    at, up_to = (replace(density, own=(replace(event, label=label),)) for label in labels)
    below = up_to if sign == ">" else terms.difference(up_to, at)
    return below if sign == "<" else terms.difference(terms.number(1), below)


@caller(rank=-2)
def _distribution_function(resolve: Resolver, name: Name, factors: Factors) -> Term | None:
    variable = (
        name.sub.content.only if name.letter == "F" and name.sub and not name.primes else None
    )
    if not isinstance(variable, Name) or not variable.letter.isupper() or text_of(name.sup) == "-1":
        return None
    if not (arguments := _arguments(resolve, name, factors)) or not arguments.only:
        return None
    event = tree.Comparison((variable, arguments.only), (r"\le",))
    return factors.called(resolve, name, terms.Chance("p", events_of(resolve, (event,))))


@caller(rank=8)
def _increment(resolve: Resolver, name: Name, factors: Factors) -> Term | None:
    r"""``\Delta x`` is one symbol."""
    following = factors.next
    if not resolve.scope.habits or name != Name(r"\Delta") or key(name) in resolve.scope.symbols:
        return None
    if not following or following.operator or not isinstance(following.base, Name):
        return None
    inner = following.base
    factors.take()
    return named(
        resolve, replace(inner, letter=rf"\Delta {inner.letter}", span=name.span.to(inner.span))
    )


@caller(rank=8)
def _differential(resolve: Resolver, name: Name, factors: Factors) -> Term | None:
    """``dx`` is the rate at which x changes along some path."""
    habits, following = resolve.scope.habits, factors.next
    if not habits or name != Name("d") or "d" in resolve.scope.symbols or not following:
        return None
    if following.operator or not (
        name.upright or habits.has_differentials != resolve.follows("other d")
    ):
        return None
    return terms.Derivative(
        multiplied(resolve, factors, lambda _: True), terms.Symbol(r"\mathrm{path}")
    )


@caller(rank=9)
def _function(resolve: Resolver, name: Name, factors: Factors) -> Term | None:
    if not (arguments := _arguments(resolve, name, factors)):
        return None
    own, rest = without_operations(resolve, replace(name, primes=0))
    if text_of(rest.sup) == "-1" and not name.bold:  # the inverse function is one more unknown
        own, rest = replace(own, sup=rest.sup), tree.Scripts()
    stem, indices = as_member(resolve, own)
    indices += _parameters(resolve, own)
    listed = arguments.items + arguments.given
    values = tuple(event.value for event in events_of(resolve, listed))
    head = resolve.spelled(own, f"{stem}({',' * (len(listed) - 1)})")
    term: Term = terms.Arbitrary(head, None, indices + values)
    if name.primes:
        point = f"{ARGUMENT} of {head}"  # which has a shape of its own
        body = terms.Arbitrary(head, None, (*indices, terms.Symbol(point), *values[1:]))
        term = primed(name.primes, values[0], body, point)
    return factors.called(resolve, replace(name, sup=rest.sup), term)
