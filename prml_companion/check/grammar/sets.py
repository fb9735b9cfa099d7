"""The sets that can stand after ``\\in``."""

from collections.abc import Callable

from ..errors import CheckError
from ..nodes import Node, node, number
from ..scope import Draw
from ..tokens import DOTS, Tokens, closing, spelled, split
from .names import group, read_scripts

Reader = Callable[[Tokens], Node]

_POSITIVE = ("+", "++", ">0", r"\ge0")
_SQUARE = {r"\mathbb{S}": "symmetric", r"\mathcal{S}": "symmetric", r"\mathbb{O}": "orthogonal"}


def read_set(tokens: Tokens, value: Reader, size: Reader) -> Draw:
    """``value`` parses a bound; ``size`` parses a size, and may declare its letters."""
    if not tokens:
        raise CheckError("a set is missing")
    head = tokens[0]
    content, at = group(tokens, 0) if head.text in ("(", "[", r"\{") else ((), 1)
    scripts, end = read_scripts(tokens, at, head)
    sup, sub = scripts.sup or (), spelled(scripts.sub or ())
    if head.text in ("O", r"\mathcal{O}") and spelled(tokens[end : end + 1]) == "(":
        order = size(tokens[end + 1 : closing(tokens, end)])
        return Draw(node("orthogonal", (order, order)))
    if end < len(tokens) and spelled(tokens[end:]) != r"\setminus\{0\}":
        raise CheckError(f"cannot read the set {spelled(tokens)}")
    if spelled(sup) in _POSITIVE:
        sup, sub = (), "+"
    shape = tuple(map(size, split(sup, (r"\times",)))) if sup else ()
    if len(shape) > 2:
        raise CheckError("an array may have at most two axes")
    positive = ((">", number(0)),) if sub in _POSITIVE else ()
    parts = split(content, (",",))
    if head.text in ("(", "[") and len(parts) == 2:
        return Draw(node("real", shape), ((">", value(parts[0])), ("<", value(parts[1]))))
    if head.text == r"\{" and DOTS in map(spelled, parts):
        low = value(parts[0])
        if len(parts) > 3 and low.op == "number" and value(parts[1]) != number(low.args[0] + 1):
            raise CheckError("a range must count up by one")
        high = () if spelled(parts[-1]) == DOTS else ((r"\le", size(parts[-1])),)
        return Draw(node("integer", shape), ((r"\ge", low), *high))
    if head.text == r"\{":
        return Draw(node("listed", shape, tuple(map(value, parts))))
    letter = f"\\mathbb{{{head.text}}}" if len(head.text) == 1 else head.text
    if letter == r"\mathbb{R}" and (positive or not sub):
        return Draw(node("real", shape), positive)
    if letter == r"\mathbb{C}":
        return Draw(node("complex", shape))
    if letter in (r"\mathbb{N}", r"\mathbb{Z}"):
        if sub in ("0", r"\ge0"):
            return Draw(node("integer", shape), ((r"\ge", number(0)),))
        if letter == r"\mathbb{Z}" and not positive:
            return Draw(node("integer", shape))
        return (
            Draw(node("integer", shape), ((">", number(0)),)) if shape else Draw(node("size", ()))
        )
    if letter in (r"\mathbb{S}", r"\mathcal{S}") and scripts.sub and not shape and not positive:
        return Draw(node("permutation", (size(scripts.sub),)))
    if letter in _SQUARE and shape:
        return Draw(node("definite" if positive else _SQUARE[letter], (shape[0], shape[0])))
    if letter == r"\Delta" and shape and shape[0].op == "symbol":
        raise CheckError("this has two readings; the simplex with K entries is \\Delta^{K-1}")
    if letter == r"\Delta" and (shape or scripts.sub):
        length = node("sum", shape[0], number(1)) if shape else size(scripts.sub or ())
        return Draw(node("simplex", (length,)))
    raise CheckError(f"cannot read the set {spelled(tokens)}")
