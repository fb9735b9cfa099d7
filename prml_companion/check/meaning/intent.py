"""Decide what a displayed relation is meant as, if it turns out not to be an identity.

Words alone are a poor guide, so its form counts too. A slip is a botched identity, and mostly has
the same symbols on both sides; a premise ties different symbols together.
"""

from collections import Counter
from enum import Enum, auto

from ..syntax import Role, Statement, tree
from ..syntax.tree import Name
from ..tex.vocabulary import ORDERINGS
from . import names, terms
from .assumptions import is_range, lone_symbol
from .chains import Chain
from .claims import Model
from .definitions import gives_way
from .dependence import free, name_of, reach, unknowns
from .leads import Lead
from .readings import bearing_on
from .resolver import Resolver
from .scope import Defined, Grade, Scope
from .structure import declare_structure
from .terms import Term

#: What is worked out, so that an equation for it is a claim.
_WORKED_OUT = (
    terms.Derivative,
    terms.Expectation,
    terms.Integral,
    terms.Limit,
    terms.Density,
    terms.Posterior,
)
_SIMPLE = (Name, tree.Number, tree.Sum, tree.Negative, tree.Product, tree.Factor, tree.Bars)


class Intent(Enum):
    CLAIM = auto()  # so it fails
    PREMISE = auto()
    STATIONARY = auto()  # a premise that sets a derivative to zero
    UPDATE = auto()  # the symbol on the left takes a new value
    DEFINITION = auto()
    REDEFINITION = auto()
    UNKNOWN = auto()  # no slip, and perhaps a premise
    # These three are slips if one small edit makes them true.
    PERHAPS_PREMISE = auto()
    PERHAPS_REDEFINITION = auto()
    LIKELY_REDEFINITION = auto()


def is_side_condition(statement: Statement, scope: Scope, beside_equation: bool) -> bool:
    r"""As in ``..., \quad i \ne j``: set apart, it gives free symbols a range or a bound."""
    if statement.role in (Role.CONDITION, Role.MENTION):
        return True
    if statement.role == Role.STEP and not statement.trailing:
        return False
    sides = statement.sides[:1] if statement.signs[:1] == (r"\in",) else statement.sides
    listed = [name for side in sides for name in names.listed_names(side) if name]
    drawn = [name for name in listed if not isinstance(scope.symbols.get(names.key(name)), Defined)]
    if statement.signs[:1] == (r"\in",) or is_range(statement):
        return bool(drawn)
    if not ORDERINGS.union([r"\ne"]).issuperset(statement.signs):
        return False
    nodes = [node for side in sides for node in side.walk()]
    is_simple = all(isinstance(n, _SIMPLE) and not getattr(n, "is_word", False) for n in nodes)
    is_bound = (
        beside_equation and is_simple and any(isinstance(side, tree.Number) for side in sides)
    )
    return is_bound or any(not (name.sub or name.sup) for name in drawn)


def is_substitution(statement: Statement, scope: Scope) -> bool:
    """As in "with a = 2b" beside a step: it gives a free symbol a value, or a matrix a form."""
    if statement.role == Role.STEP or statement.signs != ("=",):
        return False
    resolve = Resolver(scope)
    left, right = map(resolve.attempt, statement.sides)
    if not left or not right:
        return False
    return bool(lone_symbol(resolve, left, right)) or is_about_form(statement, scope)


def is_about_form(statement: Statement, scope: Scope) -> bool:
    """``A = A^T``, ``u^T u = 1`` and the like, which say what kind of thing a free symbol is."""
    left, right = map(Resolver(scope).attempt, statement.sides)
    return bool(left and right and _normalises(left, right)) or declare_structure(
        statement, scope.child()
    )


def equation_in(statement: Statement) -> int:
    """Which relation of a chain is the equation to solve: ``a = b = 0``, but ``0 = a = b``."""
    first, last = (isinstance(statement.sides[end], tree.Number) for end in (0, -1))
    return 0 if first and not last else len(statement.relations) - 1


def intent_of(chain: Chain, at: int, lead: Lead, is_first: bool) -> Intent:
    """``is_first`` says that no equation of the same display comes before the chain."""
    statement, model = chain.statement, chain.model
    if not all(isinstance(side, Term) for side in chain.sides[at : at + 2]):
        return Intent.CLAIM
    left, right, sign, count = (
        chain.side(at),
        chain.side(at + 1),
        statement.signs[at],
        len(statement.signs),
    )
    is_stated = lead.leads_with("premise")
    if sign == "=" and at == 0 and gives_way(statement.sides[0], chain.resolve.scope):
        return _of_second_definition(lead, is_stated)
    if sign == "=" and (intent := _of_zero(chain, at, lead, is_first)):
        return intent
    is_slip_like = _is_like_an_identity(model, left, right)
    is_stated |= lead.leads_with("named premise") and not is_slip_like
    if is_stated and (count == 1 or at == 0 or sign != "=" or isinstance(right, terms.Number)):
        # A later row in the same unknowns may be one more equation, or a step of solving.
        used = unknowns(model, left, right)
        premises = bearing_on(set(used), chain.resolve.scope, (), Grade.STATED)
        is_new = not used <= frozenset().union(*(premise.names for premise in premises))
        return Intent.PREMISE if is_first or statement.trailing or is_new else Intent.UNKNOWN
    if (
        sign == "="
        and at == 0
        and (intent := _of_lone_symbol(chain, lead) or _of_update(chain, lead))
    ):
        return intent
    if sign in ORDERINGS and _bounds_a_symbol(model, left, right):
        return Intent.UNKNOWN
    if count > 1 or is_slip_like:
        return Intent.CLAIM
    is_introduced = lead.has_words or not is_first
    if sign == "=" and (
        is_introduced
        and _ties_strangers(model, left, right)
        or _normalises(left, right)
        or _is_linear_equation(model, left, right)
    ):
        return Intent.PERHAPS_PREMISE
    is_hinted = lead.ends_with("assuming", "possible premise") or lead.is_followed_by(
        "named premise"
    )
    return (
        Intent.PERHAPS_PREMISE if lead.is_explanation or (is_hinted and is_first) else Intent.CLAIM
    )


def _of_second_definition(lead: Lead, is_stated: bool) -> Intent:
    if is_stated or lead.says("redefinition"):
        return Intent.REDEFINITION
    if lead.says("rewriting") or lead.ends_with("conclusion"):
        return Intent.CLAIM
    return Intent.LIKELY_REDEFINITION if lead.says("another") else Intent.PERHAPS_REDEFINITION


def _of_zero(chain: Chain, at: int, lead: Lead, is_first: bool) -> Intent | None:
    """A chain that ends at 0, or starts there, may set a derivative to zero."""
    left, right, count = chain.side(at), chain.side(at + 1), len(chain.statement.signs)
    zero = terms.number(0)
    if not ((right == zero and at == count - 1) or (left == zero and at == 0)):
        return None
    if not unknowns(chain.model, left, right) or lead.says("in general"):
        return None
    parts = [part for side in chain.sides if isinstance(side, Term) for part in side.walk()]
    derivative = next((part for part in parts if isinstance(part, terms.Derivative)), None)
    if (is_first and lead.says("set to zero")) or (
        derivative and (count > 1 or lead.leads_with("premise"))
    ):
        return Intent.STATIONARY
    # A derivative at a point that the note has defined is claimed to vanish there.
    is_at_any_point = (
        derivative and derivative is left and not getattr(derivative.variable, "definition", None)
    )
    return (
        Intent.UNKNOWN
        if is_at_any_point and derivative and not isinstance(derivative.body, terms.Entry)
        else None
    )


def _is_arbitrary(model: Model, term: Term) -> bool:
    """Whether it is a value of a density, or a moment, of which the note has said nothing."""
    laws = [model.laws.get(name_of(part) or "") for part in reach(term)]
    return any(law and not law.density for law in laws) or any(
        isinstance(p, terms.Table) for p in term.walk()
    )


def _is_like_an_identity(model: Model, left: Term, right: Term) -> bool:
    if _is_arbitrary(model, left):
        return False
    first, second = unknowns(model, left), unknowns(model, right)
    is_worked_out = any(isinstance(part, _WORKED_OUT) for part in reach(left))
    return is_worked_out or (
        first == second and not any(map(model.is_whole, free(model, left) ^ free(model, right)))
    )


def _bounds_a_symbol(model: Model, left: Term, right: Term) -> bool:
    """``x < 1`` or ``y > x + 1``, of a free symbol, mostly picks a case."""
    for own, other in ((left, right), (right, left)):
        symbol = own.array if isinstance(own, terms.Entry) else own
        if (
            isinstance(symbol, terms.Symbol | terms.Member)
            and symbol.definition is None
            and name_of(symbol) not in unknowns(model, other)
        ):
            return True
    return False


def _ties_strangers(model: Model, left: Term, right: Term) -> bool:
    """Whether the two sides have no symbol, or no arbitrary density, in common."""
    if isinstance(left, terms.Table):
        return all(part.head != left.head for part in reach(right) if isinstance(part, terms.Table))
    if isinstance(left, terms.Expectation):
        return not any(isinstance(part, terms.Expectation) for part in reach(right))
    first, second = unknowns(model, left), unknowns(model, right)
    return bool(first and second and first.isdisjoint(second))


def _of_lone_symbol(chain: Chain, lead: Lead) -> Intent | None:
    """No free symbol equals something without it, so such an equation is no step of algebra."""
    if not (name := lone_symbol(chain.resolve, chain.side(0), chain.side(1))):
        return None
    premises = bearing_on({name}, chain.resolve.scope, (), Grade.STATED)
    tied, used = (
        frozenset().union(*(p.names for p in premises)),
        unknowns(chain.model, chain.side(1)),
    )
    follows = (
        used <= tied
        and bool(used or not all(p.solves for p in premises))
        and not lead.says("another")
    )
    if name in tied and (follows or any(premise.is_stationary for premise in premises)):
        return Intent.CLAIM  # it says what the premises come to
    return Intent.PREMISE if lead.has_words and not lead.ends_with("conclusion") else Intent.UNKNOWN


def _of_update(chain: Chain, lead: Lead) -> Intent | None:
    """A free symbol that is set to something made of itself, as in ``w = w - g``."""
    left, right, model = chain.side(0), chain.side(1), chain.model
    is_variable = isinstance(left, terms.Symbol | terms.Member | terms.Entry) and not getattr(
        left, "definition", None
    )
    if (
        not is_variable
        or not isinstance(chain.statement.sides[0], Name)
        or left not in reach(right)
    ):
        return None
    is_step = isinstance(right, terms.Add) and len(right.terms) == 2 and right.terms[0] == left
    if not is_step and unknowns(model, right) <= unknowns(model, left):
        return Intent.UPDATE if lead.says("update") and not lead.says("rewriting") else None
    if lead.says("update") or (is_step and lead.says("step")):
        return Intent.UPDATE
    return Intent.PERHAPS_PREMISE if lead.has_words and not lead.ends_with("conclusion") else None


def _normalises(left: Term, right: Term) -> bool:
    r"""``u^T u = 1``, ``\|u\| = 1`` or ``\sum_k \pi_k = 1``, of a free symbol."""
    match left:
        case terms.Multiply((terms.Transpose(first), inner)) if first == inner:
            pass
        case terms.Apply("norm" | "norm2", (inner,)) | terms.Series(
            True, _, _, (), terms.Entry(inner) | (terms.Member() as inner)
        ):
            pass
        case _:
            return False
    is_free = isinstance(inner, terms.Symbol | terms.Member) and inner.definition is None
    return is_free and right in (terms.number(1), terms.Identity())


def _is_linear_equation(model: Model, left: Term, right: Term) -> bool:
    """A sum that is set to zero, in which no symbol could cancel, was never an identity."""
    used = Counter(filter(None, map(name_of, reach(left))))
    is_sum = isinstance(left, terms.Add) and right == terms.number(0)
    return is_sum and {used[name] for name in unknowns(model, left)} == {1}
