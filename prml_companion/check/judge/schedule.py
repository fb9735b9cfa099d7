"""Which draws a claim is tried on: their sizes, and how wild their values are."""

from typing import Literal, NamedTuple

from ..evaluate import World
from ..meaning.claims import Model
from ..numerics.domains import generator
from ..numerics.sampling import Corners, Spread, Style

Sizes = Literal["distinct", "with ones", "equal", "large", "larger", "huge", "tiny"]
ORDINARY, BROAD, WILD = Spread


class Plan(NamedTuple):
    number: int
    spread: Spread
    sizes: Sizes
    corners: Corners = Corners.NONE
    same_indices: bool = False
    lean: int = 0


_FIRST: tuple[Sizes, ...] = ("distinct", "distinct", "with ones", "equal")
_EXPLORING = (
    Plan(0, BROAD, "large"),
    Plan(0, WILD, "distinct"),
    Plan(0, BROAD, "distinct", lean=-1),
    Plan(0, BROAD, "distinct", lean=1),
    Plan(0, BROAD, "with ones", same_indices=True),
    Plan(0, BROAD, "huge"),
    Plan(0, BROAD, "distinct"),
    Plan(0, ORDINARY, "larger"),
    Plan(0, ORDINARY, "equal", Corners.ALL, same_indices=True),
    Plan(0, ORDINARY, "distinct", Corners.ALL),
    Plan(0, WILD, "with ones"),
    Plan(0, WILD, "equal", same_indices=True),
    Plan(0, BROAD, "with ones", Corners.ALL),
)
# A vector that is integrated over has at most three entries, and often shares those with another.
_SMALL = ((2, 3), (3, 2), (1, 2, 3), (2, 1), (1, 2), (2, 2), (1, 1, 2), (2, 1, 1), (1,), (2, 2, 1))
_TINY = ((1,), (1,), (2, 1), (1, 2), (2,), (2,))
_PATIENCE = 40  # ordinary draws, after which broader ones may meet the conditions instead


def ordinary(number: int) -> Plan:
    spread = Spread(number % 3) if number > _PATIENCE else ORDINARY
    return Plan(number, spread, _FIRST[number % 4], same_indices=number % 3 == 1)


def exploring(count: int, is_identity: bool) -> Plan:
    """An identity need not hold where a number is exactly zero; other claims must."""
    lap, place = divmod(count, len(_EXPLORING))
    plan = _EXPLORING[place]._replace(number=1000 + count)
    if plan.lean and lap:  # to the far ends once, and then anywhere
        return plan._replace(spread=WILD, lean=plan.lean * (lap == 1))
    if plan.corners and is_identity:
        return plan._replace(corners=Corners.SINGULAR)
    return plan


def tiny(number: int) -> Plan:
    """For a counter-example that can be followed by hand."""
    return Plan(number, ORDINARY, "tiny", same_indices=number % 3 == 1)


def world_of(model: Model, plan: Plan, seed: int, small: bool) -> World:
    style = Style(
        seed, plan.number, plan.spread, plan.corners, 1 if plan.sizes == "tiny" else 3, plan.lean
    )
    return World(
        model, style, _sizes(plan, seed, small), small or plan.sizes == "tiny", plan.same_indices
    )


def _sizes(plan: Plan, seed: int, small: bool) -> tuple[int, ...]:
    if plan.sizes == "tiny":
        return _TINY[plan.number]
    if small:
        number = plan.number ^ (seed % 2) if plan.number % len(_SMALL) < 2 else plan.number
        return _SMALL[number % len(_SMALL)]
    rng = generator("sizes", seed, plan.number)
    distinct = [
        *rng.permutation([2, 3, 4, 5]).tolist(),
        *rng.permutation([6, 7, 8]).tolist(),
        *range(9, 21),
    ]
    if plan.sizes == "equal":
        return (distinct[0],)
    if plan.sizes == "with ones":
        return tuple(rng.permutation([1, 2, 3]).tolist() + rng.integers(1, 5, 5).tolist())
    if plan.sizes in ("larger", "huge"):
        least, most = (30, 60) if plan.sizes == "larger" else (200, 3000)
        return tuple(rng.permutation([*rng.integers(least, most, 2), 2])[:2].tolist() + distinct)
    return (
        tuple(rng.permutation([9, 10, 11, 12]).tolist() + distinct)
        if plan.sizes == "large"
        else tuple(distinct)
    )
