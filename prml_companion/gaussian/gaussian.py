"""The multivariate Gaussian distribution and its algebra."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from .._core import validation as validate
from .._core.cumulative import OverVectors
from .._core.distribution import ExponentialForm, Values
from .._core.frozen import read_only
from .._core.overflow import refuses_overflow, require_finite_square
from .._core.special import LOG_2PI
from .._core.storable import State
from .._core.validation import FloatArray, IndexArray
from ..sequential.moments import RunningMoments, is_empty, summarize
from ._bayes import Reversal
from ._definite import Definite
from ._distance import squared_distance
from ._factor import Factor, Root, read_covariance, read_definite, try_factorize
from ._log_det_divergence import refine_divergences
from ._natural import gaussian_form


class Gaussian(OverVectors):
    r"""The Gaussian distribution of a vector (PRML 2.43).

    .. math::
        \mathcal{N}(\mathbf{x} \mid \boldsymbol\mu, \boldsymbol\Sigma)
        = (2\pi)^{-D/2} |\boldsymbol\Sigma|^{-1/2} \exp\left\{ -\tfrac12
        (\mathbf{x} - \boldsymbol\mu)^T \boldsymbol\Sigma^{-1} (\mathbf{x} - \boldsymbol\mu)
        \right\}

    The covariance may be singular. The algebra and sampling then work as ever, but there is no
    density and no precision, and asking for them raises ``ValueError``.

    Args:
        mean: Shape ``(D,)``.
        cov: Shape ``(D, D)``, symmetric and positive semidefinite.

    Examples:
        >>> joint = Gaussian([0, 1], [[4, 2], [2, 2]])
        >>> joint.condition([0], [2.0])
        Gaussian(mean=[2], cov=[[1]])
        >>> print(f"{joint.logpdf([0, 1]):.4f}")
        -2.5310
    """

    mean: FloatArray
    _factor: Factor
    __array_ufunc__ = None  # So that ``array + gaussian`` comes to ``__radd__``.

    def __init__(self, mean: ArrayLike, cov: ArrayLike) -> None:
        mean = validate.vector("mean", mean)
        cov, factor = read_covariance("cov", cov, len(mean))
        self._set(mean=mean, cov=cov, _factor=factor)

    @staticmethod
    def _of(mean: FloatArray, factor: Factor, **known: FloatArray) -> Gaussian:
        """A result of the algebra. Its factor can hold detail that ``cov`` would round away."""
        if "cov" not in known:
            require_finite_square(factor.array)
        gaussian = object.__new__(Gaussian)
        gaussian._set(mean=mean, _factor=factor, **known)
        return gaussian

    @classmethod
    @refuses_overflow
    def from_precision(cls, mean: ArrayLike, precision: ArrayLike) -> Gaussian:
        r"""The Gaussian with covariance :math:`\boldsymbol\Lambda^{-1}` (PRML 2.68).

        Examples:
            >>> Gaussian.from_precision([0, 0], [[2, -1], [-1, 1]])
            Gaussian(mean=[0, 0], cov=[[1, 1], [1, 2]])
        """
        mean = validate.vector("mean", mean)
        precision, factor = read_definite("precision", precision, len(mean))
        root = Root(factor.whitener.T)
        return cls._of(mean, root.triangular(), precision=precision)

    @classmethod
    def fit(cls, data: ArrayLike | RunningMoments) -> Gaussian:
        """The maximum-likelihood Gaussian: the data's mean and covariance (PRML 2.121, 2.122).

        Args:
            data: Points ``(N, D)``, or their ``RunningMoments``. They must span all D dimensions,
                which takes N > D, since otherwise the likelihood has no maximum.

        Examples:
            >>> Gaussian.fit([[0, 0], [2, 0], [0, 4], [2, 4]])
            Gaussian(mean=[1, 2], cov=[[1, 0], [0, 4]])
        """
        moments = summarize(data)
        cov = moments.scatter / moments.size
        validate.require_more_points_than(len(cov), moments.size)
        factor = try_factorize(cov)
        if factor is None or factor.singular:
            raise ValueError(
                "data must vary in every direction, but a column is constant or a linear function "
                "of the others, so the likelihood has no maximum"
            )
        return cls._of(moments.mean, factor, cov=cov)

    @cached_property
    def cov(self) -> FloatArray:
        """The covariance ``(D, D)`` (PRML 2.64)."""
        return read_only(self._factor.covariance())

    @cached_property
    def precision(self) -> FloatArray:
        """The inverse of the covariance, ``(D, D)`` (PRML 2.68)."""
        return read_only(self._definite("precision").inverse_covariance())

    @property
    def var(self) -> FloatArray:
        """The variance of each entry, ``(D,)``."""
        return self.cov.diagonal()

    @property
    def mode(self) -> FloatArray:
        """The most probable point, which is the mean."""
        return self.mean

    @property
    def dim(self) -> int:
        """The length of a point, D."""
        return len(self.mean)

    @property
    def rank(self) -> int:
        """The dimension of the support: below D if the covariance is singular."""
        return self._factor.rank

    def logpdf(self, x: ArrayLike) -> Values:
        """The log density at points ``(..., D)`` (PRML 2.43).

        Examples:
            >>> Gaussian([0, 0], np.eye(2)).logpdf([[0, 0], [1, 1]])
            array([-1.83787707, -2.83787707])
        """
        log_density = self.squared_mahalanobis(x)
        log_density *= -0.5
        log_density += self._log_peak
        return log_density

    def squared_mahalanobis(self, x: ArrayLike) -> Values:
        r"""The squared distance :math:`\Delta^2` of points ``(..., D)`` from the mean (PRML 2.44).

        Examples:
            >>> Gaussian([0, 0], [[4, 0], [0, 1]]).squared_mahalanobis([2, 3])
            10.0
        """
        points = validate.vector_points("x", x, len(self.mean))
        return squared_distance(points, self.mean, self._definite("density").whitener)

    def entropy(self) -> float:
        r"""The entropy in nats (PRML 2.283), which is ``-inf`` for a singular covariance.

        .. math:: \tfrac12 \ln |\boldsymbol\Sigma| + \tfrac{D}{2} (1 + \ln 2\pi)

        Examples:
            >>> print(f"{Gaussian([0, 0], np.eye(2)).entropy():.4f}")
            2.8379
        """
        return 0.5 * self.dim - self._log_peak

    def characteristic_function(self, t: ArrayLike) -> complex | NDArray[np.complex128]:
        r"""The expectation of :math:`\exp(i \mathbf{t}^T \mathbf{x})`, for t of shape ``(..., D)``.

        .. math::
            \exp(i \mathbf{t}^T \boldsymbol\mu
            - \tfrac12 \mathbf{t}^T \boldsymbol\Sigma \mathbf{t})

        Examples:
            >>> print(f"{Gaussian(np.pi / 4, 2).characteristic_function(1):.4f}")
            0.2601+0.2601j
        """
        t = validate.vector_points("t", t, self.dim)
        validate.require_finite("t", t)
        spread = t @ self._factor.array
        exponent = 1j * (t @ self.mean) - 0.5 * np.einsum("...i,...i", spread, spread)
        values: NDArray[np.complex128] = np.exp(exponent)
        return values

    def kl_divergence(self, other: Gaussian) -> float:
        r"""The divergence KL(self || other) in nats, with other's moments m and L (PRML ex. 2.13).

        .. math::
            \tfrac12 \left\{ \ln \frac{|\mathbf{L}|}{|\boldsymbol\Sigma|}
            + \operatorname{Tr}(\mathbf{L}^{-1} \boldsymbol\Sigma) - D
            + (\boldsymbol\mu - \mathbf{m})^T \mathbf{L}^{-1} (\boldsymbol\mu - \mathbf{m}) \right\}

        It is infinite unless the two have the same support.

        Examples:
            >>> Gaussian([0, 0], np.eye(2)).kl_divergence(Gaussian([3, 4], np.eye(2)))
            12.5
        """
        require_gaussian("other", other, self.dim)
        own, theirs = self._factor, other._factor
        if own.rank != theirs.rank:
            return math.inf
        if theirs.singular and theirs.pivots is not None:
            if own.plus(theirs).triangular().rank > own.rank:
                return math.inf
            if not theirs.reaches(self.mean, other.mean):
                return math.inf
            free = theirs.pivots
            return self.marginal(free).kl_divergence(other.marginal(free)) if len(free) else 0.0
        plain = np.square(theirs.whitener @ own.array).sum(keepdims=True)[0] - self.dim
        plain -= own.log_det - theirs.log_det
        (spread,) = refine_divergences(plain, (self.cov - other.cov)[None], Definite(theirs))
        return 0.5 * float(spread + other.squared_mahalanobis(self.mean))

    def exponential_form(self) -> ExponentialForm:
        r"""The form of PRML 2.194, with :math:`h = (2\pi)^{-D/2}` (PRML exercise 2.57).

        .. math::
            \boldsymbol\eta = (\boldsymbol\Lambda \boldsymbol\mu, -\tfrac12 \boldsymbol\Lambda),
            \qquad \mathbf{u}(\mathbf{x}) = (\mathbf{x}, \mathbf{x} \mathbf{x}^T)

        Examples:
            >>> Gaussian(2, 4).exponential_form().eta
            array([ 0.5  , -0.125])
        """
        return gaussian_form(self.mean, self.precision)._of(self)

    def marginal(self, indices: ArrayLike) -> Gaussian:
        """The distribution of the entries ``indices``, in the order given (PRML 2.98).

        Examples:
            >>> Gaussian([0, 1], [[4, 2], [2, 2]]).marginal([1])
            Gaussian(mean=[1], cov=[[2]])
        """
        kept = validate.indices("indices", indices, self.dim)
        factor = self._factor.rows(kept).triangular()
        return self._of(self.mean[kept], factor, cov=self.cov[kept[:, None], kept])

    @refuses_overflow
    def condition(self, indices: ArrayLike, values: ArrayLike) -> Gaussian:
        r"""The distribution of the other entries, given ``x[indices] = values`` (PRML 2.81, 2.82).

        .. math::
            \boldsymbol\mu_{a|b} = \boldsymbol\mu_a + \boldsymbol\Sigma_{ab}
            \boldsymbol\Sigma_{bb}^{-1} (\mathbf{x}_b - \boldsymbol\mu_b), \qquad
            \boldsymbol\Sigma_{a|b} = \boldsymbol\Sigma_{aa}
            - \boldsymbol\Sigma_{ab} \boldsymbol\Sigma_{bb}^{-1} \boldsymbol\Sigma_{ba}

        The other entries keep their order. Values that a singular covariance rules out are refused.

        Examples:
            >>> Gaussian([0, 1], [[4, 2], [2, 2]]).condition([1], [3])
            Gaussian(mean=[2], cov=[[2]])
        """
        given, rest = partition(indices, self.dim)
        values = validate.vector("values", values, len(given))
        known, cross, factor = self._factor.rows(np.concatenate((given, rest))).split(len(given))
        require_possible("values", known, values, self.mean[given])
        shift = cross @ (known.whitener @ (values - self.mean[given]))
        return self._of(self.mean[rest] + shift, factor)

    @refuses_overflow
    def affine(self, matrix: ArrayLike, offset: ArrayLike | None = None) -> Gaussian:
        r"""The distribution of :math:`\mathbf{A} \mathbf{x} + \mathbf{b}`, for any A ``(M, D)``.

        .. math::
            \mathcal{N}(\mathbf{A} \boldsymbol\mu + \mathbf{b},
            \mathbf{A} \boldsymbol\Sigma \mathbf{A}^T)

        Examples:
            >>> Gaussian([0, 1], [[4, 2], [2, 2]]).affine([[1, -1]], [10])
            Gaussian(mean=[9], cov=[[2]])
        """
        matrix = validate.matrix("matrix", matrix)
        if matrix.shape[1] != self.dim:
            raise ValueError(f"matrix must have shape (M, {self.dim}), got {matrix.shape}")
        mean = matrix @ self.mean
        if offset is not None:
            mean += validate.vector("offset", offset, len(matrix))
        return self._of(mean, self._factor.mapped(matrix).triangular())

    @refuses_overflow
    def __add__(self, other: Gaussian | ArrayLike) -> Gaussian:
        """The sum with an independent Gaussian, or with a constant vector (PRML exercise 2.31).

        Examples:
            >>> Gaussian(1, 2) + Gaussian(3, 4) + 10
            Gaussian(mean=[14], cov=[[6]])
        """
        if not isinstance(other, Gaussian):
            mean = self.mean + validate.vector("other", other, self.dim)
            return self._of(mean, self._factor, cov=self.cov)
        require_gaussian("other", other, self.dim)
        factor = self._factor.plus(other._factor).triangular()
        return self._of(self.mean + other.mean, factor, cov=self.cov + other.cov)

    __radd__ = __add__

    def __neg__(self) -> Gaussian:
        """The distribution of minus x."""
        return self._of(0.0 - self.mean, self._factor, cov=self.cov)

    def __sub__(self, other: Gaussian | ArrayLike) -> Gaussian:
        """The difference from an independent Gaussian, or from a constant vector.

        Examples:
            >>> 10 - (Gaussian(1, 2) - Gaussian(3, 4))
            Gaussian(mean=[12], cov=[[6]])
        """
        return self + -(other if isinstance(other, Gaussian) else validate.vector("other", other))

    def __rsub__(self, other: ArrayLike) -> Gaussian:
        """A constant vector less x."""
        return -self + other

    @refuses_overflow
    def product(self, other: Gaussian) -> Gaussian:
        r"""The product of the two densities, normalised: precisions add.

        .. math::
            \boldsymbol\Lambda = \boldsymbol\Lambda_1 + \boldsymbol\Lambda_2, \qquad
            \boldsymbol\Lambda \boldsymbol\mu
            = \boldsymbol\Lambda_1 \boldsymbol\mu_1 + \boldsymbol\Lambda_2 \boldsymbol\mu_2

        The mass before normalising is the density of ``self - other`` at zero.

        Examples:
            >>> Gaussian(0, 3).product(Gaussian(3, 6))
            Gaussian(mean=[1], cov=[[2]])
        """
        require_gaussian("other", other, self.dim)
        return self._given_noisy_copy("other", other.mean, other._factor)

    @refuses_overflow
    def update(self, data: ArrayLike | RunningMoments, *, cov: ArrayLike) -> Gaussian:
        r"""The posterior of an unknown mean that has this prior (PRML exercise 2.40).

        .. math::
            \boldsymbol\Sigma_N^{-1} = \boldsymbol\Sigma_0^{-1} + N \boldsymbol\Sigma^{-1}, \qquad
            \boldsymbol\mu_N = \boldsymbol\Sigma_N (\boldsymbol\Sigma_0^{-1} \boldsymbol\mu_0
            + N \boldsymbol\Sigma^{-1} \bar{\mathbf{x}})

        Args:
            data: Points ``(N, D)``, one point ``(D,)``, or their ``RunningMoments``.
            cov: The known covariance of a point, positive definite.

        Examples:
            >>> Gaussian(0, 1).update([1, 2, 6], cov=1)
            Gaussian(mean=[2.25], cov=[[0.25]])
        """
        noise = self._known_factor(cov)
        if is_empty(data, self.dim):
            return self
        moments = summarize(data, self.dim)
        mean_noise = Root(noise.array / math.sqrt(moments.size))
        return self._given_noisy_copy("data", moments.mean, mean_noise)

    def predictive(self, *, cov: ArrayLike) -> Gaussian:
        """The distribution of a new point whose mean has this prior and whose ``cov`` is known.

        Examples:
            >>> Gaussian(2, 1).predictive(cov=3)
            Gaussian(mean=[2], cov=[[4]])
        """
        return self + Gaussian(np.zeros(self.dim), cov)

    def log_evidence(self, data: ArrayLike | RunningMoments, *, cov: ArrayLike) -> float:
        """The log density of all the data with their mean integrated out; see ``update``.

        Examples:
            >>> print(f"{Gaussian(0, 1).log_evidence([1, 2, 6], cov=1):.4f}")
            -13.8250
        """
        noise = self._known_factor(cov)
        if is_empty(data, self.dim):
            return 0.0
        moments = summarize(data, self.dim)
        size = moments.size
        of_mean = self._factor.plus(Root(noise.array / math.sqrt(size))).triangular()
        between = self._of(moments.offset_from(self.mean), of_mean).logpdf(np.zeros(self.dim))
        within = (size - 1) * (self.dim * LOG_2PI + noise.log_det) + self.dim * math.log(size)
        within += float(np.vdot(noise.inverse_covariance(), moments.scatter))
        return float(between) - 0.5 * within

    def _state(self) -> State:
        # A precision that was given must come back to the last digit.
        known = {"precision": self.precision} if "precision" in vars(self) else {}
        return self._arguments() | known | self._factor.state()

    def _restore(self, state: State) -> None:
        self._set(_factor=Factor.take_from(state), **state)

    def _standardized(self, x: FloatArray) -> FloatArray:
        """In one dimension, how many standard deviations each number lies above the mean."""
        offsets: FloatArray = x - self.mean[0]
        if self.rank:
            return offsets / float(self._factor.array[0, 0])
        return np.where(offsets == 0, np.inf, offsets * np.inf)

    def _cdf(self, x: FloatArray) -> FloatArray:
        return special.ndtr(self._standardized(x))

    def _ppf(self, q: FloatArray) -> FloatArray:
        offsets = self._factor.array[0, 0] * special.ndtri(q) if self.rank else np.zeros(len(q))
        return offsets + float(self.mean[0])

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        draws = rng.standard_normal((math.prod(shape), self.rank)) @ self._factor.array.T
        draws += self.mean
        return draws.reshape(*shape, self.dim)

    @cached_property
    def _log_peak(self) -> float:
        return -0.5 * (self.dim * LOG_2PI + self._factor.log_det)

    def _definite(self, wanted: str) -> Factor:
        if self._factor.singular:
            raise ValueError(
                f"cov must be positive definite for a {wanted} to exist, but it is singular "
                f"(rank {self.rank} of {self.dim})"
            )
        return self._factor

    def _known_factor(self, cov: ArrayLike) -> Factor:
        return read_definite("cov", cov, self.dim)[1]

    def _given_noisy_copy(self, name: str, copy: FloatArray, noise: Root) -> Gaussian:
        reversal = Reversal(self.mean, self._factor, np.eye(self.dim), noise)
        require_possible(name, reversal.evidence, copy, self.mean)
        return self._of(reversal.posterior_mean(copy), reversal.posterior)


def require_gaussian(name: str, value: object, dim: int) -> None:
    """Refuse anything but a Gaussian of dimension ``dim``."""
    if not isinstance(value, Gaussian):
        raise TypeError(f"{name} must be a Gaussian, got {type(value).__name__}")
    if value.dim != dim:
        raise ValueError(f"{name} must have dimension {dim}, got {value.dim}")


def require_possible(name: str, factor: Factor, point: FloatArray, mean: FloatArray) -> None:
    """Refuse an observation that a singular Gaussian cannot produce."""
    if not factor.reaches(point, mean):
        raise ValueError(
            f"{name} must agree with the exact constraints of a singular covariance, "
            f"but {point} is outside the support"
        )


def partition(indices: ArrayLike, dim: int) -> tuple[IndexArray, IndexArray]:
    """The positions to condition on, and those that remain."""
    given = validate.indices("indices", indices, dim)
    if len(given) == dim:
        raise ValueError(f"indices must leave at least one of the {dim} entries free")
    free = np.ones(dim, dtype=bool)
    free[given] = False
    return given, free.nonzero()[0]
