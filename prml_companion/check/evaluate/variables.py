"""Rules that set a variable to a value: calls, substitutions and arbitrary functions."""

import math
from collections.abc import Iterable

import numpy as np

from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.terms import Definition, Term, number
from ..numerics.domains import Domain, generator
from ..numerics.functions import power
from ..numerics.values import EPS, MATRIX, SCALAR, Array, Value, exact, inverse, rounded
from .algebra import listed
from .draws import domain_of
from .parts import block_slices, entry_slices
from .symbols import member_key
from .world import Context, Key, rule


def bindings_for(context: Context, target: Term, value: Value) -> dict[Key, Value]:
    """The bindings that make ``target`` take ``value``; it may be an entry, a block or a square."""
    match target:
        case terms.Symbol(
            definition=Definition(body=terms.Block(terms.Symbol() | terms.Member()) as block)
        ):
            whole, rows, columns, _ = block_slices(context, block)
            return bindings_for(context, block.source, _patched(whole, rows, columns, value))
        case terms.Symbol(key):
            return {key: value}
        case terms.Member():
            return {member_key(context, target): value}
        case terms.Power(base, exponent) if exponent == number(2):
            return bindings_for(context, base, power(value, value.constant(0.5)))
        case terms.Power(base, exponent) if exponent == terms.Negative(number(1)):
            return bindings_for(context, base, inverse(value))
        case terms.Transpose(operand):
            return bindings_for(context, operand, value.T)
        case terms.Entry(array, indices):
            whole = context(array)
            rows, columns = entry_slices(context, whole, indices)
            return bindings_for(context, array, _patched(whole, rows, columns, value))
    raise say.NOT_A_VARIABLE(target.span)


def _patched(whole: Value, rows: slice, columns: slice, part: Value) -> Value:
    if whole.part(rows, columns, SCALAR).shape != part.shape:
        raise say.DOES_NOT_FIT(part=part.describe(), whole=whole.describe())
    shape = np.broadcast_shapes(whole.data.shape[:-2], part.data.shape[:-2]) + whole.shape
    data = np.broadcast_to(whole.data, shape).astype(np.result_type(whole.data, part.data))
    error = np.broadcast_to(whole.error, shape).astype(np.result_type(whole.error, part.error))
    data[..., rows, columns], error[..., rows, columns] = part.data, part.error
    return Value(data, error, whole.form)


def _with(context: Context, body: Term, pairs: tuple[tuple[Term, Term], ...]) -> Value:
    values = [context(argument) for _, argument in pairs]
    bindings: dict[Key, Value] = {}
    for (target, _), value in zip(pairs, values, strict=True):
        bindings |= bindings_for(context.bind(bindings), target, value)
    return context.under(bindings, body)


rule(terms.Substitution)(lambda context, term: _with(context, term.body, term.pairs))


@rule(terms.Call)
def _call(context: Context, term: terms.Call) -> Value:
    with context.defining(term.definition.name):
        return _with(context, term.definition.body, term.pairs)


@rule(terms.Posterior)
def _posterior(context: Context, term: terms.Posterior) -> Value:
    return context(term.joint) / context(term.evidence)


@rule(terms.Shifted)
def _shifted(context: Context, term: terms.Shifted) -> Value:
    binding: dict[Key, Value] = {term.letter: context(term.index)}
    for parameter, argument in term.pairs:
        if member_key(context.bind(binding), parameter) != member_key(context, argument):
            raise say.UNEVEN_SHIFT()
    return context.under(binding, term.body)


def waves(context: Context, name: object, domain: Domain, arguments: Iterable[Value]) -> Value:
    """A random smooth, bounded function, whose values have the shape of a set."""
    context.for_floats()
    world, count = context.world, 3 * math.prod(domain.shape)

    def uniform(low: float, high: float, *label: int) -> Array:
        """Drawn once. The last of ``label`` is the number of columns."""
        if (own := ("waves", name, count, *label)) not in world.memo:
            world.memo[own] = generator(own, world.style).uniform(low, high, (count, label[-1]))
        return np.asarray(world.memo[own])

    phase, noise = uniform(0, 2 * np.pi, 1), np.zeros((1, 1))
    for at, argument in enumerate(arguments):
        data, error = (a.reshape(*a.shape[:-2], -1, 1) for a in (argument.data, argument.error))
        phase = phase + uniform(-1.5, 1.5, at, data.shape[-2]) @ data
        noise = noise + 1.5 * (error + 4 * EPS * abs(data)).sum(axis=-2, keepdims=True)
    world.spend(2 + phase.size // 200)
    heights = np.sin(phase) * uniform(0.3, 0.8, -1, 1) * 3.0**world.style.spread
    data = heights.reshape(*heights.shape[:-2], 3, *domain.shape).sum(axis=-3)
    noise = 3.0 ** (1 + world.style.spread) * (noise + 16 * EPS)
    return rounded(data, np.broadcast_to(noise, data.shape), domain.form)


@rule(terms.Arbitrary)
def _arbitrary(context: Context, term: terms.Arbitrary) -> Value:
    """A random smooth function into its set."""
    if not (codomain := term.codomain or context.world.model.codomains.get(term.name)):
        raise say.NO_VALUE(name=term.name)
    domain = domain_of(context.root, codomain)
    value = waves(context, term.name, domain, listed(context, term.arguments))
    if domain.kind in ("definite", "semidefinite"):
        return value * value.T + exact(np.eye(domain.shape[0]), MATRIX)
    if domain.kind == "symmetric":
        return value + value.T
    if domain.kind != "real" or domain.low == -math.inf and domain.high < math.inf:
        raise say.CODOMAIN(name=term.name)
    if domain.low == -math.inf:
        return value
    width = domain.high - domain.low
    growth = np.exp(value.data) if width == math.inf else width / (1 + np.exp(value.data))
    return rounded(domain.low + growth, growth * (value.error + 4 * EPS), value.form)
