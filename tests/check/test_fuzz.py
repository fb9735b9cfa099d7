"""Generated expressions agree with NumPy, and no text ends in a traceback."""

import re

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from prml_companion.check import check_text
from prml_companion.check.diagnostics import Code
from tests.check.corpus import NOTES

QUICK = settings(derandomize=True, deadline=None, database=None, max_examples=100)

A = np.array([[2.0, -1.0], [0.5, 3.0]])
B = np.array([[1.0, 4.0], [-2.0, 0.25]])


def typeset(value):
    if np.ndim(value):
        rows = r" \\ ".join(" & ".join(map(typeset, row)) for row in value)
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
    return np.format_float_positional(value, trim="-")


GIVEN = f"$a := 0.7$, $b := 1.9$, $A := {typeset(A)}$, $B := {typeset(B)}$\n\n"


def grow(leaves, unary, binary):
    """Trees of (TeX, value), from templates and the NumPy functions that they stand for."""

    def apply(rule, *operands):
        template, function = rule
        texts, values = zip(*operands, strict=True)
        with np.errstate(all="ignore"):
            return template % texts, function(*values)

    return st.recursive(
        st.sampled_from(leaves),
        lambda trees: (
            st.builds(apply, st.sampled_from(unary), trees)
            | st.builds(apply, st.sampled_from(binary), trees, trees)
        ),
        max_leaves=6,
    )


SUMS = [("%s + %s", np.add), ("%s - (%s)", np.subtract)]
MATRICES = grow(
    [("A", A), ("B", B), ("AB^T", A @ B.T), ("A^{-1} B", np.linalg.solve(A, B))],
    [(r"(%s)^\top", np.transpose), ("(%s)^2", lambda m: m @ m), (r"\frac12 [%s]", lambda m: m / 2)],
    [
        *SUMS,
        (r"(%s) \left( %s \right)", np.matmul),
        (r"\mathrm{tr}(%s) (%s)", lambda m, n: np.trace(m) * n),
    ],
)
SCALARS = grow(
    [("a", 0.7), ("b", 1.9), ("3", 3.0), (r"2\pi", 2 * np.pi), ("-a^2", -0.49), ("|A|", 6.5)],
    [
        (r"\cos(%s)", np.cos),
        (r"\tanh^2(%s)", lambda x: np.tanh(x) ** 2),
        (r"e^{-(%s)^2 / 50}", lambda x: np.exp(-(x**2) / 50)),
        (r"\ln(1 + \left| %s \right|)", lambda x: np.log1p(abs(x))),
        (r"\sqrt{1 + (%s)^2}", lambda x: np.hypot(1, x)),
        (r"\sum_{k=1}^3 k (%s)", lambda x: 6 * x),
    ],
    [
        *SUMS,
        (r"(%s) \cdot (%s)", np.multiply),
        (r"\frac{%s}{1 + (%s)^2}", lambda x, y: x / (1 + y**2)),
    ],
)


@QUICK
@given(SCALARS | MATRICES)
def test_expressions_agree_with_numpy(expression):
    tex, value = expression
    assume(1e-3 < np.abs(value).max() < 1e4)
    report = check_text(f"{GIVEN}$${tex} = {typeset(value)}$$ $${tex} = {typeset(value * 1.01)}$$")
    assert [verdict.status for verdict in report] == ["holds", "fails"], report


def words(text):
    return re.findall(r"\\[A-Za-z]+|\\.|\$\$|.", text, re.DOTALL)


ALGEBRA = [right for right, _ in NOTES.values() if not re.search(r"\\i+nt|\\sim", right)]
WORDS = sorted({word for right, _ in NOTES.values() for word in words(right)})


@st.composite
def damaged_notes(draw):
    note = words(draw(st.sampled_from(ALGEBRA)))
    for _ in range(draw(st.integers(1, 3))):
        at = len(note) - 1 - draw(st.integers(0, len(note) - 1))
        note[at : at + draw(st.integers(0, 2))] = draw(st.lists(st.sampled_from(WORDS), max_size=2))
    return "".join(note)


@settings(QUICK, max_examples=300)
@given(damaged_notes() | st.text().map("$${} = 1$$".format), st.sampled_from(["markdown", "tex"]))
def test_any_text_gets_verdicts_with_reasons(text, format):
    for verdict in check_text(text, format=format):
        assert verdict.line >= 1
        assert verdict.message
        assert verdict.code in set(Code) - {Code.INTERNAL}
