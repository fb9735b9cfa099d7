"""A model's parameters, checked and laid out for the compiled recursions."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.validation import FloatArray
from .engine.compiled import roots

TRANSITION_NAMES = ("transition", "transition_cov", "transition_offset")
OBSERVATION_NAMES = ("observation", "observation_cov", "observation_offset")
NAMES = TRANSITION_NAMES + OBSERVATION_NAMES

_ROUNDED_SINE = 2.0**-46


class Parameter(NamedTuple):
    """One of the six parameters that may vary with time."""

    value: FloatArray  # As the model shows it.
    stack: FloatArray  # (steps or 1, rows, columns); a covariance is held as its root.
    varies: bool = False
    singular: bool = False
    origin: str = ""  # The argument of a ready model that set the number of steps.

    def at(self, step: int) -> "Parameter":
        """The constant parameter that applies at this step."""
        if not self.varies:
            return self
        return Parameter(self.value[step], self.stack[step : step + 1], False, self.singular)


class System(NamedTuple):
    """The dynamics and the sensors, in the order of ``NAMES``."""

    transition: Parameter
    transition_cov: Parameter
    transition_offset: Parameter
    observation: Parameter
    observation_cov: Parameter
    observation_offset: Parameter

    @property
    def sizes(self) -> tuple[int, int]:
        """The numbers of states and of sensors."""
        _, sensors, states = self.observation.stack.shape
        return states, sensors

    @property
    def stacks(
        self,
    ) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray, FloatArray, FloatArray]:
        """The six arrays that the compiled filter reads."""
        f, q, b, h, r, d = self
        return f.stack, q.stack, b.stack, h.stack, r.stack, d.stack

    def require_lengths(self, transitions: int, observations: int, reason: str) -> None:
        """Refuse a varying parameter that has the wrong number of entries."""
        for name, given in zip(NAMES, self, strict=True):
            if given.varies:
                due = transitions if name in TRANSITION_NAMES else observations
                if len(given.stack) != due:
                    rule = "step" if due == observations else "move between steps (T - 1)"
                    raise ValueError(
                        f"{given.origin or name} must have {due} entries along its first axis, one "
                        f"for each {rule}, since {reason}; got {len(given.stack)}"
                    )

    def replaced(self, changes: dict[str, ArrayLike]) -> "System":
        """The system with some parameters given anew."""
        for name in changes:
            if name not in NAMES:
                raise TypeError(f"unexpected argument {name!r}: expected one of {', '.join(NAMES)}")
        return self._replace(
            **{name: parameter(name, value, *self.sizes) for name, value in changes.items()}
        )


class Belief(NamedTuple):
    """What the filter knows of the latest state, for series that share a covariance."""

    sources: FloatArray  # (2, capacity, n): finite rows then diffuse ones; and those of rounding.
    means: FloatArray  # (1, 2 n + 1, series): the means, their largest sizes, the log likelihood.
    finite: int
    diffuse: int
    is_prior: bool  # The next observation is of this state, not of its successor.

    @property
    def log_likelihood(self) -> float:
        """That of the first series."""
        return self.means.item(0, -1, 0)


def parameter(name: str, value: ArrayLike | None, states: int, sensors: int) -> Parameter:
    """Check a parameter's shape and entries. An offset may be ``None``, for zero."""
    rows = states if name in TRANSITION_NAMES else sensors
    if name.endswith("offset"):
        if value is None:
            return _zero_offset(rows)
        array = _shaped(name, value, (rows,))
        validate.require_finite(name, array)
        return Parameter(array, array.reshape(-1, 1, rows), array.ndim == 2)
    if name.endswith("cov"):
        return _covariance(name, _shaped(name, value, (rows, rows)))
    array = _shaped(name, value, (rows, states))
    validate.require_finite(name, array)
    return Parameter(array, array.reshape(-1, rows, states), array.ndim == 3)


# A search for parameters builds many models, and they can share their defaults.
@lru_cache(maxsize=16)
def _zero_offset(rows: int) -> Parameter:
    stack = np.zeros((1, 1, rows))
    return Parameter(stack[0, 0], stack)


@lru_cache(maxsize=16)
def _wholly_diffuse(states: int) -> tuple[FloatArray, FloatArray, Belief]:
    return initial_belief(np.zeros(states), None, states)


def _shaped(name: str, value: object, shape: tuple[int, ...]) -> FloatArray:
    """A copy that has this shape, perhaps after a time axis."""
    array = validate.float_array(name, value).copy()
    if array.shape[-len(shape) :] == shape and array.ndim <= len(shape) + 1:
        return array
    if array.ndim < 2 and shape[0] == 1:
        if array.size == shape[-1]:
            return array.reshape(shape)
        if shape[-1] == 1 and name.endswith(("cov", "offset")):
            return array.reshape(-1, *shape)
    steps = "T - 1" if name in TRANSITION_NAMES else "T"
    raise ValueError(
        f"{name} must have shape {shape}, or ({steps}, {', '.join(map(str, shape))}) if it varies "
        f"with time; got {array.shape}"
    )


def _covariance(name: str, array: FloatArray) -> Parameter:
    size = array.shape[-1]
    stack = array.reshape(-1, size, size)
    root = np.zeros(stack.shape)
    finding, step = roots.factor(stack, root, np.empty((2, size, size)))
    if finding == roots.ASYMMETRIC:
        validate.require_finite(name, array)
        return _covariance(name, np.ascontiguousarray(validate.symmetrized(name, array)))
    if finding == roots.INDEFINITE:
        culprit = f"{name}[{step}]" if array.ndim == 3 else "it"
        raise ValueError(
            f"{name} must be positive semidefinite, but {culprit} gives some direction a negative "
            "variance"
        )
    return Parameter(array, root, array.ndim == 3, finding == roots.SINGULAR)


def sizes_of(transition: FloatArray, observation: FloatArray) -> tuple[int, int]:
    """The numbers of states and sensors that these two matrices imply."""
    states = transition.shape[-1] if transition.ndim > 1 else 1
    sensors = observation.shape[-2] if observation.ndim > 1 else 1
    if not states or (transition.ndim > 1 and transition.shape[-2] != states):
        raise ValueError(f"transition must be square and not empty, got shape {transition.shape}")
    if not sensors:
        raise ValueError(f"observation must not be empty, got shape {observation.shape}")
    return states, sensors


def refuse_rounded_half_turn(system: System, initial_cov: FloatArray) -> None:
    """Refuse a diffuse state that reaches the sensors only through a rounded ``sin(pi)``.

    Its estimate would be some 1e15, with a sign set by the angle's last digit, and it would use up
    a reading that the true zero leaves to the other states.
    """
    if len(initial_cov) == 1 or system.transition.varies:
        return
    matrix = system.transition.value
    for j, row in enumerate(matrix.tolist()):
        for i, sine in enumerate(row):
            if (
                0 < abs(sine) < _ROUNDED_SINE * abs(row[j])
                and (matrix[i, j], matrix[i, i]) == (-sine, row[j])
                and initial_cov[j, j] == np.inf
                and np.count_nonzero(matrix[:, j]) == 2
                and not system.observation.stack[..., j].any()
            ):
                raise ValueError(
                    f"transition[{i}, {j}] is {-sine:.2g}, the rounded sine of a half or whole "
                    f"turn, and the diffuse state {j} would be estimated through it alone: write "
                    "0 there, or leave that state out"
                )


def initial_belief(
    mean: ArrayLike | None, cov: ArrayLike | None, states: int
) -> tuple[FloatArray, FloatArray, Belief]:
    """The checked initial mean and covariance, and the belief that they describe."""
    if mean is None and cov is None:
        return _wholly_diffuse(states)
    mean = np.zeros(states) if mean is None else validate.vector("initial_mean", mean, states)
    cov = np.diag([np.inf] * states) if cov is None else validate.float_array("initial_cov", cov)
    if cov.shape != (states, states) and not (states == cov.size == 1 and cov.ndim < 2):
        raise ValueError(f"initial_cov must have shape {(states, states)}, got {cov.shape}")
    cov = cov.reshape(states, states).copy()
    diffuse = [i for i, variance in enumerate(cov.diagonal().tolist()) if variance == np.inf]
    for i in diffuse:
        cov[i, i] = 0
        if np.count_nonzero(cov[i]) or np.count_nonzero(cov[:, i]):
            raise ValueError(
                f"initial_cov must be zero in the rest of row and column {i}, since state {i} is "
                "diffuse (has an infinite variance)"
            )
    cov, root, _, singular, _ = _covariance("initial_cov", cov)
    finite = int(np.count_nonzero(root.any(axis=2))) if singular else states
    sources = np.zeros((2, states + len(diffuse), states))
    sources[0, :states] = root
    for row, i in enumerate(diffuse, finite):
        cov[i, i], sources[0, row, i] = np.inf, 1
    means = np.zeros((1, 2 * states + 1, 1))
    means[0, :states, 0] = mean
    return mean, cov, Belief(sources, means, finite, len(diffuse), True)
