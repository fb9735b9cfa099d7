"""Richardson extrapolation, with an estimate of its error."""

from ..diagnostics import messages as say
from .values import Value


def richardson(values: list[Value], ratio: float) -> Value:
    """The limit of values whose error terms shrink by ``ratio``, ``ratio**2``, ... each step."""
    column, factor = values, 1.0
    while len(column) > 1:
        previous, factor = column[-1], factor * ratio
        column = [
            fine + (fine - coarse) / fine.constant(factor - 1)
            for coarse, fine in zip(column, column[1:], strict=False)
        ]
    best = column[0]
    return Value(best.data, best.error + abs(best.data - previous.data), best.form)


def extrapolate(values: list[Value], what: str) -> Value:
    """The limit of values taken at h, h/2, h/4, ..., if it has settled."""
    best, rough = richardson(values, 2), richardson(values[:-1], 2)
    error = best.error + abs(best.data - rough.data)
    if not error.max() <= 1e-6 * max(abs(value.data).max() for value in values):
        raise say.UNSETTLED(what=what)
    return Value(best.data, error, best.form)
