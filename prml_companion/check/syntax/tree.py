"""The syntax tree: what a formula looks like, before it is known what its names mean.

Two nodes are equal if they are spelled alike, wherever they stand.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..diagnostics import NOWHERE, Problem, Span

EVERY = r"\bullet"  # the letter of a name that stands for all values of an index


@dataclass(frozen=True)
class Node:
    span: Span = field(default=NOWHERE, compare=False, repr=False, kw_only=True)

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of its fields, apart from the span."""
        return self.__match_args__

    @cached_property
    def children(self) -> tuple[Node, ...]:
        found: list[Node] = []
        for name in self.parts:
            part = getattr(self, name)
            found += [
                item
                for item in (part if isinstance(part, tuple) else (part,))
                if isinstance(item, Node)
            ]
        return tuple(found)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first and from left to right."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)

    @cached_property
    def letters(self) -> frozenset[str]:
        """The letters that occur in it, whatever their font and scripts."""
        return frozenset(node.letter for node in self.walk() if isinstance(node, Name))


@dataclass(frozen=True)
class Unreadable(Node):
    """``text`` is its spelling and ``mentions`` its letters, if it could be cut out whole."""

    problem: Problem = field(compare=False)
    text: str = ""
    mentions: tuple[Name, ...] = field(default=(), compare=False, kw_only=True)


@dataclass(frozen=True)
class Blank(Node):
    """The missing left side of a display that continues another."""


@dataclass(frozen=True)
class Dots(Node):
    pass


@dataclass(frozen=True)
class Infinity(Node):
    pass


@dataclass(frozen=True)
class Number(Node):
    digits: str
    bold: bool = False


@dataclass(frozen=True)
class Listing(Node):
    r"""``a, b | c, d``. The ``divider`` is ``|`` (also for a semicolon), ``\|`` or ``:``."""

    items: tuple[Node, ...]
    given: tuple[Node, ...] = ()
    divider: str = ""

    @property
    def only(self) -> Node | None:
        """The item, if there is just one."""
        return self.items[0] if len(self.items) == 1 and not self.divider else None


@dataclass(frozen=True)
class Script(Node):
    """A subscript or superscript: ``text`` if it is a label, ``content`` if it is not."""

    text: str
    content: Listing = field(compare=False)


@dataclass(frozen=True)
class Scripts(Node):
    sub: Script | None = None
    sup: Script | None = None
    primes: int = 0


@dataclass(frozen=True)
class Name(Node):
    """A letter or a word, with its font and scripts."""

    letter: str
    sub: Script | None = None
    sup: Script | None = None
    primes: int = 0
    bold: bool = False
    sans: bool = False
    upright: bool = field(default=False, compare=False)
    is_word: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Bracket(Node):
    r"""Round, square, curly or angle brackets. In an interval the two ``ends`` may differ."""

    ends: tuple[str, str]
    content: Listing


@dataclass(frozen=True)
class Bars(Node):
    """``kind`` is "bars", "norm", "floor" or "ceil"."""

    kind: str
    content: Node


@dataclass(frozen=True)
class Factorial(Node):
    pass


@dataclass(frozen=True)
class Factor(Node):
    """A factor, what follows it, and the ``operator`` or the space that stands before it."""

    base: Node
    suffixes: tuple[Scripts | Factorial, ...] = ()
    operator: str = ""
    spaced: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Product(Node):
    """Factors side by side. A function and its argument are two of them."""

    factors: tuple[Factor, ...]


@dataclass(frozen=True)
class Negative(Node):
    operand: Node


@dataclass(frozen=True)
class Sum(Node):
    terms: tuple[Node, ...]


@dataclass(frozen=True)
class Fraction(Node):
    upper: Node
    lower: Node


@dataclass(frozen=True)
class Root(Node):
    radicand: Node
    degree: Node | None


@dataclass(frozen=True)
class Binomial(Node):
    upper: Node
    lower: Listing


@dataclass(frozen=True)
class Matrix(Node):
    rows: tuple[Listing, ...]


@dataclass(frozen=True)
class Comparison(Node):
    """A relation inside brackets or a script, as in ``P(x > 0)`` or under a sum."""

    sides: tuple[Node, ...]
    relations: tuple[str, ...]


@dataclass(frozen=True)
class Stretch(Node):
    """``1:T``"""

    first: Node
    last: Node


@dataclass(frozen=True)
class Case(Node):
    value: Node
    conditions: tuple[Node, ...]


@dataclass(frozen=True)
class Cases(Node):
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Index(Node):
    """One variable of a sum or product, with its limits or its set if they are given."""

    variable: Node
    low: Node | None = None
    high: Node | None = None
    within: Node | None = None


@dataclass(frozen=True)
class Series(Node):
    """``doubt`` says why it could be read in another way."""

    is_sum: bool
    indices: tuple[Index, ...]
    conditions: tuple[Node, ...]
    body: Node
    doubt: Problem | None = field(default=None, compare=False, kw_only=True)


@dataclass(frozen=True)
class Integral(Node):
    """The innermost variable comes first."""

    variables: tuple[Node, ...]
    sub: Script | None
    sup: Script | None
    body: Node


@dataclass(frozen=True)
class Approach(Node):
    r"""``x \to a^+``; ``side`` is 1 from above, -1 from below, and 0 if it is not said."""

    variable: Node
    target: Node
    side: int


@dataclass(frozen=True)
class Limit(Node):
    approach: Approach
    body: Node


@dataclass(frozen=True)
class Derivative(Node):
    """``on_top`` says that the body stood above the fraction bar."""

    variables: tuple[Node, ...]
    body: Node
    on_top: bool = False


@dataclass(frozen=True)
class Gradient(Node):
    variable: Node | None
    order: int
    body: Node


@dataclass(frozen=True)
class Evaluated(Node):
    """``body|_{x=a}``, or ``body|_a^b``."""

    body: Node
    scripts: Scripts


def factors_of(node: Node) -> tuple[Factor, ...]:
    return node.factors if isinstance(node, Product) else (Factor(node, span=node.span),)


def product_of(factors: tuple[Factor, ...]) -> Node:
    """The inverse of ``factors_of``."""
    if len(factors) == 1 and not factors[0].suffixes:
        return factors[0].base
    return Product(factors, span=factors[0].span.to(factors[-1].span))


def items_of(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, Listing) and not node.divider else (node,)
