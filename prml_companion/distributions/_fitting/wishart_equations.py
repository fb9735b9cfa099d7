"""Maximum likelihood for the Wishart distribution."""

import math

import numpy as np

from ..._core.blocks import block_slices
from ..._core.special import log_minus_digamma
from ..._core.validation import FloatArray
from ...gaussian._definite import Definite
from ...gaussian._factor import read_definite
from ...gaussian._log_det_divergence import refine_divergences


def fit_wishart(matrices: FloatArray, log_dets: FloatArray) -> tuple[FloatArray, float]:
    """The scale and dof for positive definite ``(N, D, D)`` with these log determinants."""
    size, dim, _ = matrices.shape
    blocks = list(block_slices(size, dim * dim))
    mean = matrices[0] + sum((matrices[block] - matrices[0]).sum(axis=0) for block in blocks) / size
    mean, factor = read_definite("data's mean", mean)
    reference = Definite(factor)
    # ln|mean| - mean(ln|X|) is also the mean divergence, which can be had without cancellation.
    gap = reference.log_det - float(log_dets.mean())
    if gap < 0.01:
        traces = matrices.reshape(size, -1) @ reference.inverse().matrix().ravel()
        plain = traces - dim - (log_dets - reference.log_det)
        gap = sum(
            float(refine_divergences(plain[block], matrices[block] - mean, reference).sum()) / size
            for block in blocks
        )
    if gap <= 0 or (matrices == matrices[0]).all():
        raise ValueError("data must not all be equal: the likelihood grows with dof without bound")
    dof = _solve_dof(gap, dim)
    return mean / dof, dof


def _solve_dof(gap: float, dim: int) -> float:
    """Solve D ln(dof / 2) - sum_i psi((dof - i) / 2) = gap."""
    from scipy.optimize import brentq  # Slow to import, and needed only here.

    def excess(smallest: float) -> float:
        shapes = [smallest + (dim - 1 - i) / 2 for i in range(dim)]
        terms = (log_minus_digamma(a) + math.log1p(i / 2 / a) for i, a in enumerate(shapes))
        return sum(terms) - gap

    # The bracket follows from 1 / (2 a) < ln a - psi(a) < 1 / a.
    low, high = 0.25 / gap, dim * (dim + 3) / 2 / gap
    return 2 * brentq(excess, low, high, xtol=low * np.finfo(float).eps) + (dim - 1)
