"""Overflow as an error, so that no object is made with an infinity or a NaN inside it."""

import math
from collections.abc import Callable
from functools import wraps

import numpy as np

from .validation import FloatArray

_MESSAGE = "the result overflows the range of floats, about 1e308: rescale the arguments"


def refuses_overflow[**P, T](method: Callable[P, T]) -> Callable[P, T]:
    """Make a method raise ``ValueError`` if NumPy's arithmetic overflows in it."""
    strict = np.errstate(over="raise", invalid="raise")(method)

    @wraps(method)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return strict(*args, **kwargs)
        except FloatingPointError:
            raise ValueError(_MESSAGE) from None

    return checked


def require_finite_square(root: FloatArray) -> None:
    """Refuse a root if ``root @ root.T``, which is formed only on request, would overflow."""
    if not math.isfinite(np.vdot(root, root)):
        raise ValueError(_MESSAGE)
