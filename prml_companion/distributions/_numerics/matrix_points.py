"""Points that are matrices, on the cone of the symmetric positive definite ones."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from ..._core import validation as validate
from ..._core.blocks import block_slices
from ..._core.validation import FloatArray
from ...gaussian._rounding import asymmetry_slack


def matrix_points(name: str, value: ArrayLike, dim: int) -> FloatArray:
    """Points ``(..., dim, dim)``. In one dimension the last two axes are optional."""
    array = validate.float_array(name, value)
    if array.shape[-2:] == (dim, dim):
        return array
    if dim == 1:
        return array[..., None, None]
    raise ValueError(f"{name} must have shape (..., {dim}, {dim}), got {array.shape}")


def matrix_data(name: str, data: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Two or more positive definite matrices ``(N, D, D)``, and their log determinants."""
    array = validate.float_array(name, data)
    if array.ndim == 1:
        array = array[:, None, None]
    if array.ndim != 3 or not 0 < array.shape[1] == array.shape[2]:
        raise ValueError(f"{name} must have shape (N, D, D), got {array.shape}")
    if len(array) < 2:
        raise ValueError(f"{name} must hold at least 2 matrices, got {len(array)}")
    validate.require_finite(name, array)
    logs = log_dets(array)
    if logs.min() == -np.inf:
        raise ValueError(
            f"{name} must hold symmetric positive definite matrices, but number {logs.argmin()} "
            "is not one"
        )
    return array, logs


def log_det(matrix: FloatArray) -> float:
    """The log determinant of one matrix: ``-inf`` off the cone, and NaN if it holds NaN."""
    if np.count_nonzero(matrix != matrix.T):
        return float(log_dets(matrix[None])[0])
    return _symmetric_log_det(matrix)


def log_dets(matrices: FloatArray) -> FloatArray:
    """The same for matrices ``(n, D, D)``."""
    logs = np.empty(len(matrices))
    with np.errstate(all="ignore"):
        for block in block_slices(len(matrices), matrices.shape[1] ** 2):
            logs[block] = _block_log_dets(matrices[block])
    return logs


def _block_log_dets(matrices: FloatArray) -> FloatArray:
    exact = not np.count_nonzero(matrices != matrices.mT)
    symmetric = matrices if exact else 0.5 * matrices + 0.5 * matrices.mT
    try:
        pivots = np.linalg.cholesky(symmetric).diagonal(axis1=1, axis2=2)
        logs: FloatArray = 2 * np.einsum("ni->n", np.log(pivots))
    except np.linalg.LinAlgError:  # One failure refuses the whole stack.
        logs = np.array([_symmetric_log_det(matrix) for matrix in symmetric])
    if not exact or not math.isfinite(logs.sum()):
        finite = np.isfinite(matrices).all(axis=(1, 2))
        logs[~finite | np.isnan(logs)] = -np.inf
        doubtful = np.flatnonzero(finite & validate.asymmetric_entries(matrices).any(axis=(1, 2)))
        if doubtful.size:
            slack = asymmetry_slack(matrices[doubtful])
            refused = np.any(validate.asymmetric_entries(matrices[doubtful], slack), axis=(1, 2))
            logs[doubtful[refused]] = -np.inf
        logs[np.isnan(matrices).any(axis=(1, 2))] = np.nan
    return logs


def _symmetric_log_det(matrix: FloatArray) -> float:
    lower, failed = lapack.dpotrf(matrix, lower=1, clean=0)
    if failed:
        return -math.inf
    total = 2 * sum(map(math.log, lower.diagonal().tolist()))
    return total if math.isfinite(total) else -math.inf
