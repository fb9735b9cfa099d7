"""The sets that symbols are drawn from, and how to draw from each."""

import itertools
import math
import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .. import limits
from ..errors import BadDrawError, LimitError, RejectedError
from .values import EPS, MATRIX, SCALAR, Array, Value, exact

_STRATA = 4


class Domain(NamedTuple):
    """A set. Its ``kind`` is real, complex, integer, size, listed, counts, permutation, simplex,
    symmetric, definite or orthogonal. ``low`` and ``high`` bound each entry, or the total count."""

    kind: str
    shape: tuple[int, ...] = (1, 1)
    form: int = SCALAR
    low: float = -math.inf
    high: float = math.inf
    members: tuple[float, ...] = ()

    @property
    def discrete(self) -> bool:
        return self.kind in ("integer", "size", "listed", "counts", "permutation")


class Style(NamedTuple):
    """Which draw this is, and how its values are chosen."""

    seed: int
    number: int
    wide: bool = False  # over many orders of magnitude
    decimals: int = 3


def generator(*labels: object) -> np.random.Generator:
    """A generator that depends on its labels alone, so that no line affects another's draws."""
    return np.random.default_rng(zlib.crc32(repr(labels).encode()))


def elements(domain: Domain) -> Iterator[Array]:
    """Every element of a finite set."""
    count = math.prod(domain.shape)
    if domain.kind == "permutation":
        if math.factorial(count) > limits.TERMS:
            raise BadDrawError(f"a sum may have at most {limits.TERMS} terms")
        yield from (
            np.array(order)[:, None] for order in itertools.permutations(np.arange(count) + 1.0)
        )
        return
    options: range | tuple[float, ...] = domain.members
    if domain.kind != "listed":
        low = 0 if domain.kind == "counts" else domain.low
        if not domain.high - low < limits.TERMS:
            raise LimitError(f"a sum may have at most {limits.TERMS} terms")
        options = range(int(low), int(domain.high) + 1)
    if len(options) ** count > limits.TERMS:
        raise LimitError(f"a sum may have at most {limits.TERMS} terms")
    for entries in itertools.product(options, repeat=count):
        if domain.kind != "counts" or sum(entries) == domain.high:
            yield np.array(entries, dtype=float).reshape(domain.shape)


@lru_cache(maxsize=4096)
def sample(domain: Domain, label: object, style: Style) -> Value:
    """One well-conditioned element. Successive draws of a scalar cover its range evenly."""
    if not domain.low <= domain.high or (domain.kind == "real" and domain.low == domain.high):
        raise RejectedError("the stated conditions leave no value to draw")
    rng = generator(label, style.seed, style.number)
    u = rng.random(domain.shape)
    if domain.shape == (1, 1):
        order = generator(label, style.seed, style.number // _STRATA).permutation(_STRATA)
        u = (order[style.number % _STRATA] + u) / _STRATA
    if domain.kind in ("simplex", "orthogonal"):
        data = (u + 0.3) / (u + 0.3).sum() if domain.kind == "simplex" else _rotation(u, rng)
        return Value(data, np.full(data.shape, 2 * EPS), domain.form)
    if domain.discrete:
        return exact(_discrete(domain, u, rng), domain.form)
    if domain.kind == "complex":
        data = _real(domain, u, style) + 1j * _real(domain, rng.random(domain.shape), style)
    elif domain.kind in ("symmetric", "definite"):
        spectrum = 0.5 + 1.7 * u[0]
        if domain.kind == "symmetric":
            spectrum *= rng.choice([-1, 1], len(spectrum))
        basis = _rotation(u, rng)
        data = (basis * spectrum) @ basis.T
        data = np.round((data + data.T) / 2, style.decimals) * _scale(style, rng)
    elif domain.form == MATRIX and domain.high - domain.low == math.inf and domain.low < 0:
        left, singular, right = np.linalg.svd(rng.normal(size=domain.shape), full_matrices=False)
        data = (left * rng.uniform(0.6, 1.7, len(singular))) @ right
        data = np.round(data, style.decimals) * _scale(style, rng)
    else:
        data = _real(domain, u, style)
    return exact(data, domain.form)


def _scale(style: Style, rng: np.random.Generator) -> float:
    return 2.0 ** rng.integers(-4, 5) if style.wide else 1.0


def _rotation(like: Array, rng: np.random.Generator) -> Array:
    basis = np.linalg.qr(rng.normal(size=like.shape))[0]
    return np.asarray(basis * rng.choice([-1, 1], basis.shape[1]))


def _discrete(domain: Domain, u: Array, rng: np.random.Generator) -> Array:
    if domain.kind == "listed":
        return np.asarray(np.take(domain.members, (u * len(domain.members)).astype(int)))
    if domain.kind == "permutation":
        return np.argsort(u, axis=0) + 1
    if domain.kind == "counts":
        return rng.multinomial(int(domain.high), np.full(len(u), 1 / len(u)))[:, None]
    low = domain.low if domain.low > -math.inf else min(domain.high, 4) - 8
    high = domain.high if domain.high < math.inf else max(low, -4) + 7
    return np.asarray(low + np.floor(u * (high - low + 1)))


def _real(domain: Domain, u: Array, style: Style) -> Array:
    low, high = domain.low, domain.high
    if high - low < math.inf:
        fraction = 0.5 - 0.499 * np.cos(np.pi * u) if style.wide else 0.1 + 0.8 * u
        return np.asarray(low + (high - low) * np.round(fraction, style.decimals))
    if low == -math.inf and high == math.inf:
        size = 10 ** (5 * abs(2 * u - 1) - 2.5) if style.wide else 0.2 + 1.5 * abs(2 * u - 1)
        return np.asarray(np.round(np.copysign(size, u - 0.5), style.decimals))
    gap = np.round(10 ** (5 * u - 2.5) if style.wide else 0.6 + 2.6 * u, style.decimals)
    return np.asarray(low + gap if high == math.inf else high - gap)
