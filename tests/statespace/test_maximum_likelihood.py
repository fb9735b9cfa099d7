"""Direct maximisation against closed forms, published estimates and a general optimiser."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

import prml_companion as pc

NILE = pc.datasets.nile()["volume"]


def level(variances):
    return pc.local_level(*variances)


@pytest.mark.parametrize("start", [(1, 1), (1e-8, 1e8), (1e8, 1e-8), (1, 0), (0, 1)])
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-9, 0), (1e40, 0), (1, 1e10)])
def test_nile(start, unit, offset):
    fit = pc.fit_ml(level, NILE * unit + offset, start)
    assert fit.converged
    assert_allclose(fit.parameters / unit**2, [15099, 1469.1], rtol=1e-3)
    assert_allclose(fit.standard_errors / unit**2, [3145.5, 1280.4], rtol=1e-2)
    assert (np.diff(fit.log_likelihoods) >= 0).all()


@pytest.mark.parametrize("unit", [1, 1e-6, 1e6])
@pytest.mark.parametrize("to_variance", [np.exp, np.square])
def test_nile_in_the_users_own_parameters(to_variance, unit):
    fit = pc.fit_ml(lambda v: level(to_variance(v)), NILE * unit, [1, 1])
    assert_allclose(to_variance(fit.parameters) / unit**2, [15099, 1469.1], rtol=1e-3)


def test_a_regression_has_its_textbook_estimates_and_covariance():
    rng = np.random.default_rng(0)
    design = np.column_stack([np.ones(40), np.arange(1980, 2020)])
    y = design @ [5000, -2] + 3 * rng.normal(size=40)

    def build(p):
        return pc.StateSpaceModel(0, 0, 0, p[2], 0, 0, observation_offset=design @ p[:2])

    fit = pc.fit_ml(build, y, [0, 1, 1])
    coefficients, (squares,), *_ = np.linalg.lstsq(design, y)
    variance = squares / 40
    assert_allclose(fit.parameters, [*coefficients, variance], rtol=1e-4)
    assert_allclose(fit.cov[:2, :2], variance * np.linalg.inv(design.T @ design), rtol=1e-3)
    assert_allclose(fit.standard_errors[2], variance * np.sqrt(2 / 40), rtol=1e-3)


def test_a_coefficient_may_change_sign_in_a_batch_with_gaps():
    def build(p):
        return pc.StateSpaceModel(p[0], p[1], 1, p[2], 0, p[1] / (1 - p[0] ** 2))

    truth = [-0.8, 2, 1]
    y = np.stack([build(truth).simulate(100, rng=seed)[1] for seed in range(3)])
    y[0, 10:30] = np.nan
    options = {"xatol": 1e-7, "fatol": 1e-10}
    best = minimize(
        lambda p: -build(p).log_likelihood(y).sum(), truth, method="Nelder-Mead", options=options
    )
    assert_allclose(pc.fit_ml(build, y, [0.1, 1, 1]).parameters, best.x, rtol=1e-3)


def test_a_variance_at_zero_has_no_standard_error():
    y = np.tile([1.0, -1], 25)
    fit = pc.fit_ml(level, y, [1, 1])
    assert fit.converged
    assert_allclose(fit.parameters, [y.var(ddof=1), 0], rtol=1e-4, atol=1e-8)
    assert np.isnan(fit.standard_errors).tolist() == [False, True]


@pytest.mark.parametrize(
    ("build", "unidentified"),
    [
        (lambda p: level(p[:2]), [False, False, True]),
        (lambda p: level([p[0], p[1] * p[2]]), [False, True, True]),
    ],
)
def test_what_the_data_do_not_identify_has_an_infinite_error(build, unidentified):
    fit = pc.fit_ml(build, NILE, [1, 1, 1])
    assert np.isinf(fit.standard_errors).tolist() == unidentified
    assert_allclose(fit.standard_errors[0], 3145.5, rtol=1e-2)


def capped(variances):
    if variances[0] > 5000:
        raise ValueError("too large")
    return level(variances)


@pytest.mark.parametrize(
    ("build", "y", "options", "message"),
    [
        (level, NILE, {"max_iter": 1}, "max_iter=1"),
        (level, np.full(20, 5), {}, "no maximum"),
        (level, np.zeros(20), {}, "no maximum"),
        (capped, NILE, {}, "edge"),
    ],
)
def test_failure_is_reported(build, y, options, message):
    with pytest.warns(RuntimeWarning, match=message):
        fit = pc.fit_ml(build, y, [1, 1], **options)
    assert not fit.converged
    assert np.isnan(fit.standard_errors).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"build": pc.local_level(1, 1)}, "build must be a function"),
        ({"build": lambda p: p}, "build must return"),
        ({"start": [1, np.nan]}, "start must be finite"),
        ({"start": [1, -1]}, "level_var"),
        ({"y": [np.nan, np.nan]}, "at least one observed"),
        ({"y": np.ones((5, 2))}, "y must have shape"),
        ({"positive": [0, 1]}, "positive must be"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pc.fit_ml(**{"build": level, "y": NILE, "start": [1, 1]} | changes)
