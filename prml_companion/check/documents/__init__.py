"""Reduce a note to its formulas, headings and macro definitions."""

from typing import Literal, get_args

from prml_companion.check.documents.events import (
    Enter,
    Event,
    Heading,
    Leave,
    Macros,
    Math,
    Unreadable,
)
from prml_companion.check.documents.limits import MAX_CHARACTERS, TOO_LONG
from prml_companion.check.documents.markdown import read_markdown
from prml_companion.check.documents.notebook import read_notebook
from prml_companion.check.documents.tex import read_tex

__all__ = [
    "Enter",
    "Event",
    "Format",
    "Heading",
    "Leave",
    "Macros",
    "Math",
    "Unreadable",
    "normalise",
    "read_document",
]

Format = Literal["markdown", "tex", "notebook"]


def normalise(text: str) -> str:
    """Drop a byte-order mark and end every line with a line feed alone."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_document(text: str, format: Format) -> list[Event]:
    """What the checker needs of a note, in reading order. Code and comments are left out.

    >>> read_document("# Title\\nLet $a > 0$.", "markdown")
    [Heading(level=1), Math(tex='a > 0', line=2, display=False)]
    """
    if format not in get_args(Format):
        raise ValueError(f"format must be one of {get_args(Format)}, not {format!r}")
    text = normalise(text)
    if format == "notebook":
        return read_notebook(text)
    if len(text) > MAX_CHARACTERS:
        return [Unreadable(TOO_LONG, 1)]
    return read_tex(text) if format == "tex" else read_markdown(text)
