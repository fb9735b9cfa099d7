"""Checks of arguments. Each takes the argument's name first and returns the cleaned value.

A value of the wrong kind raises ``TypeError`` and one that breaks a rule ``ValueError``. No
check depends on units or modifies its input. Checks of *parameters* return fresh arrays, safe
to store; checks of *data* and *points* avoid the copy, so their results must only be read.
"""

import math
import numbers
import sys
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type FloatArray = NDArray[np.float64]
type IndexArray = NDArray[np.intp]
type Seed = int | np.random.SeedSequence | np.random.Generator | None
type Size = int | tuple[int, ...] | None

# The relative slack in rules such as "symmetric" or "sums to 1": half the digits of a double,
# which admits the rounding of earlier arithmetic but no mistake.
ROUNDING_SLACK = 2.0**-26

_FLOAT = np.dtype(np.float64)
_LARGEST = sys.float_info.max
_SINGLE_SLACK = 1e-6
_FLOATS = {float, np.float64, type(None)}
_LISTS = {list, tuple}
_SEQUENCES = (list, tuple, deque)
# The common types of entry that cannot have a mask.
_UNMASKED = _FLOATS | {int, bool, str, np.float32, np.int64, np.ndarray}


def real(name: str, value: object) -> float:
    """A finite real number."""
    if isinstance(value, float) or (isinstance(value, int) and abs(value) <= _LARGEST):
        number = float(value)
    else:
        array = float_array(name, value)
        if array.ndim:
            raise ValueError(f"{name} must be a single number, got shape {array.shape}")
        number = float(array)
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, got {number}")
    return number


def positive(name: str, value: object) -> float:
    """A finite number above zero."""
    number = real(name, value)
    if number <= 0:
        raise ValueError(f"{name} must be positive, got {number}")
    return number


def positive_or_infinite(name: str, value: object) -> float:
    """A number above zero, where infinity stands for a limit."""
    if isinstance(value, (float, np.floating)) and value == math.inf:
        return math.inf
    return positive(name, value)


def non_negative(name: str, value: object) -> float:
    """A finite number, zero or above."""
    number = real(name, value)
    if number < 0:
        raise ValueError(f"{name} must not be negative, got {number}")
    return number


def probability(name: str, value: object) -> float:
    """A number in [0, 1]."""
    number = real(name, value)
    if not 0 <= number <= 1:
        raise ValueError(f"{name} must lie in [0, 1], got {number}")
    return number


def count(name: str, value: object, minimum: int = 0) -> int:
    """A whole number, at least ``minimum``; ``1e6`` counts as one."""
    if isinstance(value, (int, np.integer)):
        whole = int(value)
    else:
        number = real(name, value)
        if not number.is_integer():
            raise ValueError(f"{name} must be a whole number, got {number}")
        whole = int(number)
    if whole < minimum:
        raise ValueError(f"{name} must be at least {minimum}, got {whole}")
    return whole


def names(name: str, value: str | Iterable[str], allowed: Collection[str]) -> list[str]:
    """One of the allowed strings, or several."""
    chosen = [value] if isinstance(value, str) else list(value)
    for each in chosen:
        if each not in allowed:
            raise ValueError(f"{name} must hold names among {list(allowed)}, got {each!r}")
    return chosen


def float_array(name: str, value: Any) -> FloatArray:
    """Real numbers of any shape, possibly sharing the input's memory.

    Masked entries, ``None`` entries and pandas' ``NA`` become NaN, at any depth.
    """
    if type(value) is np.ndarray and value.dtype is _FLOAT:
        return value
    if type(value) is float:
        return np.array(value)
    if value is None:
        raise TypeError(f"{name} must hold real numbers, got None")
    if isinstance(value, _SEQUENCES):
        value = _with_masks_applied(name, value)
    try:
        array: Any = np.asanyarray(value)
    except ValueError:
        raise ValueError(f"{name} must be rectangular: its rows differ in length") from None
    kind = array.dtype.kind
    if kind not in "fiubO":
        raise TypeError(f"{name} must hold real numbers, got {array.dtype.type.__name__}")
    if type(array) is not np.ndarray:
        array = np.where(getattr(array, "mask", False), np.float64("nan"), np.asarray(array))
    floats: FloatArray = (
        _from_objects(name, array) if kind == "O" else array.astype(_FLOAT, copy=False)
    )
    return floats


def _with_masks_applied(name: str, entries: Sequence[Any]) -> Sequence[Any] | FloatArray:
    """Convert each entry that may have a mask, since NumPy drops the masks inside a list."""
    kinds = set(map(type, entries))
    if kinds <= _FLOATS:  # This conversion is quicker, which pays for the look at the types.
        return np.fromiter(entries, _FLOAT, len(entries))
    if kinds <= _LISTS:
        kinds = set(map(type, chain.from_iterable(entries)))
    if kinds <= _UNMASKED:
        return entries
    return [each if type(each) in _UNMASKED else float_array(name, each) for each in entries]


def _from_objects(name: str, array: NDArray[np.object_]) -> FloatArray:
    entries = array.ravel().tolist()
    # These markers can be present only if their modules are loaded.
    na = getattr(sys.modules.get("pandas"), "NA", None)
    masked = getattr(sys.modules.get("numpy.ma"), "masked", None)
    gaps = {type(None), type(na), type(masked)}
    for kind in set(map(type, entries)) - gaps:
        if not issubclass(kind, (numbers.Real, Decimal, np.bool_)):
            raise TypeError(f"{name} must hold real numbers, got {kind.__name__}")
    filled = [math.nan if type(each) in gaps else each for each in entries]
    try:
        return np.array(filled, _FLOAT).reshape(array.shape)
    except OverflowError:
        raise ValueError(f"{name} must lie within the range of floats, about 1e308") from None


def require_unmasked(name: str, value: object) -> None:
    """Refuse masked entries where NaN cannot stand for them, as among labels or positions."""
    if isinstance(value, _SEQUENCES):
        if not _UNMASKED.issuperset(map(type, value)):
            for each in value:
                require_unmasked(name, each)
    elif isinstance(value, np.ndarray) and np.count_nonzero(getattr(value, "mask", 0)):
        raise ValueError(f"{name} must not have masked entries")


def require_finite(name: str, array: FloatArray) -> None:
    """Refuse NaN and infinities, naming the first."""
    finite = np.isfinite(array)
    if np.count_nonzero(finite) != array.size:  # Cheaper than all() on small arrays.
        where = [int(i) for i in np.unravel_index(np.argmin(finite), array.shape)]
        raise ValueError(
            f"{name} must be finite (no NaN or infinity), but {name}{where or ''} is "
            f"{array[tuple(where)]}"
        )


def finite_array(name: str, value: ArrayLike) -> FloatArray:
    """A parameter of any shape: a fresh, C-ordered, finite array."""
    array = float_array(name, value).copy()
    require_finite(name, array)
    return array


def vector(name: str, value: ArrayLike, size: int | None = None) -> FloatArray:
    """A parameter of shape ``(size,)``, not empty; a scalar stands for one entry."""
    array = finite_array(name, value)
    if array.ndim == 0:
        array = array.reshape(1)
    if array.ndim != 1 or not array.size:
        raise ValueError(f"{name} must be a non-empty vector, got shape {array.shape}")
    if size is not None and array.size != size:
        raise ValueError(f"{name} must have shape ({size},), got {array.shape}")
    return array


def shares(name: str, value: ArrayLike) -> FloatArray:
    """``float_array``, with rows that sum to 1 in single precision made to do so in double."""
    array = float_array(name, value)
    if array is value or not array.ndim or not hasattr(value, "__array__"):
        return array
    if np.asarray(value).dtype != np.float32:
        return array
    totals = array.sum(axis=-1, keepdims=True)
    return array / np.where(np.abs(totals - 1) < _SINGLE_SLACK, totals, 1.0)


def probability_vector(name: str, value: ArrayLike) -> FloatArray:
    """A parameter on the simplex. Rounding in its sum is accepted and left as it is."""
    array = vector(name, shares(name, value))
    if array.min() < 0:
        raise ValueError(f"{name} must not be negative, got {array.min()}")
    if abs(array.sum() - 1) > ROUNDING_SLACK:
        raise ValueError(f"{name} must sum to 1, got {array.sum()}")
    return array


def matrix(name: str, value: ArrayLike) -> FloatArray:
    """A two-dimensional parameter; a scalar stands for 1 x 1 and a vector for one row."""
    array = finite_array(name, value)
    if array.ndim > 2 or not array.size:
        raise ValueError(f"{name} must be a non-empty matrix, got shape {array.shape}")
    return array if array.ndim == 2 else array.reshape(1, -1)


def square_matrix(name: str, value: ArrayLike, size: int | None = None) -> FloatArray:
    """A parameter of shape ``(size, size)``; a scalar stands for 1 x 1."""
    array = finite_array(name, value)
    if array.ndim == 0:
        array = array.reshape(1, 1)
    if array.ndim != 2 or array.shape[0] != array.shape[1] or not array.size:
        raise ValueError(f"{name} must be a square matrix, got shape {array.shape}")
    if size is not None and len(array) != size:
        raise ValueError(f"{name} must have shape ({size}, {size}), got {array.shape}")
    return array


def averaged(array: FloatArray) -> FloatArray | None:
    """Square matrices ``(..., n, n)`` with slight asymmetry averaged away, or else ``None``."""
    if not np.count_nonzero(array != array.mT):
        return array
    return None if asymmetric_entries(array).any() else 0.5 * array + 0.5 * array.mT


def symmetrized(name: str, array: FloatArray) -> FloatArray:
    """``averaged``, with an error that names the first asymmetric entry."""
    symmetric = averaged(array)
    if symmetric is None:
        where = [int(i) for i in np.argwhere(asymmetric_entries(array))[0]]
        mirror = [*where[:-2], where[-1], where[-2]]
        raise ValueError(
            f"{name} must be symmetric, but {name}{where} is {array[tuple(where)]} "
            f"and {name}{mirror} is {array[tuple(mirror)]}"
        )
    return symmetric


def asymmetric_entries(
    array: FloatArray, slack: FloatArray | float = ROUNDING_SLACK
) -> NDArray[np.bool_]:
    """Where matrices differ from their transposes, judged against the diagonal's own scale."""
    scale = np.sqrt(np.abs(array.diagonal(axis1=-2, axis2=-1)))
    return np.abs(array - array.mT) > slack * scale[..., :, None] * scale[..., None, :]


def scalar_data(name: str, data: ArrayLike, minimum: int = 1) -> FloatArray:
    """Finite observations ``(N,)`` with N >= ``minimum``; a scalar or one column also serves."""
    array = float_array(name, data)
    if array.ndim != 1:
        if array.shape[1:] not in ((), (1,)):
            raise ValueError(f"{name} must have shape (N,), got {array.shape}")
        array = array.reshape(-1)
    require_size(name, len(array), minimum)
    require_finite(name, array)
    return array


def unscanned_data(name: str, data: ArrayLike, minimum: int) -> FloatArray:
    """``scalar_data`` without the pass over the entries, for a caller that will notice a NaN."""
    array = float_array(name, data)
    return array if array.ndim == 1 and len(array) >= minimum else scalar_data(name, array, minimum)


def vector_data(name: str, data: ArrayLike, dim: int | None = None, minimum: int = 1) -> FloatArray:
    """Finite observations ``(N, dim)`` with N >= ``minimum``.

    A vector is one observation if ``dim`` is given and above 1, and N scalars otherwise.
    """
    array = data_matrix(name, data, dim, minimum)
    require_finite(name, array)
    return array


def data_matrix(name: str, data: ArrayLike, dim: int | None, minimum: int) -> FloatArray:
    """``vector_data`` without the pass over the entries, for a caller that will notice a NaN."""
    array = float_array(name, data)
    shape = array.shape
    if array.ndim < 2:
        array = array.reshape((1, -1) if array.size and dim and dim > 1 else (-1, 1))
    if array.ndim > 2 or (len(array) and (not array.size or dim not in (None, array.shape[1]))):
        raise ValueError(f"{name} must have shape (N, {dim or 'D'}), got {shape}")
    require_size(name, len(array), minimum)
    return array


def require_size(name: str, size: int, minimum: int) -> None:
    """Refuse a data set of fewer than ``minimum`` points."""
    if size < minimum:
        if not size:
            raise ValueError(f"{name} must not be empty")
        raise ValueError(f"{name} must hold at least {minimum} points, got {size}")


def require_spread(name: str, array: FloatArray) -> None:
    """Refuse observations, along the first axis, that are all the same."""
    if (array == array[0]).all():
        raise ValueError(f"{name} must not all be equal: the likelihood has no maximum")


def require_more_points_than(dim: int, size: int) -> None:
    """Refuse data too few to span every dimension."""
    if size <= dim:
        raise ValueError(
            f"data must hold at least {dim + 1} points to fit {dim} dimension(s), got {size}"
        )


def vector_points(name: str, value: ArrayLike, dim: int) -> FloatArray:
    """Points ``(..., dim)``, not checked for NaN. In one dimension the last axis is optional."""
    array = float_array(name, value)
    if array.shape[-1:] == (dim,):
        return array
    if dim == 1:
        return array[..., None]
    raise ValueError(f"{name} must have shape (..., {dim}), got {array.shape}")


def indices(name: str, value: ArrayLike, dim: int) -> IndexArray:
    """Distinct positions among ``dim``, in the order given; negative ones count from the end."""
    require_unmasked(name, value)
    array = np.atleast_1d(value)
    if array.ndim != 1 or not array.size:
        raise ValueError(f"{name} must be a non-empty list of positions, got shape {array.shape}")
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers, got {array.dtype.type.__name__}")
    listed = array.tolist()
    if min(listed) < -dim or max(listed) >= dim:
        raise ValueError(f"{name} must lie between {-dim} and {dim - 1}, got {listed}")
    positions = [i % dim for i in listed]
    if len(set(positions)) < len(positions):
        raise ValueError(f"{name} must not repeat a position, got {listed}")
    return np.array(positions, dtype=np.intp)


def sample_shape(size: Size) -> tuple[int, ...]:
    """The leading shape of a sample: ``()`` for ``None``, which asks for one draw."""
    if size is None:
        return ()
    if isinstance(size, (tuple, list)):
        return tuple(count("size", length) for length in size)
    return (count("size", size),)


def generator(rng: Seed) -> np.random.Generator:
    """A generator from a seed, a generator, or ``None`` for fresh entropy."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        rule = "rng must be a non-negative integer seed, a numpy.random.Generator or None"
        raise type(error)(f"{rule}, got {rng!r}") from None
