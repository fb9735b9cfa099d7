"""A result that no float can hold is an error, never an object with an infinity or NaN inside."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import prml_companion as pc

COV = np.array([[1, 0.5], [0.5, 1]])
PAIR, POINTS = np.array([1.0, -0.5]), np.array([[1, 0], [-1, 1], [0.5, -1]])
SIZES = [1e-308, 1e-160, 1, 1e160, 1e308]


def gaussian(a, b):
    return pc.Gaussian(a * PAIR, b * COV)


def sensor(c, d):
    return pc.LinearGaussian(c * COV, d * COV, c * PAIR)


def mixture(a, b):
    return pc.GaussianMixture([0.5, 0.5], [a * PAIR, -a * PAIR], [b * COV, COV])


def normal_wishart(a, b, c):
    return pc.NormalWishart(a * PAIR, b, c * COV, 4)


# Each argument is a size, and takes all of SIZES in turn.
OPERATIONS = {
    "affine": lambda a, b, c: gaussian(a, b).affine(c * COV, a * PAIR),
    "sum": lambda a, b: gaussian(a, b) + gaussian(a, b),
    "shift": lambda a, b: -a * PAIR - gaussian(a, b),
    "from_precision": lambda a: pc.Gaussian.from_precision(
        PAIR, a * (COV + 0.49 * (1 - np.eye(2)))
    ),
    "condition": lambda a, b, c: pc.Gaussian(
        a * PAIR, COV * np.outer([b**0.5, 1], [b**0.5, 1])
    ).condition([0], -c),
    "product": lambda a, b, c: gaussian(a, b).product(gaussian(-a, c)),
    "update": lambda a, b, c: gaussian(a, b).update(-a * PAIR, cov=c * COV),
    "predictive": lambda a, b: gaussian(1, a).predictive(cov=b * COV),
    "call": lambda a, c: sensor(c, 1)(a * PAIR),
    "marginal": lambda a, b, c, d: sensor(c, d).marginal(gaussian(a, b)),
    "joint": lambda a, b, c, d: sensor(c, d).joint(gaussian(a, b)),
    "reverse": lambda a, b, c, d: sensor(c, d).reverse(gaussian(a, b)),
    "posterior": lambda a, b, c, d: sensor(c, d).posterior(gaussian(1, b), a * PAIR),
    "mixture": lambda a, b, c: mixture(a, b).condition([0], c),
    "Student": lambda a: pc.MultivariateStudentT(PAIR, a * COV, 3).marginal([0]),
    "Wishart update": lambda a, b: pc.Wishart(a * COV, 4).update(b * PAIR, mean=-b * PAIR),
    "Wishart predictive": lambda a, b: pc.Wishart(a * COV, 4 + b).predictive(mean=PAIR),
    "NormalWishart update": lambda a, b, c: normal_wishart(a, b, c).update(-a * PAIR),
    "NormalWishart predictive": lambda b, c: normal_wishart(1, b, c).predictive(),
    "NormalWishart mean": lambda b, c: normal_wishart(1, b, c).marginal_mean(),
    "Normal update": lambda a, b, c: pc.Normal(a, b).update([-a], var=c),
    "Normal predictive": lambda a, b: pc.Normal(0, a).predictive(var=b),
    "Gamma update": lambda a, b: pc.Gamma(1, a).update([b], mean=-b),
    "NormalGamma update": lambda a, b, c: pc.NormalGamma(a, b, 1, c).update([-a]),
    "NormalGamma mean": lambda a, b, c: pc.NormalGamma(0, a, b, c).marginal_mean(),
    "moments": lambda a, b: pc.RunningMoments([a]).update([-b]),
    "merged moments": lambda a: pc.RunningMoments([a]) + pc.RunningMoments([-a]),
    "fit": lambda a: pc.Gaussian.fit(a * POINTS),
    "Wishart fit": lambda a: pc.Wishart.fit(a * np.array([COV, np.eye(2), 0.5 * COV])),
    "kernel": lambda a: pc.KernelDensity(a * POINTS),
    "histogram": lambda a: pc.HistogramDensity(a * POINTS[:, 0]),
}


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_a_result_is_finite_or_refused(operation):
    for sizes in itertools.product(SIZES, repeat=operation.__code__.co_argcount):
        try:
            result = operation(*sizes)
        except ValueError:
            assert set(sizes) != {1}
            continue
        for name, value in result._arguments().items():
            assert isinstance(value, str | None) or np.isfinite(value).all(), (sizes, name)


@pytest.mark.parametrize(("mean", "var", "factor"), [(1e308, 1, 10), (0, 1e308, 10), (0, 1, 1e200)])
def test_the_error_says_what_to_do(mean, var, factor):
    with pytest.raises(ValueError, match="overflows.*rescale"):
        pc.Gaussian(mean, var).affine(factor)


@pytest.mark.parametrize("unit", [1e-150, 1e150])
def test_large_and_small_results_within_the_range_are_kept(unit):
    def results(unit):
        prior, noisy = gaussian(unit, unit**2), pc.LinearGaussian(COV, unit**2 * COV)
        return (
            prior.affine(COV),
            prior + prior,
            noisy.joint(prior),
            noisy.posterior(prior, unit * PAIR),
        )

    for scaled, plain in zip(results(unit), results(1), strict=True):
        assert_allclose(scaled.mean / unit, plain.mean, rtol=1e-12, atol=1e-15)
        assert_allclose(scaled.cov / unit**2, plain.cov, rtol=1e-12)
