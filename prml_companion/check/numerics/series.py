"""Rules for sums and products over ranges and sets."""

from ..errors import CheckError, ExplosionError, InaccurateError
from ..nodes import INFINITY, Node
from ..scope import Draw
from .algebra import add_all, condition_holds, index_range, multiply_all
from .domains import elements
from .extrapolation import extrapolate
from .symbols import PROBE, domain_of
from .values import Value, as_integer, exact
from .variables import bindings_for
from .world import Context, rule

Conditions = tuple[tuple[Node, str, Node], ...]


def _combine(context: Context, operation: str, terms: list[Value]) -> Value:
    return (add_all if operation == "sum" else multiply_all)(context, terms)


def _natural_range(context: Context, index: str, body: Node) -> tuple[int, int]:
    """The range of the first family or array that the index is used in."""
    memo = context.world.memo
    outer = memo.get(PROBE)
    found: list[tuple[int, int]] = []
    probe = context.world.number(exact(1.0))
    memo[PROBE] = probe, found
    try:
        context.under({index: probe}, body, index=True)
    except CheckError:
        if not found:
            raise
    finally:
        memo[PROBE] = outer
    if len(set(found)) != 1:
        raise CheckError(f"the range of {index} is unclear; give the limits of the sum or product")
    return found[0]


@rule("over range")
def _over_range(
    context: Context,
    operation: str,
    index: str,
    ends: tuple[Node, Node] | None,
    conditions: Conditions,
    body: Node,
) -> Value:
    def terms(first: int, last: int) -> list[Value]:
        chosen = ({index: context.world.integer(k)} for k in index_range(first, last))
        return [
            context.under(binding, body, index=True)
            for binding in chosen
            if all(condition_holds(context.bind(binding), *rule).all() for rule in conditions)
        ]

    if ends is None:
        return _combine(context, operation, terms(*_natural_range(context, index, body)))
    first = as_integer(context(ends[0]), "a lower limit")
    if ends[1] != INFINITY:
        last = as_integer(context(ends[1]), "an upper limit")
        return _combine(context, operation, terms(first, last))
    absorbed = context.world.absorbed
    partial = [_combine(context, operation, terms(first, first + 7))]
    for done in (8, 16, 32, 64, 128, 256):
        more = terms(first + done, first + 2 * done - 1)
        partial.append(_combine(context, operation, [partial[-1], *more]))
        context.world.absorbed = absorbed
        change, size = (abs(v.data).max() for v in (partial[-1] - partial[-2], partial[-1]))
        last_term = abs(more[-1].data - (operation != "sum")).max() if more else 0
        if size > 0 and max(change, last_term) <= 1e-17 * size:
            return Value(partial[-1].data, partial[-1].error + change + last_term, partial[-1].form)
    gains = [abs((b - a).data).max() for a, b in zip(partial[-5:], partial[-4:], strict=False)]
    ratios = [later / earlier for earlier, later in zip(gains, gains[1:], strict=False) if earlier]
    if len(ratios) == 3 and all(1 <= ratio < 1.05 for ratio in ratios):
        raise ExplosionError("the series diverges: each doubling of its length adds as much again")
    if not last_term < 1e-2 * size:
        raise InaccurateError("the series does not converge")
    return extrapolate(partial, "the series")


@rule("over set")
def _over_set(
    context: Context, operation: str, target: Node, draw: Draw, conditions: Conditions, body: Node
) -> Value:
    domain = domain_of(context, draw)
    if not domain.discrete:
        raise CheckError("a sum or product needs a finite set, or limits")
    terms = []
    for element in elements(domain):
        bindings = bindings_for(context, target, context.world.number(exact(element, domain.form)))
        if all(condition_holds(context.bind(bindings), *rule).all() for rule in conditions):
            terms.append(context.under(bindings, body, index=not domain.form))
    return _combine(context, operation, terms)
