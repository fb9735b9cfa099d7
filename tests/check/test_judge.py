"""Sizes vary, premises are met, and a verdict depends on its own line and the seed alone."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from prml_companion.check import check_text
from prml_companion.check.diagnostics.problems import BadDrawError
from prml_companion.check.documents import Math, read_document
from prml_companion.check.evaluate import Context
from prml_companion.check.judge import Session, schedule
from prml_companion.check.judge.solving import meeting_premises
from prml_companion.check.meaning.claims import Equation
from prml_companion.check.meaning.terms import Symbol
from tests.check.claims import claim_of, scope_of

PLANS = [*map(schedule.ordinary, range(4)), *(schedule.exploring(k, True) for k in range(4))]


def shapes(seed):
    model = claim_of("A = A", scope_of(r"A \in \mathbb{R}^{m \times n}")).model
    worlds = (Context(schedule.world_of(model, plan, seed, small=False)) for plan in PLANS)
    return [tuple(at(Symbol(size)).data.item() for size in "mn") for at in worlds]


@pytest.mark.parametrize("seed", range(5))
def test_sizes_usually_differ_and_are_sometimes_equal_or_large(seed):
    sizes = shapes(seed)
    assert 0 < sum(m == n for m, n in sizes) < len(sizes) / 2
    assert max(map(min, sizes)) > 8
    assert sizes == shapes(seed) != shapes(seed + 1)


def solutions(premise, declarations, names, generic=()):
    """The values of some symbols, in each of 12 draws that could be moved onto a premise."""
    claim = claim_of(premise, scope_of(*declarations))
    equations = (Equation(claim.left, claim.right),)
    model = replace(claim.model, equations=equations, generic=frozenset(generic))
    found = []
    for number in range(12):
        try:
            world = meeting_premises(schedule.world_of(model, schedule.ordinary(number), 0, False))
        except BadDrawError:
            continue
        found.append([Context(world)(Symbol(name)).data for name in names])
    return found


def test_a_gradient_set_to_zero_gives_the_least_squares_solution():
    given = (r"A \in \mathbb{R}^{5 \times 3}", r"y \in \mathbb{R}^5", r"w \in \mathbb{R}^3")
    found = solutions(r"\frac{\partial}{\partial w} \|y - A w\|^2 = 0", given, "Ayw", generic="Ay")
    assert len(found) == 12
    for A, y, w in found:
        assert_allclose(w, np.linalg.lstsq(A, y)[0], atol=1e-8)


def test_every_root_is_reached_but_only_inside_the_declared_range():
    for declaration, roots in [(r"x \in \mathbb{R}", {-1, 2}), ("x > 0", {2})]:
        found = solutions("x^2 = x + 2", [declaration], "x")
        assert {round(x.item(), 9) for (x,) in found} == roots


def test_a_constraint_leaves_the_rest_of_the_draw_free():
    found = [u for (u,) in solutions("u^T u = 1", [r"u \in \mathbb{R}^3"], "u")]
    assert_allclose(np.linalg.norm(found, axis=1), 1, rtol=1e-10)
    assert np.linalg.matrix_rank(np.hstack(found), tol=0.1) == 3


def test_a_premise_with_no_solution_yields_no_draw():
    assert solutions("x^2 + 1 = 0", [r"x \in \mathbb{R}"], "x") == []


GIVEN = r"Let $a, b > 0$, $c \in \mathbb{R}$ and $A, B \in \mathbb{R}^{n \times n}$." + "\n\n"
LINES = [
    r"$$(AB)^T = A^T B^T$$",
    r"$$\sqrt{c^2} = c$$",
    r"$$|c| = c \quad \text{if } c > 0$$",
    r"$$\int_0^a b \, dt = ab$$",
    r"$$a + b \le 2 \sqrt{ab}$$",
    r"$$a + z = b$$",
]


def judged(lines, seed=0):
    report = check_text(GIVEN + "\n\n".join(lines), seed=seed)
    return sorted((lines[(v.line - 3) // 2], v.status, v.code, v.message) for v in report)


def test_a_verdict_and_its_example_do_not_depend_on_other_lines():
    alone = sorted(record for line in LINES for record in judged([line]))
    assert {status for _, status, _, _ in alone} == {"holds", "fails", "assumed", "unchecked"}
    assert judged(LINES) == alone == judged(LINES[::-1])


def test_another_seed_gives_another_example():
    assert judged(LINES[:1], seed=0) != judged(LINES[:1], seed=1)


def test_a_holds_names_a_premise_only_if_it_needed_one():
    note = "Let $a, b > 0$. Suppose that $ab = 1$.\n\n$$a + b = b + a$$\n\n$$a^2 b = a$$"
    general, narrow = check_text(note)
    assert general.status == narrow.status == "holds"
    assert [any("ab = 1" in said for said in v.assumptions) for v in (general, narrow)] == [
        False,
        True,
    ]


def test_what_a_fork_is_fed_does_not_reach_its_parent():
    document = read_document("Let $a > 0$.\n\n$$b := 2a$$\n\n$$b - a = a$$", "markdown")
    declaration, definition, use = (e for e in document.events if isinstance(e, Math))
    session = Session(document.source, seed=0, strict=True)
    session.feed(declaration)
    fork = session.fork()
    fork.feed(definition)
    assert [finding.outcome.code for finding in fork.feed(use)] == ["agrees"]
    assert [finding.outcome.code for finding in session.feed(use)] == ["unstated"]
