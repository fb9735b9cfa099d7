"""The linear-Gaussian conditional, and Bayes' theorem for it."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .._core import validation as validate
from .._core.frozen import Frozen, read_only
from .._core.overflow import refuses_overflow
from .._core.storable import State
from .._core.validation import FloatArray
from ._bayes import Reversal, joint_root
from ._factor import Factor, read_covariance
from .gaussian import Gaussian, require_gaussian, require_possible


class LinearGaussian(Frozen):
    r"""A Gaussian whose mean is an affine function of another vector (PRML 2.100).

    .. math::
        p(\mathbf{x} \mid \mathbf{z})
        = \mathcal{N}(\mathbf{x} \mid \mathbf{A} \mathbf{z} + \mathbf{b}, \mathbf{R})

    Calling it with a value of z gives that Gaussian. The methods take a prior
    :math:`\mathcal{N}(\mathbf{z} \mid \mathbf{m}, \mathbf{P})`, which may be singular or very wide.

    Args:
        matrix: A, of shape ``(M, D)``. A scalar stands for 1 x 1 and a vector for one row.
        cov: R, of shape ``(M, M)``, symmetric and positive semidefinite.
        offset: b, of shape ``(M,)``; zero by default.

    Examples:
        >>> sensor = LinearGaussian([[1, 1]], cov=2, offset=10)
        >>> sensor([1, 2])
        Gaussian(mean=[13], cov=[[2]])
    """

    matrix: FloatArray
    offset: FloatArray
    _noise: Factor

    def __init__(self, matrix: ArrayLike, cov: ArrayLike, offset: ArrayLike | None = None) -> None:
        matrix = validate.matrix("matrix", matrix)
        size = len(matrix)
        cov, noise = read_covariance("cov", cov, size)
        offset = np.zeros(size) if offset is None else validate.vector("offset", offset, size)
        self._set(matrix=matrix, cov=cov, offset=offset, _noise=noise)

    @cached_property
    def cov(self) -> FloatArray:
        """The covariance of x given z, ``(M, M)``."""
        return read_only(self._noise.covariance())

    @refuses_overflow
    def __call__(self, z: ArrayLike) -> Gaussian:
        """The distribution of x at one value of z, of shape ``(D,)``."""
        mean = self.matrix @ validate.vector("z", z, self.matrix.shape[1]) + self.offset
        return Gaussian._of(mean, self._noise, cov=self.cov)

    @refuses_overflow
    def marginal(self, prior: Gaussian) -> Gaussian:
        r"""The distribution of x with z integrated out (PRML 2.115; Lemma A).

        .. math::
            p(\mathbf{x}) = \mathcal{N}(\mathbf{x} \mid \mathbf{A} \mathbf{m} + \mathbf{b},
            \mathbf{A} \mathbf{P} \mathbf{A}^T + \mathbf{R})

        Examples:
            >>> LinearGaussian(2, cov=1).marginal(Gaussian(1, 3))
            Gaussian(mean=[2], cov=[[13]])
        """
        mean = self._expected(prior)
        root = joint_root(prior._factor, self.matrix, self._noise)
        return Gaussian._of(mean, root.rows(np.arange(len(mean))).triangular())

    @refuses_overflow
    def reverse(self, prior: Gaussian) -> LinearGaussian:
        r"""The conditional of z given x, for every x at once (PRML 2.116; Lemma B).

        .. math::
            p(\mathbf{z} \mid \mathbf{x}) = \mathcal{N}(\mathbf{z} \mid \mathbf{m}
            + \mathbf{K} (\mathbf{x} - \mathbf{A} \mathbf{m} - \mathbf{b}),
            \mathbf{P} - \mathbf{K} \mathbf{A} \mathbf{P}), \qquad \mathbf{K}
            = \mathbf{P} \mathbf{A}^T (\mathbf{A} \mathbf{P} \mathbf{A}^T + \mathbf{R})^{-1}

        The result's ``matrix`` is the gain K. If x has a singular covariance, K is one of many
        that agree on every possible x.

        Examples:
            >>> LinearGaussian(1, cov=1).reverse(Gaussian(4, 3))
            LinearGaussian(matrix=[[0.75]], cov=[[0.75]], offset=[1])
        """
        reversal = self._reversal(prior)
        offset = reversal.posterior_mean(-self.offset)
        backward = object.__new__(LinearGaussian)
        backward._set(matrix=reversal.gain, offset=offset, _noise=reversal.posterior)
        return backward

    @refuses_overflow
    def posterior(self, prior: Gaussian, x: ArrayLike) -> Gaussian:
        """The distribution of z given one observed x, of shape ``(M,)`` (PRML 2.116).

        Examples:
            >>> LinearGaussian(1, cov=1).posterior(Gaussian(4, 3), 8)
            Gaussian(mean=[7], cov=[[0.75]])
        """
        x = validate.vector("x", x, len(self.matrix))
        reversal = self._reversal(prior)
        require_possible("x", reversal.evidence, x, self._expected(prior))
        return Gaussian._of(reversal.posterior_mean(x - self.offset), reversal.posterior)

    @refuses_overflow
    def joint(self, prior: Gaussian) -> Gaussian:
        """The distribution of z stacked over x, in that order (PRML 2.105, 2.108).

        Examples:
            >>> LinearGaussian(2, cov=1).joint(Gaussian(1, 3))
            Gaussian(mean=[1, 2], cov=[[3, 6], [6, 13]])
        """
        expected = self._expected(prior)
        mean = np.concatenate((prior.mean, expected))
        root = joint_root(prior._factor, self.matrix, self._noise)
        return Gaussian._of(mean, root.rows(np.arange(-prior.dim, len(expected))).triangular())

    def _state(self) -> State:
        return self._arguments() | self._noise.state()

    def _restore(self, state: State) -> None:
        self._set(_noise=Factor.take_from(state), **state)

    def _expected(self, prior: Gaussian) -> FloatArray:
        require_gaussian("prior", prior, self.matrix.shape[1])
        return self.matrix @ prior.mean + self.offset

    def _reversal(self, prior: Gaussian) -> Reversal:
        require_gaussian("prior", prior, self.matrix.shape[1])
        return Reversal(prior.mean, prior._factor, self.matrix, self._noise)
