"""Judge a step that has undeclared names, in one reading after another."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from ..diagnostics import NOWHERE, Problem
from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.chains import Chain
from ..meaning.claims import Usage
from ..meaning.dependence import names_in, reach
from ..meaning.inference import Guess, Inferred, Narrowing, Sketch
from ..meaning.scope import Scope
from ..syntax import Statement
from .outcomes import USAGES, Outcome
from .readings import can_be_computed, strangers, variants, with_equations
from .setting import Setting
from .trials import Trials

_MOST_COMPUTED = 4  # readings whose integrals are worked out
_MOST_PREMISES = 2
_MOST_VARIABLES = 4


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
        general: The outcome of the most general reading.
    """

    general: Outcome
    near_misses: list[Reading] = field(default_factory=list)
    has_same_symbols: bool = False


class Guesser:
    """For the steps of one chain."""

    def __init__(self, statement: Statement, scope: Scope, setting: Setting) -> None:
        self.statement, self.setting = statement, setting
        self._scope = (None if setting.strict else setting.afterword(scope)) or scope
        self.trials = Trials(setting.seed)
        self._sketches: dict[Usage | None, Sketch] = {}
        self._searches: dict[int, Outcome | Search | None] = {}

    def sketch(self, usage: Usage | None = None) -> Sketch:
        if usage not in self._sketches:
            nearby, varying = self.setting.nearby(), self.setting.lead.varying
            self._sketches[usage] = Sketch(self.statement, self._scope, nearby, varying, usage)
        return self._sketches[usage]

    def search(self, at: int) -> Outcome | Search | None:
        """The outcome if some reading holds, and None if the step has nothing to guess about."""
        if at not in self._searches:
            self._searches[at] = self._search(at)
        return self._searches[at]

    def _search(self, at: int) -> Outcome | Search | None:
        sketch = self.sketch()
        if any(isinstance(side, Problem) for side in sketch.chain.sides[at : at + 2]):
            return None
        sides = sketch.chain.side(at), sketch.chain.side(at + 1)
        search = Search(Outcome.of(say.DOES_NOT_FOLLOW()))
        search.has_same_symbols = not strangers(sides)[0]
        for guess in self._first_guesses(at, sides):
            try:
                general = Reading(sketch, guess, sketch.infer(at, guess))
            except Problem as problem:
                search.general = Outcome.of(problem)
            else:
                if not general.inferred.sets.unknowns and not _has_densities(sides):
                    return None
                if not strangers(sides)[1] or general.inferred.claim.up_to:
                    search.general = self.outcome(general)
            if search.general.holds:
                return search.general
            for reading in self._readings(at, guess):
                survives = self.trials.survives(reading.inferred.claim)
                if survives and (outcome := self.outcome(self._widest(at, reading))).holds:
                    return outcome
                search.near_misses += [reading] * (not survives)
        return search

    def _first_guesses(self, at: int, sides: tuple[terms.Term, terms.Term]) -> Iterator[Guess]:
        """If the note does not say what varies, it is a symbol that all of the right side has."""
        try:
            self.sketch().chain.unshaped_claim(at)
        except Problem as problem:
            is_sum = isinstance(sides[1], terms.Add) and terms.Unspecified() in sides[1].terms
            pieces = (
                sides[1].children if is_sum or isinstance(sides[1], terms.Multiply) else sides[1:]
            )
            common = names_in(sides[0]).intersection(*filter(None, map(names_in, pieces)))
            symbols = [p for p in dict.fromkeys(sides[1].walk()) if isinstance(p, terms.Symbol)]
            varying = [symbol for symbol in symbols if symbol.key in common][:_MOST_VARIABLES]
            if varying and str(problem) == str(say.WHAT_VARIES()):
                yield from (Guess(varying=symbol) for symbol in varying)
                return
        yield Guess()

    def _readings(self, at: int, first: Guess) -> Iterator[Reading]:
        """Each with its sets as narrow as they may be, so that one draw rules it out."""
        sketch, strict = self.sketch(), self.setting.strict
        narrowings: set[Narrowing] = set() if strict else {"symmetric"}
        if not strict and sketch.hints.said("", "independent"):
            narrowings.add("independent")
        first = replace(first, narrowings=frozenset(narrowings))
        for usage in (None, *(() if strict else sorted(sketch.chain.model.usages))):
            yield from self._with_equations(at, self.sketch(usage), first)
        sides = sketch.chain.side(at), sketch.chain.side(at + 1)
        is_equation = self.statement.signs[at] == "=" and not strict
        for premise in islice(sketch.equations.premises(sides), _MOST_PREMISES * is_equation):
            guess = replace(first, premise=premise, narrowings=first.narrowings - {"independent"})
            with suppress(Problem):
                yield Reading(sketch, guess, sketch.infer(at, guess))

    def _with_equations(self, at: int, sketch: Sketch, first: Guess) -> Iterator[Reading]:
        if any(isinstance(side, Problem) for side in sketch.chain.sides[at : at + 2]):
            return
        written = sketch.chain.side(at), sketch.chain.side(at + 1)
        letters = self.statement.sides[at].letters | self.statement.sides[at + 1].letters
        is_loose = self.statement.signs[at] != "=" or any(
            isinstance(p, terms.Unspecified) for p in reach(*written)
        )
        computed = 0
        for rules, sides in islice(
            with_equations(sketch, written, letters), 1 if self.setting.strict else None
        ):
            lone = set() if is_loose else strangers(sides)[1]
            guesses = [replace(first, rules=rules)] * (len(lone) < 2)
            if computed < _MOST_COMPUTED and can_be_computed(sides, sketch):
                positive = first.narrowings | {"positive"}
                guesses.append(replace(first, rules=rules, computes=True, narrowings=positive))
                computed += 1
            for guess in guesses:
                with suppress(Problem):
                    inferred = sketch.infer(at, guess)
                    if not lone or (guess.computes and (inferred.origins or _has_calculus(sides))):
                        yield Reading(sketch, guess, inferred)
                    for variant in (
                        ()
                        if self.setting.strict
                        else variants(guess, sides, sketch, inferred.sets.has_free_size)
                    ):
                        if lone <= {variant.dimension}:
                            yield Reading(sketch, variant, sketch.infer(at, variant))

    def _widest(self, at: int, reading: Reading) -> Reading:
        """Without the narrowings that it does not need."""
        for narrowing in sorted(reading.guess.narrowings - {"positive"}):
            guess = replace(reading.guess, narrowings=reading.guess.narrowings - {narrowing})
            if narrowing == "symmetric" and not reading.inferred.sets.could_be_symmetric:
                continue
            wider = Reading(reading.sketch, guess, reading.sketch.infer(at, guess))
            reading = wider if self.trials.survives(wider.inferred.claim) else reading
        return reading

    def holds_after(self, at: int, reading: Reading, edited: Chain) -> bool:
        """Whether the step holds in an edited chain, with its shapes inferred afresh."""
        with suppress(Problem):
            return self.trials.judge(reading.sketch.infer(at, reading.guess, edited).claim).holds
        return False

    def outcome(self, reading: Reading) -> Outcome:
        """The result of trying a reading, with all that it assumes."""
        guess, setting = reading.guess, self.setting
        rules = (*guess.rules, *filter(None, [guess.premise]))
        origins = [rule.origin for rule in rules if rule.origin != NOWHERE] + [
            *reading.inferred.origins
        ]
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
        if guess.varying:
            words.append(say.VARIES(name=", ".join(names_in(guess.varying))))
        outcome = self.trials.judge(reading.inferred.claim)
        return replace(outcome, guesses=(*words, *reading.inferred.words), is_narrow=bool(origins))


def _has_densities(sides: tuple[terms.Term, terms.Term]) -> bool:
    return any(isinstance(part, terms.Chance) for part in reach(*sides))


def _has_calculus(sides: tuple[terms.Term, terms.Term]) -> bool:
    return any(isinstance(part, terms.Integral | terms.Limit) for part in reach(*sides))
