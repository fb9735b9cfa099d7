"""The multivariate families beside SciPy and scikit-learn."""

import warnings
from collections.abc import Iterator

import numpy as np
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import exceptions, mixture

import prml_companion as pc
from tests.benchmarks.harness import Table, best_time

EM_ITERATIONS = 20


def row(task, ours, theirs):
    own, peer = best_time(ours), best_time(theirs)
    return [task, f"{own * 1e3:.3g}", f"{peer * 1e3:.3g}", f"{peer / own:.1f}x"]


def random_cov(rng, dim):
    root = rng.standard_normal((dim, 2 * dim))
    return root @ root.T / dim


def family_rows(name, build, build_peer, size, arrange=np.asarray):
    """Construction, density and sampling. ``arrange`` lays points out as the peer wants them."""
    ours, theirs, rng = build(), build_peer(), np.random.default_rng(0)
    x = ours.sample(size, rng)
    one, peer_x = x[0], arrange(x)
    assert_allclose(ours.logpdf(x), theirs.logpdf(peer_x), rtol=1e-9)
    yield row(f"{name}: construct", build, build_peer)
    yield row(f"{name}: logpdf, 1 point", lambda: ours.logpdf(one), lambda: theirs.logpdf(one))
    yield row(f"{name}: logpdf, {size:,}", lambda: ours.logpdf(x), lambda: theirs.logpdf(peer_x))
    yield row(f"{name}: sample 1", lambda: ours.sample(1, rng), lambda: theirs.rvs(1, rng))
    yield row(
        f"{name}: sample {size:,}", lambda: ours.sample(size, rng), lambda: theirs.rvs(size, rng)
    )


def vector_rows(dim, size):
    rng = np.random.default_rng(dim)
    mean, cov = rng.standard_normal(dim), random_cov(rng, dim)
    precision = np.linalg.inv(cov)
    precision = (precision + precision.T) / 2
    yield from family_rows(
        f"Gaussian, D = {dim}",
        lambda: pc.Gaussian(mean, cov),
        lambda: stats.multivariate_normal(mean, cov),
        size,
    )
    for count in (5 * dim + 100, size):
        yield gaussian_fit_row(pc.Gaussian(mean, cov).sample(count, rng))
    yield from family_rows(
        f"Student's t, D = {dim}",
        lambda: pc.MultivariateStudentT(mean, precision, 5),
        lambda: stats.multivariate_t(mean, cov, 5),
        size,
    )


def gaussian_fit_row(data):
    assert_allclose(pc.Gaussian.fit(data).cov, stats.multivariate_normal.fit(data)[1], atol=1e-12)
    return row(
        f"Gaussian, D = {data.shape[1]}: fit {len(data):,}",
        lambda: pc.Gaussian.fit(data),
        lambda: stats.multivariate_normal.fit(data),
    )


def wishart_rows(dim, size):
    scale = random_cov(np.random.default_rng(dim), dim)
    return family_rows(
        f"Wishart, D = {dim}",
        lambda: pc.Wishart(scale, dim + 3),
        lambda: stats.wishart(dim + 3, scale),
        size,
        arrange=lambda x: np.moveaxis(x, 0, -1),
    )


def mixture_rows(size, dim, count):
    rng = np.random.default_rng(size)
    covs = [random_cov(rng, dim) for _ in range(count)]
    start = pc.GaussianMixture(np.full(count, 1 / count), rng.normal(0, 2, (count, dim)), covs)
    data = start.sample(size, rng)
    peer = mixture.GaussianMixture(
        count,
        tol=0,
        reg_covar=0,
        max_iter=EM_ITERATIONS,
        init_params="random_from_data",
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=np.linalg.inv(start.covs),
    )

    def fit():
        return pc.GaussianMixture.fit(data, initial=start, tol=0, max_iter=EM_ITERATIONS)

    def fit_peer():
        with warnings.catch_warnings(action="ignore", category=exceptions.ConvergenceWarning):
            return peer.fit(data)

    ours, name = fit(), f"N = {size:,}, D = {dim}, K = {count}"
    assert_allclose(ours.logpdf(data), fit_peer().score_samples(data), rtol=1e-8)
    yield row(f"{name}: {EM_ITERATIONS} EM iterations", fit, fit_peer)
    yield row(f"{name}: logpdf", lambda: ours.logpdf(data), lambda: peer.score_samples(data))


def tables() -> Iterator[Table]:
    columns = ["Task", "Ours (ms)", "Peer (ms)", "Speed-up"]
    shapes = [(3, 1_000_000), (20, 100_000), (100, 20_000)]
    yield Table(
        "Multivariate families beside SciPy",
        columns,
        [line for shape in shapes for line in vector_rows(*shape)]
        + [line for shape in [(3, 10_000), (20, 2000)] for line in wishart_rows(*shape)],
        note="SciPy's Gaussian fit returns two arrays; ours also checks the data and factors the "
        "covariance. SciPy's Wishart loops over points, so it is timed on fewer.",
    )
    shapes = [(272, 2, 2), (100_000, 1, 3), (100_000, 2, 5), (20_000, 10, 8), (5000, 50, 4)]
    yield Table(
        "Gaussian mixtures beside scikit-learn",
        columns,
        [line for shape in shapes for line in mixture_rows(*shape)],
        note="Both take the same steps from the same start, with no regulariser.",
    )
