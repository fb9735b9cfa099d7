"""Densities over one or two variables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.validation import FloatArray
from ..distributions.beta import Beta
from ..distributions.dirichlet import Dirichlet
from ..distributions.gamma import Gamma
from ..distributions.von_mises import VonMises
from ..nonparametric.histogram import HistogramDensity
from ._axes import FILL_ALPHA, axes_or_current, legend_entry, refresh_legend

_CURVE_POINTS = 801
_GRID_POINTS = 121
_MAX_STEMS = 200
_FEW_TRIALS = 50
_CONTOUR_MASSES = np.array([0.95, 0.75, 0.5, 0.25])
_TRIANGLE = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])


def plot_density(
    distribution: Any,
    limits: ArrayLike | None = None,
    *,
    fill: bool = True,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw a density: as a curve, as stems for counts, or in two dimensions as contours.

    The contours enclose 25, 50, 75 and 95 per cent of the mass in view. A Dirichlet distribution
    over three outcomes is drawn on its triangle (PRML section 2.2.1).

    Args:
        distribution: A distribution or density estimate over one or two variables.
        limits: ``(low, high)``, or one such pair for each variable. By default, most of the mass.
        fill: Whether to shade under the curve, or within the contours.
        ax: Where to draw.
        **style: Properties of the line, such as ``color`` and ``label``.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> ax = plot_density(Beta(2, 2), ax=Figure().subplots())
        >>> print(f"{ax.lines[0].get_ydata().max():.2f}")
        1.50
    """
    if not hasattr(distribution, "pdf"):
        raise TypeError(f"distribution must have a pdf, got {type(distribution).__name__}")
    if isinstance(distribution, Dirichlet) and len(distribution.alpha) == 3:
        return refresh_legend(_draw_simplex(axes_or_current(ax), distribution, fill, style))
    typical = _typical_points(distribution)
    box = _bulk(distribution, typical) if limits is None else _limits(limits, typical.shape[1])
    ax = axes_or_current(ax)
    if len(box) == 2:
        x, y = np.meshgrid(*(np.linspace(low, high, _GRID_POINTS) for low, high in box))
        _draw_contours(ax, x, y, distribution.pdf(np.stack([x, y], axis=-1)), fill, style)
    elif typical.dtype.kind in "iub":
        _draw_stems(ax, distribution, box[0], style)
    else:
        x, y = _curve(distribution, box[0], typical[:, 0])
        (line,) = ax.plot(x, y, **style)
        line.sticky_edges.y.append(0)
        ax.update_datalim([(x[0], 0)])
        if fill:
            ax.fill_between(x, y, color=line.get_color(), alpha=FILL_ALPHA, lw=0)
    return refresh_legend(ax)


def plot_update(
    prior: Any,
    *posteriors: Any,
    labels: Sequence[str] | None = None,
    limits: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a prior, dashed, and the posteriors that follow it, the last one shaded.

    Args:
        prior: Anything that ``plot_density`` draws.
        *posteriors: One or more distributions over the same variables.
        labels: One for the prior and one for each posterior.
        limits: As for ``plot_density``. By default they hold most of every distribution, but cut
            off a prior so vague that it would squeeze the posteriors out of sight.
        ax: Where to draw.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> ax = plot_update(Beta(2, 2), Beta(2, 2).update([1]), ax=Figure().subplots())
        >>> [line.get_label() for line in ax.lines]
        ['prior', 'posterior']
    """
    if not posteriors:
        raise ValueError("posteriors must hold at least one distribution")
    stages, last = (prior, *posteriors), len(posteriors)
    if labels is None:
        labels = [
            "prior",
            *(f"posterior {i + 1}" if last > 1 else "posterior" for i in range(last)),
        ]
    if len(labels) != len(stages):
        raise ValueError(f"labels must have {len(stages)} entries, got {len(labels)}")
    if limits is None and not isinstance(prior, Dirichlet):
        boxes = np.array([_bulk(stage, _typical_points(stage)) for stage in stages])
        low, high = boxes[1:, :, 0].min(axis=0), boxes[1:, :, 1].max(axis=0)
        reach = 2 * (high - low)
        limits = np.column_stack(
            [boxes[0, :, 0].clip(low - reach, low), boxes[0, :, 1].clip(high, high + reach)]
        )
    ax = axes_or_current(ax)
    for i, (stage, label) in enumerate(zip(stages, labels, strict=True)):
        plot_density(stage, limits, fill=i == last, ax=ax, label=label, ls="-" if i else "--")
    return ax


def _typical_points(distribution: Any) -> np.ndarray:
    """Points ``(N, D)`` that show where the mass is, and whether the variable is a count."""
    drawn = hasattr(distribution, "sample")
    points = np.asarray(distribution.sample(2000, rng=0) if drawn else distribution.data)
    columns = points.reshape(len(points), -1) if points.ndim <= 2 else points
    planar = columns.shape[1:] == (2,) and columns.dtype.kind == "f"
    if isinstance(distribution, Dirichlet) or not (planar or columns.shape[1:] == (1,)):
        raise ValueError(
            "distribution must have a density over one or two variables: draw a marginal of this "
            + type(distribution).__name__
        )
    return columns


def _bulk(distribution: Any, typical: np.ndarray) -> FloatArray:
    """Limits ``(D, 2)`` that hold most of the mass, without following a heavy tail."""
    if isinstance(distribution, Beta):
        return np.array([[0.0, 1.0]])
    if typical.dtype.kind in "iu" and getattr(distribution, "n", np.inf) <= _FEW_TRIALS:
        return np.array([[0.0, distribution.n]])
    if isinstance(distribution, VonMises):
        return np.array([[distribution.loc - np.pi, distribution.loc + np.pi]])
    low, early, late, high = np.quantile(typical.astype(float), [0, 0.1, 0.9, 1], axis=0)
    if not (hasattr(distribution, "data") or hasattr(distribution, "weights")):  # One peak.
        reach = np.maximum(2 * (late - early), typical.dtype.kind != "f")
        low, high = np.maximum(low, early - reach), np.minimum(high, late + reach)
    margin = 0.08 * (high - low)
    box = np.column_stack([low - margin, high + margin])
    return np.asarray(box.clip(0) if isinstance(distribution, Gamma) else box)


def _limits(limits: ArrayLike, dim: int) -> FloatArray:
    box = validate.matrix("limits", limits)
    if box.shape != (dim, 2) or (box[:, 0] >= box[:, 1]).any():
        raise ValueError(f"limits must hold {dim} increasing pair(s) (low, high), got {limits!r}")
    return box


def _curve(
    distribution: Any, limits: FloatArray, typical: FloatArray
) -> tuple[FloatArray, FloatArray]:
    low, high = limits
    x = np.linspace(low, high, _CURVE_POINTS)
    if isinstance(distribution, HistogramDensity):
        edges = np.ravel(distribution.edges)
        extra = np.concatenate([edges, *(np.nextafter(edges, side) for side in (-np.inf, np.inf))])
    elif np.ptp(typical) < (high - low) / 10:  # A peak that the even grid would miss.
        extra = np.median(typical) + np.ptp(typical) * np.linspace(-1.5, 1.5, _CURVE_POINTS)
    else:
        extra = x
    x = np.union1d(x, extra.clip(low, high))
    y = distribution.pdf(x)
    return x, np.where(np.isfinite(y), y, np.nan)


def _draw_stems(ax: Axes, distribution: Any, limits: FloatArray, style: dict[str, Any]) -> None:
    low, high = np.ceil(limits[0]), np.floor(limits[1])
    counts = np.unique(np.linspace(low, high, _MAX_STEMS).round())
    masses = distribution.pdf(counts)
    counts, masses = counts[masses > 0], masses[masses > 0]
    style = {"marker": "o", **style}
    (dots,) = ax.plot(counts, masses, **style)
    stems = ax.vlines(counts, 0, masses, dots.get_color(), dots.get_linestyle())
    stems.sticky_edges.y.append(0)
    dots.set_linestyle("none")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))


def _draw_contours(
    ax: Axes,
    x: FloatArray,
    y: FloatArray,
    density: FloatArray,
    fill: bool,
    style: dict[str, Any],
    area: FloatArray | float = 1.0,
) -> None:
    """Contours by enclosed mass, on a grid whose cells have this relative area."""
    density = np.nan_to_num(density, posinf=density[np.isfinite(density)].max())
    order = np.argsort(density, axis=None)[::-1]
    enclosed = (density * area).ravel()[order].cumsum()
    levels = np.unique(
        density.ravel()[order[enclosed.searchsorted(_CONTOUR_MASSES * enclosed[-1])]]
    )
    color = legend_entry(ax, style)
    line = ax.lines[-1]
    if np.ptp(density) > validate.ROUNDING_SLACK * density.max():
        dashes, width = [line.get_linestyle()], line.get_linewidth() * 0.7
        ax.contour(x, y, density, levels, colors=[color], linestyles=dashes, linewidths=width)
    else:
        levels = np.zeros(1)
    if fill and density.any():
        shades = [to_rgba(color, FILL_ALPHA * (i + 1) / 2) for i in range(len(levels))]
        ax.contourf(x, y, density, [*levels, 2 * density.max()], colors=shades)


def _draw_simplex(ax: Axes, distribution: Dirichlet, fill: bool, style: dict[str, Any]) -> Axes:
    centres = (np.arange(_GRID_POINTS) + 0.5) / _GRID_POINTS
    across, up = np.meshgrid(centres, centres)
    points = np.stack([(1 - up) * (1 - across), (1 - up) * across, up], axis=-1)
    x, y = np.moveaxis(points @ _TRIANGLE, -1, 0)
    _draw_contours(ax, x, y, np.asarray(distribution.pdf(points)), fill, style, area=1 - up)
    if ax.axison:
        ax.fill(*_TRIANGLE.T, fill=False, edgecolor=ax.spines["left"].get_edgecolor())
        for k, corner in enumerate(_TRIANGLE, 1):
            offset = (0, 8 if corner[1] else -10)
            ax.annotate(
                rf"$\mu_{k}$", corner, offset, textcoords="offset points", ha="center", va="center"
            )
        ax.set(aspect="equal", xlim=(-0.05, 1.05), ylim=(-0.1, 0.95))
        ax.set_axis_off()
    return ax
