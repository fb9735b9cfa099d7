"""A masked entry or ``pd.NA`` is a gap wherever it stands, and what it hides is never used."""

from collections import deque

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import prml_companion as pc
from prml_companion._core.validation import float_array
from tests.distributions.specimens import SPECIMENS


class Foreign:
    """An array of another library, such as Arrow or netCDF, which NumPy reads by ``__array__``."""

    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array

    def to_numpy(self, zero_copy_only=True):
        raise AssertionError("each library gives this other arguments")


MASKED = np.ma.array([1.0, 99.0, 3.0], mask=[0, 1, 0])
ROWS = {
    "masked": MASKED,
    "masked integers": MASKED.astype(int),
    "masked singles": MASKED.astype(np.float32),
    "masked text": np.ma.array([1, "n/a", 3], object, mask=MASKED.mask),
    "np.ma.masked": list(MASKED),
    "masked scalar": (1, np.ma.array(99, mask=True), np.array(3)),
    "np.ma.masked among objects": np.array([1, np.ma.masked, 3], object),
    "window": deque(MASKED),
    "None": [1, None, 3],
    "pd.NA": [1, pd.NA, 3],
    "pd.NA among objects": np.array([1, pd.NA, 3]),
    "object series": pd.Series([1, pd.NA, 3]),
    "Float64": pd.Series([1, None, 3], dtype="Float64"),
    "Int64": pd.array([1, None, 3], dtype="Int64"),
    "categories": pd.Series([1, None, 3], dtype="category"),
    "foreign objects": Foreign(np.array([1, None, 3])),
    "foreign mask": Foreign(MASKED),
}
each_row = pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)


@each_row
def test_a_gap_becomes_nan_at_any_depth(row):
    gap, full = [1, np.nan, 3], [4, 5, 6]
    for given, expected in [
        (row, gap),
        ([row, row], [gap, gap]),
        ((full, row, np.array(full)), [full, gap, full]),
        ([[full], (row,)], [[full], [gap]]),
        ([[[row]]], [[[gap]]]),
    ]:
        assert_array_equal(float_array("x", given), np.array(expected), strict=True)


def test_a_frame_of_mixed_columns():
    frame = pd.DataFrame({"a": [pd.NA, 1], "b": pd.array([True, None]), "c": [np.True_, None]})
    assert_array_equal(float_array("x", frame), [[np.nan, 1, 1], [1, np.nan, np.nan]])


@pytest.mark.parametrize("value", [[pd.NA, "1"], [pd.NaT], [MASKED, ["1"] * 3], [pd.NA, 1j]])
def test_a_gap_does_not_excuse_other_entries(value):
    with pytest.raises(TypeError, match="x must hold real numbers"):
        float_array("x", value)


def test_masked_rows_must_be_of_one_length():
    with pytest.raises(ValueError, match="x must be rectangular"):
        float_array("x", [MASKED, MASKED[:2]])


@each_row
def test_the_smoother_skips_a_gap(row):
    model, expected = pc.local_level(1, 1), [1.5, 2, 2.5]
    assert_allclose(model.smooth(row).smoothed.mean[:, 0], expected)
    stream = model.stream()
    for reading in row.array if isinstance(row, Foreign) else row:
        stream.update(reading)
    assert_allclose(stream.mean, expected[-1])


def test_masks_count_in_a_batch_and_in_a_reading_of_several_sensors():
    batch = pc.local_level(1, 1).smooth([MASKED[:, None]] * 2)
    assert_allclose(batch.smoothed.mean[..., 0], [[1.5, 2, 2.5]] * 2)
    for row in ROWS.values():
        stream = pc.StateSpaceModel(1, 1, np.ones((3, 1)), np.eye(3)).stream()
        assert_allclose(stream.update(row).mean, 2)


def with_a_gap(value):
    """The value with its last entry hidden, in several forms."""
    masked = np.ma.array(value, float, copy=True)
    if not masked.ndim:
        return [np.ma.masked, np.ma.array(value, mask=True), pd.NA]
    masked[(-1,) * masked.ndim] = np.ma.masked
    return [masked, list(masked), np.where(masked.mask, np.array(pd.NA), masked.data).tolist()]


each_family = pytest.mark.parametrize(
    "specimen", SPECIMENS, ids=lambda specimen: type(specimen.distribution).__name__
)


@each_family
def test_a_parameter_with_a_gap_is_refused(specimen):
    family, arguments = type(specimen.distribution), specimen.distribution._arguments()
    for name, value in arguments.items():
        for gapped in with_a_gap(value):
            with pytest.raises(ValueError, match=f"^{name} must be finite"):
                family(**arguments | {name: gapped})


@each_family
def test_data_with_a_gap_are_refused_and_its_density_is_nan(specimen):
    distribution = specimen.distribution
    data = distribution.sample(30, rng=0)
    paired = isinstance(data, tuple)
    for gapped in with_a_gap(data[1] if paired else data):
        gapped = (data[0], gapped) if paired else gapped
        assert_array_equal(np.flatnonzero(np.isnan(distribution.logpdf(gapped))), [29])
        if hasattr(distribution, "fit"):
            with pytest.raises(ValueError, match="^data.*nan"):
                distribution.fit(gapped, **specimen.fit_options)


PLANE = pc.Gaussian([0, 0], np.eye(2))
USES = {
    "Beta": ("data", pc.Beta(1, 1).update, [0, 1, 1]),
    "Dirichlet": ("data", pc.Dirichlet([1, 1]).update, [[0, 1], [1, 0]]),
    "Gamma": ("data", lambda x: pc.Gamma(1, 1).update(x, mean=0), [1, 2]),
    "NormalGamma": ("data", pc.NormalGamma(0, 1, 1, 1).log_evidence, [1, 2]),
    "Gaussian": ("data", lambda x: PLANE.update(x, cov=np.eye(2)), np.eye(2)),
    "moments": ("data", pc.RunningMoments().update, np.eye(2)),
    "kernel": ("data", pc.KernelDensity, [1, 2, 4]),
    "histogram": ("data", pc.HistogramDensity, [1, 2, 4]),
    "bins": ("bins", lambda x: pc.HistogramDensity([1, 2], x), [0, 2, 4]),
    "labels": ("labels", lambda x: pc.NeighborClassifier([1, 2, 4], x, 1), [0, 1, 1]),
    "indices": ("indices", PLANE.marginal, [0, 1]),
    "values": ("values", lambda x: PLANE.condition([0], x), [1]),
    "quantiles": ("q", pc.Normal(0, 1).ppf, [0.1, 0.2]),
    "roots": ("data", lambda x: pc.robbins_monro(lambda m, x: m - x, 0, x, step=1), [1, 2]),
}


@pytest.mark.parametrize(("name", "use", "value"), USES.values(), ids=USES)
def test_other_arguments_with_a_gap_are_refused(name, use, value):
    use(np.ma.array(value))
    for gapped in with_a_gap(value):
        with pytest.raises((ValueError, TypeError), match=rf"\b{name}\b.* must"):
            use(gapped)
