"""Run both sides of every row of the page "Coming from other libraries", as it is printed.

A table's heading chooses the check, which supplies the names that the rows use. The pieces of code
in a row's two cells are paired in order.
"""

import ast
import re
from pathlib import Path

import numpy as np
import pytest
from filterpy.kalman import KalmanFilter
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.tsa.statespace.mlemodel import MLEModel
from statsmodels.tsa.statespace.structural import UnobservedComponents

import prml_companion as pc

PAGE = (Path(__file__).parents[1] / "book/manual/from-other-libraries.md").read_text("utf-8")
NILE = np.array(pc.datasets.nile()["volume"], float)
STEPS, STATES, SENSORS = 12, 3, 2


def rows():
    for table in re.findall(r"(?:^\|.*\n)+", PAGE, re.MULTILINE):
        (heading, _), _, *body = (line.strip("|").split("|") for line in table.splitlines())
        for cells in body:
            theirs, ours = (re.findall(r"`([^`]+)`", cell) for cell in cells)
            assert theirs, f"no code in {cells}"
            for pair in zip(theirs, ours, strict=True):
                yield pytest.param(heading.strip(), *pair, id=pair[0])


def run(code, names):
    """Execute statements, and return the value of the last if it is an expression."""
    scope, tree = {"np": np, "pc": pc} | names, ast.parse(code)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(ast.unparse(tree), scope)
    return last and eval(ast.unparse(last), scope)


def covariance(size, rng):
    root = rng.normal(size=(size, size))
    return root @ root.T + np.eye(size)


def assert_same_moments(theirs, ours):
    """For two large samples: a seeded generator gives each library different draws."""
    assert ours.shape == theirs.shape
    error = theirs.std(axis=0) * np.sqrt(2 / len(theirs))
    assert (np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) < 5 * error).all()
    assert (np.abs(ours.std(axis=0) - theirs.std(axis=0)) < 4 * error).all()


def scipy_names(rng):
    numbers = {"m": 0.7, "s": 1.9, "a": 2.3, "b": 4.1, "df": 5.5, "q": 1.4, "h": 0.6}
    numbers |= {"kappa": 1.7, "loc": 0.4, "p": 0.3, "n": 9, "k": np.arange(10), "size": 4000}
    arrays = {name: covariance(3, rng) for name in "CSW"} | {
        "mu": rng.normal(size=3),
        "x": rng.gamma(3, 2, 50),
        "alpha": [1.5, 2, 4],
        "shares": [0.2, 0.3, 0.5],
        "points": rng.dirichlet([2, 2, 2], 4),
        "matrices": np.array([covariance(3, rng) for _ in range(4)]),
    }
    return vars(stats) | numbers | arrays


def scipy_distribution(theirs, ours, rng):
    names = scipy_names(rng)
    peer, distribution = run(theirs, names), run(ours, names)
    logpdf = peer.logpmf if hasattr(peer, "logpmf") else peer.logpdf
    for point in distribution.sample(10, rng):
        assert_allclose(distribution.logpdf(point), logpdf(point), rtol=1e-9)


def scipy_method(theirs, ours, rng):
    names = scipy_names(rng)
    expected = run(theirs, names | {"d": stats.binom(9, 0.3)})
    got = run(ours, names | {"d": pc.Binomial(9, 0.3)})
    if "rvs" in theirs:
        assert_same_moments(expected, got)
    else:
        assert_allclose(got, expected, rtol=1e-9, strict=True)


def assert_same_smoothing(res, result):
    assert_allclose(result.smoothed.mean, res.smoothed_state.T, rtol=1e-7)
    assert_allclose(result.smoothed.cov, np.moveaxis(res.smoothed_state_cov, -1, 0), rtol=1e-6)
    assert_allclose(result.log_likelihood, res.llf_obs.sum(), rtol=1e-9)


def statsmodels_ready_model(theirs, ours, rng):
    names = {"UnobservedComponents": UnobservedComponents, "y": NILE, "r": 9e3, "q": 2e3, "s": 30}
    assert_same_smoothing(run(theirs, names), run(ours, names))


def statsmodels_setting(theirs, ours, rng):
    """Each row changes one thing in a model on which the two libraries agree."""
    n, m = STATES, SENSORS
    y, design, eye = rng.normal(size=(STEPS, m)), rng.normal(size=(m, n)), np.eye(n)
    move = rng.normal(size=(n, n)) / 2
    mod = MLEModel(y, n, initialization="known", initial_state=eye[0], initial_state_cov=eye)
    mod["design"], mod["obs_cov"], mod["transition"] = design, np.eye(m), move
    mod["selection"] = mod["state_cov"] = eye
    model = pc.StateSpaceModel(move, eye, design, np.eye(m), eye[0], eye)
    shapes = {"Z": (m, n), "F": (n, n), "R": (n, n), "d": m, "c": n, "m": n}
    shapes |= {"Zs": (m, n, STEPS), "Fs": (n, n, STEPS)}
    names = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    names |= {"H": covariance(m, rng), "Q": covariance(n, rng), "P": covariance(n, rng)}
    run(theirs, names | {"mod": mod})
    changed = model.replace(**run(f"dict({ours})", names))
    assert changed.log_likelihood(y) != pytest.approx(model.log_likelihood(y))
    assert_same_smoothing(mod.ssm.smooth(), changed.smooth(y))


class NileLevel(UnobservedComponents):
    """Its fit is quiet, and goes on until the estimates have four digits."""

    def __init__(self):
        super().__init__(NILE, "llevel", use_exact_diffuse=True)

    def fit(self, **options):
        return super().fit(disp=False, pgtol=1e-9, factr=10, optim_complex_step=True, **options)


def statsmodels_result(theirs, ours, rng):
    mod, variances = NileLevel(), [9e3, 2e3]
    names = {"mod": mod, "res": mod.smooth(variances), "y": NILE, "t": 7, "k": 5, "start": [1, 1]}
    names |= {"result": pc.local_level(*variances).smooth(NILE)}
    names |= {"build": lambda v: pc.local_level(*v)}
    if "simulat" in theirs:
        # The rows name no seed, so that of each library is put in for them.
        names["rng"] = rng
        seeded = theirs.replace("smoother()", "smoother(rng=rng)"), ours.replace("()", "(rng=rng)")
        assert_same_moments(*(np.array([run(code, names) for _ in range(500)]) for code in seeded))
    else:
        rtol = 1e-3 if "fit" in theirs else 1e-9
        assert_allclose(run(ours, names), run(theirs, names), rtol=rtol, strict=True)


def test_the_standard_errors_quoted_for_the_nile():
    quoted = re.search(r"gives (\d+) and (\d+) for .* our (\d+) and (\d+)", PAGE).groups()
    ours = pc.fit_ml(lambda v: pc.local_level(*v), NILE, [1, 1]).standard_errors
    assert_allclose(np.array(quoted, float), [*NileLevel().fit().bse, *ours], rtol=1e-3)


def filterpy_names(rng):
    n, m = STATES, SENSORS
    shapes = {"F": (n, n), "H": (m, n), "B": (n, 4), "x": (n, 1), "z": m}
    shapes |= {"us": (STEPS, 4, 1), "zs": (STEPS, m, 1)}
    names = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    return names | {"Q": covariance(n, rng), "P": covariance(n, rng), "R": covariance(m, rng)}


def filterpy_twins(names):
    kf = KalmanFilter(STATES, SENSORS)
    kf.F, kf.Q, kf.H, kf.R, kf.x, kf.P = (names[name].copy() for name in "FQHRxP")
    start = (kf.F @ kf.x).ravel(), kf.F @ kf.P @ kf.F.T + kf.Q
    return kf, pc.StateSpaceModel(kf.F, kf.Q, kf.H, kf.R, *start)


def filterpy_setting(theirs, ours, rng):
    names, has_controls = filterpy_names(rng), "kf.B" in theirs
    kf, model = filterpy_twins(names if has_controls else filterpy_names(rng))
    run(theirs, names | {"kf": kf})
    means, covs, *_ = kf.batch_filter(names["zs"], us=names["us"] if has_controls else None)
    y = names["zs"][..., 0]
    filtered = model.replace(**run(f"dict({ours})", names)).filter(y).filtered
    assert_allclose(filtered.mean, means[..., 0], rtol=1e-8)
    assert_allclose(filtered.cov, covs, rtol=1e-8)
    assert not np.allclose(filtered.mean, model.filter(y).filtered.mean)


def filterpy_call(theirs, ours, rng):
    names = filterpy_names(rng)
    kf, model = filterpy_twins(names)
    names |= {"kf": kf, "model": model, "stream": model.stream()}
    for got, expected in zip(run(ours, names), run(theirs, names), strict=True):
        assert_allclose(got, expected, rtol=1e-8, strict=True)


CHECKS = {
    "Distribution in `scipy.stats`": scipy_distribution,
    "Method in `scipy.stats`": scipy_method,
    "Ready model in statsmodels": statsmodels_ready_model,
    "Setting in statsmodels": statsmodels_setting,
    "Result in statsmodels": statsmodels_result,
    "Setting in FilterPy": filterpy_setting,
    "Call in FilterPy": filterpy_call,
}
ROWS = list(rows())


@pytest.mark.parametrize(("heading", "theirs", "ours"), ROWS)
def test_a_row(heading, theirs, ours):
    CHECKS[heading](theirs, ours, np.random.default_rng(0))


def test_every_table_was_found():
    assert {row.values[0] for row in ROWS} == set(CHECKS)
