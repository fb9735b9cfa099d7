"""Maximum likelihood for Student's t by EM, in any dimension.

An iteration takes an EM step in the location and the scatter, dividing by the sum of the weights
rather than by N (Kent, Tyler and Vardi, 1994). It then climbs the likelihood itself in the degrees
of freedom and the overall scale (ECME; Liu and Rubin, 1994), along which plain EM crawls.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._core.blocks import block_mean, block_slices, blocks, centred_columns
from ..._core.distribution import Convergence
from ..._core.special import digamma_difference, student_log_peak, trigamma_excess
from ..._core.validation import FloatArray
from ...gaussian._definite import Definite
from ...gaussian._factor import Factor, try_factorize
from .stopping import StoppingRule

_FIRST_DOF = 4.0
# Past this, a fit to light-tailed data is on its way to the Gaussian limit.
_NEARLY_GAUSSIAN_DOF = 200.0
# A scale this far below the data's median deviation is below their rounding.
_COLLAPSED = 2.0**-52
_HALVINGS = 8
# The square of a scale beyond this, or below its inverse, is not a float.
_WIDEST = 1e154


class StudentFit(NamedTuple):
    loc: FloatArray
    precision: Definite
    dof: float
    convergence: Convergence


class _State(NamedTuple):
    """Parameters for the standardised data, and how well they fit."""

    loc: FloatArray
    scatter: Factor
    dof: float
    mean_log_kernel: float
    mean_log_density: float


def fit_student(points: FloatArray, dof: float | None, rule: StoppingRule) -> StudentFit:
    """Fit finite points ``(N, D)``; ``dof=None`` estimates the degrees of freedom too."""
    centre = np.median(points, axis=0)
    try:
        with np.errstate(over="raise", invalid="raise"):
            columns = centred_columns(points, centre)
            unit = _typical_deviations(columns)
            columns /= unit[:, None]
            state, history, converged = _maximize(columns, dof, rule)
    except FloatingPointError:
        raise ValueError("data must span a range whose square does not overflow") from None
    if state is None:
        raise ValueError(
            "data must not have so large a share of points that (nearly) coincide or lie on one "
            "line or plane: the scale collapses onto them and the likelihood has no maximum"
            + ("; a fixed, larger dof may have one" if len(history) > 1 else "")
        )
    scatter = Factor(unit[:, None] * state.scatter.array, state.scatter.pivots)
    report = Convergence(converged, np.array(history) - len(points) * np.log(unit).sum())
    spreads = scatter.triangle.diagonal()
    if spreads.min() < 1 / _WIDEST or spreads.max() > _WIDEST:
        raise ValueError("data must be rescaled: the fitted precision is out of range")
    return StudentFit(centre + unit * state.loc, Definite(scatter).inverse(), state.dof, report)


def _typical_deviations(columns: FloatArray) -> FloatArray:
    """A robust unit for each variable: the median of its non-zero deviations."""
    moved = (row[row != 0] for row in columns)
    sizes = (np.abs(row, out=row) for row in moved)
    return np.array([np.median(row, overwrite_input=True) if row.size else 1.0 for row in sizes])


def _maximize(
    columns: FloatArray, dof: float | None, rule: StoppingRule
) -> tuple[_State | None, list[float], bool]:
    """The last state (``None`` after a collapse), the log likelihoods, and if they converged."""
    dim, size = columns.shape
    distances = np.zeros(size)  # Squared, under the latest state. Each step overwrites them.
    gaussian = _m_step(columns, distances, math.inf) if dof in (None, math.inf) else None
    if dof == math.inf:
        return gaussian, [size * gaussian.mean_log_density] if gaussian else [], True
    # The Gaussian limit is a local maximum if the data's kurtosis is at most its own.
    if gaussian and distances @ distances > size * dim * (dim + 2):
        gaussian = None
    np.einsum("in,in->n", columns, columns, out=distances)
    state = _evaluate(np.zeros(dim), Factor(np.eye(dim)), dof or _FIRST_DOF, distances)
    history = [size * state.mean_log_density]
    while not rule.finished(history, size):
        stepped = _m_step(columns, distances, state.dof)
        if stepped is None:
            # After a collapse, the Gaussian limit is the only maximum that may remain.
            return gaussian, [size * gaussian.mean_log_density] if gaussian else history, True
        state = _climb_tails(stepped, distances) if dof is None else stepped
        history.append(size * state.mean_log_density)
        if gaussian and state.dof > _NEARLY_GAUSSIAN_DOF * dim:
            break
    if gaussian and gaussian.mean_log_density >= state.mean_log_density:
        return gaussian, [*history[:-1], size * gaussian.mean_log_density], True
    return state, history, rule.converged(history, size)


def _m_step(columns: FloatArray, distances: FloatArray, dof: float) -> _State | None:
    """The next location and scatter, or ``None`` on a collapse. It updates ``distances``."""
    dim, size = columns.shape
    weights = distances
    if dof == math.inf:
        weights.fill(1.0)
    else:
        weights += dof
        np.divide(dof + dim, weights, out=weights)
    weights /= weights.sum()
    loc, squares = columns @ weights, np.zeros((dim, dim))
    for block in block_slices(size, dim):
        centred = columns[:, block] - loc[:, None]
        squares += (centred * weights[block]) @ centred.T
    scatter = try_factorize(squares)
    if scatter is None or scatter.singular or scatter.triangle.diagonal().min() < _COLLAPSED:
        return None
    for block in block_slices(size, dim):
        white = np.dot(scatter.whitener, columns[:, block] - loc[:, None])
        np.einsum("in,in->n", white, white, out=distances[block])
    return _evaluate(loc, scatter, dof, distances)


def _evaluate(
    loc: FloatArray, scatter: Factor, dof: float, distances: FloatArray, stretch: float = 1.0
) -> _State:
    """The state whose squared distances are ``distances / stretch``."""
    dim = len(loc)
    if dof == math.inf:
        kernel, decay = 0.0, 0.5 * float(distances.mean()) / stretch
    else:
        kernel = block_mean(lambda block: np.log1p(block / (stretch * dof)), distances)
        decay = 0.5 * (dof + dim) * kernel
    log_density = student_log_peak(dof, dim) - 0.5 * scatter.log_det - decay
    return _State(loc, scatter, dof, kernel, log_density)


def _climb_tails(state: _State, distances: FloatArray) -> _State:
    """One Newton step in the logarithms of the scale and the dof, halved until it gains."""
    scale_step, dof_step = _newton_step(state, distances)
    for _ in range(_HALVINGS):
        stretch = math.exp(scale_step)
        scatter = Factor(math.sqrt(stretch) * state.scatter.array, state.scatter.pivots)
        trial = _evaluate(state.loc, scatter, math.exp(dof_step) * state.dof, distances, stretch)
        if trial.mean_log_density >= state.mean_log_density:
            distances /= stretch
            return trial
        scale_step, dof_step = scale_step / 2, dof_step / 2
    return state


def _newton_step(state: _State, distances: FloatArray) -> tuple[float, float]:
    half_dof, half_dim = state.dof / 2, len(state.loc) / 2
    power = half_dof + half_dim
    share = squared_share = 0.0
    for block in blocks(distances):
        shares = block / (state.dof + block)
        share += float(shares.sum()) / len(distances)
        squared_share += float(shares @ shares) / len(distances)
    tail = half_dof * (digamma_difference(half_dof, half_dim) - state.mean_log_kernel)
    trigammas = trigamma_excess(power) * half_dof / power - trigamma_excess(half_dof)
    # The derivatives of the mean log density in s, the log scale, and t, the log dof.
    d_s = power * share - half_dim
    d_t = tail + d_s
    d_ss = -power * (share - squared_share)
    d_st = half_dof * share + d_ss
    d_tt = tail + half_dof * (trigammas - half_dim / power + share) + d_st
    if d_ss >= 0:
        return 0.0, 0.0
    slope, curvature = d_t - d_st * d_s / d_ss, d_tt - d_st**2 / d_ss
    dof_step = -slope / curvature if abs(slope) < -curvature else math.copysign(1.0, slope)
    return min(max(-(d_s + d_st * dof_step) / d_ss, -4.0), 4.0), dof_step
