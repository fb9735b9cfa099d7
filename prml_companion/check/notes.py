"""Check a note, given as text or as a file."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from .diagnostics import NOWHERE, Problem, Source, Span, limits
from .diagnostics import messages as say
from .documents import Document, Format, read_document
from .options import Options
from .report import Report
from .verdict import Excerpt, Repair, Verdict

if TYPE_CHECKING:
    from .judge import Finding

FORMATS: dict[str, Format] = {
    **dict.fromkeys([".md", ".markdown", ".myst", ".qmd", ".rmd", ".mdx"], "markdown"),
    **dict.fromkeys([".tex", ".ltx", ".latex"], "tex"),
    ".ipynb": "notebook",
}


def _excerpt(source: Source, span: Span) -> Excerpt:
    """The first row of a span."""
    text, column = source.row_text(span.start), source.column(span.start)
    end = min(column + span.end - span.start, len(text.rstrip()) + 1)
    return Excerpt(source.line(span.start), text, column, max(end, column + 1))


def _verdict(finding: Finding, document: Document, name: str) -> Verdict:
    source, outcome = document.source, finding.outcome
    side = _excerpt(source, finding.side if finding.side != NOWHERE else finding.relation.span)
    fault = _excerpt(source, outcome.span) if outcome.span != NOWHERE else side
    place, repair = fault if fault.line == side.line else side, None
    notes = list(outcome.notes)
    if outcome.repair:
        (start, end), fault = outcome.repair.span, _excerpt(source, outcome.repair.span)
        repair = Repair(fault.line, fault.column, source.text[start:end], outcome.repair.text)
        notes.insert(0, str(repair))
    conditions = " and ".join(outcome.guesses)
    proviso = say.PROVIDED(conditions=conditions) * bool(conditions)
    if outcome.status != "holds":
        notes += [say.GIVEN_THAT(conditions=conditions)] * bool(conditions)
        proviso = ""
    if outcome.span != NOWHERE and outcome.span.end <= finding.display:
        notes.append(say.FAULT_IS_EARLIER(line=source.line(outcome.span.start)))
    cell = ""
    if document.cells:
        row = source.row(finding.side.start)
        own = document.cells[bisect_right(document.cells, row, key=lambda cell: cell.row) - 1]
        cell = " " + say.IN_CELL(number=own.number, line=row - own.row + 1)
    return Verdict(
        name,
        side.line,
        outcome.status,
        "; ".join([(outcome.example or outcome.headline) + proviso, *notes]) + cell,
        source.line(finding.display),
        finding.relation.row,
        str(outcome.code),
        place.column,
        place.end_column,
        (*map(source.quote, outcome.rests_on), *outcome.guesses),
        outcome.values,
        "; ".join([outcome.headline + proviso, *notes]) + cell,
        fault if fault.text and outcome.status in ("fails", "unchecked") else None,
        repair,
    )


def _judge_text(text: str, format: Format, name: str, options: Options) -> Iterator[Verdict]:
    # Imported here so that splitting rows or asking for help does not wait for NumPy.
    from .judge import findings

    document = read_document(text, format)
    found = findings(document, int(options.seed), options.strict, options.macro_table())
    return (_verdict(finding, document, name) for finding in found)


def unreadable(name: str, problem: Problem, line: int = 1) -> Verdict:
    return Verdict(name, line, "unchecked", str(problem), code=str(problem.code))


def judge_stream(
    stream: BinaryIO, name: str, format: Format, options: Options
) -> Iterator[Verdict]:
    """The verdicts on the bytes of a note, each as soon as it is reached."""
    data = stream.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        return iter([unreadable(name, say.FILE_TOO_LARGE(limit=limits.FILE_BYTES // 10**6))])
    try:
        return _judge_text(data.decode("utf-8"), format, name, options)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        return iter([unreadable(name, say.NOT_UTF8(), line)])


def judge_file(path: str | os.PathLike[str], options: Options) -> Iterator[Verdict]:
    """The same for a file, whose suffix gives its format."""
    name = os.fspath(path)
    try:
        with open(name, "rb") as file:
            return judge_stream(
                file, name, FORMATS.get(Path(name).suffix.lower(), "markdown"), options
            )
    except OSError as error:
        return iter([unreadable(name, say.CANNOT_OPEN(reason=error.strerror))])


def check_text(
    text: str,
    *,
    format: Format = "markdown",
    name: str = "<text>",
    seed: int = 0,
    strict: bool = False,
    macros: str = "",
) -> Report:
    r"""Test every displayed relation of a note on random values.

    Args:
        text: The note. Nothing in it is executed.
        format: ``"markdown"`` (MyST too), ``"tex"``, or ``"notebook"`` for an ``.ipynb``'s JSON.
        name: What the verdicts call the note.
        seed: Fixes the random values.
        strict: Heed no prose, guess nothing, and take only the premises that are marked as such.
        macros: The TeX of a preamble, whose macros the note may use.

    Returns:
        A verdict for each relation.

    >>> report = check_text(r"Let $a, b > 0$. $$\ln(ab) = \ln a + \ln b = \ln(a + b)$$")
    >>> [verdict.status for verdict in report]
    ['holds', 'fails']
    """
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}; for a path use check_file")
    return Report(_judge_text(text, format, name, Options(seed, strict, macros)))


def check_file(
    path: str | os.PathLike[str], *, seed: int = 0, strict: bool = False, macros: str = ""
) -> Report:
    """Test every displayed relation of a UTF-8 file, as ``prml-check`` does.

    Args:
        path: A notebook (``.ipynb``), LaTeX (``.tex``) or, with any other suffix, Markdown.
        seed: Fixes the random values.
        strict: Heed no prose, guess nothing, and take only the premises that are marked as such.
        macros: The TeX of a preamble, whose macros the note may use.

    Returns:
        A verdict for each relation, or one ``unchecked`` verdict if the file cannot be read.

    >>> check_file("absent.md")
    absent.md:1: unchecked: cannot read the file: No such file or directory [unreadable]
    1 unchecked
    """
    return Report(judge_file(path, Options(seed, strict, macros)))
