"""The normal-gamma distribution: inference for a Gaussian's mean and precision together."""

import math
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._core import validation as validate
from .._core.blocks import map_points
from .._core.distribution import Distribution, ExponentialForm, Values
from .._core.special import LOG_2PI, log1p_ratio
from .._core.validation import FloatArray
from ..sequential.moments import is_empty
from ._fitting.summary import Observations, Summary, summarize
from ._forms import constant_log_h
from .gamma import Gamma
from .student import StudentT


class NormalGamma(Distribution):
    r"""The conjugate prior for the mean and precision of a Gaussian (PRML 2.154).

    .. math::
        p(\mu, \lambda)
        = \mathcal N(\mu \mid \mu_0, (\beta \lambda)^{-1})\, \mathrm{Gam}(\lambda \mid a, b)

    A point is the pair :math:`(\mu, \lambda)` along the last axis.

    Args:
        loc: :math:`\mu_0`.
        beta: :math:`\beta > 0`, the number of observations that ``loc`` is worth.
        shape: :math:`a > 0`.
        rate: :math:`b > 0`.

    Examples:
        >>> NormalGamma(loc=0, beta=1, shape=2, rate=1).update([1, 2, 3])
        NormalGamma(loc=1.5, beta=4.0, shape=3.5, rate=3.5)
    """

    loc: float
    beta: float
    shape: float
    rate: float
    _precision: Gamma

    def __init__(self, loc: float, beta: float, shape: float, rate: float) -> None:
        loc, beta = validate.real("loc", loc), validate.positive("beta", beta)
        gamma = Gamma(shape, rate)
        self._set(loc=loc, beta=beta, shape=gamma.shape, rate=gamma.rate, _precision=gamma)

    @classmethod
    def fit(cls, data: ArrayLike) -> Self:
        """Maximum likelihood from pairs ``(N, 2)``. For Gaussian observations, use ``update``.

        Examples:
            >>> print(f"{NormalGamma.fit([[0, 1], [4, 3]]).loc:.4f}")
            3.0000
        """
        means, precisions = validate.vector_data("data", data, 2, minimum=2).T
        gamma = Gamma.fit(precisions)
        validate.require_spread("data", means)
        weights = precisions / precisions.sum()
        centre = weights @ means
        deviations = means - centre
        residual = weights @ deviations
        with np.errstate(all="ignore"):
            beta = len(means) / np.square(np.sqrt(precisions) * (deviations - residual)).sum()
        if not 0 < beta < math.inf:
            raise ValueError("data must be rescaled: the fitted beta is out of range")
        return cls(centre + residual, beta, gamma.shape, gamma.rate)

    @property
    def mean(self) -> FloatArray:
        """``(loc, shape / rate)``; the first is NaN for ``shape <= 1/2``."""
        return np.array([self.marginal_mean().mean, self._precision.mean])

    @property
    def cov(self) -> FloatArray:
        """The covariance ``(2, 2)``. The two entries depend on each other but are uncorrelated."""
        between = 0.0 if self.shape > 0.5 else math.nan
        return np.array([[self.marginal_mean().var, between], [between, self._precision.var]])

    @property
    def var(self) -> FloatArray:
        """The diagonal of ``cov``."""
        return self.cov.diagonal()

    @property
    def mode(self) -> FloatArray:
        """``(loc, (shape - 1/2) / rate)``; the second is 0 for a smaller shape."""
        return np.array([self.loc, max(self.shape - 0.5, 0) / self.rate])

    def logpdf(self, x: ArrayLike) -> Values:
        """The log density at pairs ``(..., 2)`` of a mean and a positive precision.

        Examples:
            >>> print(f"{NormalGamma(0, 1, 1, 1).logpdf([0, 1]):.4f}")
            -1.9189
        """
        points = validate.vector_points("x", x, 2)
        with np.errstate(all="ignore"):
            if points.ndim == 1 and math.isfinite(value := self._logpdf(points[0], points[1])):
                return float(value)
        return map_points(self._logpdf_of_rows, points, point_axes=1)

    def entropy(self) -> float:
        """The differential entropy in nats.

        Examples:
            >>> print(f"{NormalGamma(0, 1, 1, 1).entropy():.4f}")
            2.7075
        """
        mean_log = float(special.digamma(self.shape)) - math.log(self.rate)
        return self._precision.entropy() + 0.5 * (LOG_2PI + 1 - math.log(self.beta) - mean_log)

    def marginal_mean(self) -> StudentT:
        r"""The distribution of :math:`\mu`: :math:`\mathrm{St}(\mu_0, \beta a / b, 2a)`.

        Examples:
            >>> NormalGamma(5, 3, 2, 1).marginal_mean()
            StudentT(loc=5.0, precision=6.0, dof=4.0)
        """
        return StudentT(self.loc, self.beta * self._precision.mean, 2 * self.shape)

    def marginal_precision(self) -> Gamma:
        r"""The distribution of :math:`\lambda`: :math:`\mathrm{Gam}(a, b)`.

        Examples:
            >>> NormalGamma(5, 3, 2, 1).marginal_precision()
            Gamma(shape=2.0, rate=1.0)
        """
        return self._precision

    def update(self, data: Observations) -> Self:
        r"""The posterior, from Gaussian data ``(N,)`` (PRML exercise 2.44).

        .. math::
            \beta_N = \beta + N, \qquad \mu_N = \frac{\beta \mu_0 + N \bar x}{\beta_N}, \qquad
            a_N = a + \frac N2,

            b_N = b + \frac12 \sum_n (x_n - \bar x)^2 + \frac{\beta N}{2 \beta_N} (\bar x - \mu_0)^2

        Examples:
            >>> NormalGamma(0, 1, 1, 1).update([4])
            NormalGamma(loc=2.0, beta=2.0, shape=1.5, rate=5.0)
        """
        if is_empty(data):
            return self
        summary = summarize(data)
        beta = self.beta + summary.size
        loc = summary.blend(self.loc, self.beta / beta, summary.size / beta)
        rate = self.rate + 0.5 * self._squares(summary)
        return type(self)(loc, beta, self.shape + 0.5 * summary.size, rate)

    def predictive(self) -> StudentT:
        r"""The distribution of the next observation.

        .. math:: \mathrm{St}\Big(x \,\Big\vert\, \mu_0, \frac{\beta a}{(\beta + 1) b}, 2a\Big)

        Examples:
            >>> NormalGamma(5, 3, 2, 1).predictive()
            StudentT(loc=5.0, precision=1.5, dof=4.0)
        """
        precision = self._precision.mean * (self.beta / (self.beta + 1))
        return StudentT(self.loc, precision, 2 * self.shape)

    def log_evidence(self, data: Observations) -> float:
        r"""The log density of Gaussian data ``(N,)`` under this prior.

        .. math::
            \ln \frac{b^a\, \Gamma(a_N)}{b_N^{a_N}\, \Gamma(a)}
            + \frac12 \ln \frac{\beta}{\beta_N} - \frac N2 \ln 2\pi

        Examples:
            >>> print(f"{NormalGamma(0, 1, 1, 1).log_evidence([4]):.4f}")
            -3.8005
        """
        if is_empty(data):
            return 0.0
        summary = summarize(data)
        known_mean = self._precision._log_evidence(summary.size, self._squares(summary))
        return known_mean - 0.5 * log1p_ratio(summary.size, self.beta)

    def exponential_form(self) -> ExponentialForm:
        r"""The form with :math:`u = (\ln\lambda, \lambda, \lambda\mu, \lambda\mu^2)`.

        .. math:: \eta = (a - 1/2,\ -b - \beta\mu_0^2 / 2,\ \beta\mu_0,\ -\beta / 2)

        Examples:
            >>> NormalGamma(3, 2, 1, 1).exponential_form().eta
            array([  0.5, -10. ,   6. ,  -1. ])
        """
        pull = self.beta * self.loc
        eta = [self.shape - 0.5, -self.rate - 0.5 * pull * self.loc, pull, -0.5 * self.beta]
        form = ExponentialForm(eta, _statistics, partial(constant_log_h, point_axes=1), _log_g)
        return form._of(self)

    def _squares(self, summary: Summary) -> float:
        """What the data add to twice the rate."""
        shift = summary.mean_minus(self.loc)
        weight = summary.size * (self.beta / (self.beta + summary.size))
        return summary.scatter + weight * shift * shift

    def _log_conditional(self, mean: FloatArray, precision: FloatArray) -> FloatArray:
        z = (mean - self.loc) * math.sqrt(self.beta) * np.sqrt(precision)
        return 0.5 * (np.log(precision) + (math.log(self.beta) - LOG_2PI) - z * z)

    def _logpdf(self, mean: FloatArray, precision: FloatArray) -> FloatArray:
        return self._log_conditional(mean, precision) + self._precision._logpdf(precision)

    def _logpdf_of_rows(self, rows: FloatArray) -> FloatArray:
        mean, precision = np.ascontiguousarray(rows.T)
        values = self._log_conditional(mean, precision)
        values += self._precision._logpdf_anywhere(precision)
        undefined = np.isnan(values)
        if np.count_nonzero(undefined):
            values[undefined & ~np.isnan(mean) & ~np.isnan(precision)] = -np.inf
        return values

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
        precision = self._precision._draw(shape, rng)
        with np.errstate(divide="ignore"):  # A very small shape draws precisions that round to 0.
            spread = 1 / (math.sqrt(self.beta) * np.sqrt(precision))
        return np.stack([self.loc + spread * rng.standard_normal(shape), precision], axis=-1)


def _statistics(x: ArrayLike) -> FloatArray:
    mean, precision = np.moveaxis(validate.vector_points("x", x, 2), -1, 0)
    return np.stack([np.log(precision), precision, precision * mean, precision * mean**2], axis=-1)


def _log_g(eta: FloatArray) -> float:
    beta = validate.positive("-2 eta[3]", -2 * eta[3])
    gamma = Gamma(eta[0] + 0.5, -eta[1] - 0.5 * eta[2] ** 2 / beta)
    return gamma._log_normalizer + 0.5 * (math.log(beta) - LOG_2PI)
