"""Terms have the values that NumPy gives them, on draws that depend on nothing but their labels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from prml_companion.check.diagnostics.problems import DivergenceError, OutOfRangeError
from prml_companion.check.evaluate import Context, World
from prml_companion.check.meaning.terms import Symbol
from prml_companion.check.numerics.sampling import Style
from tests.check.claims import claim_of, scope_of

GIVEN = (
    r"A \in \mathbb{R}^{3 \times 3}",
    r"S \in \mathbb{S}_{++}^3",
    r"v \in \mathbb{R}^3",
    "a, b > 0",
    r"z \sim \mathcal{N}(a, b)",
    r"w \sim \mathrm{Gam}(a, b)",
)


def drawn(tex, seed=0, number=0, given=GIVEN):
    """A formula's term, and a draw in which to evaluate it."""
    claim = claim_of(f"{tex} = 0", scope_of(*given))
    return claim.left, Context(World(claim.model, Style(seed, number)))


def value_of(tex, **options):
    term, context = drawn(tex, **options)
    with np.errstate(all="ignore"):
        return context(term)


EXPECTED = {
    r"A^T S^{-1} v": lambda A, S, v, **_: A.T @ np.linalg.solve(S, v),
    r"\ln |S| + \mathrm{tr}(A S)": lambda A, S, **_: np.linalg.slogdet(S)[1] + np.trace(A @ S),
    r"\sum_{i=1}^3 \sum_{j < i} A_{ij} v_j": lambda A, v, **_: (np.tril(A, -1) @ v).sum(),
    r"\frac{\partial}{\partial v} (v^T A v)": lambda A, v, **_: (A + A.T) @ v,
    r"\frac{\partial}{\partial A} \mathrm{tr}(A^{-1})": lambda A, **_: -np.linalg.inv(A @ A).T,
    r"\int_0^\infty e^{-a t} \cos(b t) \, dt": lambda a, b, **_: a / (a**2 + b**2),
    r"\sum_{k=0}^\infty \frac{a^k}{k!}": lambda a, **_: np.exp(a),
    r"\lim_{t \to 0} \frac{\sin(a t)}{b t}": lambda a, b, **_: a / b,
    r"\mathbb{E}[z^3]": lambda a, b, **_: a**3 + 3 * a * b,
    r"\mathrm{var}[w]": lambda a, b, **_: a / b**2,
}


@pytest.mark.parametrize("tex", EXPECTED)
@pytest.mark.parametrize("seed", [0, 1])
def test_values_agree_with_closed_forms(tex, seed):
    symbols = {name: value_of(name, seed=seed).data for name in "ASvab"}
    assert_allclose(value_of(tex, seed=seed).data, EXPECTED[tex](**symbols), rtol=1e-7)


def test_a_value_depends_on_neither_the_order_of_reading_nor_the_other_symbols():
    term, context = drawn("b S A v")
    context(term)
    assert_array_equal(context(Symbol("v")).data, value_of("v", given=GIVEN[2:3]).data)


def test_the_seed_the_number_and_the_key_each_change_a_value():
    values = [value_of("a"), value_of("a", seed=1), value_of("a", number=1), value_of("b")]
    assert len({value.data.item() for value in values}) == 4


def test_a_value_is_drawn_when_it_is_first_read():
    _, context = drawn("a + b")
    context(Symbol("a"))
    assert set(context.world.drawn) == {"a"}


@pytest.mark.parametrize(
    ("tex", "problem"),
    [
        (r"\int_0^\infty e^{a t} \, dt", DivergenceError),
        (r"\sum_{k=1}^\infty \frac{a}{k}", DivergenceError),
        ("v_4", OutOfRangeError),
    ],
)
def test_a_draw_that_decides_nothing_says_why(tex, problem):
    with pytest.raises(problem):
        value_of(tex)
