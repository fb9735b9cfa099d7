"""Which pandas indexes hold times, and what those times are."""

import contextlib
import re
import warnings
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from .numerals import (
    AS_THEY_STAND,
    EARLIEST_YEAR,
    LATEST_YEAR,
    are_whole,
    from_numbers,
    from_parts,
    unit_named,
)

_QUARTER = re.compile(
    r"(?P<year>\d{4})[-:/ ]?Q(?P<quarter>[1-4])|Q(?P<lead>[1-4])[-/ ]?(?P<rest>\d{4})", re.I
)
_WEEK = re.compile(r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d")  # As pandas writes a weekly period.
_NUMBERED_WEEK = r"(?i)^(\d{4})[-_/ ]?W(?:k|eek)?[- ]?(\d\d?)$"
_TIME_OF_DAY = r"(?i)^(\d{1,3}):([0-5]\d)(?::([0-5]\d))?(\.\d+)? ?([ap]m)?$"
_DURATION = re.compile(r"-?\d+ days?\b.*")
_MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
# Formats that spreadsheets write and pandas does not guess.
_OTHER_LAYOUTS = (
    *("%m/%d/%y", "%d/%m/%y", "%d-%b-%y", "%m/%d/%y %H:%M", "%d/%m/%y %H:%M"),
    *("%m/%d/%Y %I:%M %p", "%m/%d/%Y %I:%M:%S %p", "%b %Y", "%B %Y", "%b-%Y", "%b-%y", "%m/%Y"),
    *("%Y-%b", "%Y %b", "%Y %B", "%YM%m", "%G-W%V-%u"),
)
_DATED = (pd.DatetimeIndex, pd.PeriodIndex, pd.TimedeltaIndex)


def interpretations(index: Any) -> list[Any]:
    """The index as dates, periods, durations or numbers; an empty list if it holds other labels.

    There can be two, since text such as 01/02/2020 may have the day or the month first.
    """
    if isinstance(index, _DATED):
        return [index]
    if isinstance(index, pd.MultiIndex):
        return _from_levels([index.get_level_values(i) for i in range(index.nlevels)])
    if isinstance(index, pd.CategoricalIndex):
        index = pd.Index(np.asarray(index), name=index.name)
    if isinstance(index, pd.IntervalIndex):
        return interpretations(index.left.rename(index.name))
    if index.dtype.kind in "iuf":
        return from_numbers(index)
    known = index.dropna()
    if known.empty:
        return []
    match known.inferred_type:
        case "string":
            return _parsed(index, known[0].strip())
        case "integer" | "floating" | "mixed-integer-float":
            return from_numbers(pd.to_numeric(index))
        case "date" | "datetime" | "datetime64":
            return [_datetimes(index, known[0])]
        case "time":
            return [
                _times_of_day(index.map(lambda time: f"{time:%H:%M:%S.%f}", na_action="ignore"))
            ]
        case "timedelta" | "timedelta64":
            return [pd.TimedeltaIndex(index)]
        case "period":
            return [pd.PeriodIndex(index)]
    return []


def _from_levels(levels: list[Any]) -> list[Any]:
    """The dates in one level, or those that a year makes with its parts."""
    if dated := [level for level in levels if isinstance(level, _DATED[:2])]:
        return dated[:1]
    for i, years in enumerate(levels):
        if are_whole(years, EARLIEST_YEAR, LATEST_YEAR):
            for finer in levels[i + 1 : i + 2] + levels[:i][-1:]:
                if (periods := _periods(years, finer, levels[i + 2 :])) is not None:
                    return periods
    varying = [level for level in levels if level.nunique() > 1]
    # In (day, hour), say, the hours show whether rows are left out.
    if len(varying) == 1 or (varying and unit_named(varying[-1].name)):
        return interpretations(varying[-1])
    return []


def _periods(years: Any, finer: Any, later: list[Any]) -> list[Any] | None:
    """Quarters, months, weeks or days, if the levels beside the years count them."""
    # Grouping by two fields of the same dates gives both levels the same name.
    unnamed = finer.name in (None, years.name)
    unit = None if unnamed else unit_named(finer.name)
    if finer.inferred_type in ("string", "categorical"):
        finer, unit = _part_numbers(finer.astype(str).str.lower(), unit)
    if not are_whole(finer, 0, 366) or not (unit or unnamed):
        return None
    if later:
        if unit not in ("month", None) or len(later) > 1 or not are_whole(later[0], 1, 31):
            return None
        months = from_parts(years.to_numpy(int), finer.to_numpy(int), "month", [])
        return months and [months[0].asfreq("D", how="start") + (later[0].to_numpy(int) - 1)]
    likely = [] if unit else ["quarter", "month", "week", "day"]
    return from_parts(years.to_numpy(int), finer.to_numpy(int), unit, likely)


def _part_numbers(text: Any, unit: str | None) -> tuple[Any, str | None]:
    """The numbers and the unit of text such as q1, w05 or jan; NaN for other text."""
    for letter, part in ("", unit), ("q", "quarter"), ("m", "month"), ("w", "week"):
        if text.str.fullmatch(rf"{letter}\d+").all():
            return text.str[len(letter) :].astype(int), part
    return text.str[:3].map({name: i for i, name in enumerate(_MONTH_NAMES, start=1)}), "month"


def _times_of_day(text: Any) -> Any:
    """The time since the first midnight. To go back by half a day or more is to pass another."""
    fields = text.str.extract(_TIME_OF_DAY)
    if (fields[0].isna().to_numpy() != text.isna()).any():
        raise _unreadable(text.dropna()[0])
    hours, minutes, seconds, fraction = (fields[i].astype(float) for i in range(4))
    hours = hours.where(fields[4].isna(), hours % 12 + 12 * fields[4].isin(["pm", "PM"]))
    seconds = 3600 * hours + 60 * minutes + seconds.fillna(0) + fraction.fillna(0)
    seconds += 86400 * (seconds.diff() <= -43200).cumsum()
    return pd.TimedeltaIndex(pd.to_timedelta(seconds, unit="s"), name=text.name).round("us")


def _unreadable(first: str) -> ValueError:
    return ValueError(
        f"y's index starts with the date {first!r}, but not all of it can be read so: set "
        f"y.index = pd.to_datetime(y.index, format=...), or {AS_THEY_STAND}"
    )


def _datetimes(index: Any, first: Any, layout: str | None = None) -> Any:
    # The offset from UTC changes with daylight saving, and an index can hold only one zone.
    zone = getattr(pd.to_datetime(first, format=layout), "tz", None)
    return pd.DatetimeIndex(pd.to_datetime(index, format=layout, utc=True)).tz_convert(zone)


def _parsed(index: Any, first: str) -> list[Any]:
    if first.isdigit() and len(first) <= len("yyyymmddhhmmss"):
        numbers = pd.to_numeric(index, errors="coerce")
        return [] if numbers.hasnans else interpretations(numbers)
    if week := _WEEK.fullmatch(first):
        return _parsed(index.str.split("/").str[0], week[1])
    text, found = index.str.strip(), []
    if re.match(_TIME_OF_DAY, first):
        return [_times_of_day(text)]
    if _DURATION.fullmatch(first):
        with contextlib.suppress(ValueError):
            return [pd.to_timedelta(text)]
    if re.match(_NUMBERED_WEEK, first):
        fields = text.str.extract(_NUMBERED_WEEK).astype(float)
        if not are_whole(fields[1], 0, 53):
            raise _unreadable(first)
        years, weeks = fields.to_numpy(int).T
        return from_parts(years, weeks, "week", []) or []
    layouts = _layouts(first)
    if _QUARTER.fullmatch(first):
        text = text.str.replace(_QUARTER, r"\g<year>\g<rest>Q\g<quarter>\g<lead>", regex=True)
    elif not layouts:
        return []
    for layout in layouts or [None]:
        with contextlib.suppress(ValueError):
            dates = _datetimes(text, first, layout) if layout else pd.PeriodIndex(text, freq="Q")
            found.append(dates)
    if not found and not first.isdigit():  # A serial number may look like a date by chance.
        raise _unreadable(first)
    return found


def _layouts(text: str) -> list[str | None]:
    """The formats in which this text would be a date."""
    if others := [layout for layout in _OTHER_LAYOUTS if _fits(text, layout)]:
        return [*others]
    with warnings.catch_warnings(action="ignore"):  # That the other order fits better.
        guesses = [guess_datetime_format(text, dayfirst=order) or "" for order in (False, True)]
    if guesses[0].startswith("%Y-%m"):
        return ["ISO8601"]
    if guesses[0].startswith("%Y"):  # Nobody writes the day between the year and the month.
        del guesses[1]
    return [layout for layout in dict.fromkeys(guesses) if "%Y" in layout and layout != "%Y"]


def _fits(text: str, layout: str) -> bool:
    with contextlib.suppress(ValueError):
        return bool(datetime.strptime(text, layout))
    return False
