"""Limits and derivatives."""

from ..errors import CheckError
from ..nodes import Node, node
from ..scope import Draw, other_weight
from ..tokens import Token, Tokens, find, spelled, split, trim
from .brackets import fraction
from .names import as_name, group, read_scripts, single_letter
from .parser import Parser, prefix, rest_of_term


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
    return node("limit", variable, target, side, rest_of_term(parser, keys))


def _order(tokens: Tokens | None) -> int:
    text = "1" if tokens is None else spelled(tokens)
    if text not in ("1", "2", "3"):
        raise CheckError("derivatives are taken up to the third order")
    return int(text)


def _operand(parser: Parser, bound: tuple[str, ...] = ()) -> Node:
    """What an operator such as d/dx acts on: the rest of the term, up to an evaluation bar."""
    if parser.peek() == "-":
        raise CheckError("put what is differentiated in brackets")
    return rest_of_term(parser, bound)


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
    name = as_name(upper[end:])
    if name and name.key in parser.scope.functions and parser.peek() == "(":
        raise CheckError("(df/dx)(a) has two readings; write |_{x=a}, or put the factor first")
    binders = [parser.binder(part) for part in parts]
    keys = tuple(key for _, own in binders for key in own)
    body = parser.parse(upper[end:], keys) if trim(upper[end:]) else _operand(parser, keys)
    for variable, _ in binders:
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
    """For a bare nabla: the variable of the next nabla, or of the next function."""
    rest = parser.tokens[parser.at :]
    for at, token in enumerate(rest):
        name, end = read_scripts(rest, at + 1, token)
        if token.text == r"\nabla" and name.sub and (at == 0 or single_letter(name.sub)):
            return name.sub
        key = name._replace(sup=None, primes=0).key
        functions = parser.scope.functions.get(key) or parser.scope.functions.get(other_weight(key))
        if functions and len(functions[-1].parameters) == 1:
            called = spelled(rest[end : end + 1]) == "("
            argument = group(rest, end)[0] if called else functions[-1].parameters[0]
            if as_name(argument):
                return argument
            break
    raise CheckError("name the variable of the gradient, as in \\nabla_x")
