"""Passes over many points in blocks that fit the cache, so temporary memory stays bounded."""

from collections.abc import Iterator

import numpy as np

from ._validation import FloatArray

_BLOCK_ENTRIES = 2**15
_MIN_BLOCK_POINTS = 512
_LONG_POINT = 24


def block_slices(length: int, width: int) -> Iterator[slice]:
    """Cut ``length`` points of ``width`` numbers each into blocks."""
    step = max(_BLOCK_ENTRIES // width, _MIN_BLOCK_POINTS)
    return (slice(start, start + step) for start in range(0, length, step))


def centred_columns(points: FloatArray, centre: FloatArray) -> FloatArray:
    """Points ``(N, D)`` less ``centre``, as the columns of a fresh ``(D, N)`` array."""
    # NumPy is slow on short rows, so the layout puts a long axis innermost.
    return np.subtract(points.T, centre[:, None], order="C" if len(centre) < _LONG_POINT else "K")
