"""Batches under a constant model with one state and one noisy sensor.

With no matrices, each variance is a sum of positive terms and each mean a weighted average, so the
plain recursions (PRML 13.89 to 13.92, 13.100 to 13.104) lose nothing and need no sources.
"""

import math

from numba import float64

from ...._core.validation import FloatArray
from .forward import DONE, GAPS_DIFFER, OUT_OF_RANGE
from .jit import kernel, reads, routine, writes
from .simd import Grid, view

# The columns of a plan, which holds for each step all that depends on the gaps alone.
KEEP, GAIN, SCALE, PRIOR_VAR, VAR, KEEP_BACK, GAIN_BACK, SMOOTHED_VAR, LAG = range(9)
PLAN_WIDTH = 9

Model = tuple[float, float, float, float]  # F, Q, H, R


@routine
def _plan(plan: Grid, y: Grid, steps: int, model: Model, var: float) -> tuple[float, float]:
    """Fill the plan. Returns the log likelihood's constant and the size of any diffuse source.

    The constant is NaN if a number comes so near the ends of the range that products could pass.
    """
    f, q, h, r = model
    diffuse = 1.0 if var == math.inf else 0.0
    constant, product = 0.0, 1.0
    for t in range(steps):
        if t and diffuse:
            diffuse *= abs(f)
            plan[t - 1, KEEP_BACK], plan[t - 1, GAIN_BACK] = 0.0, 1 / f
            plan[t - 1, SMOOTHED_VAR] = q / (f * f)
        elif t:
            earlier, var = var, f * f * var + q
            inverse = 1 / var
            plan[t - 1, KEEP_BACK], plan[t - 1, GAIN_BACK] = q * inverse, f * earlier * inverse
            plan[t - 1, SMOOTHED_VAR] = earlier * (q * inverse)
        if not 1e-100 < (diffuse if diffuse else var) < 1e100:
            return math.nan, 0.0
        keep, gain, scale = 1.0, 0.0, math.nan
        plan[t, PRIOR_VAR] = var
        if y[t, 0] == y[t, 0]:
            if diffuse:
                product *= 1 / (math.sqrt(2 * math.pi) * abs(h) * diffuse)
                keep, gain, var, diffuse = 0.0, 1 / h, r / (h * h), 0.0
            else:
                inverse = 1 / (h * h * var + r)
                keep, gain, scale = r * inverse, h * var * inverse, math.sqrt(inverse)
                product *= scale * (1 / math.sqrt(2 * math.pi))
                var *= keep
            if not 1e-100 < product < 1e100:
                constant, product = constant + math.log(product), 1.0
        plan[t, KEEP], plan[t, GAIN], plan[t, SCALE], plan[t, VAR] = keep, gain, scale, var
    plan[steps - 1, SMOOTHED_VAR] = var
    for done in range(1, steps):
        t = steps - 1 - done
        plan[t, LAG] = 0.0 if diffuse else plan[t, GAIN_BACK] * var
        var = plan[t, SMOOTHED_VAR] = plan[t, SMOOTHED_VAR] + plan[t, GAIN_BACK] ** 2 * var
    return constant + math.log(product) if diffuse or var < math.inf else math.nan, diffuse


@routine
def _put(out: Grid, plan: Grid, column: int, steps: int) -> None:
    for t in range(steps):
        out[t, 0] = plan[t, column]


@kernel(reads(3), *[float64] * 7, *[writes(3)] * 10)
def solve(
    y: FloatArray,
    f: float,
    q: float,
    h: float,
    r: float,
    observation_offset: float,
    initial_mean: float,
    initial_var: float,
    predicted_mean: FloatArray,
    predicted_var: FloatArray,
    filtered_mean: FloatArray,
    filtered_var: FloatArray,
    innovations: FloatArray,
    smoothed_mean: FloatArray,
    smoothed_var: FloatArray,
    lag_one_cov: FloatArray,
    ends: FloatArray,
    scratch: FloatArray,
) -> int:
    """Filter and smooth ``y (B, T, 1)`` into outputs of that shape, or empty ones if unwanted.

    Variances are ``(1, T, 1)`` if the series are to share them. ``ends (1, B, 3)`` gets each last
    mean, last source and log likelihood. ``scratch`` is ``(1, T, PLAN_WIDTH)``.
    """
    batch, steps, _ = y.shape
    plan, end, first = view(scratch, 0), view(ends, 0), view(y, 0)
    predicts = predicted_mean.shape[0] > 0
    constant = diffuse = 0.0
    for b in range(batch):
        data = view(y, b)
        if b < filtered_var.shape[0]:
            first = data
            constant, diffuse = _plan(plan, data, steps, (f, q, h, r), initial_var)
            _put(view(filtered_var, b), plan, VAR, steps)
            _put(view(predicted_var, b), plan, PRIOR_VAR, steps * predicts)
            _put(view(smoothed_var, b), plan, SMOOTHED_VAR, steps * (smoothed_var.shape[0] > 0))
            _put(view(lag_one_cov, b), plan, LAG, steps * (lag_one_cov.shape[0] > 0))

        predicted, filtered = view(predicted_mean, b), view(filtered_mean, b)
        standardized = view(innovations, b)
        mean, move, squares = initial_mean, 1.0, 0.0
        for t in range(steps):
            reading = data[t, 0] - observation_offset
            if (reading == reading) != (first[t, 0] == first[t, 0]):
                return GAPS_DIFFER
            if predicts:
                predicted[t, 0] = move * mean
            error = standardized[t, 0] = (reading - h * move * mean) * plan[t, SCALE]
            squares += error * error if error == error else 0.0
            pull = plan[t, GAIN] * reading if reading == reading else 0.0
            mean = filtered[t, 0] = plan[t, KEEP] * move * mean + pull
            move = f
        end[b, 0], end[b, 2] = mean, constant - 0.5 * squares
        end[b, 1] = diffuse if diffuse else math.sqrt(plan[steps - 1, VAR])

        if smoothed_mean.shape[0] > 0:
            smoothed = view(smoothed_mean, b)
            smoothed[steps - 1, 0] = mean
            for done in range(1, steps):
                t = steps - 1 - done
                mean = plan[t, KEEP_BACK] * filtered[t, 0] + plan[t, GAIN_BACK] * mean
                smoothed[t, 0] = mean
        if not abs(mean) + abs(end[b, 2]) < math.inf:
            return OUT_OF_RANGE
    return DONE
