"""Names that take arguments: a note's own functions, expectations, densities and built-ins."""

from collections.abc import Callable

from ..errors import CheckError
from ..nodes import Node, difference, node
from ..numerics.densities import DENSITIES
from ..numerics.functions import ALIASES, FUNCTIONS
from ..scope import other_weight
from ..tokens import Token, Tokens, closing, find, spelled, split
from .arguments import bar_split
from .names import Name, as_name, read_scripts
from .own_functions import own_call
from .parser import BIG_OPERATORS, BRACKETS, CALLS, Parser, product
from .series import PERMUTATION

_SPECIAL = {
    r"\Gamma": "gamma",
    r"\psi": "digamma",
    r"\Phi": "normalcdf",
    "B": "betafunction",
    r"\Re": "re",
    r"\Im": "im",
}
_MOMENTS = {r"\mathbb{E}": "mean", "E": "mean", "var": "var", r"\mathbb{V}": "var", "cov": "cov"}
_ARGUMENT = node("symbol", "#argument")


def _call(function: Callable[[Parser, Name], Node | None]) -> None:
    CALLS.append(function)


def _finish(parser: Parser, name: Name, tree: Node) -> Node:
    return parser.scripted(tree, name._replace(sub=None, primes=0))


def _primed(name: Name, argument: Node, body: Node) -> Node:
    """The derivative that the primes ask for, of a body in ``_ARGUMENT``."""
    for _ in range(name.primes):
        body = node("derivative", body, _ARGUMENT)
    return node("with", body, ((_ARGUMENT, argument),))


@_call
def _own_function(parser: Parser, name: Name) -> Node | None:
    if parser.peek() not in ("(", "["):
        return None
    if name.sup and parser.known(name.base):
        return None
    start = parser.at
    arguments = parser.group()
    if PERMUTATION + name.key in parser.bound:
        return node("entry", node("symbol", name.key), (parser.parse(arguments),))
    plain = parser.scope.functions.get(name._replace(sup=None).key, ())
    if (
        spelled(name.sup or ()) == "-1"
        and len(plain) == 1
        and len(plain[0].parameters) == 1
        and not name.letter.bold
    ):
        variable = parser.binder(plain[0].parameters[0])[0]
        return node("inverse function", variable, plain[0].body, parser.parse(arguments))
    for reading in name.readings():
        derivatives = name._replace(primes=name.primes - reading.primes)
        stand_in = [Token("letter", _ARGUMENT.args[0])]
        inner = parser.on((), _ARGUMENT.args)
        if tree := own_call(inner, reading, stand_in if derivatives.primes else arguments):
            if derivatives.primes:
                tree = _primed(derivatives, parser.parse(arguments), tree)
            return tree if reading.sup is not None else _finish(parser, name, tree)
    parser.at = start
    return None


@_call
def _moment(parser: Parser, name: Name) -> Node | None:
    text = name.letter.text
    kind = _MOMENTS.get(text.lower() if name.letter.kind == "word" else text)
    if not kind or (parser.known(name.base) and not name.letter.upright):
        return None
    if parser.peek() not in BRACKETS:
        if kind != "mean" or name.sub or not parser.scope.laws or not parser.starts_factor():
            return None
        return node("remembered", node("expectation", _bare_argument(parser), (), ()))
    values, given = bar_split(parser.group())
    weight, keys = _weight(parser, name.sub or ())
    terms = [parser.parse(value, keys) for value in values]
    if len(terms) not in ((1, 2) if kind == "cov" else (1,)):
        raise CheckError(f"{text} cannot take {len(terms)} arguments")
    labels = [key for key in parser.scope.laws if key not in parser.scope.families]
    conditions = parser.on((), labels).listed(given)
    over = () if weight else _random_names(parser, name.sub or ())

    def mean(body: Node) -> Node:
        if weight:
            return node("integral", weight[0], None, product([weight[1], body]))
        return node("remembered", node("expectation", body, over, conditions))

    if kind == "mean":
        return _finish(parser, name, mean(terms[0]))
    left, right = (difference(term, mean(term)) for term in (terms[0], terms[-1]))
    return _finish(parser, name, mean(node("product", left, node("transpose", right))))


def _weight(parser: Parser, sub: Tokens) -> tuple[tuple[Node, Node] | None, tuple[str, ...]]:
    """The variable and density in a subscript such as ``q``, ``q(x)`` or ``x \\sim N(0, 1)``."""
    if find(sub, (r"\sim",)):
        point, law = split(sub, (r"\sim",))[:2]
    elif sub and sub[-1].text == ")" and sub[0].kind in ("letter", "word"):
        opening = read_scripts(sub, 1, sub[0])[1]
        point, law = bar_split(sub[opening + 1 : closing(sub, opening)])[0][0], sub
    elif (
        len(own := parser.scope.functions.get(spelled(sub), ())) == 1
        and len(own[0].parameters) == 1
    ):
        variable, keys = parser.binder(own[0].parameters[0])
        return (variable, own[0].body), keys
    else:
        return None, ()
    variable, keys = parser.binder(point)
    density = parser.parse(law, keys)
    if density.op == "density":
        density = node("density", density.args[0], variable, density.args[2])
    return (variable, density), keys


def _random_names(parser: Parser, sub: Tokens) -> tuple[str, ...]:
    scope = parser.scope
    random = {*scope.laws, *(scope.joint.names if scope.joint else ())}
    found: list[str] = []
    for part in split(split(sub, ("|", r"\mid"))[0], (",",)) if sub else ():
        name = as_name(part)
        keys = [name.key, *(stem for stem, _ in name.stems())] if name else []
        own = [key for key in (*keys, *map(other_weight, keys)) if key in random]
        if not own:
            raise CheckError(f"the subscript {spelled(part)} does not name a random variable")
        found += own
    return tuple(found)


@_call
def _standard_density(parser: Parser, name: Name) -> Node | None:
    density = DENSITIES.get(name.letter.text)
    if not density or parser.peek() not in BRACKETS or name.letter.bold or name.sub:
        return None
    start = parser.at
    points, parameters = bar_split(parser.group())
    if len(name.letter.text) == 1 and len(points) + len(parameters) < 2:
        parser.at = start  # N(N - 1)
        return None
    if not parameters:
        points, parameters = points[: -density.arity], points[-density.arity :]
    if len(parameters) != density.arity:
        raise CheckError(f"{name.letter.text} takes {density.arity} parameters")
    point = None
    if points:
        items = parser.listed(points)
        point = items[0] if len(points) == 1 else node("stack", *items)
    return _finish(
        parser, name, node("density", density, point, tuple(map(parser.parse, parameters)))
    )


def _function_name(parser: Parser, name: Name) -> str | None:
    text = name.letter.text
    if name.letter.kind == "word":
        word = ALIASES.get(text.lower(), text.lower())
        return word if word in FUNCTIONS and not parser.known(name.base) else None
    if (
        name.letter.bold
        or parser.peek() not in BRACKETS
        or parser.known(name._replace(sup=None, primes=0).key)
    ):
        return None
    if text == "I" and f"bessel{spelled(name.sub or ())}" in FUNCTIONS:
        return f"bessel{spelled(name.sub or ())}"
    if text == "B" and not find(
        parser.tokens[parser.at + 1 : closing(parser.tokens, parser.at)], (",",)
    ):
        return None
    return _SPECIAL.get(text) if name.sub is None else None


@_call
def _built_in_function(parser: Parser, name: Name) -> Node | None:
    function = _function_name(parser, name)
    if function is None:
        return None
    if name.letter.kind == "word" and name.sub and function != "ln":
        raise CheckError(f"{name.letter.text} with a subscript cannot be read")
    if spelled(name.sup or ()) == "-1":
        function, name = "arc" + function, name._replace(sup=None)
        if function not in FUNCTIONS:
            raise CheckError(f"the inverse of {name.letter.text} is not known")
    if parser.peek() in BRACKETS:
        arguments = parser.items(parser.group())
        if function == "ln" and parser.peek() == "^":
            raise CheckError("ln(x)^a has two readings; add brackets")
    else:
        arguments = (_bare_argument(parser),)
    if name.primes:
        tree = _primed(name, arguments[0], node("function", function, _ARGUMENT))
    else:
        tree = node("function", function, *arguments)
    if function == "ln" and name.sub:
        tree = product([tree, node("reciprocal", node("function", "ln", parser.parse(name.sub)))])
    return _finish(parser, name, tree)


def _bare_argument(parser: Parser) -> Node:
    """It ends at a space command, a fraction, a sign or the next function."""
    minus = parser.peek() == "-" and parser.take()

    def ends(inner: Parser) -> bool:
        if inner.peek() == "/":
            raise CheckError("f x/y has two readings; add brackets")
        if inner.after_space() or not inner.starts_factor():
            return True
        token = inner.tokens[inner.at]
        name, end = read_scripts(inner.tokens, inner.at + 1, token)
        called = spelled(inner.tokens[end : end + 1]) in BRACKETS and token.kind == "letter"
        return (
            token.kind == "word"
            or token.text in (r"\frac", *BIG_OPERATORS)
            or (
                called
                and not inner.known(name.base)
                and not inner.declared(name._replace(sup=None))
                and token.text != r"\pi"
            )
        )

    argument = parser.term(ends)
    return node("negative", argument) if minus else argument
