"""Fits of the series that come with statsmodels, beside its own."""

import warnings

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import prml_companion as pc


def table(name):
    return getattr(sm.datasets, name).load_pandas().data


def their_fit(model):
    with warnings.catch_warnings(action="ignore"):
        return model.fit(disp=False, maxiter=500)


@pytest.mark.parametrize(
    ("name", "column", "kind"),
    [
        ("nile", "volume", "llevel"),
        ("nile", "volume", "lltrend"),
        ("co2", "co2", "lltrend"),
        ("sunspots", "SUNACTIVITY", "llevel"),
        ("macrodata", "realgdp", "lltrend"),
        ("macrodata", "unemp", "lltrend"),
        ("macrodata", "infl", "llevel"),
    ],
)
def test_levels_and_trends(name, column, kind):
    y = table(name)[column].to_numpy()
    ready = pc.local_level if kind == "llevel" else pc.local_linear_trend
    peer = sm.tsa.UnobservedComponents(y, kind, use_exact_diffuse=True)
    theirs, start = their_fit(peer), np.ones(peer.k_params)
    by_em = pc.fit_em(ready(*start), y, diagonal="transition_cov")
    for fit in pc.fit_ml(lambda v: ready(*v), y, start), by_em:
        variances = np.r_[fit.model.observation_cov[0], fit.model.transition_cov.diagonal()]
        assert fit.converged
        assert fit.log_likelihood == pytest.approx(peer.loglike(variances), abs=1e-5)
        assert fit.log_likelihood > theirs.llf - 1e-6


@pytest.mark.parametrize("gaps", [0, 5])
def test_the_sunspots_autoregression(gaps):
    y = table("sunspots")["SUNACTIVITY"].to_numpy()
    theirs = sm.tsa.AutoReg(y, 2).fit()

    def build(v):
        return pc.StateSpaceModel(
            [v[1:3], [1, 0]], np.diag([v[3], 0]), [1, 0], 0, transition_offset=[v[0], 0]
        )

    y, start = np.r_[[np.nan] * gaps, y], [0, 0.5, 0.1, 1]
    fit = pc.fit_ml(build, y, start)
    assert_allclose(fit.parameters, [*theirs.params, theirs.sigma2], rtol=1e-4)
    assert_allclose(fit.standard_errors[:3], theirs.bse, rtol=1e-3)
    model = pc.fit_em(build(start), y, ["transition", "transition_offset", "transition_cov"]).model
    assert_allclose([model.transition_offset[0], *model.transition[0]], theirs.params, rtol=1e-4)


def test_a_common_factor_in_growth_rates():
    levels = table("macrodata")[["realgdp", "realcons", "realinv"]].to_numpy()
    y = 100 * np.diff(np.log(levels), axis=0)
    y -= y.mean(axis=0)
    peer = sm.tsa.DynamicFactor(y, k_factors=1, factor_order=1)

    def build(v):
        stationary = 1 / (1 - v[6] ** 2)
        return pc.StateSpaceModel(v[6], 1, v[:3, None], np.diag(v[3:6]), 0, stationary)

    fit = pc.fit_ml(build, y, [1, 1, 1, 1, 1, 1, 0.5])
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(peer.loglike(fit.parameters), abs=1e-5)
    assert fit.log_likelihood > their_fit(peer).llf - 1e-6
