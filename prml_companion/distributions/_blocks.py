"""Work on long arrays in pieces that stay in the cache, which also bounds temporary memory."""

from collections.abc import Callable, Sequence

import numpy as np

from .._validation import FloatArray

# OpenBLAS starts threads for longer dot products, which costs more than it saves here.
BLOCK = 10_000

# Up to this many entries, a loop over floats is quicker than a chain of array operations.
FEW = 32


def blocks(array: FloatArray) -> Sequence[FloatArray]:
    """Consecutive groups of rows, as views."""
    if array.size <= BLOCK:
        return (array,) if array.size else ()
    rows = max(1, BLOCK * len(array) // array.size)
    return [array[start : start + rows] for start in range(0, len(array), rows)]


def map_blocks(function: Callable[[FloatArray], FloatArray], array: FloatArray) -> FloatArray:
    """Apply a function that gives one number for each row."""
    if 0 < array.size <= BLOCK:
        return function(array)
    result = np.empty(len(array))
    start = 0
    for block in blocks(array):
        result[start : start + len(block)] = function(block)
        start += len(block)
    return result


def block_mean(function: Callable[[FloatArray], FloatArray], array: FloatArray) -> float:
    """The mean of an elementwise function of a vector."""
    total = 0.0
    for block in blocks(array):
        total += float(np.add.reduce(function(block)))
    return total / len(array)
