"""Checking a model's arguments, and laying them out as a ``System`` and a first ``Belief``."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.validation import FloatArray
from ..gaussian._root import covariance_roots
from .belief import Belief, new_belief
from .engine.backend import quick_roots
from .system import NAMES, TRANSITION_NAMES, Parameter, System

# A sine or cosine this small beside the other is a zero that the angle's rounding has spoilt.
_ROUNDED_ZERO = 2.0**-46


def sizes_of(transition: FloatArray, observation: FloatArray) -> tuple[int, int]:
    """The numbers of states and sensors that these two matrices imply."""
    states = transition.shape[-1] if transition.ndim > 1 else 1
    sensors = observation.shape[-2] if observation.ndim > 1 else 1
    if not states or (transition.ndim > 1 and transition.shape[-2] != states):
        raise ValueError(f"transition must be square and not empty, got shape {transition.shape}")
    if not sensors:
        raise ValueError(f"observation must not be empty, got shape {observation.shape}")
    return states, sensors


def parameter(name: str, value: ArrayLike | None, states: int, sensors: int) -> Parameter:
    """Check a parameter's shape and entries. An offset may be ``None``, for zero."""
    rows = states if name in TRANSITION_NAMES else sensors
    if name.endswith("offset"):
        if value is None:
            return _zero_offset(rows)
        array = _shaped(name, value, (rows,))
        validate.require_finite(name, array)
        return Parameter(array, array.reshape(-1, 1, rows), array.ndim == 2)
    if name.endswith("cov"):
        return _covariance(name, _shaped(name, value, (rows, rows)))
    array = _shaped(name, value, (rows, states))
    validate.require_finite(name, array)
    return Parameter(array, array.reshape(-1, rows, states), array.ndim == 3)


def replaced(system: System, changes: dict[str, ArrayLike]) -> System:
    """The system with some parameters given anew."""
    for name in changes:
        if name not in NAMES:
            raise TypeError(f"unexpected argument {name!r}: expected one of {', '.join(NAMES)}")
    return system._replace(
        **{name: parameter(name, value, *system.sizes) for name, value in changes.items()}
    )


def with_exact_turns(system: System) -> System:
    """The system with zeros for ``sin(pi)`` and ``cos(pi / 2)`` in its rotations.

    A diffuse state would otherwise be estimated through such an entry alone, at some 1e15.
    """
    stack = system.transition.stack
    sizes = np.abs(stack)
    if np.count_nonzero(sizes > _ROUNDED_ZERO) == np.count_nonzero(stack):  # The usual case.
        return system
    cosines = stack.diagonal(axis1=1, axis2=2)[:, :, None]
    turns = (stack == -stack.mT) & (cosines == cosines.mT)
    stack = np.where(turns & (sizes < _ROUNDED_ZERO * abs(cosines)), 0.0, stack)
    steps, states = (turns & (abs(cosines) < _ROUNDED_ZERO * sizes)).any(axis=2).nonzero()
    stack[steps, states, states] = 0
    return system._replace(transition=system.transition._replace(stack=stack))


def initial_state(
    mean: ArrayLike | None, cov: ArrayLike | None, n: int, m: int
) -> tuple[FloatArray, FloatArray, Belief]:
    """The checked initial mean and covariance, and the belief that they describe."""
    if mean is None and cov is None:
        return _wholly_diffuse(n, m)
    mean = np.zeros(n) if mean is None else validate.vector("initial_mean", mean, n)
    cov = np.diag([np.inf] * n) if cov is None else validate.float_array("initial_cov", cov)
    if cov.shape != (n, n) and not (n == cov.size == 1 and cov.ndim < 2):
        raise ValueError(f"initial_cov must have shape {(n, n)}, got {cov.shape}")
    cov, known = cov.reshape(n, n).copy(), mean[:, None].copy()
    diffuse = [i for i, variance in enumerate(cov.diagonal().tolist()) if variance == math.inf]
    directions = np.zeros((len(diffuse), n))
    for row, i in enumerate(diffuse):
        cov[i, i], known[i], directions[row, i] = 0, 0, 1
        if np.count_nonzero(cov[i]) or np.count_nonzero(cov[:, i]):
            raise ValueError(
                f"initial_cov must be zero in the rest of row and column {i}, since state {i} is "
                "diffuse (has an infinite variance)"
            )
    cov, roots, _, singular, _ = _covariance("initial_cov", cov)
    for i in diffuse:
        cov[i, i] = np.inf
    sources = roots[roots.any(axis=2)] if singular else roots[0]
    return mean, cov, new_belief(known, sources, directions, m)


# A search for parameters builds many models, and they can share their defaults.
@lru_cache(maxsize=16)
def _zero_offset(rows: int) -> Parameter:
    stack = np.zeros((1, 1, rows))
    return Parameter(stack[0, 0], stack)


@lru_cache(maxsize=16)
def _wholly_diffuse(states: int, sensors: int) -> tuple[FloatArray, FloatArray, Belief]:
    return initial_state(np.zeros(states), None, states, sensors)


def _shaped(name: str, value: object, shape: tuple[int, ...]) -> FloatArray:
    """A copy that has this shape, perhaps after a time axis."""
    array = validate.float_array(name, value).copy()
    if array.shape[-len(shape) :] == shape and array.ndim <= len(shape) + 1:
        return array
    if array.ndim < 2 and shape[0] == 1:
        if array.size == shape[-1]:
            return array.reshape(shape)
        if shape[-1] == 1 and name.endswith(("cov", "offset")):
            return array.reshape(-1, *shape)
    steps = "T - 1" if name in TRANSITION_NAMES else "T"
    raise ValueError(
        f"{name} must have shape {shape}, or ({steps}, {', '.join(map(str, shape))}) if it varies "
        f"with time; got {array.shape}"
    )


def _covariance(name: str, array: FloatArray) -> Parameter:
    found = quick_roots(array if array.ndim == 3 else array[None])
    if found is None:
        array, roots = covariance_roots(name, array)
        found = roots.reshape(-1, *roots.shape[-2:]), not roots.any(axis=-1).all()
    return Parameter(array, found[0], array.ndim == 3, found[1])
