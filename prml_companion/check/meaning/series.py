"""Resolve sums and products over an index, a set, or all values of a variable."""

from ..diagnostics import messages as say
from ..syntax import tree
from . import names, terms
from .dependence import target_of
from .resolver import Resolver, resolves
from .sets import FREE_INDEX, region
from .terms import Draw, Term

PERMUTATION = "permutation "  # marks a bound letter that is applied to indices
_Over = tuple[Term, Term] | Draw[Term] | None


@resolves(tree.Series)
def _series(resolve: Resolver, node: tree.Series) -> Term:
    if node.doubt:
        resolve.hesitate(node.doubt)
    heads: list[tuple[Term, _Over, bool]] = []
    for index in node.indices:
        name = index.variable
        if not isinstance(name, tree.Name):
            raise say.UNREAD_INDEX(name.span)
        over, key = _range(resolve, index), names.key(name)
        if over is None and (variable := _finite_variable(resolve, name)):
            heads.append((variable, None, True))
            resolve = resolve.binding([key] * resolve.model.is_whole(key), index=True)
            continue
        is_permutation = isinstance(over, Draw) and over.kind == "permutation"
        keys = [key, PERMUTATION + key] if is_permutation else [key]
        resolve = resolve.binding(keys, index=not (isinstance(over, Draw) and over.shape))
        heads.append((terms.Symbol(key), over, False))
    tests, body = resolve.tests(node.conditions), resolve(node.body)
    for variable, over, is_variable in reversed(heads):
        target = target_of(variable) or ""
        if is_variable and node.is_sum:
            resolve.model.counted.add(target)
            body = terms.Cases(((body, tests), (terms.number(0), ()))) if tests else body
            body = terms.Integral(variable, None, body, resolve.model.in_joint(target))
        else:
            over = resolve.model.draw_of(target) if is_variable else over
            body = terms.Series(node.is_sum, variable, over, tests, body)
        tests = ()
    return body


def _range(resolve: Resolver, index: tree.Index) -> _Over:
    if index.within:
        return region(resolve, index.within)
    if index.high:
        return resolve(index.low) if index.low else terms.number(1), resolve(index.high)
    return None


def _finite_variable(resolve: Resolver, name: tree.Name) -> Term | None:
    """A declared variable that takes few values, so that a sum with no limits runs over them."""
    if name.sub is None and not name.bold and not resolve.knows(names.key(name)):
        return None
    if resolve.scope.symbols.get(names.key(name)) is FREE_INDEX:
        return None
    variable = resolve.binder(name)[0]
    target = target_of(variable) or ""
    is_finite = resolve.scope.kind_of(target) in ("integer", "listed", "support", "counts")
    return variable if is_finite or resolve.scope.joints_with(target) else None
