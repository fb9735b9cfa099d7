"""When an EM fit stops, and how it says so."""

import warnings
from collections.abc import Sequence

from ..._core import validation as validate


class StoppingRule:
    """Stop once an iteration gains at most ``tol`` nats a point, or after ``max_iter``."""

    def __init__(self, tol: float, max_iter: int) -> None:
        self.tol = validate.non_negative("tol", tol)
        self.max_iter = validate.count("max_iter", max_iter, minimum=1)

    def converged(self, history: Sequence[float], size: int) -> bool:
        return self.tol > 0 and len(history) > 1 and history[-1] - history[-2] <= self.tol * size

    def finished(self, history: Sequence[float], size: int) -> bool:
        return len(history) > self.max_iter or self.converged(history, size)

    def warn_unless(self, converged: bool) -> None:
        """Warn the caller of ``fit``, unless ``tol=0`` asked for a fixed number of iterations."""
        if self.tol > 0 and not converged:
            message = f"EM has not converged after max_iter={self.max_iter} iterations"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
