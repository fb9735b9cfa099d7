"""A covariance that only rounding has bent is accepted, and one with a real error is refused."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from statsmodels import datasets

import prml_companion as pc
from prml_companion.gaussian._root import covariance_roots
from tests.gaussian.computed import RECIPES

SEEDS = range(30)
# Each gives back the matrix as it was stored.
SEMIDEFINITE = {
    "Gaussian": lambda cov: pc.Gaussian(np.zeros(len(cov)), cov).cov,
    "LinearGaussian": lambda cov: pc.LinearGaussian(np.eye(len(cov)), cov).cov,
    "mixture": lambda cov: pc.GaussianMixture(
        [0.5, 0.5], np.zeros((2, len(cov))), [np.eye(len(cov)), cov]
    ).covs[1],
    "roots": lambda cov: covariance_roots("cov", cov)[0],
    "stack": lambda cov: covariance_roots("cov", [np.eye(len(cov)), cov])[0][1],
}
DEFINITE = {
    "Wishart": lambda cov: pc.Wishart(cov, len(cov)).scale,
    "NormalWishart": lambda cov: pc.NormalWishart(np.zeros(len(cov)), 1, cov, len(cov)).scale,
    "Student": lambda cov: pc.MultivariateStudentT(np.zeros(len(cov)), cov, 3).precision,
    "precision": lambda cov: pc.Gaussian.from_precision(np.zeros(len(cov)), cov).precision,
}
each_recipe = pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)


def assert_barely_moved(cleaned, cov):
    """Correlations keep four digits, except where a whole row is the rounding of a zero."""
    assert_array_equal(cleaned, cleaned.T)
    spreads = np.sqrt(cleaned.diagonal())
    varies = np.outer(spreads, spreads) > 0
    assert (np.abs(cleaned - cov) <= 1e-4 * np.outer(spreads, spreads))[varies].all()
    assert np.abs(cleaned - cov).max() <= 1e-5 * np.abs(cov).max()


@each_recipe
def test_computed_covariances_are_accepted(recipe):
    for seed in SEEDS:
        cov = recipe(np.random.default_rng(seed))
        cleaned, root = covariance_roots("cov", cov)
        spreads = np.sqrt(cleaned.diagonal())
        assert (np.abs(root.T @ root - cleaned) <= 2e-8 * np.outer(spreads, spreads)).all()
        for read in SEMIDEFINITE.values():
            assert_barely_moved(read(cov), cov)


@pytest.mark.parametrize("seed", [296, 350, 1085])
def test_residues_that_fade_far_below_rounding(seed):
    cov = RECIPES["stationary_arma"](np.random.default_rng(seed))
    assert_allclose(covariance_roots("cov", cov)[0], cov, rtol=0, atol=1e-15)


@pytest.mark.parametrize("read", DEFINITE.values(), ids=DEFINITE)
@pytest.mark.parametrize("name", ["inverse", "polynomial_regression", "update_from_a_wide_prior"])
def test_computed_definite_matrices_are_accepted(name, read):
    for seed in SEEDS:
        cov = RECIPES[name](np.random.default_rng(seed))
        assert_barely_moved(read(cov), cov)


def test_an_inverse_has_a_wishart_density():
    for seed in SEEDS:
        point = RECIPES["inverse"](np.random.default_rng(seed))
        scale, dof = np.eye(len(point)), 10
        expected = stats.wishart(dof, scale).logpdf((point + point.T) / 2)
        # The log determinant is uncertain by the rounding times the condition number.
        error = dof * np.finfo(float).eps * np.linalg.cond(point)
        assert pc.Wishart(scale, dof).logpdf(point) == pytest.approx(expected, abs=error)


def test_the_covariance_of_longleys_regression():
    design = np.c_[np.ones(16), datasets.longley.load_pandas().exog]
    cov = np.linalg.inv(design.T @ design)
    for read in (SEMIDEFINITE | DEFINITE).values():
        assert_allclose(read(cov), cov, rtol=1e-6)


@each_recipe
@pytest.mark.parametrize("unit", [2.0**-300, 2.0**300])
def test_a_common_unit_changes_nothing(recipe, unit):
    for seed in SEEDS[:10]:
        cov = recipe(np.random.default_rng(seed)).astype(float)
        assert_barely_moved(covariance_roots("cov", cov * unit)[0] / unit, cov)


@pytest.mark.parametrize("name", ["inverse", "sandwich", "single_sandwich", "single_outer_product"])
def test_each_variable_that_varies_may_have_its_own_unit(name):
    for seed in range(100):
        rng = np.random.default_rng(seed)
        cov = RECIPES[name](rng)
        units = 2.0 ** rng.integers(-40, 40, len(cov))
        scale = np.outer(units, units)
        assert_array_equal(
            covariance_roots("cov", cov * scale)[0] / scale, SEMIDEFINITE["roots"](cov)
        )


def with_eigenvalue(cov, least):
    values, vectors = np.linalg.eigh(cov)
    return vectors * np.r_[least, values[1:]] @ vectors.T


SLIPS = {
    "a root": lambda cov, _: np.linalg.cholesky(cov),
    "one triangle": lambda cov, _: np.triu(cov),
    "no transpose": lambda cov, rng: (a := rng.normal(size=cov.shape)) @ cov @ a,
    "a wrong sign": lambda cov, _: cov * [1, 1, 1, -1],
    "too much taken away": lambda cov, _: cov - 1.01 * np.outer(cov[0], cov[0]) / cov[0, 0],
    "slightly asymmetric": lambda cov, _: cov + 1e-3 * np.eye(4, k=1),
    "slightly indefinite": lambda cov, _: with_eigenvalue(cov, -1e-3),
}


@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
@pytest.mark.parametrize(("dtype", "decades"), [(float, 0), (float, 4), (np.float32, 0)])
def test_real_errors_are_refused(slip, dtype, decades):
    for seed in SEEDS[:10]:
        rng = np.random.default_rng(seed)
        units = 10 ** (rng.uniform(-decades, decades, 4) + rng.uniform(-9, 9))
        cov = slip(np.cov(rng.normal(size=(4, 20))), rng) * np.outer(units, units)
        for read in (SEMIDEFINITE | DEFINITE).values():
            with pytest.raises(ValueError, match="must be (symmetric|positive)"):
                read(cov.astype(dtype))


@pytest.mark.parametrize(
    "cov",
    [
        [[1, 0.5], [0.500001, 1]],
        [[1, 1.00001], [1.00001, 1]],
        [[100_000, 100_001], [100_001, 100_000]],
        [[1, 0], [0, -1e-16]],
        [[0, 1e-20], [1e-20, 1]],
        np.diag([1, -1e-7]).astype(np.float32),
        [[np.pi, 0], [0, -np.pi * 1e-40]],
        [[1, 1 / 3], [1 / 3 + 1e-6, 1]],
    ],
)
def test_small_errors_that_rounding_would_not_make_are_refused(cov):
    for read in SEMIDEFINITE.values():
        with pytest.raises(ValueError, match="must be (symmetric|positive)"):
            read(cov)


def test_a_tiny_variance_beside_a_residue_is_kept():
    cleaned, root = covariance_roots("cov", np.diag([1, -1e-17, 1e-17]) * np.pi)
    assert_array_equal(cleaned, np.diag([1, 0, 1e-17]) * np.pi)
    assert root.any(axis=1).tolist() == [True, True, False]


def test_the_error_names_the_matrix_of_a_stack():
    with pytest.raises(ValueError, match=r"^noise\[2\] must be positive semidefinite"):
        covariance_roots("noise", [[[1]], [[0]], [[-1]]])
