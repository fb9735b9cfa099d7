r"""The sets that can stand after ``\in``."""

import re
from dataclasses import replace

from ..diagnostics import Problem
from ..diagnostics import messages as say
from ..syntax import tree
from ..syntax.tree import Name, Node
from . import names
from .names import is_number, text_of
from .products import times_separated
from .resolver import Resolver
from .terms import Draw, Term

ZERO, ONE = tree.Number("0"), tree.Number("1")
REAL: Draw[Node] = Draw("real")
_SIGNS = {"+": ">", "++": ">", ">0": ">", r"\ge0": r"\ge", "-": "<", "<0": "<", r"\le0": r"\le"}
_WHOLE_SPACE = re.compile(r"\\math(cal|bb)|\\Omega|\\Theta|[XYZ]$")
_SYMMETRIC = {
    "": "symmetric",
    "+": "semidefinite",
    r"\ge0": "semidefinite",
    "++": "definite",
    ">0": "definite",
}


def read_set(node: Node) -> Draw[Node]:
    if isinstance(node, tree.Unreadable):
        raise node.problem
    head, *rest = tree.factors_of(node)
    if (
        (group := names.as_call(node))
        and group[0].letter in ("O", r"\mathcal{O}")
        and group[1].only
    ):
        return Draw("orthogonal", (group[1].only,) * 2)
    without_zero = tree.Factor(
        tree.Bracket((r"\{", r"\}"), tree.Listing((ZERO,))), (), r"\setminus"
    )
    scripts = head.suffixes[0] if head.suffixes else tree.Scripts()
    draw = None
    if isinstance(head.base, Name) and not head.suffixes:
        draw = _named_set(head.base)
    elif isinstance(head.base, tree.Bracket) and isinstance(scripts, tree.Scripts):
        draw = _written_set(head.base, _shape(scripts.sup))
    if draw is None or rest not in ([], [without_zero]):
        raise say.UNKNOWN_SET(node.span)
    return replace(draw, bounds=(*draw.bounds, (r"\ne", ZERO))) if rest else draw


def _shape(sup: tree.Script | None) -> tuple[Node, ...]:
    shape = tuple(times_separated(sup.content.only or sup.content)) if sup else ()
    if sup and len(shape) > 2:
        raise say.THREE_AXES(sup.span)
    return shape


def _written_set(bracket: tree.Bracket, shape: tuple[Node, ...]) -> Draw[Node] | None:
    (opening, closing), items = bracket.ends, bracket.content.items
    if bracket.content.divider:
        return None
    if opening in ("(", "[") and len(items) == 2:
        signs = (">" if opening == "(" else r"\ge", "<" if closing == ")" else r"\le")
        return Draw("real", shape, tuple(zip(signs, items, strict=True)))
    return whole_numbers(items, shape) if opening == r"\{" else None


def whole_numbers(items: tuple[Node, ...], shape: tuple[Node, ...] = ()) -> Draw[Node]:
    r"""``1, \dots, N``, or a list of members."""
    if tree.Dots() not in items:
        return Draw("listed", shape, members=items)
    low, second = items[:2] if items[1:] else (items[0], items[0])
    if (
        isinstance(low, tree.Number)
        and len(items) > 3
        and not is_number(second, f"{float(low.digits) + 1:.0f}")
    ):
        raise say.UNEVEN_RANGE(second.span)
    high = () if items[-1] == tree.Dots() else ((r"\le", items[-1]),)
    return Draw("integer", shape, ((r"\ge", low), *high))


def _named_set(name: Name) -> Draw[Node] | None:
    sub, sup = text_of(name.sub), name.sup
    if text_of(sup) in _SIGNS:
        sub, sup = text_of(sup), None
    shape = _shape(sup)
    bounds = ((_SIGNS[sub], ZERO),) if sub in _SIGNS else ()
    letter = rf"\mathbb{{{name.letter}}}" if len(name.letter) == 1 else name.letter
    order = name.sub.content.only if name.sub and not bounds else None
    if letter == r"\mathbb{R}" and (bounds or not sub):
        return Draw("real", shape, bounds)
    if letter == r"\mathbb{C}":
        return Draw("complex", shape)
    if letter in (r"\mathbb{N}", r"\mathbb{Z}"):
        if sub == "0":
            return Draw("integer", shape, ((r"\ge", ZERO),))
        if bounds == ((">", ZERO),) or (letter == r"\mathbb{N}" and not bounds):
            return Draw("integer", shape, ((">", ZERO),)) if shape else Draw("size")
        return Draw("integer", shape, bounds)
    if letter in (r"\mathbb{S}", r"\mathcal{S}"):
        if shape and sub in _SYMMETRIC:
            return Draw(_SYMMETRIC[sub], (shape[0], shape[0]))
        return Draw("permutation", (order,)) if order and not shape else None
    if letter == r"\mathbb{O}" and shape:
        return Draw("orthogonal", (shape[0], shape[0]))
    if letter == r"\Delta" and shape and isinstance(shape[0], Name):
        raise say.SIMPLEX(name.span)
    if letter == r"\Delta" and (length := _one_more(shape[0]) if shape else order):
        return Draw("simplex", (length,))
    return None


def _one_more(size: Node) -> Node:
    if isinstance(size, tree.Sum) and size.terms[1:] == (tree.Negative(ONE),):
        return size.terms[0]
    return tree.Sum((size, ONE))


#: An index that is neither declared nor summed over.
FREE_INDEX: Draw[Node] = whole_numbers((ONE, tree.Dots(), tree.Number("3")))


def region(resolve: Resolver, node: Node) -> Draw[Term]:
    r"""The set of a sum or an integral. Among unknowns it may be just a name, as in ``x \in S``."""
    try:
        return resolve.draw(read_set(node))
    except Problem:
        if not resolve.scope.habits:
            raise
    is_whole = isinstance(node, Name) and _WHOLE_SPACE.match(node.letter)
    return Draw("unnamed", source=None if is_whole else resolve(node))
