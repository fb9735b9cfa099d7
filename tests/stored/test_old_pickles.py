"""Objects pickled by release 0.1.0 open with plain ``pickle.loads``, and behave as they did."""

import json
import lzma
import pickle
import subprocess
import sys

import pytest
from numpy.testing import assert_allclose

import prml_companion as pc
from tests.stored.samples import FIRST, MORE, MORE_FILE, numbers

FIRST_PICKLES = pickle.loads(MORE_FILE.with_name("0.1.0.pickle").read_bytes())
FIRST_ANSWERS = json.loads(MORE_FILE.with_name("0.1.0.json").read_text())
RECORDS = pickle.loads(lzma.decompress(MORE_FILE.read_bytes()))


@pytest.mark.parametrize("name", FIRST)
def test_first_samples(name):
    _, ask = FIRST[name]
    assert_allclose(numbers(ask(pickle.loads(FIRST_PICKLES[name]))), FIRST_ANSWERS[name], rtol=1e-9)


@pytest.mark.parametrize("name", RECORDS)
def test_every_class_under_every_protocol(name):
    if name == "dated-result":
        pytest.importorskip("pandas", "3", reason="Its index was pickled by pandas 3.")
    (_, ask), (pickles, answer) = MORE[name], RECORDS[name]
    for stored in pickles:
        stored_again = pickle.dumps(pickle.loads(stored))
        for each in (stored, stored_again):
            assert_allclose(numbers(ask(pickle.loads(each))), answer, rtol=1e-9, atol=1e-13)


@pytest.mark.parametrize("name", ["beta", "beta-form", "mixture", "histogram-plane", "data-set"])
def test_an_old_object_equals_a_new_one(name):
    make, _ = MORE[name]
    assert {pickle.loads(stored) for stored in RECORDS[name][0]} == {make()}


def test_nothing_need_be_imported_first():
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    shown = subprocess.check_output(
        [sys.executable, "-c", program], input=RECORDS["convergence"][0][0]
    )
    assert shown.decode().strip() == repr(pc.Convergence(False, [-9, -7.5]))


def test_a_module_that_never_existed_is_still_missing():
    with pytest.raises(ModuleNotFoundError):
        import prml_companion.nowhere  # noqa: F401
