"""Rules that give symbols their values: draws, definitions and members of families."""

import math
from typing import Any

from .. import limits
from ..errors import (
    CheckError,
    DomainError,
    IllFormedError,
    InaccurateError,
    LimitError,
    OutOfRangeError,
    RejectedError,
    UndeclaredError,
)
from ..grammar import parse
from ..nodes import Node, node, number
from ..scope import Draw, Family, Formula, display_name
from .algebra import condition_holds
from .domains import Domain, generator, sample
from .values import (
    COLUMN,
    ROW,
    Value,
    as_integer,
    as_real,
    check_size,
    exact,
)
from .world import Context, Key, rule

PROBE = "probe"  # memo entry: an index whose range is wanted, and the ranges that it has met


def domain_of(context: Context, draw: Draw) -> Domain:
    """The set that a declaration names, with its sizes and bounds evaluated."""
    kind, args = draw.domain
    if kind == "support":
        density = resolved(context, args[0])
        if density.op != "density":
            raise CheckError("declare the set that this random variable lies in")
        domain: Domain = density.args[0].support(*map(context, density.args[2]))
    elif kind == "listed":
        members = tuple(as_real(context(member), "a member of a set") for member in args[1])
        domain = Domain(kind, *_shape(context, args[0]), members=members)
    else:
        domain = Domain(kind, *_shape(context, args[0]), low=1 if kind == "size" else -math.inf)
    for relation, bound in draw.bounds:
        end = as_real(context(bound), "a bound")
        if domain.discrete and math.isfinite(end):
            end = {">": math.floor(end) + 1, "<": math.ceil(end) - 1}.get(relation, end)
        if relation in (">", r"\ge"):
            domain = domain._replace(low=max(domain.low, end))
        else:
            domain = domain._replace(high=min(domain.high, end))
    return domain


def _shape(context: Context, sizes: tuple[Node, ...]) -> tuple[tuple[int, int], int]:
    lengths = [check_size(as_integer(context(size), "a size")) for size in sizes]
    if min(lengths, default=1) < 1:
        raise RejectedError("a size is less than 1")
    meant = [size != number(1) for size in sizes] + [False, False]
    rows, columns, *_ = *lengths, 1, 1
    return (rows, columns), COLUMN * meant[0] + ROW * meant[1]


def states_of(context: Context, key: Key) -> list[Value]:
    """The few values that a variable of an arbitrary density takes."""
    world = context.world
    if ("states", key) not in world.memo:
        with world.recording(hidden=world.scope.symbols):
            domain = domain_of(context.root, meaning_of(context, key))
        if domain.discrete:
            domain = Domain("real", domain.shape, domain.form)
        world.memo["states", key] = [
            sample(domain, ("state", key), world.style._replace(number=4 * world.style.number + k))
            for k in range(3)
        ]
    states: list[Value] = world.memo["states", key]
    return states


def in_joint(context: Context, key: Key) -> bool:
    joint = context.world.scope.joint
    return joint is not None and (key[0] if isinstance(key, tuple) else key) in joint.names


def meaning_of(context: Context, key: Key) -> Any:
    scope = context.world.scope
    return scope.families[key[0]].meaning if isinstance(key, tuple) else scope.symbols.get(key)


def declared_domain(context: Context, key: Key) -> Domain | None:
    meaning = meaning_of(context, key)
    return domain_of(_at_root(context, key), meaning) if isinstance(meaning, Draw) else None


def _at_root(context: Context, key: Key) -> Context:
    if not isinstance(key, tuple):
        return context.root
    letters = context.world.scope.families[key[0]].indices
    return context.root.bind(
        dict(zip(letters, map(context.world.integer, key[1:]), strict=False)), True
    )


def _drawn(context: Context, key: Key) -> Value:
    world = context.world
    if key in world.drawn:
        return world.drawn[key]
    enter(context, key)
    outer, world.reads = world.reads, set()
    world.drawing += 1
    try:
        value = _fresh(context, key)
    finally:
        world.drawing -= 1
        world.defining.pop()
        world.reads = outer
    world.drawn[key] = value = world.number(value)
    return value


def _require_conditions(context: Context, name: str) -> None:
    """Reject the draw if it breaks a condition on this name, or on a size that it needed."""
    world = context.world
    world.unverified += world.scope.conditions.get(name, ())
    while world.unverified and not world.drawing:
        condition = world.unverified.pop()
        if ("met", condition) not in world.memo:
            world.memo["met", condition] = True
            paused = world.reads, world.defining
            world.reads, world.defining = set(), []
            try:
                world.memo["met", condition] = condition_holds(context.root, *condition).all()
            except (IllFormedError, DomainError, InaccurateError):
                world.memo["met", condition] = False
            finally:
                world.reads, world.defining = paused
        if not world.memo["met", condition]:
            world.unverified.append(condition)  # so that every later read is rejected too
            raise RejectedError(f"no draw meets the conditions stated on {display_name(name)}")


def _fresh(context: Context, key: Key) -> Value:
    world = context.world
    varies = key in world.varied or (isinstance(key, tuple) and key[0] in world.varied)
    label = (key, world.variant) if varies else key
    if in_joint(context, key):
        return states_of(context, key)[generator(label, world.style).integers(2)]
    domain = declared_domain(context, key)
    assert domain is not None
    if domain.kind != "size":
        world.piecewise |= domain.discrete
        # On every third draw all indices coincide as far as they can, to try the diagonal.
        shared = domain.kind == "integer" and world.style.number % 3 == 1 and label == key
        return sample(domain, "index" if shared and isinstance(key, str) else label, world.style)
    turn = world.size_order.setdefault(key, len(world.size_order))
    size = world.sizes[turn % len(world.sizes)]
    if size < domain.low:
        size = int(domain.low) + (not world.small and world.style.number % 2)
    if domain.low > domain.high:
        raise RejectedError(f"no draw meets the conditions stated on {display_name(key)}")
    return exact(min(size, domain.high))


def enter(context: Context, key: Key) -> None:
    defining = context.world.defining
    if len(defining) > limits.DEFINITION_DEPTH:
        name = display_name(key)
        raise LimitError(
            f"{name} is defined in terms of itself, or through more than "
            f"{limits.DEFINITION_DEPTH} definitions"
        )
    defining.append(key)


def defined(context: Context, key: Key, body: Node) -> Value:
    """The value of a definition, computed again only if something that it reads has changed."""
    world, bindings = context.world, context.bindings
    known = world.memo.get(("defined", key))
    if known and all(bindings.get(read) is value for read, value in known[0].items()):
        world.reads.update(known[0])
        result: Value = known[1]
        return result
    enter(context, key)
    try:
        with world.recording() as reads:
            result = context(body)
    finally:
        world.defining.pop()
    world.memo["defined", key] = ({read: bindings.get(read) for read in reads}, result)
    return result


@rule("symbol")
def symbol(context: Context, key: str) -> Value:
    context.world.reads.add(key)
    if key in context.bindings:
        return context.bindings[key]
    meaning = context.world.scope.symbols.get(key)
    if meaning is None:
        raise UndeclaredError(display_name(key))
    value = _drawn(context, key) if isinstance(meaning, Draw) else defined(context, key, meaning)
    if context.world.scope.conditions:
        _require_conditions(context, key)
    return value


def resolved(context: Context, tree: Node) -> Node:
    """The tree itself, or that of a formula which is parsed on use."""
    if tree.op != "formula":
        return tree
    formula: Formula = tree.args[0]
    scope = context.world.scope
    bound = frozenset(
        key
        for key in context.bindings
        if isinstance(key, str) and (key not in scope.symbols or key in context.indices)
    )
    indices = context.indices & formula.letters
    if (formula, bound, indices) not in scope.parsed:
        try:
            scope.parsed[formula, bound, indices] = parse(formula.tokens, scope, bound, indices)
        except CheckError as error:
            line = formula.tokens[0].line if formula.tokens else 0
            error.args = (f"in the definition on line {line}: {error}",)
            raise
    return scope.parsed[formula, bound, indices]


@rule("formula")
def _formula(context: Context, formula: Formula) -> Value:
    return context(resolved(context, node("formula", formula)))


def checked_index(context: Context, tree: Node, extent: tuple[int, int] | None, name: str) -> int:
    value = context(tree)
    probe = context.world.memo.get(PROBE)
    if probe and extent and value is probe[0]:
        probe[1].append(extent)
        return extent[0]
    index = as_integer(value, "an index")
    if extent and not extent[0] <= index <= extent[1]:
        raise OutOfRangeError(f"{name} has no index {index}, only {extent[0]} to {extent[1]}")
    return index


def extent_of(context: Context, family: Family) -> tuple[int, int] | None:
    if family.extent is None:
        return None
    outer, context.world.reads = context.world.reads, set()
    try:
        low, high = (as_integer(context.root(end), "an index") for end in family.extent)
    finally:
        context.world.reads = outer
    return low, high


def member_key(context: Context, stem: str, indices: tuple[Node, ...]) -> Key:
    """The key of a family's member, which may be a symbol of its own such as x_0."""
    scope = context.world.scope
    family = scope.families[stem]
    for key, slots in reversed(scope.special_members.get(stem, {}).items()):
        numeric = all(token.kind == "number" for slot in slots for token in slot)
        general = scope.symbols.get(key) is family.meaning and isinstance(family.meaning, Node)
        if key in scope.symbols and not general and (numeric or family.extent is None):
            try:
                own = [as_integer(context.root(parse(slot, scope)), "an index") for slot in slots]
            except CheckError:
                continue  # its subscript is a label, not a number
            if own == [as_integer(context(index), "an index") for index in indices]:
                return key
    extent = extent_of(context, family)
    name = display_name(stem.replace("_{#}", ""))
    return (stem, *(checked_index(context, index, extent, name) for index in indices))


@rule("member")
def _member(context: Context, stem: str, indices: tuple[Node, ...]) -> Value:
    family = context.world.scope.families[stem]
    key = member_key(context, stem, indices)
    if context.world.scope.conditions:
        _require_conditions(context, stem)
    if isinstance(key, str):
        return symbol(context, key)
    if isinstance(family.meaning, Draw) or key in context.bindings:
        return read(context, key)
    values = dict(zip(family.indices, map(context, indices), strict=True))
    context.world.reads.add(key)
    with context.world.recording(hidden=values):
        return defined(context.bind(values, index=True), key, family.meaning)


def read(context: Context, key: Key) -> Value:
    """The current value under a key."""
    if isinstance(key, str):
        return symbol(context, key)
    if key not in context.bindings and not isinstance(meaning_of(context, key), Draw):
        return _member(context, key[0], tuple(map(number, key[1:])))
    context.world.reads.add(key)
    return context.bindings[key] if key in context.bindings else _drawn(context, key)


@rule("remembered")
def _remembered(context: Context, costly: Node) -> Value:
    """An integral inside another is not redone at each point unless it depends on that point."""
    context.world.memo["alive", id(costly)] = costly
    return defined(context, f"the integral at {id(costly)}", costly)
