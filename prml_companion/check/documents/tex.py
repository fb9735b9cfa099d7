"""Read a LaTeX file."""

import re

from prml_companion.check.documents.events import Event, Heading
from prml_companion.check.documents.scanner import OPENERS, Scanner

_SECTIONS = ["part", "chapter", "section", "subsection", "subsubsection"]
_IGNORED = re.compile(
    r"""(?P<comment>%[^\n]*)
      | \\begin\{(?P<verbatim>[vV]erbatim\*?|lstlisting|minted|comment|alltt)\}
            .*?(?:\\end\{(?P=verbatim)\}|\Z)
      | \\(?:verb\*?|lstinline)(?P<quote>[^A-Za-z\s{\[])[^\n]*?(?:(?P=quote)|$)
      | \\(?:url|href)\{[^{}\n]*\}
      | ^[ ]*\\iffalse\b.*?(?:\\(?:fi|else)\b|\Z)
      | ^[ ]*\\end\{document\}.*
      | (?P<escape>\\.)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_OPENER = re.compile(
    rf"\\(?P<section>{'|'.join(_SECTIONS)})\*?\s*(?=[\[{{]) | {OPENERS}", re.VERBOSE
)
_SHORTHAND = re.compile(
    r"\\(?:def|(?:re)?newcommand)\s*\{?(\\[A-Za-z]+)\}?\s*\{\s*(\\(?:begin|end)\{\w+\*?\})\s*\}"
)


def _blank_ignored(match: re.Match[str]) -> str:
    return match["escape"] or re.sub(r"[^\n]", " ", match[0])


def _expand_shorthands(text: str) -> str:
    r"""Spell out macros such as ``\be`` for ``\begin{equation}``, which would hide a display."""
    shorthands = {name: edge for name, edge in _SHORTHAND.findall(text) if len(edge) < 30}
    if not shorthands:
        return text
    text = _SHORTHAND.sub(lambda match: "\n" * match[0].count("\n"), text)
    return re.sub(r"\\(?:[A-Za-z]+|.)", lambda match: shorthands.get(match[0], match[0]), text)


class _TexScanner(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(_IGNORED.sub(_blank_ignored, text))
        self.with_comments = text

    def source(self, start: int, end: int) -> str:
        return self.with_comments[start:end]

    def read(self) -> list[Event]:
        position, size = 0, len(self.text)
        while opener := _OPENER.search(self.text, position):
            position = opener.end()
            if opener["section"]:
                self.events.append(Heading(_SECTIONS.index(opener["section"]) + 1))
            elif opener["definer"]:
                position = self.definition(opener)
            elif opener["environment"] or opener["delimiter"]:
                barrier = self.find(r"\\(?:chapter|(?:sub)*section)\b", position, size)
                position = self.formula(
                    opener, self.closer(opener, barrier.start() if barrier else size)
                )
        return self.events


def read_tex(text: str) -> list[Event]:
    r"""The events of a LaTeX file. ``\input`` and ``\include`` are not followed."""
    return _TexScanner(_expand_shorthands(text)).read()
