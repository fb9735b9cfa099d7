"""Tr(M) - ln|M| - D, where M is a matrix relative to a reference. It is never negative."""

import numpy as np

from .._core.special import deviances
from .._core.validation import FloatArray
from ._definite import Definite

# Below this the plain formula has begun to lose digits to cancellation.
_CLOSE = 0.1


def refine_divergences(
    plain: FloatArray, differences: FloatArray, reference: Definite
) -> FloatArray:
    """Redo the small values of the plain formula ``(n,)`` from matrices less the reference."""
    divergences = np.maximum(plain, 0)
    close = plain < _CLOSE
    # With a pivoted reference, the differences are mostly rounding in its thin directions.
    if reference.factor.pivots is None and close.any():
        inverse_root = reference.inverse().root
        relative = inverse_root.T @ differences[close] @ inverse_root
        excesses = np.asarray(np.linalg.eigvalsh(relative), dtype=np.float64)
        divergences[close] = deviances(1.0, 1 + excesses, -excesses).sum(axis=1)
    return divergences
