"""Work out the sizes that make a step's arrays fit, once the kind of each unknown is chosen."""

from collections.abc import Iterable, Mapping
from itertools import count

from .. import terms
from ..claims import Model
from ..dependence import definition_of, name_of
from ..terms import Definition, Draw, Term, number
from .hints import COLUMN, MATRIX, ROW, Kind

#: The numbers of two sizes, or None if anything will do.
Shape = tuple[int, int] | None
ONE = 0
SCALAR = (ONE, ONE)
_OF_SQUARES = ("tr", "det", "top eigenvalue", "bottom eigenvalue")
_OF_ANYTHING = ("rank", "top singular value", "bottom singular value")


class Sizes:
    """Classes of sizes that are equal. A class may have a value, or be known to exceed one."""

    def __init__(self) -> None:
        self._parents: dict[int, int] = {}
        self._numbers = count(ONE + 1)
        self.values: dict[int, Term] = {ONE: number(1)}
        self._known: dict[Term, int] = {number(1): ONE}
        self._long: set[int] = set()

    def new(self, is_long: bool = True) -> int:
        size = next(self._numbers)
        self._long.update([size] * is_long)
        return size

    def of(self, value: Term) -> int:
        if value not in self._known:
            self._known[value] = size = self.new()
            self.values[size] = value
        return self.root(self._known[value])

    def root(self, size: int) -> int:
        while size in self._parents:
            size = self._parents[size]
        return size

    def join(self, first: int, second: int) -> bool:
        first, second = sorted((self.root(first), self.root(second)))
        if first == second:
            return True
        if (first in self.values and second in self.values) or (
            first == ONE and second in self._long
        ):
            return False
        self._parents[second] = first
        self._long.update([first] * (second in self._long))
        if second in self.values:
            self.values[first] = self.values[second]
        return True


class Unification:
    """One pass over some terms.

    Attributes:
        shapes: Of each unknown.
        clashes: The terms whose parts do not fit.
        squares: The sizes of the matrices under a determinant or a trace, or in a density.
        indexed: Each index of an entry, with the size that it runs over.
    """

    def __init__(self, model: Model, kinds: Mapping[str, Kind], entrywise: Iterable[str]) -> None:
        self._model, self._kinds, self._entrywise = model, kinds, entrywise
        self._defined: dict[Definition, Shape] = {}
        self.sizes = Sizes()
        self.shapes: dict[str, Shape] = {}
        self.clashes: list[Term] = []
        self.squares: list[int] = []
        self.indexed: list[tuple[Term, int]] = []

    def __call__(self, term: Term) -> Shape:
        shape = self._shape(term)
        return shape and (self.sizes.root(shape[0]), self.sizes.root(shape[1]))

    def same(self, whole: Term, parts: Iterable[Term]) -> Shape:
        known = None
        for shape in map(self, parts):
            if known and shape:
                self._join(whole, *zip(known, shape, strict=True))
            known = known or shape
        return known

    def _join(self, whole: Term, *pairs: tuple[int, int]) -> None:
        if not all(self.sizes.join(*pair) for pair in pairs):
            self.clashes.append(whole)

    def _scalars(self, *parts: Term) -> Shape:
        for part in parts:
            if shape := self(part):
                self._join(part, *zip(shape, SCALAR, strict=True))
        return SCALAR

    def _square(self, term: Term, counts: bool = False) -> Shape:
        if shape := self(term):
            self._join(term, shape)
            self.squares += [shape[0]] * counts
        return shape

    def _named(self, name: str, declared: Draw[Term] | None) -> Shape:
        if name in self._kinds:
            if name not in self.shapes:
                kind = self._kinds[name]
                is_long, is_wide = (kind in (own, MATRIX) for own in (COLUMN, ROW))
                self.shapes[name] = self.sizes.new() * is_long, self.sizes.new() * is_wide
            return self.shapes[name]
        if declared and declared.source:
            return None
        rows, columns, *_ = *map(self.sizes.of, declared.shape if declared else ()), ONE, ONE
        return rows, columns

    def _shape(self, term: Term) -> Shape:
        if definition := definition_of(term):
            if definition not in self._defined:
                self._defined[definition] = None
                self._defined[definition] = self(definition.body)
            return self._defined[definition]
        match term:
            case terms.Symbol() | terms.Member():
                name = name_of(term) or ""
                return self._named(name, self._model.draw_of(name))
            case terms.Number(value):
                return SCALAR if value else None
            case terms.Constant():
                return SCALAR
            case terms.Arbitrary(name, codomain, arguments):
                self._visit(*arguments)
                return self._named(name, codomain)
            case terms.Add((terms.Number(1), terms.Negative(inner))):  # perhaps for each entry
                shape = self(inner)
                self.clashes += [term] * bool(shape and ONE not in shape)
                return shape
            case terms.Add(parts):
                return self.same(term, parts)
            case terms.Multiply(factors):
                return self._product(term, list(map(self, factors)))
            case terms.Dot(left, right):
                first, second = self(left), self(right)
                are_columns = (
                    first and second and first[1] == second[1] == ONE not in (first[0], second[0])
                )
                return self._product(
                    term, [first[::-1] if first and are_columns else first, second]
                )
            case terms.Transpose(operand):
                return self._transposed(term, operand)
            case terms.Power(base, exponent):
                self._scalars(exponent)
                return self._square(base)
            case terms.Reciprocal(operand):
                return self._scalars(operand)
            case terms.Bars(operand):
                shape = self(operand)
                if shape and ONE not in shape:
                    self._square(operand, counts=True)
                return SCALAR
            case terms.Apply():
                return self._applied(term)
        return self._of_calculus(term)

    def _visit(self, *parts: Term) -> Shape:
        for part in parts:
            self(part)
        return None

    def _transposed(self, term: terms.Transpose, operand: Term) -> Shape:
        shape = self(operand)
        is_written = term.span.end and not term.unless_scalar
        is_algebra = any(isinstance(p, terms.Transpose | terms.Entry) for p in operand.walk())
        if shape == SCALAR and is_written and not is_algebra:
            self.clashes.append(term)
        return shape and (shape[1], shape[0])

    def _product(self, whole: Term, shapes: list[Shape]) -> Shape:
        """From left to right, except that an inner product inside the chain acts as a scalar."""
        pending: list[tuple[int, int]] = []
        for shape in shapes:
            if shape is None:
                return None
            rows, columns = map(self.sizes.root, shape)
            if (rows, columns) == SCALAR:
                continue
            if not pending or (rows == ONE != self.sizes.root(pending[-1][1])):
                pending.append((rows, columns))
                continue
            self._join(whole, (pending[-1][1], rows))
            pending[-1] = self.sizes.root(pending[-1][0]), self.sizes.root(columns)
            pending = pending[:-1] if pending[-1] == SCALAR else pending
        self.clashes += [whole] * (len(pending) > 1)
        return pending[0] if pending else SCALAR

    def _applied(self, term: terms.Apply) -> Shape:
        name, first = term.name, term.arguments[0]
        if name in _OF_SQUARES:
            self._square(first, counts=True)
        elif name.startswith("norm") and name != "normalcdf":
            self.clashes += [term] * (self(first) == SCALAR)
        elif name == "hadamard" or name in self._entrywise:
            shape = self.same(term, term.arguments)
            self.clashes += [term] * bool(name in ("exp", "ln") and shape and ONE not in shape)
            return shape
        elif name == "diag" and not term.arguments[1:] and not isinstance(first, terms.Run):
            shape = self(first)
            self.clashes += [term] * (shape == SCALAR)
            return shape and ((max(shape),) * 2 if ONE in shape else (shape[0], ONE))
        elif name in ("diag", "vec", "kronecker", "chol", *_OF_ANYTHING):
            self._visit(*term.arguments)
            return SCALAR if name in _OF_ANYTHING else None
        else:
            self._scalars(*term.arguments)
        return SCALAR

    def _of_calculus(self, term: Term) -> Shape:
        match term:
            case terms.Negative(inner) | terms.Expectation(inner) | terms.Run(template=inner):
                return self(inner)
            case terms.Series(False):
                return self._square(term.body)
            case terms.Series() | terms.Integral() | terms.WeightedSum() | terms.Limit():
                over = getattr(term, "over", None)
                is_bounded = isinstance(over, tuple) and over != terms.WHOLE_LINE
                self._scalars(term.variable) if is_bounded else self(term.variable)
                return self(term.body)
            case terms.Substitution(body, pairs):
                for pair in pairs:
                    self.same(term, pair)
                return self(body)
            case terms.Optimum():
                self._scalars(term.body)
                return self(term.variable) if term.where else SCALAR
            case terms.Derivative():
                return self._derivative(term)
            case terms.Cases(cases):
                self._visit(*(test for _, tests in cases for test in tests))
                return self.same(term, (value for value, _ in cases))
            case terms.Test(left, _, right):
                self.same(term, (left, right))
                return SCALAR
            case terms.Density():
                return self._density(term)
            case terms.Chance():
                self._visit(*term.children)
                return SCALAR
        return self._of_array(term)

    def _derivative(self, term: terms.Derivative) -> Shape:
        body, variable = self(term.body), self(term.variable)
        if not body or not variable or variable == SCALAR:
            return body and variable and body
        if body != SCALAR and (ONE not in body or ONE not in variable):
            self.clashes.append(term)
        shape = variable if body == SCALAR else (max(body), max(variable))
        return (shape[1], shape[0]) if term.transposed and variable[1] == ONE else shape

    def _density(self, term: terms.Density) -> Shape:
        first, *others = term.parameters
        points = (term.point,) if term.point else ()
        if term.name in ("gaussian", "student"):
            vector, spread = self.same(term, (*points, first)), self._square(others[0], True)
            if vector:
                self._join(term, (vector[1], ONE), *[(vector[0], spread[0])] if spread else ())
            return self._scalars(*others[1:])
        if term.name in ("dirichlet", "multinomial", "wishart"):
            self.clashes += [term] * (self.same(term, (*points, first)) == SCALAR)
            return self._scalars(*others)
        return self._scalars(*points, *term.parameters)

    def _of_array(self, term: Term) -> Shape:
        match term:
            case terms.Identity(size) | terms.Ones(size):
                length = self.sizes.of(size) if size else self.sizes.new(is_long=False)
                return length, length if isinstance(term, terms.Identity) else ONE
            case terms.Entry(array, indices):
                shape = self(array)
                axes = [size for size in shape or () if size != ONE]
                self.clashes += [term] * bool(shape and len(axes) != len(indices))
                self.indexed += zip(indices, axes, strict=False)
                kept = [size * (i == terms.Every()) for i, size in zip(indices, axes, strict=False)]
                return (kept[0], kept[1]) if kept[1:] else SCALAR
            case terms.Stack(items):
                return self._assembled(term, [(item,) for item in items])
            case terms.Matrix(rows):
                return self._assembled(term, list(rows))
        return self._visit(*term.children)

    def _assembled(self, whole: Term, rows: list[tuple[Term, ...]]) -> Shape:
        shapes = [list(map(self, row)) for row in rows]
        if all(shape in (SCALAR, None) for row in shapes for shape in row):
            lengths = (self._length([row[0] for row in rows]), self._length(list(rows[0])))
            return (
                lengths
                if len(rows[0]) == 1 or not rows[1:]
                else (self.sizes.of(number(len(rows))), lengths[1])
            )
        if len(rows[0]) == 1 and all(own and own[0] == ONE for own, *_ in shapes):
            column = [row[0] for row in rows]
            return self._length(column), (self.same(whole, column) or SCALAR)[1]
        columns = [list(column) for column in zip(*shapes, strict=False)]
        for axis, lines in enumerate((shapes, columns)):
            for line in lines:
                sizes = [shape[axis] for shape in line if shape]
                self._join(whole, *((sizes[0], size) for size in sizes[1:]))
        return None

    def _length(self, items: list[Term]) -> int:
        runs = [item for item in items if isinstance(item, terms.Run)]
        return self.sizes.of(runs[0].last if runs else number(len(items)))
