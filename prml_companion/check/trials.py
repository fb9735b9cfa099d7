"""Try the relations of one chain on successive draws, until each is settled."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .comparison import compare
from .errors import (
    BadDrawError,
    CheckError,
    DivergesError,
    DomainError,
    ExplosionError,
    IllFormedError,
    InaccurateError,
    NeedsFloats,
    NeedsSmallSizes,
    OutOfRangeError,
    RejectedError,
)
from .nodes import INFINITY, Node
from .numerics import rules  # noqa: F401
from .numerics.domains import Style
from .numerics.values import COLUMN, Value
from .numerics.variables import bindings_for
from .numerics.world import Context, World
from .scope import Scope
from .wording import describe, show

# The k-th size that a chain reads is the k-th of a row, so that sizes differ from one another.
_SIZES = (
    (2, 3, 4, 5, 6),
    (3, 2, 5, 4, 2),
    (4, 1, 3, 2, 5),
    (1, 4, 2, 3, 3),
    (3, 2, 2, 4),
    (2, 3, 3, 2),
)
_SMALL_SIZES = (
    *((2, 3, 3, 2), (3, 2, 2, 1), (1, 2, 3, 2), (2, 1, 3, 1), (1, 1, 2, 2)),
    *((2, 2, 1, 1), (1, 2, 1, 2), (2, 1, 1, 2), (1, 1, 1, 1), (2, 1, 2, 1), (2, 2, 2, 2)),
)
_LARGE_SIZES = (8, 6, 7, 5)
_TINY_SIZES = ((1,), (1,), (2, 1), (1, 2), (2,), (2,))
_DRAWS = 4
_MANY_DRAWS = 24  # for free indices and functions with corners; inequalities get more
_CHEAP = 15_000  # operations after which no draws beyond the usual ones are tried
_BAD_DRAWS = 14
_REJECTIONS = 300

Plan = Literal["usual", "small", "tiny"]


@dataclass(frozen=True)
class Claim:
    """``left relation right``; with ``variables``, up to a constant factor or term in them."""

    left: Node
    relation: str
    right: Node
    up_to: Literal["", "factor", "term"] = ""
    variables: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Outcome:
    status: Literal["holds", "fails", "unchecked"]
    message: str
    cause: CheckError | None = None


class Trials:
    """The draws of one chain. Each side is evaluated once a draw, for both of its relations."""

    def __init__(self, scope: Scope, seed: int) -> None:
        self._scope, self._seed = scope, seed
        self._worlds: dict[object, World] = {}
        self._values: dict[tuple[World, int], Value | Exception] = {}
        self._work: Counter[int] = Counter()
        self._claims: list[Claim] = []  # keeps alive the sides whose ids are keys above

    def judge(self, claim: Claim) -> Outcome:
        self._claims.append(claim)
        try:
            with np.errstate(all="ignore"):
                try:
                    return self._judge(claim, "usual")
                except NeedsSmallSizes:
                    return self._judge(claim, "small")
        except IllFormedError as error:
            return Outcome("fails", str(error))
        except CheckError as error:
            return Outcome("unchecked", str(error), error)
        except RecursionError:
            return Outcome("unchecked", "definitions and brackets are nested too deep")

    def _judge(self, claim: Claim, plan: Plan) -> Outcome:
        agreed, wanted = 0, _DRAWS if claim.relation == "=" else 4 * _MANY_DRAWS
        setbacks: list[CheckError] = []
        undefined: DomainError | None = None
        for number in range(_REJECTIONS):
            world = self._world(plan, number)
            try:
                if counter_example := self._try(claim, world):
                    return Outcome("fails", self._smaller(claim, plan) or counter_example)
                agreed += 1
            except RejectedError as error:
                rejection = error
            except BadDrawError as error:
                setbacks.append(error)
            except DomainError as error:
                undefined = undefined or DomainError(f"{error}, {describe(world)}")
                setbacks.append(error)
            if world.piecewise:
                wanted = max(wanted, _MANY_DRAWS)
            costly = self._work[id(claim.left)] + self._work[id(claim.right)] > _CHEAP
            if agreed >= (_DRAWS if costly else wanted) or len(setbacks) >= _BAD_DRAWS + agreed:
                break
        if undefined:
            raise undefined
        if agreed >= _DRAWS - 1 and not any(isinstance(e, ExplosionError) for e in setbacks):
            manner = {"": "", "factor": " up to a constant factor", "term": " up to a constant"}
            return Outcome("holds", f"true{manner[claim.up_to]} on {agreed} random draws")
        if not setbacks:
            raise rejection
        one_sided = [error for error in setbacks if isinstance(error, DivergesError)]
        if one_sided and not agreed and claim.relation == "=":
            raise IllFormedError(str(one_sided[0]))
        if not agreed and all(isinstance(error, OutOfRangeError) for error in setbacks):
            raise IllFormedError(str(setbacks[0]))
        raise next((error for error in setbacks if type(error) is not BadDrawError), setbacks[0])

    def _world(self, plan: Plan, number: int) -> World:
        if (plan, number) not in self._worlds:
            table = {"usual": _SIZES, "small": _SMALL_SIZES, "tiny": _TINY_SIZES}[plan]
            wide = plan == "usual" and number > _DRAWS + 3 and number % 2 == 1
            style = Style(self._seed, number, wide, 1 if plan == "tiny" else 3)
            sizes = (
                _LARGE_SIZES
                if wide and number > _MANY_DRAWS and number % 8 == 1
                else table[number % len(table)]
            )
            world = World(self._scope, style, sizes, small=plan != "usual")
            self._worlds[plan, number] = world
        return self._worlds[plan, number]

    def _twin(self, world: World, **changes: object) -> World:
        key = (world, *changes.items())
        if key not in self._worlds:
            self._worlds[key] = world.twin(absorbed=False, **changes)
        return self._worlds[key]

    def _smaller(self, claim: Claim, plan: Plan) -> str | None:
        for number in range(len(_TINY_SIZES) if plan == "usual" else 3):
            try:
                if counter_example := self._try(claim, self._world("tiny", number)):
                    return counter_example
            except CheckError:
                continue
        return None

    def _try(self, claim: Claim, world: World) -> str | None:
        """A counter-example, or None. Where doubles cannot tell, high precision is tried."""
        counter_example, doubt = None, None
        try:
            counter_example = self._compare(claim, world)
            if not (self._may_underflow(claim, world) if counter_example else world.absorbed):
                return counter_example
        except InaccurateError as error:
            doubt = error
        precise = self._twin(world, precise=True)
        try:
            counter_example = self._compare(claim, precise)
        except NeedsFloats:
            if doubt:
                raise doubt from None
            return counter_example
        world.piecewise |= precise.piecewise
        if precise.absorbed and not counter_example:
            raise InaccurateError("the terms of a sum differ by more than 100 orders of magnitude")
        return counter_example

    def _may_underflow(self, claim: Claim, world: World) -> bool:
        """The error bounds do not see a product that has underflowed to zero."""
        sides = (side for side in (claim.left, claim.right) if side.op != "number")
        return world.style.wide or any(not self._value(side, world).data.any() for side in sides)

    def _value(self, side: Node, world: World) -> Value:
        key = world, id(side)
        if key not in self._values:
            world.work = self._work[id(side)]
            try:
                self._values[key] = Context(world)(side)
            except (CheckError, NeedsFloats, NeedsSmallSizes) as error:
                self._values[key] = error
            except (OverflowError, ZeroDivisionError, np.linalg.LinAlgError):
                self._values[key] = InaccurateError("a value overflowed, or hit a pole")
            self._work[id(side)] = world.work
        value = self._values[key]
        if isinstance(value, Exception):
            raise value
        return value

    def _compare(self, claim: Claim, world: World) -> str | None:
        values = []
        for side, other, which in (
            (claim.left, claim.right, "left"),
            (claim.right, claim.left, "right"),
        ):
            try:
                values.append(self._value(side, world))
            except ExplosionError as error:
                if other == INFINITY and claim.relation == "=":
                    return None
                finite = self._value(other, world)
                raise DivergesError(
                    f"on the {which}, {error}; the other side is {show(finite)} {describe(world)}"
                ) from None
        left, right = values
        if not claim.up_to:
            if compare(left, claim.relation, right):
                return None
            return f"left = {show(left, right)}, right = {show(right, left)} {describe(world)}"
        second_left, second_right = self._varied(claim, world)
        if claim.up_to == "term":
            if compare(left + second_right, "=", right + second_left):
                return None
            quantity, first, second = "left - right", left - right, second_left - second_right
        else:
            if left.shape != right.shape:
                raise IllFormedError(f"cannot compare {left.describe()} and {right.describe()}")
            zero = [
                all(not v.data.any() for v in pair)
                for pair in ((left, second_left), (right, second_right))
            ]
            if zero[0] == zero[1] and compare(
                _outer(left, second_right), "=", _outer(right, second_left)
            ):
                return None
            quantity = "left / right"
            first, second = (
                Value(a.data.astype(complex) / b.data.astype(complex), a.error)
                for a, b in ((left, right), (second_left, second_right))
            )
        return (
            f"{quantity} is not constant: it is {show(first, second)} {describe(world)}, "
            f"but {show(second, first)} at another value of the variable"
        )

    def _varied(self, claim: Claim, world: World) -> tuple[Value, Value]:
        """Both sides in the same draw, but with other values of the claim's variables."""
        blocks = [
            variable
            for variable in claim.variables
            if variable.op == "entry"
            or getattr(self._scope.symbols.get(variable.args[0]), "op", "") == "block"
        ]
        whole: set[object] = set()
        parts: set[object] = set()
        for variable in claim.variables:
            if variable.op == "family":
                whole.add(variable.args[0])
                continue
            with world.recording() as reads:
                Context(world)(variable)
            drawn = {key for key in reads if self._scope.domain_of(key) != "size"}
            indices = {key for key in drawn if self._scope.domain_of(key) == "integer"}
            (parts if variable in blocks else whole).update(drawn - indices or indices)
        varied = self._twin(world, varied=frozenset(whole), variant=1 + len(parts))
        context = Context(varied)
        for block in blocks:
            value = Context(self._twin(world, varied=frozenset(parts), variant=1))(block)
            context = context.bind(bindings_for(context, block, value))
        if blocks:
            return context(claim.left), context(claim.right)
        values = self._value(claim.left, varied), self._value(claim.right, varied)
        if not any(
            key in whole or (isinstance(key, tuple) and key[0] in whole) for key in varied.reads
        ):
            raise CheckError("neither side depends on the variable that the constant is free of")
        return values


def _outer(left: Value, right: Value) -> Value:
    a, b = (Value(v.data.reshape(-1, 1), v.error.reshape(-1, 1), COLUMN) for v in (left, right))
    return a * b.T
