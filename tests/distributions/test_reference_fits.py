"""Fits to the wind and Newcomb data, against values from R and SciPy."""

import numpy as np
import pytest

import prml_companion as pc


def test_wind():
    angles = pc.datasets.wind()["direction_rad"]
    fitted = pc.VonMises.fit(angles)
    assert fitted.loc == pytest.approx(0.2921688256, abs=1e-10)
    assert fitted.resultant_length == pytest.approx(0.6557247004, abs=1e-10)
    assert fitted.concentration == pytest.approx(1.7678622704, abs=1e-10)
    assert fitted.logpdf(angles).sum() == pytest.approx(-417.068999, abs=1e-6)


@pytest.fixture
def times():
    return pc.datasets.newcomb()["deviation_ns"]


def test_newcomb_gaussian(times):
    fitted = pc.Normal.fit(times)
    assert fitted.mean == pytest.approx(26.212121, abs=1e-6)
    assert np.sqrt(fitted.var * 66 / 65) == pytest.approx(10.745325, abs=1e-6)
    assert fitted.logpdf(times).sum() == pytest.approx(-249.8612, abs=1e-4)


def test_newcomb_student(times):
    fitted = pc.StudentT.fit(times)
    got = fitted.loc, fitted.precision**-0.5, fitted.dof, fitted.logpdf(times).sum()
    assert got == pytest.approx((27.4017, 3.8104, 2.1311, -215.3759), abs=1e-4)
    assert fitted.convergence.converged
    assert fitted.convergence.log_likelihood == pytest.approx(got[-1])


def test_newcomb_credible_interval_is_the_t_interval(times):
    # The prior 1 / precision, after one observation, is this limit.
    posterior = pc.NormalGamma(times[0], 1, 1e-300, 1e-300).update(times[1:])
    assert posterior.marginal_mean().interval(0.95) == pytest.approx((23.5706, 28.8537), abs=1e-4)
