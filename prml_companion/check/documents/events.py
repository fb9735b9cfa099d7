"""What a document holds, as far as the checker is concerned."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Math:
    """A formula: ``tex`` starts on ``line`` of the file (from 1) and keeps its newlines."""

    tex: str
    line: int
    display: bool


@dataclass(frozen=True)
class Heading:
    """The start of a section; level 1 is the outermost."""

    level: int


@dataclass(frozen=True)
class Enter:
    """The start of a box whose declarations are its own."""


@dataclass(frozen=True)
class Leave:
    """The end of the box last entered."""


@dataclass(frozen=True)
class Macros:
    """Macro definitions that stand outside any formula."""

    tex: str
    line: int


@dataclass(frozen=True)
class Unreadable:
    """A place where mathematics may have been missed, and why."""

    message: str
    line: int


Event = Math | Heading | Enter | Leave | Macros | Unreadable
