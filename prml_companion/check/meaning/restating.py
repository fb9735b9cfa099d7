"""Statements that are claims in another form: a distribution, an answer, or a choice of roots."""

import re
from dataclasses import replace

from ..syntax import Statement, tree
from ..syntax.tree import Name, Node
from . import names, terms
from .definitions import is_new
from .dependence import reach, unknowns
from .readings import bearing_on
from .resolver import Resolver
from .scope import Grade, Premise, Scope
from .sets import ZERO

_ESTIMATE = re.compile(r"\*|ML|MLE|MAP|OLS|LS|opt|min|max")


def as_density(statement: Statement, scope: Scope) -> Statement:
    r"""``x | y \sim N(m, v)``, as an equation for p(x | y), if that follows from the model."""
    left = statement.sides[0]
    variables = left if isinstance(left, tree.Listing) else tree.Listing((left,))
    law = names.as_call(statement.sides[1]) if statement.signs == (r"\sim",) else None
    if not law or len(variables.items) != 1 or law[0].letter not in scope.builtins.densities:
        return statement
    density = names.call(Name("p", span=left.span), variables)
    term = Resolver(scope).attempt(density)
    if not term or not any(
        isinstance(part, terms.Integral | terms.Posterior) for part in term.walk()
    ):
        return statement
    if isinstance(term, terms.Posterior) and not any(
        isinstance(part, terms.Integral) for part in reach(term)
    ):
        return statement  # the variables were only declared apart, and are now tied together
    claimed = names.call(law[0], tree.Listing(variables.items, law[1].given or law[1].items, "|"))
    relation = replace(statement.relations[0], sign="=")
    return replace(
        statement,
        sides=(density, replace(claimed, span=statement.sides[1].span)),
        relations=(relation,),
    )


def estimated_by(name: Name) -> Name:
    r"""The w of ``\hat w``, ``w^*`` or ``w_{ML}``."""
    sub, sup = (None if _ESTIMATE.fullmatch(names.text_of(s)) else s for s in (name.sub, name.sup))
    letter = names.core(name) if name.letter.startswith(r"\hat") else name.letter
    return replace(name, letter=letter, sub=sub, sup=sup)


def as_solution(
    statement: Statement, scope: Scope, any_premise: bool
) -> tuple[Statement, Premise] | None:
    r"""``\hat w = ...`` with a new name, as an equation for the w of a premise that it solves."""
    name, value = statement.sides[:2]
    if statement.signs[0] != "=" or not isinstance(name, Name):
        return None
    plain, resolve = estimated_by(name), Resolver(scope)
    variable, answer = (
        (resolve.attempt(plain), resolve.attempt(value)) if plain != name else (None, None)
    )
    if not isinstance(variable, terms.Symbol) or not answer or not is_new(name, value, scope):
        return None
    known = unknowns(resolve.model, answer) | {variable.key}
    for premise in reversed(bearing_on({variable.key}, scope, (), Grade.STATED)):
        if (
            (any_premise or premise.is_stationary)
            and variable.key in premise.names
            and premise.names <= known
        ):
            return replace(statement.part(0, 1), sides=(plain, value)), premise
    return None


def are_alternatives(statements: list[Statement]) -> bool:
    """As in "x = 0 or x = 1", or "x = 0, x = 1"."""
    if not statements[1:] or any(statement.signs != ("=",) for statement in statements):
        return False
    return all(s.is_alternative or s.sides[0] == statements[0].sides[0] for s in statements[1:])


def as_one_equation(choices: list[Statement]) -> Statement:
    """``a = b`` or ``c = d``, as ``(a - b)(c - d) = 0``."""
    gaps: list[Node] = [tree.Sum((s.sides[0], tree.Negative(s.sides[-1]))) for s in choices]
    product = tree.Product(tuple(map(tree.Factor, gaps)), span=choices[0].span.to(choices[-1].span))
    return replace(choices[0], sides=(product, ZERO), relations=choices[0].relations[:1])
