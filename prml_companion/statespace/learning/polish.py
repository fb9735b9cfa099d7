"""Newton steps on the likelihood itself, to tell a maximum from a place where EM merely stalls.

As a covariance nears singularity, EM can no longer turn it, or move the matrix and offset of its
equation, however much the likelihood would gain.
"""

import math
from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from ..._core.validation import FloatArray
from ..._fitting import newton
from ..model import StateSpaceModel
from ..results import SmootherResult
from .maximization import noise_name, root_and_whitener, with_finite_part
from .search import first_steps, good_bend, score, total

# Above this many coordinates, a Hessian costs too much and they are taken one at a time.
MAX_JOINT = 30

Chart = tuple[FloatArray, Callable[[FloatArray], FloatArray]]


class Polisher:
    """A model's fitted parameters as one vector, within what the first guess allows to change."""

    def __init__(
        self,
        first: StateSpaceModel,
        result: SmootherResult,
        names: Collection[str],
        diagonal: Collection[str],
    ) -> None:
        self.result = result
        self.charts = {
            name: _chart(name, getattr(result.model, name), first, name in diagonal)
            for name in names
        }
        self.start = np.concatenate([origin for origin, _ in self.charts.values()])

    def model_at(self, point: FloatArray) -> StateSpaceModel:
        values = {}
        for name, (origin, value_at) in self.charts.items():
            values[name], point = value_at(point[: len(origin)]), point[len(origin) :]
        return self.result.model.replace(**values)

    def improved(self, slack: float) -> StateSpaceModel | None:
        """A model that gains more than ``slack``, if one Newton step finds it."""
        y, point = self.result.y, self.start.copy()
        value = before = total(self.result.log_likelihood)
        bend = good_bend(self.result.model, y, value)

        def objective(block: slice, entries: FloatArray) -> float:
            trial = point.copy()
            trial[block] = entries
            return score(partial(self.model_at, trial), y)

        width = len(point) if len(point) <= MAX_JOINT else 1
        for first in range(0, len(point), width):
            block = slice(first, first + width)
            part, entries = partial(objective, block), point[block].copy()
            local = newton.expand(part, entries, value, first_steps(entries), bend)
            if local.expected_gain > slack or not local.is_concave:
                point[block], value = newton.line_search(
                    part, entries, value, local.move(), local.expected_gain
                )
        return self.model_at(point) if value > before + slack else None


def _chart(name: str, value: FloatArray, first: StateSpaceModel, diagonal: bool) -> Chart:
    """A parameter's coordinates, and the function from any coordinates to its value."""
    noise = getattr(first, noise_name(name))
    basis, whitener = root_and_whitener(noise if noise.ndim == 2 else noise[0])
    rank = len(whitener)
    if not name.endswith("cov"):
        shape = (rank, *value.shape[1:])
        return np.zeros(math.prod(shape)), lambda change: value + basis @ change.reshape(shape)
    root = whitener @ root_and_whitener(value)[0]
    lower = np.linalg.qr(np.vstack([root.T, np.zeros((rank, rank))])).R.T
    free = np.diag_indices(rank) if diagonal else np.tril_indices(rank)

    def cov_at(entries: FloatArray) -> FloatArray:
        factor = np.zeros((rank, rank))
        factor[free] = entries
        return with_finite_part(value, basis @ factor)

    return lower[free], cov_at
