"""Running the plain recursions: in floats where Numba cannot, or in decimals for more digits.

A state that explodes during a gap has a vast mean and spread. A later reading cancels them, and
the answer is in the digits that remain.
"""

import decimal
import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from ....gaussian._householder import Array
from ...belief import Belief
from ...system import Parameter
from ..job import OUT_OF_RANGE, BadReading, DigitsLost, GapsDiffer, Job, Outputs
from ..thresholds import CANCELLED, IMPOSSIBLE, LAST_BITS, MEAN_LOSS, SMALLEST_SD, SPREAD_LOSS
from . import backward
from .forward import Arithmetic, Filter

_SPARE_DIGITS = 15
_MOST_WORK = 30_000_000
_CAUSE = (
    "the answer needs more digits than floating point has, as after explosive dynamics in a gap, "
    "a vast initial_cov (leave it out), a tiny entry of observation or observation_cov (write 0 if "
    "you mean it), or noise-free sensors that make the filter unstable"
)


def run(job: Job) -> Belief:
    """Do a job in floats."""
    gaps = np.isnan(job.y)
    if np.isinf(job.y).any():
        raise BadReading(*np.argwhere(np.isinf(job.y))[0].tolist())
    if (gaps != gaps[0]).any():
        raise GapsDiffer
    floor = CANCELLED * job.system.observation_cov.singular
    with np.errstate(all="ignore"):
        return _run(job, Arithmetic(_floats, floor, LAST_BITS), _FloatChecks(job))


def run_precisely(job: Job, loss: float) -> Belief:
    """Do a job in decimals, with digits to spare after such a loss."""
    (series, steps, m), (n, _) = job.y.shape, job.system.sizes
    if steps * (100 + (n + m) ** 2 * (n + m + series)) > _MOST_WORK:
        raise ValueError(f"{_CAUSE}; and y is too long to solve in more digits")
    digits = 3 * _SPARE_DIGITS + 2 * int(math.log10(min(loss, 1e308)))
    with decimal.localcontext(decimal.Context(prec=digits)):
        last = Decimal(1).scaleb(_SPARE_DIGITS - digits)
        floor = last * job.system.observation_cov.singular
        solve = partial(_run, arithmetic=Arithmetic(np.frompyfunc(Decimal, 1, 1), floor, last))
        end = solve(job, checks=_DecimalChecks())
        if job.start.counts.steps:
            _require_same(end, solve(_with_other_last_digits(job), checks=_DecimalChecks()))
    return end


def _floats(value: Any) -> Array:
    return np.array(value, dtype=float)[()]


def _run(job: Job, arithmetic: Arithmetic, checks: _FloatChecks | _DecimalChecks) -> Belief:
    state, outputs, records = Filter(job, arithmetic), job.outputs, []
    (n, m), convert = job.system.sizes, arithmetic.convert
    moves, looks = _steps(job.system[:3], convert), _steps(job.system[3:], convert)
    stay = convert(np.eye(n)), convert(np.zeros((0, n))), convert(np.zeros((1, n)))
    for t, readings in enumerate(job.y.transpose(1, 2, 0)):
        move, look = next(moves) if state.steps else stay, next(looks)
        forgotten = state.predict(*move)
        if len(outputs.predicted_mean):
            outputs.predicted_mean[t], outputs.predicted_cov[t] = state.moments()
        state.expect(*look)
        checks.before_step(state, move[0], look)
        innovations = np.full(readings.shape, np.nan)
        for j in np.flatnonzero(~np.isnan(readings[:, 0])).tolist():
            checks.before_reading(state, t, j)
            exact = not state.sources[:, j].any()
            gain, innovations[j] = state.read(j, convert(readings[j]))
            checks.after_reading(state, t, j, gain)
            if len(outputs.solved):
                outputs.solved[t, j] = exact and gain is not None
        state.fold(everything=job.finishes and t == job.y.shape[1] - 1)
        if len(outputs.filtered_mean):
            outputs.filtered_mean[t], outputs.filtered_cov[t] = state.moments()
            outputs.innovations[t] = innovations
        if len(outputs.smoothed_mean) or len(outputs.deviations):
            kept = np.vstack((state.sources, state.diffuse.directions))
            records.append(backward.Record(state.mean[m:], kept[:, m:], forgotten[:, m:]))
    end = state.belief()
    if not np.isfinite(end.mean).all() or not np.isfinite(end.sources**2).all():
        raise ValueError(OUT_OF_RANGE)
    checks.at_end()
    if len(outputs.smoothed_mean):
        backward.smooth(records, state, outputs)
    if job.rng is not None:
        backward.sample(records, state, outputs.deviations, job.rng)
    for kind in ("predicted", "filtered", "smoothed"):
        mean, cov = getattr(outputs, f"{kind}_mean"), getattr(outputs, f"{kind}_cov")
        if (np.isinf(cov.diagonal(axis1=1, axis2=2)) != np.isnan(mean[..., 0])).any():
            raise ValueError(OUT_OF_RANGE)
    return end


def _steps(parameters: Sequence[Parameter], convert: Any) -> Iterator[tuple[Array, ...]]:
    """The matrix, the root and the offset of each step in turn."""
    entries = (
        map(convert, given.stack) if given.varies else repeat(convert(given.stack[0]))
        for given in parameters
    )
    return zip(*entries, strict=False)


class _FloatChecks:
    """Measures the losses, by simpler and more cautious rules than the compiled filter's."""

    def __init__(self, job: Job) -> None:
        self.y, self.noise_free = job.y, job.system.observation_cov.singular
        self.sizes = np.fmax.reduce(abs(job.y), axis=1, initial=0).T
        self.largest_mean, self.loss = job.start.largest_mean, 0.0
        self.error, self.rng = np.zeros(sum(job.system.sizes)), np.random.default_rng(0)

    def before_step(self, state: Filter, transition: Array, look: tuple[Array, ...]) -> None:
        (sensors, root, offset), x = look, state.x
        self.largest_mean = np.maximum(self.largest_mean, abs(state.mean[x]))
        self.terms = abs(sensors) @ self.largest_mean + abs(offset.T)
        self.noise_sd, self.sd = (np.linalg.norm(a, axis=0) for a in (root, state.sources[:, x]))
        # Run a made-up rounding error through the filter, to see whether it grows.
        self.error[x] = transition @ self.error[x] + self.rng.normal(0, self.largest_mean[:, 0])
        self.error[: x.start] = sensors @ self.error[x]

    def before_reading(self, state: Filter, t: int, j: int) -> None:
        self._note(abs(state.mean[j]), self.sizes[j] + self.noise_sd[j], MEAN_LOSS)

    def after_reading(self, state: Filter, t: int, j: int, gain: Array | None) -> None:
        if gain is None:
            readings = self.y[:, t, j]
            wrong = abs(readings - state.mean[j]) > IMPOSSIBLE * (abs(readings) + self.terms[j])
            if wrong.any():
                raise BadReading(int(wrong.argmax()), t, j)
            return
        if abs(gain[j]) < SMALLEST_SD:
            raise ValueError(OUT_OF_RANGE)
        self._note(self.sd, np.linalg.norm(state.sources[:, state.x], axis=0), SPREAD_LOSS)
        if self.noise_free:
            self._note(abs(self.error[j]), abs(gain[j]) + self.terms[j, 0], MEAN_LOSS)
            self.error -= gain[: len(self.error)] * self.error[j] / gain[j]

    def at_end(self) -> None:
        if self.loss:
            raise DigitsLost(self.loss)

    def _note(self, terms: Array, left: Array, limit: float) -> None:
        loss = np.max(terms / left, initial=0, where=left > 0)
        self.loss = max(self.loss, loss if loss > limit else 0)


class _DecimalChecks:
    """Refuses a reading that may be redundant: the model's own digits are too few to tell."""

    def before_step(self, state: Filter, transition: Array, look: tuple[Array, ...]) -> None:
        sensors, root, _ = look
        self.terms = abs(state.sources[:, state.x]).sum(axis=0) @ abs(sensors.T)
        self.terms += abs(root).sum(axis=0)

    def before_reading(self, state: Filter, t: int, j: int) -> None:
        cancelled = abs(state.sources[:, j]).sum() <= Decimal(CANCELLED) * self.terms[j]
        self.doubtful = state.floor and cancelled and not state.diffuse.directions[:, j].any()

    def after_reading(self, state: Filter, t: int, j: int, gain: Array | None) -> None:
        if gain is None or self.doubtful:
            raise ValueError(f"{_CAUSE}; and sensor {j} may be determined exactly at step {t}")

    def at_end(self) -> None:
        """There are digits to spare."""


def _with_other_last_digits(job: Job) -> Job:
    rng, start = np.random.default_rng(0), job.start
    mean, sources = (a * rng.normal(1, 2.0**-50, a.shape) for a in (start.mean, start.sources))
    return job._replace(start=start._replace(mean=mean, sources=sources), outputs=Outputs())


def _require_same(end: Belief, other: Belief) -> None:
    """Refuse to go on from a stored belief if its last digits decide the outcome."""
    sd, other_sd = (np.linalg.norm(b.sources[: b.counts.sources], axis=0) for b in (end, other))
    change = abs(end.mean - other.mean)[:, 0] + abs(sd - other_sd)
    if (change > 1e-8 * sd + 1e-12 * abs(end.mean[:, 0])).any():
        raise ValueError(f"{_CAUSE}; a stream has not kept them, so use filter instead")
