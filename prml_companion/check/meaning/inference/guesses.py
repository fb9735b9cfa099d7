"""What a reading may assume beyond the notation."""

from dataclasses import dataclass
from typing import Literal

from ..terms import Term
from .rewriting import Rule

#: Each of these only narrows the sets that unknowns are drawn from.
Narrowing = Literal["symmetric", "positive", "independent", "constant"]


@dataclass(frozen=True)
class Guess:
    """The empty guess assumes nothing.

    Attributes:
        rules: Equations whose left sides are replaced by their right sides, in this order.
        premise: An equation that the draws are moved to meet.
        computes: Whether integrals, limits and series are worked out, not left arbitrary.
        dimension: The symbol that is the length of the vectors.
        varying: What a constant is free of, where the note does not say.
        has_one_mean: Whether all expectations are the same, whatever their subscripts.
        lists_all_values: Whether the values that a variable is given are all that it has.
        transposed_too: Whether a matrix that is written transposed may be symmetric.
    """

    rules: tuple[Rule, ...] = ()
    premise: Rule | None = None
    computes: bool = False
    narrowings: frozenset[Narrowing] = frozenset()
    dimension: str | None = None
    varying: Term | None = None
    has_one_mean: bool = False
    lists_all_values: bool = False
    transposed_too: bool = False
