"""The gamma distribution, and inference for a Gaussian's precision."""

import math
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .. import _validation as validate
from .._distribution import ExponentialForm
from .._special import (
    LOG_2PI,
    MODERATE_SHAPE,
    deviances,
    gamma_entropy,
    log1p_ratio,
    log_gamma_peak,
    log_gamma_ratio,
    polynomial,
)
from .._validation import FloatArray
from ._fitting.log_gaps import TIGHT, mean_log, tight_log_gap
from ._fitting.shape_equations import gamma_shape
from ._fitting.summary import Observations, summarize
from ._forms import constant_log_h, statistics
from ._numerics.gamma_kl import exact_deviance, shape_divergence
from ._numerics.quantiles import verified
from ._numerics.rounding import quotient
from ._shapes import shape_parameter
from ._univariate import Univariate
from .student import StudentT

# SciPy's incomplete gamma function loses its lower tail at large shapes: at 1e9 it is out by a
# factor of 3. From here on we use Temme's expansion (DLMF 8.12.8), whose coefficients follow.
_LARGE_SHAPE = 1e5
_TEMME = (
    (-1 / 3, 1 / 12, -2 / 135, 1 / 864, 1 / 2835, -139 / 777600, 1 / 25515, -571 / 261273600),
    (-1 / 540, -1 / 288, 1 / 378, -77 / 77760, 1 / 4860),
    (25 / 6048, -139 / 51840),
)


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
        """The differential entropy in nats."""
        return gamma_entropy(self.shape) - math.log(self.rate)

    def kl_divergence(self, other: Self) -> float:
        r""":math:`\mathrm{KL}(\text{self} \,\|\, \text{other})` in nats."""
        self._require_same_family(other)
        expected = Fraction(self.shape) * Fraction(other.rate) / Fraction(self.rate)
        return shape_divergence(self.shape, other.shape) + exact_deviance(other.shape, expected)

    def update(self, data: Observations, *, mean: float) -> Self:
        """The posterior, from Gaussian data ``(N,)`` of known mean (PRML 2.150, 2.151)."""
        size, squares = _squares_about(data, mean)
        return type(self)(self.shape + 0.5 * size, self.rate + 0.5 * squares)

    def predictive(self, *, mean: float) -> StudentT:
        """The distribution of the next Gaussian observation (PRML 2.158)."""
        return StudentT(validate.real("mean", mean), self.mean, 2 * self.shape)

    def log_evidence(self, data: Observations, *, mean: float) -> float:
        """The log density of Gaussian data ``(N,)`` of known mean, under this prior."""
        return self._log_evidence(*_squares_about(data, mean))

    def exponential_form(self) -> ExponentialForm:
        r"""The form with :math:`\eta = (a - 1, -b)` and :math:`u = (\ln\lambda, \lambda)`."""
        u = partial(statistics, (np.log, np.positive))
        return ExponentialForm([self.shape - 1, -self.rate], u, constant_log_h, _log_g)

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
        if shape < _LARGE_SHAPE:
            return np.asarray(special.gammainc(shape, self.rate * np.maximum(x, 0)), dtype=float)
        mean, error, _ = self._centre
        z = np.copysign(np.sqrt(2 * self._misfit(x)), (x - mean) - error)
        eta = z / math.sqrt(shape)
        series = sum(polynomial(row, eta) * shape**-k for k, row in enumerate(_TEMME))
        values = special.ndtr(z) - series * np.exp(-0.5 * z * z) / math.sqrt(2 * math.pi * shape)
        return np.where(np.abs(z) < 37.5, values, np.heaviside(x - mean, 0.5))

    def _ppf(self, q: FloatArray) -> FloatArray:
        guess = np.asarray(special.gammaincinv(self.shape, q) / self.rate, dtype=float)
        return verified(self._cdf, q, guess)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        draws = rng.standard_gamma(self.shape, shape)
        draws /= self.rate
        return draws[()]


def _squares_about(data: Observations, mean: float) -> tuple[int, float]:
    """The number of observations, and their sum of squares about ``mean``."""
    summary = summarize(data)
    shift = summary.mean_minus(validate.real("mean", mean))
    return summary.size, summary.scatter + summary.size * shift * shift


def _log_g(eta: FloatArray) -> float:
    return Gamma(eta[0] + 1, -eta[1])._log_normalizer
