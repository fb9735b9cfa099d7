"""The data that a model is given, checked and laid out as steps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.validation import FloatArray
from .system import System


class Observations(NamedTuple):
    """One series ``(T, m)`` or a batch ``(B, T, m)``, perhaps sharing the caller's memory."""

    values: FloatArray
    labels: Any  # The pandas index, with any dates that were left out put in; or None.


def read_observations(y: ArrayLike, system: System) -> Observations:
    """Check that the data suit the system, and give each date that was left out a row of NaN."""
    _, m = system.sizes
    if isinstance(y, (list, tuple)) and _is_batch_from_pandas(y, m):
        data, labels = _stacked([_read(series, system) for series in y])
    else:
        data, labels = _read(y, system)
    steps = data.shape[-2]
    system.require_lengths(steps - 1, steps, f"y has T = {steps} steps")
    return Observations(data if data.flags.aligned else data.copy(), labels)


def _read(y: Any, system: System) -> Observations:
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
    if not _is_from_pandas(y):
        return Observations(data, None)
    if not _needs_even_steps(system):
        return Observations(data, y.index)
    return _with_gaps_filled(data, y.index, system)


def _is_from_pandas(y: object) -> bool:
    return hasattr(y, "iloc")


def _is_batch_from_pandas(y: Sequence[Any], sensors: int) -> bool:
    """Whether the entries are whole series. A ``Series`` with a value for each sensor is a row."""
    if not y or not hasattr(y[0], "shape") or y[0].shape in ((), (sensors,)):
        return False
    return (len(y[0].shape) == 2 or sensors == 1) and any(map(_is_from_pandas, y))


def _stacked(batch: list[Observations]) -> Observations:
    """The series as one batch, which has labels if they all have the same."""
    shapes = sorted({series.values.shape for series in batch})
    if len(shapes) > 1 or len(shapes[0]) != 2:
        raise ValueError(
            "the series in y must have one shape (T, m), counting any dates that were left out, "
            f"got {shapes[0]} and {shapes[-1]}: reindex each to the same dates"
        )
    labels = batch[0].labels
    shared = labels is not None and all(labels.equals(series.labels) for series in batch)
    return Observations(np.stack([series.values for series in batch]), labels if shared else None)


def _needs_even_steps(system: System) -> bool:
    """Not if the transition has its own spacing, nor if the state stands still between rows."""
    move, noise, offset = system.transition, system.transition_cov, system.transition_offset
    if move.varies or noise.varies:
        return False
    if noise.value.any() or offset.varies or offset.value.any():
        return True
    return not np.array_equal(move.value, np.eye(len(move.value)))


def _with_gaps_filled(data: FloatArray, index: Any, system: System) -> Observations:
    from .._core.dates.grid import grid_with_gaps  # This loads pandas, which is optional.

    grid = grid_with_gaps(index)
    if grid is None:
        return Observations(data, index)
    system.require_lengths(
        grid.size - 1,
        grid.size,
        f"y's index spans {grid.size} steps, of which {grid.size - len(data)} are left out (give "
        "entries for those too, or pass y.to_numpy() to take the rows as even steps)",
    )
    filled = np.full((grid.size, data.shape[1]), np.nan)
    filled[grid.positions] = data
    return Observations(filled, grid.labels(grid.size))
