"""Kernel and nearest-neighbour estimates beside SciPy's and scikit-learn's."""

import tracemalloc
from collections.abc import Iterator

import numpy as np
from scipy.stats import gaussian_kde
from sklearn.neighbors import KNeighborsClassifier

from prml_companion import KernelDensity, NeighborClassifier
from tests.benchmarks.harness import Table, best_time, duration

# Data points, query points, dimensions.
SIZES = [(100, 1, 1), (272, 500, 2), (5000, 5000, 1), (100_000, 200, 3), (2000, 2000, 20)]


def row(sizes, ours, theirs):
    np.testing.assert_allclose(ours(), theirs(), rtol=1e-8)
    own, peer = best_time(ours), best_time(theirs)
    return [*(f"{size:,}" for size in sizes), duration(own), duration(peer), f"{peer / own:.1f}×"]


def kernel_row(size, queries, dim):
    rng = np.random.default_rng(0)
    data, points = rng.normal(size=(size, dim)), rng.normal(size=(queries, dim))
    # SciPy's kernel has the data's covariance, so the two agree on uncorrelated data.
    data = np.linalg.qr(data - data.mean(axis=0))[0] * np.sqrt(size) * rng.uniform(1, 2, dim)

    def ours():
        return KernelDensity(data).pdf(points)

    cells = row((size, queries, dim), ours, lambda: gaussian_kde(data.T).pdf(points.T))
    tracemalloc.start()
    ours()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return [*cells, f"{peak / 1e6:.2f} MB"]


def classifier_row(size, queries, dim):
    rng = np.random.default_rng(0)
    data, points = rng.normal(size=(size, dim)), rng.normal(size=(queries, dim))
    labels = rng.integers(3, size=size)
    return row(
        (size, queries, dim),
        lambda: NeighborClassifier(data, labels, 5).predict_proba(points),
        lambda: KNeighborsClassifier(5).fit(data, labels).predict_proba(points),
    )


def tables() -> Iterator[Table]:
    columns = ["Data", "Queries", "Dimensions", "Ours"]
    yield Table(
        "Gaussian kernel density: build and evaluate",
        [*columns, "`gaussian_kde`", "Speed-up", "Our peak memory"],
        [kernel_row(*sizes) for sizes in SIZES],
    )
    yield Table(
        "Five nearest neighbours: build and classify",
        [*columns, "scikit-learn", "Speed-up"],
        [classifier_row(*sizes) for sizes in [*SIZES, (20_000, 500, 10), (3000, 500, 100)]],
    )
