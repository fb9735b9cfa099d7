"""A fault is printed as a compiler prints one: its place, its row of source, and its values."""

import re

import numpy as np
import pytest

from prml_companion.check import check_text


def printed(given, row):
    return check_text(f"{given}\n\n{row}\n", name="note.md").text().splitlines()


def marked(source, carets):
    return source[carets.index("^") : len(carets)]


def test_the_place_the_row_and_the_code():
    head, source, carets, instead, *_ = printed("Let $a > 0$.", "$$ a + a = 3 a $$")
    assert re.fullmatch(r"note\.md:3:12: fails: .+ \[differs\]", head)
    assert source == "    3 | $$ a + a = 3 a $$"
    assert carets == "      |            ^"
    assert instead == "      |            2"


def test_without_a_repair_the_whole_side_is_marked():
    _, source, carets, values, *_ = printed("Let $a > 0$.", "$$ a + a = a^3 + 5 $$")
    assert marked(source, carets) == "a^3 + 5"
    assert values.split()[0] == "left"


def test_an_undeclared_name_is_marked_and_not_its_whole_side():
    head, source, carets, _ = printed("Let $a > 0$.", r"$$ a + a = 2 a + \zeta_0 a $$")
    assert re.fullmatch(r"note\.md:3:18: unchecked: .+ \[unstated\]", head)
    assert marked(source, carets) == r"\zeta_0"


@pytest.mark.parametrize(("words", "width"), [("故に", 4), ("e\u0301", 1), ("\t", 1)])
def test_the_mark_allows_for_the_width_of_characters(words, width):
    _, _, carets, *_ = printed("Let $a > 0$.", f"Thus {words}: \\[ a + a = 3a \\]")
    assert carets == "      | " + " " * (len("Thus : \\[ a + a = ") + width) + "^"


def test_a_long_row_is_cut_down_to_the_fault():
    _, source, carets, *_ = printed("Let $a > 0$.", f"$$ {'a + ' * 200} a = 7a $$")
    assert len(source) < 120
    assert marked(source, carets) == "7a"


def test_matrices_are_laid_out_in_rows_and_columns():
    matrix = r"\begin{pmatrix} 1 & -20 \\ 300 & 4 \end{pmatrix}"
    lines = printed("", f"$$ {matrix}^T = {matrix} $$")
    assert lines[4:6] == [
        "        left = [   1  300 ]   right = [   1  -20 ]",
        "               [ -20    4 ]           [ 300    4 ]",
    ]


def test_the_counter_example_can_be_followed_by_hand():
    (verdict,) = check_text(r"Let $A, B \in \mathbb{R}^{n \times n}$." + "\n\n$$AB = BA$$")
    shown = {name: np.array(rows, dtype=float) for name, rows in verdict.values}
    assert shown["A"].shape == (2, 2)
    # Four digits are shown.
    np.testing.assert_allclose(shown["left"], shown["A"] @ shown["B"], rtol=1e-3)
    np.testing.assert_allclose(shown["right"], shown["B"] @ shown["A"], rtol=1e-3)
