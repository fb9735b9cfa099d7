"""Running the compiled recursions: their memory, their faults, and batches with unequal gaps."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .._validation import FloatArray, IndexArray
from ._compiled import backward, forward, tape, workspace
from ._system import Belief, System

_UNWANTED = np.empty((0, 1, 1))
_NO_TAPE = np.empty(0)

# Some series of a batch, and what the filter knows of their last state.
Group = tuple[IndexArray, Belief]


class GapsDiffer(Exception):
    """The series cannot share one covariance recursion."""


class Moments(NamedTuple):
    """The filter's outputs, with time first and, for means, the series last."""

    predicted_mean: FloatArray
    predicted_cov: FloatArray
    filtered_mean: FloatArray
    filtered_cov: FloatArray
    innovations: FloatArray


_NO_MOMENTS = Moments(*[_UNWANTED] * 5)


class Pass(NamedTuple):
    """One run of the filter over series that have the same gaps."""

    belief: Belief
    moments: Moments
    shifts: FloatArray
    tape: FloatArray
    tape_end: int

    @property
    def log_likelihood(self) -> FloatArray:
        return self.belief.means[0, -1]


def run_filter(
    system: System,
    start: Belief,
    y: FloatArray,
    *,
    moments: bool = True,
    taped: bool = False,
    series_numbers: Sequence[int] | IndexArray | None = None,
) -> Pass:
    """Filter ``y (series, T, m)``. Errors name a series by ``series_numbers``, if given."""
    series, steps, m = y.shape
    _, capacity, n = start.sources.shape
    outputs = _NO_MOMENTS
    if moments:
        means, covs = (steps, n, series), (steps, n, n)
        outputs = Moments(*map(np.empty, (means, covs, means, covs, (steps, m, series))))
    shifts = np.empty((steps, capacity, series)) if taped else _UNWANTED
    # Records are larger while sources are diffuse, which is seldom for long.
    large_records = 4 * capacity
    while True:
        records = np.empty(tape.size(steps, n, large_records, capacity)) if taped else _NO_TAPE
        sources = start.sources.copy()
        belief_means = start.means.repeat(series // start.means.shape[2], axis=2)
        status, first, second, third = forward.forward(
            y,
            *[given.stack for given in system],
            system.observation_cov.singular,
            not start.is_prior,
            start.finite,
            start.diffuse,
            sources,
            belief_means,
            *outputs,
            shifts,
            records,
            np.zeros(workspace.scratch_size(n, m, capacity, series)),
        )
        if status == forward.DONE:
            belief = Belief(sources, belief_means, first, second, False)
            return Pass(belief, outputs, shifts, records, third)
        if status != forward.TAPE_FULL:
            raise _fault(status, y, (first, second, third), series_numbers)
        del records
        large_records *= 4


def _fault(
    status: int,
    y: FloatArray,
    position: tuple[int, int, int],
    series_numbers: Sequence[int] | IndexArray | None,
) -> Exception:
    series, step, sensor = position
    if status == forward.OUT_OF_RANGE:
        return ValueError(
            "the state's mean or variance leaves the range of floating-point numbers: "
            "transition is too explosive for the gaps in y, or the units are too extreme"
        )
    datum = y[position]
    where = f"step {step}, sensor {sensor}"
    if series_numbers is not None:
        where = f"series {series_numbers[series]}, {where}"
    if np.isinf(datum):
        return ValueError(f"y must be finite, or NaN where missing, but is {datum} at {where}")
    if status == forward.GAPS_DIFFER:
        return GapsDiffer()
    return ValueError(
        f"y is impossible under the model: observation_cov leaves no noise at {where}, where the "
        f"model and the earlier readings determine a value other than {datum}"
    )


def run_smoother(run: Pass) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Smoothed means, covariances and lag-one covariances. This uses up the pass's shifts."""
    filtered = run.moments.filtered_mean
    steps, n, series = filtered.shape
    capacity = run.shifts.shape[1]
    mean = run.shifts if capacity == n else np.empty(filtered.shape)
    cov, lag_one_cov = np.empty((steps, n, n)), np.empty((steps - 1, n, n))
    scratch = np.zeros(backward.scratch_size(n, capacity, series))
    backward.backward(run.tape, run.tape_end, run.shifts, filtered, mean, cov, lag_one_cov, scratch)
    return mean, cov, lag_one_cov


def draw_deviations(run: Pass, draws: int, rng: np.random.Generator) -> FloatArray:
    """Posterior paths ``(draws, T, n)``, less the smoothed mean."""
    steps, capacity, _ = run.shifts.shape
    n = run.belief.sources.shape[2]
    paths, scratch = (
        np.empty((steps, n, draws)),
        np.zeros(backward.scratch_size(n, capacity, draws)),
    )
    backward.sample(
        run.tape, run.tape_end, rng.standard_normal((steps, capacity, draws)), paths, scratch
    )
    return paths.transpose(2, 0, 1)


def by_series(means: FloatArray) -> FloatArray:
    """Means ``(T, n, series)`` as ``(series, T, n)``."""
    return means.transpose(2, 0, 1)


def shared(covs: FloatArray, series: int) -> FloatArray:
    """Covariances ``(T, n, n)`` as ``(series, T, n, n)``, without a copy."""
    return covs[None] if series == 1 else np.broadcast_to(covs, (series, *covs.shape))


def same_gaps(y: FloatArray) -> list[IndexArray]:
    """The series of a batch, grouped by which entries they miss."""
    groups: dict[bytes, list[int]] = {}
    for number, gaps in enumerate(np.packbits(np.isnan(y).reshape(len(y), -1), axis=1)):
        groups.setdefault(gaps.tobytes(), []).append(number)
    return [np.array(group) for group in groups.values()]


def merged(
    groups: Sequence[IndexArray], parts: Iterable[Sequence[FloatArray]]
) -> Sequence[FloatArray]:
    """Arrays for a whole batch, from those of its groups. The series come first in each."""
    if len(groups) == 1:
        return next(iter(parts))
    wholes: list[FloatArray] = []
    for group, arrays in zip(groups, parts, strict=True):
        if not wholes:
            series = sum(map(len, groups))
            wholes = [np.empty((series, *array.shape[1:])) for array in arrays]
        for whole, array in zip(wholes, arrays, strict=True):
            whole[group] = array
    return wholes


def estimate(
    system: System, start: Belief, y: FloatArray, smooth: bool, batched: bool
) -> tuple[Sequence[FloatArray], list[Group]]:
    """Filter, and perhaps smooth, a batch.

    Returns the log likelihood, the ``Moments`` and the smoother's outputs, series first.
    """
    ends: list[Group] = []

    def solve(group: IndexArray, data: FloatArray) -> list[FloatArray]:
        run = run_filter(
            system, start, data, taped=smooth, series_numbers=group if batched else None
        )
        ends.append((group, run.belief))
        series, moments = len(group), run.moments
        arrays = [
            run.log_likelihood,
            by_series(moments.predicted_mean),
            shared(moments.predicted_cov, series),
            by_series(moments.filtered_mean),
            shared(moments.filtered_cov, series),
            by_series(moments.innovations),
        ]
        if smooth:
            mean, cov, lag_one_cov = run_smoother(run)
            arrays += by_series(mean), shared(cov, series), shared(lag_one_cov, series)
        return arrays

    try:
        return solve(np.arange(len(y)), y), ends
    except GapsDiffer:
        groups = same_gaps(y)
    return merged(groups, (solve(group, y[group]) for group in groups)), ends


def log_likelihoods(system: System, start: Belief, y: FloatArray, batched: bool) -> FloatArray:
    """The log likelihood of each series, in memory that does not grow with their length."""

    def solve(first: int, stop: int) -> FloatArray:
        numbers = range(first, stop) if batched else None
        run = run_filter(system, start, y[first:stop], moments=False, series_numbers=numbers)
        return run.log_likelihood

    try:
        return solve(0, len(y))
    except GapsDiffer:
        return np.concatenate([solve(number, number + 1) for number in range(len(y))])
