import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from prml_companion import Gaussian, RunningMoments
from tests.gaussian.exact import error, exact, mp, random_cov, rounded, trace

SEEDS = range(8)


def random_gaussian(rng, dim, units=1.0):
    return Gaussian(rng.standard_normal(dim) * units, random_cov(rng, dim, units))


@pytest.mark.parametrize("dim", [1, 3, 30, 70])
def test_density_agrees_with_scipy_for_any_layout_of_points(dim):
    rng = np.random.default_rng(dim)
    gaussian = random_gaussian(rng, dim)
    x = rng.standard_normal((2, 700, dim))
    expected = stats.multivariate_normal(gaussian.mean, gaussian.cov).logpdf(x)
    assert_allclose(gaussian.logpdf(x), expected, rtol=1e-10)
    assert_allclose(gaussian.logpdf(np.asfortranarray(x[1])), expected[1], rtol=1e-10)
    assert_allclose(gaussian.logpdf(x[1, 5]), expected[1, 5], rtol=1e-10)
    assert gaussian.logpdf(x[0, :0]).shape == (0,)


def test_extreme_points_give_no_warning():
    gaussian = Gaussian([0, 0], [[1, 0.5], [0.5, 1]])
    x = [[np.inf, np.inf], [1e200, 0], [0, -np.inf], [np.nan, 0]]
    expected = [-np.inf, -np.inf, -np.inf, np.nan]
    np.testing.assert_array_equal(gaussian.logpdf(x), expected)
    np.testing.assert_array_equal([gaussian.logpdf(point) for point in x], expected)


def test_a_very_high_correlation_is_not_singular():
    rho = 1 - 2.0**-45
    gaussian = Gaussian([0, 0], [[1, rho], [rho, 1]])
    log_det = np.log((1 - rho) * (1 + rho))
    assert_allclose(gaussian.logpdf([1, 1]), -np.log(2 * np.pi) - log_det / 2 - 1 / (1 + rho))


@pytest.mark.parametrize("seed", SEEDS)
def test_conditional_in_mixed_units_matches_the_precision_form(seed):
    rng = np.random.default_rng(seed)
    units = 10.0 ** rng.integers(-100, 100, 5)
    joint, given, rest = random_gaussian(rng, 5, units), [3, 0], [1, 2, 4]
    values = rng.standard_normal(2) * units[given]
    with mp.workdps(600):
        precision = exact(joint.cov) ** -1
        cov = mp.matrix([[precision[i, j] for j in rest] for i in rest]) ** -1
        coupling = mp.matrix([[precision[i, j] for j in given] for i in rest])
        mean = exact(joint.mean[rest]) - cov * coupling * (exact(values) - exact(joint.mean[given]))
    assert error(joint.condition(given, values), rounded(mean).ravel(), rounded(cov)) < 1e-13


@pytest.mark.parametrize("seed", SEEDS)
def test_product_rule(seed):
    rng = np.random.default_rng(seed)
    joint, x = random_gaussian(rng, 5), rng.standard_normal(5)
    parts = joint.marginal([-1, 1]).logpdf(x[[4, 1]])
    parts += joint.condition([-1, 1], x[[4, 1]]).logpdf(x[[0, 2, 3]])
    assert_allclose(parts, joint.logpdf(x), rtol=1e-12)


@pytest.mark.parametrize("through_cov", [False, True])
@pytest.mark.parametrize("seed", range(40))
def test_singular_conditional_ignores_redundant_entries(seed, through_cov):
    rng = np.random.default_rng(seed)
    loadings = rng.standard_normal((6, 3))
    loadings[2] = 0.3 * loadings[0] - 1.7 * loadings[1]
    units = 10.0 ** rng.integers(-9, 9, 6)
    joint = Gaussian(np.zeros(3), np.eye(3)).affine(units[:, None] * loadings)
    if through_cov:
        joint = Gaussian(joint.mean, joint.cov)
    x = joint.sample(rng=rng)
    conditional = joint.condition([0, 1, 2], x[:3])
    gain = loadings[3:] @ np.linalg.pinv(loadings[:2])
    residual = loadings[3:] - gain @ loadings[:2]
    assert (joint.rank, joint.marginal([0, 1, 2]).rank, conditional.rank) == (3, 2, 1)
    assert_allclose(conditional.mean / units[3:], gain @ (x / units)[:2], atol=1e-9)
    scaled = conditional.cov / np.outer(units[3:], units[3:])
    assert_allclose(scaled, residual @ residual.T, atol=1e-9)
    with pytest.raises(ValueError, match="values must agree"):
        joint.condition([0, 1, 2], x[:3] + units[:3] * [0, 0, 1e-3])


def test_a_point_mass_goes_through_the_algebra():
    point, other = Gaussian([1, 2], np.zeros((2, 2))), Gaussian([0, 0], [[2, 1], [1, 2]])
    assert (point.rank, point.entropy()) == (0, -np.inf)
    assert point.sample(2, rng=0).tolist() == [[1, 2], [1, 2]]
    assert point.condition([0], [1]).mean == [2]
    assert point.affine([[1, 1]]).cov == [[0]]
    assert_allclose((point + other).logpdf([1, 2]), other.logpdf([0, 0]))
    for product in (point.product(other), other.product(point), point.product(point)):
        assert_allclose(product.mean, [1, 2])
        assert product.rank == 0
    assert point.kl_divergence(point) == 0
    with pytest.raises(ValueError, match="other must agree"):
        point.product(point + [0, 1])
    with pytest.raises(ValueError, match="cov must be positive definite for a density"):
        point.logpdf([1, 2])


def test_affine_maps_and_sums_obey_the_characteristic_function():
    rng = np.random.default_rng(0)
    x, y = random_gaussian(rng, 2), random_gaussian(rng, 3)
    matrix, offset, t = (rng.standard_normal(shape) for shape in [(3, 2), 3, (4, 3)])
    t /= 4
    total = offset + x.affine(matrix) - y
    expected = np.exp(1j * t @ offset) * x.characteristic_function(t @ matrix)
    assert_allclose(total.characteristic_function(t), expected * y.characteristic_function(-t))
    draws = total.sample(100_000, rng)
    assert_allclose(np.exp(1j * draws @ t.T).mean(0), total.characteristic_function(t), atol=0.01)


def test_product_of_densities():
    rng = np.random.default_rng(1)
    a, b, x = random_gaussian(rng, 3), random_gaussian(rng, 3), rng.standard_normal((4, 3))
    log_mass = (a - b).logpdf(np.zeros(3))
    assert_allclose(a.product(b).logpdf(x) + log_mass, a.logpdf(x) + b.logpdf(x), rtol=1e-12)


def test_precision_form():
    rng = np.random.default_rng(2)
    precision = random_cov(rng, 4, [1e-9, 1, 1e9, 1])
    gaussian = Gaussian.from_precision(np.ones(4), precision)
    assert error(gaussian, np.ones(4), rounded(exact(precision) ** -1)) < 1e-13
    assert_allclose(Gaussian(gaussian.mean, gaussian.cov).precision, precision, rtol=1e-11)


@pytest.mark.parametrize("gap", [10, 0.1, 1e-4, 1e-10])
def test_kl_divergence_keeps_its_digits_between_close_gaussians(gap):
    rng = np.random.default_rng(3)
    units = np.array([1e-8, 1, 1e8])
    p = random_gaussian(rng, 3, units)
    q = Gaussian(p.mean + gap * units, p.cov + gap * random_cov(rng, 3, units))
    ratio, offset = exact(q.cov) ** -1 * exact(p.cov), exact(p.mean) - exact(q.mean)
    distance = (offset.T * exact(q.cov) ** -1 * offset)[0]
    expected = (trace(ratio) - mp.log(mp.det(ratio)) - 3 + distance) / 2
    assert_allclose(p.kl_divergence(q), float(expected), rtol=1e-12)
    assert p.kl_divergence(p) == 0


def test_kl_divergence_of_singular_gaussians_depends_on_the_support():
    rng = np.random.default_rng(4)
    p, q, embed = random_gaussian(rng, 2), random_gaussian(rng, 2), rng.standard_normal((3, 2))
    flat = p.affine(embed)
    assert_allclose(flat.kl_divergence(q.affine(embed)), p.kl_divergence(q))
    for other in (q.affine(embed, [1, 0, 0]), q.affine(embed[::-1]), random_gaussian(rng, 3)):
        assert flat.kl_divergence(other) == other.kl_divergence(flat) == np.inf


def test_update_of_a_mean_is_bayes_rule_whole_or_in_pieces():
    rng = np.random.default_rng(5)
    prior, cov, data = random_gaussian(rng, 3), random_cov(rng, 3), rng.standard_normal((7, 3))
    posterior, mu = prior.update(data, cov=cov), rng.standard_normal(3)
    joint = prior.logpdf(mu) + stats.multivariate_normal(mu, cov).logpdf(data).sum()
    assert_allclose(posterior.logpdf(mu) + prior.log_evidence(data, cov=cov), joint, rtol=1e-12)
    belief, evidence = prior, 0
    for point in data:
        evidence += belief.predictive(cov=cov).logpdf(point)
        belief = belief.update(point, cov=cov)
    assert error(belief, posterior.mean, posterior.cov) < 1e-13
    assert_allclose(evidence, prior.log_evidence(RunningMoments(data), cov=cov), rtol=1e-12)


def test_fit_and_density_need_little_memory():
    data = np.random.default_rng(6).standard_normal((300_000, 4))
    tracemalloc.start()
    Gaussian.fit(data).logpdf(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.nbytes / 2


STANDARD = Gaussian([0, 0], np.eye(2))
INDEFINITE = [[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Gaussian([0, 0], [[1, 0.5], [0.4, 1]]), "cov must be symmetric"),
        (lambda: Gaussian([0, 0], [[1e20, 0], [0, -1e-20]]), "cov must be positive semi"),
        (lambda: Gaussian([0, 0], [[1, 1e-30], [1e-30, 0]]), "cov must be positive semi"),
        (lambda: Gaussian([0, 0, 0], INDEFINITE), "cov must be positive semi"),
        (lambda: Gaussian([0, 0], np.eye(3)), r"cov must have shape \(2, 2\)"),
        (lambda: Gaussian([0, np.nan], np.eye(2)), "mean must be finite"),
        (lambda: Gaussian.from_precision([0, 0], np.ones((2, 2))), "precision .* singular"),
        (lambda: Gaussian.fit([[0, 1], [1, 0]]), "at least 3 points"),
        (lambda: Gaussian.fit([[0.1, 1], [0.1, 2], [0.1, 4]]), "data must vary"),
        (lambda: Gaussian.fit([[0.1, 0.3], [0.2, 0.6], [0.7, 2.1]]), "data must vary"),
        (lambda: Gaussian.fit([1e200, -1e200, 0]), "overflows"),
        (lambda: STANDARD.logpdf([1, 2, 3]), "x must have shape"),
        (lambda: STANDARD.condition([0, 1], [0, 0]), "indices must leave"),
        (lambda: STANDARD.condition([0], [0, 0]), "values must have shape"),
        (lambda: STANDARD.affine(np.eye(3)), "matrix must have shape"),
        (lambda: STANDARD + Gaussian(0, 1), "other must have dimension 2"),
        (lambda: STANDARD.update([], cov=np.eye(3)), "cov must have shape"),
        (lambda: STANDARD.update(np.empty((0, 3)), cov=np.eye(2)), "data must"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
