"""The multinomial distribution."""

import heapq
import math
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from .._core import validation as validate
from .._core.blocks import FEW
from .._core.distribution import Distribution, ExponentialForm, Values
from .._core.frozen import read_only
from .._core.special import LOG_2PI
from .._core.validation import FloatArray
from ._numerics.counts import (
    count_deviance,
    count_rows,
    factorial_excess,
    log_multinomial,
    log_probability_of_counts,
    trial_count,
)
from ._numerics.rounding import product_error
from .binomial import NEARLY_GAUSSIAN, Binomial


class Multinomial(Distribution):
    r"""The counts of K outcomes in ``n`` independent trials (PRML 2.34).

    .. math::
        \mathrm{Mult}(\mathbf m \mid n, \mathbf p) = \frac{n!}{m_1! \cdots m_K!} \prod_k p_k^{m_k}

    A point has shape ``(K,)``. With ``n = 1`` it is a 1-of-K vector (PRML 2.26).

    Args:
        n: The number of trials, PRML's :math:`N`: a whole number below :math:`2^{53}`.
        p: The K probabilities, PRML's :math:`\boldsymbol\mu`, which sum to 1.

    Examples:
        >>> Multinomial(2, [0.5, 0.25, 0.25]).pdf([[1, 1, 0], [0, 0, 2]])
        array([0.25  , 0.0625])
    """

    n: int
    p: FloatArray

    def __init__(self, n: int, p: ArrayLike) -> None:
        self._set(n=trial_count("n", n), p=validate.probability_vector("p", p))

    @classmethod
    def fit(cls, data: ArrayLike) -> Self:
        """Maximum likelihood from rows of counts ``(N, K)`` with equal totals (PRML 2.33).

        Examples:
            >>> Multinomial.fit([[2, 1, 1], [2, 0, 2]])
            Multinomial(n=4, p=[0.5, 0.125, 0.375])
        """
        rows = count_rows(data, None)
        totals = rows @ np.ones(rows.shape[1])
        if not totals[0] or np.count_nonzero(totals != totals[0]):
            raise ValueError(
                "data must have rows with the same positive total, "
                f"got totals from {totals.min():.0f} to {totals.max():.0f}"
            )
        pooled = np.einsum("nk->k", rows)
        return cls(int(totals[0]), pooled / pooled.sum())

    @property
    def mean(self) -> FloatArray:
        """``n p``, of shape ``(K,)``."""
        return self.n * self.p

    @property
    def cov(self) -> FloatArray:
        r""":math:`n (\mathrm{diag}(\mathbf p) - \mathbf p \mathbf p^T)`, of shape ``(K, K)``."""
        return self.n * category_covariance(self.p)

    @property
    def var(self) -> FloatArray:
        """The diagonal of ``cov``, of shape ``(K,)``."""
        return self.n * category_variances(self.p)

    @cached_property
    def mode(self) -> NDArray[np.int64]:
        """A likeliest vector of counts."""
        # A mode lies above floor(n p). Each count left goes where it raises the probability most.
        shares = (self.p / self.p.sum()).tolist()
        counts = [max(math.floor(self.n * share) - 2, 0) for share in shares]  # 2 for rounding.
        gains = [(-share / (counts[k] + 1), k) for k, share in enumerate(shares)]
        heapq.heapify(gains)
        for _ in range(self.n - sum(counts)):
            k = gains[0][1]
            counts[k] += 1
            heapq.heapreplace(gains, (-shares[k] / (counts[k] + 1), k))
        return read_only(np.array(counts, dtype=np.int64))

    def logpdf(self, x: ArrayLike) -> Values:
        """The log probability of counts ``(..., K)``; ``-inf`` unless they sum to ``n``.

        Examples:
            >>> print(f"{Multinomial(2, [0.5, 0.5]).logpdf([1, 1]):.4f}")
            -0.6931
        """
        points = validate.vector_points("x", x, self.p.size)
        if points.ndim == 1 and points.size <= FEW:
            counts = points.tolist()
            if sum(counts) == self.n and min(counts) >= 0 and all(map(float.is_integer, counts)):
                coefficient, misfit = factorial_excess(self.n), 0.0
                for m, (mean, error) in zip(counts, self._listed_means, strict=True):
                    coefficient -= factorial_excess(m)
                    misfit += count_deviance(m, mean, (m - mean) - error)
                return float(coefficient - misfit)
        return log_probability_of_counts(self._log_mass, points, self.n)

    def entropy(self) -> float:
        """The entropy in nats, from the binomial distribution of each count.

        Examples:
            >>> print(f"{Multinomial(1, [0.5, 0.25, 0.25]).entropy():.4f}")
            1.0397
        """
        *others, largest = np.sort(self.p / self.p.sum())
        shares, repeats = np.unique(others, return_counts=True)
        terms = [_mean_surprise(Binomial(self.n, share)) for share in shares]
        last = _mean_surprise(Binomial(self.n, largest), less=factorial_excess(self.n))
        return float(repeats @ terms + last)

    def exponential_form(self) -> ExponentialForm:
        r"""The form with :math:`\eta_k = \ln(p_k / p_K)` and :math:`u = \mathbf m`.

        As in PRML 2.212-2.217, :math:`\eta` has K entries, of which the last is 0.

        Examples:
            >>> Multinomial(3, [0.5, 0.25, 0.25]).exponential_form().eta
            array([0.69314718, 0.        , 0.        ])
        """
        if not self.p.all():
            raise ValueError("p must be positive for an exponential form, but holds a 0")
        size = self.p.size
        eta = np.log(self.p) - math.log(self.p[-1])
        u = partial(validate.vector_points, "x", dim=size)
        form = ExponentialForm(eta, u, partial(_log_h, self.n, size), partial(_log_g, self.n))
        return form._of(self)

    @cached_property
    def _means(self) -> tuple[FloatArray, FloatArray]:
        """``n p`` as a column, and its rounding error."""
        column = self.p[:, None]
        return self.n * column, product_error(float(self.n), column)

    @cached_property
    def _listed_means(self) -> Any:
        return np.hstack(self._means).tolist()

    def _log_mass(self, counts: FloatArray) -> FloatArray:
        means, errors = self._means
        return log_multinomial(counts, self.n, means, (counts - means) - errors)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        shares = self.p / self.p.sum()
        # NumPy takes the last probability to be what the others leave, so it must not be tiny.
        shift = 0 if shares[-1] > 1e-4 else int(shares.argmax()) + 1
        counts = rng.multinomial(self.n, np.roll(shares, -shift) if shift else shares, shape)
        return np.roll(counts, shift, axis=-1) if shift else counts


def category_variances(p: FloatArray) -> FloatArray:
    """The variances p (1 - p) of one 1-of-K draw, accurate even if one entry is next to 1."""
    others, largest = 1 - p, p.argmax()
    others[largest] = np.delete(p, largest).sum()
    return p * others


def category_covariance(p: FloatArray) -> FloatArray:
    """The covariance of one 1-of-K draw."""
    cov = -np.outer(p, p)
    np.fill_diagonal(cov, category_variances(p))
    return cov


def _mean_surprise(count: Binomial, less: float = 0.0) -> float:
    """The mean of ``factorial_excess(m) - less + deviance(m, n p)`` over a binomial count."""
    mean, p, q = count.mean, count.p, 1 - count.p
    if count.var > NEARLY_GAUSSIAN:
        correction = (1 - 3 * p * q - 2 * q * (q - p)) / (12 * mean)
        return 0.5 * (LOG_2PI + math.log(mean) + q) + correction - less
    m, log_mass = count._bulk()
    with np.errstate(all="ignore"):
        surprise = (factorial_excess(m) - less) + count_deviance(m, mean, m - mean)
    return float(np.exp(log_mass) @ surprise)


def _log_h(n: int, size: int, x: ArrayLike) -> Values:
    return Multinomial(n, np.full(size, 1 / size)).logpdf(x) + n * math.log(size)


def _log_g(n: int, eta: FloatArray) -> float:
    return -n * float(special.logsumexp(eta))
