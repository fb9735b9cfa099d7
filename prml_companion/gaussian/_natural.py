"""The multivariate Gaussian as a member of the exponential family (PRML exercise 2.57)."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.distribution import ExponentialForm, Values
from .._core.special import LOG_2PI
from .._core.validation import FloatArray
from ._factor import Factor, read_definite


def gaussian_form(mean: FloatArray, precision: FloatArray) -> ExponentialForm:
    eta = np.concatenate((precision @ mean, -0.5 * precision.ravel()))
    dim = len(mean)
    return ExponentialForm(eta, partial(_u, dim), partial(_log_h, dim), partial(_log_g, dim))


def natural_matrix_factor(entries: FloatArray, dim: int) -> Factor:
    """The factor of A, given the entries of -A / 2. Only their symmetric part has any effect."""
    block = entries.reshape(dim, dim)
    return read_definite("minus the matrix in eta", -(block + block.T))[1]


def _u(dim: int, x: ArrayLike) -> FloatArray:
    points = validate.vector_points("x", x, dim)
    squares = points[..., :, None] * points[..., None, :]
    return np.concatenate((points, squares.reshape(*points.shape[:-1], dim * dim)), axis=-1)


def _log_h(dim: int, x: ArrayLike) -> Values:
    return np.full(validate.vector_points("x", x, dim).shape[:-1], -0.5 * dim * LOG_2PI)[()]


def _log_g(dim: int, eta: FloatArray) -> float:
    precision = natural_matrix_factor(eta[dim:], dim)
    white = precision.whitener @ eta[:dim]
    return 0.5 * (precision.log_det - float(white @ white))
