"""The distribution function, quantiles and intervals of a distribution over one number."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from . import validation as validate
from .blocks import map_points
from .distribution import Distribution, Values
from .validation import FloatArray


class Cumulative(Distribution):
    """A distribution with ``cdf``, ``ppf`` and ``interval``.

    A family writes ``_cdf`` and ``_ppf`` for vectors and may let them overflow: warnings are off.
    """

    def cdf(self, x: ArrayLike) -> Values:
        """The probability of a value at most ``x``, for each point. It needs one dimension.

        Examples:
            >>> from prml_companion import Beta
            >>> Beta(2, 1).cdf([0.5, 3])
            array([0.25, 1.  ])
        """
        self._require_one_dimension()
        return map_points(self._cdf, self._numbers(x))

    def ppf(self, q: ArrayLike) -> Values:
        """The least number whose ``cdf`` reaches ``q``, for each entry. It needs one dimension.

        Examples:
            >>> from prml_companion import Beta
            >>> Beta(2, 1).ppf([0.25, 1])
            array([0.5, 1. ])
        """
        self._require_one_dimension()
        levels = validate.float_array("q", q)
        refused = ~((levels >= 0) & (levels <= 1))
        if refused.any():
            raise ValueError(f"q must lie in [0, 1], got {levels[refused][0]}")
        return map_points(self._ppf, levels)

    def interval(self, mass: float = 0.95) -> tuple[float, float]:
        """The ends of the interval that holds ``mass``, with equal tails. It needs one dimension.

        Examples:
            >>> from prml_companion import Gaussian
            >>> low, high = Gaussian([0, 10], [[1, 1], [1, 4]]).marginal([1]).interval(0.95)
            >>> print(f"{low:.2f} {high:.2f}")
            6.08 13.92
        """
        tail = 0.5 * (1 - validate.probability("mass", mass))
        low, high = map(float, np.ravel(self.ppf([tail, 1 - tail])))
        return low, high

    def _require_one_dimension(self) -> None:
        """Refuse a distribution over several numbers."""

    def _numbers(self, x: ArrayLike) -> FloatArray:
        """Points, as one number each."""
        return validate.float_array("x", x)

    @abstractmethod
    def _cdf(self, x: FloatArray) -> FloatArray: ...

    @abstractmethod
    def _ppf(self, q: FloatArray) -> FloatArray: ...


class OverVectors(Cumulative):
    """A distribution over vectors, which has quantiles when their length is 1."""

    @property
    @abstractmethod
    def dim(self) -> int:
        """The length of a point, D."""

    def _require_one_dimension(self) -> None:
        if self.dim != 1:
            raise ValueError(
                f"cdf, ppf and interval need one dimension, but this {type(self).__name__} has "
                f"{self.dim}: take marginal([i]) first"
            )

    def _numbers(self, x: ArrayLike) -> FloatArray:
        return validate.vector_points("x", x, 1)[..., 0]
