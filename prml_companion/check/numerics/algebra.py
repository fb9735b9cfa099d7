"""Rules for numbers, sums, products, powers, functions, matrices of blocks and cases."""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from .. import limits
from ..errors import CheckError, InaccurateError, LimitError
from ..nodes import Node, node, number, walk
from .densities import Density, pi_like
from .functions import FUNCTIONS, PIECEWISE, absolute, exp, norm, power, real_part
from .values import (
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
    require_scalar,
    rounded,
    unit_roundoff,
)
from .world import Context, rule, unsupported

_ONES = node("ones", None)
_ONES_ROW = node("transpose", _ONES)
_UNSIZED_ONES = "give the length of a vector of ones, as in \\mathbf{1}_n"

rule("run")(unsupported("dots stand only in a sum, a product or a list"))
rule("span")(unsupported("a range of indices stands only in a density or a differential"))
rule("infinity")(lambda context: context.world.number(exact(np.inf)))
rule("pi")(lambda context: pi_like(context.world.integer(1)))
rule("e")(lambda context: exp(context.world.integer(1)))
rule("i")(lambda context: context.world.number(exact(1j)))
rule("negative")(lambda context, term: -context(term))
rule("transpose")(lambda context, matrix: context(matrix).T)
rule("reciprocal")(lambda context, term: context.world.integer(1) / context(term))
rule("constant")(lambda context, _: context.world.integer(0).as_form(ZERO))


@lru_cache(maxsize=256)
def _literal(number: Fraction, precise: bool) -> Value:
    if precise:
        data = np.array([[high_precision().mpf(number.numerator) / number.denominator]])
    elif number and not 1e-300 < abs(number) < 1e300:
        raise InaccurateError("a number is out of range")
    else:
        data = np.array([[float(number)]])
    if number.denominator == 1 and abs(number) < 2**53:
        return exact(data, SCALAR if number else ZERO)
    return rounded(data, np.zeros((1, 1)))


@rule("number")
def _number(context: Context, number: Fraction) -> Value:
    return _literal(number, context.world.precise)


@rule("identity")
def _identity(context: Context, size: Node | None) -> Value:
    if size is None:
        return context.world.integer(1).as_form(IDENTITY)
    return context.world.number(exact(np.eye(_length(context, size)), MATRIX))


@rule("ones")
def _ones(context: Context, size: Node | None) -> Value:
    if size is None:
        raise CheckError(_UNSIZED_ONES)
    return context.world.number(exact(np.ones((_length(context, size), 1)), COLUMN))


def _length(context: Context, size: Node) -> int:
    length = check_size(as_integer(context(size), "a size"))
    if length < 1:
        raise InaccurateError("a size is less than 1")
    return length


def index_range(low: int, high: int) -> range:
    if high - low >= limits.TERMS:
        raise LimitError(f"a sum or product may have at most {limits.TERMS} terms")
    return range(low, high + 1)


def listed(context: Context, items: tuple[Node, ...]) -> list[Value]:
    """The values of a list of nodes, with its dots filled in."""
    values = []
    for item in items:
        if item.op != "run":
            values.append(context(item))
            continue
        index, low, high, template = item.args
        first, last = (as_integer(context(end), "the end of a list") for end in (low, high))
        falling = first > last + 1 or (high.op == "number" and low.op != "number")
        for k in index_range(last, first)[::-1] if falling else index_range(first, last):
            values.append(context.under({index: context.world.integer(k)}, template))
    return values


def add_all(context: Context, terms: list[Value]) -> Value:
    if not terms:
        return context.world.integer(0).as_form(ZERO)
    result = terms[0]
    for term in terms[1:]:
        result = result + term
    if not result.batched and len(terms) > 1:
        sizes = [abs(term.data).max() for term in terms]
        hidden = max(sizes) * (1e-100 if result.precise else 1e-7)
        if min(sizes) < hidden:
            context.world.absorbed |= any(
                1e3 * term.error.max() < size < hidden or 0 < term.error.max() < 1e-290 > size
                for term, size in zip(terms, sizes, strict=True)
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


rule("sum")(lambda context, *terms: add_all(context, listed(context, terms)))


@rule("product")
def _product(context: Context, *factors: Node) -> Value:
    """A bare vector of ones takes its length from the factor that it meets."""
    if _ONES not in factors and _ONES_ROW not in factors:
        return multiply_all(context, listed(context, factors))
    values = {at: context(f) for at, f in enumerate(factors) if f not in (_ONES, _ONES_ROW)}
    for at, factor in enumerate(factors):
        if factor in (_ONES, _ONES_ROW):
            axis = int(factor == _ONES)
            neighbour = values.get(at - 1 if axis else at + 1)
            if neighbour is None or neighbour.form not in (MATRIX, (COLUMN, ROW)[axis]):
                raise CheckError(_UNSIZED_ONES)
            ones = _ones(context, number(neighbour.shape[axis]))
            values[at] = ones if axis else ones.T
    return multiply_all(context, [values[at] for at in range(len(factors))])


@rule("dot")
def _dot(context: Context, left: Node, right: Node) -> Value:
    """A centred dot is an inner product between two columns, and otherwise a product."""
    a, b = context(left), context(right)
    return a.T * b if a.form == b.form == COLUMN else multiply_all(context, [a, b])


@rule("power")
def _power(context: Context, base: Node, exponent: Node) -> Value:
    if base.op == "e":
        return exp(require_scalar(context(exponent), "an exponent"))
    value = context(base)
    if exponent.op == "negative" and exponent.args[0].args == (1,):
        return inverse(value)
    if base.op in ("power", "product", "sum") and exponent.op != "number":
        # The root of a square depends on a sign.
        context.world.piecewise |= _is_square(base) and not value.batched
    return power(value, context(exponent))


def _is_square(tree: Node) -> bool:
    if tree.op == "product":
        return all(map(_is_square, tree.args))
    return tree.op == "power" or (tree.op == "sum" and any(map(_is_square, tree.args)))


@rule("power or transpose")
def _power_or_transpose(context: Context, base: Node, exponent: Node) -> Value:
    value = context(base)
    if value.form != SCALAR or any(
        part.op == "prime" or "transpose" in part.op for part in walk(base)
    ):
        return value.T
    return power(value, context(exponent))


@rule("prime")
def _prime(context: Context, base: Node) -> Value:
    value = context(base)
    if value.form == SCALAR and not any(part.op in ("prime", "transpose") for part in walk(base)):
        raise CheckError("a prime on a scalar is not read as a derivative; write \\frac{d}{dx}")
    return value.T


@rule("bars")
def _bars(context: Context, inner: Node) -> Value:
    value = context(inner)
    if value.form in (MATRIX, IDENTITY):
        return determinant(value)
    context.world.piecewise = True
    return absolute(value) if value.shape == (1, 1) else norm(value)


@rule("function")
def _function(context: Context, name: str, *arguments: Node) -> Value:
    arity, function = FUNCTIONS[name]
    values = listed(context, arguments)
    if not values or arity not in (0, len(values)):
        raise CheckError(f"{name} cannot take {len(values)} arguments")
    context.world.piecewise |= name in PIECEWISE
    return function(*values)


@rule("density")
def _density(
    context: Context, density: Density, point: Node | None, parameters: tuple[Node, ...]
) -> Value:
    if point is None:
        raise CheckError("a density needs its variable, as in N(x | m, v)")
    return density.pdf(context(point), *map(context, parameters))


def condition_holds(context: Context, left: Node, relation: str, right: Node) -> Array:
    a, b = align(real_part(context(left)), real_part(context(right)), "compare")
    gap = a.data - b.data
    equal = abs(gap) <= 8 * (a.error + b.error + unit_roundoff(gap) * abs(b.data))
    if relation in ("=", r"\ne"):
        return np.asarray(equal.all(axis=(-1, -2), keepdims=True) == (relation == "="))
    ordered = gap > 0 if relation in (">", r"\ge") else gap < 0
    return np.asarray(ordered & ~equal if relation in "<>" else ordered | equal)


@rule("cases")
def _cases(context: Context, *cases: tuple[Node, tuple[tuple[Node, str, Node], ...]]) -> Value:
    context.world.piecewise = True
    (formula, conditions), *others = cases
    chosen = np.ones((1, 1), dtype=bool)
    for condition in conditions:
        chosen = chosen & condition_holds(context, *condition).all(axis=(-1, -2), keepdims=True)
    if chosen.all():
        return context(formula)
    if not others:
        raise CheckError("no case applies")
    if not chosen.any():
        return _cases(context, *others)
    a, b = align(context(formula), _cases(context, *others), "choose between")
    return Value(np.where(chosen, a.data, b.data), np.where(chosen, a.error, b.error), a.form)
