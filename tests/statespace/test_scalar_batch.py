"""Batches of one state and one sensor, which have recursions of their own."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from prml_companion import StateSpaceModel
from tests.statespace import reference

MODELS = {
    "diffuse": StateSpaceModel(-0.8, 0.5, 1.7, 2, observation_offset=3),
    "proper": StateSpaceModel(1.2, 0.5, -0.3, 2, 4, 9),
    "known start": StateSpaceModel(0.9, 0.5, 1, 2, 4, 0),
    "contracting": StateSpaceModel(0.01, 0, 1, 2, 4, 9),
    "wide": StateSpaceModel(1, 1e-9, 1, 1e-12, 0, 1e20),
    "extreme units": StateSpaceModel(1, 1e-200, 1, 1e-200),
    "pushed": StateSpaceModel(0.5, 1, 1, 1, transition_offset=2),
}


@pytest.mark.parametrize("same_gaps", [True, False])
@pytest.mark.parametrize("name", MODELS)
def test_each_series_gets_what_it_would_alone(name, same_gaps):
    model, rng = MODELS[name], np.random.default_rng(0)
    _, y = model.replace(initial_cov=0).simulate(9, rng, size=5)
    y = reference.with_gaps(rng, y, 0 if same_gaps else 0.3)
    y[:, [0, 4]] = np.nan
    if not same_gaps:
        y[3] = np.nan
    batch, filtered = model.smooth(y), model.filter(y).filtered
    for b, series in enumerate(y):
        alone = model.smooth(series)
        pairs = [(getattr(batch, kind), getattr(alone, kind)) for kind in reference.KINDS[:3]]
        pairs += [(filtered, alone.filtered), (batch.forecast(2).state, alone.forecast(2).state)]
        for got, want in pairs:
            assert_allclose(got.mean[b], want.mean, rtol=1e-12)
            assert_allclose(got.cov[b], want.cov, rtol=1e-12)
        assert_allclose(batch.lag_one_cov[b], alone.lag_one_cov, rtol=1e-12)
        assert_allclose(batch.standardized_innovations[b], alone.standardized_innovations, 1e-9)
        assert batch.log_likelihood[b] == pytest.approx(alone.log_likelihood, rel=1e-11)


@pytest.mark.parametrize("step", [0, 2])
def test_an_infinite_reading_is_named(step):
    y = np.ones((3, 4, 1))
    y[1, step] = np.inf
    with pytest.raises(ValueError, match=f"inf at series 1, step {step}"):
        MODELS["diffuse"].smooth(y)
