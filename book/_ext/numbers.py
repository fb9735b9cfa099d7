"""PRML's numbers: their anchors, and links to them."""

import re

from docutils import nodes
from sphinx import addnodes

from book._ext.elements import Span, anchor, span

NUMBER = re.compile(r"(?:\d+|[A-E])\.\d+")
_COVERED = {"2": range(1, 301), "13": range(75, 117)}


def sort_key(number: str) -> tuple[int, str, int]:
    chapter, _, index = number.partition(".")
    return (int(chapter) if chapter.isdigit() else 100), chapter, int(index)


def equation_anchor(number: str) -> str:
    return "eq-" + number.lower().replace(".", "-")


def exercise_anchor(number: str) -> str:
    return "ex-" + number.replace(".", "-")


def _link(text: str, target: str, optional: bool) -> addnodes.pending_xref:
    return addnodes.pending_xref(
        "",
        nodes.inline(text, text),
        refdomain="std",
        reftype="ref",
        reftarget=target,
        refexplicit=True,
        refwarn=True,
        optional=optional,
    )


def equation_link(number: str, text: str) -> addnodes.pending_xref:
    """A link that falls back on plain text if the equation is outside the book's scope."""
    _, chapter, index = sort_key(number)
    return _link(text, equation_anchor(number), index not in _COVERED.get(chapter, ()))


def exercise_link(number: str, text: str) -> addnodes.pending_xref:
    return _link(text, exercise_anchor(number), optional=False)


def equation_place(document: nodes.document, number: str, line: int | None) -> Span:
    """The number as it is shown where the equation lives."""
    name = equation_anchor(number)
    node = span("number", f"({number})", tag="a", href=f"#{name}")
    node.source, node.line = document["source"], line
    node["place"] = {"kind": "equation", "number": number}
    anchor(document, node, name)
    return node
