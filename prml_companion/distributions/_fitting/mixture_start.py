"""Starting points for the EM of a Gaussian mixture."""

from typing import Literal

import numpy as np
from scipy.cluster import vq

from ..._core.validation import FloatArray
from ...sequential.moments import summarize
from .mixture_em import Parameters


def clustered_starts(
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
