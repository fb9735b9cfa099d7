"""Forecasts of the state and of the observations."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.frozen import Frozen
from .._core.validation import FloatArray
from .arguments import replaced, with_exact_turns
from .belief import Belief, new_belief
from .engine.estimates import PREDICTED
from .engine.passes import estimate
from .sequence import GaussianSequence
from .system import NAMES, Parameter, System


class Forecast(Frozen):
    """What the data say of the steps after the last: entry 0 is one step ahead.

    Attributes:
        state: The states, with means ``(steps, n)``.
        observation: The observations, noise included, with means ``(steps, m)``.

    Examples:
        >>> from prml_companion import StateSpaceModel
        >>> ahead = StateSpaceModel(1, 1, 1, 4).filter([10]).forecast(2)
        >>> ahead.state[1], ahead.observation[1]
        (Gaussian(mean=[10], cov=[[6]]), Gaussian(mean=[10], cov=[[10]]))
    """

    state: GaussianSequence
    observation: GaussianSequence

    def __init__(self, state: GaussianSequence, observation: GaussianSequence) -> None:
        self._set(state=state, observation=observation)


def forecast_from(
    system: System, ends: Sequence[Belief], steps: int, future: dict[str, ArrayLike], batched: bool
) -> Forecast:
    """Carry the filter's last beliefs forward through steps at which nothing is observed."""
    steps = validate.count("steps", steps, minimum=1)
    ahead = with_exact_turns(replaced(system, future)) if future else system
    for name, given in zip(NAMES, system, strict=True):
        if given.varies and name not in future:
            raise ValueError(f"{name} varies with time, so forecast needs its future values")
    ahead.require_lengths(steps, steps, f"steps is {steps}")
    n, _ = system.sizes
    joint = _with_lagged_observation(ahead, steps)
    parts = [_propagate(joint, end, steps) for end in ends]
    mean, cov = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    if not batched:
        mean, cov = mean[0], cov[0]
    return Forecast(
        GaussianSequence(mean[..., :-1, :n], cov[..., :-1, :n, :n]),
        GaussianSequence(mean[..., 1:, n:], cov[..., 1:, n:, n:]),
    )


def _with_lagged_observation(system: System, steps: int) -> System:
    """The system whose state is ``(x[t], y[t - 1])``, for ``steps + 1`` moves, with blind sensors.

    The filter then gives the observations' moments too, and knows which of them are identified.
    """
    n, m = system.sizes

    def combined(
        state: Parameter, sensor: Parameter, rows: int, corner: tuple[int, int]
    ) -> Parameter:
        varies = state.varies or sensor.varies
        stack = np.zeros((steps + 1 if varies else 1, rows, n + m))
        stack[: steps if varies else 1, : state.stack.shape[1], :n] = state.stack
        row, column = corner
        stack[int(varies) :, row:, column : column + sensor.stack.shape[2]] = sensor.stack
        return Parameter(stack, stack, varies)

    blind = [np.zeros(shape) for shape in ((1, m, n + m), (1, m, m), (1, 1, m))]
    return System(
        combined(system.transition, system.observation, n + m, (n, 0)),
        combined(system.transition_cov, system.observation_cov, n + m, (n, n)),
        combined(system.transition_offset, system.observation_offset, 1, (0, n)),
        *(Parameter(stack, stack) for stack in blind),
    )


def _propagate(joint: System, end: Belief, steps: int) -> tuple[FloatArray, FloatArray]:
    (size, _), (n, series), (finite, k, *_) = joint.sizes, end.mean.shape, end.counts
    mean, rows = np.zeros((size, series)), np.zeros((finite + k, size))
    mean[:n], rows[:finite, :n] = end.mean, end.sources[:finite]
    rows[finite:, :n] = end.diffuse.directions[:k]
    start = new_belief(mean, rows[:finite], rows[finite:], size - n, steps=1)
    if k:  # The real sensors' scales tell which entries of a direction are rounding error.
        seen = np.abs(joint.transition.stack[:, n:]).max(axis=0) + np.eye(size)[n:]
        seen[:, :n] = np.maximum(seen[:, :n], end.diffuse.visibility_so_far)
        diffuse = start.diffuse._replace(
            errors=end.diffuse.errors[:k], sensor_weights=end.diffuse.sensor_weights
        )
        start = start._replace(diffuse=diffuse).with_visibility(diffuse.visibility_ahead, seen)
    estimates = estimate(joint, start, np.broadcast_to(np.nan, (series, steps + 1, size - n)))
    return estimates.mean(PREDICTED), estimates.cov(PREDICTED)
