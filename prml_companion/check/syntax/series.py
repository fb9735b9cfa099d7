"""Sums and products over an index."""

import re

from ..diagnostics import Problem
from ..diagnostics import messages as say
from ..tex.tokens import Token, Tokens, closing, find, spelled, split
from ..tex.vocabulary import RELATIONS
from . import tree
from .parser import Parser, prefix

BIG_OPERATORS = (r"\sum", r"\prod", r"\int", r"\lim")
_ONE_INDEX = re.compile(r"_\{[ijknt]\}")
_UNDER_A_SIGN = (r"\sum_{", r"\prod_{")


@prefix(r"\sum", r"\prod")
def _series(parser: Parser, token: Token) -> tree.Node:
    sub, sup, _ = parser.raw_scripts()
    doubts: list[Problem] = []
    if not sub:
        doubts.append(say.NO_INDEX(token.span, operator=token.text))
        if not (sub := _first_index(parser.tokens[parser.at :])):
            raise doubts[0]
    indices, conditions = _indices(parser, sub, parser.parse(sup) if sup else None)
    if indices[0].low and not indices[0].high:
        doubts.append(say.NO_UPPER_LIMIT(indices[0].low.span))
    is_sum = token.text == r"\sum"
    letters = {index.variable.letter for index in indices if isinstance(index.variable, tree.Name)}
    is_negated = is_sum and parser.peek() == "-"
    start = parser.take().span if is_negated else token.span
    body = parser.operand() if is_sum else _product_body(parser, letters, doubts)
    body = tree.Negative(body, span=start.to(body.span)) if is_negated else body
    tests = tuple(map(parser.item, conditions))
    return tree.Series(is_sum, indices, tests, body, doubt=next(iter(doubts), None))


def _first_index(body: Tokens) -> Tokens:
    """The first subscript that is one of the usual letters alone."""
    starts = (at for at in range(len(body)) if _ONE_INDEX.fullmatch(spelled(body[at : at + 4])))
    return next((body[at + 2 : at + 3] for at in starts), ())


def _indices(
    parser: Parser, sub: Tokens, high: tree.Node | None
) -> tuple[tuple[tree.Index, ...], list[Tokens]]:
    """The variables under the sign, and the conditions on them."""
    under, *conditions = split(sub, (r"\\", ":", ";"))
    parts = split(under, (",",))
    if all(find(part, RELATIONS) for part in parts) and not find(under, (r"\le",))[1:]:
        under, conditions = parts[0], conditions + parts[1:]
    relations = [under[at].text for at in find(under, RELATIONS)]
    sides = split(under, RELATIONS)
    variables = split(sides[0], (",",))
    low: tree.Node | None = None
    within = None
    if len(relations) > 1 and set(relations) <= {r"\le", "<"}:  # 1 <= i < j <= n
        variables = [variable for side in sides[1:-1] for variable in split(side, (",",))]
        conditions += [under] if len(variables) == len(sides) - 2 else []
        low, high = parser.parse(sides[0]), parser.parse(sides[-1])
    elif relations == [r"\ge"] and spelled(sides[1]).isdigit():
        low, high = parser.parse(sides[1]), high or tree.Infinity()
    elif relations == ["="]:
        low = parser.parse(sides[1])
    elif relations == [r"\in"]:
        within = parser.parse(sides[1])
    elif relations:
        conditions.append(under)
    elif len(variables) == 1 and all(token.kind == "letter" for token in under):
        variables = [[letter] for letter in under]
    return tuple(tree.Index(parser.parse(v), low, high, within) for v in variables), conditions


def _product_body(parser: Parser, letters: set[str], doubts: list[Problem]) -> tree.Node:
    """A later factor without the index may belong to the product or stand outside it."""
    start = parser.at
    stops = find(parser.tokens[start:], ("+", "-", *parser.closers))
    tokens = parser.tokens[: start + stops[0]] if stops else parser.tokens
    uses = [at for at in range(start, len(tokens)) if tokens[at].text in letters]

    def ends(parser: Parser) -> bool:
        has_sign = parser.peek() in (r"\cdot", r"\times")
        at = parser.at + has_sign
        if not uses or at >= len(tokens) or not (has_sign or parser.starts_factor()):
            return False
        if tokens[at].text in BIG_OPERATORS:
            has_sub = spelled(tokens[at + 1 : at + 2]) == "_"
            own = tokens[at + 3 : closing(tokens, at + 2)] if has_sub else ()
            return uses[-1] < at or spelled(own[:1]) in letters
        following = next((use for use in uses if use >= at), None)
        is_over = following is None or spelled(tokens[following - 3 : following]) in _UNDER_A_SIGN
        doubts.extend([say.PRODUCT_END(tokens[at].span)] * is_over)
        return is_over

    return parser.operand(ends)
