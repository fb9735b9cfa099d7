"""The even steps on which the rows of a dated series lie."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..validation import IndexArray
from .clocks import Clock, calendars, elapsed
from .numerals import AS_THEY_STAND, require_plain_count, require_true_gaps
from .parsing import interpretations

# The time between two rows may miss a whole number of steps by this share of a step.
_JITTER = 0.1
_MOST_STEPS_PER_ROW = 2


class Grid(NamedTuple):
    """Rows at ``times``, which fall on the steps ``positions``, each ``step`` ticks long."""

    times: Any
    positions: IndexArray
    clock: Clock
    step: float

    @property
    def size(self) -> int:
        """The number of steps from the first row to the last."""
        return int(self.positions[-1]) + 1

    def labels(self, size: int) -> Any:
        """The times of the first ``size`` steps. A row keeps its own."""
        empty = np.ones(size, bool)
        empty[self.positions] = False
        steps = np.flatnonzero(empty)
        before = np.searchsorted(self.positions, steps) - 1
        ticks, waits = self.clock.ticks[before], (steps - self.positions[before]) * self.step
        ticks += waits if ticks.dtype.kind == "f" else np.rint(waits).astype(ticks.dtype)
        added = self.clock.times(ticks).astype(self.times.dtype)
        return self.times.append(added).sort_values().rename(self.times.name)


def grid_with_gaps(index: Any) -> Grid | None:
    """The grid from which rows were left out; ``None`` if none were, or the labels are not times.

    Raises:
        ValueError: If the times are missing, repeated or out of order, or have no plain frequency.
    """
    if len(index) < 2 or (_stated_frequency(index) and index[0] < index[1]):
        return None
    options = interpretations(index)
    increasing = [times for times in options if is_increasing(times)]
    if not options or any(_is_even(elapsed(times)) for times in increasing):
        return None
    counts = bool(increasing) and increasing[0].dtype.kind in "iuf"
    if counts:
        require_plain_count(increasing[0])
    grid = _shortest_grid(increasing)
    if grid is None:
        raise ValueError(_complaint(index, (increasing or options)[0]))
    if grid.size == len(index):
        return None
    if counts:
        require_true_gaps(grid.times, grid.positions)
    return grid


def continued(index: Any, steps: int) -> Any:
    """The index as times, with ``steps`` more at its end; ``None`` unless it holds even times."""
    if frequency := _stated_frequency(index):
        spread = pd.date_range if index.dtype.kind == "M" else pd.timedelta_range
        return index.append(spread(index[-1], periods=steps + 1, freq=frequency)[1:])
    if isinstance(index, pd.PeriodIndex) and len(index) == 1:
        return pd.period_range(index[0], periods=steps + 1)
    grid = _shortest_grid([times for times in interpretations(index) if is_increasing(times)])
    return grid.labels(grid.size + steps) if grid and grid.size == len(index) else None


def _stated_frequency(index: Any) -> Any:
    # That of periods is the length of each, and says nothing of which are there.
    return None if isinstance(index, pd.PeriodIndex) else getattr(index, "freq", None)


def is_increasing(times: Any) -> bool:
    """Whether there are several times, each later than the one before."""
    return (
        len(times) > 1 and not times.hasnans and times.is_monotonic_increasing and times.is_unique
    )


def _is_even(clock: Clock) -> bool:
    gaps = np.diff(clock.ticks)
    return bool(np.ptp(gaps) <= _JITTER * abs(gaps[0]))


def _shortest_grid(options: list[Any]) -> Grid | None:
    clocks = [(times, clock) for times in options for clock in (*calendars(times), elapsed(times))]
    grids = [grid for pair in clocks if (grid := _plain_grid(*pair))]
    size = min((grid.size for grid in grids), default=0)
    shortest = [grid for grid in grids if grid.size == size]
    return min(shortest, key=_rows_off_step) if len(shortest) > 1 else next(iter(shortest), None)


def _rows_off_step(grid: Grid) -> int:
    """How many rows are not just where the clock would put them: 30 days are nearly a month."""
    ticks = grid.clock.ticks
    waits = np.rint(np.diff(grid.positions) * grid.step).astype(ticks.dtype)
    return int(np.count_nonzero(grid.clock.times(ticks[:-1] + waits) != grid.times[1:]))


def _plain_grid(times: Any, clock: Clock) -> Grid | None:
    """A frequency is plain if the shortest gap is the commonest, and the rest are its multiples."""
    gaps = np.diff(clock.ticks).astype(float)
    shortest = gaps.min()
    if shortest <= 0 or not np.isfinite(gaps).all():
        return None
    single = gaps[gaps < 1.5 * shortest]
    step = float(np.median(single))
    if np.mean(single == step) < 0.75:  # Jitter, rather than a few late rows.
        step = shortest + (single - shortest).mean()
    counts = np.rint(gaps / step)
    if counts.sum() + 1 > _MOST_STEPS_PER_ROW * len(times):
        return None
    whole = counts.astype(np.intp)
    # Otherwise one stray row at noon would halve the step of a daily series.
    if np.abs(gaps / step - counts).max() > _JITTER or np.bincount(whole).argmax() != 1:
        return None
    return Grid(times, np.r_[0, whole.cumsum()], clock, step)


def _complaint(index: Any, times: Any) -> str:
    """What is wrong with the times, and the pandas call that mends it."""
    if times.hasnans:
        fault = f"has no time in row {times.isna().argmax()}"
        remedy = "pass y[y.index.notna()]"
    elif not times.is_unique:
        fault = f"repeats {times[times.duplicated()][0]}"
        remedy = "pass y.groupby(level=0).mean() to average such rows"
    elif not times.is_monotonic_increasing:
        row = (times[1:] < times[:-1]).argmax()
        fault = f"is out of order: {times[row]} comes before {times[row + 1]}"
        remedy = "pass y.sort_index()"
    else:
        gaps = np.diff(elapsed(times).ticks)
        near, far = (f"{times[row]} to {times[row + 1]}" for row in (gaps.argmin(), gaps.argmax()))
        fault = f"has no plain frequency, or over half its rows left out: it goes from {near}, "
        fault += f"but also from {far}"
        remedy = (
            f"pass {_regular(times)} to put it on even steps, with NaN in the gaps; or give the "
            "model a transition for each gap, as constant_velocity(..., dt=np.diff(times)) does"
        )
    if isinstance(index, pd.MultiIndex):
        remedy = f"select one series, indexed by its dates alone, and if need be {remedy}"
    elif times.dtype.kind == "M" and not isinstance(index, pd.DatetimeIndex):
        text = "y.index.astype(str)" if index.dtype.kind in "iu" else "y.index"
        remedy = f"parse it, as in y.index = pd.to_datetime({text}), and {remedy}"
    elif times.dtype.kind not in "iuf" and times.dtype != index.dtype:
        remedy = f"make it a {type(times).__name__}, and {remedy}"
    return f"y's index {fault}. Either {remedy}; or {AS_THEY_STAND}"


def _regular(times: Any) -> str:
    if isinstance(times, pd.PeriodIndex):
        return "y.reindex(pd.period_range(y.index[0], y.index[-1]))"
    if times.dtype.kind in "mM":
        return 'y.resample("D").mean(), with your step for "D",'
    return "y.reindex(np.arange(y.index[0], y.index[-1] + 1)), if the step is 1,"
