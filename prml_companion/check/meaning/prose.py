"""Follow the sentences between displays, with the inline formulas that stand in them."""

import math
import re
from dataclasses import replace

from ..diagnostics import Span, limits
from ..documents.words import pattern
from ..syntax import Statement
from ..syntax.tree import Node
from .assumptions import add_premise
from .inline import read_inline
from .leads import Lead
from .remarks import JOINS, Formula, record_conventions, record_properties, subjects_of
from .scope import Grade, Premise, Scope, now

Piece = str | Formula
_FORMULA = "\ue000"  # stands for each inline formula
_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bw\.r\.t)(?<!\bs\.t)[.!?](?=\s|\Z)|[。！？]"
)
_MARKUP = re.compile(
    r"\]\([^)\s]*\)|\\(?:label|(?:eq|c|C)?ref|cite\w*)\{[^{}]*\}|\\[A-Za-z]+|[*_\[\]{}~]"
)
_REMEMBERED = 400  # characters before a formula that can lead up to it


class Passage:
    """The prose and inline formulas since the last display. Words count only if ``heeded``."""

    def __init__(self, heeded: bool) -> None:
        self._heeded = heeded
        self._pieces: list[str] = []
        self._formulas: list[Formula] = []
        self._values: list[Premise] = []
        self._recent = ""
        self._sentence_began = now()

    def add_words(self, text: str, scope: Scope) -> None:
        """Words such as "in general" end the special cases of the sentences before theirs."""
        if not self._heeded:
            return
        text = re.sub(r"\s+", " ", _MARKUP.sub(" ", text.replace(_FORMULA, " ")))
        for count, sentence in enumerate(_SENTENCE_END.split(text)):
            self._sentence_began = now() if count else self._sentence_began
            if pattern("in general").search(sentence):
                scope.cases_ended = self._sentence_began
        self._pieces.append(text)
        self._recent = (self._recent + text)[-_REMEMBERED:]

    def add_formula(self, statements: list[Statement], span: Span, scope: Scope) -> None:
        if any(statement.relations for statement in statements):
            self._values += read_inline(statements, scope, self.lead() if self._heeded else None)
        if self._heeded:
            self._pieces.append(_FORMULA)
            self._formulas.append((statements, span))
            self._recent = (self._recent + _FORMULA)[-_REMEMBERED:]

    def lead(self) -> Lead:
        *earlier, last = _SENTENCE_END.split(self._recent)
        is_finished = not last.strip()
        sentence = earlier[-1] if is_finished and earlier else last
        varying: list[Node] = []
        for cue in list(pattern("variables").finditer(sentence))[-1:]:
            gaps = sentence[cue.end() :].split(_FORMULA)[:-1]
            for gap, (statements, _) in zip(
                gaps, self._formulas[len(self._formulas) - len(gaps) :], strict=True
            ):
                if not JOINS.fullmatch(gap):
                    break
                varying += subjects_of(statements)
        return Lead(sentence, sentence.rpartition(_FORMULA)[2], is_finished, tuple(varying))

    def special_values(self) -> tuple[Premise, ...]:
        """As in "for N = 1". One that was named in an earlier sentence may be meant no longer."""
        lead = self.lead()
        count = 0 if lead.is_finished else lead.sentence.count(_FORMULA)
        start = self._formulas[-count][1].start if count else math.inf
        values = self._values[-limits.PREMISES :]
        return tuple(
            v if v.origin.start >= start else replace(v, grade=Grade.DOUBTFUL) for v in values
        )

    def record(self, scope: Scope) -> None:
        """Enter in the scope what the passage says of its symbols, and its conventions."""
        formulas = iter(self._formulas)
        earlier: list[Formula] = []
        for sentence in _SENTENCE_END.split("".join(self._pieces)):
            own = [next(formulas) for _ in range(sentence.count(_FORMULA))]
            if own:
                record_properties(sentence.split(_FORMULA), own, scope)
            elif pattern("assuming").search(sentence):  # "Assume that it is symmetric."
                for formula in earlier[-4:]:
                    record_properties(["", sentence], [formula], scope)
            record_conventions(sentence, own or earlier, scope)
            earlier = own


def goes_on(words: str) -> bool:
    """Whether these words, after a display, limit it or explain its symbols."""
    words = words.lstrip(" \n,(")
    return not words[:1].isupper() and any(
        pattern(cue).match(words) for cue in ("condition", "explanation")
    )


def with_afterword(texts: list[list[Piece]], scope: Scope) -> Scope | None:
    """A scope that also has what the first sentence of each of these texts says."""
    if not any(texts):
        return None
    scope = scope.child()
    for pieces in texts:
        passage = Passage(heeded=True)
        for piece in pieces:
            if not isinstance(piece, str):
                passage.add_formula(*piece, scope)
                continue
            words, *later = _SENTENCE_END.split(piece, maxsplit=1)
            passage.add_words(words, scope)
            if later:
                break
        passage.record(scope)
        for value in passage.special_values():
            add_premise(value, scope)
    return scope
