"""What stands in brackets or bars; roots, binomials, matrices and cases."""

import re

from ..diagnostics import limits
from ..diagnostics import messages as say
from ..documents.words import pattern
from ..tex.tokens import Token, Tokens, inside, span_of, spelled, split, trim
from . import tree
from .parser import Parser, prefix

# For each opening bar: what it makes, and the bars that can close it.
_BARS = {
    "|": ("bars", ("|", r"\rvert")),
    r"\lvert": ("bars", (r"\rvert", "|")),
    r"\mid": ("bars", (r"\mid", "|")),
    r"\|": ("norm", (r"\|", r"\rVert")),
    r"\lVert": ("norm", (r"\rVert", r"\|")),
    r"\lfloor": ("floor", (r"\rfloor",)),
    r"\lceil": ("ceil", (r"\rceil",)),
}
_OTHERWISE = re.compile(r"otherwise|else(?:where)?|o\.?w|sonst|sinon")
_PROBABILITIES = ("P", "p", "Pr", r"\mathbb{P}")
_AND = (r"\cap", r"\land", r"\wedge")
_BACKTRACKING_DEPTH = 12


@prefix("(", "[", r"\{", r"\langle")
def _bracket(parser: Parser, token: Token) -> tree.Node:
    parser.at -= 1
    is_of_events = spelled(parser.tokens[max(parser.at - 1, 0) : parser.at]) in _PROBABILITIES
    tokens = parser.group()
    if is_of_events:  # their intersection is written as a list
        tokens = [own._replace(text=",") if own.text in _AND else own for own in tokens]
    content = parser.listing(tokens)
    return tree.Bracket((token.text, parser.tokens[parser.at - 1].text), content)


@prefix(r"\sqrt")
def _root(parser: Parser, _: Token) -> tree.Node:
    degree, radicand = parser.group(), parser.group()
    return tree.Root(parser.parse(radicand), parser.parse(degree) if degree else None)


@prefix(r"\binom")
def _binomial(parser: Parser, _: Token) -> tree.Node:
    return tree.Binomial(parser.parse(parser.group()), parser.listing(parser.group()))


@prefix(*_BARS)
def _bars(parser: Parser, token: Token) -> tree.Node:
    """Two bars in a row are a norm if two also close them."""
    start, outer = parser.at, parser.closers
    doubled = token.text == "|" and parser.peek() == "|"
    kind, parser.closers = _BARS[token.text]
    if doubled:
        parser.take()
        content = parser.expression()
        doubled = spelled(parser.tokens[parser.at : parser.at + 2]) == "||"
        parser.at = parser.at + 1 if doubled else start
        if not doubled and parser.depth > _BACKTRACKING_DEPTH:
            raise say.TOO_DEEP(limit=limits.NESTING)
    if not doubled:
        content = parser.expression()
    if not parser.peek() or parser.take().text not in parser.closers:
        raise say.OPEN_BRACKET(token.span, bracket=token.text)
    parser.closers = outer
    return tree.Bars("norm" if doubled else kind, content)


def _grid(parser: Parser) -> list[list[Tokens]]:
    parser.at -= 1
    rows = [split(row, ("&",)) for row in split(parser.group(), (r"\\",)) if row]
    if not rows:
        raise say.INCOMPLETE()
    return rows


@prefix(r"\matrix")
def _matrix(parser: Parser, _: Token) -> tree.Node:
    return tree.Matrix(tuple(tree.Listing(tuple(map(parser.parse, row))) for row in _grid(parser)))


def _is_filler(token: Token) -> bool:
    text = token.text.strip(" ,")
    is_text = token.kind in ("prose", "word")
    return (
        text == "."
        or is_text
        and bool(pattern("condition").fullmatch(text) or _OTHERWISE.fullmatch(text))
    )


@prefix(r"\cases")
def _cases(parser: Parser, _: Token) -> tree.Node:
    cases = []
    for value, *rest in _grid(parser):
        test = trim([token for cell in rest for token in cell if not _is_filler(token)])
        conditions = tuple(
            parser.item(part) for part in split(inside(test) or test, (",",)) if part
        )
        cases.append(
            tree.Case(parser.parse(split(value, (",",))[0]), conditions, span=span_of(value))
        )
    return tree.Cases(tuple(cases))
