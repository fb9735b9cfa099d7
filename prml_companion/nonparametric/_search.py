"""Exact nearest neighbours: by a k-d tree, or in many dimensions by a scan of all the data."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from .._core.blocks import slices
from .._core.validation import FloatArray, IndexArray
from ._points import power_of_two

# From this many times the data's size, all data points are equally far to the last digit.
_HORIZON = 2.0**100
# A tree's work about doubles with each dimension, and a scan's grows with the data.
_SCANNED_DIMENSIONS = range(5, 100_000)  # Beyond these, the margin for rounding is too wide.
_SCANNED_PER_ORTHANT = 150
_SCAN_PAIRS = 2**19
_MANY_COPIES = 251
# Squares outside this range are not safe in single precision.
_LEAST_SQUARE, _GREATEST_SQUARE = 1e-30, 1e30


class NeighborSearch:
    """The ``k`` rows of ``data`` nearest to each point, in Euclidean distance."""

    def __init__(self, data: FloatArray, k: int) -> None:
        self._k, self._unit = k, float(power_of_two(np.maximum(data.max(), -data.min())))
        self._data = data / self._unit
        size, dim = data.shape
        scans = dim in _SCANNED_DIMENSIONS and size < _SCANNED_PER_ORTHANT * 2**dim
        self._scan = _Scan(self._data, k) if scans else None

    @cached_property
    def _tree(self) -> tuple[KDTree, IndexArray]:
        """A tree, and the positions of the rows in it."""
        kept = _without_spare_copies(self._data, self._k)
        rows = self._data if len(kept) == len(self._data) else self._data[kept]
        return KDTree(rows, balanced_tree=False), kept

    def nearest(self, points: FloatArray) -> tuple[FloatArray, IndexArray]:
        """Distances and positions ``(M, k)``, nearest first, for finite points ``(M, D)``."""
        limit, shape = _HORIZON * self._unit, (len(points), self._k)
        scaled = points.clip(-limit, limit) / self._unit
        distances, positions = np.full(shape, np.nan), np.empty(shape, np.intp)
        if self._scan:
            for block in slices(len(points), self._scan.points_at_once):
                self._scan.settle(scaled[block], distances[block], positions[block])
        left = np.isnan(distances[:, 0])
        if left.any():
            tree, kept = self._tree
            distances[left], found = tree.query(scaled[left], range(1, self._k + 1))
            positions[left] = kept[found]
        distances *= self._unit
        if np.abs(points).max(initial=0) > limit:
            far = (np.abs(points) > limit).any(axis=1)
            distances[far] = np.hypot.reduce(points[far], axis=1, initial=0, keepdims=True)
        return distances, positions


def _without_spare_copies(data: FloatArray, k: int) -> IndexArray:
    """Positions that leave out all but ``k`` copies of a row, if a sample shows many copies.

    A tree cannot split equal rows, so a query near them would visit every one.
    """
    sample = data[::_MANY_COPIES]
    if len(sample) < 2 or np.diff(np.sort(sample[:, 0])).all():
        return np.arange(len(data))
    order = np.lexsort(data.T)
    ordered = data[order]
    return np.concatenate((order[:k], order[k:][(ordered[k:] != ordered[:-k]).any(axis=1)]))


class _Scan:
    """A matrix product in single precision rules out most of the data; the rest are measured.

    The product gives |x - y|^2 less a margin that exceeds its rounding, so no neighbour is missed.
    """

    def __init__(self, data: FloatArray, k: int) -> None:
        size, dim = data.shape
        self._data, self._k, self._most = data, k, 4 * k + 32
        self._margin = 2 * (dim + 8) * float(np.finfo(np.float32).eps)
        self._groups = min(size, max(8 * k, 128))
        self.points_at_once = max(_SCAN_PAIRS // max(size, self._most * dim // 8), min(dim, 64))
        sample = data[:: math.ceil(size / 32)]
        self._centre = np.sort(sample, axis=0)[len(sample) // 2]  # Outliers do not move it.
        self._rows = np.zeros((size + -size % self._groups, dim + 2), np.float32)
        self._rows[:size] = self._expanded(data)
        self._rows[size:, -2] = 1e6 * _GREATEST_SQUARE  # Padding, too far to be chosen.

    def _expanded(self, points: FloatArray) -> NDArray[np.float32]:
        """Rows (z, z·z less its margin, 1), where z is a point less the centre."""
        rows = np.ones((len(points), points.shape[1] + 2), np.float32)
        z = np.subtract(points, self._centre, out=rows[:, :-2], casting="same_kind")
        rows[:, -2] = (1 - self._margin) * np.einsum("ij,ij->i", z, z)
        return rows

    def settle(self, points: FloatArray, distances: FloatArray, positions: IndexArray) -> None:
        """Fill in the neighbours of each point that is left with few candidates."""
        queries, candidates = np.divmod(np.flatnonzero(self._screen(points)), len(self._rows))
        counts = np.bincount(queries, minlength=len(points))
        settled = (counts >= self._k) & (counts <= self._most)
        queries, candidates = queries[settled[queries]], candidates[settled[queries]]
        offsets = self._data.take(candidates, axis=0) - points.take(queries, axis=0)
        squares = np.einsum("ij,ij->i", offsets, offsets)
        starts = counts[settled].cumsum() - counts[settled]
        chosen = np.lexsort((squares, queries))[starts[:, None] + np.arange(self._k)]
        distances[settled], positions[settled] = np.sqrt(squares[chosen]), candidates[chosen]

    @np.errstate(over="ignore", under="ignore", invalid="ignore")
    def _screen(self, points: FloatArray) -> NDArray[np.bool_]:
        """Which data may be among each point's neighbours; none if the point is out of range."""
        rows = self._expanded(points)
        squares = rows[:, -2].copy()
        rows[:, :-2] *= -2
        rows[:, -2], rows[:, -1] = 1, squares
        floors = rows @ self._rows.T
        # The k-th least of the groups' minima is at least the k-th least of all.
        minima = floors.reshape(len(points), -1, self._groups).min(axis=1)
        kth = np.partition(minima, self._k - 1, axis=1)[:, self._k - 1]
        # A floor is short by at most two margins of |x|^2 + |y|^2 <= 3 |x|^2 + 2 |x - y|^2.
        ceilings = (kth + 6 * self._margin * squares + _LEAST_SQUARE) / (1 - 4 * self._margin)
        ceilings[~(squares < _GREATEST_SQUARE)] = np.nan
        possible: NDArray[np.bool_] = floors <= ceilings[:, None]
        return possible
