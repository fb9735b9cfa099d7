"""Direct maximum likelihood for a model that is built from a parameter vector."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from ..._core import validation as validate
from ..._core.validation import FloatArray
from ..._fitting.parameters import fit_parameters
from ..._fitting.stopping import StoppingRule, warn_of
from ..._fitting.surface import Surface
from ..model import StateSpaceModel
from ..observations import read_observations
from .fits import ParameterFit
from .likelihood import Likelihood


def fit_ml(
    build: Callable[[FloatArray], StateSpaceModel],
    y: ArrayLike,
    start: ArrayLike,
    *,
    positive: ArrayLike | None = None,
    tol: float = 1e-10,
    max_iter: int = 200,
) -> ParameterFit:
    r"""Maximise the likelihood (PRML 13.63) over a vector of parameters, by Newton's method.

    .. math:: \hat\theta = \arg\max_\theta \ln p(\mathbf{y} \mid \texttt{build}(\theta))

    Parameters need no transformation and no good scale. The search avoids values at which
    ``build`` raises ``ValueError``, and warns if it does not reach a local maximum. An iteration
    evaluates the likelihood up to p² times, so prefer ``fit_em`` for whole matrices.

    With a diffuse start, the likelihood is that given the first readings which identify the start.
    So the fit depends neither on leading gaps nor on the units of a diffuse state.

    Args:
        build: A function from a vector ``(p,)`` to a ``StateSpaceModel``.
        y: The data, as for ``StateSpaceModel.filter``. The series of a batch share the parameters.
        start: The first guess, ``(p,)``.
        positive: Which parameters cannot be negative: one truth value, or p. By default, those
            such as variances for which a change of sign gives no valid model.
        tol: Stop once the gain left is at most this many nats for each observed value.
        max_iter: The most iterations to take.

    Examples:
        >>> from prml_companion import datasets, local_level
        >>> fit = fit_ml(lambda v: local_level(*v), datasets.nile()["volume"], start=[1, 1])
        >>> fit.converged, fit.parameters.round(-1)
        (True, array([15100.,  1470.]))
    """
    guess = validate.vector("start", start)
    rule = StoppingRule.checked(tol, max_iter)
    if not callable(build):
        raise TypeError(f"build must be a function of the parameters, got {type(build).__name__}")
    first = build(guess.copy())
    if not isinstance(first, StateSpaceModel):
        raise TypeError(f"build must return a StateSpaceModel, got {type(first).__name__}")
    likelihood = Likelihood(first, read_observations(y, first._system).values)
    found = fit_parameters("fit_ml", Surface(likelihood, build), guess, positive, rule)
    warn_of(found.failure)
    model = build(found.parameters.copy())
    report = likelihood.report(model, not found.failure, found.history)
    return ParameterFit(model, report, found.parameters, found.standard_errors, found.cov)
