"""Every displayed line of the book is checked."""

import re
from collections import Counter
from functools import cache, partial

import pytest

from prml_companion.check import check_file
from prml_companion.check.documents import Math, read_document
from prml_companion.check.tex import split_rows
from tests.book.sources import PAGES, page_name

ARROW = re.compile(r"\\(?:(?:R|Longr|Leftr|Longleftr)ightarrow|implies|iff)\b")
OPENING_ARROW = re.compile(rf"(?:\s|&|\\begin\{{\w+\}}|\\q?quad)*{ARROW.pattern}")

report_on = cache(partial(check_file, strict=True))


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_line_holds(page):
    faults = [str(v) for v in report_on(page) if v.status in ("fails", "unchecked")]
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def test_few_claims_are_exempt():
    counts = Counter(verdict.status for page in PAGES for verdict in report_on(page))
    claims = counts.total() - counts["defined"] - counts["assumed"]
    assert counts["holds"] >= 0.97 * claims > 0, counts


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_no_claim_is_quietly_taken_as_a_premise(page):
    document = read_document(page.read_text("utf-8"), "markdown")
    displays = [event for event in document.events if isinstance(event, Math) and event.display]
    allowed = set()
    for display, after in zip(displays, [*displays[1:], None], strict=False):
        leads_on = ARROW.search(display.tex) or (after and OPENING_ARROW.match(after.tex))
        for number, row in enumerate(split_rows(display.tex)):
            if leads_on or row.mark == "assume":
                allowed.add((document.source.line(display.start), number))
    premises = [verdict for verdict in report_on(page) if verdict.code == "premise"]
    assert [str(v) for v in premises if (v.block, v.row) not in allowed] == []
