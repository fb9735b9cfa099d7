"""Check a note, given as text or as a file."""

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from numbers import Integral
from pathlib import Path

from prml_companion.check.documents import Format, Math, normalise, read_document
from prml_companion.check.documents.limits import MAX_BYTES, TOO_LARGE
from prml_companion.check.documents.notebook import markdown_cells
from prml_companion.check.report import Report
from prml_companion.check.verdict import Verdict

_FORMATS: dict[str, Format] = {
    ".ipynb": "notebook",
    ".tex": "tex",
    ".ltx": "tex",
    ".latex": "tex",
}


def _with_cells(verdicts: Iterable[Verdict], notebook: str) -> Iterator[Verdict]:
    cells = markdown_cells(normalise(notebook))
    for verdict in verdicts:
        cell = cells[bisect_right(cells, verdict.line, key=lambda cell: cell.line) - 1]
        place = f"cell {cell.number}, line {verdict.line - cell.line + 1}"
        yield replace(verdict, message=f"{verdict.message} ({place})")


def _judge_text(text: str, format: Format, name: str, seed: int) -> Iterator[Verdict]:
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError(f"seed must be a whole number, 0 or more, not {seed!r}")
    # Imported here so that splitting rows or asking for help does not wait for NumPy.
    from prml_companion.check.session import judge_events

    events = read_document(text, format)
    verdicts = judge_events(events, name, int(seed))
    if format == "notebook" and any(isinstance(event, Math) for event in events):
        return _with_cells(verdicts, text)
    return verdicts


def judge_file(path: str | os.PathLike[str], seed: int) -> Iterator[Verdict]:
    """The verdicts of :func:`check_file`, each as soon as it is reached."""
    name = os.fspath(path)
    try:
        with open(name, "rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) <= MAX_BYTES:
            format = _FORMATS.get(Path(name).suffix.lower(), "markdown")
            return _judge_text(data.decode("utf-8"), format, name, seed)
        line, problem = 1, TOO_LARGE
    except OSError as error:
        line, problem = 1, f"cannot read the file: {error.strerror}"
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = "the file is not UTF-8 text: save it as UTF-8"
    return iter([Verdict(name, line, "unchecked", problem)])


def check_text(
    text: str, *, format: Format = "markdown", name: str = "<text>", seed: int = 0
) -> Report:
    r"""Test every displayed relation of a note on random values.

    Args:
        text: The note. Nothing in it is executed.
        format: ``"markdown"`` (MyST too), ``"tex"``, or ``"notebook"`` for an ``.ipynb``'s JSON.
        name: What the verdicts call the note.
        seed: Fixes the random values.

    Returns:
        A verdict for each relation.

    >>> report = check_text(r"Let $a, b > 0$. $$\ln(ab) = \ln a + \ln b = \ln(a + b)$$")
    >>> [verdict.status for verdict in report]
    ['holds', 'fails']
    """
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}; for a path use check_file")
    return Report(_judge_text(text, format, name, seed))


def check_file(path: str | os.PathLike[str], *, seed: int = 0) -> Report:
    """Test every displayed relation of a UTF-8 file, as ``prml-check`` does.

    Args:
        path: A notebook (``.ipynb``), LaTeX (``.tex``) or, with any other suffix, Markdown.
        seed: Fixes the random values.

    Returns:
        A verdict for each relation, or one ``unchecked`` verdict if the file cannot be read.

    >>> check_file("absent.md")
    absent.md:1: unchecked: cannot read the file: No such file or directory
    1 unchecked
    """
    return Report(judge_file(path, seed))
