"""The reason beside a step: words, formulas, and links to the results that it cites."""

import re
from collections.abc import Iterator

from docutils import nodes

from book._ext.elements import Span, raw, span
from book._ext.mathml import parse
from book._ext.numbers import NUMBER, equation_link, exercise_link
from book._ext.wrapping import inline_pieces
from prml_companion.check.documents.braces import group_ends

_TEXT = re.compile(r"\\(?:text|textrm|mbox)\s*(?=\{)")
_CITATION = re.compile(
    rf"[Ee]xercise\s(?P<exercise>{NUMBER.pattern})"
    rf"|\((?P<equations>{NUMBER.pattern}(?:(?:,\s*|\s?[-–]\s?|\sand\s){NUMBER.pattern})*)\)"
)
_SPACE = r"(?:\s|\\[ ,;:]|\\q?quad\b|~)"
_ONLY_CITATIONS = re.compile(rf"(?:{_SPACE}|[,;]|\({NUMBER.pattern}\))*")


def _bare(tex: str) -> Iterator[tuple[bool, str]]:
    if _ONLY_CITATIONS.fullmatch(tex):
        yield False, re.sub(f"{_SPACE}+", " ", tex)
    else:
        yield True, tex


def split_reason(tex: str) -> list[tuple[bool, str]]:
    r"""Pairs of (is it math, its TeX), from ``\text{...}`` pieces and what lies between them."""
    parts: list[tuple[bool, str]] = []
    ends, position = group_ends(tex), 0
    for text in _TEXT.finditer(tex):
        start = text.start()
        enclosed = any(opening < start < end for opening, end in ends.items())
        if enclosed or tex[:start].endswith(("_", "^")) or text.end() not in ends:
            continue
        parts += _bare(tex[position:start])
        position = ends[text.end()]
        pieces = re.split(r"(?<!\\)\$", tex[text.end() + 1 : position - 1])
        parts += [(index % 2 == 1, piece) for index, piece in enumerate(pieces)]
    return [part for part in [*parts, *_bare(tex[position:])] if part[1]]


def _linked(words: str) -> Iterator[nodes.Node]:
    position = 0
    for citation in _CITATION.finditer(words):
        yield nodes.Text(words[position : citation.start()])
        position = citation.end()
        if citation["exercise"]:
            yield exercise_link(citation["exercise"], citation[0])
        elif NUMBER.fullmatch(citation["equations"]):
            yield equation_link(citation["equations"], citation[0])
        else:
            for piece in re.split(f"({NUMBER.pattern})", citation[0]):
                yield equation_link(piece, piece) if NUMBER.fullmatch(piece) else nodes.Text(piece)
    yield nodes.Text(words[position:])


def reason_node(tex: str) -> Span:
    reason = span("reason")
    for is_math, part in split_reason(tex):
        if is_math:
            reason += raw("".join(inline_pieces(parse(part))))
        else:
            words = "".join(parse(rf"\text{{{part}}}").itertext())
            reason.extend(_linked(words.replace("\N{NO-BREAK SPACE}", " ")))
    return reason
