"""Running the compiled recursions: their memory, their faults, and Ctrl-C."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...._core.compiler.jit import kernel
from ...._core.validation import ROUNDING_SLACK, FloatArray
from ....gaussian._compiled import roots
from ...belief import Belief, Counts
from ..job import OUT_OF_RANGE, UNWANTED, BadReading, DigitsLost, GapsDiffer, Job
from . import backward, equations, forward, tape, workspace

_PATTERNS = (
    "statespace/engine/**/*.py",
    "statespace/belief.py",
    "gaussian/_householder.py",
    "gaussian/_compiled/*.py",
)
SOURCES = [path for pattern in _PATTERNS for path in Path(__file__).parents[3].glob(pattern)]
_NOTICE = "Compiling the Kalman %s. This takes some seconds, and is cached for later runs."

_forward = kernel(forward.forward, SOURCES, _NOTICE % "filter")
_backward = kernel(backward.backward, SOURCES, _NOTICE % "smoother")
_sample = kernel(backward.sample, SOURCES)
_factor = kernel(roots.factor, SOURCES)

# A job of this many multiplications may take a tenth of a second.
_LONG_JOB = 200_000_000
_NEVER, _NO_TAPE = np.zeros(1), tape.Tape(np.empty(0), UNWANTED, UNWANTED)


def run(job: Job) -> Belief:
    """Do a job. Compiled code cannot see Ctrl-C, so a long one runs in a thread of its own."""
    (series, steps, m), n = job.y.shape, len(job.start.mean)
    is_short = steps * (n + m + 4) ** 2 * (n + m + series) < _LONG_JOB
    if is_short or threading.current_thread() is not threading.main_thread():
        return _run(job, _NEVER)
    interrupt = np.zeros(1)
    with ThreadPoolExecutor(1) as pool:
        try:
            future = pool.submit(_run, job, interrupt)
            while not wait([future], timeout=0.1).done:
                pass
        finally:
            interrupt[0] = 1
    return future.result()


def quick_roots(covs: FloatArray) -> tuple[FloatArray, bool] | None:
    """See ``backend.quick_roots``."""
    found, size = np.zeros(covs.shape), covs.shape[1]
    finding = _factor(covs, found, np.empty((2, size, size)), ROUNDING_SLACK)
    return None if finding == roots.DOUBTFUL else (found, finding == roots.SINGULAR)


def _run(job: Job, interrupt: FloatArray, all_large: bool = False) -> Belief:
    system, start, y, out, finishes, rng, least_share = job
    (series, steps, m), (capacity, n) = y.shape, start.sources.shape
    kept = _new_tape(job, all_large) if len(out.smoothed_mean) or rng else _NO_TAPE
    f, q, b, h, r, d = system
    stacks = forward.Stacks(f.stack, q.stack, b.stack, h.stack, r.stack, d.stack)
    options = forward.Options(r.singular, finishes, least_share, interrupt)
    end, scratch = start.copied(series), np.zeros(_scratch_size(n, m, capacity, series))
    report = _forward(y, stacks, end, out, kept, options, scratch)
    if report.status == forward.TAPE_FULL and not all_large:
        del kept
        return _run(job, interrupt, all_large=True)
    if report.status == forward.BAD_READING:
        raise BadReading(*report.position)
    if report.status == forward.GAPS_DIFFER:
        raise GapsDiffer
    if report.status != forward.DONE:
        raise ValueError(OUT_OF_RANGE)
    if report.loss:
        raise DigitsLost(report.loss)
    if rng:
        draws = out.deviations.shape[2]
        normals = rng.standard_normal((steps + 1, capacity, draws))
        scratch = np.zeros(backward.scratch_size(n, capacity, draws))
        _sample(kept.records, report.tape_end, normals, out.deviations, scratch)
    elif kept is not _NO_TAPE:
        scratch = np.zeros(backward.scratch_size(n, capacity, series))
        if not _backward(kept, report.tape_end, end.diffuse, out, interrupt, scratch):
            raise ValueError(OUT_OF_RANGE)
    return Belief(*end[:3], Counts(*report.counts), *end[4:])


@lru_cache(maxsize=16)
def _scratch_size(n: int, m: int, capacity: int, series: int) -> int:
    sizes = n, m, capacity, series
    return workspace.scratch_size(*sizes) + (equations.scratch_size(*sizes) if capacity > n else 0)


def _new_tape(job: Job, all_large: bool) -> tape.Tape:
    """The outputs lend their memory where they can."""
    (series, steps, _), (capacity, n), out = job.y.shape, job.start.sources.shape, job.outputs
    # Records are larger while there are diffuse coefficients, which is seldom for long.
    records = np.empty(tape.size(steps, n, steps if all_large else 4 * n, capacity))
    if capacity == n and not job.rng:
        return tape.Tape(records, out.smoothed_mean, out.filtered_mean)
    means = np.empty((steps, n, series)) if job.rng else out.smoothed_mean
    spare = means if job.start.counts.directions else out.filtered_mean
    return tape.Tape(records, np.empty((steps, capacity, series)), spare)
