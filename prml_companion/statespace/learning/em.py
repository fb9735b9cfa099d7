"""Learning a state-space model by expectation maximisation."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ..._core import validation as validate
from ..._fitting.em import run_em
from ..._fitting.stopping import StoppingRule, warn_of
from ..model import StateSpaceModel
from ..observations import read_observations
from ..system import NAMES, TRANSITION_NAMES
from .em_problem import StateSpaceEM
from .expectations import EQUATIONS
from .fits import Fit
from .likelihood import Likelihood
from .maximization import Equation


def fit_em(
    model: StateSpaceModel,
    y: ArrayLike,
    parameters: str | Iterable[str] = ("transition_cov", "observation_cov"),
    *,
    diagonal: str | Iterable[str] = (),
    accelerate: bool = True,
    tol: float = 1e-11,
    max_iter: int = 1000,
) -> Fit:
    r"""Fit the chosen parameters of a model by EM (PRML 13.110 to 13.116).

    .. math::
        \theta^\text{new} = \arg\max_\theta
        \mathbb{E}[\ln p(\mathbf{x}, \mathbf{y} \mid \theta) \mid \mathbf{y}, \theta^\text{old}]

    The likelihood never falls. Where EM stalls, the search of ``fit_ml`` tests whether that is a
    local maximum, and a fit that does not reach one warns. A direction that starts with no noise
    keeps none, and a diffuse state stays diffuse. The likelihood is then that given the first
    readings which identify the start, as in ``fit_ml``.

    Args:
        model: The first guess, which also gives the parameters that are not fitted.
        y: The data, as for ``StateSpaceModel.filter``. The series of a batch share the parameters.
        parameters: The names of those arguments of ``StateSpaceModel`` that are to be fitted.
            They must not vary with time; the others may.
        diagonal: The names of fitted covariances that are diagonal and are to stay so.
        accelerate: Extrapolate PRML's iterations, and finish by Newton's method. Each such step
            counts as an iteration. Without them, EM can need thousands.
        tol: Stop once no step gains more than this many nats for each observed value. Zero asks
            for exactly ``max_iter`` iterations, with no warning.
        max_iter: The most iterations to take.

    Examples:
        >>> from prml_companion import datasets, local_level
        >>> fit = fit_em(local_level(1, 1), datasets.nile()["volume"])
        >>> fit.converged, fit.model.observation_cov.round(-1), fit.model.transition_cov.round(-1)
        (True, array([[15100.]]), array([[1470.]]))
    """
    if not isinstance(model, StateSpaceModel):
        raise TypeError(f"model must be a StateSpaceModel, got {type(model).__name__}")
    names = validate.names("parameters", parameters, (*NAMES, "initial_mean", "initial_cov"))
    if not names:
        raise ValueError("parameters must not be empty")
    diagonal = validate.names("diagonal", diagonal, [n for n in names if n.endswith("cov")])
    rule = StoppingRule.checked(tol, max_iter)
    for name in names:
        _require_learnable(model, name, name in diagonal)
    likelihood = Likelihood(model, read_observations(y, model._system).values)
    equations = [Equation(*each, names, diagonal) for each in EQUATIONS if {*each[1]} & {*names}]
    problem = StateSpaceEM(likelihood, equations)
    if {*names} & {*TRANSITION_NAMES} and all(w.y.shape[-2] < 2 for w in likelihood.windows):
        raise ValueError("y must have at least 2 steps for the transition to be fitted")
    start = problem.start(model, plain := not accelerate or not rule.tol)
    identified = all(np.isfinite(result.smoothed.var).all() for result in start.results)
    if (plain or problem.fits_matrix) and not identified:
        raise ValueError("y must identify every diffuse state: give the model a finite initial_cov")
    run, _ = run_em("fit_em", problem, [lambda: start], rule, accelerate)
    assert run  # Only a jump can collapse, and then it is not taken.
    warn_of(run.failure)
    model = run.iterate.model
    return Fit(model, likelihood.report(model, rule.tol > 0 and not run.failure, run.history))


def _require_learnable(model: StateSpaceModel, name: str, diagonal: bool) -> None:
    system, cov_name = model._system._asdict(), name.partition("_")[0] + "_cov"
    cov = getattr(model, cov_name)
    if name in system and system[name].varies:
        raise ValueError(
            f"parameters must not include {name}, which varies with time: fit_ml can fit the "
            "numbers that it is built from"
        )
    if cov.ndim == 3 and system[cov_name].singular:
        raise ValueError(f"{cov_name} varies, so it must not be singular: use fit_ml")
    if diagonal and np.count_nonzero(cov) > np.count_nonzero(cov.diagonal()):
        raise ValueError(f"diagonal names {name}, so the model's {name} must be diagonal")
    if not cov[np.isfinite(cov)].any():
        raise ValueError(
            f"EM cannot change {name} unless the model's {cov_name} has a positive, finite variance"
        )
