"""Plant one slip of each kind in every checked row of a page, and see what the checker says."""

import random
from dataclasses import dataclass, replace

from prml_companion.check.documents import Math, read_document
from prml_companion.check.judge.session import LOOK_AHEAD, Session
from prml_companion.check.tex import split_rows
from tests.mutation.slips import KINDS


@dataclass(frozen=True)
class Planted:
    line: int
    kind: str
    tex: str
    status: str  # fails, unchecked or holds
    message: str


def plant(text):
    document = read_document(text, "markdown")
    session = Session(document.source, seed=0, strict=True, repairs=False)
    for at, event in enumerate(document.events):
        after = document.events[at + 1 : at + LOOK_AHEAD]
        # A fork lasts only until its parent is fed, so the slips go in first.
        if isinstance(event, Math) and event.display:
            yield from _in_display(session, document.source, event, after)
        session.feed(event, after)


def _claims(session, math, after):
    found = session.fork().feed(math, after)
    return [finding for finding in found if finding.outcome.status not in ("defined", "assumed")]


def _in_display(session, source, math, after):
    claims = _claims(session, math, after)
    if not claims or not all(claim.outcome.holds for claim in claims):
        return
    checked = sorted({claim.relation.row for claim in claims})
    rows = split_rows(math.tex)
    for number, row in enumerate(rows):
        defines = any(mark in row.tex for mark in (":=", r"\in ", r"\sim"))
        if defines and number not in checked:
            continue
        for kind in KINDS:
            options = list(kind(row.tex, math.tex))
            if options:
                written = math.tex[row.span.start : row.span.end]
                tex = random.Random(written + kind.__name__).choice(options)
                slipped = replace(math, tex=_rebuilt(rows, number, tex, checked))
                status, message = _worst(_claims(session, slipped, after))
                line = source.line(math.start + row.span.start)
                yield Planted(line, kind.__name__, " ".join(tex.split()), status, message)


def _worst(claims):
    """A slip that turns its claim into a definition or a premise has passed, too."""
    for status in ("fails", "unchecked", "holds"):
        for claim in claims:
            if claim.outcome.status == status:
                return status, claim.outcome.headline
    return "holds", "nothing is claimed any longer"


def _rebuilt(rows, number, tex, checked):
    """The display with one row replaced. To save time, steps far from that row are not tried."""
    near = [*[k for k in checked if k <= number][-1:], *[k for k in checked if k > number][:1]]
    solving = any("arrow" in row.tex for row in rows)
    lines = []
    for k, row in enumerate(rows):
        skipped = k in checked[1:] and k not in near and not solving
        mark = "assume" if row.mark == "assume" else "exempt untouched" * skipped
        text = " ".join((tex if k == number else row.tex).split())
        reason = f" && {row.reason}" * bool(row.reason)  # it may hold a condition
        lines.append(rf"{text}{reason} \\" + f" % check: {mark}" * bool(mark))
    return "\n".join([r"\begin{aligned}", *lines, r"\end{aligned}"])


def on_page(page):
    """Here and not in ``__main__``, so that a worker process can import it."""
    return list(plant(page.read_text("utf-8")))
