"""Squared Mahalanobis distances, for the densities that are built on them."""

import math

import numpy as np
from scipy.linalg import blas

from .._blocks import block_slices, centred_columns
from .._distribution import Values
from .._validation import FloatArray

_BAND_ROWS = 32


def squared_distance(points: FloatArray, centre: FloatArray, whitener: FloatArray) -> Values:
    """``|whitener @ (x - centre)|^2`` at points ``(..., D)``; a float for a single point."""
    if points.ndim == 1:
        # BLAS raises no floating-point warnings, and silencing NumPy's would double the time.
        white = blas.dgemv(1.0, whitener, blas.daxpy(centre, points.copy(), len(centre), -1.0))
        distance: float = blas.ddot(white, white)
        if not math.isnan(distance):
            return distance
    distances = squared_distances(points.reshape(-1, len(centre)), centre, whitener)
    return distances.reshape(points.shape[:-1])[()]


def squared_distances(points: FloatArray, centre: FloatArray, whitener: FloatArray) -> FloatArray:
    """The same for points ``(N, D)``. Only a point that holds a NaN gives NaN."""
    distances = np.zeros(len(points))
    bands = _bands(whitener)
    with np.errstate(over="ignore", invalid="ignore"):
        for block in block_slices(*points.shape):
            columns = centred_columns(points[block], centre)
            for band, used in bands:
                white = band @ columns[used] if band.size > 1 else band * columns[used]
                distances[block] += np.einsum("in,in->n", white, white)
        if math.isnan(distances.sum()):
            lost = np.flatnonzero(np.isnan(distances))
            distances[lost[~np.isnan(points[lost]).any(axis=1)]] = np.inf
    return distances


def log_squared_distances(
    points: FloatArray, centre: FloatArray, whitener: FloatArray
) -> FloatArray:
    """The logarithm of the same, for finite points so far out that the square overflows."""
    halves = 0.5 * points - 0.5 * centre
    scale = np.abs(halves).max(axis=1, keepdims=True)
    norms = np.hypot.reduce((halves / scale) @ whitener.T, axis=1, initial=0)
    logs: FloatArray = 2 * (np.log(norms) + np.log(scale[:, 0]) + math.log(2))
    return logs


def _bands(whitener: FloatArray) -> list[tuple[FloatArray, slice]]:
    """Bands of rows without their empty columns, which halves the work on a triangle."""
    if len(whitener) <= _BAND_ROWS:
        return [(whitener, slice(None))]
    bands = []
    for band in np.array_split(whitener, min(math.ceil(len(whitener) / _BAND_ROWS), 8)):
        filled = np.flatnonzero(band.any(axis=0))
        used = slice(filled[0], filled[-1] + 1)
        bands.append((band[:, used], used))
    return bands
