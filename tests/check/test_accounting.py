"""Every displayed relation gets exactly one record, however it is wrapped, and no slip hides."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from prml_companion.check import check_text
from tests.check.generated import CLAIM, CONDITION, notes

QUICK = settings(derandomize=True, deadline=None, database=None, max_examples=100)
FLAG = re.compile(f"[{CLAIM}{CONDITION}]")


def accounted(text, format):
    """The report, and the record of each flag, after checking that they match line by line."""
    report = check_text(FLAG.sub("", text), format=format)
    records = sorted(report.all, key=lambda verdict: (verdict.line, verdict.column))
    lines = [text.count("\n", 0, flag.start()) + 1 for flag in FLAG.finditer(text)]
    assert [record.line for record in records] == lines, report.text(verbose=True)
    return report, records


@QUICK
@given(notes())
def test_each_relation_has_one_record_and_each_true_claim_holds(note):
    report, records = accounted(*note)
    for flag, record in zip(FLAG.findall(note[0]), records, strict=True):
        allowed = ["holds"] if flag == CLAIM else ["holds", "assumed"]
        assert record.status in allowed, report.text(verbose=True)


@QUICK
@given(notes(), st.data())
def test_a_false_relation_never_holds(note, data):
    text, format = note
    number, flag = data.draw(st.sampled_from(list(enumerate(FLAG.finditer(text)))))
    report, records = accounted(f"{text[: flag.end()]}-1 + {text[flag.end() :]}", format)
    is_assumed = flag[0] == CONDITION and records[number].status == "assumed"
    is_caught = records[number].status == "fails" and report.exit_status == 1
    assert is_caught or is_assumed, report.text(verbose=True)
