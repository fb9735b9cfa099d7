"""Passes over many points in blocks that fit the cache, so temporary memory stays bounded."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from .validation import FloatArray

# Entries in a block for elementwise work. OpenBLAS starts threads for longer dot products, which
# costs more than it saves.
BLOCK = 10_000
# Up to this many entries, a loop over floats is quicker than a chain of array operations.
FEW = 32
# Matrix products want larger blocks, and enough points in each however long a point is.
_PRODUCT_BLOCK = 2**15
_PRODUCT_POINTS = 512
_LONG_POINT = 12


def slices(length: int, step: int) -> Iterator[slice]:
    """Cut ``length`` positions into runs of ``step``, or of one if that is larger."""
    step = max(step, 1)
    return (slice(start, start + step) for start in range(0, length, step))


def block_slices(length: int, width: int) -> Iterator[slice]:
    """Cut ``length`` points of ``width`` numbers each into blocks for matrix products."""
    return slices(length, max(_PRODUCT_BLOCK // width, _PRODUCT_POINTS))


def blocks(array: FloatArray) -> Sequence[FloatArray]:
    """Consecutive groups of rows for elementwise work, as views."""
    if array.size <= BLOCK:
        return (array,) if array.size else ()
    return [array[rows] for rows in slices(len(array), BLOCK * len(array) // array.size)]


def map_points(
    formula: Callable[[FloatArray], FloatArray], x: FloatArray, point_axes: int = 0
) -> float | FloatArray:
    """Apply a formula that gives a number for each row, with floating-point warnings off.

    A point takes up the last ``point_axes`` axes of ``x``. A single point gives a float.
    """
    leading = x.ndim - point_axes
    rows = x.reshape(-1, *x.shape[leading:])
    with np.errstate(all="ignore"):
        if 0 < rows.size <= BLOCK:
            values = formula(rows)
        else:
            values, start = np.empty(len(rows)), 0
            for block in blocks(rows):
                values[start : start + len(block)] = formula(block)
                start += len(block)
    return values.reshape(x.shape[:leading]) if leading else float(values[0])


def block_mean(function: Callable[[FloatArray], FloatArray], array: FloatArray) -> float:
    """The mean of an elementwise function of a vector."""
    total = 0.0
    for block in blocks(array):
        total += float(np.add.reduce(function(block)))
    return total / len(array)


def centred_columns(points: FloatArray, centres: FloatArray) -> FloatArray:
    """Points ``(N, D)`` less each of ``centres`` ``(..., D)``, as fresh columns ``(..., D, N)``."""
    # NumPy is slow on short rows, so the layout puts a long axis innermost.
    if points.shape[1] >= _LONG_POINT:
        return np.subtract(points, centres[..., None, :], order="C").mT
    columns = points.T if centres.ndim == 1 else np.ascontiguousarray(points.T)
    return np.subtract(columns, centres[..., None], order="C")
