"""Rules for derivatives and limits."""

from contextlib import suppress

import numpy as np

from ..diagnostics import messages as say
from ..diagnostics.problems import DomainError, InaccurateError
from ..meaning import terms
from ..meaning.terms import INFINITY, Term
from ..numerics.extrapolation import extrapolate, richardson
from ..numerics.values import (
    COLUMN,
    MATRIX,
    ROW,
    SCALAR,
    ZERO,
    Value,
    along_new_axis,
    exact,
    is_finite,
    on_new_axis,
    require_scalar,
    squeezed,
)
from .variables import bindings_for
from .world import Context, NeedsFloats, rule

_LEVELS = 4


@rule(terms.Derivative)
def _derivative(context: Context, term: terms.Derivative) -> Value:
    """Central differences in each entry of the variable. A gradient has the variable's shape."""
    body, variable = term.body, term.variable
    point = context(variable)
    point = point.as_form(SCALAR) if point.form == ZERO else point
    for step in (1e-12,) if point.precise else (2.0**-6, 2.0**-9, 2.0**-12):
        slopes, settled = _slopes(context, body, variable, point, step)
        if settled:
            break
    else:
        if not context.depth:
            context(body)  # which says so if the point is outside its domain
            raise say.DERIVATIVE_UNSETTLED()
    # The entries of the variable run along the first axis.
    if slopes.shape == (1, 1) and slopes.form in (SCALAR, ZERO):
        shape, form = point.shape, point.form
    elif point.form == SCALAR:
        shape, form = slopes.shape, slopes.form
    elif slopes.form in (COLUMN, ROW) and point.form in (COLUMN, ROW):
        shape, form = (max(slopes.shape), max(point.shape)), MATRIX
    else:
        raise say.DERIVATIVE_AXES()
    data, error = (
        np.moveaxis(array, 0, -1).reshape(*array.shape[1:-2], *shape)
        for array in (slopes.data, slopes.error)
    )
    result = squeezed(data, error, form)
    return result.T if term.transposed and point.form == COLUMN else result


def _slopes(
    context: Context, body: Term, variable: Term, point: Value, step: float
) -> tuple[Value, bool]:
    count = point.shape[0] * point.shape[1]
    size = abs(point.data).max(axis=(-1, -2), keepdims=True)
    # Steps relative to the point keep a positive variable positive.
    size = np.maximum(size, 0.5) if (point.data.astype(complex).real < 0).any() else size
    scale = step * np.where(size > (0 if point.batched else 1e-9), size, 1)
    offsets = np.outer(0.5 ** np.arange(_LEVELS), [1, -1]).reshape(-1, 1, 1, 1)
    moves = (offsets * np.eye(count).reshape(count, *point.shape)).reshape(-1, *point.shape)
    moved = point + exact(on_new_axis(moves, context.depth) * scale, point.form)
    inner = context.deeper(len(moves))
    values = along_new_axis(
        inner.under(bindings_for(inner, variable, moved), body), len(moves), context.depth
    )
    data, error = (a.reshape(_LEVELS, 2, count, *a.shape[1:]) for a in (values.data, values.error))
    widths = [2 * scale * 0.5**level for level in range(_LEVELS)]
    quotients = [
        Value((data[k, 0] - data[k, 1]) / width, (error[k, 0] + error[k, 1]) / width, values.form)
        for k, width in enumerate(widths)
    ]
    slopes = richardson(quotients, 4)
    variation = abs(data[0] - data[-1]).max(axis=(0, 1, -1, -2), keepdims=True)[0] / widths[0]
    settled = slopes.error <= 1e-8 * variation + 8 * quotients[-1].error
    return slopes, bool(settled.all())


@rule(terms.Limit)
def _limit(context: Context, term: terms.Limit) -> Value:
    """Very near the target in high precision; by extrapolation if the body has an integral."""
    world, variable, target, side, body = (
        context.world,
        term.variable,
        term.target,
        term.side,
        term.body,
    )
    infinite = {INFINITY: 1, terms.Negative(INFINITY): -1}.get(target)

    def near(at: Context, distance: float, sign: int) -> Value:
        one = at.world.integer(1)
        if infinite:
            point = one * (infinite / distance)
        else:
            point = require_scalar(at(target), "the end of a limit") + one * (sign * distance)
        return at.under(bindings_for(at, variable, point), body)

    def from_side(sign: int) -> Value:
        if not context.depth:
            fine = world.twin(precise=True)
            bindings = {key: value.promoted() for key, value in context.bindings.items()}
            try:
                inner = Context(fine, bindings)
                values = [near(inner, 2.0**-power, sign) for power in (4, 100, 101, 130)]
                return _settled(values, world.precise)
            except NeedsFloats:
                context.for_quadrature()
            finally:
                world.work, world.piecewise = fine.work, fine.piecewise
                world.reads |= fine.reads
                for key, value in fine.drawn.items():
                    world.drawn.setdefault(key, value if world.precise else _as_floats(value))
        absorbed = world.absorbed
        values = [near(context, 2.0**-power, sign) for power in range(1, 10)]
        world.absorbed = absorbed
        with suppress(InaccurateError):
            return extrapolate(values[2:], "the limit")
        return extrapolate(values[:-2], "the limit")  # further out there is less cancellation

    if infinite or side:
        return from_side(side)
    above = from_side(1)
    try:
        below = from_side(-1)
    except DomainError:
        return above  # the body exists on one side only
    if not (abs(above.data - below.data) <= 1e3 * (above.error + below.error)).all():
        raise say.ONE_SIDED_LIMITS()
    return above


def _settled(values: list[Value], precise: bool) -> Value:
    near = values[1:]
    best = near[-1]
    if not is_finite(best.data).all():
        raise say.LIMIT_UNSETTLED()
    sizes = [abs(value.data).max() for value in values]
    if best.shape == (1, 1) and sizes[3] > 1.25 * sizes[2] > 1.25 * sizes[1] > 10 * sizes[0]:
        infinity = exact(np.inf if best.data[0, 0].real > 0 else -np.inf)
        return infinity.promoted() if precise else infinity
    error = best.error + abs(best.data - near[0].data) + abs(best.data - near[1].data)
    if not error.max() <= 1e-7 * max(sizes[0], sizes[3]):
        raise say.LIMIT_UNSETTLED()
    limit = Value(best.data, error, best.form)
    return limit if precise else _as_floats(limit)


def _as_floats(value: Value) -> Value:
    data = value.data.astype(complex)
    data = data if data.imag.any() else data.real
    return Value(data, value.error.astype(float) + 2.0**-53 * abs(data), value.form)
