"""Maximum likelihood for Student's t by EM, in any dimension.

An iteration takes an EM step in the location and the scatter, dividing by the sum of the weights
rather than by N (Kent, Tyler and Vardi, 1994). It then climbs the likelihood itself in the degrees
of freedom and the overall scale (ECME; Liu and Rubin, 1994), along which plain EM crawls.
"""

import contextlib
import math
from typing import NamedTuple

import numpy as np

from ..._core import validation as validate
from ..._core.blocks import block_mean, block_slices, blocks, centred_columns
from ..._core.distribution import Convergence
from ..._core.special import digamma_difference, student_log_peak, trigamma_excess
from ..._core.validation import FloatArray
from ..._fitting.em import CollapseError, Run, run_em
from ..._fitting.stopping import StoppingRule
from ...gaussian._definite import Definite
from ...gaussian._factor import Factor, try_factorize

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
    failure: str | None


class _State(NamedTuple):
    """Parameters for the standardised data, and how well they fit."""

    loc: FloatArray
    scatter: Factor
    dof: float
    mean_log_kernel: float
    log_likelihood: float


def fit_student(points: FloatArray, dof: float | None, rule: StoppingRule) -> StudentFit:
    """Fit finite points ``(N, D)``; ``dof=None`` estimates the degrees of freedom too."""
    dof = None if dof is None else validate.positive_or_infinite("dof", dof)
    centre = np.median(points, axis=0)
    try:
        with np.errstate(over="raise", invalid="raise"):
            columns = centred_columns(points, centre)
            unit = _typical_deviations(columns)
            columns /= unit[:, None]
            state, history, failure = _maximize(columns, dof, rule)
    except FloatingPointError:
        raise ValueError("data must span a range whose square does not overflow") from None
    scatter = Factor(unit[:, None] * state.scatter.array, state.scatter.pivots)
    converged = not failure and (rule.tol > 0 or state.dof == math.inf)
    report = Convergence(converged, np.array(history) - len(points) * np.log(unit).sum())
    spreads = scatter.triangle.diagonal()
    if spreads.min() < 1 / _WIDEST or spreads.max() > _WIDEST:
        raise ValueError("data must be rescaled: the fitted precision is out of range")
    precision = Definite(scatter).inverse()
    return StudentFit(centre + unit * state.loc, precision, state.dof, report, failure)


def _typical_deviations(columns: FloatArray) -> FloatArray:
    """A robust unit for each variable: the median of its non-zero deviations."""
    moved = (row[row != 0] for row in columns)
    sizes = (np.abs(row, out=row) for row in moved)
    return np.array([np.median(row, overwrite_input=True) if row.size else 1.0 for row in sizes])


def _maximize(
    columns: FloatArray, dof: float | None, rule: StoppingRule
) -> tuple[_State, list[float], str | None]:
    """The last state, the log likelihoods, and any reason why that is not a maximum."""
    problem, run = _StudentEM(columns, dof), None
    gaussian = problem.gaussian
    if dof != math.inf:
        run, _ = run_em("Student's t", problem, [problem.start], rule, accelerate=rule.tol > 0)
    if run and not (gaussian and gaussian.log_likelihood >= run.history[-1]):
        return run.iterate, run.history, run.failure
    if gaussian:  # After a collapse, the Gaussian limit is the only maximum that may remain.
        return gaussian, [*(run.history[:-1] if run else ()), gaussian.log_likelihood], None
    raise ValueError(
        "data must not have so large a share of points that (nearly) coincide or lie on one "
        "line or plane: the scale collapses onto them and the likelihood has no maximum"
        + ("; a fixed, larger dof may have one" if problem.has_stepped else "")
    )


class _StudentEM:
    """The fit to standardised columns ``(D, N)``. A ``dof`` of ``None`` is fitted too.

    To save memory, the squared distances of the points are kept for one state only.
    """

    def __init__(self, columns: FloatArray, dof: float | None) -> None:
        self.columns, self.dof, (self.dim, self.size) = columns, dof, columns.shape
        self.distances, self.has_stepped = np.zeros(self.size), False
        self.measured: _State | None = None
        self.gaussian: _State | None = None  # The Gaussian limit, if it is a local maximum.
        if dof in (None, math.inf):
            with contextlib.suppress(CollapseError):
                limit = self._m_step(math.inf)
                # It is one if the data's kurtosis is at most its own.
                if dof or self.distances @ self.distances <= self.size * self.dim * (self.dim + 2):
                    self.gaussian = limit

    def start(self) -> _State:
        np.einsum("in,in->n", self.columns, self.columns, out=self.distances)
        unit = Factor(np.eye(self.dim))
        self.measured = _evaluate(np.zeros(self.dim), unit, self.dof or _FIRST_DOF, self.distances)
        if not math.isfinite(self.measured.log_likelihood):
            raise FloatingPointError
        return self.measured

    def step(self, iterate: _State) -> _State:
        limit = self.gaussian if iterate.dof > _NEARLY_GAUSSIAN_DOF * self.dim else None
        if limit and limit.log_likelihood >= iterate.log_likelihood:
            return iterate
        if iterate is not self.measured:
            self.measure(iterate.loc, iterate.scatter, iterate.dof)
        stepped = self._m_step(iterate.dof)
        self.measured = stepped if self.dof else _climb_tails(stepped, self.distances)
        self.has_stepped = True
        return self.measured

    def chart(self, origin: _State) -> _Chart:
        return _Chart(self, origin)

    def finish(self, run: Run[_State]) -> str | None:
        failure = run.converge(nudge=False)
        # From one degree of freedom up, there is no saddle (Kent and Tyler, 1991).
        return failure or run.converge(nudge=run.iterate.dof < 1)

    def measure(self, loc: FloatArray, scatter: Factor | None, dof: float) -> _State:
        if scatter is None or scatter.singular or scatter.triangle.diagonal().min() < _COLLAPSED:
            raise CollapseError
        for block in block_slices(self.size, self.dim):
            white = np.dot(scatter.whitener, self.columns[:, block] - loc[:, None])
            np.einsum("in,in->n", white, white, out=self.distances[block])
        self.measured = _evaluate(loc, scatter, dof, self.distances)
        return self.measured

    def _m_step(self, dof: float) -> _State:
        """The next location and scatter, from weights that overwrite the distances."""
        weights, self.measured = self.distances, None
        if dof == math.inf:
            weights.fill(1.0)
        else:
            weights += dof
            np.divide(dof + self.dim, weights, out=weights)
        weights /= weights.sum()
        loc, squares = self.columns @ weights, np.zeros((self.dim, self.dim))
        for block in block_slices(self.size, self.dim):
            centred = self.columns[:, block] - loc[:, None]
            squares += (centred * weights[block]) @ centred.T
        return self.measure(loc, try_factorize(squares), dof)


class _Chart(NamedTuple):
    """Whitened changes of the location and scatter. The next step climbs in the dof by itself."""

    problem: _StudentEM
    origin: _State

    def coordinates(self, iterate: _State) -> FloatArray:
        whitener = self.origin.scatter.whitener
        root = whitener @ iterate.scatter.array
        stretch = root @ root.T - np.eye(len(root))
        return np.append(whitener @ (iterate.loc - self.origin.loc), stretch / 2)

    def iterate_at(self, coordinates: FloatArray) -> _State:
        root, dim = self.origin.scatter.array, self.problem.dim
        stretch = coordinates[dim:].reshape(dim, dim)
        scatter = try_factorize(root @ (np.eye(dim) + stretch + stretch.T) @ root.T)
        loc = self.origin.loc + root @ coordinates[:dim]
        return self.problem.measure(loc, scatter, self.origin.dof)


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
    return _State(loc, scatter, dof, kernel, len(distances) * log_density)


def _climb_tails(state: _State, distances: FloatArray) -> _State:
    """One Newton step in the logarithms of the scale and the dof, halved until it gains."""
    scale_step, dof_step = _newton_step(state, distances)
    for _ in range(_HALVINGS):
        stretch = math.exp(scale_step)
        scatter = Factor(math.sqrt(stretch) * state.scatter.array, state.scatter.pivots)
        trial = _evaluate(state.loc, scatter, math.exp(dof_step) * state.dof, distances, stretch)
        if trial.log_likelihood >= state.log_likelihood:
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
