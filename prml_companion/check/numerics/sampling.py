"""Draw an element of a set: an ordinary one, a wild one, or one at a corner."""

import math
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..diagnostics import messages as say
from .domains import SPACES, Domain, generator
from .values import EPS, MATRIX, Array, Value, exact

_STRATA = 4


class Spread(IntEnum):
    ORDINARY = 0  # near 1, and well conditioned
    BROAD = 1  # from about 0.1 to 10, which quadrature can still be trusted with
    WILD = 2  # from 0.001 to 1,000


class Corners(IntEnum):
    NONE = 0
    SINGULAR = 1  # matrices may be singular
    ALL = 2  # and numbers zero, equal to one another, or at the end of their range


class Style(NamedTuple):
    """Which draw this is, and how its values are chosen."""

    seed: int
    number: int
    spread: Spread = Spread.ORDINARY
    corners: Corners = Corners.NONE
    decimals: int = 3
    lean: int = 0  # -1 or 1 to keep every scalar near the bottom or the top of its spread


@lru_cache(maxsize=16384)
def sample(domain: Domain, label: object, style: Style) -> Value:
    """One element. Successive draws of a scalar cover its range evenly."""
    is_point = domain.low == domain.high and domain.kind == "real"
    if not domain.low <= domain.high or (is_point and not all(domain.closed)):
        raise say.EMPTY_RANGE()
    rng = generator(label, style.seed, style.number)
    u = rng.random(domain.shape)
    if domain.shape == (1, 1):
        order = generator(label, style.seed, style.number // _STRATA).permutation(_STRATA)
        u = (order[style.number % _STRATA] + u) / _STRATA
        share = 0.02 if style.spread == Spread.WILD else 0.15
        u = u if not style.lean else share * u + (1 - share) * (style.lean > 0)
    if domain.kind in ("simplex", "orthogonal"):
        data = _proportions(u, style) if domain.kind == "simplex" else _rotation(len(u), rng)
        return Value(data, np.full(data.shape, 2 * EPS), domain.form)
    if domain.discrete:
        data = _discrete(domain, u, style, rng)
    elif domain.kind == "complex":
        data = _real(domain, u, style) + 1j * _real(domain, rng.random(domain.shape), style)
    elif domain.kind != "real" or (
        domain.form == MATRIX and domain.high == -domain.low == math.inf
    ):
        data = _matrix(domain, style, rng)
    else:
        data = _real(domain, u, style)
        data = _cornered(domain, data, rng) if style.corners == Corners.ALL else data
    if any((data == excluded).all() for excluded in domain.excluded):
        raise say.EMPTY_RANGE()
    return exact(data, domain.form)


def _proportions(u: Array, style: Style) -> Array:
    weights = 10 ** (-(2, 6)[style.spread - 1] * u) if style.spread else u + 0.3
    return np.asarray(weights / weights.sum())


def _rotation(size: int, rng: np.random.Generator) -> Array:
    return np.asarray(np.linalg.qr(rng.normal(size=(size, size)))[0] * rng.choice([-1, 1], size))


def _matrix(domain: Domain, style: Style, rng: np.random.Generator) -> Array:
    rows, columns = domain.shape
    rank = min(domain.shape)
    is_singular = style.corners or (domain.kind == "semidefinite" and style.number % 3 == 2)
    if is_singular and domain.kind != "definite" and rng.random() < 0.7:
        return _singular(domain, rng)
    decades = (0, 0.9, 2.0)[style.spread]
    spectrum = (
        10 ** rng.uniform(-decades, decades, rank) if decades else rng.uniform(0.6, 2.0, rank)
    )
    left = _rotation(rows, rng)[:, :rank]
    if domain.kind in ("symmetric", "diagonal"):
        spectrum *= rng.choice([-1, 1], rank)
    if domain.kind in ("symmetric", "definite", "semidefinite"):
        data = SPACES["symmetric"]((left * spectrum) @ left.T)
    elif domain.kind == "diagonal":
        data = np.diag(spectrum)
    else:
        data = SPACES.get(domain.kind, np.asarray)(
            (left * spectrum) @ _rotation(columns, rng)[:rank]
        )
    return np.asarray(np.round(data, style.decimals + style.spread))


def _singular(domain: Domain, rng: np.random.Generator) -> Array:
    """A product of thin factors whose entries are quarters, and so exactly of low rank."""
    rows, columns = domain.shape
    rank = min(domain.shape) - 1 if rng.random() < 0.7 else rng.integers(min(domain.shape))
    left, right = (rng.integers(-6, 7, (size, rank)) / 4 for size in (rows, columns))
    if domain.kind in ("symmetric", "semidefinite"):
        right = left * (rng.choice([-1, 1], rank) if domain.kind == "symmetric" else 1)
    return SPACES.get(domain.kind, np.asarray)(left @ right.T)


def _discrete(domain: Domain, u: Array, style: Style, rng: np.random.Generator) -> Array:
    if domain.kind == "listed":
        return np.asarray(np.take(domain.members, (u * len(domain.members)).astype(int)))
    if domain.kind == "permutation":
        return np.argsort(u, axis=0) + 1
    if domain.kind == "counts":
        return rng.multinomial(int(domain.high), np.full(len(u), 1 / len(u)))[:, None]
    reach = (4, 8, 60)[style.spread]
    low = domain.low if domain.low > -math.inf else min(domain.high, reach) - 2 * reach
    high = domain.high if domain.high < math.inf else max(low, -reach) + 2 * reach - 1
    return np.asarray(low + np.floor(u * (high - low + 1)))


def _magnitude(u: Array, style: Style, ordinary: Array) -> Array:
    if not style.spread:
        return np.asarray(np.round(ordinary, style.decimals))
    exponent = 2 * u - 0.9 if style.spread == Spread.BROAD else 6 * u - 3
    unit = 10.0 ** np.floor(exponent)
    return np.asarray(np.round(10**exponent / unit, style.decimals - 1) * unit)


def _real(domain: Domain, u: Array, style: Style) -> Array:
    low, high = domain.low, domain.high
    if high - low < math.inf:
        fraction = (
            0.5 - (0.48, 0.499)[style.spread - 1] * np.cos(np.pi * u)
            if style.spread
            else 0.1 + 0.8 * u
        )
        return np.asarray(low + (high - low) * np.round(fraction, style.decimals + style.spread))
    if low == -math.inf and high == math.inf:
        distance = abs(2 * u - 1)
        return np.asarray(np.copysign(_magnitude(distance, style, 0.2 + 1.5 * distance), u - 0.5))
    gap = _magnitude(u, style, 0.6 + 2.6 * u)
    return np.asarray(low + gap if high == math.inf else high - gap)


def _cornered(domain: Domain, data: Array, rng: np.random.Generator) -> Array:
    """The same with some entries, or all, set to a number at which strict inequalities break."""
    ends = [
        end for end, closed in zip((domain.low, domain.high), domain.closed, strict=True) if closed
    ]
    special = [
        *ends,
        *ends,
        *(x for x in (0, 0, 1, -1) if domain.low < x < domain.high),
        data[0, 0],
    ]
    special += [(domain.low + domain.high) / 2] * 2 * (domain.high - domain.low < math.inf)
    share = rng.choice([0, 0.5, 1, 1])
    return np.where(rng.random(data.shape) < share, rng.choice(special), data)
