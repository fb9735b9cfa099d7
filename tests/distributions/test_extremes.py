"""Seeded sweeps over extreme parameters, against the textbook formulas in 90 digits."""

import mpmath as mp
import numpy as np
import pytest
from mpmath import digamma, log, log1p, loggamma, mpf

import prml_companion as pc

sweep = pytest.mark.parametrize("seed", range(3))
DRAWS = range(25)


@pytest.fixture(autouse=True)
def many_digits():
    with mp.workdps(90):
        yield


@pytest.fixture
def rng(seed):
    return np.random.default_rng(seed)


def power(rng, low, high):
    return float(10 ** rng.uniform(low, high))


def shape(rng):
    return power(rng, -12, 17) if rng.random() < 0.6 else power(rng, -1, 4)


def assert_close(got, expected, floor=1, rtol=1e-12):
    """A logarithm near 0 is judged absolutely, unless ``floor`` is 0."""
    assert abs(mpf(float(got)) - expected) <= rtol * max(abs(expected), floor, 1e-300)


def assert_logpdf(d, x, expected, floor=1):
    if abs(expected) < 1e308:
        assert_close(d.logpdf(x), expected, floor)
        assert_close(d.logpdf([x, x])[0], expected, floor)


def on_simplex(x):
    """Round to positive numbers whose sum is exactly 1."""
    units = np.maximum(np.round(x * 2**52), 1)
    units[units.argmax()] += 2**52 - units.sum()
    return units / 2**52


def log_beta(alpha):
    return sum(map(loggamma, alpha)) - loggamma(sum(alpha))


def dirichlet_entropy(alpha):
    return log_beta(alpha) - sum((a - 1) * (digamma(a) - digamma(sum(alpha))) for a in alpha)


@sweep
def test_gamma(rng):
    for _ in DRAWS:
        d = pc.Gamma(shape(rng), power(rng, -200, 200))
        a, b = mpf(d.shape), mpf(d.rate)
        for x in (abs(d.mean * (1 + rng.normal(0, 5) / d.shape**0.5)), power(rng, -320, 300)):
            assert_logpdf(d, x, a * log(b) - loggamma(a) + (a - 1) * log(x) - b * x)
        assert_close(d.entropy(), a - log(b) + loggamma(a) + (1 - a) * digamma(a))
        other = pc.Gamma(d.shape * (1 + power(rng, -12, 2)), d.rate * (1 + power(rng, -12, 2)))
        c, e = mpf(other.shape), mpf(other.rate)
        shapes = (a - c) * digamma(a) - loggamma(a) + loggamma(c)
        assert_close(d.kl_divergence(other), shapes + c * log(b / e) + a * (e - b) / b, floor=0)


@sweep
def test_beta(rng):
    for _ in DRAWS:
        d = pc.Beta(shape(rng), shape(rng))
        a, b = mpf(d.a), mpf(d.b)
        for x in (rng.normal(d.mean, 5 * d.var**0.5), power(rng, -320, 0), 1 - power(rng, -15, 0)):
            if 0 < x < 1:
                assert_logpdf(d, x, (a - 1) * log(x) + (b - 1) * log1p(-x) - log_beta([a, b]))
        assert_close(d.entropy(), dirichlet_entropy([a, b]))
        other = d.update(3, trials=7)
        c, e = mpf(other.a), mpf(other.b)
        slopes = (a - c) * digamma(a) + (b - e) * digamma(b) + (c + e - a - b) * digamma(a + b)
        assert_close(d.kl_divergence(other), log_beta([c, e]) - log_beta([a, b]) + slopes, floor=0)


@sweep
def test_binomial_and_beta_binomial(rng):
    for _ in DRAWS:
        n = int(power(rng, 0, rng.choice([3.5, 15.9])))
        p = rng.choice([rng.random(), power(rng, -320, 0), 1 - power(rng, -15, 0)])
        d, mixed = pc.Binomial(n, p), pc.Beta(shape(rng), shape(rng)).predictive(trials=n)
        a, b = mpf(mixed.a), mpf(mixed.b)
        for k in (0, 1, n, int(d.sample(rng=rng)), int(mixed.sample(rng=rng))):
            ways = log(mp.binomial(n, k))
            assert_logpdf(d, k, ways + k * log(p) + (n - k) * log1p(-p), floor=0)
            assert_logpdf(mixed, k, ways + log_beta([a + k, b + n - k]) - log_beta([a, b]))


@sweep
def test_dirichlet_and_multinomial(rng):
    for _ in DRAWS:
        d = pc.Dirichlet(rng.choice([shape(rng) * rng.random(4), [shape(rng) for _ in range(4)]]))
        alpha = [mpf(a) for a in d.alpha]
        for x in (on_simplex(d.sample(rng=rng)), on_simplex(rng.dirichlet([0.3] * 4))):
            powers = sum((a - 1) * log(v) for a, v in zip(alpha, x, strict=True))
            assert_logpdf(d, x, powers - log_beta(alpha))
        assert_close(d.entropy(), dirichlet_entropy(alpha))
        counter = pc.Multinomial(int(power(rng, 0, 15)), x)
        m = counter.sample(rng=rng).tolist()
        terms = sum(k * log(p) - loggamma(k + 1) for k, p in zip(m, x, strict=True))
        assert_logpdf(counter, m, loggamma(counter.n + 1) + terms, floor=0)


def test_dirichlet_on_a_face_with_huge_counts():
    alpha = [mpf(1), mpf(1e12), mpf(3e12)]
    expected = (alpha[1] - 1) * log(0.25) + (alpha[2] - 1) * log(0.75) - log_beta(alpha)
    assert_logpdf(pc.Dirichlet([1, 1e12, 3e12]), [0, 0.25, 0.75], expected)


@sweep
def test_student(rng):
    for _ in DRAWS:
        d = pc.StudentT(rng.normal(), power(rng, -200, 200), shape(rng))
        half, precision = mpf(d.dof) / 2, mpf(d.precision)
        peak = loggamma(half + 0.5) - loggamma(half) + log(precision / (mp.pi * d.dof)) / 2
        for x in (rng.normal(d.loc, 5 * d.precision**-0.5), power(rng, -300, 308)):
            distance = precision * (mpf(x) - d.loc) ** 2
            assert_logpdf(d, x, peak - (half + 0.5) * log1p(distance / d.dof))
        assert_close(d.entropy(), (half + 0.5) * (digamma(half + 0.5) - digamma(half)) - peak)


@pytest.mark.parametrize("dof", [0.05, 1, 2.5, 25])
@pytest.mark.parametrize("x", [-3.0, -1e5, -1e11, -1e200])
def test_student_tails(dof, x):
    d = pc.StudentT(0, 1, dof)
    tail = mp.betainc(mpf(dof) / 2, 0.5, 0, dof / (dof + mpf(x) ** 2), regularized=True) / 2
    assert_close(d.cdf(x), tail, floor=0)
    if tail > 1e-300:
        assert_close(d.ppf(float(tail)), x, rtol=1e-11)


@sweep
def test_von_mises(rng):
    for _ in DRAWS:
        d = pc.VonMises(rng.uniform(-4, 4), shape(rng))
        m = mpf(d.concentration)
        log_normalizer = log(2 * mp.pi * mp.besseli(0, m))
        near = rng.normal(d.loc, 5 * d.concentration**-0.5)
        for x in (near, near + 2 * np.pi, d.loc + np.pi, power(rng, 0, 20)):
            assert_logpdf(d, x, m * mp.cos(mpf(x) - d.loc) - log_normalizer)
        ratio = mp.besseli(1, m) / mp.besseli(0, m)
        assert_close(d.entropy(), log_normalizer - m * ratio)
        assert_close(d.var, 1 - ratio, floor=0)


@pytest.mark.parametrize("m", [0, 0.3, 8, 19, 25, 400, 1e12])
@pytest.mark.parametrize("z", [0.01, 1, 3, 12])
def test_von_mises_tails(m, z):
    d, x = pc.VonMises(0, m), min(z / max(m, 1) ** 0.5, 3)
    with mp.workdps(35):
        cuts = [*(t for t in x + np.arange(12) / max(m, 1) ** 0.5 if t < 3.1), mp.pi]
        area = mp.quad(lambda t: mp.exp(m * (mp.cos(t) - mp.cos(x))), cuts, method="gauss-legendre")
        tail = area * mp.exp(m * mp.cos(x)) / (2 * mp.pi * mp.besseli(0, m))
    assert_close(d.cdf(-x), tail, floor=0)
    assert_close(d.ppf(float(tail)), -x, floor=0, rtol=1e-11)


@sweep
def test_generalized_gaussian(rng):
    for _ in DRAWS:
        d = pc.GeneralizedGaussian(power(rng, -300, 300), power(rng, -4, 4))
        q, width = mpf(d.q), 2 * mpf(d.sigma2)
        peak = log(q / 2) - log(width) / q - loggamma(1 / q)
        for x in (rng.normal(), power(rng, -300, 300)):
            assert_logpdf(d, x, peak - abs(mpf(x)) ** q / width)


def test_generalized_gaussian_near_a_box():
    d = pc.GeneralizedGaussian(0.5, 2000)
    inner = mp.gammainc(1 / mpf(2000), 0, mpf(0.25) ** 2000, regularized=True)
    assert_close(d.cdf(0.25), (1 + inner) / 2)
    assert_close(d.ppf(d.cdf(0.25)), 0.25)
    assert np.mean(np.abs(d.sample(4000, rng=0)) < 0.25) == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize("n", [3, 10**3, 10**5])
@pytest.mark.parametrize("p", [2.0**-50, 2.0**-14, 1 - 2.0**-20])
def test_entropies_of_rare_events(n, p):
    rare = mpf(min(p, 1 - p))
    masses = [mp.binomial(n, k) * rare**k * (1 - rare) ** (n - k) for k in range(min(n, 60) + 1)]
    expected = -sum(mass * log(mass) for mass in masses)
    assert_close(pc.Binomial(n, p).entropy(), expected, floor=0)
    assert_close(pc.Multinomial(n, [p, 0, 1 - p]).entropy(), expected, floor=0)


@pytest.mark.parametrize("p", [0.5, 0.125, 2.0**-10])
def test_entropy_expansions_agree_with_sums(p):
    d = pc.Binomial(int(5e6 / (p * (1 - p))), p)
    log_mass = d.logpdf(d.mode + np.arange(-25_000, 25_000))
    assert_close(d.entropy(), -np.exp(log_mass) @ log_mass, rtol=1e-14)
    assert_close(pc.Multinomial(d.n, [p, 1 - p]).entropy(), d.entropy(), rtol=1e-14)


@sweep
def test_gamma_fit(rng):
    for _ in DRAWS[:10]:
        x = pc.Gamma(power(rng, -1.5, 22), power(rng, -100, 100)).sample(12, rng)
        a = mpf(pc.Gamma.fit(x).shape)
        gap = log(mp.fsum(x) / 12) - mp.fsum(map(log, x)) / 12
        assert_close(log(a) - digamma(a), gap, floor=0, rtol=1e-11)


@sweep
def test_von_mises_fit(rng):
    for _ in DRAWS[:10]:
        x = rng.normal(rng.choice([0.3, np.pi]), power(rng, -11, 1), 12)
        x = (x + np.pi) % (2 * np.pi) - np.pi
        fitted, resultant = pc.VonMises.fit(x), mp.fsum(map(mp.expj, x)) / 12
        m = fitted.concentration
        assert_close(1 - mp.besseli(1, m) / mp.besseli(0, m), 1 - abs(resultant), 0, rtol=1e-11)
        assert abs(mp.expj(fitted.loc) - resultant / abs(resultant)) < 1e-14


def assert_solves_dirichlet_equations(fitted, mean_logs):
    """One exact Newton step from the answer is its error."""
    alpha = [mpf(a) for a in fitted]
    total = sum(alpha)
    hessian = mp.diag([mp.psi(1, a) for a in alpha]) - mp.psi(1, total) * mp.ones(len(alpha))
    gradient = [digamma(a) - digamma(total) - m for a, m in zip(alpha, mean_logs, strict=True)]
    for a, step in zip(alpha, mp.lu_solve(hessian, mp.matrix(gradient)), strict=True):
        assert abs(step) < 1e-10 * a


@sweep
def test_beta_and_dirichlet_fits(rng):
    for _ in DRAWS[:8]:
        alpha = power(rng, -0.5, 15) * rng.uniform(0.3, 3, 3) * [1, 1, rng.choice([1, 1e4])]
        rows = np.array([on_simplex(x) for x in rng.dirichlet(alpha, 9)])
        mean_logs = [mp.fsum(map(log, x)) / 9 for x in rows.T]
        assert_solves_dirichlet_equations(pc.Dirichlet.fit(rows).alpha, mean_logs)
        for x, mean_log in zip(rows.T[1:], mean_logs[1:], strict=True):
            fitted = pc.Beta.fit(x)
            logs = [mean_log, mp.fsum(map(log1p, -x)) / 9]
            assert_solves_dirichlet_equations([fitted.a, fitted.b], logs)


@pytest.mark.parametrize("offset", [0, 2.5, 50, 1e4, 1e12, 1e155])
def test_normal_fit_at_any_offset(offset):
    x = np.random.default_rng(0).normal(offset, max(1, offset * 1e-13), 50)
    fitted, mean = pc.Normal.fit(x), mp.fsum(x) / 50
    assert_close(fitted.mean, mean, rtol=1e-15)
    assert_close(fitted.var, mp.fsum((mpf(v) - mean) ** 2 for v in x) / 50, rtol=1e-13)


@pytest.mark.parametrize("rate", [1e-30, 1, 1e30])
def test_gamma_fit_of_long_data(rate):
    x = pc.Gamma(3, rate).sample(20_003, rng=0)
    a = mpf(pc.Gamma.fit(x).shape)
    assert_close(log(a) - digamma(a), -np.log(x / x.mean()).mean())


@pytest.mark.parametrize("a", [9e4, 1e5, 1e9, 1e15])
@pytest.mark.parametrize("z", [-30, -5, -0.5, 2])
def test_gamma_cdf_at_large_shapes(a, z):
    d = pc.Gamma(a, 0.3)
    x = d.mean + z * d.var**0.5
    with mp.workdps(40):
        top, a = mpf(x) * d.rate, mpf(a)
        cuts = [top - t * mp.sqrt(a) for t in (14, 8, 4, 2, 1, 0.3, 0)]
        area = mp.quad(
            lambda t: mp.exp((a - 1) * log(t / top) + top - t), cuts, method="gauss-legendre"
        )
        mass = area * mp.exp((a - 1) * log(top) - top - loggamma(a))
    assert_close(d.cdf(x), mass, floor=0, rtol=1e-10)
    assert_close(d.ppf(float(mass)), x, rtol=1e-13)
    np.testing.assert_array_equal(d.cdf([-1, 0, np.inf, np.nan]), [0, 0, 1, np.nan])


@pytest.mark.parametrize("a", [2.5, 1000, 2000])
def test_quantiles_of_a_rare_rate_approach_the_gamma_limit(a):
    levels = [1e-10, 0.025, 0.5, 0.975]
    np.testing.assert_allclose(pc.Beta(a, 1e9).ppf(levels), pc.Gamma(a, 1e9).ppf(levels), rtol=1e-5)


def test_sparse_dirichlet_draws_keep_their_small_entries():
    d = pc.Dirichlet([0.03, 0.05, 0.04, 0.08])
    np.testing.assert_allclose(pc.Dirichlet.fit(d.sample(20_000, rng=0)).alpha, d.alpha, rtol=0.03)


@sweep
def test_dirichlet_divergence_is_relatively_accurate_when_one_entry_dominates(rng):
    for _ in range(8):
        alpha = np.array([power(rng, -12, 0), power(rng, -12, 0), power(rng, -3, 15)])
        other = alpha * [1, 1, 1 + power(rng, -14, 1)]
        a, b = [*map(mpf, alpha)], [*map(mpf, other)]
        slope = (a[2] - b[2]) * (digamma(a[2]) - digamma(sum(a)))
        got = pc.Dirichlet(alpha).kl_divergence(pc.Dirichlet(other))
        assert_close(got, log_beta(b) - log_beta(a) + slope, floor=0)


def beta_lower_tail(a, b, x):
    """By quadrature over the last 15 standard deviations, for shapes so large that they suffice."""
    a, b, x = mpf(a), mpf(b), mpf(x)
    sd, constant = mp.sqrt(a * b / (a + b) ** 3), log_beta([a, b])

    def log_density(t):
        return (a - 1) * log(t) + (b - 1) * log1p(-t) - constant

    t, step = np.polynomial.legendre.leggauss(24)
    nodes = [(k + mpf(u + 1) / 2, w / 2) for k in range(30) for u, w in zip(t, step, strict=True)]
    return sd / 2 * sum(w * mp.exp(log_density(x - u * sd / 2)) for u, w in nodes)


@pytest.mark.parametrize("z", [-25, -2, 0, 1])
def test_beta_and_binomial_cdf_at_huge_shapes(z):
    for d in (pc.Beta(1e8, 7e12), pc.Beta(3e9, 1.1e8), pc.Beta(1e18, 3e18)):
        x = d.mean + z * d.var**0.5
        assert_close(d.cdf(x), beta_lower_tail(d.a, d.b, x), floor=0)
        assert d.ppf(d.cdf(x)) == pytest.approx(x, rel=1e-14)
    d = pc.Binomial(10**15, 0.3)
    k = round(d.mean + z * d.var**0.5)
    assert_close(d.cdf(k), beta_lower_tail(d.n - k, k + 1, 1 - mpf(d.p)), floor=0)
    assert d.ppf(d.cdf(k)) == k


def test_sparse_dirichlet_draws_have_the_right_tails_and_middle():
    alpha = np.array([0.09, 0.004, 0.05])
    draws = pc.Dirichlet(alpha).sample(400_000, rng=0)
    cuts = np.array([1e-200, 1e-30, 1e-5, 0.01, 0.2, 0.5, 0.8, 0.99])
    for a, column in zip(alpha, draws.T, strict=True):
        expected = len(column) * np.diff([0, *pc.Beta(a, alpha.sum() - a).cdf(cuts), 1])
        counts = np.bincount(cuts.searchsorted(column), minlength=len(expected))
        assert (np.abs(counts - expected) <= 4.5 * np.sqrt(expected)).all()


def test_beta_fit_of_many_points_next_to_one_mirrors_that_next_to_zero():
    x = pc.Beta(1e9, 3).sample(20_000, rng=0)
    fitted, mirrored = pc.Beta.fit(x), pc.Beta.fit(1 - x)
    np.testing.assert_allclose([fitted.a, fitted.b], [mirrored.b, mirrored.a], rtol=1e-12)
