"""What the checker says about one relation."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["holds", "fails", "unchecked", "exempt", "refuted"]


@dataclass(frozen=True)
class Verdict:
    """The judgement of one displayed relation.

    Attributes:
        file: Name of the note.
        line: Line of the note, from 1, on which the relation's right side starts.
        status: ``refuted`` is a relation shown as a slip that is indeed false.
        message: The counter-example, the reason, or how the relation was tested.
        block: Line on which the TeX of its display starts.
        row: Its row within that display, from 0.

    >>> print(Verdict("note.md", 7, "unchecked", "b is not declared"))
    note.md:7: unchecked: b is not declared
    """

    file: str
    line: int
    status: Status
    message: str
    block: int = 0
    row: int = 0

    def __str__(self) -> str:
        # A message quotes the note, whose control characters must not reach a terminal.
        text = f"{self.file}:{self.line}: {self.status}: {self.message}"
        return "".join(letter if letter.isprintable() else " " for letter in text)
