"""Histograms of angles."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.projections.polar import PolarAxes
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.distribution import Distribution
from ._axes import FILL_ALPHA, legend_entry, refresh_legend


def plot_rose(
    angles: ArrayLike,
    density: Distribution | None = None,
    *,
    bins: int = 24,
    compass: bool = False,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    r"""Draw a histogram around a circle, and perhaps a density over it (PRML section 2.3.8).

    The radius is the root of the density, so that area is probability:

    .. math:: r(\theta) = \sqrt{2 p(\theta)}

    Args:
        angles: Shape ``(N,)``, in radians.
        density: A distribution over angles, such as ``VonMises.fit(angles)``.
        bins: The number of sectors. The first is centred on zero.
        compass: Whether angles run clockwise from north, and not anticlockwise from east.
        ax: Polar axes on which to draw. By default a new figure is made.
        **style: Properties of the density's line.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> ax = plot_rose([0, 0.1, 6.2, 3], bins=4, ax=Figure().add_subplot(projection="polar"))
        >>> [round(float(bar.get_width() * bar.get_height() ** 2 / 2), 2) for bar in ax.patches]
        [0.75, 0.0, 0.25, 0.0]
    """
    data, bins = validate.scalar_data("angles", angles), validate.count("bins", bins, minimum=1)
    ax = plt.figure().add_subplot(projection="polar") if ax is None else ax
    if not isinstance(ax, PolarAxes):
        raise TypeError("ax must be polar: make it with projection='polar'")
    width = 2 * np.pi / bins
    counts = np.bincount((np.rint(data / width) % bins).astype(int), minlength=bins)
    radii, color = np.sqrt(2 * counts / (len(data) * width)), legend_entry(ax, {})
    face = (color, 2 * FILL_ALPHA)
    ax.bar(width * np.arange(bins), radii, width, facecolor=face, edgecolor=color, lw=0.6)
    if density is not None:
        grid = np.linspace(0, 2 * np.pi, 721)
        ax.plot(grid, np.sqrt(2 * density.pdf(grid)), **style)
    ax.set_yticks([])
    if compass:
        ax.set_theta_zero_location("N")
        ax.set_theta_direction(-1)
        ax.set_thetagrids(range(0, 360, 45), ["N", "NE", "E", "SE", "S", "SW", "W", "NW"])
    return refresh_legend(ax)
