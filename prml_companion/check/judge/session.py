"""Walk through a note: keep its sections and macros, and take each formula through the stages."""

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import takewhile

from ..diagnostics import Problem, Source, Span, limits
from ..diagnostics import messages as say
from ..documents import Document, Enter, Event, Heading, Leave, Macros, Math, Prose, Unreadable
from ..meaning.inference import Nearby
from ..meaning.leads import Lead
from ..meaning.prose import Passage, Piece, goes_on, with_afterword
from ..meaning.remarks import JOINS
from ..meaning.scope import Builtins, Scope
from ..numerics.densities import DENSITIES
from ..numerics.functions import ENTRYWISE, FUNCTIONS
from ..syntax import Relation, Statement, read_statements
from ..tex import MacroTable, Row, lex, rows_of, spelled
from ..tex.spelling import only_relations
from ..tex.text import texts_in
from ..tex.tokens import Tokens
from ..tex.vocabulary import IMPLICATIONS, RELATIONS, SYNONYMS
from .displays import Thread, continued, judge_display
from .outcomes import Finding, Outcome
from .setting import Setting
from .surroundings import Surroundings

_BOX = 100  # the level of an exercise or the like, below every heading
_INFERRED = 4  # what a claim with undeclared names adds to a count; one without takes 1 off
_CASUAL = 5  # the count from which a note is taken to declare little
LOOK_AHEAD = 24  # events
_FIRST_SIGN = re.compile(
    r"(?:\s|&|\\begin\{[\w*]+\}|\\label\{[^{}]*\}|\\q?quad|\\[,; ])*(\\[A-Za-z]+|.)"
)


def findings(
    document: Document, seed: int, strict: bool = False, macros: MacroTable | None = None
) -> Iterator[Finding]:
    """What is found about each displayed relation of a note, in order."""
    session, events = Session(document.source, seed, strict, macros=macros), document.events
    for at, event in enumerate(events):
        yield from session.feed(event, events[at + 1 : at + LOOK_AHEAD])


class Session:
    """The state of reading one note."""

    def __init__(
        self,
        source: Source,
        seed: int = 0,
        strict: bool = False,
        repairs: bool = True,
        macros: MacroTable | None = None,
    ) -> None:
        self._setting = Setting(source, seed, strict, repairs=repairs)
        self._surroundings = Surroundings()
        self._macros = macros.copy() if macros else MacroTable()
        self._sections = [(0, Scope(Builtins(FUNCTIONS, DENSITIES, ENTRYWISE)))]
        self._passage = Passage(heeded=not strict)
        self._thread = Thread()
        self._casualness = 0
        self._last_lead, self._was_listed = Lead(), False

    def fork(self) -> Session:
        """A copy that can be fed a display without changing this one, until this one is fed."""
        other = copy.copy(self)
        other._macros, other._thread = self._macros.copy(), replace(self._thread)
        other._surroundings = self._surroundings.copy()
        other._sections = [(0, self._scope.child())]
        return other

    @property
    def _scope(self) -> Scope:
        return self._sections[-1][1]

    def feed(self, event: Event, ahead: Sequence[Event] = ()) -> list[Finding]:
        """``ahead`` are the next few events, which may go on from a display."""
        match event:
            case Prose(text):
                self._passage.add_words(text, self._scope)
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
                statements = self._inline(event)
                self._surroundings.add(event, statements)
                self._passage.add_formula(statements, event.span, self._scope)
            case Math():
                return self._display(event, ahead)
        return []

    def _move(self, event: Heading | Enter | Leave) -> None:
        if isinstance(event, Leave):
            while len(self._sections) > 1 and self._sections.pop()[0] != _BOX:
                pass
            return
        level = event.level if isinstance(event, Heading) else _BOX
        if isinstance(event, Heading):
            self._surroundings.start_section()
        while level <= self._sections[-1][0] < _BOX:
            self._sections.pop()
        self._sections.append((level, self._scope.child()))

    def _end_passage(self) -> Setting:
        passage, self._passage = self._passage, Passage(heeded=not self._setting.strict)
        passage.record(self._scope)
        return replace(self._setting, lead=passage.lead(), passing=passage.special_values())

    def _rows(self, math: Math, macros: MacroTable | None = None) -> list[Row]:
        until = math.span.end if math.is_group else None
        return rows_of((macros or self._macros).expand(lex(math.tex, math.start), until))

    def _inline(self, math: Math, macros: MacroTable | None = None) -> list[Statement]:
        """Inline math claims nothing, so what cannot be read in it is no fault."""
        with suppress(Problem, RecursionError):
            return read_statements(self._rows(math, macros))
        return []

    def _display(self, math: Math, ahead: Sequence[Event]) -> list[Finding]:
        setting = self._end_passage()
        rest = list(
            takewhile(
                lambda e: isinstance(e, Prose) or (isinstance(e, Math) and not e.display), ahead
            )
        )
        following = ahead[len(rest)] if len(rest) < len(ahead) else None
        self._thread.leads_on = isinstance(following, Math) and _starts_with_an_arrow(following)
        is_listed = math.opener == "$"  # as the items of a list of assumptions are
        lead = self._shared_lead(setting.lead, is_listed)
        words_after = rest[0].text[:100] if rest and isinstance(rest[0], Prose) else ""
        try:
            rows = self._rows(math)
            afterword = partial(self._with_afterword, rows, rest if goes_on(words_after) else [])
            setting = replace(setting, lead=replace(lead, rest=words_after), afterword=afterword)
            statements = [
                replace(s, trailing=s.trailing or is_listed) for s in read_statements(rows)
            ]
            statements = continued(statements, self._thread)
            written = self._surroundings.add(math, statements)
            nearby = cache(partial(self._nearby, ahead))
            setting = replace(setting, nearby=nearby, is_casual=self._casualness >= _CASUAL)
            found = judge_display(statements, rows, self._scope, setting, self._thread)
            tried = (
                f.outcome for f in found if f.outcome.status in ("holds", "fails", "unchecked")
            )
            self._casualness += sum(_INFERRED if outcome.is_inferred else -1 for outcome in tried)
            written.failed.update(finding.side for finding in found if finding.outcome.fails)
            written.identities.update(f.side for f in found if f.outcome.is_identity)
        except (Problem, RecursionError) as error:
            problem = error if isinstance(error, Problem) else say.TOO_DEEP(limit=limits.NESTING)
            signs = [
                t.span
                for t in only_relations(lex(math.tex, math.start), problem)
                if t.text in RELATIONS
            ]
            return [_unread(span, problem, math.start) for span in signs or [math.span]]
        return [finding._replace(display=math.start) for finding in found]

    def _nearby(self, ahead: Sequence[Event]) -> Nearby:
        return self._surroundings.nearby(ahead, partial(self._inline, macros=self._macros.copy()))

    def _shared_lead(self, lead: Lead, is_listed: bool) -> Lead:
        """The items of a list, displays joined by "and", and a run of updates share their words."""
        if lead.has_words:
            is_shared = bool(JOINS.fullmatch(lead.sentence))
        else:
            is_shared = (is_listed and self._was_listed) or (
                not lead.sentence.strip() and self._last_lead.says("update")
            )
        self._last_lead, self._was_listed = self._last_lead if is_shared else lead, is_listed
        return self._last_lead

    def _with_afterword(self, rows: list[Row], rest: list[Event], scope: Scope) -> Scope | None:
        """The rest of the display's sentence, and the words of its reasons without their claims."""
        sentence: list[Piece] = []
        for event in rest:
            if isinstance(event, Math):
                sentence.append((self._inline(event), event.span))
            elif isinstance(event, Prose):
                sentence.append(event.text)
        reasons: list[list[Piece]] = []
        for parts in (
            parts for row in rows for parts in texts_in([*row.tokens, *row.reason_tokens])
        ):
            reasons.append(
                [
                    (_mentions(part), part[0].span) if is_math else spelled(part)
                    for is_math, part in parts
                ]
            )
        return with_afterword([sentence, *reasons], scope)


def _mentions(tokens: Tokens) -> list[Statement]:
    return [statement for statement in read_statements([Row(tokens)]) if not statement.relations]


def _starts_with_an_arrow(math: Math) -> bool:
    sign = _FIRST_SIGN.match(math.tex)
    return bool(
        sign
        and SYNONYMS.get(sign[1], sign[1]) in IMPLICATIONS
        and sign[1] not in (r"\therefore", "∴")
    )


def _unread(span: Span, problem: Problem, display: int) -> Finding:
    return Finding(Relation("", span), span, Outcome.of(problem), display)
