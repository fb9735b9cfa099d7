"""Resolve sums, brackets, fractions, roots, binomials, matrices and cases."""

from dataclasses import replace
from functools import partial
from itertools import takewhile

from ..diagnostics import messages as say
from ..syntax import tree
from . import terms
from .dots import fill_rows
from .optima import with_objectives_whole
from .resolver import Resolver, resolves
from .terms import Term

_COUNTS = frozenset("ijkmnrNK")
_PAIRS = {"(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle"}

resolves(tree.Infinity)(lambda resolve, node: terms.INFINITY)
resolves(tree.Negative)(lambda resolve, node: terms.Negative(resolve(node.operand)))
resolves(tree.Fraction)(lambda resolve, node: terms.ratio(resolve(node.upper), resolve(node.lower)))


@resolves(tree.Sum)
def _sum(resolve: Resolver, node: tree.Sum) -> Term:
    parts, last = with_objectives_whole(node.terms), node.terms[-1]
    if not resolve.scope.habits:
        return terms.Add(resolve.listed(parts))
    parts = _with_sums_whole(parts, resolve)
    if isinstance(last, tree.Name) and last.letter in "Cc" and resolve.follows("added constant"):
        return terms.Add((*resolve.listed(parts[:-1]), terms.Unspecified()))
    return terms.Add(resolve.listed(parts))


def _with_sums_whole(parts: tuple[tree.Node, ...], resolve: Resolver) -> tuple[tree.Node, ...]:
    """The terms after a sum that have its index, and no sum over that, belong under its sign."""
    for at, part in enumerate(parts[:-1]):
        *before, last = tree.factors_of(part.operand if isinstance(part, tree.Negative) else part)
        if not isinstance(series := last.base, tree.Series) or not series.is_sum:
            continue
        letters = {name for index in series.indices for name in index.variable.letters}
        count = len(list(takewhile(partial(_has_free, letters - resolve.bound), parts[at + 1 :])))
        if count:
            body = tree.Sum((series.body, *parts[at + 1 : at + 1 + count]))
            whole = tree.product_of((*before, replace(last, base=replace(series, body=body))))
            whole = tree.Negative(whole) if isinstance(part, tree.Negative) else whole
            return (*parts[:at], whole, *_with_sums_whole(parts[at + 1 + count :], resolve))
    return parts


def _has_free(letters: set[str], node: tree.Node) -> bool:
    bound = (part.variable.letters for part in node.walk() if isinstance(part, tree.Index))
    return not node.letters.difference(*bound).isdisjoint(letters)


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
        if node.content.only:
            return items[0]
        return terms.Stack(items) if resolve.follows("column") else terms.Matrix((items,))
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


def _is_left_out(row: tree.Listing) -> bool:
    """Whether it has only dots and empty cells."""
    cells = row.items
    return tree.Dots() in cells and all(isinstance(c, tree.Dots | tree.Unreadable) for c in cells)


@resolves(tree.Matrix)
def _matrix(resolve: Resolver, node: tree.Matrix) -> Term:
    if any(_is_left_out(row) and row.only is None for row in node.rows):
        rows: list[Term | None] = [
            None if _is_left_out(row) else terms.Matrix((resolve.listed(row.items),))
            for row in node.rows
        ]
        return terms.Stack(fill_rows(rows))
    if any(row.only is None for row in node.rows):
        return terms.Matrix(tuple(resolve.listed(row.items) for row in node.rows))
    column = resolve.listed(row.items[0] for row in node.rows)
    if (
        resolve.scope.habits
        and len(column) == 2
        and node.letters - resolve.indices <= _COUNTS
        and node.rows[0].letters
    ):
        is_plain = not any(isinstance(part, tree.Script) for part in node.walk())
        if is_plain and not resolve.follows("column"):
            return terms.apply("binomial", *column)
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
