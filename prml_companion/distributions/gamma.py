"""The gamma distribution, and inference for a Gaussian's precision."""

import math
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._core import validation as validate
from .._core.distribution import ExponentialForm
from .._core.special import (
    LOG_2PI,
    MODERATE_SHAPE,
    deviances,
    gamma_entropy,
    log1p_ratio,
    log_gamma_peak,
    log_gamma_ratio,
)
from .._core.validation import FloatArray
from ..sequential.moments import is_empty
from ._fitting.log_gaps import TIGHT, mean_log, tight_log_gap
from ._fitting.shape_equations import gamma_shape
from ._fitting.summary import Observations, summarize
from ._forms import constant_log_h, statistics
from ._numerics.gamma_kl import exact_deviance, shape_divergence
from ._numerics.large_shapes import LARGE_GAMMA_SHAPE, gamma_cdf
from ._numerics.quantiles import verified
from ._numerics.rounding import quotient
from ._shapes import shape_parameter
from ._univariate import Univariate
from .student import StudentT


class Gamma(Univariate):
    r"""A distribution over a positive number (PRML 2.146).

    .. math:: \mathrm{Gam}(\lambda \mid a, b) = \frac{b^a}{\Gamma(a)} \lambda^{a - 1} e^{-b \lambda}

    This is the conjugate prior for the precision of a Gaussian whose mean is known.

    Args:
        shape: :math:`a > 0`.
        rate: :math:`b > 0`, the reciprocal of SciPy's scale.

    Examples:
        >>> Gamma(1, 1).update([9, 12], mean=10)
        Gamma(shape=2.0, rate=3.5)
    """

    shape: float
    rate: float

    def __init__(self, shape: float, rate: float) -> None:
        self._set(shape=shape_parameter("shape", shape), rate=validate.positive("rate", rate))

    @classmethod
    def fit(cls, data: ArrayLike) -> Self:
        r"""Maximum likelihood from two or more positive numbers ``(N,)``.

        The shape solves :math:`\ln a - \psi(a) = \ln \bar x - \overline{\ln x}`.

        Examples:
            >>> print(f"{Gamma.fit([1, 2, 6]).shape:.4f}")
            2.0004
        """
        x = validate.unscanned_data("data", data, minimum=2)
        with np.errstate(all="ignore"):
            mean = float(np.add.reduce(x)) / len(x)
            gap = -mean_log(x, mean) if mean > 0 else math.nan
        if not math.isfinite(gap):
            validate.require_finite("data", x)
            if x.min() > 0:
                raise ValueError("data must be rescaled: their sum overflows")
            raise ValueError(f"data must be positive, got {x.min()}")
        if gap < TIGHT:
            validate.require_spread("data", x)
            gap = tight_log_gap(x, mean)
        shape = gamma_shape(gap)
        if shape / mean == math.inf:
            raise ValueError("data must be rescaled: the fitted rate overflows")
        return cls(shape, shape / mean)

    @property
    def mean(self) -> float:
        """``shape / rate`` (PRML 2.147)."""
        return self.shape / self.rate

    @property
    def var(self) -> float:
        """``shape / rate^2`` (PRML 2.148)."""
        return self.mean / self.rate

    @property
    def mode(self) -> float:
        """``(shape - 1) / rate``, or 0 for a shape below 1."""
        return max(self.shape - 1, 0.0) / self.rate

    def entropy(self) -> float:
        r"""The differential entropy in nats.

        .. math:: a - \ln b + \ln\Gamma(a) + (1 - a) \psi(a)

        Examples:
            >>> print(f"{Gamma(1, 1).entropy():.4f}")
            1.0000
        """
        return gamma_entropy(self.shape) - math.log(self.rate)

    def kl_divergence(self, other: Self) -> float:
        r""":math:`\mathrm{KL}(\text{self} \,\|\, \text{other})` in nats; primes mark ``other``.

        .. math::
            (a - a') \psi(a) + \ln \frac{\Gamma(a')}{\Gamma(a)}
            + a' \ln \frac{b}{b'} + a \frac{b' - b}{b}

        Examples:
            >>> print(f"{Gamma(1, 1).kl_divergence(Gamma(1, 2)):.4f}")
            0.3069
        """
        self._require_same_family(other)
        expected = Fraction(self.shape) * Fraction(other.rate) / Fraction(self.rate)
        return shape_divergence(self.shape, other.shape) + exact_deviance(other.shape, expected)

    def update(self, data: Observations, *, mean: float) -> Self:
        r"""The posterior, from Gaussian data ``(N,)`` of known mean (PRML 2.150, 2.151).

        .. math:: a_N = a + \frac N2, \qquad b_N = b + \frac12 \sum_n (x_n - \mu)^2

        Examples:
            >>> Gamma(2, 1).update([-1, 3], mean=0)
            Gamma(shape=3.0, rate=6.0)
        """
        size, squares = _squares_about(data, mean)
        return type(self)(self.shape + 0.5 * size, self.rate + 0.5 * squares)

    def predictive(self, *, mean: float) -> StudentT:
        """The distribution of the next Gaussian observation (PRML 2.158).

        Examples:
            >>> Gamma(2, 1).predictive(mean=5)
            StudentT(loc=5.0, precision=2.0, dof=4.0)
        """
        return StudentT(validate.real("mean", mean), self.mean, 2 * self.shape)

    def log_evidence(self, data: Observations, *, mean: float) -> float:
        r"""The log density of Gaussian data ``(N,)`` of known mean, under this prior.

        .. math:: \ln \frac{b^a\, \Gamma(a_N)}{b_N^{a_N}\, \Gamma(a)} - \frac N2 \ln 2\pi

        Examples:
            >>> print(f"{Gamma(2, 1).log_evidence([-1, 3], mean=0):.4f}")
            -6.5200
        """
        return self._log_evidence(*_squares_about(data, mean))

    def exponential_form(self) -> ExponentialForm:
        r"""The form with :math:`\eta = (a - 1, -b)` and :math:`u = (\ln\lambda, \lambda)`.

        Examples:
            >>> Gamma(3, 5).exponential_form().eta
            array([ 2., -5.])
        """
        u = partial(statistics, (np.log, np.positive))
        return ExponentialForm([self.shape - 1, -self.rate], u, constant_log_h, _log_g)._of(self)

    def _log_evidence(self, size: int, squares: float) -> float:
        half, gain = 0.5 * size, 0.5 * squares
        spread = self.shape * log1p_ratio(gain, self.rate)
        scale = half * (LOG_2PI + math.log(self.rate + gain))
        return log_gamma_ratio(self.shape, half) - spread - scale

    @cached_property
    def _log_normalizer(self) -> float:
        return self.shape * math.log(self.rate) - math.lgamma(self.shape)

    @cached_property
    def _centre(self) -> tuple[float, float, float]:
        """The mean, its rounding error, and the constant of the centred log density."""
        return *quotient(self.shape, (self.rate,)), log_gamma_peak(self.shape)

    def _logpdf(self, x: FloatArray) -> FloatArray:
        shape, rate = self.shape, self.rate
        if shape <= MODERATE_SHAPE:
            return (shape - 1) * np.log(x) - rate * x + self._log_normalizer
        return self._centre[2] - np.log(x) - self._misfit(x)

    def _misfit(self, x: FloatArray) -> FloatArray:
        mean, error, _ = self._centre
        return deviances(self.shape, self.rate * x, self.rate * ((mean - x) + error))

    def _logpdf_at_extremes(self, x: FloatArray) -> FloatArray:
        values = special.xlogy(self.shape - 1, x) - self.rate * x + self._log_normalizer
        return np.where((x >= 0) & (x < np.inf), values, -np.inf)

    def _cdf(self, x: FloatArray) -> FloatArray:
        shape = self.shape
        if shape < LARGE_GAMMA_SHAPE:
            return np.asarray(special.gammainc(shape, self.rate * np.maximum(x, 0)), dtype=float)
        mean, error, _ = self._centre
        misfit = np.where((x <= 0) | (self.rate * x == np.inf), np.inf, self._misfit(x))
        return gamma_cdf(shape, np.copysign(np.sqrt(2 * misfit), (x - mean) - error))

    def _ppf(self, q: FloatArray) -> FloatArray:
        guess = np.asarray(special.gammaincinv(self.shape, q) / self.rate, dtype=float)
        return verified(self._cdf, q, guess)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        draws = rng.standard_gamma(self.shape, shape)
        draws /= self.rate
        return draws[()]


def _squares_about(data: Observations, mean: float) -> tuple[int, float]:
    """The number of observations, and their sum of squares about ``mean``."""
    mean = validate.real("mean", mean)
    if is_empty(data):
        return 0, 0.0
    summary = summarize(data)
    shift = summary.mean_minus(mean)
    return summary.size, summary.scatter + summary.size * shift * shift


def _log_g(eta: FloatArray) -> float:
    return Gamma(eta[0] + 1, -eta[1])._log_normalizer
