"""The rank-revealing square root of a covariance, and the repair of its rounding errors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from .._core import validation as validate
from .._core.validation import ROUNDING_SLACK, FloatArray, IndexArray
from . import _rounding
from ._rounding import EPSILON, Flags

# No pivoting is needed if each variable keeps this share of its spread given those before it.
SAFE_PIVOT = 1e-3


class Cholesky(NamedTuple):
    """Pivoted factors of a stack of correlation matrices. Columns past the rank are zero."""

    spreads: FloatArray  # (T, n, 1): the standard deviations, with 1 in place of 0.
    lower: FloatArray  # (T, n, n): triangular when its rows are taken in ``order``.
    order: IndexArray  # (T, n)
    ranks: list[int]
    misfits: FloatArray  # (T,): the largest error in a correlation. It is small if semidefinite.

    @property
    def roots(self) -> FloatArray:
        """Shape ``(T, n, n)``, with ``root.T @ root = cov``."""
        return np.ascontiguousarray((self.spreads * self.lower).mT)


def pivoted_cholesky(covs: FloatArray, tolerances: FloatArray | None = None) -> Cholesky:
    """Factor symmetric matrices ``(T, n, n)``, judging rank on each variable's own scale.

    A variable counts as determined by the pivots once the share of its variance that they leave is
    below the matrix's tolerance, by default the rounding of the factorisation itself.
    """
    count, size, _ = covs.shape
    variances = covs.diagonal(axis1=1, axis2=2)[:, :, None]
    varies = variances > 0
    spreads = np.sqrt(np.where(varies, variances, 1.0))
    limits = [4 * size * EPSILON] * count if tolerances is None else tolerances.tolist()
    triangles, order, ranks = np.zeros(covs.shape), np.empty((count, size), np.intp), []
    with np.errstate(over="ignore", invalid="ignore"):
        correlations = covs / spreads / spreads.mT
        for t, limit in enumerate(limits):
            packed, order[t], rank, _ = lapack.dpstrf(correlations[t], tol=limit, lower=1)
            triangles[t, :, :rank] = packed[:, :rank]
            ranks.append(rank)
        order -= 1
        lower = np.empty(covs.shape)
        lower[np.arange(count)[:, None], order] = np.tril(triangles)
        misfits = np.abs(correlations - lower @ lower.mT).max(axis=(1, 2))
    if np.count_nonzero(varies) < varies.size:
        misfits[((covs != 0) & ~varies).any(axis=(1, 2))] = np.inf
    return Cholesky(spreads, lower, order, ranks, misfits)


def covariance_roots(name: str, value: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """A covariance ``(n, n)`` or a stack ``(T, n, n)``, cleaned of rounding, and its roots.

    Both results are new arrays of the value's shape. The covariances are exactly symmetric, and
    ``root.T @ root = cov``. A root has as many rows that are not zero as the rank, and they come
    first. A variable with no variance has a column of zeros.
    """
    given = validate.finite_array(name, value)
    if given.ndim not in (2, 3) or not 0 < given.shape[-1] == given.shape[-2]:
        raise ValueError(f"{name} must have shape (n, n) or (T, n, n), got {given.shape}")
    stacked = (-1, *given.shape[-2:])
    if not np.count_nonzero(given != given.mT):
        roots = _plain_roots(given)
        if roots is not None:
            return given, roots
    covs = without_rounding(name, given)
    factors = pivoted_cholesky(covs.reshape(stacked))
    refused = np.flatnonzero(~(factors.misfits <= ROUNDING_SLACK))
    if refused.size:
        raise indefinite(name, int(refused[0]) if given.ndim == 3 else None)
    return covs, _with_exact_zeros(factors).roots.reshape(given.shape)


def indefinite(name: str, position: int | None = None) -> ValueError:
    """The error for a matrix, or one of a stack, that is not positive semidefinite."""
    culprit = name if position is None else f"{name}[{position}]"
    return ValueError(
        f"{culprit} must be positive semidefinite, but it gives some direction a negative variance"
    )


def without_rounding(name: str, given: FloatArray) -> FloatArray:
    """Finite matrices ``(..., n, n)``, with the faults that rounding explains taken out.

    ``_rounding`` has the rule. Real asymmetry is refused here; a matrix that is really indefinite
    stays so, for its factorisation to find.
    """
    stack = given.reshape(-1, *given.shape[-2:])
    covs, sound = _averaged(stack, ROUNDING_SLACK)
    sound &= pivoted_cholesky(covs).misfits <= ROUNDING_SLACK
    left = np.flatnonzero(~sound)
    if not left.size:
        return covs.reshape(given.shape)
    residues = np.zeros(stack.shape[:2], bool)
    residues[left] = _rounding.residues(stack[left])
    # A tiny variance may be real, so it is kept unless the matrix cannot be mended around it.
    for known in (np.zeros_like(residues), residues & _rounding.impossible_rows(stack), residues):
        if left.size:
            cleared = np.where(known[left, :, None] | known[left, None, :], 0.0, stack[left])
            covs[left], mended = _mended(cleared)
            left = left[~mended]
    return validate.symmetrized(name, covs.reshape(given.shape))


def _averaged(stack: FloatArray, slack: FloatArray | float) -> tuple[FloatArray, Flags]:
    """Matrices made symmetric if they are so within the slack, and which of them are."""
    symmetric: Flags = ~np.any(validate.asymmetric_entries(stack, slack), axis=(1, 2))
    averages = symmetric[:, None, None] & (stack != stack.mT)
    return np.where(averages, 0.5 * stack + 0.5 * stack.mT, stack), symmetric


def _mended(stack: FloatArray) -> tuple[FloatArray, Flags]:
    """Matrices made symmetric and semidefinite if they are so within their slack, and which are."""
    covs, symmetric = _averaged(stack, _rounding.asymmetry_slack(stack))
    sound = symmetric & (pivoted_cholesky(covs).misfits <= ROUNDING_SLACK)
    left = np.flatnonzero(symmetric & ~sound)
    slack = _rounding.slack(stack[left])
    # A pivot as small as the errors would magnify them, so the factorisation stops well before.
    factors = pivoted_cholesky(covs[left], slack / 16)
    close = factors.misfits <= slack
    roots = factors.roots[close]
    products = roots.mT @ roots
    covs[left[close]], sound[left[close]] = np.triu(products) + np.triu(products, 1).mT, True
    return covs, sound


def _plain_roots(covs: FloatArray) -> FloatArray | None:
    """Upper triangular roots, if no matrix needs pivoting."""
    try:
        roots: FloatArray = np.ascontiguousarray(np.linalg.cholesky(covs).mT)
    except np.linalg.LinAlgError:
        return None
    pivots, variances = (each.diagonal(axis1=-2, axis2=-1) for each in (roots, covs))
    return roots if (pivots > SAFE_PIVOT * np.sqrt(variances)).all() else None


def _with_exact_zeros(factors: Cholesky) -> Cholesky:
    """Clear the entries that cancelled, so that a variable owes nothing to later pivots."""
    lower = factors.lower
    pivot_rows = np.take_along_axis(lower, factors.order[:, :, None], axis=1)
    terms = np.abs(lower) @ np.abs(pivot_rows).mT
    remainders = np.abs(lower) * pivot_rows.diagonal(axis1=1, axis2=2)[:, None, :]
    cancelled = remainders < 2 * lower.shape[-1] * EPSILON * terms
    return factors._replace(lower=np.where(cancelled, 0.0, lower))
