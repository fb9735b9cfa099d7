"""Leaving first readings that identify the start badly, for some that identify it well.

The likelihood given S dips to ``-inf`` where S stops identifying the start. A dip within a few
standard errors pushes the maximum away, or makes a narrow peak at its edge. Another sensor of the
same step may serve instead. A late sensor serves only if the steps before it are left out: they see
the start through the same small coefficient, and make narrow peaks whichever readings are given.
"""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._core.validation import FloatArray
from .surface import Likelihood, Surface

# A dip d standard errors away bends ln p(y[S]) by 1 / d², and pushes the maximum by 1 / d of them.
_SHARP_BEND = 1 / 4**2
# The share of the bend that may remain. Half of a batch leaves exactly 1/2, so that would be a tie.
_GAIN = 0.45
_PROBE = 1e-2  # In standard errors.
# The share of the readings that may be left out to avoid a push, and to avoid a narrow peak.
_SMALL_LOSS, _LARGE_LOSS = 0.05, 0.5
# Ten standard errors away, a parabola has fallen by 50 nats, and a narrow peak by a few.
_FAR, _SHALLOW = 10, 10
_MAX_RESTRICTIONS = 3  # In one fit, since two choices might take turns.


def start_later(
    surface: Surface[Any], peak: FloatArray, widths: FloatArray, errors: FloatArray
) -> bool:
    """If a dip is near a maximum, look for an S without one, and say whether it is taken.

    Args:
        surface: The likelihood, whose value at the maximum stays as it is.
        peak: The maximum.
        widths: The standard error of each coordinate if the others are fixed.
        errors: Rows that move the maximum by one standard error along each principal axis.
    """
    likelihood, best = surface.likelihood, None
    has_choice = likelihood.y.shape[-1] > 1 and likelihood.restrictions < _MAX_RESTRICTIONS
    if not (likelihood.may_dip and has_choice):
        return False
    model = surface.build(peak.copy())
    with contextlib.suppress(ValueError, ArithmeticError):
        nearby = _either_side(surface, peak, errors)
        bend = _bends(likelihood, model, nearby).sum()
        if not bend > _SHARP_BEND:
            return False
        least = _GAIN * bend
        loss = _LARGE_LOSS if _is_narrow(surface, peak, widths) else _SMALL_LOSS
        for readings in _later_starts(likelihood.y, loss):
            trial = copy.copy(likelihood)
            trial.restrict(*readings, model)
            bend = _bends(trial, model, nearby).sum()
            if bend < least and _count(trial) == _count(likelihood):
                best, least = readings, bend
    if best:
        likelihood.restrict(*best, model)
    return bool(best)


def _either_side(surface: Surface[Any], peak: FloatArray, moves: FloatArray) -> list[Any]:
    """Two models for each move, a small part of it ahead of the peak and behind it."""
    return [surface.build(peak + side * move) for move in moves for side in (_PROBE, -_PROBE)]


def _bends(likelihood: Likelihood[Any], model: Any, nearby: list[Any]) -> FloatArray:
    """The size of the second derivative of ln p(y[S]) along each move."""
    here = likelihood.start_term(model)
    changes = np.reshape([likelihood.start_term(near) - here for near in nearby], (-1, 2))
    bends: FloatArray = np.abs(changes.sum(axis=1)) / _PROBE**2
    return bends


def _is_narrow(surface: Surface[Any], peak: FloatArray, widths: FloatArray) -> bool:
    """Whether the fall from the peak levels off, along the axis in which ln p(y[S]) bends most."""
    moves, model = np.diag(widths), surface.build(peak.copy())
    bends = _bends(surface.likelihood, model, _either_side(surface, peak, moves))
    far = _FAR * moves[bends.argmax()]
    return max(surface(peak + far), surface(peak - far)) > surface(peak) - _SHALLOW


def _count(likelihood: Likelihood[Any]) -> int:
    return sum(int(np.count_nonzero(~np.isnan(part.y))) for part in likelihood.identifying)


def _later_starts(y: FloatArray, loss: float) -> Iterator[tuple[FloatArray, FloatArray]]:
    """The data from each sensor's first reading on, and those of them that S may hold.

    A series stays whole if both it and the batch would lose over the share ``loss`` of readings.
    """
    seen, (steps, sensors) = ~np.isnan(y), np.indices(y.shape[-2:])
    affordable = loss * seen.sum(axis=(-2, -1), keepdims=True)
    offered = set()
    for sensor in range(y.shape[-1]):
        first = seen[..., sensor].argmax(axis=-1)[..., None, None]
        lost = (seen & (steps < first)).sum(axis=(-2, -1), keepdims=True)
        cheap = (lost <= affordable) | (lost.sum() <= affordable.sum())
        moves = cheap & seen[..., [sensor]].any(axis=-2, keepdims=True)
        kept = np.where(moves & (steps < first), np.nan, y)
        for passed in (0, sensor):  # With and without the sensors listed before this one.
            eligible = np.where(moves & (steps == first) & (sensors < passed), np.nan, kept)
            if (key := np.packbits(np.isnan(eligible)).tobytes()) not in offered:
                offered.add(key)
                yield kept, eligible
