"""Seasonal models with a diffuse start, beside statsmodels, the one peer that has such a start."""

from functools import partial

import numpy as np

from tests.benchmarks import smoother_peers as peers
from tests.benchmarks.harness import Table, best_time, milliseconds
from tests.statespace.least_squares import LeastSquares
from tests.statespace.ordinary import added, dummies, harmonics, polynomial

LEVEL, TREND = polynomial(1, [0.01]), polynomial(2, [0.1, 1e-4])
MODELS = [
    ("Level, quarters", [LEVEL, dummies(4, 0.01)], 200),
    ("Level, quarters", [LEVEL, dummies(4, 0.01)], 2000),
    ("Trend, months", [TREND, dummies(12, 0.01)], 600),
    ("Level, 10 weekly harmonics", [LEVEL, harmonics(168, 10)], 672),
    ("The same, drifting", [LEVEL, harmonics(168, 10, 1e-4)], 672),
    ("Level, 10 yearly harmonics", [LEVEL, harmonics(365.25, 10)], 1100),
]
WIDE = 1e6  # The variance that statsmodels takes by default in place of a diffuse one.


def first_step_error(found, answer):
    mean, variances = found["smoothed_mean"][0], found["smoothed_cov"][0].diagonal()
    misses = np.r_[mean - answer.mean[0], np.sqrt(np.maximum(variances, 0)) - answer.sd[0]]
    return f"{max(abs(misses) / np.tile(answer.sd[0], 2)):.0e}"


def seasonal_tables():
    speeds, errors = [], []
    for name, parts, steps in MODELS:
        model = added(parts, 1.0, steps)
        n, y = len(model.transition), model.simulate(steps, rng=0)[1]
        matrices = [getattr(model, field) for field in peers.Problem._fields[:4]]
        diffuse = peers.Problem(*matrices, None, None, y)
        wide = peers.Problem(*matrices, np.zeros(n), WIDE * np.eye(n), y)
        row = [name, str(n), f"{steps:,}"]
        answer = LeastSquares(model, y, [0]).given(steps - 1)
        found = peers.ours(diffuse), peers.statsmodels(diffuse), peers.statsmodels(wide)
        errors.append(row + [first_step_error(each, answer) for each in found])
        for ours, theirs in (
            (peers.ours, peers.statsmodels),
            (peers.ours_likelihood, peers.statsmodels_likelihood),
        ):
            own = best_time(partial(ours, diffuse))
            leads = [best_time(partial(theirs, each)) / own for each in (diffuse, wide)]
            row = [*row, f"{leads[0]:.1f}x ({leads[1]:.1f}x)", milliseconds(own)]
        speeds.append(row)
    sizes = ["Model", "States", "Steps"]
    yield Table(
        "Seasonal models with a diffuse start: lead over statsmodels",
        [*sizes, "Smoother", "Ours, ms", "Log likelihood", "Ours, ms"],
        speeds,
        "The lead is over its exact diffuse start, and in brackets over its default, a prior "
        f"variance of {WIDE:,.0f}. The smoother's targets are as above.",
    )
    yield Table(
        "The same models: error in standard deviations",
        [*sizes, "prml_companion", "statsmodels, diffuse", "statsmodels, default"],
        errors,
        "The largest error in the first smoothed state's mean or standard deviation, against dense "
        "least squares by QR.",
    )
