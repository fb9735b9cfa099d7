"""Read the Markdown cells of a Jupyter notebook. Nothing in it is run."""

import json
import re
import warnings
from dataclasses import dataclass

from ..diagnostics import messages as say

_SOURCE = re.compile(r'^ *"source": \[\n((?: *".*\n)+)', re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    """A Markdown cell: its place among all cells (from 1), and its first line in the file.

    ``row`` counts the rows of the Markdown cells before it.
    """

    number: int
    line: int
    row: int
    text: str

    @property
    def lines(self) -> range:
        return range(self.line, self.line + self.text.count("\n") + 1)


def _lines_in_file(text: str, sources: list[str]) -> list[int]:
    """Where each source starts, if the file has a line for each of its lines, as Jupyter's do."""
    lines: list[int] = []
    line, position = 1, 0
    for match in _SOURCE.finditer(text):
        line += text.count("\n", position, match.start(1))
        position = match.start(1)
        try:
            parts = json.loads(f"[{match[1]}]")
        except ValueError:
            continue
        if len(lines) < len(sources) and parts == re.findall(r".*\n|.+", sources[len(lines)]):
            lines.append(line)
    return lines if len(lines) == len(sources) else []


def markdown_cells(text: str) -> tuple[Cell, ...]:
    """The Markdown cells of a notebook.

    Lines are those of the file. In a file that is not laid out as Jupyter writes it, they are
    counted through the Markdown cells instead.

    Raises:
        UnreadableError: If the text is not a notebook.
    """
    import nbformat  # slow to import, and most notes are not notebooks

    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.convert(nbformat.reader.reads(text), 4)
        sources = {
            number: cell.source
            for number, cell in enumerate(notebook.cells, 1)
            if cell.cell_type == "markdown" and cell.source.strip()
        }
    except Exception as error:  # nbformat raises whatever a malformed field leads to
        raise say.NOT_A_NOTEBOOK(reason=str(error)[:200]) from error
    lines = _lines_in_file(text, list(sources.values()))
    cells, row = [], 0
    for index, (number, source) in enumerate(sources.items()):
        source = source.replace("\r\n", "\n").replace("\r", " ")
        cells.append(Cell(number, lines[index] if lines else row + 1, row, source))
        row += source.count("\n") + 1
    return tuple(cells)
