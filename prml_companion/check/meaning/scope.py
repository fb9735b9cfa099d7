"""What a note has said so far: the meanings in force in one section, as syntax."""

import copy
import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, Protocol

from ..diagnostics import NOWHERE, Problem, Span
from ..documents.words import Property
from ..syntax.tree import Listing, Name, Node
from .claims import Usage
from .terms import Draw

_CLOCK = itertools.count(1)


def now() -> int:
    """A number that orders what is said, so that a new declaration can outdate old conditions."""
    return next(_CLOCK)


class Signature(Protocol):
    """What this stage needs to know of a built-in function or density."""

    @property
    def name(self) -> str: ...
    @property
    def arity(self) -> int: ...  # 0 for any


@dataclass(frozen=True)
class Builtins:
    """By each of their spellings."""

    functions: Mapping[str, Signature]
    densities: Mapping[str, Signature]
    entrywise: frozenset[str] = frozenset()  # the functions that keep the shape of an array


class Layers[Key, Entry]:
    """A table that lies over the one of the section around it, and never changes that one."""

    def __init__(self, outer: Layers[Key, Entry] | None = None) -> None:
        self._own: dict[Key, Entry | None] = {}
        self._all: list[dict[Key, Entry | None]] = [self._own, *(outer._all if outer else ())]

    def get(self, key: Key) -> Entry | None:
        for layer in self._all:
            if key in layer:
                return layer[key]
        return None

    def __contains__(self, key: Key) -> bool:
        return self.get(key) is not None

    def __setitem__(self, key: Key, entry: Entry | None) -> None:
        self._own[key] = entry


class Filtered[Key, Entry](Layers[Key, Entry]):
    """A view of a table that shows only some entries. It is for reading, and has no children."""

    def __init__(self, table: Layers[Key, Entry], shows: Callable[[Entry], bool]) -> None:
        super().__init__()
        self._table, self._shows = table, shows

    def get(self, key: Key) -> Entry | None:
        if key not in self._own:
            entry = self._table.get(key)
            self._own[key] = entry if entry is not None and self._shows(entry) else None
        return self._own[key]


@dataclass(frozen=True, eq=False)
class Formula:
    """A definition. One made with ``:=`` is ``final``; one made with ``=`` may give way."""

    body: Node
    final: bool = True


@dataclass(frozen=True, eq=False)
class BlockOf:
    source: Node
    hints: tuple[tuple[Draw[Node] | None, ...], ...]
    position: tuple[int, int]


@dataclass(frozen=True, eq=False)
class PartOf:
    """For a family: its members are parts of one array."""

    source: Node
    part: Literal["entry", "column", "eigenvalue", "eigenvector"]
    values: str = ""  # the stem of the eigenvalues, whose order the eigenvectors follow


Defined = Formula | BlockOf | PartOf
Meaning = Draw[Node] | Defined


@dataclass(frozen=True, eq=False)
class Family:
    """Indexed symbols: drawn one by one, or defined in the letters ``indices``."""

    meaning: Meaning
    indices: tuple[str, ...] = ()
    extent: tuple[Node, Node] | None = None
    implicit: bool = False  # only x_n was declared; it is a family where n is summed over
    order: int = 0


@dataclass(frozen=True, eq=False)
class Function:
    """``f(x, y | a) := body``, or an arbitrary function into a set."""

    parameters: tuple[Node, ...]
    before_bar: int
    body: Formula | Draw[Node]
    index: str | None = None  # the letter in f_k
    origin: Span = NOWHERE

    @property
    def own(self) -> tuple[Node, ...]:
        return self.parameters[: self.before_bar]

    @property
    def given(self) -> tuple[Node, ...]:
        return self.parameters[self.before_bar :]


@dataclass(frozen=True, eq=False)
class Law:
    """As ``claims.Law``."""

    density: Node | None
    index: str | None = None
    group: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Joint:
    """As ``claims.Joint``."""

    variables: tuple[Node, ...]
    names: frozenset[str]
    factors: Node | None = None
    origin: Span = NOWHERE
    said: int = field(default_factory=now)


class Grade(IntEnum):
    """How surely a relation is meant as a premise."""

    DOUBTFUL = 0
    STATED = 1  # by the words around it
    MARKED = 2  # by a mark, an arrow, or a word inside its display


@dataclass(frozen=True, eq=False)
class Premise:
    """A relation that is taken as given, about the drawn symbols ``names``.

    One that ``solves`` for a key is an equation with that symbol alone on its left.
    """

    left: Node
    sign: str
    right: Node
    names: frozenset[str]
    origin: Span
    grade: Grade
    solves: str | None = None
    is_stationary: bool = False  # it sets a derivative to zero
    is_case: bool = False  # it ends at words such as "in general"
    said: int = field(default_factory=now)


@dataclass(frozen=True, eq=False)
class Remark:
    """What the prose says of some symbols."""

    property: Property
    subjects: tuple[Name, ...]
    origin: Span
    variables: tuple[Name, ...] = ()  # what they depend on
    size: tuple[Node, ...] = ()  # as in "an n x p matrix"
    said: int = field(default_factory=now)


@dataclass(frozen=True)
class Habits:
    """How a chain and the formulas near it use the names that nothing declares.

    Attributes:
        bare: The keys that stand in the chain with no bracket after them, or have an equation.
        called: For each name that is surely called somewhere, its latest arguments.
        transposes: Those of a prime and a superscript t that mark a transpose.
        integrated: The variables of integrals, with the latest last.
        gradient: The variable of the latest gradient.
        differentiated: The letters that stand alone under a derivative.
        has_differentials: Whether an italic d in the chain is more likely that than a symbol.
    """

    bare: frozenset[str]
    called: Mapping[Name, Listing]
    transposes: frozenset[str]
    integrated: tuple[Node, ...]
    gradient: Node | None
    differentiated: frozenset[str]
    has_differentials: bool


@dataclass(eq=False)
class Scope:
    builtins: Builtins
    symbols: Layers[str, Meaning] = field(default_factory=Layers)
    families: Layers[str, Family] = field(default_factory=Layers)
    #: For each stem, the symbols such as x_0 or x_N that stand for one of its members.
    specials: Layers[str, tuple[Name, ...]] = field(default_factory=Layers)
    functions: Layers[str, tuple[Function, ...]] = field(default_factory=Layers)
    #: The same functions, by their head and each letter that stands before their bar.
    overloads: Layers[tuple[str, str], tuple[Function, ...]] = field(default_factory=Layers)
    laws: Layers[str, Law] = field(default_factory=Layers)
    member_laws: Layers[str, dict[int, Law]] = field(default_factory=Layers)
    joints: Layers[str, Joint] = field(default_factory=Layers)
    heads: Layers[str, tuple[str, ...]] = field(default_factory=Layers)  # of a variable's joints
    #: Inequalities that every draw meets, and premises that a line may turn out to need.
    conditions: Layers[str, tuple[Premise, ...]] = field(default_factory=Layers)
    premises: Layers[str, tuple[Premise, ...]] = field(default_factory=Layers)
    remarks: Layers[str, tuple[Remark, ...]] = field(default_factory=Layers)
    #: What the prose says of undeclared names, by ``names.kin``; under "", what it says at all.
    hints: Layers[str, tuple[Remark, ...]] = field(default_factory=Layers)
    #: By letter: an assumption that was not understood, and all the letters in it.
    unread: Layers[str, tuple[Problem, frozenset[str]]] = field(default_factory=Layers)
    origins: Layers[str, tuple[Span, ...]] = field(default_factory=Layers)
    declared: Layers[str, int] = field(default_factory=Layers)
    #: The base that the prose gives to "log", and whether conventions of that sort are applied.
    log_base: int | None = None
    spread: Property | None = None  # what it calls the second parameter of every Gaussian
    follows_prose: bool = False
    usage: Usage | None = None
    cases_ended: int = 0
    #: If these are given, an undeclared name is no fault but an unknown.
    habits: Habits | None = None

    def child(self) -> Scope:
        child = copy.copy(self)
        vars(child).update(
            (name, Layers(part)) for name, part in vars(self).items() if isinstance(part, Layers)
        )
        return child

    def renew(self, name: str, origin: Span) -> None:
        """Drop all that was said of a key or stem that is being declared anew."""
        self.symbols[name] = self.families[name] = self.laws[name] = self.member_laws[name] = None
        self.conditions[name] = self.premises[name] = self.remarks[name] = self.heads[name] = None
        self.origins[name], self.declared[name] = (origin,), now()

    def cite(self, name: str, origin: Span) -> None:
        self.origins[name] = (*(self.origins.get(name) or ())[-7:], origin)

    def is_current(self, said: Premise | Joint) -> bool:
        if isinstance(said, Premise) and said.is_case and said.said < self.cases_ended:
            return False
        return all((self.declared.get(name) or 0) < said.said for name in said.names)

    def joint(self, head: str) -> Joint | None:
        joint = self.joints.get(head)
        return joint if joint and self.is_current(joint) else None

    def joints_with(self, name: str) -> list[str]:
        joints = ((head, self.joint(head)) for head in self.heads.get(name) or ())
        return [head for head, joint in joints if joint and name in joint.names]

    def is_random(self, name: str) -> bool:
        return name in self.laws or name in self.member_laws or bool(self.joints_with(name))

    def meaning_of(self, name: str) -> Meaning | None:
        family = self.families.get(name)
        return family.meaning if family else self.symbols.get(name)

    def draw_of(self, name: str) -> Draw[Node] | None:
        meaning = self.meaning_of(name)
        return meaning if isinstance(meaning, Draw) else None

    def kind_of(self, name: str) -> str:
        """The kind of set that a drawn symbol lies in, or an empty string."""
        draw = self.draw_of(name)
        return draw.kind if draw else ""

    def is_said(self, name: str, property: Property) -> bool:
        return any(remark.property == property for remark in self.remarks.get(name) or ())
