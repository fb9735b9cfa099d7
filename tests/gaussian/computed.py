"""Covariances as people compute them. Each recipe is exact but for rounding."""

import numpy as np
from scipy import linalg


def _definite(rng, size, condition):
    turn = np.linalg.qr(rng.normal(size=(size, size)))[0]
    return turn * np.geomspace(1, condition, size) @ turn.T


def _size(rng):
    return int(rng.integers(2, 9))


def stationary_arma(rng):
    """In companion form, where padding with zeros leaves states that have no variance."""
    order, size = rng.integers(1, 5), int(rng.integers(4, 14))
    transition, push = np.eye(size, k=1), np.eye(size)[0]
    transition[:order, 0] = -np.poly(rng.uniform(-0.9, 0.9, order))[1:]
    terms = rng.integers(0, 4)
    push[1 : 1 + terms] = rng.normal(size=terms)
    return linalg.solve_discrete_lyapunov(transition, np.outer(push, push))


def stationary_vector(rng):
    size = int(rng.integers(2, 14))
    transition, push = rng.normal(size=(size, size)), rng.normal(size=(size, 1))
    transition *= rng.uniform(0.3, 0.999) / np.abs(np.linalg.eigvals(transition)).max()
    return linalg.solve_discrete_lyapunov(transition, push @ push.T)


def riccati(rng):
    size = _size(rng)
    transition, push = np.triu(np.ones((size, size))), rng.normal(size=size)
    return linalg.solve_discrete_are(transition.T, np.eye(size, 1), np.outer(push, push), 1)


def single_outer_product(rng):
    push = rng.normal(size=_size(rng)).astype(np.float32)
    return np.outer(push, push)


def single_acceleration_noise(rng):
    dt = rng.choice([0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 1 / 30, 1.5])
    push = [dt**2 / 2, dt, 1][: rng.integers(2, 4)]
    return (rng.choice([1, 0.1, 0.5, 2, 9]) * np.outer(push, push)).astype(np.float32)


def single_then_double(rng):
    return single_outer_product(rng).astype(float)


def single_sandwich(rng):
    size = _size(rng)
    matrix = rng.normal(size=(size + 2, size)).astype(np.float32)
    return matrix @ _definite(rng, size, 100).astype(np.float32) @ matrix.T


def _collinear_data(rng):
    data = rng.normal(size=(int(rng.integers(3, 500)), _size(rng))) + 100 * rng.normal()
    return np.c_[data, data.sum(axis=1), 0.1 * data[:, 0], np.full(len(data), 0.1)]


def collinear(rng):
    return np.cov(_collinear_data(rng).T)


def single_collinear(rng):
    return np.cov(_collinear_data(rng).T, dtype=np.float32)


def weighted_collinear(rng):
    data = _collinear_data(rng)
    return np.cov(data.T, aweights=rng.random(len(data)))


def mean_square_less_square_mean(rng):
    data = _collinear_data(rng)
    return data.T @ data / len(data) - np.outer(data.mean(axis=0), data.mean(axis=0))


def inverse(rng):
    return np.linalg.inv(_definite(rng, _size(rng), 10 ** rng.uniform(4, 12)))


def polynomial_regression(rng):
    design = np.vander(rng.uniform(0, 10, 50), int(rng.integers(3, 9)))
    return np.linalg.inv(design.T @ design)


def _kalman_update(prior, observation, noise):
    spread = observation @ prior @ observation.T + noise * np.eye(len(observation))
    gain = prior @ observation.T @ np.linalg.inv(spread)
    return gain, spread


def update_from_a_wide_prior(rng):
    size = _size(rng)
    prior = 10 ** rng.uniform(0, 8) * _definite(rng, size, 100)
    gain, spread = _kalman_update(prior, rng.normal(size=(rng.integers(1, size + 1), size)), 1)
    return prior - gain @ spread @ gain.T


def update_by_exact_readings(rng):
    size = _size(rng)
    prior, observation = _definite(rng, size, 100), np.eye(rng.integers(1, size), size)
    gain, spread = _kalman_update(prior, observation, 0)
    return prior - gain @ spread @ gain.T


def short_update_by_exact_readings(rng):
    size = _size(rng)
    prior, observation = _definite(rng, size, 100), np.eye(rng.integers(1, size), size)
    return (np.eye(size) - _kalman_update(prior, observation, 0)[0] @ observation) @ prior


def single_update_by_exact_readings(rng):
    prior, known = _definite(rng, 6, 100).astype(np.float32), rng.integers(1, 6)
    return prior - prior[:, :known] @ np.linalg.solve(prior[:known, :known], prior[:known])


def exact_reading_in_other_units(rng):
    units = np.r_[10 ** rng.uniform(-3, 4), np.ones(3)]
    prior = _definite(rng, 4, 100) * np.outer(units, units)
    gain, spread = _kalman_update(prior, np.eye(1, 4), 0)
    return prior - gain @ spread @ gain.T


def update_by_exact_constraints(rng):
    size = _size(rng)
    prior, observation = _definite(rng, size, 100), rng.normal(size=(rng.integers(1, size), size))
    gain, spread = _kalman_update(prior, observation, 0)
    return prior - gain @ spread @ gain.T


def sandwich(rng):
    size = _size(rng)
    matrix = rng.normal(size=(size + 2, size))
    return matrix @ _definite(rng, size, 1e8) @ matrix.T


def sandwich_with_a_null_row(rng):
    size = _size(rng)
    root = rng.normal(size=(size, size - 1))
    matrix = np.r_[rng.normal(size=(2, size)), linalg.null_space(root.T).T]
    return matrix @ (root @ root.T) @ matrix.T


def single_sandwich_with_a_null_row(rng):
    root = rng.normal(size=(4, 3))
    matrix = np.r_[rng.normal(size=(2, 4)), linalg.null_space(root.T).T].astype(np.float32)
    return matrix @ (root @ root.T).astype(np.float32) @ matrix.T


def there_and_back(rng):
    size = _size(rng)
    turn = np.linalg.qr(rng.normal(size=(size, size)))[0]
    return turn.T @ (turn * np.r_[rng.uniform(1, 9, size - 1), 0] @ turn.T) @ turn


def _van_loan(drift, noise, dt):
    size = len(drift)
    block = linalg.expm(dt * np.block([[-drift, noise], [0 * drift, drift.T]]))
    return block[size:, size:].T @ block[:size, size:]


def van_loan_integrator(rng):
    size = int(rng.integers(2, 5))
    return _van_loan(np.eye(size, k=1), np.diag(np.eye(size)[-1]), 10 ** rng.uniform(-3, 1))


def van_loan_with_a_bias(rng):
    """A damped oscillator, pushed by a constant that has no noise."""
    drift = np.array([[0, 1, 0], [-rng.uniform(0.1, 30), -rng.uniform(0, 3), 1], [0, 0, 0]])
    return _van_loan(drift, np.diag([0, 1.0, 0]), 10 ** rng.uniform(-3, 0.5))


def smooth_kernel(rng):
    x = rng.uniform(0, 3, 40)
    return np.exp(-0.5 * np.subtract.outer(x, x) ** 2)


def multinomial(rng):
    p = rng.dirichlet(np.ones(_size(rng)))
    return np.diag(p) - np.outer(p, p)


RECIPES = {
    name: recipe
    for name, recipe in list(globals().items())
    if callable(recipe) and not name.startswith("_")
}
