"""Check a page's formulas and set them as MathML, while the page is read."""

import re
from collections import defaultdict
from html import escape
from typing import Any

from docutils import nodes
from docutils.utils import get_source_line
from math_core import LatexError
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx.util.typing import ExtensionMetadata
from sphinx.writers.html5 import HTML5Translator

from book._ext.chains import chain_node, row_node
from book._ext.elements import Box
from book._ext.marks import show_verdicts
from book._ext.mathml import parse
from book._ext.numbers import NUMBER
from book._ext.portable import portable_tex
from book._ext.records import record_of
from book._ext.wrapping import inline_pieces
from prml_companion.check import Verdict, check_file
from prml_companion.check.tex import split_rows

logger = logging.getLogger(__name__)

_CLINGS_BEFORE = re.compile(r"[(\[]\Z")
_CLINGS_AFTER = re.compile(r"\A(?:[.,;:?!)\]]+|['’]s|-?th\b|-(?=\w))")
_UNBROKEN = '<span class="unbroken">{}</span>'


class SetFormulas(SphinxTransform):
    default_priority = 200  # before anything else looks at anchors or text

    def apply(self, **kwargs: Any) -> None:
        self.path = str(self.env.doc2path(self.env.docname))
        verdicts = self.check_page()
        for display in list(self.document.findall(nodes.math_block)):
            on_page = display.source == self.path  # and not in a docstring
            self.set_display(display, verdicts.pop(display.line or 0, []) if on_page else [])
        for line, lost in verdicts.items():
            if any(verdict.status not in ("fails", "unchecked") for verdict in lost):
                self.warn("write this display between $$ lines, set off by blank lines", line)
        for formula in list(self.document.findall(nodes.math)):
            self.set_inline(formula)
        for slip in self.document.findall(Box):
            if slip.get("needs_refutation") and not any(
                "refuted" in row["classes"] for row in slip.findall(Box)
            ):
                self.warn("this slip has no refuted row: mark one '% check: refute'", slip.line)

    def warn(self, message: str, line: int | None, source: str | None = None) -> None:
        logger.warning("%s", message, location=f"{source or self.path}:{line or ''}")

    def check_page(self) -> dict[int, list[Verdict]]:
        """The verdicts, by the line on which their display starts."""
        by_display = defaultdict(list)
        for verdict in check_file(self.path, strict=True).all:
            if verdict.status in ("defined", "assumed"):  # which claim nothing, so get no mark
                continue
            record_of(self.env, self.env.docname).verdicts[verdict.status] += 1
            by_display[verdict.block].append(verdict)
            if verdict.status in ("fails", "unchecked"):
                self.warn(f"{verdict.status}: {verdict.message}", verdict.line)
        return by_display

    def set_display(self, display: nodes.math_block, verdicts: list[Verdict]) -> None:
        source, start = get_source_line(display)
        if isinstance(display.parent, nodes.paragraph):
            self.warn("leave a blank line before and after a $$ display", start, source)
        rows, shown = split_rows(display.astext()), []
        for row in rows:
            line = (start or 0) + 1 + display.astext().count("\n", 0, row.span.start)
            if not all(map(NUMBER.fullmatch, row.tags)):
                self.warn(r"\tag takes PRML's numbers, such as 2.81 or C.7", line, source)
                continue
            try:
                shown.append(row_node(self.document, row, rows, line))
            except LatexError as error:
                self.warn(f"bad TeX at character {error}", line, source)
        if len(shown) == len(rows):
            show_verdicts(shown, rows, verdicts)
        chain = chain_node(shown, portable_tex(rows))
        for name in display["ids"]:
            self.document.ids[name] = chain
        display.replace_self(chain)

    def set_inline(self, formula: nodes.math) -> None:
        try:
            pieces = inline_pieces(parse(formula.astext()))
        except LatexError as error:
            source, line = get_source_line(formula)
            self.warn(f"bad TeX in ${formula.astext()}$ at character {error}", line, source)
            pieces = [""]
        if before := _take_text(formula, -1, _CLINGS_BEFORE):
            pieces[0] = _UNBROKEN.format(before + pieces[0])
        if after := _take_text(formula, 1, _CLINGS_AFTER):
            pieces[-1] = _UNBROKEN.format(pieces[-1] + after)
        formula["mathml"] = "".join(pieces)


def _take_text(formula: nodes.math, side: int, pattern: re.Pattern[str]) -> str:
    """Remove punctuation that must stay on a formula's line, and return it as HTML."""
    siblings = formula.parent.children
    index = siblings.index(formula) + side
    text = siblings[index] if 0 <= index < len(siblings) else None
    if not isinstance(text, nodes.Text) or not (clinging := pattern.search(text)):
        return ""
    formula.parent[index] = nodes.Text(pattern.sub("", text))
    return escape(clinging[0].replace("'", "’"))


def _visit_inline(translator: HTML5Translator, node: nodes.math) -> None:
    translator.body.append(node["mathml"])
    raise nodes.SkipNode


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_transform(SetFormulas)
    app.add_html_math_renderer("mathml", inline_renderers=(_visit_inline, None))
    return {"parallel_read_safe": True}
