"""Tokens keep their places, equal meanings get one spelling, and no relation sign is lost."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prml_companion.check.tex import MacroTable, lex, respell, spelled

QUICK = settings(derandomize=True, deadline=None, database=None, max_examples=200)
PIECES = r"a 1 . \alpha \frac \sqrt \mathbf \text \left \right \big ( ) { } ^ _ ' | \, \\ & \ $"


def canonical(tex):
    return [token._replace(span=None) for token in respell(MacroTable().expand(lex(tex))).tokens]


def written(tex, token):
    return tex[token.span.start : token.span.end]


@QUICK
@given(st.lists(st.sampled_from([*PIECES.split(), " "])).map("".join), st.integers(0, 99))
def test_tokens_cover_the_source_from_its_offset(tex, start):
    assert "".join(written("#" * start + tex, token) for token in lex(tex, start)) == tex


def test_a_respelled_token_points_at_what_was_written():
    tex = r"α  \leq \mathbf{x} + 12.5"
    assert [(token.text, written(tex, token)) for token in respell(lex(tex)).tokens] == [
        (r"\alpha", "α"),
        (r"\le", r"\leq"),
        ("x", r"\mathbf{x}"),
        ("+", "+"),
        ("12.5", "12.5"),
    ]


def test_a_macro_body_stands_at_its_use_and_an_argument_at_its_own_place():
    macros, tex = MacroTable(), r"y + \twice{z}"
    macros.expand(lex(r"\newcommand{\twice}[1]{2#1}", 100))
    places = {token.text: written(tex, token) for token in macros.expand(lex(tex))}
    assert places["2"].startswith(r"\twice")
    assert (places["y"], places["z"]) == ("y", "z")


@pytest.mark.parametrize(
    "spellings",
    [
        [r"\frac{1}{2}", r"\tfrac12", r"\dfrac 1 2", r"{1 \over 2}"],
        [r"A^\top", r"A^{\mathsf{T}}", r"A^\intercal", r"A^{\rm T}"],
        [r"(a)", r"\left(a\right)", r"\bigl(a\bigr)", r"{(}{a})", r"\color{red}(a)"],
        [r"a \le b", r"a \leq b", r"a \leqslant b", "a ≤ b", "a <= b"],
        [r"a := b", r"a \coloneqq b", r"a \triangleq b"],
        [r"x_i^2", r"x_{i}^{2}", r"x _ i ^ 2"],
        [r"\boldsymbol\mu", r"\bm{\mu}", r"\boldsymbol{μ}"],
    ],
    ids=lambda spellings: spellings[0],
)
def test_equal_meanings_have_equal_text(spellings):
    assert len({spelled(canonical(tex)) for tex in spellings}) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [("x", r"\mathbf{x}"), ("x", r"\hat{x}"), ("x^12", "x^{12}"), ("a = b", r"a \not= b")],
)
def test_different_meanings_stay_apart(one, other):
    assert canonical(one) != canonical(other)


@QUICK
@given(st.lists(st.sampled_from(PIECES.split())).map(" ".join))
def test_no_damage_after_a_relation_loses_it(damage):
    tex = f"a < b {damage}"
    result = respell(lex(tex))
    assert [written(tex, token) for token in result.tokens if token.text == "<"] == ["<"]


def test_a_relation_in_a_label_is_set_aside():
    result = respell(lex(r"\underbrace{(a - a)}_{= 0} < 1"))
    assert spelled(result.tokens) == "(a-a)<1"
    assert [spelled(remark) for remark in result.remarks] == ["(a-a)=0"]
