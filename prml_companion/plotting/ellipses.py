"""The contours of Gaussians in the plane."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._core import validation as validate
from ..distributions.mixture import GaussianMixture
from ..gaussian.gaussian import Gaussian
from ._axes import FILL_ALPHA, axes_or_current, refresh_legend


def plot_ellipse(
    gaussian: Gaussian | GaussianMixture,
    mass: ArrayLike = 0.95,
    *,
    indices: ArrayLike = (0, 1),
    fill: bool = True,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    r"""Draw the ellipses that hold given probabilities, for a Gaussian or each of a mixture's.

    The Mahalanobis distance (PRML 2.44) on the ellipse that holds probability P is given by

    .. math:: \Delta^2 = -2 \ln(1 - P)

    Args:
        gaussian: The distribution, in two or more dimensions. It may be singular.
        mass: One probability or several. One standard deviation holds 0.393.
        indices: The two variables whose marginal is drawn.
        fill: Whether to shade the inside.
        ax: Where to draw.
        **style: Properties of the line, such as ``color`` and ``label``.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> ax = plot_ellipse(Gaussian([0, 0], [[4, 1], [1, 1]]), 0.3935, ax=Figure().subplots())
        >>> ax.lines[0].get_xydata().max(axis=0).round(2)
        array([2., 1.])
    """
    if isinstance(gaussian, GaussianMixture):
        means, covs = gaussian.means, gaussian.covs
    elif isinstance(gaussian, Gaussian):
        means, covs = gaussian.mean[None], gaussian.cov[None]
    else:
        raise TypeError(f"gaussian must be a Gaussian or a mixture, got {type(gaussian).__name__}")
    pair = validate.indices("indices", indices, means.shape[1])
    if len(pair) != 2:
        raise ValueError(f"indices must name two variables, got {len(pair)}")
    levels = validate.vector("mass", mass)
    if not ((levels > 0) & (levels < 1)).all():
        raise ValueError(f"mass must lie strictly between 0 and 1, got {levels}")
    ax, angles = axes_or_current(ax), np.linspace(0, 2 * np.pi, 201)
    for mean, cov in zip(means[:, pair], covs[:, pair[:, None], pair], strict=True):
        sd = np.sqrt(cov.diagonal())
        phase = np.arccos(np.clip(cov[0, 1] / sd[0] / sd[1], -1, 1)) if sd.all() else 0
        outline = sd * np.cos(angles[:, None] + [0, phase])
        same_color: dict[str, Any] = {}
        for radius in np.sqrt(-2 * np.log1p(-levels)):
            x, y = (mean + radius * outline).T
            (line,) = ax.plot(x, y, **style | same_color)
            same_color, style = {"color": line.get_color()}, style | {"label": None}
            if fill:
                ax.fill(x, y, alpha=FILL_ALPHA / len(levels), lw=0, **same_color)
    return refresh_legend(ax)
