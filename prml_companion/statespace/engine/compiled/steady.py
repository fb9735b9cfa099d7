"""Noticing that a covariance recursion has stopped changing, whatever the units."""

from ...._core.compiler.jit import inlined, routine
from ...._core.compiler.simd import Grid
from ....gaussian._compiled.dense import UNDERFLOW, copy

# Changes this small beside a variable's standard deviation are the recursion's own rounding.
_ROUNDING = 2.0**-46
_SHORTEST_WAIT = 7

# A watch is (steps taken, step of the next look, looks in a row that saw no change).
Watch = tuple[int, int, int]
NEW_WATCH = (0, _SHORTEST_WAIT, 0)


@routine
def unchanged(snapshot: Grid, sources: Grid, rows: int, columns: int) -> bool:
    """Whether the sources equal the snapshot to rounding. They then replace it."""
    same = True
    for j in range(columns):
        variance = change = moved = 0.0
        for i in range(rows):
            difference = (sources[i, j] - snapshot[i, j]) * (1 / _ROUNDING)
            variance += sources[i, j] * sources[i, j]
            change += difference * difference
            moved += abs(difference)
        if not change <= variance or (variance < UNDERFLOW and moved):
            same = False
            break
    copy(snapshot, sources, rows, columns)
    return same


@inlined
def look_is_due(watch: Watch) -> bool:
    return watch[0] == watch[1]


@inlined
def advanced(watch: Watch, same: bool) -> Watch:
    """The watch after one more step; ``same`` is what a look, if one was due, saw.

    Looks grow further apart, so that a slow drift adds up between them. One that sees no change
    is repeated after a single step, which tells rest from a cycle.
    """
    steps, due, quiet = watch
    if steps != due:
        return steps + 1, due, quiet
    if same and steps > _SHORTEST_WAIT:  # The first look has no snapshot to compare with.
        return steps + 1, steps + 1, quiet + 1
    return steps + 1, steps + max(_SHORTEST_WAIT, steps >> 3), 0


@inlined
def is_steady(watch: Watch) -> bool:
    return watch[2] >= 2
