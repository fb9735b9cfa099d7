"""The normal-Wishart distribution, the conjugate prior of a Gaussian's mean and precision."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.distribution import Distribution, ExponentialForm, Values
from .._core.overflow import refuses_overflow
from .._core.special import LOG_2PI, log1p_ratio
from .._core.storable import State
from .._core.validation import FloatArray
from ..gaussian._factor import Root, read_definite
from ..sequential.moments import Moments, RunningMoments, is_empty, summarize
from ._fitting.wishart_equations import fit_wishart
from ._numerics.matrix_points import log_dets, matrix_data, matrix_points
from .multivariate_student import MultivariateStudentT
from .wishart import Wishart, scatter_root

type Pair = tuple[ArrayLike, ArrayLike]


class NormalWishart(Distribution):
    r"""The joint distribution of a mean vector and a precision matrix (PRML 2.157).

    .. math::
        p(\boldsymbol\mu, \boldsymbol\Lambda)
        = \mathcal{N}(\boldsymbol\mu \mid \boldsymbol\mu_0, (\beta \boldsymbol\Lambda)^{-1}) \,
        \mathcal{W}(\boldsymbol\Lambda \mid \mathbf{W}, \nu)

    A point is a pair ``(mu, Lambda)`` of shapes ``(..., D)`` and ``(..., D, D)``. Samples, moments
    and the mode are pairs too.

    Args:
        loc: The centre of the mean, ``(D,)``.
        beta: How many observations that centre is worth, above zero.
        scale: W, of shape ``(D, D)``, symmetric and positive definite.
        dof: The degrees of freedom, above D - 1.

    Examples:
        >>> NormalWishart([0, 0], 1, np.eye(2), 2).update([[3, 0], [0, 3]]).loc
        array([1., 1.])
    """

    loc: FloatArray
    beta: float
    _wishart: Wishart

    def __init__(self, loc: ArrayLike, beta: float, scale: ArrayLike, dof: float) -> None:
        wishart = Wishart(scale, dof)
        loc = validate.vector("loc", loc, wishart.dim)
        self._set(loc=loc, beta=validate.positive("beta", beta), _wishart=wishart)

    @classmethod
    def fit(cls, data: Pair) -> NormalWishart:
        """Maximum likelihood from a pair of means ``(N, D)`` and precisions ``(N, D, D)``.

        To learn from observed *points*, use ``update``.

        Examples:
            >>> pairs = NormalWishart([0, 0], 2, np.eye(2), 5).sample(5000, rng=0)
            >>> round(NormalWishart.fit(pairs).beta)
            2
        """
        _require_pair("data", data)
        precisions, logs = matrix_data("data[1]", data[1])
        size, dim, _ = precisions.shape
        means = validate.vector_data("data[0]", data[0], dim)
        if len(means) != size:
            raise ValueError(
                f"data must hold as many means as precisions, got {len(means)}, {size}"
            )
        offsets = means - means[0]
        _, total = read_definite("data[1]'s sum", precisions.sum(axis=0))
        shift = total.inverse_covariance() @ np.einsum("nij,nj->i", precisions, offsets)
        squares = float(_quadratic(precisions, offsets - shift).sum())
        if squares <= 0:
            raise ValueError("data[0] must not all be equal: the likelihood grows with beta")
        return cls(means[0] + shift, size * dim / squares, *fit_wishart(precisions, logs))

    @property
    def scale(self) -> FloatArray:
        """The matrix W, of shape ``(D, D)``."""
        return self._wishart.scale

    @property
    def dof(self) -> float:
        """The degrees of freedom."""
        return self._wishart.dof

    @property
    def dim(self) -> int:
        """The length of the mean, D."""
        return len(self.loc)

    @property
    def mean(self) -> tuple[FloatArray, FloatArray]:
        r""":math:`(\boldsymbol\mu_0, \nu \mathbf{W})`; the first is NaN unless dof > D."""
        return self.marginal_mean().mean, self._wishart.mean

    @property
    def var(self) -> tuple[FloatArray, FloatArray]:
        """The variance of each entry of the mean and of the precision."""
        return self.marginal_mean().var, self._wishart.var

    @property
    def mode(self) -> tuple[FloatArray, FloatArray]:
        r""":math:`(\boldsymbol\mu_0, (\nu - D) \mathbf{W})`, or NaN unless dof > D."""
        if self.dof <= self.dim:
            return np.full_like(self.loc, np.nan), np.full_like(self.scale, np.nan)
        return self.loc, (self.dof - self.dim) * self.scale

    @refuses_overflow
    def marginal_mean(self) -> MultivariateStudentT:
        r"""The distribution of the mean alone, a t with :math:`\nu - D + 1` degrees of freedom.

        Examples:
            >>> NormalWishart([1, 2], 2, np.eye(2), 4).marginal_mean()
            MultivariateStudentT(loc=[1, 2], precision=[[6, 0], [0, 6]], dof=3.0)
        """
        return self._wishart._student(self.loc, self.beta)

    def marginal_precision(self) -> Wishart:
        """The distribution of the precision alone.

        Examples:
            >>> NormalWishart([1, 2], 2, np.eye(2), 4).marginal_precision()
            Wishart(scale=[[1, 0], [0, 1]], dof=4.0)
        """
        return self._wishart

    def logpdf(self, x: Pair) -> Values:
        """The log density at ``(mu, Lambda)``, whose leading axes broadcast together.

        Examples:
            >>> print(f"{NormalWishart([0, 0], 1, np.eye(2), 3).logpdf(([0, 0], np.eye(2))):.4f}")
            -5.3689
        """
        dim = self.dim
        means, precisions = _points(dim, x)
        flat = precisions.reshape(-1, dim, dim)
        logs = log_dets(flat)
        peaks = self._wishart._log_densities(flat, logs) + 0.5 * logs
        peaks += 0.5 * dim * (math.log(self.beta) - LOG_2PI)
        peaks = peaks.reshape(precisions.shape[:-2])
        with np.errstate(all="ignore"):
            densities = peaks - 0.5 * self.beta * _quadratic(precisions, means - self.loc)
        if np.isnan(densities).any():
            undefined = np.isnan(peaks) | np.isnan(means).any(axis=-1)
            densities = np.where(np.isnan(densities) & ~undefined, -np.inf, densities)
        return np.asarray(densities)[()]

    def entropy(self) -> float:
        """The entropy in nats: the Wishart's, plus the mean entropy of the Gaussian.

        Examples:
            >>> print(f"{NormalWishart([0, 0], 1, np.eye(2), 3).entropy():.4f}")
            7.9461
        """
        gaussian = self.dim * (1 + LOG_2PI - math.log(self.beta)) - self._wishart.expected_log_det()
        return self._wishart.entropy() + 0.5 * gaussian

    def exponential_form(self) -> ExponentialForm:
        r"""The form of PRML 2.194, with :math:`h = (2\pi)^{-D/2}`.

        .. math::
            \boldsymbol\eta = (\tfrac{\nu - D}{2},
            -\tfrac12 (\mathbf{W}^{-1} + \beta \boldsymbol\mu_0 \boldsymbol\mu_0^T),
            \beta \boldsymbol\mu_0, -\tfrac{\beta}{2}), \qquad
            \mathbf{u} = (\ln |\boldsymbol\Lambda|, \boldsymbol\Lambda,
            \boldsymbol\Lambda \boldsymbol\mu, \boldsymbol\mu^T \boldsymbol\Lambda \boldsymbol\mu)

        Examples:
            >>> NormalWishart(3, 2, 1, 5).exponential_form().eta
            array([ 2. , -9.5,  6. , -1. ])
        """
        base, pull = self._wishart.exponential_form(), self.beta * self.loc
        shifted = base.eta + np.append(0.5, -0.5 * np.outer(pull, self.loc))
        eta = np.concatenate((shifted, pull, [-0.5 * self.beta]))
        dim = self.dim
        form = ExponentialForm(
            eta, partial(_u, dim, base), partial(_log_h, dim), partial(_log_g, dim, base)
        )
        return form._of(self)

    @refuses_overflow
    def update(self, data: ArrayLike | RunningMoments) -> NormalWishart:
        r"""The posterior of a mean and precision that have this prior.

        With :math:`\mathbf{d} = \bar{\mathbf{x}} - \boldsymbol\mu_0`, and S the sum of squares
        about :math:`\bar{\mathbf{x}}`, both beta and dof grow by N, and

        .. math::
            \boldsymbol\mu_N = \boldsymbol\mu_0 + \frac{N}{\beta + N} \mathbf{d}, \qquad
            \mathbf{W}_N^{-1} = \mathbf{W}^{-1} + \mathbf{S}
            + \frac{\beta N}{\beta + N} \mathbf{d} \mathbf{d}^T

        Args:
            data: Points ``(N, D)``, one point ``(D,)``, or their ``RunningMoments``.

        Examples:
            >>> NormalWishart(0, 1, 1, 1).update([1, 2, 3])
            NormalWishart(loc=[1.5], beta=4.0, scale=[[0.16666667]], dof=4.0)
        """
        if is_empty(data, self.dim):
            return self
        moments = summarize(data, self.dim)
        beta, offset = self.beta + moments.size, moments.offset_from(self.loc)
        # Step from whichever end is nearer, so that a distant one costs no digits.
        if self.beta > moments.size:
            loc = self.loc + (moments.size / beta) * offset
        else:
            loc = moments.mean - (self.beta / beta) * offset
        posterior = object.__new__(NormalWishart)
        wishart = self._wishart._absorb(self._squares(moments), moments.size)
        posterior._set(loc=loc, beta=beta, _wishart=wishart)
        return posterior

    @refuses_overflow
    def predictive(self) -> MultivariateStudentT:
        r"""The distribution of a new point, with the mean and precision integrated out.

        .. math::
            \mathrm{St}\left( \mathbf{x} \,\middle|\, \boldsymbol\mu_0,
            \frac{(\nu - D + 1) \beta}{1 + \beta} \mathbf{W}, \nu - D + 1 \right)

        Examples:
            >>> NormalWishart([1, 2], 2, np.eye(2), 4).predictive()
            MultivariateStudentT(loc=[1, 2], precision=[[2, 0], [0, 2]], dof=3.0)
        """
        return self._wishart._student(self.loc, self.beta / (1 + self.beta))

    def log_evidence(self, data: ArrayLike | RunningMoments) -> float:
        r"""The log density of all the data with both parameters integrated out; see ``update``.

        .. math::
            \ln B(\mathbf{W}, \nu) - \ln B(\mathbf{W}_N, \nu_N)
            + \tfrac{D}{2} \ln \tfrac{\beta}{\beta + N} - \tfrac{N D}{2} \ln 2\pi

        Examples:
            >>> print(f"{NormalWishart(0, 1, 1, 1).log_evidence([1, 2, 3]):.4f}")
            -6.5661
        """
        if is_empty(data, self.dim):
            return 0.0
        moments = summarize(data, self.dim)
        of_precision = self._wishart._log_evidence(self._squares(moments), moments.size)
        return of_precision - 0.5 * self.dim * log1p_ratio(moments.size, self.beta)

    def _state(self) -> State:
        return {"loc": self.loc, "beta": self.beta, "wishart": self._wishart}

    def _restore(self, state: State) -> None:
        self._set(_wishart=state.pop("wishart"), **state)

    def _squares(self, moments: Moments) -> Root:
        return scatter_root(
            moments, self.loc, moments.size * (self.beta / (self.beta + moments.size))
        )

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        size, dim, scale = math.prod(shape), self.dim, self._wishart._scale
        triangles = self._wishart._draw_triangles(size, rng)
        white = rng.standard_normal((size, dim)) / math.sqrt(self.beta)
        # Back substitution with each transposed triangle. A tiny dof can leave the range.
        with np.errstate(all="ignore"):
            for i in reversed(range(dim)):
                white[:, i] /= triangles[:, i, i]
                white[:, :i] -= triangles[:, i, :i] * white[:, i, None]
            means = self.loc + white @ scale.inverse().root.T
        roots = scale.root @ triangles
        return means.reshape(*shape, dim), (roots @ roots.mT).reshape(*shape, dim, dim)


def _require_pair(name: str, value: object) -> None:
    if not isinstance(value, (tuple, list)) or len(value) != 2:
        raise TypeError(f"{name} must be a pair (mu, Lambda), got {type(value).__name__}")


def _points(dim: int, x: Pair) -> tuple[FloatArray, FloatArray]:
    _require_pair("x", x)
    means, precisions = validate.vector_points("x[0]", x[0], dim), matrix_points("x[1]", x[1], dim)
    try:
        np.broadcast_shapes(means.shape[:-1], precisions.shape[:-2])
    except ValueError:
        raise ValueError(
            f"x must pair each mean with a precision, got shapes {means.shape}, {precisions.shape}"
        ) from None
    return means, precisions


def _quadratic(matrices: FloatArray, vectors: FloatArray) -> FloatArray:
    forms: FloatArray = np.einsum("...i,...ij,...j->...", vectors, matrices, vectors)
    return forms


def _u(dim: int, base: ExponentialForm, x: Pair) -> FloatArray:
    means, precisions = _points(dim, x)
    pulls = (precisions @ means[..., None])[..., 0]
    matrices = base.u(np.broadcast_to(precisions, (*pulls.shape, dim)))
    return np.concatenate((matrices, pulls, _quadratic(precisions, means)[..., None]), axis=-1)


def _log_h(dim: int, x: Pair) -> Values:
    means, precisions = _points(dim, x)
    shape = np.broadcast_shapes(means.shape[:-1], precisions.shape[:-2])
    return np.full(shape, -0.5 * dim * LOG_2PI)[()]


def _log_g(dim: int, base: ExponentialForm, eta: FloatArray) -> float:
    beta, pull = validate.positive("-2 * eta[-1]", -2 * eta[-1]), eta[-1 - dim : -1]
    unshifted = eta[: -1 - dim] - np.append(0.5, -0.5 * np.outer(pull, pull / beta))
    return base.log_g(unshifted) + 0.5 * dim * math.log(beta)
