"""Limits and derivatives, and the fractions that are not derivatives."""

from ..diagnostics import messages as say
from ..tex.tokens import Token, Tokens, find, span_of, spelled, split, trim
from . import tree
from .parser import Parser, prefix

_ARROWS = {r"\to": 0, r"\downarrow": 1, r"\searrow": 1, r"\uparrow": -1, r"\nearrow": -1}
_ORDERS = ("1", "2", "3")


def approach(parser: Parser, tokens: Tokens) -> tree.Approach:
    sides = split(tokens, _ARROWS)
    if len(sides) != 2:
        raise say.NO_APPROACH(span_of(tokens))
    side, target = _ARROWS[tokens[find(tokens, _ARROWS)[0]].text], sides[1]
    for ending, sign in (("^{+}", 1), ("^{-}", -1), ("+", 1), ("-", -1)):
        if spelled(target).endswith(ending):
            side, target = sign, target[: -len(ending)]
    return tree.Approach(parser.parse(sides[0]), parser.parse(target), side, span=span_of(tokens))


@prefix(r"\lim")
def _limit(parser: Parser, _: Token) -> tree.Node:
    return tree.Limit(approach(parser, parser.raw_scripts()[0] or ()), parser.operand())


def _order(tokens: Tokens | None) -> int:
    text = "1" if tokens is None else spelled(tokens)
    if text not in _ORDERS:
        raise say.HIGH_ORDER(span_of(tokens or ()))
    return int(text)


def _differentiated(parser: Parser) -> tree.Node:
    if parser.peek() == "-":
        raise say.SIGNED_OPERAND(parser.take().span)
    return parser.operand()


@prefix(r"\frac")
def _fraction(parser: Parser, _: Token) -> tree.Node:
    """Nobody writes a ratio as dy/dx, so that is a derivative even where d is also a size."""
    upper, lower = parser.group(), parser.group()
    sign = upper[0].text if upper and lower and upper[0].text == lower[0].text else ""
    is_leibniz = (
        sign == "d"
        and not lower[0].bold
        and [token.kind in ("letter", "space") for token in lower[1:2]] == [True]
        and not find(upper, ("+", "-")) + find(lower, ("+", "-"))
    )
    if sign != r"\partial" and not is_leibniz:
        return tree.Fraction(parser.parse(upper), parser.parse(lower))
    top = Parser(upper[1:], parser.depth)
    order, parts = _order(top.raw_scripts()[1]), split(lower, (sign,))[1:]
    if len(parts) == 1 and order > 1 and spelled(parts[0][-4:]) == f"^{{{order}}}":
        parts = [parts[0][:-4]] * order
    if len(parts) != order:
        raise say.ORDERS_DIFFER(span_of(lower))
    variables, body = tuple(map(parser.parse, parts)), trim(top.tokens[top.at :])
    if body:
        return tree.Derivative(variables, parser.parse(body), on_top=True)
    return tree.Derivative(variables, _differentiated(parser))


@prefix(r"\nabla", r"\partial")
def _gradient(parser: Parser, _: Token) -> tree.Node:
    sub, sup, _primes = parser.raw_scripts()
    return tree.Gradient(parser.parse(sub) if sub else None, _order(sup), _differentiated(parser))
