"""Every displayed line of the book is checked."""

from collections import Counter
from functools import cache

import pytest

from prml_companion.check import check_file
from tests.book.sources import PAGES, page_name

report_on = cache(check_file)


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_line_holds(page):
    faults = [str(v) for v in report_on(page) if v.status in ("fails", "unchecked")]
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def test_few_relations_are_exempt():
    counts = Counter(verdict.status for page in PAGES for verdict in report_on(page))
    assert counts["holds"] >= 0.97 * counts.total() > 0, counts
