"""Noticing that a reading has cancelled more digits than the answer can spare.

A *loss* is the size of the terms that cancelled, over the size of what they left. It has no units.
"""

import math

from .dense import blocked_product
from .jit import routine
from .simd import Grid, at
from .workspace import Workspace

# Losses below these leave an error under 3e-10 of the data's size, and 2e-8 of a spread.
_MEAN_LOSS = 2.0**20
SPREAD_LOSS = 2.0**26


@routine
def column_norm(sources: Grid, rows: int, column: int) -> float:
    variance = 0.0
    for i in range(rows):
        variance += sources[i, column] * sources[i, column]
    return math.sqrt(variance)


@routine
def spread_loss(before: Grid, rows: int, after: Grid, left: int, n: int, revealed: int) -> float:
    """The loss in a variable's sources, or 0 if it is harmless.

    Each reading removes one vast source whole. Any further ones vanish only by cancelling.
    """
    loss = 0.0
    for j in range(n):
        sd, vast = column_norm(after, left, j), 0
        for i in range(rows):
            if abs(before[i, j]) > SPREAD_LOSS * sd:
                vast += 1
        if sd and vast > revealed:
            loss = max(loss, column_norm(before, rows, j) / sd)
    return loss


@routine
def mean_loss(w: Workspace) -> float:
    """The largest prediction beside its sensor's readings and noise, or 0 if it is harmless."""
    loss = 0.0
    for j in range(w.m):
        predictions, readings = at(w.peaks, j, 0), at(w.peaks, w.m + j, 0)
        for b in range(w.series):
            size = readings[0, b] + w.noise_sd[0, j]
            if size and predictions[0, b] > _MEAN_LOSS * size:
                loss = max(loss, predictions[0, b] / size)
    return loss


@routine
def follow_echo(w: Workspace, reach: Grid, t: int) -> float:
    """Filter a specimen of the means' rounding error, and return its growth, or 0 if harmless.

    Noise-free sensors can make the filter unstable, as when it must invert a moving average.
    """
    n, m, echo, earlier = w.n, w.m, w.echo, at(w.echo, 1, 0)
    for i in range(n):
        sign = 1 - ((t * n + i) ** 2 * 2654435761 >> 15 & 2)  # Irregular, as rounding is.
        earlier[0, i] = echo[0, w.x + i] + sign * reach[i, 0]
    blocked_product(at(echo, 0, w.x), w.zero, earlier, w.moving, 1, n, n)
    blocked_product(echo, w.zero, at(echo, 0, w.x), w.sensing, 1, n, m)
    loss = 0.0
    for j in range(m):
        scale = w.scales[0, j] + w.drift_scales[0, j]
        error, size = echo[0, j] * scale, 1.0
        for i in range(n):
            size += abs(w.sensing[i, j]) * reach[i, 0] * scale
        if w.is_finite[0, j] and abs(error) > SPREAD_LOSS * size:
            loss = max(loss, abs(error) / size)
        for i in range(j, w.x + n):
            echo[0, i] -= w.gains[j, i] * error
    return loss
