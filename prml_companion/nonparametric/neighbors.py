"""A density and a classifier from the K nearest neighbours, in Euclidean distance."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._core import validation as validate
from .._core.blocks import block_slices
from .._core.distribution import Values, quiet_exp
from .._core.frozen import Frozen
from .._core.validation import FloatArray, IndexArray
from . import _points
from ._search import NeighborSearch


class _Neighbors(Frozen):
    """Data, ready to be searched."""

    data: FloatArray
    k: int
    _search: NeighborSearch

    def __init__(self, data: ArrayLike, k: int) -> None:
        kept, k = _points.stored(data), validate.count("k", k, minimum=1)
        if k > len(kept):
            raise ValueError(f"k must be at most the number of data points, {len(kept)}; got {k}")
        self._set(data=kept, k=k, _search=NeighborSearch(_points.rows(kept), k))


class NeighborDensity(_Neighbors):
    r"""The K-nearest-neighbour density estimate (PRML 2.246).

    .. math:: p(\mathbf{x}) = \frac{K}{N V(\mathbf{x})}

    V is the volume of the smallest ball about x that holds K data points. The integral of this
    estimate diverges (PRML exercise 2.61), so it has no moments or samples. It is infinite where
    K data points coincide with x.

    Args:
        data: Shape ``(N,)`` or ``(N, D)``.
        k: K, from 1 to N.

    Examples:
        >>> NeighborDensity([0, 1, 2, 5], k=2).pdf([0.5, 4])
        array([0.5  , 0.125])
    """

    def logpdf(self, x: ArrayLike) -> Values:
        """The log of the estimate at points ``(..., D)``, or at each entry for data ``(N,)``.

        Examples:
            >>> print(f"{NeighborDensity([0, 4], k=1).logpdf(1):.4f}")
            -1.3863
        """
        return _points.log_density(self._logpdf, x, self.data)

    def pdf(self, x: ArrayLike) -> Values:
        """The estimate at points ``(..., D)``, or at each entry for data ``(N,)``.

        Examples:
            >>> print(f"{NeighborDensity([0, 4], k=1).pdf(1):.4f}")
            0.2500
        """
        return quiet_exp(self.logpdf(x))

    def _logpdf(self, points: FloatArray) -> FloatArray:
        dim = points.shape[1]
        log_unit_ball = dim / 2 * math.log(math.pi) - math.lgamma(dim / 2 + 1)
        radii = np.empty(len(points))
        for block in block_slices(len(points), self.k):
            radii[block] = self._search.nearest(points[block])[0][:, -1]
        log_volumes: FloatArray = log_unit_ball + dim * np.log(radii)
        return math.log(self.k / len(self.data)) - log_volumes


class NeighborClassifier(_Neighbors):
    r"""A vote among the K nearest data points (PRML 2.256).

    .. math:: p(\mathcal{C}_k \mid \mathbf{x}) = \frac{K_k}{K}

    Distance mixes the axes, so put them on comparable scales first.

    Args:
        data: Shape ``(N,)`` or ``(N, D)``.
        labels: The class of each point, ``(N,)``: numbers or strings.
        k: K, from 1 to N.

    Attributes:
        classes: The distinct labels, sorted.

    Examples:
        >>> classifier = NeighborClassifier([0, 1, 2, 5, 6], list("aabbb"), k=3)
        >>> classifier.predict([0, 4]).tolist(), classifier.predict_proba(0).round(2)
        (['a', 'b'], array([0.67, 0.33]))
    """

    labels: NDArray[Any]
    classes: NDArray[Any]
    _codes: IndexArray

    def __init__(self, data: ArrayLike, labels: ArrayLike, k: int) -> None:
        super().__init__(data, k)
        validate.require_unmasked("labels", labels)
        given = np.array(labels)
        if given.shape != (len(self.data),):
            raise ValueError(f"labels must have shape ({len(self.data)},), got {given.shape}")
        try:
            classes, codes = np.unique(given, return_inverse=True)
        except TypeError:
            raise TypeError("labels must be all numbers or all strings, none missing") from None
        if (classes != classes).any():
            raise ValueError("labels must not hold NaN")
        self._set(labels=given, classes=classes, _codes=codes)

    def predict_proba(self, x: ArrayLike) -> FloatArray:
        """Each class's share of the vote, ``(..., C)``, in the order of ``classes``.

        Examples:
            >>> NeighborClassifier([0, 1, 5], [7, 8, 8], k=2).predict_proba([0, 5])
            array([[0.5, 0.5],
                   [0. , 1. ]])
        """
        points = _points.queries(x, self.data)
        shares = np.empty((*points.shape[:-1], len(self.classes)))
        for block, _, votes in self._polls(points):
            shares.reshape(-1, len(self.classes))[block] = votes / self.k
        return shares

    def predict(self, x: ArrayLike) -> Any:
        """The label with most votes at each point. Of tied classes, the nearest wins.

        Examples:
            >>> NeighborClassifier([0, 1, 5], [7, 8, 8], k=2).predict([0, 5])
            array([7, 8])
        """
        points = _points.queries(x, self.data)
        winners = np.empty(points.shape[:-1], np.intp)
        for block, voters, votes in self._polls(points):
            first = np.take_along_axis(votes, voters, axis=1).argmax(axis=1)
            winners.reshape(-1)[block] = voters[np.arange(len(voters)), first]
        return self.classes[winners]

    def _polls(self, points: FloatArray) -> Iterator[tuple[slice, IndexArray, IndexArray]]:
        """For each block of points: the neighbours' classes, nearest first, and the tallies."""
        validate.require_finite("x", points)
        flat, classes = points.reshape(-1, points.shape[-1]), len(self.classes)
        for block in block_slices(len(flat), max(self.k, classes)):
            _, positions = self._search.nearest(flat[block])
            voters = self._codes[positions]
            cells = voters + classes * np.arange(len(voters))[:, None]
            votes = np.bincount(cells.ravel(), minlength=classes * len(voters))
            yield block, voters, votes.reshape(-1, classes)
