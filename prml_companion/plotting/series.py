"""State-space results against time, with their bands."""

from typing import Any, Literal

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.validation import FloatArray
from ..statespace.forecast import Forecast
from ..statespace.results import FilterResult
from ..statespace.sequence import GaussianSequence
from ._axes import FILL_ALPHA, axes_or_current, refresh_legend

_ESTIMATES = ("predicted", "filtered", "smoothed")
_DATA = "observed"


def plot_states(
    result: FilterResult,
    which: Literal["predicted", "filtered", "smoothed"] | None = None,
    *,
    state: int = 0,
    mass: float = 0.95,
    x: ArrayLike | None = None,
    data: bool = True,
    series: int | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw the mean of one state and its band, with the data of the sensors that read it directly.

    Args:
        result: What ``filter`` or ``smooth`` returned.
        which: The estimate to draw; by default the smoothed one, if there is one.
        state: The position of the variable in the state.
        mass: The probability within the band at each step; zero draws no band.
        x: The T times, counting any dates that were filled in. By default ``result.index``, or
            else 0, 1, 2 and so on. Durations and times of day are drawn in seconds.
        data: Whether to draw the data. A second call on the same axes does not repeat them.
        series: Which series, if the result is a batch.
        ax: Where to draw.
        **style: Properties of the line, such as ``color`` and ``label``.

    Examples:
        >>> import prml_companion as pc
        >>> from matplotlib.figure import Figure
        >>> nile = pc.datasets.nile()
        >>> result = pc.local_level(15099, 1469.1).smooth(nile["volume"])
        >>> ax = plot_states(result, x=nile["year"], ax=Figure().subplots())
        >>> [line.get_label() for line in ax.lines]
        ['observed', 'smoothed']
    """
    y = _one_series(result, series)
    available = [name for name in _ESTIMATES if hasattr(result, name)]
    name = available[-1] if which is None else which
    if name not in available:
        raise ValueError(f"which must be one of {available} for this result, got {which!r}")
    sensors = result.model.observation
    (position,) = validate.indices("state", state, sensors.shape[-1])
    validate.probability("mass", mass)
    times, ax = _drawable(_times(result, x)), axes_or_current(ax)
    direct = (sensors == np.eye(sensors.shape[-1])[position]).all(axis=-1)
    if data:
        for readings in np.where(direct, y - result.model.observation_offset, np.nan).T:
            _draw_data(ax, times, readings)
    _draw_band(ax, times, getattr(result, name), series, position, mass, {"label": name} | style)
    return refresh_legend(ax)


def plot_forecast(
    result: FilterResult,
    forecast: int | Forecast,
    *,
    sensor: int = 0,
    state: int | None = None,
    mass: float = 0.95,
    x: ArrayLike | None = None,
    future_x: ArrayLike | None = None,
    series: int | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw one sensor's data and then their forecast, with a band that includes the noise.

    Args:
        result: What ``filter`` or ``smooth`` returned.
        forecast: A number of steps, or what ``result.forecast`` returned.
        sensor: The position of the sensor.
        state: The position of a state to forecast in place of a sensor, without the data.
        mass: The probability within the band at each step.
        x: The T times of the data, as for ``plot_states``.
        future_x: The times of the forecast. By default, evenly spaced times carry on.
        series: Which series, if the result is a batch.
        ax: Where to draw.
        **style: Properties of the line.

    Examples:
        >>> import prml_companion as pc
        >>> from matplotlib.figure import Figure
        >>> result = pc.local_level(1, 1).filter([3, 4, 5])
        >>> ax = plot_forecast(result, 2, x=[1990, 2000, 2010], ax=Figure().subplots())
        >>> ax.lines[-1].get_xdata()
        array([2020, 2030])
    """
    y = _one_series(result, series)
    if not isinstance(forecast, Forecast):
        forecast = result.forecast(validate.count("forecast", forecast, minimum=1))
    ahead = forecast.observation if state is None else forecast.state
    steps, size = ahead.mean.shape[-2:]
    name, chosen = ("sensor", sensor) if state is None else ("state", state)
    (position,) = validate.indices(name, chosen, size)
    validate.probability("mass", mass)
    times = _times(result, x)
    if future_x is None:
        times, future = _continued(times, steps)
    else:
        future = _sized("future_x", future_x, steps)
        if _is_pandas_index(times):
            from .._core.dates.axis import with_future  # This loads pandas, which is optional.

            times, future = with_future(times, future)
    ax = axes_or_current(ax)
    if state is None:
        _draw_data(ax, times, y[:, position])
    _draw_band(ax, future, ahead, series, position, mass, {"label": "forecast"} | style)
    return refresh_legend(ax)


def _one_series(result: FilterResult, series: int | None) -> FloatArray:
    if not isinstance(result, FilterResult):
        raise TypeError(f"result must come from filter or smooth, got {type(result).__name__}")
    if (result.y.ndim == 3) != (series is not None):
        raise ValueError("series must be given if the result is a batch, and only then")
    if series is None:
        return result.y
    y: FloatArray = result.y[validate.indices("series", series, len(result.y))[0]]
    return y


def _times(result: FilterResult, x: ArrayLike | None) -> Any:
    steps = result.y.shape[-2]
    given = result.index if x is None else x
    return np.arange(steps) if given is None else _sized("x", given, steps)


def _sized(name: str, times: Any, steps: int) -> Any:
    if np.shape(times) != (steps,):
        raise ValueError(f"{name} must have shape ({steps},), got {np.shape(times)}")
    return times if _is_pandas_index(times) else np.asarray(times)


def _drawable(times: Any) -> Any:
    if not _is_pandas_index(times):
        return times
    from .._core.dates.axis import drawable  # This loads pandas, which is optional.

    return drawable(times)


def _continued(times: Any, steps: int) -> tuple[Any, Any]:
    """The data's times and those of the next steps, in one type."""
    if _is_pandas_index(times):
        from .._core.dates.axis import carried_on  # This loads pandas, which is optional.

        if both := carried_on(times, steps):
            return both
    times = _drawable(times)
    values = np.asarray(times)
    if values.dtype.kind in "iufmM" and len(values) > 1:
        gaps = np.diff(values)
        if gaps[-1] and np.allclose(gaps / gaps[-1], 1):
            return times, values[-1] + gaps[-1] * np.arange(1, steps + 1)
    raise ValueError("future_x must be given, since the data's times are not evenly spaced")


def _is_pandas_index(times: Any) -> bool:
    return hasattr(times, "inferred_type")


def _plottable(times: Any) -> Any:
    if times.dtype.kind == "m":  # Matplotlib would show bare counts of the array's own unit.
        return times / np.timedelta64(1, "s")
    return times.to_timestamp() if hasattr(times, "to_timestamp") else times


def _draw_data(ax: Axes, times: Any, readings: FloatArray) -> None:
    drawn = [line for line in ax.lines if line.get_gid() == _DATA]
    repeated = any(np.array_equal(line.get_ydata(), readings, equal_nan=True) for line in drawn)
    if repeated or np.isnan(readings).all():
        return
    label, color = None if drawn else _DATA, mpl.rcParams["text.color"]
    ax.plot(_plottable(times), readings, ".", ms=4, color=color, alpha=0.55, label=label, gid=_DATA)
    if getattr(times, "name", None) is not None and not ax.get_xlabel():
        ax.set_xlabel(str(times.name), parse_math=False)


def _draw_band(
    ax: Axes,
    times: Any,
    sequence: GaussianSequence,
    series: int | None,
    position: int,
    mass: float,
    style: dict[str, Any],
) -> None:
    sequence = sequence if series is None else sequence[series]
    known = np.isfinite(sequence.var[:, position])  # An unidentified state is left undrawn.
    mean, lower, upper = (
        np.where(known, values[:, position], np.nan)
        for values in (sequence.mean, *sequence.interval(mass))
    )
    times, lone = _plottable(times), len(mean) == 1
    if lone:
        style = {"marker": "o", **style}
    (line,) = ax.plot(times, mean, **style)
    if mass:
        width = 6 if lone else 0
        ax.fill_between(times, lower, upper, color=line.get_color(), alpha=FILL_ALPHA, lw=width)
