"""Quadrature over an interval, for integrands that are evaluated at many points at once.

An integrand takes a batch with one more axis, and its points along that axis.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..diagnostics import messages as say
from ..diagnostics.problems import DivergenceError
from .batches import Batch
from .values import EPS, SCALAR, Array, Value, along_new_axis, on_new_axis, rounded, squeezed

Integrand = Callable[[Batch, Value], Value]

GOAL = 1e-9  # errors are relative to the integral of the absolute value
ACCEPTABLE = 1e-6
NOTHING = 1e-150  # less than this is more likely the far tail of a peak that was missed
EXPLODED = 1e10  # below this, a steep rise is the flank of a far peak
_REACH = 5.25  # the nodes come within 1e-65 of a finite end, and go out to 1e65
_NEAR_THE_END = 2.7  # within 1e-10 of a finite end


def largest(array: Array) -> Array:
    """The largest entry of each matrix in a batch."""
    return np.asarray(array.max(axis=(-1, -2), keepdims=True))


def mapped(t: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """Points and weights of the double-exponential map from the line onto the interval."""
    u, slope = np.pi / 2 * np.sinh(t), np.pi / 2 * np.cosh(t)
    if np.isinf(low).all() and np.isinf(high).all():
        return np.sinh(u), slope * np.cosh(u)
    if np.isinf(high).all():
        return low + np.exp(u), slope * np.exp(u)
    if np.isinf(low).all():
        return high - np.exp(u), slope * np.exp(u)
    gap = (high - low) / (1 + np.exp(2 * abs(u)))
    points = np.where(t < 0, low + gap, high - gap)
    weights = (high - low) * slope / (2 * np.cosh(u) ** 2)
    # A point that rounds onto an end says nothing about the integrand near that end.
    return points, np.where((gap != 0) & ((points == low) | (points == high)), np.nan, weights)


def over_interval(
    batch: Batch, integrand: Integrand, low: Array, high: Array, dimensions: int = 1
) -> Value:
    """The trapezoid rule after a double-exponential map; bisection if there are kinks."""

    def terms(t: Array) -> Value:
        points, weights = mapped(on_new_axis(t[:, None, None], batch.depth), low, high)
        value = integrand(batch.deeper(len(t), dimensions), rounded(points, 0 * points, SCALAR))
        value = along_new_axis(value, len(t), batch.depth)
        return Value(value.data * weights, value.error * abs(weights), value.form)

    def without_tails(terms: Value, step: float) -> tuple[Array, Array, Array]:
        try:
            return _without_tails(terms, step)
        except DivergenceError:
            if batch.depth or _grows_exponentially(batch, integrand, low.item(), high.item()):
                raise
            raise say.INTEGRAL_UNSETTLED() from None

    step = 1 / 4
    t = np.arange(-_REACH, _REACH + step / 2, step)
    first = terms(t)
    if not batch.depth and any(_grows_to_the_end(first, t, end) for end in (1, -1)):
        raise say.INTEGRAL_DIVERGES()
    overflows = not batch.depth and np.isinf(first.data).any() and np.isinf(high - low).all()
    if overflows and _grows_exponentially(batch, integrand, low.item(), high.item()):
        raise say.INTEGRAL_DIVERGES()
    data, error, tail = without_tails(first, step)
    size = largest(abs(data))
    matters = (size > 1e-18 * size.max(axis=0)).reshape(len(t), -1).any(axis=1)
    start, end = (
        (t[matters][[0, -1]] + [-step, step]).clip(-_REACH, _REACH) if matters.any() else t[[0, -1]]
    )
    keep = (t >= start) & (t <= end)
    t, data, error = t[keep], first.data[keep], first.error[keep]
    sums: list[Array] = []
    while True:
        clean, noise, tail = without_tails(Value(data, error), step)
        sums.append(step * clean.sum(axis=0))
        mass = largest(step * abs(clean).sum(axis=0))
        noise = step * noise.sum(axis=0) + 4 * EPS * mass
        doubt = _doubt(sums, mass, hopeful=batch.depth > 0 or dimensions > 1)
        finest = step <= (1 / 32 if batch.nodes > 1000 else 1 / 128)
        if finest or not (doubt > GOAL * mass + 4 * noise).any():
            break
        middle = terms(t[:-1] + step / 2)
        order = np.argsort(np.concatenate([t, t[:-1] + step / 2]))
        data, error = (
            np.concatenate([old, new])[order]
            for old, new in ((data, middle.data), (error, middle.error))
        )
        step /= 2
        t = np.arange(start, end + step / 2, step)
    result = sums[-1]
    if not batch.depth and (doubt > ACCEPTABLE * mass + 4 * noise).any():
        result, doubt = _bisected(terms, t)
        doubt = doubt + 1e-2 * GOAL * mass
    return judged(batch, result, doubt + tail, noise, mass, first.form)


def judged(batch: Batch, data: Array, doubt: Array, noise: Array, mass: Array, form: int) -> Value:
    """The integral with its error. Inside another integral, it is for that one to weigh it."""
    if not batch.depth and not (doubt <= ACCEPTABLE * mass + 4 * noise).all():
        raise say.INTEGRAL_UNSETTLED()
    if not batch.depth and (mass + noise).max() < NOTHING:
        raise say.INTEGRAND_MISSED()
    return squeezed(data, np.broadcast_to(doubt + noise, data.shape), form)


def _doubt(sums: list[Array], mass: Array, hopeful: bool) -> Array:
    """The last change; or, if ``hopeful``, less where changes fall as for a smooth function."""
    if len(sums) < 3:
        return np.asarray(np.full(mass.shape, np.inf))
    last, before = largest(abs(sums[-1] - sums[-2])), largest(abs(sums[-2] - sums[-3]))
    smooth = hopeful & (last * mass**0.5 < before**1.5) & (last < 1e-5 * mass)
    return np.asarray(np.where(smooth, last * (last / (before + 1e-300)), last))


def _grows_to_the_end(terms: Value, t: Array, end: int) -> bool:
    """Whether the integrand falls no faster than 1/x towards an end, so has no integral there."""
    size, error = (largest(abs(part)).ravel() for part in (terms.data, terms.error))
    last = np.flatnonzero(np.isfinite(size) & (size > 1e4 * error))[::end][-3:]
    if len(last) < 3 or abs(last[2] - last[0]) != 2 or end * t[last[2]] < _NEAR_THE_END:
        return False
    beyond = np.nan_to_num(size[last[2] :: end], nan=np.inf)
    share = size[last] / np.cosh(t[last])  # of each e-fold of the distance to the end
    rises = (share[1:] >= (1 - 5e-4) * share[:-1]).all() and (beyond >= size[last[2]] / 2).all()
    return bool(rises and size[last[2]] > 1e-6 * size[np.isfinite(size)].max())


def _grows_exponentially(batch: Batch, integrand: Integrand, low: float, high: float) -> bool:
    """Whether ln f, fitted as a + b ln x + cx + dx^2 just before it overflows, rises for good.

    A high power, or the flank of a far Gaussian peak, overflows too, but has c < 0 or d < 0.
    """
    if np.isfinite(high - low):
        return True
    start = low if np.isfinite(low) else high if np.isfinite(high) else 0.0
    distances = 2.0 ** np.arange(-20, 60, 0.25)
    for end in (end for end in (low, high) if np.isinf(end)):
        points = on_new_axis((start + np.sign(end) * distances)[:, None, None], 0)
        value = integrand(batch.deeper(len(distances), 1), rounded(points, 0 * points, SCALAR))
        logs = np.log(largest(abs(along_new_axis(value, len(distances), 0).data)).ravel())
        last = np.flatnonzero(np.isfinite(logs))[-6:]
        if len(last) == 6 and logs[last[-1]] > np.log(EXPLODED):
            x = distances[last] / distances[last[-1]]
            *_, c, d = np.linalg.lstsq(np.stack([x**0, np.log(x), x, x**2], 1), logs[last])[0]
            if d > -1e-3 and c + 2 * d > 1:
                return True
    return False


def _without_tails(terms: Value, step: float) -> tuple[Array, Array, Array]:
    """Zero the terms that overflowed far out, and estimate what lies beyond those that remain."""
    finite = np.isfinite(terms.data) & np.isfinite(terms.error)
    good = np.asarray(finite.all(axis=(-1, -2), keepdims=True))
    data, error = np.where(good, terms.data, 0), np.where(good, terms.error, 0)
    size = largest(abs(data))
    ends = np.stack([good.argmax(axis=0), len(good) - 1 - good[::-1].argmax(axis=0)])
    outermost = np.take_along_axis(size, ends, axis=0)
    certain = outermost > 1e3 * np.take_along_axis(largest(error), ends, axis=0)
    middle = np.where(good[len(size) // 2], size[len(size) // 2], 0)
    # Before it overflows, an integrand that explodes dwarfs all that came before.
    dwarfs = np.isinf(terms.data).any() & (
        outermost > 1e3 * (size.sum(axis=0) - outermost.sum(axis=0) + middle)
    )
    dwarfs &= outermost > 1e20
    explodes = certain & (outermost == size.max(axis=0)) & (dwarfs | (outermost > 1e30 * middle))
    explodes &= outermost > EXPLODED
    if middle.any() and explodes.any(axis=0)[middle > 0].all():
        raise say.INTEGRAL_DIVERGES()
    # Each stretch without finite values may hide as much as the terms that border it.
    borders = good[1:] != good[:-1]
    hidden = (borders * (size[1:] + size[:-1])).sum(axis=0) + size[0] + size[-1]
    return data, error, np.where(good.any(axis=0), hidden * max(step, 1 / 16), np.nan)


@cache
def gauss_legendre(order: int) -> tuple[Array, Array]:
    return np.polynomial.legendre.leggauss(order)


@cache
def _lobatto() -> tuple[Array, Array]:
    """A rule with nodes at both ends, so that no jump can hide next to one."""
    legendre = np.polynomial.legendre.Legendre.basis(8)
    nodes = np.concatenate([[-1], legendre.deriv().roots(), [1]])
    return nodes, 2 / (72 * legendre(nodes) ** 2)


def _bisected(terms: Callable[[Array], Value], edges: Array) -> tuple[Array, Array]:
    centres, half = (edges[1:] + edges[:-1]) / 2, (edges[1] - edges[0]) / 2
    (x1, w1), (x2, w2) = gauss_legendre(8), _lobatto()
    result = doubt = np.zeros((1, 1))
    for round_ in range(16):
        values = terms((centres[:, None] + half * np.concatenate([x1, x2])).ravel()).data
        values = np.where(np.isfinite(values), values, 0).reshape(
            len(centres), -1, *values.shape[1:]
        )
        fine = half * np.einsum("k,ik...->i...", w1, values[:, :8])
        gaps = largest(abs(fine - half * np.einsum("k,ik...->i...", w2, values[:, 8:]))).ravel()
        if not round_:
            allowed = 1e-3 * GOAL * abs(fine).sum(axis=0).max()
        done = gaps <= allowed
        if round_ == 15 or (~done).sum() > 200:
            done[:] = True
        result, doubt = result + fine[done].sum(axis=0), doubt + gaps[done].sum()
        if done.all():
            break
        centres = (centres[~done, None] + half * np.linspace(-7 / 8, 7 / 8, 8)).ravel()
        half /= 8
    return result, doubt
