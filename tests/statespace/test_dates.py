"""Dated rows are put on their own steps, or refused with a remedy that works."""

import io
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from pandas.tseries.holiday import USFederalHolidayCalendar
from statsmodels import datasets

import prml_companion as pc
from prml_companion import plotting

TREND = pc.local_linear_trend(1, 0.1, 0.01)
ROWS = 60
LEFT_OUT = [3, 17, 18, 19, 20, 21, 22, 23, 41]


def dates(freq, start="2019-10-07", **options):
    return pd.date_range(start, periods=ROWS, freq=freq, **options)


def line(index):
    return pd.Series(np.arange(len(index), dtype=float), index)


def through_csv(y, **options):
    return pd.read_csv(io.StringIO(y.to_csv(**options)), index_col=0).iloc[:, 0]


def iso_levels(index, *names):
    return pd.MultiIndex.from_frame(index.isocalendar()[list(names)])


FREQUENCIES = "ns 100ms s 15min h D 3D B W-WED 2W 4W SMS SME MS ME BMS BME 2MS QS QE-NOV BQE YS YE"
EVEN = {freq: dates(freq) for freq in FREQUENCIES.split()} | {
    "five centuries": dates("10YS", "1600", unit="s"),
    "three centuries in nanoseconds": dates("6YS", "1700", unit="ns"),
    "milliseconds": dates("D", unit="ms"),
    "mid-month": dates("MS") + pd.Timedelta(days=14, hours=12),
    "the 30th": dates("ME").map(lambda end: end.replace(day=min(end.day, 30))),
    "1st and 16th": dates(pd.offsets.SemiMonthBegin(day_of_month=16)),
    "closing time": dates("B", "2020-02-03 16:00", tz="America/New_York"),
    "days in spring": dates("D", "2020-03-10", tz="Europe/Paris"),
    "days in autumn": dates("D", "2020-10-05", tz="Europe/Paris"),
    "hours in spring": dates("h", "2020-03-28 08:00", tz="Europe/Paris"),
    "hours in autumn": dates("h", "2020-10-24 23:00", tz="Europe/Paris"),  # Row 3 is a 2 a.m.
    "six local hours": dates("6h", "2020-03-24").tz_localize("Europe/Paris"),
    "local months": dates("MS", tz="Australia/Sydney"),
    "monthly periods": pd.period_range("1200-01", periods=ROWS, freq="M"),
    "quarterly periods": pd.period_range("1959Q1", periods=ROWS, freq="Q"),
    "six-hour periods": pd.period_range("2020", periods=ROWS, freq="6h"),
    "weekdays as periods": dates("B").to_period("D"),
    "durations": pd.timedelta_range(0, periods=ROWS, freq="250ms"),
    "years": pd.Index(np.arange(622, 622 + ROWS), name="Year"),
    "censuses": pd.Index(np.arange(1600.0, 1600 + 10 * ROWS, 10), name="census"),
    "seconds": pd.Index(np.arange(ROWS) / 4, name="time"),
}
each_calendar = pytest.mark.parametrize("index", EVEN.values(), ids=EVEN)


def unstated(index):
    """The index as it comes from a file, with no ``freq``."""
    return index[np.r_[1, 0, 2 : len(index)]].sort_values()


@each_calendar
def test_even_dates_are_left_alone(index):
    for given in index, unstated(index), unstated(index)[:2], index[:1]:
        result = TREND.filter(line(given))
        assert result.index.identical(given)
        assert_array_equal(result.y[:, 0], line(given))


@each_calendar
def test_rows_left_out_become_gaps(index):
    result = TREND.smooth(line(index).drop(index[LEFT_OUT]))
    pd.testing.assert_index_equal(result.index, unstated(index), exact="equiv")
    assert_array_equal(np.flatnonzero(np.isnan(result.y)), LEFT_OUT)
    assert_allclose(result.smoothed.mean, np.c_[np.arange(ROWS), np.ones(ROWS)], atol=1e-9)


@each_calendar
def test_rows_left_out_at_random(index):
    for seed in range(10):
        kept = np.random.default_rng(seed).random(ROWS) > 0.2
        kept[[0, -1]] = True
        assert_array_equal(~np.isnan(TREND.filter(line(index)[kept]).y[:, 0]), kept)


@pytest.mark.parametrize("name", [name for name in EVEN if name != "monthly periods"])
def test_a_plotted_forecast_carries_on_from_filled_dates(name):
    index, ax = EVEN[name], Figure().subplots()
    result = TREND.smooth(line(index[:-4]).drop(index[LEFT_OUT]))
    plotting.plot_states(result, ax=ax)
    plotting.plot_forecast(result, 4, ax=ax)
    _, smoothed, forecast = (drawn.get_xydata() for drawn in ax.lines)
    times = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    times = times.total_seconds() if isinstance(index, pd.TimedeltaIndex) else times
    (expected,) = Figure().subplots().plot(times, np.arange(ROWS))
    assert_allclose(np.r_[smoothed, forecast], expected.get_xydata(), rtol=1e-13, atol=1e-9)


WRITTEN = {
    "date objects": ("B", lambda y: y.set_axis(y.index.date)),
    "datetime objects": ("days in spring", lambda y: y.set_axis(y.index.astype(object))),
    "categories": ("W-WED", lambda y: y.set_axis(pd.CategoricalIndex(y.index))),
    "one of a panel": ("D", lambda y: pd.concat({"north": y})),
    "ISO days": ("D", through_csv),
    "ISO months": ("MS", lambda y: through_csv(y, date_format="%Y-%m")),
    "ISO with offsets": ("hours in autumn", through_csv),
    "ISO days with offsets": ("days in spring", through_csv),
    "ISO weekdays with offsets": ("closing time", through_csv),
    "quarters": ("quarterly periods", through_csv),
    "years": ("years", lambda y: y.rename(str)),
    "day first": ("MS", lambda y: through_csv(y, date_format="%d/%m/%Y")),
    "month first": ("MS", lambda y: through_csv(y, date_format="%m/%d/%Y")),
    "short years": ("D", lambda y: through_csv(y, date_format="%m/%d/%y")),
    "a spreadsheet's days": ("B", lambda y: through_csv(y, date_format="%d-%b-%y")),
    "a spreadsheet's months": ("MS", lambda y: through_csv(y, date_format="%b %Y")),
    "twelve-hour clock": ("h", lambda y: through_csv(y, date_format="%m/%d/%Y %I:%M %p")),
    "days as numbers": ("D", lambda y: through_csv(y, date_format="%Y%m%d")),
    "months as numbers": ("MS", lambda y: through_csv(y, date_format="%Y%m")),
    "quarters first": ("quarterly periods", lambda y: y.set_axis(y.index.strftime("Q%q %Y"))),
    "Stata's quarters": ("quarterly periods", lambda y: y.set_axis(y.index.strftime("%Yq%q"))),
    "Eurostat's months": ("MS", lambda y: through_csv(y, date_format="%YM%m")),
    "year, then month name": ("MS", lambda y: through_csv(y, date_format="%Y-%b")),
    "weekly periods": ("W-WED", lambda y: through_csv(y.to_period("W"))),
    "years as objects": ("years", lambda y: y.set_axis(y.index.astype(object))),
    "counted weeks": ("years", lambda y: y.rename_axis("week")),
    "years of a panel": ("years", lambda y: pd.concat({"north": y})),
    "grouped by month": ("MS", lambda y: y.groupby([y.index.year, y.index.month]).mean()),
    "grouped by quarter": ("QS", lambda y: y.groupby([y.index.year, y.index.quarter]).mean()),
    "grouped by day": ("D", lambda y: y.groupby([y.index.year, y.index.month, y.index.day]).mean()),
    "ISO weeks": ("W-WED", lambda y: through_csv(y, date_format="%G-W%V")),
    "ISO weeks and days": ("D", lambda y: through_csv(y, date_format="%G-W%V-%u")),
    "weeks as numbers": ("W-WED", lambda y: through_csv(y, date_format="%G%V")),
    "named weeks": ("W-WED", lambda y: through_csv(y, date_format="%G%V").rename_axis("week")),
    "months as floats": ("MS", lambda y: through_csv(y, date_format="%Y%m.0").rename_axis("date")),
    "days of the year": ("D", lambda y: through_csv(y, date_format="%Y%j").rename_axis("day")),
    "hours as numbers": ("h", lambda y: through_csv(y, date_format="%Y%m%d%H").rename_axis("time")),
    "minutes as numbers": ("15min", lambda y: through_csv(y, date_format="%Y%m%d%H%M")),
    "quarters as numbers": ("QS", lambda y: y.set_axis(10 * y.index.year + y.index.quarter)),
    "quarters in two digits": (
        "QS",
        lambda y: y.set_axis(100 * y.index.year + y.index.quarter).rename_axis("quarter"),
    ),
    "grouped by week": ("W-WED", lambda y: y.set_axis(iso_levels(y.index, "year", "week"))),
    "grouped by Q1": (
        "QS",
        lambda y: y.groupby([y.index.year, "Q" + y.index.quarter.astype(str)]).mean(),
    ),
    "times of day": ("s", lambda y: through_csv(y, date_format="%H:%M:%S")),
    "past midnight": ("h", lambda y: through_csv(y, date_format="%H:%M")),
    "a.m. and p.m.": ("15min", lambda y: through_csv(y, date_format="%I:%M %p")),
    "time objects": ("100ms", lambda y: y.set_axis(y.index.time)),
    "durations": ("durations", through_csv),
    "intervals": (
        "D",
        lambda y: y.set_axis(pd.IntervalIndex.from_arrays(y.index, y.index + pd.Timedelta("1D"))),
    ),
    "month names": ("D", lambda y: through_csv(y, date_format="%d %b %Y")),
}


@pytest.mark.parametrize(("name", "write"), WRITTEN.values(), ids=WRITTEN)
def test_dates_in_other_forms(name, write):
    full = line(EVEN[name])
    assert TREND.filter(write(full)).index.equals(write(full).index)
    gapped = TREND.filter(write(full.drop(full.index[LEFT_OUT])))
    assert_array_equal(np.flatnonzero(np.isnan(gapped.y)), LEFT_OUT)
    for result in gapped, TREND.filter(write(full)):
        past, future = plotting.plot_forecast(result, 2, ax=Figure().subplots()).lines
        states = plotting.plot_states(result, ax=Figure().subplots()).lines[0]
        assert_array_equal(states.get_xydata(), past.get_xydata())
        assert past.get_xydata()[-1, 0] < future.get_xydata()[0, 0]


def test_holidays_are_gaps_unless_the_index_has_their_calendar():
    trading = dates(pd.offsets.CustomBusinessDay(calendar=USFederalHolidayCalendar()))
    assert TREND.filter(line(trading)).index.equals(trading)
    weekdays = pd.bdate_range(trading[0], trading[-1])
    assert len(weekdays) > ROWS
    assert TREND.filter(line(unstated(trading))).index.equals(weekdays)


def test_an_outage_over_a_weekend_does_not_make_business_days():
    index = dates("D")[:12]
    assert TREND.filter(line(index.delete([4, 5, 6, 7]))).index.equals(index)


JITTER = pd.to_timedelta(np.random.default_rng(0).uniform(-20, 20, ROWS), unit="ms")


@pytest.mark.parametrize(
    "index",
    [
        dates("s") + JITTER,
        pd.to_timedelta(np.arange(ROWS) / 30, unit="s").round("ms"),
        dates("WOM-3FRI"),
        dates("MS") + pd.to_timedelta(dates("MS").days_in_month / 2, unit="D"),
        pd.Index(np.round(1958 + np.arange(ROWS) / 12, 2), name="year"),
    ],
    ids=["logger", "video", "third Fridays", "middles of months", "decimal years"],
)
def test_nearly_even_dates_keep_their_own_stamps(index):
    assert TREND.filter(line(unstated(index))).index.equals(index)
    result = TREND.filter(line(index.delete(LEFT_OUT)))
    assert_array_equal(np.flatnonzero(np.isnan(result.y)), LEFT_OUT)
    assert result.index.delete(LEFT_OUT).equals(index.delete(LEFT_OUT))


DAYS = dates("D")
FAULTY = {
    "descending": (DAYS[::-1], "out of order"),
    "swapped": (DAYS[[0, 2, 1, 3]], "2019-10-09 00:00:00 comes before 2019-10-08"),
    "two rows backwards": (DAYS[[1, 0]], "out of order"),
    "text backwards": (DAYS[::-1].strftime("%Y-%m-%d"), "out of order"),
    "numbers backwards": (DAYS[::-1].strftime("%Y%m%d").astype(int), "out of order"),
    "periods backwards": (DAYS.to_period()[::-1], "out of order"),
    "years backwards": (pd.RangeIndex(2020, 2000, -1), "out of order"),
    "repeated": (DAYS[[0, 1, 1, 2]], "repeats 2019-10-08"),
    "all the same": (DAYS[[0, 0, 0]], "repeats"),
    "NaT": (DAYS.insert(5, pd.NaT), "no time in row 5"),
    "None": (pd.Index([None, *DAYS.date]), "no time in row 0"),
    "blank text": (pd.Index([*DAYS.strftime("%Y-%m-%d"), None]), "no time in row 60"),
    "a stray row": (DAYS.insert(5, DAYS[4] + pd.Timedelta("12h")), "no plain frequency"),
    "Monday, Wednesday, Friday": (DAYS[DAYS.day_of_week.isin([0, 2, 4])], "no plain frequency"),
    "much jitter": (dates("s") + 20 * JITTER, "no plain frequency"),
    "days, then weeks": (DAYS[:10].append(dates("W", "2019-10-20")), "no plain frequency"),
    "a mistyped year": (DAYS.append(pd.DatetimeIndex(["2201-01-01"])), "over half its rows"),
    "sparse periods": (DAYS.to_period()[[0, 1, 2, 50]], "over half its rows"),
    "sparse years": (pd.Index([1900, 1901, 1950], name="year"), "over half its rows"),
    "years or row numbers": (pd.Index([1990, 1991, 1993]), "years or only row numbers"),
}


@pytest.mark.parametrize(("index", "message"), FAULTY.values(), ids=FAULTY)
def test_faulty_dates_are_refused_and_the_remedy_works(index, message):
    y = line(index)
    for method in TREND.filter, TREND.smooth, TREND.log_likelihood:
        with pytest.raises(ValueError, match=rf"{message}.*y\.to_numpy\(\)") as refusal:
            method(y)
    advice = str(refusal.value)
    if parsing := re.search(r"as in y.index = (.*?\)), and", advice):
        y.index = eval(parsing[1], {"y": y, "pd": pd})
    remedy = re.search(r"pass (y.*?[)\]])[ ,;] ?(to|or|with|if)", advice)[1]
    mended = TREND.filter(eval(remedy, {"y": y, "pd": pd, "np": np}))
    assert mended.index.is_monotonic_increasing and mended.index.is_unique


def test_a_total_under_the_dates_is_refused():
    with pytest.raises(ValueError, match="starts with the date '2020-01-01'"):
        TREND.filter(line(["2020-01-01", "2020-01-02", "Total"]))


def test_an_enormous_grid_is_never_made():
    with pytest.raises(ValueError, match="over half its rows"):
        TREND.filter(line(pd.DatetimeIndex([0, 1, 2, 10**18])))


@pytest.mark.parametrize(
    "index",
    [
        [0, 1, 3, 4],
        [7, 2, 5, 2],
        [200001, 200057, 200003],
        ["a", "c", "b", "May"],
        ["17", "3", "4", "9"],
        ["1.5", "2.5", "2.7", "9"],
        ["20200101", "20209999", "3", "4"],
        [("a", 1), ("a", 3), ("b", 1), ("b", 2)],
        [(2020, "spring"), (2020, "autumn"), (2021, "spring"), (2021, "autumn")],
        [(2014, 52), (2014, 53), (2015, 1), (2015, 2)],
        pd.Index([30, 31, 1, 2], name="day"),
    ],
)
def test_labels_that_are_not_times_are_only_labels(index):
    y = line(pd.Index(index))
    assert TREND.filter(y).index.equals(y.index)


@pytest.mark.parametrize(
    "model",
    [
        pc.constant_velocity(1, 1, dt=[1, 0, 3]),
        pc.StateSpaceModel(1, [1, 0, 3], 1, 1),
        pc.StateSpaceModel(np.eye(2), np.zeros((2, 2)), np.vander([1, 2, 4, 8], 2)[:, None], 1),
    ],
    ids=["transition", "noise", "regression"],
)
@pytest.mark.parametrize("rows", [[0, 1, 2, 4], [0, 1, 1, 4], [9, 0, 30, 2]])
def test_models_that_do_not_assume_even_steps_take_the_rows_as_given(model, rows):
    y = line(DAYS[rows])
    assert model.filter(y).index.equals(y.index)
    assert model.log_likelihood(y) == model.log_likelihood(y.to_numpy())


@pytest.mark.parametrize("change", [{"transition": 0.5}, {"transition_offset": 1}])
def test_a_state_that_moves_without_noise_needs_even_steps(change):
    model = pc.StateSpaceModel(1, 0, 1, 1).replace(**change)
    assert model.filter(line(DAYS[[0, 1, 3]])).index.equals(DAYS[:4])


def test_regressors_must_cover_the_gaps():
    y, regressors = line(DAYS[[0, 1, 2, 4]]), np.arange(1.0, 6)[:, None, None]
    with pytest.raises(ValueError, match="observation must have 5 entries.* 1 are left out.*got 4"):
        pc.StateSpaceModel(1, 1, regressors[:4], 1).filter(y)
    model = pc.StateSpaceModel(1, 1, regressors, 1)
    assert model.log_likelihood(y) == model.log_likelihood([0, 1, 2, np.nan, 3])


def test_a_control_input_must_cover_the_gaps():
    full, trend = line(dates("W")[:40]), pc.local_linear_trend(1, 0.1, 0)
    y = full.drop(full.index[10:20])
    by_row, by_week = (trend.replace(transition_offset=np.zeros((n, 2))) for n in (29, 39))
    assert_allclose(by_week.smooth(y).smoothed.mean[:, 1], 1)
    with pytest.raises(
        ValueError, match="transition_offset must have 39.* 10 are left out.*got 29"
    ):
        by_row.smooth(y)
    with pytest.raises(ValueError, match="out of order"):
        by_week.smooth(full[::-1])
    pushed = pc.StateSpaceModel(1, 0, 1, 1, transition_offset=[1, 2, 4])
    assert_allclose(
        pushed.smooth(pd.Series([0, 1, 7], DAYS[[0, 1, 3]])).smoothed.mean[:, 0], [0, 1, 3, 7]
    )


def codes(leading, parts, base=100, name=None):
    return pd.Index([base * first + part for first in leading for part in parts], name=name)


@pytest.mark.parametrize(
    "index",
    [
        codes([2023, 2024], range(1, 53), name="week")[:80],
        codes([2023, 2024], range(1, 5), name="quarter"),
        codes([2023, 2024], [1, 4, 7, 10]),
        codes([2022, 2023], range(1, 366), 1000, "date"),
        pd.Index(dates("W", "2020-06").strftime("%G%V").astype(int), name="year_week"),
        pd.Index(dates("W", "2023-06").strftime("%Y%U").astype(int), name="week"),
        dates("h").hour.rename("hour_of_day"),
        dates("5h").hour.rename("Hour"),
        dates("B").day_of_week.rename("dayOfWeek"),
        dates("W").day.rename("day"),
        dates("QS").month.rename("month"),
        iso_levels(dates("D"), "year", "week", "day"),
        pd.Index(np.arange(160_000, 170_000, 100)),
    ],
)
def test_complete_codes_and_cycles_gain_no_gaps(index):
    assert TREND.filter(line(index)).index.equals(index)


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        (codes([9, 10, 11], range(60), name="time"), "from 959 to 1000, as a code"),
        (codes([15, 16, 17], range(0, 60, 10), name="clock"), "from 1550 to 1600"),
        (codes([23, 24], range(1, 53), name="week"), "from 2352 to 2401"),
        (codes([23, 24], range(1, 5), 10, "quarter"), "from 234 to 241"),
        (codes([2023, 2024], range(1, 53), name="year") / 100, "from 2023.52 to 2024.01"),
        (codes([2023, 2024], range(1, 5)), "up to 4, which may not be months"),
        (codes([2023, 2024], [1, 2], 10), "up to 2, which may not be quarters"),
        (pd.MultiIndex.from_product([[2023, 2024], [1, 2, 3]]), "up to 3"),
        (codes([2020, 2021], range(1, 53)), "no week 53 in 2020"),
        (pd.Index([201450, 201451, 201453, 201501]), "not numbered as in the ISO calendar"),
        (dates("h").hour.rename("hour").delete(30), "start again with some left out"),
        (dates("MS").month.rename("month").delete(14), "start again with some left out"),
        (iso_levels(dates("D"), "year", "week", "day").delete(9), "some left out"),
        (pd.Index([4, 3, 2, 1], name="week"), "out of order"),
        (dates("B").as_unit("ms").astype(int).rename("timestamp_ms"), "may be weekends"),
        (pd.Index([1990, 1991, 1993], name="id"), "only row numbers"),
        (dates("min").strftime("%H:%M")[::-1], "out of order"),
    ],
)
def test_doubtful_numbers_are_refused_with_the_cause(index, cause):
    with pytest.raises(ValueError, match=rf"{cause}.*y\.to_numpy\(\)"):
        TREND.filter(line(index))


@pytest.mark.parametrize(
    "name", ["time_s", "Time (s)", "timestamp_ms", "datetime", "elapsedTime", "t [ms]", "DAY_NO"]
)
@pytest.mark.parametrize(
    ("start", "step"), [(0, 1), (0, 0.25), (0, 50), (200_000, 50), (1_700_000_000_000, 20)]
)
def test_numbers_named_for_time(name, start, step):
    index = pd.Index(start + step * np.arange(ROWS), name=name)
    result = TREND.smooth(line(index).drop(index[LEFT_OUT]))
    assert result.index.equals(index)
    assert_allclose(result.smoothed.mean[:, 1], 1)


@pytest.mark.parametrize("name", ["lifetime", "holiday", "t_stat", "candidate"])
def test_names_that_only_resemble_time(name):
    assert len(TREND.filter(line(pd.Index([5, 1, 2, 9], name=name))).y) == 4


def test_filled_weeks_are_the_iso_weeks():
    index = dates("W", "2020-09")
    result = TREND.filter(line(index.strftime("%G-W%V")).iloc[np.r_[:5, 8:ROWS]])
    assert result.index.equals(index.to_period("W"))


@pytest.mark.parametrize("freq", ["12h", "36h", "D", "B", "W", "30D", "MS", "ME", "QS"])
@pytest.mark.parametrize("held_in", ["its zone", "UTC", "no zone"])
@pytest.mark.parametrize(
    "zone",
    ["Europe/London", "Europe/Berlin", "America/Los_Angeles", "Australia/Sydney", "Asia/Tokyo"],
)
def test_filled_labels_are_true_across_daylight_saving(freq, held_in, zone):
    index = dates(freq, "2023-03-08", tz=zone)
    if held_in != "its zone":
        index = index.tz_convert("UTC" if held_in == "UTC" else None)
    assert TREND.filter(line(unstated(index))).index.equals(index)
    assert TREND.filter(line(index.delete([2, 6, 7, 30, 45]))).index.equals(index)


def test_thirty_days_are_not_a_month():
    index = dates("30D", "2023-03-20")[:8]
    assert TREND.filter(line(index.delete(4))).index.equals(index)


@pytest.mark.parametrize("period", ["W", "M"])
@pytest.mark.parametrize("which", ["min", "max"])
@pytest.mark.parametrize("end", ["2024-06-03", "2024-06-15", "2024-07-15"])
def test_the_first_or_last_trading_day_of_each_period(period, which, end):
    holidays = ["2023-04-07", "2023-05-29", "2024-03-29"]
    days = pd.bdate_range("2023-01-19", end, freq="C", holidays=holidays).to_series()
    index = pd.DatetimeIndex(days.groupby(days.index.to_period(period)).agg(which))
    assert TREND.filter(line(index)).index.equals(index)
    assert TREND.filter(line(index.delete([5, 12]))).index.equals(index)


def test_one_row_a_month_does_not_hide_a_gap_in_four_weekly_rows():
    index = dates("4W-MON", "2024-01-01")[:6]
    assert TREND.filter(line(index.delete(1))).index.equals(index)


def test_a_frame_has_whole_rows_filled():
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [4, None, 6]}, DAYS[[0, 1, 3]], dtype="Float64")
    result = pc.constant_velocity(1, 1, axes=2).filter(frame)
    assert_array_equal(result.y, [[1, 4], [2, np.nan], [np.nan, np.nan], [3, 6]])


@pytest.mark.parametrize("form", [pd.Series, pd.DataFrame])
def test_each_series_of_a_batch_is_filled(form):
    full = line(DAYS[:5])
    batch = [form(full.drop(DAYS[1])), form(full.drop(DAYS[3])), form(full)]
    result = TREND.filter(batch)
    assert result.index.equals(full.index)
    assert_array_equal(np.argwhere(np.isnan(result.y[..., 0])), [[0, 1], [1, 3]])
    assert TREND.filter([form(full), form(line(DAYS[5:10]))]).index is None
    with pytest.raises(ValueError, match=r"got \(4, 1\) and \(5, 1\)"):
        TREND.filter([form(full[:4]), batch[0]])
    with pytest.raises(ValueError, match="out of order"):
        TREND.filter([form(full).to_numpy(), form(full[::-1])])


@pytest.mark.parametrize("sensors", [1, 2])
def test_a_list_of_rows_is_one_series(sensors):
    frame = pd.DataFrame(np.arange(4.0 * sensors).reshape(4, sensors))
    rows = [row for _, row in frame.iterrows()]
    assert_array_equal(pc.constant_velocity(1, 1, axes=sensors).filter(rows).y, frame)


def test_mauna_loa_without_its_missing_weeks():
    co2 = datasets.co2.load_pandas().data["co2"]
    assert co2.isna().sum() == 59
    result = TREND.smooth(co2.dropna())
    assert result.index.equals(co2.index)
    assert_array_equal(result.smoothed.mean, TREND.smooth(co2.to_numpy()).smoothed.mean)


def test_sunspots_without_the_years_that_had_none():
    spots = datasets.sunspots.load_pandas().data.set_index("YEAR")["SUNACTIVITY"]
    expected = TREND.log_likelihood(spots.where(spots > 0).to_numpy())
    assert TREND.log_likelihood(spots[spots > 0]) == expected != TREND.log_likelihood(spots)


def macrodata():
    return datasets.macrodata.load_pandas().data.set_index(["year", "quarter"])["unemp"]


def el_nino():
    return datasets.elnino.load_pandas().data.set_index("YEAR").stack()


def decimal_years():
    y = macrodata()
    return y.set_axis([year + (quarter - 1) / 4 for year, quarter in y.index])


@pytest.mark.parametrize("load", [macrodata, el_nino, decimal_years])
def test_real_tables_with_rows_dropped(load):
    y = load()
    kept = np.random.default_rng(0).random(len(y)) > 0.3
    kept[[0, -1]] = True
    assert_array_equal(TREND.filter(y[kept]).y[:, 0], y.where(kept))
    assert TREND.filter(y).index.equals(y.index)


def test_a_table_read_down_its_months_is_out_of_order():
    melted = datasets.elnino.load_pandas().data.melt("YEAR").set_index(["YEAR", "variable"])
    with pytest.raises(ValueError, match="out of order: 2010-01 comes before 1950-02"):
        TREND.filter(melted)


def test_arrays_do_not_load_pandas():
    program = (
        "import sys, prml_companion as pc, prml_companion.plotting as plotting\n"
        "from matplotlib.figure import Figure\n"
        "plotting.plot_forecast(pc.local_level(1, 1).filter([1, 2]), 2, ax=Figure().subplots())\n"
        "assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
