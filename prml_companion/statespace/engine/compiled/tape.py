"""What the filter leaves for the backward pass, in the notation of ``plain.backward``.

The tape is a stack of records, each the rows ``[0 C]``, the rows ``[S G]`` and a footer. One
record serves a whole run of steady steps.
"""

from typing import NamedTuple

from ...._core.compiler.jit import inlined
from ...._core.compiler.simd import LANES, Grid, after, at, prefetch
from ...._core.validation import FloatArray

FOOTER = 5
_PREFETCH_LEAD = 512
SLACK = LANES  # Vector loads may run this far past the last record.


class Tape(NamedTuple):
    records: FloatArray
    shifts: FloatArray  # (T, capacity, series), or empty if no tape is kept.
    means: FloatArray  # (T, n, series): the filter's, with the diffuse coefficients at zero.


class Record(NamedTuple):
    forgotten: Grid  # [0 C]: (forgotten_rows, states + earlier)
    kept: Grid  # [S G]: (finite + diffuse, states + earlier)
    forgotten_rows: int
    finite: int
    diffuse: int
    earlier: int
    first_step: int
    start: int
    end: int


def size(steps: int, states: int, large_records: int, capacity: int) -> int:
    """Room for a record at each step, of which some may have ``capacity`` sources."""
    ordinary, large = 4 * states**2, 2 * capacity * (states + capacity)
    return steps * (ordinary + FOOTER) + min(large_records, steps) * (large - ordinary) + 2 * SLACK


@inlined
def record_at(
    tape: Grid, start: int, states: int, footer: tuple[int, int, int, int, int]
) -> Record:
    """The record that starts here and has this footer."""
    forgotten_rows, finite, diffuse, earlier, first_step = footer
    width = states + earlier
    forgotten = after(at(tape, 0, start), 0, width)
    end = start + (forgotten_rows + finite + diffuse) * width + FOOTER
    kept = at(forgotten, forgotten_rows, 0)
    return Record(forgotten, kept, forgotten_rows, finite, diffuse, earlier, first_step, start, end)


@inlined
def seal(tape: Grid, record: Record) -> None:
    """Write the footer, from which ``record_before`` finds the rest."""
    footer = at(tape, 0, record.end - FOOTER)
    footer[0, 0] = float(record.forgotten_rows)
    footer[0, 1] = float(record.finite)
    footer[0, 2] = float(record.diffuse)
    footer[0, 3] = float(record.earlier)
    footer[0, 4] = float(record.first_step)


@inlined
def record_before(tape: Grid, end: int, states: int) -> Record:
    """The record that ends here."""
    row = at(tape, 0, end - FOOTER)
    footer = int(row[0, 0]), int(row[0, 1]), int(row[0, 2]), int(row[0, 3]), int(row[0, 4])
    start = end - record_at(tape, 0, states, footer).end
    # The processor does not foresee a walk that goes forward within a backward one.
    position, lead = start, max(end - start, _PREFETCH_LEAD)
    while position < end:
        prefetch(tape, 0, position - lead)
        position += LANES
    return record_at(tape, start, states, footer)
