"""The recursions in decimal arithmetic, for the rare problems that sixteen digits cannot hold.

A state that is seen through a tiny coefficient, or that explodes during a gap, has a vast mean and
spread. A later reading cancels them, and the answer is in the digits that remain. The steps and
names here are those of ``_compiled``, on arrays of ``Decimal``.
"""

import decimal
import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..._core.validation import FloatArray
from ..system import Belief, Parameter, System
from .compiled.dense import CANCELLED

Decimals: TypeAlias = Any  # NumPy has no type for an array of them.

_ZERO: Any = Decimal(0)
_CANCELLED = Decimal(CANCELLED)
_SPARE_DIGITS = 15
_MOST_WORK = 30_000_000
_exact: Any = np.frompyfunc(Decimal, 1, 1)

CAUSE = (
    "the answer needs more digits than floating point has, as after explosive dynamics in a gap, "
    "a vast initial_cov (leave it out), a tiny entry of observation or observation_cov (write 0 if "
    "you mean it), or noise-free sensors that make the filter unstable"
)


class Step(NamedTuple):
    """The filter at one step. Sources and means run over the state and then ``z``."""

    prior_mean: Decimals
    prior_finite: Decimals
    prior_diffuse: Decimals
    mean: Decimals
    finite: Decimals
    diffuse: Decimals
    forgotten: Decimals
    innovations: FloatArray
    log_likelihood: FloatArray  # Of this step's readings.


def arithmetic(lost_digits: int) -> Any:
    """A context with digits to spare after such a loss."""
    return decimal.localcontext(decimal.Context(prec=3 * _SPARE_DIGITS + 2 * lost_digits))


def _product(a: Decimals, b: Decimals, floor: Decimal) -> Decimals:
    """``a @ b``, with exact zeros where the terms cancel to below this share."""
    total = a @ b if len(b) else _zeros(*a.shape[:-1], b.shape[1])
    return np.where(abs(total) < abs(a) @ abs(b) * floor, _ZERO, total) if floor else total


def _difference(a: Decimals, b: Decimals, floor: Decimal) -> Decimals:
    total = a - b
    return np.where(abs(total) < abs(a) * floor, _ZERO, total) if floor else total


def _zeros(*shape: int) -> Decimals:
    return np.full(shape, _ZERO)


def _reflect(sources: Decimals, column: int, floor: Decimal) -> tuple[Decimals, Decimals]:
    """The one source that carries a variable, and the rest."""
    direction = sources[:, column].copy()
    pivot, norm = int(abs(direction).argmax()), (direction @ direction).sqrt()
    direction[pivot] += norm.copy_sign(direction[pivot])
    step = _product(direction, sources, floor) / (norm * abs(direction[pivot]))
    mixed = _difference(sources, direction[:, None] * step, floor)
    rest = np.concatenate((mixed[:pivot], mixed[pivot + 1 :]))
    rest[:, column] = _ZERO
    return mixed[pivot] if mixed[pivot, column] > 0 else -mixed[pivot], rest


def _triangularize(sources: Decimals, columns: int, floor: Decimal) -> tuple[Decimals, Decimals]:
    """The sources that carry the first variables, and the rest."""
    gathered = [sources[:0]]
    for column in range(columns):
        if sources[:, column].any():
            source, sources = _reflect(sources, column, floor)
            gathered.append(source[None])
    return np.concatenate(gathered), sources


def _entries(given: Parameter) -> Iterator[Decimals]:
    if given.varies:
        yield from map(_exact, given.stack)
    else:
        constant = _exact(given.stack[0])
        while True:
            yield constant


def _with_noise(sources: Decimals, root: Decimals) -> Decimals:
    noise = _zeros(len(root), sources.shape[1])
    noise[:, : root.shape[1]] = root
    return np.concatenate((sources, noise))


def forward(system: System, start: Belief, y: FloatArray) -> Iterator[Step]:
    """Filter ``y (series, T, m)``, whose series have the same gaps."""
    (series, steps, m), (n, _) = y.shape, system.sizes
    if steps * (100 + (n + m) ** 2 * (n + m + series)) > _MOST_WORK:
        raise ValueError(f"{CAUSE}; and y is too long to solve in more digits")
    noise_free = system.observation_cov.singular
    floor = Decimal(noise_free).scaleb(_SPARE_DIGITS - decimal.getcontext().prec)
    moves, looks = (zip(*map(_entries, part), strict=False) for part in (system[:3], system[3:]))
    finite, diffuse, _ = np.split(
        _exact(start.sources[0]), [start.finite, start.finite + start.diffuse]
    )
    mean = _exact(np.broadcast_to(start.means[0, :n], (n, series)))
    for t in range(steps):
        stays = t == 0 and start.is_prior
        matrix, root, offset = (
            (_exact(np.eye(n)), _zeros(0, n), _zeros(1, n)) if stays else next(moves)
        )
        own = _exact(np.eye(len(finite) + len(diffuse)))
        diffuse = np.hstack((_product(diffuse[:, :n], matrix.T, _CANCELLED), own[len(finite) :]))
        diffuse = np.concatenate(_triangularize(diffuse, n, _CANCELLED))
        finite = np.hstack((_product(finite[:, :n], matrix.T, floor), own[: len(finite)]))
        finite, forgotten = _triangularize(_with_noise(finite, root), n, floor)
        mean = np.concatenate((matrix @ mean[:n] + offset.T, _zeros(len(own), series)))
        prior = mean, finite, diffuse

        matrix, root, offset = next(looks)
        terms = (abs(finite[:, :n]) @ abs(matrix.T)).sum(axis=0) + abs(root).sum(axis=0)
        diffuse = np.hstack((_product(diffuse[:, :n], matrix.T, _CANCELLED), diffuse))
        finite = _with_noise(np.hstack((_product(finite[:, :n], matrix.T, floor), finite)), root)
        mean = np.concatenate((matrix @ mean[:n] + offset.T, mean))
        innovations, log_likelihood = np.full((m, series), np.nan), np.zeros(series)
        for j in np.flatnonzero(~np.isnan(y[0, t])).tolist():
            identifies = diffuse[:, j].any()
            if identifies:
                gain, diffuse = _reflect(diffuse, j, _CANCELLED)
                finite = _difference(finite, finite[:, j, None] * (gain / gain[j]), floor)
            elif noise_free and abs(finite[:, j]).sum() <= _CANCELLED * terms[j]:
                raise ValueError(f"{CAUSE}; and sensor {j} may be determined exactly at step {t}")
            else:
                gain, finite = _reflect(finite, j, floor)
            error = (_exact(y[:, t, j]) - mean[j]) / gain[j]
            mean = mean + gain[:, None] * error
            log_likelihood -= math.log(gain[j]) + math.log(2 * math.pi) / 2
            if not identifies:
                innovations[j] = error
                log_likelihood -= (error * error / 2).astype(float)
        mean, finite, diffuse = mean[m:], finite[:, m:], diffuse[:, m:]
        yield Step(*prior, mean, finite, diffuse, forgotten, innovations, log_likelihood)


def covariance(finite: Decimals, diffuse: Decimals, n: int) -> FloatArray:
    """That of the state, with an infinite variance where a diffuse source reaches it."""
    sources, unidentified = finite[:, :n].astype(float), diffuse[:, :n].astype(bool).any(axis=0)
    sources[:, unidentified] = 0
    cov: FloatArray = np.einsum("ki,kj->ij", sources, sources)
    cov[unidentified, unidentified] = np.inf
    return cov


def final_belief(start: Belief, last: Step, log_likelihood: FloatArray) -> Belief:
    """The last step, rounded for the compiled filter, given the sum of the steps' terms."""
    n = start.sources.shape[2]
    finite, _ = _triangularize(last.finite[:, :n], n, _ZERO)
    sources, mean = np.zeros(start.sources.shape), last.mean[:n].astype(float)
    sources[0, : len(finite) + len(last.diffuse)] = np.concatenate((finite, last.diffuse[:, :n]))
    means = np.vstack((mean, abs(mean), start.means[0, -1] + log_likelihood))
    return Belief(sources, means[None], len(finite), len(last.diffuse), False)


def backward(steps: list[Step], means: FloatArray, covs: FloatArray, lags: FloatArray) -> None:
    """Fill the smoothed means, covariances and, unless they are empty, lag-one covariances."""
    _, n, series = means.shape
    count = len(steps[-1].finite)
    own = _exact(np.eye(count + len(steps[-1].diffuse)))
    finite, diffuse, mean = own[:count], own[count:], _zeros(len(own), series)
    with_next = _zeros(len(own), n)
    for t, step in reversed(list(enumerate(steps))):
        kept = np.concatenate((step.finite, step.diffuse))
        mean, finite = step.mean + kept.T @ mean, _product(finite, kept, _ZERO)
        diffuse = _product(diffuse, kept, _CANCELLED)
        means[t], covs[t] = mean[:n], covariance(finite, diffuse, n)
        if len(lags):
            lags[t], with_next = kept[:, :n].T @ with_next, finite[:, n:].T @ finite[:, :n]
        mean, diffuse = mean[n:], diffuse[:, n:]
        earlier = np.concatenate((finite, step.forgotten))[:, n:]
        finite, _ = _triangularize(earlier, len(mean), _ZERO)
    if len(lags):
        unidentified = np.isinf(covs.diagonal(axis1=1, axis2=2))
        lags[:-1][unidentified[:-1, :, None] | unidentified[1:, None, :]] = 0


def sample(steps: list[Step], paths: FloatArray, rng: np.random.Generator) -> None:
    """Fill ``paths (T, n, draws)`` with deviations from the smoothed mean."""
    _, n, draws = paths.shape

    def normals(count: int) -> Decimals:
        return _exact(rng.standard_normal((count, draws)))

    draw = np.concatenate((normals(len(steps[-1].finite)), _zeros(len(steps[-1].diffuse), draws)))
    for t, step in reversed(list(enumerate(steps))):
        sources = np.concatenate((step.finite, step.diffuse, step.forgotten))
        draw = sources.T @ np.concatenate((draw, normals(len(step.forgotten))))
        paths[t], draw = draw[:n], draw[n:]
