"""Find the repair that shows a step with undeclared names to be a slip."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ..diagnostics import Code
from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.claims import Claim
from ..meaning.dependence import reach
from ..meaning.inference import Guess
from ..syntax import Statement
from ..syntax.tree import Limit, Node
from ..tex.vocabulary import is_a_macro
from .edits import Edit, Slip, is_evidence
from .guessing import Guesser, Reading, Search
from .outcomes import Outcome
from .readings import unread_in
from .repairs import Mended, mendings

_EDITS = (90, 40, 20, 20)  # of a side, in each of the first readings
_EDITS_OF_SHAPE = 24
_MOST_WORK = 10_000  # operations, after which no further reading is repaired
_MOST_CANDIDATES = 3
#: Usages that may excuse a line, but are too rare to accuse one.
_RARE_USAGES = ("bits", "other prime", "other d", "power inside a mean", "added constant")


def with_a_repair(guesser: Guesser, at: int, search: Search) -> Outcome | None:
    """The failure of the first reading in which one small edit makes the step true."""
    readings = filter(_is_reliable, search.near_misses)
    limit = guesser.trials.spent + _MOST_WORK
    for reading, most in zip(readings, _EDITS, strict=False):
        if guesser.trials.spent > limit:
            break
        found = list(islice(_confirmed(guesser, at, reading, most), _MOST_CANDIDATES))
        if not found:
            continue
        better = (m for m in found if found[1:] and _mends_the_next(guesser, at, reading, m))
        best = next(better, found[0])
        edited = reading.sketch.chain.with_side(at + best.side, best.node)
        outcome = guesser.outcome(guesser.widest(at, reading, edited))
        if outcome.fails and not _holds_if_symmetric(guesser, at, reading):
            return replace(outcome, repair=best.edit.repair)
    return None


def with_other_shapes(guesser: Guesser, at: int, search: Search) -> Outcome | None:
    """A lost transpose, or two factors in the wrong order, may leave no shapes that fit."""
    if search.general.headline != str(say.NO_SHAPES()):
        return None
    sketch, trials, source = guesser.sketch(), guesser.trials, guesser.setting.source
    guess = Guess(narrowings=frozenset({"symmetric"}))

    def reread(side: int, node: Node) -> Claim:
        return sketch.infer(at, guess, sketch.chain.with_side(at + side, node)).claim

    step = sketch.statement.part(at, at + 1)
    for mended in mendings(step, 1, reread, trials, source, _EDITS_OF_SHAPE, _changes_shapes):
        if trials.judge(reread(1, mended.node)).holds:
            repair = mended.edit.repair
            return replace(search.general, status="fails", code=Code.SHAPE, repair=repair)
    return None


def _changes_shapes(edit: Edit) -> bool:
    return edit.slip in (Slip.TRANSPOSE, Slip.ORDER) and not getattr(edit.node, "primes", 0)


def _is_reliable(reading: Reading) -> bool:
    """Not where the notation itself was a guess, nor by an equation that may not apply."""
    sketch, claim = reading.sketch, reading.inferred.claim
    sides = claim.left, claim.right
    functions = (name.letter for name in sketch.hints.own.called)
    return all(rule.is_sure for rule in reading.guess.rules) and not (
        any(isinstance(side, terms.Arbitrary) and side.cause for side in sides)
        or any(map(is_a_macro, functions))
        or any("conj" in side.written for side in sides)
        or sketch.chain.resolve.scope.usage in _RARE_USAGES
        or (reading.guess.premise and "wide slash" in sketch.chain.model.usages)
        or reading.inferred.origins  # authors differ on what a distribution's parameters are
        or terms.INFINITY in sides
        or _has_a_limit(sketch.statement)
        or any(isinstance(part, terms.Event) and not part.label for part in reach(*sides))
    )


def _has_a_limit(statement: Statement) -> bool:
    """Two sequences may differ and still have one limit."""
    return any(isinstance(node, Limit) for side in statement.sides for node in side.walk())


def _confirmed(guesser: Guesser, at: int, reading: Reading, most: int) -> Iterator[Mended]:
    """The right side is suspected first, and the left only if no step that holds leads to it."""
    chain, source = reading.sketch.chain, guesser.setting.source
    step, reread = chain.statement.part(at, at + 1), reading.inferred.reread
    is_left_sure = at > 0 and at - 1 not in guesser.doubtful
    for side, count in ((1, most), (0, 0 if is_left_sure else most // 2)):
        found = False
        for mended in mendings(step, side, reread, guesser.trials, source, count, is_evidence):
            if _says_nothing(guesser, at, reading, mended):
                continue
            if guesser.holds_after(at, reading, chain.with_side(at + side, mended.node)):
                found = True
                yield mended
                if at + 2 == len(chain.sides) or not side:
                    return  # no next step could tell this repair from another
        if found:
            return


def _says_nothing(guesser: Guesser, at: int, reading: Reading, mended: Mended) -> bool:
    """``AB = BA`` is no botched ``AB = AB``, nor a row of a system a botched copy of the last."""
    chain = reading.sketch.chain.with_side(at + mended.side, mended.node)
    sides, guess = (chain.side(at), chain.side(at + 1)), reading.guess
    conditions = [rule for rule in guess.rules if isinstance(rule.left, terms.Multiply)]
    if any(sides == (own.left, own.right) for own in (*conditions, guess.premise) if own):
        return True
    is_renamed = not at and any(rule.left == sides[0] for rule in guess.rules)
    if is_renamed and mended.edit.slip == Slip.POWER and "^{-1}" not in mended.edit.repair.text:
        return True  # a name is often given to a root or a square of what it stood for
    if mended.edit.slip == Slip.ORDER and (
        unread_in(*sides) or not _has_arrays(reading.inferred.claim)
    ):
        return True  # numbers commute, so the edit has only changed what an operator acts on
    is_alone = len(chain.sides) == 2
    if sides[0] == sides[1] and (is_alone or _changes_shapes(mended.edit)):
        return True
    if is_alone and isinstance(sides[mended.side], terms.Number):
        return True
    is_zero = guesser.trials.is_zero(reading.inferred.reread(mended.side, mended.node))
    is_a_sign = mended.edit.slip == Slip.SIGN and at > 0 and not unread_in(*sides)
    return is_zero and not is_a_sign and terms.number(0) not in sides


def _has_arrays(claim: Claim) -> bool:
    model = claim.model
    draws = (*model.draws.values(), *(family.draw for family in model.families.values()))
    return any(draw and draw.shape for draw in draws) or any(
        isinstance(part, terms.Matrix | terms.Stack) for part in reach(claim.left, claim.right)
    )


def _holds_if_symmetric(guesser: Guesser, at: int, reading: Reading) -> bool:
    """Whether it would, where the section speaks of symmetric matrices but not of which."""
    if not reading.sketch.hints.said("", "symmetric", "definite"):
        return False
    symmetric = replace(reading, guess=replace(reading.guess, transposed_too=True))
    return guesser.holds_after(at, symmetric, reading.sketch.chain)


def _mends_the_next(guesser: Guesser, at: int, reading: Reading, mended: Mended) -> bool:
    chain = reading.sketch.chain.with_side(at + mended.side, mended.node)
    return at + 2 < len(chain.sides) and guesser.holds_after(at + 1, reading, chain)
