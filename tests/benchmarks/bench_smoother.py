"""The Kalman smoother beside its peers: accuracy, speed, start-up and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from prml_companion import StateSpaceModel
from tests.benchmarks import smoother_peers as peers
from tests.benchmarks.harness import Table, best_time, milliseconds
from tests.benchmarks.seasonal import seasonal_tables
from tests.benchmarks.smoother_peers import Problem, Unsupported
from tests.cases import measure

# States, sensors, steps, series, kind, target ratio.
SMOOTHING = [
    (1, 1, 100, 1, "plain", 5),
    (2, 1, 100, 1, "gaps", 5),
    (4, 2, 100, 1, "varying", 5),
    (1, 1, 10_000, 1, "gaps", 5),
    (2, 1, 10_000, 1, "gaps", 5),
    (2, 1, 10_000, 1, "varying", 5),
    (4, 2, 10_000, 1, "plain", 5),
    (4, 2, 10_000, 1, "gaps", 5),
    (4, 2, 10_000, 1, "varying", 5),
    (1, 1, 1_000_000, 1, "plain", 5),
    (2, 1, 1_000_000, 1, "gaps", 5),
    (5, 1, 2000, 1, "gaps", 2),
    (13, 1, 2000, 1, "plain", 2),
    (13, 1, 2000, 1, "gaps", 2),
    (16, 16, 1000, 1, "gaps", 2),
    (32, 1, 1000, 1, "plain", 2),
    (32, 1, 1000, 1, "gaps", 2),
    (32, 16, 1000, 1, "plain", 2),
    (32, 16, 1000, 1, "gaps", 2),
    (1, 1, 500, 1000, "plain", 5),
    (4, 2, 500, 1000, "plain", 5),
    (1, 1, 500, 1000, "gaps", 5),
    (2, 1, 500, 1000, "gaps", 5),
]
LIKELIHOOD = [
    (1, 1, 100, 1, "plain", 2),
    (2, 1, 100_000, 1, "plain", 2),
    (2, 1, 100_000, 1, "gaps", 2),
    (13, 1, 2000, 1, "gaps", 2),
    (32, 16, 1000, 1, "gaps", 2),
]
# A peer that loops in Python is timed on a part of the data, and its time is scaled up.
SHORT_STEPS, FEW_SERIES = 100, 2
LONG_STEPS = 100_000  # Likewise for the others, on the longest series.

OUR_SCRIPT = """
import numpy as np, prml_companion as pc
pc.StateSpaceModel(1, 1, 1, 1, 0, 1).smooth(np.arange(100.0)).smoothed.mean
"""
STATSMODELS_SCRIPT = """
import numpy as np
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother
one = np.eye(1)
model = KalmanSmoother(1, 1, design=one, obs_cov=one, transition=one, selection=one, state_cov=one)
model.bind(np.arange(100.0))
model.initialize_known(np.zeros(1), one)
model.smooth().smoothed_state
"""


def make_problem(n, m, steps, series, kind):
    """A stable model with dense matrices."""
    rng = np.random.default_rng([n, m, steps])

    def cov(size):
        root = rng.normal(size=(size, size))
        return root @ root.T / size + 0.3 * np.eye(size)

    transition, transition_cov = 0.95 * np.linalg.qr(rng.normal(size=(n, n)))[0], cov(n)
    if kind == "varying":
        transition = transition * rng.uniform(0.8, 1.05, (steps - 1, 1, 1))
        transition_cov = transition_cov * rng.uniform(0.5, 2, (steps - 1, 1, 1))
    y = rng.normal(size=(series, steps, m))
    if kind == "gaps":
        y[rng.random((series, steps)) < 0.1] = np.nan
    matrices = transition, transition_cov, rng.normal(size=(m, n)), cov(m), np.zeros(n), np.eye(n)
    return Problem(*matrices, y if series > 1 else y[0])


def affordable_part(name, problem):
    """The part of a problem on which this peer is timed."""
    if problem.y.ndim == 3 and name not in ("dynamax", "simdkalman"):
        problem = problem._replace(y=problem.y[:FEW_SERIES])
    slow = name in ("FilterPy", "pykalman") or (name == "simdkalman" and problem.y.ndim == 2)
    steps = SHORT_STEPS if slow else LONG_STEPS
    moves = [a[: steps - 1] if a.ndim == 3 else a for a in problem[:2]]
    return Problem(*moves, *problem[2:6], problem.y[..., :steps, :])


def require_agreement(name, theirs, ours):
    if isinstance(ours, dict):
        for key in ("smoothed_mean", "smoothed_cov"):
            require_agreement(name, theirs[key], ours[key])
    elif not np.allclose(theirs, ours, rtol=1e-6, atol=1e-6):
        raise AssertionError(f"{name} disagrees with prml_companion")


def speed_table(title, workloads, our_call, peer_calls, note):
    rows = []
    for n, m, steps, series, kind, target in workloads:
        problem = make_problem(n, m, steps, series, kind)
        times = {}
        for name, call in peer_calls.items():
            part = affordable_part(name, problem)
            try:
                require_agreement(name, call(part), our_call(part))
            except Unsupported:
                continue
            times[name] = best_time(partial(call, part)) * problem.y.size / part.y.size
        ours = best_time(partial(our_call, problem))
        length = f"{steps:,}" if series == 1 else f"{series:,} x {steps}"
        cells = [milliseconds(times[name]) if name in times else "n/a" for name in peer_calls]
        ratio = f"{min(times.values()) / ours:.1f}x"
        rows.append([str(n), str(m), length, kind, ratio, f"{target}x", milliseconds(ours), *cells])
    columns = ["States", "Sensors", "Steps", "Kind", "Lead", "Target", "Ours", *peer_calls]
    return Table(title, columns, rows, note)


def accuracy_table():
    cases = json.loads(Path(measure.__file__).with_name("smoother.json").read_text())
    rows = []
    for name, call in {"prml_companion": peers.ours, **peers.PEERS}.items():
        passed = wrong = 0
        for case in cases:
            problem = Problem(*(measure.array(case[field]) for field in Problem._fields))
            try:
                with warnings.catch_warnings(action="ignore"):
                    result = call(problem, True)
            except Unsupported, ValueError, NotImplementedError:
                continue
            error = max(measure.smoother_errors(case["expected"], result).values())
            passed += error <= case["tol"]
            wrong += error > case["tol"]
        rows.append([name, str(passed), str(wrong), str(len(cases) - passed - wrong)])
    return Table(
        f"Kalman smoother: {len(cases)} hard cases",
        ["Library", "Passed", "Outside the tolerance", "Error or unsupported"],
        rows,
        "Default settings, against answers computed to 250 digits.",
    )


def start_up_table():
    def seconds(script, cache):
        start = time.perf_counter()
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        subprocess.run([sys.executable, "-c", script], check=True, env=environment)
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as cache:
        times = {
            "prml_companion, first use (compiles)": seconds(OUR_SCRIPT, cache),
            "prml_companion, later": min(seconds(OUR_SCRIPT, cache) for _ in range(3)),
            "statsmodels": min(seconds(STATSMODELS_SCRIPT, cache) for _ in range(3)),
        }
    rows = [[name, f"{value:.2f}"] for name, value in times.items()]
    return Table("A new process: import, and smooth 100 points", ["Library", "Seconds"], rows)


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def memory_table():
    rows = []
    for n, m, steps in ((1, 1, 1_000_000), (4, 2, 100_000), (32, 16, 1000)):
        problem = make_problem(n, m, steps, 1, "gaps")
        model = StateSpaceModel(*problem[:6])
        # The filtered and smoothed means and covariances, the innovations and the data.
        returned = 8 * steps * 2 * (n + n * n + m)
        smooth = peak_bytes(partial(model.smooth, problem.y))
        likelihood = peak_bytes(partial(model.log_likelihood, problem.y))
        sizes = (
            f"{returned / 1e6:.0f} MB",
            f"{smooth / returned:.1f}x",
            f"{likelihood / 1e3:.0f} kB",
        )
        rows.append([str(n), str(m), f"{steps:,}", *sizes])
    columns = ["States", "Sensors", "Steps", "Returned", "Peak, smooth", "Peak, log likelihood"]
    return Table("Kalman smoother: memory", columns, rows)


def tables() -> Iterator[Table]:
    yield accuracy_table()
    yield speed_table(
        "Kalman smoother: milliseconds for a whole call",
        SMOOTHING,
        peers.ours,
        peers.PEERS,
        "The filtered and smoothed moments are computed. "
        "Model construction is included; compilation is not. The lead is over the fastest peer. "
        "Gaps are a tenth of the steps, different in each series. Peers that loop in Python are "
        f"timed on {SHORT_STEPS} steps or {FEW_SERIES} series, and scaled up, as are the others "
        f"beyond {LONG_STEPS:,} steps.",
    )
    yield speed_table(
        "Log likelihood alone: milliseconds",
        LIKELIHOOD,
        peers.ours_likelihood,
        peers.LIKELIHOOD_PEERS,
        "The other peers loop in Python.",
    )
    yield from seasonal_tables()
    yield start_up_table()
    yield memory_table()
