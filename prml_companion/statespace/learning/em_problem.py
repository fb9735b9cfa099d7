"""A state-space model as the EM driver sees it, and the coordinates of its parameters."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..._core.validation import FloatArray
from ..._fitting import newton
from ..._fitting.em import CollapseError, Run
from ..._fitting.stopping import StoppingRule
from ...gaussian._factor import Factor, Root, try_factorize
from ..model import StateSpaceModel
from ..results import SmootherResult
from .expectations import summed
from .likelihood import Likelihood, total
from .maximization import EQUATIONS, finite_factor, maximize, with_finite_part

# Above this many free numbers, a Hessian costs more than all the rest of a fit.
_MAX_HESSIAN = 30


class Smoothed(NamedTuple):
    """A model and its E step."""

    model: StateSpaceModel
    results: list[SmootherResult]  # One for each window of the data.
    log_likelihood: float


class StateSpaceEM(NamedTuple):
    """The fit of the parameters ``names``, among which those in ``diagonal`` stay diagonal."""

    likelihood: Likelihood
    names: Collection[str]
    diagonal: Collection[str]

    @property
    def size(self) -> int:
        return self.likelihood.size

    def smooth(self, model: StateSpaceModel) -> Smoothed:
        results = [w.cut(model)._smooth_fully(w.y) for w in self.likelihood.windows]
        value = sum(total(result.log_likelihood) for result in results)
        return Smoothed(model, results, value - self.likelihood.start_term(model))

    def step(self, iterate: Smoothed) -> Smoothed:
        model, fits_matrix = iterate.model, {"transition", "observation"} & {*self.names}
        windows = self.likelihood.identifying if fits_matrix else []
        try:
            identifying = [window.cut(model)._smooth_fully(window.y) for window in windows]
            values = maximize(iterate.results, identifying, self.names, self.diagonal)
            return self.smooth(model.replace(**values))
        except (ValueError, ArithmeticError):
            return iterate  # EM has run out of digits, and the maximiser will say why.

    def chart(self, origin: Smoothed) -> "_Chart":
        return _Chart(self, origin)

    def finish(self, run: Run[Smoothed]) -> str | None:
        """Iterate until EM stalls or has cost as much as Newton's method would, then use that.

        A stall is no sign of a maximum. EM can hardly move a variance that is near zero, or the
        matrix and offset of its equation, however much the likelihood would gain.
        """
        size = self.chart(run.iterate).size
        run.converge(size > _MAX_HESSIAN, 4 + size**2 / 4 if run.accelerate else np.inf)
        while run.iterations_left:
            chart = self.chart(run.iterate)
            rule = run.rule._replace(max_iter=run.iterations_left if run.accelerate else 1)
            summit = chart.maximize(rule)
            if run.accelerate and summit.values:
                run.history += summit.values
                run.iterate = Smoothed(chart.model_at(summit.point), [], summit.values[-1])
            if summit.failure != rule.out_of_iterations:
                return summit.failure
            run.advance(0, max(10 * size, len(run.history) // 4))  # Plain EM goes on by itself.
        return run.rule.out_of_iterations


class _Chart:
    """The coordinates of all the fitted equations, as one vector."""

    def __init__(self, problem: StateSpaceEM, origin: Smoothed) -> None:
        self.problem, self.origin = problem, origin
        self.equations = [
            _Equation(problem, origin, *equation)
            for _, equation in EQUATIONS
            if any(name in problem.names for name in equation)
        ]
        self.size = sum(equation.size for equation in self.equations)

    def coordinates(self, iterate: Smoothed) -> FloatArray:
        return np.concatenate([equation.coordinates(iterate.model) for equation in self.equations])

    def model_at(self, point: FloatArray) -> StateSpaceModel:
        values: dict[str, FloatArray] = {}
        for equation in self.equations:
            values |= equation.values_at(point[: equation.size])
            point = point[equation.size :]
        return self.origin.model.replace(**values)

    def iterate_at(self, coordinates: FloatArray) -> Smoothed:
        try:
            model = self.model_at(coordinates)
            if all(equation.keeps_rank(model) for equation in self.equations):
                return self.problem.smooth(model)
        except (ValueError, ArithmeticError):
            pass
        raise CollapseError

    def maximize(self, rule: StoppingRule) -> newton.Summit:
        likelihood = self.problem.likelihood
        return newton.maximize(
            lambda point: likelihood.of_trial(lambda: self.model_at(point)),
            lambda point: likelihood.rounding(self.model_at(point)),
            np.zeros(self.size),
            self.origin.log_likelihood,
            likelihood.size,
            rule,
            full_hessian=self.size <= _MAX_HESSIAN,
        )


class _Equation:
    """Coordinates for what is fitted in ``target = matrix @ state + offset + noise``.

    The noise's root L moves to L (I + Z), for a lower triangular Z. The matrix and offset move by
    L Z W, for any Z, where W whitens the state and the constant 1 that they multiply. So no entry
    has a unit, every covariance is valid, and a direction without noise stays as it is.
    """

    def __init__(
        self, problem: StateSpaceEM, origin: Smoothed, matrix: str, cov: str, offset: str
    ) -> None:
        self.model, self.cov = origin.model, cov
        self.linear = [name for name in (matrix, offset) if name in problem.names]
        value = getattr(self.model, cov)
        noise = finite_factor(value if value.ndim == 2 else value[0])
        self.root, self.whitener, self.identity = noise.array, noise.whitener, np.eye(noise.rank)
        self.free = np.tri(noise.rank, dtype=bool) & (cov in problem.names)
        if cov in problem.diagonal:
            self.free &= self.free.T
        elif self.free[1:].any():
            # With the widest axis first, one that is vanishing has a coordinate to itself.
            spread = _spread(origin.results, cov) + np.abs(self.root).max(axis=1)
            turn = np.linalg.svd(self.root / np.where(spread > 0, spread, 1)[:, None]).Vh
            self.root, self.whitener = self.root @ turn.T, turn @ self.whitener
        self.inputs = Factor(np.ones((1, 1)))
        if matrix in problem.names:
            inputs = _input_root(origin.results)
            self.inputs = Root(inputs if offset in problem.names else inputs[:-1]).triangular()
        self.split = int(self.free.sum())
        self.size = self.split + noise.rank * self.inputs.rank * bool(self.linear)

    def coordinates(self, model: StateSpaceModel) -> FloatArray:
        parts = []
        if self.split:
            cov = np.nan_to_num(getattr(model, self.cov), posinf=0)
            relative = try_factorize(self.whitener @ cov @ self.whitener.T)
            if relative is None or relative.pivots is not None:
                raise CollapseError
            parts.append((relative.array - self.identity)[self.free])
        if self.linear:
            change = np.column_stack(
                [getattr(model, n) - getattr(self.model, n) for n in self.linear]
            )
            parts.append((self.whitener @ change @ self.inputs.array).ravel())
        return np.concatenate(parts)

    def values_at(self, point: FloatArray) -> dict[str, FloatArray]:
        values = {}
        if self.split:
            lower = self.identity.copy()
            lower[self.free] += point[: self.split]
            values[self.cov] = with_finite_part(getattr(self.model, self.cov), self.root @ lower)
        if self.linear:
            change = point[self.split :].reshape(len(self.identity), self.inputs.rank)
            change = self.root @ change @ self.inputs.whitener
            for name in self.linear:
                value = getattr(self.model, name)
                values[name] = value + (
                    change[:, -1] if value.ndim == 1 else change[:, : value.shape[1]]
                )
        return values

    def keeps_rank(self, model: StateSpaceModel) -> bool:
        """Whether the noise has all its directions still, since EM cannot bring one back."""
        return not self.split or finite_factor(getattr(model, self.cov)).rank == len(self.identity)


def _spread(results: list[SmootherResult], cov: str) -> FloatArray:
    """A size for each variable that this noise drives, in its own units."""
    values = results[0].y if cov == "observation_cov" else results[0].smoothed.mean
    values = values.reshape(-1, values.shape[-1])
    spread: FloatArray = np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values))
    return spread


def _input_root(results: list[SmootherResult]) -> FloatArray:
    """A root of the mean second moment of the state with a 1 appended."""
    size = results[0].smoothed.mean.shape[-1]
    means = np.concatenate([result.smoothed.mean.reshape(-1, size) for result in results])
    centre = means.mean(axis=0)
    scatter = (means - centre).T @ (means - centre) + sum(summed(r.smoothed.cov) for r in results)
    root = finite_factor(scatter / len(means)).array
    return np.block([[root, centre[:, None]], [np.zeros(root.shape[1]), 1]])
