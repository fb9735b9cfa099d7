"""The diffuse part of a step, which follows the covariance step and uses its gains."""

import math

from ...._core.compiler.jit import inlined, routine
from ...._core.compiler.simd import Grid, at, transposed
from ....gaussian._compiled.dense import (
    blocked_product,
    clean_product,
    copy_wide,
    drop_row,
    padded,
    subtract_row,
)
from ....gaussian._compiled.means import map_means
from ...belief import Counts
from ..thresholds import (
    CANCELLED,
    DIRECTION_BITS,
    FAINT,
    FAR_FROM_ONE,
    LARGEST_TERM,
    LAST_BITS,
    LOST_PER_STEP,
    NO_WEIGHT,
)
from . import equations
from .equations import DiffusePart, best_pivot, mark_seen, size, solve_for, subtract, weigh
from .steps import reveal
from .workspace import CONSTRAINT, EQUATION, IDLE, Workspace


@routine
def move(w: Workspace, d: DiffusePart, counts: Counts, columns: int) -> None:
    """Move the directions on, over ``columns`` of ``[x z]``."""
    first, k = counts.sources, counts.directions
    copy_wide(d.states, at(w.identity, first, 0), k, columns, True)
    clean_product(d.states, d.states, at(w.state, first, 0), w.moving, k, w.n, w.n, DIRECTION_BITS)


@routine
def expect(w: Workspace, d: DiffusePart, counts: Counts, stop: int) -> bool:
    """Fill in what the sensors see of each direction. Says whether the coefficients changed."""
    _, k, rows, _, _ = counts
    for j in range(w.m):
        for i in range(w.n):
            d.so_far[j, i] = max(d.so_far[j, i], abs(w.sensing[i, j]))
        if d.sensor_weights[0, j] == 0:
            d.sensor_weights[0, j] = 1 / w.noise_sd[0, j] if w.noise_sd[0, j] else NO_WEIGHT
    weigh(d, d.ahead, w.m)
    mark_seen(d, k, rows)
    changed = False
    for row in range(k):  # Keep the unseen in echelon form, or the dynamics would align them.
        if d.seen[0, row]:
            continue
        largest, best, column = 0.0, 0.0, -1
        for j in range(w.n):
            largest = max(largest, abs(d.states[row, j]))
            if abs(d.states[row, j]) * d.weights[0, j] > best:
                best, column = abs(d.states[row, j]) * d.weights[0, j], j
        if largest and not 1 / FAR_FROM_ONE < largest < FAR_FROM_ONE:
            for j in range(stop):
                d.directions[row, j] /= largest
            d.log_scales[0, row] -= math.log(largest)
        if column >= 0:
            for i in range(k):
                d.entries[0, i] = 0.0 if i < row or d.seen[0, i] else d.states[i, column]
                changed |= i > row and d.entries[0, i] != 0
            subtract(d, k, rows, stop, row)
    blocked_product(d.directions, w.zero, d.states, w.sensing, k, w.n, w.m)
    return changed


@routine
def read(
    w: Workspace, d: DiffusePart, counts: Counts, j: int, stop: int, least_share: float
) -> Counts:
    """Take in sensor j's reading: as an equation if it has noise, and as a constraint if not."""
    sources, k, rows, rank, steps = counts
    noisy = w.scales[0, j] != 0
    floor = CANCELLED + LOST_PER_STEP * (steps - 1)
    # With noise, the rank of the equations decides what is rounding error.
    least, involved = LAST_BITS if noisy else floor, False
    mark_seen(d, k, rows)
    weigh(d, d.so_far, w.m)
    for i in range(k if w.m > 1 else 0):
        d.overall[0, i] = size(d.states, i, d.weights, w.n)
    for i in range(k):
        if abs(d.directions[i, j]) <= least * _terms(d, i, j, w.m):
            d.directions[i, j] = 0.0
        involved |= d.directions[i, j] != 0
        d.entries[0, i] = 0.0 if noisy and d.seen[0, i] else d.directions[i, j]
        if d.entries[0, i]:
            d.sizes[0, i] = size(d.states, i, at(d.ahead, j, 0), w.n)
    pivot, share = best_pivot(d.entries, d.sizes, k, -1)
    if noisy:
        d.sensor_weights[0, j] = w.scales[0, j]
    elif pivot >= 0:
        is_clear = abs(d.entries[0, pivot]) >= least_share * _terms(d, pivot, j, w.m)
        w.scales[0, j] = 1.0 if is_clear else 0.0
    reveal(w, j, w.scales[0, j], IDLE, w.zero, False)
    if not involved or not w.scales[0, j]:
        return counts

    if noisy:
        if share * LARGEST_TERM >= 1:  # Then the others can stay unseen, exactly.
            subtract(d, k, rows, stop, pivot)
        _add_equation(w, d, counts, j, stop)
        rows += 1
    else:
        _find_innovation(w, d, counts, j)
        for row in range(rows):
            multiple = d.factor[row, pivot] / d.entries[0, pivot]
            subtract_row(at(d.targets, row, 0), multiple, at(w.errors, j, 0), w.series, 0.0)
        solve_for(d, k, rows, stop, pivot, at(w.gains, j, 0))
        k -= 1
    weigh(d, d.ahead, w.m)
    kept, new_rank = equations.refactor(d, k, rows, floor * math.sqrt(steps))
    _add_residuals(w, d, kept, rows)
    for b in range(w.series if new_rank + (not noisy) > rank else 0):
        w.innovations[j, b] = math.nan
    return Counts(sources, k, kept, new_rank, steps)


@routine
def _terms(d: DiffusePart, i: int, j: int, m: int) -> float:
    """The scale of the rounding error in what sensor j sees of a direction."""
    own = size(d.states, i, at(d.so_far, j, 0), d.n)
    if m > 1 and own * d.sensor_weights[0, j] < FAINT * d.n * d.overall[0, i]:
        copy_wide(d.trial, at(d.states, i, 0), 1, d.n, True)
        clear_faint(d.trial, at(d.errors, 0, i), 1, d.so_far, d.sensor_weights, d.weights, d.n, m)
        if not size(d.trial, 0, at(d.so_far, j, 0), d.n):
            return d.overall[0, i] / d.sensor_weights[0, j]
    return own


@inlined
def _add_equation(w: Workspace, d: DiffusePart, counts: Counts, j: int, stop: int) -> None:
    """Move the directions by the sensor's gain, and find the innovation given the equations."""
    k, last, scale = counts.directions, counts.equations, w.scales[0, j]
    for i in range(k):
        entry = d.directions[i, j] * scale
        terms = _terms(d, i, j, w.m) * scale
        d.factor[last, i], d.magnitudes[last, i] = entry, max(terms, abs(entry)) * (entry != 0)
        d.errors[0, i] = FAINT if entry else d.errors[0, i]
        subtract_row(at(d.directions, i, 0), entry, at(w.gains, j, 0), stop, LAST_BITS)
    copy_wide(at(d.targets, last, 0), at(w.errors, j, 0), 1, w.series, True)
    for row in range(counts.rank):
        equations.clear_entry(d, k, row, last)
    copy_wide(at(w.innovations, j, 0), at(d.targets, last, 0), 1, w.series, True)
    w.roles[0, j], d.pivots[last] = EQUATION, -1


@inlined
def _find_innovation(w: Workspace, d: DiffusePart, counts: Counts, j: int) -> None:
    """That of a constraint, should the equations already identify what it sees."""
    spare, variance, width = at(d.factor, counts.equations, 0), 0.0, padded(d.room) + w.series
    copy_wide(spare, d.entries, 1, counts.directions, True)
    copy_wide(at(d.targets, counts.equations, 0), at(w.errors, j, 0), 1, w.series, True)
    for row in range(counts.rank):
        sd = spare[0, d.pivots[row]] / d.factor[row, d.pivots[row]]
        subtract_row(spare, sd, at(d.factor, row, 0), width, 0.0)
        variance += sd * sd
    for b in range(w.series):
        w.innovations[j, b] = d.targets[counts.equations, b] / math.sqrt(variance)
    w.roles[0, j] = CONSTRAINT


@inlined
def _add_residuals(w: Workspace, d: DiffusePart, first: int, rows: int) -> None:
    for row in range(first, rows):
        for b in range(w.series):
            w.squares[0, b] += d.targets[row, b] ** 2


@routine
def fold(w: Workspace, d: DiffusePart, counts: Counts, stop: int, everything: bool) -> Counts:
    """Turn well-determined coefficients into sources, after the sensors' own in ``gains``."""
    sources, k, rows, rank, steps = counts
    weigh(d, d.ahead, w.m)
    while rank:
        pivot, place = d.pivots[0], w.m + counts.directions - k
        terms = size(d.states, pivot, d.weights, w.n)
        if not everything and terms > LARGEST_TERM * abs(d.factor[0, pivot]):
            return Counts(sources, k, rows, rank, steps)
        copy_wide(d.entries, d.factor, 1, k, True)
        copy_wide(at(w.errors, place, 0), d.targets, 1, w.series, True)
        drop_row(d.factor, 0, rows, padded(d.room) + w.series)
        drop_row(d.magnitudes, 0, rows, k)
        for row in range(1, rows):
            d.pivots[row - 1] = d.pivots[row]
        solve_for(d, k, rows - 1, stop, pivot, at(w.gains, place, 0))
        sources, k, rows, rank = sources + 1, k - 1, rows - 1, rank - 1
    _add_residuals(w, d, 0, rows)  # Any that are left say nothing about the coefficients.
    return Counts(sources, k, 0, 0, steps)


@routine
def resolve(w: Workspace, d: DiffusePart, counts: Counts, cov: Grid, shift: Grid) -> None:
    """Add to ``cov``, and put in ``shift``, what folding everything would add to the moments."""
    n, k, sources = w.n, counts.directions, at(d.trial, d.room, 0)
    copy_wide(d.trial, d.states, k, n, True)
    for row in range(counts.rank):
        pivot = d.pivots[row]
        for j in range(n):
            sources[row, j], d.trial[pivot, j] = d.trial[pivot, j] / d.factor[row, pivot], 0.0
        for i in range(k):
            if d.factor[row, i] and i != pivot:
                subtract_row(
                    at(d.trial, i, 0), d.factor[row, i], at(sources, row, 0), n, DIRECTION_BITS
                )
    blocked_product(cov, cov, transposed(sources), sources, n, counts.rank, n)
    map_means(shift, w.zero, sources, d.targets, n, counts.rank, w.series)
    clear_faint(d.trial, d.errors, k, d.so_far, d.sensor_weights, d.weights, n, w.m)
    mark_unidentified(cov, d.trial, k, n)


@routine
def clear_faint(
    directions: Grid,
    errors: Grid,
    k: int,
    visibility: Grid,
    weights: Grid,
    kept: Grid,
    n: int,
    m: int,
) -> None:
    """Put zeros for the entries that are only rounding error. ``kept`` is a spare row."""
    for row in range(k):
        strongest, faint = 0.0, errors[0, row]
        for i in range(n if faint else 0):
            kept[0, i] = 1.0
            for j in range(m):
                shown = abs(directions[row, i]) * visibility[j, i]
                strongest = max(strongest, shown * weights[0, j])
                kept[0, i] *= visibility[j, i] == 0
        grew = strongest > 0
        while grew:
            grew = False
            for j in range(m):
                top = top_kept = 0.0
                for i in range(n):
                    shown = abs(directions[row, i]) * visibility[j, i]
                    top, top_kept = max(top, shown), max(top_kept, shown * kept[0, i])
                is_strong = top * weights[0, j] >= faint * strongest or weights[0, j] == NO_WEIGHT
                for i in range(n if is_strong or top_kept > faint * top else 0):
                    if not kept[0, i] and abs(directions[row, i]) * visibility[j, i] > faint * top:
                        kept[0, i], grew = 1.0, m > 1
        for i in range(n if strongest else 0):
            directions[row, i] *= kept[0, i]


@routine
def mark_unidentified(cov: Grid, directions: Grid, k: int, n: int) -> None:
    """Give each variable that a direction reaches an infinite variance and no covariance."""
    for j in range(n):
        for row in range(k):
            if directions[row, j] != 0:
                for i in range(n):
                    cov[i, j] = cov[j, i] = 0.0
                cov[j, j] = math.inf
                break


@routine
def finish_means(means: Grid, shift: Grid, cov: Grid, n: int, series: int) -> None:
    """Add ``shift`` to the means, and put NaN for those that are unidentified."""
    for i in range(n):
        for b in range(series):
            means[i, b] = math.nan if cov[i, i] == math.inf else means[i, b] + shift[i, b]
