"""Seeded models of the kinds in everyday use, each with the default, diffuse start."""

import numpy as np
from scipy.linalg import block_diag

from prml_companion import StateSpaceModel, constant_velocity


def turn(angle):
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def variance(rng, lowest=-6, highest=0, zero=0.3):
    return 0.0 if rng.random() < zero else 10 ** rng.uniform(lowest, highest)


def added(parts, noise, steps):
    """The model for a sum of parts, each (transition, variances, observation row or rows)."""
    transitions, variances, rows = zip(*parts, strict=True)
    if any(np.ndim(row) == 2 for row in rows):
        rows = [np.broadcast_to(row, (steps, np.shape(row)[-1]))[:, None] for row in rows]
    observation = np.concatenate(rows, axis=-1)
    return StateSpaceModel(
        block_diag(*transitions), np.diag(np.concatenate(variances)), observation, noise
    )


def polynomial(order, variances):
    return np.eye(order) + np.eye(order, k=1), variances, np.eye(order)[0]


def harmonics(period, count, var=0.0):
    turns = [turn(2 * np.pi * j / period) for j in range(1, count + 1)]
    return block_diag(*turns), [var] * 2 * count, [1.0, 0.0] * count


def dummies(period, var):
    transition = np.eye(period - 1, k=-1)
    transition[0] = -1
    return transition, var * np.eye(period - 1)[0], np.eye(period - 1)[0]


def regressors(design, var=0.0):
    return np.eye(design.shape[1]), [var] * design.shape[1], design


def _random_trend(rng, highest_order=2):
    order = rng.integers(1, highest_order + 1)
    return polynomial(order, [variance(rng, -4 - 3 * i, -3 * i) for i in range(order)])


def trend(rng, steps):
    return added([_random_trend(rng, 3)], variance(rng, -2, 2, 0), steps)


def seasonal(rng, steps):
    period = rng.choice([24, 52.1775, 168, 365.25])
    season = harmonics(period, rng.integers(1, 11), variance(rng, -8, -3, 0.8))
    return added([_random_trend(rng), season], variance(rng, -2, 1, 0), steps)


def two_seasons(rng, steps):
    """A day and a week of hours. From the seventh on, the week's harmonics repeat the day's."""
    seasons = harmonics(24, rng.integers(1, 4)), harmonics(168, rng.integers(3, 9))
    return added([_random_trend(rng), *seasons], 1.0, steps)


def monthly(rng, steps):
    season = dummies(rng.choice([4, 7, 12]), variance(rng))
    return added([_random_trend(rng), season], variance(rng, -2, 1, 0), steps)


def regression(rng, steps):
    t = np.arange(steps) / steps
    columns = [
        1990 + 30 * t[:, None],  # The year
        t[:, None] ** [2, 3, 4],
        t[:, None] > rng.random(2),  # Interventions
        np.exp(-(((t[:, None] - np.linspace(0, 1, 6)) / 0.12) ** 2)),
        rng.normal(size=(steps, 3)).cumsum(axis=0) * 10 ** rng.uniform(-4, 4, 3),
        np.eye(7)[np.arange(steps) % 7],  # With the level, one dummy too many
    ]
    design = np.hstack([columns[i] for i in rng.choice(len(columns), 2, replace=False)])
    return added([polynomial(1, [variance(rng, -6, -2)]), regressors(design)], 1.0, steps)


def arma(rng, steps):
    p, q = rng.integers(1, 5), rng.integers(3)
    n = max(p, q + 1)
    transition, shock = np.eye(n, k=1), np.zeros(n)
    transition[:p, 0] = -np.poly(rng.choice([-1, 1], p) * rng.uniform(0.3, 0.99, p))[1:]
    shock[: q + 1] = np.poly(rng.uniform(-0.8, 0.8, q))
    return StateSpaceModel(
        transition, np.outer(shock, shock), np.eye(n)[0], variance(rng, zero=0.6)
    )


def tracking(rng, steps):
    dt = rng.exponential(0.1, steps - 1) if rng.random() < 0.5 else 10 ** rng.uniform(-3, 0)
    return constant_velocity(10 ** rng.uniform(-2, 2), variance(rng, -3, 1), dt)


def shared_season(rng, steps):
    """Two correlated sensors, each with its own level, and one season between them."""
    transition, _, row = harmonics(365.25, rng.integers(1, 5))
    observation = np.hstack((np.eye(2), np.outer([1, rng.normal()], row)))
    variances = np.diag([variance(rng, -4, -1), *[0] * (1 + len(row))])
    return StateSpaceModel(
        block_diag(np.eye(2), transition), variances, observation, [[1, 0.6], [0.6, 2]]
    )


KINDS = trend, seasonal, two_seasons, monthly, regression, arma, tracking, shared_season


def problem(kind, seed, steps=1000):
    """A model and data from it, with scattered gaps, a long one, and perhaps a late start."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    model = kind(rng, steps)
    y = model.replace(initial_cov=np.eye(len(model.initial_mean))).simulate(steps, rng)[1]
    y[rng.random(y.shape) < rng.choice([0, 0.05, 0.4])] = np.nan
    first = rng.integers(steps - 60)
    y[first : first + 50] = y[: rng.choice([0, 0, 3])] = np.nan
    return model, y
