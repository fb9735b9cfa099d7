"""Distribution functions at large shapes, by Temme's uniform expansions about a Gaussian.

SciPy's incomplete gamma function loses its lower tail there: at 1e9 it is out by a factor of 3.
Its incomplete beta function slows down, and past 1e16 can give NaN.
"""

import math

import numpy as np
from scipy import special

from ..._core.distribution import Values
from ..._core.special import polynomial
from ..._core.validation import FloatArray

# From these shapes on, the terms that are kept give twelve digits.
LARGE_GAMMA_SHAPE = 1e5
LARGE_BETA_SHAPE = 1e8

# Beyond this many standard deviations, a tail underflows.
_REACH = 37.5
_GAMMA_SERIES = (
    (-1 / 3, 1 / 12, -2 / 135, 1 / 864, 1 / 2835, -139 / 777600, 1 / 25515, -571 / 261273600),
    (-1 / 540, -1 / 288, 1 / 378, -77 / 77760, 1 / 4860),
    (25 / 6048, -139 / 51840),
)


def gamma_cdf(shape: float, z: FloatArray) -> FloatArray:
    """The cdf where the signed root of twice the deviance is ``z`` (DLMF 8.12.8)."""
    eta = z / math.sqrt(shape)
    series = sum(polynomial(row, eta) * shape**-k for k, row in enumerate(_GAMMA_SERIES))
    return _corrected_gaussian(z, series / math.sqrt(shape))


def beta_cdf(a: Values, b: Values, excess: FloatArray) -> FloatArray:
    """The cdf of Beta(a, b) at the x for which ``excess`` is (a + b) x - a (DLMF 8.18.9)."""
    scale = np.sqrt(1 / a + 1 / b)
    u = np.clip(excess * scale, -2 * _REACH, 2 * _REACH)
    # Twice the deviance is u^2 (1 + u bend).
    low, high = 1 / (a * scale), 1 / (b * scale)
    series = [2 / n for n in range(3, 12)]
    bend = high * (high / scale) * polynomial(series, high * u)
    bend -= low * (low / scale) * polynomial(series, -low * u)
    ratio = np.sqrt(1 + u * bend)
    return _corrected_gaussian(u * ratio, bend / (ratio * (1 + ratio)))


def _corrected_gaussian(z: FloatArray, correction: Values) -> FloatArray:
    values = special.ndtr(z) - correction * np.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)
    return np.where(np.abs(z) < _REACH, values, np.heaviside(z, 0.5))
