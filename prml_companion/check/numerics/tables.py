"""Arbitrary densities, as random tables over a few states of each variable.

Bayes' rule and the sum and product rules hold for every measure, so a sum over states can stand
in for an integral.
"""

from collections.abc import Callable, Iterator

import numpy as np

from .. import limits
from ..errors import BadDrawError, CheckError, OutOfRangeError, RejectedError
from ..nodes import Node, node, number
from ..scope import display_name
from .algebra import index_range
from .domains import generator
from .symbols import member_key, read, resolved, states_of
from .values import EPS, Array, Value, along_new_axis, as_integer, exact, on_new_axis, squeezed
from .world import Context, Key, rule


def keys_of(context: Context, variables: tuple[Node, ...]) -> list[Key]:
    """The keys of a list of variables, with ranges such as x_{1:t} written out."""
    keys: list[Key] = []
    for variable in variables:
        if variable.op == "symbol":
            keys.append(variable.args[0])
        elif variable.op == "member":
            keys.append(member_key(context, *variable.args))
        elif variable.op == "span":
            stem, *ends = variable.args
            keys += [member_key(context, stem, (number(k),)) for k in _between(context, ends)]
        elif variable.op == "run":
            index, *ends, template = variable.args
            for k in _between(context, ends):
                keys += keys_of(context.bind({index: context.world.integer(k)}), (template,))
        else:
            raise CheckError("the arguments of an arbitrary density must be plain variables")
    return keys


def _between(context: Context, ends: list[Node]) -> range:
    return index_range(*(as_integer(context(end), "an index") for end in ends))


def _factors(context: Context, tree: Node) -> Iterator[tuple[list[Key], list[Key]]]:
    """The (variables, conditions) of each factor in a stated factorisation."""
    if tree.op == "table":
        yield keys_of(context, tree.args[0]), keys_of(context, tree.args[1])
    elif tree.op in ("product", "dot"):
        for part in tree.args:
            yield from _factors(context, part)
    elif tree.op == "over range" and tree.args[0] == "product" and tree.args[2]:
        _, index, ends, _, body = tree.args
        for k in _between(context, ends):
            yield from _factors(context.bind({index: context.world.integer(k)}, True), body)
    else:
        raise CheckError("a factorisation must be a product of densities, with explicit limits")


def _joint(context: Context) -> tuple[list[Key], Array]:
    world = context.world
    joint = world.scope.joint
    assert joint is not None
    if "joint" not in world.memo:
        root = context.root
        keys = keys_of(root, joint.variables)
        if len(keys) > limits.TABLE_VARIABLES:
            raise BadDrawError(f"a joint density may have {limits.TABLE_VARIABLES} variables")
        states = 3 if len(keys) <= 5 else 2
        factors = [(keys, list[Key]())]
        if joint.factors:
            factors = list(_factors(root, resolved(root, node("formula", joint.factors))))
        if sorted((key for own, _ in factors for key in own), key=str) != sorted(keys, key=str):
            raise CheckError("in a factorisation each variable stands before a bar exactly once")
        table = np.ones((states,) * len(keys))
        for own, given in factors:
            shape = [states if key in own + given else 1 for key in keys]
            factor = generator("table", own, world.style).uniform(0.2, 1.4, shape) ** 2
            table = table * factor / factor.sum(tuple(map(keys.index, own)), keepdims=True)
        world.memo["joint"] = keys, table / table.sum()
    known: tuple[list[Key], Array] = world.memo["joint"]
    return known


def _marginal(context: Context, wanted: list[Key]) -> Value:
    keys, table = _joint(context)
    for key in wanted:
        if key not in keys:
            raise OutOfRangeError(f"{display_name(key)} is not a variable of the joint density")
    others = tuple(axis for axis, key in enumerate(keys) if key not in wanted)
    at = []
    for key in keys:
        if key in wanted:
            value = read(context, key).data[..., :1, :1].astype(float)
            marks = [state.data[0, 0] for state in states_of(context, key)[: len(table)]]
            if len(set(marks)) < len(marks):
                raise RejectedError("two states of a variable cannot be told apart")
            distance = abs(value[..., None] - marks)
            if distance.min(axis=-1).max() > 0:
                raise CheckError(f"an arbitrary density is not smooth in {display_name(key)}")
            at.append(distance.argmin(axis=-1))
    data = table.sum(others)[tuple(at)] * np.ones((1, 1))
    return Value(data, 64 * EPS * data)


def probability(context: Context, own: list[Key], given: list[Key]) -> Value:
    """p(own | given) at the variables' current values."""
    context.world.reads.add("table")
    return _marginal(context, own + given) / _marginal(context, given)


@rule("table")
def _table(context: Context, own: tuple[Node, ...], given: tuple[Node, ...]) -> Value:
    return context.world.number(
        probability(context, keys_of(context, own), keys_of(context, given))
    )


def over_states(context: Context, keys: list[Key], body: Callable[[Context], Value]) -> Value:
    """The sum of ``body`` over all states of the given variables."""
    if not keys:
        return body(context)
    context.for_quadrature()
    grid = np.indices((len(_joint(context)[1]),) * len(keys)).reshape(len(keys), -1)
    bindings = {}
    for key, chosen in zip(keys, grid, strict=True):
        states = states_of(context, key)
        data = np.stack([state.data for state in states])[chosen]
        bindings[key] = exact(on_new_axis(data, context.depth), states[0].form)
    with context.world.recording(hidden=keys):
        value = body(context.batch(grid.shape[1]).bind(bindings))
    value = along_new_axis(value, grid.shape[1], context.depth)
    error = (value.error + 4 * EPS * abs(value.data)).sum(axis=0)
    return squeezed(value.data.sum(axis=0), error, value.form)
