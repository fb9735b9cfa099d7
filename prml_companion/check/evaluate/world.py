"""One random draw of all symbols, the bindings in force within it, and the table of rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from ..diagnostics import Problem, limits
from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.claims import Model
from ..meaning.terms import Term
from ..numerics.batches import Batch
from ..numerics.domains import Domain
from ..numerics.sampling import Spread, Style
from ..numerics.values import Array, Value, exact

#: A symbol's key, or (stem, index, ...) for a member of a family.
Key = str | tuple[str, *tuple[int, ...]]
_RULES: dict[type[Term], Callable[[Context, Any], Value]] = {}
#: The terms whose rules do not watch what their parts read.
_ALGEBRA = (*terms.OPERATIONS, terms.Bars)


class NeedsSmallSizes(Exception):
    """A vector is integrated over, so the sizes must be drawn again, smaller."""


class NeedsFloats(Exception):
    """Quadrature was reached while working in high precision, where it would be too slow."""


class Same:
    """Labels a result by the very term that it belongs to, which is quicker than by its content."""

    def __init__(self, term: Term) -> None:
        self.term = term

    def __hash__(self) -> int:
        return id(self.term)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.term is self.term


def rule[Kind: Term](kind: type[Kind]) -> Callable[[Callable[[Context, Kind], Value]], None]:
    """Register the function that evaluates one class of term."""
    return lambda function: _RULES.update({kind: function})


def name_of(key: Key) -> str:
    return key if isinstance(key, str) else key[0]


def written(key: Key) -> str:
    """A key as TeX."""
    text = name_of(key)
    for index in () if isinstance(key, str) else key[1:]:
        text = text.replace("#", str(index), 1)
    return text.replace("_{:}", "")


@dataclass(eq=False)
class World:
    """Values are drawn when first read. The k-th size to be read gets ``sizes[k]``."""

    model: Model
    style: Style
    sizes: tuple[int, ...] = (2, 3)
    small: bool = False  # the sizes suit integration
    same_indices: bool = False  # indices coincide, and at a corner all symbols of one set
    precise: bool = False
    budget: int = limits.WORK
    #: The keys or stems in ``varied`` are drawn afresh, as variant number ``variant``.
    varied: frozenset[Key] = frozenset()
    variant: int = 0
    #: How far drawn values are moved within their sets, and the error of that, relative to them.
    shifts: Mapping[Key, Array] = field(default_factory=dict)
    slack: float = 0.0
    fixed: Mapping[Key, float] = field(default_factory=dict)
    # A draw's twins share these: the order in which sizes were read, and the work of all.
    size_order: dict[Key, int] = field(default_factory=dict)
    meter: list[int] = field(default_factory=lambda: [0])

    # What evaluation has found so far.
    drawn: dict[Key, Value] = field(default_factory=dict, init=False)
    unmoved: dict[Key, tuple[Domain, Value]] = field(default_factory=dict, init=False)
    memo: dict[object, Any] = field(default_factory=dict, init=False)
    reads: set[Key] = field(default_factory=set, init=False)
    defining: int = field(default=0, init=False)  # definitions being evaluated
    drawing: int = field(default=0, init=False)  # symbols whose sizes and bounds are
    unverified: list[Term] = field(default_factory=list, init=False)  # conditions
    work: int = field(default=0, init=False)
    piecewise: bool = field(default=False, init=False)  # met something that needs more draws
    absorbed: bool = field(default=False, init=False)  # met a sum in which one term hides another
    vanished: bool = field(default=False, init=False)  # met an empty sum, or a density of zero
    searched: bool = field(default=False, init=False)  # an unbounded set, for a peak

    def twin(self, **changes: Any) -> World:
        """The same draw, to be evaluated afresh."""
        other = replace(self, **changes)
        other.work = self.work
        return other

    def number(self, value: Value) -> Value:
        return value.promoted() if self.precise and not value.precise else value

    def integer(self, number: int) -> Value:
        """Always the same object, so that results which depend on an index can be reused."""
        if number not in self.memo:
            self.memo[number] = self.number(exact(float(number)))
        value: Value = self.memo[number]
        return value

    def spend(self, work: int) -> None:
        self.work += work
        self.meter[0] += work
        if self.work > self.budget:
            raise say.TOO_MUCH_WORK(limit=limits.WORK)

    @contextmanager
    def recording(self, hidden: Iterable[Key] = ()) -> Iterator[set[Key]]:
        """Collect the keys that are read; all but the ``hidden`` count for the caller too."""
        outer, inner = self.reads, set[Key]()
        self.reads = inner
        try:
            yield inner
        finally:
            outer |= inner.difference(hidden)
            self.reads = outer

    @contextmanager
    def aside(self) -> Iterator[set[Key]]:
        """Collect the keys that are read, and count none of them for the caller."""
        outer, self.reads = self.reads, set()
        try:
            yield self.reads
        finally:
            self.reads = outer


@dataclass(eq=False, slots=True)
class Context:
    """A world with some symbols bound by enclosing sums, integrals, derivatives or calls."""

    world: World
    bindings: Mapping[Key, Value] = field(default_factory=dict)
    batch: Batch = Batch()

    def __call__(self, term: Term) -> Value:
        world = self.world
        try:
            value = _RULES[type(term)](self, term)
        except Problem as problem:
            problem.at(term.span)
            raise
        world.spend(1 + value.data.size // (1 if world.precise else 400))
        return value

    @property
    def depth(self) -> int:
        return self.batch.depth

    @property
    def root(self) -> Context:
        return Context(self.world)

    def bind(self, bindings: Mapping[Key, Value]) -> Context:
        return Context(self.world, {**self.bindings, **bindings}, self.batch)

    def under(self, bindings: Mapping[Key, Value], term: Term) -> Value:
        """Evaluate with more bindings, which the caller does not count as read."""
        with self.world.recording(hidden=bindings):
            return self.bind(bindings)(term)

    def within(self, batch: Batch) -> Context:
        return Context(self.world, self.bindings, batch)

    def deeper(self, count: int) -> Context:
        return self.within(self.batch.deeper(count))

    def for_floats(self) -> None:
        if self.world.precise:
            raise NeedsFloats

    def for_quadrature(self, over_vector: bool = False, bounded: bool = False) -> None:
        self.for_floats()
        if self.world.style.spread == Spread.WILD:
            raise say.TOO_WILD()
        if over_vector and not self.world.small:
            raise NeedsSmallSizes
        self.world.searched |= not bounded

    @contextmanager
    def defining(self, name: str) -> Iterator[None]:
        self.world.defining += 1
        try:
            if self.world.defining > limits.DEFINITION_DEPTH + 1:
                raise say.DEFINITIONS_TOO_DEEP(name=name, limit=limits.DEFINITION_DEPTH)
            yield
        finally:
            self.world.defining -= 1

    def remembered(self, label: object, compute: Callable[[], Value]) -> Value:
        """A result that is computed again only if a binding that it reads has changed."""
        world, bindings = self.world, self.bindings
        known: tuple[dict[Key, Value | None], Value] | None = world.memo.get(label)
        if known and all(bindings.get(read) is value for read, value in known[0].items()):
            world.reads.update(known[0])
            return known[1]
        with world.recording() as reads:
            result = compute()
        world.memo[label] = {read: bindings.get(read) for read in reads}, result
        return result


class Recalling(Context):
    """With nothing bound, it computes each part of a formula once, however often that is edited."""

    def __call__(self, term: Term) -> Value:
        memo, label = self.world.memo, Same(term)
        if ("recalled", label) not in memo:
            context = self if isinstance(term, _ALGEBRA) else Context(self.world)
            memo["recalled", label] = Context.__call__(context, term)
        value: Value = memo["recalled", label]
        return value
