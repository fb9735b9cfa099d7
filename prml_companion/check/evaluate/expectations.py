"""The rule for expectations: find the random variables that are used, and integrate them out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.claims import Law
from ..numerics.batches import Batch
from ..numerics.cubature import gaussian_mean
from ..numerics.densities import BY_NAME, definite
from ..numerics.domains import generator
from ..numerics.values import COLUMN, EPS, MATRIX, Value, align
from .draws import arbitrary_values, declared_domain
from .integrals import over_domain
from .symbols import read
from .tables import density, keys_of, over_states, weighted_sum
from .world import Context, Key, Same, name_of, rule, written

Body = Callable[[Context], Value]
_OUTCOMES = 4  # of the chance on which variables with an arbitrary distribution all depend


@dataclass(frozen=True)
class _Variable:
    key: Key
    law: Law

    def at(self, context: Context) -> Context:
        """The context in which the law is read: with its index bound, for a family."""
        if self.law.index is None or isinstance(self.key, str):
            return context
        return context.bind({self.law.index: context.world.integer(self.key[1:][0])})

    @property
    def standard(self) -> terms.Density | None:
        """The law, if it is a named density of the variable itself."""
        law = self.law.density
        if not isinstance(law, terms.Density) or self.law.group:
            return None
        is_own = isinstance(law.point, terms.Member | None) or law.point == terms.Symbol(
            name_of(self.key)
        )
        return law if is_own else None

    def parameters(self, context: Context) -> list[Value]:
        assert isinstance(self.law.density, terms.Density)
        return list(map(self.at(context), self.law.density.parameters))

    def density(self, context: Context) -> Value:
        law = self.law.density
        if law is None:
            return context.world.integer(1)
        if isinstance(law, terms.Density) and law.point is None:
            return BY_NAME[law.name].pdf(read(context, self.key), *self.parameters(context))
        return self.at(context)(law)


def _variable(context: Context, key: Key) -> _Variable | None:
    laws = context.world.model.laws
    law = laws.get(key if isinstance(key, str) else (key[0], key[1:][0])) or laws.get(name_of(key))
    return _Variable(key, law) if law else None


def _reads(context: Context, body: Body) -> list[Key]:
    """What ``body`` depends on, found by evaluating it once."""
    with context.world.aside() as reads:
        body(context)
    return sorted(reads, key=str)


rule(terms.Expectation)(
    lambda context, term: context.remembered(Same(term), lambda: _expectation(context, term))
)


def _expectation(context: Context, term: terms.Expectation) -> Value:
    """Variables of the body that a subscript leaves out are held fixed."""
    model = context.world.model
    used = _reads(context, lambda inner: inner(term.body))
    random = [key for key in used if model.in_joint(name_of(key)) or _variable(context, key)]
    given = keys_of(context, term.given) + [
        key for key in random if term.over and name_of(key) not in term.over
    ]
    free = [key for key in random if key not in given]
    tabled = [key for key in free if model.in_joint(name_of(key))]
    hidden, evidence = _ancestors(context, [key for key in free if key not in tabled], given)
    if hidden and any(
        own and own.law.density is None for own in (_variable(context, key) for key in given)
    ):
        raise say.GIVEN_ARBITRARY()
    jumps = isinstance(term.body, terms.Multiply) and isinstance(term.body.factors[0], terms.Test)

    def averaged(weighted: Body) -> Value:
        def with_evidence(inner: Context) -> Value:
            value = weighted(inner)
            for variable in evidence:
                value = value * variable.density(inner)
            return value

        def given_states(inner: Context) -> Value:
            value = _integrate(inner, hidden, with_evidence, jumps)
            return value * _table_density(inner, tabled, given) if tabled else value

        return over_states(context, tabled, given_states)

    result = averaged(lambda inner: inner(term.body))
    if evidence or any(key in given for variable in hidden for key in variable.law.group):
        return result / averaged(lambda inner: inner.world.integer(1))
    return result


def _table_density(context: Context, own: list[Key], given: list[Key]) -> Value:
    """Of several arbitrary densities of the same variables, p is the one that is meant."""
    joints = context.world.model.joints
    heads = [head for head, joint in joints.items() if joint.names.issuperset(map(name_of, own))]
    if len(heads) != 1 and "p" not in heads:
        raise say.WHICH_DENSITY()
    head = "p" if "p" in heads else heads[0]
    return density(context, head, own, [key for key in given if name_of(key) in joints[head].names])


def _ancestors(
    context: Context, free: list[Key], given: list[Key]
) -> tuple[list[_Variable], list[_Variable]]:
    """The variables to integrate, parents first, and the given ones whose densities weigh them."""
    hidden: dict[Key, _Variable] = {}

    def parents(variable: _Variable, path: tuple[Key, ...]) -> bool:
        found = False
        for key in _reads(context, variable.density):
            parent = _variable(context, key)
            if parent and key != variable.key and key not in given:
                found = True
                visit(parent, path)
        return found

    def visit(variable: _Variable, path: tuple[Key, ...]) -> None:
        if variable.key in path:
            raise say.CIRCULAR_LAW(name=written(variable.key))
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
    return sorted(hidden.values(), key=lambda variable: variable.law.density is not None), evidence


def _integrate(context: Context, variables: list[_Variable], body: Body, jumps: bool) -> Value:
    if not variables:
        return body(context)
    first = variables[0]

    def is_like_first(variable: _Variable) -> bool:
        if first.law.density is None:
            return variable.law.density is None and not context.world.model.independent
        return all(own.standard and own.standard.name == "gaussian" for own in (first, variable))

    count = next((k for k, own in enumerate(variables) if not is_like_first(own)), len(variables))

    def rest(inner: Context) -> Value:
        return _integrate(inner, variables[max(count, 1) :], body, jumps)

    if first.law.density is None:
        return _over_outcomes(context, [own.key for own in variables[: max(count, 1)]], rest)
    if count:
        return _over_gaussians(context, variables[:count], rest, jumps)
    law = first.standard
    domain = (
        BY_NAME[law.name].support(*first.parameters(context))
        if law
        else declared_domain(context, first.key)
    )
    if domain is None:
        raise say.NO_SET()

    def integrand(inner: Context, point: Value) -> Value:
        with inner.world.recording(hidden=(first.key,)):
            inner = inner.bind({first.key: point})
            return first.density(inner) * rest(inner)

    return over_domain(context, integrand, domain)


def _over_outcomes(context: Context, keys: list[Key], body: Body) -> Value:
    domains = {key: declared_domain(context, key) for key in keys}
    points = {
        key: arbitrary_values(context, key, own, _OUTCOMES) for key, own in domains.items() if own
    }
    label = keys[0] if context.world.model.independent else None
    weights = generator("outcomes", label, context.world.style).uniform(0.2, 1, _OUTCOMES)
    return weighted_sum(context, points, weights / weights.sum(), body)


def _over_gaussians(context: Context, variables: list[_Variable], body: Body, jumps: bool) -> Value:
    """Write each variable as its mean plus a multiple of standard Gaussian noise."""
    keys = [variable.key for variable in variables]
    with context.world.recording(hidden=keys):
        likes = [read(context, key) for key in keys]
    context.for_quadrature(over_vector=any(like.form for like in likes))

    def integrand(batch: Batch, noise: Value) -> Value:
        inner, start = context.within(batch), 0
        with inner.world.recording(hidden=keys):
            for variable, like in zip(variables, likes, strict=True):
                mean, cov = variable.parameters(inner)
                own = noise.part(slice(start, start + like.shape[0]), slice(1), COLUMN)
                spread = _root(definite(cov, like, "the covariance")) * own
                mean, spread = align(mean, spread.as_form(like.form), "pair a mean and a variable:")
                inner = inner.bind({variable.key: (mean + spread).as_form(like.form)})
                start += like.shape[0]
            return body(inner)

    return gaussian_mean(context.batch, integrand, sum(like.shape[0] for like in likes), jumps)


def _root(cov: Value) -> Value:
    if not np.isfinite(cov.data).all():
        raise say.NOT_FINITE()
    spectrum, basis = np.linalg.eigh(cov.data)
    root = basis * np.sqrt(spectrum.clip(0))[..., None, :]
    size = abs(root).max(axis=(-1, -2), keepdims=True)
    error = cov.error.max(axis=(-1, -2), keepdims=True) / (size + 1e-300) + 16 * EPS * size
    return Value(root, np.broadcast_to(error, root.shape), MATRIX)
