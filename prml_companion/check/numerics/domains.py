"""The sets that symbols lie in: their elements, and how to move about inside one."""

import itertools
import math
import zlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..diagnostics import limits
from ..diagnostics import messages as say
from .values import EPS, SCALAR, Array, Value


def _flipped(data: Array) -> Array:
    return data.swapaxes(-1, -2)


#: The sets of matrices that are linear spaces, each with the projection onto it.
SPACES: dict[str, Callable[[Array], Array]] = {
    "symmetric": lambda data: (data + _flipped(data)) / 2,
    "antisymmetric": lambda data: (data - _flipped(data)) / 2,
    "diagonal": lambda data: data * np.eye(data.shape[-1]),
    "lower triangular": np.tril,
    "upper triangular": np.triu,
}


class Domain(NamedTuple):
    """A set.

    Its ``kind`` is real, complex, integer, size, listed, counts, permutation, simplex, definite,
    semidefinite, orthogonal or one of ``SPACES``. ``low`` and ``high`` bound each entry, or the
    total count, and are in the set if they are ``closed``.
    """

    kind: str
    shape: tuple[int, ...] = (1, 1)
    form: int = SCALAR
    low: float = -math.inf
    high: float = math.inf
    members: tuple[float, ...] = ()
    closed: tuple[bool, bool] = (False, False)
    excluded: tuple[float, ...] = ()

    @property
    def discrete(self) -> bool:
        return self.kind in ("integer", "size", "listed", "counts", "permutation")

    @property
    def freedom(self) -> int:
        """The length of a shift for ``moved``."""
        return 0 if self.discrete else math.prod(self.shape) * (2 if self.kind == "complex" else 1)


def generator(*labels: object) -> np.random.Generator:
    """A generator that depends on its labels alone, so that no line affects another's draws."""
    return np.random.default_rng(zlib.crc32(repr(labels).encode()))


def elements(domain: Domain) -> Iterator[Array]:
    """Every element of a finite set."""
    count = math.prod(domain.shape)
    too_many = say.TOO_MANY_ELEMENTS(limit=limits.TERMS)
    if domain.kind == "permutation":
        if math.factorial(count) > limits.TERMS:
            raise too_many
        yield from (
            np.array(order)[:, None] for order in itertools.permutations(np.arange(count) + 1.0)
        )
        return
    options: range | tuple[float, ...] = domain.members
    if domain.kind != "listed":
        low = 0 if domain.kind == "counts" else domain.low
        if not domain.high - low < limits.TERMS:
            raise too_many
        options = range(int(low), int(domain.high) + 1)
    if len(options) ** count > limits.TERMS:
        raise too_many
    for entries in itertools.product(options, repeat=count):
        if domain.kind != "counts" or sum(entries) == domain.high:
            yield np.array(entries, dtype=float).reshape(domain.shape)


def moved(domain: Domain, value: Value, shift: Array) -> Value:
    """Another element of a continuous set. ``shift`` has shape ``(*batch, domain.freedom)``."""
    data, low, high = value.data, domain.low, domain.high
    if domain.kind == "complex":
        shift = shift[..., ::2] + 1j * shift[..., 1::2]
    shift = shift.reshape(*shift.shape[:-1], *domain.shape)
    identity = np.eye(domain.shape[0])
    if domain.kind in ("definite", "semidefinite"):
        data = SPACES["symmetric"]((identity + shift) @ data @ _flipped(identity + shift))
    elif domain.kind == "orthogonal":  # Cayley's transform
        turn = SPACES["antisymmetric"](shift)
        data = np.linalg.solve(identity - turn, identity + turn) @ data
    elif domain.kind == "simplex":
        data = data * np.exp(shift)
        data = data / data.sum(axis=-2, keepdims=True)
    elif high - low < math.inf:
        data = low + (high - low) / (1 + (high - data) / (data - low) * np.exp(-shift))
    elif low > -math.inf or high < math.inf:
        end = low if low > -math.inf else high
        data = end + (data - end) * np.exp(shift)
    else:
        data = data + SPACES.get(domain.kind, lambda same: same)(shift) * max(abs(data).max(), 1)
    is_rounded = domain.kind in ("orthogonal", "simplex", "semidefinite")  # and so off its set
    size = abs(data).max(axis=(-1, -2), keepdims=True)
    return Value(data, np.broadcast_to(16 * EPS * size * is_rounded, data.shape), value.form)


def contains(domain: Domain, value: Value, margin: float = 0.0) -> bool:
    """Whether a value lies in a set, to rounding; in an open one, ``margin`` from its edge."""
    if value.shape != domain.shape or not np.isfinite(value.data.astype(complex)).all():
        return False
    if domain.kind == "complex":
        return True
    data = value.data.astype(complex).real
    slack = 64 * (float(value.error.max()) + EPS * abs(data).max())

    def is_near(first: Array, second: Array | float) -> bool:
        return bool((abs(first - second) <= slack * len(data)).all())

    if not is_near(value.data.astype(complex).imag, 0) or any(
        is_near(data, x) for x in domain.excluded
    ):
        return False
    if domain.kind in ("definite", "semidefinite"):
        spectrum = np.linalg.eigvalsh(data)
        least = -slack * len(data) if domain.kind == "semidefinite" else margin * spectrum[-1]
        return is_near(data, data.T) and bool(
            spectrum[0] > least or not data.any() and least <= 0 and domain.kind != "definite"
        )
    if domain.kind in SPACES:
        return is_near(data, SPACES[domain.kind](data))
    if domain.kind == "orthogonal":
        return is_near(data.T @ data, np.eye(len(data)))
    if domain.kind == "listed":
        return is_near(abs(data[..., None] - domain.members).min(axis=-1), 0)
    if domain.kind in ("simplex", "counts"):
        is_positive = data.min() >= (margin if domain.kind == "simplex" else 0) - slack
        return bool(is_positive) and is_near(
            data.sum(), 1 if domain.kind == "simplex" else domain.high
        )
    if domain.discrete and not is_near(data, data.round()):
        return False
    gaps = (data.min() - domain.low, domain.high - data.max())
    return all(
        gap >= -slack
        if is_closed or domain.discrete
        else gap > margin or (not margin and gap > -slack and value.error.any())
        for gap, is_closed in zip(gaps, domain.closed, strict=True)
    )
