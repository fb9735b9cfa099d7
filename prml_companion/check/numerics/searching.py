"""Find where a function takes a value, or is highest. It is given many points at once."""

from collections.abc import Callable

import numpy as np

from ..diagnostics import messages as say
from .values import Array, Value

_STEP = 1e-3
_MOST_COORDINATES = 40


def crossing(heights: Callable[[Array], Array], grid: Array, target: float) -> Value:
    """Find the one change of sign on a grid, and zoom in on it."""
    excess = heights(grid) - target
    finite = np.isfinite(excess)
    crossings = np.flatnonzero(np.diff(excess[finite] > 0))
    if len(crossings) > 1:
        raise say.SEVERAL_PREIMAGES(value=f"{target:.4g}")
    if not len(crossings):
        raise say.NO_PREIMAGE(value=f"{target:.4g}")
    ends = grid[finite][crossings[0] : crossings[0] + 2]
    for _ in range(7):
        points = np.linspace(ends[0], ends[1], len(grid))
        at = np.diff(heights(points) > target).argmax()
        ends = points[at : at + 2]
    return Value(np.full((1, 1), ends.mean()), np.full((1, 1), abs(ends[1] - ends[0])))


def highest_point(heights: Callable[[Array], Value], size: int) -> tuple[Array, float] | None:
    """Climb from the origin by Newton's method. Returns the point and a bound on its error."""
    if size > _MOST_COORDINATES:
        raise say.TOO_MANY_UNKNOWNS(limit=_MOST_COORDINATES)
    axes, point = np.eye(size), np.zeros(size)
    pairs = (axes[:, None] + axes).reshape(-1, size)
    stencil = _STEP * np.concatenate(
        [0 * axes[:1], axes, -axes, 2 * axes, -2 * axes, pairs, -pairs]
    )
    lengths = 2.0 ** np.arange(2, -20, -1)
    for _ in range(80):
        value = heights(point + stencil)
        data, noise = value.data.real.ravel(), value.error.max()
        if not np.isfinite(data).all():
            return None
        up, down, far_up, far_down = data[1 : 1 + 4 * size].reshape(4, size)
        slope = (8 * (up - down) - far_up + far_down) / (12 * _STEP)
        bends = up + down - 2 * data[0]
        across = data[1 + 4 * size :].reshape(2, size, size).sum(axis=0) - 2 * data[0]
        spectrum, basis = np.linalg.eigh((bends[:, None] + bends - across) / (2 * _STEP**2))
        # Along a flat direction the coordinates only repeat one another, as on the simplex.
        curved = abs(spectrum) > max(1e-5 * abs(spectrum).max(), 100 * noise / _STEP**2)
        along = basis.T @ slope
        step = basis @ np.where(
            curved,
            along / np.where(curved, abs(spectrum), 1),
            np.sign(along) * (abs(along) > 1e3 * noise / _STEP + 1e-9 * abs(spectrum).max()),
        )
        if curved.any() and spectrum[curved].min() > 0 and abs(step).max() < 1e-7:
            return point + step, float(
                abs(step).max() + (noise / _STEP + 1e-11 * spectrum.max()) / spectrum[curved].min()
            )
        tried = heights(point + lengths[:, None] * step).data.real.ravel()
        is_close = abs(step).max() < 1e-4  # where heights no longer tell the steps apart
        point = point + step * (
            1 if is_close else lengths[np.nan_to_num(tried, nan=-np.inf).argmax()]
        )
    return None
