"""Bayes' theorem for a Gaussian observed through a linear map, on square roots."""

import numpy as np

from .._core.validation import FloatArray
from ._factor import Root

# Past this ratio of spreads, a strong signal would round away a weak one that shares its columns.
_STRONG_SIGNAL = 100.0
# An exact sensor ranks as if its noise were this share of its signal.
_EXACT = 2.0**-400


def joint_root(prior: Root, matrix: FloatArray, noise: Root) -> Root:
    """The root of x stacked over z, where x is ``matrix @ z`` plus noise."""
    priorities = _signal_to_noise(prior, matrix, noise)
    if priorities is not None:
        prior = prior.graded(priorities[len(matrix) :])
    observed = prior.mapped(matrix).plus(noise)
    size, shared = len(matrix), prior.array.shape[1]
    array, magnitudes = np.zeros((2, size + len(prior.array), observed.array.shape[1]))
    array[:size], array[size:, :shared] = observed.array, prior.array
    magnitudes[:size], magnitudes[size:, :shared] = observed.magnitudes, prior.magnitudes
    return Root(array, magnitudes, priorities)


def _signal_to_noise(prior: Root, matrix: FloatArray, noise: Root) -> FloatArray | None:
    """The strongest signal in each entry of x and from each entry of z, if any is strong."""
    signals = np.abs(matrix) * np.abs(prior.array).max(axis=1, initial=0)
    strongest, floors = signals.max(axis=1), np.abs(noise.array).max(axis=1, initial=0)
    if not np.count_nonzero(strongest > _STRONG_SIGNAL * floors):
        return None
    floors = np.maximum(floors, _EXACT * strongest)
    ratios = signals / np.where(floors > 0, floors, 1.0)[:, None]
    return np.concatenate((ratios.max(axis=1, initial=1), ratios.max(axis=0, initial=_EXACT)))


class Reversal:
    """The factors of p(x) and p(z | x), and the posterior mean, where x = matrix @ z + noise."""

    def __init__(self, mean: FloatArray, prior: Root, matrix: FloatArray, noise: Root) -> None:
        self._mean, self._matrix, self._noise = mean, matrix, noise.array
        joint = joint_root(prior, matrix, noise)
        self.evidence, self._cross, self.posterior = joint.split(len(matrix))
        self.gain = self._cross @ self.evidence.whitener

    def posterior_mean(self, x: FloatArray) -> FloatArray:
        whitener = self.evidence.whitener
        white = whitener @ (x - self._matrix @ self._mean)
        estimate = self._mean + self._cross @ white
        # The residual should equal the expected noise. Correcting the difference restores the
        # digits that are lost in moving from a distant prior mean to a precise observation.
        expected_noise = self._noise @ (white @ (whitener @ self._noise))
        return estimate + self.gain @ (x - self._matrix @ estimate - expected_noise)
