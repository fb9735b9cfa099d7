"""The small edits of a formula that undo the usual slips, from the likeliest on."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from ..diagnostics import Source, Span
from ..meaning.names import TRANSPOSES, slots, sup_is_label, text_of
from ..syntax import tree
from ..syntax.tree import Factor, Name, Node

_ONE, _TWO = tree.Number("1"), tree.Number("2")
_SUPERSCRIPTS = {
    "-1": tree.Script("-1", tree.Listing((tree.Negative(_ONE),))),
    "T": tree.Script(r"\top", tree.Listing(())),
    "2": tree.Script("2", tree.Listing((_TWO,))),
}
_LIMITS = frozenset({("low", 0), ("high", 0)})
_LOOK_BACK = 80  # characters from a term to its sign
_COPIED = 10  # the cost of an edit inside something that the other side has too


class Slip(IntEnum):
    """What an edit undoes, and how unlikely that is."""

    SIGN = 0
    NUMBER = 1
    POWER = 2
    TRANSPOSE = 3
    FACTOR = 4
    ORDER = 5
    INDEX = 6
    OPERATION = 7
    SYMBOL = 8


class Repair(NamedTuple):
    """The relation is true if the source at ``span`` is ``text``."""

    span: Span
    text: str


class Edit(NamedTuple):
    """``node`` takes the place at ``path``: the fields and positions that lead there."""

    slip: Slip
    node: Node
    repair: Repair
    path: tuple[tuple[str, int], ...] = ()

    def made_in(self, side: Node, depth: int = 0) -> Node:
        if depth == len(self.path):
            return self.node
        field, at = self.path[depth]
        part = getattr(side, field)
        if not isinstance(part, tuple):
            return replace(side, **{field: self.made_in(part, depth + 1)})  # type: ignore[arg-type]
        items = (*part[:at], self.made_in(part[at], depth + 1), *part[at + 1 :])
        return replace(side, **{field: items})  # type: ignore[arg-type]


def is_evidence(edit: Edit) -> bool:
    """Whether it shows a slip. Two symbols that a step swaps may have been equated in words."""
    return edit.slip not in (Slip.INDEX, Slip.SYMBOL)


class Editor:
    """The edits of one side. Those that make a piece of it like the ``other`` side come first."""

    def __init__(self, side: Node, other: Node, source: Source) -> None:
        self._side, self._text = side, source.text
        self._theirs = set(other.walk())
        ours = {_plain(node) for node in side.walk() if isinstance(node, Name)}
        theirs = {_plain(node): node for node in other.walk() if isinstance(node, Name)}
        self._missing = [node for plain, node in theirs.items() if plain not in ours][:3]
        self._symbols = list(theirs.values())[:8]
        limits = (node.high for node in other.walk() if isinstance(node, tree.Index))
        factors = [
            name for name in self._missing if not name.is_word and name.letter != r"\mathbb{E}"
        ]
        self._lost = [*factors, *(limit for limit in limits if isinstance(limit, Name))][:3]

    def edits(self) -> list[Edit]:
        ranked = sorted(self._below(self._side, (), 0, True), key=lambda pair: pair[0])
        return [edit for _, edit in ranked]

    def _quote(self, span: Span) -> str:
        return self._text[span.start : span.end]

    def _below(
        self, node: Node, path: tuple[tuple[str, int], ...], cost: int, is_term: bool
    ) -> Iterator[tuple[int, Edit]]:
        for edit in (*(self._of_term(node) if is_term else ()), *self._of_node(node)):
            if edit.slip == Slip.SIGN and not _LIMITS.isdisjoint(path):
                continue  # it would only empty the sum
            is_alike = (
                edit.slip < Slip.SYMBOL and edit.node in self._theirs and node not in self._theirs
            )
            is_new_sign = edit.slip == Slip.SIGN and self._text[edit.repair.span.start] not in "+-"
            is_of_whole = edit.slip == Slip.OPERATION and not path
            yield (
                cost + edit.slip + is_new_sign - 3 * (is_alike or is_of_whole),
                edit._replace(path=path),
            )
        if len(node.children) > 1 and node in self._theirs:
            cost = _COPIED
        for field in node.parts:
            part = getattr(node, field)
            if _is_a_label(node, field):
                continue
            is_term = isinstance(node, tree.Sum | tree.Listing | tree.Root)
            for at, child in enumerate(part if isinstance(part, tuple) else (part,)):
                if isinstance(child, Node):
                    yield from self._below(child, (*path, (field, at)), cost, is_term)

    def _of_term(self, node: Node) -> Iterator[Edit]:
        """Its sign, a factor of two, and a symbol or a count from the other side."""
        if isinstance(node, tree.Sum | tree.Dots | tree.Comparison | tree.Listing):
            return
        body = node.operand if isinstance(node, tree.Negative) else node
        span, text = body.span, self._quote(body.span)
        if isinstance(node, tree.Negative):
            is_first = self._sign_before(node.span.start, "=({[") is not None
            gap = self._text[node.span.start + 1 : span.start]
            yield Edit(Slip.SIGN, body, Repair(node.span, (text if is_first else "+" + gap + text)))
        elif (plus := self._sign_before(span.start, "+")) is not None:
            whole = Span(plus, span.end)
            yield Edit(Slip.SIGN, tree.Negative(node), Repair(whole, "-" + self._quote(whole)[1:]))
        else:
            yield Edit(Slip.SIGN, tree.Negative(node), Repair(span, "-" + text))
        first = tree.factors_of(body)[0].base
        for factor, written in ((_TWO, "2"), (tree.Fraction(_ONE, _TWO), r"\frac{1}{2}")):
            if not isinstance(first, tree.Number):
                scaled: Node = tree.Product((Factor(factor), Factor(body, spaced=True)))
                scaled = scaled if body is node else tree.Negative(scaled)
                yield Edit(Slip.FACTOR, scaled, Repair(span, f"{written} {text}"))
        for name in self._lost:
            scaled = tree.Product((Factor(name), Factor(node, spaced=True)))
            yield Edit(Slip.SYMBOL, scaled, Repair(span, f"{self._quote(name.span)} {text}"))

    def _sign_before(self, start: int, signs: str) -> int | None:
        """Where one of these stands, if only spaces and the like part it from ``start``."""
        before = self._text[max(start - _LOOK_BACK, 0) : start]
        found = _UP_TO_A_TERM.search(before)
        return start - len(before) + found.start() if found and found[1] in signs else None

    def _of_node(self, node: Node) -> Iterator[Edit]:
        match node:
            case tree.Number(digits) if digits.isdigit() and len(digits) < 9:
                value = int(digits)
                for other in sorted(
                    {value - 1, value + 1, 2 * value, value // 2, 1, 2} - {value, -1, 0}
                ):
                    yield Edit(Slip.NUMBER, tree.Number(str(other)), Repair(node.span, str(other)))
            case tree.Fraction(upper, lower):
                flipped = rf"\frac{{{self._quote(lower.span)}}}{{{self._quote(upper.span)}}}"
                yield Edit(Slip.FACTOR, tree.Fraction(lower, upper), Repair(node.span, flipped))
                if not isinstance(lower, Name | tree.Number):
                    squared = tree.Product(
                        (Factor(lower, (tree.Scripts(sup=_SUPERSCRIPTS["2"]),)),)
                    )
                    repair = Repair(lower.span, f"({self._quote(lower.span)})^2")
                    yield Edit(Slip.POWER, tree.Fraction(upper, squared), repair)
            case tree.Index(low=low, high=high):
                for end, repair in self._by_one(low):
                    yield Edit(Slip.NUMBER, replace(node, low=end), repair)
                for end, repair in self._by_one(high):
                    yield Edit(Slip.NUMBER, replace(node, high=end), repair)
            case tree.Root(radicand, None):
                yield Edit(
                    Slip.FACTOR, radicand, Repair(node.span, f"({self._quote(radicand.span)})")
                )
            case tree.Sum((first, second)) if not isinstance(second, tree.Negative):
                both = tree.Product((Factor(first), Factor(second, operator=r"\times")))
                between = Span(first.span.end, second.span.start)
                yield Edit(
                    Slip.OPERATION,
                    both,
                    Repair(between, self._quote(between).replace("+", r"\cdot", 1)),
                )
            case tree.Product(factors):
                yield from self._of_product(factors)
            case Name(is_word=False):
                yield from self._of_name(node)
            case Factor(tree.Bracket() | tree.Bars() | tree.Matrix(), () | (tree.Scripts(),)):
                scripts = node.suffixes[0] if node.suffixes else tree.Scripts()
                assert isinstance(scripts, tree.Scripts)
                for slip, sup, repair in self._superscripts(node, scripts.sup):
                    suffixes = (replace(scripts, sup=sup),) if sup or scripts.sub else ()
                    yield Edit(slip, replace(node, suffixes=suffixes), repair)

    def _by_one(self, limit: Node | None) -> Iterator[tuple[Node, Repair]]:
        if isinstance(limit, Name):
            is_braced = self._text[limit.span.start - 1] not in "^_"
            for sign, step in (("+", _ONE), ("-", tree.Negative(_ONE))):
                text = f"{self._quote(limit.span)}{sign}1"
                yield (
                    tree.Sum((limit, step)),
                    Repair(limit.span, text if is_braced else f"{{{text}}}"),
                )

    def _of_product(self, factors: tuple[Factor, ...]) -> Iterator[Edit]:
        for at, (first, second) in enumerate(zip(factors, factors[1:], strict=False)):
            if isinstance(first.base, tree.Number | tree.Fraction) and not second.operator:
                rest = tree.product_of((*factors[:at], *factors[at + 1 :]))
                yield Edit(
                    Slip.FACTOR, rest, Repair(first.span.to(second.span), self._quote(second.span))
                )
            elif not (second.operator or first.operator or _is_an_operator(first.base)):
                swapped = tree.Product((*factors[:at], second, first, *factors[at + 2 :]))
                text = f"{self._quote(second.span)} {self._quote(first.span)}"
                yield Edit(Slip.ORDER, swapped, Repair(first.span.to(second.span), text))

    def _superscripts(
        self, node: Node, old: tree.Script | None
    ) -> Iterator[tuple[Slip, tree.Script | None, Repair]]:
        """Add a transpose, an inverse or a square, or take one away."""
        text = self._quote(node.span)
        if old is None:
            for written, sup in _SUPERSCRIPTS.items():
                script = f"^{written}" if len(written) == 1 else f"^{{{written}}}"
                slip = Slip.TRANSPOSE if written == "T" else Slip.POWER
                yield slip, sup, Repair(node.span, text + script)
        elif old.text in (*TRANSPOSES, "-1", "2") and (found := _LAST_SUPERSCRIPT.search(text)):
            slip = Slip.TRANSPOSE if old.text in TRANSPOSES else Slip.POWER
            yield slip, None, Repair(node.span, text[: found.start()] + text[found.end() :])

    def _of_name(self, name: Name) -> Iterator[Edit]:
        for slip, sup, repair in self._superscripts(name, name.sup):
            yield Edit(slip, replace(name, sup=sup), repair)
        script = _LAST_SUPERSCRIPT.search(self._quote(name.span)) if name.sup else None
        for other in (*self._missing, *(self._symbols if name not in self._theirs else ())):
            if _plain(other) == _plain(name) or other.is_word or (name.sup and not script):
                continue
            is_index = other.letter == name.letter and other.sub and name.sub
            text = _LAST_SUPERSCRIPT.sub("", self._quote(other.span)) + (
                script[0] if script else ""
            )
            slip = Slip.INDEX if is_index else Slip.SYMBOL
            yield Edit(slip, replace(other, sup=name.sup), Repair(name.span, text))
        if name.sub and len(pair := slots(name.sub)) == 2 and pair[0] != pair[1]:
            first, second = (self._quote(slot.span) for slot in pair)
            sub = tree.Script(second + first, tree.Listing(pair[::-1]))
            text = second + self._text[pair[0].span.end : pair[1].span.start] + first
            yield Edit(
                Slip.INDEX, replace(name, sub=sub), Repair(pair[0].span.to(pair[1].span), text)
            )


_UP_TO_A_TERM = re.compile(r"([-+=({\[])(?:\s|&|\\[,;:! \\]|\\q?quad|\\(?:left|right)\.)*\Z")
_LAST_SUPERSCRIPT = re.compile(
    r"\^\s*(?:\\\w+\s*\{[^{}]*\}|\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|.)(?=[^^]*\Z)"
)


def _is_an_operator(node: Node) -> bool:
    return isinstance(node, tree.Derivative) or (isinstance(node, Name) and node.is_word)


def _plain(name: Name) -> Name:
    return replace(name, sup=None)


def _is_a_label(node: Node, field: str) -> bool:
    """Whether a part only says which thing is meant, so that no arithmetic slip can be in it."""
    if not isinstance(node, Name | tree.Scripts):
        return field in ("variable", "variables")
    is_of_array = isinstance(node, Name) and node.bold and sup_is_label(node)
    return field == "sub" or is_of_array or text_of(node.sup) in TRANSPOSES
