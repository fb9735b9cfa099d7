"""The Gaussian over one number, and inference for a Gaussian's mean."""

import math
from fractions import Fraction
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._core import validation as validate
from .._core.distribution import ExponentialForm, Values
from .._core.special import LOG_2PI, log1p_ratio
from .._core.validation import FloatArray
from ..sequential.moments import is_empty
from ._fitting.summary import Observations, summarize
from ._forms import constant_log_h, statistics
from ._numerics.gamma_kl import exact_deviance
from ._univariate import Univariate


class Normal(Univariate):
    r"""The Gaussian distribution over one number (PRML 2.42).

    .. math::
        \mathcal N(x \mid \mu, \sigma^2)
        = \frac{1}{\sqrt{2 \pi \sigma^2}} \exp\Big\{-\frac{(x - \mu)^2}{2 \sigma^2}\Big\}

    This is also the conjugate prior for the mean of a Gaussian whose variance is known.

    Args:
        mean: :math:`\mu`.
        var: The variance :math:`\sigma^2 > 0`, not the standard deviation.

    Examples:
        >>> Normal.fit([1, 3])
        Normal(mean=2.0, var=1.0)
        >>> Normal(0, 1).update([1, 3], var=2)
        Normal(mean=1.0, var=0.5)
    """

    mean: float
    var: float
    _log_peak: float
    _slope: float

    def __init__(self, mean: float, var: float) -> None:
        mean, var = validate.real("mean", mean), validate.positive("var", var)
        log_peak = -0.5 * (LOG_2PI + math.log(var))
        self._set(mean=mean, var=var, _log_peak=log_peak, _slope=math.sqrt(0.5) / math.sqrt(var))

    @classmethod
    def fit(cls, data: Observations) -> Self:
        """Maximum likelihood from two or more numbers; the variance divides by N (PRML 2.122).

        Examples:
            >>> Normal.fit([2, 4, 9]).mean
            5.0
        """
        size, centre, residual, scatter = summarize(data, minimum=2)
        if not scatter / size:
            raise ValueError("data must not all be equal, or so close that the variance underflows")
        return cls(centre + residual, scatter / size)

    @property
    def mode(self) -> float:
        """The mean."""
        return self.mean

    def logpdf(self, x: ArrayLike) -> Values:
        """The log density at each entry of ``x``.

        Examples:
            >>> Normal(0, 1).logpdf([0, 10]).round(2)
            array([ -0.92, -50.92])
        """
        # The formula has no special cases, and floats overflow without a warning.
        return self._logpdf(float(x)) if isinstance(x, float) else super().logpdf(x)

    def entropy(self) -> float:
        r"""The differential entropy in nats, :math:`\frac12 \ln(2 \pi e \sigma^2)`.

        Examples:
            >>> print(f"{Normal(0, 1).entropy():.4f}")
            1.4189
        """
        return 0.5 - self._log_peak

    def kl_divergence(self, other: Self) -> float:
        r""":math:`\mathrm{KL}(\text{self} \,\|\, \text{other})` in nats; primes mark ``other``.

        .. math::
            \frac12 \Big\{ \ln \frac{\sigma'^2}{\sigma^2}
            + \frac{\sigma^2 + (\mu - \mu')^2}{\sigma'^2} - 1 \Big\}

        Examples:
            >>> print(f"{Normal(0, 1).kl_divergence(Normal(3, 1)):.4f}")
            4.5000
        """
        self._require_same_family(other)
        shift = (self.mean - other.mean) * other._slope
        return shift * shift + 0.5 * exact_deviance(1.0, Fraction(self.var) / Fraction(other.var))

    def update(self, data: Observations, *, var: float) -> Self:
        r"""The posterior mean, from Gaussian data ``(N,)`` of known variance (PRML 2.140-2.142).

        .. math::
            \frac1{\sigma_N^2} = \frac1{\sigma_0^2} + \frac N{\sigma^2}, \qquad
            \frac{\mu_N}{\sigma_N^2} = \frac{\mu_0}{\sigma_0^2} + \frac{N \bar x}{\sigma^2}

        Examples:
            >>> Normal(0, 1).update([4], var=1)
            Normal(mean=2.0, var=0.5)
        """
        var = validate.positive("var", var)
        if is_empty(data):
            return self
        summary = summarize(data)
        noise = var / summary.size
        prior_weight, weight = 1 / (1 + self.var / noise), 1 / (1 + noise / self.var)
        mean = summary.blend(self.mean, prior_weight, weight)
        return type(self)(mean, min(self.var, noise) * max(prior_weight, weight))

    def predictive(self, *, var: float) -> Self:
        """The distribution of the next observation, whose own variance is ``var``.

        Examples:
            >>> Normal(2, 1).predictive(var=3)
            Normal(mean=2.0, var=4.0)
        """
        return type(self)(self.mean, self.var + validate.positive("var", var))

    def log_evidence(self, data: Observations, *, var: float) -> float:
        """The log density of Gaussian data ``(N,)`` of known variance, under this prior.

        Examples:
            >>> print(f"{Normal(0, 1).log_evidence([1, 2, 6], var=1):.4f}")
            -13.8250
        """
        var = validate.positive("var", var)
        if is_empty(data):
            return 0.0
        summary = summarize(data)
        size, noise = summary.size, var / summary.size
        shift = summary.mean_minus(self.mean) / math.sqrt(self.var + noise)
        log_determinant = size * (LOG_2PI + math.log(var)) + log1p_ratio(self.var, noise)
        return -0.5 * (log_determinant + summary.scatter / var + shift * shift)

    def exponential_form(self) -> ExponentialForm:
        r"""The form with :math:`\eta = (\mu, -\frac12) / \sigma^2`, :math:`u = (x, x^2)`.

        As in PRML 2.220-2.223, :math:`h = (2 \pi)^{-1/2}`.

        Examples:
            >>> Normal(2, 4).exponential_form().eta
            array([ 0.5  , -0.125])
        """
        u = partial(statistics, (np.positive, np.square))
        log_h = partial(constant_log_h, value=-0.5 * LOG_2PI)
        return ExponentialForm([self.mean / self.var, -0.5 / self.var], u, log_h, _log_g)._of(self)

    def _logpdf(self, x: Any) -> Any:
        z = x - self.mean
        z *= self._slope
        z *= z
        return self._log_peak - z

    def _logpdf_anywhere(self, x: FloatArray) -> FloatArray:
        values: FloatArray = self._logpdf(x)
        return values

    def _cdf(self, x: FloatArray) -> FloatArray:
        return special.ndtr((x - self.mean) / math.sqrt(self.var))

    def _ppf(self, q: FloatArray) -> FloatArray:
        return self.mean + math.sqrt(self.var) * special.ndtri(q)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        return rng.normal(self.mean, math.sqrt(self.var), shape)[()]


def _log_g(eta: FloatArray) -> float:
    precision = validate.positive("-2 eta[1]", -2 * eta[1])
    return 0.5 * (math.log(precision) - float(eta[0]) ** 2 / precision)
