"""Declarations decide what a tree means, and shapes clash before anything is computed."""

import dataclasses

import pytest

from prml_companion.check.diagnostics import Problem
from prml_companion.check.meaning import terms
from prml_companion.check.meaning.scope import Scope
from prml_companion.check.syntax import tree
from tests.check.claims import claim_of, scope_of

F, X = terms.Symbol("f"), terms.Symbol("x")
ARRAYS = (r"A \in \mathbb{R}^{m \times n}", r"u \in \mathbb{R}^m", r"v \in \mathbb{R}^n")


def term_of(tex, *declarations):
    return claim_of(f"{tex} = 0", scope_of(*declarations)).left


def code_of(tex, scope):
    with pytest.raises(Problem) as raised:
        claim_of(tex, scope)
    return raised.value.code


def test_brackets_after_a_name_are_a_product_or_a_call():
    assert term_of("f(x)", "f, x > 0") == terms.Multiply((F, X))
    call = term_of("f(x)", "f(t) := t^2", "x > 0")
    assert isinstance(call, terms.Call)
    assert [argument for _, argument in call.pairs] == [X]


@pytest.mark.parametrize(
    ("declaration", "kind"),
    [
        ("x_2 > 0", terms.Symbol),
        (r"x \in \mathbb{R}^3", terms.Entry),
        (r"x_1, \dots, x_N > 0", terms.Member),
    ],
)
def test_a_subscript_is_a_label_an_entry_or_a_member(declaration, kind):
    assert type(term_of("x_2", declaration)) is kind


def test_a_declared_letter_is_no_longer_a_constant():
    assert term_of("e") == terms.Constant("e")
    assert term_of("e", "e > 0") == terms.Symbol("e")


def test_a_definition_may_come_before_what_it_needs():
    claim = claim_of("f + 1 = 0", scope_of("f := -x", "x > 0"))
    assert claim.left.terms[0].definition.body == terms.Negative(X)


def test_the_model_holds_what_the_claim_needs_and_no_more():
    model = claim_of("u^T u = 1", scope_of(*ARRAYS)).model
    assert set(model.draws) == {"u", "m"}
    assert model.draws["u"].shape == (terms.Symbol("m"),)


def test_a_declaration_ends_with_its_scope():
    outer = scope_of("x > 0")
    assert set(claim_of("f = x", scope_of("f < 0", within=outer)).model.draws) == {"f", "x"}
    assert code_of("f = x", outer) == "undeclared"


@pytest.mark.parametrize(
    ("right", "clashing"),
    [
        ("A v = u", "A u = u"),
        ("A^T u = v", "A^T u = u"),
        ("u v^T = A", "v u^T = A"),
        ("A v + u = u", "A v + v = u"),
        ("(A^T A)^{-1} v = v", "A^{-1} u = v"),
        ("u^T A v = 1", "u^T A = 1"),
    ],
)
def test_shapes_clash_by_the_letters_of_their_sizes(right, clashing):
    scope = scope_of(*ARRAYS)
    assert claim_of(right, scope).sign == "="
    assert code_of(clashing, scope) == "shape"


def reachable(start):
    seen, waiting = {}, [start]
    while waiting:
        if id(item := waiting.pop()) in seen:
            continue
        seen[id(item)] = item
        if dataclasses.is_dataclass(item):
            waiting += [getattr(item, field.name) for field in dataclasses.fields(item)]
        elif isinstance(item, dict):
            waiting += [*item, *item.values()]
        elif isinstance(item, tuple | list | set | frozenset):
            waiting += item
    return list(seen.values())


def test_a_claim_holds_no_syntax_and_no_scope():
    scope = scope_of(*ARRAYS, "s > 0", r"z \sim \mathcal{N}(0, s)", "f(t) := t u^T A v")
    found = reachable(claim_of(r"\mathbb{E}[f(z)] = \sum_{i=1}^m \int_0^s u_i \, dt", scope))
    assert {terms.Density, terms.Definition, terms.Transpose} <= set(map(type, found))
    assert [item for item in found if isinstance(item, tree.Node | Scope)] == []
