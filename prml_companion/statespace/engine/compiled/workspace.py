"""The filter's working memory."""

from typing import NamedTuple

from ...._core.compiler.jit import inlined
from ...._core.compiler.simd import LANES, Grid, after, aligned, at, whole
from ...._core.validation import FloatArray
from ....gaussian._compiled.dense import padded
from ....gaussian._compiled.means import means_after
from ...belief import Belief

# The roles of a reading: it is missing or determined; it has noise; it has noise and involves a
# diffuse coefficient; it involves one and has no noise.
IDLE, NOISY, EQUATION, CONSTRAINT = 0.0, 1.0, 2.0, 3.0


class Workspace(NamedTuple):
    """Sizes, and matrices that start as zeros. Means have a row a variable and a lane a series."""

    n: int
    m: int
    series: int
    x: int  # The column at which the state starts in a row ``[y x z]``.
    zero: Grid
    identity: Grid  # Rows [0 I] over [x z].
    joint: Grid  # Sources over [y x z].
    gains: Grid  # For each sensor, the source that it reveals; then any that were just folded.
    noise: Grid  # The sensors' own sources.
    moving: Grid  # F', with the offset in row -1.
    sensing: Grid  # H', likewise.
    state: Grid  # The filtered state's sources, then its diffuse directions.
    state_snapshot: Grid
    trial_error: Grid  # A made-up rounding error over [y x], and a spare row.
    prior_sources: Grid
    prior_cov: Grid
    posterior_cov: Grid
    seen: Grid  # 1 for each sensor that has a reading.
    roles: Grid
    scales: Grid  # One over the pivot of each gain, or 0 if the sensor reveals nothing.
    scales_snapshot: Grid
    drift_scales: Grid  # Likewise, for the correction of rounding error.
    noise_sd: Grid
    mean: Grid  # Over [x z]. Row -1 of both means holds ones, which multiply the offsets.
    prior_mean: Grid
    expected: Grid  # The predicted readings.
    data: Grid
    errors: Grid  # The values of the sources in ``gains``.
    innovations: Grid  # Of the readings that involve a diffuse coefficient.
    squares: Grid
    peaks: Grid  # Each sensor's largest prediction, and then each one's largest reading.
    largest_mean: Grid  # These two are the belief's own arrays.
    drift: Grid
    spare: Grid  # The rest of the memory.


def scratch_size(n: int, m: int, capacity: int, series: int) -> int:
    """A bound on the memory that ``lay_out`` uses."""
    width, rows = n + m + capacity + 3 * LANES, 7 * n + 3 * m + 5 * capacity + 18
    return rows * width + (2 * n + 3 * capacity + 6 * m + 5 * LANES + 2) * (series + LANES)


@inlined
def lay_out(scratch: FloatArray, belief: Belief, m: int) -> Workspace:
    """Divide up zeroed memory."""
    (capacity, n), series = belief.sources.shape, len(belief.log_density)
    x, state_width, lanes = padded(m), padded(n), padded(series)
    width = x + padded(n + capacity)
    zero = aligned(scratch)
    identity = after(at(zero, 0, width + lanes), 0, width)
    joint = after(identity, capacity, width)
    gains = after(joint, capacity + 2 * n + m, width)
    noise = after(gains, m + capacity - n, width)
    moving = at(after(noise, m, state_width), 1, 0)
    state = after(moving, n, state_width)
    state_snapshot = after(state, capacity, state_width)
    trial_error = after(state_snapshot, capacity, width)
    prior_sources = after(trial_error, 2, state_width)
    prior_cov = after(prior_sources, n, state_width)
    posterior_cov = after(prior_cov, n, state_width)
    sensing = at(after(posterior_cov, n, x), 1, 0)
    seen = after(sensing, n, x)
    data = after(seen, 6, lanes)
    errors = after(data, m, lanes)
    innovations = after(errors, m + capacity - n, lanes)
    squares = after(innovations, m, lanes)
    peaks = after(squares, 1, lanes)
    expected = means_after(peaks, 2 * m, series)
    mean = at(means_after(expected, x, series), LANES, 0)
    prior_mean = means_after(mean, width - x + LANES, series)
    for b in range(series):
        mean[-1, b] = prior_mean[-1, b] = 1.0
    for i in range(capacity):
        identity[i, n + i] = 1.0
    for i in range(n):
        moving[i, i] = 1.0  # Until the first transition, the state stays where it is.
    return Workspace(
        n, m, series, x, zero, identity, joint, gains, noise, moving, sensing,
        state, state_snapshot, trial_error, prior_sources, prior_cov, posterior_cov,
        seen, at(seen, 1, 0), at(seen, 2, 0), at(seen, 3, 0), at(seen, 4, 0), at(seen, 5, 0),
        mean, prior_mean, expected, data, errors, innovations, squares, peaks,
        whole(belief.largest_mean), whole(belief.rounding_sources), at(prior_mean, width - x, 0),
    )  # fmt: skip
