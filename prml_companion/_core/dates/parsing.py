"""Which pandas indexes hold times, and what those times are."""

import contextlib
import re
import warnings
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

_TIME_NAME = re.compile(r"(.*[ _])?(years?|yr)|t|time|timestamp|date", re.IGNORECASE)
_COUNTER_NAME = re.compile(r"(second|minute|hour|day|week|month|quarter)s?", re.IGNORECASE)
_EARLIEST_YEAR, _LATEST_YEAR = 1500, 2200
_QUARTER = re.compile(
    r"(?P<year>\d{4})[-:/ ]?Q(?P<quarter>[1-4])|Q(?P<lead>[1-4])[-/ ]?(?P<rest>\d{4})", re.I
)
_WEEK = re.compile(r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d")  # As pandas writes a weekly period.
_MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
# Formats that spreadsheets write and pandas does not guess.
_OTHER_LAYOUTS = (
    *("%m/%d/%y", "%d/%m/%y", "%d-%b-%y", "%m/%d/%y %H:%M", "%d/%m/%y %H:%M"),
    *("%m/%d/%Y %I:%M %p", "%m/%d/%Y %I:%M:%S %p", "%b %Y", "%B %Y", "%b-%Y", "%b-%y", "%m/%Y"),
    *("%Y-%b", "%Y %b", "%Y %B", "%YM%m"),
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
    if index.dtype.kind in "iuf":
        return _numbered(index)
    known = index.dropna()
    if known.empty:
        return []
    match known.inferred_type:
        case "string":
            return _parsed(index, known[0].strip())
        case "integer" | "floating" | "mixed-integer-float":
            return _numbered(pd.to_numeric(index))
        case "date" | "datetime" | "datetime64":
            return [_datetimes(index, known[0])]
        case "timedelta" | "timedelta64":
            return [pd.TimedeltaIndex(index)]
        case "period":
            return [pd.PeriodIndex(index)]
    return []


def _from_levels(levels: list[Any]) -> list[Any]:
    """The dates in one level, or those that a year makes with a quarter, or a month and a day."""
    if dated := [level for level in levels if isinstance(level, _DATED[:2])]:
        return dated[:1]
    for i, years in enumerate(levels):
        if years.dtype.kind in "iuf" and _are_whole(years, _EARLIEST_YEAR, _LATEST_YEAR):
            for finer in levels[i + 1 : i + 2] + levels[:i][-1:]:
                if (periods := _periods(years, finer, levels[i + 2 :])) is not None:
                    return [periods]
    varying = [level for level in levels if level.nunique() > 1]
    return interpretations(varying[0]) if len(varying) == 1 else []


def _periods(years: Any, finer: Any, later: list[Any]) -> Any:
    """Quarters, months or days, if the levels beside the years count them."""
    # Grouping by two fields of the same dates gives both levels the same name.
    name = "" if finer.name in (None, years.name) else str(finer.name).lower()
    if finer.inferred_type in ("string", "categorical"):
        numbers = {month: number for number, month in enumerate(_MONTH_NAMES, start=1)}
        finer, name = finer.astype(str).str[:3].str.lower().map(numbers), "month"
    if finer.dtype.kind not in "iuf" or not _are_whole(finer, 1, 12):
        return None
    years, finer = years.to_numpy(int), finer.to_numpy(int)
    if name in ("quarter", "qtr", "") and finer.max() <= 4 and not later:
        return pd.PeriodIndex.from_ordinals(4 * (years - 1970) + finer - 1, freq="Q")
    if name not in ("month", ""):
        return None
    months = pd.PeriodIndex.from_ordinals(12 * (years - 1970) + finer - 1, freq="M")
    if not later:
        return months
    if len(later) == 1 and later[0].dtype.kind in "iuf" and _are_whole(later[0], 1, 31):
        return months.asfreq("D", how="start") + (later[0].to_numpy(int) - 1)
    return None


def _are_whole(numbers: Any, least: int, most: int) -> bool:
    return bool(numbers.isin(range(least, most + 1)).all())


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
    name = str(numbers.name)
    # A day of the month, say, starts again, and then does not tell the time.
    counts_time = _COUNTER_NAME.fullmatch(name) and numbers.is_monotonic_increasing
    return [numbers] if start_with_years(1) or _TIME_NAME.fullmatch(name) or counts_time else []


def _datetimes(index: Any, first: Any, layout: str | None = None) -> Any:
    # The offset from UTC changes with daylight saving, and an index can hold only one zone.
    zone = getattr(pd.to_datetime(first, format=layout), "tz", None)
    return pd.DatetimeIndex(pd.to_datetime(index, format=layout, utc=True)).tz_convert(zone)


def _parsed(index: Any, first: str) -> list[Any]:
    if first.isdigit() and len(first) <= len("yyyymmdd"):
        numbers = pd.to_numeric(index, errors="coerce")
        return [] if numbers.hasnans else interpretations(numbers)
    if week := _WEEK.fullmatch(first):
        return _parsed(index.str.split("/").str[0], week[1])
    layouts = _layouts(first)
    text, found = index.str.strip(), []
    if _QUARTER.fullmatch(first):
        text = text.str.replace(_QUARTER, r"\g<year>\g<rest>Q\g<quarter>\g<lead>", regex=True)
    elif not layouts:
        return []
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
