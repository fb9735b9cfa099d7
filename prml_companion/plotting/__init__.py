"""Figures in one call. Each function draws on ``ax``, or else on the current axes, and returns it.

Colours come from Matplotlib's colour cycle and settings, so figures follow a light or dark style.
This is the only part of the library that needs Matplotlib: install ``prml-companion[plot]``.
"""

from importlib.util import find_spec

if find_spec("matplotlib") is None:
    raise ModuleNotFoundError(
        "plotting needs Matplotlib: pip install matplotlib", name="matplotlib"
    )

from .densities import plot_density, plot_update
from .ellipses import plot_ellipse
from .rose import plot_rose
from .series import plot_forecast, plot_states

__all__ = [
    "plot_density",
    "plot_ellipse",
    "plot_forecast",
    "plot_rose",
    "plot_states",
    "plot_update",
]
