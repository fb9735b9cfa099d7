"""Show the checker's verdicts beside the rows of a display."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from docutils import nodes
from math_core import LatexError

from book._ext.elements import Box, Span, raw, span
from book._ext.mathml import parse, with_minus_signs
from book._ext.wrapping import inline_pieces
from prml_companion.check import Verdict
from prml_companion.check.tex import Row

#: From the gravest verdict down; a row shows the gravest that it has.
_MARKS = {
    "fails": "This line fails its check",
    "unchecked": "This line could not be checked",
    "refuted": "Wrong",
    "exempt": "Not checked",
    "holds": "Checked",
}
_SYMBOL = re.compile(r"(\S*[\\_^]\S*[^\s.,;:](?: =)?|\b[A-Za-z] =)")
_BY = re.compile(r"(?<=\d) x (?=\d)")
_CONTINUES = re.compile(r"[\s&]*(?:(?:\\q?quad|\{\})\s*)*(?:[-+]|\\times|\\cdot\b)|[\s&]*\\q?quad")


def _mark(status: str, verdicts: Sequence[Verdict]) -> Span:
    messages = dict.fromkeys(v.message for v in verdicts if v.status == status and v.message)
    title = _MARKS[status]
    if status not in ("refuted", "exempt"):  # whose messages are printed
        title += ": " + "; ".join(messages)
    return span("verdict", role="img", aria_label=_MARKS[status], title=title)


def _typeset(message: str) -> Iterator[nodes.Node]:
    """A counter-example, with the symbols that it names set as they are in the formula."""
    for index, piece in enumerate(_SYMBOL.split(message)):
        if index % 2:
            with suppress(LatexError):
                yield raw("".join(inline_pieces(parse(piece))))
                continue
        yield nodes.Text(with_minus_signs(_BY.sub("\xa0×\xa0", piece)))


def _remarks(verdicts: Sequence[Verdict], rows: list[Row]) -> Iterator[Span]:
    for verdict in verdicts:
        if verdict.status == "refuted":
            yield span("remark", span("", "Wrong: ", tag="b"), *_typeset(verdict.message))
    if any(verdict.status == "exempt" for verdict in verdicts):
        reason = max((row.mark_reason for row in rows), key=len)
        yield span("remark", span("", "Not checked: ", tag="b"), reason)


def show_verdicts(lines: list[Box], rows: list[Row], verdicts: Sequence[Verdict]) -> None:
    """Mark each checked row. One that runs on over further rows is marked where it ends."""
    judged = {verdict.row for verdict in verdicts}
    for first in judged:
        its_verdicts = [verdict for verdict in verdicts if verdict.row == first]
        status = min((verdict.status for verdict in its_verdicts), key=list(_MARKS).index)
        end = first + 1
        while end < len(rows) and end not in judged and _CONTINUES.match(rows[end].tex):
            end += 1
        for line in lines[first:end]:
            line["classes"].append(status)
        *_, step = (part for part in lines[end - 1].children if isinstance(part, Span))
        step.extend([_mark(status, its_verdicts), *_remarks(its_verdicts, rows[first:end])])
