"""A Gaussian for each time step."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, overload

import numpy as np

from .._core import validation as validate
from .._core.frozen import Frozen, read_only
from .._core.validation import FloatArray
from ..gaussian.gaussian import Gaussian


class GaussianSequence(Frozen):
    """The marginal Gaussians of a series: ``sequence[t]`` is the one at step ``t``.

    In a batch every array has a leading axis for the series, so ``sequence[b]`` is one series and
    ``sequence[b, t]`` a Gaussian. A slice gives a shorter sequence.

    After a diffuse start, a variable that the data have not yet identified has an infinite
    variance. Its mean is NaN, the zeros in the rest of its row and column are placeholders, and
    asking for that step's ``Gaussian`` raises ``ValueError``.

    Attributes:
        mean: Shape ``(T, n)``.
        cov: Shape ``(T, n, n)``.

    Examples:
        >>> from prml_companion import StateSpaceModel
        >>> filtered = StateSpaceModel(1, 0, 1, 4).filter([1, 3]).filtered
        >>> len(filtered), filtered[1]
        (2, Gaussian(mean=[2], cov=[[2]]))
    """

    mean: FloatArray
    cov: FloatArray

    def __init__(self, mean: FloatArray, cov: FloatArray) -> None:
        vars(self).update(mean=read_only(mean.view()), cov=read_only(cov.view()))

    @cached_property
    def var(self) -> FloatArray:
        """The variance of each variable, ``(T, n)``."""
        return self.cov.diagonal(axis1=-2, axis2=-1)

    @cached_property
    def sd(self) -> FloatArray:
        """The standard deviation of each variable, ``(T, n)``."""
        return read_only(np.sqrt(self.var))

    def interval(self, mass: float = 0.95) -> tuple[FloatArray, FloatArray]:
        r"""The ends, each ``(T, n)``, of the central interval that has this probability.

        .. math:: \mu \pm \sqrt{2} \operatorname{erf}^{-1}(p) \, \sigma

        Examples:
            >>> lower, upper = GaussianSequence(np.zeros((1, 1)), np.ones((1, 1, 1))).interval(0.95)
            >>> print(lower.round(2), upper.round(2))
            [[-1.96]] [[1.96]]
        """
        from scipy.special import erfinv

        multiple = np.sqrt(2) * erfinv(validate.probability("mass", mass))
        half_width = np.zeros(self.sd.shape)
        np.multiply(multiple, self.sd, out=half_width, where=(self.sd > 0) & (multiple > 0))
        centre = np.where(np.isinf(half_width), 0.0, self.mean)
        return centre - half_width, centre + half_width

    def __len__(self) -> int:
        return len(self.mean)

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    @overload
    def __getitem__(self, position: slice) -> GaussianSequence: ...
    @overload
    def __getitem__(self, position: int | tuple[int | slice, int | slice]) -> Any: ...
    def __getitem__(self, position: Any) -> Gaussian | GaussianSequence:
        axes = position if isinstance(position, tuple) else (position,)
        if len(axes) >= self.mean.ndim or any(axis is Ellipsis for axis in axes):
            raise IndexError("a sequence is indexed by step, or in a batch by series and step")
        mean, cov = self.mean[position], self.cov[position]
        if mean.ndim > 1:
            return GaussianSequence(mean, cov)
        unidentified = np.flatnonzero(np.isinf(cov.diagonal())).tolist()
        if unidentified:
            raise ValueError(
                f"there is no Gaussian at step {position}: the start is diffuse, and the data have "
                f"not identified variables {unidentified}. Read .mean and .cov for the others"
            )
        return Gaussian(mean, cov)

    def __repr__(self) -> str:
        *batch, steps, size = self.mean.shape
        series = f"{batch[0]} series, " if batch else ""
        return f"<GaussianSequence: {series}{steps} steps, dimension {size}>"


def unidentified_as_nan(mean: FloatArray, cov: FloatArray) -> FloatArray:
    """A copy of the means, with NaN for those whose variance is infinite."""
    return np.where(np.isinf(cov.diagonal(axis1=-2, axis2=-1)), np.nan, mean)
