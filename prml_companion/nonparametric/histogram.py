"""The histogram as a density."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._core import validation as validate
from .._core.distribution import Distribution, Values
from .._core.frozen import read_only
from .._core.overflow import refuses_overflow
from .._core.storable import State
from .._core.validation import FloatArray, IndexArray
from . import _points

MAX_BINS = 10**7


class HistogramDensity(Distribution):
    r"""A density that is constant within each bin (PRML 2.241).

    .. math:: p_i = \frac{n_i}{N \Delta_i}

    A bin includes its left edge, and the last includes its right edge too. The grid may have up to
    ten million bins.

    Args:
        data: Shape ``(N,)`` or ``(N, D)``.
        bins: A number of equal bins that span the data, or increasing edges that cover them. For
            data ``(N, D)``, one number or a list with a number or edges for each axis. By default
            each axis has :math:`\lceil 2 N^{1/(D+2)} \rceil` bins.

    Attributes:
        counts: The number of points in each bin, with one axis for each dimension.

    Examples:
        >>> HistogramDensity([0.5, 1.5, 2, 2.5], bins=[0, 1, 3]).pdf([0.5, 2, 4])
        array([0.25 , 0.375, 0.   ])
    """

    data: FloatArray
    counts: NDArray[np.intp]
    _edges: tuple[FloatArray, ...]
    _repr_fields = ("counts",)

    def __init__(
        self, data: ArrayLike, bins: ArrayLike | Sequence[ArrayLike] | None = None
    ) -> None:
        kept = _points.stored(data)
        points = _points.rows(kept)
        size, dim = points.shape
        validate.require_unmasked("bins", bins)
        given: Any = math.ceil(2 * size ** (1 / (dim + 2))) if bins is None else bins
        per_axis = list(given) if kept.ndim == 2 and np.iterable(given) else [given] * dim
        if len(per_axis) != dim:
            raise ValueError(f"bins must have one entry for each axis ({dim}), got {len(per_axis)}")
        shape = [
            np.size(axis) - 1 if np.ndim(axis) else validate.count("bins", axis, minimum=1)
            for axis in per_axis
        ]
        if math.prod(shape) > MAX_BINS:
            raise ValueError(f"bins must make at most {MAX_BINS:,} bins in all, got {shape}")
        self._set(data=kept, _edges=tuple(map(_edges, points.T, per_axis, strict=False)))
        cells = np.ravel_multi_index(self._cells(points), shape)
        self._set(counts=np.bincount(cells, minlength=math.prod(shape)).reshape(shape))

    @property
    def edges(self) -> Any:
        """The edges of the bins: a vector, or for data ``(N, D)`` a tuple of D vectors."""
        edges = tuple(map(read_only, self._edges))
        return edges if self.data.ndim == 2 else edges[0]

    def logpdf(self, x: ArrayLike) -> Values:
        """The log density at points ``(..., D)``, or at each entry for data ``(N,)``.

        Examples:
            >>> HistogramDensity([0, 1], bins=1).logpdf([0.5, 2])
            array([  0., -inf])
        """
        return _points.log_density(self._logpdf, x, self.data)

    def _arguments(self) -> State:
        return {"data": self.data, "bins": self.edges}

    def _cells(self, points: FloatArray) -> tuple[IndexArray, ...]:
        """Each point's nearest bin along each axis."""
        return tuple(
            np.searchsorted(edges[1:-1], column, side="right")
            for edges, column in zip(self._edges, points.T, strict=True)
        )

    def _logpdf(self, points: FloatArray) -> FloatArray:
        cells = self._cells(points)
        values: FloatArray = np.log(self.counts[cells] / len(self.data))
        for edges, cell, column in zip(self._edges, cells, points.T, strict=True):
            values -= np.log(edges[cell + 1] - edges[cell])
            values[(column < edges[0]) | (column > edges[-1])] = -np.inf
        return values

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        cells = self._cells(rng.choice(_points.rows(self.data), math.prod(shape)))
        columns = [
            rng.uniform(edges[cell], edges[cell + 1])
            for edges, cell in zip(self._edges, cells, strict=True)
        ]
        return np.column_stack(columns).reshape(shape + self.data.shape[1:])[()]


@refuses_overflow
def _edges(column: FloatArray, bins: Any) -> FloatArray:
    low, high = column.min(), column.max()
    if not np.ndim(bins):
        edges: FloatArray = np.linspace(low, high, int(bins) + 1)
        if not (np.diff(edges) > 0).all():
            raise ValueError("data vary too little to be cut into equal bins: give bins as edges")
        return edges
    edges = validate.vector("bins", bins)
    if edges.size < 2 or not (np.diff(edges) > 0).all():
        raise ValueError("bins must be two or more edges that increase")
    if low < edges[0] or high > edges[-1]:
        raise ValueError(
            f"bins must cover the data, which run from {low} to {high}; "
            f"got edges from {edges[0]} to {edges[-1]}"
        )
    return edges
