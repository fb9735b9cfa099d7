"""A state-space model as the EM driver sees it, and the coordinates of its parameters."""

from typing import NamedTuple

import numpy as np

from ..._core.validation import FloatArray
from ..._fitting.conditioning import generic_start
from ..._fitting.em import CollapseError, Run
from ..._fitting.handover import finish_by_newton
from ..._fitting.surface import Surface
from ...gaussian._factor import Factor, Root, try_factorize
from ..model import StateSpaceModel
from ..results import SmootherResult
from .expectations import Residuals, summed
from .likelihood import Likelihood, total
from .maximization import Equation, finite_factor, state_spread, with_finite_part


class Smoothed(NamedTuple):
    """A model and its E step."""

    model: StateSpaceModel
    results: list[SmootherResult]  # One for each window of the data, or none.
    log_likelihood: float


class StateSpaceEM:
    """The fit of some of the model's equations."""

    def __init__(self, likelihood: Likelihood, equations: list[Equation]) -> None:
        self.likelihood, self.equations, self.size = likelihood, equations, likelihood.size
        self.fits_matrix = any(equation.fits_matrix for equation in equations)

    def start(self, model: StateSpaceModel, plain: bool) -> Smoothed:
        """The first iterate. One without finite moments leaves the fit to Newton's method."""
        if self.fits_matrix:
            chart = self.chart(Smoothed(model, [], np.nan))
            if (point := generic_start(chart.surface, np.zeros(chart.size))).any():
                model = chart.model_at(point)
        try:
            return self.smooth(model)
        except ValueError:  # A state that shrinks overflows when smoothed back through a long gap.
            if plain:
                raise
            return Smoothed(model, [], self.likelihood(model))

    def smooth(self, model: StateSpaceModel) -> Smoothed:
        results = [window.smooth(model) for window in self.likelihood.windows]
        value = sum(total(result.log_likelihood) for result in results)
        return Smoothed(model, results, value - self.likelihood.start_term(model))

    def step(self, iterate: Smoothed) -> Smoothed:
        if not iterate.results:
            return iterate
        windows = self.likelihood.identifying if self.fits_matrix else []
        values: dict[str, FloatArray] = {}
        try:
            identifying = [window.smooth(iterate.model) for window in windows]
            for equation in self.equations:
                values |= equation.maximize(iterate.results, identifying)
            return self.smooth(iterate.model.replace(**values))
        except ValueError, ArithmeticError:
            return iterate  # The moments are not finite, or have no digits left.

    def chart(self, origin: Smoothed) -> _Chart:
        return _Chart(self, origin)

    def finish(self, run: Run[Smoothed]) -> str | None:
        return finish_by_newton(run, self.chart)


class _Chart:
    """The coordinates of all the fitted equations, as one vector."""

    def __init__(self, problem: StateSpaceEM, origin: Smoothed) -> None:
        self.problem, self.origin = problem, origin.model
        self.blocks = [_Block(equation, origin) for equation in problem.equations]
        self.size = sum(block.size for block in self.blocks)
        self.surface = Surface(problem.likelihood, self.model_at)

    def coordinates(self, iterate: Smoothed) -> FloatArray:
        return np.concatenate([block.coordinates(iterate.model) for block in self.blocks])

    def model_at(self, point: FloatArray) -> StateSpaceModel:
        values: dict[str, FloatArray] = {}
        for block in self.blocks:
            values |= block.values_at(point[: block.size])
            point = point[block.size :]
        return self.origin.replace(**values)

    def iterate_at(self, coordinates: FloatArray) -> Smoothed:
        try:
            iterate = self.problem.smooth(self.model_at(coordinates))
        except ValueError, ArithmeticError:
            raise CollapseError from None
        if any(block.has_lost_rank(iterate.model) for block in self.blocks):
            raise CollapseError  # EM could never bring that direction of the noise back.
        return iterate

    def final_iterate(self, coordinates: FloatArray, log_likelihood: float) -> Smoothed:
        return Smoothed(self.model_at(coordinates), [], log_likelihood)


class _Block:
    """The coordinates of one equation.

    The noise's root L moves to L (I + Z), for a lower triangular Z. The matrix and offset move by
    L Z W, for any Z, where W whitens the state and the constant 1 that they multiply. So no entry
    has a unit, every covariance is valid, and a direction without noise stays as it is.
    """

    def __init__(self, equation: Equation, origin: Smoothed) -> None:
        self.equation, self.origin = equation, origin.model
        self.cov = getattr(self.origin, equation.cov)
        noise = finite_factor(self.cov if self.cov.ndim == 2 else self.cov[0])
        self.root, self.whitener, self.rank = noise.array, noise.whitener, noise.rank
        residuals = equation.residuals(origin.results) if origin.results else None
        if residuals and not equation.diagonal and self.rank > 1:
            # The axes that the data resolve best come first, so one that is vanishing is apart.
            unresolved = self.whitener @ summed(residuals.cov) @ self.whitener.T
            turn = np.linalg.eigh(np.where(np.isfinite(unresolved), unresolved, 0)).eigenvectors
            self.root, self.whitener = self.root @ turn, turn.T @ self.whitener
        pattern = np.eye(self.rank) if equation.diagonal else np.tri(self.rank)
        self.free = np.nonzero(pattern * equation.fits_cov)
        self.inputs = _input_root(equation, self.origin, residuals)
        self.split = len(self.free[0])
        self.size = self.split + self.rank * self.inputs.rank * bool(equation.linear)

    def coordinates(self, model: StateSpaceModel) -> FloatArray:
        parts = []
        if self.split:
            cov = np.nan_to_num(getattr(model, self.equation.cov), posinf=0)
            relative = try_factorize(self.whitener @ cov @ self.whitener.T)
            if relative is None or relative.pivots is not None:
                raise CollapseError
            parts.append((relative.array - np.eye(self.rank))[self.free])
        if names := self.equation.linear:
            change = np.column_stack([getattr(model, n) - getattr(self.origin, n) for n in names])
            parts.append((self.whitener @ change @ self.inputs.array).ravel())
        return np.concatenate(parts)

    def values_at(self, point: FloatArray) -> dict[str, FloatArray]:
        root, values = self.root, {}
        if self.equation.linear:
            change = point[self.split :].reshape(self.rank, self.inputs.rank)
            values = self.equation.changed(self.origin, root @ change @ self.inputs.whitener)
        if self.split:
            lower = np.eye(self.rank)
            lower[self.free] += point[: self.split]
            values[self.equation.cov] = with_finite_part(self.cov, root @ lower)
        return values

    def has_lost_rank(self, model: StateSpaceModel) -> bool:
        cov = getattr(model, self.equation.cov)
        return self.equation.fits_cov and finite_factor(cov).rank < self.rank


def _input_root(equation: Equation, model: StateSpaceModel, residuals: Residuals | None) -> Factor:
    """A root of the mean second moment of what the fitted matrix and offset multiply."""
    if not equation.fits_matrix:
        return Factor(np.ones((1, 1)))
    if residuals:
        centre = residuals.state_mean.mean(axis=0)
        spread = state_spread(residuals, centre).array / np.sqrt(len(residuals.mean))
    else:  # The size of a state's noise stands in for that of the state.
        sizes = np.linalg.norm(model._system.transition_cov.stack[0], axis=1)
        centre, spread = 0 * sizes, np.diag(np.where(sizes > 0, sizes, 1))
    root = np.block([[spread, centre[:, None]], [np.zeros(spread.shape[1]), 1]])
    return Root(root if equation.fits_offset else root[:-1]).triangular()
