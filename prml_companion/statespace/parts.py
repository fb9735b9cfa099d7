"""Models that come up again and again. Each starts diffuse unless given an ``initial_cov``."""

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.validation import FloatArray
from .model import StateSpaceModel


def local_level(
    observation_var: float,
    level_var: float,
    *,
    initial_mean: ArrayLike | None = None,
    initial_cov: ArrayLike | None = None,
) -> StateSpaceModel:
    r"""A random walk, seen through noise: PRML 13.75 and 13.76 with one state and one sensor.

    .. math::
        x_{t+1} \sim \mathcal{N}(x_t, \sigma^2_\text{level}), \quad
        y_t \sim \mathcal{N}(x_t, \sigma^2_\text{observation})

    Args:
        observation_var: The variance of a reading about the level.
        level_var: The variance of one step of the level.
        initial_mean: The mean of the first level.
        initial_cov: Its variance. If left out, nothing is assumed about it.

    Examples:
        >>> from prml_companion import datasets
        >>> result = local_level(15099, 1469.1).smooth(datasets.nile()["volume"])
        >>> result.smoothed.mean[0].round(1)
        array([1111.7])
    """
    noise = validate.non_negative("observation_var", observation_var)
    step = validate.non_negative("level_var", level_var)
    return StateSpaceModel(1.0, step, 1.0, noise, initial_mean, initial_cov)


def local_linear_trend(
    observation_var: float,
    level_var: float,
    slope_var: float,
    *,
    initial_mean: ArrayLike | None = None,
    initial_cov: ArrayLike | None = None,
) -> StateSpaceModel:
    r"""A level whose slope is itself a random walk. The state is (level, slope).

    .. math::
        \ell_{t+1} \sim \mathcal{N}(\ell_t + s_t, \sigma^2_\text{level}), \quad
        s_{t+1} \sim \mathcal{N}(s_t, \sigma^2_\text{slope}), \quad
        y_t \sim \mathcal{N}(\ell_t, \sigma^2_\text{observation})

    Args:
        observation_var: The variance of a reading about the level.
        level_var: The variance of one step of the level, beyond what the slope adds.
        slope_var: The variance of one step of the slope.
        initial_mean: The mean of the first state, ``(2,)``.
        initial_cov: Its covariance, ``(2, 2)``. If left out, nothing is assumed about it.

    Examples:
        >>> local_linear_trend(1, 0, 0).filter([1, 3, 5]).forecast(2).observation.mean.ravel()
        array([7., 9.])
    """
    noise = validate.non_negative("observation_var", observation_var)
    level = validate.non_negative("level_var", level_var)
    slope = validate.non_negative("slope_var", slope_var)
    return StateSpaceModel(
        [[1, 1], [0, 1]], [[level, 0], [0, slope]], [[1, 0]], noise, initial_mean, initial_cov
    )


def constant_velocity(
    observation_var: ArrayLike,
    velocity_var: ArrayLike,
    dt: ArrayLike = 1.0,
    *,
    axes: int | None = None,
    initial_mean: ArrayLike | None = None,
    initial_cov: ArrayLike | None = None,
) -> StateSpaceModel:
    r"""A body pushed by white noise, whose position is measured along each axis.

    The state holds the positions and then the velocities, such as (x, y, vx, vy). On each axis,
    a time :math:`\Delta` has exactly this transition and noise, so two steps equal one long one:

    .. math::
        \mathbf{F} = \begin{pmatrix} 1 & \Delta \\ 0 & 1 \end{pmatrix}, \quad
        \mathbf{Q} = q \begin{pmatrix} \Delta^3/3 & \Delta^2/2 \\ \Delta^2/2 & \Delta \end{pmatrix}

    Args:
        observation_var: The variance of a measured position: one number, or one for each axis.
        velocity_var: q, the variance that a velocity gains in unit time; likewise.
        dt: The time between observations: one number, or T - 1 such as ``np.diff(times)``.
        axes: The number of axes; by default, as many as the variances have entries.
        initial_mean: The mean of the first state, ``(2 * axes,)``.
        initial_cov: Its covariance. If left out, nothing is assumed about it.

    Examples:
        >>> model = constant_velocity(0.1, 0.5, dt=np.diff([0, 1, 4]), axes=2)
        >>> model.smooth([[1, 1], [3, 2], [9, 5]]).smoothed.mean[-1].round(6)
        array([9., 5., 2., 1.])
    """
    noise = _non_negative_entries("observation_var", observation_var)
    push = _non_negative_entries("velocity_var", velocity_var)
    axes = validate.count("axes", max(noise.size, push.size) if axes is None else axes, minimum=1)
    for name, given in (("observation_var", noise), ("velocity_var", push)):
        if given.size not in (1, axes):
            raise ValueError(f"{name} must have 1 entry or one per axis ({axes}), got {given.size}")
    step = _non_negative_entries("dt", dt)[..., None]
    position, velocity = np.arange(2 * axes).reshape(2, axes)
    transition, cov = np.zeros((2, *step.shape[:-1], 2 * axes, 2 * axes))
    transition += np.eye(2 * axes)
    transition[..., position, velocity] = step
    cov[..., position, position] = push * step**3 / 3
    cov[..., position, velocity] = cov[..., velocity, position] = push * step**2 / 2
    cov[..., velocity, velocity] = push * step
    return StateSpaceModel(
        transition, cov, np.eye(axes, 2 * axes), noise * np.eye(axes), initial_mean, initial_cov
    )._moved_by("dt")


def _non_negative_entries(name: str, value: ArrayLike) -> FloatArray:
    array = validate.finite_array(name, value)
    if array.ndim > 1:
        raise ValueError(f"{name} must be a number or a vector, got shape {array.shape}")
    if (array < 0).any():
        raise ValueError(f"{name} must not be negative, got {array.min()}")
    return array
