"""Maximum likelihood for a Gaussian mixture by EM, from several starts.

Nothing is added to a covariance. A start on which a component collapses is dropped and counted.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._core.blocks import block_slices, centred_columns
from ..._core.distribution import Convergence
from ..._core.validation import FloatArray
from ...gaussian._factor import Factor, try_factorize
from .._numerics.components import Components, exponentiate
from .stopping import StoppingRule

# Starts are ranked once they gain less than this a point; only the best is run to the end.
_RANKING_TOL = 1e-4
# EM that is still going after this many iterations is crawling, and is extrapolated.
_PLAIN_ITERATIONS = 50
# A covariance is flat to rounding if a variable keeps no more of its variance given the others.
_FLAT = 2.0**-43
# How many variances a mean may move before moments about its old place lose too many digits.
_LONG_MOVE = 100.0
_MANY_DIMENSIONS = 24
# A weight this far below a component's largest changes its moments by far less than rounding.
_NO_SAY = 2.0**-100


class MixtureConvergence(Convergence):
    """How the fit of a mixture ended. The log likelihoods are those of the best start.

    Attributes:
        starts: The number of starts tried.
        collapsed: How many of them were dropped because a component collapsed.
    """

    starts: int
    collapsed: int
    _reports = ("starts", "collapsed")

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, starts={self.starts}, collapsed={self.collapsed})"


class Parameters(NamedTuple):
    weights: FloatArray
    means: FloatArray
    covs: FloatArray


class _CollapseError(ArithmeticError):
    """A component has lost its points, or its spread in some direction."""


class _Run:
    """EM from one start. ``history[-1]`` is the log likelihood of ``current``."""

    def __init__(self, points: FloatArray, start: Parameters) -> None:
        self._points, self._size = points, len(points)
        self._longest_leap = 4.0
        self.current = start
        log_likelihood, self._next = _em_step(points, start)
        self.history = [log_likelihood]

    def advance(self, rule: StoppingRule) -> None:
        while not rule.finished(self.history, self._size):
            previous, self.current = self.current, self._next
            log_likelihood, self._next = _em_step(self._points, self.current)
            self.history.append(log_likelihood)
            if len(self.history) > _PLAIN_ITERATIONS and len(self.history) % 3 == 0:
                self._leap(previous)
        if self.current.weights.min() * self._size < self._points.shape[1] + 0.5:
            raise _CollapseError  # D points or fewer cannot hold a covariance open.

    def _leap(self, previous: Parameters) -> None:
        """Extrapolate the last two steps, if that gains (SQUAREM; Varadhan and Roland, 2008)."""
        step = [b - a for a, b in zip(previous, self.current, strict=True)]
        bend = [c - b - s for b, c, s in zip(self.current, self._next, step, strict=True)]
        step_size, bend_size = _lengths(self.current, step, bend)
        length = min(step_size / bend_size, self._longest_leap) if bend_size else 1.0
        landing = Parameters(
            *(
                a + 2 * length * s + length**2 * b
                for a, s, b in zip(previous, step, bend, strict=True)
            )
        )
        try:
            landing = _em_step(self._points, landing)[1]
            gained = _em_step(self._points, landing)[0] > self.history[-1]
        except _CollapseError:
            gained = False
        if gained:
            self._next = landing
        self._longest_leap = max(length * 4 if gained else length / 4, 2.0)


def fit_mixture(
    points: FloatArray, starts: list[Parameters | None], rule: StoppingRule
) -> tuple[Parameters, MixtureConvergence]:
    """The best maximum reached from the starts, of which ``None`` is one that already failed."""
    ranking = StoppingRule(max(rule.tol, _RANKING_TOL), rule.max_iter)
    runs = []
    with np.errstate(all="ignore"):  # Whatever is not finite shows up as a collapse.
        for start in filter(None, starts):
            try:
                run = _Run(points, start)
                run.advance(ranking if len(starts) > 1 else rule)
            except _CollapseError:
                continue
            runs.append(run)
        runs.sort(key=lambda run: run.history[-1])
        while runs:
            best = runs[-1]
            try:
                best.advance(rule)
            except _CollapseError:
                runs.pop()
                continue
            report = MixtureConvergence(rule.converged(best.history, len(points)), best.history)
            report._set(starts=len(starts), collapsed=len(starts) - len(runs))
            return best.current, report
    raise ValueError(
        f"data must support every component, but in each of {len(starts)} start(s) one collapsed "
        "onto too few points, or onto points that coincide or lie on a line or plane, where the "
        "likelihood has no maximum; use fewer components or more starts, or remove outliers"
    )


def _factors(parameters: Parameters) -> list[Factor]:
    factors = []
    for weight, cov in zip(parameters.weights.tolist(), parameters.covs, strict=True):
        factor = try_factorize(cov) if weight > 0 else None
        if factor is None or factor.singular:
            raise _CollapseError
        if factor.pivots is not None:
            kept = factor.triangle.diagonal() ** 2 / cov.diagonal()[factor.pivots]
            if kept.min() < _FLAT:
                raise _CollapseError
        factors.append(factor)
    return factors


def _em_step(points: FloatArray, parameters: Parameters) -> tuple[float, Parameters]:
    """The log likelihood of the parameters, and the next ones."""
    components = Components(parameters.weights, parameters.means, _factors(parameters))
    log_likelihood, updated = _sweep(points, components, None)
    if not math.isfinite(log_likelihood):
        raise _CollapseError
    moves = (updated.means - parameters.means) ** 2
    if (moves > _LONG_MOVE * updated.covs.diagonal(axis1=1, axis2=2)).any():
        return _sweep(points, components, updated.means)
    return log_likelihood, updated


def _sweep(
    points: FloatArray, components: Components, centres: FloatArray | None
) -> tuple[float, Parameters]:
    """The E and M steps in one pass, with moments about ``centres`` or else the old means."""
    count, dim = components.means.shape
    sizes, sums = np.zeros(count), np.zeros((count, dim, 1))
    squares = np.zeros((count, dim, dim))
    log_likelihood = 0.0
    for block in block_slices(len(points), count * dim):
        deviations = centred_columns(points[block], components.means)
        responsibilities = components.log_joint(deviations)
        totals, log_densities = exponentiate(responsibilities)
        responsibilities /= totals
        if centres is not None:
            deviations = centred_columns(points[block], centres)
        log_likelihood += float(log_densities.sum())
        sizes += responsibilities.sum(axis=1)
        sums += deviations @ responsibilities[:, :, None]
        squares += _weighted_squares(deviations, responsibilities)
    shifts = sums / sizes[:, None, None]
    covs = (squares + squares.mT) / (2 * sizes[:, None, None]) - shifts * shifts.mT
    means = (components.means if centres is None else centres) + shifts[:, :, 0]
    return log_likelihood, Parameters(sizes / sizes.sum(), means, covs)


def _weighted_squares(deviations: FloatArray, weights: FloatArray) -> FloatArray:
    """Each component's weighted sum of outer products. It overwrites ``deviations``."""
    roots = np.sqrt(weights)
    if deviations.shape[1] < _MANY_DIMENSIONS:
        deviations *= roots[:, None]
        return deviations @ deviations.mT
    # In many dimensions a point has a say in few components, and skipping it elsewhere pays.
    counted = weights > _NO_SAY * weights.max(axis=1, keepdims=True)
    squares = []
    for rows, scales, kept in zip(deviations.mT, roots, counted, strict=True):
        if np.count_nonzero(kept) < 0.8 * len(kept):
            rows, scales = rows.compress(kept, axis=0), scales[kept]
        rows *= scales[:, None]
        squares.append(np.dot(rows.T, rows))
    return np.array(squares)


def _lengths(at: Parameters, *changes: list[FloatArray]) -> list[float]:
    """The sizes of changes of the parameters in the Fisher metric, which has no units."""
    whiteners = np.array([factor.whitener for factor in _factors(at)])
    lengths = []
    for weights, means, covs in changes:
        shifts = np.square(whiteners @ means[:, :, None]).sum(axis=(1, 2))
        stretches = np.square(whiteners @ covs @ whiteners.mT).sum(axis=(1, 2))
        lengths.append(
            math.sqrt(at.weights @ ((weights / at.weights) ** 2 + shifts + stretches / 2))
        )
    return lengths
