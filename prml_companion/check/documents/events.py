"""What a document holds, as far as the checker is concerned."""

from dataclasses import dataclass, field

from ..diagnostics import Problem, Span


@dataclass(frozen=True)
class Math:
    """A formula, whose TeX begins at offset ``start`` of the source."""

    tex: str
    start: int
    display: bool
    opener: str = field(default="", repr=False, compare=False)
    #: Whether the macros that it defines end with it, as they do in TeX but not in MathJax.
    is_group: bool = field(default=False, repr=False, compare=False)

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + len(self.tex))


@dataclass(frozen=True)
class Prose:
    """The words between two formulas. A blank line ends a paragraph."""

    text: str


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
    """A macro definition outside any formula. It lapses at offset ``until``, if that is given."""

    tex: str
    start: int
    until: int | None = None


@dataclass(frozen=True)
class Unreadable:
    """A place where mathematics may have been missed, and why."""

    problem: Problem


Event = Math | Prose | Heading | Enter | Leave | Macros | Unreadable
