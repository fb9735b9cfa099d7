"""Checks of the shape parameters of the gamma, beta and Dirichlet families."""

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.validation import FloatArray

MAX_SHAPE = 1e300  # Not far above this, ln Gamma overflows.


def shape_parameter(name: str, value: object) -> float:
    """One shape."""
    shape = validate.positive(name, value)
    if shape > MAX_SHAPE:
        raise ValueError(f"{name} must be at most {MAX_SHAPE}, got {shape}")
    return shape


def concentrations(alpha: ArrayLike) -> FloatArray:
    """The shapes of a Dirichlet distribution."""
    array = validate.vector("alpha", alpha)
    if array.size < 2:
        raise ValueError(f"alpha must have at least 2 entries, got {array.size}")
    shape_parameter("alpha", np.minimum.reduce(array))
    shape_parameter("alpha", np.maximum.reduce(array))
    return array
