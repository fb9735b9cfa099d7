"""One step of the filter.

The covariance step lays out sources over three blocks of variables (the sensors ``y``, the state
``x`` and the previous step's sources ``z``) and triangularises them twice::

               x      z        x  z               y       x  z        y  x  z
    predict [ S F'    I ] -> [ P  B ]    update [ P H'    P  B ] -> [ X  K  D ]
            [ root Q  0 ]    [ 0  C ]           [ root R  0  0 ]    [ 0  S  G ]

It does not depend on the data. The mean step then needs only the gains ``[X K D]``.
``clean`` says that some sensor may be free of noise, so that exact zeros matter.
"""

import math

from .dense import clean_product, copy, product, rank, read
from .jit import inlined, routine
from .reflections import identify, reflect, separate, triangularize
from .simd import LANES, Grid, at, fma, larger, load, repeated, single, store, store_first
from .workspace import Workspace


@inlined
def predict(
    w: Workspace, root: Grid, noises: int, finite: int, diffuse: int, columns: int, clean: bool
) -> int:
    """Move the state's sources on, over ``columns`` of ``[x z]``. Returns the rows of ``P``."""
    joint, flat, n = at(w.joint, 0, w.x), at(w.flat, 0, w.x), w.n
    copy(joint, w.identity, finite, columns)
    if clean:
        clean_product(joint, joint, w.state, w.moving, finite, n, n)
    else:
        product(joint, joint, w.state, w.moving, finite, n, n)
    if columns > LANES:
        copy(at(joint, finite, 0), w.zero, noises, columns)
    read(at(joint, finite, 0), root, noises, n)
    if diffuse:
        copy(flat, at(w.identity, finite, 0), diffuse, columns)
        clean_product(flat, flat, at(w.state, finite, 0), w.moving, diffuse, n, n)
        separate(flat, diffuse, n, columns, w.gains)
        clean_product(w.flat, w.zero, flat, w.sensing, diffuse, n, w.m)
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
    w: Workspace, root: Grid, observed: int, finite: int, diffuse: int, columns: int, clean: bool
) -> tuple[Grid, int, int]:
    """Fill the gains. Returns ``[S G]`` and its numbers of finite and of diffuse rows."""
    rest, stop, m = w.joint, w.x + columns, w.m
    if observed:
        if clean:
            clean_product(rest, w.zero, at(rest, 0, w.x), w.sensing, finite, w.n, m)
        else:
            product(rest, w.zero, at(rest, 0, w.x), w.sensing, finite, w.n, m)
        noises = rank(root, m)
        read(w.noise, root, noises, m)
        if observed < m:
            noises = _keep_observed(w.noise, noises, w.seen, m, clean)
        copy(at(rest, finite, 0), w.noise, noises, stop)
        finite += noises
    for j in range(m):
        gain, scale = at(w.gains, j, 0), 0.0
        w.is_finite[0, j] = 0.0
        if w.seen[0, j]:
            if diffuse:
                scale = identify(gain, w.flat, diffuse, rest, finite, j, stop)
            if scale:
                diffuse -= 1
            else:
                scale = reflect(gain, rest, finite, j, stop, clean)
                if scale:
                    w.is_finite[0, j] = 1.0
                    rest, finite = at(rest, 1, 0), finite - 1
        w.scales[0, j] = scale
        if not scale:
            copy(gain, w.zero, 1, stop)
    rest = at(rest, 0, w.x)
    copy(at(rest, finite, 0), at(w.flat, 0, w.x), diffuse, columns)
    return rest, finite, diffuse


@inlined
def reveal(w: Workspace, j: int, innovations: Grid, keeps_innovations: bool) -> None:
    """Find the value of the source that sensor j's reading reveals."""
    scale = w.scales[0, j] + w.drift_scales[0, j]
    b = 0
    while b < w.series:
        error, standardized = single(), repeated(math.nan)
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
            if w.is_finite[0, j]:
                store(w.squares, 0, b, load(w.squares, 0, b, error) + error * error)
                standardized = error
        store(w.errors, j, b, error)
        if keeps_innovations:
            store_first(innovations, j, b, standardized, w.series - b)
        b += LANES
