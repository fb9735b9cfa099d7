"""Statements that make a variable random, or a density arbitrary."""

from .declarations import (
    REAL,
    add_function,
    declare_all,
    declare_family,
    declare_name,
    drawn_under,
    names_in,
)
from .errors import CheckError
from .grammar import parse
from .grammar.arguments import as_call, bar_split
from .grammar.names import as_name, single_letter
from .grammar.own_functions import DENSITY_HEADS
from .grammar.parser import Parser
from .nodes import Node, node
from .scope import Draw, Formula, Function, Joint, Law, Scope
from .tokens import Token, Tokens, spelled, split


def declare_random(left: Tokens, law: Tokens, scope: Scope, constrains: bool) -> bool:
    """``x \\sim N(m, v)``, also for families and for ``x | z``."""
    own, given = bar_split(left)
    listed = [token for part in own for token in (Token("op", ","), *part)][1:]
    names = names_in(listed)
    call = as_call(law)
    if not names or not call:
        return False
    if not constrains and any(
        name and isinstance(scope.symbols.get(name.key), Node) for name in names
    ):
        return False  # a claim about a defined symbol
    density = node("formula", Formula(law))
    if call[0].key in scope.functions or call[0].key in DENSITY_HEADS:
        for each in filter(None, names):
            scope.laws[drawn_under(each, scope) or each.key] = Law(density)
        return True
    for name in names:  # so that x_n ~ N(m_n, v) is a family wherever n runs
        stem, slots = next(name.stems(), ("", [])) if name and None not in names else ("", [])
        if stem in scope.families and not scope.families[stem].implicit and len(slots) == 1:
            index = single_letter(slots[0])
            if index and scope.domain_of(index) != "size":
                scope.laws[stem] = Law(density, index)
                return True
            if spelled(slots[0]).isdigit():
                scope.laws[stem, int(spelled(slots[0]))] = Law(density)
                return True
    for key in declare_all(listed, Draw(node("support", density)), scope):
        indices = scope.families[key].indices if key in scope.families else ()
        scope.laws[key] = Law(density, indices[0] if indices else None)
    if None not in names:
        for part in own:
            body = node("density at", density, node("formula", Formula(part)))
            add_function("p", Function((part, *given), 1, body), scope)
    return True


def is_new_density(tokens: Tokens, scope: Scope) -> bool:
    call = as_call(tokens)
    if not call or call[0].key not in (*DENSITY_HEADS, "q") or bar_split(call[1])[1]:
        return False
    defined = [tuple(map(spelled, f.parameters)) for f in scope.functions.get(call[0].key, ())]
    return tuple(map(spelled, bar_split(call[1])[0])) not in defined and bool(names_in(call[1]))


def declare_joint(tokens: Tokens, factors: Tokens | None, scope: Scope) -> None:
    """An arbitrary density of the variables in ``p(x, y_{1:T})``."""
    call = as_call(tokens)
    assert call is not None
    names, parts = names_in(call[1]), split(call[1], (",",))
    if not names:
        raise CheckError("the arguments of a joint density must be plain variables")
    for at, name in enumerate(names):
        if name is None:
            continue
        stem = name._replace(sub=[Token("op", "#")]).key
        ends = split(name.sub or (), (":",))
        if len(ends) == 2 or None in names[max(at - 1, 0) : at + 2]:
            if len(ends) == 2 or None in names[at + 1 : at + 2]:
                last = ends[1] if len(ends) == 2 else (names[at + 2] or name).sub
                known = scope.families.get(stem)
                draw = known.meaning if known and isinstance(known.meaning, Draw) else REAL
                declare_family(stem, draw, (ends[0], last or ()), scope)
        elif not isinstance(scope.symbols.get(name.key), Draw) and not _is_member(parts[at], scope):
            declare_name(name, REAL, scope)
    variables = Parser((), scope).listed(parts)
    keys = frozenset((item.args[3] if item.op == "run" else item).args[0] for item in variables)
    for key in keys:
        scope.laws.pop(key, None)
    scope.functions[call[0].key] = tuple(
        function
        for function in scope.functions.get(call[0].key, ())
        if not any(
            (own := as_name(p)) and own.letter.text in {n.letter.text for n in names if n}
            for p in function.parameters[: function.before_bar]
        )
    )
    scope.joint = Joint(call[0].key, variables, keys, Formula(factors) if factors else None)
    scope.parsed.clear()


def _is_member(tokens: Tokens, scope: Scope) -> bool:
    try:
        return parse(tokens, scope).op == "member"
    except CheckError:
        return False
