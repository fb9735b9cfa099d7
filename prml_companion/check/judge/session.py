"""Walk through a note: keep its sections and macros, and take each formula through the stages."""

import copy
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ..diagnostics import Problem, Source, Span, limits
from ..diagnostics import messages as say
from ..documents import Document, Enter, Event, Heading, Leave, Macros, Math, Prose, Unreadable
from ..meaning.inline import read_inline
from ..meaning.prose import Lead, Passage
from ..meaning.scope import Builtins, Premise, Scope
from ..numerics.densities import DENSITIES
from ..numerics.functions import FUNCTIONS
from ..syntax import Relation, read_statements
from ..tex import MacroTable, Row, lex, rows_of
from ..tex.spelling import only_relations
from ..tex.vocabulary import IMPLICATIONS, RELATIONS, SYNONYMS
from .displays import Thread, judge_display
from .outcomes import Finding, Outcome
from .steps import Setting

_BOX = 100  # the level of an exercise or the like, below every heading
_FIRST_SIGN = re.compile(
    r"(?:\s|&|\\begin\{[\w*]+\}|\\label\{[^{}]*\}|\\q?quad|\\[,; ])*(\\[A-Za-z]+|.)"
)


def findings(document: Document, seed: int, strict: bool = False) -> Iterator[Finding]:
    """What is found about each displayed relation of a note, in order."""
    session = Session(document.source, seed, strict)
    displays = [event for event in document.events if isinstance(event, Math) and event.display]
    following = {id(display): after for display, after in zip(displays, displays[1:], strict=False)}
    for event in document.events:
        yield from session.feed(event, following.get(id(event)))


class Session:
    """The state of reading one note."""

    def __init__(self, source: Source, seed: int = 0, strict: bool = False) -> None:
        self._setting = Setting(source, seed, strict)
        self._macros = MacroTable()
        self._sections = [(0, Scope(Builtins(FUNCTIONS, DENSITIES)))]
        self._passage = Passage()
        self._passing: tuple[Premise, ...] = ()
        self._thread = Thread()

    def fork(self) -> "Session":
        """A copy that can be fed a display without changing this one, until this one is fed."""
        other = copy.copy(self)
        other._macros, other._thread = self._macros.copy(), replace(self._thread)
        other._sections = [(0, self._scope.child())]
        return other

    @property
    def _scope(self) -> Scope:
        return self._sections[-1][1]

    def feed(self, event: Event, following: Math | None = None) -> list[Finding]:
        """``following`` is the next display, which may go on from this one."""
        match event:
            case Prose(text):
                self._passage.add_words(text)
            case Heading() | Enter() | Leave():
                self._end_passage()
                self._move(event)
            case Unreadable(problem):
                return [_unread(problem.span, problem, problem.span.start)]
            case Macros(tex, start, until):
                try:
                    self._macros.expand(lex(tex, start), until)
                except Problem as problem:
                    return [_unread(Span(start, start + len(tex)), problem, start)]
            case Math(display=False):
                self._inline(event)
            case Math():
                return self._display(event, following)
        return []

    def _move(self, event: Heading | Enter | Leave) -> None:
        if isinstance(event, Leave):
            while len(self._sections) > 1 and self._sections.pop()[0] != _BOX:
                pass
            return
        level = event.level if isinstance(event, Heading) else _BOX
        while level <= self._sections[-1][0] < _BOX:
            self._sections.pop()
        self._sections.append((level, self._scope.child()))

    def _end_passage(self) -> Setting:
        lead = Lead() if self._setting.strict else self._passage.lead()
        setting = replace(self._setting, lead=lead, passing=self._passage.still_open(self._passing))
        if not setting.strict:
            self._passage.record(self._scope)
        self._passage, self._passing = Passage(), ()
        return setting

    def _rows(self, math: Math) -> list[Row]:
        until = math.span.end if math.is_group else None
        return rows_of(self._macros.expand(lex(math.tex, math.start), until))

    def _inline(self, math: Math) -> None:
        """Inline math claims nothing, so what cannot be read in it is no fault."""
        statements = []
        with suppress(Problem, RecursionError):
            statements = read_statements(self._rows(math))
            lead = None if self._setting.strict else self._passage.lead
            self._passing = (*self._passing, *read_inline(statements, self._scope, lead))[
                -limits.PREMISES :
            ]
        self._passage.add_formula(statements, math.span)

    def _display(self, math: Math, following: Math | None) -> list[Finding]:
        setting = self._end_passage()
        sign = _FIRST_SIGN.match(following.tex) if following else None
        leads_on = bool(
            sign
            and SYNONYMS.get(sign[1], sign[1]) in IMPLICATIONS
            and sign[1] not in (r"\therefore", "∴")
        )
        try:
            rows = self._rows(math)
            found = judge_display(
                read_statements(rows), rows, self._scope, setting, self._thread, leads_on
            )
        except (Problem, RecursionError) as error:
            problem = error if isinstance(error, Problem) else say.TOO_DEEP(limit=limits.NESTING)
            signs = [
                t.span
                for t in only_relations(lex(math.tex, math.start), problem)
                if t.text in RELATIONS
            ]
            return [_unread(span, problem, math.start) for span in signs or [math.span]]
        return [finding._replace(display=math.start) for finding in found]


def _unread(span: Span, problem: Problem, display: int) -> Finding:
    return Finding(Relation("", span), span, Outcome.of(problem), display)
