"""Decide what a displayed relation is meant as, if it turns out not to be an identity."""

from enum import Enum, auto

from ..syntax import Role, Statement
from ..syntax.tree import Name
from ..tex.vocabulary import ORDERINGS
from . import names, terms
from .assumptions import is_range, lone_symbol
from .chains import Chain
from .definitions import gives_way
from .dependence import reach, unknowns
from .prose import Lead
from .readings import bearing_on
from .resolver import Resolver
from .scope import Defined, Grade, Scope
from .terms import Term


class Intent(Enum):
    CLAIM = auto()  # so it fails
    PREMISE = auto()
    STATIONARY = auto()  # a premise that sets a derivative to zero
    UPDATE = auto()  # the symbol on the left takes a new value
    REDEFINITION = auto()
    PERHAPS_PREMISE = auto()
    PERHAPS_LONE = auto()  # the same, of an equation for a free symbol, which no edit can mend
    PERHAPS_REDEFINITION = auto()


def is_side_condition(statement: Statement, scope: Scope) -> bool:
    r"""As in ``..., \quad i \ne j``: set apart, it gives a free symbol a range or a bound."""
    if statement.role == Role.CONDITION:
        return True
    if statement.role == Role.STEP and not statement.trailing:
        return False
    sides = statement.sides[:1] if statement.signs[:1] == (r"\in",) else statement.sides
    listed = [name for side in sides for name in names.listed_names(side) if name]
    free = [name for name in listed if not isinstance(scope.symbols.get(names.key(name)), Defined)]
    if statement.signs[:1] == (r"\in",) or is_range(statement):
        return bool(free)
    return ORDERINGS.union([r"\ne"]).issuperset(statement.signs) and any(
        not (n.sub or n.sup) for n in free
    )


def is_substitution(statement: Statement, scope: Scope) -> bool:
    """As in "with a = 2b" beside a step: it gives a free symbol a value, or a matrix a form."""
    if statement.role == Role.STEP or statement.signs != ("=",):
        return False
    resolve = Resolver(scope)
    left, right = map(resolve.attempt, statement.sides)
    if not left or not right:
        return False
    return bool(lone_symbol(resolve, left, right)) or (
        statement.role == Role.EXPLANATION and _normalises(left, right)
    )


def intent_of(chain: Chain, at: int, lead: Lead, is_first: bool) -> Intent:
    """``is_first`` says that no equation of the same display comes before the chain."""
    statement, scope = chain.statement, chain.resolve.scope
    sign, count = statement.signs[at], len(statement.signs)
    if not all(isinstance(side, Term) for side in chain.sides[at : at + 2]):
        return Intent.CLAIM
    left, right = chain.side(at), chain.side(at + 1)
    is_stated = not lead.is_finished and lead.ends_with("premise", within=0)
    if sign == "=" and at == 0 and gives_way(statement.sides[0], scope):
        return (
            Intent.REDEFINITION
            if is_stated or lead.says("another")
            else Intent.PERHAPS_REDEFINITION
        )
    if (
        not unknowns(chain.model, left, right)
        and not is_stated
        and not lone_symbol(chain.resolve, left, right)
    ):
        return Intent.CLAIM
    zero = terms.number(0)
    if sign == "=" and (right == zero and at == count - 1 or left == zero and at == 0):
        derivatives = [
            t
            for s in chain.sides
            if isinstance(s, Term)
            for t in s.walk()
            if isinstance(t, terms.Derivative)
        ]
        if is_first and lead.says("set to zero") or derivatives and count > 1:
            return Intent.STATIONARY
        if derivatives and not is_stated and _is_at_any_point(chain, derivatives[0]):
            return Intent.PERHAPS_LONE
    if is_stated and (count == 1 or at == 0 or sign != "=" or isinstance(right, terms.Number)):
        # A later row in the same unknowns may be one more equation, or a step of solving.
        used = unknowns(chain.model, left, right)
        tied = frozenset().union(*(p.names for p in bearing_on(set(used), scope, (), Grade.STATED)))
        return (
            Intent.PREMISE
            if is_first or statement.trailing or not used <= tied
            else Intent.PERHAPS_LONE
        )
    if sign == "=" and at == 0 and (intent := _of_lone_symbol(chain, lead)):
        return intent
    is_hinted = count == 1 and (
        lead.is_explanation
        or lead.ends_with("assuming", "possible premise")
        or _normalises(left, right)
    )
    return (
        Intent.PERHAPS_PREMISE if is_hinted and (is_first or lead.is_explanation) else Intent.CLAIM
    )


def _is_at_any_point(chain: Chain, derivative: terms.Derivative) -> bool:
    """A derivative at a point that the note has defined is claimed to vanish there."""
    return getattr(derivative.variable, "definition", None) is None and chain.sides[0] is derivative


def _of_lone_symbol(chain: Chain, lead: Lead) -> Intent | None:
    """No free symbol equals something without it, so such an equation is no step of algebra."""
    left, right, model = chain.side(0), chain.side(1), chain.model
    if not (name := lone_symbol(chain.resolve, left, right)):
        is_variable = isinstance(chain.statement.sides[0], Name) and isinstance(
            left, terms.Symbol | terms.Member | terms.Entry
        )
        if not is_variable or getattr(left, "definition", None) or left not in reach(right):
            return None
        if lead.says("update"):
            return Intent.UPDATE
        is_step = isinstance(right, terms.Add) and len(right.terms) == 2 and right.terms[0] == left
        return (
            Intent.PERHAPS_LONE
            if is_step and lead.has_words and not lead.says("conclusion")
            else None
        )
    premises = bearing_on({name}, chain.resolve.scope, (), Grade.STATED)
    tied, used = frozenset().union(*(premise.names for premise in premises)), unknowns(model, right)
    if (
        name in tied
        and used <= tied
        and (used or not all(p.solves for p in premises))
        and not lead.says("another")
    ):
        return Intent.CLAIM  # it says what follows from the premises
    if name in tied and any(premise.is_stationary for premise in premises):
        return Intent.CLAIM
    return (
        Intent.PREMISE
        if lead.has_words and not lead.ends_with("conclusion")
        else Intent.PERHAPS_LONE
    )


def _normalises(left: Term, right: Term) -> bool:
    r"""``u^T u = 1``, ``\|u\| = 1`` or ``\sum_k \pi_k = 1``, of a free symbol."""
    match left:
        case terms.Multiply((terms.Transpose(first), second)):
            is_size = (
                first == second and isinstance(first, terms.Symbol) and first.definition is None
            )
        case terms.Apply("norm" | "norm2", (terms.Symbol(definition=None),)):
            is_size = True
        case terms.Series(
            True,
            _,
            _,
            (),
            terms.Member(definition=None) | terms.Entry(terms.Symbol(definition=None)),
        ):
            is_size = True
        case _:
            is_size = False
    return is_size and right in (terms.number(1), terms.Identity())
