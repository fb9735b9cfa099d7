"""Judge one displayed statement: what it defines, what it assumes, and what it claims."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..diagnostics import Code, Problem
from ..diagnostics import messages as say
from ..meaning.assumptions import assume, declare
from ..meaning.definitions import define, defined_ends
from ..meaning.intent import Intent, intent_of
from ..meaning.scope import Grade, Scope
from ..syntax import Statement, tree
from ..tex.rows import Mark
from .outcomes import Outcome
from .steps import Setting, Steps

DEFINED = Outcome("defined", Code.DEFINITION, say.DEFINES())
PREMISE = Outcome("assumed", Code.PREMISE, say.IS_PREMISE())
CONDITION = Outcome("assumed", Code.CONDITION, say.IS_CONDITION())
_UPDATE = Outcome("assumed", Code.UPDATE, say.IS_UPDATE())
_DECLARED = {
    Code.DECLARATION: Outcome("defined", Code.DECLARATION, say.DECLARES()),
    Code.DISTRIBUTION: Outcome("assumed", Code.DISTRIBUTION, say.IS_DISTRIBUTION()),
    Code.CONDITION: CONDITION,
}
_SKIPPED = Outcome("exempt", Code.EXEMPT, "")
#: What leaves a relation open to being a premise rather than a claim.
_NOT_AN_IDENTITY = (Code.UNSTATED, Code.EMPTY)


@dataclass(frozen=True)
class Judge:
    """``marks`` holds those of the display's rows. Definitions and premises go to ``scope``."""

    scope: Scope
    setting: Setting
    marks: Mapping[int, Mark]

    def mark(self, statement: Statement, at: int) -> Mark:
        return self.marks.get(statement.relations[at].row, "")

    def introduced(self, statement: Statement) -> dict[int, Outcome]:
        """Record what a statement defines or declares, and give those relations their outcomes."""
        count = len(statement.relations)
        is_marked = any(self.mark(statement, at) in ("exempt", "refute") for at in range(count))
        try:
            if found := defined_ends(statement, self.scope, only_explicit=is_marked):
                return dict.fromkeys(found, DEFINED)
            if not is_marked and (code := declare(statement, self.scope, displayed=True)):
                return dict.fromkeys(range(count), _DECLARED[code])
        except Problem as problem:
            return dict.fromkeys(range(count), Outcome.of(problem))
        return {}

    def outcomes(
        self,
        statement: Statement,
        known: dict[int, Outcome],
        local: Scope,
        intent: Intent | None = None,
        is_first: bool = True,
    ) -> list[Outcome]:
        """One for each relation. Claims are tried in ``local``, which has the side conditions.

        ``intent`` overrides what the note's words would make of a relation that is no identity.
        """
        start, stop = (
            int(0 in known),
            len(statement.relations) - (len(statement.relations) - 1 in known),
        )
        steps = Steps(statement.part(start, max(start, stop)), local, self.setting)
        found = [
            known.get(start + at) or self._outcome(steps, at, intent, is_first)
            for at in range(stop - start)
        ]
        notes = [steps.odd_one_out(found, at) for at in range(len(found))]
        judged = {
            start + at: own.noting(note) if note else own
            for at, (own, note) in enumerate(zip(found, notes, strict=True))
        }
        return [(known | judged)[at] for at in range(len(statement.relations))]

    def _outcome(self, steps: Steps, at: int, intent: Intent | None, is_first: bool) -> Outcome:
        statement = steps.statement
        mark, step = self.mark(statement, at), statement.part(at, at + 1)
        if mark == "exempt":
            return _SKIPPED
        if step.signs == (r"\leftarrow",) and isinstance(step.sides[0], tree.Name):
            return _UPDATE
        outcome = steps.judge(at, strict=mark == "refute")
        is_open = outcome.fails or outcome.code in _NOT_AN_IDENTITY
        if (
            outcome.holds
            or mark == "refute"
            or not (is_open or mark == "assume" or intent == Intent.PREMISE)
        ):
            return outcome
        is_last = at == len(statement.relations) - 1
        if mark == "assume" or (
            step.relations[0].is_demanded and isinstance(step.sides[1], tree.Number)
        ):
            return self._assumed(step, steps, outcome, Grade.MARKED)
        if intent == Intent.PREMISE and (is_last or "=" not in statement.signs):
            return self._assumed(step, steps, outcome, Grade.MARKED)
        if intent or self.setting.strict:
            return outcome
        return self._as_intended(
            intent_of(steps.general, at, self.setting.lead, is_first), steps, at, outcome
        )

    def _as_intended(self, intent: Intent, steps: Steps, at: int, outcome: Outcome) -> Outcome:
        step = steps.statement.part(at, at + 1)
        if intent in (Intent.PREMISE, Intent.STATIONARY):
            return self._assumed(step, steps, outcome, Grade.STATED, intent == Intent.STATIONARY)
        if intent in (Intent.CLAIM, Intent.UPDATE):
            return _UPDATE if intent == Intent.UPDATE else outcome
        if intent != Intent.PERHAPS_LONE and steps.repair(at):
            return outcome  # one edit from a true line is a slip
        if intent in (Intent.PERHAPS_PREMISE, Intent.PERHAPS_LONE):
            assumed = self._assumed(step, steps, outcome, Grade.DOUBTFUL)
            return (
                outcome
                if assumed != PREMISE or not outcome.fails
                else outcome.doubted(say.PERHAPS_PREMISE())
            )
        if not define(step.sides[0], step.sides[1], self.scope, explicit=False, again=True):
            return outcome
        if intent == Intent.REDEFINITION:
            return Outcome("defined", Code.REDEFINITION, say.REDEFINES())
        return outcome.doubted(say.PERHAPS_REDEFINITION())

    def _assumed(
        self,
        step: Statement,
        steps: Steps,
        outcome: Outcome,
        grade: Grade,
        is_stationary: bool = False,
    ) -> Outcome:
        is_example = isinstance(step.sides[1], tree.Matrix)  # which may fix the sizes too
        if outcome.code == Code.SHAPE and not is_example:
            return outcome
        try:
            assume(step, self.scope, grade, is_stationary, steps.scope)
        except Problem as problem:
            return Outcome.of(problem)
        return PREMISE
