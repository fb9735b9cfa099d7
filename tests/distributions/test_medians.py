"""``cdf`` and ``ppf`` keep their digits near the median, against quadrature in high precision."""

import mpmath as mp
import pytest

import prml_companion as pc

MASSES = [2.0**-53, 1e-14, 1e-11, 2e-9, 1e-7, 1e-5, 1e-3, 0.02, 0.07, 0.1, 0.2]


def student(dof):
    def density(x):
        n = mp.mpf(dof)
        return (1 + x * x / n) ** (-(n + 1) / 2) / mp.sqrt(n) / mp.beta(n / 2, 0.5)

    return density


def generalized_gaussian(q):
    return lambda x: mp.exp(-(abs(x) ** q)) / 2 / mp.gamma(1 + mp.mpf(1) / q)


def von_mises(m):
    return lambda x: mp.exp(m * mp.cos(x)) / (2 * mp.pi * mp.besseli(0, m))


def masses_from_median(distribution, density, median=0):
    """For levels q around one half: q, its quantile x, and the true mass from the median to x."""
    for q in (0.5 + sign * mass for mass in MASSES for sign in (-1, 1)):
        x = distribution.ppf(q)
        with mp.workdps(40):
            mass = float(mp.quad(density, [median, x]))
        yield q, x, mass


@pytest.mark.parametrize("dof", [0.3, 0.999, 1, 1.5, 2, 3, 4, 5, 6, 7.5, 30, 1e3, 1e5, 1e8, 1e17])
def test_student(dof):
    scalar, vector = pc.StudentT(0, 1, dof), pc.MultivariateStudentT([0], [[1]], dof)
    assert scalar.ppf(0.5) == 0 and scalar.cdf(0) == 0.5
    for q, x, mass in masses_from_median(scalar, student(dof)):
        assert mass == pytest.approx(q - 0.5, rel=2e-14, abs=0)
        assert scalar.cdf(x) == pytest.approx(0.5 + mass, rel=0, abs=4e-16)
        assert (vector.ppf(q), vector.cdf(x)) == (x, scalar.cdf(x))


RELATIVES = [
    (pc.Normal(0, 1), mp.npdf, 0),
    (pc.Gaussian(0, 1), mp.npdf, 0),
    (pc.NormalGamma(0, 1, 2, 1).predictive(), student(4), 0),
    (
        pc.GaussianMixture([0.5, 0.5], [-1, 1], [1, 1]),
        lambda x: mp.npdf(x, 1) / 2 + mp.npdf(x, -1) / 2,
        0,
    ),
    (pc.Beta(0.5, 0.5), lambda x: 1 / mp.pi / mp.sqrt(x * (1 - x)), 0.5),
    (pc.Beta(2, 2), lambda x: 6 * x * (1 - x), 0.5),
    *((pc.GeneralizedGaussian(0.5, q), generalized_gaussian(q), 0) for q in (0.5, 1, 8)),
    *((pc.VonMises(0, m), von_mises(m), 0) for m in (0, 1, 50)),
]


@pytest.mark.parametrize(
    ("distribution", "density", "median"), RELATIVES, ids=[repr(row[0]) for row in RELATIVES]
)
def test_other_symmetric_families(distribution, density, median):
    for q, x, mass in masses_from_median(distribution, density, median):
        assert (q, distribution.cdf(x)) == pytest.approx((0.5 + mass,) * 2, rel=0, abs=5e-15)
