"""Squared Mahalanobis distances, for the densities that are built on them."""

import math
from functools import reduce
from operator import iadd

import numpy as np
from scipy.linalg import blas

from .._core.blocks import block_slices, centred_columns
from .._core.distribution import Values
from .._core.validation import FloatArray

_BAND_ROWS = 24
_MAX_BANDS = 8


def squared_distance(points: FloatArray, centre: FloatArray, whitener: FloatArray) -> Values:
    """``|whitener @ (x - centre)|^2`` at points ``(..., D)``; a float for a single point."""
    if points.ndim == 1:
        # BLAS raises no floating-point warnings, and silencing NumPy's would double the time.
        white = blas.dgemv(1.0, whitener, blas.daxpy(centre, points.copy(), a=-1.0))
        distance: float = blas.ddot(white, white)
        if not math.isnan(distance):
            return distance
    distances = squared_distances(points.reshape(-1, len(centre)), centre, whitener)
    return distances.reshape(points.shape[:-1])[()]


def squared_distances(points: FloatArray, centre: FloatArray, whitener: FloatArray) -> FloatArray:
    """The same for points ``(N, D)``. Only a point that holds a NaN gives NaN."""
    distances = np.empty(len(points))
    bands = split_bands(whitener)
    with np.errstate(over="ignore", invalid="ignore"):
        for block in block_slices(*points.shape):
            distances[block] = banded_squares(bands, centred_columns(points[block], centre))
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


def split_bands(whitener: FloatArray) -> list[tuple[FloatArray, slice]]:
    """Bands of rows of ``(..., D, D)`` without their empty columns: half the work on a triangle."""
    dim = whitener.shape[-1]
    if dim < 2 * _BAND_ROWS:
        return [(whitener, slice(None))]
    rows = _BAND_ROWS * math.ceil(dim / (_BAND_ROWS * _MAX_BANDS))
    bands = []
    for start in range(0, dim, rows):
        band = whitener[..., start : start + rows, :]
        filled = np.flatnonzero(band.reshape(-1, dim).any(axis=0))
        used = slice(filled[0], filled[-1] + 1)
        bands.append((band[..., used], used))
    return bands


def banded_squares(bands: list[tuple[FloatArray, slice]], columns: FloatArray) -> FloatArray:
    """The squared lengths ``(..., n)`` of whitened columns ``(..., D, n)``."""
    multiply = np.matmul if columns.shape[-2] > 1 else np.multiply  # matmul is slow on one row.
    whites = (multiply(band, columns[..., used, :]) for band, used in bands)
    squares: FloatArray = reduce(iadd, (np.einsum("...in,...in->...n", w, w) for w in whites))
    return squares
