"""The likelihood that both fits maximise.

The model's own diffuse likelihood depends on the units of the diffuse states, and on how far the
transition shrinks them before they are seen. The likelihood given S, the first readings that
identify them, depends on neither: ln p(y | y[S]) = ln p(y) - ln p(y[S]).
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._core.distribution import Convergence
from ..._core.validation import FloatArray
from ..._fitting.missing import without_leading_gaps
from ..._fitting.surface import rounding_errors
from ..model import StateSpaceModel
from ..results import SmootherResult
from ..system import NAMES, TRANSITION_NAMES


class Window(NamedTuple):
    """One series or a batch, whose first step is step ``first`` of the model."""

    y: FloatArray
    first: int

    def cut(self, model: StateSpaceModel) -> StateSpaceModel:
        """The model with each varying parameter cut to these steps."""
        changes, end = {}, self.first + self.y.shape[-2]
        for name, parameter in zip(NAMES, model._system, strict=True):
            if parameter.varies:
                kept = parameter.value[self.first : end - (name in TRANSITION_NAMES)]
                if len(kept) < len(parameter.value):
                    changes[name] = kept
        return model.replace(**changes) if changes else model

    def smooth(self, model: StateSpaceModel) -> SmootherResult:
        return self.cut(model)._smooth_fully(self.y)

    def rounding(self, model: StateSpaceModel) -> FloatArray:
        cut = self.cut(model)
        return rounding_errors(lambda y: cut.filter(y).standardized_innovations, self.y)


class Likelihood:
    """ln p(y | y[S]) up to a constant, for models that are diffuse where ``first`` is.

    S is that of ``first`` until the search chooses again, which keeps the function smooth. It dips
    to ``-inf`` at any matrices under which S fails to identify the start.
    """

    def __init__(self, first: StateSpaceModel, y: FloatArray) -> None:
        self.first, self.y, self.restrictions = first, y, 0
        self.size = y.size - int(np.count_nonzero(np.isnan(y)))
        if not self.size:
            raise ValueError("y must hold at least one observed value")
        diffuse = np.isinf(first.initial_cov.diagonal())
        self._split = without_leading_gaps if diffuse.all() else lambda y: [(y, 0)]
        self.windows = self._eligible = [Window(*part) for part in self._split(y)]
        self._has_diffuse, self.may_dip = bool(diffuse.any()), False
        self._latest = _matrices(first), 0.0

    def __call__(self, model: StateSpaceModel) -> float:
        return _log_likelihood(self.windows, model) - self.start_term(model)

    def changes_with(self, model: StateSpaceModel) -> bool:
        """Whether ln p(y[S]) may differ from its latest value. Variances and offsets leave it."""
        return self._has_diffuse and _matrices(model) != self._latest[0]

    def start_term(self, model: StateSpaceModel) -> float:
        """ln p(y[S]) up to a constant."""
        if self.changes_with(model):
            value = _log_likelihood(self.identifying, model) - self._constant
            self._latest, self.may_dip = (_matrices(model), value), True
        return self._latest[1]

    def choose(self, model: StateSpaceModel, among: list[Window] | None = None) -> list[Window]:
        """The windows with every reading outside the model's S missing, cut after the last in S."""
        windows = []
        for window in (among or self._eligible) if self._has_diffuse else ():
            if (chosen := window.cut(model)._identifying(window.y)).any():
                y = np.where(chosen, window.y, np.nan)
                windows.append(Window(y[..., : np.nonzero(chosen)[-2].max() + 1, :], window.first))
        return windows

    def condition_on(self, identifying: list[Window], model: StateSpaceModel) -> None:
        self._constant = _log_likelihood(identifying, model) - self.start_term(model)
        self.first, self.identifying = model, identifying

    def restrict(self, y: FloatArray, eligible: FloatArray, model: StateSpaceModel) -> None:
        value, self.restrictions = self(model), self.restrictions + 1
        self.windows, self._eligible = ([Window(*p) for p in self._split(a)] for a in (y, eligible))
        self._latest = _matrices(model), _log_likelihood(self.windows, model) - value
        self.condition_on(self.choose(model), model)
        vars(self).pop("_first_uncertain", None)

    @cached_property
    def identifying(self) -> list[Window]:
        return self.choose(self.first)

    @cached_property
    def _constant(self) -> float:
        return _log_likelihood(self.identifying, self.first)

    def rounding(self, model: StateSpaceModel) -> FloatArray:
        errors = np.concatenate([window.rounding(model) for window in self.windows])
        # A reading that has become certain drops out of the sum, but its density is infinite.
        if model._system.observation_cov.singular and len(errors) < self._first_uncertain:
            return np.array([np.inf])
        return errors

    @cached_property
    def _first_uncertain(self) -> int:
        return sum(len(window.rounding(self.first)) for window in self.windows)

    def report(self, model: StateSpaceModel, converged: bool, values: list[float]) -> Convergence:
        """The values of a search, shifted so as to end at the model's own log likelihood."""
        own = total(model.log_likelihood(self.y))
        return Convergence(converged, np.subtract(values, values[-1]) + own)


def total(log_likelihood: float | FloatArray) -> float:
    """The log likelihood of a series, or the sum over a batch."""
    return log_likelihood if isinstance(log_likelihood, float) else float(log_likelihood.sum())


def _log_likelihood(windows: list[Window], model: StateSpaceModel) -> float:
    return sum(total(window.cut(model).log_likelihood(window.y)) for window in windows)


def _matrices(model: StateSpaceModel) -> tuple[bytes, bytes]:
    return model.transition.tobytes(), model.observation.tobytes()
