"""Formulas become statements and trees, with no declaration in sight."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prml_companion.check.syntax import Role, read_statements, tree
from prml_companion.check.tex import split_rows

A, B, C = map(tree.Name, "abc")


def statements(tex):
    return read_statements(split_rows(tex))


def parsed(tex):
    (statement,) = statements(tex)
    (side,) = statement.sides
    return side


def product(*bases):
    return tree.Product(tuple(map(tree.Factor, bases)))


def bracket(node):
    return tree.Bracket(("(", ")"), tree.Listing((node,)))


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        ("a - b c", tree.Sum((A, tree.Negative(product(B, C))))),
        ("a (b)", product(A, bracket(B))),
        (r"\frac{a + b}{c}", tree.Fraction(tree.Sum((A, B)), C)),
        (r"\sqrt[a]{b}", tree.Root(B, A)),
        ("|a| b |c|", product(tree.Bars("bars", A), B, tree.Bars("bars", C))),
        ("c (a < b)", product(C, bracket(tree.Comparison((A, B), ("<",))))),
        (r"\sum_a b + c", tree.Sum((tree.Series(True, (tree.Index(A),), (), B), C))),
        (r"\iint a \, db \, dc", tree.Integral((B, C), None, None, A)),
        (r"\frac{\partial a}{\partial b}", tree.Derivative((B,), A, on_top=True)),
    ],
)
def test_trees(tex, expected):
    assert parsed(tex) == expected


def test_a_subscript_is_both_a_label_and_an_index():
    script = parsed("x_{a+b}").sub
    assert (script.text, script.content.only) == ("a+b", tree.Sum((A, B)))


def test_each_node_has_the_span_of_its_text():
    tex = r"1 + \frac{a  b}{(c)}"
    spans = {type(node): tex[slice(*node.span)] for node in parsed(tex).walk()}
    assert spans[tree.Sum] == tex
    assert spans[tree.Fraction] == r"\frac{a  b}{(c)}"
    assert (spans[tree.Product], spans[tree.Bracket]) == ("a  b", "(c)")


@pytest.mark.parametrize(
    ("tex", "role"),
    [
        (r"a = b, \quad c < 1", Role.STEP),
        (r"a = b \quad \text{if } c < 1", Role.CONDITION),
        (r"a = b \quad (c < 1)", Role.CONDITION),
        (r"a = b, \text{ where } c < 1", Role.EXPLANATION),
        (r"a &= b && \text{because $c < 1$}", Role.REMARK),
    ],
)
def test_the_words_before_a_relation_give_its_role(tex, role):
    assert [(s.signs, s.role) for s in statements(tex)] == [(("=",), Role.STEP), (("<",), role)]


def test_a_chain_runs_on_over_rows():
    (chain,) = statements(r"a &= b \\ &\quad + c \\ &\le c")
    assert chain.sides == (A, tree.Sum((B, C)), C)
    assert [(relation.sign, relation.row) for relation in chain.relations] == [
        ("=", 0),
        (r"\le", 2),
    ]


def test_an_arrow_parts_two_statements():
    found = statements(r"a = b \implies b = c")
    assert [(s.sides, bool(s.arrow)) for s in found] == [((A, B), False), ((B, C), True)]


def test_a_relation_in_brackets_or_a_script_is_no_step():
    (statement,) = statements(r"\sum_{a=1}^b P(c > a) \le b")
    assert statement.signs == (r"\le",)


def test_what_cannot_be_read_spoils_its_own_side_alone():
    (chain,) = statements(r"a = b + \cup = c")
    spoiled = [any(isinstance(n, tree.Unreadable) for n in side.walk()) for side in chain.sides]
    assert spoiled == [False, True, False]


PIECES = r"a 2 + - / ^2 _a ' ! | \frac \sqrt \sum \int d \lim \partial \nabla \ln (a) \dots , \quad"


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.lists(st.sampled_from(PIECES.split()), max_size=5), min_size=2, max_size=4))
def test_each_sign_is_in_one_statement_however_little_sense_the_sides_make(sides):
    tex = " = ".join(" ".join(["b", *side, "b b"]) for side in sides)
    found = [relation.span.start for s in statements(tex) for relation in s.relations]
    assert sorted(found) == [at for at, character in enumerate(tex) if character == "="]
