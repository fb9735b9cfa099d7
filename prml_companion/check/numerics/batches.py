"""The leading axes along which integrals and derivatives evaluate many points at once."""

from typing import NamedTuple

from ..diagnostics import limits
from ..diagnostics import messages as say


class Batch(NamedTuple):
    depth: int = 0  # axes in use
    nodes: int = 1  # their total length
    dimensions: int = 0  # being integrated over

    def deeper(self, count: int, dimensions: int = 0) -> Batch:
        """With one more axis, of ``count`` points."""
        if self.dimensions + dimensions > limits.DIMENSIONS:
            raise say.TOO_MANY_DIMENSIONS(limit=limits.DIMENSIONS)
        if self.nodes * count > limits.NODES or self.depth > 20:
            raise say.TOO_MANY_POINTS(limit=limits.NODES)
        return Batch(self.depth + 1, self.nodes * count, self.dimensions + dimensions)
