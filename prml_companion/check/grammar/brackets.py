"""What stands in brackets or bars; fractions, roots, binomials, matrices and cases."""

from ..errors import CheckError, LimitError
from ..nodes import Node, fill_dots, node, number, walk
from ..tokens import DOTS, Token, Tokens, find, inside, spelled, split, trim
from .parser import BRACKETS, Parser, prefix

_BAR_PAIRS = {"|": ("|", r"\rvert"), r"\lvert": (r"\rvert", "|")}


_BAR_PAIRS |= {r"\|": (r"\|", r"\rVert"), r"\lVert": (r"\rVert", r"\|")}


_BAR_PAIRS |= {r"\mid": (r"\mid", "|")}


_BAR_PAIRS |= {r"\lfloor": (r"\rfloor", ""), r"\lceil": (r"\rceil", "")}


@prefix(*BRACKETS)
def _bracket(parser: Parser, token: Token) -> Node:
    parser.at -= 1
    content = parser.group()
    if parser.tokens[parser.at - 1].text != {"(": ")", "[": "]", r"\{": r"\}"}[token.text]:
        raise CheckError(f"a {token.text} is closed by {parser.tokens[parser.at - 1].text}")
    if find(content, (",",)):
        return node("matrix", parser.items(content))
    return parser.parse(content)


def fraction(parser: Parser, _: Token) -> Node:
    upper, lower = parser.group(), parser.group()
    return node("product", parser.parse(upper), node("reciprocal", parser.parse(lower)))


@prefix(r"\sqrt")
def _root(parser: Parser, _: Token) -> Node:
    degree, radicand = parser.group(), parser.group()
    exponent = node("reciprocal", parser.parse(degree) if degree else number(2))
    return node("power", parser.parse(radicand), exponent)


@prefix(r"\binom")
def _binomial(parser: Parser, _: Token) -> Node:
    upper, lower = parser.parse(parser.group()), parser.group()
    parts = parser.items(lower)
    if len(parts) == 1 and parts[0].op == "product" and find(lower, (DOTS,)):
        parts = parts[0].args
    several = len(parts) > 1 or parts[0].op == "run"
    return node("function", "multinomial" if several else "binomial", upper, *parts)


@prefix(r"\langle")
def _inner_product(parser: Parser, _: Token) -> Node:
    parser.at -= 1
    parts = parser.items(parser.group())
    if len(parts) == 1:
        return node("remembered", node("expectation", parts[0], (), ()))
    if len(parts) != 2:
        raise CheckError("angle brackets hold an expectation, or an inner product of two vectors")
    return node("product", node("transpose", parts[0]), parts[1])


@prefix(*_BAR_PAIRS)
def _bars(parser: Parser, token: Token) -> Node:
    start, outer = parser.at, parser.closers
    doubled = token.text == "|" and parser.peek() == "|"
    parser.closers = _BAR_PAIRS[token.text]
    try:
        if doubled:
            parser.take()
            inner = parser.expression()
            doubled = spelled(parser.tokens[parser.at : parser.at + 2]) == "||"
            parser.at = parser.at + 1 if doubled else start
            if not doubled and parser.depth > 12:
                raise LimitError("bars are nested too deep to tell which pair up")
        if not doubled:
            inner = parser.expression()
        if not parser.peek() or parser.take().text not in parser.closers:
            raise CheckError(f"a {token.text} is never closed")
    finally:
        parser.closers = outer
    if token.text in (r"\lfloor", r"\lceil"):
        return node("function", token.text[2:], inner)
    if token.text in ("|", r"\lvert", r"\mid") and not doubled:
        return node("bars", inner)
    scripts = parser.scripts(token)
    kind = spelled(scripts.sub or ())
    if kind not in ("", "1", "2", "F"):
        raise CheckError(f"the norm with subscript {kind} is not known")
    norm = node("function", {"1": "norm1", "2": "norm2"}.get(kind, "norm"), inner)
    return parser.scripted(norm, scripts._replace(sub=None))


def grid(tokens: Tokens) -> list[list[Tokens]]:
    """The cells of a matrix or of cases, row by row."""
    return [split(row, ("&",)) for row in split(tokens, (r"\\",)) if row]


@prefix(r"\matrix")
def _matrix(parser: Parser, _: Token) -> Node:
    parser.at -= 1
    rows = [
        [None if spelled(cell) == DOTS else parser.parse(cell) for cell in row]
        for row in grid(parser.group())
    ]
    if not rows:
        raise CheckError("a matrix is empty")
    if all(len(row) == 1 for row in rows):
        column = fill_dots([row[0] for row in rows])
        letters = [part.args[0] for part in walk(column) if part.op == "symbol"]
        whole = all(
            k in parser.indices or parser.scope.domain_of(k) in ("size", "integer") for k in letters
        )
        if len(column) == 2 and column[0].op in ("symbol", "sum") and letters and whole:
            raise CheckError(
                "a column of two counts has two readings; write \\binom for a coefficient"
            )
        return node("stack", *column)
    return node("matrix", *map(fill_dots, rows))


@prefix(r"\cases")
def _cases(parser: Parser, _: Token) -> Node:
    parser.at -= 1
    cases = []
    for value, *rest in grid(parser.group()):
        words = ("if", "for", "when", "otherwise", "else")
        test = [token for cell in rest for token in cell if token.text.strip(" ,") not in words]
        test = list(trim([token for token in test if token.text != "."]))
        test = list(inside(test) or test)
        test = test[:-1] if spelled(test[-1:]) == "," else test
        conditions = parser.conditions(test) if test else ()
        cases.append((parser.parse(split(value, (",",))[0]), conditions))
    if not cases:
        raise CheckError("there are no cases")
    return node("cases", *cases)
