"""Find formulas and macro definitions in running text: what Markdown and TeX have in common."""

import re
from functools import cached_property
from typing import Literal

from ..diagnostics import Problem, Span
from ..diagnostics import messages as say
from .braces import group_ends
from .events import Event, Macros, Math, Prose, Unreadable


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: Environments that only lay rows out.
ALIGNMENTS = _names(
    "equation displaymath dmath dgroup subequations align aligned alignat alignedat xalignat "
    "flalign split gather gathered multline multlined eqnarray IEEEeqnarray array empheq"
)
DEFINERS = _names(
    "newcommand renewcommand providecommand DeclareRobustCommand def gdef edef let "
    "NewDocumentCommand RenewDocumentCommand DeclareMathOperator DeclarePairedDelimiter "
    "newenvironment renewenvironment"
)

_INNER = {"aligned", "alignedat", "split", "gathered", "multlined", "array"}
_OUTER = "|".join(sorted(ALIGNMENTS - _INNER - {"subequations"}))
_ENVIRONMENTS = "|".join([_OUTER, *sorted(_INNER), "[pbBvV]?matrix|cases"])

#: What may start a formula or a definition. The last alternative passes over escapes.
OPENERS = rf"""
    \\begin\s*\{{(?P<environment>(?:{_ENVIRONMENTS})\*?)\}}
  | (?P<delimiter>\$\$|\$|\\\[|\\\()
  | \\(?P<definer>{"|".join(sorted(DEFINERS))})(?![A-Za-z])\*?
  | (?P<own>\\begin\s*\{{[A-Za-z*]+\}}|\\[A-Za-z]+)
  | \\[^A-Za-z\n]
"""
#: No inline formula holds one of these, so a dollar sign before it was stray.
DISPLAY_OPENER = rf"(?<!\\)\\(?:\[|begin\s*\{{(?:{_OUTER})\*?\}})"

_CLOSERS = {"$$": r"\$\$", "$": r"(?<!\\)\$", r"\[": r"\\\]", r"\(": r"\\\)"}
_NAME = r"\\(?:[A-Za-z@]+|.)"
_DEFINED = re.compile(rf"\s*(?:(?P<bare>{_NAME})|\{{\s*(?P<braced>{_NAME}|[A-Za-z*]+)\s*\}})")
_BEFORE_BODY = re.compile(r"(?:\s|#\d|\[[^][\n]*\])*")
_ALIAS = re.compile(rf"\s*=?\s*(?:{_NAME}|\S)")
_TWO_BODIES = ("Delimiter", "environment", "DocumentCommand")
_TEXT = r"\\(?:text[a-z]*|[mh]box)\s*(?=\{)"
_EDGE = re.compile(r"\\(?:begin|end)\s*\{[A-Za-z*]+\}|\$\$|\\[A-Za-z]+|\\.")
_DISPLAY_CLOSER = DISPLAY_OPENER.replace("begin", "end").replace(r"\[", r"\]")
_ARGUMENT = re.compile(r"[ \t]*\n?[ \t]*(?:\[[^][\n]*\])?(?=\{)")

#: What a macro of the note's own does to a display.
Effect = Literal["opens", "closes", "holds"]


class Scanner:
    """Reads one text from left to right, in linear time, collecting ``events``."""

    def __init__(self, text: str, effects: dict[str, Effect]) -> None:
        self.text, self.effects = text, effects
        self.events: list[Event] = []
        self.prose_start = 0
        self._found: dict[str, tuple[int, re.Match[str] | None]] = {}

    @cached_property
    def group_ends(self) -> dict[int, int]:
        return group_ends(self.text)

    def excerpt(self, start: int, end: int) -> tuple[str, int]:
        """The TeX between two offsets of the text, and where it starts in the note's source."""
        raise NotImplementedError

    def record(self, event: Event | None, start: int, end: int) -> int:
        """Record the prose before ``start`` and an event, and return where to go on."""
        if start > self.prose_start:
            self.events.append(Prose(self.text[self.prose_start : start]))
        self.events += [event] if event else []
        self.prose_start = end
        return end

    def find(self, pattern: str, start: int, limit: int) -> re.Match[str] | None:
        """The next match before ``limit``; remembered, so unclosed openers share one search."""
        searched_from, match = self._found.get(pattern, (len(self.text) + 1, None))
        if start < searched_from or (match and match.start() < start):
            match = re.compile(pattern, re.MULTILINE).search(self.text, start)
            self._found[pattern] = start, match
        return match if match and match.end() <= limit else None

    def closer(self, opener: re.Match[str], limit: int) -> re.Match[str] | None:
        r"""What ends the formula which ``opener`` starts. That may be a macro such as ``\ee``."""
        if opener["delimiter"]:
            return self.closing_delimiter(opener, limit)
        own = [name for name, effect in self.effects.items() if effect == "closes"]
        patterns = [re.escape(name) + "(?![A-Za-z])" * name[-1].isalpha() for name in own[-20:]]
        name = opener["environment"]
        patterns.append(rf"\\end\s*\{{{re.escape(name)}\}}" if name else _DISPLAY_CLOSER)
        found = (self.find(pattern, opener.end(), limit) for pattern in patterns)
        return min(filter(None, found), key=re.Match.start, default=None)

    def closing_delimiter(self, opener: re.Match[str], limit: int) -> re.Match[str] | None:
        pattern, start = _CLOSERS[opener["delimiter"]], opener.end()
        closer = self.find(pattern, start, limit)
        # Text inside a formula may hold formulas of its own.
        while closer and (text := self.find(_TEXT, start, closer.start())):
            start = self.group_ends.get(text.end(), text.end())
            closer = self.find(pattern, start, limit) or closer
        if closer and opener[0] == "$" and self.find(DISPLAY_OPENER, opener.end(), closer.start()):
            return None
        return closer

    def own_command(self, opener: re.Match[str], limit: int) -> int:
        """A use of a macro that stands for a display is that display, macro and all."""
        name, end = opener[0].replace(" ", ""), opener.end()
        effect = self.effects.get(name)
        if effect == "holds":
            while (gap := _ARGUMENT.match(self.text, end)) and gap.end() in self.group_ends:
                end = self.group_ends[gap.end()]
        elif effect == "opens" and (closer := self.closer(opener, limit)):
            end = closer.end()
        elif effect == "opens":
            return self.unreadable(say.NEVER_CLOSED(opener=name), opener)
        else:
            return end
        return self.record(self.math(opener.start(), end, True), opener.start(), end)

    def math(self, start: int, end: int, display: bool, opener: str = "") -> Math:
        return Math(*self.excerpt(start, end), display, opener)

    def formula(self, opener: re.Match[str], closer: re.Match[str] | None) -> int:
        """Record a formula, or that it has no end, and return where to go on."""
        if closer is None:
            return self.unreadable(say.NEVER_CLOSED(opener=opener[0]), opener)
        start, end = opener.end(), closer.start()
        if opener["environment"]:
            start, end = opener.start(), closer.end()
        display = not opener[0].endswith("(") and opener[0] != "$"
        return self.record(self.math(start, end, display, opener[0]), opener.start(), closer.end())

    def unreadable(self, problem: Problem, opener: re.Match[str]) -> int:
        """Record a fault at ``opener`` and return where to go on."""
        start = self.excerpt(*opener.span())[1]
        event = Unreadable(problem.at(Span(start, start + len(opener[0]))))
        return self.record(event, *opener.span())

    def definition(self, opener: re.Match[str]) -> int:
        """Record a macro definition and return where to go on."""
        definer = opener["definer"]
        name = _DEFINED.match(self.text, opener.end())
        if name is None:  # the command is only being talked about
            return opener.end()
        end, bodies = name.end(), []
        for _ in range(2 if definer.endswith(_TWO_BODIES) else 1):
            if definer != "let" and (gap := _BEFORE_BODY.match(self.text, end)):
                end = gap.end()
            start = end
            if end in self.group_ends:
                end = self.group_ends[end]
            elif self.text.startswith("{", end):
                return self.unreadable(say.UNBALANCED_DEFINITION(definer=definer), opener)
            elif alias := _ALIAS.match(self.text, end):
                end = alias.end()
            bodies.append(self.text[start:end])
        self.note_effects(definer, name["bare"] or name["braced"], bodies)
        until = self.lapses(definer, opener.start())
        return self.record(Macros(*self.excerpt(opener.start(), end), until), opener.start(), end)

    def lapses(self, definer: str, at: int) -> int | None:
        """The offset at which a definition lapses, if it does."""
        return None

    def note_effects(self, definer: str, name: str, bodies: list[str]) -> None:
        is_environment = definer.endswith("environment")
        names = [rf"\begin{{{name}}}", rf"\end{{{name}}}"] if is_environment else [name]
        for own, body in zip(names, bodies[-len(names) :], strict=True):
            if effect := self.effect_of(body):
                self.effects[own] = effect

    def effect_of(self, body: str) -> Effect | None:
        effects: list[Effect] = []
        for edge in _EDGE.findall(body):
            if edge in self.effects:
                effects.append(self.effects[edge])
            elif re.fullmatch(DISPLAY_OPENER, edge) or (edge == "$$" and not effects):
                effects.append("opens")
            elif re.fullmatch(_DISPLAY_CLOSER, edge) or edge == "$$":
                effects.append("closes")
        if not effects and re.search(r"\$\s*\\displaystyle.*#\d", body):
            return "holds"
        balance = effects.count("opens") - effects.count("closes")
        return "opens" if balance > 0 else "closes" if balance else "holds" if effects else None
