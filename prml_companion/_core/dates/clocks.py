"""Ways of counting time. Months or business days are even on one clock, though not in seconds."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_DAY = np.timedelta64(1, "D")
_HOUR = np.timedelta64(1, "h")
_MONDAY = np.datetime64("1970-01-05")
# One zone for each common timetable of daylight saving. Europe changes all at once.
_ZONES = (
    *("UTC", "Europe/London", "America/New_York", "America/Chicago", "America/Denver"),
    *("America/Los_Angeles", "Australia/Sydney", "Pacific/Auckland", "America/Santiago"),
)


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
    if np.diff(local).min() <= _HOUR:
        return
    zone = _home_zone(times, local)
    if zone:
        local = _local_times(times, zone)
    for calendar in _half_months, _months, _weeks, _business_days, _wall_time:
        if clock := calendar(local):
            yield Clock(clock.ticks, partial(_in_form_of, times, zone, clock))


def _local_times(times: Any, zone: str) -> Any:
    aware = times if times.tz else times.tz_localize("UTC")
    return aware.tz_convert(zone).tz_localize(None).to_numpy()


def _common_step(local: NDArray[Any]) -> Any:
    gaps = np.diff(local)
    return np.gcd.reduce(gaps.view(np.int64)).astype(gaps.dtype)


def _home_zone(times: Any, local: NDArray[Any]) -> str | None:
    """Another zone in which the rows keep their time of day, if here it shifts by an hour."""
    if (step := _common_step(local)) < np.timedelta64(1, "m") or _HOUR % step:
        return None
    merits = {}
    for zone in _ZONES:
        with contextlib.suppress(KeyError):  # The system may have no table of zones.
            there = _local_times(times, zone)
            if np.diff(there).min() > _HOUR and (step := _common_step(there)) > _HOUR:
                merits[zone] = step, there[0] == there[0].astype("M8[D]")  # Best at midnight.
    return max(merits, key=merits.__getitem__, default=None)


def _in_form_of(times: Any, zone: str | None, clock: Clock, ticks: NDArray[Any]) -> Any:
    """The clock's local times, as periods or in a zone if ``times`` are."""
    local = pd.DatetimeIndex(clock.times(ticks))
    if isinstance(times, pd.PeriodIndex):
        return local.to_period(times.freq)
    summer = np.ones(len(local), bool)
    placed = local.tz_localize(zone or times.tz, ambiguous=summer, nonexistent="shift_forward")
    return placed.tz_convert(times.tz) if zone else placed


def _wall_time(local: NDArray[Any]) -> Clock:
    """Local time, in which a day is a day whatever daylight saving does."""
    return Clock(local.view(np.int64), lambda ticks: ticks.view(local.dtype))


def _business_days(local: NDArray[Any]) -> Clock | None:
    """Weekdays, if the rows come at one time of day and somewhere go from Friday to Monday."""
    # In another zone the week may start a day sooner or later. One weekend is too little proof.
    for shift, weekends in (0, 1), (-1, 2), (1, 2):
        time_of_day = _time_of_day(local) + shift * _DAY
        days = (local - time_of_day + 12 * _HOUR).astype("M8[D]")
        if np.is_busday(days).all() and np.ptp(local - days) <= 2 * _HOUR:
            ticks = np.busday_count(_MONDAY, days)
            if np.count_nonzero((np.diff(ticks) == 1) & (np.diff(days) > _DAY)) >= weekends:
                break
    else:
        return None
    return Clock(ticks, lambda ticks: np.busday_offset(_MONDAY, ticks) + time_of_day)


def _time_of_day(local: NDArray[Any]) -> Any:
    return local[0] - local[0].astype("M8[D]")


def _weeks(local: NDArray[Any]) -> Clock | None:
    """Weeks, if most rows keep to one weekday. A holiday may move the others."""
    days = (local.astype("M8[D]") - _MONDAY).view(np.int64)
    counts = np.bincount(days % 7)
    if 3 * counts.max() < 2 * len(days):
        return None
    usual = counts.argmax()
    # A working day stays in its week, but a Sunday may move to Monday, and a Monday to Sunday.
    calendar, nearest = days // 7, (days - usual + 3) // 7
    ticks = calendar if (days % 7 < 5).all() else nearest
    return Clock(ticks, lambda ticks: _MONDAY + (7 * ticks + usual) * _DAY + _time_of_day(local))


def _days_of_month(local: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The month of each row, its day with 31 for the last, and the days that remain."""
    months, days = local.astype("M8[M]"), local.astype("M8[D]")
    remaining = (_on_day(months.view(np.int64), 31) - days).view(np.int64)
    day = (days - months.astype("M8[D]")).view(np.int64) + 1
    return months.view(np.int64), np.where(remaining, day, 31), remaining


def _half_months(local: NDArray[Any]) -> Clock | None:
    """Half months, if the rows keep to two opposite days of the month."""
    if np.diff(local).min() < 12 * _DAY:
        return None
    months, days, _ = _days_of_month(local)
    usual = np.unique(days)
    if len(usual) != 2 or not 14 <= usual[1] - usual[0] <= 16:
        return None
    return Clock(
        2 * months + (days == usual[1]),
        lambda ticks: _on_day(ticks // 2, usual[ticks % 2]) + _time_of_day(local),
    )


def _months(local: NDArray[Any]) -> Clock | None:
    """Months, if the rows keep to one week of the month. The first or last may be a part month."""
    short = np.diff(local) < 28 * _DAY
    if short[1:-1].all() and len(local) > 4:
        return None
    months, days, remaining = _days_of_month(local)
    whole = slice(int(short[0]), len(local) - int(short[-1])) if len(local) > 3 else slice(None)
    if min(np.ptp(pd.DatetimeIndex(local[whole]).day), np.ptp(remaining[whole])) >= 7:
        return None
    rules: list[Callable[[NDArray[Any]], NDArray[Any]]] = [
        lambda ticks: _on_day(ticks, np.bincount(days).argmax()),
        lambda ticks: np.busday_offset(_on_day(ticks, 1), 0, roll="forward"),
        lambda ticks: np.busday_offset(_on_day(ticks, 31), 0, roll="backward"),
        lambda ticks: _on_day(ticks, 31) - np.bincount(remaining).argmax() * _DAY,
    ]
    best = max(rules, key=lambda rule: np.count_nonzero(rule(months) == local.astype("M8[D]")))
    return Clock(months, lambda ticks: best(ticks) + _time_of_day(local))


def _on_day(months: NDArray[Any], day: Any) -> NDArray[Any]:
    """That day of each month, or the last day of one that is too short."""
    start, following = (m.view("M8[M]").astype("M8[D]") for m in (months, months + 1))
    days: NDArray[Any] = np.minimum(start + (day - 1) * _DAY, following - _DAY)
    return days
