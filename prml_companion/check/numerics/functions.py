"""Named functions. To add one, add a line to ``_SCALAR`` or to ``_ALL``."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from importlib import import_module
from itertools import combinations
from typing import Any

import numpy as np

from ..diagnostics import messages as say
from .values import (
    COLUMN,
    EPS,
    IDENTITY,
    MATRIX,
    ROW,
    SCALAR,
    Array,
    Value,
    concatenate,
    determinant,
    entrywise_product,
    exact,
    high_precision,
    inverse,
    is_finite,
    require_scalar,
    require_square,
    rounded,
    total,
    trace,
    unit_roundoff,
)

_UNDERFLOW = 1e-305
_HUGE = 1e100  # mpmath would work without end on larger arguments


def _special(name: str, *leading: int) -> Callable[[Array], Any]:
    """SciPy is imported on first use, which keeps small notes quick."""
    return lambda x: getattr(import_module("scipy.special"), name)(*leading, x)


def _mp(name: str, *leading: int) -> Callable[[Any], Any]:
    return lambda x: getattr(high_precision(), name)(*leading, x)


_SCALAR: dict[str, tuple[Callable[[Array], Any], Callable[[Any], Any]]] = {
    "exp": (np.exp, _mp("exp")),
    "ln": (np.log, _mp("log")),
    "sin": (np.sin, _mp("sin")),
    "cos": (np.cos, _mp("cos")),
    "tan": (np.tan, _mp("tan")),
    "sinh": (np.sinh, _mp("sinh")),
    "cosh": (np.cosh, _mp("cosh")),
    "tanh": (np.tanh, _mp("tanh")),
    "arcsin": (np.arcsin, _mp("asin")),
    "arccos": (np.arccos, _mp("acos")),
    "arctan": (np.arctan, _mp("atan")),
    "sgn": (np.sign, _mp("sign")),
    "floor": (np.floor, _mp("floor")),
    "ceil": (np.ceil, _mp("ceil")),
    "sigmoid": (_special("expit"), _mp("sigmoid")),
    "softplus": (partial(np.logaddexp, 0), lambda x: _mp("log1p")(_mp("exp")(x))),
    "relu": (partial(np.maximum, 0), lambda x: max(x, 0 * x)),
    "erf": (_special("erf"), _mp("erf")),
    "erfc": (_special("erfc"), _mp("erfc")),
    "gamma": (_special("gamma"), _mp("gamma")),
    "lngamma": (_special("gammaln"), _mp("loggamma")),
    "rgamma": (_special("rgamma"), _mp("rgamma")),
    "digamma": (_special("digamma"), _mp("digamma")),
    **{f"bessel{n}": (_special("iv", n), _mp("besseli", n)) for n in range(10)},
}


def _is_complex(data: Array) -> bool:
    if data.dtype.kind == "O":
        return any(entry.imag for entry in data.flat)
    return data.dtype.kind == "c"


def _at(name: str, data: Array) -> Array:
    fast, precise = _SCALAR[name]
    if data.dtype.kind != "O":
        if data.dtype.kind == "c" and name in ("floor", "ceil", "lngamma"):
            raise say.COMPLEX_ARGUMENT(name=name)
        return np.asarray(fast(data))
    if name != "ln" and abs(data).max() > _HUGE:
        raise say.ARGUMENT_TOO_LARGE(name=name)
    try:
        result: Array = np.frompyfunc(precise, 1, 1)(data)
    except ValueError, ZeroDivisionError, OverflowError:
        raise say.POLE(name=name) from None
    real = not any(hasattr(entry, "_mpc_") for entry in data.flat)
    return result * np.nan if real and _is_complex(result) else result


def apply(name: str, value: Value) -> Value:
    """A function of each entry; its slope carries the argument's error over to the result."""
    if value.shape != (1, 1) and value.form == MATRIX and name in ("exp", "ln"):  # two readings
        raise say.ARRAY_ARGUMENT(name=name, shape=value.describe())
    if name == "ln" and value.log:
        return value.log
    x = value.data
    data = _at(name, x)
    unit = unit_roundoff(x)
    if name == "exp":
        error = abs(data) * (value.error + unit) + (0 if value.precise else _UNDERFLOW)
    elif name == "ln" and not value.precise:
        error = value.error / (abs(x) + _UNDERFLOW)
    else:
        step = value.error + unit**0.5 * abs(x) + _UNDERFLOW
        change = abs(_at(name, x + step) - data)
        error = np.where(is_finite(change), change, unit**0.25) * (value.error / step)
        error = error + 16 * unit * (abs(data) + (name in ("lngamma", "digamma")))
    if not value.batched and (undefined := data != data).any() and is_finite(x).all():
        point = x[undefined][0]
        if abs(point) <= value.error.max() or "gamma" in name:
            raise say.POLE(name=name)
        raise say.UNDEFINED_AT(name=name, value=f"{complex(point).real:.4g}")
    form = value.form if value.shape != (1, 1) or value.form in (COLUMN, ROW) else SCALAR
    result = rounded(data, error, form)
    result.log = value.as_form(form) if name == "exp" and x.dtype.kind == "f" else None
    return result


exp, ln, ln_gamma = (partial(apply, name) for name in ("exp", "ln", "lngamma"))


def _whole(value: Value) -> int | None:
    if value.batched or _is_complex(value.data) or not abs(value.data[0, 0]) < 1e9:
        return None
    number = value.data[0, 0].real
    return int(number) if number == int(number) else None


def power(base: Value, exponent: Value) -> Value:
    exponent = require_scalar(exponent, "an exponent")
    whole = _whole(exponent)
    if whole is not None and whole < 0:
        return power(inverse(base), -exponent)
    if whole == 1:
        return base
    if base.shape != (1, 1):
        return _matrix_power(base, exponent, whole)
    x, y = base.data, exponent.data
    if base.precise or exponent.precise:
        if abs(y).max() > _HUGE or (whole is None and (x == 0).any() and (y == 0).any()):
            raise say.EXPONENT_TOO_LARGE()
        if (x == 0).any() and whole is None and y.flat[0].real < 0:
            raise say.DIVISION_BY_ZERO()
    data = x ** (y if whole is None else whole)
    if whole is None and not (base.batched or _is_complex(x) or _is_complex(y)) and x[0, 0] < 0:
        if -x[0, 0] <= base.error[0, 0]:
            raise say.ROOT_OF_ROUNDING()
        if not exponent.batched:
            raise say.NO_REAL_POWER(value=f"{float(x[0, 0]):.4g}", exponent=f"{float(y[0, 0]):.4g}")
    size = abs(x)
    safe = np.where(size > base.error, size, 1)
    relative = abs(y) * base.error / safe + unit_roundoff(data)
    if whole is None:
        relative = relative + abs(_at("ln", safe)) * exponent.error
    near_zero = (size <= base.error) & (base.error > 0)
    error = abs(data) * relative
    if near_zero.any():
        error = np.where(near_zero, abs((2 * base.error + _UNDERFLOW) ** y), error)
    return rounded(data, error, base.form if base.form in (MATRIX, IDENTITY) else SCALAR)


def _matrix_power(base: Value, exponent: Value, whole: int | None) -> Value:
    require_square(base, "power")
    if whole is not None and whole <= 64:
        return reduce(Value.__mul__, [base] * whole, exact(np.eye(base.shape[0]), MATRIX))
    values, vectors = eigenpairs(base)
    powers = [power(entry, exponent) for entry in entries(values)]
    return vectors * diagonal(*powers) * vectors.T


def eigenpairs(matrix: Value) -> tuple[Value, Value]:
    """Eigenvalues of a symmetric matrix, rising, and its eigenvectors as columns."""
    require_square(matrix, "eigenvectors")
    if _is_complex(matrix.data) or not is_finite(matrix.data).all():
        raise say.EIGEN_NOT_FINITE()
    data = matrix.data.astype(float)
    noise = matrix.error.astype(float).max() + 8 * unit_roundoff(data) * abs(data).max()
    if abs(data - data.swapaxes(-1, -2)).max() > 64 * noise:
        raise say.EIGEN_NOT_SYMMETRIC()
    values, vectors = np.linalg.eigh(data)
    noise *= matrix.shape[0]
    return (
        Value(values[..., None], np.full(values.shape + (1,), noise), COLUMN),
        Value(vectors, np.full(vectors.shape, noise / (abs(data).max() or 1)), MATRIX),
    )


def _cholesky(matrix: Value) -> Value:
    """The lower triangular factor."""
    spectrum = eigenpairs(matrix)[0]
    if (spectrum.data < -1e3 * spectrum.error).any():
        raise say.NO_CHOLESKY()
    if not (spectrum.data > 1e3 * spectrum.error).all():
        raise say.NEARLY_SINGULAR()
    factor = np.linalg.cholesky(matrix.data.astype(float))
    error = spectrum.error.max() / spectrum.data.min() * abs(factor).max()
    return Value(factor, np.full(factor.shape, error), matrix.form)


def entries(vector: Value) -> list[Value]:
    column = vector.T if vector.form == ROW else vector
    return [column.part(slice(k, k + 1), slice(1), SCALAR) for k in range(column.shape[0])]


def diagonal(*parts: Value) -> Value:
    """diag of scalars or of a vector is a matrix; diag of a matrix is its diagonal."""
    if len(parts) == 1 and parts[0].form == MATRIX:
        require_square(parts[0], "diagonal")
        masked = entrywise_product(parts[0], exact(np.eye(parts[0].shape[0])), MATRIX)
        return masked * exact(np.ones((masked.shape[0], 1)), COLUMN)
    if len(parts) == 1:
        parts = tuple(entries(parts[0]))
    column = concatenate([require_scalar(part, "an entry of diag") for part in parts], -2, COLUMN)
    return entrywise_product(column, exact(np.eye(len(parts))), MATRIX)


def _entrywise(operation: Callable[[Any], Any], value: Value) -> Value:
    data = np.frompyfunc(operation, 1, 1)(value.data) if value.precise else operation(value.data)
    return Value(data, value.error, value.form)


absolute = partial(_entrywise, abs)
conjugate = partial(_entrywise, lambda z: z.conjugate())
real_part = partial(_entrywise, lambda z: z.real)
imaginary_part = partial(_entrywise, lambda z: z.imag)


def norm(value: Value) -> Value:
    """The Euclidean or Frobenius norm."""
    size = absolute(value)
    return power(total(entrywise_product(size, size, MATRIX)), value.constant(0.5))


def _sign(value: Value) -> Value:
    """Of a number, or of a permutation given as a column."""
    order = value.data.ravel().tolist()
    if value.form != COLUMN or sorted(order) != list(range(1, len(order) + 1)):
        return apply("sgn", value)
    return value.constant((-1) ** sum(a > b for a, b in combinations(order, 2)))


def _vector(value: Value) -> Value:
    if value.form == MATRIX:
        raise say.MATRIX_NORM()
    return value


def _extreme(sign: int, *parts: Value) -> Value:
    best = real_part(require_scalar(parts[0], "an argument of max or min"))
    for part in parts[1:]:
        part = real_part(require_scalar(part, "an argument of max or min"))
        better = sign * part.data > sign * best.data
        best = Value(np.where(better, part.data, best.data), np.maximum(part.error, best.error))
    return best


def _atan2(y: Value, x: Value) -> Value:
    y, x = (require_scalar(part, "an argument of atan2") for part in (y, x))
    return imaginary_part(ln(x + y * exact(1j)))


def multinomial(n: Value, *parts: Value) -> Value:
    result = apply("gamma", n + 1)
    for part in parts:
        result = result * apply("rgamma", part + 1)
    return result


def _kronecker(left: Value, right: Value) -> Value:
    rows = [
        concatenate([entry * right for entry in entries(row)], -1, MATRIX)
        for row in (left.part(slice(k, k + 1), slice(None), ROW) for k in range(left.shape[0]))
    ]
    return concatenate(rows, -2, left.form | right.form)


def _vec(matrix: Value) -> Value:
    columns = [matrix.part(slice(None), slice(k, k + 1), COLUMN) for k in range(matrix.shape[1])]
    return concatenate(columns, -2, COLUMN)


def _hadamard(left: Value, right: Value) -> Value:
    if left.shape != right.shape:
        raise say.NOT_ENTRYWISE(left=left.describe(), right=right.describe())
    return entrywise_product(left, right, left.form)


def _singular_values(matrix: Value) -> tuple[Array, float]:
    """In falling order, with a bound on their error."""
    if not is_finite(matrix.data).all() or matrix.batched:
        raise say.NOT_FINITE()
    singular = np.linalg.svd(matrix.data.astype(complex), compute_uv=False)
    return singular, max(matrix.shape) * (float(matrix.error.max()) + 4 * EPS * singular[0])


def _singular_value(at: int, matrix: Value) -> Value:
    singular, noise = _singular_values(matrix)
    return Value(np.full((1, 1), singular[at]), np.full((1, 1), noise))


def _rank(matrix: Value) -> Value:
    singular, noise = _singular_values(matrix)
    if ((singular > noise) & (singular < 1e4 * noise)).any():
        raise say.NEARLY_SINGULAR()
    return matrix.constant(int((singular > noise).sum()))


@dataclass(frozen=True)
class Function:
    """A function, and the ``spellings`` that a note may call it by besides its name.

    An ``arity`` of 0 allows any number of arguments. An identity with a function that has
    ``corners`` may hold in one region only, so it is given more draws.
    """

    name: str
    arity: int
    compute: Callable[..., Value]
    spellings: str = ""
    corners: bool = False


_SPELLINGS = {
    "ln": "log",
    "gamma": r"\Gamma",
    "digamma": r"\psi \Psi",
    "sigmoid": "logistic expit sigm",
}
_SPELLINGS |= {f"bessel{n}": f"I_{{{n}}}" for n in range(10)}
_CORNERS = ("relu", "floor", "ceil", "arcsin", "arccos", "arctan")
_ALL = [
    *(Function(n, 1, partial(apply, n), _SPELLINGS.get(n, ""), n in _CORNERS) for n in _SCALAR),
    Function(
        "normalcdf",
        1,
        lambda x: apply("erfc", -x / power(x.constant(2), x.constant(0.5))) * 0.5,
        r"\Phi",
    ),
    Function("sgn", 1, _sign, "sign", corners=True),
    Function("logit", 1, lambda p: ln(p / (-p + 1))),
    Function("softmax", 1, lambda x: exp(_vector(x)) / total(exp(x))),
    Function("cot", 1, lambda x: inverse(apply("tan", x))),
    Function("sec", 1, lambda x: inverse(apply("cos", x))),
    Function("csc", 1, lambda x: inverse(apply("sin", x))),
    Function("factorial", 1, lambda x: apply("gamma", x + 1)),
    Function(
        "betafunction",
        2,
        lambda a, b: apply("gamma", a) * apply("gamma", b) / apply("gamma", a + b),
        "B",
    ),
    Function("binomial", 2, lambda n, k: multinomial(n, k, n - k)),
    Function("multinomial", 0, multinomial),
    Function("atan2", 2, _atan2, "arctan2", corners=True),
    Function("arg", 1, lambda z: _atan2(imaginary_part(z), real_part(z)), corners=True),
    Function("max", 0, partial(_extreme, 1), corners=True),
    Function("min", 0, partial(_extreme, -1), corners=True),
    Function("abs", 1, absolute, corners=True),
    Function("conj", 1, conjugate),
    Function("re", 1, real_part),
    Function("im", 1, imaginary_part),
    Function("det", 1, determinant),
    Function("rank", 1, _rank, "rk", corners=True),
    Function("top eigenvalue", 1, lambda a: entries(eigenpairs(a)[0])[-1], r"\lambda_{max}"),
    Function("bottom eigenvalue", 1, lambda a: entries(eigenpairs(a)[0])[0], r"\lambda_{min}"),
    Function("top singular value", 1, partial(_singular_value, 0), r"\sigma_{max}"),
    Function("bottom singular value", 1, partial(_singular_value, -1), r"\sigma_{min}"),
    Function("chol", 1, _cholesky),
    Function("tr", 1, trace, "trace sp"),
    Function("diag", 0, diagonal),
    Function("norm", 1, norm),
    Function("norm1", 1, lambda x: total(absolute(_vector(x))), corners=True),
    Function("norm2", 1, lambda x: norm(_vector(x))),
    Function("normmax", 1, lambda x: _extreme(1, *entries(absolute(_vector(x)))), corners=True),
    Function("vec", 1, _vec),
    Function("kronecker", 2, _kronecker),
    Function("hadamard", 2, _hadamard),
]
#: By name and by each spelling. A word is looked up in lower case.
FUNCTIONS = {name: own for own in _ALL for name in (own.name, *own.spellings.split())}
#: Those whose value has the shape of their argument.
ENTRYWISE = frozenset({*_SCALAR, "softmax", "abs", "conj", "re", "im"})
