"""Where the EM of a Gaussian mixture starts, and where it starts again if outliers defeat it."""

from collections import Counter
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.blocks import centred_columns
from ..._core.validation import FloatArray
from ..._fitting.em import CollapseError, Run, run_em
from ..._fitting.stopping import StoppingRule
from ...sequential.moments import summarize
from .._numerics.components import Components, exponentiate
from .mixture_em import ComponentCollapseError, Expected, MixtureConvergence, MixtureEM, Parameters

# More points than this share are a part of the data, and not outliers. One point is never too many.
_OUTLIER_SHARE = 0.1


class MixtureFit(NamedTuple):
    parameters: Parameters
    convergence: MixtureConvergence
    failure: str | None


def fit_from(points: FloatArray, start: Parameters, rule: StoppingRule) -> MixtureFit:
    """The fit from a start of the user's."""
    run, _ = _run(points, [start], rule)
    if run is None:
        raise _refusal(1)
    return _result(run, rule, 1, 0)


def fit_from_clusters(
    points: FloatArray, count: int, starts: int, rng: np.random.Generator, rule: StoppingRule
) -> MixtureFit:
    """The best fit from several clusterings.

    An outlier draws a cluster to itself, whose component then collapses. If all the starts end so,
    the next are clusterings of the other points, and EM is still run on all. If those collapse too,
    no component can take the outliers in, and the other points are fitted alone.
    """
    kept, tried = np.ones(len(points), dtype=bool), 0
    while True:
        rest = points if kept.all() else points[kept]
        clusterings = _clustered_starts(rest, count, starts, rng)
        for fitted in (points,) if rest is points else (points, rest):
            run, collapses = _run(fitted, clusterings, rule)
            tried += starts
            if run:
                if fitted is not points:
                    _account_for_outliers(run, points, kept)
                return _result(run, rule, tried, tried - starts + len(collapses))
        kept[np.flatnonzero(kept)[_commonest_members(rest, collapses)]] = False
        left = np.count_nonzero(kept)
        too_few = max(
            min(len(points) * (1 - _OUTLIER_SHARE), len(points) - 1), count * (points.shape[1] + 1)
        )
        if left == len(rest) or left < too_few or not np.ptp(points[kept], axis=0).all():
            raise _refusal(tried)


def _run(
    points: FloatArray, starts: list[Parameters | None], rule: StoppingRule
) -> tuple[Run[Expected] | None, list[CollapseError]]:
    """EM from each start, of which ``None`` is one that has failed already."""
    problem = MixtureEM(points)
    usable = [partial(problem.expect, start) for start in starts if start]
    run, collapses = run_em("mixture", problem, usable, rule, accelerate=rule.tol > 0)
    return run, collapses + [CollapseError()] * (len(starts) - len(usable))


def _result(run: Run[Expected], rule: StoppingRule, starts: int, collapsed: int) -> MixtureFit:
    report = MixtureConvergence(rule.tol > 0 and not run.failure, run.history)
    report._set(starts=starts, collapsed=collapsed)
    return MixtureFit(run.iterate.parameters, report, run.failure)


def _refusal(starts: int) -> ValueError:
    return ValueError(
        f"data must support every component, but in each of {starts} start(s) one collapsed "
        "onto too few points, or onto points that coincide or lie on a line or plane, where the "
        "likelihood has no maximum; use fewer components or more starts"
    )


@np.errstate(all="ignore")
def _commonest_members(points: FloatArray, collapses: list[CollapseError]) -> list[int]:
    """The few points that components have most often collapsed onto."""
    groups = Counter(
        tuple(members.tolist())
        for collapse in collapses
        if isinstance(collapse, ComponentCollapseError)
        and 0 < len(members := collapse.members(points)) <= max(_OUTLIER_SHARE * len(points), 1)
    )
    return list(groups.most_common(1)[0][0]) if groups else []


@np.errstate(all="ignore")
def _account_for_outliers(run: Run[Expected], points: FloatArray, kept: NDArray[np.bool_]) -> None:
    """Make a run on the kept points end at the log likelihood of all, and say what it left out."""
    weights, means, _ = run.iterate.parameters
    components = Components(weights, means, run.iterate.factors)
    left_out = float(
        exponentiate(components.log_joint(centred_columns(points[~kept], means)))[1].sum()
    )
    run.history = [value + left_out for value in run.history]
    run.failure = (
        f"in every start a component collapsed onto outliers, so the rows {np.flatnonzero(~kept)} "
        "of data were left out and the result fits the others"
    )


def _clustered_starts(
    points: FloatArray, count: int, starts: int, rng: np.random.Generator
) -> list[Parameters | None]:
    """Clusterings by k-means, each with its pooled covariance; ``None`` for one that failed."""
    moments = summarize(points)
    spread = np.sqrt(moments.scatter.diagonal() / moments.size)
    if not spread.all():
        raise ValueError(f"data must vary in every column, but {spread.argmin()} is constant")
    standard = (points - moments.mean) / spread
    return [_clustered_start(points, standard, count, number, rng) for number in range(starts)]


def _clustered_start(
    points: FloatArray, standard: FloatArray, count: int, number: int, rng: np.random.Generator
) -> Parameters | None:
    from scipy.cluster import vq  # Slow to import.

    # Seeds far apart find small clusters but favour outliers, so every third start is uniform.
    seeding: Literal["points", "++"] = "points" if number % 3 == 2 else "++"
    try:
        with np.errstate(invalid="ignore"):  # Fewer distinct points than clusters.
            labels = vq.kmeans2(
                standard, count, minit=seeding, missing="raise", check_finite=False, rng=rng
            )[1]
    except vq.ClusterError:
        return None
    clusters = [summarize(points[labels == label]) for label in range(count)]
    pooled = sum(cluster.scatter for cluster in clusters) / len(points)
    return Parameters(
        np.array([cluster.size / len(points) for cluster in clusters]),
        np.array([cluster.mean for cluster in clusters]),
        np.array([pooled] * count),
    )
