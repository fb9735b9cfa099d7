"""Drawing series from a model."""

import math

import numpy as np

from .._core.validation import FloatArray
from .arguments import replaced
from .belief import Belief, Counts
from .engine.estimates import FILTERED
from .engine.passes import estimate
from .system import Parameter, System


def simulate(
    system: System,
    mean: FloatArray,
    prior: Belief,
    steps: int,
    shape: tuple[int, ...],
    rng: np.random.Generator,
) -> tuple[FloatArray, FloatArray]:
    """States ``(*shape, steps, n)`` and observations ``(*shape, steps, m)``."""
    (n, m), draws = system.sizes, math.prod(shape)

    def noise(root: FloatArray, count: int) -> FloatArray:
        return rng.standard_normal((draws, count, 1, root.shape[1])) @ root

    # With the noise drawn and added to the offsets, a filter that sees nothing follows the path.
    starts = mean + noise(prior.sources[None, : prior.counts.sources], 1)
    pushes = system.transition_offset.stack + noise(system.transition_cov.stack, steps - 1)
    known = replaced(system, {"transition_cov": np.zeros((n, n))})
    nothing, states = np.broadcast_to(np.nan, (steps, m)), np.empty((draws, steps, 1, n))
    for path, start, push in zip(states, starts, pushes, strict=True):
        first = prior._replace(mean=start.reshape(n, 1), counts=Counts(0, 0))
        pushed = known._replace(transition_offset=Parameter(push, push, True))
        path[:, 0] = estimate(pushed, first, nothing, (FILTERED,)).mean(FILTERED)[0]
    readings = states @ system.observation.stack.mT + system.observation_offset.stack
    readings += noise(system.observation_cov.stack, steps)
    return states.reshape(*shape, steps, n), readings.reshape(*shape, steps, m)
