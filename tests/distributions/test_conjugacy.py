"""Bayes' theorem, for the priors over probabilities and over a scalar Gaussian's parameters."""

import mpmath as mp
import numpy as np
import pytest
from scipy import stats

import prml_companion as pc

READINGS = np.array([0.3, -1.2, 2.4, 0.9, 1.1])
COUNTS = np.array([[2, 0, 3], [1, 1, 3], [0, 5, 0], [4, 0, 1]])

# A prior, what is known, some data, and SciPy's log likelihood of each datum.
MODELS = {
    "bernoulli": (pc.Beta(0.7, 2), {}, np.array([1, 0, 0, 1, 1]), stats.bernoulli.logpmf),
    "binomial": (
        pc.Beta(0.7, 2),
        {"trials": 6},
        np.array([4, 0, 6, 1]),
        lambda x, p: stats.binom.logpmf(x, 6, p),
    ),
    "multinomial": (
        pc.Dirichlet([0.7, 2, 1.5]),
        {"trials": 5},
        COUNTS,
        lambda x, p: stats.multinomial.logpmf(x, 5, p),
    ),
    "mean": (pc.Normal(3, 0.4), {"var": 4}, READINGS, lambda x, mu: stats.norm.logpdf(x, mu, 2)),
    "precision": (
        pc.Gamma(1.5, 0.6),
        {"mean": 2},
        READINGS,
        lambda x, precision: stats.norm.logpdf(x, 2, precision**-0.5),
    ),
    "both": (
        pc.NormalGamma(3, 2.5, 1.5, 0.6),
        {},
        READINGS,
        lambda x, pair: stats.norm.logpdf(x, pair[0], pair[1] ** -0.5),
    ),
}


def models(*names):
    names = names or tuple(MODELS)
    cases = [MODELS[name] for name in names]
    return pytest.mark.parametrize(("prior", "known", "data", "likelihood"), cases, ids=names)


@models()
def test_posterior_is_prior_times_likelihood_over_evidence(prior, known, data, likelihood):
    posterior = prior.update(data, **known)
    assert type(posterior) is type(prior)
    for theta in prior.sample(6, rng=0):
        joint = prior.logpdf(theta) + likelihood(data, theta).sum()
        assert posterior.logpdf(theta) + prior.log_evidence(data, **known) == pytest.approx(
            joint, rel=1e-12
        )


@models()
def test_one_datum_at_a_time_gives_the_same(prior, known, data, likelihood):
    belief, evidence = prior, 0
    for x in data:
        evidence += belief.predictive(**known).logpdf(x)
        belief = belief.update(x, **known)
    theta = prior.sample(6, rng=0)
    np.testing.assert_allclose(belief.logpdf(theta), prior.update(data, **known).logpdf(theta))
    assert evidence == pytest.approx(prior.log_evidence(data, **known), rel=1e-13)


@models("mean", "precision", "both")
def test_running_moments_stand_for_the_data(prior, known, data, likelihood):
    moments = pc.RunningMoments(data[:2]).update(data[2:])
    np.testing.assert_allclose(
        prior.update(moments, **known).mean, prior.update(data, **known).mean
    )
    assert pc.Normal.fit(moments).var == pytest.approx(data.var())


@models()
def test_bad_data_are_named(prior, known, data, likelihood):
    for bad in (data * np.nan, np.ones((2, 2, 2))):
        for method in (prior.update, prior.log_evidence):
            with pytest.raises(ValueError, match="^data"):
                method(bad, **known)


@pytest.mark.parametrize(
    ("prior", "known", "data"),
    [
        *(model[:3] for model in MODELS.values()),
        (pc.Gaussian([0, 1], np.eye(2)), {"cov": np.eye(2)}, np.eye(2)),
        (pc.Wishart(np.eye(2), 3), {"mean": [0, 1]}, np.eye(2)),
        (pc.NormalWishart([0, 1], 2, np.eye(2), 3), {}, np.eye(2)),
    ],
)
def test_no_data_leave_the_prior(prior, known, data):
    summaries = [] if "trials" in known or type(prior) is pc.Beta else [pc.RunningMoments()]
    for nothing in ([], data[:0], *summaries):
        assert prior.update(nothing, **known) == prior
        assert prior.log_evidence(nothing, **known) == 0


def test_each_count_may_have_its_own_trials():
    prior, successes, trials = pc.Beta(0.7, 2), [4, 0, 1], [9, 0, 2]
    posterior = prior.update(successes, trials=trials)
    assert (posterior.a, posterior.b) == (5.7, 8)
    joint = prior.logpdf(0.3) + stats.binom.logpmf(successes, trials, 0.3).sum()
    evidence = prior.log_evidence(successes, trials=trials)
    assert posterior.logpdf(0.3) + evidence == pytest.approx(joint, rel=1e-13)


def test_evidence_of_huge_counts():
    n, successes = 10**12, [300_000_400_000, 299_999_900_000]
    with mp.workdps(50):
        ways = sum(mp.log(mp.binomial(n, m)) for m in successes)
        total = sum(successes)
        expected = ways + mp.log(mp.beta(2 + total, 3 + 2 * n - total) / mp.beta(2, 3))
    assert pc.Beta(2, 3).log_evidence(successes, trials=n) == pytest.approx(float(expected), 1e-11)


def test_a_common_offset_changes_nothing():
    data = np.array([28.0, -44, 29, 30, 24, 28, 37])
    near, far = pc.NormalGamma(30, 0.5, 2, 9), pc.NormalGamma(30 + 1e12, 0.5, 2, 9)
    assert far.update(data + 1e12).rate == pytest.approx(near.update(data).rate, rel=1e-14)
    assert far.log_evidence(data + 1e12) == pytest.approx(near.log_evidence(data), rel=1e-14)


def test_a_vague_prior_far_away_leaves_the_sample_mean():
    posterior = pc.Normal(1e15, 1e300).update(READINGS, var=1e-20)
    assert posterior.mean == pytest.approx(READINGS.mean(), rel=1e-15)
    assert posterior.var == pytest.approx(1e-20 / 5, rel=1e-15, abs=0)


def test_normal_gamma_marginals_match_its_draws():
    d = pc.NormalGamma(3, 2.5, 1.5, 0.6)
    means, precisions = d.sample(20_000, rng=0).T
    assert stats.kstest(means, d.marginal_mean().cdf).pvalue > 1e-3
    assert stats.kstest(precisions, d.marginal_precision().cdf).pvalue > 1e-3
