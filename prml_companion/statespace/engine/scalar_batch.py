"""Running the short recursions for many series of one state and one sensor."""

import numpy as np

from ..._core.validation import FloatArray
from ..system import Belief, System
from .compiled import forward, scalar
from .estimates import LAG_ONE, Estimates, Kinds, Outputs


def estimate(system: System, start: Belief, y: FloatArray, kinds: Kinds) -> Estimates | None:
    """The results for ``y (B, T, 1)``, or ``None`` if the general recursions must give them."""
    if system.sizes != (1, 1) or not start.is_prior or any(given.varies for given in system):
        return None
    f, q, push, h, r, offset = (given.value.item() for given in system)
    if push or not all(1e-50 < abs(number) < 1e50 for number in (f, h, r)):
        return None
    (batch, steps, _), data = y.shape, np.ascontiguousarray(y)
    prior = start.means.item(0), np.inf if start.diffuse else start.sources.item(0) ** 2
    means = np.empty((len(kinds) - (LAG_ONE in kinds) + 1, batch, steps, 1))  # Innovations last.
    last, scratch = np.empty((1, batch, 3)), np.zeros((1, steps, scalar.PLAN_WIDTH))
    for groups in (1, batch):
        covs = np.empty((len(kinds), groups, steps, 1))
        outputs = Outputs.of(kinds, means, covs, means[-1])
        status = scalar.solve(data, f, q, h, r, offset, *prior, *outputs, last, scratch)
        if status != forward.GAPS_DIFFER:
            break
    if status != forward.DONE:
        return None

    mean, source, total = last.reshape(groups, -1, 3).transpose(2, 0, 1)
    sources = np.zeros((groups, *start.sources.shape))
    sources[:, 0, 0, 0] = source[:, 0]
    summaries = np.stack((mean, abs(mean), total), axis=1)[:, None]
    diffuse = np.isinf(outputs.filtered_cov[:, -1, 0]).tolist()
    ends = [
        Belief(rows, summary, 1 - unknown, int(unknown), False)
        for rows, summary, unknown in zip(sources, summaries, diffuse, strict=True)
    ]
    grouped = means.reshape(len(means), groups, -1, steps, 1).transpose(0, 1, 3, 4, 2)
    return Estimates(kinds, grouped[:-1], covs[..., None], grouped[-1], ends)
