"""Equality by value, and a hash that agrees with it, for what the library's objects hold."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np

_HASHED_ENTRIES = 256


def same(a: Any, b: Any) -> bool:
    """Whether two values are exactly equal. NaN marks a gap, so it equals itself."""
    if a is b:
        return True
    a, b = _plain(a), _plain(b)
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return np.array_equal(a, b, equal_nan=a.dtype.kind == b.dtype.kind == "f")
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(same, a, b, strict=False))
    if isinstance(a, (np.ndarray, tuple)) or isinstance(b, (np.ndarray, tuple)):
        return False
    if _is_pandas(a) or _is_pandas(b):
        return _is_pandas(a) and bool(a.equals(b))
    return bool(a == b or (a != a and b != b))


def fingerprint(value: Any) -> Hashable:
    """Something hashable that is equal for values that are the ``same``."""
    value = _plain(value)
    if isinstance(value, np.ndarray):
        sample = value.flat[:: 1 + value.size // _HASHED_ENTRIES]
        return value.shape, tuple(sample[sample == sample].tolist())
    if isinstance(value, tuple):
        return tuple(map(fingerprint, value))
    if _is_pandas(value):
        return len(value)
    return value if isinstance(value, Hashable) and value == value else None


def _plain(value: Any) -> Any:
    """Containers and partial functions as tuples."""
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if type(value) is dict:
        return tuple(value.items())
    return tuple(value) if isinstance(value, list) else value


def _is_pandas(value: Any) -> bool:
    return hasattr(value, "equals")
