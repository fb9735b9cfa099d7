"""Rules that set a variable to a value: calls, substitutions and arbitrary functions."""

import math

import numpy as np

from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.terms import Definition, Term, number
from ..numerics.domains import generator
from ..numerics.functions import exp, power
from ..numerics.values import COLUMN, MATRIX, SCALAR, Value, exact, inverse, rounded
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


@rule(terms.Arbitrary)
def _arbitrary(context: Context, term: terms.Arbitrary) -> Value:
    """A random smooth, bounded function into the declared set."""
    domain = domain_of(context.root, term.codomain)
    rng = generator(term.name, context.world.style)
    waves = 3 * math.prod(domain.shape)
    phase = exact(rng.uniform(0, 2 * np.pi, (waves, 1)), COLUMN)
    for argument in map(context, term.arguments):
        for k in range(argument.shape[1]):
            column = argument.part(slice(None), slice(k, k + 1), COLUMN)
            phase = phase + exact(rng.uniform(-1.5, 1.5, (waves, column.shape[0])), MATRIX) * column
    context.for_floats()
    heights = (
        np.sin(phase.data) * rng.uniform(0.3, 0.8, (waves, 1)) * 3.0**context.world.style.spread
    )
    data = heights.reshape(*heights.shape[:-2], 3, *domain.shape).sum(axis=-3)
    noise = 3.0 ** (1 + context.world.style.spread) * phase.error.max(axis=-2, keepdims=True)
    value = rounded(data, np.broadcast_to(noise, data.shape), domain.form)
    if domain.kind == "definite":
        return value * value.T + exact(np.eye(domain.shape[0]), MATRIX)
    if domain.kind == "real" and domain.high == math.inf:
        return value if domain.low == -math.inf else exp(value) + domain.low
    raise say.CODOMAIN(name=term.name)
