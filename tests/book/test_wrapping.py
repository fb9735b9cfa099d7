"""Cutting a formula into pieces never changes what it says."""

import re

import pytest

from book._ext.mathml import parse, plain_text
from book._ext.wrapping import display_html
from prml_companion.check.tex import split_rows
from tests.book.sources import PAGES, markup


def pieces(tex):
    html = display_html(parse(tex, display=True))
    return [plain_text(piece) for piece in re.findall(r"<math.*?</math>", html)]


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        ("a + b = c", ["a+b=c"]),
        ("abcdefgh = -ijklmnop + qrstuvwxyz", ["abcdefgh", "=−ijklmnop", "+qrstuvwxyz"]),
        ("(abcdef + ghijk)(lmnopq + rstuv)", ["(abcdef+ghijk)", "(lmnopq+rstuv)"]),
        (r"\left[abcdefghijk + lmnopqrstuv\right]^2", ["[abcdefghijk", "+lmnopqrstuv]2"]),
        (r"\frac{abcdefghijk + lmnopqrstuv}{2}", ["abcdefghijk+lmnopqrstuv2"]),
    ],
)
def test_formulas_part_where_they_are_loosest(tex, expected):
    assert pieces(tex) == expected


def test_no_symbol_of_the_book_is_lost_or_moved():
    displays = [d for page in PAGES for d in re.findall(r"(?ms)^\$\$$(.*?)^\$\$$", markup(page))]
    rows = [row.tex for display in displays for row in split_rows(display)]
    assert rows
    for row in rows:
        tex = (
            rf"\begin{{aligned}}{row}\end{{aligned}}" if "\\begin" in row else row.replace("&", "")
        )
        assert "".join(pieces(tex)) == "".join(parse(tex, display=True).itertext()), row
