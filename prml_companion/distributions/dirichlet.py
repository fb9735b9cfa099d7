"""The Dirichlet distribution, and inference for a multinomial's probabilities."""

import math
import sys
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from .._core import validation as validate
from .._core.blocks import FEW, blocks, map_points
from .._core.distribution import Distribution, ExponentialForm, Values
from .._core.special import deviance, deviances, gamma_entropy, log_gamma_peak, log_gamma_peaks
from .._core.validation import ROUNDING_SLACK, FloatArray
from ..sequential.moments import is_empty
from ._fitting.log_gaps import TIGHT, tight_log_gap
from ._fitting.shape_equations import dirichlet_shapes
from ._forms import constant_log_h
from ._numerics.counts import count_rows, log_probability_of_split, trial_count
from ._numerics.gamma_kl import dirichlet_divergence
from ._numerics.rounding import quotient
from ._numerics.sparse_draws import draw_dirichlet
from ._shapes import concentrations
from .dirichlet_multinomial import DirichletMultinomial
from .multinomial import category_covariance, category_variances

# Measured from the mean, the log density has rounding errors of sqrt(alpha_0) units.
_LARGE_TOTAL = 1e6


class Dirichlet(Distribution):
    r"""A distribution over K probabilities that sum to 1 (PRML 2.38).

    .. math::
        \mathrm{Dir}(\boldsymbol\mu \mid \boldsymbol\alpha)
        = \frac{\Gamma(\alpha_0)}{\prod_k \Gamma(\alpha_k)} \prod_k \mu_k^{\alpha_k - 1},
        \qquad \alpha_0 = \sum_k \alpha_k

    A point has shape ``(K,)``, and the density is that of its first K - 1 entries. This is the
    conjugate prior of the multinomial.

    Args:
        alpha: Two or more positive numbers.

    Examples:
        >>> posterior = Dirichlet([1, 1, 1]).update([4, 0, 3])
        >>> posterior.mean
        array([0.5, 0.1, 0.4])
    """

    alpha: FloatArray

    def __init__(self, alpha: ArrayLike) -> None:
        self._set(alpha=concentrations(alpha))

    @classmethod
    def fit(cls, data: ArrayLike) -> Self:
        r"""Maximum likelihood from two or more rows ``(N, K)`` of positive numbers that sum to 1.

        .. math:: \psi(\alpha_k) - \psi(\alpha_0) = \overline{\ln x_k}

        Examples:
            >>> Dirichlet.fit([[0.2, 0.8], [0.5, 0.5], [0.6, 0.4]]).alpha.round(2)
            array([3.35, 4.47])
        """
        rows = validate.vector_data("data", validate.shares("data", data), minimum=2)
        size, categories = rows.shape
        if categories < 2:
            raise ValueError(f"data must have shape (N, K) with K >= 2, got {np.shape(data)}")
        sums, log_sums = np.zeros((2, categories))
        for block in blocks(rows):
            columns = np.ascontiguousarray(block.T)
            if columns.min() <= 0:
                raise ValueError(f"data must be positive, got {columns.min()}")
            if np.abs(columns.sum(axis=0) - 1).max() > ROUNDING_SLACK:
                raise ValueError("data must have rows that sum to 1")
            sums += columns.sum(axis=1)
            log_sums += np.log(columns).sum(axis=1)
        means = sums / size
        gaps = np.log(means) - log_sums / size
        if means @ gaps < TIGHT:
            validate.require_spread("data", rows)
            tight = np.array([tight_log_gap(x, m) for x, m in zip(rows.T, means, strict=True)])
            gaps = np.where(gaps < 1, tight, gaps)
        return cls(dirichlet_shapes((means / means.sum()).tolist(), gaps.tolist()))

    @property
    def mean(self) -> FloatArray:
        r""":math:`\boldsymbol\alpha / \alpha_0` (PRML 2.273)."""
        return self.alpha / self._total

    @property
    def cov(self) -> FloatArray:
        """The singular covariance, of shape ``(K, K)`` (PRML 2.274, 2.275)."""
        return category_covariance(self.mean) / (self._total + 1)

    @property
    def var(self) -> FloatArray:
        """The diagonal of ``cov``, of shape ``(K,)`` (PRML 2.274)."""
        return category_variances(self.mean) / (self._total + 1)

    @property
    def mode(self) -> FloatArray:
        r""":math:`(\alpha_k - 1) / (\alpha_0 - K)`, or NaN where no single point is highest."""
        excess = self.alpha - 1
        if excess.min() >= 0 and excess.any():
            return excess / float(excess.sum())
        if excess.size == 2 and excess.min() < 0 <= excess.max():
            return (excess >= 0).astype(np.float64)
        return np.full(excess.size, np.nan)

    def logpdf(self, x: ArrayLike) -> Values:
        """The log density at points ``(..., K)``; ``-inf`` off the simplex.

        Examples:
            >>> Dirichlet([1, 1, 1]).logpdf([[0.2, 0.3, 0.5], [0.2, 0.3, 0.6]])
            array([0.69314718,       -inf])
        """
        size = self.alpha.size
        points = validate.vector_points("x", validate.shares("x", x), size)
        if points.ndim == 1 and size <= FEW:
            point = points.tolist()
            if abs(sum(point) - 1) <= ROUNDING_SLACK and min(point) > 1e-150:
                return self._logpdf_inside(point)
        return map_points(self._logpdf_of_rows, points, point_axes=1)

    def entropy(self) -> float:
        r"""The differential entropy in nats.

        .. math::
            \sum_k \ln\Gamma(\alpha_k) - \ln\Gamma(\alpha_0)
            - \sum_k (\alpha_k - 1) \{\psi(\alpha_k) - \psi(\alpha_0)\}

        Examples:
            >>> print(f"{Dirichlet([1, 1, 1]).entropy():.4f}")
            -0.6931
        """
        parts = math.fsum(map(gamma_entropy, self.alpha.tolist())) - gamma_entropy(self._total)
        return parts - (self.alpha.size - 1) * float(special.digamma(self._total))

    def kl_divergence(self, other: Self) -> float:
        r""":math:`\mathrm{KL}(\text{self} \,\|\, \text{other})` in nats; primes mark ``other``.

        .. math::
            \ln \frac{\Gamma(\alpha_0)}{\Gamma(\alpha'_0)}
            + \sum_k \Big[ \ln \frac{\Gamma(\alpha'_k)}{\Gamma(\alpha_k)}
            + (\alpha_k - \alpha'_k) \{\psi(\alpha_k) - \psi(\alpha_0)\} \Big]

        Examples:
            >>> print(f"{Dirichlet([2, 2, 2]).kl_divergence(Dirichlet([1, 1, 1])):.4f}")
            0.2443
        """
        self._require_same_family(other)
        if other.alpha.size != self.alpha.size:
            raise ValueError(f"other must have {self.alpha.size} entries, got {other.alpha.size}")
        return dirichlet_divergence(self.alpha.tolist(), other.alpha.tolist())

    def update(self, data: ArrayLike, *, trials: int | None = None) -> Self:
        r"""The posterior :math:`\mathrm{Dir}(\boldsymbol\alpha + \mathbf m)` (PRML 2.41).

        Args:
            data: Counts ``(K,)`` or rows of counts ``(N, K)``, such as 1-of-K vectors.
            trials: If given, the total that every row must have.

        Examples:
            >>> Dirichlet([1, 1, 1]).update([[1, 0, 0], [0, 0, 1]])
            Dirichlet(alpha=[2, 1, 2])
        """
        return type(self)(self.alpha + np.einsum("nk->k", self._rows(data, trials)))

    def predictive(self, *, trials: int = 1) -> DirichletMultinomial:
        """The distribution of the counts in the next ``trials`` trials.

        Examples:
            >>> Dirichlet([1, 1, 2]).predictive(trials=8).mean
            array([2., 2., 4.])
        """
        return DirichletMultinomial(trial_count("trials", trials), self.alpha)

    def log_evidence(self, data: ArrayLike, *, trials: int | None = None) -> float:
        """The log probability of ``data``, given as for ``update``, under this prior.

        Each row brings its multinomial coefficient, which is 1 for a 1-of-K vector.

        Examples:
            >>> print(f"{np.exp(Dirichlet([1, 1, 2]).log_evidence([0, 0, 1])):.4f}")
            0.5000
        """
        rows = self._rows(data, trials)
        pooled = rows.sum(axis=0)
        predictive = DirichletMultinomial(
            trial_count("the total of data", pooled.sum()), self.alpha
        )
        return float(predictive.logpdf(pooled)) + log_probability_of_split(rows)

    def exponential_form(self) -> ExponentialForm:
        r"""The form with :math:`\eta_k = \alpha_k - 1`, :math:`u_k = \ln\mu_k`, :math:`h = 1`.

        Examples:
            >>> Dirichlet([1, 2, 4]).exponential_form().eta
            array([0., 1., 3.])
        """
        u = partial(_log_entries, self.alpha.size)
        form = ExponentialForm(self.alpha - 1, u, partial(constant_log_h, point_axes=1), log_g)
        return form._of(self)

    def _rows(self, data: ArrayLike, trials: int | None) -> FloatArray:
        size = self.alpha.size
        rows = np.empty((0, size)) if is_empty(data, size) else count_rows(data, size)
        if trials is not None and (rows.sum(axis=1) != trial_count("trials", trials)).any():
            raise ValueError(f"data must have rows that sum to trials = {trials}")
        return rows

    @cached_property
    def _total(self) -> float:
        return math.fsum(self.alpha.tolist())

    @cached_property
    def _components(self) -> FloatArray:
        """Rows of alpha, the mean, the mean's rounding error, and the constants of the terms."""
        constants = log_gamma_peaks(self.alpha) - log_gamma_peak(self._total) / self.alpha.size
        return np.array([self.alpha, *quotient(self.alpha, self.alpha.tolist()), constants])

    @cached_property
    def _listed_components(self) -> Any:
        return self._components.T.tolist()

    @cached_property
    def _log_density_at_mean(self) -> float:
        _, mean, _, constants = self._components
        with np.errstate(divide="ignore"):
            return float((constants - np.log(mean)).sum())

    def _logpdf_inside(self, point: list[float]) -> float:
        total, value = self._total, 0.0
        for x, (a, mean, error, constant) in zip(point, self._listed_components, strict=True):
            value += constant - math.log(x) - deviance(a, total * x, total * ((mean - x) + error))
        return value

    def _logpdf_of_rows(self, rows: FloatArray) -> FloatArray:
        if self._total <= _LARGE_TOTAL:
            values = self._logpdf_from_mean(rows.T)
        else:
            x = np.ascontiguousarray(rows.T)
            values = np.where(_sum_to_one(x), self._centred_terms(x).sum(axis=0), np.nan)
        usual = np.isfinite(values)
        if np.count_nonzero(usual) < len(rows):
            x = rows[~usual].T
            inside = _sum_to_one(x) & (x >= 0).all(axis=0)
            rare = np.where(inside, self._logpdf_at_extremes(x), -np.inf)
            values[~usual] = np.where(np.isnan(x).any(axis=0), np.nan, rare)
        return values

    def _logpdf_from_mean(self, x: FloatArray) -> FloatArray:
        """The value at the mean plus the change from there; not finite off the open simplex."""
        alpha, mean = self._components[:2]
        ratios = np.multiply(x, 1 / mean[:, None], order="C")
        if not ratios.min() >= sys.float_info.min:
            ratios[ratios < sys.float_info.min] = np.nan
        values: FloatArray = (alpha - 1) @ np.log(ratios)
        ratios -= 1
        drift = alpha @ ratios  # The total times the amount by which a point's sum exceeds 1.
        values -= drift
        values += self._log_density_at_mean
        np.copyto(values, np.nan, where=np.abs(drift, out=drift) > ROUNDING_SLACK * self._total)
        return values

    def _centred_terms(self, x: FloatArray) -> FloatArray:
        alpha, mean, error, constants = self._components[:, :, None]
        misfit = deviances(alpha, self._total * x, self._total * ((mean - x) + error))
        terms: FloatArray = constants - np.log(x) - misfit
        return terms

    def _logpdf_at_extremes(self, x: FloatArray) -> FloatArray:
        alpha, total = self.alpha[:, None], self._total
        constants = (
            alpha * math.log(total) - special.gammaln(alpha) - log_gamma_peak(total) / len(x)
        )
        direct = constants + special.xlogy(alpha - 1, x) - total * x
        centred = self._centred_terms(x)
        terms = np.where(np.isfinite(centred), centred, direct)
        return np.where((terms == -np.inf).any(axis=0), -np.inf, terms.sum(axis=0))

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
        return draw_dirichlet(self.alpha, shape, rng)


def _sum_to_one(columns: FloatArray) -> NDArray[np.bool_]:
    return np.abs(np.ones(len(columns)) @ columns - 1) <= ROUNDING_SLACK


def _log_entries(size: int, x: ArrayLike) -> FloatArray:
    with np.errstate(divide="ignore"):
        return np.log(validate.vector_points("x", x, size))


def log_g(eta: FloatArray) -> float:
    """The logarithm of the normalising factor of Dir(eta + 1)."""
    alpha = concentrations(eta + 1)
    return math.lgamma(math.fsum(alpha)) - float(special.gammaln(alpha).sum())
