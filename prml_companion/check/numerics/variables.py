"""Rules that set a variable to a value: calls, substitutions and arbitrary functions."""

import math

import numpy as np

from ..errors import (
    CheckError,
    IllFormedError,
)
from ..nodes import Node, node, number
from ..scope import Draw
from .domains import generator
from .functions import exp, power
from .parts import block_slices, entry_slices
from .symbols import domain_of, enter, member_key, resolved
from .values import (
    COLUMN,
    MATRIX,
    SCALAR,
    Value,
    exact,
    inverse,
    rounded,
)
from .world import Context, Key, rule


def bindings_for(context: Context, target: Node, value: Value) -> dict[Key, Value]:
    """The bindings that make ``target`` take ``value``; it may be an entry, a block or a square."""
    target = resolved(context, target)
    if target.op == "member":
        return {member_key(context, *target.args): value}
    if target.op == "power" and target.args[1] == number(2):
        return bindings_for(context, target.args[0], power(value, value.constant(0.5)))
    if target.op == "power" and target.args[1] == node("negative", number(1)):
        return bindings_for(context, target.args[0], inverse(value))
    if target.op == "transpose":
        return bindings_for(context, target.args[0], value.T)
    if target.op == "entry":
        whole = context(target.args[0])
        rows, columns = entry_slices(context, whole, target.args[1])
        return bindings_for(context, target.args[0], _patched(whole, rows, columns, value))
    if target.op != "symbol":
        raise CheckError("only a symbol, its square, or an entry of it can be a variable")
    meaning = context.world.scope.symbols.get(target.args[0])
    if isinstance(meaning, Node) and meaning.op == "block":
        source = resolved(context, meaning.args[0])
        if source.op in ("symbol", "member"):
            whole, rows, columns, _ = block_slices(context, *meaning.args)
            return bindings_for(context, source, _patched(whole, rows, columns, value))
    return {target.args[0]: value}


def _patched(whole: Value, rows: slice, columns: slice, part: Value) -> Value:
    if whole.part(rows, columns, SCALAR).shape != part.shape:
        raise IllFormedError(f"{part.describe()} does not fit its place in {whole.describe()}")
    shape = np.broadcast_shapes(whole.data.shape[:-2], part.data.shape[:-2]) + whole.shape
    data = np.broadcast_to(whole.data, shape).astype(np.result_type(whole.data, part.data))
    error = np.broadcast_to(whole.error, shape).astype(np.result_type(whole.error, part.error))
    data[..., rows, columns], error[..., rows, columns] = part.data, part.error
    return Value(data, error, whole.form)


@rule("with")
def _with(context: Context, body: Node, pairs: tuple[tuple[Node, Node], ...]) -> Value:
    """The body with each target set to its argument: a function call, or a substitution."""
    values = [context(argument) for _, argument in pairs]
    bindings: dict[Key, Value] = {}
    for (target, _), value in zip(pairs, values, strict=True):
        bindings |= bindings_for(context.bind(bindings), target, value)
    enter(context, "a function")
    try:
        return context.under(bindings, body)
    finally:
        context.world.defining.pop()


@rule("density at")
def _density_at(context: Context, law: Node, point: Node) -> Value:
    density = resolved(context, law)
    if density.op != "density":
        raise CheckError("this is not a known distribution")
    return context(node("density", density.args[0], point, density.args[2]))


@rule("posterior")
def _posterior(context: Context, joint: Node, evidence: Node, _: tuple[Node, ...]) -> Value:
    return context(joint) / context(node("remembered", evidence))


@rule("indexed")
def _indexed(context: Context, letter: str, index: Node, body: Node) -> Value:
    return context.under({letter: context(index)}, body, index=True)


@rule("shifted")
def _shifted(
    context: Context, letter: str, index: Node, pairs: tuple[tuple[Node, Node], ...], body: Node
) -> Value:
    binding = {letter: context(index)}
    for parameter, argument in pairs:
        if member_key(context.bind(binding), *parameter.args) != member_key(
            context, *argument.args
        ):
            raise CheckError("the indices of the arguments do not follow the definition's")
    return context.under(binding, body, index=True)


@rule("arbitrary")
def _arbitrary(context: Context, name: str, codomain: Draw, *arguments: Node) -> Value:
    """A random smooth, bounded function into the declared set."""
    domain = domain_of(context.root, codomain)
    rng = generator(name, context.world.style)
    waves = 3 * math.prod(domain.shape)
    phase = exact(rng.uniform(0, 2 * np.pi, (waves, 1)), COLUMN)
    for argument in map(context, arguments):
        for k in range(argument.shape[1]):
            column = argument.part(slice(None), slice(k, k + 1), COLUMN)
            phase = phase + exact(rng.uniform(-1.5, 1.5, (waves, column.shape[0])), MATRIX) * column
    context.for_quadrature()
    terms = np.sin(phase.data) * rng.uniform(0.3, 0.8, (waves, 1))
    data = terms.reshape(*terms.shape[:-2], 3, *domain.shape).sum(axis=-3)
    noise = np.broadcast_to(3 * phase.error.max(axis=-2, keepdims=True), data.shape)
    value = rounded(data, noise, domain.form)
    if domain.kind == "definite":
        return value * value.T + exact(np.eye(domain.shape[0]), MATRIX)
    if domain.kind == "real" and domain.high == math.inf:
        return value if domain.low == -math.inf else exp(value) + domain.low
    raise CheckError(f"{name} may map into R^n, (a, \\infty) or the positive definite matrices")
