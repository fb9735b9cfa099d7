r"""Claims that hold up to a constant: with ``\propto``, or with a "const" in a side."""

from dataclasses import replace
from typing import Literal, Protocol

from ..diagnostics import Problem
from ..diagnostics import messages as say
from ..syntax import Statement, tree
from . import names, terms
from .claims import Claim
from .laws import ARBITRARY_HEADS
from .resolver import Resolver
from .symbols import varying
from .terms import Term


class _Chain(Protocol):
    @property
    def statement(self) -> Statement: ...
    @property
    def sides(self) -> tuple[Term | Problem, ...]: ...
    @property
    def resolve(self) -> Resolver: ...
    @property
    def varying(self) -> tuple[tree.Node, ...]: ...


def up_to_a_constant(claim: Claim, chain: _Chain, at: int, varying: tuple[Term, ...]) -> Claim:
    """The claim of step ``at``, with what it leaves open, if anything, and what varies."""
    kinds = {
        _constant_kind(claim.left),
        _constant_kind(claim.right),
        "factor" * (claim.sign == r"\propto"),
    } - {""}
    is_logarithm = isinstance(claim.left, terms.Apply) and claim.left.name == "ln"
    if (
        claim.sign == r"\propto"
        and is_logarithm
        and chain.resolve.follows("proportional logarithm")
    ):
        kinds = {"term"}
    if not kinds:
        return claim
    if len(kinds) > 1 or claim.sign not in ("=", r"\propto"):
        raise say.CONSTANT_IN_INEQUALITY()
    up_to: Literal["term", "factor"] = "term" if kinds == {"term"} else "factor"
    variables = varying or _variables(chain, at)
    left, right = (_without_evidence(side, up_to, variables) for side in (claim.left, claim.right))
    return replace(claim, left=left, sign="=", right=right, up_to=up_to, variables=variables)


def _without_evidence(side: Term, up_to: str, variables: tuple[Term, ...]) -> Term:
    """A posterior's normaliser is part of the constant, so it need not be integrated."""
    match side, up_to:
        case terms.Posterior(joint, _, own), "factor" if set(own).issuperset(variables):
            return joint
        case terms.Apply("ln", (terms.Posterior(joint, _, own),)), "term" if set(own).issuperset(
            variables
        ):
            return terms.apply("ln", joint)
    return side


def _constant_kind(side: Term) -> str:
    """Whether a const in the side is an added term or, as in an exponent, a factor."""
    count = sum(isinstance(part, terms.Unspecified) for part in side.walk())
    if not count:
        return ""
    if _constant_terms(side) == count:
        return "term"
    exponents = []
    for factor in side.factors if isinstance(side, terms.Multiply) else (side,):
        match factor:
            case terms.Apply("exp", (exponent,)) | terms.Power(terms.Constant("e"), exponent):
                exponents.append(exponent)
    if sum(map(_constant_terms, exponents)) == count:
        return "factor"
    raise say.MISPLACED_CONSTANT(side.span)


def _constant_terms(term: Term) -> int:
    if isinstance(term, terms.Add | terms.Negative):
        return sum(map(_constant_terms, term.children))
    return isinstance(term, terms.Unspecified)


def _variables(chain: _Chain, at: int) -> tuple[Term, ...]:
    """What varies: named by this step, the nearest other, the prose, or the first density."""
    statement, resolve = chain.statement, chain.resolve
    for step in sorted(range(len(statement.relations)), key=lambda k: (k > at, abs(k - at))):
        relation = statement.relations[step]
        if relation.sign == r"\propto" and relation.note:
            return varying(resolve, tree.items_of(relation.note))
        for side in (chain.sides[step + 1], chain.sides[step]):
            for part in side.walk() if isinstance(side, Term) else ():
                if isinstance(part, terms.Unspecified) and part.variables:
                    return part.variables
    if chain.varying:
        return varying(resolve, chain.varying)
    scope = resolve.scope
    for node in (node for side in statement.sides for node in side.walk()):
        factors = tree.factors_of(node)
        for first, second in zip(factors, factors[1:], strict=False):
            head, arguments = first.base, names.in_round_brackets(second.base)
            if (
                isinstance(head, tree.Name)
                and arguments
                and (head.letter in ARBITRARY_HEADS or head.letter in scope.builtins.densities)
            ) and (
                arguments.given
                or head.letter in scope.functions
                or head.letter not in scope.symbols
            ):
                return varying(resolve, arguments.items)
    raise say.WHAT_VARIES(statement.relations[at].span)
