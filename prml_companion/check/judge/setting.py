"""What the statements of one display share."""

from collections.abc import Callable
from dataclasses import dataclass

from ..diagnostics import Source, Span
from ..meaning.inference import Nearby
from ..meaning.leads import Lead
from ..meaning.scope import Premise, Scope


@dataclass(frozen=True)
class Setting:
    """The note's source and options, and the words around the display.

    Attributes:
        passing: Premises from the prose, such as "for N = 1", that end with the display.
        afterword: Gives a scope that also has what the display's reasons say, and the rest of
            its sentence, as in "provided that a > 1"; or None if there is no such thing.
        nearby: Gives the formulas around the display.
        is_casual: Whether the note has so far left most of its names undeclared.
        repairs: Whether to look for the repair of a line that fails anyway.
        doubts: Whether a failure may be put down to a relation that was perhaps a premise.
    """

    source: Source
    seed: int
    strict: bool
    lead: Lead = Lead()
    passing: tuple[Premise, ...] = ()
    afterword: Callable[[Scope], Scope | None] = lambda _: None
    nearby: Callable[[], Nearby] = Nearby
    is_casual: bool = False
    repairs: bool = True
    doubts: bool = True

    def line(self, span: Span) -> int:
        return self.source.line(span.start)
