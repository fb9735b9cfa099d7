"""Finding the root of a function that can only be observed with noise."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.validation import FloatArray


def robbins_monro(
    observe: Callable[[Any, Any], ArrayLike],
    initial: ArrayLike,
    data: Iterable[Any],
    *,
    step: float | Callable[[int], float],
) -> FloatArray:
    r"""The Robbins-Monro estimates of the root of :math:`\mathbb{E}[z \mid \theta]` (PRML 2.129).

    .. math::
        \theta^{(N)} = \theta^{(N-1)} - a_{N-1} \, z(\theta^{(N-1)}, x_N)

    The expectation must increase through its root. For maximum likelihood, z is the gradient of
    :math:`-\ln p(x \mid \theta)` (PRML 2.135). The estimates converge if the steps sum to
    infinity and their squares do not (PRML 2.130 to 2.132).

    Args:
        observe: ``observe(theta, x)`` returns z, shaped like ``theta``.
        initial: The first estimate, a number or an array.
        data: The observations, used once each and in order; a finite generator will do.
        step: A number c for the steps c / N, or a function of N = 1, 2, ... It has the units of
            theta / z, so no default would suit; the best c is one over the slope at the root.

    Returns:
        All N + 1 estimates along the first axis, starting with ``initial``.

    Examples:
        For a Gaussian mean, the steps :math:`\sigma^2 / N` give the running mean (PRML 2.136).

        >>> robbins_monro(lambda mean, x: (mean - x) / 4, 0, [1, 2, 6], step=4)
        array([0. , 1. , 1.5, 3. ])
    """
    if not callable(observe):
        raise TypeError(f"observe must be a function, got {type(observe).__name__}")
    if not callable(step):
        step = validate.positive("step", step)
    if hasattr(data, "__array__"):  # Iterating over a data frame would give its column names.
        data = np.asanyarray(data)
    validate.require_unmasked("data", data)
    start = validate.finite_array("initial", initial)
    path = [start[()]]
    for number, point in enumerate(data, start=1):
        name = f"observe(theta, data[{number - 1}])"
        observed = validate.finite_array(name, observe(path[-1].copy(), point))
        if observed.shape != start.shape:
            raise ValueError(f"{name} must have shape {start.shape}, got {observed.shape}")
        gain = validate.positive("step(N)", step(number)) if callable(step) else step / number
        path.append(path[-1] - gain * observed)
    if len(path) == 1:
        raise ValueError("data must not be empty")
    return np.array(path)
