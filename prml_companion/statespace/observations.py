"""The data that a model is given, checked and laid out as steps."""

from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.validation import FloatArray
from .system import System


class Observations(NamedTuple):
    """One series ``(T, m)`` or a batch ``(B, T, m)``, perhaps sharing the caller's memory."""

    values: FloatArray
    labels: Any  # The pandas index, or None.


def read_observations(y: ArrayLike, system: System) -> Observations:
    """Check that the data suit the system."""
    data = validate.float_array("y", y)
    _, m = system.sizes
    shape = data.shape
    if data.ndim == 1 and m == 1:
        data = data[:, None]
    if data.ndim not in (2, 3) or data.shape[-1] != m:
        raise ValueError(
            f"y must have shape {'(T,), ' if m == 1 else ''}(T, {m}), or (B, T, {m}) for a "
            f"batch, since observation has {m} row{'' if m == 1 else 's'}; got {shape}"
        )
    if not data.size:
        raise ValueError(f"y must not be empty, got shape {shape}")
    steps = data.shape[-2]
    system.require_lengths(steps - 1, steps, f"y has T = {steps} steps")
    labels = getattr(y, "index", None) if hasattr(y, "iloc") else None
    return Observations(data if data.flags.aligned else data.copy(), labels)
