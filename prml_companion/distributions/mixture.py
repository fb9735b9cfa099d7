"""Mixtures of Gaussians."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._core import validation as validate
from .._core.blocks import centred_columns
from .._core.cumulative import OverVectors
from .._core.distribution import Values
from .._core.frozen import read_only
from .._core.storable import State
from .._core.validation import FloatArray, Seed
from .._fitting.stopping import StoppingRule, warn_of
from ..gaussian._factor import read_covariances
from ..gaussian.gaussian import Gaussian, partition
from ._fitting.mixture_em import Parameters
from ._fitting.mixture_start import fit_from, fit_from_clusters
from ._numerics.components import Components, exponentiate
from ._numerics.quantiles import least_floats

_MAX_MODE_STEPS = 10_000


class GaussianMixture(OverVectors):
    r"""A mixture of K Gaussians (PRML 2.188).

    .. math::
        p(\mathbf{x}) = \sum_{k=1}^K \pi_k \,
        \mathcal{N}(\mathbf{x} \mid \boldsymbol\mu_k, \boldsymbol\Sigma_k)

    Its entropy has no closed form. With a singular component it has no density either, but still
    has moments, marginals and samples.

    Args:
        weights: Shape ``(K,)``, not negative, with sum 1.
        means: Shape ``(K, D)``, or ``(K,)`` in one dimension.
        covs: Shape ``(K, D, D)``, or the variances ``(K,)`` in one dimension.

    Attributes:
        components: The K Gaussians.

    Examples:
        >>> mixture = GaussianMixture([0.25, 0.75], [0, 4], [1, 1])
        >>> mixture.mean, mixture.cov
        (array([3.]), array([[4.]]))
    """

    weights: FloatArray
    means: FloatArray
    covs: FloatArray
    components: tuple[Gaussian, ...]

    def __init__(self, weights: ArrayLike, means: ArrayLike, covs: ArrayLike) -> None:
        weights = validate.probability_vector("weights", weights)
        means, covs = validate.finite_array("means", means), validate.finite_array("covs", covs)
        count = len(weights)
        if means.ndim not in (1, 2) or len(means) != count or not means.size:
            raise ValueError(f"means must have shape ({count}, D), got {means.shape}")
        means = read_only(means).reshape(count, -1)
        shape = (count, means.shape[1], means.shape[1])
        if covs.shape != shape and not (shape[1] == 1 and covs.shape in (shape[:1], shape[:2])):
            raise ValueError(f"covs must have shape {shape}, got {covs.shape}")
        covs, factors = read_covariances("covs", covs.reshape(shape))
        components = tuple(Gaussian._of(means[k], factors[k], cov=covs[k]) for k in range(count))
        self._set(weights=weights, means=means, covs=covs, components=components)

    @staticmethod
    def _of(weights: FloatArray, components: Sequence[Gaussian]) -> GaussianMixture:
        mixture = object.__new__(GaussianMixture)
        means = np.array([component.mean for component in components])
        covs = np.array([component.cov for component in components])
        mixture._set(weights=weights, means=means, covs=covs, components=tuple(components))
        return mixture

    @classmethod
    def fit(
        cls,
        data: ArrayLike,
        n_components: int | None = None,
        *,
        initial: GaussianMixture | None = None,
        starts: int = 10,
        rng: Seed = 0,
        tol: float = 1e-12,
        max_iter: int = 5000,
    ) -> GaussianMixture:
        """A maximum of the likelihood (PRML 2.193) by EM; see ``convergence``.

        EM runs from several k-means clusterings and finishes the most promising. The likelihood
        is unbounded where a component collapses onto a few points. No constant is added to hide
        that: such a start is dropped and counted in ``convergence.collapsed``. If all collapse onto
        outliers, more starts are tried. If those fail too, the outliers (at most a tenth of the
        points) are left out, ``converged`` is false, and a warning names their rows. Other
        collapses raise ``ValueError``. Components come sorted by their means, or as in ``initial``.

        Args:
            data: Points ``(N, D)``, or ``(N,)`` in one dimension, with N at least K (D + 1).
            n_components: K; not needed with ``initial``.
            initial: A mixture to start from, in place of the clusterings.
            starts: How many clusterings to try.
            rng: The seed or generator for the clusterings. The default makes a fit repeatable.
            tol: Stop when an iteration gains at most this much log likelihood a point.
            max_iter: Stop after this many iterations, with a warning unless ``tol`` is 0.

        Examples:
            >>> fitted = GaussianMixture.fit([-1, 0, 1, 98, 100, 102], 2)
            >>> fitted.weights, fitted.means.round(6).ravel() + 0, fitted.convergence.converged
            (array([0.5, 0.5]), array([  0., 100.]), True)
        """
        rule = StoppingRule.checked(tol, max_iter)
        starts = validate.count("starts", starts, minimum=1)
        count = _component_count(n_components, initial)
        points = validate.vector_data("data", data, initial.dim if initial else None)
        if len(points) < (needed := count * (points.shape[1] + 1)):
            raise ValueError(
                f"data must hold at least {needed} points to fit {count} component(s) in "
                f"{points.shape[1]} dimension(s), got {len(points)}"
            )
        if initial:
            given = Parameters(initial.weights, initial.means, initial.covs)
            found, report, failure = fit_from(points, given, rule)
        else:
            generator = validate.generator(rng)
            found, report, failure = fit_from_clusters(points, count, starts, generator, rule)
        warn_of(failure)
        order = np.arange(count) if initial else np.lexsort(found.means.T[::-1])
        mixture = cls(*(parameter[order] for parameter in found))
        mixture._set(convergence=report)
        return mixture

    @property
    def dim(self) -> int:
        """The length of a point, D."""
        return int(self.means.shape[1])

    @property
    def mean(self) -> FloatArray:
        r""":math:`\sum_k \pi_k \boldsymbol\mu_k`, of shape ``(D,)``."""
        return self.weights @ self.means

    @property
    def cov(self) -> FloatArray:
        """The mean of the covariances plus the covariance of the means, ``(D, D)``."""
        offsets = self.means - self.means[self.weights.argmax()]
        offsets -= self.weights @ offsets
        spreads = self.covs + offsets[:, :, None] * offsets[:, None, :]
        cov: FloatArray = (self.weights[:, None, None] * spreads).sum(axis=0)
        return cov

    @property
    def var(self) -> FloatArray:
        """The diagonal of ``cov``, ``(D,)``."""
        return self.cov.diagonal()

    @cached_property
    def mode(self) -> FloatArray:
        """The highest peak reached by climbing from each mean and from where each pair overlaps.

        There is no closed form, and a peak that none of these climbs reaches would be missed.
        """
        overlaps = (a.product(b).mean for a, b in combinations(self.components, 2))
        peaks = np.array([*self.means, *overlaps])
        precisions = np.array([component.precision for component in self.components])
        climbing = np.arange(len(peaks))
        for _ in range(_MAX_MODE_STEPS):
            # An EM step for x: move to the mean of the components' product, each to the power of
            # its responsibility.
            points = peaks[climbing]
            shares = self.responsibilities(points)
            pulls = precisions @ -centred_columns(points, self.means)
            gradients = np.einsum("nk,kin->ni", shares, pulls)
            curvatures = np.tensordot(shares, precisions, 1)
            steps = np.linalg.solve(curvatures, gradients[:, :, None])[:, :, 0]
            peaks[climbing] += steps
            climbing = climbing[np.vecdot(peaks[climbing] - points, gradients) > 1e-24]
            if not climbing.size:
                break
        return read_only(np.array(peaks[np.argmax(self.logpdf(peaks))]))

    def logpdf(self, x: ArrayLike) -> Values:
        """The log density at points ``(..., D)``, finite even where every component underflows.

        Examples:
            >>> print(f"{GaussianMixture([0.5, 0.5], [0, 4], [1, 1]).logpdf(104):.2f}")
            -5001.61
        """
        points = validate.vector_points("x", x, self.dim)
        flat = points.reshape(-1, self.dim)
        log_densities = np.empty(len(flat))
        with np.errstate(all="ignore"):
            for block, log_joint in self._stack.log_joints(flat):
                log_densities[block] = exponentiate(log_joint)[1]
            if math.isnan(log_densities.sum()):
                log_densities[np.isnan(log_densities) & ~np.isnan(flat).any(axis=1)] = -np.inf
        return log_densities.reshape(points.shape[:-1])[()]

    def responsibilities(self, x: ArrayLike) -> FloatArray:
        r"""The probability of each component given each point, ``(..., K)`` (PRML 2.192).

        .. math::
            \gamma_k(\mathbf{x}) = \pi_k \,
            \mathcal{N}(\mathbf{x} \mid \boldsymbol\mu_k, \boldsymbol\Sigma_k) / p(\mathbf{x})

        They are NaN where ``logpdf`` is not finite.

        Examples:
            >>> GaussianMixture([0.25, 0.75], [0, 4], [1, 1]).responsibilities(2)
            array([0.25, 0.75])
        """
        points = validate.vector_points("x", x, self.dim)
        shares = np.empty((*points.shape[:-1], len(self.weights)))
        with np.errstate(all="ignore"):
            for block, log_joint in self._stack.log_joints(points.reshape(-1, self.dim)):
                shares.reshape(-1, len(self.weights))[block] = special.softmax(log_joint, axis=0).T
        return shares

    def marginal(self, indices: ArrayLike) -> GaussianMixture:
        """The mixture of the entries ``indices``: the same weights on each component's marginal.

        Examples:
            >>> GaussianMixture([0.5, 0.5], [[0, 1], [2, 3]], [np.eye(2)] * 2).marginal([1])
            GaussianMixture(weights=[0.5, 0.5], means=[[1], [3]], covs=[[[1]], [[1]]])
        """
        return self._of(self.weights, [part.marginal(indices) for part in self.components])

    def condition(self, indices: ArrayLike, values: ArrayLike) -> GaussianMixture:
        r"""The mixture of the other entries, given ``x[indices] = values``.

        .. math::
            p(\mathbf{x}_a \mid \mathbf{x}_b)
            = \sum_k p(k \mid \mathbf{x}_b) \, p(\mathbf{x}_a \mid \mathbf{x}_b, k)

        The given entries must have a density under each component.

        Examples:
            >>> GaussianMixture([0.5, 0.5], [[0, 1], [2, 3]], [np.eye(2)] * 2).condition([0], [1])
            GaussianMixture(weights=[0.5, 0.5], means=[[1], [3]], covs=[[[1]], [[1]]])
        """
        given = partition(indices, self.dim)[0]
        values = validate.vector("values", values, len(given))
        weights = self.marginal(given).responsibilities(values)
        if np.isnan(weights).any():
            raise ValueError(f"values must have a finite log density, got {values}")
        return self._of(weights, [part.condition(given, values) for part in self.components])

    def _state(self) -> State:
        return {"weights": self.weights, "components": self.components}

    def _restore(self, state: State) -> None:
        self._set(**vars(self._of(**state)))

    def _surplus(self, x: FloatArray, q: FloatArray | float) -> FloatArray:
        """``cdf(x) - q``. Each component adds its nearer tail, so neither end loses digits."""
        shares = self.weights / self.weights.sum()
        z = np.array([part._standardized(x) for part in self.components])
        passed, tails = z > 0, special.ndtr(-np.abs(z))
        steps = np.where(q > 0.5, (1 - q) - shares @ ~passed, shares @ passed - q)
        surplus: FloatArray = steps + shares @ np.where(passed, -tails, tails)
        return surplus

    def _cdf(self, x: FloatArray) -> FloatArray:
        return np.where(x == np.inf, 1.0, self._surplus(x, 0.0).clip(max=1))

    def _ppf(self, q: FloatArray) -> FloatArray:
        found = least_floats(lambda x: self._surplus(x, q) >= 0, len(q))
        ends = np.array([self.components[k].ppf([0, 1]) for k in np.flatnonzero(self.weights)])
        found[q == 0], found[q == 1] = ends.min(), ends.max()
        return found

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        sizes = rng.multinomial(math.prod(shape), self.weights / self.weights.sum()).tolist()
        grouped = np.concatenate(
            [part._draw((size,), rng) for part, size in zip(self.components, sizes, strict=True)]
        )
        return grouped.take(rng.permutation(len(grouped)), axis=0).reshape(*shape, self.dim)

    @cached_property
    def _stack(self) -> Components:
        factors = [component._definite("density") for component in self.components]
        return Components(self.weights, self.means, factors)


def _component_count(n_components: int | None, initial: GaussianMixture | None) -> int:
    if initial is None:
        if n_components is None:
            raise TypeError("n_components must be given, unless initial is")
        return validate.count("n_components", n_components, minimum=1)
    if not isinstance(initial, GaussianMixture):
        raise TypeError(f"initial must be a GaussianMixture, got {type(initial).__name__}")
    count = len(initial.weights)
    if n_components not in (None, count):
        raise ValueError(f"n_components must be {count}, as in initial, got {n_components}")
    if not initial.weights.all() or any(part.rank < part.dim for part in initial.components):
        raise ValueError("initial must have positive weights and positive definite covariances")
    return count
