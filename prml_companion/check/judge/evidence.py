"""Decide whether a step that holds in no reading is a slip, or only rests on something unseen."""

from contextlib import suppress
from dataclasses import replace

from ..diagnostics import NOWHERE, Problem
from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.chains import ADVICE
from ..meaning.dependence import names_in, reach
from ..meaning.inference import Guess
from ..meaning.inference.fitting import unknown_of
from ..meaning.inference.lowering import label_of
from ..meaning.inference.sets import is_written, shown
from ..meaning.names import UnknownName
from ..syntax.tree import Listing, Name
from ..tex.vocabulary import is_a_macro
from .guessing import Guesser, Reading, Search
from .near_misses import with_a_repair, with_other_shapes
from .outcomes import Outcome
from .readings import strangers, unread_in

_ALGEBRA = (terms.Symbol, terms.Number, terms.Constant, *terms.OPERATIONS)
_PROBABILITY = (*_ALGEBRA, terms.Chance, terms.Event, terms.WeightedSum)
_SMALLEST_SIDE = 4  # terms; an equation with a smaller side is more likely a condition
_MOST_NAMED = 3


def verdict_on(guesser: Guesser, at: int, search: Search) -> Outcome:
    """``fails`` needs a repair, or a step that nothing unseen could make true."""
    is_a_condition = isinstance(guesser.statement.sides[at], Listing)  # as in x | y = 1
    if is_a_condition or guesser.statement.signs[at] not in ("=", r"\propto"):
        return _undecided(guesser, at, search)
    if failure := (
        with_a_repair(guesser, at, search)
        or with_other_shapes(guesser, at, search)
        or _as_the_odd_line(guesser, at)
    ):
        return failure
    if search.closed and (
        _is_plain_algebra(guesser, at, search) or _is_false_in_any_model(guesser, at, search.closed)
    ):
        search.general = guesser.outcome(search.closed)
        if search.general.fails:
            return search.general
    return _undecided(guesser, at, search)


def _undecided(guesser: Guesser, at: int, search: Search) -> Outcome:
    """With the most telling reason."""
    sides = guesser.sides(at)
    if guesser.statement.signs[at] in ADVICE:
        return search.general
    if cause := unread_in(*sides):
        return replace(Outcome.of(cause), status="unchecked")
    if macro := min(filter(is_a_macro, guesser.letters(at)), default=None):
        return Outcome.of(UnknownName(Name(macro)))
    if lone := sorted(filter(is_written, strangers(sides)[1]))[:_MOST_NAMED]:
        place = next((part.span for part in reach(*sides) if _is_named(part, lone[0])), NOWHERE)
        return Outcome.of(say.ONE_SIDE_ONLY(place, names=", ".join(map(shown, lone))))
    return search.general.doubted(say.DOES_NOT_FOLLOW()) if search.general.fails else search.general


def _is_named(term: terms.Term, name: str) -> bool:
    return unknown_of(term) == name or (isinstance(term, terms.Member) and label_of(term) == name)


def _is_plain_algebra(guesser: Guesser, at: int, search: Search) -> bool:
    """Whether nothing in it is arbitrary, no equation bears on it, and its neighbours hold."""
    sides = guesser.sides(at)
    if len(search.near_misses) != 1 or not all(isinstance(p, _ALGEBRA) for p in reach(*sides)):
        return False
    if neighbours := [s for s in (at - 1, at + 1) if 0 <= s < len(guesser.statement.signs)]:
        return all(isinstance(guesser.search(step), Outcome) for step in neighbours)
    # Alone, an equation between arrays as a rule says what kind of thing a symbol is.
    draws = search.near_misses[0].inferred.claim.model.draws.values()
    is_long = all(len(list(side.walk())) >= _SMALLEST_SIDE for side in sides)
    return is_long and not any(draw.shape for draw in draws)


def _is_false_in_any_model(guesser: Guesser, at: int, reading: Reading) -> bool:
    """A model lets an author drop conditions, but not write what is false with none at all."""
    sides = reading.inferred.claim.left, reading.inferred.claim.right
    left, right = ([p for p in side.walk() if isinstance(p, terms.Chance)] for side in sides)
    if not (left and right) or len({density.head for density in left + right}) > 1:
        return False
    if _events_in(sides[0]) != _events_in(sides[1]):
        return False  # some variable may be a function of the others
    events = {event for density in left + right for event in density.own + density.given}
    variables = {e.label for e in events if e.label.isalpha() or e.label.startswith("\\")}
    if len(variables) < len(events) or not names_in(*sides) <= names_in(*events):
        return False
    if not all(isinstance(part, _PROBABILITY) for part in reach(*sides)):
        return False
    independent = replace(reading.guess, narrowings=frozenset({"independent"}))
    return guesser.trials.survives(reading.sketch.infer(at, independent).claim) is False


def _as_the_odd_line(guesser: Guesser, at: int) -> Outcome | None:
    """The sides around this one are equal, and it has their symbols and nothing unread."""
    statement, sketch = guesser.statement, guesser.sketch()
    if statement.signs[at : at + 2] != ("=", "=") or not isinstance(guesser.search(at + 1), Search):
        return None
    (first, middle), (_, last) = guesser.sides(at), guesser.sides(at + 1)
    if unread_in(first, middle) or middle.written != first.written or first == last:
        return None
    if _events_in(middle) != _events_in(first):
        return None  # one event may have been described in two ways
    with suppress(Problem):
        reading = Reading(sketch, Guess(), sketch.infer(at, Guess()))
        bridge = sketch.chain.with_side(at + 1, statement.sides[at + 2])
        if guesser.holds_after(at, reading, bridge) and (outcome := guesser.outcome(reading)).fails:
            return outcome
    return None


def _events_in(side: terms.Term) -> set[str]:
    return {part.label for part in side.walk() if isinstance(part, terms.Event)}
