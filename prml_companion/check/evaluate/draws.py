"""Draw a symbol from the set that it was declared in."""

import math
from collections.abc import Iterable

import numpy as np

from ..diagnostics import limits
from ..diagnostics import messages as say
from ..diagnostics.problems import DomainError, IllFormedError, InaccurateError
from ..meaning import terms
from ..meaning.terms import Draw, Term, number
from ..numerics.densities import BY_NAME
from ..numerics.domains import Domain, elements, generator, moved
from ..numerics.sampling import Corners, sample
from ..numerics.values import (
    COLUMN,
    MATRIX,
    ROW,
    SCALAR,
    Value,
    as_integer,
    as_real,
    check_size,
    exact,
)
from .world import Context, Key, name_of, written

_FEW_VARIABLES = 5  # up to which each variable of an arbitrary density has three states, not two


def draw_of(context: Context, key: Key) -> Draw[Term] | None:
    return context.world.model.draw_of(name_of(key))


def domain_of(context: Context, draw: Draw[Term]) -> Domain:
    """The set that a declaration names, with its sizes and bounds evaluated."""
    if draw.kind == "like" and draw.source:
        like = context(draw.source)
        domain = Domain("real", like.shape, like.form & MATRIX)
    elif isinstance(draw.source, terms.Density):
        domain = BY_NAME[draw.source.name].support(*map(context, draw.source.parameters))
        if (
            len(draw.shape) == 1
            and (domain.kind, domain.form) == ("real", SCALAR)
            and domain.low == -math.inf
        ):
            domain = Domain("real", *_shape(context, draw.shape))
    elif draw.source:
        raise say.NO_SET(draw.source.span)
    else:
        members = tuple(as_real(context(member), "a member of a set") for member in draw.members)
        low = 1 if draw.kind == "size" else -math.inf
        domain = Domain(draw.kind, *_shape(context, draw.shape), low, members=members)
    for sign, bound in draw.bounds:
        domain = _bounded(domain, sign, as_real(context(bound), "a bound"))
    return domain


def _bounded(domain: Domain, sign: str, end: float) -> Domain:
    if domain.discrete and math.isfinite(end) and sign != r"\ne":
        end = {">": math.floor(end) + 1, "<": math.ceil(end) - 1, r"\ge": math.ceil(end)}.get(
            sign, math.floor(end)
        )
    is_closed = sign in (r"\le", r"\ge") and math.isfinite(end)
    if sign in (">", r"\ge") and (end, not is_closed) > (domain.low, not domain.closed[0]):
        return domain._replace(low=end, closed=(is_closed, domain.closed[1]))
    if sign in ("<", r"\le") and (end, is_closed) < (domain.high, domain.closed[1]):
        return domain._replace(high=end, closed=(domain.closed[0], is_closed))
    return domain._replace(excluded=(*domain.excluded, end)) if sign == r"\ne" else domain


def _shape(context: Context, sizes: tuple[Term, ...]) -> tuple[tuple[int, int], int]:
    lengths = [check_size(as_integer(context(size), "a size")) for size in sizes]
    if min(lengths, default=1) < 1:
        raise say.SIZE_BELOW_ONE()
    meant = [size != number(1) for size in sizes] + [False, False]
    rows, columns, *_ = *lengths, 1, 1
    return (rows, columns), COLUMN * meant[0] + ROW * meant[1]


def declared_domain(context: Context, key: Key) -> Domain | None:
    draw, world = draw_of(context, key), context.world
    letters = (
        ()
        if isinstance(key, str)
        else zip(world.model.families[key[0]].indices, key[1:], strict=False)
    )
    return (
        domain_of(context.root.bind({k: world.integer(n) for k, n in letters}), draw)
        if draw
        else None
    )


def extent_of(context: Context, stem: str) -> tuple[int, int] | None:
    extent = context.world.model.families[stem].extent
    if extent and ("extent", stem) not in context.world.memo:
        with context.world.aside():
            context.world.memo["extent", stem] = tuple(
                as_integer(context.root(end), "an index") for end in extent
            )
    return context.world.memo["extent", stem] if extent else None


def drawn(context: Context, key: Key) -> Value:
    world = context.world
    if key not in world.drawn:
        world.drawing += 1
        try:
            with context.defining(written(key)), world.aside():
                world.drawn[key] = world.number(_fresh(context, key))
        finally:
            world.drawing -= 1
    return world.drawn[key]


def _fresh(context: Context, key: Key) -> Value:
    world = context.world
    if key in world.fixed:
        return exact(world.fixed[key])
    varies = key in world.varied or name_of(key) in world.varied
    label = (key, world.variant) if varies else key
    if world.model.in_joint(name_of(key)):
        states = states_of(context, key)
        return states[generator(label, world.style).integers(len(states))]
    domain = declared_domain(context, key)
    assert domain is not None
    if domain.kind == "size":
        return exact(_size(context, key, domain))
    if not isinstance(key, str) and (order := world.model.families[key[0]].order):
        first, last = extent_of(context, key[0]) or (1, key[1:][0])
        labels = ((key[0], k, world.variant * varies) for k in range(first, last + 1))
        members = sorted(
            (sample(domain, own, world.style) for own in labels),
            key=lambda v: order * v.data.item(),
        )
        return members[key[1:][0] - first]
    world.piecewise |= domain.discrete
    is_shared = domain.kind == "integer" and world.same_indices and label == key == name_of(key)
    style = (
        world.style._replace(corners=Corners.NONE)
        if name_of(key) in world.model.generic
        else world.style
    )
    is_shared |= world.same_indices and style.corners == Corners.ALL and label == key
    value = sample(domain, "shared" if is_shared else label, style)
    if domain.freedom:
        world.unmoved[key] = domain, value
    if key in world.shifts:
        value = moved(domain, value, world.shifts[key])
        value = Value(
            value.data, value.error + world.slack * (1 + abs(value.data).max()), value.form
        )
    return value


def _size(context: Context, key: Key, domain: Domain) -> float:
    world = context.world
    if domain.low > domain.high:
        raise say.CONDITIONS_UNMET(name=written(key))
    turn = world.size_order.setdefault(key, len(world.size_order))
    size: float = world.sizes[turn % len(world.sizes)]
    if size < domain.low:
        size = domain.low + (0 if world.small else int(generator(key, world.style).integers(2)))
    if size > domain.high:
        size = (
            domain.high
            if world.small
            else int(generator(key, world.style).integers(int(domain.low), int(domain.high) + 1))
        )
    return size


def require_conditions(context: Context, name: str) -> None:
    """Reject the draw if it breaks a condition on this name, or on a size that it needed."""
    world = context.world
    world.unverified += world.model.conditions.get(name, ())
    while world.unverified and not world.drawing:
        if not meets(context, test := world.unverified.pop()):
            world.unverified.append(test)  # so that every later read is rejected too
            raise say.CONDITIONS_UNMET(name=written(name))


def meets(context: Context, test: Term) -> bool:
    world, label = context.world, ("met", id(test))
    if label not in world.memo:
        world.memo[label] = True  # while its own symbols are read
        paused, world.defining = world.defining, 0
        try:
            with world.aside():
                world.memo[label] = bool(context.root(test).data.all())
        except IllFormedError, DomainError, InaccurateError:
            world.memo[label] = False
        finally:
            world.defining = paused
    return bool(world.memo[label])


def states_of(context: Context, key: Key) -> list[Value]:
    """The few values that a variable of an arbitrary density takes."""
    world = context.world
    if ("states", key) not in world.memo:
        with world.aside():
            domain, count = declared_domain(context, key), _state_count(context)
        assert domain is not None
        if domain.kind in ("listed", "integer") and domain.shape == (1, 1):
            length = len(domain.members) or domain.high - domain.low + 1
            if length <= (16 if count == 3 else 2):
                world.memo["states", key] = [exact(element) for element in elements(domain)]
                return states_of(context, key)
        domain = Domain("real", domain.shape, domain.form) if domain.discrete else domain
        world.memo["states", key] = arbitrary_values(context, key, domain, count)
    states: list[Value] = world.memo["states", key]
    return states


def arbitrary_values(context: Context, key: Key, domain: Domain, count: int) -> list[Value]:
    style = context.world.style._replace(corners=Corners.NONE, decimals=3)
    return [
        sample(domain, ("state", key), style._replace(number=4 * style.number + k))
        for k in range(count)
    ]


def _state_count(context: Context) -> int:
    def length(variables: Iterable[Term]) -> int:
        runs = [v for v in variables if isinstance(v, terms.Run)]
        ends = [
            [as_integer(context.root(end), "an index") for end in (run.first, run.last)]
            for run in runs
        ]
        return len(list(variables)) + sum(last - first for first, last in ends)

    count = max(length(joint.variables) for joint in context.world.model.joints.values())
    if count > limits.TABLE_VARIABLES:
        raise say.TOO_MANY_VARIABLES(limit=limits.TABLE_VARIABLES)
    return 3 if count <= _FEW_VARIABLES else 2


def as_function(context: Context, key: Key, value: Value) -> Value:
    """A symbol as a smooth function of its variables, with this value where they were drawn."""
    domain = context.world.unmoved.get(key, (None,))[0]
    if domain is None:
        return value
    context.for_floats()
    shift, noise = np.zeros(domain.freedom), np.zeros((1, 1))
    for count, variable in enumerate(context.world.model.dependent[name_of(key)]):
        with context.world.aside():
            start = context.root(variable)
        change = context(variable) - start
        rng = generator("function", key, count, context.world.style)
        flat = change.data.reshape(*change.data.shape[:-2], -1) / max(abs(start.data).max(), 0.5)
        first, second = (
            flat @ rng.uniform(-0.7, 0.7, (flat.shape[-1], domain.freedom)) for _ in range(2)
        )
        shift = shift + first + first * second
        noise = noise + change.error.max(axis=(-1, -2), keepdims=True)
    result = moved(domain, value, shift)
    size = abs(result.data).max(axis=(-1, -2), keepdims=True)
    return Value(
        result.data, result.error + (noise + 4 * np.finfo(float).eps) * (1 + size), value.form
    )
