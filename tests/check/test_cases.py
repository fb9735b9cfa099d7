"""The reference notes: each gets the exit status that it should."""

import tomllib
from pathlib import Path

import pytest

from prml_companion.check import check_text

CASES, VERDICTS = (
    tomllib.loads((Path(__file__).parents[1] / "cases" / name).read_text("utf-8"))
    for name in ("check.toml", "verdicts.toml")
)
EXIT_STATUSES = {"holds": [0], "fails": [1], "not-red": [0, 2], "not-green": [1, 2]}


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
    codes = {"undeclared": "unstated", "unknown": "undeclared", "divergent": "diverges"}
    assert report[0].code == codes[case["id"].split("-")[0]]


@pytest.mark.parametrize("case", VERDICTS["case"], ids=lambda case: case["id"])
def test_treacherous_note_is_judged_rightly(case):
    report = check_text(case["text"], format=case.get("format", "markdown"))
    if case["want"] == "listed":
        assert len(report) >= case["text"].count("$$") // 2
    else:
        assert report.exit_status in EXIT_STATUSES[case["want"]], report
