"""From a draw on which an inequality is true, climb towards one on which it is not."""

from collections.abc import Iterator

import numpy as np

from ..evaluate import Context, World
from ..meaning.claims import Claim
from ..numerics.domains import generator
from ..numerics.values import EPS, Array, Value, align, along_new_axis
from .moves import Moves

_ROUNDS = 6
_CANDIDATES = 96
_REACH = 12.0  # the longest shift; a positive number grows or shrinks by its exponential


def margins(claim: Claim, left: Value, right: Value) -> Array:
    """How far from false the inequality is, beside the size of the terms that went into it."""
    left, right = align(left, right, "compare")
    gap = (left - right) * (1 if claim.sign in (">", r"\ge", r"\succ", r"\succeq") else -1)
    data = np.nan_to_num(gap.data.real, nan=0, posinf=0, neginf=0)
    is_usable = np.isfinite(gap.data).all(axis=(-1, -2))
    if claim.sign.startswith((r"\succ", r"\prec")):
        data = np.linalg.eigvalsh(data)[..., None]
    relative = data.min(axis=(-1, -2)) / (gap.error.max(axis=(-1, -2)) / EPS + 1e-300)
    return np.asarray(np.where(is_usable & np.isfinite(relative), relative, np.inf))


def climb(claim: Claim, world: World) -> Iterator[World]:
    """Ever better draws. The caller must evaluate each before it asks for the next."""
    moves = Moves(world, [key for key in world.unmoved if key in world.drawn])
    rng = generator("climb", world.style)
    position = np.zeros(moves.size)
    for _ in range(_ROUNDS if moves.size else 0):
        lengths = 10 ** rng.uniform(-2, 0.5, (_CANDIDATES, 1))
        steps = lengths * rng.normal(size=(_CANDIDATES, moves.size))
        # Half of the candidates move only a few coordinates, and one stays where it is.
        steps[::2] *= rng.random((_CANDIDATES // 2, moves.size)) < max(0.2, 1.5 / moves.size)
        steps = (position + steps).clip(-_REACH, _REACH) - position
        steps[0] = 0
        context = moves.around(world, steps)
        best = margins(claim, *_sides(claim, context)).argmin()
        if best:
            position = position + steps[best]
            yield (world := moves.after(world, steps[best]))


def _sides(claim: Claim, context: Context) -> tuple[Value, Value]:
    left, right = (
        along_new_axis(context(side), _CANDIDATES, 0) for side in (claim.left, claim.right)
    )
    return left, right
