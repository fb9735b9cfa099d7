import copy
import pickle

import numpy as np
import pandas as pd
import pytest

from prml_companion import Gaussian
from prml_companion._core import validation as validate


@pytest.mark.parametrize(
    "value",
    [
        [[1, None]],
        np.ma.array([[1, 2]], mask=[[False, True]]),
        pd.DataFrame({"a": [1], "b": pd.array([None], dtype="Int64")}),
    ],
)
def test_every_kind_of_gap_becomes_nan(value):
    np.testing.assert_array_equal(validate.float_array("x", value), [[1, np.nan]])


@pytest.mark.parametrize(
    "value", ["1", ["1"], 1j, None, {}, pd.Series(["1"]), np.datetime64(0, "s")]
)
def test_only_real_numbers_are_read(value):
    with pytest.raises(TypeError, match="x must hold real numbers"):
        validate.float_array("x", value)


@pytest.mark.parametrize("unit", [1e-100, 1, 1e100])
def test_symmetry_is_judged_without_units(unit):
    units = np.outer([unit, 1], [unit, 1])
    tidied = validate.symmetrized("m", units * [[1, 0.5], [0.5 + 1e-15, 1]])
    assert tidied[0, 1] == tidied[1, 0]
    with pytest.raises(ValueError, match=r"m must be symmetric, but m\[0, 1\]"):
        validate.symmetrized("m", units * [[1, 0.5], [0.500001, 1]])


@pytest.mark.parametrize(
    ("check", "arguments", "rule"),
    [
        (validate.real, ([1, 2],), "be a single number"),
        (validate.real, (np.inf,), "be finite"),
        (validate.positive, (0,), "be positive"),
        (validate.count, (1.5,), "be a whole number"),
        (validate.probability_vector, ([0.5, 0.6],), "sum to 1"),
        (validate.vector, ([[1], [2, 3]],), "be rectangular"),
        (validate.scalar_data, (np.ones((2, 2)),), "have shape"),
        (validate.indices, ([2], 2), "lie between -2 and 1"),
        (validate.indices, ([1, -1], 2), "not repeat"),
    ],
)
def test_errors_name_the_argument_and_the_rule(check, arguments, rule):
    with pytest.raises(ValueError, match=f"x must {rule}"):
        check("x", *arguments)


def test_objects_and_their_copies_are_immutable_and_own_their_arrays():
    mean = np.zeros(2)
    original = Gaussian(mean, np.eye(2))
    mean[0] = 5
    for gaussian in (original, copy.deepcopy(original), pickle.loads(pickle.dumps(original))):
        assert repr(gaussian) == "Gaussian(mean=[0, 0], cov=[[1, 0], [0, 1]])"
        with pytest.raises(AttributeError, match="immutable"):
            gaussian.cov = None
        for array in (gaussian.mean, gaussian.cov, gaussian.precision):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 1
