"""The formulas around a display, and what their notation shows about undeclared names."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ...diagnostics import Span
from ...syntax import Role, Statement, tree
from ...syntax.tree import Factor, Name, Node
from .. import names
from ..names import TRANSPOSES, key, text_of
from ..scope import Habits
from ..unknown_calls import has_plain_arguments

_EQUALS = ("=", ":=", "=:")
_NO_SYMBOLS = (r"\mathbb{E}", r"\mathbb{P}", "O")


class Equality(NamedTuple):
    """Two sides of a chain of equal signs. ``is_near`` if no heading parts it from the display."""

    left: Node
    right: Node
    statement: Statement
    is_near: bool

    @property
    def span(self) -> Span:
        return self.left.span.to(self.right.span)


@dataclass
class Notation:
    """What one statement or formula shows. Arrays are listed by ``names.kin``."""

    bare: set[str] = field(default_factory=set)
    called: dict[str, tree.Listing] = field(default_factory=dict)
    marks: set[str] = field(default_factory=set)
    arrays: set[str] = field(default_factory=set)  # transposed, or under a norm
    inverted: set[str] = field(default_factory=set)  # or under a determinant or a trace
    divisors: set[str] = field(default_factory=set)  # or the limit of a sum
    marked: dict[str, set[str]] = field(default_factory=dict)  # what has a prime, or a t
    covariances: set[str] = field(default_factory=set)
    limits: dict[str, tree.Index] = field(default_factory=dict)
    variable: Node | None = None

    def add(self, node: Node) -> None:
        factors = node.factors if isinstance(node, tree.Product) else ()
        for factor, following in zip(factors, (*factors[1:], None), strict=False):
            self._add_factor(factor, following)
        if isinstance(node, Name):
            self._add_factor(Factor(node), None)
        elif isinstance(node, tree.Fraction):
            self.divisors.update(map(names.kin, _names_in_product(node.lower)))
        elif isinstance(node, tree.Bars) and isinstance(node.content, Name):
            (self.arrays if node.kind == "norm" else self.inverted).add(names.kin(node.content))
        elif isinstance(node, tree.Index) and node.high and isinstance(node.variable, Name):
            self.limits[key(node.variable)] = node
            self.divisors.update(map(names.kin, _names_in_product(node.high)))
        elif isinstance(node, tree.Integral):
            self.variable = node.variables[0]
        elif isinstance(node, tree.Derivative | tree.Gradient) and isinstance(node.body, Name):
            bare = set(self.bare)  # df/dx does not show that f is no function
            self.add(node.body)
            self.bare = bare
            for variable in node.children[:-1]:
                self.add(variable)
            return
        for child in node.children if not factors and not isinstance(node, Name) else ():
            self.add(child)

    def _add_factor(self, factor: Factor, following: Factor | None) -> None:
        base = factor.base
        is_followed = following is not None and following.operator not in ("/", r"\div")
        scripts = [s for s in (base, *factor.suffixes) if isinstance(s, Name | tree.Scripts)]
        for own in scripts:
            text = text_of(own.sup)
            for script in (own.sub, own.sup):
                if script and not (script is own.sup and text.lstrip("-") in (*TRANSPOSES, "t")):
                    self.add(script.content)
            inner = [base] if isinstance(base, Name) else _names_in_product(base)
            looks_like_array = any(n.bold or n.letter.isupper() for n in inner) or not inner
            for mark in ["'"] * bool(own.primes) + ["t"] * (text == "t"):
                self.marked.setdefault(mark, set()).update(map(names.kin, inner[:1]))
                is_called = following and isinstance(following.base, tree.Bracket) and own is base
                self.marks.update([mark] * (is_followed and looks_like_array and not is_called))
            if text.lstrip("-") in TRANSPOSES and isinstance(base, Name):
                self.arrays.add(names.kin(base))
            elif text == "-1":
                self.inverted.update(map(names.kin, inner))
        if isinstance(base, Name):
            self._add_name(base, following)
        else:
            self.add(base)

    def _add_name(self, name: Name, following: Factor | None) -> None:
        bracket = following.base if following and not following.operator else None
        own = key(replace(name, sup=None, primes=0))
        if not isinstance(bracket, tree.Bracket) or text_of(name.sup) in TRANSPOSES:
            self.bare.update([own] * _is_a_symbol(name))
            return
        if has_plain_arguments(bracket):
            self.called[own] = bracket.content
        if any(text_of(getattr(s, "sup", None)) in TRANSPOSES for s in following.suffixes) and (  # type: ignore[union-attr]
            own in self.called
        ):
            self.arrays.add(names.kin(name))
        if name.letter in ("N", r"\mathcal{N}") and not bracket.content.only:
            last = (bracket.content.items + bracket.content.given)[-1]
            self.covariances.update(map(names.kin, _names_in_product(last)))
        elif name.letter.lower() in ("tr", "det", "trace"):
            self.inverted.update(map(names.kin, _names_in_product(bracket)))


def _is_a_symbol(name: Name) -> bool:
    """Whether a letter with no bracket after it can be one, even if it is also a constant."""
    if name.letter == "e" and not name.sub:
        return text_of(name.sup) in ("", *TRANSPOSES)
    is_built_in = name.letter in ("I", r"\pi", "i", *_NO_SYMBOLS)
    return not (is_built_in or (name.is_word and not name.upright) or name.letter == "const")


def _names_in_product(node: Node) -> list[Name]:
    """The names that are factors of a node, inside brackets too."""
    if isinstance(node, tree.Bracket) and node.content.only:
        return _names_in_product(node.content.only)
    if not isinstance(node, tree.Product):
        return [node] if isinstance(node, Name) else []
    return [name for factor in node.factors for name in _names_in_product(factor.base)]


def notation_of(sides: tuple[Node, ...]) -> Notation:
    notation = Notation()
    for side in sides:
        notation.add(side)
    return notation


@dataclass(frozen=True, eq=False)
class Written:
    """A formula of the note, and the number of its section."""

    statements: list[Statement]
    section: int
    #: The right sides of its relations that have failed.
    failed: set[Span] = field(default_factory=set)

    @cached_property
    def notation(self) -> Notation:
        return notation_of(tuple(side for own in self.statements for side in own.sides))

    @cached_property
    def chains(self) -> list[tuple[Statement, list[Node]]]:
        """The runs of sides that are joined by equal signs."""
        found = []
        for statement in (own for own in self.statements if own.role != Role.MENTION):
            runs = [[without_label(statement.sides[0])]]
            for sign, side in zip(statement.signs, statement.sides[1:], strict=True):
                runs += [[]] * (sign not in _EQUALS)
                runs[-1].append(side)
            found += [(statement, run) for run in runs if run[1:]]
        return found


def without_label(side: Node) -> Node:
    """The y of ``m_1 : y``."""
    return side.given[0] if isinstance(side, tree.Listing) and side.divider == ":" else side


@dataclass(frozen=True)
class Nearby:
    """The formulas before a display, ending with that one, and a few after it."""

    before: tuple[Written, ...] = ()
    after: tuple[Written, ...] = ()

    @cached_property
    def section(self) -> list[Written]:
        """Those in the display's section, with the nearest last."""
        every = (*reversed(self.after), *self.before)
        return [written for written in every if written.section == self.before[-1].section]

    @cached_property
    def notation(self) -> Notation:
        whole = Notation()
        for own in (written.notation for written in self.section):
            for name, part in vars(own).items():
                if name == "marked":
                    for mark, kin in part.items():
                        whole.marked.setdefault(mark, set()).update(kin)
                elif name != "variable":
                    getattr(whole, name).update(part)
            whole.variable = own.variable or whole.variable
        whole.arrays.update(*(whole.marked[mark] for mark in whole.marks))
        return whole

    def habits(self, own: Notation) -> Habits:
        """For a chain with this notation."""
        near = self.notation
        defined = {
            key(run[0])
            for written in self.section
            for _, run in written.chains
            if run[0] in (Name("I"), Name(r"\pi"))
        }
        is_index = "i" in near.limits or any(
            "_{" in k and "i" in k.partition("_")[2] for k in near.bare
        )
        extra = {"t"} - near.marks | defined | ({"i"} if is_index else set())
        return Habits(
            frozenset(own.bare | extra),
            near.called | own.called,
            frozenset(near.marks),
            own.variable or near.variable,
        )

    def equalities(self, step: Span) -> Iterator[Equality]:
        """From the nearest to the furthest, leaving out the chain that a step belongs to."""
        for written in (*reversed(self.before), *self.after):
            is_near = written.section == self.before[-1].section
            for statement, run in reversed(written.chains):
                if any(
                    side.span == step or side.span in written.failed for side in statement.sides[1:]
                ):
                    continue
                pairs = [(run[0], run[-1]), (run[-1], run[0]), *[(run[0], run[1])] * bool(run[2:])]
                yield from (Equality(left, right, statement, is_near) for left, right in pairs)

    def has_mentioned(self, letter: str, before: Span) -> bool:
        sides = (
            side for written in self.before for own in written.statements for side in own.sides
        )
        return any(letter in side.letters and side.span.end <= before.start for side in sides)

    def laws(self) -> Iterator[Statement]:
        r"""The statements such as ``X \sim N(0, 1)``, from the nearest to the furthest."""
        for written in reversed(self.section):
            for statement in reversed(written.statements):
                if statement.signs[-1:] == (r"\sim",):
                    yield statement
