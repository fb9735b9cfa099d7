"""The Wishart and the normal-Wishart."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from prml_companion import Gaussian, NormalWishart, RunningMoments, Wishart
from tests.gaussian.exact import exact, log_multigamma, mp, random_cov, rounded, trace

UNITS = np.array([1e-8, 1, 1e6])


def log_normalizer(scale, dof):
    half = mp.mpf(dof) / 2
    return -half * mp.log(mp.det(2 * scale)) - log_multigamma(half, scale.rows)


def exact_update(prior, data):
    """The posterior's loc and scale, and the log evidence."""
    size, dim = data.shape
    mean = exact(data).T * mp.ones(size, 1) / size
    centred, offset = exact(data) - mp.ones(size, 1) * mean.T, mean - exact(prior.loc)
    share = prior.beta / (mp.mpf(prior.beta) + size)
    squares = centred.T * centred + share * size * offset * offset.T
    scale = (exact(prior.scale) ** -1 + squares) ** -1
    evidence = log_normalizer(exact(prior.scale), prior.dof)
    evidence -= log_normalizer(scale, mp.mpf(prior.dof) + size)
    evidence += dim * (mp.log(share) - size * mp.log(2 * mp.pi)) / 2
    return rounded(mean - share * offset).ravel(), rounded(scale), float(evidence)


@pytest.mark.parametrize("dof", [2.5, 7, 450, 600, 1e6 + 0.1, 1e12 / 3, 1e18])
def test_density_and_entropy_against_high_precision(dof):
    rng = np.random.default_rng(0)
    wishart = Wishart(random_cov(rng, 3, UNITS), dof)
    scale, nu = exact(wishart.scale), mp.mpf(dof)
    points = [wishart.sample(rng=rng), wishart.mean, 3 * wishart.mean]
    expected = [
        log_normalizer(scale, dof) + ((nu - 4) * mp.log(mp.det(x)) - trace(scale**-1 * x)) / 2
        for x in map(exact, points)
    ]
    assert_allclose(wishart.logpdf(points), np.array(expected, dtype=float), rtol=1e-12)
    assert_allclose(wishart.logpdf(points[0]), float(expected[0]), rtol=1e-12)
    mean_log_det = sum(mp.digamma((nu - i) / 2) for i in range(3)) + mp.log(mp.det(2 * scale))
    entropy = -log_normalizer(scale, dof) - (nu - 4) / 2 * mean_log_det + nu * 3 / 2
    assert_allclose(wishart.entropy(), float(entropy), rtol=1e-13)


@pytest.mark.parametrize("dof", [2, 3, 5, 1e4])
def test_points_off_the_cone(dof):
    wishart = Wishart(np.eye(2), dof)
    outside = [
        -np.eye(2),
        np.ones((2, 2)),
        [[1, 0.5], [0, 1]],
        np.diag([np.inf, 1]),
        np.zeros((2, 2)),
    ]
    points = [*outside, np.diag([np.nan, 1]), np.eye(2)]
    expected = [*[-np.inf] * 5, np.nan, stats.wishart(dof, np.eye(2)).logpdf(np.eye(2))]
    assert_allclose(wishart.logpdf(points), expected)
    assert_allclose([wishart.logpdf(point) for point in points], expected)
    joint = NormalWishart([0, 0], 1, np.eye(2), dof)
    assert (joint.logpdf(([1, 2], outside)) == -np.inf).all()


@pytest.mark.parametrize("dof", [2.8, 30, 1e5, 1e14])
def test_fit_solves_the_likelihood_equations(dof):
    rng = np.random.default_rng(1)
    data = Wishart(random_cov(rng, 3, UNITS), dof).sample(20, rng)
    fitted, matrices = Wishart.fit(data), [exact(x) for x in data]
    mean = sum(matrices[1:], matrices[0]) / 20
    gap = mp.log(mp.det(mean)) - sum(mp.log(mp.det(x)) for x in matrices) / 20
    half = mp.mpf(fitted.dof) / 2
    implied = sum(mp.log(half) - mp.digamma(half - mp.mpf(i) / 2) for i in range(3))
    assert_allclose(float(implied / gap), 1, rtol=1e-10)
    assert_allclose(fitted.mean, rounded(mean), rtol=1e-13)


@pytest.mark.parametrize(
    ("beta", "width", "dof", "offset"),
    [(2, 1, 3.5, 0), (1e-12, 1e20, 2.1, 0), (1, 1, 4, 1e9), (1e12, 1e-12, 1e12, 0)],
)
@pytest.mark.parametrize("size", [1, 2, 9])
def test_update_against_high_precision_whole_or_in_pieces(beta, width, dof, offset, size):
    rng = np.random.default_rng(2)
    prior = NormalWishart(UNITS, beta, width * random_cov(rng, 3, 1 / UNITS), dof)
    data = (offset + rng.standard_normal((size, 3))) * UNITS
    loc, scale, evidence = exact_update(prior, data)
    spread = np.sqrt(np.outer(scale.diagonal(), scale.diagonal()))
    belief = prior
    for point in data:
        belief = belief.update(point)
    # Between updates, loc is rounded at the size of the offset.
    for posterior, tol in ((prior.update(data), 1e-11), (belief, 1e-11 + 1e-15 * offset)):
        assert_allclose(posterior.loc, loc, rtol=1e-12)
        assert_allclose(posterior.scale / spread, scale / spread, rtol=0, atol=tol)
    assert_allclose(prior.log_evidence(RunningMoments(data)), evidence, rtol=1e-11)


def test_updates_are_bayes_rule_and_predictives_multiply_to_the_evidence():
    rng = np.random.default_rng(3)
    joint, data = NormalWishart([1, 0, -1], 0.7, random_cov(rng, 3), 4), rng.normal(size=(5, 3))
    mean, precision = joint.sample(rng=rng)
    likelihood = Gaussian.from_precision(mean, precision).logpdf(data).sum()
    for prior, point, known in [
        (joint, (mean, precision), {}),
        (joint.marginal_precision(), precision, {"mean": mean}),
    ]:
        evidence = prior.log_evidence(data, **known)
        posterior = prior.update(data, **known)
        assert_allclose(posterior.logpdf(point) + evidence, prior.logpdf(point) + likelihood)
        for x in data:
            evidence -= prior.predictive(**known).logpdf(x)
            prior = prior.update(x, **known)
        assert abs(evidence) < 1e-11


def test_draws_from_a_posterior_have_its_moments():
    rng = np.random.default_rng(4)
    joint = NormalWishart([1, 0], 0.7, random_cov(rng, 2), 6).update(rng.normal(size=(4, 2)))
    draws = joint.sample(100_000, rng)
    for values, mean, var in zip(draws, joint.mean, joint.var, strict=True):
        assert_allclose((values.mean(axis=0) - mean) / np.sqrt(var), 0, atol=0.015)
        assert_allclose(values.var(axis=0), var, rtol=0.03)
    assert_allclose(-joint.logpdf(draws).mean(), joint.entropy(), atol=0.03)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Wishart(np.eye(3), 2), "dof must be above D - 1 = 2"),
        (lambda: Wishart(np.ones((2, 2)), 3), "scale must be positive definite"),
        (lambda: Wishart(np.eye(2), 3).logpdf([1, 2]), "x must have shape"),
        (lambda: Wishart.fit([np.eye(2)]), "at least 2 matrices"),
        (lambda: Wishart.fit([np.eye(2) / 3] * 3), "data must not all be equal"),
        (lambda: Wishart.fit([np.eye(2), -np.eye(2)]), "number 1 is not"),
        (lambda: NormalWishart([0], 1, np.eye(2), 3), "loc must have shape"),
        (lambda: NormalWishart(0, 0, 1, 3), "beta must be positive"),
        (lambda: NormalWishart.fit(([1, 1], [1, 2])), "must not all be equal"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
