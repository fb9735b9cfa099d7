"""A diffuse start as one dense least-squares problem, solved by QR: a reference for long series.

The readings are ``X d + L e``, with ``d`` the first state and ``e`` standard normal. Giving ``d``
some spread of its own in ``L`` changes nothing, and keeps ``L`` invertible without sensor noise.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg


class Answer(NamedTuple):
    mean: np.ndarray  # (steps asked for, n), with NaN where unidentified.
    sd: np.ndarray
    log_likelihood: float


def _root(cov):
    values, vectors = np.linalg.eigh(cov)
    return (vectors * np.sqrt(abs(values)))[:, values > 1e-14 * values.max()]


def _column_scales(matrix):
    norms = np.linalg.norm(matrix, axis=0)
    return 1 / np.where(norms, norms, 1)


class LeastSquares:
    """The states at some steps, for a wholly diffuse model with no offsets."""

    def __init__(self, model, y, steps):
        y = np.reshape(y, (len(y), -1))
        (count, m), n = y.shape, len(model.initial_mean)
        moves = np.broadcast_to(model.transition, (count - 1, n, n))
        looks = np.broadcast_to(model.observation, (count, m, n))
        pushes = [_root(cov) for cov in np.broadcast_to(model.transition_cov, moves.shape)]
        noises = [_root(cov) for cov in np.broadcast_to(model.observation_cov, (count, m, m))]
        state = np.zeros((n, n + sum(root.shape[1] for root in pushes + noises)))
        state[:, :n], used, readings, states = np.eye(n), n, [], {}
        for t, noise in enumerate(noises):
            if t:
                state[:, :used] = moves[t - 1] @ state[:, :used]
                state[:, used : used + pushes[t - 1].shape[1]] = pushes[t - 1]
                used += pushes[t - 1].shape[1]
            reading = looks[t] @ state
            reading[:, used : used + noise.shape[1]] = noise
            used += noise.shape[1]
            readings.append(reading[~np.isnan(y[t])])
            if t in steps:
                states[t] = state.copy()
        rows = np.vstack(readings + [states[t] for t in steps])
        self.design = rows[:, :n].copy()
        rows[:, :n] *= _column_scales(np.vstack(readings)[:, :n])
        self.lower = np.linalg.qr(rows.T, "r").T
        self.y, self.counts, self.n = y[~np.isnan(y)], np.cumsum((~np.isnan(y)).sum(axis=1)), n

    def given(self, last_step):
        """The answer from the readings up to this step."""
        used, total = self.counts[last_step], self.counts[-1]
        lower, design, reach = self.lower[:used, :used], self.design[:used], self.design[total:]
        x, z = (linalg.solve_triangular(lower, a, lower=True) for a in (design, self.y[:used]))
        scales = _column_scales(design)
        null = scales[:, None] * linalg.null_space(x * scales, rcond=1e-11)
        basis = linalg.null_space(null.T) if null.size else np.eye(self.n)
        q, r = np.linalg.qr(x @ basis)
        gains = self.lower[total:, :used]
        spread = linalg.solve_triangular(r, ((reach - gains @ x) @ basis).T, trans="T").T
        mean = gains @ z + spread @ (q.T @ z)
        sd = np.linalg.norm(np.hstack((spread, self.lower[total:, used:])), axis=1)
        unknown = np.linalg.norm(reach @ null, axis=1) > 1e-8 * abs(reach) @ scales
        mean[unknown], sd[unknown] = np.nan, np.inf
        squares = np.sum((z - q @ (q.T @ z)) ** 2)
        log_det = np.log(abs(np.r_[lower.diagonal(), r.diagonal()])).sum()
        log_likelihood = -(used * np.log(2 * np.pi) + squares) / 2 - log_det
        return Answer(mean.reshape(-1, self.n), sd.reshape(-1, self.n), log_likelihood)
