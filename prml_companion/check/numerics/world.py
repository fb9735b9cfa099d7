"""One random draw of all symbols, the bindings in force within it, and the table of rules."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from .. import limits
from ..errors import (
    BadDrawError,
    CheckError,
    LimitError,
    NeedsFloats,
    NeedsSmallSizes,
    RejectedError,
)
from ..nodes import Node
from ..scope import Scope
from .domains import Style
from .values import Value, exact

Key = Any  # a symbol's key, or (stem, index, ...) for a member of a family
Rule = TypeVar("Rule", bound=Callable[..., Value])
_RULES: dict[str, Callable[..., Value]] = {}


def rule(op: str) -> Callable[[Rule], Rule]:
    """Register the function that evaluates nodes ``op``, from a context and their arguments."""

    def register(function: Rule) -> Rule:
        _RULES[op] = function
        return function

    return register


@dataclass(eq=False)
class World:
    """Values are drawn when first read. The k-th size to be read gets ``sizes[k]``."""

    scope: Scope
    style: Style
    sizes: tuple[int, ...]
    small: bool = False  # the sizes suit integration
    precise: bool = False
    varied: frozenset[Key] = frozenset()  # these are drawn as in variant number `variant`
    variant: int = 0
    size_order: dict[Key, int] = field(default_factory=dict)
    drawn: dict[Key, Value] = field(default_factory=dict)
    memo: dict[Any, Any] = field(default_factory=dict)
    reads: set[Key] = field(default_factory=set)
    defining: list[Key] = field(default_factory=list)
    drawing: int = 0  # symbols whose sizes and bounds are being evaluated
    unverified: list[tuple[Node, str, Node]] = field(default_factory=list)  # conditions
    work: int = 0
    piecewise: bool = False  # met something that needs more draws
    absorbed: bool = False  # met a sum in which one term hides another

    def twin(self, **changes: Any) -> "World":
        """The same draw, evaluated afresh."""
        return replace(self, drawn={}, memo={}, reads=set(), defining=[], unverified=[], **changes)

    def number(self, value: Value) -> Value:
        return value.promoted() if self.precise and not value.precise else value

    def integer(self, number: int) -> Value:
        """Always the same object, so that results which depend on an index can be reused."""
        if number not in self.memo:
            self.memo[number] = self.number(exact(float(number)))
        value: Value = self.memo[number]
        return value

    @contextmanager
    def recording(self, hidden: Any = ()) -> Iterator[set[Key]]:
        """Collect the keys that are read; all but the ``hidden`` count for the caller too."""
        outer, inner = self.reads, set[Key]()
        self.reads = inner
        try:
            yield inner
        finally:
            outer |= inner.difference(hidden)
            self.reads = outer


@dataclass(eq=False, slots=True)
class Context:
    """A world with some symbols bound by enclosing sums, integrals, derivatives or calls."""

    world: World
    bindings: Mapping[Key, Value] = field(default_factory=dict)
    indices: frozenset[str] = frozenset()  # the bound letters that are indices
    depth: int = 0  # batch axes in use
    nodes: int = 1  # their total length
    dimensions: int = 0  # being integrated over

    def __call__(self, node: Node) -> Value:
        world = self.world
        value = _RULES[node.op](self, *node.args)
        world.work += 1 + value.data.size // (1 if world.precise else 400)
        if world.work > limits.WORK:
            raise LimitError(f"this takes more than the limit of {limits.WORK} operations")
        return value

    def bind(self, bindings: Mapping[Key, Value], index: bool = False) -> "Context":
        indices = self.indices.union(bindings) if index else self.indices
        merged = {**self.bindings, **bindings}
        return Context(self.world, merged, indices, self.depth, self.nodes, self.dimensions)

    def under(self, bindings: Mapping[Key, Value], node: Node, index: bool = False) -> Value:
        """Evaluate with more bindings, which the caller does not count as read."""
        with self.world.recording(hidden=bindings):
            return self.bind(bindings, index)(node)

    def batch(self, count: int, dimensions: int = 0) -> "Context":
        """A context with one more batch axis, of ``count`` points."""
        if self.dimensions + dimensions > limits.DIMENSIONS:
            raise BadDrawError(f"at most {limits.DIMENSIONS} dimensions are integrated at once")
        if self.nodes * count > limits.NODES or self.depth > 20:
            raise BadDrawError(f"this needs more than the limit of {limits.NODES} points")
        return Context(
            self.world,
            self.bindings,
            self.indices,
            self.depth + 1,
            self.nodes * count,
            self.dimensions + dimensions,
        )

    def for_quadrature(self, over_vector: bool = False) -> None:
        if self.world.precise:
            raise NeedsFloats
        if self.world.style.wide:
            raise RejectedError("quadrature is not trusted on extreme values")
        if over_vector and not self.world.small:
            raise NeedsSmallSizes

    @property
    def root(self) -> "Context":
        return Context(self.world)


def unsupported(message: str) -> Callable[..., Value]:
    """A rule for notation that has a meaning only in certain places."""

    def refuse(*_: Any) -> Value:
        raise CheckError(message)

    return refuse
