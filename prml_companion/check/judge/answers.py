"""A new name after an equation in its symbol is no mere definition: it claims to solve that."""

from dataclasses import replace
from itertools import islice

from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.assumptions import assume
from ..meaning.definitions import is_new
from ..meaning.restating import as_solution, estimated_by
from ..meaning.scope import Grade, Premise, Scope
from ..syntax import Relation, Role, Statement
from ..syntax.tree import Name
from .evidence import verdict_on
from .guessing import Guesser, Search
from .outcomes import Outcome
from .setting import Setting
from .steps import Steps


def as_answer(
    statement: Statement, scope: Scope, setting: Setting, any_premise: bool
) -> Outcome | None:
    """How it fares as an answer, or None if it is just a definition after all."""
    if found := as_solution(statement, scope, any_premise):
        return _put_into(*found, scope, setting)
    name, value = statement.sides[:2]
    is_a_step = statement.signs[0] == "=" and statement.role == Role.STEP and not setting.strict
    if not is_a_step or not isinstance(name, Name) or not is_new(name, value, scope):
        return None
    answers = (
        replace(statement.part(0, 1), sides=(own, value))
        for own in dict.fromkeys((name, estimated_by(name)))
        if setting.nearby().has_mentioned(own.letter, name.span)
    )
    return next(filter(None, (_among_unknowns(own, scope, setting) for own in answers)), None)


def _put_into(
    answer: Statement, premise: Premise, scope: Scope, setting: Setting
) -> Outcome | None:
    scope = scope.child()
    for name in premise.names:
        scope.premises[name] = None
    assume(answer, scope, Grade.MARKED)
    equation = Statement((premise.left, premise.right), (Relation(premise.sign, premise.origin),))
    outcome = Steps(equation, scope, replace(setting, doubts=False)).judge(0)
    if not outcome.fails:
        return outcome if outcome.holds else None
    note = say.PUT_INTO(line=setting.line(premise.origin))
    return replace(outcome, span=answer.sides[1].span).noting(note)


def _among_unknowns(answer: Statement, scope: Scope, setting: Setting) -> Outcome | None:
    """Only the nearest equation counts, and only a repair makes the answer a slip."""
    guesser = Guesser(answer, scope, setting)
    symbol = guesser.sketch().chain.sides[0]
    readings = [
        reading
        for reading in islice(guesser.under_premises(0), 1)
        if (premise := reading.guess.premise) and isinstance(symbol, terms.Term)
        if symbol.written <= premise.left.written | premise.right.written
    ]
    found = guesser.first_that_holds(0, readings, Search(Outcome.of(say.DOES_NOT_FOLLOW())))
    outcome = verdict_on(guesser, 0, found) if isinstance(found, Search) else found
    return outcome if outcome.holds or outcome.fails else None
