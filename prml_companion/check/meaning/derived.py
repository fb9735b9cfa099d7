"""Densities that were never defined, but follow from others by the sum and product rules."""

from ..diagnostics.problems import UndeclaredError
from ..syntax import tree
from ..syntax.tree import Name, Node
from . import names, terms
from .calculus import integral
from .dependence import names_in
from .dots import product
from .names import UnknownName
from .resolver import Resolver
from .scope import Formula, Function, Scope
from .terms import Term


def variable_of(argument: Node) -> Node:
    """The ``x`` of an argument ``x = a``, or of ``x`` alone."""
    is_setting = isinstance(argument, tree.Comparison) and argument.relations == ("=",)
    return argument.children[0] if is_setting else argument


def value_of(argument: Node) -> Node:
    return argument if variable_of(argument) is argument else argument.children[1]


def letter_of(parameter: Node) -> str:
    """What a function is filed under in ``Scope.overloads``."""
    variable = variable_of(parameter)
    return names.core(variable) if isinstance(variable, Name) else ""


def overloads(scope: Scope, head: str, variable: Node) -> tuple[Function, ...]:
    """The functions of a head that have this letter before their bar."""
    return scope.overloads.get((head, letter_of(variable))) or ()


def body_of(resolve: Resolver, head: str, function: Function) -> terms.Call:
    assert isinstance(function.body, Formula)
    return terms.Call(resolve.definition(head + "()", function.body, function.origin))


def derived_density(resolve: Resolver, head: str, name: Name, arguments: tree.Listing) -> Term:
    """p(own, given) / p(given), each a product of factors summed over their other variables."""
    own, given = (
        [variable_of(item) for item in part] for part in (arguments.items, arguments.given)
    )
    factors, covered = _factors(resolve.scope, head, own + given, [])
    if not all(variable in covered for variable in own):
        raise UnknownName(name, arguments)
    settings = [item for item in arguments.items + arguments.given if variable_of(item) is not item]
    pairs = tuple((resolve(variable_of(item)), resolve(value_of(item))) for item in settings)
    joint = _marginal(resolve, head, factors, [v for v in covered if v not in own + given])
    # A condition that none of the factors has anything to do with would be silently ignored.
    used = names_in(joint)
    for condition in given:
        is_parameter = any(condition in factor.parameters for factor in factors)
        term = None if is_parameter else resolve.attempt(condition)
        if not is_parameter and (term is None or not names_in(term) & used):
            raise UnknownName(name, arguments)
    factors, covered = _factors(resolve.scope, head, given, factors)
    if factors:
        evidence = _marginal(resolve, head, factors, [v for v in covered if v not in given])
        joint = terms.Posterior(joint, evidence, tuple(_variable(resolve, v) for v in own))
    return terms.Substitution(joint, pairs) if pairs else joint


def _factors(
    scope: Scope, head: str, wanted: list[Node], preferred: list[Function]
) -> tuple[list[Function], list[Node]]:
    """Densities for the wanted variables and for their ancestors, and all that those cover."""
    chosen: list[Function] = []
    covered: list[Node] = []
    waiting = list(wanted)
    while waiting:
        variable = waiting.pop(0)
        candidates = [
            function
            for function in overloads(scope, head, variable)
            if variable in function.own
            and isinstance(function.body, Formula)
            and all(variable_of(parameter) is parameter for parameter in function.given)
            and not any(parameter in covered for parameter in function.own)
            and not _closes_cycle(function, chosen)
        ]
        if candidates:
            chosen.append(
                max(
                    reversed(candidates),
                    key=lambda f: (f in preferred, sum(p in wanted for p in f.parameters)),
                )
            )
            covered += chosen[-1].own
            waiting += chosen[-1].given
    return chosen, covered


def _marginal(resolve: Resolver, head: str, factors: list[Function], hidden: list[Node]) -> Term:
    term = product([body_of(resolve, head, factor) for factor in factors])
    for variable in hidden:
        term = integral(resolve, _variable(resolve, variable), None, term)
    return term


def _variable(resolve: Resolver, node: Node) -> Term:
    """A variable of a density. An undeclared label such as the class C_k stands for its index."""
    try:
        return resolve(node)
    except UndeclaredError:
        index = node.sub.content.only if isinstance(node, Name) and node.sub else None
        if index is None or resolve.scope.kind_of(names.single_letter(index) or "") != "integer":
            raise
        return resolve(index)


def _closes_cycle(candidate: Function, chosen: list[Function]) -> bool:
    """Whether one of the candidate's conditions already depends on one of its variables."""
    ancestors = set(candidate.given)
    for _ in chosen:
        for function in chosen:
            if ancestors.intersection(function.own):
                ancestors.update(function.given)
    return not ancestors.isdisjoint(candidate.own)
