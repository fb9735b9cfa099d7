"""A log likelihood as the maximiser sees it: a function of a vector, and its rounding error."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from .._core.validation import FloatArray

_EPSILON = 2.0**-52
_SMALLEST_ROOT = math.sqrt(np.finfo(float).tiny / _EPSILON)
# Readings are moved by this many last digits, so that the effect stands clear of other rounding.
_DIGITS_MOVED = 64
_SIGNS = 251  # The directions of those moves repeat after so many readings.

Readings = list[
    Any
]  # Parts of the data. Each has a ``y``, ``(..., steps, sensors)``, NaN elsewhere.


class Likelihood[ModelT](Protocol):
    """The log likelihood of fixed data given some of its readings, as a function of the model."""

    @property
    def y(self) -> FloatArray:
        """All the data, ``(..., steps, sensors)``."""

    @property
    def identifying(self) -> Readings:
        """The readings that are given."""

    @property
    def size(self) -> int:
        """The number of readings."""

    @property
    def may_dip(self) -> bool:
        """Whether it may fall to ``-inf`` in a narrow trench between valid models."""

    @property
    def restrictions(self) -> int:
        """How often ``restrict`` has been called."""

    def __call__(self, model: ModelT) -> float: ...

    def start_term(self, model: ModelT) -> float:
        """The log likelihood of the readings that are given, up to a constant."""

    def changes_with(self, model: ModelT) -> bool:
        """Whether it matters which readings are given, in moving to this model."""

    def choose(self, model: ModelT, among: Readings | None = None) -> Readings:
        """The first readings that identify what the model leaves unknown."""

    def condition_on(self, identifying: Readings, model: ModelT) -> None:
        """Take these readings as given from now on, keeping the value at ``model``."""

    def restrict(self, y: FloatArray, eligible: FloatArray, model: ModelT) -> None:
        """Fit only ``y``, given readings among ``eligible``, keeping the value at ``model``."""

    def rounding(self, model: ModelT) -> FloatArray:
        """The ``rounding_errors`` of the readings; infinite if one is reproduced exactly."""


@dataclass(frozen=True)
class Surface[ModelT]:
    """The log likelihood of the models that ``build`` makes from vectors."""

    likelihood: Likelihood[ModelT]
    build: Callable[[FloatArray], ModelT]

    def __call__(self, point: FloatArray) -> float:
        """The value at a point, or ``-inf`` if there is no such model."""
        try:
            value = self.likelihood(self.build(point))
        except ValueError, ArithmeticError:
            return -math.inf
        return value if math.isfinite(value) else -math.inf

    def rounding(self, point: FloatArray) -> FloatArray:
        return self.likelihood.rounding(self.build(point))


def rounding_errors(standardize: Callable[[FloatArray], FloatArray], y: FloatArray) -> FloatArray:
    """How far the last digits of the data move each standardised residual that is not NaN."""
    residuals = standardize(y)
    counted = ~np.isnan(residuals)
    digits = np.maximum(_EPSILON * np.abs(y), _SMALLEST_ROOT) * counted
    signs = np.resize(np.sign(generic_direction(min(y.size, _SIGNS))), y.shape)
    moved = standardize(y + _DIGITS_MOVED * digits * signs)
    errors: FloatArray = np.abs(moved - residuals)[counted] / _DIGITS_MOVED
    return errors


def generic_direction(size: int) -> FloatArray:
    """A unit vector with no pattern that a model could share, the same at every call."""
    direction: FloatArray = np.sin(np.arange(1, size + 1) ** 2.0)
    return direction / math.sqrt(direction @ direction)
