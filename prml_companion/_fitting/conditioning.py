"""Which readings a conditional likelihood, ln p(y | y[S]), is conditional on.

S holds the first readings that identify what the model leaves unknown, so it depends on the
parameters. A zero coefficient, or two equal ones, can hide what nearly all other values reveal at
once. S then holds a late reading, given which the likelihood has a spike at those special values.
So nearby models have a say in S, both at the start of a search and at its maximum.
"""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .._core.validation import FloatArray
from .surface import Readings, Surface, generic_direction

_MAX_CHOICES = 8  # In one search.

Positions = list[list[int]]  # The step and sensor of each reading.


@np.errstate(all="ignore")
def generic_start(surface: Surface[Any], start: FloatArray) -> FloatArray:
    """Choose S for a search. It begins at ``start``, or beside it if S identifies less there."""
    likelihood, direction = surface.likelihood, generic_direction(len(start))
    # Other entries move little, since a period, say, has a narrow peak.
    moves = (np.abs(direction) * np.where(start == 0, size, -start / 100) for size in (0.25, 0.01))
    near, model = next(_valid(surface, (start + move for move in moves)), (start, None))
    with contextlib.suppress(ValueError, ArithmeticError):
        if model is not None and likelihood.changes_with(model):
            far = near * (3 - direction / np.abs(direction).max()) / 4  # This parts equal entries.
            best = _preferred(surface, likelihood.identifying, [near, far])
            if best is not likelihood.identifying:
                found = likelihood.choose(surface.build(start.copy()), best)
                likelihood.condition_on(best, model)
                return near if len(_positions(found)) < len(_positions(best)) else start
    return start


def choose_again(
    surface: Surface[Any], peak: FloatArray, scales: FloatArray, tried: list[Positions]
) -> bool:
    """Let a maximum choose S, and say whether S changed. A cycle ends at its earliest S.

    Args:
        surface: The likelihood, whose value at the maximum stays as it is.
        peak: The maximum.
        scales: The uncertainty that one reading leaves in each coordinate.
        tried: The choices of this search so far, to which the present one is added.
    """
    likelihood = surface.likelihood
    if not likelihood.may_dip or len(tried) >= _MAX_CHOICES:
        return False
    model, beside = surface.build(peak.copy()), peak + scales / 4 * generic_direction(len(peak))
    best = _preferred(surface, likelihood.choose(model), [beside])
    old, new = _positions(likelihood.identifying), _positions(best)
    tried.append(old)
    if (new in tried and new >= old) or len(_positions(likelihood.choose(model, best))) < len(old):
        return False
    likelihood.condition_on(best, model)
    return True


def _preferred(surface: Surface[Any], best: Readings, points: list[FloatArray]) -> Readings:
    """``best``, unless a point's own S identifies more, or something in under half the steps."""
    for _, model in _valid(surface, points):
        with contextlib.suppress(ValueError, ArithmeticError):
            old, new = _positions(best), _positions(own := surface.likelihood.choose(model))
            sooner = any(2 * b[0] < a[0] for a, b in zip(old, new, strict=False))
            if (len(new), sooner) > (len(old), False):
                best = own
    return best


def _valid(surface: Surface[Any], points: Iterable[FloatArray]) -> Iterator[tuple[FloatArray, Any]]:
    """Those points that give a model, each with its model."""
    for point in points:
        with contextlib.suppress(ValueError, ArithmeticError):
            yield point, surface.build(point.copy())


def _positions(readings: Readings) -> Positions:
    return [at for part in readings for at in np.argwhere(~np.isnan(part.y))[:, -2:].tolist()]
