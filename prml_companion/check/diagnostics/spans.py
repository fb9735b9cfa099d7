"""Places in a note."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple


class Span(NamedTuple):
    """The characters of a source from ``start`` up to, but not including, ``end``."""

    start: int
    end: int

    def to(self, other: Span) -> Span:
        """The shortest span that covers both."""
        if self == NOWHERE or other == NOWHERE:
            return max(self, other)
        return Span(min(self.start, other.start), max(self.end, other.end))


NOWHERE = Span(0, 0)


class Source:
    r"""The text of a note. ``numbers`` gives its rows their lines, if those are not 1, 2, ...

    >>> source = Source("ab\ncd")
    >>> source.line(4), source.column(4), source.row_text(4)
    (2, 2, 'cd')
    """

    def __init__(self, text: str, numbers: Sequence[int] = ()) -> None:
        self.text = text
        self.starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._numbers = numbers

    def row(self, offset: int) -> int:
        """The number of line breaks before an offset."""
        return bisect_right(self.starts, offset) - 1

    def row_end(self, row: int) -> int:
        return self.starts[row + 1] - 1 if row + 1 < len(self.starts) else len(self.text)

    def line(self, offset: int) -> int:
        row = self.row(offset)
        return self._numbers[row] if self._numbers else row + 1

    def column(self, offset: int) -> int:
        return offset - self.starts[self.row(offset)] + 1

    def row_text(self, offset: int) -> str:
        row = self.row(offset)
        return self.text[self.starts[row] : self.row_end(row)]

    def quote(self, span: Span) -> str:
        """A span's text on one line, without alignment marks, and cut short if it is long."""
        text = " ".join(self.text[span.start : min(span.end, span.start + 400)].split())
        text = re.sub(r"\s*(?<!\\)&\s*", " ", text) if r"\begin" not in text else text
        text = text.removesuffix(".")
        return text if len(text) <= 80 else text[:77] + "..."
