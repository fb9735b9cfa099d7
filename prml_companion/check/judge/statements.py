"""Judge one displayed statement: what it defines, what it assumes, and what it claims."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..diagnostics import Code, Problem
from ..diagnostics import messages as say
from ..diagnostics.problems import UndeclaredError, UnsupportedError
from ..meaning.assumptions import assume, declare, note_unread
from ..meaning.definitions import define, defined_ends, is_update
from ..meaning.inference.intent import intent_among_unknowns
from ..meaning.intent import Intent, equation_in, intent_of
from ..meaning.scope import Grade, Scope
from ..syntax import Relation, Statement, tree
from ..tex.rows import Mark
from .answers import as_answer
from .blame import odd_ones_out
from .laws import judge_law
from .outcomes import Outcome
from .setting import Setting
from .steps import Steps

DEFINED = Outcome("defined", Code.DEFINITION, say.DEFINES())
PREMISE = Outcome("assumed", Code.PREMISE, say.IS_PREMISE())
CONDITION = Outcome("assumed", Code.CONDITION, say.IS_CONDITION())
_UPDATE = Outcome("assumed", Code.UPDATE, say.IS_UPDATE())
_REDEFINED = Outcome("defined", Code.REDEFINITION, say.REDEFINES())
_DECLARED = {
    Code.DECLARATION: Outcome("defined", Code.DECLARATION, say.DECLARES()),
    Code.DISTRIBUTION: Outcome("assumed", Code.DISTRIBUTION, say.IS_DISTRIBUTION()),
    Code.CONDITION: CONDITION,
}
_SKIPPED = Outcome("exempt", Code.EXEMPT, "")
#: Besides a failure, these leave a relation open to being a premise rather than a claim.
_NOT_AN_IDENTITY = (Code.UNSTATED, Code.EMPTY)
_UNLESS_REPAIRED = (Intent.PERHAPS_PREMISE, Intent.PERHAPS_REDEFINITION, Intent.LIKELY_REDEFINITION)


@dataclass(frozen=True)
class Judge:
    """Definitions and premises go to ``scope``.

    Attributes:
        marks: Those of the display's rows.
        intent: What a relation that is no identity is, whatever the words before it say.
        is_first: Whether no equation of the same display has come before.
    """

    scope: Scope
    setting: Setting
    marks: Mapping[int, Mark]
    intent: Intent | None = None
    is_first: bool = True

    def mark(self, relation: Relation) -> Mark:
        return self.marks.get(relation.row, "")

    def introduced(self, statement: Statement) -> dict[int, Outcome]:
        """Record what a statement defines or declares, and give those relations their outcomes."""
        every = range(len(statement.relations))
        is_marked = any(
            self.mark(relation) in ("exempt", "refute") for relation in statement.relations
        )
        try:
            if not is_marked and is_update(statement, self.scope):
                return {0: _UPDATE}
            is_claimed = self.intent == Intent.CLAIM
            solved = (
                None if is_marked else as_answer(statement, self.scope, self.setting, is_claimed)
            )
            if found := defined_ends(statement, self.scope, only_explicit=is_marked):
                return dict.fromkeys(found, solved or DEFINED)
            if not is_marked and (code := declare(statement, self.scope, displayed=True)):
                return dict.fromkeys(every, _DECLARED[code])
        except Problem as problem:
            return dict.fromkeys(every, Outcome.of(problem))
        return {}

    def outcomes(
        self, statement: Statement, known: dict[int, Outcome], local: Scope
    ) -> list[Outcome]:
        """One for each relation. Claims are tried in ``local``, which has the side conditions."""
        count = len(statement.relations)
        start, stop = int(0 in known), count - (count - 1 in known)
        steps = Steps(statement.part(start, max(start, stop)), local, self.setting)
        found = [known.get(start + at) or self._outcome(steps, at) for at in range(stop - start)]
        judged = dict(known)
        for at, (outcome, note) in enumerate(zip(found, odd_ones_out(steps, found), strict=True)):
            if self.mark(steps.statement.relations[at]) != "refute":
                outcome = steps.with_repair(at, outcome)
            judged[start + at] = outcome.noting(note) if note else outcome
        return [judged[at] for at in range(count)]

    def _outcome(self, steps: Steps, at: int) -> Outcome:
        statement, relation = steps.statement, steps.statement.relations[at]
        mark = self.mark(relation)
        if mark == "exempt":
            return _SKIPPED
        if mark != "assume" and (of_law := judge_law(statement, steps.scope, self.setting)):
            return of_law
        outcome = steps.judge(at, strict=mark == "refute")
        if outcome.holds or mark == "refute":
            return outcome
        is_demanded = relation.is_demanded and isinstance(statement.sides[at + 1], tree.Number)
        is_equation = at == equation_in(statement) or "=" not in statement.signs
        if mark == "assume" or is_demanded or (self.intent == Intent.PREMISE and is_equation):
            return self._assumed(steps, at, outcome, Grade.MARKED)
        if at in steps.guessed and not self.intent:
            return self._among_unknowns(steps, at, outcome)
        if (
            self.intent
            or self.setting.strict
            or not (outcome.fails or outcome.code in _NOT_AN_IDENTITY)
        ):
            return outcome
        return self._as_intended(
            intent_of(steps.general, at, self.setting.lead, self.is_first), steps, at, outcome
        )

    def _among_unknowns(self, steps: Steps, at: int, outcome: Outcome) -> Outcome:
        """What a relation that holds in no reading of its undeclared names is meant as."""
        sketch = steps.guesser.sketch()
        intent = intent_among_unknowns(sketch, at, self.setting.lead, self.is_first)
        if intent == Intent.DEFINITION and not outcome.fails:
            # What is said of a variable with a declared law is true or false, not a definition.
            has_a_law = not sketch.chain.side(at).written.isdisjoint(sketch.chain.model.laws)
            return outcome if has_a_law else DEFINED
        if intent == Intent.UNKNOWN and outcome.fails:
            return outcome.doubted(say.PERHAPS_PREMISE())
        meant = {Intent.PREMISE: PREMISE, Intent.REDEFINITION: _REDEFINED}
        return meant.get(intent, outcome)

    def _as_intended(self, intent: Intent, steps: Steps, at: int, outcome: Outcome) -> Outcome:
        if intent == Intent.CLAIM or (intent in _UNLESS_REPAIRED and steps.repair(at)):
            return outcome
        if intent == Intent.UPDATE:
            return _UPDATE
        if intent in (Intent.PREMISE, Intent.STATIONARY):
            return self._assumed(steps, at, outcome, Grade.STATED, intent == Intent.STATIONARY)
        if intent in (Intent.PERHAPS_PREMISE, Intent.UNKNOWN):
            is_open = self._assumed(steps, at, outcome, Grade.DOUBTFUL) == PREMISE and outcome.fails
            return outcome.doubted(say.PERHAPS_PREMISE()) if is_open else outcome
        left, right = steps.statement.sides[at : at + 2]
        if not define(left, right, self.scope, explicit=False, again=True):
            return outcome
        return (
            outcome.doubted(say.PERHAPS_REDEFINITION())
            if intent == Intent.PERHAPS_REDEFINITION
            else _REDEFINED
        )

    def _assumed(
        self, steps: Steps, at: int, outcome: Outcome, grade: Grade, is_stationary: bool = False
    ) -> Outcome:
        step, lead = steps.statement.part(at, at + 1), self.setting.lead
        is_example = isinstance(step.sides[1], tree.Matrix)  # which may fix the sizes too
        if outcome.code == Code.SHAPE and not is_example:
            return outcome
        try:
            is_case = grade < Grade.MARKED and lead.says("case")
            assume(step, self.scope, grade, is_stationary, is_case, steps.scope)
        except Problem as problem:
            note_unread(step, problem, self.scope)
            is_beyond_us = isinstance(problem, UnsupportedError | UndeclaredError)
            return PREMISE if is_beyond_us else Outcome.of(problem)
        return PREMISE
