"""The beta distribution, and inference for a probability of success."""

import math
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._core import validation as validate
from .._core.blocks import block_mean
from .._core.distribution import ExponentialForm
from .._core.special import MODERATE_SHAPE, deviances, log_beta, log_gamma_peak
from .._core.validation import FloatArray
from ._fitting.log_gaps import TIGHT, mean_log, tight_log_gap
from ._fitting.shape_equations import dirichlet_shapes
from ._forms import constant_log_h, statistics
from ._numerics.counts import require_counts, trial_count
from ._numerics.gamma_kl import dirichlet_divergence
from ._numerics.large_shapes import LARGE_BETA_SHAPE, beta_cdf
from ._numerics.quantiles import verified
from ._numerics.rounding import quotient
from ._shapes import shape_parameter
from ._univariate import Univariate
from .beta_binomial import BetaBinomial
from .dirichlet import Dirichlet, log_g


class Beta(Univariate):
    r"""A distribution over a probability (PRML 2.13).

    .. math::
        \mathrm{Beta}(\mu \mid a, b)
        = \frac{\Gamma(a + b)}{\Gamma(a) \Gamma(b)} \mu^{a - 1} (1 - \mu)^{b - 1}

    This is the conjugate prior of the Bernoulli and binomial distributions.

    Args:
        a: The positive weight on success.
        b: The positive weight on failure.

    Examples:
        >>> Beta(2, 2).update([1, 1, 0, 1])
        Beta(a=5.0, b=3.0)
        >>> Beta(2, 2).update(3, trials=4).predictive().mean
        0.625
    """

    a: float
    b: float

    def __init__(self, a: float, b: float) -> None:
        self._set(a=shape_parameter("a", a), b=shape_parameter("b", b))

    @classmethod
    def fit(cls, data: ArrayLike) -> Self:
        r"""Maximum likelihood from two or more numbers ``(N,)`` strictly between 0 and 1.

        .. math::
            \psi(a) - \psi(a + b) = \overline{\ln x}, \qquad
            \psi(b) - \psi(a + b) = \overline{\ln(1 - x)}

        Examples:
            >>> print(f"{Beta.fit([0.2, 0.5, 0.6]).a:.4f}")
            3.3545
        """
        x = validate.unscanned_data("data", data, minimum=2)
        with np.errstate(all="ignore"):
            mean_logs = mean_log(x), block_mean(_log_complement, x)
        if not math.isfinite(sum(mean_logs)):
            validate.require_finite("data", x)
            raise ValueError(f"data must lie inside (0, 1), got {x[(x <= 0) | (x >= 1)][0]}")
        if mean_logs[0] <= mean_logs[1]:
            return cls(*_fitted_shapes(x, *mean_logs))
        b, a = _fitted_shapes(1 - x, *mean_logs[::-1])  # Floats are denser near 0 than near 1.
        return cls(a, b)

    @property
    def mean(self) -> float:
        """``a / (a + b)`` (PRML 2.15)."""
        return self.a / (self.a + self.b)

    @property
    def var(self) -> float:
        """``a b / ((a + b)^2 (a + b + 1))`` (PRML 2.16)."""
        total = self.a + self.b
        return self.mean * (self.b / total) / (total + 1)

    @property
    def mode(self) -> float:
        """``(a - 1) / (a + b - 2)`` or an end of [0, 1]; NaN if flat or infinite at both ends."""
        return float(self._pair().mode[0])

    def entropy(self) -> float:
        r"""The differential entropy in nats.

        .. math:: \ln B(a, b) - (a - 1) \psi(a) - (b - 1) \psi(b) + (a + b - 2) \psi(a + b)

        Examples:
            >>> print(f"{Beta(2, 2).entropy():.4f}")
            -0.1251
        """
        return self._pair().entropy()

    def kl_divergence(self, other: Self) -> float:
        r""":math:`\mathrm{KL}(\text{self} \,\|\, \text{other})` in nats; primes mark ``other``.

        .. math::
            \ln \frac{B(a', b')}{B(a, b)} + (a - a') \{\psi(a) - \psi(a + b)\}
            + (b - b') \{\psi(b) - \psi(a + b)\}

        Examples:
            >>> print(f"{Beta(2, 2).kl_divergence(Beta(1, 1)):.4f}")
            0.1251
        """
        self._require_same_family(other)
        return dirichlet_divergence((self.a, self.b), (other.a, other.b))

    def update(self, data: ArrayLike, *, trials: ArrayLike = 1) -> Self:
        """The posterior: successes are added to ``a`` and failures to ``b`` (PRML 2.18).

        Args:
            data: Numbers of successes ``(N,)``; by default, zeros and ones.
            trials: The number of trials behind each of them: one number, or one for each.

        Examples:
            >>> Beta(1, 1).update([3, 5], trials=10)
            Beta(a=9.0, b=13.0)
        """
        successes, failures = _outcomes(data, trials)
        return type(self)(self.a + successes.sum(), self.b + failures.sum())

    def predictive(self, *, trials: int = 1) -> BetaBinomial:
        """The distribution of the successes in the next ``trials`` trials (PRML 2.19).

        Examples:
            >>> Beta(3, 1).predictive(trials=2).pdf([0, 1, 2])
            array([0.1, 0.3, 0.6])
        """
        return BetaBinomial(trial_count("trials", trials), self.a, self.b)

    def log_evidence(self, data: ArrayLike, *, trials: ArrayLike = 1) -> float:
        """The log probability of ``data``, given as for ``update``, under this prior.

        Each count brings its binomial coefficient, which is 1 for a single trial.

        Examples:
            >>> print(f"{np.exp(Beta(1, 1).log_evidence(3, trials=4)):.4f}")
            0.2000
        """
        return self._pair().log_evidence(np.array(_outcomes(data, trials)).T)

    def exponential_form(self) -> ExponentialForm:
        r"""The form with :math:`\eta = (a - 1, b - 1)` and :math:`u = (\ln\mu, \ln(1 - \mu))`.

        Examples:
            >>> Beta(2, 5).exponential_form().eta
            array([1., 4.])
        """
        u = partial(statistics, (np.log, _log_complement))
        return ExponentialForm([self.a - 1, self.b - 1], u, constant_log_h, log_g)._of(self)

    def _pair(self) -> Dirichlet:
        return Dirichlet([self.a, self.b])

    @cached_property
    def _log_normalizer(self) -> float:
        return -log_beta(self.a, self.b)

    @cached_property
    def _centre(self) -> tuple[float, float, float]:
        """The mean, its rounding error, and the constant of the centred log density."""
        a, b = self.a, self.b
        return *quotient(a, (a, b)), log_gamma_peak(a) + log_gamma_peak(b) - log_gamma_peak(a + b)

    def _logpdf(self, x: FloatArray) -> FloatArray:
        a, b = self.a, self.b
        if a <= MODERATE_SHAPE or b <= MODERATE_SHAPE:
            return (a - 1) * np.log(x) + (b - 1) * np.log1p(-x) + self._log_normalizer
        mean, error, constant = self._centre
        total, rest = a + b, 1 - x
        excess = total * ((mean - x) + error)
        misfit = deviances(a, total * x, excess) + deviances(b, total * rest, -excess)
        return constant - np.log(x * rest) - misfit

    def _logpdf_at_extremes(self, x: FloatArray) -> FloatArray:
        powers = special.xlogy(self.a - 1, x) + special.xlog1py(self.b - 1, -x)
        return np.where((x >= 0) & (x <= 1), powers + self._log_normalizer, -np.inf)

    def _cdf(self, x: FloatArray) -> FloatArray:
        if min(self.a, self.b) < LARGE_BETA_SHAPE:
            return special.betainc(self.a, self.b, np.clip(x, 0, 1))
        mean, error, _ = self._centre
        return beta_cdf(self.a, self.b, (self.a + self.b) * ((x - mean) - error))

    def _ppf(self, q: FloatArray) -> FloatArray:
        if min(self.a, self.b) < LARGE_BETA_SHAPE:
            return verified(self._cdf, q, special.betaincinv(self.a, self.b, q))
        return verified(self._cdf, q, q.copy())  # Bisection on the expansion beats SciPy here.

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        return rng.beta(self.a, self.b, shape)[()]


def _log_complement(x: FloatArray) -> FloatArray:
    return np.log1p(-x)


def _fitted_shapes(x: FloatArray, log_level: float, complement_level: float) -> list[float]:
    mean = float(np.add.reduce(x)) / len(x)
    gaps = [math.log(mean) - log_level, math.log1p(-mean) - complement_level]
    if gaps[0] < -TIGHT * log_level:
        validate.require_spread("data", x)
        gaps = [tight_log_gap(x, mean), tight_log_gap(x, mean, complement=True)]
    return dirichlet_shapes([mean, 1 - mean], gaps)


def _outcomes(data: ArrayLike, trials: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Successes and failures."""
    successes = validate.scalar_data("data", data, minimum=0)
    totals = validate.scalar_data("trials", trials, minimum=0)
    if totals.size not in (1, successes.size):
        raise ValueError(f"trials must hold 1 or {successes.size} numbers, got {totals.size}")
    require_counts("trials", totals)
    require_counts("data", successes, totals)
    return successes, totals - successes
