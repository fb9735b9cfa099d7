"""The reference notes: each holds, and fails with its slip."""

import tomllib
from pathlib import Path

import pytest

from prml_companion.check import check_text

CASES = tomllib.loads((Path(__file__).parents[1] / "cases/check.toml").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES["case"], ids=lambda case: case["id"])
def test_note_holds_and_its_slip_fails(case):
    report = check_text(case["text"])
    assert report.exit_status == 0, report
    old, new = case["slip"]
    report = check_text(new.join(case["text"].rsplit(old, 1)))
    assert report.exit_status == 1, report


@pytest.mark.parametrize("case", CASES["undecided"], ids=lambda case: case["id"])
def test_undecided_note_says_why(case):
    report = check_text(case["text"])
    assert [verdict.status for verdict in report] == ["unchecked"]
    codes = {"undeclared": "undeclared", "unknown": "syntax", "divergent": "diverges"}
    assert report[0].code == codes[case["id"].split("-")[0]]
