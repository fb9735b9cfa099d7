"""A positive definite matrix and its inverse, held by one factor."""

import math
from typing import NamedTuple

from .._core.storable import State
from .._core.validation import FloatArray
from ._factor import Factor, Root


class Definite(NamedTuple):
    """The matrix that ``factor`` factors or, if ``inverted``, its inverse.

    Conjugate updates add to the inverse of a scale matrix. Keeping whichever factor was computed
    saves inverting back and forth, which loses the data under a vague prior.
    """

    factor: Factor
    inverted: bool = False

    @property
    def root(self) -> FloatArray:
        return self.factor.whitener.T if self.inverted else self.factor.array

    @property
    def log_det(self) -> float:
        return -self.factor.log_det if self.inverted else self.factor.log_det

    def state(self) -> State:
        return self.factor.state() | {"inverted": self.inverted}

    @staticmethod
    def take_from(state: State) -> Definite:
        return Definite(Factor.take_from(state), state.pop("inverted"))

    def matrix(self) -> FloatArray:
        return Root(self.root).covariance()

    def inverse(self) -> Definite:
        return Definite(self.factor, not self.inverted)

    def times(self, number: float) -> Definite:
        scale = math.sqrt(1 / number if self.inverted else number)
        return Definite(Factor(scale * self.factor.array, self.factor.pivots), self.inverted)
