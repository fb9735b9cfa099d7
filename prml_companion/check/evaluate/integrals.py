"""The rule for integrals, and for summing a variable out over whatever set it lies in."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.terms import Draw, Term
from ..numerics.batches import Batch
from ..numerics.cubature import over_space
from ..numerics.domains import Domain, elements
from ..numerics.functions import real_part
from ..numerics.quadrature import Integrand, over_interval
from ..numerics.values import COLUMN, SCALAR, Value, concatenate, exact, require_scalar
from .algebra import add_all
from .draws import declared_domain, domain_of
from .series import without_end
from .tables import keys_of, over_states
from .variables import bindings_for
from .world import Context, Same, rule


def over_domain(context: Context, body: Callable[[Context, Value], Value], domain: Domain) -> Value:
    """The integral over a continuous set, or the sum over a discrete one."""
    if (
        domain.kind == "integer"
        and domain.form == SCALAR
        and -math.inf < domain.low < domain.high == math.inf
    ):

        def block(start: int, stop: int) -> list[Value]:
            counts = range(int(domain.low) + start, int(domain.low) + stop)
            return [body(context, context.world.integer(count)) for count in counts]

        return without_end(context, block, partial(add_all, context), is_sum=True)
    if domain.discrete:
        points = (context.world.number(exact(point, domain.form)) for point in elements(domain))
        return add_all(context, [body(context, point) for point in points])
    context.for_quadrature(domain.form != SCALAR, bounded=domain.high - domain.low < math.inf)

    def integrand(batch: Batch, point: Value) -> Value:
        return body(context.within(batch), point.as_form(domain.form))

    size = domain.shape[0]
    if domain.kind == "simplex":
        return _over_simplex(context.batch, integrand, [], exact(1.0), size)
    if domain.kind in ("definite", "semidefinite") and size == 1:
        domain = domain._replace(low=0.0)
    elif domain.kind != "real" or domain.shape[1] > 1:
        raise say.MATRIX_INTEGRAL()
    if domain.low == -math.inf and domain.high == math.inf:
        return over_space(context.batch, integrand, size)
    context.batch.deeper(1, size)
    return _over_box(context.batch, integrand, [], domain)


def _over_box(batch: Batch, integrand: Integrand, fixed: list[Value], domain: Domain) -> Value:
    if len(fixed) == domain.shape[0]:
        return integrand(batch, concatenate(fixed, -2, COLUMN))
    low, high = np.full((1, 1), domain.low), np.full((1, 1), domain.high)
    return over_interval(
        batch, lambda inner, x: _over_box(inner, integrand, [*fixed, x], domain), low, high
    )


def _over_simplex(
    batch: Batch, integrand: Integrand, fixed: list[Value], rest: Value, size: int
) -> Value:
    """Break one piece after another off a stick of length ``rest``."""
    if len(fixed) == size - 1:
        return integrand(batch, concatenate([*fixed, rest], -2, COLUMN))

    def piece(inner: Batch, share: Value) -> Value:
        return rest * _over_simplex(
            inner, integrand, [*fixed, rest * share], rest * (-share + 1), size
        )

    return over_interval(batch, piece, np.zeros((1, 1)), np.ones((1, 1)))


# An integral inside another is not redone at each point unless it depends on that point.
rule(terms.Integral)(
    lambda context, term: context.remembered(Same(term), lambda: _integral(context, term))
)


def _integral(context: Context, term: terms.Integral) -> Value:
    variable, over = term.variable, term.over

    def body(inner: Context, point: Value) -> Value:
        return inner.under(bindings_for(inner, variable, point), term.body)

    if term.over_states:
        if isinstance(over, tuple) and over != terms.WHOLE_LINE:
            raise say.PART_OF_TABLE()
        return over_states(context, keys_of(context, [variable]), lambda inner: inner(term.body))
    if isinstance(variable, terms.Run):
        raise say.RANGE_INTEGRAL()
    if not isinstance(over, tuple):
        return over_domain(context, body, region_of(context, variable, over))
    context.for_floats()
    low, high = (
        real_part(require_scalar(context(end), "a limit of integration")).data for end in over
    )
    context.for_quadrature(bounded=bool(np.isfinite(high - low).all()))
    is_backwards = (low == np.inf).all() or (high == -np.inf).all()
    low, high = (high, low) if is_backwards else (low, high)
    if (low == -np.inf).all() and (high == np.inf).all():
        domain = region_of(context, variable, None)
        value = over_domain(context, body, Domain("real", domain.shape, domain.form))
    else:
        value = over_interval(
            context.batch, lambda batch, x: body(context.within(batch), x), low, high
        )
    return -value if is_backwards else value


def region_of(context: Context, variable: Term, over: Draw[Term] | None) -> Domain:
    """The set that is named; else that of the variable; else the whole space of its shape."""
    if over:
        return domain_of(context, over)
    if isinstance(variable, terms.Symbol | terms.Member) and variable.definition is None:
        return declared_domain(context, *keys_of(context, [variable])) or Domain("real")
    if isinstance(variable, terms.Power):
        return Domain("real", low=0.0)
    with context.world.aside():
        value = context(variable)
    return Domain("real", value.shape, value.form)
