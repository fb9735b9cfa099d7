"""Resolve factors side by side, among which a name may take those after it as its arguments."""

from bisect import insort
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from operator import itemgetter

from ..diagnostics import Problem
from ..diagnostics import messages as say
from ..syntax import tree
from ..syntax.tree import Factor, Name
from . import names, terms
from .dots import product
from .names import TRANSPOSES, UnknownName, text_of
from .resolver import Resolver, placed, resolves
from .scripts import scripted
from .symbols import named
from .terms import Term

_INFIXES = {r"\otimes": "kronecker", r"\odot": "hadamard", r"\circ": "hadamard"}
_INDICATORS = ("I", r"\mathbb{1}", r"\mathbb{I}", r"\delta")
_NORMS = {"": "norm", "F": "norm", "1": "norm1", "2": "norm2", r"\infty": "normmax"}


class Factors:
    """The factors of a product that are still to be resolved."""

    def __init__(self, factors: tuple[Factor, ...]) -> None:
        self._factors, self.at = factors, 0

    @property
    def next(self) -> Factor | None:
        return self._factors[self.at] if self.at < len(self._factors) else None

    @property
    def rest(self) -> tuple[Factor, ...]:
        return self._factors[self.at :]

    @property
    def bracket(self) -> tree.Bracket | None:
        """The next factor, if it can be a list of arguments."""
        following = self.next
        if following and not following.operator and isinstance(following.base, tree.Bracket):
            return following.base if following.base.ends[0] != r"\langle" else None
        return None

    def take(self) -> Factor:
        self.at += 1
        return self._factors[self.at - 1]

    def called(self, resolve: Resolver, name: Name, term: Term) -> Term:
        """Pass the arguments, and apply to the call the name's power and the bracket's scripts."""
        term = scripted(resolve, term, tree.Scripts(sup=name.sup))
        return _with_suffixes(
            resolve, placed(term, name.span.to(self._factors[self.at].span)), self.take()
        )


#: Tried in order on a name. Each returns None, and takes no factor, if it is not its kind of call.
Caller = Callable[[Resolver, Name, Factors], Term | None]
CALLERS: list[tuple[int, Caller]] = []


def caller(rank: int) -> Callable[[Caller], None]:
    return lambda function: insort(CALLERS, (rank, function), key=itemgetter(0))


@resolves(tree.Product)
def _product(resolve: Resolver, node: tree.Product) -> Term:
    return multiplied(resolve, Factors(node.factors))


@resolves(Name)
def _name(resolve: Resolver, node: Name) -> Term:
    return multiplied(resolve, Factors(tree.factors_of(node)))


def multiplied(
    resolve: Resolver, factors: Factors, ends: Callable[[Factors], bool] = lambda _: False
) -> Term:
    """The product of the factors, up to one before which ``ends`` is true."""
    written = factors.next
    found = [_factor(resolve, factors)]
    while (following := factors.next) and not ends(factors):
        operator = following.operator
        if not operator and written and _are_two_numbers(written, following):
            raise say.TWO_NUMBERS(written.span.to(following.span))
        written, right = following, _factor(resolve, factors)
        more = factors.next if factors.next and not factors.next.operator else None
        if right is None or found[-1] is None or operator in ("", r"\times", "*"):
            found.append(right)
        elif operator in _INFIXES:
            found[-1] = terms.apply(_INFIXES[operator], found[-1], right)
        elif operator == r"\cdot":
            found = [*found, right] if more else [terms.Dot(product(found), right)]
        elif operator == r"\setminus":
            raise say.UNEXPECTED(following.span, text=operator)
        elif more and not more.spaced:
            resolve.hesitate(say.SLASH(following.span.to(more.span)))
            if resolve.follows("wide slash"):
                right = product([right, multiplied(resolve, factors, _at_a_sign)])
            found.append(terms.Reciprocal(right))
        else:
            found.append(terms.Reciprocal(right))
    return product(found)


def _at_a_sign(factors: Factors) -> bool:
    return bool(factors.rest[0].operator or factors.rest[0].spaced)


def _are_two_numbers(first: Factor, second: Factor) -> bool:
    numbers = isinstance(first.base, tree.Number) and isinstance(second.base, tree.Number)
    return (
        numbers
        and not first.suffixes
        and not second.spaced
        and second.base != tree.Number("1", True)
    )


def _factor(resolve: Resolver, factors: Factors) -> Term | None:
    start, factor = factors.at, factors.take()
    if isinstance(factor.base, tree.Dots):
        return None
    try:
        if term := _indicator(resolve, factor, factors) or _derivative_at(resolve, factor, factors):
            return term
        if isinstance(factor.base, Name) and not factor.suffixes:
            for _, call in CALLERS:
                if term := call(resolve, factor.base, factors):
                    return term
        _refuse_misreadings(resolve, factor, factors)
        return placed(_suffixed(resolve, factor), factor.span)
    except Problem as problem:
        # What a name that cannot be read may act on is a part of it.
        factors.at = start + 1
        is_name = isinstance(factor.base, Name | tree.Derivative)
        count = 0 if not is_name else 1 if factors.bracket else len(factors.rest)
        taken = (replace(factor, operator=""), *(factors.take() for _ in range(count)))
        return resolve.stand_in(tree.product_of(taken), problem)


def _indicator(resolve: Resolver, factor: Factor, factors: Factors) -> Term | None:
    r"""``\mathbb{1}[y = k]``, in any of its usual letters and brackets."""
    base, bracket = factor.base, factors.bracket
    is_sign = names.is_number(base, "1") or (
        isinstance(base, Name) and not base.children and base.letter in _INDICATORS
    )
    if not is_sign or not bracket or bracket.content.divider:
        return None
    if not all(isinstance(item, tree.Comparison) for item in bracket.content.items):
        return None
    return _with_suffixes(
        resolve, terms.Multiply(resolve.tests(bracket.content.items)), factors.take()
    )


def _derivative_at(resolve: Resolver, factor: Factor, factors: Factors) -> Term | None:
    r"""Of an undeclared function, ``\frac{df}{dx}(a)`` is ``f'(a)``."""
    base, habits = factor.base, resolve.scope.habits
    point = factors.bracket.content.only if factors.bracket else None
    if not (habits and point and isinstance(base, tree.Derivative) and isinstance(base.body, Name)):
        return None
    is_called = isinstance(point, Name) or base.body in habits.called
    if not is_called or len(set(base.variables)) > 1 or factor.suffixes:
        return None
    head = replace(base.body, primes=len(base.variables))
    return resolve(tree.Product((Factor(head), factors.take()), span=factor.span))


def _refuse_misreadings(resolve: Resolver, factor: Factor, factors: Factors) -> None:
    base, following = factor.base, factors.next
    if isinstance(base, tree.Number) and following and following.base == Name("e"):
        if (
            not resolve.knows("e")
            and following.span.start == factor.span.end
            and not factors.rest[1:]
        ):
            raise say.E_NOTATION(factor.span.to(following.span))
    elif isinstance(base, tree.Derivative) and base.on_top and factors.bracket:
        if isinstance(base.body, Name) and names.key(base.body) in resolve.scope.functions:
            raise say.DERIVATIVE_AT(base.span)
    elif base == Name("O") and factors.bracket and not resolve.knows("O"):
        raise say.BIG_O(base.span)


def _suffixed(resolve: Resolver, factor: Factor) -> Term:
    """A subscript may belong to its base, as that of a norm does, or may set a variable in it."""
    base, suffixes = factor.base, factor.suffixes
    for at, suffix in enumerate(suffixes):
        if isinstance(suffix, tree.Scripts) and _is_evaluation(base, suffix):
            body = tree.product_of((replace(factor, suffixes=suffixes[:at], operator=""),))
            term = resolve(tree.Evaluated(body, suffix, span=factor.span))
            return _with_suffixes(resolve, term, replace(factor, suffixes=suffixes[at + 1 :]))
    first = suffixes[0] if suffixes and isinstance(suffixes[0], tree.Scripts) else tree.Scripts()
    if isinstance(base, Name):
        term = named(resolve, base)
    elif own := _with_own_subscript(resolve, base, first.sub):
        term = own
        suffixes = (replace(first, sub=None), *suffixes[1:]) if first.sub else suffixes
    else:
        term = resolve(base)
    return _with_suffixes(resolve, term, replace(factor, suffixes=suffixes))


def _with_suffixes(resolve: Resolver, term: Term, factor: Factor) -> Term:
    for before, suffix in zip((None, *factor.suffixes), factor.suffixes, strict=False):
        if isinstance(suffix, tree.Scripts):
            term = scripted(resolve, term, suffix)
        elif isinstance(before, tree.Factorial):
            raise say.DOUBLE_FACTORIAL(suffix.span)
        else:
            term = terms.apply("factorial", term)
    return term


def _is_evaluation(base: tree.Node, scripts: tree.Scripts) -> bool:
    if scripts.sub is None:
        return False
    is_square = isinstance(base, tree.Bracket) and base.ends[0] == "["
    has_limits = (
        text_of(scripts.sup) not in ("", *TRANSPOSES, *["2"] * bool(scripts.sub.letters))
        and len(names.slots(scripts.sub)) == 1
    )
    return (is_square and has_limits) or any(
        isinstance(item, tree.Comparison) for item in scripts.sub.content.items
    )


def _with_own_subscript(resolve: Resolver, base: tree.Node, sub: tree.Script | None) -> Term | None:
    size = sub.content.only if sub else None
    if isinstance(base, tree.Bars) and base.kind == "norm":
        if text_of(sub) not in _NORMS:
            raise say.UNKNOWN_NORM(base.span, kind=text_of(sub))
        return terms.apply(_NORMS[text_of(sub)], resolve(base.content))
    if isinstance(base, tree.Bracket) and base.ends[0] == r"\langle" and sub and base.content.items:
        return resolve(names.call(Name(r"\mathbb{E}", sub, span=base.span), base.content))
    if base == tree.Number("1", bold=True) or (base == tree.Number("1") and isinstance(size, Name)):
        return terms.Ones(resolve(size) if size else None)
    if names.is_number(base, "0") and sub and resolve.scope.habits:
        return terms.number(0)
    if names.is_number(base, "0") and size:
        ones = [terms.Ones(resolve(length)) for length in times_separated(size)]
        array = product([ones[0], *map(terms.Transpose, ones[1:])])
        return terms.difference(array, array)
    return None


def times_separated(node: tree.Node) -> list[tree.Node]:
    r"""The sizes in ``m \times n``, or in ``m+1 \times n``."""
    parts: list[list[tree.Node]] = [[]]
    for term in node.terms if isinstance(node, tree.Sum) else (node,):
        runs: list[list[Factor]] = [[]]
        for factor in tree.factors_of(term):
            if factor.operator == r"\times":
                runs.append([])
            runs[-1].append(replace(factor, operator="") if not runs[-1] else factor)
        parts[-1].append(tree.product_of(tuple(runs[0])))
        parts += [[tree.product_of(tuple(run))] for run in runs[1:]]
    return [part[0] if len(part) == 1 else tree.Sum(tuple(part), span=node.span) for part in parts]


@resolves(tree.Number)
def _number(resolve: Resolver, node: tree.Number) -> Term:
    return _with_own_subscript(resolve, node, None) or terms.number(Fraction(node.digits))


@resolves(tree.Bars)
def _bars(resolve: Resolver, node: tree.Bars) -> Term:
    if node.kind == "bars":
        return terms.Bars(resolve(node.content))
    return terms.apply(node.kind, resolve(node.content))


def bare_argument(resolve: Resolver, name: Name, factors: Factors) -> Term:
    """An argument without brackets ends at a space command, a fraction or the next function."""

    def ends(factors: Factors) -> bool:
        following, *later = factors.rest[:2]
        if following.operator == "/":
            resolve.hesitate(say.SLASH_IN_ARGUMENT(following.span))
            return not resolve.follows("wide slash")
        base = following.base
        has_bracket = (
            bool(later) and isinstance(later[0].base, tree.Bracket) and base != Name(r"\pi")
        )
        is_call = (
            isinstance(base, Name)
            and has_bracket
            and (base == first.base or _is_no_symbol(resolve, base))
        )
        is_fraction_again = isinstance(base, tree.Fraction) and isinstance(
            first.base, tree.Fraction
        )
        if (
            name.letter in _LOGARITHMS
            and getattr(base, "letter", "") not in _LOGARITHMS
            and (is_call or is_fraction_again)
        ):
            return not resolve.follows("logarithm of a product")  # as in ln p(x) p(y)
        if following.operator or following.spaced:
            return True
        return (
            base.is_word or is_call
            if isinstance(base, Name)
            else isinstance(base, _ENDS_AN_ARGUMENT)
        )

    first = factors.next or Factor(name)
    if factors.next is None or first.operator:
        raise say.NEEDS_ARGUMENT(name.span, name=name.letter)
    return multiplied(resolve, factors, ends)


_LOGARITHMS = ("ln", "log")
_ENDS_AN_ARGUMENT = (
    tree.Fraction,
    tree.Derivative,
    tree.Series,
    tree.Integral,
    tree.Limit,
    tree.Dots,
)


def _is_no_symbol(resolve: Resolver, name: Name) -> bool:
    if resolve.knows(names.base(name)):
        return False
    if resolve.scope.habits:
        return name.is_word or replace(name, sup=None) in resolve.scope.habits.called
    try:
        return isinstance(named(resolve, replace(name, sup=None)), terms.Call)
    except UnknownName:
        return True
