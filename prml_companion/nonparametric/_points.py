"""The shapes of data and of query points, which all the estimators treat alike."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.distribution import Values
from .._core.validation import FloatArray


def stored(data: ArrayLike) -> FloatArray:
    """A finite copy of the data, ``(N,)`` or ``(N, D)`` as they were given."""
    array = validate.float_array("data", data)
    points = validate.vector_data("data", array).copy()
    return points if array.ndim == 2 else points[:, 0]


def rows(data: FloatArray) -> FloatArray:
    """Stored data as ``(N, D)``."""
    return data.reshape(len(data), -1)


def queries(x: ArrayLike, data: FloatArray) -> FloatArray:
    """Points ``(..., D)``. If the data are ``(N,)``, every entry of ``x`` is a point."""
    if data.ndim == 1:
        return validate.float_array("x", x)[..., None]
    return validate.vector_points("x", x, data.shape[1])


def log_density(
    formula: Callable[[FloatArray], FloatArray], x: ArrayLike, data: FloatArray
) -> Values:
    """Apply a formula for finite points ``(M, D)``; NaN gives NaN, and infinity ``-inf``."""
    points = queries(x, data)
    flat = points.reshape(-1, points.shape[-1])
    with np.errstate(all="ignore"):
        if np.isfinite(flat).all():
            values = formula(flat)
        else:
            finite = np.isfinite(flat).all(axis=1)
            values = np.where(np.isnan(flat).any(axis=1), np.nan, -np.inf)
            values[finite] = formula(flat[finite])
    return values.reshape(points.shape[:-1]) if points.ndim > 1 else float(values[0])


def power_of_two(size: FloatArray) -> FloatArray:
    """A unit of about this size. Dividing by it is exact, and keeps squares within range."""
    return np.ldexp(0.5, np.frexp(size)[1])
