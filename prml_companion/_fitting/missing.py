"""Missing entries: the E step for a Gaussian vector, and the gaps before a series starts."""

import numpy as np

from .._core.validation import FloatArray


def gain_from_seen(cov: FloatArray, seen: np.ndarray) -> FloatArray:
    """For each row of ``seen``, the matrix that predicts all the entries from those that are seen.

    ``seen`` is ``(N, D)``. ``cov`` is ``(D, D)`` or ``(N, D, D)``, and may be singular.
    """
    identity = np.eye(seen.shape[1])
    if not (cov * (1 - identity)).any():
        gain: FloatArray = identity * seen[:, None, :]
        return gain
    scale = np.sqrt(cov.diagonal(axis1=-2, axis2=-1))[..., None, :]
    scale = np.where(scale > 0, scale, 1)
    correlation = cov / scale / scale.mT
    if cov.ndim == 2:  # Rows with the same gaps share their gain.
        _, first, kinds = np.unique(
            np.packbits(seen, axis=1), return_index=True, return_inverse=True, axis=0
        )
    else:
        first = kinds = np.arange(len(seen))
    mask = seen[first, None, :]
    inverse = np.linalg.pinv(correlation * mask * mask.mT, hermitian=True)
    gains: FloatArray = scale.mT * (correlation @ inverse) * mask / scale
    return gains[kinds.ravel()]


def without_leading_gaps(y: FloatArray) -> list[tuple[FloatArray, int]]:
    """The series from their first readings on, grouped by that step, and each group with it."""
    if not np.isnan(y[..., 0, :]).all(axis=-1).any():
        return [(y, 0)]
    batch = y.reshape(-1, *y.shape[-2:])
    batch = batch[~np.isnan(batch).all(axis=(1, 2))]
    firsts = np.argmin(np.isnan(batch).all(axis=2), axis=1)
    return [(batch[firsts == first, first:], int(first)) for first in np.unique(firsts)]
