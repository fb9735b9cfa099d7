"""The smoother and the path sampler, which read the filter's tape from its end.

This is the Rauch-Tung-Striebel recursion in the filter's whitened coordinates ``z``. Given all the
data, ``z`` has a mean and sources ``W``, and one step back is ``W <- triangularize([W G; C])``.
"""

import math

from numba import int64

from ..._validation import FloatArray
from .dense import clean_product, copy, covariance, mark_unidentified, padded, product, read, write
from .jit import kernel, reads, routine, writes
from .reflections import triangularize
from .simd import LANES, Grid, after, aligned, at, transposed, view
from .steady import NEW_WATCH, advanced, is_steady, look_is_due, unchanged
from .tape import record_before


def scratch_size(states: int, capacity: int, series: int) -> int:
    """A bound on the workspace that ``backward`` or ``sample`` lays out."""
    rows = 9 * capacity + 8 * states + 8
    return rows * (capacity + LANES) + (3 * capacity + 2 * states + 2) * (series + LANES)


@routine
def _clear_unidentified(lag: Grid, cov: Grid, next_cov: Grid, n: int) -> None:
    for i in range(n):
        for j in range(n):
            if cov[i, i] == math.inf or next_cov[j, j] == math.inf:
                lag[i, j] = 0.0


@kernel(reads(1), int64, reads(3), reads(3), *[writes(3)] * 3, writes(1))
def backward(
    tape_array: FloatArray,
    tape_end: int,
    shifts: FloatArray,
    filtered_mean: FloatArray,
    smoothed_mean: FloatArray,
    smoothed_cov: FloatArray,
    lag_one_cov: FloatArray,
    scratch: FloatArray,
) -> None:
    """Fill the three outputs. ``smoothed_mean`` may share its memory with ``shifts``."""
    steps, n, series = filtered_mean.shape
    capacity = shifts.shape[1]
    width, state_width, lanes = padded(capacity), padded(n), padded(series)

    zero = aligned(scratch)
    sources = after(at(zero, 0, width + lanes), 0, width)
    stacked = after(sources, 2 * capacity + n, width)
    flat = after(stacked, 2 * capacity + n, width)  # The sources that stay diffuse.
    flat_image = after(flat, n, width)
    snapshot = after(flat_image, n, width)
    entries = after(snapshot, capacity, padded(2 * capacity + n))
    spread = after(entries, 2, state_width)  # The sources, as they reach the state.
    cross = after(spread, capacity, state_width)  # Cov(z, next state).
    cov = after(cross, capacity, state_width)
    lag = after(cov, n, state_width)
    mean = after(lag, n, lanes)
    whitened = after(mean, n, lanes)
    earlier_whitened = after(whitened, capacity, lanes)

    tape = aligned(tape_array)
    record = record_before(tape, tape_end, n)
    finite, diffuse = record.finite, record.diffuse
    for i in range(finite):
        sources[i, i] = 1.0
    for i in range(diffuse):
        flat[i, finite + i] = 1.0

    watch = NEW_WATCH
    for done in range(steps):
        t = steps - 1 - done
        if t < record.first_step:
            record = record_before(tape, record.start, n)
            watch = NEW_WATCH
        size, earlier = record.finite + record.diffuse, record.earlier

        read(mean, view(filtered_mean, t), n, series)
        read(earlier_whitened, view(shifts, t), earlier, series)
        product(mean, mean, transposed(record.root), whitened, n, size, series)
        gain = transposed(record.gain)
        product(earlier_whitened, earlier_whitened, gain, whitened, earlier, size, series)
        whitened, earlier_whitened = earlier_whitened, whitened

        if not is_steady(watch):
            product(stacked, zero, sources, record.gain, finite, size, earlier)
            product(spread, zero, sources, record.root, finite, size, n)
            product(lag, zero, transposed(record.root), cross, n, size, n)
            product(cross, zero, transposed(stacked), spread, earlier, finite, n)
            covariance(cov, zero, spread, finite, n)
            read(at(stacked, finite, 0), record.forgotten, record.forgotten_rows, earlier)
            was_finite, rows = finite, finite + record.forgotten_rows
            finite = triangularize(stacked, entries, rows, earlier, earlier, False)
            sources, stacked = stacked, sources
            same = look_is_due(watch) and unchanged(snapshot, sources, finite, earlier)
            watch = advanced(watch, same) if finite == was_finite else NEW_WATCH
            if diffuse:
                clean_product(flat_image, zero, flat, record.root, diffuse, size, n)
                mark_unidentified(cov, flat_image, diffuse, n)
                if done:
                    _clear_unidentified(lag, cov, view(smoothed_cov, t + 1), n)
                clean_product(flat_image, zero, flat, record.gain, diffuse, size, earlier)
                copy(flat, flat_image, diffuse, earlier)

        write(view(smoothed_mean, t), mean, n, series)
        write(view(smoothed_cov, t), cov, n, n)
        if done:
            write(view(lag_one_cov, t), lag, n, n)


@kernel(reads(1), int64, reads(3), writes(3), writes(1))
def sample(
    tape_array: FloatArray,
    tape_end: int,
    normals: FloatArray,
    paths: FloatArray,
    scratch: FloatArray,
) -> None:
    """Fill ``paths (T, n, draws)`` with deviations from the smoothed mean.

    ``normals (T, capacity, draws)`` are standard normal.
    """
    steps, n, draws = paths.shape
    capacity, lanes = normals.shape[1], padded(draws)
    zero = aligned(scratch)
    state = after(at(zero, 0, lanes), 0, lanes)
    whitened = after(state, n, lanes)
    earlier_whitened = after(whitened, capacity, lanes)
    fresh = after(earlier_whitened, capacity, lanes)

    tape = aligned(tape_array)
    record = record_before(tape, tape_end, n)
    read(whitened, view(normals, 0), record.finite, draws)
    for done in range(steps):
        t = steps - 1 - done
        if t < record.first_step:
            record = record_before(tape, record.start, n)
        size, earlier, rows = record.finite + record.diffuse, record.earlier, record.forgotten_rows
        product(state, zero, transposed(record.root), whitened, n, size, draws)
        write(view(paths, t), state, n, draws)
        if t:
            read(fresh, view(normals, t), rows, draws)
            product(
                earlier_whitened, zero, transposed(record.forgotten), fresh, earlier, rows, draws
            )
            gain = transposed(record.gain)
            product(earlier_whitened, earlier_whitened, gain, whitened, earlier, size, draws)
            whitened, earlier_whitened = earlier_whitened, whitened
