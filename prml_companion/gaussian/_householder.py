"""Householder reflections, for arrays of floats or of ``Decimal``.

Each row of ``sources`` is an independent source of noise, and each column a variable, so that the
covariance is ``sources.T @ sources``. A reflection mixes the sources and keeps the covariance.
"""

from typing import Any, NamedTuple

import numpy as np

type Array = Any  # NumPy has no type for an array of Decimal.
type Number = Any

# A sum this small beside its terms is rounding error, where a true zero would change a rank.
CANCELLED = 2.0**-38


class Reflection(NamedTuple):
    """The matrix ``I - weight * outer(normal, normal)``.

    It maps the vector that it was made from to ``image`` at ``pivot``, and to zero elsewhere.
    """

    normal: Array
    weight: Number
    pivot: int
    image: Number

    @staticmethod
    def onto(vector: Array, pivot: int) -> Reflection:
        """The reflection of a vector onto the axis of ``pivot``, its largest entry in size."""
        normal = vector / vector[pivot]  # No square can overflow, and the pivot is 1.
        length = np.sqrt(normal @ normal)
        normal[pivot] += length
        return Reflection(normal, 1 / (length * normal[pivot]), pivot, -length * vector[pivot])

    def apply(self, sources: Array, floor: Number = 0) -> None:
        """Reflect each column in place. What cancels to under ``floor`` of its terms is zero."""
        projections = product(self.normal, sources, floor)
        change = (self.weight * self.normal)[:, None] * projections
        if floor:
            sources[...] = difference(sources, change, floor)
        else:
            sources -= change


def product(a: Array, b: Array, floor: Number = 0) -> Array:
    """``a @ b``, with exact zeros where the terms cancel to under ``floor`` of their size."""
    total = a @ b
    return _flushed(total, abs(a) @ abs(b) * floor) if floor else total


def difference(a: Array, b: Array, floor: Number = 0) -> Array:
    """``a - b``, with exact zeros where it is under ``floor`` of ``a``."""
    total = a - b
    return _flushed(total, abs(a) * floor) if floor else total


def _flushed(values: Array, limits: Array) -> Array:
    values[abs(values) < limits] *= 0  # A product keeps the type of number.
    return values


def reflect(sources: Array, column: int, floor: Number = 0) -> tuple[Array, Array]:
    """Gather a variable, whose column must not be zero, into one source.

    Returns that source, which is positive in ``column``, and the others, which are zero there.
    """
    vector, mixed = sources[:, column], sources.copy()
    # With the largest entry as pivot, a weak source is not rounded away by a strong one.
    reflection = Reflection.onto(vector, int(abs(vector).argmax()))
    reflection.apply(mixed, floor)
    pivot = reflection.pivot
    mixed[:, column] *= 0
    mixed[pivot, column] = reflection.image
    carrier = mixed[pivot] if reflection.image > 0 else -mixed[pivot]
    return carrier, np.concatenate((mixed[:pivot], mixed[pivot + 1 :]))


def triangularize(sources: Array, columns: int, floor: Number = 0) -> tuple[Array, Array]:
    """The sources, in echelon form, that carry the first ``columns`` variables; and the others."""
    gathered = [sources[:0]]
    for column in range(columns):
        if np.count_nonzero(sources[:, column]):
            carrier, sources = reflect(sources, column, floor)
            gathered.append(carrier[None])
    return np.concatenate(gathered), sources
