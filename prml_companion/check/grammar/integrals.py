"""Integrals and their differentials."""

from ..errors import CheckError
from ..nodes import Node, node
from ..scope import Draw
from ..tokens import Token, Tokens, closing, find, spelled, split, top_level, trim
from .names import read_scripts
from .parser import Parser, prefix, rest_of_term
from .sets import read_set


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
            rest_of_term(parser, keys)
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
