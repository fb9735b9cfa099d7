"""Finishing EM with the maximiser, for models in which a stall of EM is no sign of a maximum.

EM can hardly move a variance that is near zero, or the parameters that its noise hides, however
much the likelihood would gain.
"""

import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from .._core.validation import FloatArray
from .em import Iterate, Run
from .newton import maximize
from .surface import Surface

# Above this many free numbers, a Hessian costs more than all the rest of a fit.
_MAX_HESSIAN = 30


class SearchChart[IterateT: Iterate](Protocol):
    """The coordinates of an ``em.Chart``, with the likelihood over them."""

    @property
    def size(self) -> int: ...

    @property
    def surface(self) -> Surface[Any]: ...

    def iterate_at(self, coordinates: FloatArray) -> IterateT: ...

    def final_iterate(self, coordinates: FloatArray, log_likelihood: float) -> IterateT:
        """Where a run ends, so it needs no E step."""


def finish_by_newton[IterateT: Iterate](
    run: Run[IterateT], chart_at: Callable[[IterateT], SearchChart[IterateT]]
) -> str | None:
    """Take the run to its end, and give any reason why that is not a maximum.

    EM goes on until it stalls or has cost as much as a few Hessians. A run without acceleration
    keeps to EM, and the maximiser only judges each stall.
    """
    size = chart_at(run.iterate).size
    full_hessian = size <= _MAX_HESSIAN
    run.converge(not full_hessian, 4 + size**2 / 4 if run.accelerate else math.inf)
    while run.iterations_left:
        chart = chart_at(run.iterate)
        rule = run.rule._replace(max_iter=run.iterations_left if run.accelerate else 1)
        restrictions = chart.surface.likelihood.restrictions
        summit = maximize(chart.surface, np.zeros(chart.size), run.history[-1], rule, full_hessian)
        if run.accelerate and summit.values:
            run.history += summit.values
            run.iterate = chart.final_iterate(summit.point, summit.values[-1])
        if summit.failure != rule.out_of_iterations:
            return summit.failure
        if not run.accelerate and chart.surface.likelihood.restrictions != restrictions:
            run.iterate = chart.iterate_at(np.zeros(chart.size))  # Its E step is out of date.
        run.advance(0, max(10 * size, len(run.history) // 4))
    return run.rule.out_of_iterations
