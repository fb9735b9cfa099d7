"""Read a LaTeX file."""

import re
from bisect import bisect_right
from dataclasses import replace
from functools import cached_property
from typing import Literal

from ..diagnostics import Source
from ..diagnostics import messages as say
from .events import Event, Heading, Math, Prose
from .scanner import DISPLAY_OPENER, OPENERS, Scanner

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
    rf"""\\(?P<section>{"|".join(_SECTIONS)})\*?\s*(?=[\[{{]) | {OPENERS}
       | (?P<own>\\begin\s*\{{[A-Za-z*]+\}}|\\[A-Za-z]+)""",
    re.VERBOSE,
)
_EDGE = re.compile(r"\\(?:begin|end)\s*\{[A-Za-z*]+\}|\$\$|\\[A-Za-z]+|\\.")
_DISPLAY_CLOSER = DISPLAY_OPENER.replace("begin", "end").replace(r"\[", r"\]")
_GROUP_EDGE = re.compile(
    r"(?P<open>\{|\\begin\s*\{[^{}]*\}|\\begingroup\b)|(?P<close>\}|\\end\s*\{[^{}]*\}|\\endgroup\b)|\\."
)
_ARGUMENT = re.compile(r"[ \t]*\n?[ \t]*(?:\[[^][\n]*\])?(?=\{)")

#: What a macro of the note's own does to a display.
_Effect = Literal["opens", "closes", "holds"]


def _blank_ignored(match: re.Match[str]) -> str:
    """Of a block that has no end the opener stays, so that it can be reported."""
    unclosed = match["unclosed"] is not None or match["undecided"] is not None
    opener = _HIDES_THE_REST.search(match[0]) if unclosed else None
    kept = opener.end() if opener else 0
    return match["escape"] or match[0][:kept] + re.sub(r"[^\n]", " ", match[0][kept:])


class _TexScanner(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(_IGNORED.sub(_blank_ignored, text))
        self.with_comments = text
        self.effects: dict[str, _Effect] = {}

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
            elif opener["environment"] or opener["delimiter"] or opener["own"]:
                barrier = self.find(r"\\(?:chapter|(?:sub)*section)\b", position, size)
                limit = barrier.start() if barrier else size
                if opener["own"]:
                    position = self.own_command(opener, limit)
                else:
                    position = self.formula(opener, self.closer(opener, limit))
        self.record(Prose("\n\n"), size, size)
        return self.events

    def closer(self, opener: re.Match[str], limit: int) -> re.Match[str] | None:
        r"""A display may also be ended by a macro such as ``\ee``."""
        usual = None if opener["own"] else super().closer(opener, limit)
        if not opener["own"] and not opener["environment"]:
            return usual
        own = [name for name, effect in self.effects.items() if effect == "closes"]
        patterns = [re.escape(name) + "(?![A-Za-z])" * name[-1].isalpha() for name in own[-20:]]
        patterns += [_DISPLAY_CLOSER] if opener["own"] else []
        found = [usual, *(self.find(pattern, opener.end(), limit) for pattern in patterns)]
        return min(filter(None, found), key=re.Match.start, default=None)

    def own_command(self, opener: re.Match[str], limit: int) -> int:
        """A use of a macro that stands for a display is that display, macro and all."""
        name, end = opener[0].replace(" ", ""), opener.end()
        effect = self.effects.get(name)
        if effect == "holds":
            while (gap := _ARGUMENT.match(self.text, end)) and gap.end() in self.group_ends:
                end = self.group_ends[gap.end()]
        elif effect == "opens" and (closer := self.closer(opener, limit)):
            end = closer.end()
        elif effect == "opens" or _HIDES_THE_REST.fullmatch(name):
            return self.unreadable(say.NEVER_CLOSED(opener=name), opener)
        else:
            return end
        return self.record(self.math(opener.start(), end, True), opener.start(), end)

    def defined(self, definer: str, name: str, bodies: list[str], at: int) -> int | None:
        is_environment = definer.endswith("environment")
        names = [rf"\begin{{{name}}}", rf"\end{{{name}}}"] if is_environment else [name]
        for own, body in zip(names, bodies, strict=False):
            if effect := self.effect_of(body):
                self.effects[own] = effect
        starts, ends = self.groups
        return None if definer == "gdef" else ends[bisect_right(starts, at) - 1]

    def effect_of(self, body: str) -> _Effect | None:
        effects: list[_Effect] = []
        for edge in _EDGE.findall(body):
            if edge in self.effects:
                effects.append(self.effects[edge])
            elif re.fullmatch(DISPLAY_OPENER, edge) or (edge == "$$" and not effects):
                effects.append("opens")
            elif re.fullmatch(_DISPLAY_CLOSER, edge) or edge == "$$":
                effects.append("closes")
        balance = effects.count("opens") - effects.count("closes")
        return "opens" if balance > 0 else "closes" if balance else "holds" if effects else None

    @cached_property
    def groups(self) -> tuple[list[int], list[int | None]]:
        """Offsets, and for each the end of the innermost group that is open from there on."""
        starts, innermost, opened = [0], [-1], [-1]
        closed: dict[int, int] = {}
        for edge in _GROUP_EDGE.finditer(self.text):
            if edge["open"]:
                opened.append(edge.start())
            elif edge["close"] and len(opened) > 1:
                closed[opened.pop()] = edge.end()
            starts.append(edge.end())
            innermost.append(opened[-1])
        return starts, [closed.get(group) for group in innermost]


def read_tex(source: Source) -> list[Event]:
    r"""The events of a LaTeX file. ``\input`` and ``\include`` are not followed."""
    return _TexScanner(source.text).read()
