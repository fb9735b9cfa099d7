"""Arbitrary densities: random masses on a few cells of each variable.

Bayes' rule and the sum and product rules hold for every measure, so a sum over cells can stand in
for an integral. The cells of a continuous variable differ in width, so its density can exceed 1.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.terms import Term
from ..numerics.domains import generator
from ..numerics.values import (
    EPS,
    Array,
    Value,
    along_new_axis,
    as_integer,
    on_new_axis,
    squeezed,
)
from .algebra import index_range
from .draws import draw_of, states_of
from .symbols import member_key, read
from .world import Context, Key, name_of, rule, written

_PROBABILITIES = ("P", "Pr", r"\mathbb{P}")


def keys_of(context: Context, variables: Iterable[Term]) -> list[Key]:
    """The keys of a list of variables, with ranges such as x_{1:t} written out."""
    keys: list[Key] = []
    for variable in variables:
        if isinstance(variable, terms.Symbol):
            keys.append(variable.key)
        elif isinstance(variable, terms.Member):
            keys.append(member_key(context, variable))
        elif isinstance(variable, terms.Run):
            for inner in _each_index(context, terms.RUNNING, (variable.first, variable.last)):
                keys += keys_of(inner, [variable.template])
        else:
            raise say.JOINT_ARGUMENTS(variable.span)
    return keys


def _each_index(context: Context, letter: str, ends: tuple[Term, Term]) -> Iterator[Context]:
    first, last = (as_integer(context(end), "an index") for end in ends)
    return (
        context.bind({letter: context.world.integer(k)}) for k in index_range(context, first, last)
    )


def _factors(context: Context, term: Term) -> Iterator[tuple[list[Key], list[Key]]]:
    """The (variables, conditions) of each factor in a stated factorisation."""
    match term:
        case terms.Table(_, own, given):
            yield keys_of(context, own), keys_of(context, given)
        case terms.Multiply() | terms.Dot():
            for part in term.children:
                yield from _factors(context, part)
        case terms.Series(False, terms.Symbol(letter), (first, last), _, body):
            for inner in _each_index(context, letter, (first, last)):
                yield from _factors(inner, body)
        case terms.Broken(problem):
            raise problem
        case _:
            raise say.NOT_A_FACTORISATION(term.span)


def _masses(context: Context, head: str) -> tuple[list[Key], Array]:
    world, root = context.world, context.root
    joint = world.model.joints[head]
    if ("masses", head) not in world.memo:
        with world.aside():
            keys = keys_of(root, joint.variables)
            whole = (
                [([key], list[Key]()) for key in keys] if world.model.independent else [(keys, [])]
            )
            factors = list(_factors(root, joint.factors)) if joint.factors else whole
        if sorted((key for own, _ in factors for key in own), key=str) != sorted(keys, key=str):
            raise say.FACTOR_TWICE()
        lengths = [len(states_of(context, key)) for key in keys]
        context.batch.deeper(int(np.prod(lengths)) // context.batch.nodes)
        table = np.ones(lengths)
        for own, given in factors:
            shape = [
                length if key in own + given else 1
                for key, length in zip(keys, lengths, strict=True)
            ]
            factor = generator("table", head, own, world.style).uniform(0.2, 1.4, shape) ** (
                2 + 2 * world.style.spread
            )
            table = table * factor / factor.sum(tuple(map(keys.index, own)), keepdims=True)
        world.memo["masses", head] = keys, table / table.sum()
    known: tuple[list[Key], Array] = world.memo["masses", head]
    return known


def _widths(context: Context, key: Key) -> Array:
    world, draw = context.world, draw_of(context, key)
    if ("widths", key) not in world.memo:
        heads = (head for head, joint in world.model.joints.items() if name_of(key) in joint.names)
        is_counted = name_of(key) in world.model.counted or any(
            head in _PROBABILITIES for head in heads
        )
        is_continuous = draw and draw.kind not in ("listed", "integer", "size") and not is_counted
        rng, count = generator("widths", key, world.style), len(states_of(context, key))
        exponents = rng.uniform(-0.5, 0.5, count) + rng.uniform(-1, 0.5) * (1 + world.style.spread)
        world.memo["widths", key] = 10**exponents if is_continuous else np.ones(count)
    return np.asarray(world.memo["widths", key])


def _marginal(context: Context, head: str, wanted: list[Key]) -> Value:
    keys, table = _masses(context, head)
    for key in wanted:
        if key not in keys:
            raise say.NOT_IN_JOINT(name=written(key))
    at, volume = [], np.ones((1, 1))
    for key in (key for key in keys if key in wanted):
        value = read(context, key).data[..., :1, :1].astype(float)
        marks = [state.data[0, 0] for state in states_of(context, key)]
        if len(set(marks)) < len(marks):
            raise say.STATES_COINCIDE()
        distance = abs(value[..., None] - marks)
        if distance.min(axis=-1).max() > 0:
            raise say.NOT_SMOOTH(name=written(key))
        at.append(distance.argmin(axis=-1))
        volume = volume * _widths(context, key)[at[-1]]
    others = tuple(axis for axis, key in enumerate(keys) if key not in wanted)
    data = table.sum(others)[tuple(at)] / volume
    return Value(data, 64 * EPS * data)


def density(context: Context, head: str, own: list[Key], given: list[Key]) -> Value:
    """p(own | given) at the variables' current values."""
    return _marginal(context, head, own + given) / _marginal(context, head, given)


@rule(terms.Table)
def _table(context: Context, term: terms.Table) -> Value:
    own, given = keys_of(context, term.own), keys_of(context, term.given)
    return context.world.number(density(context, term.head, own, given))


def over_states(context: Context, keys: list[Key], body: Callable[[Context], Value]) -> Value:
    """The integral of ``body`` over all cells of the given variables."""
    if not keys:
        return body(context)
    states = {key: states_of(context, key) for key in keys}
    grid = np.indices([len(own) for own in states.values()]).reshape(len(states), -1)
    volumes = np.prod(
        [_widths(context, key)[chosen] for key, chosen in zip(states, grid, strict=True)], axis=0
    )
    points = {
        key: [states[key][k] for k in chosen] for key, chosen in zip(states, grid, strict=True)
    }
    return weighted_sum(context, points, volumes, body)


def at_points(context: Context, points: dict[Key, list[Value]]) -> Context:
    """A context with one more batch axis, along which each key takes its points."""
    context.for_floats()
    bindings = {}
    for key, own in points.items():
        data, error = np.stack([v.data for v in own]), np.stack([v.error for v in own])
        bindings[key] = Value(
            on_new_axis(data, context.depth), on_new_axis(error, context.depth), own[0].form
        )
    return context.deeper(max(map(len, points.values()), default=1)).bind(bindings)


def weighted_sum(
    context: Context,
    points: dict[Key, list[Value]],
    weights: Array,
    body: Callable[[Context], Value],
) -> Value:
    """The sum over k of ``weights[k]`` times ``body``, with each key at its k-th point."""
    with context.world.recording(hidden=points):
        value = along_new_axis(body(at_points(context, points)), len(weights), context.depth)
    weights = on_new_axis(weights[:, None, None], context.depth)
    error = ((value.error + 8 * EPS * abs(value.data)) * weights).sum(axis=0)
    return squeezed((value.data * weights).sum(axis=0), error, value.form)
