"""Sums and products."""

from ..errors import CheckError
from ..nodes import Node, node
from ..scope import Draw
from ..statements import RELATIONS
from ..tokens import Token, Tokens, find, spelled, split
from .names import as_name, read_scripts
from .parser import BIG_OPERATORS, Parser, prefix, rest_of_term
from .sets import read_set

PERMUTATION = "permutation "  # marks a bound letter that is applied to indices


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

    return rest_of_term(parser, keys, index, ends)


@prefix(r"\sum", r"\prod")
def _series(parser: Parser, token: Token) -> Node:
    operation = "sum" if token.text == r"\sum" else "product"
    scripts = parser.scripts(token)
    if not scripts.sub:
        raise CheckError(f"{token.text} needs an index")
    under, *extra = split(scripts.sub, (r"\\", ":", ";"))
    if (
        all(find(part, RELATIONS) for part in split(under, (",",)))
        and not find(under, (r"\le",))[1:]
    ):
        under, *more = split(under, (",",))
        extra += more
    relations = [under[at].text for at in find(under, RELATIONS)]
    sides = split(under, RELATIONS)
    variables = split(sides[0], (",",))
    if len(relations) > 1 and set(relations) <= {r"\le", "<"}:  # 1 <= i < j <= n
        variables = [variable for side in sides[1:-1] for variable in split(side, (",",))]
        extra += [under] if len(variables) == len(sides) - 2 else []
        scripts, sides, relations = scripts._replace(sup=sides[-1]), [(), sides[0]], ["="]
    elif relations == [r"\ge"] and spelled(sides[1]).isdigit():
        scripts, relations = scripts._replace(sup=scripts.sup or [Token("op", r"\infty")]), ["="]
    elif not relations and len(variables) == 1 and all(t.kind == "letter" for t in sides[0]):
        variables = [[letter] for letter in sides[0]]
    elif relations not in ([], ["="], [r"\in"]):
        extra.append(under)

    heads = [
        _series_head(parser, variable, relations, sides, scripts.sup) for variable in variables
    ]
    keys = tuple(key for _, own, _ in heads for key in own)
    index = not any(key.startswith(("*", PERMUTATION)) for key in keys)
    conditions = tuple(c for part in extra for c in parser.on((), keys, index).conditions(part))
    body = (
        rest_of_term(parser, keys, index)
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
        keys = (
            (name.key, PERMUTATION + name.key) if draw.domain.op == "permutation" else (name.key,)
        )
        return "over set", keys, (node("symbol", name.key), draw)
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
