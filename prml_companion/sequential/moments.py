"""A mean and a covariance that grow with the data and can be merged."""

import math
from functools import reduce
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.blocks import block_slices, centred_columns
from .._core.frozen import Frozen
from .._core.overflow import refuses_overflow
from .._core.storable import State
from .._core.validation import FloatArray

_FEW_POINTS = 4096
_STRIDE = 61
_ONES = np.ones(_FEW_POINTS)  # A product with ones is the quickest sum along short rows.


class Moments(NamedTuple):
    """The centred sufficient statistics of at least one point.

    The mean is ``origin + shift``, with an origin among the points. Kept apart, the two hold
    the digits that a large offset would round away.
    """

    size: int
    origin: FloatArray
    shift: FloatArray
    scatter: FloatArray

    @property
    def mean(self) -> FloatArray:
        return self.origin + self.shift

    def offset_from(self, point: FloatArray | float) -> FloatArray:
        """The mean less ``point``."""
        return (self.origin - point) + self.shift

    def merge(self, other: Moments) -> Moments:
        size = self.size + other.size
        gap = other.offset_from(self.origin) - self.shift
        between = (self.size * other.size / size) * (gap[:, None] * gap)
        shift = self.shift + (other.size / size) * gap
        return Moments(size, self.origin, shift, self.scatter + other.scatter + between)


class RunningMoments(Frozen):
    r"""The count, mean and covariance of all the data seen so far (PRML 2.126).

    Two summaries merge exactly, with :math:`\mathbf{d}` the difference of their means and
    :math:`\mathbf{S}` a sum of squares about the mean:

    .. math::
        \boldsymbol\mu = \boldsymbol\mu_1 + \frac{N_2}{N} \mathbf{d}, \qquad
        \mathbf{S} = \mathbf{S}_1 + \mathbf{S}_2 + \frac{N_1 N_2}{N} \mathbf{d} \mathbf{d}^T

    Memory does not grow with N, and a large offset costs no accuracy. ``Gaussian.fit`` and the
    conjugate updates of Gaussian data take a summary in place of the data.

    Args:
        data: The first points, if any: ``(N, D)`` for vectors, ``(N,)`` for scalars.
        dim: The length of a point, if they are vectors. Give it to start with a single vector
            ``(D,)``, which would otherwise be read as D scalars.

    Examples:
        >>> moments = RunningMoments([1, 2]).update(6)
        >>> moments.count, moments.mean
        (3, 3.0)
        >>> (moments + RunningMoments([3])).var
        3.5
    """

    _moments: Moments | None
    _dim: int | None  # None for scalars, and while nothing is known.
    _repr_fields = ("count", "mean", "cov")

    def __init__(self, data: ArrayLike = (), *, dim: int | None = None) -> None:
        array = validate.float_array("data", data)
        if dim is not None:
            dim = validate.count("dim", dim, minimum=1)
        points = validate.data_matrix("data", array, dim, minimum=0)
        if dim is None and array.ndim == 2:
            dim = points.shape[1]
        self._set(_moments=_measure(points) if len(points) else None, _dim=dim)

    def update(self, data: ArrayLike) -> RunningMoments:
        """The summary with more points, or one more; this one is unchanged.

        Examples:
            >>> RunningMoments(dim=2).update([1, 2]).update([[3, 2], [5, 8]]).mean
            array([3., 4.])
        """
        more = RunningMoments(data, dim=self._width)
        return self._joined(more, self._dim if self._width else more._dim)

    def merge(self, other: RunningMoments) -> RunningMoments:
        """The summary of both sets of data, also written ``self + other``.

        Examples:
            >>> RunningMoments([1, 2]).merge(RunningMoments([6])).mean
            3.0
        """
        if not isinstance(other, RunningMoments):
            raise TypeError(f"other must be a RunningMoments, got {type(other).__name__}")
        if self._width and other._width and self._width != other._width:
            raise ValueError(f"other must have dimension {self._width}, got {other._width}")
        return self._joined(other, self._dim or other._dim)

    __add__ = merge

    @property
    def count(self) -> int:
        """The number of points, N."""
        return self._moments.size if self._moments else 0

    @property
    def mean(self) -> Any:
        """The mean (PRML 2.121): ``(D,)``, or a float for scalars."""
        return self._shaped(self._at_least(1).mean)

    @property
    def cov(self) -> Any:
        """The maximum-likelihood covariance (PRML 2.122): ``(D, D)``, or a float for scalars."""
        return self._shaped(self._at_least(1).scatter / self.count)

    @property
    def unbiased_cov(self) -> Any:
        """The covariance with divisor N - 1 (PRML 2.125), shaped like ``cov``."""
        return self._shaped(self._at_least(2).scatter / (self.count - 1))

    @property
    def var(self) -> Any:
        """The diagonal of ``cov``: ``(D,)``, or a float for scalars."""
        return self._shaped(self._at_least(1).scatter.diagonal() / self.count)

    def __repr__(self) -> str:
        return super().__repr__() if self._moments else f"RunningMoments(dim={self._dim})"

    def _arguments(self) -> State:
        known = {"mean": self.mean, "cov": self.cov} if self._moments else {}
        return {"dim": self._dim, "count": self.count} | known

    def _state(self) -> State:
        state: State = {"dim": self._dim, "count": self.count}
        if self._moments:
            _, state["origin"], state["shift"], state["scatter"] = self._moments
        return state

    def _restore(self, state: State) -> None:
        dim, count = state.pop("dim"), state.pop("count")
        self._set(_moments=Moments(count, **state) if count else None, _dim=dim)

    @property
    def _width(self) -> int | None:
        return len(self._moments.origin) if self._moments else self._dim

    def _shaped(self, array: FloatArray) -> Any:
        return array if self._dim else array.item()

    def _at_least(self, minimum: int) -> Moments:
        validate.require_size("data", self.count, minimum)
        return cast(Moments, self._moments)

    @refuses_overflow
    def _joined(self, other: RunningMoments, dim: int | None) -> RunningMoments:
        parts = [part for part in (self._moments, other._moments) if part]
        joined = object.__new__(RunningMoments)
        joined._set(_moments=reduce(Moments.merge, parts) if parts else None, _dim=dim)
        return joined


def is_empty(data: ArrayLike | RunningMoments, dim: int = 1) -> bool:
    """Whether ``data`` is a batch of no points, which leaves a prior as it is."""
    if isinstance(data, RunningMoments):
        return not data.count and data._dim in (None, dim)
    if isinstance(data, (list, tuple)):
        return not data
    return getattr(data, "shape", None) in ((0,), (0, dim))


def summarize(
    data: ArrayLike | RunningMoments, dim: int | None = None, minimum: int = 1
) -> Moments:
    """The statistics of the argument ``data``, be it points or a summary of them."""
    if not isinstance(data, RunningMoments):
        return _measure(validate.data_matrix("data", data, dim, minimum))
    moments = data._at_least(minimum)
    if dim not in (None, len(moments.origin)):
        raise ValueError(f"data must have dimension {dim}, got {len(moments.origin)}")
    return moments


def _measure(points: FloatArray) -> Moments:
    moments = _accumulate(points)
    if not math.isfinite(sum(moments.scatter.diagonal().tolist())):
        validate.require_finite("data", points)
        raise ValueError("data must be rescaled: its sum of squares overflows")
    return moments


@np.errstate(over="ignore", invalid="ignore")
def _accumulate(points: FloatArray) -> Moments:
    size, dim = points.shape
    if size <= _FEW_POINTS:
        origin = points[0].copy()
        columns = centred_columns(points, origin)
        shift = columns.dot(_ONES[:size]) / size
        columns -= shift[:, None]
        return Moments(size, origin, shift, np.dot(columns, columns.T))
    # One pass about a subsample's mean. Squares about it exceed the scatter by a factor of at most
    # the stride plus one, and usually by next to nothing, so the subtraction is safe.
    origin = _accumulate(points[::_STRIDE]).mean
    sums, squares = np.zeros(dim), np.zeros((dim, dim))
    cuts = list(block_slices(size, dim))
    ones = np.ones(min(cuts[0].stop, size))
    origins = np.tile(origin, (len(ones), 1))  # Broadcasting along short rows is slow.
    for block in cuts:
        rows = points[block]
        rows = rows - origins[: len(rows)]
        sums += ones[: len(rows)].dot(rows)
        squares += np.dot(rows.T, rows)
    shift = sums / size
    return Moments(size, origin, shift, squares - size * (shift[:, None] * shift))
