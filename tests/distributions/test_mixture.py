import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from prml_companion import Gaussian, GaussianMixture, datasets
from tests.gaussian.exact import random_cov


def random_mixture(rng, count, dim, spread=3):
    covs = [random_cov(rng, dim) / dim for _ in range(count)]
    return GaussianMixture(rng.dirichlet([9] * count), rng.normal(0, spread, (count, dim)), covs)


def log_joint(mixture, x):
    parts = zip(mixture.means, mixture.covs, strict=True)
    densities = [stats.multivariate_normal(*part).logpdf(x) for part in parts]
    return np.log(mixture.weights) + np.transpose(densities)


@pytest.fixture(scope="module")
def faithful():
    table = datasets.old_faithful()
    return np.column_stack([table["eruptions"], table["waiting"]])


@pytest.mark.parametrize("dim", [1, 4, 40])
def test_density_responsibilities_and_one_em_step_follow_the_textbook(dim):
    rng = np.random.default_rng(dim)
    start = random_mixture(rng, 3, dim, spread=1)
    data = start.sample(3000, rng) + 0.1
    terms = log_joint(start, data)
    shares = special.softmax(terms, axis=1)
    assert_allclose(start.logpdf(data), special.logsumexp(terms, axis=1), rtol=1e-10)
    assert_allclose(start.responsibilities(data), shares, atol=1e-10)
    stepped = GaussianMixture.fit(data, initial=start, max_iter=1, tol=0)
    assert_allclose(stepped.weights, shares.mean(axis=0))
    for share, mean, cov in zip(shares.T, stepped.means, stepped.covs, strict=True):
        assert_allclose(mean, np.average(data, axis=0, weights=share), atol=1e-10)
        assert_allclose(cov, np.cov(data.T, aweights=share, bias=True), atol=1e-10)
    expected = [mixture.logpdf(data).sum() for mixture in (start, stepped)]
    assert_allclose(stepped.convergence.log_likelihoods, expected, rtol=1e-12)


def test_product_rule():
    rng = np.random.default_rng(0)
    mixture, x = random_mixture(rng, 3, 4), rng.standard_normal(4)
    parts = mixture.marginal([3, 1]).logpdf(x[[3, 1]])
    parts += mixture.condition([3, 1], x[[3, 1]]).logpdf(x[[0, 2]])
    assert_allclose(parts, mixture.logpdf(x), rtol=1e-12)


def test_extreme_points_give_no_warning():
    mixture = GaussianMixture([0, 0.5, 0.5], [[0, 0], [1, 1], [2, 0]], [np.eye(2)] * 3)
    x = [[np.inf, 0], [1e200, 0], [np.nan, 0]]
    np.testing.assert_array_equal(mixture.logpdf(x), [-np.inf, -np.inf, np.nan])
    assert mixture.condition([0], [1e6]).weights.tolist() == [0, 0, 1]


def test_the_mode_can_lie_where_two_thin_components_cross():
    covs = [np.diag([1, 1e-4]), np.diag([1e-4, 1])]
    mixture = GaussianMixture([0.5, 0.5], [[0.5, 0], [0, 0.5]], covs)
    assert_allclose(mixture.mode, 0, atol=1e-3)
    assert mixture.logpdf(mixture.mode) > mixture.logpdf(mixture.means).max()


@pytest.mark.parametrize(("units", "origin"), [(1, 0), (1 / 1440, 0), ([1e-30, 1e30], 0), (1, 1e8)])
def test_old_faithful_in_any_units(faithful, units, origin):
    units = np.broadcast_to(units, 2)
    fitted = GaussianMixture.fit(faithful * units + origin, 2)
    log_likelihood = fitted.convergence.log_likelihood + len(faithful) * np.log(units).sum()
    assert_allclose(log_likelihood, -1130.26396, atol=1e-5)
    assert_allclose(fitted.weights, [0.355873, 0.644127], atol=1e-6)
    means = [[2.036388, 54.47852], [4.289662, 79.96812]]
    assert_allclose((fitted.means - origin) / units, means, rtol=1e-6)
    covs = (fitted.covs / np.outer(units, units)).reshape(2, 4)[:, [0, 1, 3]]
    assert_allclose(covs, [[0.069168, 0.43517, 33.6973], [0.169968, 0.94061, 36.0462]], rtol=1e-5)
    waiting = fitted.condition([0], [3 * units[0] + origin])
    assert_allclose((waiting.mean - origin) / units[1], 71.32, atol=0.005)


def test_one_component_is_the_gaussian_fit(faithful):
    assert_allclose(GaussianMixture.fit(faithful, 1).cov, Gaussian.fit(faithful).cov, rtol=1e-13)


def test_tight_clusters_far_apart_are_not_a_collapse():
    rng = np.random.default_rng(1)
    clusters = [rng.normal(0, 1e-9, (40, 2)), rng.normal(1e9, 1, (60, 2))]
    fitted = GaussianMixture.fit(np.concatenate(clusters), 2)
    assert_allclose(fitted.covs, [Gaussian.fit(cluster).cov for cluster in clusters], rtol=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_components_converge_without_ever_losing(seed):
    data = GaussianMixture([0.4, 0.6], [0, 1.2], [1, 1.3]).sample(1000, seed)
    fitted = GaussianMixture.fit(data, 2)
    assert fitted.convergence.converged
    assert np.diff(fitted.convergence.log_likelihoods).min() > -1e-9
    assert_allclose(fitted.responsibilities(data).mean(axis=0), fitted.weights, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_default_starts_find_a_fit_as_good_as_the_truth(seed):
    rng = np.random.default_rng(seed)
    truth = random_mixture(rng, 5, 3)
    data = truth.sample(800, rng)
    assert GaussianMixture.fit(data, 5).logpdf(data).sum() > truth.logpdf(data).sum()


def test_a_collapse_is_counted_or_refused_and_never_returned():
    rng = np.random.default_rng(2)
    data = np.concatenate([rng.normal(0, 1, 100), rng.normal(6, 1, 100), [25]])
    fitted = GaussianMixture.fit(data, 2)
    assert 0 < fitted.convergence.collapsed < fitted.convergence.starts
    assert fitted.covs.min() > 0.1
    with pytest.raises(ValueError, match="collapsed"):
        GaussianMixture.fit(data, initial=GaussianMixture([0.9, 0.1], [3, 25], [9, 1]))


def clusters(count, dim, seed):
    rng = np.random.default_rng(seed)
    return np.vstack([rng.normal(6 * k, 1, (200, dim)) for k in range(count)])


def assert_is_a_fixed_point_of_em(mixture, data):
    shares = special.softmax(log_joint(mixture, data), axis=1)
    assert_allclose(mixture.weights, shares.mean(axis=0), atol=1e-6)
    for share, mean, cov in zip(shares.T, mixture.means, mixture.covs, strict=True):
        assert_allclose(mean, np.average(data, axis=0, weights=share), atol=1e-4)
        units = np.sqrt(np.outer(cov.diagonal(), cov.diagonal()))
        assert_allclose(cov / units, np.cov(data.T, aweights=share, bias=True) / units, atol=1e-5)


@pytest.mark.parametrize("seed", [0, 9])
@pytest.mark.parametrize(("count", "dim"), [(2, 1), (3, 1), (2, 2), (3, 5)])
@pytest.mark.parametrize("outliers", [[100], [-300], [100, 100]])
def test_outliers_do_not_stop_a_fit(outliers, count, dim, seed):
    data = np.vstack([clusters(count, dim, seed), np.outer(outliers, np.ones(dim))])
    fitted = GaussianMixture.fit(data, count)
    assert fitted.convergence.converged
    assert_is_a_fixed_point_of_em(fitted, data)


@pytest.mark.parametrize(
    ("dim", "outliers", "rows"), [(1, [1e9], "7"), (3, [1e9], "7"), (2, [-60, 100], "7 8")]
)
def test_outliers_that_no_component_can_take_in_are_left_out_and_named(dim, outliers, rows):
    rest = clusters(2, dim, 0)
    data = np.insert(rest, 7, np.outer(outliers, np.ones(dim)), axis=0)
    with pytest.warns(RuntimeWarning, match=rf"rows \[{rows}\]"):
        fitted = GaussianMixture.fit(data, 2)
    assert not fitted.convergence.converged
    assert_is_a_fixed_point_of_em(fitted, rest)
    assert_allclose(fitted.convergence.log_likelihood, fitted.logpdf(data).sum())


def test_equal_components_are_a_saddle_that_the_fit_leaves(faithful):
    start = GaussianMixture([0.5, 0.5], [faithful.mean(axis=0)] * 2, [np.cov(faithful.T)] * 2)
    report = GaussianMixture.fit(faithful, initial=start).convergence
    assert report.converged
    assert_allclose(report.log_likelihood, -1130.26396, atol=1e-5)


def test_a_fit_that_runs_out_of_iterations_says_so(faithful):
    with pytest.warns(RuntimeWarning, match="max_iter=2 "):
        report = GaussianMixture.fit(faithful, 3, max_iter=2).convergence
    assert (report.converged, report.iterations) == (False, 2)


def test_memory_does_not_grow_with_points_times_components():
    start = GaussianMixture(np.full(40, 1 / 40), np.linspace(-2, 2, 40), np.ones(40))
    data = start.sample(100_000, 0)
    tracemalloc.start()
    GaussianMixture.fit(data, initial=start, max_iter=1, tol=0).logpdf(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * data.nbytes


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GaussianMixture([0.5, 0.6], [0, 1], [1, 1]), "weights must sum to 1"),
        (lambda: GaussianMixture([0.5, 0.5], [0, 1, 2], [1, 1]), "means must have shape"),
        (lambda: GaussianMixture([1], [[0, 1]], np.eye(2)), "covs must have shape"),
        (lambda: GaussianMixture([0.5, 0.5], [0, 1], [1, -1]), r"covs\[1\] must be positive"),
        (lambda: GaussianMixture([1], [[0, 1]], [[[1, 0], [1, 1]]]), "covs must be symmetric"),
        (lambda: GaussianMixture.fit([1, 2, 3], 2), "at least 4 points"),
        (lambda: GaussianMixture.fit([1, 2, 3], 0), "n_components must be at least 1"),
        (lambda: GaussianMixture.fit([0.1] * 9, 2), "data must vary"),
        (lambda: GaussianMixture.fit([0.1, 0.7] * 9, 2), "collapsed"),
        (lambda: GaussianMixture.fit([0.1, 0.7] * 9, 3), "collapsed"),
        (lambda: GaussianMixture.fit(np.outer(np.arange(30), [0.1, 0.7]), 2), "collapsed"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
