"""The bases of distributions over one number."""

import math
from abc import abstractmethod
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.blocks import map_points
from .._core.cumulative import Cumulative
from .._core.distribution import Values
from .._core.validation import FloatArray
from ._numerics.counts import nearest_counts
from ._numerics.quantiles import least_integers

_HUGE = 1e308  # A larger integer may not convert to a float.


class Univariate(Cumulative):
    """A distribution over one number, whose methods act on each entry of an array.

    A family writes its formulas for vectors and may let them overflow: warnings are off.

    Examples:
        >>> from prml_companion import Normal
        >>> Normal(0, 1).cdf([-np.inf, 0])
        array([0. , 0.5])
    """

    def logpdf(self, x: ArrayLike) -> Values:
        """The log density, or log probability, at each entry of ``x``.

        It is ``-inf`` outside the support and NaN at NaN.

        Examples:
            >>> from prml_companion import Gamma
            >>> Gamma(1, 1).logpdf([-1, 2])
            array([-inf,  -2.])
        """
        if isinstance(x, float) or (isinstance(x, (int, np.integer)) and -_HUGE < x < _HUGE):
            point: Any = np.float64(x)  # Follows the rules of arrays at a tenth of their cost.
            with np.errstate(all="ignore"):
                value = float(self._logpdf(point))
            if math.isfinite(value):
                return value
        return map_points(self._logpdf_anywhere, validate.float_array("x", x))

    def _logpdf_anywhere(self, x: FloatArray) -> FloatArray:
        values = self._logpdf(x)
        finite = np.isfinite(values)
        if np.count_nonzero(finite) < len(x):
            rare = np.flatnonzero(~finite)
            x = x[rare]
            values[rare] = np.where(np.isnan(x), np.nan, self._logpdf_at_extremes(x))
        return values

    @abstractmethod
    def _logpdf(self, x: FloatArray) -> FloatArray:
        """The usual formula, for a vector or a NumPy scalar: right wherever it is finite."""

    def _logpdf_at_extremes(self, x: FloatArray) -> Values:
        """The log density where the usual formula is not finite."""
        return -math.inf


class Successes(Univariate):
    """A distribution over the whole numbers from 0 to ``n``."""

    n: int

    def _logpdf(self, x: FloatArray) -> FloatArray:
        if not x.ndim:
            count = float(x)
            valid = 0 <= count <= self.n and count.is_integer()
            return cast(FloatArray, self._log_mass(count) if valid else -math.inf)
        counts = nearest_counts(x, self.n)
        least, most = counts.min(), counts.max()
        if 2 * (most - least) < len(x):  # Counts repeat, so evaluate each once.
            values = self._log_mass(np.arange(least, most + 1))[(counts - least).astype(np.intp)]
        else:
            values = self._log_mass(counts)
        return np.where(counts == x, values, -np.inf)

    def _cdf(self, x: FloatArray) -> FloatArray:
        result = np.where(np.isnan(x), np.nan, x >= self.n)
        inside = (x >= 0) & (x < self.n)
        result[inside] = self._mass_up_to(np.floor(x[inside]))
        return result

    def _ppf(self, q: FloatArray) -> FloatArray:
        least, most = self._support
        if most - least < len(q):
            counts = least + np.searchsorted(self._cdf(np.arange(least, most, dtype=float)), q)
        else:
            counts = least_integers(lambda k: self._cdf(k.astype(float)) >= q, len(q), least, most)
        return np.where(q == 1, float(most), counts)

    @property
    def _support(self) -> tuple[int, int]:
        return 0, self.n

    @abstractmethod
    def _log_mass(self, k: Any) -> Any:
        """The log probability of a float or a vector of whole numbers from 0 to ``n``."""

    @abstractmethod
    def _mass_up_to(self, k: FloatArray) -> Values:
        """The ``cdf`` at whole numbers from 0 to ``n - 1``."""
