"""Find the pattern that dots continue."""

from dataclasses import replace

from ..diagnostics import messages as say
from . import terms
from .terms import RUNNING, Term, number

_Ends = set[tuple[Term, Term]]


def fill_dots(items: list[Term | None]) -> tuple[Term, ...]:
    """Replace each ``first, None, last`` by a ``Run`` that stands for all of its terms."""
    done: list[Term] = []
    waiting = items[::-1]
    while waiting:
        if (item := waiting.pop()) is not None:
            done.append(item)
            continue
        if not done or not waiting or (last := waiting.pop()) is None:
            raise say.LOOSE_DOTS()
        ends: _Ends = set()
        template = _generalise(done.pop(), last, ends)
        if len(ends) != 1 or not isinstance(template, Term):
            raise _unclear()
        low, high = ends.pop()
        # In x_1, x_2, ..., x_N the run starts at 1, so that it is right for N = 1 too.
        while done and isinstance(low, terms.Number) and not isinstance(done[-1], terms.Run):
            earlier: _Ends = set()
            _generalise(done.pop(), last, earlier)
            low = number(low.value - 1)
            if earlier != {(low, high)}:
                raise _unclear()
        done.append(terms.Run(low, high, template))
    return tuple(done)


def _unclear() -> Exception:
    return say.UNCLEAR_DOTS()


def _generalise(first: object, last: object, ends: _Ends) -> object:
    if first == last:
        return first
    if isinstance(first, Term) and isinstance(last, Term):
        has_member = any(isinstance(part, terms.Member | terms.Entry) for part in first.walk())
        is_index = isinstance(first, terms.Number | terms.Symbol) or (
            isinstance(first, terms.Add) and not has_member
        )
        if is_index or type(first) is not type(last):
            ends.add((first, last))
            return terms.Symbol(RUNNING)
        names = [name for name in first.parts if name != "definition"]
        parts = {n: _generalise(getattr(first, n), getattr(last, n), ends) for n in names}
        return replace(first, **parts)  # type: ignore[arg-type]
    if isinstance(first, tuple) and isinstance(last, tuple) and len(first) == len(last):
        return tuple(_generalise(a, b, ends) for a, b in zip(first, last, strict=True))
    raise _unclear()


def product(factors: list[Term | None]) -> Term:
    return factors[0] if len(factors) == 1 and factors[0] else terms.Multiply(fill_dots(factors))
