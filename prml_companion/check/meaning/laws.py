"""Statements that make a variable random, or a density arbitrary."""

from dataclasses import replace

from ..diagnostics import Span
from ..diagnostics import messages as say
from ..syntax import tree
from ..syntax.tree import Name, Node
from . import names, terms
from .declarations import (
    add_function,
    declare_all,
    declare_family,
    declare_name,
    drawn_under,
    remove_functions,
)
from .dependence import target_of
from .derived import overloads
from .names import DENSITY_HEADS, key
from .resolver import Resolver
from .scope import Defined, Formula, Function, Joint, Law, Scope
from .sets import ONE, REAL
from .terms import Draw

ARBITRARY_HEADS = (*DENSITY_HEADS, "q")


def declare_random(left: Node, law: Node, scope: Scope, origin: Span, displayed: bool) -> bool:
    r"""``x \sim N(m, v)``, also for families and for ``x | z``."""
    variables = left if isinstance(left, tree.Listing) else tree.Listing((left,))
    listed, called = names.listed_names(tree.Listing(variables.items)), names.as_call(law)
    if not listed or not called:
        return False
    if displayed and any(
        name and isinstance(scope.symbols.get(key(name)), Defined) for name in listed
    ):
        return False  # a claim about a defined symbol
    bases = (names.without_power(name) for name in listed if name and name.sup)
    if displayed and any(scope.is_random(key(base)) for base in bases):
        return False  # or about a power of a random variable
    if key(called[0]) in scope.functions or key(called[0]) in DENSITY_HEADS:
        for name in filter(None, listed):
            _give_law(drawn_under(name, scope) or key(name), Law(law), scope, origin)
        return True
    if None not in listed and any(
        _give_members_a_law(name, law, scope, origin) for name in listed if name
    ):
        return True
    # N(0, cI) has no size of its own, so the variable keeps the one that it had.
    earlier = scope.draw_of(drawn_under(first, scope) or "") if (first := listed[0]) else None
    draw = Draw("support", earlier.shape if earlier else (), source=law)
    for own in declare_all(tree.Listing(variables.items), draw, scope, origin):
        family = scope.families.get(own)
        scope.laws[own] = Law(law, family.indices[0] if family and family.indices else None)
    for name in filter(None, listed):  # x_i stands for each member, even where i is undeclared
        stem, slots = names.first_stem(name)
        family = scope.families.get(stem)
        if family and family.implicit and all(map(names.single_letter, slots)):
            scope.laws[stem] = Law(law, family.indices[0] if family.indices else None)
    head, arguments = called
    for name in filter(None, listed) if None not in listed else ():
        density = names.call(head, tree.Listing((name,), arguments.given or arguments.items, "|"))
        add_function(
            "p", Function((name, *variables.given), 1, Formula(density), origin=origin), scope
        )
    return True


def _give_law(name: str, law: Law, scope: Scope, origin: Span) -> None:
    scope.laws[name] = law
    scope.cite(name, origin)


def _give_members_a_law(name: Name, law: Node, scope: Scope, origin: Span) -> bool:
    r"""``x_n \sim N(m_n, v)`` holds wherever n runs, and ``x_1 \sim ...`` for that member."""
    stem, slots = names.first_stem(name)
    family = scope.families.get(stem)
    if not family or family.implicit or len(slots) != 1:
        return False
    if (index := names.single_letter(slots[0])) and scope.kind_of(index) != "size":
        _give_law(stem, Law(law, index), scope, origin)
    elif isinstance(slots[0], tree.Number) and slots[0].digits.isdigit():
        scope.member_laws[stem] = {
            **(scope.member_laws.get(stem) or {}),
            int(slots[0].digits): Law(law),
        }
        scope.cite(stem, origin)
    else:
        return False
    return True


def make_random(
    variables: tuple[Node, ...], density: Node, scope: Scope, origin: Span, replaces: bool
) -> None:
    """A density gives its variables their law, unless it only restates what another implies."""
    keys = []
    for name in variables:
        if not isinstance(name, Name) or name.sup is not None:
            return
        spellings = [key(n) for n in (name, *names.in_other_fonts(name)) if scope.kind_of(key(n))]
        if not spellings and len(variables) > 1:
            return
        keys.append(spellings[0] if spellings else key(name))  # or a label for the data
    if replaces or not any(own in scope.laws for own in keys):
        group = tuple(keys) if len(keys) > 1 else ()
        for own in keys:
            _give_law(own, Law(density if own == keys[-1] else ONE, group=group), scope, origin)


def is_new_density(node: Node, scope: Scope) -> bool:
    """As in ``p(x, y) > 0``, ``q(z | x) > 0`` or ``p_\\theta(x) > 0``."""
    called = names.as_call(node)
    if not called or called[0].letter not in ARBITRARY_HEADS or called[0].sup:
        return False
    head, arguments = called
    is_plain = bool(names.listed_names(tree.Listing(arguments.items + arguments.given)))
    defined = overloads(scope, key(head), arguments.items[0])
    if arguments.given and (defined or scope.joint(key(head))):
        return False
    return is_plain and all(function.parameters != arguments.items for function in defined)


def declare_joint(
    head: Name, variables: tuple[Node, ...], factors: Node | None, scope: Scope, origin: Span
) -> None:
    """An arbitrary density of the variables in ``p(x, y_{1:T})``."""
    listed = names.listed_names(tree.Listing(variables))
    if not listed:
        raise say.JOINT_ARGUMENTS(origin)
    for before, name, after, last in zip(
        [head, *listed], listed, [*listed[1:], head], [*listed[2:], head, head], strict=False
    ):
        index = name.sub.content.only if name and name.sub else None
        if name is None or before is None:
            continue
        ends = (index.first, index.last) if isinstance(index, tree.Stretch) else None
        if after is None and index and last and last.sub and last.sub.content.only:
            ends = index, last.sub.content.only
        if ends:
            stem = names.family_stem(name)
            declare_family(stem, scope.draw_of(stem) or REAL, ends, scope, origin)
        elif not scope.draw_of(key(name)) and not isinstance(
            Resolver(scope).attempt(name), terms.Member
        ):
            declare_name(name, REAL, scope, origin)
    keys = frozenset(filter(None, map(target_of, Resolver(scope).listed(variables))))
    for own in keys:
        scope.laws[own] = None
        scope.heads[own] = tuple(dict.fromkeys((*(scope.heads.get(own) or ()), key(head))))
    for name in filter(None, listed):
        remove_functions(key(head), list(overloads(scope, key(head), name)), scope)
    scope.joints[key(head)] = Joint(variables, keys, factors, origin)


def undefined_densities(node: Node, scope: Scope) -> list[tuple[Name, tree.Listing]]:
    """The calls p(...) in an expression, if nothing at all has been said of p."""
    calls = []
    for part in node.walk():
        factors = tree.factors_of(part)
        for first, second in zip(factors, factors[1:], strict=False):
            head, arguments = first.base, names.in_round_brackets(second.base)
            if isinstance(head, Name) and head.letter in ARBITRARY_HEADS and arguments:
                own = key(replace(head, sup=None, primes=0))
                if not (own in scope.functions or own in scope.symbols or scope.joint(own)):
                    calls.append((replace(head, sup=None), arguments))
    return calls


def is_factorisation(head: Name, node: Node) -> bool:
    """Whether the node is nothing but a product of calls of ``head``."""
    if isinstance(node, tree.Series):
        return not node.is_sum and is_factorisation(head, node.body)
    if isinstance(node, tree.Bracket):
        return node.content.only is not None and is_factorisation(head, node.content.only)
    waiting = list(node.factors) if isinstance(node, tree.Product) else []
    while waiting:
        last = waiting.pop()
        if last.suffixes or last.operator not in ("", r"\cdot", r"\times"):
            return False
        if waiting and waiting[-1].base == head and isinstance(last.base, tree.Bracket):
            waiting.pop()
        elif not is_factorisation(head, last.base):
            return False
    return isinstance(node, tree.Product)
