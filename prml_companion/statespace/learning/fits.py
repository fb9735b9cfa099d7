"""What fitting a state-space model returns."""

from ..._core.distribution import Convergence
from ..._core.frozen import Frozen
from ..._core.validation import FloatArray
from ..model import StateSpaceModel


class Fit(Frozen):
    """A fitted model, and how the search for it ended.

    Attributes:
        model: The fitted model.
        converged: Whether the search reached a local maximum of the likelihood.
        iterations: The number of iterations taken.
        log_likelihood: That of the fitted model (PRML 13.63), summed over a batch.
        log_likelihoods: The same at the start and after each iteration. With a diffuse start, they
            rise as the likelihood that is maximised does, and end at ``log_likelihood``.
        convergence: Those four in one report, as a fitted distribution has them.

    Examples:
        >>> from prml_companion import datasets, fit_em, local_level
        >>> fit_em(local_level(1, 1), datasets.nile()["volume"])
        Fit(converged=True, iterations=..., log_likelihood=-633.46...)
    """

    model: StateSpaceModel
    converged: bool
    iterations: int
    log_likelihood: float
    log_likelihoods: FloatArray
    convergence: Convergence
    _repr_fields: tuple[str, ...] = ("converged", "iterations", "log_likelihood")

    def __init__(self, model: StateSpaceModel, convergence: Convergence) -> None:
        report = {
            name: getattr(convergence, name) for name in (*Fit._repr_fields, "log_likelihoods")
        }
        self._set(model=model, convergence=convergence, **report)


class ParameterFit(Fit):
    r"""A ``Fit`` of a parameter vector, with its uncertainty from the observed information.

    .. math:: \operatorname{cov}[\hat\theta] \approx \{-\nabla\nabla \ln p(y \mid \hat\theta)\}^{-1}

    Attributes:
        parameters: The estimate, ``(p,)``.
        cov: Its approximate covariance, ``(p, p)``.
        standard_errors: The square roots of that diagonal. One is infinite if the data do not
            identify the parameter. It is NaN where the approximation has no meaning: for a variance
            whose estimate is zero, and after a search that did not converge.

    Examples:
        >>> from prml_companion import datasets, fit_ml, local_level
        >>> fit = fit_ml(lambda v: local_level(*v), datasets.nile()["volume"], [1, 1])
        >>> fit.standard_errors.round(-2)
        array([3100., 1300.])
    """

    parameters: FloatArray
    cov: FloatArray
    standard_errors: FloatArray
    _repr_fields = ("parameters", "standard_errors", *Fit._repr_fields)

    def __init__(
        self,
        model: StateSpaceModel,
        convergence: Convergence,
        parameters: FloatArray,
        standard_errors: FloatArray,
        cov: FloatArray,
    ) -> None:
        super().__init__(model, convergence)
        self._set(parameters=parameters, standard_errors=standard_errors, cov=cov)
