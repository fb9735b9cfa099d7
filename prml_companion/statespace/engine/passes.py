"""Passes over the data: cutting a batch into jobs, choosing a recursion, and explaining faults."""

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from ..._core.validation import FloatArray
from ..belief import Belief
from ..system import Parameter, System
from . import backend
from .estimates import FILTERING, Estimates, Kinds, totals
from .job import BadReading, DigitsLost, GapsDiffer, Job, Outputs

# Threads pay once a series has this many steps times states. Each task has about the second number.
_THREADED_WORK, _TASK_WORK = 400, 50_000
# The shares of its terms that a reading must keep to count as identifying, tried in turn.
_LEAST_SHARES = (2.0**-4, 2.0**-8, 2.0**-14, 2.0**-22, 2.0**-30, 0.0)


def run(job: Job, first_series: int | None = None) -> Belief:
    """Fill a job's outputs. Errors count series from ``first_series``, or name none."""
    try:
        return backend.run(job)
    except DigitsLost as lost:
        from .plain.run import run_precisely

        return run_precisely(job, *lost.args)
    except BadReading as bad:
        series, step, sensor = bad.args
    datum, where = job.y[series, step, sensor], f"step {step}, sensor {sensor}"
    if first_series is not None:
        where = f"series {first_series + series}, {where}"
    if np.isinf(datum):
        raise ValueError(f"y must be finite, or NaN where missing, but is {datum} at {where}")
    raise ValueError(
        f"y is impossible under the model: observation_cov leaves no noise at {where}, where the "
        f"model and the earlier readings determine a value other than {datum}"
    )


def estimate(
    system: System, start: Belief, y: FloatArray, kinds: Kinds = FILTERING, finishes: bool = True
) -> Estimates:
    """Filter, and perhaps smooth, one series ``(T, m)`` or a batch ``(B, T, m)``."""
    n = len(start.mean)
    if y.ndim == 2:
        y = y[None]
        found = Estimates.empty(kinds, y, n, 1)
        found.ends.append(run(Job(system, start, y, found.outputs(0), finishes)))
        return found

    def solve(first: int, series: int = 1) -> Belief:
        return run(Job(system, start, y[first : first + series], found.outputs(first)), first)

    found = Estimates.empty(kinds, y, n, 1)
    with contextlib.suppress(GapsDiffer):
        return found._replace(ends=[solve(0, len(y))])
    del found  # Before its memory is needed again.
    found = Estimates.empty(kinds, y, n, len(y))
    return found._replace(ends=_each_series(solve, y, n))


def log_likelihoods(system: System, start: Belief, y: FloatArray) -> FloatArray:
    """Those of one series ``(T, m)`` or of a batch, in memory that does not grow with T."""
    if y.ndim == 2:
        return run(Job(system, start, y[None])).log_likelihoods()

    def solve(first: int, series: int = 1) -> Belief:
        return run(Job(system, start, y[first : first + series]), first)

    try:
        return totals([solve(0, len(y))])
    except GapsDiffer:
        return totals(_each_series(solve, y, len(start.mean)))


def finished(system: System, belief: Belief) -> Belief:
    """A stream's belief, as it would be if no reading were to follow."""
    if not belief.counts.equations:
        return belief
    unmoved = belief._replace(counts=belief.counts._replace(steps=0))
    return run(Job(system, unmoved, np.full((1, 1, system.sizes[1]), np.nan)))


def draw_deviations(
    system: System, start: Belief, y: FloatArray, draws: int, rng: np.random.Generator
) -> FloatArray:
    """Posterior paths ``(draws, T, n)`` for one series ``(T, m)``, less the smoothed mean."""
    paths = np.empty((len(y), len(start.mean), draws))
    run(Job(system, start, y[None], Outputs(deviations=paths), rng=rng))
    return paths.transpose(2, 0, 1)


def identifying(system: System, start: Belief, y: FloatArray) -> NDArray[np.bool_]:
    """The first entries of one series ``(T, m)`` that identify the diffuse start, and do so well.

    They are those that would each fix one coefficient if there were no noise, so they depend on the
    gaps, the transition and the observation matrix alone.
    """
    if not start.counts.directions:
        return np.zeros(y.shape, bool)
    identified = start.counts.directions - run(Job(system, start, y[None])).counts.directions
    zeros = {
        name: Parameter(zero, zero, singular=True)
        for name, given in system._asdict().items()
        if name.endswith(("cov", "offset"))
        for zero in [np.zeros((1, *given.stack.shape[1:]))]
    }
    known = start._replace(mean=0 * start.mean, counts=start.counts._replace(sources=0))
    job = Job(system._replace(**zeros), known, 0 * y[None])
    for share in _LEAST_SHARES:
        solved = np.zeros((*y.shape, 1))
        run(job._replace(outputs=Outputs(solved=solved), least_share=share))
        if solved.sum() >= identified:
            break
    return solved[..., 0].astype(bool)


def _each_series(solve: Callable[[int], Belief], y: FloatArray, states: int) -> list[Belief]:
    series, steps, _ = y.shape
    tasks = min(series, series * steps * states // _TASK_WORK)
    threads = min(backend.threads(), tasks)
    if threads < 2 or steps * states < _THREADED_WORK:
        return [solve(number) for number in range(series)]
    with ThreadPoolExecutor(threads) as pool:
        shares = np.array_split(np.arange(series), tasks)
        parts = pool.map(lambda share: [solve(number) for number in share.tolist()], shares)
        return [end for part in parts for end in part]
