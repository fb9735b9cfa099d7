"""Show the checker's verdicts beside the rows of a display."""

import re
from collections.abc import Sequence

from book._ext.elements import Box, Span, span
from prml_companion.check import Verdict
from prml_companion.check.rows import Row

#: From the gravest verdict down; a row shows the gravest that it has.
_MARKS = {
    "fails": "This line fails its check",
    "unchecked": "This line could not be checked",
    "refuted": "Wrong",
    "exempt": "Not checked",
    "holds": "Checked",
}
_CONTINUES = re.compile(r"[\s&]*(?:(?:\\q?quad|\{\})\s*)*(?:[-+]|\\times|\\cdot\b)|[\s&]*\\q?quad")


def _mark(status: str, verdicts: Sequence[Verdict]) -> Span:
    messages = dict.fromkeys(v.message for v in verdicts if v.status == status and v.message)
    title = ": ".join(filter(None, [_MARKS[status], "; ".join(messages)]))
    return span("verdict", role="img", aria_label=_MARKS[status], title=title)


def _remarks(verdicts: Sequence[Verdict], rows: list[Row]) -> list[Span]:
    remarks = [("Wrong:", v.message) for v in verdicts if v.status == "refuted"]
    if any(verdict.status == "exempt" for verdict in verdicts):
        remarks.append(("Not checked:", max((row.mark_reason for row in rows), key=len)))
    spans = [span("remark", span("", label, tag="b"), f" {text}") for label, text in remarks]
    for remark in spans:
        remark["support_smartquotes"] = False
    return spans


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
