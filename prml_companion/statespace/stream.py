"""Filtering one observation at a time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.frozen import read_only
from .._core.storable import State, Storable
from .._core.validation import FloatArray
from ..gaussian.gaussian import Gaussian
from .arguments import replaced, with_exact_turns
from .belief import Belief
from .engine.estimates import FILTERED
from .engine.passes import estimate, finished
from .forecast import Forecast, forecast_from
from .sequence import unidentified_as_nan
from .system import NAMES, TRANSITION_NAMES, System
from .visibility import widened


class FilterStream(Storable):
    """A Kalman filter that takes one step at a time, in constant memory.

    Get one from ``StateSpaceModel.stream``. Unlike the library's other objects it changes as it is
    used, though only through ``update``. It can be copied or pickled at any step.

    Examples:
        >>> from prml_companion import StateSpaceModel
        >>> stream = StateSpaceModel(1, 0, 1, 4).stream()
        >>> stream.update(1), stream.update(3)
        (Gaussian(mean=[1], cov=[[4]]), Gaussian(mean=[2], cov=[[2]]))
    """

    def __init__(self, model: Any) -> None:
        self._model = model
        self._cov: FloatArray = model.initial_cov
        self._mean = read_only(unidentified_as_nan(model.initial_mean, model.initial_cov))
        self._system: System = model._system
        self._belief: Belief = model._prior

    @property
    def model(self) -> Any:
        """The ``StateSpaceModel`` that is used."""
        return self._model

    @property
    def steps(self) -> int:
        """The number of updates so far."""
        return self._belief.counts.steps

    @property
    def mean(self) -> FloatArray:
        """The latest state's mean ``(n,)``, or the first one's prior; NaN where unidentified."""
        return self._mean

    @property
    def cov(self) -> FloatArray:
        """Its covariance ``(n, n)``, with an infinite variance where it is unidentified."""
        return read_only(self._cov)

    @property
    def log_likelihood(self) -> float:
        """The log likelihood of the observations so far."""
        return float(finished(self._system, self._belief).log_likelihoods()[0])

    def update(self, y: ArrayLike | None, **current: ArrayLike) -> Gaussian | None:
        """Move to the next step and take in its observation. An error leaves the stream as it was.

        Args:
            y: Shape ``(m,)``, with NaN for a missing entry; ``None`` if all are missing.
            **current: Values for this step alone of ``transition``, ``observation``, or their
                ``_cov`` or ``_offset``. The transition is the one that leads into this step, so
                the first update does not use it.

        Returns:
            The filtered state, or ``None`` while a diffuse start leaves part of it unidentified.

        Examples:
            >>> from prml_companion import StateSpaceModel
            >>> StateSpaceModel(1, 0, 1, 4).stream().update(7, observation_cov=9)
            Gaussian(mean=[7], cov=[[9]])
        """
        _, sensors = self._system.sizes
        data = np.full(sensors, np.nan) if y is None else validate.float_array("y", y)
        if data.ndim > 1 or data.size != sensors:
            raise ValueError(f"y must be one observation, of shape ({sensors},), got {data.shape}")
        system, belief = self._next_system(current), self._belief
        if belief.counts.directions and ("transition" in current or "observation" in current):
            system = with_exact_turns(system)
            belief = belief.with_visibility(*widened(*belief.diffuse[-2:], system))
        step = estimate(system, belief, data.reshape(1, sensors), (FILTERED,), finishes=False)
        (means, covs), belief = step.lone(FILTERED), step.ends[0]
        mean, cov = means[0], covs[0]
        state = None if belief.counts.directions and np.isinf(cov).any() else Gaussian(mean, cov)
        vars(self).update(_belief=belief, _mean=read_only(mean), _cov=cov)
        return state

    def forecast(self, steps: int, **future: ArrayLike) -> Forecast:
        """The steps after the latest update, as in ``FilterResult.forecast``.

        Examples:
            >>> from prml_companion import StateSpaceModel
            >>> stream = StateSpaceModel(1, 1, 1, 4).stream()
            >>> _ = stream.update(10)
            >>> stream.forecast(1).state[0]
            Gaussian(mean=[10], cov=[[5]])
        """
        if not self.steps:
            raise ValueError("forecast needs an update first; update(None) observes nothing")
        end = finished(self._system, self._belief)
        return forecast_from(self._system, [end], steps, future, batched=False)

    def _next_system(self, current: dict[str, ArrayLike]) -> System:
        system = replaced(self._system, current) if current else self._system
        if not any(given.varies for given in system):
            return system
        entries = []
        for name, given in zip(NAMES, system, strict=True):
            entry = self.steps - 1 if name in TRANSITION_NAMES else self.steps
            if given.varies and name in current:
                raise ValueError(f"{name} must be for one step, got shape {given.value.shape}")
            if given.varies and entry >= len(given.stack):
                raise ValueError(f"the model's {name} ends before step {self.steps}: pass {name}")
            entries.append(given if entry < 0 else given.at(entry))
        return System(*entries)

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and type(self) is FilterStream:
            raise AttributeError(
                f"cannot set {name!r}: a stream changes only through update. To start from another "
                "state, use model.replace(initial_mean=..., initial_cov=...).stream()"
            )
        super().__setattr__(name, value)

    def _state(self) -> State:
        belief = self._belief.to_state()
        return {"model": self.model, "mean": self.mean, "cov": self.cov, "belief": belief}

    def _restore(self, state: State) -> None:
        FilterStream.__init__(self, state["model"])
        self._belief, self._cov = Belief.from_state(state["belief"]), state["cov"]
        self._mean = read_only(state["mean"])

    def __repr__(self) -> str:
        return f"<FilterStream: {self.steps} steps, log likelihood {self.log_likelihood:.6g}>"
