"""Integrals and their differentials."""

from collections.abc import Iterator

from ..diagnostics import messages as say
from ..tex.tokens import DOTS, Token, Tokens, closing, find, spelled, top_level, trim
from . import tree
from .parser import Parser, prefix


def _differential(tokens: Tokens, at: int) -> tuple[Tokens, int] | None:
    """If a differential may start at ``at``: its variable, and the position after it."""
    if at + 1 >= len(tokens) or tokens[at].text != "d" or tokens[at].bold > tokens[at].upright:
        return None
    rest = Parser(tokens)
    rest.at = closing(tokens, at + 2) + 1 if tokens[at + 1].text == "^" else at + 1  # d^D x
    is_last = rest.peek() in ("(", "[") and closing(tokens, rest.at) == len(trim(tokens)) - 1
    if is_last and tokens[at].upright:  # of an expression
        return tokens[rest.at :], len(tokens)
    if not rest.peek() or tokens[rest.at].kind != "letter":
        return None
    start = rest.at
    rest.take()
    rest.raw_scripts()
    return tokens[start : rest.at], rest.at


def _looks_like_one(tokens: Tokens, at: int, end: int) -> bool:
    """An italic d may also be a factor. A differential is set apart, or ends the integrand."""
    apart = at > 0 and tokens[at - 1].kind == "space"
    last = end == len(tokens) or tokens[end].kind != "letter" or tokens[end].text == "d"
    return tokens[at].upright or ((apart or last) and tokens[at + 1].kind == "letter")


def _own_differentials(tokens: Tokens, surely: bool) -> Iterator[int]:
    """Where differentials start that belong to no later integral sign."""
    waiting, skip = 0, 0
    for at, token in top_level(tokens):
        waiting += token.text == r"\int"
        found = _differential(tokens, at) if at >= skip else None
        if found and (not surely or _looks_like_one(tokens, at, found[1])):
            if not waiting:
                yield at
            waiting, skip = max(waiting - 1, 0), found[1]


def _lift_differential(tokens: Tokens) -> Tokens:
    r"""Rewrite ``\frac{f dx}{g}`` as ``\frac{f}{g} dx``."""
    for at in find(tokens, (r"\frac",)):
        end = closing(tokens, at + 1)
        upper, after = tokens[at + 2 : end], closing(tokens, end + 1) + 1
        if spelled(tokens[end + 2 : end + 3]) == "d" or find(upper, (r"\int",)):
            continue
        for start, _ in top_level(upper):
            found = _differential(upper, start)
            if found and found[1] == len(upper):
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
def _integral(parser: Parser, token: Token) -> tree.Node:
    scripts = parser.scripts()
    if parser.peek() == DOTS:  # a row of integral signs
        parser.take(), parser.take()
    rest = _lift_differential(parser.tokens[parser.at :])
    parser.tokens = [*parser.tokens[: parser.at], *rest]
    starts = (at for surely in (True, False) for at in _own_differentials(rest, surely))
    if (start := next(starts, None)) is None:
        raise say.NO_DIFFERENTIAL(token.span)
    variables, end, following = [], start, start
    while found := _differential(rest, following):
        variables.append(parser.parse(found[0]))
        end = following = found[1]
        while following < len(rest) and rest[following].kind == "space":
            following += 1
    parser.at += end
    if integrand := trim(rest[:start]):
        body = parser.parse(integrand)
    else:
        body = parser.operand() if parser.starts_factor() else tree.Number("1")
    return tree.Integral(tuple(variables), scripts.sub, scripts.sup, body)
