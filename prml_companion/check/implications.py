"""Equations joined by implications: each must hold at the solution."""

from collections.abc import Callable

from .definitions import define
from .grammar.names import as_name
from .scope import Draw, Scope
from .statements import Statement
from .trials import Outcome

Judged = list[list[Outcome]]

_NO_SOLUTION = Outcome("unchecked", "define the solution with :=, so that it can be tried")


def judge_implications(
    chains: list[Statement], scope: Scope, judge_all: Callable[[Scope], Judged]
) -> Judged:
    """The solution is what the note has defined, or else what the last equation says."""
    judged = judge_all(scope)
    if not chains or judged[0][-1].status == "holds":
        return judged
    defined = _defined_names(scope)
    last = chains[-1]
    name = as_name(last.sides[0])
    if name and len(chains) > 1 and last.pattern[0] == "=":
        key = (name if name.sup_is_label else name._replace(sup=None)).key
        if not defined.intersection([key, *(stem for stem, _ in name.stems())]):
            inner = scope.child() if key in scope.symbols else scope
            define(last.sides[0], last.sides[1], inner, explicit=True)
            judged = judge_all(inner)
            judged[-1][0] = judged[-2][-1]  # the solution is right if it solves the line before
            return judged
    letters = {token.text for chain in chains for side in chain.sides for token in side}
    if any(key.lstrip("*").split("_")[0].split("^")[0] in letters for key in defined):
        return judged
    return [[_NO_SOLUTION if o.status == "fails" else o for o in outcomes] for outcomes in judged]


def _defined_names(scope: Scope) -> set[str]:
    meanings = {**scope.symbols, **{stem: own.meaning for stem, own in scope.families.items()}}
    return {key for key, meaning in meanings.items() if not isinstance(meaning, Draw)}
