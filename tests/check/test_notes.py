"""Notes in many hands: the right version holds, and a planted slip is found."""

import pytest

from prml_companion.check import check_text
from tests.check.corpus import NOTES


@pytest.mark.parametrize("name", NOTES)
def test_the_note_holds_and_its_slip_fails(name):
    right, slipped = map(check_text, NOTES[name])
    assert right.exit_status == 0, right
    assert slipped.exit_status == 1, slipped.text(verbose=True)


@pytest.mark.parametrize(
    "name",
    [
        "algebra-woodbury",
        "algebra-cauchy-schwarz",
        "rounding-cancellation",
        "rounding-far-tail",
        "rounding-logarithm-of-one",
        "rounding-tiny",
        "rounding-two-signs",
    ],
)
def test_no_seed_decides_a_verdict(name):
    for text, status in zip(NOTES[name], (0, 1), strict=True):
        assert [s for s in range(50) if check_text(text, seed=s).exit_status != status] == []
