"""Resolve sums, brackets, fractions, roots, binomials, matrices and cases."""

from ..diagnostics import messages as say
from ..syntax import tree
from . import terms
from .optima import with_objectives_whole
from .resolver import Resolver, resolves
from .terms import Term

_PAIRS = {"(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle"}

resolves(tree.Infinity)(lambda resolve, node: terms.INFINITY)
resolves(tree.Negative)(lambda resolve, node: terms.Negative(resolve(node.operand)))
resolves(tree.Sum)(
    lambda resolve, node: terms.Add(resolve.listed(with_objectives_whole(node.terms)))
)
resolves(tree.Fraction)(lambda resolve, node: terms.ratio(resolve(node.upper), resolve(node.lower)))


@resolves(tree.Root)
def _root(resolve: Resolver, node: tree.Root) -> Term:
    degree = resolve(node.degree) if node.degree else terms.number(2)
    return terms.Power(resolve(node.radicand), terms.Reciprocal(degree))


@resolves(tree.Bracket)
def _bracket(resolve: Resolver, node: tree.Bracket) -> Term:
    opening, closing = node.ends
    if _PAIRS[opening] != closing:
        raise say.MISMATCHED(opening=opening, closing=closing)
    if node.content.divider:
        raise say.UNEXPECTED(text=node.content.divider)
    items = resolve.listed(node.content.items)
    if opening != r"\langle":
        return items[0] if node.content.only else terms.Matrix((items,))
    if len(items) > 2:
        raise say.ANGLE_BRACKETS()
    return (
        terms.Multiply((terms.Transpose(items[0]), items[1]))
        if items[1:]
        else terms.Expectation(items[0])
    )


@resolves(tree.Binomial)
def _binomial(resolve: Resolver, node: tree.Binomial) -> Term:
    parts = resolve.listed(node.lower.items)
    if isinstance(parts[0], terms.Multiply) and isinstance(parts[0].factors[0], terms.Run):
        parts = parts[0].factors + parts[1:]
    several = len(parts) > 1 or isinstance(parts[0], terms.Run)
    return terms.apply("multinomial" if several else "binomial", resolve(node.upper), *parts)


@resolves(tree.Matrix)
def _matrix(resolve: Resolver, node: tree.Matrix) -> Term:
    if any(row.only is None for row in node.rows):
        return terms.Matrix(tuple(resolve.listed(row.items) for row in node.rows))
    column = resolve.listed(row.items[0] for row in node.rows)
    keys = [part.key for item in column for part in item.walk() if isinstance(part, terms.Symbol)]
    are_counts = all(key in resolve.indices or resolve.model.is_whole(key) for key in keys)
    if len(column) == 2 and isinstance(column[0], terms.Symbol | terms.Add) and keys and are_counts:
        raise say.COLUMN_OF_COUNTS()
    return terms.Stack(column)


@resolves(tree.Cases)
def _cases(resolve: Resolver, node: tree.Cases) -> Term:
    return terms.Cases(
        tuple((resolve(case.value), resolve.tests(case.conditions)) for case in node.cases)
    )
