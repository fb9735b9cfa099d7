"""Inline mathematics declares, defines or constrains. It claims nothing."""

from ..diagnostics import Problem
from ..syntax import Statement, tree
from ..tex.vocabulary import MATRIX_ORDERINGS, ORDERINGS
from .assumptions import add_premise, assume, declare, note_unread, premise_of
from .definitions import defined_ends
from .leads import Lead
from .resolver import Resolver
from .scope import Grade, Premise, Scope
from .structure import declare_structure

_ASSUMPTIONS = ORDERINGS | MATRIX_ORDERINGS | {r"\ne", r"\in", r"\sim", r"\perp", r"\notin"}


def read_inline(statements: list[Statement], scope: Scope, lead: Lead | None) -> list[Premise]:
    """Record what a formula says. ``lead`` has the words before it, if words are heeded.

    Returns the special values, such as "for N = 1", which speak of the next display alone.
    """
    passing = []
    for statement in (s for s in statements if s.relations and not s.arrow):
        try:
            if (
                lead
                and (lead.denies or lead.says("case"))
                and _bounds_known_symbols(statement, scope)
            ):
                _case(statement, scope, lead)
            elif defined_ends(statement, scope) or declare(statement, scope, displayed=False):
                continue
            elif statement.signs == ("=",):
                passing += _equality(statement, scope, lead)
            elif _ASSUMPTIONS.issuperset(statement.signs):
                assume(statement, scope, Grade.MARKED)
        except Problem as problem:
            if statement.signs[0] in _ASSUMPTIONS:
                note_unread(statement, problem, scope)
    return passing


def _bounds_known_symbols(statement: Statement, scope: Scope) -> bool:
    return ORDERINGS.issuperset(statement.signs) and all(
        map(Resolver(scope).attempt, statement.sides)
    )


def _case(statement: Statement, scope: Scope, lead: Lead) -> None:
    """A case such as "if x > 0" does not narrow every later line, but one may use it."""
    for at in range(0 if lead.denies else len(statement.relations)):
        add_premise(
            premise_of(statement.part(at, at + 1), scope, Grade.STATED, is_case=True), scope
        )


def _equality(statement: Statement, scope: Scope, lead: Lead | None) -> list[Premise]:
    if (lead and lead.denies) or declare_structure(statement, scope) or lead is None:
        return []
    name, value = statement.sides
    value = value.operand if isinstance(value, tree.Negative) else value
    grade = Grade.STATED if lead.introduces else Grade.DOUBTFUL
    if isinstance(name, tree.Name) and isinstance(value, tree.Number) and not lead.declares:
        return [premise_of(statement, scope, grade, is_case=True)]
    assume(statement, scope, grade, is_case=lead.says("case"))
    return []
