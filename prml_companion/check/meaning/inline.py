"""Inline mathematics declares, defines or constrains. It claims nothing."""

from collections.abc import Callable

from ..diagnostics import Problem
from ..syntax import Statement, tree
from ..tex.vocabulary import MATRIX_ORDERINGS, ORDERINGS
from .assumptions import assume, declare, note_unread, premise_of
from .definitions import defined_ends
from .prose import Lead
from .scope import Grade, Premise, Scope
from .structure import declare_structure

_ASSUMPTIONS = ORDERINGS | MATRIX_ORDERINGS | {r"\ne", r"\in", r"\sim", r"\perp", r"\notin"}


def read_inline(
    statements: list[Statement], scope: Scope, lead: Callable[[], Lead] | None
) -> list[Premise]:
    """Record what a formula says. ``lead`` gives the words before it, if words are heeded.

    Returns the special cases, such as "for N = 1", which speak of the next display alone.
    """
    passing = []
    for statement in (s for s in statements if s.relations and not s.arrow):
        try:
            if defined_ends(statement, scope) or declare(statement, scope, displayed=False):
                continue
            if statement.signs == ("=",):
                passing += _equality(statement, scope, lead)
            elif _ASSUMPTIONS.issuperset(statement.signs):
                assume(statement, scope, Grade.MARKED)
        except Problem as problem:
            if statement.signs[0] in _ASSUMPTIONS:
                note_unread(statement, problem, scope)
    return passing


def _equality(statement: Statement, scope: Scope, lead: Callable[[], Lead] | None) -> list[Premise]:
    if declare_structure(statement, scope) or lead is None:
        return []
    words = lead()
    value = (
        statement.sides[1].operand
        if isinstance(statement.sides[1], tree.Negative)
        else statement.sides[1]
    )
    if (
        isinstance(value, tree.Number)
        and isinstance(statement.sides[0], tree.Name)
        and not words.declares
    ):
        return [premise_of(statement, scope, Grade.STATED if words.introduces else Grade.DOUBTFUL)]
    assume(statement, scope, Grade.STATED if words.introduces else Grade.DOUBTFUL)
    return []
