"""The M step: each of the model's three equations is a linear regression (PRML 13.110-13.116)."""

from collections.abc import Callable, Collection

import numpy as np

from ..._core.validation import FloatArray
from ...gaussian._factor import Factor, read_covariance, try_factorize
from ..model import StateSpaceModel
from ..results import SmootherResult
from .expectations import Residuals, joined, summed


class Equation:
    """What is fitted in ``target = matrix @ state + offset + noise``.

    A *change* is that of the matrix, with that of the offset as one more column.
    """

    def __init__(
        self,
        residuals_of: Callable[[SmootherResult], Residuals],
        names: tuple[str, str, str],
        fitted: Collection[str],
        diagonal: Collection[str],
    ) -> None:
        self.residuals_of, (self.matrix, self.cov, self.offset) = residuals_of, names
        self.fits_matrix, self.fits_cov, self.fits_offset = (name in fitted for name in names)
        self.linear = [name for name in (self.matrix, self.offset) if name in fitted]
        self.diagonal = self.cov in diagonal

    def residuals(self, results: list[SmootherResult]) -> Residuals:
        return joined([self.residuals_of(result) for result in results])

    def changed(self, model: StateSpaceModel, change: FloatArray) -> dict[str, FloatArray]:
        parts = {self.matrix: change[:, : len(model.initial_mean)], self.offset: change[:, -1]}
        return {name: getattr(model, name) + parts[name] for name in self.linear}

    def maximize(
        self, results: list[SmootherResult], identifying: list[SmootherResult]
    ) -> dict[str, FloatArray]:
        """New values of the fitted parameters, from the smoothed windows of the data.

        The objective lacks the log likelihood of the readings that identify a diffuse start. By
        Fisher's identity, its gradient in the matrix is the moment of noise and state given those
        readings alone, ``identifying``. That is subtracted (one-step-late EM; Green, 1990).
        """
        residuals, values = self.residuals(results), {}
        if self.linear:
            regress = self._regress if residuals.prior_cov.ndim == 2 else self._regress_weighted
            change = regress(residuals, [self.residuals_of(result) for result in identifying])
            values = self.changed(results[0].model, change)
            residuals = _corrected(residuals, change[:, :-1], change[:, -1])
        if self.fits_cov:
            values[self.cov] = _mean_square(residuals, self.diagonal)
        return values

    def _regress(self, residuals: Residuals, starts: list[Residuals]) -> FloatArray:
        """The change that explains most of the noise."""
        size = len(residuals.mean)
        weights = np.full(size, 1 / size)
        noise_centre, centre = weights @ residuals.mean, weights @ residuals.state_mean
        slope = np.zeros((len(noise_centre), len(centre)))
        if self.fits_matrix:
            states, spread = residuals.state_mean - centre, state_spread(residuals, centre)
            cross = states.T @ (residuals.mean - noise_centre) + summed(residuals.cross_cov).T
            cross -= sum(summed(start.cross_cov).T for start in starts)
            design, targets = spread.array.T, spread.whitener @ cross
            if not self.fits_offset:  # The centre is one more row, so that it is never squared.
                design = np.vstack([np.sqrt(size) * centre, design])
                targets = np.vstack([np.sqrt(size) * noise_centre, targets])
            scale = np.where(design.any(axis=0), np.abs(design).max(axis=0, initial=0), 1)
            slope = np.linalg.lstsq(design / scale, targets)[0].T / scale
        change = np.column_stack([slope, (noise_centre - slope @ centre) * self.fits_offset])
        noise = finite_factor(residuals.prior_cov)
        # A direction without noise holds exactly, and cannot change.
        return noise.array @ noise.whitener @ change if noise.singular else change

    def _regress_weighted(self, residuals: Residuals, starts: list[Residuals]) -> FloatArray:
        """The same where the noise's covariance varies, so that each step has its own weight."""
        (size, k), n = residuals.mean.shape, residuals.state_mean.shape[1]
        centre = residuals.state_mean.mean(axis=0) * self.fits_offset
        inputs = np.column_stack([residuals.state_mean - centre, np.ones(size)])
        gram = inputs[:, :, None] * inputs[:, None, :]
        cross = residuals.mean[:, :, None] * inputs[:, None, :]
        gram[:, :n, :n] += residuals.state_cov
        cross[:, :, :n] += residuals.cross_cov
        free = np.flatnonzero([self.fits_matrix] * n + [self.fits_offset])
        precision = np.linalg.inv(residuals.prior_cov)
        system = np.einsum("tij,tab->iajb", precision, gram[:, free[:, None], free], optimize=True)
        whitener = finite_factor(system.reshape(k * len(free), -1)).whitener
        change, gradient = np.zeros((k, n + 1)), summed(precision @ cross)
        for start in starts:
            gradient[:, :n] -= np.linalg.solve(start.prior_cov, start.cross_cov).sum(axis=0)
        change[:, free] = (whitener.T @ (whitener @ gradient[:, free].ravel())).reshape(k, -1)
        change[:, n] -= change[:, :n] @ centre
        return change


def finite_factor(cov: FloatArray) -> Factor:
    """The rank-revealing root of a covariance, in which diffuse variables count as fixed."""
    return read_covariance("a covariance of the fit", np.where(cov == np.inf, 0, cov), len(cov))[1]


def with_finite_part(cov: FloatArray, root: FloatArray) -> FloatArray:
    """``root @ root.T``, diffuse where ``cov`` is."""
    return np.where(cov == np.inf, cov, root @ root.T)


def state_spread(residuals: Residuals, centre: FloatArray) -> Factor:
    """A root of the expected scatter of the states about ``centre``."""
    states = residuals.state_mean - centre
    return finite_factor(states.T @ states + summed(residuals.state_cov))


def _corrected(residuals: Residuals, slope: FloatArray, shift: FloatArray) -> Residuals:
    """The noise's mean and covariance once the matrix and offset have changed."""
    mixed = summed(residuals.cross_cov) @ slope.T
    cov = summed(residuals.cov) - mixed - mixed.T + slope @ summed(residuals.state_cov) @ slope.T
    mean = residuals.mean - np.dot(residuals.state_mean, slope.T) - shift
    return residuals._replace(mean=mean, cov=cov[None])


def _mean_square(residuals: Residuals, diagonal: bool) -> FloatArray:
    """The noise's second moment, kept free of rounding in directions that have no noise."""
    mean, prior_cov = residuals.mean, residuals.prior_cov
    moment = (mean.T @ mean + summed(residuals.cov)) / len(mean)
    # A variance at or below zero is rounding, and then the old one stays.
    if diagonal or len(moment) == 1:
        random = (prior_cov > 0) & (prior_cov < np.inf)
        return np.where(random & (moment > 0), moment, prior_cov)
    old = finite_factor(prior_cov)
    new = try_factorize(old.whitener @ moment @ old.whitener.T)
    if new is None or new.singular:
        return prior_cov
    return with_finite_part(prior_cov, old.array @ new.array)
