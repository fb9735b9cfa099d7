"""Read the Markdown cells of a Jupyter notebook. Nothing in it is run."""

import json
import re
import warnings
from dataclasses import dataclass

from prml_companion.check.documents.events import Event, Unreadable
from prml_companion.check.documents.limits import MAX_CHARACTERS, TOO_LONG
from prml_companion.check.documents.markdown import read_markdown

_SOURCE = re.compile(r'^ *"source": \[\n((?: *".*\n)+)', re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    """A Markdown cell: its place among all cells (from 1), its first line and its text."""

    number: int
    line: int
    source: str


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


def markdown_cells(text: str) -> list[Cell]:
    """The Markdown cells of a notebook.

    Lines are those of the file. In a file that is not laid out as Jupyter writes it, they are
    counted through the Markdown cells instead.

    Raises:
        ValueError: If the text is not a notebook.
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
        raise ValueError(f"not a Jupyter notebook: {str(error)[:200]}") from error
    lines = _lines_in_file(text, list(sources.values()))
    cells, line = [], 1
    for index, (number, source) in enumerate(sources.items()):
        cells.append(Cell(number, lines[index] if lines else line, source))
        line += source.count("\n") + 1
    return cells


def read_notebook(text: str) -> list[Event]:
    """The events of a notebook's Markdown cells, in order."""
    try:
        cells = markdown_cells(text)
    except ValueError as error:
        return [Unreadable(str(error), 1)]
    if sum(len(cell.source) for cell in cells) > MAX_CHARACTERS:
        return [Unreadable(TOO_LONG, 1)]
    return [
        event
        for cell in cells
        for event in read_markdown(cell.source, cell.line, front_matter=False)
    ]
