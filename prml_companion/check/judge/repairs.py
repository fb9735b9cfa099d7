"""Look for one small edit of a side that makes a false relation true."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..diagnostics import Problem, Source, Span
from ..meaning.chains import read_chain
from ..meaning.readings import Reading
from ..syntax import Statement, tree
from ..syntax.tree import Name, Node
from .trials import Trials

_MOST_EDITS = 250
_MOST_WORK = 40_000


class Repair(NamedTuple):
    """The relation is true if the source at ``span`` is ``text``."""

    span: Span
    text: str


_Edits = Iterator[tuple[Node, Repair]]


def find_repair(step: Statement, reading: Reading, source: Source, seed: int) -> Repair | None:
    """``step`` has one relation, and its right side is the one that is edited."""
    work = 0
    for _, (edited, repair) in zip(
        range(_MOST_EDITS), _edits(step.sides[1], source, True), strict=False
    ):
        trials = Trials(seed)
        try:
            claim = read_chain(replace(step, sides=(step.sides[0], edited)), reading).claim(0)
        except Problem:
            continue
        if trials.survives(claim) and trials.judge(claim).holds:
            return repair
        if (work := work + trials.work(claim)) > _MOST_WORK:
            break
    return None


def _edits(node: Node, source: Source, is_term: bool) -> _Edits:
    """The node with one edit, made in it or below it."""
    text = source.quote(node.span)
    if is_term:
        yield from _of_term(node, text)
    yield from _of_node(node, text, source)
    for field in node.parts:
        part = getattr(node, field)
        if field == "sub" and isinstance(node, Name | tree.Scripts):
            continue
        for at, child in enumerate(part if isinstance(part, tuple) else (part,)):
            is_term = isinstance(node, tree.Sum | tree.Listing | tree.Fraction)
            for edited, repair in _edits(child, source, is_term) if isinstance(child, Node) else ():
                new = (*part[:at], edited, *part[at + 1 :]) if isinstance(part, tuple) else edited
                yield replace(node, **{field: new}), repair  # type: ignore[arg-type]


def _of_term(node: Node, text: str) -> _Edits:
    """Its sign, and a factor of two."""
    if isinstance(node, tree.Sum | tree.Dots | tree.Comparison):
        return
    if isinstance(node, tree.Negative):
        yield node.operand, Repair(node.span, "+" + text.removeprefix("-"))
    else:
        yield tree.Negative(node), Repair(node.span, "-" + text)
    two = tree.Number("2")
    for factor, written in ((two, "2"), (tree.Fraction(tree.Number("1"), two), r"\frac{1}{2}")):
        scaled = tree.Product((tree.Factor(factor), tree.Factor(node, spaced=True)))
        yield scaled, Repair(node.span, f"{written} {text}")


def _of_node(node: Node, text: str, source: Source) -> _Edits:
    match node:
        case tree.Number(digits) if digits.isdigit():
            for other in {int(digits) - 1, int(digits) + 1, 1, 2} - {int(digits), -1}:
                yield tree.Number(str(other)), Repair(node.span, str(other))
        case tree.Fraction(upper, lower):
            flipped = rf"\frac{{{source.quote(lower.span)}}}{{{source.quote(upper.span)}}}"
            yield tree.Fraction(lower, upper), Repair(node.span, flipped)
        case tree.Product(factors):
            for at, (first, second) in enumerate(zip(factors, factors[1:], strict=False)):
                swapped = tree.Product((*factors[:at], second, first, *factors[at + 2 :]))
                yield (
                    swapped,
                    Repair(
                        first.span.to(second.span),
                        f"{source.quote(second.span)} {source.quote(first.span)}",
                    ),
                )
        case Name(is_word=False) | tree.Scripts():
            bare = text.partition("^")[0]
            for script in (None, *_SUPERSCRIPTS):
                if script != node.sup:
                    yield (
                        replace(node, sup=script),
                        Repair(node.span, bare + (f"^{{{script.text}}}" if script else "")),
                    )
        case tree.Factor(tree.Bracket() | tree.Bars(), ()):
            for script in _SUPERSCRIPTS:
                yield (
                    replace(node, suffixes=(tree.Scripts(sup=script),)),
                    Repair(node.span, f"{text}^{{{script.text}}}"),
                )


_SUPERSCRIPTS = (
    tree.Script(r"\top", tree.Listing(())),
    tree.Script("-1", tree.Listing((tree.Negative(tree.Number("1")),))),
    tree.Script("2", tree.Listing((tree.Number("2"),))),
)
