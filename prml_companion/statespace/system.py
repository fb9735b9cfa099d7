"""A model's parameters, laid out for the recursions."""

from typing import NamedTuple

from .._core.validation import FloatArray

TRANSITION_NAMES = ("transition", "transition_cov", "transition_offset")
OBSERVATION_NAMES = ("observation", "observation_cov", "observation_offset")
NAMES = TRANSITION_NAMES + OBSERVATION_NAMES


class Parameter(NamedTuple):
    """One of the six parameters that may vary with time."""

    value: FloatArray  # As the model shows it.
    stack: FloatArray  # (steps or 1, rows, columns); a covariance is held as its root.
    varies: bool = False
    singular: bool = False
    origin: str = ""  # The argument of a ready model that set the number of steps.

    def at(self, step: int) -> Parameter:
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

    def require_lengths(self, transitions: int, observations: int, reason: str) -> None:
        """Refuse a varying parameter that has the wrong number of entries."""
        for position, given in enumerate(self):
            if given.varies:
                name = NAMES[position]
                due = transitions if name in TRANSITION_NAMES else observations
                if len(given.stack) != due:
                    rule = "step" if due == observations else "move between steps (T - 1)"
                    raise ValueError(
                        f"{given.origin or name} must have {due} entries along its first axis, one "
                        f"for each {rule}, since {reason}; got {len(given.stack)}"
                    )
