"""Mixing sources so that one of them alone carries a variable."""

import math

from .dense import CANCELLED, copy
from .jit import inlined, routine
from .simd import (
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
    zero_below,
    zero_through,
)

# A variance below this has underflowed, and its reciprocal could overflow.
_UNDERFLOW = 1e-305


@inlined
def _reflect_strip(
    out: Grid,
    sources: Grid,
    entries: Grid,
    rows: int,
    pivot: int,
    scalars: tuple[float, float, float],
    start: int,
    column: int,
    zero: Vector,
    clean: bool,
) -> None:
    signed_norm, inverse_norm, weight = scalars
    total = size = zero
    for i in range(rows):
        row = load(sources, i, start, zero)
        total = fma(entries[0, i], row, total)
        if clean:
            size = fma(abs(entries[0, i]), abs(row), size)
    if clean:
        total = zero_below(total, size * CANCELLED)
    step = fma(signed_norm, load(sources, pivot, start, zero), total) * weight
    store(sources, pivot, start, load(sources, 0, start, zero))
    for i in range(1, rows):
        row = load(sources, i, start, zero)
        mixed = zero_through(fma(entries[1, i], step, row), column - start)
        store(sources, i, start, zero_below(mixed, abs(row) * CANCELLED) if clean else mixed)
    store(out, 0, start, total * inverse_norm)


@routine
def _reflect_wide(
    out: Grid,
    sources: Grid,
    entries: Grid,
    rows: int,
    pivot: int,
    scalars: tuple[float, float, float],
    column: int,
    stop: int,
    clean: bool,
) -> None:
    start = column & -LANES
    while start < stop:
        if clean or stop - start <= LANES:
            _reflect_strip(
                out, sources, entries, rows, pivot, scalars, start, column, single(), clean
            )
            start += LANES
        elif stop - start <= 3 * LANES:
            _reflect_strip(
                out, sources, entries, rows, pivot, scalars, start, column, double(), False
            )
            start += 2 * LANES
        else:
            _reflect_strip(
                out, sources, entries, rows, pivot, scalars, start, column, quadruple(), False
            )
            start += 4 * LANES


@inlined
def reflect(
    out: Grid, sources: Grid, entries: Grid, rows: int, column: int, stop: int, clean: bool
) -> float:
    """Gather a variable into the source ``out``, leaving the others in ``sources[1:]``.

    This is a Householder step about the largest entry, so that a small source is not lost beside
    a large one. It acts on the columns from ``column`` to ``stop``. Earlier columns are taken to
    be finished, and may be zeroed. ``entries`` is scratch space of two rows.

    Returns one over the variable's standard deviation, or 0, with nothing changed, if it has none.
    """
    while rows > 0 and sources[rows - 1, column] == 0:
        rows -= 1
    variance = largest = 0.0
    pivot = 0
    for i in range(rows):
        entry = sources[i, column]
        entries[0, i] = entries[1, i] = entry
        variance += entry * entry
        if abs(entry) > largest:
            largest, pivot = abs(entry), i
    if variance < _UNDERFLOW:
        return 0.0
    norm = math.sqrt(variance)
    entries[1, pivot] = entries[0, 0]
    scalars = math.copysign(norm, entries[0, pivot]), 1 / norm, -1 / (variance + norm * largest)
    start = column & -LANES
    if clean or stop - start > LANES:
        _reflect_wide(out, sources, entries, rows, pivot, scalars, column, stop, clean)
    else:
        _reflect_strip(out, sources, entries, rows, pivot, scalars, start, column, single(), False)
    return scalars[1]


@routine
def triangularize(
    sources: Grid, entries: Grid, rows: int, columns: int, stop: int, clean: bool
) -> int:
    """Gather the first ``columns`` variables into as few rows as can be, and count those rows."""
    done = 0
    for column in range(columns):
        rest = at(sources, done, 0)
        if reflect(rest, rest, entries, rows - done, column, stop, clean):
            done += 1
    return done


@routine
def combine(out: Grid, a: float, first: Grid, b: float, second: Grid, stop: int) -> None:
    """For single rows, ``out = a * first + b * second``, with exact zeros where they cancel."""
    for j in range(stop):
        left, right = a * first[0, j], b * second[0, j]
        out[0, j] = 0.0 if abs(left + right) < CANCELLED * abs(left) else left + right


@routine
def identify(
    out: Grid, diffuse: Grid, count: int, finite: Grid, rows: int, column: int, stop: int
) -> float:
    """The limit of ``reflect`` where some sources are infinitely large.

    If any of the ``count`` diffuse sources reaches the variable, rotations gather it into one,
    which moves to ``out`` and absorbs the variable's share of the finite sources. Returns one over
    its entry, or 0, with nothing changed, if none does.
    """
    pivot = 0
    for i in range(count):
        if abs(diffuse[i, column]) > abs(diffuse[pivot, column]):
            pivot = i
    if abs(diffuse[pivot, column]) < _UNDERFLOW:
        return 0.0
    gathered = at(diffuse, pivot, 0)
    for i in range(count):
        if i != pivot and diffuse[i, column] != 0:
            other = at(diffuse, i, 0)
            norm = math.hypot(gathered[0, column], other[0, column])
            cos, sin = gathered[0, column] / norm, other[0, column] / norm
            combine(out, cos, gathered, sin, other, stop)
            combine(other, cos, other, -sin, gathered, stop)
            copy(gathered, out, 1, stop)
    combine(out, math.copysign(1.0, gathered[0, column]), gathered, 0.0, gathered, stop)
    copy(gathered, at(diffuse, count - 1, 0), 1, stop)
    for i in range(rows):
        source = at(finite, i, 0)
        combine(source, 1.0, source, -source[0, column] / out[0, column], out, stop)
    return 1 / out[0, column]
