"""Rules for integrals, and for summing a variable out over whatever set it lies in."""

import math

import numpy as np

from ..errors import CheckError
from ..nodes import Node
from ..scope import Draw, display_name
from .algebra import add_all
from .cubature import over_space
from .domains import Domain, elements
from .functions import real_part
from .quadrature import Integrand, over_interval
from .symbols import declared_domain, domain_of, in_joint, member_key
from .tables import keys_of, over_states
from .values import COLUMN, SCALAR, Value, concatenate, exact, require_scalar
from .variables import bindings_for
from .world import Context, rule


def over_domain(context: Context, integrand: Integrand, domain: Domain) -> Value:
    """The integral over a continuous set, or the sum over a finite one."""
    if domain.discrete:
        points = (context.world.number(exact(point, domain.form)) for point in elements(domain))
        return add_all(context, [integrand(context, point) for point in points])
    context.for_quadrature(over_vector=domain.form != SCALAR)
    size = domain.shape[0]
    if domain.kind == "simplex":
        return _over_simplex(context, integrand, [], exact(1.0), size)
    if domain.kind == "definite" and size == 1:
        domain = domain._replace(low=0.0)
    elif domain.kind != "real" or domain.shape[1] > 1:
        raise CheckError("only scalars and real vectors can be integrated over")

    def in_form(inner: Context, point: Value) -> Value:
        return integrand(inner, point.as_form(domain.form))

    if domain.low == -math.inf and domain.high == math.inf:
        return over_space(context, in_form, size)
    context.batch(1, size)
    return _over_box(context, in_form, [], domain)


def _over_box(context: Context, integrand: Integrand, fixed: list[Value], domain: Domain) -> Value:
    if len(fixed) == domain.shape[0]:
        return integrand(context, concatenate(fixed, -2, COLUMN))
    return over_interval(
        context,
        lambda inner, x: _over_box(inner, integrand, [*fixed, x], domain),
        np.full((1, 1), domain.low),
        np.full((1, 1), domain.high),
    )


def _over_simplex(
    context: Context, integrand: Integrand, fixed: list[Value], rest: Value, size: int
) -> Value:
    """Break one piece after another off a stick of length ``rest``."""
    if len(fixed) == size - 1:
        return integrand(context, concatenate([*fixed, rest], -2, COLUMN))

    def piece(inner: Context, share: Value) -> Value:
        return rest * _over_simplex(
            inner, integrand, [*fixed, rest * share], rest * (-share + 1), size
        )

    return over_interval(context, piece, np.zeros((1, 1)), np.ones((1, 1)))


@rule("integral")
def _integral(
    context: Context, variable: Node, region: tuple[Node, Node] | Draw | None, body: Node
) -> Value:
    def integrand(inner: Context, point: Value) -> Value:
        index = not point.batched and not point.form
        return inner.under(bindings_for(inner, variable, point), body, index=index)

    if variable.op in ("span", "run", "symbol", "member"):
        keys = keys_of(context, (variable,))
        if all(in_joint(context, key) for key in keys):
            with context.world.recording() as reads:
                result = over_states(context, keys, lambda inner: inner(body))
            if keys and "table" not in reads:
                name = display_name(keys[0])
                raise CheckError(f"{name} has an arbitrary density, which this integrand lacks")
            return result
        if variable.op in ("span", "run"):
            raise CheckError("a range of variables can be integrated only in an arbitrary density")
    if isinstance(region, Draw):
        return over_domain(context, integrand, domain_of(context, region))
    if region is None:
        return over_domain(context, integrand, own_domain(context, variable))
    context.for_quadrature()
    low, high = (
        real_part(require_scalar(context(end), "a limit of integration")) for end in region
    )
    whole_line = (low.data == -np.inf).all() and (high.data == np.inf).all()
    if whole_line:
        domain = own_domain(context, variable)
        return over_domain(context, integrand, Domain("real", domain.shape, domain.form))
    if (low.data == np.inf).all() or (high.data == -np.inf).all():
        return -_integral(context, variable, region[::-1], body)
    return over_interval(context, integrand, low.data, high.data)


def own_domain(context: Context, variable: Node) -> Domain:
    """The set that a variable was declared in; failing that, the whole space of its shape."""
    if variable.op in ("symbol", "member"):
        key = variable.args[0] if variable.op == "symbol" else member_key(context, *variable.args)
        if isinstance(key, str) and key not in context.world.scope.symbols:
            return Domain("real")
        if domain := declared_domain(context, key):
            return domain
    if variable.op == "power":
        return Domain("real", low=0.0)
    with context.world.recording(hidden=context.world.scope.symbols):
        value = context(variable)
    return Domain("real", value.shape, value.form)
