"""Expression trees. What each ``op`` means is told by its rule in ``numerics``."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from .errors import CheckError


class Node(NamedTuple):
    """An operation and its arguments: nodes, tuples of nodes, or plain data."""

    op: str
    args: tuple[Any, ...]


def node(op: str, *args: Any) -> Node:
    return Node(op, args)


def number(value: int | Fraction) -> Node:
    return node("number", Fraction(value))


def negative(term: Node) -> Node:
    return node("negative", term)


def difference(left: Node, right: Node) -> Node:
    return node("sum", left, negative(right))


INFINITY = node("infinity")
_RUNNING = "#"  # the index that dots run over; no note can write it


def walk(tree: Any) -> Iterator[Node]:
    """Every node of a tree, parents first and from left to right."""
    if isinstance(tree, Node):
        yield tree
        tree = tree.args
    if isinstance(tree, tuple):
        for part in tree:
            yield from walk(part)


def mentions(tree: Any, key: str) -> bool:
    return node("symbol", key) in walk(tree)


def fill_dots(items: list[Node | None]) -> tuple[Node, ...]:
    """Replace each run ``first, None, last`` by a node that stands for all of its terms."""
    while None in items:
        at = items.index(None)
        first, last = ([None, *items][at], [*items, None][at + 1])
        if first is None or last is None:
            raise CheckError("dots need a term on either side")
        ends: set[tuple[Node, Node]] = set()
        template = _generalise(first, last, ends)
        if len(ends) != 1:
            raise CheckError("the pattern that the dots continue is unclear; use \\sum or \\prod")
        low, high = ends.pop()
        start = at - 1
        # In x_1, x_2, ..., x_N the run starts at 1, so that it is right for N = 1 too.
        while start and low.op == "number" and items[start - 1] is not None:
            earlier: set[tuple[Node, Node]] = set()
            _generalise(items[start - 1], last, earlier)
            if earlier != {(number(low.args[0] - 1), high)}:
                raise CheckError("the terms before the dots do not count up by one")
            start, low = start - 1, number(low.args[0] - 1)
        items = [*items[:start], node("run", _RUNNING, low, high, template), *items[at + 2 :]]
    return tuple(item for item in items if item is not None)


def _generalise(first: Any, last: Any, ends: set[tuple[Node, Node]]) -> Any:
    if first == last:
        return first
    if isinstance(first, Node) and isinstance(last, Node):
        index = first.op in ("number", "symbol", "sum")
        if first.op == last.op and len(first.args) == len(last.args) and not index:
            return Node(first.op, _generalise(first.args, last.args, ends))
        if first.op == last.op == "sum" and any(part.op == "member" for part in walk(first)):
            return Node(first.op, _generalise(first.args, last.args, ends))
        ends.add((first, last))
        return node("symbol", _RUNNING)
    if isinstance(first, tuple) and isinstance(last, tuple) and len(first) == len(last):
        return tuple(_generalise(a, b, ends) for a, b in zip(first, last, strict=True))
    raise CheckError("the terms on either side of the dots do not match")
