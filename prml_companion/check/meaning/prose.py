"""Read the sentences around formulas: what leads up to one, and what they say of its symbols."""

import math
import re
from dataclasses import dataclass, replace

from ..diagnostics import Span
from ..documents.words import PROPERTIES, Cue, pattern
from ..syntax import Statement, tree
from ..syntax.tree import Name, Node
from . import names
from .declarations import drawn_under
from .scope import Grade, Law, PartOf, Premise, Remark, Scope

_FORMULA = "\ue000"  # stands for each inline formula
_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bw\.r\.t)(?<!\bs\.t)[.!?](?=\s|\Z)|[。！？]"
)
_MARKUP = re.compile(
    r"\]\([^)\s]*\)|\\(?:label|(?:eq|c|C)?ref|cite\w*)\{[^{}]*\}|\\[A-Za-z]+|[*_\[\]{}~]"
)
_JOINS = re.compile(r"[\s,、]*(?:and|と)?[\s,]*")
_QUALIFIES_NEXT = re.compile(
    r"(?:\s+(?!(?:and|or|with|of|in|on|for|if|is|are|so|then|that|as)\b)[\w-]+){0,3}\s*|[^\x00-\x7f、。]{0,4}\s*"
)
_BREAKS_CLAUSE = re.compile(
    r"[;:]|\b(?:of|for|by|from|than|if|when|but|into|on|at|its|their)\b|\bto\b(?! be)"
)
_REMEMBERED = 600  # characters before a formula that can lead up to it


@dataclass(frozen=True)
class Lead:
    """The sentence that leads up to a formula, or else the one before it.

    Attributes:
        sentence: Its words, with a mark for each formula.
        tail: The words after its last formula.
        is_finished: Whether it ended before the formula.
        varying: The symbols that it names as those that vary.
        is_explanation: Whether the formula stands after a "where" inside a display instead.
    """

    sentence: str = ""
    tail: str = ""
    is_finished: bool = True
    varying: tuple[Node, ...] = ()
    is_explanation: bool = False

    def says(self, cue: Cue) -> bool:
        return bool(pattern(cue).search(self.sentence))

    def ends_with(self, *cues: Cue, within: int = _REMEMBERED) -> bool:
        """Whether one of these is in the tail, with no word such as "hence" after it."""
        ends = [found.end() for cue in cues for found in pattern(cue).finditer(self.tail)]
        rest = self.tail[max(ends) :] if ends else ""
        return (
            bool(ends)
            and len(rest.strip(" ,:")) <= within
            and not pattern("conclusion").search(rest)
        )

    @property
    def has_words(self) -> bool:
        return any(map(str.isalpha, self.tail))

    @property
    def introduces(self) -> bool:
        """Whether a formula here is being assumed, going by the whole sentence."""
        whole = replace(self, tail=self.sentence)
        return not self.is_finished and whole.ends_with("explanation", "condition", "assuming")

    @property
    def declares(self) -> bool:
        """Whether it is assumed from here on, as after "let", and not just for one case."""
        return self.introduces and not self.says("condition")


class Passage:
    """The prose and the inline formulas since the last display."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._formulas: list[tuple[list[Statement], Span]] = []
        self._recent = ""

    def add_words(self, text: str) -> None:
        text = re.sub(r"\s+", " ", _MARKUP.sub(" ", text.replace(_FORMULA, " ")))
        self._pieces.append(text)
        self._recent = (self._recent + text)[-_REMEMBERED:]

    def add_formula(self, statements: list[Statement], span: Span) -> None:
        self._pieces.append(_FORMULA)
        self._formulas.append((statements, span))
        self._recent += _FORMULA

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
                if not _JOINS.fullmatch(gap):
                    break
                varying += _subjects(statements)
        return Lead(sentence, sentence.rpartition(_FORMULA)[2], is_finished, tuple(varying))

    def still_open(self, cases: tuple[Premise, ...]) -> tuple[Premise, ...]:
        """Special cases that were named in an earlier sentence may not be meant any longer."""
        lead = self.lead()
        count = 0 if lead.is_finished else lead.sentence.count(_FORMULA)
        start = self._formulas[-count][1].start if count else math.inf
        return tuple(
            case if case.origin.start >= start else replace(case, grade=Grade.DOUBTFUL)
            for case in cases
        )

    def record(self, scope: Scope) -> None:
        """Enter in the scope what the passage says of its symbols, and its conventions."""
        formulas = iter(self._formulas)
        earlier: list[tuple[list[Statement], Span]] = []
        for sentence in _SENTENCE_END.split("".join(self._pieces)):
            own = [next(formulas) for _ in range(sentence.count(_FORMULA))]
            if own:
                _record_properties(sentence, own, scope)
            elif earlier and pattern("assuming").search(sentence):  # "Assume that it is symmetric."
                for formula in earlier[-4:]:
                    _record_properties(_FORMULA + sentence, [formula], scope)
            _record_conventions(sentence, own or earlier, scope)
            earlier = own


def _subjects(statements: list[Statement]) -> list[Name]:
    """The names that a formula declares, or merely mentions."""
    return [
        name for statement in statements for name in names.listed_names(statement.sides[0]) if name
    ]


def _is_a_size(statements: list[Statement]) -> bool:
    factors = tree.factors_of(statements[0].sides[0]) if statements else ()
    return any(factor.operator == r"\times" for factor in factors)


def _record_properties(
    sentence: str, formulas: list[tuple[list[Statement], Span]], scope: Scope
) -> None:
    """An adjective speaks of the formula that it stands before, or else of the one before it."""
    gaps = [""]
    for gap, formula in zip(sentence.split(_FORMULA), [*formulas, None], strict=True):
        gaps[-1] += gap
        gaps += [""] * bool(formula and not _is_a_size(formula[0]))
    formulas = [formula for formula in formulas if not _is_a_size(formula[0])]
    for at, (statements, span) in enumerate(formulas):
        if _is_unknown_assumption(gaps[at], gaps[at + 1]):
            _record(Remark("unknown", tuple(_subjects(statements)), span), scope)
    for property in (p for p in PROPERTIES if p != "unknown" and pattern(p).search(sentence)):
        for at, gap in enumerate(gaps):
            found = pattern(property).search(gap)
            before = gap[: found.start()] if found else ""
            if not found or pattern("negation").search(" ".join(before.split()[-4:])):
                continue
            if at < len(formulas) and _QUALIFIES_NEXT.fullmatch(gap[found.end() :]):
                first, last = at, at + 1
                while (
                    last < len(formulas)
                    and _JOINS.fullmatch(gaps[last])
                    and gap.rstrip().endswith("s")
                ):
                    last += 1
            elif at and len(before.split()) < 9 and not _BREAKS_CLAUSE.search(before):
                first, last = at - 1, at
                while (
                    first
                    and _JOINS.fullmatch(gaps[first])
                    and not re.match(r"\s*(is|be an?|an?)\b", gap)
                ):
                    first -= 1
            else:
                continue
            subjects = tuple(
                name for statements, _ in formulas[first:last] for name in _subjects(statements)
            )
            _record(Remark(property, subjects, formulas[first][1].to(formulas[last - 1][1])), scope)


def _is_unknown_assumption(before: str, after: str) -> bool:
    """As in "if X is stochastic" or "let A be nilpotent", but not "let y be the output"."""
    said = pattern("unknown").match(after := after.lstrip())
    if not said or pattern("harmless").fullmatch(said[0].split()[-1]):
        return False
    is_known = any(
        pattern(p).search(after) for p in PROPERTIES if p not in ("unknown", "invertible")
    )
    is_adjective = len(said[0].split()) == 2 or bool(
        re.match(r" (?:matri|vector)", after[said.end() :])
    )
    return not is_known and (is_adjective or bool(pattern("hypothesis").search(before)))


def owner(name: Name, scope: Scope) -> str | None:
    """The key or stem of the drawn symbol that a name in the prose refers to."""
    for spelling in (name, *names.in_other_fonts(name)):
        own = drawn_under(spelling, scope) or names.first_stem(spelling)[0]
        if scope.draw_of(own):
            return own
    return None


def _record(remark: Remark, scope: Scope) -> None:
    for own in filter(None, (owner(name, scope) for name in remark.subjects)):
        others = (
            other for other in scope.remarks.get(own) or () if other.property != remark.property
        )
        scope.remarks[own] = (*others, remark)
        if (
            remark.property == "random"
            and not scope.is_random(own)
            and scope.kind_of(own) != "size"
        ):
            scope.laws[own] = Law(None)


def _record_conventions(
    sentence: str, formulas: list[tuple[list[Statement], Span]], scope: Scope
) -> None:
    if pattern("bits").search(sentence) or pattern("decimal logarithm").search(sentence):
        scope.log_base = 2 if pattern("bits").search(sentence) else 10
    order = (
        -1 if pattern("falling").search(sentence) else int(bool(pattern("rising").search(sentence)))
    )
    for statements, span in formulas if order else ():
        for name in (
            n for s in statements for side in s.sides for n in side.walk() if isinstance(n, Name)
        ):
            stem = names.first_stem(name)[0]
            family = scope.families.get(stem)
            if (
                family
                and isinstance(family.meaning, PartOf)
                and family.meaning.part == "eigenvalue"
            ):
                scope.families[stem] = replace(family, order=order)
                scope.cite(stem, span)
