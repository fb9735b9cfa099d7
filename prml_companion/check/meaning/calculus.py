"""Resolve integrals, limits, derivatives and evaluation bars."""

from dataclasses import replace
from itertools import islice

from ..diagnostics import messages as say
from ..syntax import tree
from . import names, terms
from .dependence import reach, target_of
from .names import UnknownName
from .resolver import Resolver, resolves
from .sets import region
from .terms import Draw, Term


def integral(
    resolve: Resolver, variable: Term, over: tuple[Term, Term] | Draw[Term] | None, body: Term
) -> Term:
    """An arbitrary density has values on a few states only, so its integral is a sum."""
    over_states = resolve.model.in_joint(target_of(variable) or "") and any(
        isinstance(part, terms.Table) for part in reach(body)
    )
    return terms.Integral(variable, over, body, over_states)


def _binders(resolve: Resolver, nodes: tuple[tree.Node, ...]) -> tuple[list[Term], Resolver]:
    binders = [resolve.binder(node) for node in nodes]
    return [variable for variable, _ in binders], resolve.binding(
        k for _, keys in binders for k in keys
    )


def _last_side(script: tree.Script) -> tree.Node:
    """The ``a`` of ``x = a``, or of ``a`` alone."""
    node = script.content.only or script.content
    return node.sides[-1] if isinstance(node, tree.Comparison) else node


def _by_its_own_variable(node: tree.Integral) -> tree.Integral:
    """``f d(g)`` is ``f g' dt``, for the one letter t that f and g share and the limits lack."""
    change = node.variables[-1]
    ends = frozenset[str]().union(*(end.letters for end in (node.sub, node.sup) if end))
    letters = change.letters & node.body.letters - ends
    shared = {
        replace(n, sup=None)
        for n in change.walk()
        if isinstance(n, tree.Name) and n.letter in letters and not n.is_word
    }
    if len(shared) != 1 or node.variables[1:]:
        raise say.NO_DIFFERENTIAL(change.span)
    slope = tree.Derivative((*shared,), change)
    body = tree.Product((tree.Factor(node.body), tree.Factor(slope, spaced=True)))
    return replace(node, variables=(*shared,), body=body)


@resolves(tree.Integral)
def _integral(resolve: Resolver, node: tree.Integral) -> Term:
    if isinstance(node.variables[-1], tree.Bracket):
        node = _by_its_own_variable(node)
    variables, inner = _binders(resolve, node.variables)
    over: tuple[Term, Term] | Draw[Term] | None = None
    if node.sub and node.sup:
        over = resolve(_last_side(node.sub)), resolve(_last_side(node.sup))
    elif node.sub and node.sub.text != r"\Delta" and node.sub.content.only not in node.variables:
        over = region(resolve, _last_side(node.sub))
        over = replace(over, shape=()) if variables[1:] else over
    body = inner(node.body)
    for variable in variables:
        body = integral(resolve, variable, over, body)
    return body


@resolves(tree.Limit)
def _limit(resolve: Resolver, node: tree.Limit) -> Term:
    (variable,), inner = _binders(resolve, (node.approach.variable,))
    target, side = resolve(node.approach.target), node.approach.side
    draw = resolve.model.draws.get(variable.key) if isinstance(variable, terms.Symbol) else None
    for sign, bound in draw.bounds if draw else ():  # it approaches from within its range
        side = side or (bound == target) * {">": 1, r"\ge": 1, "<": -1, r"\le": -1}.get(sign, 0)
    return terms.Limit(
        variable, target, side or int(isinstance(variable, terms.Power)), inner(node.body)
    )


@resolves(tree.Derivative)
def _derivative(resolve: Resolver, node: tree.Derivative) -> Term:
    body = resolve(node.body) if all(map(resolve.attempt, node.variables)) else None
    variables, inner = _binders(resolve, node.variables)
    body = body or inner(node.body)
    for variable in variables:
        body = terms.Derivative(body, variable, resolve.follows("other layout"))
    return body


@resolves(tree.Gradient)
def _gradient(resolve: Resolver, node: tree.Gradient) -> Term:
    if resolve.scope.habits and not node.variable and (primed := _as_primed(node)):
        return resolve(primed)
    variable, body = (
        resolve(node.variable or _implied_variable(resolve, node.body)),
        resolve(node.body),
    )
    for _ in range(node.order):
        body = terms.Derivative(body, variable, resolve.follows("other layout"))
    return body


def _as_primed(node: tree.Gradient) -> tree.Node | None:
    r"""In ``\nabla f(a)^T b`` the gradient is that of f alone, taken at a."""
    head, *rest = tree.factors_of(node.body)
    point = names.in_round_brackets(rest[0].base) if rest else None
    if not (isinstance(head.base, tree.Name) and point and isinstance(point.only, tree.Name)):
        return None
    slope = tree.Factor(replace(head.base, primes=node.order), span=head.span)
    return None if head.base.is_word else tree.Product((slope, *rest), span=node.span)


def _implied_variable(resolve: Resolver, body: tree.Node) -> tree.Node:
    """For a bare nabla: the variable of the next nabla, or of the next function."""
    if resolve.scope.habits and resolve.scope.habits.gradient:
        return resolve.scope.habits.gradient
    for node in body.walk():
        if isinstance(node, tree.Gradient) and node.variable:
            return node.variable
        factors = tree.factors_of(node)
        for factor, following in zip(factors, (*factors[1:], None), strict=True):
            if not isinstance(factor.base, tree.Name):
                continue
            head = replace(factor.base, sup=None, primes=0)
            spellings = (
                resolve.scope.functions.get(names.key(n))
                for n in (head, *names.in_other_fonts(head))
            )
            functions = next(filter(None, spellings), ())
            if functions and len(functions[-1].parameters) == 1:
                arguments = names.in_round_brackets(following.base if following else None)
                argument = arguments.only if arguments else functions[-1].parameters[0]
                if isinstance(argument, tree.Name):
                    return argument
    raise say.BARE_NABLA()


@resolves(tree.Evaluated)
def _evaluated(resolve: Resolver, node: tree.Evaluated) -> Term:
    """``body|_{x=a}``, or the difference between two limits."""
    sub, sup = node.scripts.sub, node.scripts.sup
    settings = [
        item.sides
        for item in (sub.content.items if sub else ())
        if isinstance(item, tree.Comparison) and item.relations == ("=",)
    ]
    habits = resolve.scope.habits
    if sub and not settings and habits:
        near = (
            v
            for v in (tree.Name("x"), *habits.integrated)[::-1]
            if v.letters <= node.body.letters - resolve.bound
        )
        settings = [(variable, _last_side(sub)) for variable in islice(near, 1)]
    elif sub and sup and not settings:
        try:
            resolve(node.body)
        except UnknownName as problem:  # the one new letter is the variable
            settings = [(problem.name, _last_side(sub))]
    if not sub or len(settings) != len(sub.content.items):
        raise say.NOTHING_SET()
    variables, inner = _binders(resolve, tuple(variable for variable, _ in settings))
    body, values = inner(node.body), [resolve(value) for _, value in settings]
    if sup is None:
        return terms.Substitution(body, tuple(zip(variables, values, strict=True)))
    high = terms.Limit(variables[0], resolve(_last_side(sup)), -1, body)
    return terms.difference(high, terms.Limit(variables[0], values[0], 1, body))
