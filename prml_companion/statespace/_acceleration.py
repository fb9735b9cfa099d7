"""Long strides for EM, which crawls wherever the states carry most of the information."""

import math
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from .._validation import FloatArray
from ._maximization import maximize, root_and_whitener, with_finite_part
from ._search import best_factor, score, total
from .model import StateSpaceModel
from .results import SmootherResult

_LONGEST_STRIDE = 1e4


def extrapolate(trail: Sequence[SmootherResult], names: Collection[str]) -> StateSpaceModel | None:
    """A better model further along the curve through three EM iterates, if there is one.

    This is SQUAREM (Varadhan and Roland, 2008). Distances are those between the standardised
    innovations, which have no units.
    """
    first, second, third = (np.nan_to_num(result.standardized_innovations) for result in trail)
    turn = np.linalg.norm(third - 2 * second + first)
    stride = min(float(np.linalg.norm(second - first) / turn), _LONGEST_STRIDE)
    last = trail[-1]
    while stride > 1.1:
        weights = (1 - stride) ** 2, 2 * stride * (1 - stride), stride**2
        values = {
            name: _blend([getattr(result.model, name) for result in trail], weights, name)
            for name in names
        }
        if score(partial(last.model.replace, **values), last.y) > total(last.log_likelihood):
            return last.model.replace(**values)
        stride /= 2
    return None


def _blend(values: Sequence[FloatArray], weights: Sequence[float], name: str) -> FloatArray:
    """A weighted mean of three values. Covariances blend in logarithms, so as to stay valid."""
    *others, base = values
    if not name.endswith("cov"):
        return base + weights[0] * (others[0] - base) + weights[1] * (others[1] - base)
    root, whitener = root_and_whitener(base)
    logarithm = np.zeros((len(whitener),) * 2)
    for other, weight in zip(others, weights, strict=False):
        ratios, axes = _relative(other, whitener)
        logarithm += weight * np.nan_to_num(np.log(ratios), neginf=0) * axes @ axes.T
    exponents, axes = np.linalg.eigh(logarithm)
    return with_finite_part(base, root @ axes * np.exp(exponents / 2))


def _relative(cov: FloatArray, whitener: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The principal variances and axes of a covariance, in whitened coordinates."""
    return np.linalg.eigh(whitener @ np.where(cov == np.inf, 0, cov) @ whitener.T)


def search_lines(
    result: SmootherResult, names: Collection[str], diagonal: Collection[str], slack: float
) -> StateSpaceModel | None:
    """A better model, if there is one, from the likelihood itself along one line after another.

    EM also stalls far from a maximum, when a variance is much too small. The lines are each
    parameter's own EM step, and the principal axes of that step for a covariance.
    """
    model, value = result.model, total(result.log_likelihood)

    def moved(name: str, line: FloatArray, factor: float) -> StateSpaceModel:
        return model.replace(**{name: getattr(model, name) + (factor - 1) * line})

    def objective(name: str, line: FloatArray, factor: float) -> float:
        return score(partial(moved, name, line, factor), result.y)

    for name, target in maximize(result, names, diagonal).items():
        current, is_cov = getattr(model, name), name.endswith("cov")
        if is_cov:
            root, whitener = root_and_whitener(current)
            lines = [np.outer(axis, axis) for axis in (root @ _relative(target, whitener)[1]).T]
        else:
            lines = [target - current] if (target != current).any() else []
        for line in lines:
            factor, value = best_factor(partial(objective, name, line), value, slack, is_cov)
            if factor != 1:
                # Shrink gently: a variance near zero would freeze its equation's other parameters.
                model = moved(name, line, max(factor, math.exp(-4)))
                value = total(model.log_likelihood(result.y))
    return None if model is result.model else model
