"""Passes over many points in blocks that fit the cache, so temporary memory stays bounded."""

from collections.abc import Iterator

import numpy as np

from ._validation import FloatArray

_BLOCK_ENTRIES = 2**15
_MIN_BLOCK_POINTS = 512
_LONG_POINT = 12


def block_slices(length: int, width: int) -> Iterator[slice]:
    """Cut ``length`` points of ``width`` numbers each into blocks."""
    step = max(_BLOCK_ENTRIES // width, _MIN_BLOCK_POINTS)
    return (slice(start, start + step) for start in range(0, length, step))


def centred_columns(points: FloatArray, centres: FloatArray) -> FloatArray:
    """Points ``(N, D)`` less each of ``centres`` ``(..., D)``, as fresh columns ``(..., D, N)``."""
    # NumPy is slow on short rows, so the layout puts a long axis innermost.
    if points.shape[1] >= _LONG_POINT:
        return np.subtract(points, centres[..., None, :], order="C").mT
    columns = points.T if centres.ndim == 1 else np.ascontiguousarray(points.T)
    return np.subtract(columns, centres[..., None], order="C")
