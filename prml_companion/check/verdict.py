"""What the checker says about one relation."""

from dataclasses import dataclass
from typing import Literal

from .diagnostics import messages as say

Status = Literal["holds", "fails", "unchecked", "exempt", "refuted", "defined", "assumed"]


@dataclass(frozen=True)
class Excerpt:
    """The place in a note that is to blame.

    Attributes:
        line: Its line, from 1.
        text: The whole of that line.
        column: Where the place starts, from 1.
        end_column: The column after its last character.

    >>> place = Excerpt(3, "$$ A = A^T $$", 8, 11)
    >>> place.text[place.column - 1 : place.end_column - 1]
    'A^T'
    """

    line: int
    text: str
    column: int
    end_column: int


@dataclass(frozen=True)
class Repair:
    """A small edit that makes a false relation true. The note itself is never changed.

    Attributes:
        line: The line on which ``old`` starts, from 1.
        column: Where on that line, from 1.
        old: The text that stands there.
        new: What to put in its place.

    >>> print(Repair(3, 8, "H", "H^T"))
    it holds if `H` is `H^T`
    """

    line: int
    column: int
    old: str
    new: str

    def __str__(self) -> str:
        return say.HOLDS_IF(old=abridged(self.old), new=abridged(self.new))


@dataclass(frozen=True)
class Verdict:
    """The judgement of one displayed relation.

    Attributes:
        file: Name of the note.
        line: Line of the note, from 1, on which the relation's right side starts.
        status: ``defined`` and ``assumed`` claim nothing. ``refuted`` is a relation shown as a
            slip that is indeed false.
        message: The counter-example, the reason, or how the relation was tested.
        block: Line on which the TeX of its display starts.
        row: Its row within that display, from 0.
        code: The kind of verdict. Unlike the message, it stays the same between releases.
        column: Where on ``line`` the right side, or the fault in it, starts, from 1.
        end_column: The column after its last character.
        assumptions: The declarations, definitions and premises that it rests on.
        values: The counter-example, as pairs of a name and its rows of numbers.
        headline: The message without those numbers.
        excerpt: The row of the note that holds the fault.
        repair: For a false equation, the small edit that makes it true, if one was found.

    >>> print(Verdict("note.md", 7, "unchecked", "b is not declared", code="undeclared", column=3))
    note.md:7:3: unchecked: b is not declared [undeclared]
    """

    file: str
    line: int
    status: Status
    message: str
    block: int = 0
    row: int = 0
    code: str = ""
    column: int = 0
    end_column: int = 0
    assumptions: tuple[str, ...] = ()
    values: tuple[tuple[str, tuple[tuple[str, ...], ...]], ...] = ()
    headline: str = ""
    excerpt: Excerpt | None = None
    repair: Repair | None = None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" + f":{self.column}" * bool(self.column)
        return printable(
            f"{place}: {self.status}: {self.message}" + f" [{self.code}]" * bool(self.code)
        )


def printable(text: str) -> str:
    """A message quotes the note, whose control characters must not reach a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def abridged(tex: str) -> str:
    """On one line, and without its middle if it is long: an edit is at one of the ends."""
    tex = " ".join(tex.split())
    return tex if len(tex) <= 60 else f"{tex[:30]} ... {tex[-25:]}"
