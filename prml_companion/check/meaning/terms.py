"""Terms: expressions in which every name has its meaning. ``evaluate`` has a rule for each class.

A symbol's key is its TeX in one spelling. A family's stem is such a key with ``#`` for each index.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any, Literal

from ..diagnostics import NOWHERE, Problem, Span

RUNNING = "#"  # the index that dots run over; no note can write it


@dataclass(frozen=True)
class Draw[Expression]:
    """A set that a symbol is drawn from, written as syntax in a scope and as terms in a model.

    ``kind`` is that of a ``numerics.domains.Domain``; or "support" for the support of the density
    ``source``; "like" for real arrays of the shape of ``source``; or "unnamed" for a set that the
    note does not describe, which is the whole space unless ``source`` names it.
    """

    kind: str
    shape: tuple[Expression, ...] = ()
    bounds: tuple[tuple[str, Expression], ...] = ()
    members: tuple[Expression, ...] = ()
    source: Expression | None = None

    @property
    def parts(self) -> tuple[Expression, ...]:
        source = () if self.source is None else (self.source,)
        return (*self.shape, *(bound for _, bound in self.bounds), *self.members, *source)


@dataclass(frozen=True)
class Term:
    span: Span = field(default=NOWHERE, compare=False, repr=False, kw_only=True)

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of its fields, apart from the span."""
        return self.__match_args__

    @cached_property
    def children(self) -> tuple[Term, ...]:
        """The terms that it is written with; the body of a definition is not among them."""
        return tuple(_terms_in([getattr(self, name) for name in self.parts]))

    @cached_property
    def _descendants(self) -> tuple[Term, ...]:
        found, waiting = [], list(reversed(self.children))
        while waiting:
            found.append(term := waiting.pop())
            waiting += reversed(term.children)
        return tuple(found)

    def walk(self) -> Iterator[Term]:
        """This term and all below it, parents first and from left to right."""
        return chain((self,), self._descendants)

    @cached_property
    def written(self) -> frozenset[str]:
        """The keys, stems and names of functions and densities that stand in it."""
        own = (getattr(self, field, None) for field in ("key", "stem", "name", "head"))
        return frozenset(filter(None, own)).union(*(child.written for child in self.children))


def rebuilt(term: Term, change: Callable[[Term], Term]) -> Term:
    """The term with each child changed; the very same object if none is."""
    changed = {id(old): new for old in term.children if (new := change(old)) is not old}
    if not changed:
        return term
    return type(term)(*(_changed(getattr(term, n), changed) for n in term.parts), span=term.span)


def _changed(part: Any, changed: dict[int, Term]) -> Any:
    if isinstance(part, Draw):
        return replace(part, **{name: _changed(old, changed) for name, old in vars(part).items()})
    if isinstance(part, tuple):
        return tuple([_changed(item, changed) for item in part])
    return changed.get(id(part), part)


def _terms_in(parts: Iterable[object]) -> list[Term]:
    found = []
    for part in parts:
        if isinstance(part, Term):
            found.append(part)
        elif isinstance(part, (tuple, Draw)):
            found += _terms_in(part if isinstance(part, tuple) else part.parts)
    return found


@dataclass(eq=False)
class Definition:
    """What a name stands for. All of its uses share this, and it may use itself."""

    name: str
    body: Term = field(repr=False)
    origin: Span = NOWHERE


@dataclass(frozen=True)
class Broken(Term):
    """Something that could not be resolved, and matters only if it is evaluated."""

    problem: Problem


# Names


@dataclass(frozen=True)
class Number(Term):
    value: Fraction


@dataclass(frozen=True)
class Constant(Term):
    name: Literal["pi", "e", "i", "infinity"]


@dataclass(frozen=True)
class Symbol(Term):
    """Drawn, bound by an operator around it, or defined."""

    key: str
    definition: Definition | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Member(Term):
    """A member of a family."""

    stem: str
    indices: tuple[Term, ...]
    definition: Definition | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Members(Term):
    """A whole family, as the variable that a constant is free of."""

    stem: str


@dataclass(frozen=True)
class Run(Term):
    """The items of a list that dots stand for: ``template`` at each value of ``RUNNING``."""

    first: Term
    last: Term
    template: Term


@dataclass(frozen=True)
class Unspecified(Term):
    """The "const" of a side, and the variables in its subscript."""

    variables: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Call(Term):
    """A definition's body, with each variable in ``pairs`` set to its argument."""

    definition: Definition
    pairs: tuple[tuple[Term, Term], ...] = ()


@dataclass(frozen=True)
class Substitution(Term):
    body: Term
    pairs: tuple[tuple[Term, Term], ...]


@dataclass(frozen=True)
class Shifted(Term):
    """A function of ``z_n`` that is called at ``z_{n-1}``: its body with the index moved."""

    letter: str
    index: Term
    pairs: tuple[tuple[Member, Member], ...]
    body: Term


@dataclass(frozen=True)
class Arbitrary(Term):
    """Any smooth function of its arguments. Without a ``codomain``, the model has one for it.

    ``cause`` is why a piece of a formula could not be read, if this stands in for that piece.
    """

    name: str
    codomain: Draw[Term] | None
    arguments: tuple[Term, ...]
    cause: Problem | None = field(default=None, compare=False)


# Algebra


@dataclass(frozen=True)
class Add(Term):
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Negative(Term):
    operand: Term


@dataclass(frozen=True)
class Multiply(Term):
    factors: tuple[Term, ...]


@dataclass(frozen=True)
class Reciprocal(Term):
    operand: Term


@dataclass(frozen=True)
class Dot(Term):
    """An inner product between two columns, and otherwise a product."""

    left: Term
    right: Term


@dataclass(frozen=True)
class Power(Term):
    base: Term
    exponent: Term


@dataclass(frozen=True)
class Transpose(Term):
    """``unless_scalar`` is what a prime, or a ``T`` that is also a symbol, makes of a scalar."""

    operand: Term
    unless_scalar: Term | None = None


@dataclass(frozen=True)
class Bars(Term):
    """A determinant, a length or an absolute value."""

    operand: Term


@dataclass(frozen=True)
class Apply(Term):
    """A built-in function."""

    name: str
    arguments: tuple[Term, ...]


@dataclass(frozen=True)
class Test(Term):
    """A comparison: 1 where it is true, and 0 elsewhere."""

    left: Term
    sign: str
    right: Term


@dataclass(frozen=True)
class Within(Term):
    """1 if the element lies in the set, and otherwise 0."""

    element: Term
    region: Draw[Term]


@dataclass(frozen=True)
class Cases(Term):
    """Pairs of a value and the tests under which it is taken."""

    cases: tuple[tuple[Term, tuple[Term, ...]], ...]


# Arrays


@dataclass(frozen=True)
class Identity(Term):
    size: Term | None = None


@dataclass(frozen=True)
class Ones(Term):
    size: Term | None = None


@dataclass(frozen=True)
class Stack(Term):
    items: tuple[Term, ...]


@dataclass(frozen=True)
class Matrix(Term):
    rows: tuple[tuple[Term, ...], ...]


@dataclass(frozen=True)
class Entry(Term):
    array: Term
    indices: tuple[Term, ...]


@dataclass(frozen=True)
class Every(Term):
    """The colon or dot that stands for all values of an index."""


@dataclass(frozen=True)
class Column(Term):
    matrix: Term
    index: Term


@dataclass(frozen=True)
class Block(Term):
    """One block of a partition. ``hints`` are the shapes that its blocks were declared with."""

    source: Term
    hints: tuple[tuple[Draw[Term] | None, ...], ...]
    position: tuple[int, int]


@dataclass(frozen=True)
class Eigen(Term):
    """The eigenvalues or the eigenvectors. ``order`` is 1 if they rise and -1 if they fall."""

    matrix: Term
    vectors: bool
    order: int


# Calculus


@dataclass(frozen=True)
class Series(Term):
    """A sum or product between limits, over a set, or else over the index's natural range."""

    is_sum: bool
    variable: Term
    over: tuple[Term, Term] | Draw[Term] | None
    tests: tuple[Term, ...]
    body: Term


@dataclass(frozen=True)
class Integral(Term):
    """Between limits, over a set, or else over the whole set that its variable lies in.

    ``over_states`` says that the variable has an arbitrary density, so that this is a finite sum.
    """

    variable: Term
    over: tuple[Term, Term] | Draw[Term] | None
    body: Term
    over_states: bool = False


@dataclass(frozen=True)
class WeightedSum(Term):
    """The integral by some positive measure: a sum over a few points, with random weights."""

    variable: Term
    body: Term


@dataclass(frozen=True)
class Limit(Term):
    variable: Term
    target: Term
    side: int
    body: Term


@dataclass(frozen=True)
class Derivative(Term):
    """With ``transposed``, a gradient is a row, and a Jacobian has a row for each variable."""

    body: Term
    variable: Term
    transposed: bool = False


@dataclass(frozen=True)
class Preimage(Term):
    """The value of ``variable`` at which ``body`` equals ``image``."""

    variable: Term
    body: Term
    image: Term


@dataclass(frozen=True)
class Optimum(Term):
    """The least (``sense`` -1) or greatest value of ``body``, or with ``where`` its place."""

    variable: Term
    over: Draw[Term] | None
    body: Term
    sense: int
    where: bool


# Probability


@dataclass(frozen=True)
class Density(Term):
    """A built-in density. Without a ``point`` it names a distribution."""

    name: str
    point: Term | None
    parameters: tuple[Term, ...]


@dataclass(frozen=True)
class Table(Term):
    """A marginal or conditional of the arbitrary joint density ``head``."""

    head: str
    own: tuple[Term, ...]
    given: tuple[Term, ...]


@dataclass(frozen=True)
class Event(Term):
    """The variable called ``label`` takes a value."""

    label: str
    value: Term


@dataclass(frozen=True)
class Chance(Term):
    """A density that nothing declares. Those with one ``head`` obey the sum and product rules."""

    head: str
    own: tuple[Event, ...]
    given: tuple[Event, ...] = ()
    parameters: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Posterior(Term):
    """``joint / evidence``, as a density of ``variables``."""

    joint: Term
    evidence: Term
    variables: tuple[Term, ...]


@dataclass(frozen=True)
class Expectation(Term):
    """Over the random variables named in ``over``, or else over all that are not ``given``."""

    body: Term
    over: tuple[str, ...] = ()
    given: tuple[Term, ...] = ()


INFINITY = Constant("infinity")
WHOLE_LINE = (Negative(INFINITY), INFINITY)
#: The terms that bind their ``variable``.
Binder = Series | Integral | WeightedSum | Limit | Optimum


def number(value: int | Fraction) -> Number:
    return Number(Fraction(value))


def difference(left: Term, right: Term) -> Term:
    return Add((left, Negative(right)))


def ratio(upper: Term, lower: Term) -> Term:
    return Multiply((upper, Reciprocal(lower)))


def apply(name: str, *arguments: Term) -> Term:
    return Apply(name, arguments)


def inverse(base: Term) -> Term:
    return Power(base, Negative(number(1)))


#: The operations that bind no variable and need only the values of their parts.
OPERATIONS = (Add, Negative, Multiply, Dot, Reciprocal, Power, Apply, Transpose)
