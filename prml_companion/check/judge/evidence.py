"""Decide whether a step that holds in no reading is a slip, or only rests on something unseen."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from ..diagnostics import NOWHERE, Code, Problem
from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.claims import Claim
from ..meaning.dependence import names_in, reach
from ..meaning.inference import Guess
from ..meaning.inference.fitting import unknown_of
from ..meaning.inference.lowering import label_of
from ..meaning.inference.sets import shown
from ..meaning.names import UnknownName
from ..syntax.tree import Name, Node
from ..tex.vocabulary import is_a_macro
from .edits import Slip, is_evidence
from .guessing import Guesser, Reading, Search
from .outcomes import Outcome
from .readings import strangers
from .repairs import Mended, mendings

#: How many edits of a side are tried in each of the first readings.
_EDITS = (90, 40, 20, 20)
_MOST_WORK = 10_000  # operations, after which no further reading is repaired
_MOST_CANDIDATES = 3
_REMOTE = ("bits", "other prime", "other d", "power inside a mean")


def verdict_on(guesser: Guesser, at: int, search: Search) -> Outcome:
    """``fails`` needs a repair, or plain algebra between steps that hold."""
    if guesser.statement.signs[at] in ("=", r"\propto"):
        if repaired := _repaired(guesser, at, search) or _with_other_shapes(guesser, at, search):
            return repaired
        if odd := _as_the_odd_line(guesser, at):
            return odd
        if search.closed and (
            _is_plain_algebra(guesser, at, search)
            or _is_closed_every_model(guesser, at, search.closed)
        ):
            search.general = guesser.outcome(search.closed)
            if search.general.fails:
                return search.general
    return _undecided(guesser, at, search)


def _undecided(guesser: Guesser, at: int, search: Search) -> Outcome:
    sides = guesser.sketch().chain.side(at), guesser.sketch().chain.side(at + 1)
    if cause := _unread_in(*sides):
        return replace(Outcome.of(cause), status="unchecked")
    letters = guesser.statement.sides[at].letters | guesser.statement.sides[at + 1].letters
    if macro := min(filter(is_a_macro, letters), default=None):
        return Outcome.of(UnknownName(Name(macro)))
    if lone := sorted(name for name in strangers(sides)[1] if name[0] != "#")[:3]:
        place = next(
            (
                p.span
                for p in reach(*sides)
                if unknown_of(p) == lone[0]
                or isinstance(p, terms.Member)
                and label_of(p) == lone[0]
            ),
            NOWHERE,
        )
        return Outcome.of(say.ONE_SIDE_ONLY(place, names=", ".join(map(shown, lone))))
    return search.general.doubted(say.DOES_NOT_FOLLOW()) if search.general.fails else search.general


def _unread_in(*sides: terms.Term) -> Problem | None:
    causes = (part.cause for part in reach(*sides) if isinstance(part, terms.Arbitrary))
    return next(filter(None, causes), None)


def _repaired(guesser: Guesser, at: int, search: Search) -> Outcome | None:
    readings = (reading for reading in search.near_misses if _can_convict(reading))
    limit = guesser.trials.spent + _MOST_WORK
    for reading, most in zip(readings, _EDITS, strict=False):
        if guesser.trials.spent > limit:
            break
        found = list(islice(_confirmed(guesser, at, reading, most), _MOST_CANDIDATES))
        if not found:
            continue
        best = next(
            (m for m in found if found[1:] and _mends_the_next(guesser, at, reading, m)), found[0]
        )
        edited = reading.sketch.chain.with_side(at + best.side, best.node)
        outcome = guesser.outcome(guesser.widest(at, reading, edited))
        if outcome.fails and not _holds_if_symmetric(guesser, at, reading):
            return replace(outcome, repair=best.edit.repair)
    return None


def _can_convict(reading: Reading) -> bool:
    """Not where the notation itself was a guess, nor by an equation that may not apply."""
    sketch, claim = reading.sketch, reading.inferred.claim
    sides = claim.left, claim.right
    is_unread = any(isinstance(side, terms.Arbitrary) and side.cause for side in sides)
    functions = (sketch.hints.spelling(name).letter for name in claim.model.codomains)
    is_guessed = (
        any(map(is_a_macro, functions)) or "conj" in claim.left.written | claim.right.written
    )
    is_remote = sketch.chain.resolve.scope.usage in _REMOTE or terms.INFINITY in sides
    is_sure = all(rule.is_sure for rule in reading.guess.rules)
    return is_sure and not (is_unread or is_guessed or is_remote)


def _confirmed(guesser: Guesser, at: int, reading: Reading, most: int) -> Iterator[Mended]:
    """The right side is suspected first, and the left only if no step that holds leads to it."""
    chain, source = reading.sketch.chain, guesser.setting.source
    step, reread = chain.statement.part(at, at + 1), reading.inferred.reread
    is_left_sure = at > 0 and at - 1 not in guesser.doubtful
    for side, count in ((1, most), (0, 0 if is_left_sure else most // 2)):
        found = False
        for mended in mendings(step, side, reread, guesser.trials, source, count, is_evidence):
            edited = chain.with_side(at + side, mended.node)
            if not _says_nothing(guesser, at, reading, mended) and guesser.holds_after(
                at, reading, edited
            ):
                found = True
                yield mended
                if at + 2 == len(chain.sides) or not side:
                    return
        if found:
            return


def _says_nothing(guesser: Guesser, at: int, reading: Reading, mended: Mended) -> bool:
    """``AB = BA`` is no botched ``AB = AB``, nor a row of a system a botched copy of the last."""
    chain = reading.sketch.chain.with_side(at + mended.side, mended.node)
    sides, premise = (chain.side(at), chain.side(at + 1)), reading.guess.premise
    is_repeated = premise is not None and sides == (premise.left, premise.right)
    is_a_number = isinstance(sides[mended.side], terms.Number) and len(chain.sides) == 2
    if is_repeated or is_a_number or (len(chain.sides) == 2 and sides[0] == sides[1]):
        return True
    is_zero = guesser.trials.is_zero(reading.inferred.reread(mended.side, mended.node))
    is_a_sign = mended.edit.slip == Slip.SIGN and at > 0 and not _unread_in(*sides)
    return is_zero and not is_a_sign and terms.number(0) not in sides


def _holds_if_symmetric(guesser: Guesser, at: int, reading: Reading) -> bool:
    """Whether it would, where the section speaks of symmetric matrices but not of which."""
    if not reading.sketch.hints.said("", "symmetric", "definite"):
        return False
    return guesser.holds_after(
        at,
        replace(reading, guess=replace(reading.guess, transposed_too=True)),
        reading.sketch.chain,
    )


def _mends_the_next(guesser: Guesser, at: int, reading: Reading, mended: Mended) -> bool:
    chain = reading.sketch.chain
    return at + 2 < len(chain.sides) and guesser.holds_after(
        at + 1, reading, chain.with_side(at + mended.side, mended.node)
    )


def _with_other_shapes(guesser: Guesser, at: int, search: Search) -> Outcome | None:
    """A lost transpose, or two factors in the wrong order, may leave no shapes that fit."""
    sketch, source = guesser.sketch(), guesser.setting.source
    if search.general.headline != str(say.NO_SHAPES()):
        return None
    guess = Guess(narrowings=frozenset({"symmetric"}))

    def reread(side: int, node: Node) -> Claim:
        return sketch.infer(at, guess, sketch.chain.with_side(at + side, node)).claim

    step = sketch.statement.part(at, at + 1)
    for mended in mendings(
        step,
        1,
        reread,
        guesser.trials,
        source,
        24,
        lambda e: e.slip in (Slip.TRANSPOSE, Slip.ORDER),
    ):
        if guesser.trials.judge(reread(1, mended.node)).holds:
            return replace(
                search.general, status="fails", code=Code.SHAPE, repair=mended.edit.repair
            )
    return None


def _is_plain_algebra(guesser: Guesser, at: int, search: Search) -> bool:
    """Whether both sides have the same symbols and nothing arbitrary, and the neighbours hold."""
    chain = guesser.sketch().chain
    parts = list(reach(chain.side(at), chain.side(at + 1)))
    if not all(isinstance(p, _PLAIN) for p in parts):
        return False
    steps = [step for step in (at - 1, at + 1) if 0 <= step < len(chain.sides) - 1]
    has_arrays = any(
        draw.shape
        for reading in search.near_misses
        for draw in reading.inferred.claim.model.draws.values()
    )
    if not steps and (
        has_arrays or any(len(list(chain.side(own).walk())) < 4 for own in (at, at + 1))
    ):
        return False  # as a rule it says what kind of thing a symbol is
    return len(search.near_misses) == 1 and all(
        isinstance(guesser.search(s), Outcome) for s in steps
    )


_PLAIN = (
    terms.Symbol,
    terms.Number,
    terms.Constant,
    terms.Add,
    terms.Negative,
    terms.Multiply,
    terms.Dot,
    terms.Reciprocal,
    terms.Power,
    terms.Apply,
    terms.Transpose,
)


def _is_closed_every_model(guesser: Guesser, at: int, reading: Reading) -> bool:
    """A model lets an author drop conditions, but not write what is false with none at all."""
    sides = reading.inferred.claim.left, reading.inferred.claim.right
    kinds = (*_PLAIN, terms.Chance, terms.Event, terms.WeightedSum)
    densities = [[p for p in side.walk() if isinstance(p, terms.Chance)] for side in sides]
    heads = {density.head for own in densities for density in own}
    events = {
        event for own in densities for density in own for event in density.own + density.given
    }
    are_plain = len(
        {event.label for event in events if event.label.isalpha() or event.label[:1] == "\\"}
    ) == len(events)
    are_plain &= names_in(*sides) <= names_in(*events)
    if not (
        all(densities)
        and len(heads) == 1
        and are_plain
        and all(isinstance(p, kinds) for p in reach(*sides))
    ):
        return False
    independent = replace(reading.guess, narrowings=frozenset({"independent"}))
    return guesser.trials.survives(reading.sketch.infer(at, independent).claim) is False


def _as_the_odd_line(guesser: Guesser, at: int) -> Outcome | None:
    """The sides around this one are equal, and it has their symbols and nothing unread."""
    statement = guesser.statement
    if statement.signs[at : at + 2] != ("=", "=") or not isinstance(guesser.search(at + 1), Search):
        return None
    first, middle, last = guesser.sketch().chain.sides[at : at + 3]
    if isinstance(first, Problem) or isinstance(middle, Problem) or isinstance(last, Problem):
        return None
    if _unread_in(first, middle) or middle.written != first.written or first == last:
        return None
    general = Guess()
    with suppress(Problem):
        reading = Reading(guesser.sketch(), general, guesser.sketch().infer(at, general))
        bridge = reading.sketch.chain.with_side(at + 1, statement.sides[at + 2])
        if guesser.holds_after(at, reading, bridge) and (outcome := guesser.outcome(reading)).fails:
            return outcome
    return None
