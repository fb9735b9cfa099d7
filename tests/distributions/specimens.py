"""One ordinary member of every family, each with a quadrature rule for its support."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from scipy import special

import prml_companion as pc

COV = np.array([[1.3, -0.5], [-0.5, 0.8]])
OTHER_COV = np.array([[0.6, 0.2], [0.2, 1.1]])


class Rule(NamedTuple):
    points: Any
    weights: np.ndarray


def substituted(transform, derivative, start, stop, nodes):
    """The trapezoid rule, which converges geometrically for smooth, vanishing integrands."""
    t, step = np.linspace(start, stop, nodes, retstep=True)
    return Rule(transform(t), derivative(t) * step)


def line(reach=9.0, nodes=300):
    return substituted(np.sinh, np.cosh, -reach, reach, nodes)


def half_line(start=-30.0, stop=5.0, nodes=300):
    return substituted(np.exp, np.exp, start, stop, nodes)


def unit_interval():
    return substituted(
        special.expit, lambda t: special.expit(t) * special.expit(-t), -18, 18, nodes=150
    )


def two_half_lines():
    x, weights = half_line()
    return Rule(np.concatenate([-x, x]), np.concatenate([weights, weights]))


def circle(centre):
    return Rule(centre + np.linspace(-np.pi, np.pi, 100, endpoint=False), np.full(100, np.pi / 50))


def product(*rules):
    points = np.stack(np.meshgrid(*(rule.points for rule in rules)), axis=-1)
    weights = np.prod(np.meshgrid(*(rule.weights for rule in rules)), axis=0)
    return Rule(points.reshape(-1, len(rules)), weights.ravel())


def counts(n):
    return Rule(np.arange(n + 1.0), np.ones(n + 1))


def compositions(n, parts):
    points = [m for m in itertools.product(range(n + 1), repeat=parts) if sum(m) == n]
    return Rule(np.array(points, dtype=float), np.ones(len(points)))


def triangle():
    sticks, weights = product(unit_interval(), unit_interval())
    s, t = sticks.T
    return Rule(np.stack([s, (1 - s) * t, (1 - s) * (1 - t)], axis=-1), weights * (1 - s))


def cholesky_factors():
    """Factors L of 2 x 2 matrices, with the weights of L L'."""
    diagonal = half_line(-3.6, 2.4, 46)
    entries, weights = product(diagonal, Rule(np.linspace(-6, 6, 19), np.full(19, 2 / 3)), diagonal)
    factors = np.zeros((len(entries), 2, 2))
    factors[:, 0, 0], factors[:, 1, 0], factors[:, 1, 1] = entries.T
    # Shear the grid to the scale matrix, so that few nodes are needed off the diagonal.
    root = np.linalg.cholesky(COV)
    jacobian = 4 * entries[:, 0] ** 2 * entries[:, 2] * np.linalg.det(root) ** 3
    return Rule(root @ factors, weights * jacobian)


def definite_matrices():
    factors, weights = cholesky_factors()
    return Rule(factors @ factors.mT, weights)


def hermite():
    z, weights = special.roots_hermitenorm(3)
    return Rule(z, weights * np.exp(z * z / 2))


def means_and_precisions(loc, beta):
    pairs, weights = product(hermite(), half_line())
    z, precision = pairs.T
    spread = (beta * precision) ** -0.5
    return Rule(np.stack([loc + spread * z, precision], axis=-1), weights * spread)


def mean_vectors_and_precisions(loc, beta):
    (factors, weights), (z, z_weights) = cholesky_factors(), product(hermite(), hermite())
    spreads = np.linalg.inv(factors) / np.sqrt(beta)
    points = (loc + z @ spreads).reshape(-1, 2), np.repeat(factors @ factors.mT, len(z), axis=0)
    return Rule(points, np.outer(weights * np.linalg.det(spreads), z_weights).ravel())


def plane():
    return product(line(), line())


class Specimen(NamedTuple):
    distribution: Any
    rule: Any  # A function, so that collecting the tests costs nothing.
    fit_options: dict = {}


SPECIMENS = [
    Specimen(pc.Bernoulli(0.3), lambda: counts(1)),
    Specimen(pc.Binomial(11, 0.35), lambda: counts(11), {"n": 11}),
    Specimen(pc.Beta(2.5, 4).predictive(trials=9), lambda: counts(9)),
    Specimen(pc.Beta(2.5, 4), unit_interval),
    Specimen(pc.Multinomial(7, [0.2, 0.45, 0.05, 0.3]), lambda: compositions(7, 4)),
    Specimen(pc.Dirichlet([0.7, 2, 3.5]).predictive(trials=6), lambda: compositions(6, 3)),
    Specimen(pc.Dirichlet([2, 3.5, 2.5]), triangle),
    Specimen(pc.Gamma(2.5, 1.7), half_line),
    Specimen(pc.Normal(0.7, 1.9), line),
    Specimen(pc.Gaussian([0.4, -1], COV), plane),
    Specimen(pc.StudentT(0.7, 1.9, 9.5), line),
    Specimen(pc.MultivariateStudentT([0.4, -1], COV, 9.5), plane),
    Specimen(pc.Wishart(COV, 9.5), definite_matrices),
    Specimen(pc.VonMises(2.8, 1.9), lambda: circle(2.8)),
    Specimen(pc.GeneralizedGaussian(0.8, 1.4), two_half_lines),
    Specimen(
        pc.GaussianMixture([0.35, 0.65], [[-2, 1], [1.5, 0]], [COV, OTHER_COV]),
        plane,
        {"n_components": 2},
    ),
    Specimen(pc.NormalGamma(0.7, 1.9, 4.5, 2.2), lambda: means_and_precisions(0.7, 1.9)),
    Specimen(
        pc.NormalWishart([0.4, -1], 1.9, COV, 11.5),
        lambda: mean_vectors_and_precisions(np.array([0.4, -1]), 1.9),
    ),
]
