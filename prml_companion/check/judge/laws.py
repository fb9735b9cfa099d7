r"""``expression \sim distribution`` as a claim about the moments of the expression."""

from dataclasses import replace

from ..diagnostics import messages as say
from ..meaning import names
from ..meaning.assumptions import declare
from ..meaning.dependence import mentioned
from ..meaning.resolver import Resolver
from ..meaning.scope import Scope
from ..meaning.terms import RUNNING, Draw
from ..syntax import Statement, tree
from ..syntax.tree import Factor, Name, Node
from .outcomes import Outcome
from .setting import Setting
from .steps import Steps

_ORDER = "4"
_VARIABLE, _WEIGHTS = Name(RUNNING + "variable"), Name(RUNNING + "weights")


def judge_law(statement: Statement, scope: Scope, setting: Setting) -> Outcome | None:
    """None unless a built-in distribution is given to something made of random variables.

    The mean of ``(1 + t^T x)^4`` is a polynomial in t whose coefficients are the moments of x.
    """
    expression, law = statement.sides[0], statement.sides[-1]
    called, resolve = names.as_call(law), Resolver(scope)
    if statement.signs != (r"\sim",) or not called:
        return None
    term = resolve.attempt(expression) if called[0].letter in scope.builtins.densities else None
    if not term or not any(map(scope.is_random, mentioned(resolve.model, term))):
        return None
    scope = scope.child()
    declare(replace(statement, sides=(_VARIABLE, law)), scope, displayed=False)
    scope.symbols[names.key(_WEIGHTS)] = Draw("support", source=law)
    sides = _moments(expression, expression), _moments(_VARIABLE, law)
    claim = replace(statement, sides=sides, relations=(replace(statement.relations[0], sign="="),))
    outcome = Steps(claim, scope, setting).judge(0, strict=True)
    if outcome.fails:
        headline, drawn = say.MOMENTS_DIFFER(), outcome.values[2:]  # without the two means
        return replace(outcome, headline=headline, span=law.span, example="", values=drawn)
    return outcome.noting(say.BY_MOMENTS(order=_ORDER)) if outcome.holds else outcome


def _moments(variable: Node, place: Node) -> Node:
    weights = replace(_WEIGHTS, sup=names.label(r"\top"))
    projected = tree.Product((Factor(weights), Factor(_bracketed(variable), operator=r"\times")))
    order = tree.Scripts(sup=tree.Script(_ORDER, tree.Listing((tree.Number(_ORDER),))))
    power = Factor(_bracketed(tree.Sum((tree.Number("1"), projected))), (order,))
    mean = names.call(Name(r"\mathbb{E}"), tree.Listing((tree.Product((power,)),)))
    return replace(mean, span=place.span)


def _bracketed(node: Node) -> Node:
    return tree.Bracket(("(", ")"), tree.Listing((node,)))
