"""What a recursion is asked to do for one group of series, and how it can fail."""

from typing import NamedTuple

import numpy as np

from ..._core.validation import FloatArray
from ..belief import Belief
from ..system import System

UNWANTED = np.empty((0, 1, 1))


class Outputs(NamedTuple):
    """Arrays to fill: means ``(T, n, series)`` and covariances ``(T, n, n)``."""

    predicted_mean: FloatArray = UNWANTED
    filtered_mean: FloatArray = UNWANTED
    smoothed_mean: FloatArray = UNWANTED
    predicted_cov: FloatArray = UNWANTED
    filtered_cov: FloatArray = UNWANTED
    smoothed_cov: FloatArray = UNWANTED
    lag_one_cov: FloatArray = UNWANTED  # The last entry is zero.
    innovations: FloatArray = UNWANTED  # (T, m, series); wanted whenever the filtered moments are.
    deviations: FloatArray = UNWANTED  # (T, n, draws): posterior paths, less the smoothed mean.
    solved: FloatArray = UNWANTED  # (T, m, 1): 1 where a reading fixes a diffuse coefficient.


class Job(NamedTuple):
    system: System
    start: Belief
    y: FloatArray  # (series, T, m)
    outputs: Outputs = Outputs()
    finishes: bool = True  # No reading follows, so the diffuse equations are solved at the end.
    rng: np.random.Generator | None = None  # For the deviations.
    least_share: float = 0.0  # Of its terms that a reading must keep, to fix a coefficient.


class BadReading(Exception):
    """An infinite or impossible entry of y. The arguments are its series, step and sensor."""


class GapsDiffer(Exception):
    """The series cannot share one covariance recursion."""


class DigitsLost(Exception):
    """The job needs more digits than floating point has. The argument is its largest loss."""


OUT_OF_RANGE = (
    "the state's mean or variance leaves the range of floating-point numbers: transition grows or "
    "shrinks it too fast for the gaps in y (drop any leading ones, or give initial_cov), or the "
    "units are too extreme"
)
