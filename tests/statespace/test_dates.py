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
        [(2020, 51), (2020, 52), (2021, 1), (2021, 2)],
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
        pc.StateSpaceModel(1, 1, 1, 1, transition_offset=[1, 0, 3]),
        pc.StateSpaceModel(np.eye(2), np.zeros((2, 2)), np.vander([1, 2, 4, 8], 2)[:, None], 1),
    ],
    ids=["transition", "noise", "offset", "regression"],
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
    with pytest.raises(ValueError, match="observation must have 5 entries.* 1 are left out; got 4"):
        pc.StateSpaceModel(1, 1, regressors[:4], 1).filter(y)
    model = pc.StateSpaceModel(1, 1, regressors, 1)
    assert model.log_likelihood(y) == model.log_likelihood([0, 1, 2, np.nan, 3])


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
