"""Rules for integrals by an arbitrary measure, and for the densities that nothing declares.

Such a density is a mixture of a few products, with one factor for each variable. The product rule
holds for any such function. The sum rule does because each factor is scaled to add up to one over
the very points that its variable is summed over.
"""

import numpy as np

from ..meaning import terms
from ..meaning.terms import Term
from ..numerics.domains import Domain, generator
from ..numerics.values import COLUMN, Array, Value, entrywise_product, exact, rounded, total
from .algebra import add_all, listed
from .draws import arbitrary_values, declared_domain
from .tables import keys_of, weighted_sum
from .variables import waves
from .world import Context, Key, Same, rule

_POINTS = 3
_COMPONENTS = 3


def _measure(context: Context, variable: Term) -> tuple[Key, list[Value], Array]:
    """The variable's key, and points and weights that depend on its set alone, not on its name."""
    (key,) = keys_of(context, [variable])
    with context.world.aside():
        domain = declared_domain(context, key) or Domain("real")
    domain = domain._replace(kind="real") if domain.kind == "size" else domain
    points = arbitrary_values(context, "#measure", domain, _POINTS)
    weights = generator("measure", context.world.style).uniform(0.3, 1.5, _POINTS)
    return key, points, weights


def _weighted_sum(context: Context, term: terms.WeightedSum) -> Value:
    key, points, weights = _measure(context, term.variable)
    return weighted_sum(context, {key: points}, weights, lambda inner: inner(term.body))


rule(terms.WeightedSum)(
    lambda context, term: context.remembered(Same(term), lambda: _weighted_sum(context, term))
)


def _factor(context: Context, head: str, label: str, value: Value) -> Value:
    """A positive number for each component of the mixture."""
    count = 1 if context.world.model.independent else _COMPONENTS
    heights = waves(context, (head, label), Domain("real", (count, 1), COLUMN), [value])
    data = np.exp(heights.data)
    return rounded(data, data * heights.error, COLUMN)


def _scale(context: Context, head: str, label: str) -> Value | None:
    """One over the total of a factor, if its variable is summed over somewhere."""
    measure = context.world.model.measures.get(label)
    if measure is None:
        return None
    if ("scale", head, label) not in context.world.memo:
        with context.world.aside():
            if isinstance(measure, terms.Run):
                points = listed(context, [measure])
                weights = np.ones(len(points))
            else:
                _, points, weights = _measure(context, measure)
        parts = zip(points, weights, strict=True)
        whole = add_all(context, [_factor(context, head, label, p) * float(w) for p, w in parts])
        scale = rounded(1 / whole.data, whole.error / whole.data**2, COLUMN)
        context.world.memo["scale", head, label] = scale
    known: Value = context.world.memo["scale", head, label]
    return known


@rule(terms.Chance)
def _chance(context: Context, term: terms.Chance) -> Value:
    def times(product: Value, events: tuple[terms.Event, ...]) -> Value:
        for event in events:
            scale = _scale(context, term.head, event.label)
            for value in listed(context, [event.value]):
                factor = _factor(context, term.head, event.label, value)
                product = entrywise_product(product, factor, COLUMN)
                product = entrywise_product(product, scale, COLUMN) if scale else product
        return product

    count = 1 if context.world.model.independent else _COMPONENTS
    given = times(exact(np.ones((count, 1)), COLUMN), term.given)
    return total(times(given, term.own)) / total(given)
