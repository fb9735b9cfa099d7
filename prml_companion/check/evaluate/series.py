"""The rule for sums and products over ranges and sets."""

from collections.abc import Callable, Iterable

import numpy as np

from ..diagnostics import Problem
from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.terms import Draw, Term
from ..numerics.domains import elements
from ..numerics.extrapolation import extrapolate
from ..numerics.sampling import Spread
from ..numerics.values import Value, as_integer, exact
from .algebra import add_all, index_range, multiply_all, passed
from .draws import domain_of
from .symbols import PROBE
from .variables import bindings_for
from .world import Context, rule


def natural_range(context: Context, index: Term, body: Term) -> tuple[int, int]:
    """The range of the families and arrays that an index is used in."""
    memo = context.world.memo
    outer = memo.get(PROBE)
    found: list[tuple[int, int]] = []
    probe = context.world.number(exact(1.0))
    memo[PROBE] = probe, found
    try:
        context.under(bindings_for(context, index, probe), body)
    except Problem:
        if not found:
            raise
    finally:
        memo[PROBE] = outer
    if len(set(found)) != 1:
        raise say.UNCLEAR_RANGE()
    return found[0]


@rule(terms.Series)
def _series(context: Context, term: terms.Series) -> Value:
    world, over = context.world, term.over

    def combined(values: list[Value]) -> Value:
        world.vanished |= not values
        return (add_all if term.is_sum else multiply_all)(context, values)

    def at(points: Iterable[Value]) -> list[Value]:
        chosen = (bindings_for(context, term.variable, point) for point in points)
        return [
            context.under(own, term.body)
            for own in chosen
            if passed(context.bind(own), term.tests).all()
        ]

    def between(first: int, last: int) -> list[Value]:
        return at(map(world.integer, index_range(context, first, last)))

    if isinstance(over, Draw):
        domain = domain_of(context, over)
        if not domain.discrete:
            raise say.INFINITE_SET()
        return combined(at(world.number(exact(point, domain.form)) for point in elements(domain)))
    if over is None:
        return combined(between(*natural_range(context, term.variable, term.body)))
    first = as_integer(context(over[0]), "a lower limit")
    if over[1] != terms.INFINITY:
        return combined(between(first, as_integer(context(over[1]), "an upper limit")))
    return without_end(
        context, lambda start, stop: between(first + start, first + stop - 1), combined, term.is_sum
    )


def without_end(
    context: Context,
    block: Callable[[int, int], list[Value]],
    combined: Callable[[list[Value]], Value],
    is_sum: bool,
) -> Value:
    """Double the length until the rest is negligible; failing that, extrapolate."""
    if context.world.style.spread == Spread.WILD:
        raise say.TOO_WILD()
    absorbed = context.world.absorbed
    partial, growth = [combined(block(0, 8))], [np.inf]
    for done in (8, 16, 32, 64, 128, 256):
        more = block(done, 2 * done)
        partial.append(combined([partial[-1], *more]))
        context.world.absorbed = absorbed
        change, size = (abs(v.data).max() for v in (partial[-1] - partial[-2], partial[-1]))
        heights = [float(abs(value.data - (not is_sum)).max()) for value in more[-4:]] or [0.0]
        last_term = max(heights[-2:])
        if size > 0 and max(change, last_term) <= 1e-17 * size:
            return Value(partial[-1].data, partial[-1].error + change + last_term, partial[-1].form)
        # The ratio test: the terms grow, and their rate of growth is not falling away.
        growth.append(last_term / max(heights[:2]) if max(heights[:2]) else 0.0)
        if (
            is_sum
            and done >= 32
            and min(growth[-1], 2 * growth[-1] - growth[-2]) > 1.002
            and np.inf > growth[-1] > 0.8 * growth[-2]
        ):
            raise say.SERIES_DIVERGES()
    gains = [abs((b - a).data).max() for a, b in zip(partial[-5:], partial[-4:], strict=False)]
    ratios = [later / earlier for earlier, later in zip(gains, gains[1:], strict=False) if earlier]
    # Like the harmonic series, it gains as much again, or more, each time that its length doubles.
    if (
        len(ratios) == 3
        and all(ratio >= 1 for ratio in ratios)
        and max(ratios) < 1.05 * min(ratios)
    ):
        raise say.SERIES_DIVERGES()
    if not last_term < 1e-2 * size:
        raise say.UNSETTLED(what="the series")
    return extrapolate(partial, "the series")
