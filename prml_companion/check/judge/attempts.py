"""Try one claim on one draw."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ..diagnostics import Code, Problem
from ..diagnostics import messages as say
from ..diagnostics.problems import DivergenceError, InaccurateError
from ..evaluate import Context, Key, NeedsFloats, NeedsSmallSizes, Recalling, World
from ..evaluate.variables import bindings_for
from ..evaluate.world import Same, name_of
from ..meaning import terms
from ..meaning.claims import Claim
from ..meaning.terms import INFINITY, Definition, Term
from ..numerics.comparison import compare
from ..numerics.sampling import Spread
from ..numerics.values import COLUMN, Value
from .examples import drawn_in, flat, listed, shown, where
from .outcomes import Outcome, Shown

_WEAKER = {"<": r"\le", ">": r"\ge", r"\prec": r"\preceq", r"\succ": r"\succeq", r"\ne": "="}
_LARGEST_PRECISE = 150  # entries of a matrix beyond which high precision is too slow


class Attempts:
    """The values of a chain's sides. Each is computed once a draw, for both its relations."""

    def __init__(self) -> None:
        self._twins: dict[object, World] = {}
        self._values: dict[tuple[World, Same], Value | Exception] = {}
        self._work: Counter[Same] = Counter()
        self.allowance: int | None = None  # of work for one more value, if that is optional

    def work(self, claim: Claim) -> int:
        return self._work[Same(claim.left)] + self._work[Same(claim.right)]

    def value(self, side: Term, world: World, context: type[Context] = Context) -> Value:
        label = Same(side)
        if (world, label) not in self._values:
            budget, world.work = world.budget, self._work[label]
            world.budget = min(budget, world.work + (self.allowance or budget))
            try:
                self._values[world, label] = context(world)(side)
            except (Problem, NeedsFloats, NeedsSmallSizes) as problem:
                self._values[world, label] = problem
            except OverflowError, ZeroDivisionError, np.linalg.LinAlgError:
                self._values[world, label] = say.OVERFLOW(side.span)
            self._work[label], world.budget = world.work, budget
        value = self._values[world, label]
        if isinstance(value, Exception):
            raise value
        return value

    def counter_example(self, claim: Claim, world: World) -> Outcome | None:
        """None if the claim is true on this draw. Where doubles cannot tell, more digits may."""
        found, doubt = None, None
        try:
            found = self._compare(claim, world)
            if not (
                self._may_underflow(claim, world)
                if found
                else world.absorbed and not self.allowance
            ):
                return found
        except InaccurateError as problem:
            doubt = problem
        # On an optional draw an identity that is in doubt is let go: it will not be far from true.
        is_slow = any(value.data.size > _LARGEST_PRECISE for value in world.drawn.values())
        if doubt and (is_slow or (self.allowance and claim.sign == "=")):
            raise doubt
        if found and not world.style.spread and is_slow and not world.shifts:
            return found
        precise = self._twin(world, precise=True)
        try:
            found = self._compare(claim, precise)
        except NeedsFloats:
            if doubt:
                raise doubt from None
            if found and world.style.spread and self._has_a_zero(claim, world):
                raise say.UNDERFLOW() from None
            return found
        world.piecewise |= precise.piecewise
        # Far out, a strict inequality may be true by less than even these digits can show.
        is_far_out = world.style.spread == Spread.WILD or world.shifts or precise.absorbed
        if (
            found
            and claim.sign in _WEAKER
            and is_far_out
            and not self._compare(replace(claim, sign=_WEAKER[claim.sign]), precise)
        ):
            raise say.TOO_CLOSE()
        if precise.absorbed and not found:
            raise say.ABSORBED()
        return found

    def agrees(self, claim: Claim, world: World) -> bool:
        """The same in doubles alone, and without the words."""
        if claim.up_to or claim.rounding or claim.sign == r"\in":
            return self._compare(claim, world) is None
        left, right = (self.value(side, world, Recalling) for side in (claim.left, claim.right))
        return compare(left, claim.sign, right)

    def is_void(self, claim: Claim, world: World) -> bool:
        """Whether both sides are zero because a sum was empty, or a point outside a support."""
        sides = (claim.left, claim.right)
        if not world.vanished or any(isinstance(side, terms.Number) for side in sides):
            return False
        values = [self._values.get((world, Same(side))) for side in sides]
        return all(
            isinstance(value, Value) and not value.data.any() and not value.error.any()
            for value in values
        )

    def _twin(self, world: World, **changes: object) -> World:
        label = (world, *changes.items())
        if label not in self._twins:
            self._twins[label] = world.twin(**changes)
        return self._twins[label]

    def _may_underflow(self, claim: Claim, world: World) -> bool:
        """The error bounds do not see a product that has underflowed to zero."""
        return bool(world.style.spread or world.shifts) or self._has_a_zero(claim, world)

    def _has_a_zero(self, claim: Claim, world: World) -> bool:
        sides = (side for side in (claim.left, claim.right) if not isinstance(side, terms.Number))
        return any(not self.value(side, world).data.any() for side in sides)

    def _compare(self, claim: Claim, world: World) -> Outcome | None:
        try:
            left, right = self.value(claim.left, world), self.value(claim.right, world)
        except DivergenceError:
            if claim.sign == "=" and INFINITY in (claim.left, claim.right):
                return None
            raise
        if claim.up_to:
            return self._compare_up_to_a_constant(claim, world, left, right)
        if claim.sign == r"\in":
            if right.data.all():
                return None
            sides, headline = [shown("left", left)], say.OUTSIDE_SET()
        elif (
            claim.rounding
            and abs((left - right).data).max() <= claim.rounding * (1 + 1e-9)
            or compare(left, claim.sign, right)
        ):
            return None
        else:
            sides = [shown("left", left, right), shown("right", right, left)]
            headline = say.SIDES_DIFFER() if claim.sign == "=" else say.NOT_RELATED()
        example = f"{listed(sides)} {where(world)}"
        return Outcome(
            "fails", Code.DIFFERS, headline, example=example, values=(*sides, *drawn_in(world))
        )

    def _compare_up_to_a_constant(
        self, claim: Claim, world: World, left: Value, right: Value
    ) -> Outcome | None:
        other, second_left, second_right = self._varied(claim, world)
        if claim.up_to == "term":
            if compare(left + second_right, "=", right + second_left):
                return None
            quantity, first, second = "left - right", left - right, second_left - second_right
        else:
            if left.shape != right.shape:
                raise say.SHAPES_DIFFER(
                    action="compare", left=left.describe(), right=right.describe()
                )
            is_zero = [
                not (a.data.any() or b.data.any())
                for a, b in ((left, second_left), (right, second_right))
            ]
            if is_zero[0] == is_zero[1] and compare(
                _outer(left, second_right), "=", _outer(right, second_left)
            ):
                return None
            quantity = "left / right"
            first, second = (
                Value(a.data.astype(complex) / b.data.astype(complex), a.error)
                for a, b in ((left, right), (second_left, second_right))
            )
        before, after = (
            shown(quantity, first, second),
            shown(say.THEN(name=quantity), second, first),
        )
        changed = [value for value in other if value not in drawn_in(world)]
        headline = say.NOT_CONSTANT(quantity=quantity)
        example = say.NOT_CONSTANT_AT(
            headline=headline,
            first=flat(before),
            where=where(world),
            second=flat(after),
            changed=listed(changed),
        )
        values = (
            before,
            *drawn_in(world),
            after,
            *((say.THEN(name=name), rows) for name, rows in changed),
        )
        return Outcome("fails", Code.NOT_CONSTANT, headline, example=example, values=values)

    def _varied(self, claim: Claim, world: World) -> tuple[tuple[Shown, ...], Value, Value]:
        """Other values of the claim's variables, and both sides at those, in the same draw."""
        model, blocks = claim.model, list(filter(_is_a_part, claim.variables))
        whole: set[Key] = set()
        parts: set[Key] = set()
        for variable in claim.variables:
            if isinstance(variable, terms.Members):
                whole.add(variable.stem)
                continue
            with world.aside() as reads:
                Context(world)(variable)
            kinds = {key: draw.kind for key in reads if (draw := model.draw_of(name_of(key)))}
            drawn = {key for key, kind in kinds.items() if kind != "size"}
            indices = {key for key in drawn if kinds[key] == "integer"}
            (parts if variable in blocks else whole).update(drawn - indices or indices)
        varied = self._twin(world, varied=frozenset(whole), variant=1 + len(parts))
        if blocks:
            context, changed = Context(varied), []
            for block in blocks:
                value = Context(self._twin(world, varied=frozenset(parts), variant=1))(block)
                context = context.bind(bindings_for(context, block, value))
                changed.append(shown(getattr(block, "key", say.THE_ENTRY()), value))
            return (*changed, *drawn_in(varied)), context(claim.left), context(claim.right)
        left, right = self.value(claim.left, varied), self.value(claim.right, varied)
        if not any(key in whole or name_of(key) in whole for key in varied.reads):
            raise say.NOTHING_VARIES()
        return drawn_in(varied), left, right


def _is_a_part(variable: Term) -> bool:
    match variable:
        case terms.Entry() | terms.Symbol(definition=Definition(body=terms.Block())):
            return True
    return False


def _outer(left: Value, right: Value) -> Value:
    a, b = (Value(v.data.reshape(-1, 1), v.error.reshape(-1, 1), COLUMN) for v in (left, right))
    return a * b.T
