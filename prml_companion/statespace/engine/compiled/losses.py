"""Noticing that a reading has cancelled more digits than the answer can spare: a *loss*."""

import math

from ...._core.compiler.jit import routine
from ...._core.compiler.simd import Grid, at
from ....gaussian._compiled.dense import blocked_product
from ..thresholds import MEAN_LOSS, SPREAD_LOSS
from .workspace import EQUATION, NOISY, Workspace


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
            if size and predictions[0, b] > MEAN_LOSS * size:
                loss = max(loss, predictions[0, b] / size)
    return loss


@routine
def error_growth(w: Workspace, t: int) -> float:
    """Run a made-up rounding error through the filter, and return its growth, or 0 if harmless.

    Noise-free sensors can make the filter unstable, as when it must invert a moving average.
    """
    n, m, errors, earlier = w.n, w.m, w.trial_error, at(w.trial_error, 1, 0)
    for i in range(n):
        sign = 1 - ((t * n + i) ** 2 * 2654435761 >> 15 & 2)  # Irregular, as rounding is.
        earlier[0, i] = errors[0, w.x + i] + sign * w.largest_mean[i, 0]
    blocked_product(at(errors, 0, w.x), w.zero, earlier, w.moving, 1, n, n)
    blocked_product(errors, w.zero, at(errors, 0, w.x), w.sensing, 1, n, m)
    loss = 0.0
    for j in range(m):
        scale = w.scales[0, j] + w.drift_scales[0, j]
        error, size = errors[0, j] * scale, 1.0
        for i in range(n):
            size += abs(w.sensing[i, j]) * w.largest_mean[i, 0] * scale
        if w.roles[0, j] in (NOISY, EQUATION) and abs(error) > SPREAD_LOSS * size:
            loss = max(loss, abs(error) / size)
        for i in range(j, w.x + n):
            errors[0, i] -= w.gains[j, i] * error
    return loss
