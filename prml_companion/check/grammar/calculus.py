"""Sums, products, integrals, limits and derivatives."""

from ..errors import CheckError
from ..nodes import Node, node
from ..scope import Draw, other_weight
from ..statements import RELATIONS
from ..tokens import Token, Tokens, closing, find, spelled, split, top_level, trim
from .names import as_name, read_scripts, single_letter
from .parser import BIG_OPERATORS, Parser, fraction, prefix
from .sets import read_set


def _rest_of_term(parser: Parser, bound: tuple[str, ...], index: bool = False) -> Node:
    inner = parser.on(parser.tokens, bound, index)
    inner.at, inner.closers = parser.at, parser.closers
    body = inner.term()
    parser.at = inner.at
    return body


def _product_body(parser: Parser, keys: tuple[str, ...], index: bool) -> Node:
    """A later factor without the index may belong to the product or stand outside it."""
    letters = {key.lstrip("*").rstrip("'") for key in keys}
    start = parser.at

    def ends(inner: Parser) -> bool:
        text = inner.peek()
        if not inner.starts_factor() and text not in (r"\cdot", r"\times"):
            return False
        rest = inner.tokens[inner.at + (text in (r"\cdot", r"\times")) :]
        rest = rest[: min([*find(rest, ("+", "-", *inner.closers)), len(rest)])]
        if spelled(rest[:1]) in BIG_OPERATORS:
            own = read_scripts(rest, 1, rest[0])[0].sub or ()
            used = any(token.text in letters for token in rest)
            return not used or spelled(own[:1]) in letters
        seen = any(token.text in letters for token in inner.tokens[start : inner.at])
        if letters and seen and not any(token.text in letters for token in rest):
            raise CheckError("it is unclear where a product ends; put it in brackets")
        return False

    inner = parser.on(parser.tokens, keys, index)
    inner.at, inner.closers = parser.at, parser.closers
    body = inner.term(ends)
    parser.at = inner.at
    return body


@prefix(r"\sum", r"\prod")
def _series(parser: Parser, token: Token) -> Node:
    operation = "sum" if token.text == r"\sum" else "product"
    scripts = parser.scripts(token)
    if not scripts.sub:
        raise CheckError(f"{token.text} needs an index")
    under, *extra = split(scripts.sub, (r"\\", ":", ";"))
    if len(find(under, RELATIONS)) > 1:
        under, *more = split(under, (",",))
        extra += more
    relations = [under[at].text for at in find(under, RELATIONS)]
    sides = split(under, RELATIONS)
    if relations == [r"\le", r"\le"]:
        scripts = scripts._replace(sup=sides[2])
        sides, relations = [sides[1], sides[0]], ["="]
    variables = split(sides[0], (",",))
    if not relations and len(variables) == 1 and all(t.kind == "letter" for t in sides[0]):
        variables = [[letter] for letter in sides[0]]
    if relations not in ([], ["="], [r"\in"]):
        extra.append(under)

    heads = [
        _series_head(parser, variable, relations, sides, scripts.sup) for variable in variables
    ]
    keys = tuple(key for _, own, _ in heads for key in own)
    index = all(not key.startswith("*") for key in keys)
    conditions = tuple(c for part in extra for c in parser.on((), keys, index).conditions(part))
    body = (
        _rest_of_term(parser, keys, index)
        if operation == "sum"
        else _product_body(parser, keys, index)
    )
    for op, _, args in reversed(heads):
        if op == "integral" and operation == "sum" and not conditions:
            body = node(op, args[0], None, body)
        else:
            body = node("over set" if op == "integral" else op, operation, *args, conditions, body)
        conditions = ()
    return body


def _series_head(
    parser: Parser,
    variable: Tokens,
    relations: list[str],
    sides: list[Tokens],
    upper: Tokens | None,
) -> tuple[str, tuple[str, ...], tuple[object, ...]]:
    """The kind of sum over one variable, the keys that it binds, and its arguments."""
    name = as_name(variable)
    if name is None:
        raise CheckError(f"cannot read the index {spelled(variable)}")
    if relations == [r"\in"]:
        draw = read_set(sides[1], parser.parse, parser.parse)
        return "over set", (name.key,), (node("symbol", name.key), draw)
    if relations == ["="]:
        if upper is None:
            raise CheckError("a sum or product that has a lower limit needs an upper one")
        return "over range", (name.key,), (name.key, (parser.parse(sides[1]), parser.parse(upper)))
    if upper is not None:
        ends = parser.parse([Token("number", "1")]), parser.parse(upper)
        return "over range", (name.key,), (name.key, ends)
    scope = parser.scope
    if name.sub is not None or name.letter.bold or parser.known(name.key):
        target, _ = parser.binder(variable)
        key = target.args[0]
        family = scope.families.get(key) if isinstance(key, str) else None
        meaning = family.meaning if family else scope.symbols.get(key)
        finite = isinstance(meaning, Draw) and meaning.domain.op in ("integer", "listed", "support")
        if finite or (scope.joint and key in scope.joint.names):
            return "integral", (key,) if target.op == "symbol" else (), (target, meaning)
    return "over range", (name.key,), (name.key, None)


def _differential(parser: Parser, tokens: Tokens, at: int) -> tuple[Tokens, int] | None:
    """If a differential starts at ``at``: its variable, and the position after it."""
    if (
        at + 1 >= len(tokens)
        or tokens[at].text != "d"
        or (tokens[at].bold and not tokens[at].upright)
    ):
        return None
    start = at + 1
    if tokens[start].text == "^":  # d^D x
        start = closing(tokens, start + 1) + 1
    while start < len(tokens) and tokens[start].kind == "space":
        start += 1
    if start == len(tokens) or tokens[start].kind != "letter":
        return None
    end = read_scripts(tokens, start + 1, tokens[start])[1]
    apart = at > 0 and tokens[at - 1].kind == "space"
    last = end == len(tokens) or tokens[end].kind != "letter" or tokens[end].text == "d"
    if tokens[at].upright or not parser.known("d") or ((apart or last) and start == at + 1):
        return tokens[start:end], end
    return None


def _lift_differential(parser: Parser, tokens: Tokens) -> Tokens:
    """Rewrite ``\\frac{f dx}{g}`` as ``\\frac{f}{g} dx``."""
    for at in find(tokens, (r"\frac",)):
        end = closing(tokens, at + 1)
        upper, after = tokens[at + 2 : end], closing(tokens, end + 1) + 1
        is_derivative = spelled(tokens[end + 2 : end + 3]) == "d"
        for start, _ in top_level(upper):
            found = _differential(parser, upper, start)
            if (
                found
                and found[1] == len(upper)
                and not is_derivative
                and not find(upper, (r"\int",))
            ):
                kept = trim(upper[:start]) or [Token("number", "1")]
                return [
                    *tokens[: at + 2],
                    *kept,
                    *tokens[end:after],
                    *upper[start:],
                    *tokens[after:],
                ]
    return tokens


@prefix(r"\int")
def _integral(parser: Parser, token: Token) -> Node:
    scripts = parser.scripts(token)
    if parser.peek() == r"\dots":  # a row of integral signs
        parser.take(), parser.take()
    tokens = parser.tokens = [
        *parser.tokens[: parser.at],
        *_lift_differential(parser, parser.tokens[parser.at :]),
    ]
    rest, waiting, skip = tokens[parser.at :], 0, 0
    for start, current in top_level(rest):
        waiting += current.text == r"\int"
        if start >= skip and (found := _differential(parser, rest, start)):
            if not waiting:
                break
            waiting, skip = waiting - 1, found[1]
    else:
        raise CheckError("an integral lacks its differential")
    variables: list[Tokens] = []
    while found:
        variables.append(found[0])
        end = following = found[1]
        while following < len(rest) and rest[following].kind == "space":
            following += 1
        found = _differential(parser, rest, following)
    binders = [parser.binder(variable) for variable in variables]
    keys = tuple(key for _, own in binders for key in own)
    integrand = trim(rest[:start])
    parser.at += end
    if integrand:
        body = parser.parse(integrand, keys)
    else:
        body = (
            _rest_of_term(parser, keys)
            if parser.starts_factor()
            else parser.parse([Token("number", "1")])
        )
    region: object = None
    if scripts.sub and scripts.sup:
        region = parser.parse(split(scripts.sub, ("=",))[-1]), parser.parse(scripts.sup)
    elif scripts.sub and spelled(scripts.sub) not in (r"\Delta", *map(spelled, variables)):
        region = read_set(scripts.sub, parser.parse, parser.parse)
        if len(variables) > 1:
            region = Draw(node(region.domain.op, ()), region.bounds)
    for variable, _ in binders:
        body = node("integral", variable, region, body)
    return node("remembered", body)


def limit_of(parser: Parser, approach: Tokens) -> tuple[Node, tuple[str, ...], Node, int]:
    """Read ``x \\to a^+``: the variable, the keys that it binds, the target and the side."""
    arrows = {r"\to": 0, r"\downarrow": 1, r"\searrow": 1, r"\uparrow": -1, r"\nearrow": -1}
    sides = split(approach, arrows)
    if len(sides) != 2:
        raise CheckError("a limit needs a subscript such as x \\to 0")
    side, target = arrows[approach[find(approach, arrows)[0]].text], sides[1]
    for ending, sign in (("^{+}", 1), ("^{-}", -1), ("+", 1), ("-", -1)):
        if spelled(target).endswith(ending):
            side, target = sign, target[: -len(ending)]
    variable, keys = parser.binder(sides[0])
    meaning = parser.scope.symbols.get(variable.args[0]) if variable.op == "symbol" else None
    end = parser.parse(target)
    if isinstance(meaning, Draw):  # a declared variable approaches from within its range
        for relation, bound in meaning.bounds:
            side = side or (bound == end) * (1 if relation in (">", r"\ge") else -1)
    return variable, keys, end, side or int(variable.op == "power")


@prefix(r"\lim")
def _limit(parser: Parser, token: Token) -> Node:
    variable, keys, target, side = limit_of(parser, parser.scripts(token).sub or ())
    return node("limit", variable, target, side, _rest_of_term(parser, keys))


def _order(tokens: Tokens | None) -> int:
    text = "1" if tokens is None else spelled(tokens)
    if text not in ("1", "2", "3"):
        raise CheckError("derivatives are taken up to the third order")
    return int(text)


def _operand(parser: Parser) -> Node:
    """What an operator such as d/dx acts on: the rest of the term, up to an evaluation bar."""
    if parser.peek() == "-":
        raise CheckError("put what is differentiated in brackets")
    return parser.term(lambda inner: inner.peek() in ("|", r"\rvert") and not inner.starts_factor())


@prefix(r"\frac")
def _fraction_or_derivative(parser: Parser, token: Token) -> Node:
    start = parser.at
    upper, lower = parser.group(), parser.group()
    sign = upper[0].text if upper and lower and upper[0].text == lower[0].text else ""
    leibniz = sign == "d" and len(lower) > 1 and lower[1].kind in ("letter", "space")
    leibniz = (
        leibniz
        and not lower[0].bold
        and (lower[0].upright or not parser.known("d") or len(upper) == 1)
    )
    if sign != r"\partial" and not leibniz:
        parser.at = start
        return fraction(parser, token)
    scripts, end = read_scripts(upper, 1, upper[0])
    order, parts = _order(scripts.sup), split(lower, (sign,))[1:]
    if len(parts) == 1 and order > 1:
        if spelled(parts[0][-4:]) != f"^{{{order}}}":
            raise CheckError("the orders above and below a derivative differ")
        parts = [parts[0][:-4]] * order
    if len(parts) != order:
        raise CheckError("the orders above and below a derivative differ")
    variables = [parser.parse(part) for part in parts]
    body = parser.parse(upper[end:]) if trim(upper[end:]) else _operand(parser)
    for variable in variables:
        body = node("derivative", body, variable)
    return body


@prefix(r"\nabla", r"\partial")
def _gradient(parser: Parser, token: Token) -> Node:
    scripts = parser.scripts(token)
    order, variable = _order(scripts.sup), scripts.sub
    if variable is None:
        variable = _implied_variable(parser)
    target = parser.parse(variable)
    body = _operand(parser)
    for _ in range(order):
        body = node("derivative", body, target)
    return body


def _implied_variable(parser: Parser) -> Tokens:
    """For a bare nabla: the variable of the next nabla, or of the first function of one variable."""
    rest = parser.tokens[parser.at :]
    for at, token in enumerate(rest):
        name, _ = read_scripts(rest, at + 1, token)
        if token.text == r"\nabla" and name.sub and (at == 0 or single_letter(name.sub)):
            return name.sub
        key = name._replace(sup=None, primes=0).key
        functions = parser.scope.functions.get(key) or parser.scope.functions.get(other_weight(key))
        if functions and len(functions[-1].parameters) == 1:
            return functions[-1].parameters[0]
    raise CheckError("name the variable of the gradient, as in \\nabla_x")
