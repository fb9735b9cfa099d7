"""Say which line of a broken chain is the odd one out."""

from dataclasses import replace
from functools import cache, partial

from ..diagnostics import messages as say
from .outcomes import Outcome
from .steps import Steps


def odd_ones_out(steps: Steps, outcomes: list[Outcome]) -> list[str | None]:
    """A note for each step that fails."""
    agree_across = cache(partial(_agree_across, steps))

    def status(step: int) -> str:
        return outcomes[step].status if 0 <= step < len(outcomes) else ""

    def line(side: int) -> int:
        return steps.setting.line(steps.statement.sides[side].span)

    def note(at: int) -> str:
        for first in (at, at - 1):
            if status(first) == status(first + 1) == "fails" and agree_across(first):
                return say.ODD_ONE_OUT(line=line(first + 1))
        if (status(at - 1), status(at + 1)) == ("holds", ""):
            return say.ODD_ONE_OUT(line=line(at + 1))
        if (status(at - 1), status(at + 1)) == ("", "holds"):
            return say.ODD_LEFT_SIDE(line=line(0))
        return say.CHAIN_BREAKS(line=line(at + 1))

    is_a_chain = len(outcomes) > 1
    return [note(at) if own.fails and is_a_chain else None for at, own in enumerate(outcomes)]


def _agree_across(steps: Steps, first: int) -> bool:
    """Whether the neighbours of the side after step ``first`` agree with each other."""
    both = steps.statement.part(first, first + 2)
    signs = set(both.signs) - {"="}
    if len(signs) > 1:
        return False
    relation = next((r for r in both.relations if r.sign in signs), both.relations[0])
    bridge = replace(both, sides=both.sides[::2], relations=(relation,))
    return Steps(bridge, steps.scope, steps.setting).holds(0)
