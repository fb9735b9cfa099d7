"""Copies and products of small matrices.

Rows of a *workspace* are padded to whole vectors, which these routines may read and overwrite.
A *compact* matrix has no padding.
"""

import math

from ..._core.compiler.jit import inlined, routine
from ..._core.compiler.simd import (
    LANES,
    Grid,
    Vector,
    at,
    double,
    fma,
    load,
    load_first,
    single,
    store,
    store_first,
    transposed,
    zero_below,
)

# A variance below this has underflowed, and its reciprocal could overflow.
UNDERFLOW = 1e-305


@inlined
def padded(columns: int) -> int:
    """The width of a workspace."""
    return (columns + LANES - 1) & -LANES


@routine
def copy_wide(out: Grid, source: Grid, rows: int, columns: int, pads: bool) -> None:
    """The general copy. If ``pads``, it fills the last vector of each row with zeros."""
    last = padded(columns) - LANES
    for i in range(rows):
        j = 0
        while j < last:
            store(out, i, j, load(source, i, j, single()))
            j += LANES
        tail = load_first(source, i, j, columns - j)
        if pads:
            store(out, i, j, tail)
        else:
            store_first(out, i, j, tail, columns - j)


@inlined
def copy(out: Grid, source: Grid, rows: int, columns: int) -> None:
    """From one workspace to another."""
    if columns > LANES:
        copy_wide(out, source, rows, columns, True)
    else:
        for i in range(rows):
            store(out, i, 0, load(source, i, 0, single()))


@inlined
def read(out: Grid, source: Grid, rows: int, columns: int) -> None:
    """From a compact matrix to a workspace."""
    if columns > LANES:
        copy_wide(out, source, rows, columns, True)
    else:
        for i in range(rows):
            store(out, i, 0, load_first(source, i, 0, columns))


@inlined
def write(out: Grid, source: Grid, rows: int, columns: int) -> None:
    """From a workspace to a compact matrix."""
    if columns > LANES:
        copy_wide(out, source, rows, columns, False)
    else:
        for i in range(rows):
            store_first(out, i, 0, load(source, i, 0, single()), columns)


@inlined
def row_product(out: Grid, base: Grid, a: Grid, b: Grid, i: int, j: int, inner: int) -> None:
    total = load(base, i, j, single())
    for k in range(inner):
        total = fma(a[i, k], load(b, k, j, total), total)
    store(out, i, j, total)


@inlined
def _four_row_product(
    out: Grid, base: Grid, a: Grid, b: Grid, i: int, j: int, inner: int, like: Vector
) -> None:
    first, second = load(base, i, j, like), load(base, i + 1, j, like)
    third, fourth = load(base, i + 2, j, like), load(base, i + 3, j, like)
    for k in range(inner):
        row = load(b, k, j, like)
        first, second = fma(a[i, k], row, first), fma(a[i + 1, k], row, second)
        third, fourth = fma(a[i + 2, k], row, third), fma(a[i + 3, k], row, fourth)
    store(out, i, j, first)
    store(out, i + 1, j, second)
    store(out, i + 2, j, third)
    store(out, i + 3, j, fourth)


@routine
def blocked_product(
    out: Grid, base: Grid, a: Grid, b: Grid, rows: int, inner: int, columns: int
) -> None:
    i = 0
    while i < rows:
        j = 0
        if i + 4 <= rows:
            while j + LANES < columns:
                _four_row_product(out, base, a, b, i, j, inner, double())
                j += 2 * LANES
            if j < columns:
                _four_row_product(out, base, a, b, i, j, inner, single())
            i += 4
        else:
            while j < columns:
                row_product(out, base, a, b, i, j, inner)
                j += LANES
            i += 1


@inlined
def product(out: Grid, base: Grid, a: Grid, b: Grid, rows: int, inner: int, columns: int) -> None:
    """``out = base + a @ b``. Only ``a`` may be compact or transposed; ``out`` may be ``base``."""
    if rows <= 4 and columns <= LANES:
        for i in range(rows):
            row_product(out, base, a, b, i, 0, inner)
    else:
        blocked_product(out, base, a, b, rows, inner, columns)


@inlined
def triangular_product(
    out: Grid, zero: Grid, a: Grid, b: Grid, rows: int, inner: int, columns: int
) -> None:
    """``out = a @ b``, where ``a`` is zero below its diagonal."""
    i = 0
    while i < rows:
        count = min(4, rows - i)
        product(at(out, i, 0), zero, at(a, i, i), at(b, i, 0), count, inner - i, columns)
        i += 4


@inlined
def clean_sum(base: Vector, weights: Grid, rows: Grid, count: int, floor: float) -> Vector:
    """``base + weights[0] @ rows``, with exact zeros where the terms cancel."""
    total, size = base, abs(base)
    for k in range(count):
        term = load(rows, k, 0, total) * weights[0, k]
        total, size = total + term, size + abs(term)
    cleaned: Vector = zero_below(total, size * floor)
    return cleaned


@routine
def clean_product(
    out: Grid, base: Grid, a: Grid, b: Grid, rows: int, inner: int, columns: int, floor: float
) -> None:
    """Like ``product``, with exact zeros where under ``floor`` of the terms is left."""
    for i in range(rows):
        j = 0
        while j < columns:
            start = load(base, i, j, single())
            store(out, i, j, clean_sum(start, at(a, i, 0), at(b, 0, j), inner, floor))
            j += LANES


@inlined
def covariance(out: Grid, zero: Grid, sources: Grid, rows: int, size: int) -> None:
    """The covariance of finite sources, which is symmetric to the last bit."""
    product(out, zero, transposed(sources), sources, size, rows, size)


@routine
def subtract_row(out: Grid, multiple: float, row: Grid, columns: int, floor: float) -> None:
    """``out -= multiple * row``, with exact zeros where under ``floor`` of ``out`` is left."""
    for j in range(0, columns, LANES):
        old = load(out, 0, j, single())
        store(out, 0, j, zero_below(fma(-multiple, load(row, 0, j, old), old), abs(old) * floor))


@routine
def drop_row(matrix: Grid, row: int, rows: int, columns: int) -> None:
    for i in range(row + 1, rows):
        for j in range(columns):
            matrix[i - 1, j] = matrix[i, j]


@inlined
def rank(root: Grid, size: int) -> int:
    """The number of rows of a square root, leaving out the rows of zeros at its end."""
    for rows in range(size):
        last = at(root, size - 1 - rows, 0)
        for j in range(size):
            if last[0, size - 1 - j] != 0:
                return size - rows
    return 0


@routine
def all_finite(matrix: Grid, rows: int, columns: int) -> bool:
    for i in range(rows):
        for j in range(columns):
            if not abs(matrix[i, j]) < math.inf:
                return False
    return True
