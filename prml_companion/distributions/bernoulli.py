"""The Bernoulli distribution."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._core import validation as validate
from .._core.distribution import ExponentialForm
from .._core.validation import FloatArray
from ._univariate import Successes
from .binomial import Binomial


class Bernoulli(Successes):
    r"""One trial that gives 1 with probability ``p`` and otherwise 0 (PRML 2.2).

    .. math:: \mathrm{Bern}(x \mid p) = p^x (1 - p)^{1 - x}

    Args:
        p: The probability of 1, PRML's :math:`\mu`, in [0, 1].

    Examples:
        >>> Bernoulli.fit([1, 0, 0, 0]).pdf([0, 1, 2])
        array([0.75, 0.25, 0.  ])
    """

    n = 1
    p: float

    def __init__(self, p: float) -> None:
        self._set(p=validate.probability("p", p))

    @classmethod
    def fit(cls, data: ArrayLike) -> Self:
        """Maximum likelihood from zeros and ones ``(N,)``: the share of ones (PRML 2.8).

        Examples:
            >>> Bernoulli.fit([1, 0, 0, 0])
            Bernoulli(p=0.25)
        """
        return cls(Binomial.fit(data, n=1).p)

    @property
    def mean(self) -> float:
        """``p`` (PRML 2.3)."""
        return self.p

    @property
    def var(self) -> float:
        """``p (1 - p)`` (PRML 2.4)."""
        return self.p * (1 - self.p)

    @property
    def mode(self) -> int:
        """The likelier value; 1 at a tie."""
        return int(self.p >= 0.5)

    def entropy(self) -> float:
        r"""The entropy in nats, :math:`-p \ln p - (1 - p) \ln(1 - p)`.

        Examples:
            >>> print(f"{Bernoulli(0.5).entropy():.4f}")
            0.6931
        """
        return float(special.entr(self.p) - special.xlog1py(1 - self.p, -self.p))

    def exponential_form(self) -> ExponentialForm:
        r"""The form with :math:`\eta = \ln\frac{p}{1 - p}` and :math:`u = x` (PRML 2.198-2.203).

        Examples:
            >>> Bernoulli(0.5).exponential_form().eta
            array([0.])
        """
        return Binomial(1, self.p).exponential_form()

    @property
    def _support(self) -> tuple[int, int]:
        return math.floor(self.p), math.ceil(self.p)

    def _log_mass(self, k: Any) -> Any:
        return np.where(k, np.log(self.p), np.log1p(-self.p))

    def _mass_up_to(self, k: FloatArray) -> float:
        return 1 - self.p

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        return (rng.random(shape) < self.p).astype(np.int64)
