"""Distribution functions and quantiles of the vector families in one dimension."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import prml_companion as pc

VECTORS = [
    pc.Gaussian(1, 4),
    pc.MultivariateStudentT(1, 4, 2.5),
    pc.GaussianMixture([0.3, 0.7], [-1, 2], [1, 4]),
]


@pytest.mark.parametrize("d", VECTORS, ids=lambda d: type(d).__name__)
@pytest.mark.parametrize("shape", [(), (1,), (5,), (5, 1), (2, 3), (2, 3, 1), (0,)])
def test_cdf_reads_points_as_logpdf_does(d, shape):
    assert np.shape(d.cdf(np.ones(shape))) == np.shape(d.logpdf(np.ones(shape)))
    assert np.shape(d.ppf(np.full(shape, 0.3))) == shape


@pytest.mark.parametrize("unit", [1e-100, 1.0, 1e100])
def test_mixture_quantiles_keep_their_digits_in_both_tails(unit):
    weights, means, sds = [0.25, 0.0, 0.75], [-3, 1e6, 40], [0.5, 1, 2]
    d = pc.GaussianMixture(weights, unit * np.array(means), (unit * np.array(sds)) ** 2)
    levels = [1e-300, 1e-20, 0.2, 0.25, 0.7, 1 - 2.0**-50]
    with mpmath.workdps(120):

        def cdf(x):
            return sum(
                w * mpmath.ncdf(x, m, s) for w, m, s in zip(weights, means, sds, strict=True)
            )

        for q, x in zip(levels, (d.ppf(levels) / unit).tolist(), strict=True):
            assert cdf(x - 1e-13 * abs(x)) < q < cdf(x + 1e-13 * abs(x))
            assert_allclose(d.cdf(x * unit), float(cdf(x)), rtol=1e-11)
    assert_array_equal(d.ppf([0, 1]), [-np.inf, np.inf])


def test_a_variance_of_zero_gives_a_step():
    known = pc.Gaussian(3, 0)
    assert_array_equal(known.cdf([2.9, 3, 3.1, np.nan]), [0, 1, 1, np.nan])
    assert known.interval(1) == known.interval() == (3, 3)
    atoms = pc.GaussianMixture([0.25, 0.75], [-2, 5], [0, 0])
    assert_array_equal(atoms.cdf([-3, -2, 0, 5]), [0, 0.25, 0.25, 1])
    assert_array_equal(atoms.ppf([0, 0.1, 0.25, 0.3, 1]), [-2, -2, -2, 5, 5])


def test_a_smoothed_state_has_the_interval_of_its_sequence():
    smoothed = pc.GaussianSequence(np.array([[1.0], [2.0]]), np.array([[[4.0]], [[9.0]]]))
    assert_allclose(smoothed[1].interval(0.8), np.array(smoothed.interval(0.8))[:, 1, 0])
