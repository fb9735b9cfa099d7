"""Samples against their sets, error bounds against mpmath, and densities against SciPy."""

import itertools
import math

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from prml_companion.check.diagnostics.problems import DivergenceError, InaccurateError
from prml_companion.check.numerics.batches import Batch
from prml_companion.check.numerics.comparison import compare
from prml_companion.check.numerics.densities import BY_NAME
from prml_companion.check.numerics.domains import Domain, contains, moved
from prml_companion.check.numerics.functions import apply, exp, ln, power
from prml_companion.check.numerics.quadrature import over_interval
from prml_companion.check.numerics.sampling import Corners, Spread, Style, sample
from prml_companion.check.numerics.values import COLUMN, MATRIX, determinant, exact, inverse


def square(kind):
    return Domain(kind, (4, 4), MATRIX)


def is_symmetric(x):
    return (x == x.T).all()


def least_eigenvalue(x):
    return np.linalg.eigvalsh(x)[0] / max(abs(x).max(), 1e-300)


# Each set, and a test of membership that owes nothing to ``contains``.
SETS = {
    "real": (Domain("real", (2, 3), MATRIX), np.isreal),
    "positive": (Domain("real", low=0), lambda x: x > 0),
    "below": (Domain("real", (3, 1), COLUMN, high=-2), lambda x: x < -2),
    "open": (Domain("real", low=0, high=1), lambda x: (x > 0) & (x < 1)),
    "closed": (Domain("real", low=2, high=3, closed=(True, True)), lambda x: abs(x - 2.5) <= 0.5),
    "integer": (Domain("integer", low=-1, high=5), lambda x: np.isin(x, range(-1, 6))),
    "listed": (Domain("listed", members=(-1, 0.5)), lambda x: np.isin(x, (-1, 0.5))),
    "counts": (Domain("counts", (3, 1), COLUMN, high=7), lambda x: (x >= 0) & (x.sum() == 7)),
    "permutation": (Domain("permutation", (3, 1), COLUMN), lambda x: sorted(x.flat) == [1, 2, 3]),
    "complex": (Domain("complex"), np.iscomplex),
    "simplex": (Domain("simplex", (3, 1), COLUMN), lambda x: (x > 0) & (abs(x.sum() - 1) < 1e-14)),
    "symmetric": (square("symmetric"), is_symmetric),
    "antisymmetric": (square("antisymmetric"), lambda x: x == -x.T),
    "diagonal": (square("diagonal"), lambda x: x == np.diag(np.diag(x))),
    "lower": (square("lower triangular"), lambda x: np.triu(x, 1) == 0),
    "upper": (square("upper triangular"), lambda x: np.tril(x, -1) == 0),
    "orthogonal": (square("orthogonal"), lambda x: abs(x.T @ x - np.eye(4)) < 1e-14),
    "definite": (square("definite"), lambda x: is_symmetric(x) and least_eigenvalue(x) > 0),
    "semidefinite": (
        square("semidefinite"),
        lambda x: is_symmetric(x) and least_eigenvalue(x) > -1e-14,
    ),
}


def samples(name, spread, corners=Corners.NONE, count=20):
    return [sample(SETS[name][0], "x", Style(3, k, spread, corners)) for k in range(count)]


@pytest.mark.parametrize("name", SETS)
def test_samples_lie_in_their_set(name):
    domain, is_inside = SETS[name]
    for spread, corners in itertools.product(Spread, Corners):
        for value in samples(name, spread, corners):
            assert value.shape == domain.shape
            assert np.all(is_inside(value.data)), (spread, corners, value.data)
            assert contains(domain, value), (spread, corners, value.data)


@pytest.mark.parametrize("name", [name for name in SETS if name not in ("real", "complex")])
def test_a_stranger_is_not_in_the_set(name):
    domain, _ = SETS[name]
    stranger = np.random.default_rng(0).uniform(-1.9, -1.1, domain.shape)
    assert not contains(domain, exact(stranger, domain.form))


@pytest.mark.parametrize("name", [name for name in SETS if not SETS[name][0].discrete])
def test_a_move_goes_somewhere_else_in_the_set(name):
    (domain, is_inside), rng = SETS[name], np.random.default_rng(0)
    for value in samples(name, Spread.BROAD):
        after = moved(domain, value, 0.5 * rng.normal(size=domain.freedom)).data
        assert np.all(is_inside(after)), after
        assert (after != value.data).any() or not value.data.any()
        assert_allclose(moved(domain, value, np.zeros(domain.freedom)).data, value.data, 1e-14)


def test_wild_draws_reach_far_and_corners_are_met():
    sizes = [value.data.item() for value in samples("positive", Spread.WILD)]
    assert min(sizes) < 0.01 and max(sizes) > 100
    assert max(np.linalg.cond(value.data) for value in samples("definite", Spread.WILD)) > 1000
    ends = {value.data.item() for value in samples("closed", Spread.ORDINARY, Corners.ALL)}
    assert {2, 3} <= ends
    singular = samples("real", Spread.ORDINARY, Corners.SINGULAR)
    assert min(np.linalg.matrix_rank(value.data) for value in singular) < 2


# The same computation on values, and in mpmath. Most of them cancel.
CHAINS = {
    "difference": (lambda x: (x + 1e8) - 1e8, lambda x: x),
    "exp": (lambda x: exp(x * 1e-6) - 1, lambda x: mpmath.expm1(x * 1e-6)),
    "ln": (lambda x: ln(x * 1e-9 + 1), lambda x: mpmath.log1p(x * 1e-9)),
    "sin": (lambda x: apply("sin", x * 1e6), lambda x: mpmath.sin(x * 1e6)),
    "gamma": (lambda x: apply("gamma", x * 7.1), lambda x: mpmath.gamma(x * 7.1)),
    "digamma": (lambda x: apply("digamma", x * 1.1), lambda x: mpmath.digamma(x * 1.1)),
    "erfc": (lambda x: apply("erfc", x * 3.3), lambda x: mpmath.erfc(x * 3.3)),
    "power": (lambda x: power(x + 0.1, x * 30), lambda x: (x + 0.1) ** (x * 30)),
}


@pytest.mark.parametrize("name", CHAINS)
def test_the_error_bound_covers_the_true_error(name):
    compute, reference = CHAINS[name]
    with mpmath.workdps(50):
        for x in np.random.default_rng(1).uniform(0.1, 3, 30):
            value, true = compute(exact(x)), reference(mpmath.mpf(x))
            assert abs(value.data.item() - true) <= value.error.item() < 1e-5 * abs(true)


@pytest.mark.parametrize("size", [2, 4, 6])
def test_so_it_does_for_an_ill_conditioned_matrix(size):
    hilbert = 1 / (1 + np.add.outer(range(size), range(size)))
    with mpmath.workdps(50):
        precise = mpmath.matrix(hilbert.tolist())
        for compute, true in [
            (inverse, (precise**-1).tolist()),
            (determinant, mpmath.det(precise)),
        ]:
            value = compute(exact(hilbert, MATRIX))
            assert (abs(value.data - np.array(true)) <= value.error).all()
            assert (value.error < 1e-5 * abs(value.data)).all()


def test_a_comparison_follows_the_bounds_and_not_a_tolerance():
    assert not compare(exact(1e-30), "=", exact(2e-30))
    assert not compare(exact(1.0), "=", exact(1 + 1e-11))
    with pytest.raises(InaccurateError):
        compare((exact(0.3) + 1e15) - 1e15, "=", exact(0.3))


def test_a_singular_matrix_has_no_inverse():
    with pytest.raises(InaccurateError):
        inverse(exact([[0.1, 0.3], [0.2, 0.6 + 1e-16]], MATRIX))


COV, MEAN, SHARES = np.array([[2.0, -0.6], [-0.6, 0.9]]), [0.4, -1.0], [0.2, 0.5, 0.3]
# The point and the parameters, and SciPy's answer.
DENSITIES = {
    "gaussian": (([1, 0.3], MEAN, COV), stats.multivariate_normal(MEAN, COV).pdf([1, 0.3])),
    "student": (
        ([1, 0.3], MEAN, COV, 3.5),
        stats.multivariate_t(MEAN, np.linalg.inv(COV), 3.5).pdf([1, 0.3]),
    ),
    "gamma": ((0.7, 2.5, 3), stats.gamma(2.5, scale=1 / 3).pdf(0.7)),
    "exponential": ((0.7, 3), stats.expon(scale=1 / 3).pdf(0.7)),
    "inverse gamma": ((0.7, 2.5, 3), stats.invgamma(2.5, scale=3).pdf(0.7)),
    "poisson": ((4, 2.5), stats.poisson(2.5).pmf(4)),
    "beta": ((0.3, 0.6, 4), stats.beta(0.6, 4).pdf(0.3)),
    "von Mises": ((1, 2.5, 3), stats.vonmises(3, loc=2.5).pdf(1)),
    "uniform": ((1, -2, 3), stats.uniform(-2, 5).pdf(1)),
    "bernoulli": ((0, 0.3), stats.bernoulli(0.3).pmf(0)),
    "binomial": ((2, 7, 0.3), stats.binom(7, 0.3).pmf(2)),
    "dirichlet": ((SHARES, [0.5, 2, 4]), stats.dirichlet([0.5, 2, 4]).pdf(SHARES)),
    "multinomial": (([1, 4, 2], SHARES, 7), stats.multinomial(7, SHARES).pmf([1, 4, 2])),
    "wishart": (
        ([[1, 0.2], [0.2, 3]], COV, 4.5),
        stats.wishart(4.5, COV).pdf([[1, 0.2], [0.2, 3]]),
    ),
}


def density(name, arguments):
    forms = [exact, lambda x: exact(x[:, None], COLUMN), lambda x: exact(x, MATRIX)]
    return BY_NAME[name].pdf(*(forms[np.ndim(x)](np.array(x)) for x in arguments)).data.item()


@pytest.mark.parametrize("name", BY_NAME)
def test_densities_agree_with_scipy(name):
    arguments, expected = DENSITIES[name]
    assert_allclose(density(name, arguments), expected, rtol=1e-12)


@pytest.mark.parametrize("name", ["gamma", "exponential", "beta", "uniform", "binomial"])
def test_a_density_is_zero_off_its_support(name):
    assert density(name, (-3, *DENSITIES[name][0][1:])) == 0


def integral(function, low, high):
    with np.errstate(all="ignore"):
        return over_interval(Batch(), lambda _, x: function(x), exact(low).data, exact(high).data)


def to_the(exponent):
    return lambda x: power(x, exact(exponent))


@pytest.mark.parametrize(
    ("function", "low", "high", "true"),
    [
        (lambda x: exp(-(x * x)), -math.inf, math.inf, math.sqrt(math.pi)),
        (to_the(-0.5), 0, 4, 4),
        (to_the(-1.5), 1, math.inf, 2),
        (ln, 0, 1, -1),
        (lambda x: apply("floor", x), 0, 2.5, 2),
    ],
    ids=["bell", "pole", "slow tail", "logarithm", "steps"],
)
def test_an_integral_is_within_its_bound(function, low, high, true):
    value = integral(function, low, high)
    assert abs(value.data.item() - true) <= value.error.item() < 1e-6


@pytest.mark.parametrize(
    ("function", "low", "high"),
    [(inverse, 0, 1), (inverse, 1, math.inf), (to_the(-0.9), 1, math.inf), (exp, 0, math.inf)],
)
def test_a_divergent_integral_is_known_as_such(function, low, high):
    with pytest.raises(DivergenceError):
        integral(function, low, high)
