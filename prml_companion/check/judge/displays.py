"""Judge all the statements of one display, in the order in which they depend on one another."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from ..diagnostics import Code, Problem
from ..diagnostics import messages as say
from ..meaning.assumptions import assume
from ..meaning.definitions import would_define
from ..meaning.intent import Intent, is_side_condition, is_substitution
from ..meaning.leads import Lead
from ..meaning.restating import as_density
from ..meaning.scope import Grade, Scope
from ..meaning.sets import ZERO
from ..syntax import Relation, Role, Statement, tree
from ..tex import Row
from .conditions import with_conditions
from .implications import Block, judge_implications
from .outcomes import Finding, Judged, Outcome
from .setting import Setting
from .statements import Judge

#: These refute a slip too: an index that is never bound, or a function off its domain.
_REFUTES = (Code.DOMAIN, Code.FREE_INDEX)


@dataclass
class Thread:
    """How a display is tied to its neighbours.

    Attributes:
        last: The last step of the display before.
        premises: What an arrow at the start of this display would lead from.
        leads_on: Whether the next display starts with an arrow.
    """

    last: Statement | None = None
    premises: Block = field(default_factory=list)
    leads_on: bool = False


def judge_display(
    statements: list[Statement], rows: list[Row], scope: Scope, setting: Setting, thread: Thread
) -> list[Finding]:
    judge = Judge(scope, setting, {number: row.mark for number, row in enumerate(rows)})
    related = [as_density(statement, scope) for statement in statements if statement.relations]
    _assume_stationary(related, thread, judge)
    judged = _definitions_aside(related, judge)
    steps, conditions = _sorted_out([s for s in related if id(s) not in judged], scope)
    groups = list(_groups(steps, thread))
    by_sentence = {number: list(own) for number, own in groupby(conditions, lambda s: s.sentence)}
    for blocks in groups:
        # A condition that ends a display of several sentences speaks of them all.
        own = by_sentence.get(blocks[-1][0].sentence) or (
            conditions if len(by_sentence) == 1 else []
        )
        intent = Intent.PREMISE if thread.leads_on and blocks is groups[-1] else None
        judged |= _judge_group(
            blocks, own, replace(judge, intent=intent, is_first=blocks is groups[0])
        )
        thread.premises = blocks[0]
    judged |= with_conditions(
        [s for s in conditions if id(s) not in judged], scope.child() if groups else scope
    )
    thread.last = next(
        (s for s in reversed(steps or statements) if s.role == Role.STEP), thread.last
    )
    findings = [
        Finding(relation, side.span, _marked(outcome, rows[relation.row]))
        for statement in related
        for relation, side, outcome in zip(
            statement.relations, statement.sides[1:], judged[id(statement)], strict=True
        )
    ]
    return sorted(findings, key=lambda finding: (finding.relation.row, finding.relation.span))


def continued(statements: list[Statement], thread: Thread) -> list[Statement]:
    """A display that starts with a relation takes the last side of the one before."""
    if statements and isinstance(statements[0].sides[0], tree.Blank) and thread.last:
        first = replace(statements[0], sides=(thread.last.sides[-1], *statements[0].sides[1:]))
        return [first, *statements[1:]]
    return statements


def _assume_stationary(statements: list[Statement], thread: Thread, judge: Judge) -> None:
    """Words such as "setting this to zero gives" state a premise that is never displayed."""
    last = thread.last
    has_zero = any(
        side in (ZERO, replace(ZERO, bold=True)) for s in statements[:1] for side in s.sides
    )
    if not last or has_zero or not judge.setting.lead.says("set to zero"):
        return
    if any(isinstance(node, tree.Derivative | tree.Gradient) for node in last.sides[0].walk()):
        step = Statement((last.sides[-1], ZERO), (Relation("=", last.sides[-1].span),))
        with suppress(Problem):
            assume(step, judge.scope, Grade.STATED, is_stationary=True)


def _definitions_aside(statements: list[Statement], judge: Judge) -> Judged:
    """What "where" defines is needed first."""
    asides = (
        s
        for s in statements
        if s.role in (Role.EXPLANATION, Role.REMARK) and s.signs in (("=",), (":=",))
    )
    return {id(aside): [known[0]] for aside in asides if (known := judge.introduced(aside))}


def _sorted_out(
    statements: list[Statement], scope: Scope
) -> tuple[list[Statement], list[Statement]]:
    """The claims, and the conditions beside them."""
    steps: list[Statement] = []
    conditions: list[Statement] = []
    for statement in statements:
        beside_equation = bool(steps) and steps[-1].signs[-1] == "="
        is_condition = is_side_condition(statement, scope, beside_equation) or is_substitution(
            statement, scope
        )
        (conditions if is_condition and not statement.arrow else steps).append(statement)
    return steps, conditions


def _groups(statements: list[Statement], thread: Thread) -> Iterator[list[Block]]:
    """Single statements, and the blocks that arrows join within a sentence."""
    for _, run in groupby(statements, lambda s: (s.sentence, s.role)):
        sentence = list(run)
        if not any(statement.arrow for statement in sentence):
            yield from ([[statement]] for statement in sentence)
            continue
        blocks: list[Block] = [list(thread.premises) if sentence[0].arrow else []]
        for statement in sentence:
            if statement.arrow:
                blocks.append([])
            blocks[-1].append(statement)
        yield list(filter(None, blocks))


def _judge_group(blocks: list[Block], conditions: list[Statement], judge: Judge) -> Judged:
    first, scope = blocks[0][0], judge.scope
    # What a definition ranges over must be declared before it, and for good.
    lasting = bool(conditions) and would_define(first, scope)
    judged = with_conditions(conditions if lasting else [], scope)
    if first.role != Role.STEP:  # the sentence before a display does not lead up to its remarks
        judge = replace(
            judge,
            setting=replace(
                judge.setting, lead=Lead(is_explanation=first.role == Role.EXPLANATION)
            ),
        )
    known = [judge.introduced(statement) for statement in blocks[0]] if len(blocks) == 1 else []
    local = scope.child() if conditions and not lasting else scope
    judged |= with_conditions([] if lasting else conditions, local)
    if len(blocks) > 1:
        return judged | judge_implications(blocks, judge, local)
    if judge.intent:  # the next display takes the premise up itself
        judge = replace(judge, scope=local.child())
    return judged | {
        id(s): judge.outcomes(s, own, local) for s, own in zip(blocks[0], known, strict=True)
    }


def _marked(outcome: Outcome, row: Row) -> Outcome:
    """What a ``% check:`` comment makes of an outcome."""
    if row.mark == "exempt" and outcome.status != "defined":
        return (
            Outcome("exempt", Code.EXEMPT, row.mark_reason)
            if row.mark_reason
            else Outcome.of(say.NO_REASON())
        )
    if row.mark == "refute" and outcome.holds:
        headline = say.TRUE_SLIP(verdict=outcome.headline)
        return replace(outcome, status="fails", code=Code.TRUE_SLIP, headline=headline)
    if row.mark == "refute" and (outcome.fails or outcome.code in _REFUTES):
        return replace(outcome, status="refuted", code=Code.REFUTED)
    return outcome
