"""The Wishart distribution, the conjugate prior of a Gaussian's precision matrix."""

import math
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from scipy.linalg import blas

from .._core import validation as validate
from .._core.blocks import block_slices
from .._core.distribution import Distribution, ExponentialForm, Values
from .._core.frozen import read_only
from .._core.overflow import refuses_overflow, require_finite_square
from .._core.special import gamma_entropy, log_gamma_peak, log_gamma_ratio
from .._core.storable import State
from .._core.validation import FloatArray
from ..gaussian._definite import Definite
from ..gaussian._factor import Root, read_covariance, read_definite
from ..gaussian._log_det_divergence import refine_divergences
from ..gaussian._natural import natural_matrix_factor
from ..sequential.moments import Moments, RunningMoments, is_empty, summarize
from ._fitting.wishart_equations import fit_wishart
from ._numerics.matrix_points import log_det, log_dets, matrix_data, matrix_points
from ._numerics.rounding import product_error
from .multivariate_student import MultivariateStudentT

# The dof multiplies the rounding in the exponent; past this it takes the careful form.
_LARGE_DOF = 500.0


class Wishart(Distribution):
    r"""The Wishart distribution of a positive definite matrix (PRML 2.155, 2.156).

    .. math::
        \mathcal{W}(\boldsymbol\Lambda \mid \mathbf{W}, \nu) = B(\mathbf{W}, \nu) \,
        |\boldsymbol\Lambda|^{(\nu - D - 1)/2}
        \exp\left\{ -\tfrac12 \operatorname{Tr}(\mathbf{W}^{-1} \boldsymbol\Lambda) \right\}

    A point has shape ``(D, D)``. As a prior, it is for the precision of data whose mean is known.

    Args:
        scale: W, of shape ``(D, D)``, symmetric and positive definite.
        dof: The degrees of freedom, any real number above D - 1.

    Examples:
        >>> Wishart([[2, 1], [1, 1]], dof=3).mean
        array([[6., 3.],
               [3., 3.]])
    """

    dof: float
    _scale: Definite

    def __init__(self, scale: ArrayLike, dof: float) -> None:
        scale, factor = read_definite("scale", scale)
        dof = validate.real("dof", dof)
        if dof <= len(scale) - 1:
            raise ValueError(f"dof must be above D - 1 = {len(scale) - 1}, got {dof}")
        self._set(scale=scale, dof=dof, _scale=Definite(factor))

    @classmethod
    def fit(cls, data: ArrayLike) -> Wishart:
        r"""Maximum likelihood from positive definite matrices ``(N, D, D)``, not all equal.

        The mean :math:`\nu \mathbf{W}` matches the data's, and so does the mean log determinant.

        Examples:
            >>> round(Wishart.fit(Wishart(np.eye(2), dof=5).sample(5000, rng=0)).dof)
            5
        """
        return cls(*fit_wishart(*matrix_data("data", data)))

    @cached_property
    def scale(self) -> FloatArray:
        """The matrix W, of shape ``(D, D)``."""
        return read_only(self._scale.matrix())

    @property
    def dim(self) -> int:
        """The number of rows of a point, D."""
        return self._scale.factor.rank

    @property
    def mean(self) -> FloatArray:
        r""":math:`\nu \mathbf{W}`, of shape ``(D, D)``."""
        return self.dof * self.scale

    @property
    def var(self) -> FloatArray:
        r"""The variance of each entry, :math:`\nu (W_{ij}^2 + W_{ii} W_{jj})`."""
        diagonal = self.scale.diagonal()
        return self.dof * (self.scale**2 + np.outer(diagonal, diagonal))

    @property
    def mode(self) -> FloatArray:
        r""":math:`(\nu - D - 1) \mathbf{W}`.

        For dof below D + 1 the density is infinite at every singular matrix, so the mode is NaN,
        or zero in one dimension.
        """
        if self.dim > 1 and self.dof < self.dim + 1:
            return np.full_like(self.scale, np.nan)
        return max(self.dof - self.dim - 1, 0) * self.scale

    def logpdf(self, x: ArrayLike) -> Values:
        """The log density at ``(..., D, D)``: ``-inf`` unless symmetric and positive definite.

        Examples:
            >>> Wishart(np.eye(2), dof=3).logpdf([np.eye(2), -np.eye(2)])
            array([-3.53102425,        -inf])
        """
        dim = self.dim
        points = matrix_points("x", x, dim)
        if points.ndim == 2 and self.dof <= _LARGE_DOF:
            log = log_det(points)
            if not math.isfinite(log):
                return log
            trace = blas.ddot(points.ravel(), self._inverse_mean)
            if math.isfinite(trace):
                return float(self._from_divergence(trace - dim - (log - self._mean_log_det), log))
        flat = points.reshape(-1, dim, dim)
        return self._log_densities(flat, log_dets(flat)).reshape(points.shape[:-2])[()]

    def entropy(self) -> float:
        r"""The entropy in nats.

        .. math::
            -\ln B(\mathbf{W}, \nu) - \tfrac{\nu - D - 1}{2} \mathbb{E}[\ln |\boldsymbol\Lambda|]
            + \tfrac{\nu D}{2}

        Examples:
            >>> print(f"{Wishart(np.eye(2), dof=3).entropy():.4f}")
            5.5310
        """
        dim = self.dim
        # Written through gamma entropies, it has no terms that grow with the dof and cancel.
        gammas = sum(
            gamma_entropy(shape) + i / 2 + (dim - 1 - i) / 2 * float(special.digamma(shape))
            for i, shape in enumerate(self._shapes)
        )
        volume = (dim + 1) / 2 * (self._scale.log_det + dim * math.log(2))
        return gammas + volume + dim * (dim - 1) / 4 * math.log(math.pi)

    def expected_log_det(self) -> float:
        r"""The mean of the log determinant.

        .. math:: \sum_{i=1}^D \psi(\tfrac{\nu + 1 - i}{2}) + D \ln 2 + \ln |\mathbf{W}|

        Examples:
            >>> print(f"{Wishart(1, dof=2).expected_log_det():.4f}")
            0.1159
        """
        digammas = float(special.digamma(self._shapes).sum())
        return digammas + self.dim * math.log(2) + self._scale.log_det

    def exponential_form(self) -> ExponentialForm:
        r"""The form of PRML 2.194, with h = 1 and g = B.

        .. math::
            \boldsymbol\eta = (\tfrac{\nu - D - 1}{2}, -\tfrac12 \mathbf{W}^{-1}), \qquad
            \mathbf{u}(\boldsymbol\Lambda) = (\ln |\boldsymbol\Lambda|, \boldsymbol\Lambda)

        Examples:
            >>> Wishart(2, dof=5).exponential_form().eta
            array([ 1.5 , -0.25])
        """
        dim = self.dim
        eta = np.append((self.dof - dim - 1) / 2, -0.5 * self._scale.inverse().matrix())
        form = ExponentialForm(eta, partial(_u, dim), partial(_log_h, dim), partial(_log_g, dim))
        return form._of(self)

    @refuses_overflow
    def update(self, data: ArrayLike | RunningMoments, *, mean: ArrayLike) -> Wishart:
        r"""The posterior of a precision matrix that has this prior (PRML exercise 2.45).

        .. math::
            \nu_N = \nu + N, \qquad \mathbf{W}_N^{-1} = \mathbf{W}^{-1}
            + \sum_n (\mathbf{x}_n - \boldsymbol\mu) (\mathbf{x}_n - \boldsymbol\mu)^T

        Args:
            data: Points ``(N, D)``, one point ``(D,)``, or their ``RunningMoments``.
            mean: The known mean of a point, ``(D,)``.

        Examples:
            >>> Wishart(1, dof=2).update([1, 2, 3], mean=1)
            Wishart(scale=[[0.16666667]], dof=5.0)
        """
        centre = validate.vector("mean", mean, self.dim)
        if is_empty(data, self.dim):
            return self
        return self._absorb(*self._squares_about(data, centre))

    @refuses_overflow
    def predictive(self, *, mean: ArrayLike) -> MultivariateStudentT:
        r"""The distribution of a new point with known ``mean``: a t with :math:`\nu - D + 1` dof.

        Examples:
            >>> Wishart(np.eye(2), dof=4).predictive(mean=[1, 2])
            MultivariateStudentT(loc=[1, 2], precision=[[3, 0], [0, 3]], dof=3.0)
        """
        return self._student(validate.vector("mean", mean, self.dim), 1.0)

    def log_evidence(self, data: ArrayLike | RunningMoments, *, mean: ArrayLike) -> float:
        r"""The log density of all the data with their precision integrated out; see ``update``.

        .. math:: \ln B(\mathbf{W}, \nu) - \ln B(\mathbf{W}_N, \nu_N) - \tfrac{N D}{2} \ln 2\pi

        Examples:
            >>> print(f"{Wishart(1, dof=2).log_evidence([1, 2, 3], mean=1):.4f}")
            -5.9118
        """
        centre = validate.vector("mean", mean, self.dim)
        if is_empty(data, self.dim):
            return 0.0
        return self._log_evidence(*self._squares_about(data, centre))

    def _state(self) -> State:
        return self._arguments() | self._scale.state()

    def _restore(self, state: State) -> None:
        self._set(_scale=Definite.take_from(state), **state)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        roots = self._scale.root @ self._draw_triangles(math.prod(shape), rng)
        return (roots @ roots.mT).reshape(*shape, self.dim, self.dim)

    def _draw_triangles(self, size: int, rng: np.random.Generator) -> FloatArray:
        """Cholesky factors of draws with unit scale (Bartlett's decomposition)."""
        dim = self.dim
        triangles = np.zeros((size, dim, dim))
        triangles[:, np.tri(dim, k=-1, dtype=bool)] = rng.standard_normal((size, math.comb(dim, 2)))
        diagonals = triangles.reshape(size, dim * dim)[:, :: dim + 1]
        np.sqrt(rng.chisquare(self.dof - np.arange(dim), (size, dim)), out=diagonals)
        return triangles

    @property
    def _shapes(self) -> list[float]:
        """The arguments of the gamma functions in B."""
        return [(self.dof - i) / 2 for i in range(self.dim)]

    @cached_property
    def _inverse_mean(self) -> FloatArray:
        return self._scale.inverse().matrix().ravel() / self.dof

    @cached_property
    def _mean_log_det(self) -> float:
        return self._scale.log_det + self.dim * math.log(self.dof)

    @cached_property
    def _log_constant(self) -> float:
        """D n (ln n - 1) less the log multivariate gamma function of n, which is half the dof."""
        dim, half = self.dim, self.dof / 2
        ratios = sum(log_gamma_ratio(shape, i / 2) for i, shape in enumerate(self._shapes))
        return dim * log_gamma_peak(half) + ratios - dim * (dim - 1) / 4 * math.log(math.pi)

    def _from_divergence(self, divergence: Any, log: Any) -> Any:
        """The log density, from a point's divergence from the mean and its log determinant."""
        return self._log_constant - 0.5 * self.dof * divergence - 0.5 * (self.dim + 1) * log

    def _log_densities(self, points: FloatArray, logs: FloatArray) -> FloatArray:
        """The log density at ``(n, D, D)``, whose log determinants are ``logs``."""
        dim = self.dim
        with np.errstate(all="ignore"):
            traces = points.reshape(-1, dim * dim) @ self._inverse_mean
            divergences = traces - dim - (logs - self._mean_log_det)
            if self.dof > _LARGE_DOF:
                mean, rounding = self._scale.times(self.dof), product_error(self.dof, self.scale)
                for block in block_slices(len(points), dim * dim):
                    differences = points[block] - self.mean - rounding
                    divergences[block] = refine_divergences(divergences[block], differences, mean)
            densities: FloatArray = self._from_divergence(divergences, logs)
        densities[np.isnan(densities) & ~np.isnan(logs)] = -np.inf
        return densities

    def _squares_about(
        self, data: ArrayLike | RunningMoments, centre: FloatArray
    ) -> tuple[Root, int]:
        moments = summarize(data, self.dim)
        return scatter_root(moments, centre, moments.size), moments.size

    def _absorb(self, squares: Root, size: int) -> Wishart:
        """The posterior after ``size`` points whose sum of squares has the root ``squares``."""
        inverse_scale = Root(self._scale.inverse().root).plus(squares).triangular()
        if inverse_scale.singular:
            raise ValueError(
                "scale must not be so large that the posterior is singular to rounding"
            )
        require_finite_square(inverse_scale.array)
        posterior = object.__new__(Wishart)
        posterior._set(dof=self.dof + size, _scale=Definite(inverse_scale).inverse())
        return posterior

    def _log_evidence(self, squares: Root, size: int) -> float:
        posterior_log_det = self._absorb(squares, size)._scale.log_det
        growth = self._scale.log_det - posterior_log_det
        if growth < 1:  # A firm prior barely moves, and its large dof would multiply the rounding.
            stretches = np.linalg.svd(self._scale.root.T @ squares.array, compute_uv=False)
            growth = float(np.log1p(stretches**2).sum())
        gammas = sum(log_gamma_ratio(shape, size / 2) for shape in self._shapes)
        per_point = 0.5 * (posterior_log_det - self.dim * math.log(math.pi))
        return gammas + size * per_point - 0.5 * self.dof * growth

    def _student(self, loc: FloatArray, multiple: float) -> MultivariateStudentT:
        """The distribution of a Gaussian point whose precision is ``multiple`` times a draw."""
        dof = self.dof - (self.dim - 1)
        return MultivariateStudentT._of(loc, self._scale.times(multiple * dof), dof)


def scatter_root(moments: Moments, centre: FloatArray, weight: float) -> Root:
    """A root of S + weight d d', for d the mean less ``centre``. The sum itself could lose S."""
    offset = math.sqrt(weight) * moments.offset_from(centre)
    _, scatter = read_covariance("data's scatter", moments.scatter, len(centre))
    return scatter.plus(Root(offset[:, None]))


def _u(dim: int, x: ArrayLike) -> FloatArray:
    points = matrix_points("x", x, dim)
    flat = points.reshape(-1, dim, dim)
    statistics = np.column_stack((log_dets(flat), flat.reshape(-1, dim * dim)))
    return statistics.reshape(*points.shape[:-2], 1 + dim * dim)


def _log_h(dim: int, x: ArrayLike) -> Values:
    return np.zeros(matrix_points("x", x, dim).shape[:-2])[()]


def _log_g(dim: int, eta: FloatArray) -> float:
    half_dof = eta[0] + (dim + 1) / 2
    log_det_term = natural_matrix_factor(eta[1:], dim).log_det - dim * math.log(2)
    return float(half_dof * log_det_term - special.multigammaln(half_dof, dim))
