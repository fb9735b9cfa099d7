"""Rules that assemble a matrix from entries or blocks."""

from ..errors import CheckError, IllFormedError
from ..nodes import Node
from .algebra import listed
from .values import COLUMN, IDENTITY, MATRIX, ROW, SCALAR, ZERO, Value, concatenate, sized
from .world import Context, rule


@rule("stack")
def _stack(context: Context, *items: Node) -> Value:
    single = len(items) == 1 and items[0].op != "run"
    return _assembled([[value] for value in listed(context, items)], SCALAR if single else COLUMN)


@rule("matrix")
def _matrix(context: Context, *rows: tuple[Node, ...]) -> Value:
    return _assembled([listed(context, row) for row in rows], MATRIX if len(rows) > 1 else ROW)


def _assembled(grid: list[list[Value]], form: int) -> Value:
    if not grid or not grid[0] or any(len(row) != len(grid[0]) for row in grid):
        raise IllFormedError("the rows of a matrix differ in length")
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
                raise IllFormedError(
                    f"a block that is {cell.describe()} stands where {sizes[0]} x {sizes[1]} is due"
                )
    scalars = all(cell.form in (SCALAR, ZERO) for _, _, cell in cells)
    for i, j, cell in cells * 2:
        square = cell.form == IDENTITY or (i == j and len(grid) == len(grid[0]))
        if scalars or (square and (i in heights or j in widths)):
            size = heights.get(i) or widths.get(j, 1)
            heights.setdefault(i, size), widths.setdefault(j, size)
    if len(heights) < len(grid) or len(widths) < len(grid[0]):
        raise CheckError("the size of a block I or 0 is unknown; write I_n, or name a zero block")
    blocks = [
        [sized(cell, (heights[i], widths[j]), MATRIX) for j, cell in enumerate(row)]
        for i, row in enumerate(grid)
    ]
    if any(cell.form == IDENTITY for row in blocks for cell in row):
        raise IllFormedError("an identity stands where a block is not square")
    for _, _, cell in cells:
        form |= cell.form & MATRIX
    return concatenate([concatenate(row, -1, form) for row in blocks], -2, form)
