"""Rules that give names their values: draws, definitions and members of families."""

from ..diagnostics import Problem
from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.terms import Definition, Term
from ..numerics.values import Value, as_integer
from .draws import as_function, drawn, extent_of, require_conditions
from .world import Context, Key, name_of, rule, written

PROBE = "probe"  # memo entry: an index whose range is wanted, and the ranges that it has met


def defined(context: Context, definition: Definition, key: Key = "") -> Value:
    def compute() -> Value:
        with context.defining(definition.name):
            return context(definition.body)

    return context.remembered((definition, key), compute)


def read(context: Context, key: Key) -> Value:
    """The current value of a symbol or member that is bound or drawn."""
    world, name = context.world, name_of(key)
    world.reads.add(key)
    if key in context.bindings:
        return context.bindings[key]
    if world.model.draw_of(name) is None:
        raise say.NO_VALUE(name=written(key).replace("#point", "the variable"))
    value = drawn(context, key)
    if world.model.conditions:
        require_conditions(context, name)
    return as_function(context, key, value) if name in world.model.dependent else value


@rule(terms.Symbol)
def _symbol(context: Context, term: terms.Symbol) -> Value:
    if term.definition is None or term.key in context.bindings:
        return read(context, term.key)
    context.world.reads.add(term.key)
    return defined(context, term.definition)


@rule(terms.Broken)
def _broken(_: Context, term: terms.Broken) -> Value:
    raise term.problem


def checked_index(context: Context, index: Term, extent: tuple[int, int] | None, name: str) -> int:
    value = context(index)
    probe = context.world.memo.get(PROBE)
    if probe and extent and value is probe[0]:
        probe[1].append(extent)
        return extent[0]
    at = as_integer(value, "an index")
    if extent and not extent[0] <= at <= extent[1]:
        raise say.NO_SUCH_INDEX(index.span, name=name, index=at, first=extent[0], last=extent[1])
    return at


def _special(context: Context, member: terms.Member) -> terms.Symbol | None:
    """The symbol of its own, such as x_0, that a member is."""
    for symbol, slots in context.world.model.families[member.stem].specials:
        try:
            own = [as_integer(context.root(slot), "an index") for slot in slots]
        except Problem:
            continue  # its subscript is a label, not a number
        if own == [as_integer(context(index), "an index") for index in member.indices]:
            return symbol
    return None


def member_key(context: Context, member: terms.Member) -> Key:
    if symbol := _special(context, member):
        return symbol.key
    extent, name = extent_of(context, member.stem), member.stem.replace("_{#}", "")
    return (member.stem, *(checked_index(context, index, extent, name) for index in member.indices))


@rule(terms.Member)
def _member(context: Context, term: terms.Member) -> Value:
    family = context.world.model.families[term.stem]
    if family.specials and (symbol := _special(context, term)):
        return context(symbol)
    key = member_key(context, term)
    if term.definition is None or key in context.bindings:
        return read(context, key)
    values: dict[Key, Value] = dict(zip(family.indices, map(context, term.indices), strict=True))
    context.world.reads.add(key)
    with context.world.recording(hidden=values):
        return defined(context.bind(values), term.definition, key)
