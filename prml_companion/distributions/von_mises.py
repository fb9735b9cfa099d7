"""The von Mises distribution."""

import math
from functools import cache, cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._core import validation as validate
from .._core.blocks import blocks
from .._core.distribution import ExponentialForm
from .._core.special import LOG_2PI
from .._core.validation import FloatArray
from ._fitting.log_gaps import TIGHT
from ._forms import constant_log_h, statistics
from ._numerics.bessel import bessel_ratio, bessel_ratio_complement, inverse_bessel_ratio
from ._numerics.rounding import difference_error
from ._univariate import Univariate

# The cdf integrates a tail until the density has fallen by exp(-40), by a Gauss rule.
_FALL = 40.0
_NODES = 32


class VonMises(Univariate):
    r"""A Gaussian-like distribution over an angle in radians (PRML 2.179).

    .. math:: p(\theta \mid \theta_0, m) = \frac{\exp\{m \cos(\theta - \theta_0)\}}{2 \pi I_0(m)}

    The density is periodic. ``sample``, ``cdf``, ``ppf`` and ``interval`` use the one turn from
    ``loc - pi`` to ``loc + pi``, so ``cdf`` is 0 before that turn and 1 after it.

    Args:
        loc: The mean direction :math:`\theta_0`, in radians.
        concentration: :math:`m \ge 0`; at 0 the distribution is uniform.

    Examples:
        >>> fitted = VonMises.fit(np.radians([350, 10, 30]))
        >>> print(f"{np.degrees(fitted.loc):.1f} {fitted.concentration:.2f}")
        10.0 12.70
    """

    loc: float
    concentration: float

    def __init__(self, loc: float, concentration: float) -> None:
        self._set(
            loc=validate.real("loc", loc),
            concentration=validate.non_negative("concentration", concentration),
        )

    @classmethod
    def fit(cls, data: ArrayLike) -> Self:
        r"""Maximum likelihood from two or more angles ``(N,)`` in radians (PRML 2.184, 2.185).

        The fitted ``loc`` lies in :math:`[-\pi, \pi]`.

        Examples:
            >>> print(f"{VonMises.fit([2.9, -3.1]).loc:.4f}")
            3.0416
        """
        angles = validate.scalar_data("data", data, minimum=2)
        sine, versine = _mean_sine_and_versine(angles, 0.0)
        loc, length = math.atan2(sine, 1 - versine), math.hypot(sine, 1 - versine)
        complement = 1 - length
        if complement < TIGHT:
            validate.require_spread("data", angles)
            sine, versine = _mean_sine_and_versine(angles, loc)
            loc = math.remainder(loc + sine, 2 * math.pi)
            complement = versine - 0.5 * sine * sine
            if complement < 1e-300:
                raise ValueError("data must not be so close that the concentration overflows")
        return cls(loc, inverse_bessel_ratio(length, complement))

    @property
    def mean(self) -> float:
        """The mean direction ``loc``; NaN for the uniform distribution, which has none."""
        return self.loc if self.concentration else math.nan

    @property
    def resultant_length(self) -> float:
        r""":math:`\mathbb E[\cos(\theta - \theta_0)] = I_1(m) / I_0(m)` (PRML 2.186)."""
        return bessel_ratio(self.concentration)

    @property
    def var(self) -> float:
        """The circular variance ``1 - resultant_length``, between 0 and 1."""
        return bessel_ratio_complement(self.concentration)

    @property
    def mode(self) -> float:
        """The mean direction."""
        return self.mean

    def entropy(self) -> float:
        r"""The differential entropy in nats.

        .. math:: \ln\{2 \pi I_0(m)\} - m \frac{I_1(m)}{I_0(m)}

        Examples:
            >>> print(f"{VonMises(0, 0).entropy():.4f}")
            1.8379
        """
        return self.concentration * self.var - self._log_peak

    def exponential_form(self) -> ExponentialForm:
        r"""The form with :math:`\eta = m\, u(\theta_0)`, :math:`u = (\cos\theta, \sin\theta)`.

        Examples:
            >>> VonMises(0, 3).exponential_form().eta
            array([3., 0.])
        """
        u = partial(statistics, (np.cos, np.sin))
        form = ExponentialForm(self.concentration * u(self.loc), u, constant_log_h, _log_g)
        return form._of(self)

    @cached_property
    def _log_peak(self) -> float:
        return -LOG_2PI - math.log(special.i0e(self.concentration))

    def _logpdf(self, x: FloatArray) -> FloatArray:
        tangent = _half_tangent(x, self.loc)
        tangent *= tangent
        return self._log_peak - self.concentration * (2 * tangent / (1 + tangent))

    def _tail(self, distance: FloatArray) -> FloatArray:
        """The mass from ``loc + distance`` to ``loc + pi``, to relative accuracy."""
        m = self.concentration
        reach = np.sin(0.5 * distance) ** 2 + 0.5 * _FALL / max(m, 0.5 * _FALL)
        width = np.maximum(2 * np.arcsin(np.sqrt(np.minimum(reach, 1))) - distance, 0)
        centred = VonMises(0, m)
        total = np.zeros_like(distance)
        for node, weight in zip(*_gauss_rule(), strict=True):
            total += weight * np.exp(centred._logpdf(distance + node * width))
        return np.where(distance == 0, 0.5, np.minimum(total * width, 0.5))

    def _cdf(self, x: FloatArray) -> FloatArray:
        tail = self._tail(np.minimum(np.abs(x - self.loc), np.pi))
        return np.where(x < self.loc, tail, 1 - tail)

    def _ppf(self, q: FloatArray) -> FloatArray:
        from scipy.optimize.elementwise import find_root  # Slow to import, and seldom needed.

        tail = np.minimum(q, 1 - q)
        # The mass beyond 50 standard deviations underflows.
        limit = min(math.pi, 50 / math.sqrt(max(self.concentration, 1)))

        def surplus(distance: FloatArray, /, *args: Any, **_: Any) -> FloatArray:
            return np.asarray(self._tail(distance) - args[0])

        root = find_root(
            surplus, (0.0, limit), args=(tail,), tolerances={"xatol": 1e-17 * limit, "fatol": 0.0}
        )
        return self.loc + np.copysign(np.where(tail == 0, np.pi, root.x), q - 0.5)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        angles = rng.vonmises(0, self.concentration, shape)
        angles += self.loc
        return angles[()]


@cache
def _gauss_rule() -> tuple[FloatArray, FloatArray]:
    return special.roots_sh_legendre(_NODES)


def _half_tangent(x: FloatArray, origin: float) -> FloatArray:
    """tan((x - origin) / 2), which keeps its digits where x is whole turns from ``origin``."""
    tangent: FloatArray = np.tan(0.5 * (x - origin))
    if not origin:
        return tangent
    error = np.tan(0.5 * difference_error(x, origin))
    return (tangent + error) / (1 - tangent * error)


def _mean_sine_and_versine(angles: FloatArray, origin: float) -> tuple[float, float]:
    """The means of sin and 1 - cos of ``angles - origin``, both from one tangent."""
    sines = versines = 0.0
    for block in blocks(angles):
        tangent = _half_tangent(block, origin)
        half_sine = tangent / (1 + tangent * tangent)
        sines += float(np.add.reduce(half_sine))
        versines += float(half_sine.dot(tangent))
    return 2 * sines / len(angles), 2 * versines / len(angles)


def _log_g(eta: FloatArray) -> float:
    concentration = math.hypot(*eta)
    return VonMises(0, concentration)._log_peak - concentration
