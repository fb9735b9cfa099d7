import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from prml_companion import Gaussian, MultivariateStudentT, StudentT
from tests.gaussian.exact import exact, mp, random_cov

UNITS = np.array([1e-9, 1, 1e7])


@pytest.mark.parametrize("dof", [1e-200, 0.3, 5, 40, 1e7, 1e30])
@pytest.mark.parametrize("distance", [1e-3, 2, 1e8, 1e250])
def test_density_and_entropy_against_high_precision(dof, distance):
    rng = np.random.default_rng(0)
    student = MultivariateStudentT(UNITS, random_cov(rng, 3, 1 / UNITS), dof)
    x = UNITS + distance * UNITS * rng.standard_normal(3)
    precision, offset, nu = exact(student.precision), exact(x) - exact(UNITS), mp.mpf(dof)
    power = (nu + 3) / 2
    peak = mp.loggamma(power) - mp.loggamma(nu / 2)
    peak += (mp.log(mp.det(precision)) - 3 * mp.log(mp.pi * nu)) / 2
    expected = float(peak - power * mp.log1p((offset.T * precision * offset)[0] / nu))
    assert_allclose([student.logpdf(x), *student.logpdf([x, x])], expected, rtol=1e-13)
    entropy = power * (mp.digamma(power) - mp.digamma(nu / 2)) - peak
    assert_allclose(student.entropy(), float(entropy), rtol=1e-13)


def test_marginal_integrates_the_other_entry_out():
    student = MultivariateStudentT([1, -1], [[2, 0.7], [0.7, 1]], 2.5)
    mass = integrate.quad(lambda first: student.pdf([first, 0.4]), -np.inf, np.inf)[0]
    assert_allclose(student.marginal([1]).pdf(0.4), mass)


def test_moments_that_do_not_exist_are_not_finite():
    assert np.isnan(MultivariateStudentT([0, 0], np.eye(2), 1).mean).all()
    assert not np.isfinite(MultivariateStudentT([0, 0], np.eye(2), 2).cov).any()


@pytest.mark.parametrize("dof", [0.2, 1, 4, 25])
@pytest.mark.parametrize("known", [False, True])
def test_fit_solves_the_likelihood_equations(dof, known):
    rng = np.random.default_rng(1)
    data = MultivariateStudentT([1, 2, 3], random_cov(rng, 3), dof).sample(2000, rng)
    fitted = MultivariateStudentT.fit(data, dof=dof if known else None)
    offsets, report = data - fitted.loc, fitted.convergence
    distances = np.einsum("ni,ij,nj->n", offsets, fitted.precision, offsets)
    weighted = offsets.T * (fitted.dof + 3) / (fitted.dof + distances) / len(data)
    assert_allclose(weighted.sum(axis=1), 0, atol=1e-5)
    assert_allclose(weighted @ offsets @ fitted.precision, np.eye(3), atol=1e-5)
    assert report.converged
    assert np.diff(report.log_likelihoods).min() > -1e-9
    assert_allclose(report.log_likelihood, fitted.logpdf(data).sum(), rtol=1e-12)
    for factor in () if known else (0.999, 1.001):
        nearby = MultivariateStudentT(fitted.loc, fitted.precision, factor * fitted.dof)
        assert nearby.logpdf(data).sum() < report.log_likelihood


@pytest.mark.parametrize("seed", range(12))
def test_fit_is_at_least_as_good_as_scipys(seed):
    data = np.random.default_rng(seed).standard_t([1.5, 6, 1000][seed % 3], 60)
    theirs = stats.t.logpdf(data, *stats.t.fit(data)).sum()
    assert MultivariateStudentT.fit(data).logpdf(data).sum() > theirs - 1e-8


def test_fit_follows_a_change_of_units_and_origin():
    data = np.random.default_rng(2).standard_t(3, (300, 3))
    plain, moved = (MultivariateStudentT.fit(x) for x in (data, (data + 1e6) * UNITS))
    assert_allclose(moved.loc / UNITS - 1e6, plain.loc, atol=1e-6)
    assert_allclose(moved.precision * np.outer(UNITS, UNITS), plain.precision, atol=1e-6)
    assert_allclose(moved.dof, plain.dof, rtol=1e-6)


def test_fit_shrugs_off_an_outlier_that_makes_the_covariance_singular():
    data = np.random.default_rng(3).standard_normal((500, 2))
    data[0] = 1e30
    assert_allclose(MultivariateStudentT.fit(data).loc, 0, atol=0.15)


def test_light_tails_give_the_gaussian():
    data = np.random.default_rng(4).uniform(size=(400, 2))
    fitted = MultivariateStudentT.fit(data)
    assert fitted.dof == np.inf
    assert_allclose(fitted.logpdf(data), Gaussian.fit(data).logpdf(data), atol=1e-12)


def test_running_out_of_iterations_is_reported():
    data = np.random.default_rng(5).standard_t(2, 100)
    with pytest.warns(RuntimeWarning, match="max_iter=2"):
        report = MultivariateStudentT.fit(data, max_iter=2).convergence
    assert (report.converged, report.iterations) == (False, 2)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[0, 1], [1, 0]], "at least 3 points"),
        ([3, 3, 3], "collapses"),
        ([0] * 20 + [1, -2, 5], "collapses"),
        (np.outer([1, 2, 4, 8, 30], [1, 3]), "collapses"),
        ([0, 1, 2, 1e200], "overflow"),
    ],
)
def test_data_without_a_maximum_are_refused(data, message):
    with pytest.raises(ValueError, match=message):
        MultivariateStudentT.fit(data)


def test_fit_needs_little_more_memory_than_its_data():
    data = StudentT(0, 1, 3).sample(300_000, rng=0)
    StudentT.fit(data[:100])
    tracemalloc.start()
    StudentT.fit(data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2.5 * data.nbytes
