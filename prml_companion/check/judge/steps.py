"""Judge the steps of one chain: in general first, and then as the note narrows them."""

from dataclasses import dataclass, replace
from functools import cached_property

from ..diagnostics import NOWHERE, Code, Problem, Source
from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.chains import Chain, read_chain
from ..meaning.claims import Claim
from ..meaning.dependence import definition_of, free, mentioned, reach
from ..meaning.emptiness import generalised
from ..meaning.names import UnknownName
from ..meaning.prose import Lead
from ..meaning.readings import Reading, narrower
from ..meaning.scope import Grade, Premise, Scope
from ..syntax import Statement
from .outcomes import Outcome
from .repairs import Repair, find_repair
from .trials import Trials

_USAGES = {
    "logarithm of a product": say.WHOLE_PRODUCT,
    "other layout": say.OTHER_LAYOUT,
    "proportional logarithm": say.LOOSE_PROPORTION,
}


@dataclass(frozen=True)
class Setting:
    """What the statements of one display share.

    ``passing`` are premises from the prose, such as "for N = 1", that end with the display.
    """

    source: Source
    seed: int
    strict: bool
    lead: Lead = Lead()
    passing: tuple[Premise, ...] = ()


class Steps:
    def __init__(self, statement: Statement, scope: Scope, setting: Setting) -> None:
        self.statement, self.scope, self.setting = statement, scope, setting
        self._trials = Trials(setting.seed)
        self._chains: dict[object, Chain] = {}

    @cached_property
    def general(self) -> Chain:
        return read_chain(self.statement, Reading(self.scope), self.setting.lead.varying)

    def judge(self, at: int, strict: bool = False) -> Outcome:
        """Relation ``at`` as a claim. With ``strict``, only marked premises count."""
        strict |= self.setting.strict
        outcome = self._in(self.general, at)
        if outcome.fails and not strict:
            outcome = self._in_other_usage(at) or outcome
        if outcome.holds and (outcome.guesses or not self._has_calculus(at)):
            return outcome
        reading = self.reading(at, Grade.MARKED if strict else Grade.STATED)
        if reading and (not outcome.holds or any(premise.solves for premise in reading.premises)):
            outcome = self._narrowed(outcome, self._under(reading, at), reading)
        return (
            self._with_doubts(outcome, reading, at)
            if outcome.fails and not strict
            else self._explained(outcome, at)
        )

    def reading(self, at: int, least: Grade) -> Reading | None:
        sides = [side for side in self.general.sides[at : at + 2] if isinstance(side, terms.Term)]
        used = mentioned(self.general.model, *sides) | set(self.general.model.draws)
        letters = self.statement.sides[at].letters | self.statement.sides[at + 1].letters
        return narrower(used, letters, self.scope, self.setting.passing, least)

    def _in_other_usage(self, at: int) -> Outcome | None:
        for usage in sorted(self.general.model.usages):
            scope = self.scope.child()
            scope.usage = usage
            outcome = self._under(Reading(scope, remarks=((_USAGES[usage](), NOWHERE),)), at)
            if outcome.holds:
                return replace(outcome, is_narrow=False)
        return None

    def _has_calculus(self, at: int) -> bool:
        """A substitution changes what a derivative or a mean is, and not only where it is taken."""
        sides = (side for side in self.general.sides[at : at + 2] if isinstance(side, terms.Term))
        return any(isinstance(term, terms.Derivative | terms.Expectation) for term in reach(*sides))

    def _under(self, reading: Reading, at: int) -> Outcome:
        label = tuple(p.origin for p in reading.premises), reading.remarks
        try:
            if label not in self._chains:
                self._chains[label] = read_chain(self.statement, reading, self.setting.lead.varying)
        except Problem as problem:
            return Outcome.of(problem)
        outcome = self._in(self._chains[label], at)
        quoted = [
            say.ON_LINE(
                text=self.setting.source.quote(p.origin),
                line=self.setting.source.line(p.origin.start),
            )
            for p in reading.premises
            if p.origin != NOWHERE
        ]
        return replace(
            outcome,
            guesses=(*quoted, *(words for words, _ in reading.remarks), *outcome.guesses),
            is_narrow=True,
        )

    def _narrowed(self, general: Outcome, narrow: Outcome, reading: Reading) -> Outcome:
        if general.holds:
            return narrow.doubted(say.TWO_DEPENDENCES()) if narrow.fails else general
        if narrow.status == "unchecked" and (
            general.status == "unchecked" or general.code == Code.SHAPE
        ):
            return general
        return narrow

    def _with_doubts(self, outcome: Outcome, tried: Reading | None, at: int) -> Outcome:
        """A failure is not the author's if it may come from something that was not understood."""
        letters = self.statement.sides[at].letters | self.statement.sides[at + 1].letters
        for letter in sorted(letters):
            problem, needed = self.scope.unread.get(letter) or (None, letters)
            if problem and needed <= letters:
                line = self.setting.source.line(problem.span.start)
                return outcome.doubted(say.MAY_REST_ON_UNREAD(line=line, problem=problem))
        reading = self.reading(at, Grade.DOUBTFUL)
        doubtful = [p for p in reading.premises if p.grade == Grade.DOUBTFUL] if reading else []
        if reading and doubtful and self._under(reading, at).holds:
            line = self.setting.source.line(doubtful[-1].origin.start)
            return outcome.doubted(say.MAY_REST_ON(line=line))
        model = self.general.model
        described = (
            r for name in sorted(model.origins) for r in self.scope.remarks.get(name) or ()
        )
        unknown = next((r for r in described if r.property == "unknown"), None)
        if unknown and outcome.code != Code.SHAPE and not self.repair(at, tried):
            return outcome.doubted(
                say.MAY_REST_ON_WORDS(line=self.setting.source.line(unknown.origin.start))
            )
        return outcome

    def repair(self, at: int, reading: Reading | None = None) -> Repair | None:
        step = self.statement.part(at, at + 1)
        return find_repair(
            step, reading or Reading(self.scope), self.setting.source, self.setting.seed
        )

    def _explained(self, outcome: Outcome, at: int) -> Outcome:
        """Point to a declaration that was not understood."""
        for side in self.general.sides[at : at + 2] if outcome.status == "unchecked" else ():
            if isinstance(side, UnknownName) and (
                unread := self.scope.unread.get(side.name.letter)
            ):
                line = self.setting.source.line(unread[0].span.start)
                return outcome.noting(say.WAS_NOT_UNDERSTOOD(line=line, problem=unread[0]))
        return outcome

    def _in(self, chain: Chain, at: int) -> Outcome:
        try:
            claim = chain.claim(at)
        except Problem as problem:
            return Outcome.of(problem)
        outcome = self._without_emptiness(claim)
        if outcome.fails and _is_antiderivative(claim):
            outcome = outcome.doubted(say.ANTIDERIVATIVE())
        if chain.guessed and outcome.status != "unchecked":
            outcome = self._with_guessed_joint(claim, outcome).taking(say.ANY_JOINT())
        used = list(reach(claim.left, claim.right))
        names = mentioned(claim.model, claim.left, claim.right) | {
            t.head for t in used if isinstance(t, terms.Table)
        }
        origins = {span for name in names for span in claim.model.origins.get(name, ())}
        origins |= {definition.origin for definition in map(definition_of, used) if definition}
        return replace(outcome, rests_on=tuple(sorted(origins - {NOWHERE})))

    def _without_emptiness(self, claim: Claim) -> Outcome:
        wider = generalised(claim)
        if wider is None:
            return self._trials.judge(claim)
        outcome = self._trials.judge(wider.claim).taking(wider.words)
        if outcome.holds or (outcome.fails and wider.is_meant):
            return outcome
        plain = self._trials.judge(claim)
        is_false = plain.fails and (wider.is_on_both_sides or self.setting.strict)
        return plain if is_false else Outcome.of(wider.problem)

    def _with_guessed_joint(self, claim: Claim, outcome: Outcome) -> Outcome:
        """A model lets an author drop conditions, but not write what is false without any."""
        if not outcome.fails:
            return outcome
        independent = self._trials.judge(
            replace(claim, model=replace(claim.model, independent=True))
        )
        left, right = (free(claim.model, side) for side in (claim.left, claim.right))
        if independent.fails and (left <= right or right <= left):
            return outcome
        return outcome.doubted(say.NEEDS_A_MODEL())

    def odd_one_out(self, outcomes: list[Outcome], at: int) -> str | None:
        """For a step that fails in a longer chain, which line is to blame."""
        if not outcomes[at].fails or len(outcomes) == 1:
            return None
        statuses = ["", *(outcome.status for outcome in outcomes), ""]
        for first in (at, at - 1):  # do the neighbours of one side agree with each other?
            if statuses[first + 1] == statuses[first + 2] == "fails" and self._agree_across(first):
                return say.ODD_ONE_OUT(line=self._line(first + 1))
        if (statuses[at], statuses[at + 2]) == ("holds", ""):
            return say.ODD_ONE_OUT(line=self._line(at + 1))
        if (statuses[at], statuses[at + 2]) == ("", "holds"):
            return say.ODD_LEFT_SIDE(line=self._line(0))
        return say.CHAIN_BREAKS(line=self._line(at + 1))

    def _agree_across(self, first: int) -> bool:
        try:
            before, after = self.general.claim(first), self.general.claim(first + 1)
        except Problem:
            sides, relations = self.statement.sides, self.statement.relations
            bridge = replace(
                self.statement,
                sides=sides[first : first + 3 : 2],
                relations=relations[first : first + 1],
            )
            return Steps(bridge, self.scope, self.setting).judge(0).holds
        across = replace(before if before.up_to else after, left=before.left, right=after.right)
        return before.sign == after.sign and self._trials.judge(across).holds

    def _line(self, side: int) -> int:
        return self.setting.source.line(self.statement.sides[side].span.start)


def _is_antiderivative(claim: Claim) -> bool:
    """Whether a side is an integral without limits whose variable is free on the other side."""
    for side, other in ((claim.left, claim.right), (claim.right, claim.left)):
        if isinstance(side, terms.Integral) and side.over is None and not side.over_states:
            parts = list(other.walk())
            if side.variable in parts and not any(
                isinstance(p, terms.Integral | terms.Expectation | terms.Table) for p in parts
            ):
                return True
    return False
