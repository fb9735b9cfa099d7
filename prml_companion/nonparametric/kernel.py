"""Kernel density estimates."""

import math
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from .._core import validation as validate
from .._core.blocks import slices
from .._core.distribution import Distribution, Values
from .._core.overflow import refuses_overflow
from .._core.validation import FloatArray
from . import _points

_KERNEL_SD = {"gaussian": 1.0, "box": math.sqrt(1 / 12)}
_BLOCK_PAIRS = 2**15
_FEW_POINTS = 4
# Expanding the square costs about this many units in the last place, at most.
_CENTRAL_EXPONENT = 512.0
# Exponents are held above the first, since exp is slow where it underflows. In a sum whose
# logarithm is above the second, that changes no digit.
_LOWEST_EXPONENT = -700.0
_LOWEST_PLAIN_SUM = -600.0


class KernelDensity(Distribution):
    r"""The average of one bump on each data point (PRML 2.249).

    .. math::
        p(\mathbf{x}) = \frac{1}{N} \sum_{n=1}^N \frac{1}{h^D}
        k\left(\frac{\mathbf{x} - \mathbf{x}_n}{h}\right)

    Every term is summed, so M points take time M N, but memory only M + N.

    Args:
        data: Shape ``(N,)`` or ``(N, D)``.
        bandwidth: h, one number or one for each axis. By default the kernel's standard deviation
            on each axis is :math:`N^{-1/(D+4)}` times the data's (Scott's rule).
        kernel: ``"gaussian"``, where h is the standard deviation (PRML 2.250), or ``"box"``, the
            Parzen window, where h is the side of a cube that includes its faces (PRML 2.247).

    Examples:
        >>> KernelDensity([0, 1, 5, 6], bandwidth=2, kernel="box").pdf([0.5, 3, 7])
        array([0.25 , 0.   , 0.125])
        >>> print(f"{KernelDensity([0, 1], bandwidth=1).logpdf(1001):.2f}")
        -500001.61
    """

    data: FloatArray
    bandwidth: Values
    kernel: str
    _widths: FloatArray

    def __init__(
        self,
        data: ArrayLike,
        bandwidth: ArrayLike | None = None,
        kernel: Literal["gaussian", "box"] = "gaussian",
    ) -> None:
        if kernel not in _KERNEL_SD:
            raise ValueError(f"kernel must be 'gaussian' or 'box', got {kernel!r}")
        kept = _points.stored(data)
        points = _points.rows(kept)
        dim = points.shape[1]
        if bandwidth is None:
            widths = _scott_rule(points) / _KERNEL_SD[kernel]
        else:
            widths = validate.vector("bandwidth", bandwidth)
        if widths.size not in (1, dim):
            raise ValueError(
                f"bandwidth must have 1 entry or one per axis ({dim}), got {widths.size}"
            )
        validate.positive("bandwidth", widths.min())
        shown = widths if widths.size > 1 else float(widths[0])
        self._set(data=kept, bandwidth=shown, kernel=kernel, _widths=widths * np.ones(dim))

    def logpdf(self, x: ArrayLike) -> Values:
        """The log density at points ``(..., D)``, or at each entry for data ``(N,)``.

        Examples:
            >>> print(f"{KernelDensity([[0, 0]], bandwidth=1).logpdf([0, 0]):.4f}")
            -1.8379
        """
        formula = self._log_count if self.kernel == "box" else self._log_gaussian_sum
        return _points.log_density(formula, x, self.data) - self._log_normalizer

    @cached_property
    def _log_normalizer(self) -> float:
        mass = 0 if self.kernel == "box" else len(self._widths) * math.log(2 * math.pi) / 2
        return mass + math.log(len(self.data)) + float(np.log(self._widths).sum())

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self._cubic(_points.rows(self.data)))

    def _cubic(self, points: FloatArray) -> FloatArray:
        """Coordinates in which the window is a cube."""
        return points * (float(self._widths.min()) / self._widths)

    def _log_count(self, points: FloatArray) -> FloatArray:
        reach = self._widths.min() / 2
        counts = self._tree.query_ball_point(self._cubic(points), reach, np.inf, return_length=True)
        return np.asarray(np.log(counts))

    @cached_property
    def _scaled(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Exact units, the data in them, and the weights that turn squares into exponents."""
        unit = _points.power_of_two(self._widths)
        return unit, _points.rows(self.data) / unit, 0.5 * (unit / self._widths) ** 2

    def _exponents(self, points: FloatArray) -> FloatArray:
        """The exponent of each data point's kernel, ``(M, N)``."""
        unit, centres, weights = self._scaled
        exponents: FloatArray = cdist(points / unit, centres, "sqeuclidean", w=weights)
        return np.negative(exponents, out=exponents)

    def _log_gaussian_sum(self, points: FloatArray) -> FloatArray:
        step = max(1, _BLOCK_PAIRS // len(self.data))
        if len(points) <= max(step, _FEW_POINTS):
            values, left = np.empty(len(points)), np.arange(len(points))
        else:
            values = self._central_log_sums(points, step)
            left = np.flatnonzero(~(values > _LOWEST_PLAIN_SUM))
        for block in slices(len(left), step):
            chosen = left[block]
            exponents = self._exponents(points[chosen])
            peak = exponents.max(axis=1, initial=-np.finfo(float).max)
            exponents -= peak[:, None]
            sums = _log_sum_exp(exponents)
            values[chosen] = np.where(sums > _LOWEST_PLAIN_SUM, peak + sums, -np.inf)
        return values

    def _central_log_sums(self, points: FloatArray, step: int) -> FloatArray:
        """The sums by matrix products, at points so central that little cancels; NaN elsewhere."""
        data = _points.rows(self.data)
        centre = np.einsum("ij->j", data) / len(data)
        kernels, queries = self._expanded(data, centre), self._expanded(points, centre)
        queries[[-2, -1]] = queries[[-1, -2]]
        central = np.flatnonzero(queries[-1] > -_CENTRAL_EXPONENT)
        values = np.full(len(points), np.nan)
        for block in slices(len(central), step):
            chosen = central[block]
            values[chosen] = _log_sum_exp(queries[:, chosen].T @ kernels)
        return values

    def _expanded(self, points: FloatArray, centre: FloatArray) -> FloatArray:
        """Columns (z, -z·z / 2, 1), where z is a point's place in bandwidths from the centre."""
        columns = np.ones((len(centre) + 2, len(points)))
        z = np.subtract(points.T, centre[:, None], out=columns[:-2])
        z /= self._widths[:, None]
        columns[-2] = -0.5 * np.einsum("ij,ij->j", z, z)
        return columns

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        centres = rng.choice(_points.rows(self.data), math.prod(shape))
        box = self.kernel == "box"
        noise = rng.uniform(-0.5, 0.5, centres.shape) if box else rng.standard_normal(centres.shape)
        return (centres + self._widths * noise).reshape(shape + self.data.shape[1:])[()]


def _log_sum_exp(exponents: FloatArray) -> FloatArray:
    """Along each row, without a shift. This overwrites its argument."""
    exponents.clip(_LOWEST_EXPONENT, 0.0, out=exponents)
    sums: FloatArray = np.exp(exponents, out=exponents).sum(axis=1)
    return np.log(sums)


@refuses_overflow
def _scott_rule(points: FloatArray) -> FloatArray:
    size, dim = points.shape
    deviations = np.subtract(points.T, points[0, :, None], order="C")
    reach = np.abs(deviations).max(axis=1)
    if not reach.all():
        raise ValueError("data must vary along every axis, or else bandwidth must be given")
    deviations /= reach[:, None]
    deviations -= deviations.sum(axis=1, keepdims=True) / size
    squares = np.vecdot(deviations, deviations)
    widths: FloatArray = size ** (-1 / (dim + 4)) * reach * np.sqrt(squares / (size - 1))
    return widths
