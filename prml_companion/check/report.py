"""The verdicts on a note, as a sequence that prints and displays well."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from typing import get_args, overload

from .layout import laid_out
from .verdict import Status, Verdict

_ONE_AND_MANY = {
    "holds": ("holds", "hold"),
    "fails": ("fails", "fail"),
    "refuted": ("slip refuted", "slips refuted"),
}
_COLOURS = {"holds": "#2e8b57", "fails": "#d9382e", "unchecked": "#b07400"}


class Report(Sequence[Verdict]):
    """One verdict for each displayed relation, in reading order.

    A relation that is shown as a slip and is indeed false is left out of the sequence.

    Attributes:
        refuted: The verdicts on those slips.
        all: Both kinds, in reading order.

    >>> report = Report([Verdict("a.md", 3, "holds", ""), Verdict("a.md", 4, "fails", "1 != 2")])
    >>> print(report)
    a.md:4: fails: 1 != 2
    1 holds, 1 fails
    >>> report.exit_status, report[1].line
    (1, 4)
    """

    def __init__(self, verdicts: Iterable[Verdict] = ()) -> None:
        self.all = tuple(verdicts)
        self.refuted = tuple(verdict for verdict in self.all if verdict.status == "refuted")
        self._listed = tuple(verdict for verdict in self.all if verdict.status != "refuted")

    @overload
    def __getitem__(self, index: int) -> Verdict: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Verdict]: ...
    def __getitem__(self, index: int | slice) -> Verdict | Sequence[Verdict]:
        return self._listed[index]

    def __len__(self) -> int:
        return len(self._listed)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Report) and self.all == other.all

    def __hash__(self) -> int:
        return hash(self.all)

    @property
    def counts(self) -> dict[Status, int]:
        """How many verdicts there are of each status, zeros included."""
        counted = Counter(verdict.status for verdict in self.all)
        return {status: counted[status] for status in get_args(Status)}

    @property
    def exit_status(self) -> int:
        """1 if something fails; else 2 if something is unchecked or nothing is claimed; else 0."""
        counts = self.counts
        if counts["fails"]:
            return 1
        return 2 if counts["unchecked"] or not self._has_claims else 0

    @property
    def _has_claims(self) -> bool:
        return any(verdict.status not in ("defined", "assumed") for verdict in self.all)

    @property
    def summary(self) -> str:
        """The counts in words, such as ``12 hold, 1 fails``."""
        counted = [
            f"{count} {_ONE_AND_MANY.get(status, (status, status))[count > 1]}"
            for status, count in self.counts.items()
            if count
        ]
        if self._has_claims:
            return ", ".join(counted)
        if counted:
            return f"nothing to check: {', '.join(counted)}, and nothing claimed"
        return "nothing to check: no displayed relation was found (inline math only declares)"

    def text(self, *, verbose: bool = False) -> str:
        """Each fault, or every verdict if ``verbose``, and then the summary."""
        return self.listing(v for v in self.all if verbose or v.status in ("fails", "unchecked"))

    def listing(self, shown: Iterable[Verdict]) -> str:
        """Some of the verdicts, and then the summary of all."""
        return "\n".join([*(laid_out(v) if v.excerpt else str(v) for v in shown), self.summary])

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        # The class names keep MathJax from typesetting the TeX that messages quote.
        style = 'style="text-align:left;padding:0.2em 0.8em 0.2em 0"'
        cell = f"<td {style}>"
        rows = "".join(
            f"<tr>{cell}{escape(verdict.file)}:{verdict.line}</td>"
            f'{cell}<b style="padding-left:0.4em;'
            f'border-left:0.3em solid {_COLOURS.get(verdict.status, "grey")}">'
            f"{verdict.status}</b></td>{cell}<code>{escape(verdict.message)}</code></td></tr>"
            for verdict in self.all
        )
        header = "".join(f"<th {style}>{name}</th>" for name in ("Line", "Verdict", "Why"))
        content = f"<thead><tr>{header}</tr></thead><tbody>{rows}</tbody>"
        table = f'<table style="margin-left:0">{content}</table>'
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"{table if rows else ''}<p>{escape(self.summary)}</p></div>"
        )
