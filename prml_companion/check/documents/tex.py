"""Read a LaTeX file."""

import re
from bisect import bisect_right
from dataclasses import replace
from functools import cached_property

from ..diagnostics import Source
from ..diagnostics import messages as say
from .events import Event, Heading, Math, Prose
from .scanner import OPENERS, Scanner

_SECTIONS = ["part", "chapter", "section", "subsection", "subsubsection"]
_VERBATIM = r"[vV]erbatim\*?|lstlisting|minted|comment|alltt"
_HIDES_THE_REST = re.compile(rf"\\begin\{{(?:{_VERBATIM})\}}|\\iffalse")
_IGNORED = re.compile(
    r"""(?P<comment>%[^\n]*)
      | \\begin\{(?P<verbatim>VERBATIM)\}
            .*?(?:\\end\{(?P=verbatim)\}|(?P<unclosed>\Z))
      | \\(?:verb\*?|Verb|lstinline(?:\[[^]\n]*\])?|mintinline(?:\[[^]\n]*\])?\{\w*\})
            (?:\{[^{}\n]*\}|(?P<quote>[^A-Za-z\s{\[])[^\n]*?(?:(?P=quote)|$))
      | \\(?:url|href|path|nolinkurl)\{[^{}\n]*\}
      | ^[ ]*\\iffalse\b.*?(?:\\(?:fi|else)\b|(?P<undecided>\Z))
      | ^[ ]*\\end\{document\}.*
      | (?P<escape>\\.)""".replace("VERBATIM", _VERBATIM),
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_OPENER = re.compile(
    rf"""\\(?P<section>{"|".join(_SECTIONS)})\*?\s*(?=[\[{{]) | {OPENERS}""",
    re.VERBOSE,
)
_GROUP_EDGE = re.compile(
    r"(?P<open>\{|\\begin\s*\{[^{}]*\}|\\begingroup\b)|(?P<close>\}|\\end\s*\{[^{}]*\}|\\endgroup\b)|\\."
)


def _blank_ignored(match: re.Match[str]) -> str:
    """Of a block that has no end the opener stays, so that it can be reported."""
    unclosed = match["unclosed"] is not None or match["undecided"] is not None
    opener = _HIDES_THE_REST.search(match[0]) if unclosed else None
    kept = opener.end() if opener else 0
    return match["escape"] or match[0][:kept] + re.sub(r"[^\n]", " ", match[0][kept:])


class _TexScanner(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(_IGNORED.sub(_blank_ignored, text), {})
        self.with_comments = text

    def excerpt(self, start: int, end: int) -> tuple[str, int]:
        return self.with_comments[start:end], start

    def math(self, start: int, end: int, display: bool, opener: str = "") -> Math:
        return replace(super().math(start, end, display, opener), is_group=True)

    def read(self) -> list[Event]:
        position, size = 0, len(self.text)
        self.events.append(Prose("\n\n"))
        while opener := _OPENER.search(self.text, position):
            position = opener.end()
            if opener["section"]:
                self.record(Heading(_SECTIONS.index(opener["section"]) + 1), *opener.span())
            elif opener["definer"]:
                position = self.definition(opener)
            elif _HIDES_THE_REST.fullmatch(name := opener[0].replace(" ", "")):
                position = self.unreadable(say.NEVER_CLOSED(opener=name), opener)
            elif opener["environment"] or opener["delimiter"] or opener["own"]:
                barrier = self.find(r"\\(?:chapter|(?:sub)*section)\b", position, size)
                limit = barrier.start() if barrier else size
                if opener["own"]:
                    position = self.own_command(opener, limit)
                else:
                    position = self.formula(opener, self.closer(opener, limit))
        self.record(Prose("\n\n"), size, size)
        return self.events

    def lapses(self, definer: str, at: int) -> int | None:
        starts, ends = self.groups
        return None if definer == "gdef" else ends[bisect_right(starts, at) - 1]

    @cached_property
    def groups(self) -> tuple[list[int], list[int | None]]:
        """Offsets, and for each the end of the innermost group that is open from there on."""
        starts, innermost, opened = [0], [-1], [-1]
        closed: dict[int, int] = {}
        for edge in _GROUP_EDGE.finditer(self.text):
            # A macro may hold half of an environment, so braces come first.
            while edge[0] == "}" and len(opened) > 1 and self.text[opened[-1]] != "{":
                opened.pop()
            if edge["open"]:
                opened.append(edge.start())
            elif (
                edge["close"]
                and len(opened) > 1
                and (edge[0] == "}" or self.text[opened[-1]] != "{")
            ):
                closed[opened.pop()] = edge.end()
            starts.append(edge.end())
            innermost.append(opened[-1])
        return starts, [closed.get(group) for group in innermost]


def read_tex(source: Source) -> list[Event]:
    r"""The events of a LaTeX file. ``\input`` and ``\include`` are not followed."""
    return _TexScanner(source.text).read()
