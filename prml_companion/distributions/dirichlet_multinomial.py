"""The Dirichlet-multinomial distribution: what a Dirichlet prior predicts."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.distribution import Distribution, Values
from .._core.special import deviances, log_gamma_peak, log_gamma_peaks
from .._core.validation import FloatArray
from ._numerics.counts import log_multinomial, log_probability_of_counts, trial_count
from ._numerics.rounding import product_error, quotient
from ._shapes import concentrations
from .multinomial import category_covariance, category_variances


class DirichletMultinomial(Distribution):
    r"""Multinomial counts whose probabilities are drawn from a Dirichlet distribution.

    .. math::
        p(\mathbf m) = \frac{n!\, \Gamma(\alpha_0)}{\Gamma(\alpha_0 + n)}
        \prod_k \frac{\Gamma(\alpha_k + m_k)}{m_k!\, \Gamma(\alpha_k)}

    It is the integral of PRML 2.34 against 2.38, and what ``Dirichlet.predictive`` returns.

    Args:
        n: The number of trials: a whole number below :math:`2^{53}`.
        alpha: The K positive parameters of the Dirichlet distribution.

    Examples:
        >>> DirichletMultinomial(1, [1, 1, 2]).pdf(np.eye(3))
        array([0.25, 0.25, 0.5 ])
    """

    n: int
    alpha: FloatArray

    def __init__(self, n: int, alpha: ArrayLike) -> None:
        self._set(n=trial_count("n", n), alpha=concentrations(alpha))

    @property
    def mean(self) -> FloatArray:
        r""":math:`n \boldsymbol\alpha / \alpha_0`, of shape ``(K,)``."""
        return self.n * (self.alpha / self._total)

    @property
    def cov(self) -> FloatArray:
        r"""A multinomial's covariance times :math:`(\alpha_0 + n) / (\alpha_0 + 1)`."""
        return self._spread * category_covariance(self.alpha / self._total)

    @property
    def var(self) -> FloatArray:
        """The diagonal of ``cov``, of shape ``(K,)``."""
        return self._spread * category_variances(self.alpha / self._total)

    def logpdf(self, x: ArrayLike) -> Values:
        """The log probability of counts ``(..., K)``; ``-inf`` unless they sum to ``n``.

        Examples:
            >>> print(f"{DirichletMultinomial(2, [1, 1]).logpdf([1, 1]):.4f}")
            -1.0986
        """
        points = validate.vector_points("x", x, self.alpha.size)
        return log_probability_of_counts(self._log_mass, points, self.n)

    @cached_property
    def _total(self) -> float:
        return math.fsum(self.alpha.tolist())

    @property
    def _spread(self) -> float:
        return self.n * ((self._total + self.n) / (self._total + 1))

    @cached_property
    def _means(self) -> tuple[FloatArray, FloatArray]:
        """The mean as a column, and its rounding error."""
        shares, errors = quotient(self.alpha[:, None], self.alpha.tolist())
        return self.n * shares, product_error(float(self.n), shares) + self.n * errors

    def _log_mass(self, counts: FloatArray) -> FloatArray:
        # Likelihood times prior over posterior, all three taken at the posterior mean.
        n, total, alpha = self.n, self._total, self.alpha[:, None]
        means, errors = self._means
        posterior = alpha + counts
        prior_share = total / (total + n)
        excess = ((counts - means) - errors) * prior_share
        likelihood = log_multinomial(counts, n, posterior * (n / (total + n)), excess)
        misfit = deviances(alpha, posterior * prior_share, -excess)
        misfit = np.where(np.isfinite(misfit), misfit, excess)  # Only if alpha is next to 0.
        terms = log_gamma_peaks(alpha) - log_gamma_peaks(posterior) - misfit
        constant = log_gamma_peak(total + n) - log_gamma_peak(total)
        result: FloatArray = likelihood + (terms.sum(axis=0) + constant)
        return result

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        return rng.multinomial(self.n, rng.dirichlet(self.alpha, shape))
