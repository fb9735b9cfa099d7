"""What was found out about one relation."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ..diagnostics import NOWHERE, Code, Problem, Span
from ..diagnostics import messages as say
from ..diagnostics.problems import IllFormedError
from ..syntax import Relation
from ..verdict import Status
from .edits import Repair

#: A name, and its value as rows of numbers.
Shown = tuple[str, tuple[tuple[str, ...], ...]]
USAGES = {
    "logarithm of a product": say.WHOLE_PRODUCT,
    "other layout": say.OTHER_LAYOUT,
    "proportional logarithm": say.LOOSE_PROPORTION,
    "column": say.AS_COLUMN,
    "other prime": say.OTHER_PRIME,
    "power inside a mean": say.POWER_INSIDE,
    "other d": say.OTHER_D,
    "bits": say.IN_BITS,
    "wide slash": say.WIDE_SLASH,
    "power of a logarithm": say.WHOLE_LOGARITHM,
    "added constant": say.ADDED_CONSTANT,
}


@dataclass(frozen=True)
class Outcome:
    """A status and its grounds.

    Attributes:
        headline: Why, in a few words.
        span: The place to blame, if that is narrower than the right side.
        example: A counter-example on one line; ``values`` has the same numbers.
        notes: What else a reader should know, such as which line is the odd one out.
        rests_on: The places where the note says what the verdict rests on.
        guesses: What else it rests on, in words.
        is_narrow: Whether it needed a premise or the prose.
        is_inferred: Whether it has undeclared names.
        is_identity: Whether it holds with every unknown arbitrary, and so tells nothing of them.
        repair: A small edit that would make it true.
    """

    status: Status
    code: Code
    headline: str
    span: Span = NOWHERE
    example: str = ""
    values: tuple[Shown, ...] = ()
    notes: tuple[str, ...] = ()
    rests_on: tuple[Span, ...] = ()
    guesses: tuple[str, ...] = ()
    is_narrow: bool = False
    is_inferred: bool = False
    is_identity: bool = False
    repair: Repair | None = None

    @classmethod
    def of(cls, problem: Problem) -> Outcome:
        status: Status = "fails" if isinstance(problem, IllFormedError) else "unchecked"
        return cls(status, problem.code, str(problem), problem.span)

    @property
    def holds(self) -> bool:
        return self.status == "holds"

    @property
    def fails(self) -> bool:
        return self.status == "fails"

    def noting(self, note: str) -> Outcome:
        return replace(self, notes=(*self.notes, note))

    def taking(self, guess: str) -> Outcome:
        return replace(self, guesses=(*self.guesses, guess))

    def doubted(self, problem: Problem) -> Outcome:
        """A failure that may not be the author's fault."""
        return replace(Outcome.of(problem), rests_on=self.rests_on, guesses=self.guesses)


class Finding(NamedTuple):
    """``side`` is the right side of the relation, and ``display`` where its display starts."""

    relation: Relation
    side: Span
    outcome: Outcome
    display: int = 0


#: The outcomes of each statement, by its identity.
Judged = dict[int, list[Outcome]]
