"""Give each unknown of a step the set that it is drawn from, and say so in words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ...diagnostics import messages as say
from ...documents.words import Property
from ...syntax.tree import Node
from .. import terms
from ..claims import Family, Model
from ..dependence import free, name_of, names_in, reach
from ..terms import RUNNING, Draw, Term, number
from .fitting import fitted, unknown_of
from .guesses import Guess
from .hints import SCALAR, Hints
from .lowering import SOME_COUNT, index_letters
from .ranges import Ranges
from .unification import ONE, Unification

_POSITIVE = ((">", number(0)),)
_SHARE = (*_POSITIVE, ("<", number(1)))
_SAID_SETS: tuple[Property, ...] = (
    "definite",
    "semidefinite",
    "diagonal",
    "orthogonal",
    "antisymmetric",
    "symmetric",
)
_ARRAYS = (terms.Identity, terms.Ones, terms.Entry)


class Sets:
    """Enters in a model every name that some terms use and nothing declares.

    Attributes:
        unknowns: Those names.
        has_free_size: Whether some matrix has a size that a symbol of the step might be.
    """

    def __init__(
        self,
        groups: list[list[Term]],
        model: Model,
        hints: Hints,
        guess: Guess,
        resolve: Callable[[Node], Term | None],
    ) -> None:
        self._model, self._hints, self._guess = model, hints, guess
        self._roots = [term for group in groups for term in group]
        self._parts = parts = list(reach(*self._roots))
        self._functions = {p.name for p in parts if isinstance(p, terms.Arbitrary)}
        self._stems = {p.stem for p in parts if isinstance(p, terms.Member | terms.Members)}
        self._indices = index_letters(parts) | names_in(*(s.variable for s in self._series()))
        self._described: dict[str, list[str]] = defaultdict(list)
        self.has_free_size = False
        self.unknowns = sorted(
            {
                name
                for part in parts
                if (name := unknown_of(part)) and not getattr(part, "definition", None)
                if not model.draw_of(name) and name != RUNNING
            }
        )
        self._fit = self._fitted(groups)
        matrices = {n for n, shape in self._fit.shapes.items() if shape and ONE not in shape}
        self._ranges = Ranges(self._roots, matrices)
        self._name_sizes(resolve)
        for name in self.unknowns:
            self._enter(name, self._draw(name))
        self._make_whole()

    def _series(self) -> Iterator[terms.Series]:
        return (part for part in self._parts if isinstance(part, terms.Series))

    def _fitted(self, groups: list[list[Term]]) -> Unification:
        hints, whole = self._hints, self._indices | Ranges(self._roots, ()).counts
        among_arrays = any(hints.is_array(name) for name in self.unknowns) or any(
            isinstance(part, _ARRAYS)
            or (isinstance(part, terms.Transpose) and part.span.end and not part.unless_scalar)
            or (
                isinstance(part, terms.Apply)
                and part.name.startswith(("tr", "det", "norm", "rank"))
            )
            or (
                isinstance(part, terms.Symbol)
                and getattr(self._model.draw_of(part.key), "shape", ())
            )
            for part in self._parts
        )
        costs = {
            name: {SCALAR: 0} if name in whole else hints.costs(name, among_arrays)
            for name in self.unknowns
        }
        return fitted(groups, self._model, costs, hints.scope.builtins.entrywise)

    def _name_sizes(self, resolve: Callable[[Node], Term | None]) -> None:
        """A size is the limit of a sum over it, or what the prose or the guess says."""
        fit, sizes = self._fit, self._fit.sizes
        for name, shape in fit.shapes.items():
            if shape and ONE not in shape and self._hints.said(name, *_SAID_SETS):
                sizes.join(*shape)  # only a square matrix has such a property
        limits = {s.variable: s.over[1] for s in self._series() if isinstance(s.over, tuple)}
        wanted: list[tuple[int, Term | None]] = [(size, limits.get(i)) for i, size in fit.indexed]
        for name, shape in fit.shapes.items():
            wanted += zip(shape or (), map(resolve, self._hints.size(name)), strict=False)
        if self._guess.dimension:
            wanted += [(size, terms.Symbol(self._guess.dimension)) for size in fit.squares]
        for size, value in wanted:
            if isinstance(value, terms.Symbol) and sizes.join(size, sizes.of(value)):
                self._ranges.counts.add(value.key)
        self.has_free_size = any(sizes.root(size) not in sizes.values for size in fit.squares)

    def _size(self, size: int) -> Term:
        sizes = self._fit.sizes
        value = sizes.values.setdefault(
            sizes.root(size), terms.Symbol(f"{RUNNING}size {len(sizes.values)}")
        )
        self._ranges.counts |= names_in(value)
        return value

    def _draw(self, name: str) -> Draw[Term]:
        ranges, hints = self._ranges, self._hints
        rows, columns = map(self._fit.sizes.root, self._fit.shapes.get(name) or (ONE, ONE))
        shape = tuple(
            map(self._size, (rows, columns) if columns != ONE else (rows,) * (rows != ONE))
        )
        if name in ranges.counts and name not in self._functions:
            self._describe(name, "a whole number")
            return _up_to(number(3)) if name in self._stems else Draw("size")
        if name in self._indices or name in ranges.whole:
            return _up_to(self._last_index(name))
        if ONE not in (rows, columns):
            kind = self._kind_of_matrix(name) if rows == columns else "real"
            self._describe(name, _MATRICES.get(kind, kind) if rows == columns else "a matrix")
            return Draw(kind, shape)
        is_integrated = any(
            isinstance(part, terms.Integral) and name_of(part.variable) == name
            for part in self._parts
        )
        is_guessed = "positive" in self._guess.narrowings and not shape and not is_integrated
        is_positive = name in ranges.positive or is_guessed or hints.said(name, "positive")
        self._describe(name, "" if not shape else "a vector" if columns == ONE else "a row")
        if name in ranges.shares or is_positive:
            self._describe(name, "between 0 and 1" if name in ranges.shares else "positive")
        return Draw(
            "real", shape, _SHARE if name in ranges.shares else _POSITIVE * bool(is_positive)
        )

    def _kind_of_matrix(self, name: str) -> str:
        hints, guess = self._hints, self._guess
        if said := hints.said(name, *_SAID_SETS):
            is_definite = said.property == "symmetric" and name in self._ranges.positive
            return "definite" if is_definite else said.property
        is_transposed = any(
            isinstance(part, terms.Transpose)
            and part.span.end
            and name == unknown_of(_uninverted(part.operand))
            for part in self._parts
        )
        if is_transposed and not (guess.transposed_too or hints.is_covariance(name)):
            return "real"
        if name in self._ranges.positive:
            return "definite"
        is_in_a_form = any(
            name in part.written and any(isinstance(f, terms.Transpose) for f in part.children)
            for part in self._parts
            if isinstance(part, terms.Multiply | terms.Dot)
        )
        if not (
            is_in_a_form or hints.is_covariance(name) or hints.said("", "symmetric", "definite")
        ):
            return "real"
        return "symmetric" if "symmetric" in guess.narrowings else "real"

    def _last_index(self, name: str) -> Term:
        """A free index runs as far as a sum over the same subscript, or else a short way."""
        index = terms.Symbol(name)
        if sizes := [size for own, size in self._fit.indexed if own == index]:
            return self._size(sizes[0])
        limits = [
            (series.variable, series.over[1])
            for series in self._series()
            if isinstance(series.over, tuple) and isinstance(series.over[1], terms.Symbol)
            if series.over[1].key not in self._indices
        ]
        alike = [last for own, last in limits if self._places(own) & self._places(index)]
        return next(iter(alike or [last for _, last in limits]), number(3))

    def _places(self, index: Term) -> set[tuple[str, int]]:
        """The families that have it for a subscript, and at which position."""
        members = (part for part in self._parts if isinstance(part, terms.Member))
        return {(m.stem, at) for m in members for at, own in enumerate(m.indices) if own == index}

    def _enter(self, name: str, draw: Draw[Term]) -> None:
        if name in self._functions:
            self._model.codomains[name] = draw
        elif name in self._stems:
            self._model.families[name] = Family(draw)
        else:
            self._model.draws[name] = draw

    def _make_whole(self) -> None:
        """Sizes that no term mentions, and limits of which the note gave only a bound."""
        model = self._model
        for name in filter(None, self._ranges.counts - self._functions - self._stems - {RUNNING}):
            draw = model.draws.get(name) or Draw("real")
            if draw.kind == "real" and not draw.shape:
                self.unknowns += [name] * (name in model.draws)
                model.draws[name] = replace(draw, kind="size")
        for series in self._series():
            low, high = series.over if isinstance(series.over, tuple) else (number(1), number(1))
            ends = terms.Test(low, r"\le", high)
            may_be_empty = names_in(low) or len(names_in(high)) > 1
            if may_be_empty and names_in(ends) <= free(model, terms.Add(tuple(self._roots))):
                model.premises += (ends,)

    def _describe(self, name: str, what: str) -> None:
        if what and is_written(name) and name != SOME_COUNT.key:
            self._described[what].append(shown(name))

    def words(self) -> Iterator[str]:
        for what, subjects in self._described.items():
            yield stating(subjects, what)


_MATRICES = {
    "real": "a square matrix",
    "definite": "positive definite",
    "semidefinite": "positive semidefinite",
}


def _up_to(last: Term) -> Draw[Term]:
    return Draw("integer", (), ((r"\ge", number(1)), (r"\le", last)))


def _uninverted(term: Term) -> Term:
    return term.base if isinstance(term, terms.Power) else term


def is_written(name: str) -> bool:
    """Whether it is the note's. A name that inference makes up starts with a sign of its own."""
    return not name.startswith(RUNNING)


def shown(name: str) -> str:
    """An unknown as a reader would write it."""
    return name.partition("()")[0].partition("(,")[0].replace(RUNNING, r"\cdot")


def stating(subjects: Iterable[str], what: str) -> str:
    listed = list(dict.fromkeys(subjects))
    wording = say.EACH_IS if listed[1:] else say.ONE_IS
    return wording(names=", ".join(listed), what=what)
