"""How strongly each state can show in each sensor: the scale on which states are compared.

It follows any change of units, and is zero where no chain of transitions leads to the sensor.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._core.validation import FloatArray
from .system import System

# A slope adds up in its level, so it is weighed by its effect over this many steps.
_HORIZON = 256.0

# How far beyond its values so far a matrix may yet grow, if it is given step by step.
_UNFORESEEN = 2.0**60


class Visibility(NamedTuple):
    """Two matrices ``(m, n)``."""

    ahead: FloatArray  # At any step, so a regressor counts at its largest value.
    indirect: FloatArray  # Through other states, where that is more than the sensor's own entry.


def visibility(system: System) -> Visibility:
    """The arrays are shared, and must not be changed."""
    transition, observation = system.transition.stack, system.observation.stack
    return _visibility(_largest(transition), _largest(observation), *system.sizes)


def _largest(stack: FloatArray) -> bytes:
    return (stack if len(stack) == 1 else np.abs(stack).max(axis=0, initial=0)).tobytes()


def widened(ahead: FloatArray, so_far: FloatArray, step: System) -> tuple[FloatArray, FloatArray]:
    """A stream's visibility after a step with matrices of its own. Later ones are then unknown."""
    found = visibility(step)
    largest = max(ahead.max(), _UNFORESEEN * found.ahead.max())
    return largest * (ahead + found.ahead > 0), np.maximum(so_far, found.indirect)


@lru_cache(maxsize=16)  # A search for variances builds many models with the same matrices.
def _visibility(transition: bytes, observation: bytes, n: int, m: int) -> Visibility:
    links = np.abs(np.frombuffer(transition)).reshape(n, n)
    direct = np.abs(np.frombuffer(observation)).reshape(m, n)
    persists = links.diagonal() == 1
    np.fill_diagonal(links, 0)
    adds_up = np.outer(persists, persists) & (links.T == 0)
    found = _along_chains(direct, links)
    ahead = _along_chains(direct, links * np.where(adds_up, _HORIZON, 1))
    return Visibility(ahead, found * (found > direct))


def _along_chains(found: FloatArray, links: FloatArray) -> FloatArray:
    """Follow the shortest chains, and those one link longer. Loops could grow without end."""
    while True:
        further: FloatArray = np.maximum(found, [(row * links.T).max(axis=1) for row in found])
        if np.count_nonzero(further) == np.count_nonzero(found):
            return further
        found = np.where(found > 0, found, further)
