"""The filter: one covariance recursion, and the means of every series that shares it.

A step lays out sources over three blocks of variables (the sensors ``y``, the state ``x`` and the
previous step's sources ``z``) and triangularises them twice::

               x     z         x    z                 y     x    z         y  x  z
    predict [ S F'   I ] -> [ P    B ]     update [ P H'    P    B ] -> [ X  K  D ]
            [ root Q 0 ]    [ 0    C ]            [ root R  0    0 ]    [ 0  S  G ]

Means have one row for each variable and one lane for each series.
"""

import math

from numba import boolean, int64

from ..._validation import FloatArray
from .dense import (
    clean_product,
    copy,
    covariance,
    mark_unidentified,
    padded,
    product,
    rank,
    read,
    write,
)
from .jit import inlined, kernel, reads, routine, writes
from .reflections import identify, reflect, triangularize
from .simd import (
    LANES,
    Grid,
    after,
    aligned,
    at,
    fma,
    load,
    repeated,
    single,
    store,
    store_first,
    transposed,
    view,
)
from .steady import NEW_WATCH, advanced, is_steady, look_is_due, unchanged
from .tape import SLACK, record_at, seal

DONE, GAPS_DIFFER, INFINITE_DATUM, IMPOSSIBLE_DATUM, OUT_OF_RANGE, TAPE_FULL = range(6)

# How far a noise-free reading may be from its prediction, beside the terms that give the latter.
_EXACT_SLACK = 2.0**-30
_LOG_TWO_PI = math.log(2 * math.pi)


def scratch_size(states: int, sensors: int, capacity: int, series: int) -> int:
    """A bound on the workspace that ``forward`` lays out."""
    width = states + sensors + capacity + 3 * LANES
    rows = 8 * states + 3 * sensors + 5 * capacity + 12
    return rows * width + (3 * states + 2 * sensors + capacity + 4) * (series + LANES)


@inlined
def _entry(stack: FloatArray, step: int) -> Grid:
    """The matrix for this step, from a stack that may hold just one for all steps."""
    matrix: Grid = view(stack, step if stack.shape[0] > 1 else 0)
    return matrix


@inlined
def _transpose(out: Grid, matrix: Grid, rows: int, columns: int) -> None:
    for j in range(columns):
        for i in range(rows):
            out[j, i] = matrix[i, j]


@inlined
def _map(
    out: Grid, base: Grid, a: Grid, b: Grid, rows: int, n: int, size: int, clean: bool
) -> None:
    if clean:
        clean_product(out, base, a, b, rows, n, size)
    else:
        product(out, base, a, b, rows, n, size)


@routine
def _keep_observed(noise: Grid, entries: Grid, rows: int, seen: Grid, m: int, clean: bool) -> int:
    """Gather the observed sensors' noise into as few sources as can be, and count them."""
    done = 0
    for j in range(m):
        rest = at(noise, done, 0)
        if seen[0, j] and reflect(rest, rest, entries, rows - done, j, m, clean):
            done += 1
    return done


@routine
def _track_reach(reach: Grid, mean: Grid, n: int, series: int) -> None:
    """Keep the largest size that each mean has had, which bounds its rounding error."""
    for i in range(n):
        for b in range(series):
            if abs(mean[i, b]) > reach[i, b]:
                reach[i, b] = abs(mean[i, b])


@routine
def _first_impossible(
    j: int, data: Grid, errors: Grid, gains: Grid, sensing: Grid, reach: Grid, n: int, series: int
) -> int:
    """The first series in which the determined sensor ``j`` is off its prediction, or -1."""
    for b in range(series):
        miss, size = data[j, b] - errors[j, b], abs(data[j, b]) + abs(sensing[n, j])
        for i in range(n):
            size += abs(sensing[i, j]) * reach[i, b]
        for i in range(j):
            miss -= gains[i, j] * errors[i, b]
            size += abs(gains[i, j] * errors[i, b])
        if abs(miss) > _EXACT_SLACK * size:
            return b
    return -1


@kernel(
    reads(3, "A"),
    *[reads(3)] * 6,
    boolean,
    boolean,
    int64,
    int64,
    *[writes(3)] * 8,
    *[writes(1)] * 2,
)
def forward(
    y: FloatArray,
    transition: FloatArray,
    transition_root: FloatArray,
    transition_offset: FloatArray,
    observation: FloatArray,
    observation_root: FloatArray,
    observation_offset: FloatArray,
    clean: bool,
    moves_first: bool,
    finite: int,
    diffuse: int,
    belief_sources: FloatArray,
    belief_means: FloatArray,
    predicted_mean: FloatArray,
    predicted_cov: FloatArray,
    filtered_mean: FloatArray,
    filtered_cov: FloatArray,
    innovations: FloatArray,
    shifts: FloatArray,
    tape_array: FloatArray,
    scratch: FloatArray,
) -> tuple[int, int, int, int]:
    """Filter ``y (series, T, m)``, updating the belief in place.

    ``belief_sources (1, capacity, n)`` has ``finite`` then ``diffuse`` rows. ``belief_means
    (1, 2 n + 1, series)`` has the means, their reach and the log likelihood. Outputs are
    ``(T, ., .)``, or empty if unwanted. ``clean`` says that some sensor may be free of noise, so
    that ranks matter. ``moves_first`` puts a transition before the first step.

    Returns ``DONE``, the new numbers of sources and the tape's length; or a fault and its position.
    """
    series, steps, m = y.shape
    _, capacity, n = belief_sources.shape
    keeps_moments, keeps_tape = filtered_mean.shape[0] > 0, shifts.shape[0] > 0
    varies = (
        transition.shape[0] > 1
        or transition_root.shape[0] > 1
        or observation.shape[0] > 1
        or observation_root.shape[0] > 1
    )
    x, state_width, lanes = padded(m), padded(n), padded(series)
    width = x + padded(n + capacity)

    zero = aligned(scratch)
    joint = after(at(zero, 0, width + lanes), 0, width)
    flat = after(joint, capacity + 2 * n + m, width)  # The diffuse rows of the joint.
    gains = after(flat, n, width)  # [X K D], one row for each sensor.
    noise = after(gains, m, width)
    identity = after(noise, m, width)
    entries = after(identity, capacity, padded(capacity + n + m))
    moving = after(entries, 2, state_width)  # F' above the offset.
    state = after(moving, n + 1, state_width)
    snapshot = after(state, capacity, state_width)
    prior_cov = after(snapshot, capacity, state_width)
    posterior_cov = after(prior_cov, n, state_width)
    sensing = after(posterior_cov, n, x)  # H' above the offset.
    seen = after(sensing, n + 1, x)
    scales = after(seen, 1, x)  # One over each pivot; in the next row 1 if it is finite.
    scales_snapshot = after(scales, 2, x)
    mean = after(scales_snapshot, 1, lanes)  # Means end in a row of ones, for the offsets.
    prior_mean = after(mean, n + 1, lanes)
    data = after(prior_mean, n + 1, lanes)
    errors = after(data, m, lanes)
    shift = after(errors, m, lanes)
    squares = after(shift, capacity, lanes)
    joint_x, flat_x = at(joint, 0, x), at(flat, 0, x)
    tape, reach = aligned(tape_array), at(view(belief_means, 0), n, 0)

    read(state, view(belief_sources, 0), finite + diffuse, n)
    read(mean, view(belief_means, 0), n, series)
    for b in range(series):
        mean[n, b] = prior_mean[n, b] = 1.0
    for i in range(capacity):
        identity[i, n + i] = 1.0
    for i in range(n):
        moving[i, i] = 1.0  # Before the first transition, the state stays where it is.

    watch = NEW_WATCH
    tape_end = earlier = terms = 0
    log_scale, scale = 0.0, 1.0
    for t in range(steps):
        observed = 0
        for j in range(m):
            first = y[0, t, j]
            present = 0.0 if first != first else 1.0
            if present != seen[0, j]:
                seen[0, j] = present
                watch = NEW_WATCH
            if present:
                observed += 1
                if first - first != 0:
                    return INFINITE_DATUM, 0, t, j
                store(data, j, 0, repeated(first))
            for b in range(1, series):
                data[j, b] = datum = y[b, t, j]
                if datum - datum != 0 if present else datum == datum:
                    return GAPS_DIFFER, b, t, j

        move = t if moves_first else t - 1
        if move == 0 or (move > 0 and transition.shape[0] > 1):
            _transpose(moving, view(transition, move), n, n)
        if move == 0 or (move > 0 and transition_offset.shape[0] > 1):
            read(at(moving, n, 0), view(transition_offset, move), 1, n)
        if t == 0 or observation.shape[0] > 1:
            _transpose(sensing, view(observation, t), m, n)
        if t == 0 or observation_offset.shape[0] > 1:
            read(at(sensing, n, 0), view(observation_offset, t), 1, m)

        if not is_steady(watch):
            was_finite, was_diffuse = finite, diffuse
            earlier = finite + diffuse
            stop = x + n + (earlier if keeps_tape else 0)

            # Predict.
            rows = finite
            copy(joint_x, identity, finite, stop - x)
            _map(joint_x, joint_x, state, moving, finite, n, n, clean)
            if move >= 0:
                root = _entry(transition_root, move)
                rows += rank(root, n)
                copy(at(joint_x, finite, 0), zero, rows - finite, stop - x)
                read(at(joint_x, finite, 0), root, rows - finite, n)
            if diffuse:
                copy(flat_x, at(identity, finite, 0), diffuse, stop - x)
                clean_product(flat_x, flat_x, at(state, finite, 0), moving, diffuse, n, n)
                clean_product(flat, zero, flat_x, sensing, diffuse, n, m)
            finite = triangularize(joint_x, entries, rows, n, stop - x, clean)
            forgotten = rows - finite
            if keeps_tape:
                largest = record_at(tape, tape_end, n, (forgotten, capacity, 0, earlier, t))
                if largest.end + 2 * SLACK > tape_array.shape[0]:
                    return TAPE_FULL, 0, t, 0
                write(largest.forgotten, at(joint_x, finite, n), forgotten, earlier)
            if keeps_moments:
                covariance(prior_cov, zero, joint_x, finite, n)
                if diffuse:
                    mark_unidentified(prior_cov, flat_x, diffuse, n)

            # Update.
            rows = finite
            if observed:
                _map(joint, zero, joint_x, sensing, finite, n, m, clean)
                root = _entry(observation_root, t)
                noises = rank(root, m)
                read(noise, root, noises, m)
                if observed < m:
                    noises = _keep_observed(noise, entries, noises, seen, m, clean)
                copy(at(joint, finite, 0), noise, noises, stop)
                rows += noises
            rest = joint
            for j in range(m):
                gain = at(gains, j, 0)
                scales[0, j] = scales[1, j] = 0.0
                if seen[0, j] and diffuse:
                    scales[0, j] = identify(gain, flat, diffuse, rest, rows, j, stop)
                    if scales[0, j]:
                        diffuse -= 1
                        continue
                if seen[0, j]:
                    scales[0, j] = reflect(gain, rest, entries, rows, j, stop, clean)
                if scales[0, j]:
                    scales[1, j] = 1.0
                    rest, rows = at(rest, 1, 0), rows - 1
                else:
                    copy(gain, zero, 1, stop)
            finite = rows
            if finite + diffuse > capacity or forgotten > capacity:
                return OUT_OF_RANGE, 0, t, 0
            copy(at(rest, finite, x), flat_x, diffuse, stop - x)
            copy(state, at(rest, 0, x), finite + diffuse, n)
            if keeps_tape:
                record = record_at(tape, tape_end, n, (forgotten, finite, diffuse, earlier, t))
                write(record.gain, at(rest, 0, x + n), finite + diffuse, earlier)
                write(record.root, state, finite + diffuse, n)
                seal(tape, record)
                tape_end = record.end
            if keeps_moments:
                covariance(posterior_cov, zero, state, finite, n)
                if diffuse:
                    mark_unidentified(posterior_cov, at(state, finite, 0), diffuse, n)

            if varies or finite != was_finite or diffuse != was_diffuse:
                watch = NEW_WATCH
            elif look_is_due(watch):
                same = unchanged(snapshot, state, earlier, n)
                watch = advanced(watch, unchanged(scales_snapshot, scales, 1, m) and same)
            else:
                watch = advanced(watch, False)

        product(prior_mean, zero, transposed(moving), mean, n, n + 1, series)
        product(errors, zero, transposed(sensing), prior_mean, m, n + 1, series)
        if clean:
            _track_reach(reach, mean, n, series)
            _track_reach(reach, prior_mean, n, series)
        for j in range(m):
            inverse = scales[0, j]
            if inverse:
                terms += 1
                scale *= inverse
                if not 1e-100 < scale < 1e100:  # One logarithm serves many pivots.
                    log_scale, scale = log_scale + math.log(scale), 1.0
            elif seen[0, j]:
                b = _first_impossible(j, data, errors, gains, sensing, reach, n, series)
                if b >= 0:
                    return IMPOSSIBLE_DATUM, b, t, j
            b = 0
            while b < series:
                error, standardized = single(), repeated(math.nan)
                if inverse:
                    error = load(data, j, b, error) - load(errors, j, b, error)
                    for i in range(j):
                        error = fma(-gains[i, j], load(errors, i, b, error), error)
                    error = error * inverse
                    if scales[1, j]:
                        store(squares, 0, b, load(squares, 0, b, error) + error * error)
                        standardized = error
                store(errors, j, b, error)
                if keeps_moments:
                    store_first(view(innovations, t), j, b, standardized, series - b)
                b += LANES
        product(mean, prior_mean, transposed(at(gains, 0, x)), errors, n, m, series)
        if keeps_tape:
            product(shift, zero, transposed(at(gains, 0, x + n)), errors, earlier, m, series)
            write(view(shifts, t), shift, earlier, series)
        if keeps_moments:
            write(view(predicted_mean, t), prior_mean, n, series)
            write(view(predicted_cov, t), prior_cov, n, n)
            write(view(filtered_mean, t), mean, n, series)
            write(view(filtered_cov, t), posterior_cov, n, n)

    write(view(belief_sources, 0), state, finite + diffuse, n)
    write(view(belief_means, 0), mean, n, series)
    if keeps_tape:
        store(tape, 0, tape_end, single())
    constant = log_scale + math.log(scale) - 0.5 * terms * _LOG_TWO_PI
    overflow = constant - constant  # Infinities and NaN turn this from 0 to NaN.
    for b in range(series):
        reach[n, b] += constant - 0.5 * squares[0, b]
        for i in range(n):
            overflow += 0 * mean[i, b]
    for i in range(finite + diffuse):
        for j in range(n):
            overflow += 0 * state[i, j]
    if overflow != 0:
        return OUT_OF_RANGE, 0, steps - 1, 0
    return DONE, finite, diffuse, tape_end
