"""Judge a step that has undeclared names, in one reading after another."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from ..diagnostics import NOWHERE, Problem
from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.chains import Chain
from ..meaning.claims import Usage
from ..meaning.dependence import names_in, reach
from ..meaning.inference import Guess, Inferred, Narrowing, Sketch
from ..meaning.scope import Scope
from ..syntax import Statement
from ..tex.vocabulary import is_a_macro
from .outcomes import USAGES, Outcome
from .readings import DIMENSIONS, has_calculus, strangers, variants, with_equations
from .setting import Setting
from .trials import Trials

_MOST_WORK = 15_000  # operations, after which no further reading of a step is tried
_MOST_COMPUTED = 4  # readings whose integrals are worked out
_WITH_OTHER_USAGE = 2  # sets of equations that are tried in each other usage of the notation
_MOST_PREMISES = 2
_MOST_VARIABLES = 3
_Sides = tuple[terms.Term, terms.Term]


@dataclass(frozen=True)
class Reading:
    sketch: Sketch
    guess: Guess
    inferred: Inferred


@dataclass
class Search:
    """What the readings of one step came to, if none of them held.

    Attributes:
        near_misses: Those that are false, although both sides have much the same unknowns.
        general: Why the most general reading decides nothing.
        closed: That reading, if both sides have the same unknowns.
    """

    general: Outcome
    near_misses: list[Reading] = field(default_factory=list)
    closed: Reading | None = None


class Guesser:
    """For the steps of one chain."""

    def __init__(self, statement: Statement, scope: Scope, setting: Setting) -> None:
        self.statement, self.setting = statement, setting
        self._scope = (None if setting.strict else setting.afterword(scope)) or scope
        self.trials = Trials(setting.seed)
        self.doubtful: set[int] = set()  # the steps that hold in no reading
        self._sketches: dict[Usage | None, Sketch] = {}
        self._searches: dict[int, Outcome | Search | None] = {}

    def sketch(self, usage: Usage | None = None) -> Sketch:
        if usage not in self._sketches:
            nearby, varying = self.setting.nearby(), self.setting.lead.varying
            self._sketches[usage] = Sketch(self.statement, self._scope, nearby, varying, usage)
        return self._sketches[usage]

    def sides(self, at: int) -> _Sides:
        """Those of a step that has been searched, in the usual reading of the notation."""
        chain = self.sketch().chain
        return chain.side(at), chain.side(at + 1)

    def letters(self, at: int) -> frozenset[str]:
        return self.statement.sides[at].letters | self.statement.sides[at + 1].letters

    def search(self, at: int) -> Outcome | Search | None:
        """The outcome if some reading holds, and None if the step has nothing to guess about."""
        if at not in self._searches:
            self._searches[at] = self._search(at)
        return self._searches[at]

    def _search(self, at: int) -> Outcome | Search | None:
        sketch = self.sketch()
        if not (sides := _sides(sketch, at)):
            return None
        search = Search(Outcome.of(say.DOES_NOT_FOLLOW()))
        one_sided, lone = strangers(sides)
        for guess in _first_guesses(sketch, at):
            try:
                general = Reading(sketch, guess, sketch.infer(at, guess))
            except Problem as problem:
                search.general = Outcome.of(problem)
                continue
            if not (self.setting.is_casual or _has_guesswork(general, sides)):
                return None
            claim = general.inferred.claim
            may_hold = not lone or claim.up_to or claim.sign != "="
            if may_hold and self.trials.survives(claim) is not False:
                search.general = self.outcome(general)
            if not one_sided:
                search.closed = general
            if search.general.holds:
                return replace(search.general, is_identity=not claim.up_to)
        return self.first_that_holds(at, self._readings(at), search)

    def first_that_holds(
        self, at: int, readings: Iterable[Reading], search: Search
    ) -> Outcome | Search:
        """Or else the search, with the readings as its near misses."""
        limit = self.trials.spent + _MOST_WORK
        for reading in takewhile(lambda _: self.trials.spent < limit, readings):
            survives = self.trials.survives(reading.inferred.claim)
            if survives and (outcome := self.outcome(self.widest(at, reading))).holds:
                return outcome
            search.near_misses += [reading] * (not survives)
        self.doubtful.add(at)
        return search

    def _readings(self, at: int) -> Iterator[Reading]:
        """Each with its sets as narrow as they may be, so that one draw rules it out."""
        plain, strict, sides = self.sketch(), self.setting.strict, self.sides(at)
        narrowings = frozenset(() if strict else _plausible_narrowings(plain, sides))
        for usage in (None, *(() if strict else sorted(plain.chain.model.usages))):
            sketch = self.sketch(usage)
            if not (own := _sides(sketch, at)) or (usage and own == sides):
                continue
            for guess in _first_guesses(sketch, at):
                guess = replace(guess, narrowings=narrowings)
                yield from self._with_equations(at, sketch, guess, own)
        if not strict:
            yield from self.under_premises(at)

    def under_premises(self, at: int) -> Iterator[Reading]:
        """An equation as a step towards the solution of an earlier one."""
        sketch, sets_to_zero = self.sketch(), self.setting.lead.says("set to zero")
        sides = _sides(sketch, at) if self.statement.signs[at] == "=" else None
        premises = sketch.equations.premises(sides, sets_to_zero) if sides else iter(())
        for premise in islice(premises, _MOST_PREMISES):
            guess = Guess(premise=premise, narrowings=frozenset({"symmetric"}))
            with suppress(Problem):
                yield Reading(sketch, guess, sketch.infer(at, guess))

    def _with_equations(
        self, at: int, sketch: Sketch, first: Guess, written: _Sides
    ) -> Iterator[Reading]:
        computed = 0
        is_loose = self.statement.signs[at] != "=" or _has(written, terms.Unspecified)
        most = _WITH_OTHER_USAGE if sketch.chain.resolve.scope.usage else None
        rewritings = with_equations(sketch, written, self.letters(at))
        for rules, sides in islice(rewritings, 1 if self.setting.strict else most):
            guess, lone = replace(first, rules=rules), set() if is_loose else strangers(sides)[1]
            if _may_hold_uncomputed(sides, lone):
                yield from self._with_variants(at, sketch, guess, sides, lone)
            has_laws = _has(sides, terms.Expectation) and bool(sketch.equations.laws)
            if computed < _MOST_COMPUTED and (has_laws or (not lone and has_calculus(sides))):
                computed += 1
                guess = replace(guess, computes=True, narrowings=guess.narrowings | {"positive"})
                yield from self._with_variants(at, sketch, guess, sides, lone)

    def _with_variants(
        self, at: int, sketch: Sketch, guess: Guess, sides: _Sides, lone: set[str]
    ) -> Iterator[Reading]:
        """A ``lone`` name must come out of a distribution, or be a dimension."""
        with suppress(Problem):
            inferred = sketch.infer(at, guess)
            if not lone or inferred.origins:
                yield Reading(sketch, guess, inferred)
            if self.setting.strict:
                return
            for variant in variants(guess, sides, inferred.sets.has_free_size):
                if lone <= {variant.dimension}:
                    yield Reading(sketch, variant, sketch.infer(at, variant))

    def widest(self, at: int, reading: Reading, edited: Chain | None = None) -> Reading:
        """Without the narrowings that a step, or its ``edited`` form, does not need."""
        sketch, guess = reading.sketch, reading.guess
        for narrowing in sorted(guess.narrowings - {"positive"}):
            wider = replace(guess, narrowings=guess.narrowings - {narrowing})
            guess = wider if self.trials.survives(sketch.infer(at, wider, edited).claim) else guess
        return Reading(sketch, guess, sketch.infer(at, guess))

    def holds_after(self, at: int, reading: Reading, edited: Chain) -> bool:
        """Whether the step holds in an edited chain, with its shapes inferred afresh."""
        with suppress(Problem):
            return self.trials.judge(reading.sketch.infer(at, reading.guess, edited).claim).holds
        return False

    def outcome(self, reading: Reading) -> Outcome:
        """The result of trying a reading, with all that it assumes."""
        guess, setting = reading.guess, self.setting
        rules = (*guess.rules, *filter(None, [guess.premise]))
        origins = [rule.origin for rule in rules if rule.origin != NOWHERE]
        origins += reading.inferred.origins
        words = [say.ON_LINE(text=setting.source.quote(s), line=setting.line(s)) for s in origins]
        words += [rule.words for rule in rules if rule.words]
        if usage := reading.sketch.chain.resolve.scope.usage:
            words.append(USAGES[usage]())
        if "independent" in guess.narrowings:
            words.append(say.ARE_INDEPENDENT())
        if guess.dimension:
            words.append(say.IS_DIMENSION(name=guess.dimension))
        if guess.has_one_mean:
            words.append(say.ONE_MEAN())
        if guess.lists_all_values:
            words.append(say.ALL_VALUES())
        if guess.varying:
            words.append(say.VARIES(name=", ".join(names_in(guess.varying))))
        outcome = self.trials.judge(reading.inferred.claim)
        return replace(outcome, guesses=(*words, *reading.inferred.words), is_narrow=bool(origins))


def _sides(sketch: Sketch, at: int) -> _Sides | None:
    left, right = sketch.chain.sides[at : at + 2]
    return None if isinstance(left, Problem) or isinstance(right, Problem) else (left, right)


def _has(sides: _Sides, *kinds: type[terms.Term]) -> bool:
    return any(isinstance(part, kinds) for part in reach(*sides))


def _plausible_narrowings(sketch: Sketch, sides: _Sides) -> Iterator[Narrowing]:
    yield "symmetric"
    if _has(sides, terms.Expectation, terms.Chance):
        yield "constant"
        if sketch.hints.said("", "independent") and not _has(sides, terms.Derivative):
            yield "independent"


def _may_hold_uncomputed(sides: _Sides, lone: set[str]) -> bool:
    """An arbitrary integral on one side cannot equal a closed form on the other."""
    is_random = _has(sides, terms.Chance, terms.Expectation)
    if has_calculus(sides[:1]) != has_calculus(sides[1:]) and not is_random:
        return False
    may_have_a_dimension = _has(sides, terms.Apply, terms.Bars, terms.Density)
    return not lone or (len(lone) == 1 and lone <= DIMENSIONS and may_have_a_dimension)


def _has_guesswork(general: Reading, sides: _Sides) -> bool:
    """Where all else is declared, an unknown command is more likely mistyped than a name."""
    bound = names_in(*(part.variable for part in reach(*sides) if isinstance(part, terms.Series)))
    unknowns = set(general.inferred.sets.unknowns) - bound
    is_declared = not names_in(*sides).isdisjoint(general.sketch.chain.model.draws)
    return _has(sides, terms.Chance) or any(not (is_declared and is_a_macro(n)) for n in unknowns)


def _first_guesses(sketch: Sketch, at: int) -> list[Guess]:
    """If the note does not say what varies, it is a symbol that all of the right side has."""
    try:
        sketch.chain.unshaped_claim(at)
    except Problem as problem:
        left, right = sketch.chain.side(at), sketch.chain.side(at + 1)
        pieces = right.children if isinstance(right, terms.Add | terms.Multiply) else (right,)
        common = names_in(left).intersection(*filter(None, map(names_in, pieces)))
        symbols = dict.fromkeys(
            p for p in right.walk() if isinstance(p, terms.Symbol) and p.key in common
        )
        if symbols and str(problem) == str(say.WHAT_VARIES()):
            return [Guess(varying=symbol) for symbol in islice(symbols, _MOST_VARIABLES)]
    return [Guess()]
