"""Dirichlet draws, right even where the shapes are so small that gamma draws underflow."""

import math

import numpy as np

from ..._core.blocks import blocks
from ..._core.validation import FloatArray

# Below this NumPy breaks a stick, which rounds small entries to 0.
_SPARSE = 0.1


def draw_dirichlet(
    alpha: FloatArray, shape: tuple[int, ...], rng: np.random.Generator
) -> FloatArray:
    """Points ``(*shape, K)``."""
    if alpha.max() >= _SPARSE:
        return rng.dirichlet(alpha, shape)
    draws, unit = np.empty((math.prod(shape), alpha.size)), float(alpha.min())
    with np.errstate(all="ignore"):
        for block in blocks(draws):
            logs = _log_gammas(alpha.repeat(len(block)), unit, rng).reshape(block.T.shape)
            gammas = np.exp((logs - logs.max(axis=0)) / unit)
            np.divide(gammas, gammas.sum(axis=0), out=block.T)
    return draws.reshape(*shape, alpha.size)


def _log_gammas(shapes: FloatArray, unit: float, rng: np.random.Generator) -> FloatArray:
    """``unit`` times the logs of gamma draws with shapes below 1 (Ahrens and Dieter, 1974).

    It is rejection from the envelope x^(a - 1) up to 1 and exp(-x) beyond.
    """
    levels = rng.random(len(shapes)) * (1 + shapes / math.e)
    logs: FloatArray = np.log(levels) * (unit / shapes)
    chances = np.exp(-np.exp(logs / unit))
    beyond = np.flatnonzero(levels > 1)
    tails = np.log1p(rng.standard_exponential(len(beyond)))
    logs[beyond], chances[beyond] = unit * tails, np.exp((shapes[beyond] - 1) * tails)
    rejected = np.flatnonzero(rng.random(len(shapes)) >= chances)
    if rejected.size:
        logs[rejected] = _log_gammas(shapes[rejected], unit, rng)
    return logs
