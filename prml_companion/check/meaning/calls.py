"""Names that take arguments: a note's own functions, and the built-in densities and functions."""

from dataclasses import replace

from ..diagnostics import messages as say
from ..documents.words import Property
from ..syntax import tree
from ..syntax.tree import Name
from . import names, terms
from .derived import body_of, value_of
from .names import key, text_of
from .own_functions import own_call
from .products import Factors, bare_argument, caller
from .resolver import Resolver, placed
from .scope import Formula
from .scripts import scripted
from .series import PERMUTATION
from .terms import Term

ARGUMENT = "#argument"


def primed(primes: int, argument: Term, body: Term, variable: str = ARGUMENT) -> Term:
    """The derivative that the primes ask for, of a body in ``variable``."""
    for _ in range(primes):
        body = terms.Derivative(body, terms.Symbol(variable))
    return terms.Substitution(body, ((terms.Symbol(variable), argument),))


def _is_used_bare(name: Name, arguments: tree.Listing) -> bool:
    """Whether a function's own name is a term of what would be its argument."""
    parts = arguments.only.terms if isinstance(arguments.only, tree.Sum) else ()
    return name in parts or tree.Negative(name) in parts


@caller(rank=1)
def _own_function(resolve: Resolver, name: Name, factors: Factors) -> Term | None:
    bracket = factors.bracket
    if not bracket or bracket.ends[0] == r"\{" or (name.sup and resolve.knows(names.base(name))):
        return None
    arguments, plain = bracket.content, replace(name, sup=None)
    if not arguments.given and _is_used_bare(plain, arguments):  # as in s(1 - s)
        return None
    if PERMUTATION + key(name) in resolve.bound:
        return factors.called(
            resolve, name, terms.Entry(terms.Symbol(key(name)), resolve.listed(arguments.items))
        )
    functions = resolve.scope.functions.get(key(plain)) or ()
    function = functions[0] if len(functions) == 1 and len(functions[0].parameters) == 1 else None
    is_inverse = text_of(name.sup) == "-1" and not name.bold
    if is_inverse and function and isinstance(function.body, Formula) and arguments.only:
        variable, keys = resolve.binder(function.parameters[0])
        body = body_of(resolve.binding(keys), key(plain), function)
        return factors.called(
            resolve, plain, terms.Preimage(variable, body, resolve(arguments.only))
        )
    for reading in names.readings(name):
        primes = name.primes - reading.primes
        if not primes:
            term = own_call(resolve, reading, arguments)
        elif arguments.only and (
            term := own_call(resolve.binding([ARGUMENT]), reading, tree.Listing((Name(ARGUMENT),)))
        ):
            term = primed(primes, resolve(arguments.only), term)
        else:
            continue
        if term:
            return factors.called(resolve, plain if reading.sup else name, term)
    return None


@caller(rank=3)
def _standard_density(resolve: Resolver, name: Name, factors: Factors) -> Term | None:
    density, bracket = resolve.scope.builtins.densities.get(name.letter), factors.bracket
    if not density or not bracket or name.bold or name.sub:
        return None
    points, parameters = bracket.content.items, bracket.content.given
    if len(name.letter) == 1 and len(points) + len(parameters) < 2:
        return None  # N(N - 1)
    if name.letter == "Gamma" and bracket.content.only:
        return None
    if not parameters:
        points, parameters = points[: -density.arity], points[-density.arity :]
    if len(parameters) != density.arity:
        raise say.DENSITY_ARITY(name.span, name=name.letter, count=density.arity)
    items, parameters = resolve.listed(map(value_of, points)), tuple(map(value_of, parameters))
    point = terms.Stack(items) if points[1:] else items[0] if points else None
    values = (
        *map(resolve, parameters[:-1]),
        _last_parameter(resolve, density.name, parameters[-1]),
    )
    return factors.called(resolve, name, terms.Density(density.name, point, values))


def _last_parameter(resolve: Resolver, density: str, node: tree.Node) -> Term:
    """PRML's rate or variance, where the prose says that something else stands in its place."""
    scope, term = resolve.scope, resolve(node)

    def is_called(word: Property) -> bool:
        return isinstance(term, terms.Symbol) and scope.is_said(term.key, word)

    if density in ("gamma", "exponential") and is_called("scale"):
        return terms.Reciprocal(term)
    if density == "gaussian" and scope.follows_prose:
        if scope.spread == "standard deviation" or is_called("standard deviation"):
            return terms.Power(term, terms.number(2))
        if scope.spread == "precision" or is_called("precision"):
            return terms.Reciprocal(term)
    return term


def _function_name(resolve: Resolver, name: Name, bracket: tree.Bracket | None) -> str | None:
    """A word is a function by itself, and a letter such as Gamma where brackets follow it."""
    functions = resolve.scope.builtins.functions
    if name.is_word:
        function = None if resolve.knows(names.base(name)) else functions.get(name.letter.lower())
        return function.name if function else None
    spelling = key(replace(name, sup=None, primes=0))
    function = functions.get(spelling) if bracket and not resolve.knows(spelling) else None
    is_fitting = function and bracket and (function.arity == 1 or not bracket.content.only)
    return function.name if function and is_fitting else None


@caller(rank=4)
def _built_in_function(resolve: Resolver, name: Name, factors: Factors) -> Term | None:
    bracket = factors.bracket
    function = _function_name(resolve, name, bracket)
    if function is None:
        return None
    if name.is_word and name.sub and function != "ln":
        raise say.FUNCTION_SUBSCRIPT(name.span, name=name.letter)
    if text_of(name.sup) == "-1":
        function, name = "arc" + function, replace(name, sup=None)
        if function not in resolve.scope.builtins.functions:
            raise say.UNKNOWN_INVERSE(name.span, name=name.letter)
    if bracket and bracket.content.divider:
        raise say.UNEXPECTED(bracket.span, text=bracket.content.divider)
    if (
        bracket
        and function == "ln"
        and any(getattr(s, "sup", None) for s in factors.rest[0].suffixes)
    ):
        resolve.hesitate(say.POWER_OF_LOGARITHM(bracket.span))
        bracket = bracket if resolve.follows("power of a logarithm") else None
    arguments = (
        resolve.listed(bracket.content.items)
        if bracket
        else (bare_argument(resolve, name, factors),)
    )
    term = terms.apply(function, *arguments)
    if name.primes:
        term = primed(name.primes, arguments[0], terms.apply(function, terms.Symbol(ARGUMENT)))
    if function == "ln" and (base := _base_of_logarithm(resolve, name)):
        term = terms.ratio(term, terms.apply("ln", base))
    if bracket:
        return factors.called(resolve, name, term)
    return scripted(
        resolve, placed(term, name.span.to(arguments[0].span)), tree.Scripts(sup=name.sup)
    )


def _base_of_logarithm(resolve: Resolver, name: Name) -> Term | None:
    if name.sub:
        return resolve(name.sub.content.only or name.sub.content)
    if name.letter != "log":
        return None
    base = resolve.scope.log_base if resolve.scope.follows_prose else None
    base = 2 if resolve.follows("bits") else base
    return terms.number(base) if base else None
