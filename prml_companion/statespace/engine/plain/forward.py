"""The filter. Each step lays out sources over three blocks of variables, and triangularizes twice.

The blocks are the sensors ``y``, the state ``x`` and the sources ``z`` of the step before::

               x      z        x  z               y       x  z        y  x  z
    predict [ S F'    I ] -> [ P  B ]    update [ P H'    P  B ] -> [ X  K  D ]
            [ root Q  0 ]    [ 0  C ]           [ root R  0  0 ]    [ 0  S  G ]

``[X K D]`` are the gains, which move the mean. ``[S G]`` and ``C`` are kept for the smoother.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...._core.special import LOG_2PI
from ...._core.validation import FloatArray
from ....gaussian._householder import Array, Number, difference, product, reflect, triangularize
from ...belief import Belief, Counts
from ..job import Job
from ..thresholds import (
    CANCELLED,
    DIRECTION_BITS,
    LARGEST_TERM,
    LAST_BITS,
    LOST_PER_STEP,
    NO_WEIGHT,
)
from .diffuse import DiffusePart


class Arithmetic(NamedTuple):
    """A kind of number."""

    convert: Callable[[Any], Array]  # From floats, into a new array.
    floor: Number  # The share of its terms under which a source is zero; 0 for noisy sensors.
    last_bits: Number


class Filter:
    """A belief in the course of a pass. Means and sources run over ``[y x z]``."""

    def __init__(self, job: Job, arithmetic: Arithmetic) -> None:
        start, (self.convert, self.floor, self.last_bits) = job.start.copied(len(job.y)), arithmetic
        self.diffuse, self.least_share = DiffusePart(start, self.convert), job.least_share
        self.x, self.steps, self.room = self.diffuse.x, start.counts.steps, start
        before = self.x.start, 0
        self.mean = self.convert(np.pad(start.mean, (before, (0, 0))))
        self.sources = self.convert(np.pad(start.sources[: start.counts.sources], ((0, 0), before)))

    def predict(self, matrix: Array, root: Array, offset: Array) -> Array:
        """Move the state on (PRML 13.88). Returns ``C``, the sources that it leaves behind."""
        x, diffuse, finite = self.x, self.diffuse, len(self.sources)
        own = self.convert(np.eye(finite + len(diffuse.directions)))

        def over_all(state: Array, earlier: Array) -> Array:
            return np.hstack((self._zeros(len(state), x.start), state, earlier))

        moved = product(diffuse.directions[:, x], matrix.T, self.convert(DIRECTION_BITS))
        diffuse.directions = over_all(moved, own[finite:])
        moved = over_all(product(self.sources[:, x], matrix.T, self.floor), own[:finite])
        noise = over_all(root, self._zeros(len(root), len(own)))
        self.sources, forgotten = triangularize(np.vstack((moved, noise)), x.stop, self.floor)
        mean = (matrix @ self.mean[x] + offset.T).T
        self.mean = over_all(mean, self._zeros(len(mean), len(own))).T
        return forgotten

    def expect(self, matrix: Array, root: Array, offset: Array) -> None:
        """Fill in the block of the sensors, ready for their readings."""
        x, y, diffuse = self.x, slice(self.x.start), self.diffuse
        self.steps += 1
        diffuse.so_far = np.maximum(diffuse.so_far, abs(matrix))
        for j in np.flatnonzero(diffuse.sensor_weights == 0):
            sd = np.sqrt(root[:, j] @ root[:, j])
            diffuse.sensor_weights[j] = 1 / sd if sd else self.convert(NO_WEIGHT)
        diffuse.separate()
        diffuse.directions[:, y] = diffuse.directions[:, x] @ matrix.T
        self.sources[:, y] = product(self.sources[:, x], matrix.T, self.floor)
        noise = np.hstack((root, self._zeros(len(root), len(self.mean) - x.start)))
        self.sources = np.vstack((self.sources, noise))
        self.mean[y] = matrix @ self.mean[x] + offset.T

    def read(self, j: int, reading: Array) -> tuple[Array | None, Array | float]:
        """Condition on sensor j (PRML 13.89 to 13.92). Returns its gain and its innovation.

        There is no gain if the earlier readings determine this one.
        """
        diffuse, noisy = self.diffuse, self.sources[:, j].any()
        floor = CANCELLED + LOST_PER_STEP * (self.steps - 1)
        # With noise, the rank of the equations decides what is rounding error.
        least = self.convert(LAST_BITS if noisy else floor)
        terms = diffuse.terms(j)
        diffuse.directions[:, j] *= abs(diffuse.directions[:, j]) > least * terms
        involved, rank = diffuse.directions[:, j].any(), diffuse.rank
        innovation: Array | float = math.nan
        if noisy:
            gain, self.sources = reflect(self.sources, j, self.floor)
            innovation = error = (reading - self.mean[j]) / gain[j]
            diffuse.sensor_weights[j] = 1 / gain[j]
            self.room.log_density[...] -= math.log(gain[j])
            if involved:
                innovation = self._add_equation(j, gain, error)
            else:
                self.room.log_density[...] -= (error * error).astype(float) / 2
        else:
            pivot, _ = diffuse.best_pivot(j, among=True) if involved else (0, 0)
            if not involved or abs(diffuse.directions[pivot, j]) / terms[pivot] < self.least_share:
                return None, innovation
            innovation = diffuse.innovation(diffuse.directions[:, j], reading - self.mean[j])
            gain = diffuse.directions[pivot]
            error = (reading - self.mean[j]) / gain[j]
            diffuse.subtract(pivot, diffuse.directions[:, j] / gain[j])
            diffuse.substitute(pivot, gain[j], error)
        self.mean = self.mean + gain[:, None] * error
        self.room.log_density[...] -= LOG_2PI / 2
        if involved:
            diffuse.refactor(self.convert(floor * math.sqrt(self.steps)))
        identifies = diffuse.rank + (not noisy) > rank
        return gain, math.nan if identifies else innovation

    def _add_equation(self, j: int, gain: Array, error: Array) -> Array:
        diffuse, unseen = self.diffuse, self.diffuse.unseen()
        pivot, share = diffuse.best_pivot(j, among=unseen)
        if share * self.convert(LARGEST_TERM) >= 1:  # Then the others can stay unseen, exactly.
            shown = diffuse.directions[:, j]
            diffuse.subtract(pivot, shown * unseen / shown[pivot])
        entries = diffuse.directions[:, j] / gain[j]
        terms = diffuse.terms(j) / gain[j] * (entries != 0)
        diffuse.directions = difference(diffuse.directions, entries[:, None] * gain, self.last_bits)
        return diffuse.add_equation(entries, terms, error)

    def fold(self, everything: bool) -> None:
        """End the step, by moving well-determined coefficients from the diffuse part."""
        self.mean, self.sources = self.diffuse.fold(self.mean, self.sources, everything)

    def moments(self) -> tuple[FloatArray, FloatArray]:
        """The state's mean ``(n, series)`` and covariance."""
        return moments(*self.diffuse.resolved(self.mean, self.sources))

    def belief(self) -> Belief:
        """The belief at the end of a step, rounded to floats."""
        room, diffuse = self.room, self.diffuse
        sources, _ = triangularize(self.sources[:, self.x], len(room.mean))
        room.mean[...], room.sources[: len(sources)] = self.mean[self.x], sources
        if room.counts.directions:
            diffuse.store(room.diffuse)
        unsolved = len(diffuse.directions), len(diffuse.pivots), diffuse.rank
        return room._replace(
            counts=Counts(len(sources), *unsolved, self.steps),
            log_density=room.log_density + diffuse.log_density,
            largest_mean=np.maximum(room.largest_mean, abs(room.mean)),
        )

    def _zeros(self, rows: int, columns: int) -> Array:
        return self.convert(np.zeros((rows, columns)))


def moments(mean: Array, sources: Array, directions: Array) -> tuple[FloatArray, FloatArray]:
    """In floats, with NaN and an infinite variance for each variable that a direction reaches."""
    mean, sources = mean.astype(float), sources.astype(float)
    unidentified = directions.astype(bool).any(axis=0)
    mean[unidentified], sources[:, unidentified] = np.nan, 0
    cov: FloatArray = np.einsum("ki,kj->ij", sources, sources)
    cov[unidentified, unidentified] = np.inf
    return mean, cov
