"""Find formulas and macro definitions in running text: what Markdown and TeX have in common."""

import re
from bisect import bisect_left
from functools import cached_property

from prml_companion.check.braces import group_ends
from prml_companion.check.documents.events import Event, Macros, Math, Unreadable
from prml_companion.check.rows import ALIGNMENTS
from prml_companion.check.vocabulary import DEFINERS

_ENVIRONMENTS = "|".join([*(a for a in ALIGNMENTS if a != "subequations"), "[pbBvV]?matrix|cases"])

#: What may start a formula or a definition. The last alternative passes over escapes.
OPENERS = rf"""
    \\begin\s*\{{(?P<environment>(?:{_ENVIRONMENTS})\*?)\}}
  | (?P<delimiter>\$\$|\$|\\\[|\\\()
  | \\(?P<definer>{"|".join(DEFINERS)}|(?:re)?newenvironment)(?![A-Za-z])\*?
  | \\[^A-Za-z\n]
"""
_CLOSERS = {"$$": r"\$\$", "$": r"(?<!\\)\$", r"\[": r"\\\]", r"\(": r"\\\)"}
_NAME = r"\\(?:[A-Za-z@]+|.)"
_DEFINED = re.compile(rf"\s*(?:{_NAME}|\{{\s*(?:{_NAME}|[A-Za-z*]+)\s*\}})")
_BEFORE_BODY = re.compile(r"(?:\s|#\d|\[[^][\n]*\])*")
_ALIAS = re.compile(rf"\s*=?\s*(?:{_NAME}|\S)")
_BODIES = {"DeclarePairedDelimiter": 2, "newenvironment": 2, "renewenvironment": 2}


class Scanner:
    """Reads one text from left to right, in linear time, collecting ``events``."""

    def __init__(self, text: str, first_line: int = 1) -> None:
        self.text = text
        self.first_line = first_line
        self.events: list[Event] = []
        self.newlines = [match.start() for match in re.finditer("\n", text)]
        self._found: dict[str, tuple[int, re.Match[str] | None]] = {}

    @cached_property
    def _group_ends(self) -> dict[int, int]:
        return group_ends(self.text)

    def row_of(self, offset: int) -> int:
        """The number of newlines before an offset."""
        return bisect_left(self.newlines, offset)

    def line_of(self, offset: int) -> int:
        """The line of the file at an offset."""
        return self.first_line + self.row_of(offset)

    def source(self, start: int, end: int) -> str:
        """The TeX between two offsets."""
        raise NotImplementedError

    def find(self, pattern: str, start: int, limit: int) -> re.Match[str] | None:
        """The next match before ``limit``; remembered, so unclosed openers share one search."""
        searched_from, match = self._found.get(pattern, (len(self.text) + 1, None))
        if start < searched_from or (match and match.start() < start):
            match = re.compile(pattern, re.MULTILINE).search(self.text, start)
            self._found[pattern] = start, match
        return match if match and match.end() <= limit else None

    def closer(self, opener: re.Match[str], limit: int) -> re.Match[str] | None:
        """The delimiter that ends the formula which ``opener`` starts."""
        if name := opener["environment"]:
            return self.find(rf"\\end\s*\{{{re.escape(name)}\}}", opener.end(), limit)
        return self.find(_CLOSERS[opener["delimiter"]], opener.end(), limit)

    def formula(self, opener: re.Match[str], closer: re.Match[str] | None) -> int:
        """Record a formula, or that it has no end, and return where to go on."""
        if closer is None:
            return self.unreadable(f"{opener[0]} is never closed", opener)
        start, end = opener.end(), closer.start()
        if opener["environment"]:
            start, end = opener.start(), closer.end()
        display = not opener[0].endswith("(") and opener[0] != "$"
        self.events.append(Math(self.source(start, end), self.line_of(start), display))
        return closer.end()

    def unreadable(self, message: str, opener: re.Match[str]) -> int:
        """Record a fault at ``opener`` and return where to go on."""
        self.events.append(Unreadable(message, self.line_of(opener.start())))
        return opener.end()

    def definition(self, opener: re.Match[str]) -> int:
        """Record a macro definition and return where to go on."""
        definer = opener["definer"]
        name = _DEFINED.match(self.text, opener.end())
        if name is None:  # the command is only being talked about
            return opener.end()
        end = name.end()
        for _ in range(_BODIES.get(definer, 1)):
            if definer != "let" and (gap := _BEFORE_BODY.match(self.text, end)):
                end = gap.end()
            if end in self._group_ends:
                end = self._group_ends[end]
            elif self.text.startswith("{", end):
                return self.unreadable(f"the braces of this \\{definer} are unbalanced", opener)
            elif alias := _ALIAS.match(self.text, end):
                end = alias.end()
        if not definer.endswith("environment"):
            start = opener.start()
            self.events.append(Macros(self.source(start, end), self.line_of(start)))
        return end
