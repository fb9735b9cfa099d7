"""What cannot be read or computed is unchecked, with a reason, and checking goes on."""

import pytest

from prml_companion.check import check_file, check_text

DOUBLING = "".join(
    rf"\def\m{new}{{\m{old}\m{old}}}"
    for old, new in zip("abcdefghijklmnopqrstuvwxy", "bcdefghijklmnopqrstuvwxyz", strict=True)
)
DEFINITIONS = " ".join(f"$f_{{{n + 1}}}(t) := f_{{{n}}}(t) + f_{{{n}}}(t + 1)$" for n in range(40))

UNCHECKED = {
    "open brace": r"$$\frac{a}{a = 1$$",
    "stray brace": r"$$a} = a$$",
    "open bracket": r"$$(a + 1 = a + 1$$",
    "open environment": r"$$\begin{pmatrix} a = a$$",
    "no right side": r"$$a + a = $$",
    "a sized script": r"$$(a \big_) = a$$",
    "recursive macro": r"$\def\f{\f}$ $$a + \f = a$$",
    "growing macro": r"$\def\f#1{\f{#1#1}}$ $$\f{a} + a = a$$",
    "doubling macros": rf"$\def\ma{{a}}{DOUBLING}$ $$\mz + a = a$$",
    "recursive definition": r"$f(t) := f(t) + 1$ $$f(a) + 1 = a$$",
    "doubling definitions": rf"$f_0(t) := t$ {DEFINITIONS} $$f_{{40}}(a) + 1 = a$$",
    "deep brackets": f"$${'(' * 5000}a{')' * 5000} = a$$",
    "deep powers": f"$${'a^{' * 5000}a{'}' * 5000} = a$$",
    "deep bold": "$$" + r"\mathbf{" * 5000 + "a" + "}" * 5000 + " + 1 = a$$",
    "long sum": r"$$\sum_{n=1}^{10^{12}} a = 10^{12} a$$",
    "nested sums": r"$$\sum_{i=1}^{999} \sum_{j=1}^{999} \sum_{k=1}^{999} ijk = a$$",
    "five-fold integral": "$$" + r"\int_0^1" * 5 + r" e^{stuvw} ds\,dt\,du\,dv\,dw = 1$$",
    "huge matrix": r"$M \in \mathbb{R}^{100000 \times 100000}$ $$M + M = 2M$$",
    "huge identity": r"$$I_{100000} + I_{100000} = 2 I_{100000}$$",
    "huge family": r"$x_1, \dots, x_{1000000000} > 0$ $$\sum_n x_n = a$$",
    "tower": r"$$9^{9^{9^9}} = a$$",
    "division by zero": r"$$\frac{a}{0} = \frac{2a}{0}$$",
    "words in a side": r"$$a \text{ squared } = a^2$$",
    "braces for brackets": r"$$\exp{a + 1} = e \, e^a$$",
    "braces before a factor": r"$$\ln{a} a = a \ln a$$",
    "a brace for brackets": r"$$2 \underbrace{a + 1}_{b} = 2a + 2$$",
    "a factor or a new chain": r"$$a + a \\ = 2a \\ a a \\ = a^2$$",
    "a vague relation": r"$$a + 1 \lesssim a$$",
    "a macro for a relation": r"$$a + 1 \eq a$$",
    "a primed bracket": r"$$(a^2)' = 2a$$",
    "an antiderivative": r"$$\int 2a \, da = a^2$$",
    "a variable on neither side": r"$b > 0$ $$a^2 \propto_b a$$",
    "a zero block of no size": r"$A \in \mathbb{R}^{m \times n}$, $x \in \mathbb{R}^n$ "
    r"$$\begin{pmatrix} A & A \end{pmatrix} \begin{pmatrix} x \\ 0 \end{pmatrix} = Ax$$",
    "a minus twice": r"$$2a - a = 2a - \\ - a$$",
    "an unknown accent": r"$$\overset{\circ}{a} + 1 = a + 1$$",
    "divergent series": r"$$\sum_{n=1}^\infty \frac an = a \sum_{n=1}^\infty \frac1n$$",
    "approximation": r"$$a + 1 \approx a$$",
    "exempt without a reason": "$$a + 1 = a % check: exempt\n$$",
}


@pytest.mark.parametrize("name", UNCHECKED)
def test_it_is_unchecked_and_the_next_line_is_judged(name):
    *faults, last = check_text(f"Let $a > 0$.\n\n{UNCHECKED[name]}\n\n$$a + a = 2a$$")
    assert {verdict.status for verdict in faults} == {"unchecked"}
    assert all(verdict.message and len(verdict.message) < 400 for verdict in faults)
    assert last.status == "holds"


@pytest.mark.parametrize("name", UNCHECKED)
def test_with_nothing_declared_the_next_line_is_judged_too(name):
    *others, last = check_text(f"{UNCHECKED[name]}\n\n$$z + z = 2z$$")
    assert all(verdict.code != "internal" and len(verdict.message) < 400 for verdict in others)
    assert last.status == "holds"


def test_no_other_file_is_read(tmp_path):
    (tmp_path / "other.tex").write_text("$$1 + 1 = 3$$")
    note = tmp_path / "note.tex"
    note.write_text(rf"\input{{{tmp_path / 'other'}}} \include{{other}} $$1 + 1 = 2$$")
    assert [verdict.status for verdict in check_file(note)] == ["holds"]


def test_a_broken_step_does_not_hide_the_others():
    report = check_text(r"$a > 0$ $$a + a = 3a \\ = \frac{a}{2 \\ = 2a \\ = a + a$$")
    assert [verdict.status for verdict in report] == ["fails", "unchecked", "unchecked", "holds"]
    assert report[1].code == "syntax"
