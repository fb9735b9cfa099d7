"""Assumptions that name a set of their own, from which a symbol can be drawn directly."""

from dataclasses import replace

from ..diagnostics import Span
from ..syntax import Statement, tree
from ..syntax.tree import Name
from . import terms
from .declarations import redraw
from .dependence import name_of
from .resolver import Resolver
from .scope import Family, PartOf, Scope
from .sets import ONE, ZERO
from .terms import RUNNING, Draw, Term

# Each of these sets of square matrices lies within those that are listed for it.
_WITHIN = {
    "definite": ("semidefinite", "symmetric"),
    "semidefinite": ("symmetric",),
    "diagonal": ("symmetric",),
}


def declare_structure(statement: Statement, scope: Scope) -> bool:
    r"""``A \succ 0``, ``A = A^T``, ``U^T U = I`` or ``\sum_k \mu_k = 1``."""
    resolve, (sign,), origin = Resolver(scope), statement.signs, statement.span
    left, right = statement.sides
    if sign in (r"\succ", r"\succeq") and right in (
        ZERO,
        replace(ZERO, bold=True),
        Name("O"),
        Name("O", bold=True),
    ):
        kind = "definite" if sign == r"\succ" else "semidefinite"
        return all(
            restrict(name_of(resolve(item)), kind, scope, origin) for item in tree.items_of(left)
        )
    if (
        sign != "="
        or not (first := resolve.attempt(left))
        or not (second := resolve.attempt(right))
    ):
        return False
    match first, second:
        case (terms.Symbol() as a, terms.Transpose(b)) | (
            terms.Transpose(a),
            terms.Symbol() as b,
        ) if a == b:
            return restrict(name_of(a), "symmetric", scope, origin)
        case (
            terms.Multiply((terms.Transpose(a), b) | (a, terms.Transpose(b))),
            terms.Identity(),
        ) if a == b:
            return restrict(name_of(a), "orthogonal", scope, origin)
        case (terms.Series(True, index, over, (), body), _) if second == terms.number(1):
            is_whole = over is None or (isinstance(over, tuple) and over[0] == terms.number(1))
            return is_whole and _sums_to_one(body, index, scope, origin)
    return False


def _sums_to_one(body: Term, index: Term, scope: Scope, origin: Span) -> bool:
    if not isinstance(body, terms.Member | terms.Entry) or body.indices != (index,):
        return False
    return make_proportions(
        name_of(body.array if isinstance(body, terms.Entry) else body), scope, origin
    )


def restrict(name: str | None, kind: str, scope: Scope, origin: Span) -> bool:
    """Draw a square matrix from a smaller set. Returns whether it now lies in that set."""
    draw = scope.draw_of(name or "")
    if not name or not draw or len(draw.shape) != 2 or draw.shape[0] != draw.shape[1]:
        return False
    if (draw.kind == "real" and not draw.bounds) or draw.kind in _WITHIN.get(kind, ()):
        redraw(name, Draw(kind, draw.shape), scope, origin)
    return scope.kind_of(name) == kind or kind in _WITHIN.get(draw.kind, ())


def make_proportions(name: str | None, scope: Scope, origin: Span) -> bool:
    """A vector, or a family of numbers, becomes a point of the simplex, or one of its corners."""
    draw, family = scope.draw_of(name or ""), scope.families.get(name or "")
    if not name or not draw or draw.kind not in ("real", "listed"):
        return False
    kind, bounds = ("simplex", ()) if draw.kind == "real" else ("counts", ((r"\le", ONE),))
    if not family and len(draw.shape) == 1:
        redraw(name, Draw(kind, draw.shape, bounds), scope, origin)
    elif family and family.extent and family.extent[0] == ONE and not draw.shape:
        whole = Name(name.replace(RUNNING, ":"))
        scope.symbols[whole.letter] = Draw(kind, family.extent[1:], bounds)
        scope.families[name] = Family(PartOf(whole, "entry"), (RUNNING,), family.extent)
        scope.cite(name, origin)
    else:
        return False
    return True
