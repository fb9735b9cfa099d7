"""Find the pattern that dots continue."""

from contextlib import suppress
from dataclasses import replace

from ..diagnostics import Problem
from ..diagnostics import messages as say
from . import terms
from .terms import RUNNING, Term, number

_Ends = set[tuple[Term, Term]]
_PLACE, _ROW = terms.Symbol(RUNNING), terms.Symbol(RUNNING + "row")


def fill_dots(items: list[Term | None], place: Term = _PLACE) -> tuple[Term, ...]:
    """Replace each ``first, None, last`` by a ``Run`` that stands for all of its terms."""
    done: list[Term] = []
    waiting = items[::-1]
    while waiting:
        if (item := waiting.pop()) is not None:
            done.append(item)
            continue
        if not done or not waiting or (last := waiting.pop()) is None:
            raise say.LOOSE_DOTS()
        if waiting[1:] and waiting[-1] is None and (gapped := _around(done[-1], last, waiting[-2])):
            done[-1:], waiting = gapped, waiting[:-2]
            continue
        ends: _Ends = set()
        template = _generalise(done.pop(), last, ends, place)
        if len(ends) != 1 or not isinstance(template, Term):
            raise _unclear()
        low, high = ends.pop()
        # In x_1, x_2, ..., x_N the run starts at 1, so that it is right for N = 1 too.
        while done and isinstance(low, terms.Number) and not isinstance(done[-1], terms.Run):
            earlier: _Ends = set()
            with suppress(Problem):
                _generalise(done[-1], last, earlier, place)
            if [end for _, end in earlier] != [high]:
                break  # as the w_0 of w_0 + w_1 x_1 + ... does not belong to the run
            done.pop()
            low = number(low.value - 1)
            if earlier != {(low, high)}:
                raise _unclear()
        done.append(terms.Run(low, high, template))
    return tuple(done)


def fill_rows(rows: list[Term | None]) -> tuple[Term, ...]:
    """The same for the rows of a matrix, each of which may have a run of its own."""
    return tuple(
        replace(run, template=terms.Substitution(run.template, ((_ROW, _PLACE),)))
        if isinstance(run, terms.Run)
        else run
        for run in fill_dots(rows, _ROW)
    )


def _around(first: Term, middle: Term, last: Term | None) -> list[Term]:
    """``first, ..., middle, ..., last``, where the one in the middle may break the pattern."""
    if last is None:
        return []
    run = fill_dots([first, None, last])[0]
    indexed = (part for part in middle.walk() if isinstance(part, terms.Member | terms.Entry))
    places = {index for part in indexed for index in part.indices if index not in first.walk()}
    if not isinstance(run, terms.Run) or len(places) != 1:
        return []
    before, after = (terms.Add((*places, number(step))) for step in (-1, 1))
    return [replace(run, last=before), middle, replace(run, first=after)]


def _unclear() -> Exception:
    return say.UNCLEAR_DOTS()


def _generalise(first: object, last: object, ends: _Ends, place: Term) -> object:
    if first == last:
        return first
    if isinstance(first, Term) and isinstance(last, Term):
        has_member = any(isinstance(part, terms.Member | terms.Entry) for part in first.walk())
        is_index = isinstance(first, terms.Number | terms.Symbol) or (
            isinstance(first, terms.Add) and not has_member
        )
        if is_index or type(first) is not type(last):
            ends.add((first, last))
            return place
        names = [name for name in first.parts if name != "definition"]
        parts = {n: _generalise(getattr(first, n), getattr(last, n), ends, place) for n in names}
        return replace(first, **parts)  # type: ignore[arg-type]
    if isinstance(first, tuple) and isinstance(last, tuple) and len(first) == len(last):
        return tuple(_generalise(a, b, ends, place) for a, b in zip(first, last, strict=True))
    raise _unclear()


def product(factors: list[Term | None]) -> Term:
    return factors[0] if len(factors) == 1 and factors[0] else terms.Multiply(fill_dots(factors))
