"""Square roots of covariance matrices.

The algebra never subtracts or inverts a covariance. It stacks roots (``cov = root @ root.T``)
and rotates their columns into triangular form, from which marginals and conditionals can be read.
Well-conditioned input takes one LAPACK call. The rest takes a pivoted path, which finds the rank
by comparing each number with the terms that produced it, so that units never matter.
"""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas, lapack

from .._core import validation as validate
from .._core.storable import State
from .._core.validation import ROUNDING_SLACK, FloatArray, IndexArray
from ._householder import Reflection
from ._root import SAFE_PIVOT, indefinite, pivoted_cholesky, without_rounding
from ._rounding import EPSILON

# A number this small, relative to the terms that cancelled to give it, is rounding error.
_CANCELLED = 128 * EPSILON
# How much cancellation a singular factor remembers; a cap stops growth along a chain.
_MAX_MAGNITUDE = 128.0


class Root:
    """A matrix ``(D, k)`` whose product with its transpose is a covariance.

    ``magnitudes`` holds, entry by entry, the size of the terms that went into ``array``. Rows
    with higher ``priorities`` are preferred as pivots.
    """

    priorities: FloatArray | None = None

    def __init__(
        self,
        array: FloatArray,
        magnitudes: FloatArray | None = None,
        priorities: FloatArray | None = None,
    ) -> None:
        self.array = array
        self._magnitudes = magnitudes
        self.priorities = priorities

    @property
    def magnitudes(self) -> FloatArray:
        return np.abs(self.array) if self._magnitudes is None else self._magnitudes

    def covariance(self) -> FloatArray:
        array = np.ascontiguousarray(self.array)  # Then the product is exactly symmetric.
        return array @ array.T

    def rows(self, positions: IndexArray) -> Root:
        """The root of some of the variables."""
        priorities = None if self.priorities is None else self.priorities[positions]
        return Root(self.array[positions], self.magnitudes[positions], priorities)

    def mapped(self, matrix: FloatArray) -> Root:
        """The root of ``matrix @ x``."""
        return Root(matrix @ self.array, np.abs(matrix) @ self.magnitudes)

    def plus(self, other: Root) -> Root:
        """The root of a sum of independent variables."""
        return Root(
            np.concatenate((self.array, other.array), axis=1),
            np.concatenate((self.magnitudes, other.magnitudes), axis=1),
        )

    def triangular(self) -> Factor:
        """The same covariance from as few columns as its rank."""
        return Factor(*_triangularize(self, len(self.array)))

    def graded(self, priorities: FloatArray) -> Factor:
        """The same covariance, with the variables of high priority confined to few columns."""
        ranked = Root(self.array, self._magnitudes, priorities)
        return Factor(*_pivoted_reflections(ranked, len(self.array)))

    def split(self, leading: int) -> tuple[Factor, FloatArray, Factor]:
        """Write the first ``leading`` variables as ``A u`` and the rest as ``B u + C v``.

        Returns A, B and C, for independent standard normal u and v. So A is the factor of the
        leading variables' marginal, and C that of the others' conditional.
        """
        array, pivots, magnitudes = _triangularize(self, leading)
        if pivots is None or magnitudes is None:
            first, rest = slice(leading), slice(leading, None)
            return Factor(array[first, first]), array[rest, first], Factor(array[rest, rest])
        rank = np.count_nonzero(pivots < leading)
        return (
            Factor(array[:leading, :rank], pivots[:rank], magnitudes[:leading, :rank]),
            array[leading:, :rank],
            Factor(array[leading:, rank:], pivots[rank:] - leading, magnitudes[leading:, rank:]),
        )


class Factor(Root):
    """A root ``(D, rank)`` whose rows ``pivots`` are lower triangular, with a positive diagonal.

    Without ``pivots`` it is the Cholesky factor. The other rows belong to variables that the
    pivots determine exactly.
    """

    def __init__(
        self,
        array: FloatArray,
        pivots: IndexArray | None = None,
        magnitudes: FloatArray | None = None,
    ) -> None:
        self.array = array
        self.pivots = pivots
        self.rank: int = array.shape[1]
        self.singular = self.rank < len(array)
        self._magnitudes = None
        if self.singular and magnitudes is not None:
            largest = np.abs(array).max(axis=1, keepdims=True, initial=0)
            self._magnitudes = np.minimum(magnitudes, _MAX_MAGNITUDE * largest)

    def state(self) -> State:
        """The arrays that a pickle keeps, since the covariance may have rounded detail away."""
        return {"root": self.array, "pivots": self.pivots, "magnitudes": self._magnitudes}

    @staticmethod
    def take_from(state: State) -> Factor:
        """The factor in a pickled state, whose entries are removed from it."""
        return Factor(state.pop("root"), state.pop("pivots"), state.pop("magnitudes"))

    @property
    def triangle(self) -> FloatArray:
        return self.array if self.pivots is None else self.array[self.pivots]

    @cached_property
    def log_det(self) -> float:
        """The log determinant of the covariance."""
        if self.singular:
            return -math.inf
        return 2 * math.fsum(map(math.log, self.triangle.diagonal().tolist()))

    @cached_property
    def whitener(self) -> FloatArray:
        """A left inverse ``(rank, D)``, which reads the pivots alone."""
        if self.pivots is None:
            return _invert_lower(self.array)
        whitener = np.zeros(self.array.shape[::-1])
        if self.rank:
            whitener[:, self.pivots] = _invert_lower(self.triangle)
        return whitener

    def inverse_covariance(self) -> FloatArray:
        return self.whitener.T @ self.whitener

    def reaches(self, point: FloatArray, centre: FloatArray) -> bool:
        """Whether ``point - centre`` lies in the span of the columns, up to rounding."""
        if not self.singular:
            return True
        difference = point - centre
        projector = self.array @ self.whitener
        slack = ROUNDING_SLACK * (np.abs(difference) + np.abs(self.array).sum(axis=1))
        slack += _CANCELLED * (np.abs(point) + np.abs(centre))
        miss = np.abs(difference - projector @ difference)
        return bool((miss <= slack + np.abs(projector) @ slack).all())


def read_covariance(name: str, value: ArrayLike, size: int) -> tuple[FloatArray, Factor]:
    """A positive semidefinite argument ``(size, size)``, cleaned of rounding, and its factor."""
    cov, factor = _cleaned(name, validate.square_matrix(name, value, size))
    if factor is None:
        raise indefinite(name)
    return cov, factor


def read_definite(
    name: str, value: ArrayLike, size: int | None = None
) -> tuple[FloatArray, Factor]:
    """The same for an argument that must be positive definite."""
    matrix, factor = _cleaned(name, validate.square_matrix(name, value, size))
    if factor is None or factor.singular:
        fault = "has a negative eigenvalue" if factor is None else "is singular"
        raise ValueError(f"{name} must be positive definite, but it {fault}")
    return matrix, factor


def read_covariances(name: str, stack: FloatArray) -> tuple[FloatArray, list[Factor]]:
    """The same for finite, positive semidefinite matrices ``(K, D, D)``."""
    covs = validate.averaged(stack)
    factors = [None] if covs is None else list(map(try_factorize, covs))
    if covs is None or None in factors:
        covs = without_rounding(name, stack)
        factors = list(map(try_factorize, covs))
    if None in factors:
        raise indefinite(name, factors.index(None))
    return covs, [factor for factor in factors if factor]


def _cleaned(name: str, matrix: FloatArray) -> tuple[FloatArray, Factor | None]:
    symmetric = validate.averaged(matrix)
    if symmetric is not None and (factor := try_factorize(symmetric)):
        return symmetric, factor
    matrix = without_rounding(name, matrix)
    return matrix, try_factorize(matrix)


def try_factorize(cov: FloatArray) -> Factor | None:
    """Factor a symmetric matrix, or return ``None`` if it has a negative eigenvalue."""
    lower, failed = lapack.dpotrf(cov, lower=1)
    if failed:
        return _pivoted_factor(cov)
    for pivot, variance in zip(lower.diagonal().tolist(), cov.diagonal().tolist(), strict=True):
        if not pivot * pivot > SAFE_PIVOT**2 * variance:
            return _pivoted_factor(cov)
    return Factor(lower)


def _pivoted_factor(cov: FloatArray) -> Factor | None:
    (spread,), (lower,), (order,), (rank,), (misfit,) = pivoted_cholesky(cov[None])
    if not misfit <= ROUNDING_SLACK:
        return None
    lower, pivots = lower[:, :rank], order[:rank]
    magnitudes = (lower != 0) / lower[pivots].diagonal()
    return Factor(spread * lower, pivots, spread * magnitudes)


def _invert_lower(lower: FloatArray) -> FloatArray:
    inverse: FloatArray = lapack.dtrtri(lower, lower=1)[0]
    return inverse


def _triangularize(
    root: Root, leading: int
) -> tuple[FloatArray, IndexArray | None, FloatArray | None]:
    """The arguments of a ``Factor`` whose first pivots come from the first ``leading`` rows."""
    size, columns = root.array.shape
    if columns >= size:
        packed = lapack.dgeqrf(root.array.T, lwork=64 * size)[0]
        diagonal = packed.diagonal()
        if (np.abs(diagonal) > SAFE_PIVOT * root.magnitudes.max(axis=1)).all():
            return np.tril(packed[:size].T * np.sign(diagonal)), None, None
    return _pivoted_reflections(root, leading)


def _pivoted_reflections(root: Root, leading: int) -> tuple[FloatArray, IndexArray, FloatArray]:
    """Householder steps with row and column pivoting, tracking the rounding in every entry.

    Column pivoting keeps a small noise from being absorbed by a wide prior in the same row.
    """
    array, magnitudes = root.array, root.magnitudes
    priorities = np.ones(len(array)) if root.priorities is None else root.priorities
    scale = np.ldexp(1.0, np.frexp(magnitudes.max(axis=1, keepdims=True, initial=0))[1])
    # In column order, what remains of each table is contiguous, and BLAS updates it in place.
    work = np.divide(array, scale, order="F")
    squared_magnitudes = np.divide(magnitudes, scale, order="F") ** 2
    pivots: list[int] = []
    for start, stop in ((0, leading), (leading, len(work))):
        while start < stop and len(pivots) < work.shape[1]:
            rest, history = work[:, len(pivots) :], squared_magnitudes[:, len(pivots) :]
            kept = rest * rest >= _CANCELLED**2 * history
            rest *= kept
            history *= kept
            sizes = np.abs(rest[start:stop])
            row = start + int((sizes.max(axis=1) * priorities[start:stop]).argmax())
            column = int(sizes[row - start].argmax())
            if rest[row, column] == 0:
                break
            for table in (rest, history):
                table[:, [0, column]] = table[:, [column, 0]]
            _reflect(rest, history, row)
            pivots.append(row)
    rank = len(pivots)
    return (
        scale * work[:, :rank],
        np.array(pivots, dtype=np.intp),
        scale * np.sqrt(np.abs(squared_magnitudes[:, :rank])),
    )


def _reflect(work: FloatArray, squared_magnitudes: FloatArray, row: int) -> None:
    """Mix the columns, in place, so that ``row`` keeps only a positive first entry."""
    reflection = Reflection.onto(work[row], 0)
    reflection.apply(work.T)
    norm = abs(reflection.image)
    if reflection.image < 0:
        work[:, 0] *= -1
    work[row] = 0
    work[row, 0] = norm
    # Independent errors add in squares, so they pass through the reflection's squared entries.
    squares = reflection.weight * reflection.normal**2
    mixed = squared_magnitudes @ squares
    squared_magnitudes *= 1 - 2 * squares
    blas.dger(1.0, mixed, squares, a=squared_magnitudes, overwrite_a=True)
    # The error in the pivot row tilts the reflection, and so reaches every row that leans on it.
    tilt = np.abs(squared_magnitudes[row])
    tilt[0] = 0
    blas.dger(1.0, (work[:, 0] / norm) ** 2, tilt, a=squared_magnitudes, overwrite_a=True)
