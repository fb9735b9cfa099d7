"""Filtering one observation at a time."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.frozen import read_only
from .._core.validation import FloatArray
from ..gaussian.gaussian import Gaussian
from .engine.estimates import FILTERED
from .engine.passes import estimate
from .forecast import Forecast, forecast_from
from .system import NAMES, TRANSITION_NAMES, System

if TYPE_CHECKING:
    from .model import StateSpaceModel


class FilterStream:
    """A Kalman filter that takes one step at a time, in constant memory.

    Get one from ``StateSpaceModel.stream``. Unlike the library's other objects it changes as it is
    used; it can be copied or pickled at any step.

    Attributes:
        model: The model that is used.
        steps: The number of updates so far.
        mean: The latest state's filtered mean, ``(n,)``; before any update, the initial mean.
        cov: Its covariance, ``(n, n)``, with an infinite variance for a state not yet identified.

    Examples:
        >>> from prml_companion import StateSpaceModel
        >>> stream = StateSpaceModel(1, 0, 1, 4).stream()
        >>> stream.update(1), stream.update(3)
        (Gaussian(mean=[1], cov=[[4]]), Gaussian(mean=[2], cov=[[2]]))
    """

    def __init__(self, model: "StateSpaceModel") -> None:
        self.model = model
        self.steps = 0
        self.mean: FloatArray = model.initial_mean
        self.cov: FloatArray = model.initial_cov
        self._belief = model._prior

    @property
    def log_likelihood(self) -> float:
        """The log likelihood of the observations so far."""
        return self._belief.log_likelihood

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
        _, sensors = self.model._system.sizes
        data = np.full(sensors, np.nan) if y is None else validate.float_array("y", y)
        if data.ndim > 1 or data.size != sensors:
            raise ValueError(f"y must be one observation, of shape ({sensors},), got {data.shape}")
        data = data.reshape(sensors)
        step = estimate(self._next_system(current), self._belief, data[None], (FILTERED,))
        mean, cov, belief = step.mean(FILTERED)[0, 0], step.cov(FILTERED)[0, 0], step.ends[0]
        state = None if belief.diffuse and np.isinf(cov).any() else Gaussian(mean, cov)
        self._belief, self.mean, self.cov = belief, read_only(mean), read_only(cov)
        self.steps += 1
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
        return forecast_from(self.model._system, [self._belief], steps, future, batched=False)

    def _next_system(self, current: dict[str, ArrayLike]) -> System:
        system = self.model._system.replaced(current) if current else self.model._system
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

    def __repr__(self) -> str:
        return f"<FilterStream: {self.steps} steps, log likelihood {self.log_likelihood:.6g}>"
