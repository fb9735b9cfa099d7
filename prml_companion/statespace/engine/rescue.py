"""Solving a problem again in more digits, once the compiled filter reports that it lost some."""

import numpy as np

from ..._core.validation import FloatArray
from ..system import Belief, System
from . import precise as _precise
from .estimates import Outputs


class DigitsLost(Exception):
    """A problem needs more digits than floating point has. The argument is their number."""


def estimate(
    lost: DigitsLost, system: System, start: Belief, y: FloatArray, outputs: Outputs
) -> Belief:
    """Fill the outputs that are wanted for a group ``y (series, T, m)``."""
    with _precise.arithmetic(*lost.args):
        end = _solve(system, start, y, outputs)
        if not start.is_prior:
            _require_enough_digits(system, start, y, end)
    return end


def sample(
    lost: DigitsLost,
    system: System,
    start: Belief,
    y: FloatArray,
    paths: FloatArray,
    rng: np.random.Generator,
) -> None:
    """Fill ``paths (T, n, draws)`` with deviations from the smoothed mean."""
    with _precise.arithmetic(*lost.args):
        _precise.sample(list(_precise.forward(system, start, y)), paths, rng)


def _solve(system: System, start: Belief, y: FloatArray, outputs: Outputs) -> Belief:
    n, total, steps = start.sources.shape[2], np.zeros(len(y)), []
    for t, step in enumerate(_precise.forward(system, start, y)):
        total += step.log_likelihood
        if len(outputs.predicted_mean):
            outputs.predicted_mean[t] = step.prior_mean[:n]
            outputs.predicted_cov[t] = _precise.covariance(step.prior_finite, step.prior_diffuse, n)
        if len(outputs.filtered_mean):
            outputs.filtered_mean[t], outputs.innovations[t] = step.mean[:n], step.innovations
            outputs.filtered_cov[t] = _precise.covariance(step.finite, step.diffuse, n)
        if len(outputs.smoothed_mean):
            steps.append(step)
    if steps:
        _precise.backward(steps, outputs.smoothed_mean, outputs.smoothed_cov, outputs.lag_one_cov)
    return _precise.final_belief(start, step, total)


def _require_enough_digits(system: System, start: Belief, y: FloatArray, end: Belief) -> None:
    """Refuse to go on from a stored belief if its last digits decide the outcome."""
    rng, n = np.random.default_rng(0), start.sources.shape[2]
    sources, means = (
        array * rng.normal(1, 2.0**-50, array.shape) for array in (start.sources, start.means)
    )
    other = _solve(system, start._replace(sources=sources, means=means), y, Outputs())
    (mean, sd), (other_mean, other_sd) = (
        (belief.means[0, :n, 0], np.linalg.norm(belief.sources[0, : belief.finite], axis=0))
        for belief in (end, other)
    )
    if (abs(mean - other_mean) + abs(sd - other_sd) > 1e-8 * sd + 1e-12 * abs(mean)).any():
        raise ValueError(f"{_precise.CAUSE}; a stream has not kept them, so use filter instead")
