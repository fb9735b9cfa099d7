"""The rule for the inverse of a note's own scalar function."""

import numpy as np

from ..errors import CheckError, InaccurateError
from ..nodes import Node
from .integrals import own_domain
from .quadrature import mapped
from .values import Array, Value, along_new_axis, as_real, exact, require_scalar
from .variables import bindings_for
from .world import Context, rule

_POINTS = 65


@rule("inverse function")
def _inverse_function(context: Context, variable: Node, body: Node, image: Node) -> Value:
    """Find the one change of sign on a grid over the variable's range, and zoom in on it."""
    context.for_quadrature()
    target = as_real(context(image), "the argument of an inverse function")
    domain = own_domain(context, variable)

    def excess(points: Array) -> Array:
        inner = context.root.bind(context.bindings).batch(len(points))
        value = inner.under(bindings_for(inner, variable, exact(points[:, None, None])), body)
        scalar = require_scalar(value, "a function that is inverted")
        return np.asarray(along_new_axis(scalar, len(points), 0).data.ravel() - target)

    points = mapped(np.linspace(-2, 2, _POINTS), np.array(domain.low), np.array(domain.high))[0]
    heights = excess(points)
    finite = np.isfinite(heights)
    crossings = np.flatnonzero(np.diff(heights[finite] > 0))
    if len(crossings) != 1:
        problem = CheckError if len(crossings) else InaccurateError
        raise problem(f"the function takes the value {target:.4g} {len(crossings)} times")
    ends = points[finite][crossings[0] : crossings[0] + 2]
    for _ in range(7):
        points = np.linspace(ends[0], ends[1], _POINTS)
        at = np.diff(excess(points) > 0).argmax()
        ends = points[at : at + 2]
    return Value(np.full((1, 1), ends.mean()), np.full((1, 1), abs(ends[1] - ends[0])))
