"""Judge all the statements of one display, in the order in which they depend on one another."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from ..diagnostics import Code, Problem
from ..diagnostics import messages as say
from ..meaning.assumptions import assume, declare, note_unread
from ..meaning.definitions import would_define
from ..meaning.intent import Intent, is_side_condition, is_substitution
from ..meaning.prose import Lead
from ..meaning.scope import Grade, Scope
from ..meaning.sets import ZERO
from ..syntax import Relation, Role, Statement, tree
from ..tex import Row
from .implications import Block, Judged, judge_implications
from .outcomes import Finding, Outcome
from .statements import CONDITION, Judge
from .steps import Setting

#: These refute a slip too: an index that is never bound, or a function off its domain.
_REFUTES = (Code.DOMAIN, Code.FREE_INDEX)


@dataclass
class Thread:
    """What a display that goes on from the one before it needs of that one."""

    last: Statement | None = None
    premises: Block = field(default_factory=list)


def judge_display(
    statements: list[Statement],
    rows: list[Row],
    scope: Scope,
    setting: Setting,
    thread: Thread,
    leads_on: bool,
) -> list[Finding]:
    """``leads_on`` says that the next display starts with an arrow."""
    statements = _continued(statements, thread)
    judge = Judge(scope, setting, {number: row.mark for number, row in enumerate(rows)})
    related = [statement for statement in statements if statement.relations]
    _assume_stationary(related, thread, judge)
    judged: Judged = {}
    for statement in related:  # what "where" defines is needed first
        is_aside = statement.role in (Role.EXPLANATION, Role.REMARK)
        if (
            is_aside
            and statement.signs in (("=",), (":=",))
            and (known := judge.introduced(statement))
        ):
            judged[id(statement)] = [known[0]]
    rest = [statement for statement in related if id(statement) not in judged]
    conditions = [
        s
        for s in rest
        if not s.arrow and (is_side_condition(s, scope) or is_substitution(s, scope))
    ]
    chosen = set(map(id, conditions))
    groups = list(_groups([statement for statement in rest if id(statement) not in chosen], thread))
    by_sentence = {number: list(own) for number, own in groupby(conditions, lambda s: s.sentence)}
    for count, blocks in enumerate(groups):
        own = by_sentence.get(blocks[-1][0].sentence) or (
            conditions if len(by_sentence) == 1 else []
        )
        is_premise = leads_on and blocks is groups[-1]
        judged |= _judge_group(blocks, own, judge, is_premise, count == 0)
        thread.premises = blocks[0]
    for statement in conditions:
        if id(statement) not in judged:
            judged |= _with_conditions([statement], scope if not groups else scope.child())
    thread.last = next(
        (s for s in reversed(statements) if s.role == Role.STEP and id(s) not in chosen),
        thread.last,
    )
    findings = [
        Finding(relation, side.span, _marked(outcome, rows[relation.row]))
        for statement in related
        for relation, side, outcome in zip(
            statement.relations, statement.sides[1:], judged[id(statement)], strict=True
        )
    ]
    return sorted(findings, key=lambda finding: (finding.relation.row, finding.relation.span))


def _continued(statements: list[Statement], thread: Thread) -> list[Statement]:
    """A display that starts with a relation takes the last side of the one before."""
    if statements and isinstance(statements[0].sides[0], tree.Blank) and thread.last:
        first = replace(statements[0], sides=(thread.last.sides[-1], *statements[0].sides[1:]))
        return [first, *statements[1:]]
    return statements


def _assume_stationary(statements: list[Statement], thread: Thread, judge: Judge) -> None:
    """Words such as "setting this to zero gives" state a premise that is never displayed."""
    last, lead = thread.last, judge.setting.lead
    has_zero = any(
        side in (ZERO, replace(ZERO, bold=True)) for s in statements[:1] for side in s.sides
    )
    if not last or has_zero or not lead.says("set to zero"):
        return
    if any(isinstance(node, tree.Derivative | tree.Gradient) for node in last.sides[0].walk()):
        step = Statement((last.sides[-1], ZERO), (Relation("=", last.sides[-1].span),))
        with suppress(Problem):
            assume(step, judge.scope, Grade.STATED, is_stationary=True)


def _groups(statements: list[Statement], thread: Thread) -> Iterator[list[Block]]:
    """Single statements, and the blocks that arrows join within a sentence."""
    for _, run in groupby(statements, lambda s: (s.sentence, s.role)):
        sentence = list(run)
        if not any(statement.arrow for statement in sentence):
            yield from ([[statement]] for statement in sentence)
            continue
        blocks: list[Block] = [list(thread.premises) if sentence[0].arrow else []]
        for statement in sentence:
            blocks += [[]] * bool(statement.arrow)
            blocks[-1] = [*blocks[-1], statement]
        yield list(filter(None, blocks))


def _judge_group(
    blocks: list[Block], conditions: list[Statement], judge: Judge, is_premise: bool, is_first: bool
) -> Judged:
    first = blocks[0][0]
    # What a definition ranges over must be declared before it, and for good.
    lasting = [s for s in conditions if would_define(first, judge.scope)]
    judged = _with_conditions(lasting, judge.scope)
    known = judge.introduced(first) if len(blocks) == 1 else {}
    local = judge.scope.child() if conditions and not lasting else judge.scope
    judged |= _with_conditions([] if lasting else conditions, local)
    if len(blocks) > 1:
        return judged | judge_implications(blocks, judge, local)
    for statement in blocks[0]:
        known = known if statement is first else judge.introduced(statement)
        intent = Intent.PREMISE if is_premise else None
        own = replace(judge, scope=local.child()) if is_premise else judge
        setting = (
            judge.setting
            if statement.role == Role.STEP
            else replace(judge.setting, lead=_lead_of(statement))
        )
        judged[id(statement)] = replace(own, setting=setting).outcomes(
            statement, known, local, intent, is_first
        )
    return judged


def _lead_of(remark: Statement) -> Lead:
    """The sentence before a display does not lead up to its remarks."""
    return Lead(is_explanation=remark.role == Role.EXPLANATION)


def _with_conditions(conditions: list[Statement], scope: Scope) -> Judged:
    judged: Judged = {}
    for statement in conditions:
        outcome = CONDITION
        try:
            if not declare(statement, scope, displayed=False):
                assume(
                    statement,
                    scope,
                    Grade.DOUBTFUL
                    if statement.role == Role.REMARK and "=" in statement.signs
                    else Grade.MARKED,
                )
                if statement.role == Role.REMARK and "=" in statement.signs:
                    outcome = Outcome.of(say.PERHAPS_SUBSTITUTION())
        except Problem as problem:
            outcome = Outcome.of(problem)
            note_unread(statement, problem, scope)
        judged[id(statement)] = [outcome] * len(statement.relations)
    return judged


def _marked(outcome: Outcome, row: Row) -> Outcome:
    """What a ``% check:`` comment makes of an outcome."""
    if row.mark == "exempt" and outcome.status != "defined":
        return (
            Outcome("exempt", Code.EXEMPT, row.mark_reason)
            if row.mark_reason
            else Outcome.of(say.NO_REASON())
        )
    if row.mark == "refute" and outcome.holds:
        return replace(
            outcome,
            status="fails",
            code=Code.TRUE_SLIP,
            headline=say.TRUE_SLIP(verdict=outcome.headline),
        )
    if row.mark == "refute" and (outcome.fails or outcome.code in _REFUTES):
        return replace(outcome, status="refuted", code=Code.REFUTED)
    return outcome
