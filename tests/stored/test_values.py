"""Objects are values: they compare, hash, copy and pickle by their public arguments and state."""

import copy
import inspect
import io
import pickle
import pydoc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import prml_companion as pc
from tests.stored.samples import MORE, numbers, with_caches_filled

CLASSES = [
    *(each for each in map(pc.__getattr__, pc.__all__) if inspect.isclass(each)),
    pc.datasets.Dataset,
]
OBJECTS = [name for name in MORE if name != "builder"]
IMMUTABLE = [name for name in OBJECTS if "stream" not in name]


class PublicUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        assert not module.startswith("prml_companion."), f"the pickle names {module}.{name}"
        return super().find_class(module, name)


@pytest.mark.parametrize("name", OBJECTS)
def test_pickles_and_copies_behave_alike_and_name_no_module(name):
    make, ask = MORE[name]
    original = with_caches_filled(make())
    pickles = [pickle.dumps(original, protocol) for protocol in range(6)]
    twins = [PublicUnpickler(io.BytesIO(stored)).load() for stored in pickles]
    twins += [copy.copy(original), copy.deepcopy(original)]
    answer = numbers(ask(original))
    for twin in twins:
        assert type(twin) is type(original)
        assert_allclose(numbers(ask(twin)), answer, rtol=1e-14)


@pytest.mark.parametrize("name", IMMUTABLE)
def test_equal_objects_hash_alike(name):
    make, _ = MORE[name]
    first, second = make(), with_caches_filled(make())
    assert first == second and not first != second  # noqa: SIM202
    assert len({first, second, pickle.loads(pickle.dumps(first)), copy.deepcopy(first)}) == 1
    assert first != name


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (pc.Beta(2, 2), pc.Beta(2, 2 + 1e-15)),
        (pc.Beta(2, 2), pc.Gamma(2, 2)),
        (pc.Dirichlet([1, 1]), pc.Dirichlet([1, 1, 1])),
        (pc.Gaussian(0, 1), pc.Gaussian(0, 2)),
        (pc.KernelDensity([[1, 2]], 1), pc.KernelDensity([[1, 2]], [1, 2])),
        (pc.HistogramDensity([1, 2], [0, 3]), pc.HistogramDensity([1, 2], [0, 4])),
        (pc.NeighborClassifier([1], ["a"], 1), pc.NeighborClassifier([1], [1], 1)),
        (pc.RunningMoments([1, 2]), pc.RunningMoments([1, 2, 1, 2])),
        (pc.Binomial(2, 0.5).exponential_form(), pc.Binomial(3, 0.5).exponential_form()),
    ],
)
def test_different_objects_differ(one, other):
    assert one != other and other != one


def test_how_an_object_came_about_does_not_count():
    fitted = pc.StudentT.fit([-1, 0, 1, 2, 100], dof=3)
    shifted = pc.Gaussian([1, 0], np.eye(2)).affine(2 * np.eye(2), [-2, 0])
    for one, other in [
        (fitted, pc.StudentT(fitted.loc, fitted.precision, 3)),
        (shifted, pc.Gaussian([0, -0.0], 4 * np.eye(2))),
        (pc.RunningMoments([1, 3]), pc.RunningMoments([3]).update(1)),
        (pc.Beta(2, 2).update([1, 0]), pc.Beta(3, 3)),
    ]:
        assert one == other and hash(one) == hash(other)


class Labelled(pc.Gaussian):
    def __init__(self, label):
        super().__init__(0, 2)
        object.__setattr__(self, "label", label)


def test_a_subclass_keeps_its_own_attributes():
    twin = pickle.loads(pickle.dumps(with_caches_filled(Labelled("a"))))
    assert (twin.label, twin.var) == ("a", 2)
    assert Labelled("a") == twin != Labelled("b")


@pytest.mark.parametrize("cls", CLASSES, ids=lambda cls: cls.__name__)
def test_help_has_no_endless_lines(cls):
    assert max(map(len, pydoc.render_doc(cls, renderer=pydoc.plaintext).splitlines())) < 400
