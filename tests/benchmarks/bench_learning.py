"""Fitting state-space models beside the peers."""

from collections.abc import Iterator

import jax
import numpy as np
import pykalman
import simdkalman
from dynamax.linear_gaussian_ssm import LinearGaussianSSM
from statsmodels.tsa.statespace.structural import UnobservedComponents

import prml_companion as pc
from tests.benchmarks.harness import Table, best_time, duration

jax.config.update("jax_enable_x64", True)

# States, sensors, steps.
SIZES = [(1, 1, 100), (2, 1, 1000), (4, 2, 10_000), (13, 4, 2000), (32, 16, 1000)]
ITERATIONS = 10
SHORT_STEPS = 100
MATRICES = ["transition", "transition_cov", "observation", "observation_cov"]
PUBLISHED = np.array([15099, 1469.1])


def make_problem(n, m, steps):
    rng = np.random.default_rng([n, m, steps])
    transition = 0.9 * np.linalg.qr(rng.normal(size=(n, n)))[0]
    arguments = transition, np.eye(n), rng.normal(size=(m, n)), np.eye(m), np.zeros(n), np.eye(n)
    return arguments, 2 * pc.StateSpaceModel(*arguments).simulate(steps, rng)[1]


def ours(arguments, y, names):
    model = pc.StateSpaceModel(*arguments)
    fit = pc.fit_em(model, y, names, accelerate=False, tol=0, max_iter=ITERATIONS)
    return fit.model.observation_cov


def dynamax(arguments, y):
    F, Q, H, R, mean, cov = arguments
    model = LinearGaussianSSM(len(F), len(H), has_dynamics_bias=False, has_emissions_bias=False)
    start, properties = model.initialize(
        initial_mean=mean,
        initial_covariance=cov,
        dynamics_weights=F,
        dynamics_covariance=Q,
        emission_weights=H,
        emission_covariance=R,
    )

    @jax.jit
    def step(parameters, y):
        statistics, _ = jax.vmap(lambda series: model.e_step(parameters, series))(y[None])
        return model.m_step(parameters, properties, statistics, None)[0]

    def run():
        parameters = start
        for _ in range(ITERATIONS):
            parameters = step(parameters, y)
        return np.asarray(parameters.emissions.cov)

    return run


def py_kalman(arguments, y):
    F, Q, H, R, mean, cov = arguments
    model = pykalman.KalmanFilter(F, H, Q, R, initial_state_mean=mean, initial_state_covariance=cov)
    names = ["transition_covariance", "observation_covariance"]
    return model.em(y, n_iter=ITERATIONS, em_vars=names).observation_covariance


def simd_kalman(arguments, y):
    model = simdkalman.KalmanFilter(*arguments[:4])
    fitted = model.em(y[None], ITERATIONS, arguments[4][None, :, None], arguments[5][None])
    return fitted.observation_noise[0]


def em_row(n, m, steps):
    arguments, y = make_problem(n, m, steps)
    everything, jitted = [*MATRICES, "initial_mean", "initial_cov"], dynamax(arguments, y)
    np.testing.assert_allclose(jitted(), ours(arguments, y, everything), rtol=1e-4, atol=1e-4)
    own, peer = best_time(lambda: ours(arguments, y, everything)), best_time(jitted)
    short = y[:SHORT_STEPS]
    expected = ours(arguments, short, MATRICES[1::2])
    np.testing.assert_allclose(py_kalman(arguments, short), expected, rtol=1e-6, atol=1e-6)
    slow = [
        best_time(lambda run=run: run(arguments, short)) * steps / SHORT_STEPS
        for run in (py_kalman, simd_kalman)[: 2 if m == 1 else 1]
    ]
    times = [duration(seconds / ITERATIONS) for seconds in (own, peer, *slow)]
    return [f"{n}, {m}, {steps:,}", *[*times, "–"][:4], f"{min(peer, *slow) / own:.1f}×"]


def nile_rows():
    y = pc.datasets.nile()["volume"]

    def by_em():
        model = pc.fit_em(pc.local_level(1, 1), y).model
        return np.ravel([model.observation_cov, model.transition_cov])

    def statsmodels():
        return UnobservedComponents(y, "llevel", use_exact_diffuse=True).fit(disp=False).params

    fits = {
        "`fit_ml`": lambda: pc.fit_ml(lambda v: pc.local_level(*v), y, [1, 1]).parameters,
        "`fit_em`": by_em,
        "statsmodels": statsmodels,
    }
    times = {name: best_time(fit) for name, fit in fits.items()}
    for name, fit in fits.items():
        variances = fit()
        np.testing.assert_allclose(variances, PUBLISHED, rtol=0.02)
        found = ", ".join(f"{variance:.1f}" for variance in variances)
        yield [name, found, duration(times[name]), f"{times['statsmodels'] / times[name]:.1f}×"]


def tables() -> Iterator[Table]:
    yield Table(
        "One EM iteration",
        ["States, sensors, steps", "Ours", "dynamax", "pykalman", "simdkalman", "Speed-up"],
        [em_row(*sizes) for sizes in SIZES],
        f"The mean of {ITERATIONS} plain iterations. We and dynamax (jitted, compilation left out) "
        "fit all six parameters. The others fit only the two noise covariances, and are timed on "
        f"{SHORT_STEPS} steps and scaled up; simdkalman is run with one sensor only.",
    )
    yield Table(
        "Fitting the Nile's two variances, with default settings",
        ["Method", "Estimates", "Time", "Speed-up"],
        list(nile_rows()),
        "The published estimates are 15099 and 1469.1. Our fits start from 1 and 1; statsmodels "
        "picks its start from the data.",
    )
