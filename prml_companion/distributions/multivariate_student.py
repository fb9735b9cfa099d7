"""Student's t-distribution of a vector."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.cumulative import OverVectors
from .._core.distribution import Values
from .._core.frozen import read_only
from .._core.overflow import refuses_overflow, require_finite_square
from .._core.special import student_entropy_gap, student_log_peak
from .._core.storable import State
from .._core.validation import FloatArray
from .._fitting.stopping import StoppingRule, warn_of
from ..gaussian._definite import Definite
from ..gaussian._distance import log_squared_distances, squared_distance, squared_distances
from ..gaussian._factor import Root, read_definite
from ._fitting.student_em import fit_student
from .student import StudentT


class MultivariateStudentT(OverVectors):
    r"""Student's t-distribution in D dimensions (PRML 2.162, 2.163).

    .. math::
        \mathrm{St}(\mathbf{x} \mid \boldsymbol\mu, \boldsymbol\Lambda, \nu)
        = \frac{\Gamma(\nu/2 + D/2)}{\Gamma(\nu/2)}
        \frac{|\boldsymbol\Lambda|^{1/2}}{(\pi\nu)^{D/2}}
        \left[ 1 + \frac{\Delta^2}{\nu} \right]^{-\nu/2 - D/2}, \qquad
        \Delta^2 = (\mathbf{x} - \boldsymbol\mu)^T \boldsymbol\Lambda (\mathbf{x} - \boldsymbol\mu)

    Args:
        loc: The centre, of shape ``(D,)``.
        precision: Shape ``(D, D)``, symmetric and positive definite. It is the inverse of the
            covariance only in the Gaussian limit.
        dof: The degrees of freedom, above zero; ``inf`` is the Gaussian limit.

    Examples:
        >>> MultivariateStudentT([0, 0], np.eye(2), dof=4).cov
        array([[2., 0.],
               [0., 2.]])
    """

    loc: FloatArray
    dof: float
    _precision: Definite

    def __init__(self, loc: ArrayLike, precision: ArrayLike, dof: float) -> None:
        loc = validate.vector("loc", loc)
        precision, factor = read_definite("precision", precision, len(loc))
        dof = validate.positive_or_infinite("dof", dof)
        self._set(loc=loc, precision=precision, dof=dof, _precision=Definite(factor))

    @staticmethod
    def _of(loc: FloatArray, precision: Definite, dof: float) -> MultivariateStudentT:
        require_finite_square(precision.root)
        student = object.__new__(MultivariateStudentT)
        student._set(loc=loc, dof=dof, _precision=precision)
        return student

    @classmethod
    def fit(
        cls, data: ArrayLike, *, dof: float | None = None, tol: float = 1e-13, max_iter: int = 1000
    ) -> MultivariateStudentT:
        """Maximum likelihood by EM on the scale mixture of PRML 2.161; see ``convergence``.

        The likelihood always grows without bound as the scale and dof shrink onto one point, so
        the fit is the interior maximum that EM reaches from the median. Data with so many ties
        that there is none are refused. Light tails give ``dof=inf``.

        Args:
            data: Points ``(N, D)`` with N > D.
            dof: The degrees of freedom, if known.
            tol: Stop when an iteration gains at most this much log likelihood a point.
            max_iter: Stop after this many iterations, with a warning unless ``tol`` is 0.

        Examples:
            >>> data = MultivariateStudentT([1, 2], np.eye(2), dof=3).sample(20_000, rng=0)
            >>> fitted = MultivariateStudentT.fit(data)
            >>> fitted.loc.round(1), round(fitted.dof), fitted.convergence.converged
            (array([1., 2.]), 3, True)
        """
        points, rule = validate.vector_data("data", data), StoppingRule.checked(tol, max_iter)
        validate.require_more_points_than(points.shape[1], len(points))
        found = fit_student(points, dof, rule)
        warn_of(found.failure)
        student = cls._of(found.loc, found.precision, found.dof)
        student._set(convergence=found.convergence)
        return student

    @cached_property
    def precision(self) -> FloatArray:
        r"""The matrix :math:`\boldsymbol\Lambda`, of shape ``(D, D)``."""
        return read_only(self._precision.matrix())

    @property
    def dim(self) -> int:
        """The length of a point, D."""
        return len(self.loc)

    @property
    def mean(self) -> FloatArray:
        """``loc`` if dof > 1 (PRML 2.164), and otherwise NaN."""
        return self.loc if self.dof > 1 else np.full(self.dim, np.nan)

    @property
    def cov(self) -> FloatArray:
        r""":math:`\frac{\nu}{\nu - 2} \boldsymbol\Lambda^{-1}` if dof > 2 (PRML 2.165).

        Otherwise it is NaN, except that the variances are infinite while the mean exists.
        """
        if self.dof > 2:
            inflation = 1 + 2 / (self.dof - 2)
            return inflation * self._precision.inverse().matrix()
        return np.where(np.eye(self.dim, dtype=bool) & (self.dof > 1), np.inf, np.nan)

    @property
    def var(self) -> FloatArray:
        """The diagonal of ``cov``, ``(D,)``."""
        return self.cov.diagonal()

    @property
    def mode(self) -> FloatArray:
        """The most probable point, ``loc`` (PRML 2.166)."""
        return self.loc

    def logpdf(self, x: ArrayLike) -> Values:
        """The log density at points ``(..., D)`` (PRML 2.162).

        Examples:
            >>> print(f"{MultivariateStudentT([0, 0], np.eye(2), 3).logpdf([1e200, 0]):.2f}")
            -2301.68
        """
        dim, dof, whitener = len(self.loc), self.dof, self._whitener
        points = validate.vector_points("x", x, dim)
        if dof == math.inf:
            return self._log_peak - 0.5 * squared_distance(points, self.loc, whitener)
        if points.ndim == 1:
            ratio = float(squared_distance(points, self.loc, whitener)) / dof
            if ratio < math.inf:
                return self._log_peak - 0.5 * (dof + dim) * math.log1p(ratio)
        flat = points.reshape(-1, dim)
        logs = squared_distances(flat, self.loc, whitener)
        with np.errstate(over="ignore"):
            logs /= dof
            np.log1p(logs, out=logs)
            if not math.isfinite(logs.sum()):
                far = np.isinf(logs) & np.isfinite(flat).all(axis=1)
                logs[far] = log_squared_distances(flat[far], self.loc, whitener) - math.log(dof)
            logs *= -0.5 * (dof + dim)
        logs += self._log_peak
        return logs.reshape(points.shape[:-1])[()]

    def entropy(self) -> float:
        r"""The entropy in nats.

        .. math::
            -\ln p(\boldsymbol\mu) + \tfrac{\nu + D}{2}
            \left\{ \psi(\tfrac{\nu + D}{2}) - \psi(\tfrac{\nu}{2}) \right\}

        Examples:
            >>> print(f"{MultivariateStudentT([0, 0], np.eye(2), 2).entropy():.4f}")
            3.8379
        """
        return student_entropy_gap(self.dof, self.dim) - self._log_peak

    @refuses_overflow
    def marginal(self, indices: ArrayLike) -> MultivariateStudentT:
        """The distribution of the entries ``indices``, which has the same degrees of freedom.

        Examples:
            >>> MultivariateStudentT([1, 2], [[2, -1], [-1, 1]], 3).marginal([1])
            MultivariateStudentT(loc=[2], precision=[[0.5]], dof=3.0)
        """
        kept = validate.indices("indices", indices, self.dim)
        scatter = Root(self._precision.inverse().root[kept]).triangular()
        return self._of(self.loc[kept], Definite(scatter).inverse(), self.dof)

    def _state(self) -> State:
        return self._arguments() | self._precision.state()

    def _restore(self, state: State) -> None:
        self._set(_precision=Definite.take_from(state), **state)

    def _univariate(self) -> StudentT:
        return StudentT(self.loc[0], self.precision[0, 0], self.dof)

    def _cdf(self, x: FloatArray) -> FloatArray:
        return self._univariate()._cdf(x)

    def _ppf(self, q: FloatArray) -> FloatArray:
        return self._univariate()._ppf(q)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        size = math.prod(shape)
        draws = rng.standard_normal((size, self.dim)) @ self._precision.inverse().root.T
        if self.dof < math.inf:
            with np.errstate(divide="ignore", over="ignore"):  # A tiny dof can leave the range.
                draws *= np.sqrt(self.dof / rng.chisquare(self.dof, (size, 1)))
        draws += self.loc
        return draws.reshape(*shape, self.dim)

    @cached_property
    def _whitener(self) -> FloatArray:
        return np.asfortranarray(self._precision.root.T)

    @cached_property
    def _log_peak(self) -> float:
        return student_log_peak(self.dof, self.dim) + 0.5 * self._precision.log_det
