"""Rules for integrals by an arbitrary measure, and for the densities that nothing declares.

Such a density is a mixture of a few products, with one factor for each variable. The product rule
holds for any such function. The sum rule does because each factor is scaled to add up to one over
the very points that its variable is summed over.
"""

from functools import partial

import numpy as np

from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.terms import Term
from ..numerics.domains import Domain, generator
from ..numerics.values import (
    COLUMN,
    EPS,
    Array,
    Value,
    along_new_axis,
    entrywise_product,
    exact,
    require_scalar,
    rounded,
    total,
)
from .algebra import add_all, listed
from .draws import arbitrary_values, declared_domain
from .tables import at_points, keys_of, weighted_sum
from .variables import waves
from .world import Context, Key, Same, rule

_POINTS = 3
_COMPONENTS = 3
_RANKED = 24  # points


def _measure(
    context: Context, variable: Term, count: int = _POINTS
) -> tuple[Key, list[Value], Array]:
    """The variable's key, and points and weights that depend on its set alone, not on its name."""
    key, *others = keys_of(context, [variable])
    if others:
        raise say.WHOLE_FAMILY()
    with context.world.aside():
        domain = declared_domain(context, key) or Domain("real")
    domain = domain._replace(kind="real") if domain.kind == "size" else domain
    points = arbitrary_values(context, "#measure", domain, count)
    weights = generator("measure", context.world.style).uniform(0.3, 1.5, count)
    return key, points, weights


def _weighted_sum(context: Context, term: terms.WeightedSum) -> Value:
    key, points, weights = _measure(context, term.variable)
    return weighted_sum(context, {key: points}, weights, lambda inner: inner(term.body))


rule(terms.WeightedSum)(
    lambda context, term: context.remembered(Same(term), lambda: _weighted_sum(context, term))
)


def among_points(context: Context, term: terms.Optimum) -> Value:
    """The optimum over a random set. Its place is a mean that weighs each point by its rank.

    Two objectives thus have the same place only if they put all the points in the same order.
    """
    key, points, _ = _measure(context, term.variable, _RANKED)
    inner = at_points(context, {key: points})
    with context.world.recording(hidden=[key]):
        heights = require_scalar(inner(term.body), "what is maximised") * term.sense
    heights = along_new_axis(heights, _RANKED, context.depth)
    if not np.isfinite(heights.data).all():
        raise say.NOT_FINITE()
    if not term.where:
        return Value(heights.data.max(axis=0) * term.sense, heights.error.max(axis=0))
    ranks = (heights.data[:, None] - heights.data > 1e3 * heights.error.max()).sum(axis=1)
    place = (inner.bindings[key].data * ranks**2).sum(axis=0) / _RANKED**3
    return rounded(place, 64 * EPS * abs(place), points[0].form)


def _factor(context: Context, density: terms.Chance, label: str, value: Value) -> Value:
    """A positive number for each component of the mixture."""
    arguments = [value, *listed(context, density.parameters)]
    heights = waves(context, (density.head, label), _components(context), arguments)
    data = np.exp(heights.data)
    return Value(data, data * heights.error, COLUMN)


def _components(context: Context) -> Domain:
    return Domain("real", (1 if context.world.model.independent else _COMPONENTS, 1), COLUMN)


def _scale(context: Context, density: terms.Chance, label: str) -> Value:
    """One over the total of a factor."""
    measure = context.world.model.measures[label]
    if isinstance(measure, terms.Stack):
        with context.world.aside():
            points = listed(context.root, measure.items)
        weights = np.ones(len(points))
    else:
        _, points, weights = _measure(context, measure)
    parts = zip(points, weights, strict=True)
    whole = add_all(context, [_factor(context, density, label, p) * float(w) for p, w in parts])
    return rounded(1 / whole.data, whole.error / whole.data**2, COLUMN)


@rule(terms.Chance)
def _chance(context: Context, term: terms.Chance) -> Value:
    def times(product: Value, events: tuple[terms.Event, ...]) -> Value:
        for event in events:
            for value in listed(context, [event.value]):
                factor = _factor(context, term, event.label, value)
                product = entrywise_product(product, factor, COLUMN)
                if event.label in context.world.model.measures:
                    scale = partial(_scale, context, term, event.label)
                    known = context.remembered((term.head, event.label, term.parameters), scale)
                    product = entrywise_product(product, known, COLUMN)
        return product

    given = times(exact(np.ones(_components(context).shape), COLUMN), term.given)
    return total(times(given, term.own)) / total(given)
