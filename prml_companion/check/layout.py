"""Lay a verdict out as compilers lay out a fault: its place, its row of source, and its values."""

import unicodedata
from dataclasses import replace

from .verdict import Excerpt, Verdict, abridged, printable

_WIDTH = 96
_INDENT = " " * 8


def laid_out(verdict: Verdict) -> str:
    r"""A verdict on several lines.

    >>> values = (("A", (("1", "-2"), ("30", "4"))), ("n", (("2",),)))
    >>> excerpt = Excerpt(3, "$$ A = A^T $$", 8, 11)
    >>> verdict = Verdict("a.md", 3, "fails", "", headline="no", values=values, excerpt=excerpt)
    >>> print(laid_out(verdict))
    a.md:3: fails: no
        3 | $$ A = A^T $$
          |        ^^^
            A = [  1  -2 ]   n = 2
                [ 30   4 ]
    """
    lines = [str(replace(verdict, message=verdict.headline) if verdict.values else verdict)]
    if verdict.excerpt:
        lines += _marked(verdict.excerpt, abridged(verdict.repair.new) if verdict.repair else "")
    blocks = [_block(name, rows) for name, rows in verdict.values]
    sides = sum(name in ("left", "right") for name, _ in verdict.values)
    for group in (blocks[:sides], blocks[sides:]):
        lines += [_INDENT + line for line in _side_by_side(group)]
    return "\n".join(printable(line).rstrip() for line in lines)


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def _marked(excerpt: Excerpt, instead: str) -> list[str]:
    """A long row is cut down to the part around the place. Its repair stands under that."""
    text, start, end = printable(excerpt.text), excerpt.column - 1, excerpt.end_column - 1
    first = max(0, min(start - _WIDTH // 4, len(text) - _WIDTH))
    before = "... " * bool(first) + text[first:start]
    rest = text[start : first + _WIDTH] + " ..." * (len(text) > first + _WIDTH)
    carets = "^" * max(_width(text[start : min(end, first + _WIDTH)]), 1)
    number = f"{excerpt.line:>5}"
    margin = f"{' ' * len(number)} | {' ' * _width(before)}"
    return [f"{number} | {before}{rest}", margin + carets, *[margin + instead] * bool(instead)]


def _block(name: str, rows: tuple[tuple[str, ...], ...]) -> list[str]:
    if len(rows) == len(rows[0]) == 1:
        return [f"{name} = {rows[0][0]}"]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["[ " + "  ".join(map(str.rjust, row, widths, strict=False)) + " ]" for row in rows]
    return [f"{name} = {lines[0]}", *(" " * (len(name) + 3) + line for line in lines[1:])]


def _side_by_side(blocks: list[list[str]]) -> list[str]:
    lines: list[str] = []
    shelf: list[str] = []
    for block in blocks:
        used = max(map(len, shelf), default=-3) + 3
        if used + len(block[0]) > _WIDTH - len(_INDENT):
            lines, shelf, used = lines + shelf, [], 0
        shelf += [""] * (len(block) - len(shelf))
        shelf[: len(block)] = [
            line.ljust(used) + part for line, part in zip(shelf, block, strict=False)
        ]
    return lines + shelf
