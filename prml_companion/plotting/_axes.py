"""What every plot does with its axes."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

FILL_ALPHA = 0.2


def axes_or_current(ax: Axes | None) -> Axes:
    if ax is not None and not isinstance(ax, Axes):
        raise TypeError(f"ax must be one Matplotlib Axes, got {type(ax).__name__}")
    return plt.gca() if ax is None else ax


def legend_entry(ax: Axes, style: dict[str, Any]) -> Any:
    """Stand in the legend for a shape that is not a line, and give the colour to draw it in."""
    (line,) = ax.plot([], [], **style)
    return line.get_color()


def refresh_legend(ax: Axes) -> Axes:
    if ax.get_legend_handles_labels()[0]:
        ax.legend()
    return ax
