"""When a fit stops, and how it says that it has not reached a maximum."""

import warnings
from typing import NamedTuple

from .._core import validation as validate


class StoppingRule(NamedTuple):
    """Stop once an iteration gains at most ``tol`` nats a reading, or after ``max_iter``."""

    tol: float
    max_iter: int

    @classmethod
    def checked(cls, tol: float, max_iter: int) -> StoppingRule:
        """The rule from a user's arguments."""
        return cls(validate.non_negative("tol", tol), validate.count("max_iter", max_iter, 1))

    @property
    def out_of_iterations(self) -> str:
        """The reason to give when a fit uses up ``max_iter``."""
        return f"max_iter={self.max_iter} iterations were not enough"


def warn_of(failure: str | None) -> None:
    """Tell the caller of a fitting function why its result is not a maximum, if it is not."""
    if failure:
        warnings.warn(f"the fit has not converged: {failure}", RuntimeWarning, stacklevel=3)
