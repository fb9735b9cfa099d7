"""The estimators against brute force, SciPy and quadrature."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import logsumexp

from prml_companion import HistogramDensity, KernelDensity, NeighborClassifier, NeighborDensity

RNG = np.random.default_rng(0)
DATA, POINTS = RNG.normal(size=(300, 3)), 1.2 * RNG.normal(size=(250, 3))
DISTANCES = np.linalg.norm(POINTS[:, None] - DATA, axis=-1)
DENSITIES = {
    "histogram": HistogramDensity,
    "gaussian": KernelDensity,
    "box": lambda data: KernelDensity(data, kernel="box"),
    "neighbors": lambda data: NeighborDensity(data, 5),
}


@pytest.mark.parametrize("bandwidth", [0.3, [0.2, 0.7, 3]])
@pytest.mark.parametrize("reach", [1, 10, 1e6])
def test_gaussian_kernels_near_and_far(bandwidth, reach):
    terms = stats.norm.logpdf(reach * POINTS[:, None], DATA, bandwidth).sum(axis=-1)
    found = KernelDensity(DATA, bandwidth).logpdf(reach * POINTS)
    assert_allclose(found, logsumexp(terms, axis=1) - np.log(300), rtol=1e-13, atol=1e-13)


def test_distant_clusters_keep_their_digits():
    found = KernelDensity([0, 1e12], 0.3).logpdf([0.1, 1e12 + 0.25, 1e300])
    assert_allclose(found, stats.norm.logpdf([0.1, 0.25, np.inf], 0, 0.3) - np.log(2), rtol=1e-13)


def test_the_default_bandwidth_is_scotts():
    expected = stats.gaussian_kde(DATA[:, 0])(POINTS[:, 0])
    assert_allclose(KernelDensity(DATA[:, 0]).pdf(POINTS[:, 0]), expected, rtol=1e-12)


@pytest.mark.parametrize("side", [1.5, np.array([0.5, 2, 3])])
def test_the_parzen_window_counts_points(side):
    inside = (np.abs(POINTS[:, None] - DATA) <= side / 2).all(axis=-1)
    expected = inside.mean(axis=1) / np.prod(side * np.ones(3))
    assert_allclose(KernelDensity(DATA, side, "box").pdf(POINTS), expected)


def test_the_histogram_is_numpys():
    bins = [4, [-9, -1, 0, 0.5, 9], 3]
    expected, edges = np.histogramdd(DATA, bins, density=True)
    centres = np.stack(np.meshgrid(*[(e[1:] + e[:-1]) / 2 for e in edges], indexing="ij"), -1)
    assert_allclose(HistogramDensity(DATA, bins).pdf(centres), expected)
    assert HistogramDensity([0, 1, 1, 2], 2).counts.tolist() == [1, 3]


@pytest.mark.parametrize("name", ["histogram", "gaussian", "box"])
def test_mass_is_one_and_samples_follow_it(name):
    density, grid = DENSITIES[name](DATA[:40, 0]), np.linspace(-8, 8, 40001)
    cdf = density.pdf(grid).cumsum() * (grid[1] - grid[0])
    assert_allclose(cdf[-1], 1, rtol=1e-3)
    assert (
        stats.kstest(density.sample(20000, rng=1), lambda x: np.interp(x, grid, cdf)).pvalue > 0.01
    )
    assert np.shape(density.sample(rng=1)) == ()
    assert DENSITIES[name](DATA).sample((4, 2), rng=1).shape == (4, 2, 3)


def test_the_neighbour_density_is_k_over_n_v():
    volume = 4 / 3 * np.pi * np.sort(DISTANCES)[:, 6] ** 3
    assert_allclose(NeighborDensity(DATA, 7).pdf(POINTS), 7 / (300 * volume))
    assert_allclose(NeighborDensity([0, 1], 1).pdf([0, -1e250]), [np.inf, 0.25e-250], rtol=1e-12)


def test_the_classifier_counts_votes():
    labels = np.random.default_rng(1).choice(["c", "a", "b"], 300)
    voters = labels[np.argsort(DISTANCES)[:, :4]].tolist()
    classifier = NeighborClassifier(DATA, labels, 4)
    shares = [[row.count(label) / 4 for label in "abc"] for row in voters]
    assert_array_equal(classifier.predict_proba(POINTS), shares)
    assert classifier.predict(POINTS).tolist() == [max(row, key=row.count) for row in voters]
    assert classifier.predict(POINTS[0]) == max(voters[0], key=voters[0].count)


@pytest.mark.parametrize("make", DENSITIES.values(), ids=DENSITIES)
class TestEveryDensity:
    @pytest.mark.parametrize("unit", [1e-200, 1e200])
    def test_units_change_nothing(self, make, unit):
        found = make(DATA * unit).logpdf(POINTS * unit) + 3 * np.log(unit)
        assert_allclose(found, make(DATA).logpdf(POINTS), atol=1e-11)

    def test_shapes_and_special_points(self, make):
        assert isinstance(make(DATA).logpdf(POINTS[0]), float)
        assert make(DATA).pdf(POINTS.reshape(5, 50, 3)).shape == (5, 50)
        assert make(DATA).pdf(POINTS[:0]).shape == (0,)
        assert make(DATA[:, 0]).pdf([0]).shape == (1,)
        assert_array_equal(make(DATA[:, 0]).logpdf([np.nan, np.inf]), [np.nan, -np.inf])

    def test_it_owns_its_data_and_pickles(self, make):
        data = DATA.copy()
        density = make(data)
        data[:] = 0
        assert_array_equal(pickle.loads(pickle.dumps(density)).pdf(POINTS), make(DATA).pdf(POINTS))

    def test_memory_does_not_grow_with_the_pairs(self, make):
        data = np.random.default_rng(2).normal(size=4000)
        tracemalloc.start()
        make(data).logpdf(data)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < 1e6

    @pytest.mark.parametrize("data", [[], [1, 2, 3, 4, np.nan], np.ones((9, 2, 2))])
    def test_bad_data_are_named(self, make, data):
        with pytest.raises(ValueError, match="data must"):
            make(data)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: KernelDensity(DATA, 0), "bandwidth must be positive"),
        (lambda: KernelDensity(DATA, [1, 2]), "bandwidth must have"),
        (lambda: KernelDensity([2, 2]), "data must vary"),
        (lambda: KernelDensity(DATA, kernel="cosine"), "kernel must be"),
        (lambda: KernelDensity(DATA).pdf([1, 2]), "x must have shape"),
        (lambda: HistogramDensity([2, 2]), "give bins as edges"),
        (lambda: HistogramDensity([0, 3], [0, 1, 2]), "bins must cover"),
        (lambda: HistogramDensity([0, 1], [0, 2, 1]), "edges that increase"),
        (lambda: HistogramDensity(DATA, 10**9), "bins must make at most"),
        (lambda: NeighborDensity(DATA, 301), "k must be at most"),
        (lambda: NeighborClassifier(DATA, [0, 1], 1), "labels must have shape"),
        (lambda: NeighborClassifier([0, 1], [0, np.nan], 1), "labels must not hold NaN"),
        (lambda: NeighborClassifier([0, 1], [0, 1], 1).predict(np.nan), "x must be finite"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
