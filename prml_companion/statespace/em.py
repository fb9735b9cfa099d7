"""Learning a state-space model by expectation maximisation."""

from collections.abc import Callable, Collection, Iterable

import numpy as np
from numpy.typing import ArrayLike

from .. import _validation as validate
from .._distribution import Convergence
from .._progress import progress
from ._acceleration import extrapolate, search_lines
from ._maximization import maximize
from ._search import observed_count, total, verdict
from ._system import NAMES, OBSERVATION_NAMES, TRANSITION_NAMES
from .fits import Fit
from .model import StateSpaceModel
from .results import SmootherResult

_INITIAL_NAMES = ("initial_mean", "initial_cov")
_ROUNDS_BETWEEN_SEARCHES = 10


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

    The likelihood never falls, and a fit that does not reach a local maximum warns. A direction
    that starts with no noise keeps none, and a diffuse state stays diffuse.

    Args:
        model: The first guess, which also gives the parameters that are not fitted.
        y: The data, as for ``StateSpaceModel.filter``. The series of a batch share the parameters.
        parameters: The names of those arguments of ``StateSpaceModel`` that are to be fitted.
            They must not vary with time; the others may.
        diagonal: The names of fitted covariances that are diagonal and are to stay so.
        accelerate: After every two of PRML's iterations, try longer steps, each of which counts
            as an iteration. Without these, EM can need thousands.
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
    result = model.smooth(y)
    _require_informative(result, names)
    with np.errstate(all="ignore"), progress("fit_em", "iterations") as tick:
        run = _Run(result, names, diagonal, tol * observed_count(result.y), max_iter, tick)
        failure = run.finish(accelerate)
    converged = tol > 0 and verdict(run.result.model, result.y, failure)
    return Fit(run.result.model, Convergence(converged, run.history))


class _Run:
    """The latest iterate, and the log likelihoods that led to it."""

    def __init__(
        self,
        result: SmootherResult,
        names: Collection[str],
        diagonal: Collection[str],
        slack: float,
        max_iter: int,
        tick: Callable[[], object],
    ) -> None:
        self.result, self.names, self.diagonal = result, names, diagonal
        self.slack, self.max_iter, self.tick = slack, max_iter, tick
        self.history = [total(result.log_likelihood)]

    @property
    def exhausted(self) -> bool:
        return len(self.history) > self.max_iter

    def finish(self, accelerate: bool) -> str | None:
        """Iterate to the end, and give any reason why that is not a maximum."""
        rounds = 0
        while not self.exhausted:
            rounds += 1
            before = self.history[-1]
            trail = [self.result, self.step(), self.step()]
            if self.exhausted:
                break
            if accelerate:
                self.accept(extrapolate(trail, self.names))
            stalled = self.slack > 0 and self.history[-1] - before <= self.slack
            if stalled or (accelerate and rounds % _ROUNDS_BETWEEN_SEARCHES == 0):
                better = search_lines(self.result, self.names, self.diagonal, self.slack)
                if stalled and better is None:
                    return None
                if accelerate:
                    self.accept(better)
        return f"max_iter={self.max_iter} iterations were not enough"

    def step(self) -> SmootherResult:
        """One of PRML's iterations."""
        if not self.exhausted:
            values = maximize(self.result, self.names, self.diagonal)
            self.accept(self.result.model.replace(**values))
        return self.result

    def accept(self, model: StateSpaceModel | None) -> None:
        if model is None or self.exhausted:
            return
        result = model.smooth(self.result.y)
        value = total(result.log_likelihood)
        if value >= self.history[-1]:  # Only rounding can make it fall.
            self.result = result
        self.history.append(max(self.history[-1], value))
        self.tick()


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
    for equation in (TRANSITION_NAMES, OBSERVATION_NAMES):
        noise = system[equation[1]]
        if noise.varies and noise.singular and any(name in names for name in equation):
            raise ValueError(f"{equation[1]} varies, so it must not be singular: use fit_ml")
    for name in diagonal:
        cov = getattr(model, name)
        if np.count_nonzero(cov) > np.count_nonzero(cov.diagonal()):
            raise ValueError(f"diagonal names {name}, so the model's {name} must be diagonal")
    for _, cov, _ in (TRANSITION_NAMES, OBSERVATION_NAMES, ("", "initial_cov", "")):
        fitted = [name for name in names if name.startswith(cov.removesuffix("_cov"))]
        values = getattr(model, cov)
        if fitted and not values[np.isfinite(values)].any():
            raise ValueError(
                f"EM cannot change {fitted[0]} unless the model's {cov} has a positive, finite "
                "variance"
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
