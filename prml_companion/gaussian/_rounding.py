"""How far rounding may have taken a computed covariance from symmetric and semidefinite.

An entry is judged against the standard deviations of its own row and column, so that units do not
matter, and may be wrong in the last half of its digits. There are three further allowances.

- Numbers with few binary digits were rounded more coarsely: they have been in single precision,
  or are what remains of a subtraction. Their slack is wider.
- The inverse of an ill-conditioned matrix is asymmetric in proportion to its condition number.
- A variable whose true variance is zero has no scale of its own. It is taken as exactly known if
  its whole row is no larger than the rounding in the largest variance. But if all such rows are
  far smaller than that, they are in other units, and are judged on their own scale.

Rounding does not produce short decimals such as -1 or 1e-20, so a row of these was written as it
stands, and gets neither the first allowance nor the last.

Every function takes a stack ``(T, n, n)`` of finite matrices.
"""

import numpy as np
from numpy.typing import NDArray

from .._core.validation import ROUNDING_SLACK, FloatArray

Flags = NDArray[np.bool_]

EPSILON = 2.0**-52
_SINGLE_BITS, _SINGLE_EPSILON = 24, 2.0**-23
_SMALLEST = float(np.finfo(float).tiny)

# A short computation may lose this many units in the last place, but no slack passes the limit.
_LOST_UNITS = 2.0**11
_WIDEST_SLACK = 2.0**-13
# An entry with no more binary digits than this is what a subtraction left of its terms' rounding.
_CANCELLED_BITS = 12


def slack(covs: FloatArray) -> FloatArray:
    """The error ``(T,)`` allowed in a correlation."""
    bits, written = _row_bits(covs), _written_rows(covs)
    coarsest = np.where(written, 0.0, np.ldexp(_LOST_UNITS, -bits)).max(axis=1)
    allowed: FloatArray = coarsest.clip(ROUNDING_SLACK, _WIDEST_SLACK)
    return allowed


def asymmetry_slack(covs: FloatArray) -> FloatArray:
    """The difference ``(T, 1, 1)`` allowed between a correlation and its mirror image."""
    size = covs.shape[-1]
    spreads = np.sqrt(np.abs(covs.diagonal(axis1=1, axis2=2)))
    spreads[spreads == 0] = 1
    with np.errstate(over="ignore"):
        correlations = (covs / spreads[:, :, None] / spreads[:, None, :]).clip(-2, 2)
    eigenvalues = np.linalg.eigvalsh(correlations + correlations.mT)
    least, greatest = eigenvalues[:, 0], eigenvalues[:, -1]
    invertible = least > size * EPSILON * greatest
    conditions = np.divide(greatest, least, out=np.zeros(len(covs)), where=invertible)
    of_inverse = np.minimum(4 * size * EPSILON * conditions, _WIDEST_SLACK)
    allowed: FloatArray = np.maximum(slack(covs), of_inverse)
    return allowed[:, None, None]


def residues(covs: FloatArray) -> Flags:
    """The variables ``(T, n)`` whose whole row and column may be the rounding of a true zero."""
    variances, bits = covs.diagonal(axis1=1, axis2=2), _row_bits(covs)
    entries = np.maximum(np.abs(covs), np.abs(covs.mT))
    sizes, largest = entries.max(axis=2), variances.max(axis=1, keepdims=True)
    in_single = bits.max(axis=1, keepdims=True) <= _SINGLE_BITS
    epsilon = np.where(in_single, _SINGLE_EPSILON, EPSILON)
    # Single precision blurs a decimal, so fewer of its digits can be told from chance.
    written = _written_rows(covs) | (in_single & _written_rows(covs, 2, _SINGLE_EPSILON))
    # The terms that cancelled may have been of another size than the largest variance left.
    cancelled = bits <= _CANCELLED_BITS
    small = ~written & (sizes <= np.where(cancelled, _WIDEST_SLACK, epsilon**0.8) * largest)
    least = np.where(cancelled, 2.0**-30, 2.0**-12) * EPSILON * largest
    rounded = small & np.any(small & (sizes >= least), axis=1, keepdims=True)
    # A variance underflows long before its covariances do.
    reach = np.sqrt(_SMALLEST) * np.sqrt(np.maximum(variances, _SMALLEST))
    underflowed = (entries <= reach[:, None, :]).all(axis=2) & (np.abs(variances) < _SMALLEST)
    found: Flags = rounded | underflowed
    return found


def impossible_rows(covs: FloatArray) -> Flags:
    """The variables ``(T, n)`` with a negative variance, a correlation beyond 1 or asymmetry."""
    spreads = np.sqrt(np.maximum(covs.diagonal(axis1=1, axis2=2), 0))
    bounds, halves = 0.5 * spreads[:, :, None] * spreads[:, None, :], 0.5 * covs
    excess = np.maximum(np.abs(halves) - bounds, np.abs(halves - halves.mT))
    found: Flags = np.any(excess > ROUNDING_SLACK * bounds, axis=2)
    return found


def _row_bits(covs: FloatArray) -> NDArray[np.intc]:
    """The most significant binary digits that an entry of each row or column has, ``(T, n)``."""
    mantissas = np.ldexp(np.frexp(covs)[0], 53).astype(np.int64)
    trailing_zeros = np.frexp(mantissas & -mantissas)[1] - 1
    bits = np.where(covs == 0, 0, 53 - trailing_zeros)
    most: NDArray[np.intc] = np.maximum(bits, bits.mT).max(axis=2)
    return most


def _written_rows(covs: FloatArray, digits: int = 6, epsilon: float = EPSILON) -> Flags:
    """The variables ``(T, n)`` whose entries have this many decimal digits at most, to rounding."""
    sizes = np.where(np.abs(covs) < _SMALLEST, 1.0, np.abs(covs))
    leading = sizes / 10 ** np.floor(np.log10(sizes))
    short = np.abs(leading - leading.round(digits - 1)) <= 4 * epsilon * leading
    written: Flags = np.all(short & short.mT, axis=2)
    return written
