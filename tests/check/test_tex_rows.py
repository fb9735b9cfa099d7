"""Displays split into rows."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prml_companion.check.tex import split_rows


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"a = b \\[4pt] c = d \\", ["a = b", "c = d"]),
        (r"a = b \\ [c] = d", ["a = b", "[c] = d"]),
        (
            r"\begin{equation}\label{x}\begin{split} a &= b \\ &= c \end{split}\end{equation}",
            ["a &= b", "&= c"],
        ),
        (r"\begin{alignat*}{2} a &= b &&+ c \nonumber \end{alignat*}", ["a &= b &&+ c"]),
        (r"\begin{array}{rcl} a &=& b \\ && c \end{array}", ["a &=& b", "&& c"]),
        (r"\begin{eqnarray} a &=& b \\ & & {} + c \end{eqnarray}", ["a &=& b", "& & {} + c"]),
        (r"\begin{aligned}[t] a &= b && c &= d \end{aligned}", ["a &= b && c &= d"]),
        (r"\begin{aligned} a \end{aligned} \quad \begin{aligned} b \end{aligned}", ["a", "b"]),
        (r"\begin{aligned} a \\ \end{aligned}.", ["a"]),
        (r"a &= b \\ \intertext{so} &= c", ["a &= b", "&= c"]),
        (r"a = \frac{b \\ c = {d}", [r"a = \frac{b", "c = {d}"]),
        ("a % b \\\\ {\n= 5\\%", ["a = 5\\%"]),
    ],
)
def test_rows(tex, expected):
    assert [row.tex for row in split_rows(tex)] == expected


@pytest.mark.parametrize(
    "tex",
    [
        r"\begin{pmatrix} a && b \\ c && d \end{pmatrix} = M",
        r"M = \left( \begin{array}{cc} a & b \\ c & d \end{array} \right)",
        r"f = \begin{cases} 1 & x > 0 \\ 0 & x \le 0 \end{cases}",
        r"\sum_{\substack{i \\ j}} a",
    ],
)
def test_inner_rows_stay_together(tex):
    assert [(row.tex, row.reason) for row in split_rows(tex)] == [(tex, "")]


def test_lines_reasons_tags_and_marks():
    tex = r"""
\begin{aligned}
a
&= b && \text{by parts} \\ % check: exempt too hard
&= c \tag{2.15, 2.267} % check: refute
\\
% check: exempt the next one
&= d \\
&= e
\end{aligned} \tag{3}"""
    rows = split_rows(tex)
    assert [tex.count("\n", 0, row.span.start) for row in rows] == [2, 4, 7, 8]
    assert [(row.tex, row.reason, row.tags, row.mark, row.mark_reason) for row in rows] == [
        ("a &= b", r"\text{by parts}", (), "exempt", "too hard"),
        ("&= c", "", ("2.15", "2.267"), "refute", ""),
        ("&= d", "", (), "exempt", "the next one"),
        ("&= e", "", ("3",), "", ""),
    ]


def test_a_mark_before_the_first_row_marks_them_all():
    rows = split_rows("\n% check: refute\n\\begin{aligned} a \\\\ b \\end{aligned}")
    assert [row.mark for row in rows] == ["refute", "refute"]


PIECES = r"\begin{align} \end{align} \begin{array} \end{cases} { } \\ & % \tag a \ ."


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES.split(), "\n", "% check: refute"])).map("".join))
def test_the_rows_of_any_text_lie_in_it_in_order(tex):
    ends = [0, *(end for row in split_rows(tex) if row.tokens for end in row.span), len(tex)]
    assert ends == sorted(ends)
