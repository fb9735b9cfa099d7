"""Look for one small edit of a side that makes a false relation true."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..diagnostics import Problem, Source
from ..meaning.claims import Claim
from ..syntax import Statement
from ..syntax.tree import Node
from .edits import Edit, Editor
from .trials import Trials

_MOST_WORK = 20_000  # operations, over all the edits of a side


class Mended(NamedTuple):
    """Side 0 or 1 of a relation, after an edit."""

    side: int
    node: Node
    edit: Edit


def mendings(
    step: Statement,
    side: int,
    reread: Callable[[int, Node], Claim],
    trials: Trials,
    source: Source,
    most: int,
    wanted: Callable[[Edit], bool],
) -> Iterator[Mended]:
    """Of the ``most`` likely edits of one side, those that make the step true on a first draw."""
    edits = Editor(step.sides[side], step.sides[1 - side], source).edits() if most else []
    before = trials.spent
    for edit in list(filter(wanted, edits))[:most]:
        node = edit.made_in(step.sides[side])
        try:
            claim = reread(side, node)
        except Problem:
            continue
        if trials.survives(claim, patient=False):
            yield Mended(side, node, edit)
        if trials.spent - before > _MOST_WORK:
            return
