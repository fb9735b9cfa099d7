"""The equations that a step may rest on: those of the note, and a few conventions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from ...diagnostics import Span
from ...diagnostics import messages as say
from ...syntax import tree
from ...syntax.tree import Name
from .. import names, terms
from ..claims import Model
from ..dependence import free, name_of, names_in, reach
from ..resolver import Resolver
from ..sets import ZERO
from ..terms import Term, number
from .lowering import SOME_COUNT, index_letters
from .nearby import Equality, Nearby, without_label
from .rewriting import Rule

_MOST_EQUALITIES = 240  # the nearest that are looked at
_ALWAYS_INDICES = frozenset("ijklt")
_UNIT_VECTORS = frozenset({"e_{#}", r"\mathbf{e}_{#}"})
_NAMES = (terms.Symbol, terms.Member, terms.Arbitrary)
_UNSOLVABLE = (terms.Integral, terms.Limit, terms.Expectation, terms.Chance, terms.Unspecified)


class Equations:
    """For the chain whose first right side is at ``chain``."""

    def __init__(self, resolve: Resolver, nearby: Nearby, chain: Span) -> None:
        self._resolve, self._nearby, self._chain = resolve, nearby, chain
        self._equalities = list(islice(nearby.equalities(chain), _MOST_EQUALITIES))
        self._probes: dict[int, Rule | None] = {}
        self._rules: dict[int, Rule | None] = {}

    def rules_for(self, sides: tuple[Term, Term], letters: frozenset[str]) -> Iterator[Rule]:
        """Those that would change a side, from the nearest on. The step has these ``letters``."""
        spellings = self._resolve.spellings
        used = sides[0].written | sides[1].written
        letters = letters.union(spellings[name].letter for name in used if name in spellings)
        for equality in self._equalities:
            own = equality.left.letters
            if own.isdisjoint(letters) or len(own - letters) > 2:
                continue
            probe = self._probe(equality)
            if not probe or all(probe(side) is side for side in sides):
                continue
            is_later = equality.span.start > self._chain.start
            if is_later and (not isinstance(probe.left, _NAMES) or probe.left in sides):
                continue  # it may only repeat the step, or follow from it
            if rule := self._rule(equality, probe):
                yield rule
        yield from self._densities(sides)
        yield from self._conventions(sides)

    def _densities(self, sides: tuple[Term, Term]) -> Iterator[Rule]:
        """The density of a variable that has been given a distribution."""
        point = terms.Symbol("#point")
        for part in dict.fromkeys(p for p in reach(*sides) if isinstance(p, terms.Chance)):
            for name, (law, origin) in (
                self.laws.items() if len(part.own) == 1 and part.head == "p" else ()
            ):
                label = names.variable_label(self._resolve.spellings.get(name) or Name(name))
                if label == part.own[0].label and names_in(*part.given) <= names_in(law):
                    left = replace(part, own=(terms.Event(label, point),))
                    yield Rule(left, replace(law, point=point), frozenset({point.key}), origin)

    def has_one_for(self, name: Term) -> bool:
        """Whether an earlier equation of the section has this for a side."""
        earlier = (e for e in self._equalities if e.is_near and e.span.start < self._chain.start)
        probes = (self._probe(e) for e in earlier if isinstance(e.left, Name | tree.Product))
        return any(
            probe and type(probe.left) is type(name) and probe(name) == number(0)
            for probe in probes
        )

    def _probe(self, equality: Equality) -> Rule | None:
        """A rule with the left side alone, which shows where the whole one would apply."""
        if id(equality) not in self._probes:
            left = self._resolve.attempt(equality.left)
            self._probes[id(equality)] = (
                Rule(left, number(0), self._variables(left)) if left else None
            )
        return self._probes[id(equality)]

    def _variables(self, left: Term) -> frozenset[str]:
        """The plain arguments of a function or a density, and the free indices."""
        call = left.arguments[0] if isinstance(left, terms.Apply) and left.name == "ln" else left
        arguments: tuple[Term, ...] = ()
        if isinstance(call, terms.Arbitrary) and not call.cause:
            arguments = call.arguments
        elif isinstance(call, terms.Chance):
            arguments = tuple(event.value for event in call.own + call.given)
        indices = index_letters(left.walk()) & (_ALWAYS_INDICES | self._nearby.notation.limits)
        return frozenset(indices).union(a.key for a in arguments if isinstance(a, terms.Symbol))

    def _rule(self, equality: Equality, probe: Rule) -> Rule | None:
        if id(equality) not in self._rules:
            left, right = probe.left, self._resolve.attempt(equality.right)
            self._rules[id(equality)] = None
            if right and left not in right.walk() and not _is_unreadable(right):
                indices = index_letters(left.walk())
                variables = probe.variables & (names_in(right) | indices)
                is_a_case = isinstance(left, terms.Symbol) and isinstance(right, terms.Symbol)
                rule = Rule(
                    left,
                    right,
                    variables,
                    equality.span,
                    is_sure=equality.is_given and not is_a_case,
                )
                self._rules[id(equality)] = rule
        return self._rules[id(equality)]

    def _conventions(self, sides: tuple[Term, Term]) -> Iterator[Rule]:
        parts = list(reach(*sides))
        spellings, symbols = self._resolve.spellings, names_in(*sides)
        for stem in sorted(symbols & _UNIT_VECTORS):
            sizes = filter(self._resolve.model.is_whole, self._resolve.model.draws)
            for size in [key for key in sizes if key not in index_letters(parts)][:2] or [
                SOME_COUNT.key
            ]:
                index, words = terms.Symbol("#axis"), say.IS_UNIT(name=stem.replace("#", "i"))
                column = terms.Entry(terms.Identity(terms.Symbol(size)), (terms.Every(), index))
                yield Rule(
                    terms.Member(stem, (index,)), column, frozenset({index.key}), words=words
                )
        for part in dict.fromkeys(
            p for p in parts if isinstance(p, terms.Symbol | terms.Arbitrary)
        ):
            spelling = spellings.get(getattr(part, "key", None) or getattr(part, "name", ""))
            if not spelling or spelling.sup:
                continue
            if isinstance(part, terms.Arbitrary):
                if spelling.letter == r"\sigma" and len(part.arguments) == 1:
                    point = terms.Symbol("#logit")
                    left, right = replace(part, arguments=(point,)), terms.apply("sigmoid", point)
                    words = say.IS_LOGISTIC()
                    yield Rule(left, right, frozenset({point.key}), words=words)
            elif called := self._as_called(spelling):
                yield Rule(part, called, words=say.STANDS_FOR_CALL(name=part.key), is_sure=False)
            elif spelling.letter.startswith(r"\bar{"):
                yield from _as_a_mean(part, replace(spelling, letter=names.core(spelling)), parts)
            elif not spelling.bold and (bold := names.key(replace(spelling, bold=True))) in symbols:
                words = say.SAME_SYMBOL(plain=part.key, bold=bold)
                yield Rule(part, terms.Symbol(bold), words=words, is_sure=False)

    def _as_called(self, name: Name) -> Term | None:
        """The ``f(x)`` that a bare f is short for, if the step or an equation has that."""
        arguments = self._nearby.notation.called.get(name)
        called = self._resolve.attempt(names.call(name, arguments)) if arguments else None
        is_call = isinstance(called, terms.Arbitrary | terms.Chance)
        return called if called and is_call and not _is_unreadable(called) else None

    def premises(self, sides: tuple[Term, Term], sets_to_zero: bool) -> Iterator[Rule]:
        """Earlier equations that tie the unknowns of a step together, from the nearest on.

        If the prose ``sets_to_zero``, a derivative that has been worked out vanishes.
        """
        for written in reversed(self._nearby.section):
            for statement, run in reversed(written.chains):
                last = run[-1].span
                if last.end > self._chain.start or last in written.failed:
                    continue
                if last in written.identities and not sets_to_zero:
                    continue
                ends = run[-2:] if not run[-1].letters else [run[0], run[-1]]
                is_slope = any(
                    isinstance(n, tree.Derivative | tree.Gradient) for n in run[0].walk()
                )
                ends = [run[-1], ZERO] if sets_to_zero and is_slope and run[-1].letters else ends
                left, right = map(self._resolve.attempt, ends)
                if left and right and _can_be_solved(left, right, names_in(*sides)):
                    yield Rule(left, right, origin=statement.span)

    @cached_property
    def laws(self) -> dict[str, tuple[terms.Density, Span]]:
        """The built-in distributions that the section gives to variables."""
        found: dict[str, tuple[terms.Density, Span]] = {}
        for statement in self._nearby.laws():
            variable = self._resolve.attempt(without_label(statement.sides[0]))
            law = self._resolve.attempt(statement.sides[-1])
            name = variable and name_of(variable)
            if (
                name
                and isinstance(law, terms.Density)
                and not index_letters(law.walk()) & _ALWAYS_INDICES
            ):
                found.setdefault(name, (law, statement.span))
        return found

    def depends_on(self, name: Name, letters: frozenset[str], depth: int = 3) -> bool:
        """Whether a nearby equation for a name has one of these letters, or leads to one."""
        for equality in self._equalities if depth else ():
            left, right = equality.left, equality.right
            if equality.is_near and isinstance(left, Name) and names.kin(left) == names.kin(name):
                others = (part for part in right.walk() if isinstance(part, Name))
                return not right.letters.isdisjoint(letters) or any(
                    self.depends_on(other, letters, depth - 1) for other in others
                )
        return False


def _is_unreadable(term: Term) -> bool:
    return isinstance(term, terms.Arbitrary) and term.cause is not None


def _can_be_solved(left: Term, right: Term, used: set[str]) -> bool:
    """Whether an equation is algebra in the names that a step has ``used``, give or take one."""
    parts = list(reach(left, right))
    if isinstance(left, _NAMES) or _is_unreadable(right):
        return False
    if any(isinstance(part, _UNSOLVABLE) for part in parts):
        return False
    own = free(Model(), terms.difference(left, right)) - index_letters(parts)
    return bool(own) and len(own - used) <= (len(own) > 2)


def _as_a_mean(bar: terms.Symbol, plain: Name, parts: list[Term]) -> Iterator[Rule]:
    stem = names.family_stem(plain)
    for series in (part for part in parts if isinstance(part, terms.Series) and part.is_sum):
        member = terms.Member(stem, (series.variable,))
        if member in series.body.walk():
            total = replace(series, tests=(), body=member)
            mean = terms.ratio(total, replace(total, body=number(1)))
            words = say.IS_MEAN(
                bar=bar.key, members=stem.replace("#", name_of(series.variable) or "")
            )
            yield Rule(bar, mean, words=words)
            return
