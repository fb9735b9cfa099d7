"""Lay a display out row by row: left side, step, reason and number."""

import re

from docutils import nodes

from book._ext.elements import Box, box, raw, span
from book._ext.mathml import parse
from book._ext.numbers import equation_place
from book._ext.reasons import reason_node
from book._ext.wrapping import display_html, width
from prml_companion.check.tex import Row

#: The widest left sides, in em, that get a column to themselves on a phone and on a desktop.
_SHORT, _MEDIUM = 3.0, 9.0

_NESTING = re.compile(r"(?P<open>\\begin\b|\{)|(?P<close>\\end\b|\})|\\.|&", re.DOTALL)


def _columns(tex: str) -> list[str]:
    columns, depth, start = [], 0, 0
    for token in _NESTING.finditer(tex):
        depth += bool(token["open"]) - bool(token["close"])
        if token[0] == "&" and not depth:
            columns.append(tex[start : token.start()])
            start = token.end()
    return [*columns, tex[start:]]


def _sides(row: Row, rows: list[Row]) -> tuple[str, str]:
    """The TeX on each side of the alignment point. Further columns follow on the right."""
    left, *others = _columns(row.tex)
    right = "".join(r"\qquad " * (index % 2) + column for index, column in enumerate(others))
    if len(rows) == 1 or not others or (row is rows[0] and not left.strip()):
        return "", f"{left} {right}"
    if left.rstrip().endswith("="):
        return left.rstrip()[:-1], "{}=" + right
    return left.strip(), "{}" + right


def row_node(document: nodes.document, row: Row, rows: list[Row], line: int) -> Box:
    """One of a display's ``rows``, which starts on ``line`` of the page."""
    left, right = _sides(row, rows)
    notes = [reason_node(row.reason)] if row.reason else []
    notes += [equation_place(document, number, line) for number in row.tags]
    flow = span("flow", span("formula", raw(display_html(parse(right, display=True)))))
    if notes:
        flow += span("notes", *notes)
    node = box("line", span("step", flow))
    node.source, node.line = document["source"], line
    node["left_width"] = 0.0
    if left:
        math = parse(left, display=True)
        node["left_width"] = width(math)
        node.insert(0, span("left", raw(display_html(math))))
    elif len(rows) > 1 and len(_columns(row.tex)) == 1:
        node["classes"].append("whole")
    return node


def chain_node(rows: list[Box], tex: str) -> Box:
    widest = max((row["left_width"] for row in rows), default=0)
    size = "short" if widest <= _SHORT else "medium" if widest <= _MEDIUM else "long"
    size = size if widest else "no"
    return box("display", box(f"chain {size}-left", *rows), data_tex=tex)
