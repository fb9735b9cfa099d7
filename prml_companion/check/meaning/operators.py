"""The standard operators of probability, each written in terms of expectations and integrals.

To add one, write a function and register its spellings with ``operator``.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ..diagnostics import messages as say
from ..syntax import tree
from ..syntax.tree import Name, Node
from . import names, terms
from .calculus import integral
from .dependence import names_in, target_of
from .derived import overloads, variable_of
from .names import DENSITY_HEADS, key, text_of
from .products import Factors, bare_argument, caller
from .resolver import Resolver
from .scope import Habits
from .terms import Draw, Term, apply, difference, ratio
from .unknown_calls import events_of

Operator = Callable[[Resolver, Name, tree.Listing], Term]
_OPERATORS: dict[str, Operator] = {}
_POINT = "#point"
#: Standard operators that the checker cannot compute. It still takes none of them for a new name.
_NOT_COMPUTED = re.compile(
    "med(ian)?|skew(ness)?|kurt(osis)?|bias|mse|se|jsd?|ce|cond|adj|nullity"
    "|hess(ian)?|jac(obian)?|grad"
)


def operator(*spellings: str) -> Callable[[Operator], Operator]:
    def register(function: Operator) -> Operator:
        _OPERATORS.update(dict.fromkeys(spellings, function))
        return function

    return register


def _spelling(name: Name) -> str:
    if text_of(name.sub).upper() == "KL":
        return "kl"
    return name.letter.lower() if name.is_word else name.letter


def is_standard(name: Name) -> bool:
    return _spelling(name) in _OPERATORS or bool(_NOT_COMPUTED.fullmatch(_spelling(name)))


def is_italic(name: Name) -> bool:
    """Such a letter is an operator only where nothing else explains it."""
    return len(name.letter) == 1 and not name.upright and _spelling(name) != "kl"


def _are_random_by_their_looks(arguments: tree.Listing) -> bool:
    listed = arguments.items + arguments.given
    return all(isinstance(item, Name) and item.letter in "UVWXYZpq" for item in listed)


def is_about_chance(resolve: Resolver, arguments: tree.Listing) -> bool:
    """Whether the arguments of a call hold a random variable, or name a density."""
    scope = resolve.scope
    if scope.habits and _are_random_by_their_looks(arguments):
        return True
    for item in arguments.items:
        head = (names.as_call(item) or (item,))[0]
        if isinstance(item, Name) and scope.kind_of(key(item)) == "simplex":
            return True
        if isinstance(head, Name) and not resolve.knows(key(head)):
            if head.letter in ("q", *DENSITY_HEADS) and (
                key(head) in scope.functions or scope.joint(key(head))
            ):
                return True
            if head is not item and head.letter in scope.builtins.densities:
                return True
        if (term := resolve.attempt(item)) and any(map(scope.is_random, names_in(term))):
            return True
    return False


@caller(rank=0)
def _probability(resolve: Resolver, name: Name, factors: Factors) -> Term | None:
    """``P(x > 0)``; also ``P(x = 1)``, unless a density of x answers that."""
    events = factors.bracket.content if factors.bracket else None
    if name.letter not in DENSITY_HEADS or not events or name.sub:
        return None
    if not all(isinstance(event, tree.Comparison) for event in events.items):
        return None
    settings = [event for event in events.items if variable_of(event) is not event]
    is_density = name.letter == "p" or all(overloads(resolve.scope, key(name), e) for e in settings)
    if len(settings) == len(events.items) and is_density:
        return None
    conditions = [item for item in events.given if isinstance(item, tree.Comparison)]
    given = resolve.listed(item for item in events.given if item not in conditions)

    def chance(nodes: list[Node]) -> Term:
        return terms.Expectation(terms.Multiply(resolve.tests(nodes)), (), given)

    joint = chance([*events.items, *conditions])
    return factors.called(
        resolve, name, ratio(joint, chance([*conditions])) if conditions else joint
    )


@caller(rank=2)
def _distribution_function(resolve: Resolver, name: Name, factors: Factors) -> Term | None:
    """``F_X(t)``, of a random variable X."""
    variable = name.sub.content.only if name.letter == "F" and name.sub else None
    point = factors.bracket.content.only if factors.bracket else None
    if not (isinstance(variable, Name) and point and resolve.scope.is_random(key(variable))):
        return None
    if resolve.knows(key(name)) or key(name) in resolve.scope.functions:
        return None
    event = terms.Test(resolve(variable), r"\le", resolve(point))
    return factors.called(resolve, name, terms.Expectation(event))


@caller(rank=2)
def _operator(resolve: Resolver, name: Name, factors: Factors) -> Term | None:
    spelling, bracket = _spelling(name), factors.bracket
    is_symbol = resolve.knows(names.base(name)) and not name.upright and spelling != "kl"
    if (
        not is_standard(name)
        or is_symbol
        or resolve.knows(key(replace(name, sup=None)))
        and name.sub
    ):
        return None
    function = _OPERATORS.get(spelling)
    if (habits := resolve.scope.habits) and is_italic(name) and function is _mean:
        is_round = bracket is not None and bracket.ends[0] == "("
        is_error = "E" in habits.differentiated or (bracket and len(bracket.content.items) > 1)
        if is_error and (is_round or not bracket):
            return None
    if not bracket:
        is_operator = function is _mean or (function is _variance and not is_italic(name))
        if not is_operator or name.sub or not factors.next or factors.next.operator:
            return None
        value = bare_argument(resolve, name, factors)
        return (
            terms.Expectation(value)
            if function is _mean
            else _second_moment([value], terms.Expectation)
        )
    is_plainly_one = function is _mean or (
        bracket.ends[0] == "[" and function in (_variance, _entropy)
    )
    if is_italic(name) and not is_plainly_one and not is_about_chance(resolve, bracket.content):
        return None
    if function is _information and bracket.content.only:
        return None  # an identity matrix times something
    powered = factors.rest[0]
    if (
        function is _mean
        and resolve.scope.habits
        and powered.suffixes
        and resolve.follows("power inside a mean")
    ):
        return _mean(resolve, name, tree.Listing((tree.Product((factors.take(),)),)))
    if function is None:
        raise say.NOT_COMPUTED(name.span, name=name.letter)
    return factors.called(resolve, name, function(resolve, name, bracket.content))


class _Distribution(NamedTuple):
    variables: tuple[Term, ...]
    density: Term
    keys: tuple[str, ...] = ()
    support: Draw[Term] | None = None

    def mean(self, resolve: Resolver, body: Term) -> Term:
        term: Term = terms.Multiply((self.density, body))
        for variable in self.variables:
            term = integral(resolve, variable, self.support, term)
        return term


def _as_called(name: Name, habits: Habits) -> tuple[Name, tree.Listing | None]:
    r"""A bare q is the q(z), or else the ``q_\phi(z)``, that the formulas nearby have."""
    alike = [own for own in habits.called if replace(own, sub=None) == name]
    head = name if name in habits.called or not alike else alike[-1]
    return head, habits.called.get(head)


def _distribution(resolve: Resolver, node: Node) -> _Distribution | None:
    r"""What ``q``, ``q(x)``, ``N(0, 1)`` or ``x \sim N(0, 1)`` names."""
    scope, points = resolve.scope, None
    if isinstance(node, tree.Comparison) and node.relations == (r"\sim",):
        points, node = tree.items_of(node.sides[0]), node.sides[1]
    if (
        isinstance(node, Name) and scope.kind_of(key(node)) == "simplex"
    ):  # a vector of probabilities
        vector, index = resolve(node), terms.Symbol(_POINT)
        size = resolve.model.draws[key(node)].shape[0]
        outcomes = Draw("integer", (), ((r"\ge", terms.number(1)), (r"\le", size)))
        return _Distribution((index,), terms.Entry(vector, (index,)), (), outcomes)
    if scope.habits and isinstance(node, Name) and key(node) not in scope.functions:
        head, listed = _as_called(node, scope.habits)
        node, listed = head, tree.Listing(points) if points else listed
        is_density = points or node.letter in ("p", "q", "P", "Q")
        node = names.call(node, listed or tree.Listing((Name(_POINT),))) if is_density else node
    elif isinstance(node, Name) and not resolve.knows(key(node)):
        functions, joint = scope.functions.get(key(node)) or (), scope.joint(key(node))
        if joint or len(functions) == 1:
            own, given = (joint.variables, ()) if joint else (functions[0].own, functions[0].given)
            node = names.call(node, tree.Listing(points or own, given, "|" * bool(given)))
    if not (called := names.as_call(node)):
        return None
    head, arguments = called
    standard = None if key(head) in scope.functions else scope.builtins.densities.get(head.letter)
    if standard and not arguments.given:
        points = points or arguments.items[: -standard.arity] or (Name(_POINT),)
    binders = [resolve.binder(point) for point in points or arguments.items]
    variables, keys = tuple(v for v, _ in binders), tuple(k for _, own in binders for k in own)
    density = resolve.binding(keys)(node)
    if isinstance(density, terms.Arbitrary) and scope.habits:  # it still adds up to one
        events = tuple(
            terms.Event(names.variable_label(p), v)
            for p, v in zip(points or arguments.items, variables, strict=True)
        )
        given = arguments.given or (arguments.items if points else ())
        density = terms.Chance(key(head), events, events_of(resolve, given))
    elif isinstance(density, terms.Chance) and points and arguments.items != points:
        events = tuple(
            terms.Event(names.variable_label(p), v) for p, v in zip(points, variables, strict=True)
        )
        density = replace(density, own=events + density.own[len(events) :])
    if not isinstance(density, terms.Density) or variables[1:]:
        return _Distribution(variables, density, keys)
    support: Draw[Term] = Draw("support", source=density)
    return _Distribution(variables, replace(density, point=variables[0]), keys, support)


def _averager(
    resolve: Resolver, name: Name, arguments: tree.Listing
) -> tuple[list[Term], Callable[[Term], Term]]:
    """The arguments before the bar, and what takes a mean as the subscript and the bar ask."""
    subscript = name.sub.content if name.sub else tree.Listing(())
    habits = resolve.scope.habits
    is_label = (
        habits and isinstance(subscript.only, Name) and not _as_called(subscript.only, habits)[1]
    )
    if subscript.only and not is_label and (weight := _distribution(resolve, subscript.only)):
        return list(map(resolve.binding(weight.keys), arguments.items)), lambda body: weight.mean(
            resolve, body
        )
    if habits:
        keys = tuple(
            target_of(term) or name.sub.text for term in map(resolve, subscript.items) if name.sub
        )
        events = events_of(resolve, subscript.given + arguments.given)
        return list(map(resolve, arguments.items)), lambda body: terms.Expectation(
            body, keys, events
        )
    over = []
    for item in subscript.items:
        spellings = (item, *names.in_other_fonts(item)) if isinstance(item, Name) else ()
        candidates = (k for n in spellings for k in (key(n), *(stem for stem, _ in names.stems(n))))
        if not (random := list(filter(resolve.scope.is_random, candidates))):
            raise say.NOT_RANDOM(item.span)
        over += random
    labels = [
        key(n)
        for n in arguments.given
        if isinstance(n, Name) and key(n) in resolve.scope.laws and not resolve.knows(key(n))
    ]
    for label in labels:  # a name for the data, which has a density but no value
        resolve.enter_law(label)
    given = resolve.binding(labels).listed(arguments.given)
    return list(map(resolve, arguments.items)), lambda body: terms.Expectation(
        body, tuple(over), given
    )


def _require(count: tuple[int, ...], name: Name, found: int) -> None:
    if found not in count:
        raise say.ARITY(name.span, name=name.letter, count=found)


@operator(r"\mathbb{E}", "E")
def _mean(resolve: Resolver, name: Name, arguments: tree.Listing) -> Term:
    values, mean = _averager(resolve, name, arguments)
    _require((1,), name, len(values))
    return mean(values[0])


@operator("cov", r"\mathbb{C}", "C")
def _covariance(resolve: Resolver, name: Name, arguments: tree.Listing) -> Term:
    values, mean = _averager(resolve, name, arguments)
    _require((1, 2), name, len(values))
    return _second_moment(values, mean)


def _second_moment(values: list[Term], mean: Callable[[Term], Term]) -> Term:
    deviations = [difference(value, mean(value)) for value in values]
    return mean(terms.Multiply((deviations[0], terms.Transpose(deviations[-1]))))


@operator("var", "variance", r"\mathbb{V}", "V")
def _variance(resolve: Resolver, name: Name, arguments: tree.Listing) -> Term:
    _require((1,), name, len(arguments.items))
    return _covariance(resolve, name, arguments)


@operator("sd", "std")
def _deviation(resolve: Resolver, name: Name, arguments: tree.Listing) -> Term:
    return terms.Power(_variance(resolve, name, arguments), terms.Reciprocal(terms.number(2)))


@operator("corr", "cor")
def _correlation(resolve: Resolver, name: Name, arguments: tree.Listing) -> Term:
    _require((2,), name, len(arguments.items))
    spreads = (
        _deviation(resolve, name, replace(arguments, items=(item,))) for item in arguments.items
    )
    return ratio(_covariance(resolve, name, arguments), terms.Multiply(tuple(spreads)))


def _logarithm(resolve: Resolver, term: Term) -> Term:
    base = resolve.scope.log_base if resolve.scope.follows_prose else None
    base = 2 if resolve.follows("bits") else base
    return ratio(apply("ln", term), apply("ln", terms.number(base))) if base else apply("ln", term)


def _density_of(resolve: Resolver, name: Name, arguments: tree.Listing) -> Term:
    """The density of some random variables."""
    if resolve.scope.habits and names.listed_names(tree.Listing(arguments.items)):
        own, given = (events_of(resolve, part) for part in (arguments.items, arguments.given))
        return terms.Chance("p", own, given)
    heads = resolve.scope.joints_with(target_of(resolve(arguments.items[0])) or "")
    if not all(isinstance(item, Name) for item in arguments.items) or not is_about_chance(
        resolve, arguments
    ):
        raise say.NO_DENSITY(name.span, name=name.letter)
    if arguments.only and isinstance(member := resolve(arguments.only), terms.Member):
        law = resolve.model.laws.get(member.stem)
        is_common = member.stem not in resolve.scope.member_laws
        if law and is_common and isinstance(law.density, terms.Density):
            index = ((terms.Symbol(law.index), member.indices[0]),) if law.index else ()
            return terms.Substitution(replace(law.density, point=member), index)
    return resolve(names.call(Name(heads[0] if heads else "p", span=name.span), arguments))


@operator("entropy", "H", "h", r"\mathbb{H}", r"\mathcal{H}")
def _entropy(resolve: Resolver, name: Name, arguments: tree.Listing) -> Term:
    own = None if arguments.given else _distribution(resolve, arguments.items[0])
    if own and arguments.only:
        return terms.Negative(own.mean(resolve, _logarithm(resolve, own.density)))
    if own:
        return terms.Negative(
            own.mean(resolve, _logarithm(resolve, _beside(resolve, name, own, arguments.items[1])))
        )
    return terms.Negative(
        terms.Expectation(_logarithm(resolve, _density_of(resolve, name, arguments)))
    )


@operator("I", "mi", r"\mathbb{I}")
def _information(resolve: Resolver, name: Name, arguments: tree.Listing) -> Term:
    variables = arguments.items + arguments.given
    _require((2,), name, len(variables))
    joint, *marginals = (
        _density_of(resolve, name, tree.Listing(part))
        for part in (variables, variables[:1], variables[1:])
    )
    return terms.Expectation(_logarithm(resolve, ratio(joint, terms.Multiply(tuple(marginals)))))


def _named_distribution(resolve: Resolver, name: Name, node: Node) -> _Distribution:
    if found := _distribution(resolve, node):
        return found
    raise say.NO_DISTRIBUTION(node.span, name=key(name))


def _beside(resolve: Resolver, name: Name, first: _Distribution, node: Node) -> Term:
    """A second density, at the variables of the first."""
    second = _named_distribution(resolve.binding(first.keys), name, node)
    _require((len(first.variables),), name, len(second.variables))
    pairs = tuple(
        pair for pair in zip(second.variables, first.variables, strict=True) if pair[0] != pair[1]
    )
    return terms.Substitution(second.density, pairs)


@operator("kl", r"\mathbb{K}", "dkl")
def _divergence(resolve: Resolver, name: Name, arguments: tree.Listing) -> Term:
    nodes = arguments.items + arguments.given
    _require((2,), name, len(nodes))
    first = _named_distribution(resolve, name, nodes[0])
    logarithms = (
        _logarithm(resolve, density)
        for density in (first.density, _beside(resolve, name, first, nodes[1]))
    )
    return first.mean(resolve, difference(*logarithms))


@operator("mode")
def _mode(resolve: Resolver, name: Name, arguments: tree.Listing) -> Term:
    _require((1,), name, len(arguments.items))
    own = _distribution(resolve, arguments.items[0])
    own = own or _Distribution(
        (resolve(arguments.items[0]),), _density_of(resolve, name, arguments)
    )
    return terms.Optimum(own.variables[0], own.support, apply("ln", own.density), 1, True)
