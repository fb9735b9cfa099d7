"""The filter: one covariance recursion, and the means of every series that shares it."""

import math
from typing import NamedTuple

from ...._core.compiler.jit import inlined, routine
from ...._core.compiler.simd import Grid, aligned, at, repeated, single, store, view, whole
from ...._core.validation import FloatArray
from ....gaussian._compiled.dense import all_finite, copy, copy_wide, covariance, rank, read, write
from ....gaussian._compiled.means import map_means, read_means, write_means
from ...belief import Belief, Counts
from ..job import Outputs
from ..thresholds import SMALLEST_SD, SPREAD_LOSS
from . import diffuse, equations
from .equations import DiffusePart
from .losses import column_norm, error_growth, mean_loss, spread_loss
from .noise_free import first_impossible, follow_drift
from .steady import NEW_WATCH, advanced, is_steady, look_is_due, unchanged
from .steps import predict, predict_means, reveal, update
from .tape import SLACK, Tape, record_at, seal
from .workspace import CONSTRAINT, EQUATION, Workspace, lay_out

DONE, GAPS_DIFFER, BAD_READING, OUT_OF_RANGE, TAPE_FULL, INTERRUPTED = range(6)

_LOG_TWO_PI = math.log(2 * math.pi)


class Stacks(NamedTuple):
    """The ``stack`` of each parameter of a system."""

    transition: FloatArray
    transition_root: FloatArray
    transition_offset: FloatArray
    observation: FloatArray
    observation_root: FloatArray
    observation_offset: FloatArray


class Options(NamedTuple):
    clean: bool  # Some sensor may be free of noise.
    finishes: bool
    least_share: float
    interrupt: FloatArray  # (1,): another thread sets it to stop the pass.


class Report(NamedTuple):
    """How a pass ended. The position is that of a fault; the rest holds only if it is ``DONE``."""

    status: int
    position: tuple[int, int, int]  # The series, step and sensor.
    counts: tuple[int, int, int, int, int]
    loss: float
    tape_end: int


@routine
def _fault(status: int, series: int, step: int, sensor: int) -> Report:
    return Report(status, (series, step, sensor), (0, 0, 0, 0, 0), 0.0, 0)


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


@routine
def _diffuse_step(
    w: Workspace,
    d: DiffusePart,
    counts: Counts,
    kept: Grid,
    columns: int,
    options: Options,
    is_last: bool,
    keeps_prior: bool,
) -> tuple[Counts, bool]:
    """Put the new sources and the directions in ``kept``, over ``columns`` of ``[x z]``.

    Returns the counts, with the sources that were added, and whether the coefficients changed.
    """
    diffuse.move(w, d, counts, columns)
    if keeps_prior:
        diffuse.resolve(w, d, counts, w.prior_cov, d.predicted_shift)
    predict_means(w)
    stop, k = w.x + columns, counts.directions
    counts = Counts(0, k, counts.equations, counts.rank, counts.steps + 1)
    changed = diffuse.expect(w, d, counts, stop)
    for j in range(w.m):
        if w.seen[0, j]:
            counts = diffuse.read(w, d, counts, j, stop, options.least_share)
            changed |= w.roles[0, j] == EQUATION
    changed |= counts.equations > 0 or counts.directions < k
    counts = diffuse.fold(w, d, counts, stop, options.finishes and is_last)
    copy_wide(kept, at(w.gains, w.m, w.x), counts.sources, columns, True)
    copy_wide(at(kept, counts.sources, 0), d.states, counts.directions, columns, True)
    return counts, changed


def forward(
    y: FloatArray,
    system: Stacks,
    belief: Belief,
    out: Outputs,
    tape: Tape,
    options: Options,
    scratch: FloatArray,
) -> Report:
    """Filter ``y (series, T, m)``, updating the belief's arrays in place."""
    (series, steps, m), (capacity, n), clean = y.shape, belief.sources.shape, options.clean
    keeps_prior, keeps_moments = len(out.predicted_mean) > 0, len(out.filtered_mean) > 0
    keeps_tape, records = len(tape.shifts) > 0, aligned(tape.records)
    q_varies, r_varies = len(system.transition_root) > 1, len(system.observation_root) > 1
    varies = q_varies | r_varies | (len(system.transition) > 1) | (len(system.observation) > 1)
    finite, k, rows, pivots, before = belief.counts
    w, starts_diffuse = lay_out(scratch, belief, m), k > 0
    d = equations.lay_out(w, belief.diffuse, capacity)
    read(w.state, whole(belief.sources), finite, n)
    read_means(w.mean, whole(belief.mean), n, series)
    if starts_diffuse:
        equations.exchange(d, belief.diffuse, at(w.state, finite, 0), k, rows, True)

    watch = NEW_WATCH
    tape_end = earlier = columns = noises = terms = 0
    log_scale, scale, loss = 0.0, 1.0, 0.0
    for t in range(steps):
        observed, folded, was_diffuse = 0, 0, k > 0
        for j in range(m):
            first = y[0, t, j]
            present = 0.0 if first != first else 1.0
            if present != w.seen[0, j]:
                w.seen[0, j] = present
                watch = NEW_WATCH
            if present:
                observed += 1
                if first - first != 0:
                    return _fault(BAD_READING, 0, t, j)
                store(w.data, j, 0, repeated(first))
            for b in range(1, series):
                w.data[j, b] = datum = y[b, t, j]
                if datum - datum != 0 if present else datum == datum:
                    return _fault(BAD_READING if math.isinf(datum) else GAPS_DIFFER, b, t, j)
        if whole(options.interrupt)[0, 0]:
            return _fault(INTERRUPTED, 0, t, 0)
        move = t if before else t - 1
        if move >= 0:
            _load_map(w.moving, system.transition, system.transition_offset, move)
        _load_map(w.sensing, system.observation, system.observation_offset, t)

        if not is_steady(watch):
            was_finite, earlier = finite, finite + k
            columns = n + earlier if keeps_tape else n
            root = view(system.transition_root, move * q_varies)
            if move == 0 or (move > 0 and q_varies):
                noises = rank(root, n)
            finite = predict(w, root, noises, finite, columns, clean)
            forgotten = was_finite + noises - finite
            if keeps_tape:
                if forgotten > capacity:  # Only if a noise variance underflows; likewise below.
                    return _fault(OUT_OF_RANGE, 0, t, 0)
                largest = record_at(records, tape_end, n, (forgotten, capacity, 0, earlier, t))
                if largest.end + 2 * SLACK > len(tape.records):
                    return _fault(TAPE_FULL, 0, t, 0)
                write(largest.forgotten, at(w.joint, finite, w.x), forgotten, columns)
            if keeps_prior:
                covariance(w.prior_cov, w.zero, at(w.joint, 0, w.x), finite, n)

            root, prior_rows = view(system.observation_root, t * r_varies), finite
            copy(w.prior_sources, at(w.joint, 0, w.x), finite, n)
            kept, finite = update(w, root, observed, finite, columns, clean)
            if finite + k > capacity:
                return _fault(OUT_OF_RANGE, 0, t, 0)
            collapses, revealed, changed = False, 0, varies
            for j in range(m):
                if t == 0 or r_varies:
                    w.noise_sd[0, j] = column_norm(root, m, j)
                if w.scales[0, j]:
                    collapses |= w.noise_sd[0, j] * w.scales[0, j] < 1 / SPREAD_LOSS
                    revealed += 1
                    if w.scales[0, j] * SMALLEST_SD > 1:
                        return _fault(OUT_OF_RANGE, 0, t, j)
            if was_diffuse:
                counts, added = Counts(was_finite, k, rows, pivots, before + t), at(kept, finite, 0)
                (folded, k, rows, pivots, _), moved = _diffuse_step(
                    w, d, counts, added, columns, options, t == steps - 1, keeps_prior
                )
                finite, changed = finite + folded, changed | moved
                for j in range(m if len(out.solved) else 0):
                    out.solved[t, j, 0] = w.roles[0, j] == CONSTRAINT
            if collapses:
                loss = max(
                    loss, spread_loss(w.prior_sources, prior_rows, kept, finite, n, revealed)
                )
                loss = max(loss, spread_loss(w.state, was_finite, kept, finite, n, revealed))
            copy(w.state, kept, finite + k, n)
            if keeps_tape:
                record = record_at(records, tape_end, n, (forgotten, finite, k, earlier, t))
                write(record.kept, kept, finite + k, columns)
                seal(records, record)
                tape_end = record.end
            if keeps_moments:
                covariance(w.posterior_cov, w.zero, kept, finite, n)
                if k:
                    counts = Counts(finite, k, rows, pivots, before + t)
                    diffuse.resolve(w, d, counts, w.posterior_cov, d.filtered_shift)

            same = look_is_due(watch) and (
                unchanged(w.state_snapshot, kept, finite, n)
                & unchanged(at(w.state_snapshot, finite, 0), at(kept, finite, 0), k, n)
                & unchanged(w.scales_snapshot, w.scales, 1, m)
            )
            watch = NEW_WATCH if changed or finite != was_finite else advanced(watch, same)

        predict_means(w)
        if clean:
            follow_drift(w)
            loss = max(loss, error_growth(w, t))
        for j in range(m):
            if w.scales[0, j]:
                terms += 1
                scale *= w.scales[0, j]
                if not 1e-100 < scale < 1e100:  # One logarithm serves many pivots.
                    log_scale, scale = log_scale + math.log(scale), 1.0
            elif w.seen[0, j]:
                culprit = first_impossible(w, j)
                if culprit >= 0:
                    return _fault(BAD_READING, culprit, t, j)
            either = w.scales[0, j] + w.drift_scales[0, j]
            reveal(w, j, either, w.roles[0, j], view(out.innovations, t), keeps_moments)
        map_means(w.mean, w.prior_mean, at(w.gains, 0, w.x), w.errors, columns, m + folded, series)
        if keeps_tape:
            write_means(view(tape.shifts, t), at(w.mean, n, 0), earlier, series)
            if starts_diffuse:
                write_means(view(tape.means, t), w.mean, n, series)
        if keeps_prior:
            means = view(out.predicted_mean, t)
            write_means(means, w.prior_mean, n, series)
            write(view(out.predicted_cov, t), w.prior_cov, n, n)
            if was_diffuse:
                diffuse.finish_means(means, d.predicted_shift, w.prior_cov, n, series)
        if keeps_moments:
            means = view(out.filtered_mean, t)
            write_means(means, w.mean, n, series)
            write(view(out.filtered_cov, t), w.posterior_cov, n, n)
            if k:
                diffuse.finish_means(means, d.filtered_shift, w.posterior_cov, n, series)

    write(whole(belief.sources), w.state, finite, n)
    write_means(whole(belief.mean), w.mean, n, series)
    if keeps_tape:
        store(records, 0, tape_end, single())
    constant = log_scale + math.log(scale) - 0.5 * terms * _LOG_TWO_PI
    if starts_diffuse:
        equations.exchange(d, belief.diffuse, at(w.state, finite, 0), k, rows, False)
        constant += d.log_density[0, 0]
    for b in range(series):
        belief.log_density[b] += constant - 0.5 * w.squares[0, b]
    in_range = all_finite(w.mean, n, series) and all_finite(w.state, finite + k, n)
    status = DONE if in_range and constant - constant == 0 else OUT_OF_RANGE
    ending = finite, k, rows, pivots, before + steps
    return Report(status, (0, 0, 0), ending, max(loss, mean_loss(w)), tape_end)
