"""Rules for numbers, sums, products, powers, functions, comparisons and cases."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ..diagnostics import limits
from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.terms import RUNNING, Term, number
from ..numerics.densities import BY_NAME, pi_like
from ..numerics.domains import contains
from ..numerics.functions import FUNCTIONS, absolute, exp, norm, power, real_part
from ..numerics.values import (
    COLUMN,
    IDENTITY,
    MATRIX,
    ROW,
    SCALAR,
    ZERO,
    Array,
    Value,
    align,
    as_integer,
    check_size,
    determinant,
    exact,
    high_precision,
    inverse,
    is_finite,
    require_scalar,
    rounded,
    sized,
    unit_roundoff,
)
from .draws import domain_of
from .world import Context, Key, rule

_ONE = number(1)
_MINUS_ONE = terms.Negative(_ONE)

rule(terms.Negative)(lambda context, term: -context(term.operand))
rule(terms.Reciprocal)(lambda context, term: context.world.integer(1) / context(term.operand))
rule(terms.Unspecified)(lambda context, _: context.world.integer(0).as_form(ZERO))


@rule(terms.Add)
def _add(context: Context, term: terms.Add) -> Value:
    """Where shapes were inferred, the 1 of ``1 - h`` may be meant for each entry of a vector."""
    values = listed(context, term.terms)
    if (
        context.world.model.is_inferred
        and term.terms[0] == _ONE
        and values[-1].form in (COLUMN, ROW)
    ):
        values[0] = context.world.number(exact(np.ones(values[-1].shape), values[-1].form))
    return add_all(context, values)


@rule(terms.Run)
def _run(context: Context, term: terms.Run) -> Value:
    raise say.STRAY_DOTS()


@rule(terms.Constant)
def _constant(context: Context, term: terms.Constant) -> Value:
    one = context.world.integer(1)
    if term.name in ("pi", "e"):
        return pi_like(one) if term.name == "pi" else exp(one)
    return context.world.number(exact(1j if term.name == "i" else np.inf))


@lru_cache(maxsize=256)
def _literal(number: Fraction, precise: bool) -> Value:
    if precise:
        data = np.array([[high_precision().mpf(number.numerator) / number.denominator]])
    elif number and not 1e-300 < abs(number) < 1e300:
        raise say.OVERFLOW()
    else:
        data = np.array([[float(number)]])
    if number.denominator == 1 and abs(number) < 2**53:
        return exact(data, SCALAR if number else ZERO)
    return rounded(data, np.zeros((1, 1)))


rule(terms.Number)(lambda context, term: _literal(term.value, context.world.precise))


@rule(terms.Identity)
def _identity(context: Context, term: terms.Identity) -> Value:
    if term.size is None:
        return context.world.integer(1).as_form(IDENTITY)
    return context.world.number(exact(np.eye(_length(context, term.size)), MATRIX))


@rule(terms.Ones)
def _ones(context: Context, term: terms.Ones) -> Value:
    if term.size is None:
        raise say.UNSIZED_ONES()
    return context.world.number(exact(np.ones((_length(context, term.size), 1)), COLUMN))


def _length(context: Context, size: Term) -> int:
    length = check_size(as_integer(context(size), "a size"))
    if length < 1:
        raise say.SIZE_BELOW_ONE()
    return length


def index_range(context: Context, low: int, high: int) -> range:
    if high - low >= limits.TERMS:
        raise say.TOO_MANY_TERMS(limit=limits.TERMS)
    if 8 * (high - low) > context.world.budget:
        context.world.spend(context.world.budget)
    context.world.vanished |= high < low
    return range(low, high + 1)


def running(context: Context, run: terms.Run) -> Iterator[dict[Key, Value]]:
    """The bindings of the index that dots run over."""
    first, last = (as_integer(context(end), "the end of a list") for end in (run.first, run.last))
    falls = first > last + 1 or (
        isinstance(run.last, terms.Number) and not isinstance(run.first, terms.Number)
    )
    indices = (
        index_range(context, last, first)[::-1] if falls else index_range(context, first, last)
    )
    return ({RUNNING: context.world.integer(k)} for k in indices)


def listed(context: Context, items: Iterable[Term]) -> list[Value]:
    """The values of a list of terms, with its dots filled in."""
    values = []
    for item in items:
        if isinstance(item, terms.Run):
            values += [context.under(index, item.template) for index in running(context, item)]
        else:
            values.append(context(item))
    return values


def add_all(context: Context, values: list[Value]) -> Value:
    if not values:
        return context.world.integer(0).as_form(ZERO)
    result = values[0]
    for value in values[1:]:
        result = result + value
    if not result.batched and len(values) > 1:
        sizes = [abs(value.data).max() for value in values]
        hidden = max(sizes) * (1e-100 if result.precise else 1e-7)
        if min(sizes) < hidden:
            context.world.absorbed |= any(
                1e3 * value.error.max() < size < hidden or 0 < value.error.max() < 1e-290 > size
                for value, size in zip(values, sizes, strict=True)
            )
    return result


def multiply_all(context: Context, factors: list[Value]) -> Value:
    """From left to right, except that an inner product inside the chain acts as a scalar."""
    pending = [factors[0] if factors else context.world.integer(1)]
    for factor in factors[1:]:
        if factor.form == ROW and pending[-1].form in (ROW, MATRIX):
            pending.append(factor)
            continue
        pending[-1] = pending[-1] * factor
        if len(pending) > 1 and pending[-1].form == SCALAR:
            pending[-2:] = [pending[-2] * pending[-1]]
    while len(pending) > 1:
        pending[-2:] = [pending[-2] * pending[-1]]
    return pending[0]


def _is_unsized(factor: Term) -> bool:
    ones = factor.operand if isinstance(factor, terms.Transpose) else factor
    return isinstance(ones, terms.Ones) and ones.size is None


@rule(terms.Multiply)
def _product(context: Context, term: terms.Multiply) -> Value:
    """A bare vector of ones takes its length from the factor that it meets."""
    factors = term.factors
    if not any(map(_is_unsized, factors)):
        return multiply_all(context, listed(context, factors))
    values = {at: context(f) for at, f in enumerate(factors) if not _is_unsized(f)}
    for at in sorted(set(range(len(factors))) - set(values)):
        axis = int(isinstance(factors[at], terms.Ones))
        neighbour = values.get(at - 1 if axis else at + 1)
        if neighbour is None or neighbour.form not in (MATRIX, (COLUMN, ROW)[axis]):
            raise say.UNSIZED_ONES(factors[at].span)
        ones = context(terms.Ones(number(neighbour.shape[axis])))
        values[at] = ones if axis else ones.T
    return multiply_all(context, [values[at] for at in range(len(factors))])


@rule(terms.Dot)
def _dot(context: Context, term: terms.Dot) -> Value:
    a, b = context(term.left), context(term.right)
    return a.T * b if a.form == b.form == COLUMN else multiply_all(context, [a, b])


@rule(terms.Power)
def _power(context: Context, term: terms.Power) -> Value:
    base, exponent = term.base, term.exponent
    if isinstance(base, terms.Constant) and base.name == "e":
        return exp(require_scalar(context(exponent), "an exponent"))
    value = context(base)
    if isinstance(exponent, terms.Negative) and exponent == _MINUS_ONE:
        return inverse(value)
    if not isinstance(exponent, terms.Number) and not value.batched and not context.world.piecewise:
        # The root of a square depends on a sign.
        context.world.piecewise = not isinstance(base, terms.Bars) and any(
            map(_may_be_a_square, base.walk())
        )
    return power(value, context(exponent))


def _may_be_a_square(term: Term) -> bool:
    if isinstance(term, terms.Power):
        return isinstance(term.exponent, terms.Number)
    is_defined = isinstance(term, terms.Symbol) and term.definition is not None
    return (
        is_defined
        or isinstance(term, terms.Apply | terms.Call)
        or (isinstance(term, terms.Multiply) and len(set(term.factors)) < len(term.factors))
    )


@rule(terms.Transpose)
def _transpose(context: Context, term: terms.Transpose) -> Value:
    value = context(term.operand)
    return context(term.unless_scalar) if term.unless_scalar and value.form == SCALAR else value.T


@rule(terms.Bars)
def _bars(context: Context, term: terms.Bars) -> Value:
    value = context(term.operand)
    if value.form in (MATRIX, IDENTITY):
        return determinant(value)
    context.world.piecewise = True
    return absolute(value) if value.shape == (1, 1) else norm(value)


@rule(terms.Apply)
def _apply(context: Context, term: terms.Apply) -> Value:
    function, values = FUNCTIONS[term.name], listed(context, term.arguments)
    if not values or function.arity not in (0, len(values)):
        raise say.ARITY(name=term.name, count=len(values))
    context.world.piecewise |= function.corners
    return function.compute(*values)


@rule(terms.Density)
def _density(context: Context, term: terms.Density) -> Value:
    if term.point is None:
        raise say.NO_POINT()
    value = BY_NAME[term.name].pdf(context(term.point), *map(context, term.parameters))
    context.world.vanished |= not value.batched and not value.data.any()
    return value


def _indicator(context: Context, truth: Array) -> Value:
    context.world.piecewise = True
    return context.world.number(exact(np.asarray(truth, dtype=float)))


@rule(terms.Test)
def _test(context: Context, term: terms.Test) -> Value:
    a, b = align(real_part(context(term.left)), real_part(context(term.right)), "compare")
    gap = a.data - b.data
    equal = (abs(gap) <= 8 * (a.error + b.error + unit_roundoff(gap) * abs(b.data))) & is_finite(
        gap
    )
    if term.sign in ("=", r"\ne"):
        return _indicator(context, equal.all(axis=(-1, -2), keepdims=True) == (term.sign == "="))
    ordered = gap > 0 if term.sign in (">", r"\ge") else gap < 0
    truth = ordered & ~equal if term.sign in ("<", ">") else ordered | equal
    return _indicator(context, truth.all(axis=(-1, -2), keepdims=True))


@rule(terms.Within)
def _within(context: Context, term: terms.Within) -> Value:
    domain = domain_of(context, term.region)
    return _indicator(
        context, np.array(contains(domain, sized(context(term.element), domain.shape, domain.form)))
    )


def passed(context: Context, tests: Iterable[Term]) -> Array:
    """Where, in the batch, all of the tests are true."""
    truth = np.ones((1, 1), dtype=bool)
    for test in tests:
        truth = truth & context(test).data.astype(bool)
    return truth


@rule(terms.Cases)
def _cases(context: Context, term: terms.Cases) -> Value:
    (formula, tests), *others = term.cases
    chosen = passed(context, tests)
    if chosen.all():
        return context(formula)
    if not others:
        raise say.NO_CASE()
    rest = context(terms.Cases(tuple(others)))
    if not chosen.any():
        return rest
    a, b = align(context(formula), rest, "choose between")
    return Value(np.where(chosen, a.data, b.data), np.where(chosen, a.error, b.error), a.form)
