r"""Stage 1: reduce a Markdown, TeX or notebook file to its prose, formulas and headings.

>>> read_document("Let $a > 0$.", "markdown").events
[Prose(text='\n\nLet '), Math(tex='a > 0', start=5, display=False), Prose(text='.\n\n')]

Invariants:

- Character ``k`` of a formula is character ``start + k`` of the source. What is not part of the
  formula, such as the ``>`` of a quote, is overwritten with spaces.
- Where a display may have been missed, there is an ``Unreadable`` event.
- Code and comments are left out, nothing is run, and no other file is read.
"""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from ..diagnostics import Source, limits
from ..diagnostics import messages as say
from ..diagnostics.problems import UnreadableError
from .displays import with_displays_settled
from .events import Enter, Event, Heading, Leave, Macros, Math, Prose, Unreadable
from .markdown import read_markdown
from .notebook import Cell, markdown_cells
from .tex import read_tex

__all__ = [
    "Document",
    "Enter",
    "Event",
    "Format",
    "Heading",
    "Leave",
    "Macros",
    "Math",
    "Prose",
    "Unreadable",
    "read_document",
]

Format = Literal["markdown", "tex", "notebook"]

_EMBEDDED_DATA = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{200,}")


@dataclass(frozen=True)
class Document:
    """A note's events in reading order. A notebook's source is that of its Markdown ``cells``."""

    source: Source
    events: list[Event]
    cells: tuple[Cell, ...] = ()


def read_document(text: str, format: Format) -> Document:
    """What the later stages need of a note."""
    if format not in get_args(Format):
        raise ValueError(f"format must be one of {get_args(Format)}, not {format!r}")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = _EMBEDDED_DATA.sub("", text)
    try:
        cells = markdown_cells(text) if format == "notebook" else ()
    except UnreadableError as problem:
        return Document(Source(""), [Unreadable(problem)])
    if format == "notebook":
        text = "\n".join(cell.text for cell in cells)
    if len(text) > limits.CHARACTERS:
        too_long = say.TOO_LONG(limit=f"{limits.CHARACTERS:,}")
        return Document(Source(""), [Unreadable(too_long)])
    source = Source(text, [line for cell in cells for line in cell.lines])
    if format == "tex":
        events = read_tex(source)
    elif format == "markdown":
        events = read_markdown(source, [(text, 0)], front_matter=True)
    else:
        events = read_markdown(source, [(cell.text, cell.row) for cell in cells])
    return Document(source, with_displays_settled(events, text, format != "tex"), cells)
