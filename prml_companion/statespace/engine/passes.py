"""Running the compiled recursions: their memory, their faults, and batches with unequal gaps."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numba
import numpy as np

from ..._core.validation import FloatArray
from ..system import Belief, System
from . import rescue as _rescue
from . import scalar_batch as _scalar_batch
from .compiled import backward, forward, tape, workspace
from .estimates import FILTERING, UNWANTED, Estimates, Kinds, Outputs, totals

_NO_TAPE, _NO_OUTPUTS = np.empty(0), Outputs()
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


def run_filter(
    system: System,
    start: Belief,
    y: FloatArray,
    outputs: Outputs = _NO_OUTPUTS,
    shifts: FloatArray = UNWANTED,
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
            *system.stacks,
            system.observation_cov.singular,
            not start.is_prior,
            start.finite,
            start.diffuse,
            sources,
            means,
            *outputs[:5],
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
    if status == forward.DIGITS_LOST:
        return _rescue.DigitsLost(position[0])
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
    threads = min(vars(numba.config)["NUMBA_NUM_THREADS"], series // _THREADED_SERIES)
    if threads < 2 or steps * states < _THREADED_WORK:
        return [solve(number) for number in range(series)]
    with ThreadPoolExecutor(threads) as pool:
        shares = np.array_split(np.arange(series), threads)
        parts = pool.map(lambda share: [solve(number) for number in share.tolist()], shares)
        return [end for part in parts for end in part]


def _solve(
    system: System, start: Belief, y: FloatArray, outputs: Outputs, first_series: int | None
) -> Belief:
    """Fill the outputs that are wanted for a group."""
    series, steps, _ = y.shape
    _, capacity, n = start.sources.shape
    shifts = outputs.smoothed_mean
    if len(shifts) and capacity > n:
        shifts = np.empty((steps, capacity, series))
    try:
        done = run_filter(system, start, y, outputs, shifts, first_series)
    except _rescue.DigitsLost as lost:
        return _rescue.estimate(lost, system, start, y, outputs)
    if len(shifts):
        scratch = np.zeros(backward.scratch_size(n, capacity, series))
        inputs = done.tape, done.tape_end, shifts, outputs.filtered_mean
        if not backward.backward(*inputs, *outputs[5:], scratch):
            raise ValueError(_OUT_OF_RANGE)
    return done.belief


def estimate(system: System, start: Belief, y: FloatArray, kinds: Kinds = FILTERING) -> Estimates:
    """Filter, and perhaps smooth, one series ``(T, m)`` or a batch ``(B, T, m)``."""
    batched = y.ndim == 3
    if batched and (found := _scalar_batch.estimate(system, start, y, kinds)):
        return found
    y = y if batched else y[None]
    batch, steps, m = y.shape
    n = start.sources.shape[2]

    def run(groups: int, series: int) -> Estimates:
        estimates = Estimates.empty(kinds, groups, steps, n, m, series)

        def solve(group: int) -> Belief:
            data, first = y[group : group + series], group if batched else None
            return _solve(system, start, data, estimates.outputs(group), first)

        estimates.ends.extend([solve(0)] if groups == 1 else _each_series(solve, y, n))
        return estimates

    try:
        return run(1, batch)
    except GapsDiffer:
        pass  # Leaving the handler frees the first attempt's memory.
    return run(batch, 1)


def final_belief(
    system: System, start: Belief, y: FloatArray, first_series: int | None = None
) -> Belief:
    """Filter a group and keep only the end."""
    return _solve(system, start, y, _NO_OUTPUTS, first_series)


def log_likelihoods(system: System, start: Belief, y: FloatArray) -> FloatArray:
    """The log likelihoods of a batch, in memory that does not grow with T."""

    def solve(first: int, series: int = 1) -> Belief:
        return final_belief(system, start, y[first : first + series], first)

    try:
        return totals([solve(0, len(y))])
    except GapsDiffer:
        return totals(_each_series(solve, y, start.sources.shape[2]))


def draw_deviations(
    system: System, start: Belief, y: FloatArray, draws: int, rng: np.random.Generator
) -> FloatArray:
    """Posterior paths ``(draws, T, n)`` for one series ``(T, m)``, less the smoothed mean."""
    steps, (_, capacity, n) = len(y), start.sources.shape
    paths = np.empty((steps, n, draws))
    try:
        done = run_filter(system, start, y[None], shifts=np.empty((steps, capacity, 1)))
    except _rescue.DigitsLost as lost:
        _rescue.sample(lost, system, start, y[None], paths, rng)
    else:
        normals = rng.standard_normal((steps + 1, capacity, draws))
        scratch = np.zeros(backward.scratch_size(n, capacity, draws))
        backward.sample(done.tape, done.tape_end, normals, paths, scratch)
    return paths.transpose(2, 0, 1)
