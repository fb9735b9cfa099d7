"""Boundaries, moments that do not exist, bad input and memory."""

import tracemalloc

import numpy as np
import pytest
from numpy import inf, nan

import prml_companion as pc
from tests.distributions.specimens import compositions


@pytest.mark.parametrize(
    ("d", "points"),
    [
        (pc.Bernoulli(0.3), [-1, 0.5, 2]),
        (pc.Bernoulli(0), [1]),
        (pc.Binomial(4, 0.3), [-1, 1.5, 5]),
        (pc.Binomial(4, 1), [0, 3]),
        (pc.Binomial(0, 0.3), [1]),
        (pc.Beta(1, 1), [-0.1, 1.1]),
        (pc.Beta(50, 60), [-0.1, 0, 1, 1.1]),
        (pc.Gamma(1, 2), [-1e-300]),
        (pc.Gamma(50, 2), [-1, 0]),
        (pc.Multinomial(2, [0.5, 0.5, 0]), [[1, 0, 0], [3, -1, 0], [0.5, 1.5, 0], [1, 0, 1]]),
        (pc.Dirichlet([1, 1, 2]), [[0.5, 0.5, 0.5], [-0.5, 1, 0.5], [0.5, 0.5, 0]]),
        (pc.Dirichlet([50, 60, 1]), [[0.5, 0.5, 0.5], [1, 0.5, -0.5], [0, 0.5, 0.5]]),
        (pc.NormalGamma(0, 1, 2, 1), [[0, -1], [0, 0]]),
    ],
    ids=repr,
)
def test_outside_the_support(d, points):
    assert [d.logpdf(x) for x in points] == [-inf] * len(points)
    assert d.pdf(points).tolist() == [0] * len(points)


@pytest.mark.parametrize(
    ("d", "attribute", "expected"),
    [
        (pc.StudentT(3, 1, 1), "mean", nan),
        (pc.StudentT(3, 1, 1), "var", nan),
        (pc.StudentT(3, 1, 2), "var", inf),
        (pc.StudentT(3, 4, inf), "var", 0.25),
        (pc.NormalGamma(3, 1, 0.5, 1), "mean", [nan, 0.5]),
        (pc.NormalGamma(3, 1, 1, 1), "cov", [[inf, 0], [0, 1]]),
        (pc.NormalGamma(3, 1, 0.25, 1), "mode", [3, 0]),
        (pc.VonMises(3, 0), "mean", nan),
        (pc.VonMises(3, 0), "var", 1),
        (pc.Beta(1, 1), "mode", nan),
        (pc.Beta(0.5, 0.5), "mode", nan),
        (pc.Beta(0.5, 1), "mode", 0),
        (pc.Beta(3, 1), "mode", 1),
        (pc.Gamma(0.5, 2), "mode", 0),
        (pc.Binomial(4, 1), "mode", 4),
        (pc.Dirichlet([0.5, 2, 2]), "mode", [nan] * 3),
        (pc.GeneralizedGaussian(30, 0.004), "var", inf),
    ],
    ids=repr,
)
def test_degenerate_moments_and_modes(d, attribute, expected):
    np.testing.assert_array_equal(getattr(d, attribute), expected)


def test_infinite_dof_is_the_gaussian():
    student, normal, q = pc.StudentT(1, 4, inf), pc.Normal(1, 0.25), np.array([0, 0.1, 0.7, 1])
    for method in ("logpdf", "cdf", "ppf"):
        np.testing.assert_allclose(getattr(student, method)(q), getattr(normal, method)(q))
    assert student.entropy() == pytest.approx(normal.entropy())
    np.testing.assert_allclose(student.sample(5, rng=0), normal.sample(5, rng=0))


@pytest.mark.parametrize("p", [0, 1])
def test_certain_outcomes(p):
    for d in (pc.Bernoulli(p), pc.Binomial(5, p)):
        assert d.entropy() == 0
        assert d.interval(1) == (d.mean, d.mean)
        with pytest.raises(ValueError, match="^p must"):
            d.exponential_form()


def test_quantiles_of_a_huge_binomial():
    d = pc.Binomial(10**12, 0.3)
    np.testing.assert_allclose(d.interval(), pc.Normal(d.mean, d.var).interval(), atol=2, rtol=0)


def test_modes_of_counts_against_enumeration():
    rng = np.random.default_rng(0)
    for n in range(12):
        d = pc.Multinomial(n, rng.dirichlet([0.5] * 3))
        assert d.logpdf(d.mode) == pytest.approx(d.logpdf(compositions(n, 3).points).max())
        for a, b in rng.choice([0.2, 0.7, 1, 1.5, 6], (8, 2)):
            d = pc.Beta(a, b).predictive(trials=n)
            assert d.logpdf(d.mode) == pytest.approx(d.logpdf(np.arange(n + 1)).max())


def test_a_tiny_last_probability_is_sampled():
    draws = pc.Multinomial(10**15, [0.3, 0.7, 1e-17]).sample(20_000, rng=0)
    assert draws[:, 2].mean() == pytest.approx(0.01, rel=0.25)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pc.Bernoulli(1.1), r"p must lie in \[0, 1\]"),
        (lambda: pc.Binomial(2.5, 0.5), "n must be a whole number"),
        (lambda: pc.Binomial(2**53, 0.5), r"n must be below 2\*\*53"),
        (lambda: pc.Beta(1, 0), "b must be positive"),
        (lambda: pc.Gamma(1, -1), "rate must be positive"),
        (lambda: pc.Gamma(1e307, 1), "shape must be at most"),
        (lambda: pc.Normal(0, 0), "var must be positive"),
        (lambda: pc.StudentT(0, 1, 0), "dof must be positive"),
        (lambda: pc.VonMises(0, -1), "concentration must not be negative"),
        (lambda: pc.GeneralizedGaussian(1, 0), "q must be positive"),
        (lambda: pc.NormalGamma(0, 0, 1, 1), "beta must be positive"),
        (lambda: pc.Multinomial(2, [0.5, 0.6]), "p must sum to 1"),
        (lambda: pc.Dirichlet([1]), "alpha must have at least 2"),
        (lambda: pc.Dirichlet([1, 0]), "alpha must be positive"),
        (lambda: pc.Dirichlet([1, 1, 1]).logpdf([0.5, 0.5]), r"x must have shape \(..., 3\)"),
        (lambda: pc.Dirichlet([1, 1]).kl_divergence(pc.Dirichlet([1, 1, 1])), "other must have 2"),
        (lambda: pc.Dirichlet([1, 1]).update([1, -1]), "data must hold whole numbers"),
        (lambda: pc.Dirichlet([1, 1]).update([1, 1], trials=3), "data must have rows that sum"),
        (lambda: pc.Beta(1, 1).update([0, 2]), "data must hold whole numbers from 0 to 1"),
        (lambda: pc.Beta(1, 1).update([0, 2], trials=[1, 2, 3]), "trials must hold 1 or 2"),
        (lambda: pc.Beta(1, 1).predictive(trials=10**8).cdf(3), "n must be at most"),
        (lambda: pc.Normal(0, 1).update([1], var=0), "var must be positive"),
        (lambda: pc.Bernoulli.fit([0, 0.5]), "data must hold whole numbers from 0 to 1"),
        (lambda: pc.Multinomial.fit([[1, 1], [1, 2]]), "data must have rows with the same"),
        (lambda: pc.Beta.fit([0.5, 1]), r"data must lie inside \(0, 1\)"),
        (lambda: pc.Gamma.fit([1, 0]), "data must be positive"),
        (lambda: pc.Dirichlet.fit([[0.5, 0.5], [0.5, 0.6]]), "data must have rows that sum to 1"),
        (lambda: pc.Dirichlet.fit([[0.1, 0.9]] * 3), "data must not all be equal"),
        (lambda: pc.Normal.fit([1e200, -1e200]), "data must be rescaled"),
        (lambda: pc.GeneralizedGaussian.fit([0, 0]), "data must not all be 0"),
        (lambda: pc.GeneralizedGaussian.fit([-1, 0.9, 1]), "data do not determine q"),
    ],
)
def test_bad_input_names_the_argument_and_the_rule(call, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        call()


@pytest.mark.parametrize("family", [pc.Beta, pc.Gamma, pc.Normal, pc.VonMises, pc.StudentT])
def test_a_fit_needs_spread(family):
    with pytest.raises(ValueError, match="^data must hold at least 2"):
        family.fit([0.1])
    with pytest.raises(ValueError, match="^data"):
        family.fit([0.1] * 7)


def test_opposite_angles_fit_the_uniform_distribution():
    assert pc.VonMises.fit(np.radians([0, 90, 180, 270])).concentration < 1e-15


def test_a_known_exponent_of_two_gives_the_mean_square():
    assert pc.GeneralizedGaussian.fit([1, -2, 0, 4], q=2).sigma2 == pytest.approx(21 / 4)


@pytest.mark.parametrize(
    "d",
    [pc.Binomial(10**9, 0.3), pc.Beta(250, 400), pc.Dirichlet([1e7, 2e7]), pc.VonMises(1, 1e6)],
    ids=repr,
)
def test_temporary_memory_is_below_the_size_of_the_input(d):
    x = d.sample(10**6, rng=0).astype(float)
    tracemalloc.start()
    output = d.logpdf(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - output.nbytes < x.nbytes


def test_single_precision_points_lie_on_the_simplex():
    d = pc.Dirichlet([2, 3, 4])
    x = d.sample(200, rng=0)
    np.testing.assert_allclose(d.logpdf(x.astype(np.float32)), d.logpdf(x), atol=1e-5)
    fits = [pc.Dirichlet.fit(data).alpha for data in (x.astype(np.float32), x)]
    np.testing.assert_allclose(*fits, rtol=1e-5)
    assert d.logpdf(np.float32([0.3, 0.3, 0.3])) == -inf
