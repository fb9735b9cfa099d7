"""Plant one slip of each kind in every checked row of a page, and see what the checker says."""

import random
from dataclasses import dataclass, replace

from prml_companion.check.documents import Math, read_document
from prml_companion.check.rows import split_rows
from prml_companion.check.session import Session
from tests.mutation.slips import KINDS


@dataclass(frozen=True)
class Planted:
    line: int
    kind: str
    tex: str
    status: str  # fails, unchecked or holds
    message: str


def plant(text, name):
    session = Session(name)
    for event in read_document(text, "markdown"):
        displayed = isinstance(event, Math) and event.display
        before = session.fork() if displayed else None
        verdicts = session.feed(event)
        if displayed and verdicts and all(verdict.status == "holds" for verdict in verdicts):
            yield from _in_display(before, event, sorted({verdict.row for verdict in verdicts}))


def _in_display(session, math, checked):
    rows = split_rows(math.tex)
    for number, row in enumerate(rows):
        defines = any(mark in row.tex for mark in (":=", r"\in ", r"\sim"))
        if defines and number not in checked:
            continue
        for kind in KINDS:
            options = list(kind(row.tex, math.tex))
            if options:
                tex = random.Random(row.tex + kind.__name__).choice(options)
                slipped = replace(math, tex=_rebuilt(rows, number, tex, checked))
                worst = min(session.fork().feed(slipped), key=_severity, default=None)
                status = worst.status if worst and worst.status != "exempt" else "holds"
                message = worst.message if worst else ""
                line = math.line + row.line
                yield Planted(line, kind.__name__, " ".join(tex.split()), status, message)


def _severity(verdict):
    return ["fails", "unchecked", "holds", "exempt"].index(verdict.status)


def _rebuilt(rows, number, tex, checked):
    """The display with one row replaced. To save time, steps far from that row are not tried."""
    near = [*[k for k in checked if k <= number][-1:], *[k for k in checked if k > number][:1]]
    solving = any("arrow" in row.tex for row in rows)
    lines = []
    for k, row in enumerate(rows):
        skipped = k in checked[1:] and k not in near and not solving
        mark = " % check: exempt untouched" * skipped
        lines.append(" ".join((tex if k == number else row.tex).split()) + r" \\" + mark)
    return "\n".join([r"\begin{aligned}", *lines, r"\end{aligned}"])
