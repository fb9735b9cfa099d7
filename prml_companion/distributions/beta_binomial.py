"""The beta-binomial distribution: what a beta prior predicts."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from .._core.validation import FloatArray
from ._numerics.counts import trial_count
from ._shapes import shape_parameter
from ._univariate import Successes
from .dirichlet_multinomial import DirichletMultinomial

_MAX_SUMMED = 10**7


class BetaBinomial(Successes):
    r"""Binomial successes whose probability is drawn from a beta distribution.

    .. math:: p(m) = \binom{n}{m} \frac{B(a + m, b + n - m)}{B(a, b)}

    It is the integral of PRML 2.9 against 2.13, and what ``Beta.predictive`` returns. Its ``cdf``,
    ``ppf``, ``interval`` and ``entropy`` sum over all counts, and refuse ``n`` above ten million.

    Args:
        n: The number of trials: a whole number below :math:`2^{53}`.
        a: The prior's positive weight on success.
        b: The prior's positive weight on failure.

    Examples:
        >>> BetaBinomial(3, 1, 1).pdf([0, 1, 2, 3])
        array([0.25, 0.25, 0.25, 0.25])
    """

    a: float
    b: float
    _pair: DirichletMultinomial

    def __init__(self, n: int, a: float, b: float) -> None:
        n, a, b = trial_count("n", n), shape_parameter("a", a), shape_parameter("b", b)
        self._set(n=n, a=a, b=b, _pair=DirichletMultinomial(n, [a, b]))

    @property
    def mean(self) -> float:
        """``n a / (a + b)``; for one trial, PRML 2.20."""
        return float(self._pair.mean[0])

    @property
    def var(self) -> float:
        """A binomial's variance times ``(a + b + n) / (a + b + 1)``."""
        return float(self._pair.var[0])

    @property
    def mode(self) -> int:
        """A likeliest count."""
        if self.a > 1 and self.b > 1:
            return min(math.floor((self.n + 1) * ((self.a - 1) / (self.a + self.b - 2))), self.n)
        return self.n if self.a >= self.b else 0

    def entropy(self) -> float:
        r"""The entropy in nats.

        .. math:: -\sum_{m=0}^n p(m) \ln p(m)

        Examples:
            >>> print(f"{BetaBinomial(3, 1, 1).entropy():.4f}")
            1.3863
        """
        return float(special.entr(self._masses()).sum())

    def _masses(self) -> FloatArray:
        if self.n > _MAX_SUMMED:
            raise ValueError(f"n must be at most {_MAX_SUMMED} to sum over counts, got {self.n}")
        return np.asarray(self.pdf(np.arange(self.n + 1.0)))

    @cached_property
    def _cumulative(self) -> FloatArray:
        return self._masses().cumsum().clip(max=1)

    def _log_mass(self, k: Any) -> Any:
        return self._pair._log_mass(np.array([k, self.n - k]).reshape(2, -1)).reshape(np.shape(k))

    def _mass_up_to(self, k: FloatArray) -> FloatArray:
        return self._cumulative[k.astype(np.intp)]

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        return rng.binomial(self.n, rng.beta(self.a, self.b, shape), shape)[()]
