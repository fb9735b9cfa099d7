"""The diffuse start, as a least-squares problem that is solved by QR beside the filter.

The filter runs as if the diffuse coefficients were zero, and carries their directions along with
the same gains. Each reading then adds one equation. A coefficient that has become well determined
is *folded* into the state: its estimate joins the mean, and its uncertainty becomes a source.
"""

import copy
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ....gaussian._householder import Array, Number, difference
from ...belief import Belief, Diffuse
from ..thresholds import (
    BETTER_PIVOT,
    DIRECTION_BITS,
    FAINT,
    FAR_FROM_ONE,
    LARGEST_TERM,
    LAST_BITS,
    NO_WEIGHT,
)


class DiffusePart:
    """The arrays of ``belief.Diffuse``, cut to size.

    A direction is a row over the variables ``[y x z]``. Its *size* is what the sensors would see of
    it if no terms cancelled.
    """

    def __init__(self, belief: Belief, convert: Callable[[Any], Array]) -> None:
        given, (_, k, rows, self.rank, _) = belief.diffuse, belief.counts
        m, n = given.visibility_ahead.shape
        self.convert, self.x = convert, slice(m, m + n)
        self.directions = convert(np.pad(given.directions[:k], ((0, 0), (m, 0))))
        self.origins, self.log_scales = convert(given.origins[:k]), given.log_scales[:k].copy()
        self.errors = given.errors[:k].copy()
        self.factor, self.pivots = convert(given.factor[:rows, :k]), given.pivots[:rows].tolist()
        self.magnitudes = convert(given.magnitudes[:rows, :k])
        self.targets = convert(np.resize(given.targets, (rows, len(belief.log_density))))
        self.sensor_weights = convert(given.sensor_weights)
        self.ahead, self.so_far = convert(given.visibility_ahead), convert(given.visibility_so_far)
        self.log_density = np.zeros(len(belief.log_density))  # What this part has added.

    def store(self, room: Diffuse) -> None:
        """Round everything into the arrays of a belief."""
        arrays = [
            self.directions[:, self.x],
            self.origins,
            self.log_scales,
            self.errors,
            self.factor,
        ]
        arrays += [np.array(self.pivots), self.magnitudes, self.targets, self.sensor_weights]
        for out, array in zip(room, [*arrays, self.ahead, self.so_far], strict=True):
            out[...] = 0
            out[tuple(map(slice, array.shape))] = array

    def unseen(self) -> Array:
        """Which coefficients are in no equation, not even with terms that cancelled."""
        return ~self.magnitudes.astype(bool).any(axis=0)

    def weights(self, visibility: Array) -> Array:
        """For each state, the most that one unit of it can add to a reading, in deviations."""
        return (self.sensor_weights[:, None] * visibility).max(axis=0)

    def sizes(self, weights: Array) -> Array:
        return abs(self.directions[:, self.x]) @ weights

    def terms(self, sensor: int) -> Array:
        """The scale of the rounding error in what a sensor sees of each direction."""
        own, overall = self.sizes(self.so_far[sensor]), self.sizes(self.weights(self.so_far))
        sees_more = self.without_faint(self.directions[:, self.x]) * self.so_far[sensor] != 0
        return np.where(sees_more.any(axis=1), own, overall / self.sensor_weights[sensor])

    def separate(self) -> None:
        """Keep the unseen directions in echelon form, or the dynamics would draw them into line."""
        later, weights = self.unseen(), self.weights(self.ahead)
        for row in np.flatnonzero(later).tolist():
            later[row], largest = False, abs(self.directions[row, self.x]).max()
            if largest and not 1 / FAR_FROM_ONE < largest < FAR_FROM_ONE:
                self.directions[row] /= largest
                self.log_scales[row] -= math.log(largest)
            shown = abs(self.directions[row, self.x]) * weights
            if shown.any():
                entries = self.directions[:, self.x.start + shown.argmax()]
                self.subtract(row, entries * later / entries[row])

    def best_pivot(self, sensor: int, among: Array) -> tuple[int, Number]:
        """Which of these directions the sensor sees best, and what share of its size."""
        shares = _shares(self.directions[:, sensor] * among, self.sizes(self.ahead[sensor]))
        return int(shares.argmax()), shares.max()

    def subtract(self, pivot: int, multiples: Array) -> None:
        """Change coefficients, by taking multiples of one direction from the others."""
        multiples, floor = (
            multiples * (np.arange(len(multiples)) != pivot),
            self.convert(DIRECTION_BITS),
        )
        self.directions, self.origins, columns = (
            difference(rows, multiples[:, None] * rows[pivot], floor)
            for rows in (self.directions, self.origins, self.factor.T)
        )
        self.factor, self.errors = columns.T, np.where(multiples != 0, FAINT, self.errors)
        self.magnitudes = np.maximum(self.magnitudes, self.magnitudes[:, [pivot]] * abs(multiples))

    def add_equation(self, entries: Array, terms: Array, errors: Array) -> Array:
        """Append ``entries @ d = errors``, and return its error given the earlier equations."""
        self.factor = np.vstack((self.factor, entries))
        self.magnitudes = np.vstack((self.magnitudes, np.maximum(terms, abs(entries))))
        self.targets = np.vstack((self.targets, errors))
        self.errors = np.where(entries != 0, FAINT, self.errors)
        for row in range(self.rank):
            self._rotate(row, len(self.pivots), self.pivots[row])
        return self.targets[-1].copy()

    def innovation(self, entries: Array, errors: Array) -> Array:
        """The standardized error of ``entries @ d = errors``, if the equations identify it."""
        variance = 0
        for row, pivot in enumerate(self.pivots[: self.rank]):
            sd = entries[pivot] / self.factor[row, pivot]
            entries, errors = entries - sd * self.factor[row], errors - sd * self.targets[row]
            variance += sd * sd
        return errors / np.sqrt(variance) if variance else math.nan

    def substitute(self, pivot: int, entry: Number, value: Array) -> None:
        """Put into the equations the value that a noise-free reading gives to a coefficient."""
        self.targets = self.targets - self.factor[:, pivot, None] * value
        self._remove(pivot, entry)

    def refactor(self, floor: Number) -> None:
        """Triangularize the factor, best column first, and find its rank."""
        sizes = self.sizes(self.weights(self.ahead))
        earlier, self.pivots, self.rank = self.pivots, [], 0
        while self.factor[len(self.pivots) :].any():
            row = len(self.pivots)
            entries = abs(self.factor[row:])
            significant = entries > self.magnitudes[row:] * floor
            if self.rank == row and significant.any():
                entries, self.rank = entries * significant, row + 1
            shares = _shares(entries.max(axis=0), sizes)
            if row < len(earlier) and earlier[row] >= 0:
                shares[earlier[row]] *= self.convert(BETTER_PIVOT)
            self.pivots.append(int(shares.argmax()))
            for lower in range(row + 1, len(self.factor)):
                self._rotate(row, lower, self.pivots[-1])
        self._keep_equations(len(self.pivots))

    def fold(self, mean: Array, sources: Array, everything: bool) -> tuple[Array, Array]:
        """Add to the mean and sources the coefficients that are well determined, or at all."""
        weights = self.weights(self.ahead)
        while self.rank:
            pivot, row = self.pivots[0], self.factor[0]
            if not everything and self.sizes(weights)[pivot] / abs(row[pivot]) > LARGEST_TERM:
                return mean, sources
            source = self.directions[pivot] / row[pivot]
            mean, sources = mean + source[:, None] * self.targets[0], np.vstack((sources, source))
            self.factor, self.magnitudes = self.factor[1:], self.magnitudes[1:]
            self.targets, self.pivots, self.rank = self.targets[1:], self.pivots[1:], self.rank - 1
            self.subtract(pivot, row / row[pivot])
            self._remove(pivot, row[pivot])
        self._keep_equations(0)  # Any that are left say nothing about the coefficients.
        return mean, sources

    def resolved(self, mean: Array, sources: Array) -> tuple[Array, Array, Array]:
        """The state's mean, sources and unidentified directions, were everything folded."""
        trial = copy.copy(self)
        mean, sources = trial.fold(mean, sources, everything=True)
        return mean[self.x], sources[:, self.x], trial.without_faint(trial.directions[:, self.x])

    def without_faint(self, directions: Array) -> Array:
        """Directions over ``x``, with zeros for the entries that are only rounding error.

        An entry is kept if it stands out for a sensor that is trusted: one that sees much of the
        direction, or has no scale to tell by, or for which another kept entry stands out.
        """
        shown, faint = abs(directions)[:, None] * self.so_far, self.convert(self.errors[:, None])
        tops = shown.max(axis=2)
        stands_out, strengths = shown > (faint * tops)[..., None], tops * self.sensor_weights
        trusted = strengths >= faint * strengths.max(axis=1, keepdims=True)
        trusted |= self.sensor_weights == self.convert(NO_WEIGHT)
        for _ in self.so_far:
            kept = (stands_out & trusted[..., None]).any(axis=1)
            trusted = (stands_out & kept[:, None]).any(axis=2)
        return directions * (kept | (self.so_far == 0).all(axis=0))

    def _rotate(self, upper: int, lower: int, column: int) -> None:
        """A Givens rotation of two equations, which clears the lower one's entry."""
        pair = [upper, lower]
        a, b = self.factor[pair, column]
        if b:
            scale = max(abs(a), abs(b))
            norm = np.sqrt((a / scale) ** 2 + (b / scale) ** 2) * (-scale if a < 0 else scale)
            turn = np.array([[a, b], [-b, a]]) / norm
            for rows in (self.factor, self.targets):
                rows[pair] = turn @ rows[pair]
            self.factor[lower, column] *= 0
            terms = (abs(turn)[:, :, None] * self.magnitudes[pair]).max(axis=1)
            terms = np.maximum(terms, abs(self.factor[pair]))
            self.factor[pair] *= abs(self.factor[pair]) >= terms * self.convert(LAST_BITS)
            # The angle has an error too, which moves some of the upper equation into the lower.
            moved = np.minimum(abs(self.factor[upper] / norm) * terms[1, column], terms[0])
            self.magnitudes[pair] = terms[0], np.maximum(terms[1], moved)

    def _keep_equations(self, count: int) -> None:
        """The targets of the others are the residuals of the least-squares problem."""
        squares = (self.targets[count:] ** 2).sum(axis=0)
        self.log_density = self.log_density - squares.astype(float) / 2
        self.factor, self.magnitudes = self.factor[:count], self.magnitudes[:count]
        self.targets, self.pivots = self.targets[:count], self.pivots[:count]

    def _remove(self, pivot: int, entry: Number) -> None:
        self.log_density = self.log_density + self.log_scales[pivot] - math.log(abs(entry))
        kept = np.arange(len(self.directions)) != pivot
        self.directions, self.origins = self.directions[kept], self.origins[kept]
        self.factor, self.magnitudes = self.factor[:, kept], self.magnitudes[:, kept]
        self.log_scales, self.errors = self.log_scales[kept], self.errors[kept]
        self.pivots = [-1 if old == pivot else old - (old > pivot) for old in self.pivots]


def _shares(entries: Array, sizes: Array) -> Array:
    """Entries beside the sizes of their directions. Any whose direction has vanished come first."""
    vanished = (sizes == 0) & (entries != 0)
    return abs(entries) * vanished if vanished.any() else abs(entries) / np.where(sizes, sizes, 1)
