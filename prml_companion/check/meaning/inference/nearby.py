"""The formulas around a display, and the equations among them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...diagnostics import Span
from ...syntax import Role, Statement, tree
from ...syntax.tree import Name, Node
from ..names import key
from ..scope import Habits
from .notation import Notation

_EQUALS = ("=", ":=", "=:")
_STILL_IN_FORCE = 30  # formulas; further back, a name may well have had another meaning


class Equality(NamedTuple):
    """Two sides of a chain of equal signs.

    Attributes:
        is_near: Whether no heading parts it from the display.
        is_given: Whether it comes shortly before the step, is its reason, or follows a "where".
    """

    left: Node
    right: Node
    is_near: bool
    is_given: bool

    @property
    def span(self) -> Span:
        return self.left.span.to(self.right.span)


@dataclass(frozen=True, eq=False)
class Written:
    """A formula of the note, and the number of its section."""

    statements: list[Statement]
    section: int
    explains: bool = False  # it stands after a "where"
    #: The right sides of its relations that have failed.
    failed: set[Span] = field(default_factory=set)
    #: And of those that hold whatever the unknowns are.
    identities: set[Span] = field(default_factory=set)

    @cached_property
    def notation(self) -> Notation:
        return Notation.of(side for own in self.statements for side in own.sides)

    @cached_property
    def chains(self) -> list[tuple[Statement, list[Node]]]:
        """The runs of sides that are joined by equal signs."""
        found = []
        for statement in (own for own in self.statements if own.role != Role.MENTION):
            runs = [[without_label(statement.sides[0])]]
            for sign, side in zip(statement.signs, statement.sides[1:], strict=True):
                runs += [[]] * (sign not in _EQUALS)
                runs[-1].append(side)
            found += [(statement, run) for run in runs if run[1:]]
        return found


def without_label(side: Node) -> Node:
    """The y of ``m_1 : y``."""
    return side.given[0] if isinstance(side, tree.Listing) and side.divider == ":" else side


@dataclass(frozen=True)
class Nearby:
    """The formulas before a display, ending with that one, and a few after it."""

    before: tuple[Written, ...] = ()
    after: tuple[Written, ...] = ()

    @cached_property
    def section(self) -> list[Written]:
        """Those in the display's section, with the nearest last."""
        every = (*reversed(self.after), *self.before)
        return [written for written in every if written.section == self.before[-1].section]

    @cached_property
    def notation(self) -> Notation:
        return Notation.merged(written.notation for written in self.section)

    def habits(self, own: Notation) -> Habits:
        """For a chain with this notation."""
        near, constants = self.notation, (Name("I"), Name(r"\pi"))
        lefts = (run[0] for written in self.section for _, run in written.chains)
        defined = {key(left) for left in lefts if isinstance(left, Name) and left in constants}
        has_index_i = "i" in near.limits or any("i" in k.partition("_")[2] for k in near.bare)
        bare = own.bare | defined | {"t"} - near.transposes | set("i" * has_index_i)
        return Habits(
            frozenset(bare),
            near.called | own.called,
            frozenset(near.transposes),
            (*near.integrated[-8:], *own.integrated),
            [None, *near.gradients, *own.gradients][-1],
            frozenset(near.differentiated),
            len(own.after_d) > 1 and all(own.after_d),
        )

    def equalities(self, step: Span) -> Iterator[Equality]:
        """From the nearest to the furthest, leaving out the chain that a step belongs to."""
        distances = (*enumerate(reversed(self.before)), *enumerate(self.after))
        for distance, written in distances:
            is_near = written.section == self.before[-1].section
            for statement, run in reversed(written.chains):
                spans = {side.span for side in statement.sides[1:]}
                if step in spans or spans & written.failed or spans <= written.identities:
                    continue
                is_a_reason = written is self.before[-1] and statement.role != Role.STEP
                is_given = statement.span.start < step.start or is_a_reason or written.explains
                is_given &= is_near and distance <= _STILL_IN_FORCE
                pairs = [(run[0], run[-1]), (run[-1], run[0]), *[(run[0], run[1])] * bool(run[2:])]
                yield from (Equality(left, right, is_near, is_given) for left, right in pairs)

    def has_mentioned(self, letter: str, before: Span) -> bool:
        """Whether a relation of the section has had this letter."""
        related = (own for written in self.section for own in written.statements if own.relations)
        sides = (side for own in related for side in own.sides)
        return any(letter in side.letters and side.span.end <= before.start for side in sides)

    def laws(self) -> Iterator[Statement]:
        r"""The statements such as ``X \sim N(0, 1)``, from the nearest to the furthest."""
        for written in reversed(self.section):
            for statement in reversed(written.statements):
                if statement.signs[-1:] == (r"\sim",):
                    yield statement
