"""The scalar, count and simplex families beside SciPy: speed, import time and accuracy."""

import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import prml_companion as pc
from tests.benchmarks.harness import Table, best_time, duration
from tests.cases import measure
from tests.distributions.hard_cases import CASES, answer, parameters
from tests.distributions.scipy_twins import scipy_logpdf, twin

MANY = 10**6
DATA_SIZES = (100, 100_000)


class Contest(NamedTuple):
    family: type
    arguments: tuple[Any, ...]
    # SciPy's fit of the same parameters, as arguments of our family.
    scipy_fit: Callable[[np.ndarray], tuple[Any, ...]] | None = None
    variant: str = ""

    @property
    def label(self) -> str:
        return f"{self.family.__name__}{self.variant}"


def fit_normal(x):
    mean, sd = stats.norm.fit(x)
    return mean, sd**2


def fit_gamma(x):
    shape, _, scale = stats.gamma.fit(x, floc=0)
    return shape, 1 / scale


def fit_beta(x):
    return stats.beta.fit(x, floc=0, fscale=1)[:2]


def fit_student(x):
    dof, loc, scale = stats.t.fit(x)
    return loc, scale**-2, dof


def fit_von_mises(x):
    return stats.vonmises.fit(x, fscale=1)[1::-1]


def fit_generalized(x):
    q, _, scale = stats.gennorm.fit(x, floc=0)
    return 0.5 * scale**q, q


CONTESTS = [
    Contest(pc.Bernoulli, (0.3,)),
    Contest(pc.Binomial, (40, 0.3)),
    Contest(pc.Binomial, (10**9, 0.3), variant=", large n"),
    Contest(pc.Beta, (2.5, 4.0), fit_beta),
    Contest(pc.Beta, (250.0, 400.0), fit_beta, variant=", large shapes"),
    Contest(pc.Multinomial, (20, [0.125, 0.375, 0.5])),
    Contest(pc.Dirichlet, ([2.0, 3.0, 4.5],)),
    Contest(pc.Dirichlet, ([200.0, 300.0, 450.0],), variant=", large shapes"),
    Contest(pc.Dirichlet, ([2e7, 3e7, 4.5e7],), variant=", huge shapes"),
    Contest(pc.Gamma, (2.5, 1.5), fit_gamma),
    Contest(pc.Gamma, (250.0, 1.5), fit_gamma, variant=", large shape"),
    Contest(pc.Normal, (1.0, 2.0), fit_normal),
    Contest(pc.StudentT, (1.0, 2.0, 3.5), fit_student),
    Contest(pc.VonMises, (1.0, 2.0), fit_von_mises),
    Contest(pc.GeneralizedGaussian, (0.7, 1.5), fit_generalized),
]


def race(ours: Callable[[], object], theirs: Callable[[], object]) -> str:
    mine, peer = best_time(ours), best_time(theirs)
    return f"{duration(mine)} ({peer / mine:.1f}x)"


def evaluation_row(contest: Contest) -> list[str]:
    ours = contest.family(*contest.arguments)
    theirs = twin(ours)
    logpdf = scipy_logpdf(theirs)
    many = ours.sample(MANY, rng=0)
    laid_out = np.ascontiguousarray(many.T) if contest.family is pc.Dirichlet else many
    np.testing.assert_allclose(ours.logpdf(many), logpdf(laid_out), rtol=1e-5, atol=1e-9)
    rng = np.random.default_rng(0)
    return [
        contest.label,
        race(partial(contest.family, *contest.arguments), partial(twin, ours)),
        race(partial(ours.logpdf, many[0]), partial(logpdf, many[0])),
        race(partial(ours.logpdf, many), partial(logpdf, laid_out)),
        race(partial(ours.sample, MANY, rng), partial(theirs.rvs, MANY, random_state=rng)),
    ]


def modern_rows() -> Iterator[list[str]]:
    """Beside SciPy's newer classes, which are quicker than its frozen distributions."""
    rng = np.random.default_rng(0)
    pairs = [(partial(pc.Normal, 1.0, 4.0), partial(stats.Normal, mu=1.0, sigma=2.0))]
    if hasattr(stats, "Binomial"):
        pairs.append((partial(pc.Binomial, 40, 0.3), partial(stats.Binomial, n=40, p=0.3)))
    for make_ours, make_theirs in pairs:
        ours, theirs = make_ours(), make_theirs()
        name, many = type(ours).__name__, ours.sample(MANY, rng=0)
        logpdf = theirs.logpmf if name == "Binomial" else theirs.logpdf
        np.testing.assert_allclose(ours.logpdf(many), logpdf(many))
        yield [
            f"{name}, beside `stats.{name}`",
            race(make_ours, make_theirs),
            race(partial(ours.logpdf, many[0]), partial(logpdf, many[0])),
            race(partial(ours.logpdf, many), partial(logpdf, many)),
            race(partial(ours.sample, MANY, rng), partial(theirs.sample, MANY, rng=rng)),
        ]


def fit_row(contest: Contest) -> list[str]:
    row = [contest.label]
    for size in DATA_SIZES:
        data = contest.family(*contest.arguments).sample(size, rng=1)
        ours, theirs = contest.family.fit(data), contest.family(*contest.scipy_fit(data))
        assert ours.logpdf(data).mean() >= theirs.logpdf(data).mean() - 1e-10
        row.append(race(partial(contest.family.fit, data), partial(contest.scipy_fit, data)))
    return row


def import_seconds(statement: str) -> float:
    program = f"import time; t = time.perf_counter(); {statement}; print(time.perf_counter() - t)"
    command = [sys.executable, "-c", program]
    return min(float(subprocess.check_output(command)) for _ in range(3))


def scipy_answer(case: dict[str, Any]) -> Any:
    name = case["family"]
    if case["op"] != "fit":
        frozen = twin(getattr(pc, name)(**parameters(case)))
        return frozen.entropy() if case["op"] == "entropy" else scipy_logpdf(frozen)(case["x"])
    fits = {c.family.__name__: c.scipy_fit for c in CONTESTS}
    fit = stats.multivariate_normal.fit if name == "Gaussian" else fits[name]
    return dict(zip(case["expected"], fit(np.array(case["data"])), strict=True))


def scipy_passes(case: dict[str, Any]) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            got = scipy_answer(case)
        except ValueError, RuntimeError, np.linalg.LinAlgError:
            return False
    return measure.distribution_error(case["expected"], got) <= case["rtol"]


def accuracy_rows() -> Iterator[list[str]]:
    families = dict.fromkeys(case["family"] for case in CASES)
    for family in [*families, "All"]:
        cases = [case for case in CASES if family in (case["family"], "All")]
        passed = sum(
            measure.distribution_error(case["expected"], answer(case)) <= case["rtol"]
            for case in cases
        )
        offered = [case for case in cases if case["family"] != "GaussianMixture"]
        peer = f"{sum(map(scipy_passes, offered))} of {len(offered)}" if offered else "not offered"
        yield [family, f"{passed} of {len(cases)}", peer]


def tables() -> Iterator[Table]:
    note = "Our time, and in brackets SciPy's time divided by ours."
    yield Table(
        "Distributions: evaluation",
        ["Family", "Construct", "logpdf, one point", "logpdf, a million", "Sample a million"],
        [*map(evaluation_row, CONTESTS), *modern_rows()],
        note,
    )
    yield Table(
        "Distributions: maximum likelihood",
        ["Family", *(f"{size:,} points" for size in DATA_SIZES)],
        [fit_row(contest) for contest in CONTESTS if contest.scipy_fit],
        f"{note} SciPy is told every parameter that our family fixes.",
    )
    statements = ["import prml_companion", "from prml_companion import Beta", "import scipy.stats"]
    yield Table(
        "Import time",
        ["Statement", "Time"],
        [[f"`{each}`", duration(import_seconds(each))] for each in statements],
    )
    yield Table(
        "Distributions: hard cases passed",
        ["Family", "prml-companion", "SciPy"],
        list(accuracy_rows()),
        "The cases were chosen to break textbook formulas; the answers come from 250 digits.",
    )
