"""Mixing sources so that one of them alone carries a variable."""

import math

from ..._core.compiler.jit import inlined, routine
from ..._core.compiler.simd import (
    LANES,
    Grid,
    Vector,
    at,
    double,
    fma,
    load,
    quadruple,
    single,
    store,
    transposed,
    zero_below,
    zero_through,
)
from .._householder import CANCELLED
from .dense import UNDERFLOW, clean_sum, padded

# The pivot's row, the norm with the pivot's sign, one over the norm, and the Householder weight.
Reflection = tuple[int, float, float, float]


@inlined
def _reflect_strip(
    out: Grid,
    sources: Grid,
    rows: int,
    column: int,
    reflection: Reflection,
    start: int,
    zero: Vector,
) -> None:
    """Reflect as many columns from ``start`` as ``zero`` has lanes."""
    pivot, signed_norm, inverse_norm, weight = reflection
    # Two running sums, so that each addition need not wait for the one before.
    even = load(sources, 0, start, zero) * sources[0, column] if rows & 1 else zero
    odd, i = zero, rows & 1
    while i < rows:
        even = fma(sources[i, column], load(sources, i, start, zero), even)
        odd = fma(sources[i + 1, column], load(sources, i + 1, start, zero), odd)
        i += 2
    total = even + odd
    step = fma(signed_norm, load(sources, pivot, start, zero), total) * weight
    first = fma(sources[0, column], step, load(sources, 0, start, zero))
    for i in range(1, rows):
        mixed = fma(sources[i, column], step, load(sources, i, start, zero))
        store(sources, i, start, zero_through(mixed, column - start))
    store(sources, pivot, start, zero_through(first, column - start))
    store(out, 0, start, total * inverse_norm)


@routine
def _reflect_cleanly(
    out: Grid, sources: Grid, rows: int, column: int, reflection: Reflection, stop: int
) -> None:
    """Reflect, with exact zeros where terms cancel."""
    pivot, signed_norm, inverse_norm, weight = reflection
    start = padded(stop)
    while start > column:
        start -= LANES
        weights = transposed(at(sources, 0, column))
        total = clean_sum(single(), weights, at(sources, 0, start), rows, CANCELLED)
        step = fma(signed_norm, load(sources, pivot, start, total), total) * weight
        for i in range(rows):
            row = load(sources, i, start, total)
            mixed = zero_below(fma(sources[i, column], step, row), abs(row) * CANCELLED)
            store(sources, i, start, zero_through(mixed, column - start))
        store(sources, pivot, start, load(sources, 0, start, total))
        store(out, 0, start, total * inverse_norm)


@routine
def _reflect_wide(
    out: Grid, sources: Grid, rows: int, column: int, reflection: Reflection, stop: int
) -> None:
    first, start = column & -LANES, padded(stop)
    while start > first:  # From the right, so that the column itself is overwritten last.
        if start - first == LANES:
            start -= LANES
            _reflect_strip(out, sources, rows, column, reflection, start, single())
        elif start - first < 4 * LANES:
            start -= 2 * LANES
            _reflect_strip(out, sources, rows, column, reflection, start, double())
        else:
            start -= 4 * LANES
            _reflect_strip(out, sources, rows, column, reflection, start, quadruple())


@inlined
def reflect(out: Grid, sources: Grid, rows: int, column: int, stop: int, clean: bool) -> float:
    """Gather a variable into the source ``out``, leaving the others in ``sources[1:]``.

    This is a Householder step about the largest entry, so that a small source is not lost beside
    a large one. It acts on the columns from ``column`` to ``stop``. Earlier columns are taken to
    be finished, and may be zeroed.

    Returns one over the variable's standard deviation, or 0, with nothing changed, if it has none.
    """
    while rows > 0 and sources[rows - 1, column] == 0:
        rows -= 1
    variance = largest = 0.0
    pivot = 0
    for i in range(rows):
        square = sources[i, column] * sources[i, column]
        variance += square
        if square > largest:
            largest, pivot = square, i
    if variance < UNDERFLOW:
        return 0.0
    norm, entry = math.sqrt(variance), sources[pivot, column]
    inverse = norm / variance  # NaN after an overflow, where 1 / norm would hide it as 0.
    reflection = pivot, math.copysign(norm, entry), inverse, -1 / (variance + norm * abs(entry))
    start = column & -LANES
    if clean:
        _reflect_cleanly(out, sources, rows, column, reflection, stop)
    elif stop - start > 2 * LANES:
        _reflect_wide(out, sources, rows, column, reflection, stop)
    elif stop - start > LANES:
        _reflect_strip(out, sources, rows, column, reflection, start, double())
    else:
        _reflect_strip(out, sources, rows, column, reflection, start, single())
    return inverse


@routine
def triangularize(sources: Grid, rows: int, first: int, last: int, stop: int, clean: bool) -> int:
    """Gather the variables ``first:last`` into as few rows as can be, and count those rows."""
    done = 0
    for column in range(first, last):
        rest = at(sources, done, 0)
        if reflect(rest, rest, rows - done, column, stop, clean):
            done += 1
    return done
