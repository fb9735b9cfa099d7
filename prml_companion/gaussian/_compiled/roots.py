"""Square roots of a stack of covariance matrices: the quick way past ``covariance_roots``."""

import math

from ..._core.compiler.simd import view
from ..._core.validation import FloatArray
from .dense import UNDERFLOW

REGULAR, SINGULAR, DOUBTFUL = range(3)

_EPSILON = 2.0**-52
# Variables keep their order, which keeps the root triangular, unless one is this much weaker.
_WEAK_PIVOT = 1 / 8


def factor(covs: FloatArray, roots: FloatArray, scratch: FloatArray, slack: float) -> int:
    """Fill zeroed ``roots`` so that ``root.T @ root = cov``, by pivoted Cholesky steps.

    Rank is judged against each variable's own variance, and unused rows come last. ``scratch``
    is ``(2, n, n)``. Returns the worst finding: a matrix is ``DOUBTFUL`` unless it is finite,
    symmetric, and semidefinite to within ``slack``.
    """
    size = covs.shape[1]
    rest, share = view(scratch, 0), view(scratch, 1)
    noise = 8 * size * _EPSILON
    finding = REGULAR
    for t in range(covs.shape[0]):
        cov, root = view(covs, t), view(roots, t)
        for i in range(size):
            for j in range(i + 1):
                if cov[i, j] - cov[j, i] != 0:
                    return DOUBTFUL
                rest[i, j] = cov[i, j]
            share[0, i] = 1 / cov[i, i] if cov[i, i] > UNDERFLOW else 0.0
        rank = first = 0  # The variables before ``first`` have been pivots.
        while rank < size:
            pivot = first
            if not rest[first, first] * share[0, first] >= _WEAK_PIVOT:
                strongest = 0.0
                for i in range(first, size):
                    strongest = max(strongest, rest[i, i] * share[0, i])
                if not strongest > noise:
                    break
                while not rest[pivot, pivot] * share[0, pivot] >= _WEAK_PIVOT * strongest:
                    pivot += 1
            inverse = 1 / math.sqrt(rest[pivot, pivot])
            for i in range(first, size):
                low, high = (pivot, i) if i > pivot else (i, pivot)
                if abs(rest[high, low]) > noise * abs(cov[high, low]) or i == pivot:
                    root[rank, i] = rest[high, low] * inverse
                rest[high, low] = 0.0
            rank, first = rank + 1, first + (pivot == first)
            for i in range(first, size):
                if root[rank - 1, i] != 0 and i != pivot:
                    for j in range(first, i + 1):
                        rest[i, j] -= root[rank - 1, i] * root[rank - 1, j] * (j != pivot)
        if rank < size:
            finding = SINGULAR
            for i in range(size):
                for j in range(i + 1):
                    scale = math.sqrt(cov[i, i]) * math.sqrt(cov[j, j])
                    if not abs(rest[i, j]) <= slack * scale + UNDERFLOW:
                        return DOUBTFUL
    return finding
