"""The rule for expectations: find the random variables that are used, and integrate them out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import CheckError, InaccurateError
from ..nodes import Node, node
from ..scope import Law, display_name
from .cubature import gaussian_mean
from .densities import GAUSSIAN, definite
from .integrals import over_domain
from .symbols import declared_domain, in_joint, read, resolved
from .tables import keys_of, over_states, probability
from .values import COLUMN, EPS, MATRIX, Value, align
from .world import Context, Key, rule

Body = Callable[[Context], Value]


@dataclass(frozen=True)
class _Variable:
    key: Key
    law: Law

    def at(self, context: Context) -> Context:
        """The context in which the law is read: with its index bound, for a family."""
        if self.law.index is None:
            return context
        return context.bind({self.law.index: context.world.integer(self.key[1])}, index=True)

    def formula(self, context: Context) -> Node:
        return resolved(self.at(context), self.law.density)

    def parameters(self, context: Context) -> list[Value]:
        return [self.at(context)(parameter) for parameter in self.formula(context).args[2]]

    def density(self, context: Context) -> Value:
        formula = self.formula(context)
        if formula.op != "density" or formula.args[1] is not None:
            return self.at(context)(formula)
        value: Value = formula.args[0].pdf(read(context, self.key), *self.parameters(context))
        return value

    def is_gaussian(self, context: Context) -> bool:
        return self.is_standard(context) and self.formula(context).args[0] is GAUSSIAN

    def is_standard(self, context: Context) -> bool:
        """Whether the law is a named density of the variable itself."""
        formula = self.formula(context)
        if formula.op != "density" or self.law.group:
            return False
        point = formula.args[1]
        return point is None or point.op == "member" or point == node("symbol", self.key)


def _variable(context: Context, key: Key) -> _Variable | None:
    laws = context.world.scope.laws
    law = laws.get(key) or (laws.get(key[0]) if isinstance(key, tuple) else None)
    return _Variable(key, law) if law else None


def _reads(context: Context, body: Body) -> set[Key]:
    """What ``body`` depends on, found by evaluating it once."""
    outer, context.world.reads = context.world.reads, set()
    try:
        body(context)
        return context.world.reads
    finally:
        context.world.reads = outer


@rule("expectation")
def _expectation(
    context: Context, body: Node, over: tuple[str, ...], conditions: tuple[Node, ...]
) -> Value:
    """``over`` holds the names in a subscript; other variables of the body are then held fixed."""
    scope = context.world.scope
    used = sorted(_reads(context, lambda inner: inner(body)), key=str)
    random = [key for key in used if in_joint(context, key) or _variable(context, key)]
    given = keys_of(context, conditions)
    if not random and not scope.laws and not scope.joint:
        raise CheckError(
            "nothing here is random; declare a distribution, as in $x \\sim \\mathcal{N}(m, v)$"
        )
    if over:
        given += [key for key in random if (key[0] if isinstance(key, tuple) else key) not in over]
    free = [key for key in random if key not in given]
    tabled = [key for key in free if in_joint(context, key)]
    known = [key for key in given if in_joint(context, key)]
    hidden, evidence = _ancestors(context, [key for key in free if key not in tabled], given)

    def averaged(weighted: Body) -> Value:
        def with_evidence(inner: Context) -> Value:
            value = weighted(inner)
            for variable in evidence:
                value = value * variable.density(inner)
            return value

        def given_states(inner: Context) -> Value:
            value = _integrate(inner, hidden, with_evidence)
            return value * probability(inner, tabled, known) if tabled else value

        return over_states(context, tabled, given_states)

    result = averaged(lambda inner: inner(body))
    if evidence or any(key in given for variable in hidden for key in variable.law.group):
        return result / averaged(lambda inner: inner.world.integer(1))
    return result


def _ancestors(
    context: Context, free: list[Key], given: list[Key]
) -> tuple[list[_Variable], list[_Variable]]:
    """The variables to integrate, parents first, and the given ones whose densities weigh them."""
    hidden: dict[Key, _Variable] = {}

    def parents(variable: _Variable, path: tuple[Key, ...]) -> bool:
        found = False
        for key in sorted(_reads(context, variable.density), key=str):
            parent = _variable(context, key)
            if parent and key != variable.key and key not in given:
                found = True
                visit(parent, path)
        return found

    def visit(variable: _Variable, path: tuple[Key, ...]) -> None:
        if variable.key in path:
            raise CheckError(f"the distribution of {display_name(variable.key)} depends on itself")
        if variable.key not in hidden:
            parents(variable, (*path, variable.key))
            hidden[variable.key] = variable

    for variable in filter(None, (_variable(context, key) for key in free)):
        visit(variable, ())
    for key in [key for variable in hidden.values() for key in variable.law.group]:
        if key not in given and (partner := _variable(context, key)):
            visit(partner, ())
    observed = filter(None, (_variable(context, key) for key in given)) if hidden else ()
    evidence = [variable for variable in observed if parents(variable, ())]
    return list(hidden.values()), evidence


def _integrate(context: Context, variables: list[_Variable], body: Body) -> Value:
    if not variables:
        return body(context)
    count = 0
    while count < len(variables) and variables[count].is_gaussian(context):
        count += 1
    if count:
        return _over_gaussians(
            context, variables[:count], lambda inner: _integrate(inner, variables[count:], body)
        )
    first, *rest = variables
    formula = first.formula(context)
    if first.is_standard(context):
        domain = formula.args[0].support(*first.parameters(context))
    else:
        domain = declared_domain(context, first.key)
    if domain is None:
        raise CheckError(f"declare the set that {display_name(first.key)} lies in")

    def integrand(inner: Context, point: Value) -> Value:
        with inner.world.recording(hidden=(first.key,)):
            inner = inner.bind({first.key: point})
            return first.density(inner) * _integrate(inner, rest, body)

    return over_domain(context, integrand, domain)


def _over_gaussians(context: Context, variables: list[_Variable], body: Body) -> Value:
    """Write each variable as its mean plus a multiple of standard Gaussian noise."""
    keys = [variable.key for variable in variables]
    with context.world.recording(hidden=keys):
        likes = [read(context, key) for key in keys]
    context.for_quadrature(over_vector=any(like.form for like in likes))

    def integrand(inner: Context, noise: Value) -> Value:
        start = 0
        with inner.world.recording(hidden=keys):
            for variable, like in zip(variables, likes, strict=True):
                mean, cov = variable.parameters(inner)
                own = noise.part(slice(start, start + like.shape[0]), slice(1), COLUMN)
                spread = _root(definite(cov, like, "the covariance")) * own
                mean, spread = align(mean, spread.as_form(like.form), "pair a mean and a variable:")
                inner = inner.bind({variable.key: (mean + spread).as_form(like.form)})
                start += like.shape[0]
            return body(inner)

    return gaussian_mean(context, integrand, sum(like.shape[0] for like in likes))


def _root(cov: Value) -> Value:
    if not np.isfinite(cov.data).all():
        raise InaccurateError("a covariance is not finite")
    spectrum, basis = np.linalg.eigh(cov.data)
    root = basis * np.sqrt(spectrum.clip(0))[..., None, :]
    size = abs(root).max(axis=(-1, -2), keepdims=True)
    error = cov.error.max(axis=(-1, -2), keepdims=True) / (size + 1e-300) + 16 * EPS * size
    return Value(root, np.broadcast_to(error, root.shape), MATRIX)
