"""The diffuse coefficients and their least-squares problem, as in ``plain.diffuse``.

There are ``k`` coefficients and ``rows`` equations. Directions are in use up to column ``stop``.
"""

import math
from typing import NamedTuple

from ...._core.compiler.jit import inlined, routine
from ...._core.compiler.simd import (
    LANES,
    Grid,
    after,
    at,
    fma,
    larger,
    load,
    single,
    smaller,
    store,
    transposed,
    whole,
    zero_below,
)
from ...._core.validation import IndexArray
from ....gaussian._compiled.dense import copy_wide, drop_row, padded, subtract_row
from ....gaussian._compiled.means import means_after
from ...belief import Diffuse
from ..thresholds import BETTER_PIVOT, DIRECTION_BITS, FAINT, LAST_BITS
from .workspace import Workspace


class DiffusePart(NamedTuple):
    """The arrays of ``belief.Diffuse``, and working memory."""

    n: int
    series: int
    room: int  # The number of coefficients that the filter began with.
    directions: Grid  # Over [y x z].
    states: Grid  # Their part from x on.
    origins: Grid
    factor: Grid  # Each row goes on into the targets.
    targets: Grid
    magnitudes: Grid
    log_density: Grid  # One number: what the pivots have added.
    seen: Grid  # 1 for each coefficient that is in an equation.
    sizes: Grid
    overall: Grid  # The sizes for all the sensors together.
    entries: Grid
    weights: Grid
    trial: Grid  # Directions and then sources over x, for a fold that is only looked at.
    predicted_shift: Grid  # What such a fold adds to the mean.
    filtered_shift: Grid
    pivots: IndexArray
    log_scales: Grid
    errors: Grid
    sensor_weights: Grid
    ahead: Grid
    so_far: Grid


def scratch_size(n: int, m: int, capacity: int, series: int) -> int:
    """A bound on the memory that ``lay_out`` uses."""
    row = 6 * capacity + m + series + 8 * LANES
    return (capacity - n + 2) * row + 2 * (n + LANES) * (series + LANES) + 6 * (capacity + LANES)


@inlined
def lay_out(w: Workspace, given: Diffuse, capacity: int) -> DiffusePart:
    n, room = w.n, len(given.origins)
    directions = after(w.spare, 0, w.x + padded(n + capacity))
    origins = after(directions, room, padded(room))
    factor = after(origins, room, padded(room) + padded(w.series))
    magnitudes = after(factor, room + 1, padded(room))
    vectors = after(magnitudes, room + 1, padded(max(n, room)))
    trial = after(vectors, 6, padded(n))
    shift = means_after(trial, 2 * room, w.series)
    return DiffusePart(
        n, w.series, room, directions, at(directions, 0, w.x), origins,
        factor, at(factor, 0, padded(room)), magnitudes,
        vectors, at(vectors, 1, 0), at(vectors, 2, 0), at(vectors, 3, 0), at(vectors, 4, 0),
        at(vectors, 5, 0), trial, shift, at(shift, padded(n), 0), given.pivots,
        whole(given.log_scales), whole(given.errors), whole(given.sensor_weights),
        whole(given.visibility_ahead), whole(given.visibility_so_far),
    )  # fmt: skip


@inlined
def exchange(
    d: DiffusePart, given: Diffuse, directions: Grid, k: int, rows: int, loads: bool
) -> None:
    """Copy between the belief's arrays and the working memory."""
    for own, array, count in (
        (directions, given.directions, k),
        (d.origins, given.origins, k),
        (d.factor, given.factor, rows),
        (d.magnitudes, given.magnitudes, rows),
        (d.targets, given.targets, rows),
    ):
        out, source = (own, whole(array)) if loads else (whole(array), own)
        copy_wide(out, source, count, array.shape[1], False)


@routine
def weigh(d: DiffusePart, visibility: Grid, m: int) -> None:
    """Fill ``weights``: the most that a unit of each state can add to a reading, in deviations."""
    for i in range(d.n):
        d.weights[0, i] = 0.0
        for j in range(m):
            d.weights[0, i] = max(d.weights[0, i], d.sensor_weights[0, j] * visibility[j, i])


@routine
def size(directions: Grid, i: int, weights: Grid, n: int) -> float:
    """What a sensor with these weights would see of a direction if no terms cancelled."""
    total = 0.0
    for j in range(n):
        total += abs(directions[i, j]) * weights[0, j]
    return total


@routine
def mark_seen(d: DiffusePart, k: int, rows: int) -> None:
    for i in range(k):
        row = 0
        while row < rows and d.magnitudes[row, i] == 0:
            row += 1
        d.seen[0, i] = 1.0 if row < rows else 0.0


@routine
def best_pivot(entries: Grid, sizes: Grid, k: int, earlier: int) -> tuple[int, float]:
    """The entry that is the largest share of its size, or -1; and that share."""
    pivot, best = -1, 0.0
    for i in range(k):
        if entries[0, i]:
            share = abs(entries[0, i]) / sizes[0, i] * (BETTER_PIVOT if i == earlier else 1.0)
            if share > best:
                pivot, best = i, share
    return pivot, best


@routine
def subtract(d: DiffusePart, k: int, rows: int, stop: int, pivot: int) -> None:
    """Change coefficients, so that of the ``entries`` only the pivot's would be left."""
    for i in range(k):
        if d.entries[0, i] and i != pivot:
            multiple, d.errors[0, i] = d.entries[0, i] / d.entries[0, pivot], FAINT
            for grid, columns in ((d.directions, stop), (d.origins, d.room)):
                subtract_row(at(grid, i, 0), multiple, at(grid, pivot, 0), columns, DIRECTION_BITS)
            for row in range(rows):
                left = d.factor[row, i] - multiple * d.factor[row, pivot]
                d.factor[row, i] = (
                    0.0 if abs(left) < DIRECTION_BITS * abs(d.factor[row, i]) else left
                )
                carried = abs(multiple) * d.magnitudes[row, pivot]
                d.magnitudes[row, i] = max(d.magnitudes[row, i], carried)


@routine
def solve_for(d: DiffusePart, k: int, rows: int, stop: int, pivot: int, gain: Grid) -> None:
    """Remove a coefficient, given the value of ``entries @ d``, whose effect goes to ``gain``."""
    entry = d.entries[0, pivot]
    subtract(d, k, rows, stop, pivot)
    for j in range(padded(stop)):
        gain[0, j] = d.directions[pivot, j] / entry
    d.log_density[0, 0] += d.log_scales[0, pivot] - math.log(abs(entry))
    one = min(k, 1)  # Numba would give a constant another type than the other widths.
    for grid, columns in (
        (d.directions, stop),
        (d.origins, d.room),
        (transposed(d.factor), rows),
        (transposed(d.magnitudes), rows),
        (transposed(d.log_scales), one),
        (transposed(d.errors), one),
    ):
        drop_row(grid, pivot, k, columns)
    for row in range(rows):
        d.pivots[row] = -1 if d.pivots[row] == pivot else d.pivots[row] - (d.pivots[row] > pivot)


@routine
def rotate(factor: Grid, magnitudes: Grid, lower: int, column: int, k: int, width: int) -> None:
    """A Givens rotation of equation 0 and a lower one, which clears the lower one's entry."""
    norm = math.copysign(math.hypot(factor[0, column], factor[lower, column]), factor[0, column])
    cos, sin = factor[0, column] / norm, factor[lower, column] / norm
    # The angle has an error too, which moves some of the upper equation into the lower.
    moved = max(abs(sin) * magnitudes[0, column], cos * magnitudes[lower, column]) / abs(norm)
    for j in range(0, width, LANES):
        a, b = load(factor, 0, j, single()), load(factor, lower, j, single())
        upper, under = fma(cos, a, b * sin), fma(-sin, a, b * cos)
        if j < k:
            a, b = load(magnitudes, 0, j, a), load(magnitudes, lower, j, a)
            above = larger(abs(upper), larger(a * cos, b * abs(sin)))
            below = larger(abs(under), larger(a * abs(sin), b * cos))
            store(magnitudes, 0, j, above)
            store(magnitudes, lower, j, larger(below, smaller(abs(upper) * moved, above)))
            upper, under = (
                zero_below(upper, above * LAST_BITS),
                zero_below(under, below * LAST_BITS),
            )
        store(factor, 0, j, upper)
        store(factor, lower, j, under)
    factor[lower, column] = 0.0


@inlined
def clear_entry(d: DiffusePart, k: int, row: int, lower: int) -> None:
    """Rotate away a lower equation's entry under the pivot of this row."""
    if d.factor[lower, d.pivots[row]]:
        factor, magnitudes = at(d.factor, row, 0), at(d.magnitudes, row, 0)
        rotate(factor, magnitudes, lower - row, d.pivots[row], k, padded(d.room) + d.series)


@inlined
def _best_column(d: DiffusePart, k: int, first: int, rows: int, floor: float) -> int:
    for j in range(0, k, LANES):
        largest = single()
        for row in range(first, rows):
            entries, errors = load(d.factor, row, j, largest), load(d.magnitudes, row, j, largest)
            largest = larger(zero_below(abs(entries), errors * floor), largest)
        store(d.entries, 0, j, largest)
    return best_pivot(d.entries, d.sizes, k, d.pivots[first])[0]


@routine
def refactor(d: DiffusePart, k: int, rows: int, floor: float) -> tuple[int, int]:
    """Triangularize the factor, best column first. Returns its rows that are not zero, and rank."""
    for i in range(k):
        d.sizes[0, i] = size(d.states, i, d.weights, d.n)
    row = rank = 0
    while row < min(rows, k):
        pivot = _best_column(d, k, row, rows, floor)
        if pivot >= 0:
            d.pivots[row] = pivot
            for lower in range(row + 1, rows):
                clear_entry(d, k, row, lower)
            row, rank = row + 1, rank + (floor > 0)
        elif floor:
            floor = 0.0  # The rest is rounding error so far, but later readings may add to it.
        else:
            break
    return row, rank
