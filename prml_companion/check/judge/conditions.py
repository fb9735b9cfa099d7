"""Enter the conditions that stand beside a display's steps."""

from ..diagnostics import Problem
from ..diagnostics import messages as say
from ..meaning.assumptions import assume, declare, note_unread
from ..meaning.intent import is_about_form
from ..meaning.scope import Grade, Scope
from ..syntax import Role, Statement, tree
from .outcomes import Judged, Outcome
from .statements import CONDITION


def with_conditions(conditions: list[Statement], scope: Scope) -> Judged:
    return {id(own): [_condition(own, scope)] * len(own.relations) for own in conditions}


def _condition(statement: Statement, scope: Scope) -> Outcome:
    if statement.role == Role.MENTION:
        return CONDITION
    try:
        if declare(statement, scope, displayed=False):
            return CONDITION
        is_bare = statement.role == Role.REMARK and statement.signs == ("=",)
        if is_bare and not (
            isinstance(statement.sides[1], tree.Number) or is_about_form(statement, scope)
        ):
            assume(statement, scope, Grade.DOUBTFUL)
            raise say.PERHAPS_SUBSTITUTION()
        assume(statement, scope, Grade.MARKED)
    except Problem as problem:
        note_unread(statement, problem, scope)
        return Outcome.of(problem)
    return CONDITION
