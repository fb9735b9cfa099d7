"""The filter: one covariance recursion, and the means of every series that shares it."""

import math

from numba import boolean, int64

from ...._core.validation import FloatArray
from .dense import all_finite, copy, covariance, mark_unidentified, rank, read, write
from .jit import inlined, kernel, reads, writes
from .losses import SPREAD_LOSS, column_norm, follow_echo, mean_loss, spread_loss
from .means import map_means, read_means, write_means
from .noise_free import first_impossible, follow_drift
from .reflections import FAINTEST
from .simd import Grid, aligned, at, repeated, single, store, view
from .steady import NEW_WATCH, advanced, is_steady, look_is_due, unchanged
from .steps import predict, reveal, update
from .tape import SLACK, record_at, seal
from .workspace import lay_out

DONE, GAPS_DIFFER, INFINITE_DATUM, IMPOSSIBLE_DATUM, OUT_OF_RANGE, TAPE_FULL, DIGITS_LOST = range(7)

_LOG_TWO_PI = math.log(2 * math.pi)


@inlined
def _load_map(out: Grid, matrices: FloatArray, offsets: FloatArray, entry: int) -> None:
    """Put a matrix, below its offset. A stack of one is loaded once."""
    _, rows, columns = matrices.shape
    if entry == 0 or matrices.shape[0] > 1:
        matrix = view(matrices, entry)
        for j in range(columns):
            for i in range(rows):
                out[j, i] = matrix[i, j]
    if entry == 0 or offsets.shape[0] > 1:
        read(at(out, -1, 0), view(offsets, entry), 1, rows)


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
    """Filter ``y (series, T, m)``, updating a ``Belief``'s two arrays in place.

    Outputs are ``(T, ., .)``, or empty if unwanted. ``clean`` says that some sensor may be free of
    noise. ``moves_first`` puts a transition before the first step.

    Returns ``DONE``, the new numbers of sources and the tape's length; or a fault and its position.
    ``DIGITS_LOST`` comes with their number.
    """
    series, steps, m = y.shape
    _, capacity, n = belief_sources.shape
    keeps_moments, keeps_tape = filtered_mean.shape[0] > 0, shifts.shape[0] > 0
    keeps_prior = predicted_mean.shape[0] > 0
    q_varies, r_varies = transition_root.shape[0] > 1, observation_root.shape[0] > 1
    varies = q_varies | r_varies | (transition.shape[0] > 1) | (observation.shape[0] > 1)
    w = lay_out(scratch, n, m, capacity, series)
    tape, reach = aligned(tape_array), at(view(belief_means, 0), n, 0)
    read(w.state, view(belief_sources, 0), finite + diffuse, n)
    read_means(w.mean, view(belief_means, 0), n, series)

    watch = NEW_WATCH
    tape_end = earlier = columns = terms = 0
    log_scale, scale, loss = 0.0, 1.0, 0.0
    for t in range(steps):
        observed = 0
        for j in range(m):
            first = y[0, t, j]
            present = 0.0 if first != first else 1.0
            if present != w.seen[0, j]:
                w.seen[0, j] = present
                watch = NEW_WATCH
            if present:
                observed += 1
                if first - first != 0:
                    return INFINITE_DATUM, 0, t, j
                store(w.data, j, 0, repeated(first))
            for b in range(1, series):
                w.data[j, b] = datum = y[b, t, j]
                if datum - datum != 0 if present else datum == datum:
                    return GAPS_DIFFER, b, t, j
        move = t if moves_first else t - 1
        if move >= 0:
            _load_map(w.moving, transition, transition_offset, move)
        _load_map(w.sensing, observation, observation_offset, t)

        if not is_steady(watch):
            was_finite, earlier = finite, finite + diffuse
            columns = n + earlier if keeps_tape else n
            root = view(transition_root, move * q_varies)
            noises = rank(root, n) if move >= 0 else 0
            finite = predict(w, root, noises, finite, diffuse, columns, clean)
            forgotten = was_finite + noises - finite
            if keeps_tape:
                if forgotten > capacity:  # Only if a noise variance underflows; likewise below.
                    return OUT_OF_RANGE, 0, t, 0
                largest = record_at(tape, tape_end, n, (forgotten, capacity, 0, earlier, t))
                if largest.end + 2 * SLACK > tape_array.shape[0]:
                    return TAPE_FULL, 0, t, 0
                write(largest.forgotten, at(w.joint, finite, w.x), forgotten, columns)
            if keeps_prior:
                covariance(w.prior_cov, w.zero, at(w.joint, 0, w.x), finite, n)
                if diffuse:
                    mark_unidentified(w.prior_cov, at(w.flat, 0, w.x), diffuse, n)

            root = view(observation_root, t * r_varies)
            prior_rows = finite
            copy(w.prior_sources, at(w.joint, 0, w.x), finite, n)
            rest, finite, diffuse = update(w, root, observed, finite, diffuse, columns, clean)
            collapses, revealed = False, 0
            for j in range(m):
                if t == 0 or r_varies:
                    w.noise_sd[0, j] = column_norm(root, m, j)
                if w.is_finite[0, j]:
                    collapses |= w.noise_sd[0, j] * w.scales[0, j] < 1 / SPREAD_LOSS
                    revealed += 1
                elif w.scales[0, j] > 1e-20 / FAINTEST:
                    return OUT_OF_RANGE, 0, t, 0
            if collapses:
                loss = max(
                    loss, spread_loss(w.prior_sources, prior_rows, rest, finite, n, revealed)
                )
                loss = max(loss, spread_loss(w.state, was_finite, rest, finite, n, revealed))
            size = finite + diffuse
            if size > capacity:
                return OUT_OF_RANGE, 0, t, 0
            copy(w.state, rest, size, n)
            if keeps_tape:
                record = record_at(tape, tape_end, n, (forgotten, finite, diffuse, earlier, t))
                write(record.kept, rest, size, columns)
                seal(tape, record)
                tape_end = record.end
            if keeps_moments:
                covariance(w.posterior_cov, w.zero, rest, finite, n)
                if diffuse:
                    mark_unidentified(w.posterior_cov, at(rest, finite, 0), diffuse, n)

            same = look_is_due(watch) and (
                unchanged(w.state_snapshot, rest, finite, n)
                & unchanged(at(w.state_snapshot, finite, 0), at(rest, finite, 0), diffuse, n)
                & unchanged(w.scales_snapshot, w.scales, 1, m)
            )
            restarts = varies or finite != was_finite or size != earlier
            watch = NEW_WATCH if restarts else advanced(watch, same)

        map_means(w.prior_mean, w.zero, at(w.moving, -1, 0), at(w.mean, -1, 0), n, n + 1, series)
        map_means(
            w.expected, w.zero, at(w.sensing, -1, 0), at(w.prior_mean, -1, 0), m, n + 1, series
        )
        if clean:
            follow_drift(w, view(belief_sources, 1), reach)
            loss = max(loss, follow_echo(w, reach, t))
        for j in range(m):
            if w.scales[0, j]:
                terms += 1
                scale *= w.scales[0, j]
                if not 1e-100 < scale < 1e100:  # One logarithm serves many pivots.
                    log_scale, scale = log_scale + math.log(scale), 1.0
            elif w.seen[0, j]:
                culprit = first_impossible(w, j, reach)
                if culprit >= 0:
                    return IMPOSSIBLE_DATUM, culprit, t, j
            reveal(w, j, view(innovations, t), keeps_moments)
        map_means(w.mean, w.prior_mean, at(w.gains, 0, w.x), w.errors, columns, m, series)
        if keeps_tape:
            write_means(view(shifts, t), at(w.mean, n, 0), earlier, series)
        if keeps_prior:
            write_means(view(predicted_mean, t), w.prior_mean, n, series)
            write(view(predicted_cov, t), w.prior_cov, n, n)
        if keeps_moments:
            write_means(view(filtered_mean, t), w.mean, n, series)
            write(view(filtered_cov, t), w.posterior_cov, n, n)

    write(view(belief_sources, 0), w.state, finite + diffuse, n)
    write_means(view(belief_means, 0), w.mean, n, series)
    if keeps_tape:
        store(tape, 0, tape_end, single())
    constant = log_scale + math.log(scale) - 0.5 * terms * _LOG_TWO_PI
    for b in range(series):
        reach[n, b] += constant - 0.5 * w.squares[0, b]
    in_range = all_finite(w.mean, n, series) and all_finite(w.state, finite + diffuse, n)
    if not in_range or constant - constant != 0:
        return OUT_OF_RANGE, 0, steps - 1, 0
    loss = max(loss, mean_loss(w))
    if loss:
        return DIGITS_LOST, int(math.log(min(loss, 1e308)) / math.log(10.0)), 0, 0
    return DONE, finite, diffuse, tape_end
