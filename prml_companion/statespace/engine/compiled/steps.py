"""One step of the filter, laid out as in ``plain.forward``.

The covariance step does not depend on the data. The mean step then needs only its gains.
``clean`` says that some sensor may be free of noise, so that exact zeros matter.
"""

import math

from ...._core.compiler.jit import inlined, routine
from ...._core.compiler.simd import (
    LANES,
    Grid,
    at,
    fma,
    larger,
    load,
    repeated,
    single,
    store,
    store_first,
)
from ....gaussian._compiled.dense import clean_product, copy, product, rank, read
from ....gaussian._compiled.means import map_means
from ....gaussian._compiled.reflections import reflect, triangularize
from ..thresholds import CANCELLED
from .workspace import IDLE, NOISY, Workspace


@inlined
def predict(w: Workspace, root: Grid, noises: int, finite: int, columns: int, clean: bool) -> int:
    """Move the state's sources on, over ``columns`` of ``[x z]``. Returns the rows of ``P``."""
    joint, n = at(w.joint, 0, w.x), w.n
    copy(joint, w.identity, finite, columns)
    if clean:
        clean_product(joint, joint, w.state, w.moving, finite, n, n, CANCELLED)
    else:
        product(joint, joint, w.state, w.moving, finite, n, n)
    if columns > LANES:
        copy(at(joint, finite, 0), w.zero, noises, columns)
    read(at(joint, finite, 0), root, noises, n)
    return triangularize(joint, finite + noises, 0, n, columns, clean)


@routine
def _keep_observed(noise: Grid, rows: int, seen: Grid, m: int, clean: bool) -> int:
    """Gather the observed sensors' noise into as few sources as can be, and count them."""
    done = 0
    for j in range(m):
        rest = at(noise, done, 0)
        if seen[0, j] and reflect(rest, rest, rows - done, j, m, clean):
            done += 1
    return done


@inlined
def update(
    w: Workspace, root: Grid, observed: int, finite: int, columns: int, clean: bool
) -> tuple[Grid, int]:
    """Fill the gains. Returns ``[S G]`` and its number of rows."""
    rest, stop, m = w.joint, w.x + columns, w.m
    if observed:
        if clean:
            clean_product(rest, w.zero, at(rest, 0, w.x), w.sensing, finite, w.n, m, CANCELLED)
        else:
            product(rest, w.zero, at(rest, 0, w.x), w.sensing, finite, w.n, m)
        noises = rank(root, m)
        read(w.noise, root, noises, m)
        if observed < m:
            noises = _keep_observed(w.noise, noises, w.seen, m, clean)
        copy(at(rest, finite, 0), w.noise, noises, stop)
        finite += noises
    for j in range(m):
        gain = at(w.gains, j, 0)
        w.scales[0, j] = scale = (
            reflect(gain, rest, finite, j, stop, clean) if w.seen[0, j] else 0.0
        )
        w.roles[0, j] = NOISY if scale else IDLE
        if scale:
            rest, finite = at(rest, 1, 0), finite - 1
        else:
            copy(gain, w.zero, 1, stop)
    return at(rest, 0, w.x), finite


@inlined
def predict_means(w: Workspace) -> None:
    """Fill the means of the state and of the sensors, before the readings."""
    n, series = w.n, w.series
    map_means(w.prior_mean, w.zero, at(w.moving, -1, 0), at(w.mean, -1, 0), n, n + 1, series)
    map_means(w.expected, w.zero, at(w.sensing, -1, 0), at(w.prior_mean, -1, 0), w.m, n + 1, series)


@inlined
def reveal(w: Workspace, j: int, scale: float, role: float, out: Grid, fills_out: bool) -> None:
    """Find the value of the source that sensor j's reading reveals, and its innovation."""
    b = 0
    while b < w.series:
        error, innovation = single(), repeated(math.nan)
        if scale:
            lone = w.series == 1
            expected = repeated(w.expected[j, 0]) if lone else load(w.expected, j, b, error)
            datum, row = load(w.data, j, b, error), w.m + j
            store(w.peaks, j, b, larger(abs(expected), load(w.peaks, j, b, error)))
            store(w.peaks, row, b, larger(abs(datum), load(w.peaks, row, b, error)))
            error = datum - expected
            for i in range(j):
                error = fma(-w.gains[i, j], load(w.errors, i, b, error), error)
            error = error * scale
            if role == NOISY:
                store(w.squares, 0, b, load(w.squares, 0, b, error) + error * error)
                innovation = error
            elif role:
                innovation = load(w.innovations, j, b, error)
        store(w.errors, j, b, error)
        if fills_out:
            store_first(out, j, b, innovation, w.series - b)
        b += LANES
