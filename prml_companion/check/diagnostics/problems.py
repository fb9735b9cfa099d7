"""The ways in which reading or evaluating a line can stop. Each class has its code."""

import re
from dataclasses import dataclass
from typing import ClassVar, Self

from .codes import Code
from .spans import NOWHERE, Span


class Problem(Exception):
    """Why a line cannot be judged, or is wrong before any values are compared."""

    code: ClassVar[Code]

    def __init__(self, message: str, span: Span = NOWHERE) -> None:
        super().__init__(message)
        self.span = span

    def at(self, span: Span) -> Self:
        """The same problem, placed at ``span`` unless it has a place already."""
        if self.span == NOWHERE:
            self.span = span
        return self


class UnreadableError(Problem):
    """Part of a file may hold mathematics that could not be found."""

    code = Code.UNREADABLE


class MalformedError(Problem):
    """The TeX is not a formula."""

    code = Code.SYNTAX


class AmbiguousError(Problem):
    """The formula has two readings."""

    code = Code.AMBIGUOUS


class UnsupportedError(Problem):
    """The formula has a meaning that the checker cannot compute."""

    code = Code.UNSUPPORTED


class UndeclaredError(Problem):
    """A name has no meaning."""

    code = Code.UNDECLARED


class FreeIndexError(UndeclaredError):
    """An index is neither summed over nor declared."""

    code = Code.FREE_INDEX


class LimitError(Problem):
    """The line is past a stated limit of size, nesting or work."""

    code = Code.LIMIT


class EmptyError(Problem):
    """The sides agree for a reason that would make any such line true."""

    code = Code.EMPTY


class UnstatedError(Problem):
    """The line is false as it stands, but may rest on something that the note leaves out."""

    code = Code.UNSTATED


class DomainError(Problem):
    """A function was applied outside its domain, on values that the declarations allow."""

    code = Code.DOMAIN


class InternalError(Problem):
    """The checker itself is at fault."""

    code = Code.INTERNAL


class IllFormedError(Problem):
    """The expression is wrong as it stands, so its line fails."""


class ShapeError(IllFormedError):
    """Two shapes clash."""

    code = Code.SHAPE


class ParameterError(IllFormedError):
    """A density has no such parameter."""

    code = Code.PARAMETER


class BadDrawError(Problem):
    """This draw decides nothing, but another may."""


class OversizeError(BadDrawError):
    """At these sizes the line is past a limit."""

    code = Code.LIMIT


class InaccurateError(BadDrawError):
    """A value overflowed, hit a pole, or could not be computed accurately."""

    code = Code.INACCURATE


class DivergenceError(BadDrawError):
    """An integral or a series has no finite value."""

    code = Code.DIVERGES


class OutOfRangeError(BadDrawError):
    """An index lies outside its family or array."""

    code = Code.INDEX


class RejectedError(BadDrawError):
    """The draw breaks a stated condition or premise."""

    code = Code.NO_DRAW


@dataclass(frozen=True)
class Sentence:
    """Wording with ``<fields>`` to fill in. Braces and dollars are left free for TeX."""

    template: str

    def __call__(self, **fields: object) -> str:
        return re.sub(r"<(\w+)>", lambda field: str(fields[field[1]]), self.template)


@dataclass(frozen=True)
class Message[ProblemType: Problem]:
    """The wording of a problem of one class."""

    kind: type[ProblemType]
    template: str

    def __call__(self, span: Span = NOWHERE, /, **fields: object) -> ProblemType:
        return self.kind(Sentence(self.template)(**fields), span)
