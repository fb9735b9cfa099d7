"""Quadrature over the whole of R^n, and expectations under the standard Gaussian."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

import numpy as np

from ..diagnostics import limits
from ..diagnostics import messages as say
from ..diagnostics.problems import InaccurateError
from .batches import Batch
from .quadrature import (
    EXPLODED,
    GOAL,
    NOTHING,
    Integrand,
    gauss_legendre,
    judged,
    largest,
    over_interval,
)
from .values import COLUMN, EPS, Array, Value, along_new_axis, exact, on_new_axis, rounded, squeezed

Rule = tuple[Array, Array]  # points (count, n, 1) and weights (count, 1, 1)
_ORDERS = {1: (12, 17, 32, 48, 80), 2: (4, 5, 10, 13, 20, 26, 40), 3: (3, 4, 8, 10, 14, 18, 24, 30)}
_INFINITY = np.full((1, 1), np.inf)


@cache
def _hermite(orders: tuple[int, ...]) -> Rule:
    """The product of Gauss rules for the standard Gaussian."""
    nodes, weights = zip(*map(np.polynomial.hermite_e.hermegauss, orders), strict=True)
    points = np.stack(np.meshgrid(*nodes, indexing="ij"), axis=-1).reshape(-1, len(orders), 1)
    products = np.prod(np.meshgrid(*weights, indexing="ij"), axis=0).reshape(-1, 1, 1)
    return points, products / products.sum()


@cache
def _sparse(size: int, level: int) -> Rule:
    """Smolyak's rule, exact for polynomials of degree 2 level + 1 in any number of variables."""
    weights: dict[tuple[tuple[int, float], ...], float] = defaultdict(float)
    for used in range(level + 1):
        factor = (-1) ** (level - used) * math.comb(size - 1, level - used)
        for raised in itertools.combinations_with_replacement(range(size), used):
            axes = sorted(set(raised))
            points, own = _hermite(tuple(1 + raised.count(axis) for axis in axes) or (1,))
            for point, weight in zip(points[..., 0].tolist(), own.flat, strict=True):
                at = tuple((axis, x) for axis, x in zip(axes, point, strict=False) if abs(x) > 1e-9)
                weights[at] += factor * weight
    points = np.zeros((len(weights), size, 1))
    for row, at in enumerate(weights):
        for axis, x in at:
            points[row, axis] = x
    return points, np.array(list(weights.values())).reshape(-1, 1, 1)


def _climb(
    batch: Batch, integrand: Integrand, rules: Iterable[Rule], dimensions: int
) -> tuple[Value | None, bool]:
    """Apply ever finer rules until two agree. Returns the last result, and whether they did."""
    previous = result = None
    for points, weights in rules:
        if batch.nodes * len(points) > limits.NODES:
            break
        at = on_new_axis(points, batch.depth)
        value = integrand(batch.deeper(len(points), dimensions), rounded(at, 0 * at, COLUMN))
        value = along_new_axis(value, len(points), batch.depth)
        weights = on_new_axis(weights, batch.depth)
        terms = value.data * weights
        current, mass = terms.sum(axis=0), largest(abs(terms).sum(axis=0))
        noise = (value.error * abs(weights)).sum(axis=0) + 16 * EPS * mass
        if not batch.depth and not np.isfinite(current).all():
            break
        if previous is not None:
            doubt = largest(abs(current - previous))
            result = squeezed(current, doubt + noise, value.form)
            goal = GOAL * (1 if len(points) < 500 else 30)
            if not (doubt > goal * mass + 4 * noise).any():
                return result, bool(mass.max() > NOTHING) or not dimensions
        previous = current
    return result, False


def gaussian_mean(batch: Batch, integrand: Integrand, size: int, jumps: bool) -> Value:
    """The expectation of the integrand when its point is standard Gaussian in R^size.

    Gauss rules can agree by chance on an integrand with ``jumps``, so it is not given to them.
    """
    if size > limits.GAUSSIAN_DIMENSIONS:
        raise say.TOO_MANY_GAUSSIANS(limit=limits.GAUSSIAN_DIMENSIONS)
    if size in _ORDERS:
        rules = (_hermite((order,) * size) for order in _ORDERS[size])
    else:
        rules = (_sparse(size, level) for level in (1, 2, 3) if level < 3 or size <= 18)
    result, settled = _climb(batch, integrand, () if jumps else rules, 0)
    if result and (settled or (batch.depth and size > 1)):
        return result

    def weighted(inner: Batch, point: Value) -> Value:
        square = (point.data**2).sum(axis=-2, keepdims=True)
        density = np.exp(-square / 2) / (2 * np.pi) ** (size / 2)
        return rounded(density, EPS * square * density) * integrand(inner, point)

    return _heavy_tailed(batch, weighted, size)


def over_space(batch: Batch, integrand: Integrand, size: int) -> Value:
    """Centre and scale on the integrand's bulk; then use Gauss rules, or else polar coordinates."""
    batch.deeper(1, size)
    centre, factor, bell = _frame(batch, integrand, size)
    volume = abs(np.linalg.det(factor))[..., None, None]

    def framed(inner: Batch, point: Value) -> Value:
        data = centre + factor @ point.data
        return integrand(inner, rounded(data, 0 * data, COLUMN)) * rounded(volume, 0 * volume)

    def against_gaussian(inner: Batch, point: Value) -> Value:
        square = (point.data**2).sum(axis=-2, keepdims=True)
        weight = np.exp(square / 2) * (2 * np.pi) ** (size / 2)
        return framed(inner, point) * rounded(weight, EPS * square * weight)

    if bell:
        orders = _ORDERS[2 if batch.depth and size == 1 else size]
        result, settled = _climb(
            batch, against_gaussian, (_hermite((n,) * size) for n in orders), size
        )
        if result and (settled or (batch.depth and size > 1)):
            return result
    if size == 1 and not batch.depth:
        with suppress(InaccurateError):  # no bell after all, so the frame may be far off
            return _heavy_tailed(batch, integrand, size)
    return _heavy_tailed(batch, framed, size)


@cache
def _design(size: int) -> tuple[Array, Array]:
    """Points on two shells, and the map from values there to the coefficients of a quadratic."""
    directions = np.random.default_rng(size).normal(size=(1 if size == 1 else 3 * size, size))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    points = np.concatenate([radius * directions for radius in (3.1, -3.1, 6.3, -6.3)])
    products = (points[:, :, None] * points[:, None, :]).reshape(len(points), -1)
    features = np.hstack([np.ones((len(points), 1)), points, -products / 2])
    return points[..., None], np.linalg.pinv(features)[1:]


def _frame(batch: Batch, integrand: Integrand, size: int) -> tuple[Array, Array, bool]:
    """The mean and scale of the Gaussian whose logarithm best fits that of the integrand."""
    points, fit = _design(size)
    centre, factor = cautious = np.zeros((size, 1)), np.eye(size)
    fitted = False
    for _ in range(4):
        at = centre + factor @ on_new_axis(points, batch.depth)
        value = integrand(batch.deeper(len(points), size), exact(at, COLUMN))
        height = largest(abs(along_new_axis(value, len(points), batch.depth).data))[..., 0, 0]
        usable = (np.isfinite(height) & (height > 0)).all(axis=0)
        if not usable.any():
            if fitted:
                break
            factor = factor / 4
            continue
        coefficients = np.moveaxis(np.log(np.where(usable, height, 1)), 0, -1) @ fit.T
        precision = coefficients[..., size:].reshape(*usable.shape, size, size)
        spectrum, basis = np.linalg.eigh(precision)
        if not batch.depth and size > 1 and not fitted and spectrum[0] < -0.05:
            _refuse_explosion(batch, integrand, centre, factor @ basis[..., :1], size)
        usable &= spectrum[..., 0] > (1e-13 if batch.depth else 1e-4)
        if not usable.any():
            break
        keep = usable[..., None, None]
        # Within a batch, an integrand that underflowed is narrower, and a flat one is wider.
        flat = (height > 0).all(axis=0) & (abs(spectrum).max(axis=-1) <= 1e-13)
        retry = np.where(flat, 1e6, np.where((height > 0).all(axis=0), 1, 1 / 8))[..., None, None]
        root = np.where(keep, basis / np.sqrt(abs(spectrum))[..., None, :], retry * np.eye(size))
        shift = np.where(keep, root @ root.swapaxes(-1, -2) @ coefficients[..., :size, None], 0)
        if fitted and spectrum[usable].max() < 0.7:
            return *cautious, False  # the scale keeps growing, so the tails are heavy
        centre, factor, fitted = centre + factor @ shift, factor @ root, True
        cautious = (centre, factor) if size > 1 else cautious
        if abs(np.log(spectrum[usable])).max() < 0.2 and abs(shift).max() < 0.3:
            break
    if not fitted:
        return *cautious, False
    return squeezed(centre, centre, 0).data, squeezed(factor, factor, 0).data, True


def _refuse_explosion(
    batch: Batch, integrand: Integrand, centre: Array, direction: Array, size: int
) -> None:
    """Raise if the integrand keeps growing, enormously, along a line through the centre."""
    radii = np.linspace(2, 120, 60).reshape(-1, 1, 1)
    value = integrand(batch.deeper(len(radii), size), exact(centre + radii * direction, COLUMN))
    heights = largest(abs(along_new_axis(value, len(radii), 0).data)).ravel()
    heights = heights[np.isfinite(heights) & (heights > 0)]
    if len(heights) > 2 and heights[-1] == heights.max() > max(1e30 * heights[0], EXPLODED):
        raise say.INTEGRAL_DIVERGES()


@cache
def _sphere(size: int, order: int) -> Rule:
    angles = (np.arange(2 * order) + 0.3) * np.pi / order
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    if size == 2:
        return circle[..., None], np.full((2 * order, 1, 1), np.pi / order)
    heights, weights = gauss_legendre(order)
    rings = [np.c_[np.sqrt(1 - z * z) * circle, np.full(2 * order, z)] for z in heights]
    return np.concatenate(rings)[..., None], np.repeat(weights, 2 * order)[
        :, None, None
    ] * np.pi / order


def _heavy_tailed(batch: Batch, integrand: Integrand, size: int) -> Value:
    if size == 1:
        return over_interval(batch, integrand, -_INFINITY, _INFINITY)
    batch.deeper(1, size)

    def shell(directions: Array, weights: Array) -> Integrand:
        def mean(inner: Batch, radius: Value) -> Value:
            points = on_new_axis(directions, inner.depth) * radius.data
            value = integrand(inner.deeper(len(points)), rounded(points, 0 * points, COLUMN))
            value = along_new_axis(value, len(points), inner.depth)
            scale = on_new_axis(weights, inner.depth) * radius.data ** (size - 1)
            terms = value.data * scale
            noise = value.error * scale + EPS * abs(terms)
            return Value(terms.sum(axis=0), noise.sum(axis=0), value.form)

        return mean

    previous = None
    for order in (12, 18, 32, 64) if size == 2 else (7, 10, 14):
        rule = shell(*_sphere(size, order))
        current = over_interval(batch, rule, np.zeros((1, 1)), _INFINITY, size)
        if previous is not None:
            doubt = largest(abs(current.data - previous.data))
            mass = largest(abs(current.data)) + 1e9 * largest(current.error)
            if (doubt <= 30 * GOAL * mass).all():
                break
        previous = current
    if not np.isfinite(doubt).any():
        raise say.INTEGRAL_UNSETTLED()
    return judged(batch, current.data, doubt, current.error, mass, current.form)
