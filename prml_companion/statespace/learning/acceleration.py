"""Long strides for EM, which crawls wherever the states carry most of the information."""

import math
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from ..._core.validation import FloatArray
from ..model import StateSpaceModel
from ..results import SmootherResult
from .maximization import maximize, root_and_whitener, with_finite_part
from .search import best_factor, score, total

_LONGEST_STRIDE = 1e4
_DRIFT_STRIDES = (0.25, 0.5, 1, 2, 4, 8, 16)


def extrapolate(trail: Sequence[SmootherResult], names: Collection[str]) -> StateSpaceModel | None:
    """A better model further along the curve through three EM iterates, if there is one.

    This is SQUAREM (Varadhan and Roland, 2008). Distances are those between the standardised
    innovations, which have no units.
    """
    first, second, third = (np.nan_to_num(result.standardized_innovations) for result in trail)
    turn = np.linalg.norm(third - 2 * second + first)
    stride = min(float(np.linalg.norm(second - first) / turn), _LONGEST_STRIDE)
    models, last = [result.model for result in trail], trail[-1]
    while stride > 1.1:
        build = partial(_blended, models, ((1 - stride) ** 2, 2 * stride * (1 - stride)), names)
        if score(build, last.y) > total(last.log_likelihood):
            return build()
        stride /= 2
    return None


def follow_drift(
    earlier: StateSpaceModel, result: SmootherResult, names: Collection[str]
) -> StateSpaceModel | None:
    """A better model, if there is one, further along the way that many iterations have come."""
    best, highest = None, total(result.log_likelihood)
    for stride in _DRIFT_STRIDES:
        build = partial(_blended, [earlier, result.model], [-stride], names)
        value = score(build, result.y)
        if value <= highest:
            break
        best, highest = build(), value
    return best


def _blended(
    models: Sequence[StateSpaceModel], weights: Sequence[float], names: Collection[str]
) -> StateSpaceModel:
    """The last model, moved towards each of the others by its weight."""
    return models[-1].replace(
        **{name: _blend([getattr(m, name) for m in models], weights, name) for name in names}
    )


def _blend(values: Sequence[FloatArray], weights: Sequence[float], name: str) -> FloatArray:
    """Covariances blend in logarithms, so as to stay valid."""
    *others, base = values
    if not name.endswith("cov"):
        return base + sum(w * (other - base) for other, w in zip(others, weights, strict=True))
    root, whitener = root_and_whitener(base)
    logarithm = np.zeros((len(whitener),) * 2)
    for other, weight in zip(others, weights, strict=True):
        ratios, axes = _relative(other, whitener)
        logarithm += weight * np.nan_to_num(np.log(ratios), neginf=0) * axes @ axes.T
    exponents, axes = np.linalg.eigh(logarithm)
    return with_finite_part(base, root @ axes * np.exp(exponents / 2))


def _relative(cov: FloatArray, whitener: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The principal variances and axes of a covariance, in whitened coordinates."""
    return np.linalg.eigh(whitener @ np.where(cov == np.inf, 0, cov) @ whitener.T)


def rescale_noise(
    result: SmootherResult, names: Collection[str], diagonal: Collection[str], slack: float
) -> StateSpaceModel | None:
    """A better model, if there is one, from rescaling each covariance along the axes of its step.

    EM hardly moves a variance that is much too small, or one whose best value is zero.
    """
    model, value = result.model, total(result.log_likelihood)

    def scaled(name: str, axis: FloatArray, factor: float) -> StateSpaceModel:
        return model.replace(**{name: getattr(model, name) + (factor - 1) * np.outer(axis, axis)})

    def objective(name: str, axis: FloatArray, factor: float) -> float:
        return score(partial(scaled, name, axis, factor), result.y)

    covariances = [name for name in names if name.endswith("cov")]
    for name, target in maximize(result, covariances, diagonal).items():
        root, whitener = root_and_whitener(getattr(model, name))
        for axis in (root @ _relative(target, whitener)[1]).T:
            factor, value = best_factor(partial(objective, name, axis), value, slack)
            if factor != 1:
                # Shrink gently: a variance near zero freezes its equation's other parameters.
                model = scaled(name, axis, max(factor, math.exp(-2)))
                value = total(model.log_likelihood(result.y))
    return None if model is result.model else model
