"""The binomial distribution."""

import math
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._core import validation as validate
from .._core.blocks import blocks
from .._core.distribution import ExponentialForm, Values
from .._core.special import LOG_2PI
from .._core.validation import FloatArray
from ._forms import statistics
from ._numerics.counts import (
    count_deviance,
    factorial_excess,
    nearest_counts,
    require_counts,
    trial_count,
)
from ._numerics.large_shapes import LARGE_BETA_SHAPE, beta_cdf
from ._univariate import Successes

# Above this variance, an expansion in 1 / variance gives entropies to rounding.
NEARLY_GAUSSIAN = 4e6


class Binomial(Successes):
    r"""The number of successes in ``n`` independent trials (PRML 2.9).

    .. math:: \mathrm{Bin}(m \mid n, p) = \binom{n}{m} p^m (1 - p)^{n - m}

    Args:
        n: The number of trials, PRML's :math:`N`: a whole number below :math:`2^{53}`.
        p: The probability of success, PRML's :math:`\mu`, in [0, 1].

    Examples:
        >>> Binomial(3, 0.5).pdf([0, 1, 2, 3])
        array([0.125, 0.375, 0.375, 0.125])
        >>> Binomial.fit([2, 3, 1], n=10)
        Binomial(n=10, p=0.2)
    """

    p: float

    def __init__(self, n: int, p: float) -> None:
        self._set(n=trial_count("n", n), p=validate.probability("p", p))

    @classmethod
    def fit(cls, data: ArrayLike, n: int) -> Self:
        """Maximum likelihood for ``p`` from counts ``(N,)``, each out of ``n`` (PRML 2.8).

        Examples:
            >>> Binomial.fit([4, 6], n=20)
            Binomial(n=20, p=0.25)
        """
        n = validate.count("n", n, minimum=1)
        counts = validate.scalar_data("data", data)
        for block in blocks(counts):
            require_counts("data", block, n)
        return cls(n, min(float(counts.sum()) / (n * len(counts)), 1.0))

    @property
    def mean(self) -> float:
        """``n p`` (PRML 2.11)."""
        return self.n * self.p

    @property
    def var(self) -> float:
        """``n p (1 - p)`` (PRML 2.12)."""
        return self.n * self.p * (1 - self.p)

    @property
    def mode(self) -> int:
        """The likeliest count; the larger at a tie."""
        return min(math.floor((self.n + 1) * Fraction(self.p)), self.n)

    def entropy(self) -> float:
        r"""The entropy in nats.

        .. math:: -\sum_{m=0}^n \mathrm{Bin}(m \mid n, p) \ln \mathrm{Bin}(m \mid n, p)

        Examples:
            >>> print(f"{Binomial(2, 0.5).entropy():.4f}")
            1.0397
        """
        if self.var > NEARLY_GAUSSIAN:
            skew_term = (1 - 2 * self.p) ** 2 / (12 * self.var)
            return 0.5 * (LOG_2PI + 1 + math.log(self.var)) - skew_term
        log_mass = self._bulk()[1]
        return 0.0 - float(np.exp(log_mass) @ log_mass)

    def exponential_form(self) -> ExponentialForm:
        r"""The form with :math:`\eta = \ln\frac p{1 - p}`, :math:`u = m`, :math:`h = \binom nm`.

        Examples:
            >>> Binomial(10, 0.75).exponential_form().eta
            array([1.09861229])
        """
        if self.p in (0, 1):
            raise ValueError(f"p must lie inside (0, 1) for an exponential form, got {self.p}")
        u = partial(statistics, (np.positive,))
        eta = special.logit(self.p)
        return ExponentialForm(eta, u, partial(_log_h, self.n), partial(_log_g, self.n))._of(self)

    def _bulk(self) -> tuple[FloatArray, FloatArray]:
        """The counts that hold all the mass to rounding, and their log probabilities."""
        reach = math.ceil(10 * math.sqrt(self.var)) + 40
        least, most = self._support
        mode = self.mode
        counts = np.arange(max(mode - reach, least), min(mode + reach, most) + 1).astype(float)
        with np.errstate(all="ignore"):
            return counts, self._log_mass(counts)

    @property
    def _support(self) -> tuple[int, int]:
        return self.n * math.floor(self.p), self.n * math.ceil(self.p)

    @cached_property
    def _mean_error(self) -> float:
        return float(self.n * Fraction(self.p) - Fraction(self.mean))

    def _log_mass(self, k: Any) -> Any:
        n, mean = self.n, self.mean
        failures, excess = n - k, (k - mean) - self._mean_error
        coefficient = factorial_excess(n) - factorial_excess(k) - factorial_excess(failures)
        misfit = count_deviance(failures, n * (1 - self.p), -excess)
        return coefficient - (count_deviance(k, mean, excess) + misfit)

    def _mass_up_to(self, k: FloatArray) -> FloatArray:
        k, repeats = np.unique(k, return_inverse=True)  # Each value costs microseconds.
        a, b, masses = k + 1, self.n - k, np.empty(len(k))
        large = np.minimum(a, b) >= LARGE_BETA_SHAPE
        masses[~large] = special.betaincc(a[~large], b[~large], self.p)
        if large.any():
            excess = (k[large] - self.mean) - self._mean_error + (1 - self.p)
            masses[large] = beta_cdf(b[large], a[large], excess)
        return masses[repeats]

    def _ppf(self, q: FloatArray) -> FloatArray:
        # A Gaussian corrected for skew (Cornish and Fisher) nearly always names the right count.
        z = special.ndtri(q)
        offsets = math.sqrt(self.var) * z + (1 - 2 * self.p) * (z * z - 1) / 6 - 0.5
        counts = nearest_counts(np.ceil(self.mean + offsets), self.n) + 0.0  # Never -0.
        wrong = (self._cdf(counts - 1) >= q) | (self._cdf(counts) < q) | (q == 1)
        if wrong.any():
            counts[wrong] = super()._ppf(q[wrong])
        return counts

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        return rng.binomial(self.n, self.p, shape)[()]


def _log_h(n: int, x: ArrayLike) -> Values:
    return Binomial(n, 0.5).logpdf(x) + n * math.log(2)


def _log_g(n: int, eta: FloatArray) -> float:
    return n * float(special.log_expit(-eta[0]))
