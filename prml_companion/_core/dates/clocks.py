"""Ways of counting time. Months or business days are even on one clock, though not in seconds."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_DAY = np.timedelta64(1, "D")
_MONDAY = np.datetime64("1970-01-05")


class Clock(NamedTuple):
    """A count of time at each row, and the way back from any counts to times."""

    ticks: NDArray[Any]
    times: Callable[[NDArray[Any]], Any]


def elapsed(times: Any) -> Clock:
    """Time as the index itself counts it."""
    if isinstance(times, pd.PeriodIndex):
        return Clock(times.asi8, lambda ticks: pd.PeriodIndex.from_ordinals(ticks, freq=times.freq))
    if times.dtype.kind in "iuf":
        return Clock(times.to_numpy(float if times.dtype.kind == "f" else np.int64), pd.Index)

    def at(ticks: NDArray[Any]) -> Any:
        index = pd.Index(ticks.view(f"{times.dtype.kind}8[{times.unit}]"))
        return index.tz_localize("UTC").tz_convert(times.tz) if times.dtype.kind == "M" else index

    return Clock(times.asi8, at)


def calendars(times: Any) -> Iterator[Clock]:
    """The clocks of the calendar that suit these increasing times."""
    if isinstance(times, pd.PeriodIndex) and times.freqstr == "D":
        local = times.asi8.view("M8[D]").astype("M8[s]")
    elif isinstance(times, pd.DatetimeIndex):
        local = times.tz_localize(None).to_numpy()
    else:
        return
    # Closer rows go by elapsed time, in which the hour that autumn repeats is a step too.
    if np.diff(local).min() <= np.timedelta64(1, "h"):
        return
    for calendar in _months, _business_days, _wall_time:
        if clock := calendar(local):
            yield Clock(clock.ticks, partial(_in_form_of, times, clock))


def _in_form_of(times: Any, clock: Clock, ticks: NDArray[Any]) -> Any:
    """The clock's local times, as periods or in a zone if ``times`` are."""
    local = pd.DatetimeIndex(clock.times(ticks))
    if isinstance(times, pd.PeriodIndex):
        return local.to_period(times.freq)
    summer = np.ones(len(local), bool)
    return local.tz_localize(times.tz, ambiguous=summer, nonexistent="shift_forward")


def _wall_time(local: NDArray[Any]) -> Clock:
    """Local time, in which a day is a day whatever daylight saving does."""
    return Clock(local.view(np.int64), lambda ticks: ticks.view(local.dtype))


def _business_days(local: NDArray[Any]) -> Clock | None:
    """Weekdays, if the rows come at one time of day and somewhere go from Friday to Monday."""
    time_of_day = local[0] - local[0].astype("M8[D]")
    days = (local - time_of_day + np.timedelta64(12, "h")).astype("M8[D]")
    if not np.is_busday(days).all() or np.ptp(local - days) > np.timedelta64(2, "h"):
        return None
    ticks = np.busday_count(_MONDAY, days)
    if not ((np.diff(ticks) == 1) & (np.diff(days) > _DAY)).any():
        return None
    return Clock(ticks, lambda ticks: np.busday_offset(_MONDAY, ticks) + time_of_day)


def _months(local: NDArray[Any]) -> Clock | None:
    """Months, if the rows keep to one week of the month; half months, if to two opposite days."""
    dates, months = pd.DatetimeIndex(local), local.astype("M8[M]").view(np.int64)
    time_of_day = local[0] - local[0].astype("M8[D]")
    days = np.where(dates.is_month_end, 31, dates.day)
    usual = np.unique(days)
    if len(usual) == 2 and 14 <= usual[1] - usual[0] <= 16:
        return Clock(
            2 * months + (days == usual[1]),
            lambda ticks: _on_day(ticks // 2, usual[ticks % 2]) + time_of_day,
        )
    if min(np.ptp(dates.day), np.ptp(dates.days_in_month - dates.day)) >= 7:
        return None
    rules: list[Callable[[NDArray[Any]], NDArray[Any]]] = [
        lambda ticks: _on_day(ticks, np.bincount(days).argmax()),
        lambda ticks: np.busday_offset(_on_day(ticks, 1), 0, roll="forward"),
        lambda ticks: np.busday_offset(_on_day(ticks, 31), 0, roll="backward"),
    ]
    best = max(rules, key=lambda rule: np.count_nonzero(rule(months) == local.astype("M8[D]")))
    return Clock(months, lambda ticks: best(ticks) + time_of_day)


def _on_day(months: NDArray[Any], day: Any) -> NDArray[Any]:
    """That day of each month, or the last day of one that is too short."""
    start, following = (m.view("M8[M]").astype("M8[D]") for m in (months, months + 1))
    days: NDArray[Any] = np.minimum(start + (day - 1) * _DAY, following - _DAY)
    return days
