"""The E and M steps of a Gaussian mixture (PRML 9.23 to 9.27), for the EM driver.

Nothing is added to a covariance. A component that collapses raises ``CollapseError``.
"""

import math
import operator
from typing import NamedTuple

import numpy as np

from ..._core.blocks import block_slices, centred_columns
from ..._core.distribution import Convergence
from ..._core.validation import FloatArray, IndexArray
from ..._fitting.em import CollapseError, Run
from ...gaussian._factor import Factor, try_factorize
from .._numerics.components import Components, exponentiate

# A covariance is flat to rounding if a variable keeps no more of its variance given the others.
_FLAT = 2.0**-43
# How many variances a mean may move before moments about its old place lose too many digits.
_LONG_MOVE = 100.0
_LAST_DIGIT = 2.0**-52
_ROOT_TWO = math.sqrt(2)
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


class Expected(NamedTuple):
    """Parameters, and what one pass over the points finds: their fit, and their successors."""

    parameters: Parameters
    factors: list[Factor]
    log_likelihood: float
    updated: Parameters


class ComponentCollapseError(CollapseError):
    """A component has lost its points, or its spread in some direction."""

    def __init__(self, component: int, last: Expected | None = None) -> None:
        self.component, self.last = component, last

    def members(self, points: FloatArray) -> IndexArray:
        """The points for which the component was the most responsible, just before it collapsed."""
        if self.last is None:
            return np.arange(0)
        weights, means, _ = self.last.parameters
        components = Components(weights, means, self.last.factors)
        owners = [terms.argmax(axis=0) for _, terms in components.log_joints(points)]
        return np.flatnonzero(np.concatenate(owners) == self.component)


class MixtureEM:
    """The fit of a mixture to points ``(N, D)``."""

    def __init__(self, points: FloatArray) -> None:
        self.points, self.size = points, len(points)

    def expect(self, parameters: Parameters, last: Expected | None = None) -> Expected:
        weights, means, covs = parameters
        # Below these, a standard deviation is lost in the last digit of its mean.
        floors, factors = (_LAST_DIGIT * np.abs(means)).tolist(), []
        for component, weight in enumerate(weights.tolist()):
            factor = try_factorize(covs[component]) if weight > 0 else None
            if factor is None or _is_flat(factor, floors[component]):
                raise ComponentCollapseError(component, last)
            factors.append(factor)
        components = Components(weights, means, factors)
        log_likelihood, updated = _sweep(self.points, components, None)
        if not math.isfinite(log_likelihood):
            raise ComponentCollapseError(int(weights.argmin()), last)
        moves = (updated.means - means) ** 2
        if (moves > _LONG_MOVE * updated.covs.diagonal(axis1=1, axis2=2)).any():
            _, updated = _sweep(self.points, components, updated.means)
        return Expected(parameters, factors, log_likelihood, updated)

    def step(self, iterate: Expected) -> Expected:
        return self.expect(iterate.updated, iterate)

    def chart(self, origin: Expected) -> _Chart:
        return _Chart(self, origin)

    def finish(self, run: Run[Expected]) -> str | None:
        failure = run.converge(nudge=len(run.iterate.factors) > 1)
        weights = run.iterate.parameters.weights
        if weights.min() * self.size < self.points.shape[1] + 0.5:
            # D points or fewer cannot hold a covariance open.
            raise ComponentCollapseError(int(weights.argmin()), run.iterate)
        return failure


class _Chart:
    """Changes of the parameters in the Fisher metric of the complete data, a row a component."""

    def __init__(self, problem: MixtureEM, origin: Expected) -> None:
        self.problem, self.origin = problem, origin.parameters
        self.roots = np.array([factor.array for factor in origin.factors])
        self.whiteners = np.array([factor.whitener for factor in origin.factors])
        self.scales = np.sqrt(self.origin.weights)[:, None]

    def coordinates(self, iterate: Expected) -> FloatArray:
        weights, means, covs = (a - b for a, b in zip(iterate.parameters, self.origin, strict=True))
        shifts = (self.whiteners @ means[:, :, None])[:, :, 0]
        stretches = (self.whiteners @ covs @ self.whiteners.mT).reshape(len(covs), -1) / _ROOT_TWO
        rows = np.column_stack([weights / self.origin.weights, shifts, stretches])
        return np.ravel(rows * self.scales)

    def iterate_at(self, coordinates: FloatArray) -> Expected:
        (count, dim), (weights, means, covs) = self.origin.means.shape, self.origin
        rows = coordinates.reshape(count, -1) / self.scales
        weights = weights * (1 + rows[:, 0])
        means = means + (self.roots @ rows[:, 1 : dim + 1, None])[:, :, 0]
        change = self.roots @ rows[:, dim + 1 :].reshape(covs.shape) @ self.roots.mT
        covs = covs + (change + change.mT) / _ROOT_TWO
        return self.problem.expect(Parameters(weights / weights.sum(), means, covs))


def _is_flat(factor: Factor, floors: list[float]) -> bool:
    """Whether the spread of some variable, given the others, is no more than rounding."""
    if factor.singular:
        return True
    spreads = factor.triangle.diagonal()
    if factor.pivots is None:  # Then each variable keeps much of its own spread.
        return any(map(operator.lt, spreads.tolist(), floors, strict=False))
    variances = (factor.triangle**2).sum(axis=1)
    return bool(
        np.any((spreads**2 < _FLAT * variances) | (spreads < np.take(floors, factor.pivots)))
    )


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
