"""Rules that search for a point: an inverse function, a maximum or a minimum."""

from collections.abc import Callable

import numpy as np

from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.terms import Term
from ..numerics.domains import Domain, elements, moved
from ..numerics.quadrature import mapped
from ..numerics.sampling import Spread, Style, sample
from ..numerics.searching import crossing, highest_point
from ..numerics.values import Array, Value, along_new_axis, as_real, exact, require_scalar
from .integrals import region_of
from .measures import among_points
from .series import natural_range
from .variables import bindings_for
from .world import Context, Same, rule

_STARTS = 4


def _heights(context: Context, variable: Term, body: Term, what: str) -> Callable[[Value], Value]:
    """The body as a function of a batch of points."""
    if context.depth:
        raise say.VARYING_BOUND(what=what)
    context.for_quadrature()

    def at(points: Value) -> Value:
        inner = context.deeper(len(points.data))
        value = require_scalar(inner.under(bindings_for(inner, variable, points), body), what)
        return along_new_axis(value, len(points.data), 0)

    return at


@rule(terms.Preimage)
def _preimage(context: Context, term: terms.Preimage) -> Value:
    target = as_real(context(term.image), "the argument of an inverse function")
    domain = region_of(context, term.variable, None)
    heights = _heights(
        context.root.bind(context.bindings), term.variable, term.body, "a function that is inverted"
    )
    grid = mapped(np.linspace(-2, 2, 65), np.array(domain.low), np.array(domain.high))[0]
    return crossing(lambda points: heights(exact(points[:, None, None])).data.ravel(), grid, target)


rule(terms.Optimum)(
    lambda context, term: context.remembered(Same(term), lambda: _optimum(context, term))
)


def _optimum(context: Context, term: terms.Optimum) -> Value:
    if term.over and term.over.kind == "unnamed":
        return among_points(context, term)
    context.world.piecewise = True
    if term.over and term.over.kind == "index":
        first, last = natural_range(context, term.variable, term.body)
        domain = Domain("integer", low=first, high=last)
    else:
        domain = region_of(context, term.variable, term.over)
    found = (
        _among_elements(context, term, domain)
        if domain.discrete
        else _by_climbing(context, term, domain)
    )
    (point, height), *others = sorted(
        found, key=lambda pair: -term.sense * as_real(pair[1], "what is maximised")
    )
    for other, level in others if term.where else ():
        is_as_high = abs(level.data - height.data) <= 1e3 * (level.error + height.error)
        if is_as_high and (abs(other.data - point.data) > 1e3 * (other.error + point.error)).any():
            raise say.SEVERAL_OPTIMA()
    return point if term.where else height


def _among_elements(
    context: Context, term: terms.Optimum, domain: Domain
) -> list[tuple[Value, Value]]:
    points = (context.world.number(exact(point, domain.form)) for point in elements(domain))
    return [
        (point, context.under(bindings_for(context, term.variable, point), term.body))
        for point in points
    ]


def _by_climbing(
    context: Context, term: terms.Optimum, domain: Domain
) -> list[tuple[Value, Value]]:
    """The stationary points that are reached from several starts, and beat their neighbours."""
    heights = _heights(context, term.variable, term.body, "what is maximised")
    found = []
    for number in range(_STARTS):
        start = sample(domain, "start", Style(context.world.style.seed, number, Spread(number % 2)))

        def climbed(shifts: Array, start: Value = start) -> Value:
            return heights(moved(domain, start, shifts)) * term.sense

        if peak := highest_point(climbed, domain.freedom):
            point = moved(domain, start, peak[0])
            point = Value(
                point.data,
                point.error + peak[1] * (1 + abs(point.data).max() + abs(start.data).max()),
                point.form,
            )
            found.append(
                (point, context.under(bindings_for(context, term.variable, point), term.body))
            )
        else:  # it may have been on its way to something higher, at the edge of the set
            raise say.NO_OPTIMUM()
    return found
