"""The smoother and the path sampler of ``plain.backward``, which read the tape from its end."""

import math

from ...._core.compiler.jit import routine
from ...._core.compiler.simd import LANES, Grid, after, aligned, at, transposed, view, whole
from ...._core.validation import FloatArray
from ....gaussian._compiled.dense import (
    all_finite,
    clean_product,
    padded,
    product,
    read,
    triangular_product,
    write,
)
from ....gaussian._compiled.means import map_means, means_after, read_means, write_means
from ....gaussian._compiled.reflections import triangularize
from ...belief import Diffuse
from ..job import Outputs
from ..thresholds import CANCELLED
from .diffuse import clear_faint, finish_means, mark_unidentified
from .steady import NEW_WATCH, advanced, is_steady, look_is_due, unchanged
from .tape import Tape, record_before


def scratch_size(states: int, capacity: int, series: int) -> int:
    """A bound on the workspace that ``backward`` or ``sample`` lays out."""
    rows, width = 6 * capacity + 6 * states + 3, states + capacity + LANES
    return rows * width + (3 * capacity + 2 * states + 4 * LANES + 2) * (series + LANES)


@routine
def _clear_unidentified(lag: Grid, cov: Grid, next_cov: Grid, n: int) -> None:
    for i in range(n):
        for j in range(n):
            if cov[i, i] == math.inf or next_cov[j, j] == math.inf:
                lag[i, j] = 0.0


def backward(
    kept_tape: Tape,
    tape_end: int,
    end: Diffuse,
    out: Outputs,
    interrupt: FloatArray,
    scratch: FloatArray,
) -> bool:
    """Fill the smoothed moments, the last lag with zeros, and say whether all stayed in range."""
    steps, n, series = out.smoothed_mean.shape
    capacity, keeps_lag = kept_tape.shifts.shape[1], len(out.lag_one_cov) > 0
    width, state_width, lanes = padded(n + capacity), padded(n), padded(series)

    # Sources and means run over the state and then z, as the rows of a record do.
    zero = aligned(scratch)
    sources = after(at(zero, 0, width + lanes), 0, width)
    stacked = after(sources, 2 * capacity, width)
    directions = after(stacked, 2 * capacity, width)  # Those that stay diffuse.
    earlier_directions = after(directions, n, width)
    spare = after(earlier_directions, n, width)
    snapshot = after(spare, 1, width)
    cov = after(snapshot, capacity, state_width)  # Of the state, and then of z with the state.
    lag = after(cov, n + capacity, state_width)
    mean = means_after(lag, n, series)
    earlier_mean = means_after(mean, width + LANES, series)

    tape = aligned(kept_tape.records)
    record = record_before(tape, tape_end, n)
    finite, diffuse = record.finite, record.diffuse
    for i in range(finite):
        sources[i, n + i] = 1.0
    for i in range(diffuse):
        directions[i, n + finite + i] = 1.0

    watch, columns, m = NEW_WATCH, 0, len(end.sensor_weights)
    sensors = whole(end.visibility_so_far), whole(end.sensor_weights)
    for done in range(steps):
        t = steps - 1 - done
        if whole(interrupt)[0, 0]:
            return False
        if t < record.first_step:
            record = record_before(tape, record.start, n)
            watch = NEW_WATCH
        kept, size, columns = record.kept, record.finite + record.diffuse, n + record.earlier

        read_means(earlier_mean, view(kept_tape.means, t), n, series)
        read_means(at(earlier_mean, n, 0), view(kept_tape.shifts, t), record.earlier, series)
        map_means(earlier_mean, earlier_mean, kept, at(mean, n, 0), columns, size, series)
        mean, earlier_mean = earlier_mean, mean

        if not is_steady(watch):
            triangular_product(stacked, zero, at(sources, 0, n), kept, finite, size, columns)
            if keeps_lag:
                product(lag, zero, transposed(kept), at(cov, n, 0), n, size, n)
            product(cov, zero, transposed(stacked), stacked, columns if keeps_lag else n, finite, n)
            read(at(stacked, finite, 0), record.forgotten, record.forgotten_rows, columns)
            was_finite, rows = finite, finite + record.forgotten_rows
            finite = triangularize(stacked, rows, n, columns, columns, False)
            sources, stacked = stacked, sources
            same = look_is_due(watch) and unchanged(snapshot, at(sources, 0, n), finite, size)
            watch = advanced(watch, same) if finite == was_finite else NEW_WATCH
            if diffuse:
                clean_product(
                    earlier_directions,
                    zero,
                    at(directions, 0, n),
                    kept,
                    diffuse,
                    size,
                    columns,
                    CANCELLED,
                )
                directions, earlier_directions = earlier_directions, directions
                clear_faint(directions, whole(end.errors), diffuse, *sensors, spare, n, m)
                mark_unidentified(cov, directions, diffuse, n)
                if done:
                    _clear_unidentified(lag, cov, view(out.smoothed_cov, t + 1), n)

        write_means(view(out.smoothed_mean, t), mean, n, series)
        write(view(out.smoothed_cov, t), cov, n, n)
        if diffuse:
            finish_means(view(out.smoothed_mean, t), zero, cov, n, series)
        if keeps_lag:
            write(view(out.lag_one_cov, t), lag, n, n)
    return all_finite(sources, finite, columns)


def sample(
    tape_array: FloatArray,
    tape_end: int,
    normals: FloatArray,
    paths: FloatArray,
    scratch: FloatArray,
) -> None:
    """Fill ``paths (T, n, draws)`` with deviations from the smoothed mean.

    ``normals (T + 1, capacity, draws)`` are standard normal.
    """
    steps, n, draws = paths.shape
    capacity, lanes = normals.shape[1], padded(draws)
    zero = aligned(scratch)
    draw = after(at(zero, 0, lanes), 0, lanes)  # The state, and then z.
    earlier_draw = after(draw, n + capacity, lanes)
    fresh = after(earlier_draw, n + capacity, lanes)

    tape = aligned(tape_array)
    record = record_before(tape, tape_end, n)
    read(at(draw, n, 0), view(normals, steps), record.finite, draws)
    for done in range(steps):
        t = steps - 1 - done
        if t < record.first_step:
            record = record_before(tape, record.start, n)
        size, rows = record.finite + record.diffuse, record.forgotten_rows
        kept, columns = transposed(record.kept), n + record.earlier
        read(fresh, view(normals, t), rows, draws)
        product(earlier_draw, zero, transposed(record.forgotten), fresh, columns, rows, draws)
        product(earlier_draw, earlier_draw, kept, at(draw, n, 0), columns, size, draws)
        draw, earlier_draw = earlier_draw, draw
        write(view(paths, t), draw, n, draws)
