"""What the declarations of a note have said so far.

A symbol's key is its letter, starred if bold, followed by its labels: ``*\\mu_{a|b}``. A family's
stem is such a key with ``#`` in place of each index.
"""

import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .nodes import Node
from .statements import Statement
from .tokens import Tokens


@dataclass(frozen=True, eq=False)
class Formula:
    """TeX that is parsed when it is used, since it may precede the declarations that it needs."""

    tokens: Tokens

    @cached_property
    def letters(self) -> frozenset[str]:
        return frozenset(token.text for token in self.tokens if token.kind == "letter")


@dataclass(frozen=True, eq=False)
class Draw:
    """A symbol that takes random values in a set, narrowed by (relation, bound) pairs."""

    domain: Node
    bounds: tuple[tuple[str, Node], ...] = ()


@dataclass(frozen=True, eq=False)
class Family:
    """Indexed symbols: drawn one by one, or given by a node in the letters ``indices``."""

    meaning: Draw | Node
    indices: tuple[str, ...] = ()
    extent: tuple[Node, Node] | None = None
    implicit: bool = False  # only x_n was declared; it is a family where n is summed over


@dataclass(frozen=True, eq=False)
class Function:
    """``f(x, y | a) := body``; ``before_bar`` counts the parameters that precede a bar."""

    parameters: tuple[Tokens, ...]
    before_bar: int
    body: Node
    index: str | None = None  # the letter in f_k


@dataclass(frozen=True, eq=False)
class Law:
    """The density of a random variable; for a family, as a function of the letter ``index``."""

    density: Node
    index: str | None = None
    # Variables with one density between them. The last carries it; the others have density one.
    group: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Joint:
    """An arbitrary joint density, a product of random tables if ``factors`` is given."""

    head: str
    variables: tuple[Node, ...]
    names: frozenset[str]
    factors: Formula | None = None


@dataclass(eq=False)
class Scope:
    """The meanings in force in one section."""

    symbols: dict[str, Draw | Node] = field(default_factory=dict)
    families: dict[str, Family] = field(default_factory=dict)
    # For each stem, the symbols such as x_0 or x_N that stand for one of its members.
    special_members: dict[str, dict[str, tuple[Tokens, ...]]] = field(default_factory=dict)
    functions: dict[str, tuple[Function, ...]] = field(default_factory=dict)
    laws: dict[Any, Law] = field(default_factory=dict)
    conditions: dict[str, tuple[tuple[Node, str, Node], ...]] = field(default_factory=dict)
    joint: Joint | None = None
    aside: Statement | None = None  # the last inline equality, which assumes nothing
    parsed: dict[Any, Node] = field(default_factory=dict)

    def child(self) -> "Scope":
        return Scope(**{name: copy.copy(part) for name, part in vars(self).items()})

    def forget(self, key: str) -> None:
        """Drop all that was said of a symbol or stem that is being declared anew."""
        for table in (self.symbols, self.families, self.laws):
            table.pop(key, None)
        if stale := self.conditions.pop(key, ()):
            for other, conditions in self.conditions.items():
                self.conditions[other] = tuple(c for c in conditions if c not in stale)
        if self.joint and key in self.joint.names:
            self.joint = None
        self.parsed.clear()

    def domain_of(self, key: str) -> str:
        """The kind of set that a drawn symbol lies in, or an empty string."""
        meaning = self.symbols.get(key)
        return meaning.domain.op if isinstance(meaning, Draw) else ""


def other_weight(key: str) -> str:
    return key[1:] if key.startswith("*") else "*" + key


def display_name(key: Any) -> str:
    """A key, or a (stem, index...) tuple, as TeX."""
    if isinstance(key, tuple):
        key, *indices = key
        for index in indices:
            key = key.replace("#", str(index), 1)
    if not key.startswith("*"):
        return str(key)
    cut = min((at for at, character in enumerate(key) if character in "_^'"), default=len(key))
    letter = key[1:cut]
    return f"\\{'boldsymbol' if letter[0] == chr(92) else 'mathbf'}{{{letter}}}{key[cut:]}"
