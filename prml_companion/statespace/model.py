"""The linear-Gaussian state-space model."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._core import validation as validate
from .._core.frozen import Frozen
from .._core.storable import State
from .._core.validation import FloatArray, Seed, Size
from .arguments import initial_state, parameter, replaced, sizes_of, with_exact_turns
from .belief import Belief
from .engine.estimates import EVERYTHING, Kinds
from .engine.passes import identifying, log_likelihoods
from .observations import read_observations
from .results import FilterResult, SmootherResult
from .simulation import simulate
from .stream import FilterStream
from .system import NAMES, TRANSITION_NAMES, System
from .visibility import visibility


class StateSpaceModel(Frozen):
    r"""A linear dynamical system with n states and m sensors (PRML 13.75 to 13.77).

    .. math::
        \mathbf{x}_0 \sim \mathcal{N}(\boldsymbol\mu_0, \mathbf{P}_0), \quad
        \mathbf{x}_{t+1} \sim \mathcal{N}(\mathbf{F} \mathbf{x}_t + \mathbf{b}, \mathbf{Q}), \quad
        \mathbf{y}_t \sim \mathcal{N}(\mathbf{H} \mathbf{x}_t + \mathbf{d}, \mathbf{R})

    A scalar stands for a 1 x 1 matrix. A parameter that varies has time as its first axis: T - 1
    entries for the transition (entry t leads from step t to t + 1), and T for the observation.
    Covariances may be singular, or zero.

    Args:
        transition: F, ``(n, n)``.
        transition_cov: Q, ``(n, n)``.
        observation: H, ``(m, n)``; a vector is one row.
        observation_cov: R, ``(m, m)``.
        initial_mean: The mean ``(n,)`` of the first state, before its observation; by default zero.
        initial_cov: Its covariance, ``(n, n)``. An infinite variance makes that state exactly
            diffuse: nothing is assumed about it. If left out, every state is diffuse.
        transition_offset: b, ``(n,)``, such as the effect of a control input. Zero if left out.
        observation_offset: d, ``(m,)``. Zero if left out.

    Examples:
        >>> model = StateSpaceModel(1, transition_cov=2, observation=1, observation_cov=1)
        >>> model.smooth([0, np.nan, 6]).smoothed.mean.ravel()
        array([1., 3., 5.])
    """

    transition: FloatArray
    transition_cov: FloatArray
    observation: FloatArray
    observation_cov: FloatArray
    initial_mean: FloatArray
    initial_cov: FloatArray
    transition_offset: FloatArray
    observation_offset: FloatArray
    _system: System
    _prior: Belief

    def __init__(
        self,
        transition: ArrayLike,
        transition_cov: ArrayLike,
        observation: ArrayLike,
        observation_cov: ArrayLike,
        initial_mean: ArrayLike | None = None,
        initial_cov: ArrayLike | None = None,
        *,
        transition_offset: ArrayLike | None = None,
        observation_offset: ArrayLike | None = None,
    ) -> None:
        transition = validate.float_array("transition", transition)
        observation = validate.float_array("observation", observation)
        n, m = sizes_of(transition, observation)
        system = System(
            parameter("transition", transition, n, m),
            parameter("transition_cov", transition_cov, n, m),
            parameter("transition_offset", transition_offset, n, m),
            parameter("observation", observation, n, m),
            parameter("observation_cov", observation_cov, n, m),
            parameter("observation_offset", observation_offset, n, m),
        )
        self._assemble(system, *initial_state(initial_mean, initial_cov, n, m))

    def _assemble(self, system: System, mean: FloatArray, cov: FloatArray, prior: Belief) -> None:
        if prior.counts.directions:
            system = with_exact_turns(system)
            prior = prior.with_visibility(*visibility(system))
        values, steps = {}, None
        for name, given in zip(NAMES, system, strict=True):
            values[name] = given.value
            if given.varies and steps is None:
                steps = len(given.stack) + (name in TRANSITION_NAMES)
                system.require_lengths(steps - 1, steps, f"{name} implies T = {steps}")
        self._set(**values, initial_mean=mean, initial_cov=cov, _system=system, _prior=prior)

    def replace(self, **changes: Any) -> StateSpaceModel:
        """A model with some arguments changed.

        The numbers of states and sensors may change too, if every argument that depends on them is
        given anew. Zero offsets, a zero initial mean and a wholly diffuse start follow along.

        Examples:
            >>> StateSpaceModel(1, 2, 1, 3).replace(observation_cov=5).observation_cov
            array([[5.]])
        """
        if "transition" in changes or "observation" in changes:
            matrices = (
                validate.float_array(name, changes.get(name, getattr(self, name)))
                for name in ("transition", "observation")
            )
            if sizes_of(*matrices) != self._system.sizes:
                return StateSpaceModel(**self._given_arguments() | changes)
        start = self.initial_mean, self.initial_cov, self._prior
        if "initial_mean" in changes or "initial_cov" in changes:
            mean = changes.pop("initial_mean", self.initial_mean)
            cov = changes.pop("initial_cov", self.initial_cov)
            start = initial_state(mean, cov, *self._system.sizes)
        model = object.__new__(StateSpaceModel)
        model._assemble(replaced(self._system, changes), *start)
        return model

    def _given_arguments(self) -> dict[str, Any]:
        """The constructor's arguments, less those that are at their defaults."""
        arguments = {name: getattr(self, name) for name in (*NAMES, "initial_mean", "initial_cov")}
        for name in ("transition_offset", "observation_offset", "initial_mean"):
            if not arguments[name].any():
                del arguments[name]
        if not np.isfinite(self.initial_cov.diagonal()).any():
            del arguments["initial_cov"]
        return arguments

    def _moved_by(self, argument: str) -> StateSpaceModel:
        """Blame errors in the number of transitions on a builder's argument. For a new model."""
        transition = self._system.transition._replace(origin=argument)
        self._set(_system=self._system._replace(transition=transition))
        return self

    def _state(self) -> State:
        return self._arguments() | {"moved_by": self._system.transition.origin}

    def _restore(self, state: State) -> None:
        argument = state.pop("moved_by")
        super()._restore(state)
        self._moved_by(argument)

    def filter(self, y: ArrayLike) -> FilterResult:
        r"""Run the Kalman filter (PRML 13.89 to 13.92).

        .. math:: p(\mathbf{x}_t \mid \mathbf{y}_0, \dots, \mathbf{y}_t)

        Args:
            y: Shape ``(T,)`` for one sensor, ``(T, m)``, or ``(B, T, m)`` for B series. NaN, a mask
                or ``pd.NA`` marks one entry as missing. So does a date that a pandas index leaves
                out, which gets a row of its own in the result.

        Examples:
            >>> StateSpaceModel(1, 0, 1, 1).filter([1, 3, 8]).filtered.mean.ravel()
            array([1., 2., 4.])
        """
        return self._estimate(y, FilterResult)

    def smooth(self, y: ArrayLike) -> SmootherResult:
        r"""Run the filter and then the fixed-interval smoother (PRML 13.100 to 13.102).

        .. math:: p(\mathbf{x}_t \mid \mathbf{y}_0, \dots, \mathbf{y}_{T-1})

        Args:
            y: Shape ``(T,)``, ``(T, m)`` or ``(B, T, m)``, with NaN for a gap; see ``filter``.

        Examples:
            >>> StateSpaceModel(1, 0, 1, 1).smooth([1, 3, 8]).smoothed.mean.ravel()
            array([4., 4., 4.])
        """
        return self._estimate(y, SmootherResult)

    def log_likelihood(self, y: ArrayLike) -> Any:
        r"""The log density of the observed entries (PRML 13.63), in memory that is constant in T.

        Every term counts, :math:`2\pi` included. With d diffuse directions that the data identify,
        each first given a variance :math:`\kappa`, the value is Durbin and Koopman's

        .. math::
            \lim_{\kappa \to \infty} \left\{ \ln p(\mathbf{y}) + \tfrac{d}{2} \ln \kappa \right\}

        A noise-free reading that earlier ones determine adds nothing.

        Args:
            y: Shape ``(T,)``, ``(T, m)`` or ``(B, T, m)``, with NaN for a gap; see ``filter``.

        Returns:
            A float, or for a batch an array ``(B,)``.

        Examples:
            >>> print(f"{StateSpaceModel(1, 1, 1, 1, 0, 0).log_likelihood([0]):.4f}")
            -0.9189
        """
        data = read_observations(y, self._system).values
        totals = log_likelihoods(self._system, self._prior, data)
        return totals if data.ndim == 3 else totals.item()

    def simulate(
        self, steps: int, rng: Seed = None, *, size: Size = None
    ) -> tuple[FloatArray, FloatArray]:
        """Draw states ``(*size, steps, n)`` and observations ``(*size, steps, m)`` from the model.

        A diffuse state has no distribution to draw from, so it starts at its ``initial_mean``.

        Args:
            steps: The length of a series.
            rng: A seed or a generator.
            size: The number, or leading shape, of independent series; ``None`` asks for one.

        Examples:
            >>> model = StateSpaceModel(2, 0, 1, 0.01, initial_mean=1)
            >>> states, y = model.simulate(4, rng=0)
            >>> states.ravel(), y.shape, model.simulate(4, rng=0, size=3)[1].shape
            (array([1., 2., 4., 8.]), (4, 1), (3, 4, 1))
        """
        steps, generator = validate.count("steps", steps, minimum=1), validate.generator(rng)
        shape, system = validate.sample_shape(size), self._system
        system.require_lengths(steps - 1, steps, f"steps is {steps}")
        return simulate(system, self.initial_mean, self._prior, steps, shape, generator)

    def stream(self) -> FilterStream:
        """A filter to be fed one observation at a time.

        Examples:
            >>> StateSpaceModel(1, 1, 1, 4).stream().update(10)
            Gaussian(mean=[10], cov=[[4]])
        """
        return FilterStream(self)

    def _identifying(self, y: FloatArray) -> NDArray[np.bool_]:
        """Which entries of checked data are the first to identify the diffuse start."""
        each = [identifying(self._system, self._prior, one) for one in y.reshape(-1, *y.shape[-2:])]
        return np.reshape(each, y.shape)

    def _smooth_fully(self, y: ArrayLike) -> SmootherResult:
        """``smooth``, for a caller that will read the lag-one covariances."""
        return self._estimate(y, SmootherResult, EVERYTHING)

    def _estimate[ResultT: FilterResult](
        self, y: ArrayLike, kind: type[ResultT], wanted: Kinds = ()
    ) -> ResultT:
        values, labels = read_observations(y, self._system)
        result = kind(self, values.copy(), labels)
        result._run(wanted)
        return result
