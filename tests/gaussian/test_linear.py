import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from prml_companion import Gaussian, LinearGaussian
from tests.gaussian.exact import error, exact, mp, posterior, random_cov


def random_problem(rng, hidden, observed):
    prior = Gaussian(rng.standard_normal(hidden), random_cov(rng, hidden))
    matrix, offset = rng.standard_normal((observed, hidden)), rng.standard_normal(observed)
    return prior, LinearGaussian(matrix, random_cov(rng, observed), offset)


@pytest.mark.parametrize(("hidden", "observed"), [(1, 1), (2, 5), (4, 3)])
def test_every_factorisation_of_the_joint_has_the_same_density(hidden, observed):
    rng = np.random.default_rng(hidden)
    prior, link = random_problem(rng, hidden, observed)
    link = pickle.loads(pickle.dumps(link))
    z, x = rng.standard_normal(hidden), rng.standard_normal(observed)
    forward, evidence = prior.logpdf(z) + link(z).logpdf(x), link.marginal(prior).logpdf(x)
    assert_allclose(link.joint(prior).logpdf([*z, *x]), forward, rtol=1e-12)
    assert_allclose(evidence + link.posterior(prior, x).logpdf(z), forward, rtol=1e-12)
    assert_allclose(evidence + link.reverse(prior)(x).logpdf(z), forward, rtol=1e-12)


def test_reversing_twice_restores_the_conditional():
    prior, link = random_problem(np.random.default_rng(0), 3, 2)
    again = link.reverse(prior).reverse(link.marginal(prior))
    for name in ("matrix", "cov", "offset"):
        assert_allclose(getattr(again, name), getattr(link, name), rtol=1e-11)


@pytest.mark.parametrize("width", [1e-20, 1e5, 1e8, 1e16, 1e40])
@pytest.mark.parametrize(("hidden", "observed"), [(1, 1), (1, 3), (3, 3), (4, 2), (2, 5)])
@pytest.mark.parametrize("seed", range(3))
def test_posterior_under_a_wide_prior_in_mixed_units(seed, hidden, observed, width):
    rng = np.random.default_rng(seed)
    z_units, x_units = (10.0 ** rng.integers(-8, 8, size) for size in (hidden, observed))
    prior = Gaussian(z_units, width * random_cov(rng, hidden, z_units))
    matrix = rng.standard_normal((observed, hidden)) * x_units[:, None] / z_units
    link = LinearGaussian(matrix, random_cov(rng, observed, x_units))
    x = rng.standard_normal(observed) * x_units
    expected = posterior(prior.mean, prior.cov, matrix, link.cov, x)
    assert error(link.posterior(prior, x), *expected) < 1e-11
    assert error(link.reverse(prior)(x), *expected) < 1e-11
    assert error(link.joint(prior).condition(hidden + np.arange(observed), x), *expected) < 1e-11


@pytest.mark.parametrize("seed", range(40))
def test_vague_and_firm_beliefs_meet_fine_and_coarse_sensors(seed):
    rng = np.random.default_rng(seed)
    hidden, observed = rng.integers(1, 6, 2)
    prior = Gaussian(
        np.zeros(hidden), random_cov(rng, hidden, 10.0 ** rng.integers(-3, 12, hidden))
    )
    noise = random_cov(rng, observed, 10.0 ** rng.integers(-4, 3, observed))
    matrix = rng.standard_normal((observed, hidden)) * (rng.random((observed, hidden)) < 0.7)
    link = LinearGaussian(matrix, noise)
    x = link(1e-3 * rng.standard_normal(hidden)).sample(rng=rng)
    assert (
        error(link.posterior(prior, x), *posterior(prior.mean, prior.cov, matrix, noise, x)) < 1e-11
    )
    cov = exact(matrix) * exact(prior.cov) * exact(matrix).T + exact(noise)
    expected = -(mp.log(mp.det(2 * mp.pi * cov)) + (exact(x).T * cov**-1 * exact(x))[0]) / 2
    assert_allclose(link.marginal(prior).logpdf(x), float(expected), rtol=1e-11)


def test_a_distant_prior_mean_costs_no_digits():
    prior, link = Gaussian(1e12 / 3, 1e24), LinearGaussian([[1], [3]], [[1, 0], [0, 2]])
    expected = posterior(prior.mean, prior.cov, link.matrix, link.cov, [0.1, 0.7])
    assert error(link.posterior(prior, [0.1, 0.7]), *expected) < 1e-14


def test_a_wide_prior_updated_one_sensor_at_a_time():
    rng = np.random.default_rng(1)
    matrix, x = rng.standard_normal((6, 3)), rng.standard_normal(6)
    belief = prior = Gaussian(np.zeros(3), 1e24 * np.eye(3))
    for row, value in zip(matrix, x, strict=True):
        belief = LinearGaussian(row, 1).posterior(belief, value)
    assert error(belief, *posterior(prior.mean, prior.cov, matrix, np.eye(6), x)) < 1e-12


def test_exact_and_repeated_sensors():
    prior = Gaussian([0, 0], [[2, 1], [1, 3]])
    link = LinearGaussian([[0.1, 0.7], [0.3, 2.1]], np.zeros((2, 2)))
    found = link.posterior(prior, [1, 3])
    assert error(found, *posterior(prior.mean, prior.cov, [[0.1, 0.7]], [[0]], [1])) < 1e-14
    assert (found.rank, link.marginal(prior).rank, link.marginal(found).rank) == (1, 1, 0)
    assert error(link.posterior(found, [1, 3]), found.mean, found.cov) < 1e-14
    with pytest.raises(ValueError, match="x must agree"):
        link.posterior(prior, [1, 3.001])


@pytest.mark.parametrize("noise", [np.diag([0.0, 0.5]), np.zeros((2, 2))])
def test_the_smoother_as_its_derivation_reads(noise):
    transition, sensor = LinearGaussian([[1, 1], [0, 1]], noise), LinearGaussian([1, 0], 2)
    prior, y = Gaussian([0, 1], np.diag([0.0, 9.0])), [0.5, 1.2, 2.9, 3.1]
    filtered = [sensor.posterior(prior, y[0])]
    for value in y[1:]:
        filtered.append(sensor.posterior(transition.marginal(filtered[-1]), value))
    smoothed = filtered[-1]
    for belief in filtered[-2::-1]:
        smoothed = transition.reverse(belief).marginal(smoothed)
    # Each observation is linear in the first state and the noises before it.
    powers = [np.linalg.matrix_power(transition.matrix, t)[0] for t in range(4)]
    design = [np.concatenate([powers[t - s] * (s <= t) for s in range(4)]) for t in range(4)]
    sources = np.diag([*prior.var, *np.tile(noise.diagonal(), 3)])
    mean, cov = posterior([0, 1, *[0] * 6], sources, design, 2 * np.eye(4), y)
    assert_allclose(smoothed.mean, mean[:2], atol=1e-13)
    assert_allclose(smoothed.cov, cov[:2, :2], atol=1e-13)


def test_bad_input():
    link = LinearGaussian(np.ones((3, 2)), np.eye(3))
    with pytest.raises(ValueError, match=r"cov must have shape \(3, 3\)"):
        LinearGaussian(np.ones((3, 2)), np.eye(2))
    with pytest.raises(ValueError, match="prior must have dimension 2"):
        link.marginal(Gaussian(0, 1))
    with pytest.raises(TypeError, match="prior must be a Gaussian"):
        link.reverse([0, 0])
    with pytest.raises(ValueError, match="x must be finite"):
        link.posterior(Gaussian([0, 0], np.eye(2)), [0, np.nan, 0])
