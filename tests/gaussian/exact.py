"""Textbook Gaussian formulas in 120-digit arithmetic, and unit-free errors against them."""

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 120


def exact(array):
    """A vector as a column, or a matrix, with every bit of its floats."""
    return mp.matrix(np.asarray(array, dtype=float).tolist())


def rounded(matrix):
    return np.array(matrix.tolist(), dtype=float)


def random_cov(rng, dim, units=1.0):
    root = rng.standard_normal((dim, dim + 2)) * np.reshape(units, (-1, 1))
    return root @ root.T


def posterior(mean, cov, matrix, noise, x):
    mean, cov, matrix, noise, x = map(exact, (mean, cov, matrix, noise, x))
    gain = cov * matrix.T * (matrix * cov * matrix.T + noise) ** -1
    return rounded(mean + gain * (x - matrix * mean)).ravel(), rounded(cov - gain * matrix * cov)


def log_multigamma(half_dof, dim):
    gammas = sum(mp.loggamma(half_dof - mp.mpf(i) / 2) for i in range(dim))
    return gammas + dim * (dim - 1) * mp.log(mp.pi) / 4


def trace(matrix):
    return sum(matrix[i, i] for i in range(matrix.rows))


def error(gaussian, mean, cov):
    """The largest error of the moments, in standard deviations."""
    sd = np.sqrt(np.diag(cov))
    return max(
        np.max(np.abs(gaussian.mean - mean) / (sd + np.abs(mean))),
        np.max(np.abs(gaussian.cov - cov) / np.outer(sd, sd)),
    )
