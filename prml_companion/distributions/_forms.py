"""Parts that several exponential forms share, as named functions so that the forms pickle."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.distribution import Values
from .._core.validation import FloatArray


def constant_log_h(x: ArrayLike, value: float = 0.0, point_axes: int = 0) -> Values:
    """The same number for each point, where a point takes up the last ``point_axes`` axes."""
    shape = np.shape(x)
    return np.full(shape[: len(shape) - point_axes], value)[()]


def statistics(
    functions: tuple[Callable[[FloatArray], FloatArray], ...], x: ArrayLike
) -> FloatArray:
    """Functions of scalar points, side by side on a new last axis."""
    points = validate.float_array("x", x)
    with np.errstate(divide="ignore"):
        return np.stack([function(points) for function in functions], axis=-1)
