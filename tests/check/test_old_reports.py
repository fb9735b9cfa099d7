"""A report and a verdict that release 0.1.0 pickled, under each protocol, still open and print."""

import pickle
from pathlib import Path

import pytest

from prml_companion.check import Report, Verdict

PICKLES = pickle.loads(Path(__file__).with_name("0.1.0-report.pickle").read_bytes())


@pytest.mark.parametrize("protocol", range(len(PICKLES)))
def test_they_say_what_they_said(protocol):
    report, verdict = pickle.loads(PICKLES[protocol])
    message = "left = 5.6, right = 8.4 at a = 2.8; line 3 is the odd one out"
    assert verdict == Verdict("note.md", 3, "fails", message, block=3)
    assert str(verdict) == str(report).splitlines()[0] == f"note.md:3: fails: {message}"
    assert report.summary == "1 holds, 1 fails, 1 unchecked, 1 slip refuted"
    assert (len(report), report.exit_status) == (3, 1)
    assert message in report._repr_html_()
    assert pickle.loads(pickle.dumps(report)) == Report(report.all)
