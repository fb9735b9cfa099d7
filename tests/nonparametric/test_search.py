"""The search for neighbours is exact, whichever way it goes."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from prml_companion.nonparametric._search import NeighborSearch

LAYOUTS = {
    "plain": lambda x: x,
    "offset": lambda x: x + 1e9,
    "tiny": lambda x: x * 1e-120,
    "ties": np.round,
    "many ties": np.sign,
    "one point": np.ones_like,
    "unequal axes": lambda x: x * np.logspace(-6, 6, x.shape[1]),
    "heavy tails": lambda x: x**15,
    "outlier": lambda x: np.vstack([x[1:], 1e25 * x[:1]]),
    "distant query": lambda x: np.vstack([1e25 * x[:1], x[1:]]),
    "near single precision": lambda x: x + 300 * np.sign(x[:, :1]),
    "tight clusters": lambda x: 1e-6 * x + np.sign(x[:, :1]),
    "sphere": lambda x: np.vstack(
        [1e-7 * x[:40], x[40:] / np.linalg.norm(x[40:], axis=1)[:, None]]
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("size", "dim", "k"), [(700, 3, 4), (1001, 7, 1), (600, 40, 9), (30, 6, 30), (900, 12, 200)]
)
def test_agrees_with_all_distances(layout, size, dim, k):
    both = LAYOUTS[layout](np.random.default_rng(size).normal(size=(size + 40, dim)))
    points, data = both[:60], both[40:]
    distances, positions = NeighborSearch(data, k).nearest(points)
    table = cdist(points, data)
    np.testing.assert_allclose(distances, np.sort(table)[:, :k], rtol=1e-13)
    np.testing.assert_allclose(np.take_along_axis(table, positions, 1), distances, rtol=1e-13)
    assert np.diff(np.sort(positions)).all()
