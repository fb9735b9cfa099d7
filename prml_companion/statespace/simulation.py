"""Drawing series from a model."""

import math

import numpy as np

from .._core.validation import FloatArray
from .engine.estimates import FILTERED
from .engine.passes import estimate
from .system import Belief, Parameter, System


def simulate(
    system: System, prior: Belief, steps: int, shape: tuple[int, ...], rng: np.random.Generator
) -> tuple[FloatArray, FloatArray]:
    """States ``(*shape, steps, n)`` and observations ``(*shape, steps, m)``."""
    (n, m), draws = system.sizes, math.prod(shape)

    def noise(root: FloatArray, count: int) -> FloatArray:
        return rng.standard_normal((draws, count, 1, root.shape[1])) @ root

    # With the noise drawn and added to the offsets, a filter that sees nothing follows the path.
    starts = noise(prior.sources[:1, : prior.finite], 1)
    pushes = system.transition_offset.stack + noise(system.transition_cov.stack, steps - 1)
    known = system.replaced({"transition_cov": np.zeros((n, n))})
    nothing, states = np.broadcast_to(np.nan, (steps, m)), np.empty((draws, steps, 1, n))
    for path, start, push in zip(states, starts, pushes, strict=True):
        means = prior.means.copy()
        means[0, :n, 0] += start.ravel()
        pushed = known._replace(transition_offset=Parameter(push, push, True))
        found = estimate(pushed, Belief(prior.sources, means, 0, 0, True), nothing, (FILTERED,))
        path[:, 0] = found.mean(FILTERED)[0]
    readings = states @ system.observation.stack.mT + system.observation_offset.stack
    readings += noise(system.observation_cov.stack, steps)
    return states.reshape(*shape, steps, n), readings.reshape(*shape, steps, m)
