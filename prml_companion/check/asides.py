"""An inline equality assumes nothing, but its author may have meant it to.

A line that may rest on one is left unchecked, with advice, rather than failed.
"""

from collections.abc import Callable

from .chains import judge_chain
from .definitions import define
from .grammar.names import as_name
from .implications import Judged
from .scope import Scope, other_weight
from .statements import Statement
from .tokens import spelled
from .trials import Outcome


def is_special_case(aside: Statement) -> bool:
    """As in "for N = 1"."""
    return bool(as_name(aside.sides[0])) and spelled(aside.sides[1]).isdigit()


def allowing_for_aside(
    judged: Judged, chains: list[Statement], scope: Scope, judge_all: Callable[[Scope], Judged]
) -> Judged:
    aside = scope.aside
    if not aside or all(outcome.status != "fails" for outcomes in judged for outcome in outcomes):
        return judged
    left, right = aside.sides
    name = as_name(left)
    if name and scope.domain_of(name.key):
        inner = scope.child()
        define(left, right, inner, explicit=True)
        explained = all(o.status == "holds" for outcomes in judge_all(inner) for o in outcomes)
    else:
        drawn = {
            token.text
            for token in (*left, *right)
            if {scope.domain_of(token.text), scope.domain_of(other_weight(token.text))}
            - {"", "size"}
        }
        used = {token.text for chain in chains for side in chain.sides for token in side}
        related = bool(drawn) and drawn <= used and not name
        explained = related and judge_chain(aside, scope, 0, set())[0].status == "fails"
    if not explained:
        return judged
    advice = Outcome(
        "unchecked",
        f"this is false unless, perhaps, the equality on line {left[0].line} is assumed; to assume "
        "it, solve it for one symbol and write :=",
    )
    return [[advice if o.status == "fails" else o for o in outcomes] for outcomes in judged]
