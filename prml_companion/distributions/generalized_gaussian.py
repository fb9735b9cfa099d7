"""The generalized Gaussian distribution."""

import math
import sys
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._core import validation as validate
from .._core.blocks import blocks
from .._core.distribution import ExponentialForm, quiet_exp
from .._core.validation import FloatArray
from ._forms import constant_log_h, statistics
from ._univariate import Univariate

_LOG_2 = math.log(2)

# Where |x|^q / (2 sigma2) is below this, the density is flat to rounding.
_FLAT = 1e-17

# A fitted q is sought within this many doublings of 1.
_DOUBLINGS = 12


class GeneralizedGaussian(Univariate):
    r"""A zero-mean density with exponent ``q``: Laplace at 1, Gaussian at 2 (PRML 2.293).

    .. math::
        p(x \mid \sigma^2, q) = \frac{q}{2 (2 \sigma^2)^{1/q} \Gamma(1/q)}
        \exp\Big\{-\frac{|x|^q}{2 \sigma^2}\Big\}

    Args:
        sigma2: :math:`\sigma^2 > 0`, which is the variance only for ``q = 2``.
        q: The positive exponent.

    Examples:
        >>> laplace = GeneralizedGaussian(sigma2=0.5, q=1)
        >>> print(f"{laplace.pdf(0):.2f} {laplace.var:.2f}")
        0.50 2.00
    """

    sigma2: float
    q: float

    def __init__(self, sigma2: float, q: float) -> None:
        self._set(sigma2=validate.positive("sigma2", sigma2), q=validate.positive("q", q))

    @classmethod
    def fit(cls, data: ArrayLike, *, q: float | None = None) -> Self:
        r"""Maximum likelihood from numbers ``(N,)``: :math:`2 \sigma^2 = q\, \overline{|x|^q}`.

        Args:
            data: The observations.
            q: The exponent, if it is known. Otherwise the fit climbs from ``q = 1`` to the
                nearest maximum. It refuses data whose likelihood only grows towards a box
                (``q`` infinite) or a spike (``q = 0``), as small samples often do.

        Examples:
            >>> print(f"{GeneralizedGaussian.fit([-1, 3], q=1).sigma2:.4f}")
            1.0000
        """
        x = validate.scalar_data("data", data, minimum=2 if q is None else 1)
        log_sizes = np.log(np.abs(x[x != 0]))
        if not log_sizes.size:
            raise ValueError("data must not all be 0: the likelihood has no maximum")
        log_largest = float(log_sizes.max())
        log_sizes -= log_largest
        q = _fitted_exponent(log_sizes, len(x)) if q is None else validate.positive("q", q)
        log_sigma2 = math.log(0.5 * q * _power_means(log_sizes, len(x), q)[0]) + q * log_largest
        if abs(log_sigma2) > -math.log(sys.float_info.min):
            raise ValueError(f"data must be rescaled: at q = {q:.4g}, sigma2 is out of range")
        return cls(math.exp(log_sigma2), q)

    @property
    def mean(self) -> float:
        """0."""
        return 0.0

    @property
    def var(self) -> float:
        r""":math:`(2 \sigma^2)^{2/q}\, \Gamma(3/q) / \Gamma(1/q)`."""
        log_ratio = math.lgamma(1 + 3 / self.q) - math.lgamma(1 + 1 / self.q) - math.log(3)
        return float(quiet_exp(2 * self._log_scale + log_ratio))

    @property
    def mode(self) -> float:
        """0."""
        return 0.0

    def entropy(self) -> float:
        r"""The differential entropy in nats.

        .. math:: \frac1q - \ln p(0)

        Examples:
            >>> print(f"{GeneralizedGaussian(1, 2).entropy():.4f}")
            1.4189
        """
        return 1 / self.q - self._log_peak

    def exponential_form(self) -> ExponentialForm:
        r"""For this ``q``, the form with :math:`\eta = -1 / (2 \sigma^2)` and :math:`u = |x|^q`.

        Examples:
            >>> GeneralizedGaussian(2, 1).exponential_form().eta
            array([-0.25])
        """
        u = partial(statistics, (partial(_power, self.q),))
        form = ExponentialForm(-0.5 / self.sigma2, u, constant_log_h, partial(_log_g, self.q))
        return form._of(self)

    @cached_property
    def _log_scale(self) -> float:
        doubled = 2 * self.sigma2
        return (
            math.log(doubled) if doubled < math.inf else _LOG_2 + math.log(self.sigma2)
        ) / self.q

    @cached_property
    def _log_peak(self) -> float:
        return -_LOG_2 - self._log_scale - math.lgamma(1 + 1 / self.q)

    def _logpdf(self, x: FloatArray) -> FloatArray:
        return self._log_peak - 0.5 / self.sigma2 * _power(self.q, x)

    def _exponent(self, x: FloatArray) -> FloatArray:
        """|x|^q / (2 sigma2), with no overflow on the way."""
        return np.exp(self.q * (np.log(np.abs(x)) - self._log_scale))

    def _logpdf_at_extremes(self, x: FloatArray) -> FloatArray:
        return self._log_peak - self._exponent(x)

    def _cdf(self, x: FloatArray) -> FloatArray:
        exponent = self._exponent(x)
        flat = 0.5 - np.exp(np.log(np.abs(x)) + self._log_peak)
        tail = np.where(exponent < _FLAT, flat, 0.5 * special.gammaincc(1 / self.q, exponent))
        return np.where(x < 0, tail, 1 - tail)

    def _ppf(self, q: FloatArray) -> FloatArray:
        exponent = special.gammainccinv(1 / self.q, 2 * np.minimum(q, 1 - q))
        flat = np.log(np.abs(q - 0.5)) - self._log_peak
        log_size = np.where(exponent < _FLAT, flat, self._log_scale + np.log(exponent) / self.q)
        return np.copysign(np.exp(log_size), q - 0.5)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        # A mixture of uniform distributions, whose gamma variable cannot underflow at large q.
        log_widths = np.log(rng.standard_gamma(1 + 1 / self.q, shape)) / self.q + self._log_scale
        with np.errstate(over="ignore"):
            return np.exp(log_widths) * rng.uniform(-1, 1, shape)


def _power(q: float, x: FloatArray) -> FloatArray:
    return abs(x) ** q


def _log_g(q: float, eta: FloatArray) -> float:
    return GeneralizedGaussian(0.5 / validate.positive("-eta", -eta[0]), q)._log_peak


def _power_means(log_sizes: FloatArray, count: int, q: float) -> tuple[float, float]:
    """The mean of |x|^q over ``count`` points, and the mean of ln |x| weighted by |x|^q."""
    total = weighted = 0.0
    for block in blocks(log_sizes):
        powers = np.exp(q * block)
        total += float(np.add.reduce(powers))
        weighted += float(powers.dot(block))
    return total / count, weighted / total


def _fitted_exponent(log_sizes: FloatArray, count: int) -> float:
    from scipy.optimize import brentq  # Slow to import, and seldom needed.

    def slope(q: float) -> float:
        """Of the mean log likelihood in ln q, with sigma2 at its best."""
        mean_power, mean_log = _power_means(log_sizes, count, q)
        return (float(special.digamma(1 + 1 / q)) + math.log(q * mean_power)) / q - mean_log

    rising = slope(1.0) > 0
    q, factor = 1.0, math.sqrt(2 if rising else 0.5)
    for _ in range(2 * _DOUBLINGS):
        if (slope(q * factor) > 0) != rising:
            return brentq(slope, q, q * factor, xtol=1e-15 * q)
        q *= factor
    limit = "infinity" if rising else "0"
    raise ValueError(f"data do not determine q: the likelihood grows as q tends to {limit}; pass q")
