"""Bayes' theorem for a Gaussian observed through a linear map, on square roots."""

import numpy as np

from .._validation import FloatArray
from ._factor import Root


def joint_root(prior: Root, matrix: FloatArray, noise: Root) -> Root:
    """The root of x stacked over z, where x is ``matrix @ z`` plus noise."""
    observed = prior.mapped(matrix).plus(noise)
    size, shared = len(matrix), prior.array.shape[1]
    array, magnitudes = np.zeros((2, size + len(prior.array), observed.array.shape[1]))
    array[:size], array[size:, :shared] = observed.array, prior.array
    magnitudes[:size], magnitudes[size:, :shared] = observed.magnitudes, prior.magnitudes
    return Root(array, magnitudes)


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
