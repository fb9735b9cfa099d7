"""The ranges that follow from use: under a logarithm or a root, as a variance, as a limit."""

from collections.abc import Container, Iterable

from .. import terms
from ..dependence import names_in, reach
from ..terms import Term, number
from .fitting import unknown_of

_OF_POSITIVES = ("ln", "gamma", "lngamma", "digamma", "betafunction", "factorial", "binomial")
#: For each density, which of its point and its parameters are positive (+) or shares (1).
_PARAMETERS = {
    "gaussian": "..+",
    "student": "..++",
    "beta": "1++",
    "von Mises": "..+",
    "uniform": "...",
    "bernoulli": ".1",
    "binomial": "nn1",
    "poisson": "n+",
}


class Ranges:
    """The unknowns that some terms need to be ``positive``, ``shares`` below one, or whole.

    A matrix among the ``positive`` is positive definite. ``counts`` are 1 or more.
    """

    def __init__(self, roots: Iterable[Term], matrices: Container[str]) -> None:
        self._matrices = matrices
        self.positive: set[str | None] = set()
        self.shares: set[str | None] = set()
        self.whole: set[str | None] = set()
        self.counts: set[str | None] = set()
        for term in reach(*roots):
            self._look_at(term)

    def _look_at(self, term: Term) -> None:
        match term:
            case terms.Apply(name, arguments) if name in _OF_POSITIVES:
                for argument in arguments:
                    self._make_positive(argument)
            case terms.Power(terms.Negative(terms.Number()), exponent):
                self.whole |= names_in(exponent)
            case terms.Power(base, exponent) if not _is_whole(exponent):
                self._make_positive(base)
            case terms.Density(name, point, parameters):
                roles = _PARAMETERS.get(name, "++++")
                for role, part in zip(roles, (point, *parameters), strict=False):
                    if part and role != ".":
                        self._make_positive(part)
                        self.shares.update([unknown_of(part)] * (role == "1"))
                        self.whole.update([unknown_of(part)] * (role == "n"))
            case terms.Series(over=(low, high)) | terms.Run(low, high):
                self._make_counts(high)
                self._make_counts(low)
            case terms.Test(left, "=" | r"\ne", right):
                self.whole.update(map(unknown_of, (left, right)))
            case terms.Identity(Term() as size) | terms.Ones(Term() as size):
                self._make_counts(size)
            case terms.Optimum(over=terms.Draw("integer", bounds=bounds)):
                self._make_counts(bounds[-1][1])

    def _make_counts(self, term: Term) -> None:
        self.counts.update(map(unknown_of, term.walk()))

    def _make_positive(self, term: Term) -> None:
        match term:
            case terms.Add((one, terms.Negative(part))) if one == number(1) and unknown_of(part):
                self.shares.add(unknown_of(part))
            case terms.Add(parts):
                for part in parts:
                    if not (isinstance(part, terms.Power) and _is_whole(part.exponent)):
                        self._make_positive(
                            part.operand if isinstance(part, terms.Negative) else part
                        )
            case terms.Power(base, exponent):
                if not (isinstance(base, terms.Add) and exponent == number(2)):
                    self._make_positive(base)
            case terms.Multiply() | terms.Dot() | terms.Reciprocal():
                transposed = [p.operand for p in term.children if isinstance(p, terms.Transpose)]
                for part in term.children:
                    if part not in transposed and (not transposed or self._has_matrix(part)):
                        self._make_positive(part)
            case terms.Bars(inner) | terms.Apply("det", (inner,)) if self._has_matrix(inner):
                self._make_positive(inner)
            case terms.Series(body=body) | terms.WeightedSum(body=body) | terms.Expectation(body):
                self._make_positive(body)
            case terms.Entry(array) if not self._has_matrix(array):
                self._make_positive(array)
            case _:
                self.positive.add(unknown_of(term))

    def _has_matrix(self, term: Term) -> bool:
        return any(unknown_of(part) in self._matrices for part in term.walk())


def _is_whole(exponent: Term) -> bool:
    exponent = exponent.operand if isinstance(exponent, terms.Negative) else exponent
    return isinstance(exponent, terms.Number) and exponent.value.denominator == 1
