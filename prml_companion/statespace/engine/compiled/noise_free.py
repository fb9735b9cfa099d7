"""Noise-free readings that the model and the earlier readings already determine.

In exact arithmetic such a reading says nothing, unless it is impossible. In floating point the
filter that ignores it can be unstable, so the reading is used to hold the mean's rounding error
down. That error, the *drift*, is given infinitely small sources of its own.
"""

from ...._core.compiler.jit import routine
from ...._core.compiler.simd import at
from ....gaussian._compiled.dense import copy, product, rank, read, subtract_row, write
from ....gaussian._compiled.reflections import reflect, triangularize
from ..thresholds import CANCELLED, IMPOSSIBLE
from .workspace import Workspace


@routine
def follow_drift(w: Workspace) -> None:
    """Advance the drift's sources ``(n, n)``, and give each determined sensor a gain from them.

    ``largest_mean`` keeps the largest size that each mean has had, which scales its rounding error.
    """
    n, m, stop = w.n, w.m, w.x + w.n
    sources, spare = at(w.joint, 0, w.x), at(w.joint, 2 * n, w.x)
    for i in range(n):
        for b in range(w.series):
            w.largest_mean[i, b] = max(
                w.largest_mean[i, b], max(abs(w.mean[i, b]), abs(w.prior_mean[i, b]))
            )
    rows = rank(w.drift, n)
    needed = rows > 0
    for j in range(m):
        w.drift_scales[0, j] = 0.0
        needed |= w.seen[0, j] != 0 and w.scales[0, j] == 0
    if not needed:
        return

    read(spare, w.drift, n, n)
    product(sources, w.zero, spare, w.moving, n, n, n)
    copy(at(sources, n, 0), w.zero, n, n)
    for i in range(n):
        for b in range(w.series):
            sources[n + i, i] = max(sources[n + i, i], w.largest_mean[i, b])
    triangularize(sources, 2 * n, 0, n, n, False)
    product(w.joint, w.zero, sources, w.sensing, n, n, m)
    rest = w.joint
    for j in range(m):
        gain = at(w.gains, j, 0)
        if w.scales[0, j]:
            for i in range(n):
                source = at(rest, i, 0)
                subtract_row(source, source[0, j] * w.scales[0, j], gain, stop, CANCELLED)
        elif w.seen[0, j]:
            copy(at(rest, n, 0), w.zero, 1, stop)
            for i in range(n):  # The reading has rounding error too.
                rest[n, j] += abs(w.sensing[i, j]) * w.largest_mean[i, 0]
            w.drift_scales[0, j] = reflect(gain, rest, n + 1, j, stop, False)
            if w.drift_scales[0, j]:
                rest = at(rest, 1, 0)
    write(w.drift, at(rest, 0, w.x), n, n)


@routine
def first_impossible(w: Workspace, j: int) -> int:
    """The first series in which the determined sensor j is off its prediction, or -1."""
    for b in range(w.series):
        miss, size = w.data[j, b] - w.expected[j, b], abs(w.data[j, b]) + abs(w.sensing[-1, j])
        for i in range(w.n):
            size += abs(w.sensing[i, j]) * w.largest_mean[i, b]
        for i in range(j):
            miss -= w.gains[i, j] * w.errors[i, b]
            size += abs(w.gains[i, j] * w.errors[i, b])
        if abs(miss) > IMPOSSIBLE * size:
            return b
    return -1
