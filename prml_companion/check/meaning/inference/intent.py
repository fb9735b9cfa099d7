"""What a relation with undeclared names is meant as, if it holds in no reading."""

from ...syntax import Role, tree
from .. import operators, terms
from ..dependence import reach
from ..intent import Intent
from ..leads import Lead
from ..terms import Term
from .sketch import Sketch


def intent_among_unknowns(sketch: Sketch, at: int, lead: Lead, is_first: bool) -> Intent:
    """``is_first`` says that no equation of the same display comes before the chain."""
    statement, chain = sketch.statement, sketch.chain
    left, right, count = chain.side(at), chain.side(at + 1), len(statement.signs)
    is_equation, is_last = statement.signs[at] in ("=", ":=", r"\propto"), at == count - 1
    if is_equation and not at:
        is_a_name, is_again = _is_a_name(left, right, sketch), sketch.equations.has_one_for(left)
        is_another = lead.says("another") or lead.says("redefinition") or lead.leads_with("premise")
        if is_a_name and (is_another or not is_again):
            return Intent.REDEFINITION if is_again else Intent.DEFINITION
        if is_again and (
            is_another or lead.says("case") or lead.says("condition") or lead.says("update")
        ):
            return Intent.UNKNOWN
    last = statement.sides[-1]
    if is_equation and is_last and at and isinstance(last, tree.Name) and right.written:
        return (
            Intent.CLAIM
            if sketch.nearby.has_mentioned(last.letter, last.span)
            else Intent.DEFINITION
        )
    has_slope = any(
        isinstance(node, tree.Derivative | tree.Gradient)
        for side in statement.sides
        for node in side.walk()
    )
    if is_equation and is_last and right == terms.number(0):
        if (is_first and lead.says("set to zero")) or (
            has_slope and (at or lead.leads_with("premise"))
        ):
            return Intent.PREMISE
        if has_slope:
            return Intent.UNKNOWN
    is_stated = lead.leads_with("premise") or lead.leads_with("named premise")
    if is_stated and count == 1 and (is_first or statement.trailing):
        return Intent.PREMISE
    is_aside = statement.role != Role.STEP or lead.is_explanation
    return Intent.UNKNOWN if lead.denies or is_aside else Intent.CLAIM


def _is_a_name(left: Term, right: Term, sketch: Sketch) -> bool:
    """A symbol, or the value of a function or of a density that no other density explains."""
    named = left.arguments[0] if isinstance(left, terms.Apply) and left.name == "ln" else left
    if named in right.walk():
        return False
    if isinstance(named, terms.Chance):
        return not any(isinstance(p, terms.Chance) and p.head == named.head for p in reach(right))
    if isinstance(named, terms.Arbitrary):
        return not named.cause and not operators.is_standard(sketch.hints.spelling(named.name))
    return isinstance(named, terms.Symbol | terms.Member) and named.definition is None
