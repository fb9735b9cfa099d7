"""Inputs that break the textbook formulas, against answers computed to 250 digits."""

import pytest

import prml_companion as pc
from tests.cases import measure
from tests.distributions.hard_cases import CASES, answer, parameters


def cases(operations=("logpdf", "entropy", "fit")):
    chosen = [case for case in CASES if case["op"] in operations]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["id"])


@cases()
def test_case(case):
    assert measure.distribution_error(case["expected"], answer(case)) <= case["rtol"]


@cases(["logpdf"])
def test_case_among_other_points(case):
    values = getattr(pc, case["family"])(**parameters(case)).logpdf([case["x"]] * 3)
    assert measure.distribution_error([case["expected"]] * 3, values) <= case["rtol"]
