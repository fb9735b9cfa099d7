"""The mean and scatter of scalar data.

This is ``sequential.moments`` in plain floats, which is several times quicker on small samples.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core import validation as validate
from ..._core.blocks import blocks
from ..._core.validation import FloatArray
from ...sequential import moments

type Observations = ArrayLike | moments.RunningMoments


class Summary(NamedTuple):
    """A sample's size, its mean as ``centre + residual``, and its sum of squares about the mean."""

    size: int
    centre: float
    residual: float
    scatter: float

    def mean_minus(self, origin: float) -> float:
        """The mean's distance from ``origin``, accurate even when both are large."""
        return (self.centre - origin) + self.residual

    def blend(self, prior_mean: float, prior_weight: float, weight: float) -> float:
        """The weighted average of a prior mean and the sample's; the weights sum to 1."""
        if weight < prior_weight:
            return prior_mean + weight * self.mean_minus(prior_mean)
        return self.centre + (self.residual - prior_weight * self.mean_minus(prior_mean))


def summarize(data: Observations, minimum: int = 1) -> Summary:
    """The statistics of at least ``minimum`` scalar observations."""
    if isinstance(data, moments.RunningMoments):
        kept = moments.summarize(data, 1, minimum)
        return Summary(kept.size, kept.origin.item(), kept.shift.item(), kept.scatter.item())
    x = validate.unscanned_data("data", data, minimum)
    size = len(x)
    squares = float(np.vdot(x, x))
    if squares < 1e300:  # So every entry is finite, and nothing below overflows.
        centre = float(np.add.reduce(x)) / size
        scatter = squares - size * centre * centre
        if scatter > 0.1 * squares:
            return Summary(size, centre, 0.0, scatter)
        return _summary_about(x, centre, offset=scatter < 1e-4 * squares)
    validate.require_finite("data", x)
    with np.errstate(all="ignore"):
        summary = _summary_about(x, float(x.mean()), offset=True)
    if not math.isfinite(summary.scatter):
        raise ValueError("data must be rescaled: their sum of squares overflows")
    return summary


def _summary_about(x: FloatArray, centre: float, offset: bool) -> Summary:
    """The second pass. The rounding of the mean matters only under a large ``offset``."""
    total = squares = 0.0
    for block in blocks(x):
        deviations = block - centre
        squares += float(deviations.dot(deviations))
        if offset:
            total += float(np.add.reduce(deviations))
    residual = total / len(x)
    return Summary(len(x), centre, residual, max(squares - total * residual, 0.0))
