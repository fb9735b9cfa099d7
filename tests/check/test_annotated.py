"""The reader of annotated notes notices a wrong expectation, and a mistyped one."""

import pytest

from tests.check.annotated import mismatches, read_cases


def case_with(marker):
    text = f"[case sum]\n-- a comment\nLet $a > 0$.\n\n$$a + a = 2a = 3a$$ {marker}"
    (case,) = read_cases(text, "a.notes")
    return case


def test_the_right_marker_passes():
    assert mismatches(case_with("%% holds, fails:differs"), seed=0) == []


@pytest.mark.parametrize(
    "marker",
    ["", "%% holds", "%% fails, holds", "%% holds, fails:shape", "%% holds, fails, fails"],
)
def test_a_wrong_marker_is_reported_with_its_line_in_the_file(marker):
    (wrong,) = mismatches(case_with(marker), seed=0)
    assert wrong.startswith("a.notes:5: ")
    assert "found     fails:differs" in wrong


def test_a_marker_on_a_line_with_no_record_is_reported():
    (case,) = read_cases("[case prose]\nOnly words. %% holds", "a.notes")
    (wrong,) = mismatches(case, seed=0)
    assert "found     no record" in wrong


@pytest.mark.parametrize(
    "text",
    [
        "[case a]\nx %% hold",
        "[case a]\nx %% fails:typo",
        "[case a]\n[case a]",
        "\n[case a x]",
        "\nx",
    ],
)
def test_a_mistyped_file_is_refused(text):
    with pytest.raises(ValueError, match="a.notes:2: "):
        read_cases(text, "a.notes")
