r"""Statements joined by ``\Rightarrow`` or ``\Leftrightarrow``.

The first is a premise, unless it is an identity. Each later one is tried wherever the premise is
true; after ``\Leftrightarrow``, the premise is also tried wherever that one is true.
"""

from contextlib import suppress
from dataclasses import replace

from ..diagnostics import Code, Problem
from ..diagnostics import messages as say
from ..meaning import names, terms
from ..meaning.assumptions import assume
from ..meaning.declarations import declare_name
from ..meaning.definitions import define, defined_ends, is_new
from ..meaning.dependence import definition_of, name_of
from ..meaning.intent import Intent, equation_in
from ..meaning.restating import are_alternatives, as_one_equation
from ..meaning.scope import Grade, Scope
from ..meaning.sets import ZERO
from ..syntax import Statement
from ..syntax.tree import Name
from .outcomes import Judged, Outcome
from .statements import Judge
from .steps import Steps

Block = list[Statement]  # statements with no arrow between them


def judge_implications(blocks: list[Block], judge: Judge, local: Scope) -> Judged:
    arrows = [block[0].arrow for block in blocks[1:]]
    if set(arrows) == {r"\Leftarrow"}:
        blocks, arrows = blocks[::-1], [r"\Rightarrow"] * len(arrows)
    judge = replace(judge, setting=replace(judge.setting, doubts=False), intent=None)
    before = local.child()
    solutions = _declare_unknowns(blocks, before)
    assuming = replace(judge, scope=before.child(), intent=Intent.PREMISE)
    claiming = replace(assuming, intent=Intent.CLAIM)
    judged = {id(s): assuming.outcomes(s, judge.introduced(s), assuming.scope) for s in blocks[0]}
    reference = blocks[0]
    for arrow, written in zip(arrows, blocks[1:], strict=True):
        block = [as_one_equation(written)] if are_alternatives(written) else written
        for statement in block:
            if known := claiming.introduced(statement):
                defined_ends(statement, judge.scope)  # so that it outlasts the implication
            outcomes = claiming.outcomes(statement, known, claiming.scope)
            judged[id(statement)] = [_not_implied(outcome) for outcome in outcomes]
        last = judged[id(block[-1])]
        if arrow != r"\Rightarrow" and last[-1].holds:
            last[-1] = _backwards(reference, block, judge, before) or last[-1]
            reference = block if last[-1].holds else reference
        judged |= {id(statement): last for statement in written if block is not written}
    _test_at_the_answer(blocks, judged, judge, before)
    for statement in solutions:
        define(statement.sides[0], statement.sides[1], judge.scope, explicit=False, again=True)
    _keep_premises(blocks[0], judged, judge)
    return judged


def _declare_unknowns(blocks: list[Block], scope: Scope) -> list[Statement]:
    """A new name in the premise that a later line solves for is an unknown of the same shape."""
    solutions = []
    for statement in (s for block in blocks[:0:-1] for s in block if s.signs[:1] == ("=",)):
        name, value = statement.sides[:2]
        is_used = isinstance(name, Name) and any(
            name.letter in side.letters for s in blocks[0] for side in s.sides
        )
        if isinstance(name, Name) and is_used and is_new(name, value, scope):
            bare = names.without_power(name)
            if any(
                isinstance(n, Name) and names.without_power(n) == bare
                for s in blocks[0]
                for side in s.sides
                for n in side.walk()
            ):
                draw = (
                    terms.Draw("like", source=value)
                    if bare == name
                    else terms.Draw("like", source=value, bounds=((">", ZERO),))
                )
                declare_name(bare, draw, scope, statement.span)
                solutions.append(statement)
    return solutions


def _not_implied(outcome: Outcome) -> Outcome:
    if outcome.code == Code.DIFFERS and outcome.is_narrow:
        return replace(outcome, code=Code.NOT_IMPLIED).noting(say.PREMISE_TRUE_THERE())
    return outcome


def _backwards(reference: Block, block: Block, judge: Judge, before: Scope) -> Outcome | None:
    """Why the statements before an equivalence do not follow from those after it, if they don't."""
    scope = before.child()
    try:
        for statement in block:
            steps = Steps(statement, before, judge.setting)
            for at in range(len(statement.relations)):
                if not steps.judge(at).holds:
                    assume(statement.part(at, at + 1), scope, Grade.MARKED)
    except Problem as problem:
        return Outcome.of(problem)
    for statement in reference:
        outcome = Steps(statement, scope, judge.setting).judge(equation_in(statement))
        if not outcome.holds:
            note = say.NOT_EQUIVALENT(line=judge.setting.source.line(statement.span.start))
            code = Code.NOT_IMPLIED if outcome.code == Code.DIFFERS else outcome.code
            return replace(outcome, code=code).noting(note)
    return None


def _test_at_the_answer(blocks: list[Block], judged: Judged, judge: Judge, before: Scope) -> None:
    """If the note has defined the answer already, the equation that it solves is a claim too."""
    last = blocks[-1][-1]
    if not all(outcome.holds and not outcome.is_narrow for outcome in judged[id(last)]):
        return
    answers = _defined_in(Steps(last, before, judge.setting))
    for statement in blocks[0]:
        steps, at = Steps(statement, before, judge.setting), equation_in(statement)
        if _is_assumed_equation(statement, judged) and answers & _defined_in(steps):
            judged[id(statement)][at] = steps.judge(at)


def _is_assumed_equation(statement: Statement, judged: Judged) -> bool:
    at = equation_in(statement)
    return judged[id(statement)][at].code == Code.PREMISE and statement.signs[at] == "="


def _defined_in(steps: Steps) -> set[str | None]:
    sides = (side for side in steps.general.sides if isinstance(side, terms.Term))
    return {name_of(term) for side in sides for term in side.walk() if definition_of(term)} - {None}


def _keep_premises(block: Block, judged: Judged, judge: Judge) -> None:
    """An equation that was solved may be meant to hold from here on."""
    is_stationary = judge.setting.lead.says("set to zero")
    grade = (
        Grade.STATED
        if is_stationary or judge.setting.lead.leads_with("premise")
        else Grade.DOUBTFUL
    )
    for statement in block:
        if _is_assumed_equation(statement, judged):
            at = equation_in(statement)
            own = Grade.MARKED if judge.mark(statement.relations[at]) == "assume" else grade
            with suppress(Problem):
                assume(statement.part(at, at + 1), judge.scope, own, is_stationary)
