"""A claim, and the model of all that its terms rest on. Later stages see nothing else."""

from dataclasses import dataclass, field
from typing import Literal

from ..diagnostics import Span
from .terms import Draw, Symbol, Term

#: Other ways in which authors use a piece of notation.
Usage = Literal[
    "logarithm of a product",
    "other layout",
    "proportional logarithm",
    "bits",
    "wide slash",
    "power of a logarithm",
    "added constant",
    "column",
    "other prime",
    "other d",
    "power inside a mean",
]


@dataclass(frozen=True)
class Family:
    """``draw`` may use the letters ``indices``. ``order`` is 1 or -1 if the members are sorted.

    ``specials`` are the symbols, such as x_0, that stand for one member, with their indices.
    """

    draw: Draw[Term] | None = None
    indices: tuple[str, ...] = ()
    extent: tuple[Term, Term] | None = None
    order: int = 0
    specials: tuple[tuple[Symbol, tuple[Term, ...]], ...] = ()


@dataclass(frozen=True)
class Law:
    """The density of a random variable, or None for any; for a family, a function of ``index``."""

    density: Term | None
    index: str | None = None
    #: Variables with one density between them. The last carries it; the others have density one.
    group: tuple[str, ...] = ()


@dataclass(frozen=True)
class Joint:
    """An arbitrary joint density; with ``factors``, a product of arbitrary conditionals."""

    variables: tuple[Term, ...]
    names: frozenset[str]
    factors: Term | None = None


@dataclass(frozen=True)
class Equation:
    """A premise that the draws are moved to meet, at every value of the letters ``indices``."""

    left: Term
    right: Term
    indices: tuple[str, ...] = ()


@dataclass
class Model:
    """By key or stem: what is drawn, and what the note has said about it."""

    draws: dict[str, Draw[Term]] = field(default_factory=dict)
    families: dict[str, Family] = field(default_factory=dict)
    conditions: dict[str, tuple[Term, ...]] = field(default_factory=dict)
    laws: dict[str | tuple[str, int], Law] = field(default_factory=dict)
    joints: dict[str, Joint] = field(default_factory=dict)
    #: The premises: equations, and the tests that a draw must pass besides.
    equations: tuple[Equation, ...] = ()
    premises: tuple[Term, ...] = ()
    #: Symbols that are never singular or at a corner, and that no premise may move there.
    generic: frozenset[str] = frozenset()
    #: Variables of an arbitrary density that are summed over, and so are not continuous.
    counted: set[str] = field(default_factory=set)
    #: Whether the variables of each arbitrary density are drawn independent of one another.
    independent: bool = False
    #: Symbols that are drawn as arbitrary smooth functions of some variables.
    dependent: dict[str, tuple[Term, ...]] = field(default_factory=dict)
    #: The sets that the values of undeclared functions lie in.
    codomains: dict[str, Draw[Term]] = field(default_factory=dict)
    #: By the label of an event: the variable of an integral, or a stack of all its values.
    measures: dict[str, Term] = field(default_factory=dict)
    #: Whether ranges were inferred, so that a draw on which a side has no value is outside them.
    is_inferred: bool = False
    #: The usages that would make a difference to these terms.
    usages: set[Usage] = field(default_factory=set)
    #: Where each symbol was declared, or had something said about it.
    origins: dict[str, tuple[Span, ...]] = field(default_factory=dict)

    def draw_of(self, name: str) -> Draw[Term] | None:
        family = self.families.get(name)
        return family.draw if family else self.draws.get(name)

    def is_whole(self, name: str) -> bool:
        """Whether a key is that of a size or an index."""
        draw = self.draws.get(name)
        return draw is not None and draw.kind in ("size", "integer") and not draw.shape

    def in_joint(self, name: str) -> bool:
        return any(name in joint.names for joint in self.joints.values())

    def is_random(self, name: str) -> bool:
        stems = (key[0] for key in self.laws if isinstance(key, tuple))
        return name in self.laws or name in stems or self.in_joint(name)


@dataclass(frozen=True)
class Claim:
    """``left sign right``; with ``variables``, up to a factor or term that is constant in them."""

    left: Term
    sign: str
    right: Term
    model: Model
    up_to: Literal["", "factor", "term"] = ""
    variables: tuple[Term, ...] = ()
    rounding: float = 0.0  # half a unit in the last place of a side that is a decimal
