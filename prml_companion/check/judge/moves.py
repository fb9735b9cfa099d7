"""Move the continuous symbols of a draw about, as one vector of coordinates."""

import numpy as np

from ..evaluate import Context, Key, World
from ..numerics.domains import contains, moved
from ..numerics.values import Array

_MARGIN = 1e-7  # nearer than this to the edge of an open set counts as on it


class Moves:
    """The coordinates of some keys, which the world has already drawn."""

    def __init__(self, world: World, keys: list[Key]) -> None:
        self.keys, self._first = keys, world.unmoved
        lengths = [world.unmoved[key][0].freedom for key in keys]
        self._cuts = np.cumsum(lengths)[:-1]
        self.size = sum(lengths)

    def _shifts(self, world: World, steps: Array) -> dict[Key, Array]:
        parts = zip(self.keys, np.split(steps, self._cuts, axis=-1), strict=True)
        return {key: world.shifts.get(key, 0) + part for key, part in parts}

    def after(self, world: World, step: Array, slack: float = 0.0) -> World:
        return world.twin(shifts={**world.shifts, **self._shifts(world, step)}, slack=slack)

    def around(self, world: World, steps: Array) -> Context:
        """A context that evaluates at each row of ``steps`` at once."""
        shifts = self._shifts(world, steps)
        values = {
            key: moved(*world.unmoved.get(key, self._first[key]), shift)
            for key, shift in shifts.items()
        }
        return Context(world).deeper(len(steps)).bind(values)


def is_inside(world: World) -> bool:
    """Whether all that has been moved is still clear of the edge of its set."""
    for key in (key for key in world.shifts if key in world.drawn):
        (domain, start), value = world.unmoved[key], world.drawn[key]
        has_collapsed = (
            domain.kind == "definite" and abs(value.data).max() < _MARGIN * abs(start.data).max()
        )
        if has_collapsed or not contains(domain, value, _MARGIN):
            return False
    return True
