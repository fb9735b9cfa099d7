"""Rules that assemble a matrix from entries or blocks."""

from ..diagnostics import messages as say
from ..meaning import terms
from ..numerics.values import COLUMN, IDENTITY, MATRIX, ROW, SCALAR, ZERO, Value, concatenate, sized
from .algebra import listed
from .world import Context, rule


@rule(terms.Stack)
def _stack(context: Context, term: terms.Stack) -> Value:
    single = len(term.items) == 1 and not isinstance(term.items[0], terms.Run)
    return _assembled(
        [[value] for value in listed(context, term.items)], SCALAR if single else COLUMN
    )


@rule(terms.Matrix)
def _matrix(context: Context, term: terms.Matrix) -> Value:
    return _assembled([listed(context, row) for row in term.rows], MATRIX if term.rows[1:] else ROW)


def _assembled(grid: list[list[Value]], form: int) -> Value:
    if not grid or not grid[0] or any(len(row) != len(grid[0]) for row in grid):
        raise say.RAGGED()
    cells = [(i, j, cell) for i, row in enumerate(grid) for j, cell in enumerate(row)]
    if len(grid) == len(grid[0]) and all(
        cell.form == (IDENTITY if i == j else ZERO) and (cell.data == (i == j)).all()
        for i, j, cell in cells
    ):
        return grid[0][0]
    heights: dict[int, int] = {}
    widths: dict[int, int] = {}
    for i, j, cell in cells:
        if cell.form <= MATRIX:
            sizes = heights.setdefault(i, cell.shape[0]), widths.setdefault(j, cell.shape[1])
            if sizes != cell.shape:
                raise say.BLOCK_SHAPE(shape=cell.describe(), rows=sizes[0], columns=sizes[1])
    scalars = all(cell.form in (SCALAR, ZERO) for _, _, cell in cells)
    for i, j, cell in cells * 2:
        square = cell.form == IDENTITY or (i == j and len(grid) == len(grid[0]))
        if scalars or (square and (i in heights or j in widths)):
            size = heights.get(i) or widths.get(j, 1)
            heights.setdefault(i, size), widths.setdefault(j, size)
    if len(heights) < len(grid) or len(widths) < len(grid[0]):
        raise say.UNSIZED_BLOCK()
    blocks = [
        [sized(cell, (heights[i], widths[j]), MATRIX) for j, cell in enumerate(row)]
        for i, row in enumerate(grid)
    ]
    if any(cell.form == IDENTITY for row in blocks for cell in row):
        raise say.OBLONG_IDENTITY()
    for _, _, cell in cells:
        form |= cell.form & MATRIX
    return concatenate([concatenate(row, -1, form) for row in blocks], -2, form)
