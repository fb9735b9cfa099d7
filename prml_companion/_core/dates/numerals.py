"""Numbers in an index, which may count time, spell out a date, or only name the rows."""

import contextlib
import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

AS_THEY_STAND = "pass y.to_numpy() to take the rows as even steps"
EARLIEST_YEAR, LATEST_YEAR = 1500, 2200

# The finest comes first, so that day_of_week counts days.
_UNITS = {
    "second": "(milli|micro|nano)?sec(ond)?|ms|millis",
    "minute": "minute|mins",
    "hour": "hour|hr",
    "day": "day|do[wy]",
    "week": "week|wk|ww",
    "month": "month",
    "quarter": "quarter|qtr",
    "year": "year|yr",
}
_TIME_NAME = re.compile(
    r"\b((date|unix)?time(stamp|step)?s?|dates?|epoch|elapsed|hhmm(ss)?)\b|^ts?( ([mun]?s|h|min))?$"
)
_ROW_NAME = re.compile(r"\b(none|unnamed|index|id|row)\b")
_PER_YEAR = {"quarter": 4, "month": 12, "week": 52, "day": 365}
# The lengths of the cycles in which each unit is numbered.
_CYCLES = {
    "second": [[60]],
    "minute": [[60]],
    "hour": [[24]],
    "day": [[5], [7], [28, 29, 30, 31], [365, 366]],
    "week": [[52, 53]],
    "month": [[12]],
    "quarter": [[4]],
}
# By the number of digits after the year.
_PARTS_OF_A_YEAR = {1: ["quarter"], 2: ["month", "week"], 3: ["day"]}
_LAYOUTS = {4: "%Y%m%d", 6: "%Y%m%d%H", 8: "%Y%m%d%H%M", 10: "%Y%m%d%H%M%S"}


def unit_named(name: object) -> str | None:
    """The unit of time in a name such as ``Week``, ``day_of_year`` or ``yearmonth``."""
    words = _words(name)
    for unit, spelling in _UNITS.items():
        if re.search(rf"\b(year|yyyy|iso|epi|week)?({spelling})s?(of\w+|num\w*)?\b", words):
            return unit
    return None


def _words(name: object) -> str:
    return " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(name))).lower()


def are_whole(numbers: Any, least: int, most: int) -> bool:
    """Whether all are whole numbers in this range."""
    return numbers.dtype.kind in "iuf" and bool(numbers.isin(range(least, most + 1)).all())


def from_numbers(numbers: Any) -> list[Any]:
    """Most numbers in an index only name the rows, and selecting or sorting rows scatters them."""
    known = numbers.dropna()
    if known.empty:
        return []
    low, high = float(known.min()), float(known.max())
    unit = unit_named(numbers.name)
    for digits in 0, *_PARTS_OF_A_YEAR, *_LAYOUTS:
        earliest = EARLIEST_YEAR if digits < 6 else 1900  # Unix times now start with 17 or 18.
        if earliest * 10**digits <= low and high < (LATEST_YEAR + 1) * 10**digits:
            if not digits:
                return [numbers]
            if (dates := _decoded(numbers, digits, unit)) is not None:
                return dates
    if unit is None and not _TIME_NAME.search(_words(numbers.name)):
        return []
    return [] if unit in _CYCLES and _goes_round(numbers, unit) else [numbers]


def _decoded(numbers: Any, digits: int, unit: str | None) -> list[Any] | None:
    """The dates that a year and this many more digits spell; ``None`` if they spell none."""
    if numbers.hasnans or (numbers.to_numpy() % 1).any():
        return None
    codes = numbers.astype(np.int64)
    if digits in _PARTS_OF_A_YEAR:
        if unit in ("second", "minute", "hour"):
            return None
        years, parts = np.divmod(codes.to_numpy(), 10**digits)
        return from_parts(years, parts, unit, _PARTS_OF_A_YEAR[digits])
    with contextlib.suppress(ValueError):
        if are_whole(codes // 10 ** (digits - 2) % 100, 1, 12):
            return [pd.to_datetime(codes.astype(str), format=_LAYOUTS[digits])]
    return None


def from_parts(
    years: NDArray[Any], parts: NDArray[Any], unit: str | None, likely: list[str]
) -> list[Any] | None:
    """Numbered parts of years as periods; ``None`` if the numbers do not fit.

    They count ``unit``, or if that is no part of a year, the first of ``likely`` that fits.
    """
    named = unit in _PER_YEAR
    for part in [str(unit)] if named else likely:
        most = _PER_YEAR[part]
        if parts.min() < (part != "week") or parts.max() > most + (part in ("week", "day")):
            continue
        step = np.diff(np.unique(parts)).min(initial=most)
        # Round numbers, such as 200000, 200050 and 200100, would pass for weeks or days.
        if not named and most > 12 and (step > 2 or (parts.min() == 0 and not np.ptp(years))):
            continue
        if not named and np.ptp(years) and parts.max() + step <= most:
            raise _doubt(
                f"numbers the parts of each year up to {parts.max()}, which may not be {part}s"
            )
        if part == "week":
            return _weeks(years, parts)
        if part == "day":
            return [pd.PeriodIndex.from_ordinals(_new_year(years) + parts - 1, freq="D")]
        ordinals = most * (years - 1970) + parts - 1
        return [pd.PeriodIndex.from_ordinals(ordinals, freq=part[0].upper())]
    return None


def _new_year(years: NDArray[Any]) -> Any:
    return (years - 1970).astype("M8[Y]").astype("M8[D]").view(np.int64)


def _weeks(years: NDArray[Any], weeks: NDArray[Any]) -> list[Any]:
    """ISO weeks. Other calendars start at 0, or differ in which years have a week 53."""

    def first_week(years: NDArray[Any]) -> Any:  # That of 4 January, as pandas counts.
        return (_new_year(years) + 13) // 7

    ordinals = first_week(years) + weeks - 1
    if weeks.min() == 0 or (ordinals >= first_week(years + 1)).any():
        turns = (np.diff(years) == 1) & (weeks[:-1] >= 52) & (weeks[1:] <= 1)
        if not (turns | (np.diff(years) == 0) & (np.diff(weeks) == 1)).all():
            raise _doubt(
                "has weeks that are not consecutive, and not numbered as in the ISO calendar"
            )
        return []
    ended = np.arange(years.min(), years.max())
    long = ended[first_week(ended + 1) - first_week(ended) == 53]
    doubtful = np.setdiff1d(long, years[weeks == 53])
    if doubtful.size and np.diff(np.unique(ordinals)).min() == 1:
        raise _doubt(f"has no week 53 in {doubtful[0]}, which is a gap in some calendars only")
    return [pd.PeriodIndex.from_ordinals(ordinals, freq="W")]


def _goes_round(numbers: Any, unit: str) -> bool:
    """Whether hours of the day, say, start again with none left out. They give no dates."""
    values = numbers.to_numpy(float, na_value=np.nan)
    moves = np.diff(values)
    forward, back = moves[moves > 0], moves[moves < 0]
    if not back.size or back.size > forward.size or forward.size + back.size < moves.size:
        return False
    for lengths in _CYCLES[unit]:
        fits = values.max() <= max(lengths) and np.ptp(values) < max(lengths)
        if fits and np.ptp(forward) == 0 and np.isin(forward[0] - back, lengths).all():
            return True
    row = (moves < 0).argmax()
    raise _doubt(
        f"has {unit}s that go back from {numbers[row]} to {numbers[row + 1]}, and are either out "
        "of order (then sort them) or start again with some left out"
    )


def require_plain_count(numbers: Any) -> None:
    """Refuse increasing numbers whose jumps may come from how they are written."""
    values = numbers.to_numpy(float)
    if not np.isfinite(values).all() or np.abs(values).max() > 1e15:
        return
    scale = next((s for s in (1, 10, 100) if np.array_equal(np.rint(values * s) / s, values)), 0)
    if not scale or (scale == 1 and unit_named(numbers.name) == "year" and values[-1] < 10**4):
        return
    whole = np.rint(values * scale).astype(np.int64)
    jumps = np.diff(whole) > 1.5 * np.diff(whole).min()
    # Quarters or weekdays; minutes, months, weeks or days of a month; days of a year.
    for base, least, most, smallest in (10, 1, 7, 100), (100, 0, 59, 0), (1000, 1, 366, 1000):
        leading, last = np.divmod(whole, base)
        carries = np.diff(leading) > 0
        fits = whole[0] >= smallest and least <= last.min() and last.max() <= most
        if fits and carries.any() and jumps[carries].all():
            row = carries.argmax()
            raise _doubt(
                f"jumps from {numbers[row]} to {numbers[row + 1]}, as a code such as HHMM or YYMM "
                "does with no row left out"
            )


def require_true_gaps(numbers: Any, positions: NDArray[Any]) -> None:
    """Refuse numbers, lying on these steps, whose gaps may not be missing rows."""
    unused = np.setdiff1d(np.arange(7), positions % 7)
    if positions[-1] >= 14 and len(unused) == 2 and unused[1] - unused[0] in (1, 6):
        raise _doubt("skips two steps in every seven, which may be weekends")
    words = _words(numbers.name)
    is_time = unit_named(numbers.name) or _TIME_NAME.search(words)
    if _ROW_NAME.search(words) and not is_time and not any(numbers % 1):
        raise ValueError(
            "y's index skips some numbers, which may be years or only row numbers: pass "
            f'y.rename_axis("year") to have the gaps filled, or {AS_THEY_STAND}'
        )


def _doubt(fault: str) -> ValueError:
    return ValueError(
        f"y's index {fault}. Either index y by dates or durations (pd.to_datetime, "
        f"pd.to_timedelta) to have any gaps filled; or {AS_THEY_STAND}"
    )
