"""Student's t distribution over one number."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._core import validation as validate
from .._core.special import log_beta, student_entropy_gap, student_log_peak
from .._core.validation import FloatArray, IndexArray
from .._fitting.stopping import StoppingRule, warn_of
from ._univariate import Univariate

# Beyond this many times sqrt(dof), a tail is a pure power to rounding.
_POWER_TAIL = 1e10
# Near the median, SciPy's formulas for moderate dof lose up to half of their digits.
_NEAR_MEDIAN, _LARGE_DOF = 0.25, 1e6


class StudentT(Univariate):
    r"""A Gaussian whose precision is itself gamma distributed (PRML 2.159).

    .. math::
        \mathrm{St}(x \mid \mu, \lambda, \nu)
        = \frac{\Gamma(\nu/2 + 1/2)}{\Gamma(\nu/2)} \sqrt{\frac{\lambda}{\pi \nu}}
        \Big[1 + \frac{\lambda (x - \mu)^2}{\nu}\Big]^{-\nu/2 - 1/2}

    Args:
        loc: :math:`\mu`.
        precision: :math:`\lambda > 0`, one over the square of SciPy's scale.
        dof: The degrees of freedom :math:`\nu > 0`; infinity gives the Gaussian.

    Examples:
        >>> cauchy = StudentT(0, 1, 1)
        >>> print(f"{cauchy.cdf(1):.2f}", cauchy.mean)
        0.75 nan
    """

    loc: float
    precision: float
    dof: float

    def __init__(self, loc: float, precision: float, dof: float) -> None:
        self._set(
            loc=validate.real("loc", loc),
            precision=validate.positive("precision", precision),
            dof=validate.positive_or_infinite("dof", dof),
        )

    @classmethod
    def fit(
        cls, data: ArrayLike, *, dof: float | None = None, tol: float = 1e-13, max_iter: int = 1000
    ) -> Self:
        """Maximum likelihood from numbers ``(N,)`` by EM, with its report in ``convergence``.

        Args:
            data: The observations.
            dof: The degrees of freedom, if they are known.
            tol: Stop when an iteration gains at most this much log likelihood a point.
            max_iter: Stop after this many iterations, with a warning unless ``tol`` is 0.

        Examples:
            >>> print(f"{StudentT.fit([-1, 0, 1, 2, 100], dof=3).loc:.4f}")
            0.5544
        """
        from ._fitting.student_em import fit_student  # Loads scipy.linalg.

        column = validate.scalar_data("data", data, minimum=2)[:, None]
        rule = StoppingRule.checked(tol, max_iter)
        found = fit_student(column, dof, rule)
        warn_of(found.failure)
        fitted = cls(found.loc[0], found.precision.matrix()[0, 0], found.dof)
        fitted._set(convergence=found.convergence)
        return fitted

    @property
    def mean(self) -> float:
        """``loc``, or NaN for ``dof <= 1`` (PRML 2.164)."""
        return self.loc if self.dof > 1 else math.nan

    @property
    def var(self) -> float:
        """``dof / ((dof - 2) precision)``; infinite to ``dof = 2`` and NaN to 1 (PRML 2.165)."""
        if self.dof <= 2:
            return math.inf if self.dof > 1 else math.nan
        return (1 + 2 / (self.dof - 2)) / self.precision

    @property
    def mode(self) -> float:
        """``loc`` (PRML 2.166)."""
        return self.loc

    def entropy(self) -> float:
        r"""The differential entropy in nats.

        .. math::
            -\ln p(\mu) + \tfrac{\nu + 1}{2} \{\psi(\tfrac{\nu + 1}{2}) - \psi(\tfrac{\nu}{2})\}

        Examples:
            >>> print(f"{StudentT(0, 1, 1).entropy():.4f}")
            2.5310
        """
        return student_entropy_gap(self.dof, 1) - self._log_peak

    @cached_property
    def _log_peak(self) -> float:
        return student_log_peak(self.dof, 1) + 0.5 * math.log(self.precision)

    def _logpdf(self, x: FloatArray) -> FloatArray:
        z = x - self.loc
        if self.dof == math.inf:
            z *= math.sqrt(self.precision)
            return self._log_peak - 0.5 * z * z
        z *= math.sqrt(self.precision) / math.sqrt(self.dof)
        z *= z
        return self._log_peak - 0.5 * (self.dof + 1) * np.log1p(z)

    def _log_distance(self, x: FloatArray) -> FloatArray:
        """ln(|x - loc| sqrt(precision / dof)), with no overflow on the way."""
        log_scale = math.log(2) + 0.5 * (math.log(self.precision) - math.log(self.dof))
        return np.log(np.abs(0.5 * x - 0.5 * self.loc)) + log_scale

    def _logpdf_at_extremes(self, x: FloatArray) -> FloatArray:
        if self.dof == math.inf:
            return self._logpdf(x)
        return self._log_peak - 0.5 * (self.dof + 1) * np.logaddexp(0, 2 * self._log_distance(x))

    @cached_property
    def _log_tail_factor(self) -> float:
        """Far out, the mass of one tail is this factor times distance^-dof."""
        return -math.log(self.dof) - log_beta(0.5 * self.dof, 0.5)

    def _cdf(self, x: FloatArray) -> FloatArray:
        z = (x - self.loc) * math.sqrt(self.precision)
        if self.dof == math.inf:
            return special.ndtr(z)
        tail = np.exp(self._log_tail_factor - self.dof * self._log_distance(x))
        far = np.abs(z) > _POWER_TAIL * math.sqrt(self.dof)
        masses = np.where(far, np.where(z < 0, tail, 1 - tail), special.stdtr(self.dof, z))
        near = self._near_median(z)
        if near.size:
            square = z[near] ** 2
            central = special.betainc(0.5, 0.5 * self.dof, square / (self.dof + square))
            masses[near] = 0.5 + np.copysign(0.5 * central, z[near])
        return masses

    def _ppf(self, q: FloatArray) -> FloatArray:
        if self.dof == math.inf:
            return self.loc + special.ndtri(q) / math.sqrt(self.precision)
        tail = np.minimum(q, 1 - q)
        distance = np.exp((self._log_tail_factor - np.log(tail)) / self.dof)
        far = distance > _POWER_TAIL
        z = np.where(far, distance * math.sqrt(self.dof), -special.stdtrit(self.dof, tail))
        near = self._near_median(z)
        if near.size:
            share = special.betaincinv(0.5, 0.5 * self.dof, 1 - 2 * tail[near])
            z[near] = np.sqrt(self.dof * share / (1 - share))
        return self.loc + np.copysign(z, q - 0.5) / math.sqrt(self.precision)

    def _near_median(self, z: FloatArray) -> IndexArray:
        """Where to measure mass from the median: z^2 / (dof + z^2) is Beta(1/2, dof/2)."""
        return np.flatnonzero(np.abs(z) < (_NEAR_MEDIAN if 1 <= self.dof <= _LARGE_DOF else 0))

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        z = rng.standard_normal(shape) if self.dof == math.inf else rng.standard_t(self.dof, shape)
        z /= math.sqrt(self.precision)
        z += self.loc
        return z[()]
