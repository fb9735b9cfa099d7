"""Judge the steps of one chain: in general first, and then as the note narrows them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import islice

from ..diagnostics import NOWHERE, Code, Problem
from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.chains import Chain, read_chain
from ..meaning.claims import Claim
from ..meaning.dependence import mentioned, names_in, reach
from ..meaning.names import UnknownName
from ..meaning.readings import Reading, narrower
from ..meaning.scope import Grade, Scope
from ..syntax import Statement
from ..syntax.tree import Node
from .claims import judge_claim
from .edits import Edit, Repair, is_evidence
from .evidence import verdict_on
from .guessing import Guesser, Search
from .outcomes import USAGES, Outcome
from .repairs import mendings
from .setting import Setting
from .trials import Trials

#: What reading the undeclared names as unknowns may get past.
_GUESSABLE = (
    Code.UNDECLARED,
    Code.FREE_INDEX,
    Code.UNSUPPORTED,
    Code.SYNTAX,
    Code.AMBIGUOUS,
    Code.UNSTATED,
    Code.EMPTY,
    Code.LIMIT,
)
_EDITS = (150, 50)  # of the right side, and of the left
#: What a declaration or a condition after the display may mend.
_MENDABLE = (Code.UNDECLARED, Code.FREE_INDEX, Code.DOMAIN, Code.DIVERGES, Code.EMPTY)


class Steps:
    def __init__(self, statement: Statement, scope: Scope, setting: Setting) -> None:
        self.statement, self.scope, self.setting = statement, scope, setting
        self._trials = Trials(setting.seed)
        self._chains: dict[object, Chain] = {}
        self.guessed: set[int] = set()  # the steps with undeclared names that did not hold

    @cached_property
    def general(self) -> Chain:
        return read_chain(self.statement, Reading(self.scope), self.setting.lead.varying)

    @cached_property
    def _with_afterword(self) -> Steps | None:
        scope = self.setting.afterword(self.scope)
        return (
            Steps(self.statement, scope, replace(self.setting, afterword=lambda _: None))
            if scope
            else None
        )

    @cached_property
    def guesser(self) -> Guesser:
        return Guesser(self.statement, self.scope, self.setting)

    def judge(self, at: int, strict: bool = False) -> Outcome:
        """Relation ``at`` as a claim. With ``strict``, only marked premises count."""
        outcome = self._as_declared(at, strict or self.setting.strict)
        is_casual = self.setting.is_casual and not self.setting.strict and not strict
        if is_casual and outcome.fails and not self._has_evidence(at, outcome):
            return outcome.doubted(say.DOES_NOT_FOLLOW())
        is_open = outcome.code in _GUESSABLE or (is_casual and outcome.code == Code.DOMAIN)
        if outcome.status != "unchecked" or not is_open or strict:
            return outcome
        found = self.guesser.search(at)
        if isinstance(found, Search):
            self.guessed.add(at)
            found = verdict_on(self.guesser, at, found)
        return replace(found, is_inferred=True) if found else outcome

    def holds(self, at: int) -> bool:
        """As ``judge`` would say, but with no search for the reason why not."""
        outcome = self._as_declared(at, self.setting.strict)
        found = self.guesser.search(at) if outcome.code in _GUESSABLE else outcome
        return isinstance(found, Outcome) and found.holds

    def _has_evidence(self, at: int, failure: Outcome) -> bool:
        """In a note that declares little, even a declared step may rest on something unsaid."""
        sides = self._terms(at)
        is_arithmetic = len(sides) == 2 and not names_in(*sides)
        return is_arithmetic or bool(self.repair(at, self._failed_in(at, failure)))

    def _failed_in(self, at: int, failure: Outcome) -> Reading | None:
        least = Grade.MARKED if self.setting.strict else Grade.STATED
        return self._reading(at, least) if failure.is_narrow else None

    def _as_declared(self, at: int, strict: bool) -> Outcome:
        outcome = judge_claim(self.general, at, self._trials, strict)
        if outcome.fails and not strict:
            outcome = self._in_other_usage(at) or outcome
        if outcome.holds and (outcome.guesses or not self._has_calculus(at)):
            return outcome
        reading = self._reading(at, Grade.MARKED if strict else Grade.STATED)
        if reading and (not outcome.holds or any(premise.solves for premise in reading.premises)):
            outcome = _narrowed(outcome, self._under(reading, at))
        if not strict and (outcome.fails or outcome.code in _MENDABLE) and self._with_afterword:
            return self._with_afterword._as_declared(at, strict)
        return (
            self._with_doubts(outcome, reading, at)
            if outcome.fails and not strict
            else self._explained(outcome, at)
        )

    def repair(
        self, at: int, reading: Reading | None = None, wanted: Callable[[Edit], bool] = is_evidence
    ) -> Repair | None:
        """One small edit that makes a step true: if possible, one that mends the next too."""
        try:
            chain = read_chain(
                self.statement, reading or Reading(self.scope), self.setting.lead.varying
            )
        except Problem:
            return None

        def holds(step: int, side: int, node: Node) -> bool:
            return judge_claim(chain.with_side(at + side, node), step, self._trials, True).holds

        def reread(side: int, node: Node) -> Claim:
            return chain.with_side(at + side, node).claim(at)

        step, has_next = self.statement.part(at, at + 1), at + 2 < len(chain.sides)
        for side, most in zip((1, 0), _EDITS, strict=True):
            tried = mendings(step, side, reread, self._trials, self.setting.source, most, wanted)
            confirmed = (mended for mended in tried if holds(at, side, mended.node))
            if found := list(islice(confirmed, 3 if has_next and side else 1)):
                best = (m for m in found if found[1:] and holds(at + 1, side, m.node))
                return next(best, found[0]).edit.repair
        return None

    def with_repair(self, at: int, outcome: Outcome) -> Outcome:
        """A failed equation, with its repair in the reading that it failed in."""
        is_equation = self.statement.signs[at] in ("=", r"\propto")
        if not (outcome.fails and is_equation and self.setting.repairs) or at in self.guessed:
            return outcome
        return replace(
            outcome, repair=self.repair(at, self._failed_in(at, outcome), lambda _: True)
        )

    def _terms(self, at: int) -> list[terms.Term]:
        return [side for side in self.general.sides[at : at + 2] if isinstance(side, terms.Term)]

    def _letters(self, at: int) -> frozenset[str]:
        return self.statement.sides[at].letters | self.statement.sides[at + 1].letters

    def _reading(self, at: int, least: Grade) -> Reading | None:
        model = self.general.model
        used = mentioned(model, *self._terms(at)) | set(filter(model.is_whole, model.draws))
        return narrower(used, self._letters(at), self.scope, self.setting.passing, least)

    def _has_calculus(self, at: int) -> bool:
        """A substitution changes what a derivative or a mean is, and not only where it is taken."""
        return any(
            isinstance(term, terms.Derivative | terms.Expectation)
            for term in reach(*self._terms(at))
        )

    def _in_other_usage(self, at: int) -> Outcome | None:
        for usage in sorted(self.general.model.usages):
            scope = self.scope.child()
            scope.usage = usage
            outcome = self._under(Reading(scope, remarks=(USAGES[usage](),)), at)
            if outcome.holds:
                return replace(outcome, is_narrow=False)
        return None

    def _under(self, reading: Reading, at: int) -> Outcome:
        setting, label = self.setting, (tuple(p.origin for p in reading.premises), reading.remarks)
        try:
            if label not in self._chains:
                self._chains[label] = read_chain(self.statement, reading, setting.lead.varying)
        except Problem as problem:
            return Outcome.of(problem)
        outcome = judge_claim(self._chains[label], at, self._trials, setting.strict)
        origins = (premise.origin for premise in reading.premises if premise.origin != NOWHERE)
        quoted = (
            say.ON_LINE(text=setting.source.quote(span), line=setting.line(span))
            for span in origins
        )
        return replace(
            outcome, guesses=(*quoted, *reading.remarks, *outcome.guesses), is_narrow=True
        )

    def _with_doubts(self, outcome: Outcome, tried: Reading | None, at: int) -> Outcome:
        """A failure is not the author's if it may come from something that was not understood."""
        setting, letters = self.setting, self._letters(at)
        for problem, needed in filter(None, map(self.scope.unread.get, sorted(letters))):
            if needed <= letters:
                return outcome.doubted(
                    say.MAY_REST_ON_UNREAD(line=setting.line(problem.span), problem=problem)
                )
        reading = self._reading(at, Grade.DOUBTFUL) if setting.doubts else None
        doubtful = [p for p in reading.premises if p.grade == Grade.DOUBTFUL] if reading else []
        if reading and doubtful and self._under(reading, at).holds:
            return outcome.doubted(say.MAY_REST_ON(line=setting.line(doubtful[-1].origin)))
        if setting.lead.denies or (
            outcome.code == Code.DIVERGES and setting.lead.says("if it exists")
        ):
            return outcome.doubted(say.NOT_ASSERTED())
        remarks = (
            r
            for name in sorted(self.general.model.origins)
            for r in self.scope.remarks.get(name) or ()
        )
        unknown = next((remark for remark in remarks if remark.property == "unknown"), None)
        if unknown and outcome.code != Code.SHAPE and not self.repair(at, tried):
            return outcome.doubted(say.MAY_REST_ON_WORDS(line=setting.line(unknown.origin)))
        return outcome

    def _explained(self, outcome: Outcome, at: int) -> Outcome:
        """Point to a declaration that was not understood."""
        for side in self.general.sides[at : at + 2] if outcome.status == "unchecked" else ():
            if isinstance(side, UnknownName) and (
                unread := self.scope.unread.get(side.name.letter)
            ):
                line = self.setting.line(unread[0].span)
                return outcome.noting(say.WAS_NOT_UNDERSTOOD(line=line, problem=unread[0]))
        return outcome


def _narrowed(general: Outcome, narrow: Outcome) -> Outcome:
    if general.holds:
        return narrow.doubted(say.TWO_DEPENDENCES()) if narrow.fails else general
    is_no_better = general.status == "unchecked" or general.code == Code.SHAPE
    return general if narrow.status == "unchecked" and is_no_better else narrow
