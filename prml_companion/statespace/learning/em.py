"""Learning a state-space model by expectation maximisation."""

from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import ArrayLike

from ..._core import validation as validate
from ..._core.distribution import Convergence
from ..._core.progress import progress
from ..model import StateSpaceModel
from ..results import SmootherResult
from ..system import NAMES, TRANSITION_NAMES
from .em_run import Run
from .fits import Fit
from .maximization import noise_name, root_and_whitener
from .search import observed_count, verdict

_INITIAL_NAMES = ("initial_mean", "initial_cov")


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

    The likelihood never falls, save by rounding. Where EM stalls, the likelihood itself is probed
    to see whether that is a local maximum, and a fit that does not reach one warns. A direction
    that starts with no noise keeps none, and a diffuse state stays diffuse.

    Args:
        model: The first guess, which also gives the parameters that are not fitted.
        y: The data, as for ``StateSpaceModel.filter``. The series of a batch share the parameters.
        parameters: The names of those arguments of ``StateSpaceModel`` that are to be fitted.
            They must not vary with time; the others may.
        diagonal: The names of fitted covariances that are diagonal and are to stay so.
        accelerate: After every two of PRML's iterations, try longer steps (extrapolation, and
            Newton's method), each of which counts as an iteration.
            Without these, EM can need thousands.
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
    names = _names("parameters", parameters, NAMES + _INITIAL_NAMES)
    diagonal = _names("diagonal", diagonal, [name for name in names if name.endswith("cov")])
    tol, max_iter = validate.non_negative("tol", tol), validate.count("max_iter", max_iter, 1)
    _require_learnable(model, names, diagonal)
    result = model._smooth_fully(y)
    _require_informative(result, names)
    with np.errstate(all="ignore"), progress("fit_em", "iterations") as tick:
        run = Run(result, names, diagonal, tol * observed_count(result.y), max_iter, tick)
        failure = run.finish(accelerate)
    fits_start = any(name in _INITIAL_NAMES for name in names)
    if fits_start and _pins_first_reading(run.result) and not _pins_first_reading(result):
        failure = "the start fits the first reading exactly, so the likelihood has no maximum"
    converged = tol > 0 and verdict(run.result.model, result.y, failure)
    return Fit(run.result.model, Convergence(converged, run.history))


def _pins_first_reading(result: SmootherResult) -> bool:
    """Whether some direction of the first prediction has collapsed, compared with the second."""
    model, covs = result.model, result.predicted.cov
    covs = (covs if covs.ndim == 3 else covs[0])[:2]
    if not np.isfinite(covs).all():
        return False
    sensors, noise = (
        a if a.ndim == 2 else a[0] for a in (model.observation, model.observation_cov)
    )
    spreads = sensors @ covs @ sensors.T + noise
    _, whitener = root_and_whitener(spreads[-1])
    ratios = np.linalg.eigvalsh(whitener @ spreads[0] @ whitener.T)
    return bool((ratios < validate.ROUNDING_SLACK).any())


def _names(argument: str, given: str | Iterable[str], allowed: Collection[str]) -> list[str]:
    names = [given] if isinstance(given, str) else list(given)
    for name in names:
        if name not in allowed:
            raise ValueError(f"{argument} must hold names among {list(allowed)}, got {name!r}")
    return names


def _require_learnable(
    model: StateSpaceModel, names: Collection[str], diagonal: Collection[str]
) -> None:
    if not names:
        raise ValueError("parameters must not be empty")
    system = model._system._asdict()
    for name in names:
        if name in system and system[name].varies:
            raise ValueError(
                f"parameters must not include {name}, which varies with time: fit_ml can fit the "
                "numbers that it is built from"
            )
        noise = system.get(noise_name(name))
        if noise and noise.varies and noise.singular:
            raise ValueError(f"{noise_name(name)} varies, so it must not be singular: use fit_ml")
    for name in diagonal:
        cov = getattr(model, name)
        if np.count_nonzero(cov) > np.count_nonzero(cov.diagonal()):
            raise ValueError(f"diagonal names {name}, so the model's {name} must be diagonal")
    for name in names:
        cov = getattr(model, noise_name(name))
        if not cov[np.isfinite(cov)].any():
            raise ValueError(
                f"EM cannot change {name} unless the model's {noise_name(name)} has a positive, "
                "finite variance"
            )
    if "observation" in names and "transition_cov" in names and np.isinf(model.initial_cov).any():
        raise ValueError(
            "the model needs a finite initial_cov if both observation and transition_cov are to "
            "be fitted: with a diffuse start, rescaling the state raises the likelihood forever"
        )


def _require_informative(result: SmootherResult, names: Collection[str]) -> None:
    if result.y.shape[-2] < 2 and any(name in TRANSITION_NAMES for name in names):
        raise ValueError("y must have at least 2 steps for the transition to be fitted")
    if np.isinf(result.smoothed.var).any():
        raise ValueError("y must identify every diffuse state: give the model a finite initial_cov")
