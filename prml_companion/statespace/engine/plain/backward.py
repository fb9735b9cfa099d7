"""The smoother and the path sampler: Rauch, Tung and Striebel's recursion, on the sources.

With ``z`` the filter's sources and diffuse coefficients at one step, ``z'`` those of the step
before, and ``v`` sources that no later reading sees::

    state = mean  + S.T @ z
    z'    = shift + G.T @ z + C.T @ v

Given all the data ``z`` has sources ``W``, and one step back is ``W <- triangularize([W G; C])``.
"""

from typing import NamedTuple

import numpy as np

from ...._core.validation import FloatArray
from ....gaussian._householder import Array, product, triangularize
from ..job import Outputs
from ..thresholds import CANCELLED
from .forward import Filter, moments


class Record(NamedTuple):
    """One step of the filter, over the variables ``[x z']``."""

    mean: Array  # And the shift.
    kept: Array  # [S G]
    forgotten: Array  # [0 C]


def smooth(records: list[Record], end: Filter, outputs: Outputs) -> None:
    """Fill the smoothed moments and, if wanted, the lag-one covariances (PRML 13.100 to 13.104)."""
    (_, n, series), lags = outputs.smoothed_mean.shape, outputs.lag_one_cov
    own = end.convert(np.eye(len(records[-1].kept)))
    sources, directions = np.split(own, [len(end.sources)])
    mean, with_next = (end.convert(np.zeros((len(own), width))) for width in (series, n))
    for t, record in reversed(list(enumerate(records))):
        mean, sources = record.mean + record.kept.T @ mean, sources @ record.kept
        directions = product(directions, record.kept, end.convert(CANCELLED))
        reached = end.diffuse.without_faint(directions[:, :n])
        outputs.smoothed_mean[t], outputs.smoothed_cov[t] = moments(
            mean[:n], sources[:, :n], reached
        )
        if len(lags):
            lags[t], with_next = record.kept[:, :n].T @ with_next, sources[:, n:].T @ sources[:, :n]
        mean, directions = mean[n:], directions[:, n:]
        sources, _ = triangularize(np.vstack((sources, record.forgotten))[:, n:], len(mean))
    if len(lags):
        unidentified = np.isinf(outputs.smoothed_cov.diagonal(axis1=1, axis2=2))
        lags[:-1][unidentified[:-1, :, None] | unidentified[1:, None, :]] = 0


def sample(records: list[Record], end: Filter, paths: FloatArray, rng: np.random.Generator) -> None:
    """Fill ``paths (T, n, draws)`` with deviations from the smoothed mean."""
    _, n, draws = paths.shape
    draw = end.convert(rng.standard_normal((len(records[-1].kept), draws)))
    for t, record in reversed(list(enumerate(records))):
        fresh = end.convert(rng.standard_normal((len(record.forgotten), draws)))
        draw = record.kept.T @ draw + record.forgotten.T @ fresh
        paths[t], draw = draw[:n], draw[n:]
