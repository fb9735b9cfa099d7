"""Which pandas indexes hold times, and what those times are."""

import contextlib
import re
import warnings
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

_TIME_NAME = re.compile(r"(.*[ _])?(years?|yr)|t|time|timestamp", re.IGNORECASE)
_EARLIEST_YEAR, _LATEST_YEAR = 1500, 2200
_QUARTER = re.compile(r"\d{4}-?Q[1-4]")
# Formats that spreadsheets write and pandas does not guess.
_OTHER_LAYOUTS = (
    *("%m/%d/%y", "%d/%m/%y", "%d-%b-%y", "%m/%d/%y %H:%M", "%d/%m/%y %H:%M"),
    *("%m/%d/%Y %I:%M %p", "%m/%d/%Y %I:%M:%S %p", "%b %Y", "%B %Y", "%b-%Y", "%b-%y", "%m/%Y"),
)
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
        return _numbered(index)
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


def _numbered(numbers: Any) -> list[Any]:
    """Most numbers in an index only name the rows, and selecting or sorting rows scatters them."""
    known = numbers.dropna()
    if known.empty:
        return []
    low, high = float(known.min()), float(known.max())

    def start_with_years(unit: int) -> bool:
        return _EARLIEST_YEAR * unit <= low and high < (_LATEST_YEAR + 1) * unit

    for unit, layout in (100, "%Y%m"), (10000, "%Y%m%d"):
        if numbers.dtype.kind != "f" and start_with_years(unit):
            with contextlib.suppress(ValueError):
                return [pd.to_datetime(numbers.astype(str), format=layout)]
    return [numbers] if start_with_years(1) or _TIME_NAME.fullmatch(str(numbers.name)) else []


def _datetimes(index: Any, first: Any, layout: str | None = None) -> Any:
    # The offset from UTC changes with daylight saving, and an index can hold only one zone.
    zone = getattr(pd.to_datetime(first, format=layout), "tz", None)
    return pd.DatetimeIndex(pd.to_datetime(index, format=layout, utc=True)).tz_convert(zone)


def _parsed(index: Any, first: str) -> list[Any]:
    if first.isdigit() and len(first) <= len("yyyymmdd"):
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
