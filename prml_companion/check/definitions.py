"""Statements that give a name to an expression: symbols, functions, blocks and eigenvectors."""

from dataclasses import replace

from .assumptions import is_range
from .declarations import add_function, declare_name, size_of
from .errors import CheckError, UnboundIndexError, UndeclaredError
from .grammar import parse
from .grammar.arguments import as_call, bar_split
from .grammar.brackets import grid
from .grammar.names import Name, as_name, group, read_scripts, single_letter
from .grammar.own_functions import DENSITY_HEADS
from .laws import declare_joint
from .nodes import Node, negative, node, number
from .scope import Draw, Family, Formula, Function, Law, Scope, other_weight
from .statements import Statement
from .tokens import DOTS, Tokens, inside, spelled, split


def without_definitions(chain: Statement, scope: Scope) -> Statement:
    """Record what the chain defines at either end, and return the rest of it."""
    if not chain.relations or is_range(chain):
        return chain
    first, last, sides = chain.pattern[0], chain.pattern[-1], chain.sides
    if first in (":=", "=") and define(sides[0], sides[1], scope, explicit=first == ":="):
        relations = [] if chain.pattern[1:] == (r"\in",) else chain.relations[1:]
        return replace(chain, sides=sides[1:], relations=relations, notes=chain.notes[1:])
    backwards = last in (":=", "=:") or (last == "=" and spelled(sides[-1][:1]) == r"\matrix")
    if backwards and define(sides[-1], sides[-2], scope, explicit=last == "=:"):
        return replace(chain, sides=sides[:-1], relations=chain.relations[:-1])
    return chain


def define(left: Tokens, right: Tokens, scope: Scope, explicit: bool) -> bool:
    """Record ``left := right``. Unless ``explicit``, only a left side that is new is defined."""
    if not left or not right or _eigenpairs(left, right, scope, explicit):
        return bool(left and right)
    if not explicit and not _is_new(left, scope):
        return False
    formula = Formula(right)
    body = node("formula", formula)
    if "const" in spelled(right):
        return False
    if left[0].text in ("ln", "log") and as_call(left[1:]):
        left, body = left[1:], node("function", "exp", body)
    if name := as_name(left):
        return _symbol(name, body, formula, scope)
    if call := as_call(left):
        return _function(left, call, body, formula, scope, explicit)
    return _blocks(left, body, scope) or _reciprocal(left, body, formula, scope)


def _is_new(tokens: Tokens, scope: Scope) -> bool:
    name, call = as_name(tokens), as_call(tokens[tokens[0].text in ("ln", "log") :])
    if not (name or call or tokens[0].text == r"\frac" or spelled(tokens).count(r"\matrix") == 1):
        return False
    try:
        parse(tokens, scope)
    except UndeclaredError as error:
        # In f(x) = ..., it is f that must be new.
        return not call or call[0].letter.text in error.name.split("(")[0]
    except UnboundIndexError:
        whole = name._replace(sub=None) if name else None
        is_entry = (
            name and set(spelled(name.sub or ())) <= set("ijklmn,") and len(name.sub or ()) > 1
        )
        if is_entry and whole and any(map(scope.domain_of, (whole.key, other_weight(whole.key)))):
            return False
        drawn = [scope.families.get(stem) for stem, _ in name.stems()] if name else []
        unrelated = not any(family and isinstance(family.meaning, Draw) for family in drawn)
        labelled = name is not None and not single_letter(name.sub or ())
        return whole is not None and (labelled or (unrelated and whole.letter.bold))
    except CheckError as error:
        return tokens[0].kind == "word" and f"{tokens[0].text} is not a known" in str(error)
    return False


def _symbol(name: Name, body: Node, formula: Formula, scope: Scope) -> bool:
    """Also ``\\sigma^2 := ...`` and ``\\Sigma^{-1} := ...``, which define the base."""
    if name.sup is not None and not name.sup_is_label:
        exponents = {"2": node("reciprocal", number(2)), "-1": negative(number(1))}
        exponents["-2"] = negative(exponents["2"])
        if spelled(name.sup) not in exponents:
            return False
        body = node("power", body, exponents[spelled(name.sup)])
        name = name._replace(sup=None)
    declare_name(name, body, scope, formula.letters)
    return True


def _reciprocal(left: Tokens, body: Node, formula: Formula, scope: Scope) -> bool:
    """``\\frac{1}{\\sigma^2} := ...``"""
    if spelled(left[:5]) != r"\frac{1}{":
        return False
    lower, end = group(left, 4)
    name = as_name(lower)
    return bool(
        name and end == len(left) and _symbol(name, node("reciprocal", body), formula, scope)
    )


def undefined_densities(tokens: Tokens, scope: Scope) -> list[Tokens]:
    """The calls p(...) in an expression, if nothing at all has been said of p."""
    calls = []
    for at, token in enumerate(tokens[:-1]):
        new = not scope.functions.get(token.text) and token.text not in scope.symbols
        if token.text in (*DENSITY_HEADS, "q") and new and tokens[at + 1].text == "(":
            calls.append(tokens[at : group(tokens, at + 1)[1]])
    return calls


def _is_factorisation(head: str, right: Tokens) -> bool:
    """Whether the right side is nothing but a product of calls of ``head``."""
    at, calls = 0, 0
    while at < len(right):
        if right[at].text == head and spelled(right[at + 1 : at + 2]) == "(":
            at, calls = group(right, at + 1)[1], calls + 1
        elif right[at].text == r"\prod":
            at = read_scripts(right, at + 1, right[at])[1]
        elif right[at].kind == "space" or right[at].text in (*"()[]", r"\cdot", r"\times"):
            at += 1
        else:
            return False
    return calls > 0


def _function(
    left: Tokens,
    call: tuple[Name, Tokens],
    body: Node,
    formula: Formula,
    scope: Scope,
    explicit: bool,
) -> bool:
    name, (own, given) = call[0], bar_split(call[1])
    if name.sup is not None and not name.sup_is_label:
        return False
    if _is_factorisation(name.key, formula.tokens) and not given:
        try:
            stated = parse(formula.tokens, scope).op != "table" and scope.joint is None
        except CheckError:
            stated = False
        if not stated:
            if explicit:
                declare_joint(left, formula.tokens, scope)
            return explicit
    arbitrary = undefined_densities(formula.tokens, scope) or scope.joint
    if not explicit and arbitrary and name.key in DENSITY_HEADS:
        return False
    parameters = (*own, *given)
    stem, slots = next(name.stems(), ("", []))
    index = single_letter(slots[0]) if len(slots) == 1 else None
    add_function(name.key, Function(parameters, len(own), body), scope)
    if index in formula.letters and scope.domain_of(index) in ("", "integer", "size"):
        add_function(stem, Function(parameters, len(own), body, index), scope)
    if name.key in DENSITY_HEADS:
        _make_random(own, body, scope, replaces=bool(given) or len(scope.functions[name.key]) == 1)
    return True


def _make_random(variables: list[Tokens], density: Node, scope: Scope, replaces: bool) -> None:
    """A density gives its variables their law, unless it only restates what another implies."""
    keys = []
    for name in map(as_name, variables):
        if name is None or name.sup is not None:
            return
        spellings = [key for key in (name.key, other_weight(name.key)) if scope.domain_of(key)]
        if not spellings and len(variables) > 1:
            return
        keys.append(spellings[0] if spellings else name.key)  # or a label for the data
    if replaces or not any(key in scope.laws for key in keys):
        group = tuple(keys) if len(keys) > 1 else ()
        for key in keys:
            scope.laws[key] = Law(density if key == keys[-1] else number(1), group=group)


def _blocks(left: Tokens, source: Node, scope: Scope) -> bool:
    """``\\begin{pmatrix} A & B \\end{pmatrix} := M``, or ``(u_1, \\dots, u_D) := U``."""
    left = inside(left, ("(", "[")) or left
    content = inside(left, (r"\matrix",))
    cells = grid(content) if content else [split(left, (",",))]
    if len(cells) == 1 and len(cells[0]) == 3 and spelled(cells[0][1]) == DOTS:
        first, last = (as_name(cell) for cell in cells[0][::2])
        if not first or not last or not first.sub or not last.sub:
            return False
        stem = next(first.stems())[0]
        scope.forget(stem)
        column = node("column", source, node("symbol", "#"))
        scope.families[stem] = Family(column, ("#",), (number(1), size_of(last.sub, scope)))
        return True
    names = [[as_name(cell) for cell in row] for row in cells]
    if sum(map(len, names)) < 2 or len(set(map(len, names))) > 1:
        return False
    if not all(all(row) for row in names):
        return False
    hints = tuple(tuple(_shape_hint(name, scope) for name in row if name) for row in names)
    for i, row in enumerate(names):
        for j, name in enumerate(row):
            if name and (name.sup is None or name.sup_is_label):
                declare_name(name, node("block", source, hints, (i, j)), scope, frozenset())
    return True


def _shape_hint(name: Name, scope: Scope) -> Draw | None:
    meaning = scope.symbols.get(name.key)
    if isinstance(meaning, Node) and meaning.op == "block":
        _, hints, (i, j) = meaning.args
        meaning = hints[i][j]
    return meaning if isinstance(meaning, Draw) else None


def _eigenpairs(left: Tokens, right: Tokens, scope: Scope, explicit: bool) -> bool:
    """``A u_i := \\lambda_i u_i``: the orthonormal eigenvectors of a symmetric matrix."""
    left, right = ([token for token in side if token.kind != "space"] for side in (left, right))
    if len(right) != 10 or len(left) < 6 or spelled(left[-5:]) != spelled(right[5:]):
        return False
    value, vector = as_name(right[:5]), as_name(right[5:])
    if not value or not vector or not value.sub or spelled(value.sub) != spelled(vector.sub or ()):
        return False
    stems = [next(name.stems())[0] for name in (value, vector)]
    if not single_letter(value.sub) or (not explicit and any(s in scope.families for s in stems)):
        return False
    matrix, index = node("formula", Formula(left[:-5])), node("symbol", "#")
    meanings = (
        node("entry", node("eigen", matrix, 0), (index,)),
        node("column", node("eigen", matrix, 1), index),
    )
    for stem, meaning in zip(stems, meanings, strict=True):
        scope.forget(stem)
        scope.families[stem] = Family(meaning, ("#",))
    return True
