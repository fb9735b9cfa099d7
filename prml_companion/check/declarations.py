"""Statements that say which set a symbol lies in, or put conditions on it."""

from dataclasses import replace

from .errors import CheckError
from .grammar import parse
from .grammar.arguments import as_call, bar_split
from .grammar.names import Name, as_name, read_scripts, single_letter
from .grammar.own_functions import DENSITY_HEADS
from .grammar.parser import Parser
from .grammar.sets import read_set
from .nodes import Node, mentions, node, number, walk
from .scope import Draw, Family, Formula, Function, Joint, Law, Scope, other_weight
from .statements import MATRIX_ORDERINGS, ORDERINGS, Statement
from .tokens import DOTS, Token, Tokens, find, inside, spelled, split

_FLIPPED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}
_REAL = Draw(node("real", ()))


def declare(statement: Statement, scope: Scope, constrains: bool) -> bool:
    """Record the statement if it is a declaration or, where that is allowed, a condition."""
    pattern, sides = statement.pattern, statement.sides
    if pattern[:1] == (r"\in",) and _names(sides[0]):
        _declare_all(sides[0], _set(sides[1], scope), scope)
    elif pattern == (r"\to",) and find(sides[0], (":",)):
        _declare_function(sides[0], sides[1], scope)
    elif pattern == (r"\sim",):
        return _declare_random(sides[0], sides[1], scope, constrains)
    elif pattern == ("=",) and DOTS in map(spelled, split(sides[1], (",",))) and _names(sides[0]):
        braces = [Token("op", r"\{"), *sides[1], Token("op", r"\}")]
        _declare_all(sides[0], _set(braces, scope), scope)
    elif len(pattern) == 1 and pattern[0] in (">", r"\ge") and _is_new_density(sides[0], scope):
        declare_joint(sides[0], None, scope)
    elif pattern and ORDERINGS.issuperset(pattern) and _bound(statement, scope, constrains):
        pass
    elif not constrains or not pattern:
        return False
    elif pattern[0] in MATRIX_ORDERINGS or pattern == ("=",):
        _declare_structure(statement, scope)
    elif ORDERINGS.union([r"\ne"]).issuperset(pattern):
        _add_conditions(statement, scope)
    return True


def size_of(tokens: Tokens, scope: Scope) -> Node:
    """Parse a size; a new letter in it, or one known only to be real, becomes a size."""
    at = 0
    while at < len(tokens):
        name, end = read_scripts(tokens, at + 1, tokens[at])
        if tokens[at].kind == "letter":
            key = name._replace(sup=None).key
            meaning = scope.symbols.get(key, _REAL)
            if isinstance(meaning, Draw) and meaning.domain == _REAL.domain:
                scope.symbols[key] = Draw(node("size", ()), meaning.bounds)
                scope.parsed.clear()
        at = end
    return parse(tokens, scope)


def _set(tokens: Tokens, scope: Scope) -> Draw:
    return read_set(tokens, lambda part: parse(part, scope), lambda part: size_of(part, scope))


def _names(tokens: Tokens) -> list[Name | None]:
    """A list of names, with None for dots; empty if it is anything else."""
    parts = split(inside(tokens, (r"\{",)) or tokens, (",",))
    names = [as_name(part) for part in parts]
    complete = all(name or spelled(part) == DOTS for name, part in zip(names, parts, strict=True))
    return names if complete else []


def _declare_all(tokens: Tokens, draw: Draw, scope: Scope) -> list[str]:
    """Declare each of a list of symbols and families. Returns their keys and stems."""
    names = _names(tokens)
    keys = []
    while None in names:
        at = names.index(None)
        first, last = [None, *names][at], [*names, None][at + 1]
        low, high = (next(name.stems(), None) if name else None for name in (first, last))
        if not low or not high or low[0] != high[0]:
            raise CheckError("write a family as x_1, \\dots, x_N")
        start = at - 1
        while start and (earlier := names[start - 1]) and next(earlier.stems(), [""])[0] == low[0]:
            start, low = start - 1, next(earlier.stems())
        keys.append(declare_family(low[0], draw, (low[1][0], high[1][0]), scope))
        del names[start : at + 2]
    for name in filter(None, names):
        squared = spelled(name.sup or ()) == "2"
        positive = Draw(draw.domain, ((">", number(0)),)) if squared else draw
        keys.append(declare_name(name._replace(sup=None) if squared else name, positive, scope))
    return keys


def declare_family(stem: str, draw: Draw, ends: tuple[Tokens, Tokens], scope: Scope) -> str:
    extent = size_of(ends[0], scope), size_of(ends[1], scope)
    scope.forget(stem)
    scope.families[stem] = Family(draw, extent=extent)
    return stem


def is_index(letter: str | None, scope: Scope) -> bool:
    return scope.domain_of(letter or "") == "integer"


def declare_name(
    name: Name, meaning: Draw | Node, scope: Scope, uses: frozenset[str] | None = None
) -> str:
    """Give a name its meaning; where its subscript can be an index, a whole family too.

    ``uses`` holds the letters of a definition: only those can be its indices.
    """
    stem, slots = next(name.stems(), ("", []))
    letters = tuple(filter(None, map(single_letter, slots)))
    indexed = (
        bool(slots)
        and len(set(letters)) == len(slots)
        and (uses is None or uses.issuperset(letters))
    )
    explicit = indexed and all(is_index(letter, scope) for letter in letters)
    earlier = scope.families.get(stem)
    if explicit or (indexed and (not earlier or _gives_way(earlier, letters, uses, scope))):
        bounds = dict(scope.symbols[letters[0]].bounds) if explicit else {}  # type: ignore[union-attr]
        ranged = len(letters) == 1 and uses is None and {r"\ge", r"\le"} <= set(bounds)
        extent = (bounds[r"\ge"], bounds[r"\le"]) if ranged else None
        if explicit or not earlier or not earlier.implicit or uses is not None:
            scope.forget(stem)
        scope.families[stem] = Family(
            meaning, letters, extent, implicit=uses is None and not explicit
        )
    scope.forget(name.key)
    if name.key not in DENSITY_HEADS:
        scope.functions.pop(name.key, None)
    if explicit:
        return stem
    scope.symbols[name.key] = meaning
    if slots:
        scope.special_members[stem] = {
            **scope.special_members.get(stem, {}),
            name.key: tuple(slots),
        }
    return name.key


def _gives_way(
    earlier: Family, letters: tuple[str, ...], uses: frozenset[str] | None, scope: Scope
) -> bool:
    """Whether x_n replaces a family, or is one more symbol beside it, as x_N would be."""
    if uses is None:
        return earlier.implicit
    return (
        earlier.implicit or earlier.indices == letters or not any(map(scope.symbols.get, letters))
    )


def _drawn_under(name: Name, scope: Scope) -> str | None:
    """The key or stem of the draw that a name is, or is an entry of."""
    name = name._replace(sup=None) if spelled(name.sup or ()) == "2" else name
    if name.key in scope.symbols:
        return name.key
    slots = next(name.stems(), ("", []))[1]
    if (
        not slots
        or not all(map(single_letter, slots))
        or scope.domain_of(spelled(slots[0])) == "size"
    ):
        return None
    whole = name._replace(sub=None).key
    for key in (next(name.stems())[0], other_weight(whole), whole):
        family, meaning = scope.families.get(key), scope.symbols.get(key)
        if (family and not family.implicit) or (
            isinstance(meaning, Draw) and meaning.domain.args[0]
        ):
            return key
    return None


def _bound(statement: Statement, scope: Scope, constrains: bool) -> bool:
    """``a, b > 0`` or ``0 < x < 1``: declare the new symbols, and narrow the known ones."""
    sides, pattern = statement.sides, statement.pattern

    def is_new(side: Tokens) -> bool:
        return any(name and not _drawn_under(name, scope) for name in _names(side))

    candidates = [
        at for at in (range(len(sides)) if len(sides) == 2 else (1,)) if _names(sides[at])
    ]
    if len(sides) > 3 or not candidates:
        return False
    at = next((at for at in candidates if is_new(sides[at])), candidates[0])
    if not constrains and (not is_new(sides[at]) or _parses(sides[at], scope)):
        return False
    bounds = [(_FLIPPED[pattern[at - 1]], parse(sides[at - 1], scope))] if at else []
    bounds += [(pattern[at], parse(sides[at + 1], scope))] if at < len(pattern) else []
    names = _names(sides[at])
    if None in names:
        _declare_all(sides[at], Draw(_REAL.domain, tuple(bounds)), scope)
        return True
    for name, tokens in zip(names, split(sides[at], (",",)), strict=True):
        assert name is not None
        key = _drawn_under(name, scope)
        squared = spelled(name.sup or ()) == "2"
        if name.sup and not name.sup_is_label and not (squared and bounds == [(">", number(0))]):
            return False
        if key is None:
            if name.letter.bold:
                raise CheckError("give the shape of a bold symbol, as in \\in \\mathbb{R}_+^n")
            _declare_all(tokens, Draw(_REAL.domain, tuple(bounds)), scope)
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


def _declare_structure(statement: Statement, scope: Scope) -> None:
    """``A \\succ 0``, ``A = A^T``, ``U^T U = I`` and ``\\sum_k \\mu_k = 1``. Other equalities say nothing."""
    if statement.pattern == ("=",):
        left, right = (parse(side, scope) for side in statement.sides)
        trees = [left, right]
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
            summed = (
                left.op == "over range" and left.args[0] == "sum" and left.args[-1].op == "entry"
            )
            kind = "simplex" if summed and len(shape) == 1 and right == number(1) else ""
        if kind:
            _redraw(key, Draw(node(kind, shape)), scope)


def _declare_function(left: Tokens, codomain: Tokens, scope: Scope) -> None:
    """``f : A \\to B`` makes f an arbitrary smooth function."""
    heads, domain = split(left, (":",))[:2]
    parameters = tuple([Token("letter", f"#{k}")] for k in range(len(split(domain, (r"\times",)))))
    arguments = [node("symbol", parameter[0].text) for parameter in parameters]
    for name in filter(None, _names(heads)):
        body = node("arbitrary", name.key, _set(codomain, scope), *arguments)
        scope.forget(name.key)
        scope.functions[name.key] = (Function(parameters, len(parameters), body),)


def add_function(key: str, function: Function, scope: Scope) -> None:
    """A density joins the others of its name; any other function replaces them."""

    def signature(other: Function) -> tuple[int, list[str]]:
        return other.before_bar, list(map(spelled, other.parameters))

    overloaded = key in DENSITY_HEADS or function.before_bar < len(function.parameters)
    earlier = scope.functions.get(key, ()) if overloaded else ()
    scope.functions[key] = (*(f for f in earlier if signature(f) != signature(function)), function)
    scope.parsed.clear()


def _declare_random(left: Tokens, law: Tokens, scope: Scope, constrains: bool) -> bool:
    """``x \\sim N(m, v)``, also for families and for ``x | z``."""
    own, given = bar_split(left)
    listed = [token for part in own for token in (Token("op", ","), *part)][1:]
    names = _names(listed)
    call = as_call(law)
    if not names or not call:
        return False
    if not constrains and any(
        name and isinstance(scope.symbols.get(name.key), Node) for name in names
    ):
        return False  # a claim about a defined symbol
    density = node("formula", Formula(law))
    if call[0].key in scope.functions or call[0].key in DENSITY_HEADS:
        for name in filter(None, names):
            scope.laws[_drawn_under(name, scope) or name.key] = Law(density)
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
    for key in _declare_all(listed, Draw(node("support", density)), scope):
        indices = scope.families[key].indices if key in scope.families else ()
        scope.laws[key] = Law(density, indices[0] if indices else None)
    if None not in names:
        for part in own:
            body = node("density at", density, node("formula", Formula(part)))
            add_function("p", Function((part, *given), 1, body), scope)
    return True


def _is_new_density(tokens: Tokens, scope: Scope) -> bool:
    call = as_call(tokens)
    if not call or call[0].key not in (*DENSITY_HEADS, "q") or bar_split(call[1])[1]:
        return False
    defined = [tuple(map(spelled, f.parameters)) for f in scope.functions.get(call[0].key, ())]
    return tuple(map(spelled, bar_split(call[1])[0])) not in defined and bool(_names(call[1]))


def declare_joint(tokens: Tokens, factors: Tokens | None, scope: Scope) -> None:
    """An arbitrary density of the variables in ``p(x, y_{1:T})``."""
    call = as_call(tokens)
    assert call is not None
    names, parts = _names(call[1]), split(call[1], (",",))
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
                draw = known.meaning if known and isinstance(known.meaning, Draw) else _REAL
                declare_family(stem, draw, (ends[0], last or ()), scope)
        elif not isinstance(scope.symbols.get(name.key), Draw) and not _is_member(parts[at], scope):
            declare_name(name, _REAL, scope)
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
