"""What a caller can ask of the checker, besides the note."""

from dataclasses import dataclass
from numbers import Integral

from .diagnostics import Problem
from .documents import Macros, Math, Unreadable, read_document
from .tex import MacroTable, lex


@dataclass(frozen=True)
class Options:
    """As the arguments of ``check_text``. They are checked at once."""

    seed: int = 0
    strict: bool = False
    macros: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise ValueError(f"seed must be a whole number, 0 or more, not {self.seed!r}")
        if not isinstance(self.macros, str):
            raise TypeError(
                f"macros must be the text of a preamble, not {type(self.macros).__name__}"
            )
        self.macro_table()

    def macro_table(self) -> MacroTable:
        """All that the preamble defines, inside a formula too, as a Markdown file would."""
        table, preamble = MacroTable(), read_document(self.macros, "tex")
        for event in preamble.events:
            try:
                if isinstance(event, Unreadable):
                    raise event.problem
                if isinstance(event, Macros | Math):
                    table.expand(lex(event.tex, event.start))
            except Problem as problem:
                line = preamble.source.line(getattr(event, "start", problem.span.start))
                raise ValueError(f"macros, line {line}: {problem}") from None
        return table
