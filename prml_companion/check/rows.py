"""Split a display into its rows, for the checker and for the pages that show them."""

import re
from dataclasses import dataclass, field
from typing import Literal

from prml_companion.check.braces import blank_comments, group_ends

Mark = Literal["", "exempt", "refute"]

#: Environments that only lay rows out.
ALIGNMENTS = [
    "equation",
    "displaymath",
    "dmath",
    "subequations",
    "align",
    "aligned",
    "alignat",
    "alignedat",
    "flalign",
    "split",
    "gather",
    "gathered",
    "multline",
    "multlined",
    "eqnarray",
    "IEEEeqnarray",
    "array",
]
_TAKES_COLUMNS = {"alignat", "alignedat", "array", "IEEEeqnarray"}
_RELATION_HAS_A_COLUMN = {"eqnarray", "array", "IEEEeqnarray"}

_PIECE = re.compile(
    r"""(?P<edge>\\(?:begin|end))\s*\{(?P<environment>[A-Za-z]+)\*?\}
      | (?P<break>\\\\\*?(?:[ ]*\[\s*-?[\d.]+\s*(?:[a-z]{2}|\\[a-z]+)\s*\])?
                 |\\(?:newline|cr)(?![A-Za-z]))
      | \\(?P<annotation>tag|label|intertext|shortintertext)\*?\s*(?=\{)
      | \\tag\s*(?P<digit>\d)
      | (?P<silent>\\(?:nonumber|notag|displaybreak|qedhere)(?![A-Za-z]))
      | (?P<space>\s+|\\q?quad(?![A-Za-z])|\\[,;:!\ ])
      | \\[A-Za-z]+ | \\. | [^\\{}&\s]+ | .""",
    re.VERBOSE | re.DOTALL,
)
_POSITION = re.compile(r"\s*\[[tbc]\]")
_COLUMNS = re.compile(r"\s*(?=\{)")
_MARK = re.compile(r"%\s*check:\s*(exempt|refute)\b:?(.*)")
_RELATION = r"(?:[=<>]|:=|\\(?:leq?|geq?|propto|equiv|approx)(?![A-Za-z]))"
_CARRIES_ON = re.compile(rf"(?:\s|\\q?quad|\\[,;:! ]|\{{\}})*(?:{_RELATION}|[-+]|\\times|\\cdot\b)")
_ANOTHER_COLUMN = re.compile(rf"&\s*{_RELATION}")
_WORDS = re.compile(r"\s*\(?\\(?:text|mbox)")


@dataclass(frozen=True)
class Row:
    r"""One row of a display.

    Attributes:
        tex: Its source, with newlines and ``&`` but without comments, labels, tags or reason.
        line: The number of newlines in the display before the row starts.
        reason: The TeX after ``&&``.
        tags: The contents of ``\tag``, split at commas.
        mark: What a ``% check:`` comment asks for.
        mark_reason: The rest of that comment.
    """

    tex: str
    line: int
    reason: str = ""
    tags: tuple[str, ...] = ()
    mark: Mark = ""
    mark_reason: str = ""


@dataclass
class _Draft:
    """A row while it is being collected."""

    pieces: list[str] = field(default_factory=list)
    ampersands: list[int] = field(default_factory=list)  # indices of the top-level ones
    tags: list[str] = field(default_factory=list)
    first_line: int = 0
    last_line: int = 0
    has_text: bool = False
    relation_has_a_column: bool = False
    mark: tuple[Mark, str] | None = None

    def add(self, piece: str, line: int) -> None:
        if not self.pieces:
            if not piece.strip():
                return
            self.first_line = line
        self.pieces.append(piece)

    def split_reason(self) -> tuple[str, str]:
        """Tell ``&& reason`` from an empty column, after which the mathematics goes on."""
        pairs = zip(self.ampersands, self.ampersands[1:], strict=False)
        doubled = [(a, b) for a, b in pairs if not "".join(self.pieces[a + 1 : b]).strip()]
        for first, second in doubled[:3]:
            before, after = "".join(self.pieces[:first]), "".join(self.pieces[second + 1 :])
            leads = not before.replace("&", "").strip()
            if leads and self.relation_has_a_column:
                continue
            goes_on = leads or _CARRIES_ON.match(after) or _ANOTHER_COLUMN.search(after)
            if _WORDS.match(after) or not goes_on:
                return before, after.strip().strip("&").strip()
        return "".join(self.pieces), ""

    def finish(self, default_mark: tuple[Mark, str]) -> Row:
        tex, reason = self.split_reason()
        return Row(
            tex.rstrip(), self.first_line, reason, tuple(self.tags), *(self.mark or default_mark)
        )


class _Splitter:
    def __init__(self, source: str) -> None:
        self.source = source
        self.tex = blank_comments(source)
        self.group_ends = group_ends(self.tex)
        self.drafts = [_Draft()]
        self.unwrapped: list[str] = []
        self.depth = 0  # of groups and of environments that are kept
        self.closing_braces: set[int] = set()
        self.just_unwrapped = False
        self.line = 0
        self.default_mark: tuple[Mark, str] = ("", "")

    def rows(self) -> list[Row]:
        position = 0
        while match := _PIECE.match(self.tex, position):
            end = self.take(match)
            self.line += self.tex.count("\n", position, end)
            position = end
        if not self.drafts[-1].has_text:
            leftover = self.drafts.pop()
            if self.drafts:
                self.drafts[-1].tags += leftover.tags
                self.drafts[-1].mark = self.drafts[-1].mark or leftover.mark
        return [draft.finish(self.default_mark) for draft in self.drafts]

    def take(self, match: re.Match[str]) -> int:
        """Deal with one piece and return where the next one starts."""
        draft, (start, end) = self.drafts[-1], match.span()
        if match["space"]:
            self.read_marks(start, end)
            if match[0].isspace() or not self.just_unwrapped:
                draft.add(match[0], self.line)
            return end
        if match["break"] and not self.depth:
            self.new_row()
            return end
        if match["annotation"] and end in self.group_ends:
            end = self.group_ends[end]
            if match["annotation"] == "tag":
                tags = self.tex[match.end() + 1 : end - 1].split(",")
                draft.tags += [tag.strip() for tag in tags if tag.strip()]
        elif match["digit"]:
            draft.tags.append(match["digit"])
        elif self.is_layout(match):
            end = self.unwrap(match)
        elif not match["silent"]:
            self.keep(match)
            return end
        self.drafts[-1].add("\n" * self.tex.count("\n", start, end) or " ", self.line)
        return end

    def is_layout(self, match: re.Match[str]) -> bool:
        if self.depth or match["environment"] not in ALIGNMENTS:
            return False
        if match["edge"] == r"\end":
            return self.unwrapped[-1:] == [match["environment"]]
        return self.just_unwrapped or not self.drafts[-1].has_text

    def unwrap(self, match: re.Match[str]) -> int:
        end = match.end()
        if match["edge"] == r"\end":
            self.unwrapped.pop()
            self.just_unwrapped = True
            return end
        self.new_row()
        self.unwrapped.append(match["environment"])
        if position := _POSITION.match(self.tex, end):
            end = position.end()
        if match["environment"] in _TAKES_COLUMNS and (columns := _COLUMNS.match(self.tex, end)):
            end = self.group_ends.get(columns.end(), end)
        return end

    def keep(self, match: re.Match[str]) -> None:
        draft = self.drafts[-1]
        if match[0] == "&" and not self.depth:
            draft.ampersands.append(len(draft.pieces))
        elif draft.has_text or not (self.just_unwrapped and match[0] in ".,;"):
            draft.has_text = True
        if match.start() in self.group_ends:
            self.closing_braces.add(self.group_ends[match.start()] - 1)
            self.depth += 1
        elif match["edge"] == r"\begin":
            self.depth += 1
        elif match["edge"] or match.start() in self.closing_braces:
            self.depth = max(self.depth - 1, 0)
        if self.unwrapped and self.unwrapped[-1] in _RELATION_HAS_A_COLUMN:
            draft.relation_has_a_column = True
        self.just_unwrapped &= match[0] in ".,;"
        draft.add(match[0], self.line)

    def new_row(self) -> None:
        draft = self.drafts[-1]
        if draft.has_text:
            draft.last_line = self.line
            self.drafts.append(_Draft())
        else:
            self.drafts[-1] = _Draft(tags=draft.tags, mark=draft.mark)

    def read_marks(self, start: int, end: int) -> None:
        """Comments are white space in ``self.tex``; the source still has their words."""
        for line, text in enumerate(self.source[start:end].split("\n"), self.line):
            if not (comment := _MARK.search(text)):
                continue
            mark: tuple[Mark, str] = (
                "exempt" if comment[1] == "exempt" else "refute",
                comment[2].strip(),
            )
            current = self.drafts[-1]
            if current.has_text:
                current.mark = mark
            elif len(self.drafts) == 1:
                self.default_mark = mark
            elif self.drafts[-2].last_line == line:
                self.drafts[-2].mark = mark
            else:
                current.mark = mark


def split_rows(tex: str) -> list[Row]:
    r"""Unwrap a display's alignment environments and split it at each top-level ``\\``.

    A comment ``% check: exempt REASON`` or ``% check: refute`` marks the row on its source
    line. Before the first row it marks every row; alone between rows, the next one.

    >>> rows = split_rows(r"\begin{align} a &= b && \text{why} \\ &= c \tag{2.1} \end{align}")
    >>> [(row.tex, row.reason, row.tags) for row in rows]
    [('a &= b', '\\text{why}', ()), ('&= c', '', ('2.1',))]
    """
    return _Splitter(tex).rows()
