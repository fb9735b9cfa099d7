"""What all distributions share: one vocabulary, the exponential form and the report of a fit."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import validation as validate
from .frozen import Frozen
from .storable import State
from .validation import FloatArray, Seed, Size

# One number for one point, and an array for many.
type Values = float | FloatArray


def quiet_exp(logs: Values) -> Values:
    """The exponential, which may round to 0 or infinity without a warning."""
    with np.errstate(over="ignore", under="ignore"):
        return np.exp(logs)


class Convergence(Frozen):
    """How an iterative fit ended.

    Attributes:
        converged: Whether the stopping rule was met before the iterations ran out.
        log_likelihoods: The log likelihood at the start and after each iteration.

    Examples:
        >>> Convergence(True, [-9.0, -7.5, -7.5])
        Convergence(converged=True, iterations=2, log_likelihood=-7.5)
    """

    converged: bool
    log_likelihoods: FloatArray
    _repr_fields = ("converged", "iterations", "log_likelihood")

    def __init__(self, converged: bool, log_likelihoods: ArrayLike) -> None:
        self._set(converged=bool(converged), log_likelihoods=np.array(log_likelihoods, dtype=float))

    @property
    def iterations(self) -> int:
        """The number of iterations taken."""
        return len(self.log_likelihoods) - 1

    @property
    def log_likelihood(self) -> float:
        """The log likelihood of the fitted distribution."""
        return float(self.log_likelihoods[-1])


class ExponentialForm(Frozen):
    r"""A distribution written as a member of the exponential family (PRML 2.194).

    .. math:: p(x \mid \eta) = h(x)\, g(\eta) \exp\{\eta^T u(x)\}

    This form is for study. Its terms can cancel, so use ``logpdf`` to evaluate a density.

    Attributes:
        eta: The natural parameters, of shape ``(M,)``; matrices are flattened row by row.
        u: The sufficient statistics: a function from points in the support to ``(..., M)``.
        log_h: The logarithm of ``h``, a function of points in the support.
        log_g: The logarithm of ``g``, a function of any valid ``eta``. Minus its gradient is
            the mean of ``u`` (PRML 2.226).

    Examples:
        >>> from prml_companion import Bernoulli
        >>> form = Bernoulli(0.2).exponential_form()
        >>> print(f"{form.h(1) * form.g(form.eta) * np.exp(form.u(1) @ form.eta):.3f}")
        0.200
    """

    eta: FloatArray
    u: Callable[[Any], FloatArray]
    log_h: Callable[[Any], Values]
    log_g: Callable[[FloatArray], float]
    _source: Distribution | None = None
    _repr_fields = ("eta",)

    def __init__(
        self,
        eta: ArrayLike,
        u: Callable[[Any], FloatArray],
        log_h: Callable[[Any], Values],
        log_g: Callable[[FloatArray], float],
    ) -> None:
        self._set(eta=validate.vector("eta", eta), u=u, log_h=log_h, log_g=log_g)

    def _of(self, source: Distribution) -> ExponentialForm:
        """This new form, marked as a distribution's own, so that it is pickled as that."""
        self._set(_source=source)
        return self

    def _state(self) -> State:
        return self._arguments() if self._source is None else {"distribution": self._source}

    def _restore(self, state: State) -> None:
        if "distribution" in state:
            self._set(**vars(state["distribution"].exponential_form()))
        else:
            super()._restore(state)

    def h(self, x: Any) -> Values:
        """The base measure at points in the support.

        Examples:
            >>> from prml_companion import Binomial
            >>> Binomial(3, 0.2).exponential_form().h([0, 1, 2, 3])
            array([1., 3., 3., 1.])
        """
        return np.exp(self.log_h(x))

    def g(self, eta: ArrayLike | None = None) -> float:
        """The normalising factor at ``eta``, by default this distribution's own.

        Examples:
            >>> from prml_companion import Bernoulli
            >>> form = Bernoulli(0.2).exponential_form()
            >>> print(f"{form.g():.1f} {form.g([0]):.1f}")
            0.8 0.5
        """
        at = self.eta if eta is None else validate.vector("eta", eta, self.eta.size)
        return float(np.exp(self.log_g(at)))


class Distribution(Frozen, ABC):
    """The base of every family.

    A family also has, where they are defined, the properties ``mean``, ``var`` or ``cov`` and
    ``mode``, the method ``entropy`` and the class method ``fit``. A moment that diverges is
    infinite, and one that is undefined is NaN.

    Attributes:
        convergence: The report of the iterative fit that made this object, or else ``None``.

    Examples:
        >>> from prml_companion import Beta
        >>> isinstance(Beta(2, 3), Distribution)
        True
    """

    convergence: Convergence | None = None
    _reports = ("convergence",)

    @abstractmethod
    def logpdf(self, x: Any) -> Values:
        """The log density, or log probability, at ``x``, whose leading axes are points.

        It is ``-inf`` outside the support and NaN at a point that holds NaN.
        """

    def pdf(self, x: Any) -> Values:
        """The density, or probability, at ``x``, whose leading axes are points.

        Examples:
            >>> from prml_companion import Gamma
            >>> Gamma(1, 2).pdf([-1, 0])
            array([0., 2.])
        """
        return quiet_exp(self.logpdf(x))

    def sample(self, size: Size = None, rng: Seed = None) -> Any:
        """Independent draws.

        Args:
            size: The leading shape of the result; ``None`` gives a single point.
            rng: A seed or a ``numpy.random.Generator``.

        Examples:
            >>> from prml_companion import Gamma
            >>> Gamma(1, 2).sample((2, 3), rng=0).shape
            (2, 3)
        """
        return self._draw(validate.sample_shape(size), validate.generator(rng))

    @abstractmethod
    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        """Draws with the leading shape ``shape``."""

    def _require_same_family(self, other: object) -> None:
        if not isinstance(other, type(self)):
            raise TypeError(f"other must be a {type(self).__name__}, got {type(other).__name__}")
