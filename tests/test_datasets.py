"""The shipped data agree with summaries computed from their sources."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from prml_companion import datasets


def test_nile():
    data = datasets.nile()
    assert data["year"].tolist() == list(range(1871, 1971))
    assert data["year"].dtype.kind == "i"
    assert_allclose(data["volume"].mean(), 919.35)


def test_old_faithful():
    assert_allclose(np.mean(datasets.old_faithful(), axis=0), [3.487783, 70.897059], rtol=1e-7)


def test_wind():
    resultant = np.exp(1j * datasets.wind()["direction_rad"]).mean()
    assert_allclose([np.angle(resultant), abs(resultant)], [0.2921688256, 0.6557247004])


def test_newcomb():
    times = datasets.newcomb()["deviation_ns"]
    assert_allclose([len(times), times.mean(), times.std(ddof=1)], [66, 26.212121, 10.745325])


def test_a_column_is_the_callers_to_change():
    data = datasets.nile()
    data["volume"][:20] = np.nan
    assert data == datasets.nile() == pickle.loads(pickle.dumps(data)) != datasets.wind()


@pytest.mark.parametrize("name", ["nile", "old_faithful", "wind", "newcomb"])
def test_a_data_frame_keeps_names_and_types(name):
    data = getattr(datasets, name)()
    frame = pd.DataFrame(data)
    assert list(frame.columns) == list(data)
    assert list(frame.dtypes) == [column.dtype for column in data.values()]
    np.testing.assert_array_equal(frame, np.asarray(data))
    frame.iloc[0] = 0
    dict(data)[frame.columns[0]][:] = 0
    assert data == getattr(datasets, name)()


def test_a_data_set_cannot_be_changed():
    data = datasets.nile()
    for change in (data.clear, lambda: data.pop("year"), lambda: data.update(year=0)):
        with pytest.raises(TypeError, match="immutable"):
            change()
    with pytest.raises(TypeError, match="immutable"):
        data["year"] = 0


def test_columns_go_by_name():
    assert list(pd.DataFrame(dict(datasets.nile()))) == ["year", "volume"]
    with pytest.raises(KeyError, match="the columns are year, volume"):
        datasets.nile()["flow"]
