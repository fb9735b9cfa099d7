"""What the plots draw, read back from the axes."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import prml_companion as pc
from prml_companion import plotting

Y = np.array([3, 1, np.nan, 4, 6, 5])
TREND = pc.local_linear_trend(1, 0.5, 0.1)
TILTED = pc.Gaussian([1, -2], [[4, -1.5], [-1.5, 1]])


@pytest.fixture
def ax():
    return Figure().subplots()


def test_a_band_is_the_interval_and_data_are_drawn_once(ax):
    result = TREND.smooth(Y)
    assert plotting.plot_states(result, mass=0.8, ax=ax) is ax
    plotting.plot_states(result, "filtered", ax=ax)
    data, smoothed, filtered = (line.get_ydata() for line in ax.lines)
    assert_array_equal(data, Y)
    assert_array_equal(smoothed, result.smoothed.mean[:, 0])
    assert_array_equal(filtered, result.filtered.mean[:, 0])
    outline = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert_allclose(np.unique(outline), np.unique(np.array(result.smoothed.interval(0.8))[..., 0]))


def test_an_unmeasured_state_has_no_data_and_no_placeholder(ax):
    plotting.plot_states(TREND.filter(np.stack([Y, -Y])[..., None]), state=1, series=1, ax=ax)
    (slope,) = ax.lines
    assert_allclose(slope.get_ydata()[:2], [np.nan, 2])


def test_a_forecast_that_nothing_identifies_is_left_undrawn(ax):
    result = TREND.filter([3.0])
    plotting.plot_states(result, "predicted", ax=ax)
    plotting.plot_forecast(result, 3, x=[0], future_x=[1, 2, 3], ax=ax)
    FigureCanvasAgg(ax.figure).draw()
    _, predicted, forecast = (line.get_ydata() for line in ax.lines)
    assert np.isnan(predicted).all() and np.isnan(forecast).all()
    assert np.isfinite(ax.get_ylim()).all()


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(1900, 1940, 5, name="year"),
        pd.date_range("2020-01-31", periods=8, freq="ME"),
        pd.DatetimeIndex([f"2020-{month:02}-01" for month in range(1, 9)]),
        pd.date_range("2020-03-25", periods=8, freq="D", tz="Europe/Paris"),
        pd.period_range("2020Q1", periods=8, freq="Q"),
    ],
)
def test_a_forecast_continues_the_index(ax, index):
    result = TREND.smooth(pd.Series(Y, index[:6]))
    plotting.plot_forecast(result, 2, ax=ax)
    expected = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    assert_allclose(
        np.vstack([line.get_xydata() for line in ax.lines])[:, 0], ax.convert_xunits(expected)
    )
    assert_array_equal(ax.lines[1].get_ydata(), result.forecast(2).observation.mean[:, 0])


MINUTES = pd.date_range("2020-01-01", periods=8, freq="min")
WEEKS = pd.date_range("2023-12-04", periods=8, freq="W-MON")


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (pd.Index(MINUTES.time), 60 * np.arange(8)),
        (pd.interval_range(10, 26, freq=2), np.arange(10, 26, 2)),
        (pd.CategoricalIndex(pd.interval_range(10, 26, freq=2)), np.arange(10, 26, 2)),
        (pd.MultiIndex.from_frame(WEEKS.isocalendar()[["year", "week"]]), WEEKS),
        (WEEKS.strftime("%G%V").astype(int), WEEKS),
        (pd.MultiIndex.from_product([list("abcd"), list("xy")]), np.arange(8)),
        (pd.Index(["a", 1, None, 2.5, "b", "c", "d", "e"]), np.arange(8)),
    ],
)
def test_any_index_is_drawn_and_carried_on(ax, index, expected):
    result = TREND.smooth(pd.Series(Y, index[:6]))
    plotting.plot_states(result, ax=ax)
    plotting.plot_forecast(result, 2, ax=ax)
    if not np.array_equal(expected, np.arange(8)):
        plotting.plot_forecast(result, 2, future_x=index[6:], ax=ax)
    FigureCanvasAgg(ax.figure).draw()
    _, states, *forecasts = (line.get_xydata()[:, 0] for line in ax.lines)
    for forecast in forecasts:
        assert_allclose(np.r_[states, forecast], ax.convert_xunits(expected))


def test_an_ellipse_holds_its_probability(ax):
    plotting.plot_ellipse(TILTED, [0.5, 0.9], ax=ax)
    draws = TILTED.sample(20000, rng=0)
    inside = [line.get_path().contains_points(draws).mean() for line in ax.lines]
    assert_allclose(inside, [0.5, 0.9], atol=0.01)


def test_a_singular_ellipse_is_a_segment(ax):
    plotting.plot_ellipse(pc.Gaussian([0, 0], [[1, 2], [2, 4]]), ax=ax)
    assert_allclose(ax.lines[0].get_ydata(), 2 * ax.lines[0].get_xdata())


def test_contours_enclose_their_masses(ax):
    plotting.plot_density(TILTED, fill=False, ax=ax)
    expected = TILTED.pdf(TILTED.mean) * np.array([0.05, 0.25, 0.5, 0.75])
    assert_allclose(ax.collections[0].levels, expected, rtol=0.03)


@pytest.mark.parametrize(
    "distribution",
    [
        pc.Beta(3e6, 1e6),
        pc.Gamma(2, 1e-9),
        pc.Normal(1e9, 1e-4),
        pc.StudentT(0, 1, 3),
        pc.VonMises(3, 0.5),
        pc.Gaussian([1], [[2]]),
        pc.GaussianMixture([0.95, 0.05], [[0], [30]], [[[1]], [[1]]]),
        pc.HistogramDensity([0, 1, 1.5, 4], 3),
        pc.KernelDensity([0, 1, 4]),
    ],
    ids=lambda distribution: type(distribution).__name__,
)
def test_a_curve_shows_nearly_all_the_mass(ax, distribution):
    x, y = plotting.plot_density(distribution, ax=ax).lines[0].get_data()
    assert 0.99 < np.trapezoid(y, x) < 1.001


@pytest.mark.parametrize("distribution", [pc.Bernoulli(0.3), pc.Binomial(10, 0.25)])
def test_stems_sum_to_one(ax, distribution):
    assert_allclose(plotting.plot_density(distribution, ax=ax).lines[0].get_ydata().sum(), 1)


def test_a_vague_prior_does_not_hide_the_posterior(ax):
    plotting.plot_update(pc.Normal(0, 1e12), pc.Normal(5, 1), ax=ax)
    assert np.ptp(ax.get_xlim()) < 60


def test_a_rose_and_its_density_each_have_area_one():
    angles = pc.datasets.wind()["direction_rad"]
    ax = Figure().add_subplot(projection="polar")
    plotting.plot_rose(angles, pc.VonMises.fit(angles), compass=True, ax=ax)
    theta, radius = ax.lines[-1].get_data()
    assert_allclose(np.trapezoid(radius**2 / 2, theta), 1)
    assert_allclose(sum(bar.get_width() * bar.get_height() ** 2 / 2 for bar in ax.patches), 1)


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: plotting.plot_states(TREND.smooth(Y), ax=ax),
        lambda ax: plotting.plot_update(pc.Dirichlet([1, 1, 1]), pc.Dirichlet([3, 5, 2]), ax=ax),
        lambda ax: plotting.plot_density(pc.Binomial(5, 0.5), ax=ax),
    ],
)
def test_colours_come_from_the_style(draw):
    inks = ["text.color", "axes.edgecolor", "xtick.color", "ytick.color", "legend.edgecolor"]
    style = dict.fromkeys(inks, "red") | {"axes.prop_cycle": plt.cycler(color=["red"])}
    with plt.rc_context(style | {"axes.facecolor": "blue", "figure.facecolor": "blue"}):
        figure = Figure()
        canvas = FigureCanvasAgg(figure)
        draw(figure.subplots())
        canvas.draw()
    red, green, blue, _ = np.moveaxis(np.asarray(canvas.buffer_rgba(), int), -1, 0)
    assert red.any() and not green.any()
    assert (red + blue).min() > 240


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ax: plotting.plot_states(TREND.filter(Y), "smoothed", ax=ax), "which must be"),
        (lambda ax: plotting.plot_states(TREND.filter(Y), state=2, ax=ax), "state must lie"),
        (lambda ax: plotting.plot_states(TREND.filter(Y), x=[1], ax=ax), "x must have shape"),
        (lambda ax: plotting.plot_states(TREND.filter(Y[None, :, None]), ax=ax), "series must"),
        (lambda ax: plotting.plot_forecast(TREND.filter(Y), 2, x=Y**2, ax=ax), "future_x must"),
        (lambda ax: plotting.plot_density(pc.Wishart(np.eye(2), 3), ax=ax), "one or two variables"),
        (lambda ax: plotting.plot_density(TILTED, (0, 1), ax=ax), "limits must"),
        (lambda ax: plotting.plot_ellipse(TILTED, 95, ax=ax), "mass must"),
        (lambda ax: plotting.plot_rose([0, 1], ax=ax), "ax must be polar"),
    ],
)
def test_bad_input_is_named_and_draws_nothing(ax, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(ax)
    assert not ax.has_data()
