"""Which pandas indexes hold times, and what those times are."""

import contextlib
import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

_TIME_NAME = re.compile(r"(.*[ _])?(years?|yr)|t|time|timestamp", re.IGNORECASE)
_EARLIEST_YEAR, _LATEST_YEAR = 1500, 2200
_QUARTER = re.compile(r"\d{4}-?Q[1-4]")
_SHORT_DATE = re.compile(r"\d\d?/\d\d?/\d\d")
_DATED = (pd.DatetimeIndex, pd.PeriodIndex, pd.TimedeltaIndex)


def interpretations(index: Any) -> list[Any]:
    """The index as dates, periods, durations or numbers; an empty list if it holds other labels.

    There can be two, since text such as 01/02/2020 may have the day or the month first.
    """
    if isinstance(index, _DATED):
        return [index]
    if isinstance(index, pd.MultiIndex):
        dated = [i for i, level in enumerate(index.levels) if isinstance(level, _DATED[:2])]
        return [index.get_level_values(dated[0])] if dated else []
    if isinstance(index, pd.CategoricalIndex):
        index = pd.Index(np.asarray(index), name=index.name)
    if index.dtype.kind in "iuf":
        return [index] if _are_times(index) else []
    known = index.dropna()
    if known.empty:
        return []
    match known.inferred_type:
        case "string":
            return _parsed(index, known[0].strip())
        case "date" | "datetime" | "datetime64":
            return [_datetimes(index, known[0])]
        case "timedelta" | "timedelta64":
            return [pd.TimedeltaIndex(index)]
        case "period":
            return [pd.PeriodIndex(index)]
    return []


def _are_times(numbers: Any) -> bool:
    """Most numbers in an index only name the rows, and selecting or sorting rows scatters them."""
    if _TIME_NAME.fullmatch(str(numbers.name)):
        return True
    known = numbers.dropna()
    return bool(len(known) and known.min() >= _EARLIEST_YEAR and known.max() <= _LATEST_YEAR)


def _datetimes(index: Any, first: Any, layout: str | None = None) -> Any:
    # The offset from UTC changes with daylight saving, and an index can hold only one zone.
    zone = getattr(pd.to_datetime(first, format=layout), "tz", None)
    return pd.DatetimeIndex(pd.to_datetime(index, format=layout, utc=True)).tz_convert(zone)


def _parsed(index: Any, first: str) -> list[Any]:
    if first.isdigit() and len(first) <= 4:
        numbers = pd.to_numeric(index, errors="coerce")
        return [] if numbers.hasnans else interpretations(numbers)
    layouts = _layouts(first)
    if not layouts and not _QUARTER.fullmatch(first):
        return []
    text, found = index.str.strip(), []
    for layout in layouts or [None]:
        with contextlib.suppress(ValueError):
            dates = _datetimes(text, first, layout) if layout else pd.PeriodIndex(text, freq="Q")
            found.append(dates)
    if not found and not first.isdigit():  # A serial number may look like a date by chance.
        raise ValueError(
            f"y's index starts with the date {first!r}, but not all of it can be read so: set "
            "y.index = pd.to_datetime(y.index, format=...), or pass y.to_numpy() to take the "
            "rows as even steps"
        )
    return found


def _layouts(text: str) -> list[str | None]:
    """The formats in which this text would be a date."""
    if _SHORT_DATE.fullmatch(text):
        return ["%m/%d/%y", "%d/%m/%y"]
    with warnings.catch_warnings(action="ignore"):  # That the other order fits better.
        guesses = [guess_datetime_format(text, dayfirst=order) or "" for order in (False, True)]
    if guesses[0].startswith("%Y-%m"):
        return ["ISO8601"]
    if guesses[0].startswith("%Y"):  # Nobody writes the day between the year and the month.
        del guesses[1]
    return [layout for layout in dict.fromkeys(guesses) if "%Y" in layout and layout != "%Y"]
