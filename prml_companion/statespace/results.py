"""What filtering and smoothing return."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.frozen import Frozen, read_only
from .._core.validation import FloatArray, Seed, Size
from .belief import Belief
from .engine import estimates as kinds
from .engine.estimates import Estimates, by_series, totals
from .engine.passes import draw_deviations, estimate
from .forecast import Forecast, forecast_from
from .sequence import GaussianSequence
from .system import System


class FilterResult(Frozen):
    """The result of ``StateSpaceModel.filter``. For a batch, each array has the series first.

    Attributes:
        model: The ``StateSpaceModel`` that was used.
        y: A copy of the data, ``(T, m)``, with NaN where they are missing.
        index: The steps' labels if the data came from pandas, and otherwise ``None``.

    Examples:
        >>> from prml_companion import StateSpaceModel
        >>> result = StateSpaceModel(1, 1, 1, 1, initial_mean=0, initial_cov=1).filter([2, 1])
        >>> result.predicted[1], result.filtered[1]
        (Gaussian(mean=[1], cov=[[1.5]]), Gaussian(mean=[1], cov=[[0.6]]))
    """

    model: Any
    y: FloatArray
    index: Any
    _system: System
    _prior: Belief
    _usual_kinds = kinds.FILTERING

    def __init__(self, model: Any, y: FloatArray, index: Any) -> None:
        self._set(model=model, y=y, index=index, _system=model._system, _prior=model._prior)

    def _run(self, wanted: kinds.Kinds = ()) -> Estimates:
        found = estimate(self._system, self._prior, self.y, wanted or self._usual_kinds)
        vars(self).setdefault("_estimates", found)
        return found

    @cached_property
    def _estimates(self) -> Estimates:
        """A result that comes from a pickle runs its pass when it is first read."""
        return self._run()

    @cached_property
    def log_likelihood(self) -> Any:
        """The log density of the observed entries (PRML 13.63): a float, or one for each series."""
        ends = self._estimates.ends
        return read_only(totals(ends)) if self.y.ndim == 3 else ends[0].log_likelihoods().item()

    def _shaped(self, array: FloatArray) -> FloatArray:
        return read_only(array if self.y.ndim == 3 else array[0])

    @cached_property
    def _everything(self) -> Estimates:
        return self._run(kinds.EVERYTHING)

    def _holding(self, kind: int) -> Estimates:
        """The smoother leaves out what is seldom read, and runs once more if it is."""
        return self._estimates if kind in self._estimates.kinds else self._everything

    def _sequence(self, kind: int) -> GaussianSequence:
        estimates = self._holding(kind)
        if self.y.ndim == 2:
            return GaussianSequence(*estimates.lone(kind))
        return GaussianSequence(estimates.mean(kind), estimates.cov(kind))

    @cached_property
    def predicted(self) -> GaussianSequence:
        """Each state given the observations before it (PRML 13.88). Entry 0 is the prior."""
        return self._sequence(kinds.PREDICTED)

    @cached_property
    def filtered(self) -> GaussianSequence:
        """Each state given the observations up to its own (PRML 13.89, 13.90)."""
        return self._sequence(kinds.FILTERED)

    @property
    def standardized_innovations(self) -> FloatArray:
        """Prediction errors over their standard deviations, ``(T, m)``.

        Each entry is predicted from the earlier steps and from the sensors before it in its own
        step, so under the model all are independent and standard normal. An entry is NaN if it is
        missing, is used up by a diffuse start, or is determined exactly.
        """
        return self._shaped(by_series(self._estimates.innovations))

    def forecast(self, steps: int, **future: ArrayLike) -> Forecast:
        """The states and observations of the next ``steps`` steps.

        Args:
            steps: How far to look ahead.
            **future: Values for those steps of ``transition``, ``observation``, or their ``_cov``
                or ``_offset``: constant, or ``steps`` of them, the first transition leading out of
                the last observed step. Any that varies in the model must be given.

        Examples:
            >>> from prml_companion import StateSpaceModel
            >>> result = StateSpaceModel(1, 1, 1, 4).filter([10])
            >>> result.forecast(3, transition_offset=[1, 2, 3]).state.mean.ravel()
            array([11., 13., 16.])
        """
        return forecast_from(self._system, self._estimates.ends, steps, future, self.y.ndim == 3)

    def __repr__(self) -> str:
        *batch, steps, sensors = self.y.shape
        states, _ = self._system.sizes
        detail = f"{batch[0]} series" if batch else f"log likelihood {self.log_likelihood:.6g}"
        return f"<{type(self).__name__}: T={steps}, n={states}, m={sensors}, {detail}>"


class SmootherResult(FilterResult):
    """The result of ``StateSpaceModel.smooth``: the filter's result, and the states given all data.

    Examples:
        >>> from prml_companion import StateSpaceModel
        >>> result = StateSpaceModel(1, 2, 1, 1).smooth([0, np.nan, 6])
        >>> result.smoothed[1]
        Gaussian(mean=[3], cov=[[1.5]])
    """

    _usual_kinds = kinds.SMOOTHING

    @cached_property
    def smoothed(self) -> GaussianSequence:
        """Each state given all the observations (PRML 13.100, 13.101)."""
        return self._sequence(kinds.SMOOTHED)

    @property
    def lag_one_cov(self) -> FloatArray:
        """Shape ``(T - 1, n, n)``: entry t is Cov(x[t], x[t + 1]) given all data (PRML 13.104)."""
        return self._shaped(self._holding(kinds.LAG_ONE).cov(kinds.LAG_ONE)[:, :-1])

    def sample_paths(self, size: Size = None, rng: Seed = None) -> FloatArray:
        """Whole paths of the state, drawn from their joint posterior.

        Args:
            size: The number, or leading shape, of the draws; ``None`` asks for one.
            rng: A seed or a generator.

        Returns:
            Shape ``(*size, T, n)``, or ``(*size, B, T, n)`` for a batch.

        Examples:
            >>> from prml_companion import StateSpaceModel
            >>> paths = StateSpaceModel(1, 1, 1, 0).smooth([0, np.nan, 6]).sample_paths(100, rng=0)
            >>> paths.shape, np.allclose(paths[:, 2], 6)
            ((100, 3, 1), True)
        """
        shape, generator = validate.sample_shape(size), validate.generator(rng)
        if np.isinf(self.smoothed.var).any():
            raise ValueError(
                "paths cannot be drawn: the start is diffuse, and y does not identify every state"
            )
        means, y = self._estimates.mean(kinds.SMOOTHED), self.y.reshape(-1, *self.y.shape[-2:])
        draws, series = int(np.prod(shape)), self._estimates.means.shape[-1]
        paths = np.empty((draws, *means.shape))
        system, prior = self._system, self._prior
        for first in range(0, len(y) if draws else 0, series):
            deviations = draw_deviations(system, prior, y[first], draws * series, generator)
            paths[:, first : first + series] = deviations.reshape(draws, series, *means.shape[1:])
        paths += means
        return paths.reshape(*shape, *self.smoothed.mean.shape)
