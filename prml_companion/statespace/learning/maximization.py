"""The M step: each of the model's three equations is a linear regression (PRML 13.110-13.116)."""

from collections.abc import Collection

import numpy as np

from ..._core.validation import FloatArray
from ...gaussian._factor import Factor, read_covariance, try_factorize
from ..results import SmootherResult
from ..system import OBSERVATION_NAMES, TRANSITION_NAMES
from . import expectations as expect
from .expectations import Residuals, summed

# Each equation's residuals, and the names of its matrix, covariance and offset.
EQUATIONS = (
    (expect.initial_residuals, ("", "initial_cov", "initial_mean")),
    (expect.transition_residuals, TRANSITION_NAMES),
    (expect.observation_residuals, OBSERVATION_NAMES),
)


def maximize(
    results: list[SmootherResult],
    identifying: list[SmootherResult],
    names: Collection[str],
    diagonal: Collection[str],
) -> dict[str, FloatArray]:
    """New values of the named parameters, from the smoothed windows of the data.

    The objective lacks the log likelihood of the readings that identify a diffuse start. By
    Fisher's identity, its gradient in a matrix is the moment of noise and state given those
    readings alone, ``identifying``. That is subtracted (one-step-late EM; Green, 1990).
    """
    model, values = results[0].model, {}
    for residuals_of, (matrix, cov, offset) in EQUATIONS:
        if not any(name in names for name in (matrix, cov, offset)):
            continue
        residuals = expect.joined([residuals_of(result) for result in results])
        if matrix in names or offset in names:
            regress = _regress if residuals.prior_cov.ndim == 2 else _regress_weighted
            starts = [residuals_of(r) for r in identifying] if matrix in names else []
            slope, shift = regress(residuals, starts, matrix in names, offset in names)
            for name, change in ((matrix, slope), (offset, shift)):
                if name in names:
                    values[name] = getattr(model, name) + change
            residuals = _corrected(residuals, slope, shift)
        if cov in names:
            values[cov] = _mean_square(residuals, cov in diagonal)
    return values


def finite_factor(cov: FloatArray) -> Factor:
    """The rank-revealing root of a covariance, in which diffuse variables count as fixed."""
    return read_covariance("a covariance of the fit", np.where(cov == np.inf, 0, cov), len(cov))[1]


def with_finite_part(cov: FloatArray, root: FloatArray) -> FloatArray:
    """``root @ root.T``, diffuse where ``cov`` is."""
    return np.where(cov == np.inf, cov, root @ root.T)


def _regress(
    residuals: Residuals, starts: list[Residuals], fit_matrix: bool, fit_offset: bool
) -> tuple[FloatArray, FloatArray]:
    """The changes to the matrix and offset that explain most of the noise."""
    size = len(residuals.mean)
    weights = np.full(size, 1 / size)
    noise_centre, centre = weights @ residuals.mean, weights @ residuals.state_mean
    slope = np.zeros((len(noise_centre), len(centre)))
    if fit_matrix:
        states = residuals.state_mean - centre
        spread = finite_factor(states.T @ states + summed(residuals.state_cov))
        cross = states.T @ (residuals.mean - noise_centre) + summed(residuals.cross_cov).T
        cross -= sum(summed(start.cross_cov).T for start in starts)
        design, targets = spread.array.T, spread.whitener @ cross
        if not fit_offset:  # The centre is one more row, so that it is never squared.
            design = np.vstack([np.sqrt(size) * centre, design])
            targets = np.vstack([np.sqrt(size) * noise_centre, targets])
        slope = _least_squares(design, targets).T
    shift = (noise_centre - slope @ centre) * fit_offset
    noise = finite_factor(residuals.prior_cov)
    if noise.singular:  # An equation without noise holds exactly, and cannot change.
        return noise.array @ noise.whitener @ slope, noise.array @ noise.whitener @ shift
    return slope, shift


def _regress_weighted(
    residuals: Residuals, starts: list[Residuals], fit_matrix: bool, fit_offset: bool
) -> tuple[FloatArray, FloatArray]:
    """The same where the noise's covariance varies, so that each equation has its own weight."""
    (size, k), n = residuals.mean.shape, residuals.state_mean.shape[1]
    centre = residuals.state_mean.mean(axis=0) * fit_offset
    inputs = np.column_stack([residuals.state_mean - centre, np.ones(size)])
    gram = inputs[:, :, None] * inputs[:, None, :]
    cross = residuals.mean[:, :, None] * inputs[:, None, :]
    gram[:, :n, :n] += residuals.state_cov
    cross[:, :, :n] += residuals.cross_cov
    free = np.flatnonzero([fit_matrix] * n + [fit_offset])
    precision = np.linalg.inv(residuals.prior_cov)
    system = np.einsum("tij,tab->iajb", precision, gram[:, free[:, None], free], optimize=True)
    whitener = finite_factor(system.reshape(k * len(free), -1)).whitener
    change, gradient = np.zeros((k, n + 1)), summed(precision @ cross)
    for start in starts:
        gradient[:, :n] -= np.linalg.solve(start.prior_cov, start.cross_cov).sum(axis=0)
    change[:, free] = (whitener.T @ (whitener @ gradient[:, free].ravel())).reshape(k, -1)
    return change[:, :n], change[:, n] - change[:, :n] @ centre


def _least_squares(design: FloatArray, targets: FloatArray) -> FloatArray:
    scale = np.abs(design).max(axis=0, initial=0)
    scale[scale == 0] = 1
    solution: FloatArray = np.linalg.lstsq(design / scale, targets)[0] / scale[:, None]
    return solution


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
