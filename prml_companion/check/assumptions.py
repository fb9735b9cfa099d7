"""Tell what kind of assumption a statement is; record bounds, conditions and structure."""

from dataclasses import replace

from .declarations import REAL, declare_all, declare_function, drawn_under, names_in, set_of
from .errors import CheckError
from .grammar import parse
from .laws import declare_joint, declare_random, is_new_density
from .nodes import Node, mentions, node, number, walk
from .scope import Draw, Family, Scope
from .statements import MATRIX_ORDERINGS, ORDERINGS, Statement
from .tokens import DOTS, Token, Tokens, find, spelled, split

_FLIPPED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}


def declare(statement: Statement, scope: Scope, constrains: bool) -> bool:
    """Record the statement if it is a declaration or, where that is allowed, a condition."""
    pattern, sides = statement.pattern, statement.sides
    if pattern[:1] == (r"\in",) and names_in(sides[0]):
        declare_all(sides[0], set_of(sides[1], scope), scope)
    elif pattern == (r"\to",) and find(sides[0], (":",)):
        declare_function(sides[0], sides[1], scope)
    elif pattern == (r"\sim",):
        return declare_random(sides[0], sides[1], scope, constrains)
    elif is_range(statement):
        braces = [Token("op", r"\{"), *sides[1], Token("op", r"\}")]
        declare_all(sides[0], set_of(braces, scope), scope)
    elif len(pattern) == 1 and pattern[0] in (">", r"\ge") and is_new_density(sides[0], scope):
        declare_joint(sides[0], None, scope)
    elif pattern and ORDERINGS.issuperset(pattern) and _bound(statement, scope, constrains):
        pass
    elif not constrains or not pattern:
        return False
    elif pattern[0] in MATRIX_ORDERINGS or pattern == ("=",):
        _declare_structure(statement, scope)
        if pattern == ("=",):
            scope.aside = statement
    elif ORDERINGS.union([r"\ne"]).issuperset(pattern):
        _add_conditions(statement, scope)
    return True


def is_range(statement: Statement) -> bool:
    """``n = 1, \\dots, N``"""
    if statement.pattern != ("=",) or not names_in(statement.sides[0]):
        return False
    return DOTS in map(spelled, split(statement.sides[1], (",",)))


def _bound(statement: Statement, scope: Scope, constrains: bool) -> bool:
    """``a, b > 0`` or ``0 < x < 1``: declare the new symbols, and narrow the known ones."""
    sides, pattern = statement.sides, statement.pattern

    def is_new(side: Tokens) -> bool:
        return any(name and not drawn_under(name, scope) for name in names_in(side))

    candidates = [
        at for at in (range(len(sides)) if len(sides) == 2 else (1,)) if names_in(sides[at])
    ]
    if len(sides) > 3 or not candidates:
        return False
    at = next((at for at in candidates if is_new(sides[at])), candidates[0])
    if not constrains and (not is_new(sides[at]) or _parses(sides[at], scope)):
        return False
    bounds = [(_FLIPPED[pattern[at - 1]], parse(sides[at - 1], scope))] if at else []
    bounds += [(pattern[at], parse(sides[at + 1], scope))] if at < len(pattern) else []
    names = names_in(sides[at])
    if None in names:
        declare_all(sides[at], Draw(REAL.domain, tuple(bounds)), scope)
        return True
    for name, tokens in zip(names, split(sides[at], (",",)), strict=True):
        assert name is not None
        key = drawn_under(name, scope)
        squared = spelled(name.sup or ()) == "2"
        if name.sup and not name.sup_is_label and not (squared and bounds == [(">", number(0))]):
            return False
        if key is None:
            if name.letter.bold:
                raise CheckError("give the shape of a bold symbol, as in \\in \\mathbb{R}_+^n")
            declare_all(tokens, Draw(REAL.domain, tuple(bounds)), scope)
        elif not _narrow(key, bounds, scope):
            return False
    return True


def _parses(tokens: Tokens, scope: Scope) -> bool:
    try:
        return parse(tokens, scope).op in ("symbol", "member", "entry", "power", "pi", "e")
    except CheckError:
        return False


def _narrow(key: str, bounds: list[tuple[str, Node]], scope: Scope) -> bool:
    draw = scope.families[key].meaning if key in scope.families else scope.symbols[key]
    if not isinstance(draw, Draw) or draw.domain.op not in ("real", "size", "integer"):
        return False
    for part in walk(tuple(bound for _, bound in bounds)):
        other = scope.symbols.get(part.args[0]) if part.op == "symbol" else None
        depends = isinstance(other, Draw) and mentions((other.domain, other.bounds), key)
        if (
            depends
            or isinstance(other, Node)
            or part == node("symbol", key)
            or part.op in ("member", "entry")
        ):
            return False
    _redraw(key, Draw(draw.domain, (*draw.bounds, *bounds)), scope)
    return True


def _redraw(key: str, draw: Draw, scope: Scope) -> None:
    if key in scope.families:
        scope.families[key] = replace(scope.families[key], meaning=draw)
    else:
        scope.symbols[key] = draw


def _add_conditions(statement: Statement, scope: Scope) -> None:
    sides = [parse(side, scope) for side in statement.sides]
    for condition in zip(sides, statement.pattern, sides[1:], strict=False):
        keys = {part.args[0] for part in walk(condition) if part.op in ("symbol", "member")}
        for key in keys:
            scope.conditions[key] = (*scope.conditions.get(key, ()), condition)


def _make_proportions(stem: str, scope: Scope) -> None:
    """The members of a family that sums to one are the entries of a point of the simplex."""
    family = scope.families[stem]
    if isinstance(family.meaning, Draw) and family.extent and family.extent[0] == number(1):
        whole = stem.replace("#", ":")
        scope.symbols[whole] = Draw(node("simplex", family.extent[1:]))
        entry = node("entry", node("symbol", whole), (node("symbol", "#"),))
        scope.families[stem] = Family(entry, ("#",), family.extent)


def _declare_structure(statement: Statement, scope: Scope) -> None:
    """``A \\succ 0``, ``A = A^T``, ``U^T U = I`` or ``\\sum_k \\mu_k = 1``; no other equality."""
    if statement.pattern == ("=",):
        left, right = (parse(side, scope) for side in statement.sides)
        trees = [left, right]
        summed = left.op == "over range" and left.args[0] == "sum" and right == number(1)
        if summed and left.args[-1].op == "member":
            _make_proportions(left.args[-1].args[0], scope)
    else:
        trees = [parse(part, scope) for part in split(statement.sides[0], (",",))]
    for key in {part.args[0] for part in walk(tuple(trees)) if part.op == "symbol"}:
        draw, matrix = scope.symbols.get(key), node("symbol", key)
        if not isinstance(draw, Draw) or draw.domain.op not in ("real", "symmetric"):
            continue
        shape, flipped = draw.domain.args[0], node("transpose", matrix)
        square = len(shape) == 2 and shape[0] == shape[1]
        grams = (node("product", flipped, matrix), node("product", matrix, flipped))
        if statement.pattern != ("=",):
            positive = (
                statement.pattern[0].startswith(r"\succ") and spelled(statement.sides[1]) in "0O"
            )
            kind = "definite" if square and positive and matrix in trees else ""
        elif square and {left, right} == {matrix, flipped}:
            kind = "symmetric"
        elif square and left in grams and right.op == "identity":
            kind = "orthogonal"
        else:
            kind = "simplex" if summed and left.args[-1].op == "entry" and len(shape) == 1 else ""
        if kind:
            _redraw(key, Draw(node(kind, shape)), scope)
