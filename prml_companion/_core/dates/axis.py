"""A pandas index in a form that can be drawn along an axis."""

import contextlib
from typing import Any

import pandas as pd

from .grid import continued, is_increasing
from .parsing import interpretations

_DRAWN_AS_THEY_ARE = (
    *("integer", "floating", "mixed-integer-float", "decimal", "boolean"),
    *("date", "datetime", "datetime64", "timedelta64"),
)


def drawable(index: Any) -> Any:
    """Text as it is, other times as dates, durations or numbers, and the rest as 0, 1, 2..."""
    if isinstance(index, pd.CategoricalIndex):
        index = pd.Index(index.to_numpy(), name=index.name)
    if index.inferred_type == "string" and not index.hasnans:
        return index
    with contextlib.suppress(ValueError):  # A model with its own spacing takes any labels.
        for times in interpretations(index):
            if len(times) == 1 or is_increasing(times) or times.dtype == index.dtype:
                return times.rename(index.name)
    if isinstance(index, pd.IntervalIndex):
        return index.left.rename(index.name)
    return index if index.inferred_type in _DRAWN_AS_THEY_ARE else pd.RangeIndex(len(index))


def with_future(index: Any, future: Any) -> tuple[Any, Any]:
    """Both made drawable, in the same way if they are written in the same way."""
    if not isinstance(future, pd.Index):
        future = pd.Index(list(future))
    if future.inferred_type != index.inferred_type:
        return drawable(index), drawable(future)
    both = drawable(index.append(future).set_names(index.names))
    return both[: len(index)], both[len(index) :]


def carried_on(index: Any, steps: int) -> tuple[Any, Any] | None:
    """The drawable index and its next steps; ``None`` unless it holds even times."""
    times, longer = drawable(index), None
    with contextlib.suppress(ValueError):
        longer = continued(times, steps)
    if longer is None:
        return None
    if times.inferred_type == "string":  # Matplotlib draws text as categories.
        return times, longer[-steps:].astype(str)
    return longer[:-steps].rename(times.name), longer[-steps:]
