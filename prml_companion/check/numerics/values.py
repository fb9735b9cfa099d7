"""Arrays that carry a first-order bound on their own error, and arithmetic on them.

``data`` has shape ``(*batch, rows, columns)``. Each enclosing integral or derivative adds one
leading batch axis. In high precision it holds mpmath numbers.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..diagnostics import limits
from ..diagnostics import messages as say
from ..diagnostics.problems import InaccurateError

Array = NDArray[Any]

# A form says which axes are meant, so that a 1 x 1 matrix is not mistaken for a scalar.
SCALAR, COLUMN, ROW, MATRIX = 0, 1, 2, 3
# A bare I or 0 takes its size from what it meets.
IDENTITY, ZERO = 4, 8
_TRANSPOSED = {COLUMN: ROW, ROW: COLUMN}

EPS = 2.0**-52
DIGITS = 120
_PRECISE_EPS = 10.0**-DIGITS
_USABLE = 1e-7  # largest relative error in something that is divided by


@cache
def high_precision() -> Any:
    """A private mpmath context, so that the caller's own precision is left alone."""
    import mpmath

    context = mpmath.mp.clone()
    context.dps = DIGITS
    return context


def unit_roundoff(data: Array) -> float:
    return _PRECISE_EPS if data.dtype.kind == "O" else EPS


def is_finite(data: Array) -> Array:
    if data.dtype.kind == "O":
        return np.asarray(np.frompyfunc(high_precision().isfinite, 1, 1)(data), dtype=bool)
    return np.asarray(np.isfinite(data))


class Value:
    """A scalar, vector or matrix, with a bound on the error of each entry."""

    __slots__ = ("data", "error", "form", "log")

    def __init__(self, data: Array, error: Array, form: int = SCALAR) -> None:
        self.data, self.error, self.form = data, error, form
        self.log: Value | None = None  # of an exponential, which may itself have underflowed

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape[-2:]

    @property
    def batched(self) -> bool:
        return self.data.ndim > 2

    @property
    def precise(self) -> bool:
        return self.data.dtype.kind == "O"

    @property
    def T(self) -> Value:
        form = _TRANSPOSED.get(self.form, self.form)
        return Value(self.data.swapaxes(-1, -2), self.error.swapaxes(-1, -2), form)

    def describe(self) -> str:
        if self.form in (SCALAR, IDENTITY, ZERO):
            return "an identity matrix" if self.form == IDENTITY else "a scalar"
        return f"{self.shape[0]} x {self.shape[1]}"

    def as_form(self, form: int) -> Value:
        return Value(self.data, self.error, form)

    def part(self, rows: slice, columns: slice, form: int) -> Value:
        return Value(self.data[..., rows, columns], self.error[..., rows, columns], form)

    def promoted(self) -> Value:
        """The same numbers in high precision."""
        convert = np.frompyfunc(high_precision().convert, 1, 1)
        return Value(convert(self.data), convert(self.error), self.form)

    def constant(self, number: float) -> Value:
        """An exact scalar in the same precision as this value."""
        return exact(number).promoted() if self.precise else exact(number)

    def __neg__(self) -> Value:
        return Value(-self.data, self.error, self.form)

    def __add__(self, other: Value | float) -> Value:
        left, right = align(self, _lifted(other), "add")
        return rounded(left.data + right.data, left.error + right.error, left.form)

    def __sub__(self, other: Value | float) -> Value:
        return self + -other

    def __mul__(self, other: Value | float) -> Value:
        return _multiply(self, _lifted(other))

    def __truediv__(self, other: Value) -> Value:
        if other.form not in (SCALAR, ZERO):
            raise say.DIVISION_BY_ARRAY(shape=other.describe())
        return self * inverse(other)


def exact(data: Any, form: int = SCALAR) -> Value:
    array = np.asarray(data)
    array = array.astype(float) if array.dtype.kind in "biu" else array
    array = array.reshape(1, 1) if array.ndim == 0 else array
    return Value(array, np.zeros(array.shape), form)


def rounded(data: Array, error: Array, form: int = SCALAR) -> Value:
    """A freshly computed value: its inherited error plus one rounding."""
    return Value(data, error + unit_roundoff(data) * abs(data), form)


def _lifted(other: Value | float) -> Value:
    return other if isinstance(other, Value) else exact(other)


def check_size(size: int) -> int:
    if size > limits.SIZE:
        raise say.MATRIX_TOO_LARGE(limit=limits.SIZE, size=size)
    return size


def sized(value: Value, shape: Sequence[int], form: int) -> Value:
    """Give a bare I or 0 the shape that is called for; leave anything else as it is."""
    if value.form == ZERO:
        pattern = np.zeros(shape)
    elif value.form == IDENTITY and shape[0] == shape[1] and form in (MATRIX, SCALAR):
        pattern = np.eye(shape[0])
    else:
        return value
    return Value(value.data * pattern, value.error * pattern, form)


def align(left: Value, right: Value, action: str) -> tuple[Value, Value]:
    """The two values with one shape, or an error that names both shapes."""
    if left.form > right.form:
        left = sized(left, right.shape, right.form)
    elif left.form < right.form:
        right = sized(right, left.shape, left.form)
    if left.shape != right.shape or (left.form == IDENTITY) != (right.form == IDENTITY):
        raise say.SHAPES_DIFFER(action=action, left=left.describe(), right=right.describe())
    return left, right


def entrywise_product(left: Value, right: Value, form: int) -> Value:
    error = (abs(left.data) + left.error) * right.error + left.error * abs(right.data)
    return rounded(left.data * right.data, error, form)


def _multiply(left: Value, right: Value) -> Value:
    if left.form in (SCALAR, IDENTITY, ZERO) or right.form in (SCALAR, IDENTITY, ZERO):
        forms = (left.form, right.form)
        if ZERO in forms:
            left, right = (value.part(slice(1), slice(1), SCALAR) for value in (left, right))
            return entrywise_product(left, right, ZERO)
        return entrywise_product(left, right, (left.form | right.form) & MATRIX or max(forms))
    if left.shape[1] != right.shape[0]:
        raise say.NOT_CONFORMABLE(left=left.describe(), right=right.describe())
    size = abs(right.data)
    slack = right.error + (left.shape[1] * unit_roundoff(size)) * size
    error = _matmul(abs(left.data), slack) + _matmul(left.error, size)
    return Value(_matmul(left.data, right.data), error, (left.form & COLUMN) | (right.form & ROW))


def _matmul(left: Array, right: Array) -> Array:
    """Over a long batch, one large product is much quicker than many tiny ones."""
    if left.ndim > 2 and right.ndim == 2:
        flat = left.reshape(-1, left.shape[-1]) @ right
        return np.asarray(flat.reshape(*left.shape[:-1], right.shape[1]))
    if left.ndim == 2 and right.ndim > 2:
        return _matmul(right.swapaxes(-1, -2), left.T).swapaxes(-1, -2)
    return np.asarray(left * right if left.shape[-1] == 1 else left @ right)


def require_square(value: Value, action: str) -> None:
    if value.form in (IDENTITY, ZERO):
        raise say.UNSIZED(action=action)
    if value.shape[0] != value.shape[1]:
        raise say.NOT_SQUARE(action=action, shape=value.describe())


def require_scalar(value: Value, what: str) -> Value:
    if value.shape != (1, 1) or value.form == IDENTITY:
        raise say.NOT_SCALAR(what=what, shape=value.describe())
    return value.as_form(SCALAR) if value.form else value


def _each_matrix(method: str, data: Array, shape: tuple[int, ...]) -> Array:
    context = high_precision()
    out = np.empty((*data.shape[:-2], *shape), dtype=object)
    for at in np.ndindex(data.shape[:-2]):
        result = getattr(context, method)(context.matrix(data[at].tolist()))
        out[at] = result.tolist() if method == "inverse" else context.convert(result)
    return out


def inverse(value: Value) -> Value:
    if value.form not in (SCALAR, IDENTITY, ZERO):
        require_square(value, "inverse")
    try:
        if value.shape == (1, 1):
            data = 1 / value.data
        elif value.precise:
            data = _each_matrix("inverse", value.data, value.shape)
        else:
            data = np.linalg.inv(value.data)
    except ZeroDivisionError, TypeError, np.linalg.LinAlgError:
        raise say.SINGULAR() from None
    size = abs(data)
    relative = _matmul(size, value.error + unit_roundoff(data) * abs(value.data))
    # Elimination leaves rounding even in entries that should be exactly zero.
    error = _matmul(relative, size) + unit_roundoff(data) * size.max(axis=(-1, -2), keepdims=True)
    if not value.batched and not error.max() <= _USABLE * size.max() < np.inf:
        raise say.NEARLY_SINGULAR()
    return Value(data, error, value.form & ~ZERO)


def determinant(value: Value) -> Value:
    require_square(value, "determinant")
    if value.shape == (1, 1):
        return value.as_form(SCALAR)
    if value.precise:
        data = _each_matrix("det", value.data, (1, 1))
    else:
        data = np.linalg.det(value.data)[..., None, None]
    slack = value.error + value.shape[0] * unit_roundoff(data) * abs(value.data)
    try:
        cofactors = abs(data * inverse(value).data.swapaxes(-1, -2))
    except InaccurateError:  # a singular matrix: Hadamard's bound on the cofactors
        cofactors = np.asarray(abs(value.data).sum(axis=-1).max() ** (value.shape[0] - 1))
    return rounded(data, (cofactors * slack).sum(axis=(-1, -2), keepdims=True))


def total(value: Value) -> Value:
    """The sum of all entries."""
    error = value.error + unit_roundoff(value.data) * abs(value.data)
    axes = (-1, -2)
    return rounded(value.data.sum(axes, keepdims=True), error.sum(axes, keepdims=True))


def trace(value: Value) -> Value:
    require_square(value, "trace")
    return total(entrywise_product(value, exact(np.eye(value.shape[0])), MATRIX))


def concatenate(parts: Sequence[Value], axis: int, form: int) -> Value:
    batch = np.broadcast_shapes(*(part.data.shape[:-2] for part in parts))
    check_size(sum(part.shape[axis] for part in parts))
    data = [np.broadcast_to(part.data, batch + part.shape) for part in parts]
    error = [np.broadcast_to(part.error, batch + part.shape) for part in parts]
    return Value(np.concatenate(data, axis), np.concatenate(error, axis), form)


def along_new_axis(value: Value, count: int, depth: int) -> Value:
    """The value with the batch axis of a binder at ``depth`` present, first, and at full length."""
    # A value that was remembered from inside another binder still has that one's axis, of length 1.
    data, error = (a.reshape(a.shape[-depth - 3 :]) for a in (value.data, value.error))
    shape = np.broadcast_shapes(data.shape, (count, *(1,) * (depth + 2)))
    return Value(np.broadcast_to(data, shape), np.broadcast_to(error, shape), value.form)


def on_new_axis(array: Array, depth: int) -> Array:
    """Move the first axis of ``(count, rows, columns)`` to the place of a binder at ``depth``."""
    return array.reshape(len(array), *(1,) * depth, *array.shape[1:])


def squeezed(data: Array, error: Array, form: int) -> Value:
    """A value without leading batch axes of length one."""
    while data.ndim > 2 and len(data) == 1:
        data, error = data[0], error[0]
    return Value(data, error, form)


def as_real(value: Value, what: str) -> float:
    """One real number, for a bound or an index."""
    require_scalar(value, what)
    if value.batched:
        raise say.VARYING_BOUND(what=what)
    number = complex(value.data[0, 0])
    if number.imag or np.isnan(number.real):
        raise say.NOT_REAL(what=what)
    return number.real


def as_integer(value: Value, what: str) -> int:
    if value.data.shape == (1, 1) and value.data.dtype.kind == "f" and value.form != IDENTITY:
        plain = value.data.item()
        if plain.is_integer():
            return int(plain)
    number = as_real(value, what)
    if not np.isfinite(number):
        raise say.NUMBER_TOO_LARGE(what=what)
    if abs(number - round(number)) > 1e-9:
        raise say.NOT_WHOLE(what=what, number=f"{number:g}")
    return round(number)
