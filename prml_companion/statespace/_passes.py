"""Running the compiled recursions: their memory, their faults, and batches with unequal gaps.

A *group* is a run of series that have the same gaps, and so share their covariances. A batch is
either one group, or one group for each series.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numba
import numpy as np

from .._validation import FloatArray
from ._compiled import backward, forward, tape, workspace
from ._system import Belief, System

PREDICTED, FILTERED, SMOOTHED, LAG_ONE = range(4)

_UNWANTED, _NO_TAPE = np.empty((0, 1, 1)), np.empty(0)
_NO_MOMENTS = (_UNWANTED,) * 5
# Threads pay once each series takes longer than the Python around it, and there are enough.
_THREADED_WORK, _THREADED_SERIES = 400, 32
_OUT_OF_RANGE = (
    "the state's mean or variance leaves the range of floating-point numbers: transition grows or "
    "shrinks it too fast for the gaps in y, or the units are too extreme"
)


class GapsDiffer(Exception):
    """The series cannot share one covariance recursion."""


class Pass(NamedTuple):
    """One run of the filter over a group."""

    belief: Belief
    tape: FloatArray
    tape_end: int


class Estimates(NamedTuple):
    """The results for a batch. Each kind has one block of memory, which spares page faults."""

    means: FloatArray  # (kind, group, T, n, series)
    covs: FloatArray  # (kind, group, T, n, n)
    innovations: FloatArray  # (group, T, m, series)
    ends: list[Belief]  # One for each group.

    def mean(self, kind: int) -> FloatArray:
        """Shape ``(B, T, n)``."""
        return by_series(self.means[kind])

    def cov(self, kind: int) -> FloatArray:
        """Shape ``(B, T, n, n)``, with no copy for series that share it."""
        covs, series = self.covs[kind], self.means.shape[-1]
        return covs if series == 1 else np.broadcast_to(covs, (series, *covs.shape[1:]))


def by_series(values: FloatArray) -> FloatArray:
    """``(group, T, size, series)`` as ``(B, T, size)``."""
    return values[..., 0] if values.shape[-1] == 1 else values[0].transpose(2, 0, 1)


def totals(ends: list[Belief]) -> FloatArray:
    """The log likelihood of each series."""
    return np.concatenate([end.means[0, -1] for end in ends])


def run_filter(
    system: System,
    start: Belief,
    y: FloatArray,
    moments: tuple[FloatArray, ...] = _NO_MOMENTS,
    shifts: FloatArray = _UNWANTED,
    first_series: int | None = None,
) -> Pass:
    """Filter a group ``y (series, T, m)``, and keep a tape if there is room for ``shifts``.

    Errors count series from ``first_series``, or name none if it is ``None``.
    """
    series, steps, m = y.shape
    _, capacity, n = start.sources.shape
    # Records are larger while sources are diffuse, which is seldom for long.
    large_records = 4 * n
    while True:
        records = (
            np.empty(tape.size(steps, n, large_records, capacity)) if len(shifts) else _NO_TAPE
        )
        sources = start.sources.copy()
        means = (
            start.means.copy() if start.means.shape[2] == series else start.means.repeat(series, 2)
        )
        status, first, second, third = forward.forward(
            y,
            *[given.stack for given in system],
            system.observation_cov.singular,
            not start.is_prior,
            start.finite,
            start.diffuse,
            sources,
            means,
            *moments,
            shifts,
            records,
            np.zeros(workspace.scratch_size(n, m, capacity, series)),
        )
        if status == forward.DONE:
            return Pass(Belief(sources, means, first, second, False), records, third)
        if status != forward.TAPE_FULL:
            raise _fault(status, y, (first, second, third), first_series)
        del records
        large_records *= 4


def _fault(
    status: int, y: FloatArray, position: tuple[int, int, int], first_series: int | None
) -> Exception:
    series, step, sensor = position
    if status == forward.OUT_OF_RANGE:
        return ValueError(_OUT_OF_RANGE)
    datum = y[position]
    where = f"step {step}, sensor {sensor}"
    if first_series is not None:
        where = f"series {first_series + series}, {where}"
    if np.isinf(datum):
        return ValueError(f"y must be finite, or NaN where missing, but is {datum} at {where}")
    if status == forward.GAPS_DIFFER:
        return GapsDiffer()
    return ValueError(
        f"y is impossible under the model: observation_cov leaves no noise at {where}, where the "
        f"model and the earlier readings determine a value other than {datum}"
    )


def _each_series(solve: Callable[[int], Belief], y: FloatArray, states: int) -> list[Belief]:
    series, steps, _ = y.shape
    threads = min(numba.config.NUMBA_NUM_THREADS, series // _THREADED_SERIES)
    if threads < 2 or steps * states < _THREADED_WORK:
        return [solve(number) for number in range(series)]
    with ThreadPoolExecutor(threads) as pool:
        shares = np.array_split(np.arange(series), threads)
        parts = pool.map(lambda share: [solve(number) for number in share.tolist()], shares)
        return [end for part in parts for end in part]


def estimate(system: System, start: Belief, y: FloatArray, smooth: bool = False) -> Estimates:
    """Filter, and perhaps smooth, one series ``(T, m)`` or a batch ``(B, T, m)``."""
    batched = y.ndim == 3
    y = y if batched else y[None]
    batch, steps, m = y.shape
    _, capacity, n = start.sources.shape

    def run(groups: int, series: int) -> Estimates:
        means = np.empty((3 if smooth else 2, groups, steps, n, series))
        covs = np.empty((4 if smooth else 2, groups, steps, n, n))
        innovations = np.empty((groups, steps, m, series))

        def solve(group: int) -> Belief:
            mean, cov = means[:, group], covs[:, group]
            moments = mean[PREDICTED], cov[PREDICTED], mean[FILTERED], cov[FILTERED]
            shifts = _UNWANTED
            if smooth:
                shifts = mean[SMOOTHED] if capacity == n else np.empty((steps, capacity, series))
            data, first = y[group : group + series], group if batched else None
            done = run_filter(system, start, data, (*moments, innovations[group]), shifts, first)
            if smooth:
                outputs = mean[SMOOTHED], cov[SMOOTHED], cov[LAG_ONE]
                scratch = np.zeros(backward.scratch_size(n, capacity, series))
                inputs = done.tape, done.tape_end, shifts, mean[FILTERED]
                if not backward.backward(*inputs, *outputs, scratch):
                    raise ValueError(_OUT_OF_RANGE)
            return done.belief

        ends = [solve(0)] if groups == 1 else _each_series(solve, y, n)
        return Estimates(means, covs, innovations, ends)

    try:
        return run(1, batch)
    except GapsDiffer:
        pass  # Leaving the handler frees the first attempt's memory.
    return run(batch, 1)


def log_likelihoods(system: System, start: Belief, y: FloatArray) -> FloatArray:
    """The log likelihoods of a batch, in memory that does not grow with T."""

    def solve(first: int, series: int = 1) -> Belief:
        return run_filter(system, start, y[first : first + series], first_series=first).belief

    try:
        return totals([solve(0, len(y))])
    except GapsDiffer:
        return totals(_each_series(solve, y, start.sources.shape[2]))


def draw_deviations(
    system: System, start: Belief, y: FloatArray, draws: int, rng: np.random.Generator
) -> FloatArray:
    """Posterior paths ``(draws, T, n)`` for one series ``(T, m)``, less the smoothed mean."""
    steps, (_, capacity, n) = len(y), start.sources.shape
    done = run_filter(system, start, y[None], shifts=np.empty((steps, capacity, 1)))
    normals, paths = rng.standard_normal((steps + 1, capacity, draws)), np.empty((steps, n, draws))
    scratch = np.zeros(backward.scratch_size(n, capacity, draws))
    backward.sample(done.tape, done.tape_end, normals, paths, scratch)
    return paths.transpose(2, 0, 1)
