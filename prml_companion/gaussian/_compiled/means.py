"""Means of a batch: a row for each variable and a column for each series.

Vectors run across the series. A lone series would waste all but one lane, so its column is stored
contiguously instead, and vectors run down it.
"""

from ..._core.compiler.jit import inlined, routine
from ..._core.compiler.simd import LANES, Grid, after, transposed
from .dense import (
    blocked_product,
    copy_wide,
    padded,
    read,
    row_product,
    write,
)


@inlined
def means_after(grid: Grid, rows: int, series: int) -> Grid:
    """A workspace that starts where ``grid[:rows]`` ends. Give it a ``padded`` number of rows."""
    means: Grid = after(grid, rows, 1 if series == 1 else padded(series))
    return means


@routine
def _copy_many(out: Grid, source: Grid, rows: int, series: int, pads: bool) -> None:
    copy_wide(out, source, 1 if series == 1 else rows, rows if series == 1 else series, pads)


@routine
def _map_many(
    out: Grid, base: Grid, matrix: Grid, means: Grid, rows: int, inner: int, series: int
) -> None:
    if series == 1:
        blocked_product(out, base, transposed(means), matrix, 1, inner, rows)
    else:
        blocked_product(out, base, transposed(matrix), means, rows, inner, series)


@inlined
def read_means(out: Grid, source: Grid, rows: int, series: int) -> None:
    if series == 1 and rows <= LANES:
        read(out, source, 1, rows)
    else:
        _copy_many(out, source, rows, series, True)


@inlined
def write_means(out: Grid, source: Grid, rows: int, series: int) -> None:
    if series == 1 and rows <= LANES:
        write(out, source, 1, rows)
    else:
        _copy_many(out, source, rows, series, False)


@inlined
def map_means(
    out: Grid, base: Grid, matrix: Grid, means: Grid, rows: int, inner: int, series: int
) -> None:
    """``out = base + matrix.T @ means``."""
    if series == 1 and rows <= LANES:
        row_product(out, base, transposed(means), matrix, 0, 0, inner)
    else:
        _map_many(out, base, matrix, means, rows, inner, series)
