"""Work out the shapes of terms in the letters of their sizes, and refuse those that clash.

Only a clash that is certain is reported: one between two different letters or numbers. Whatever is
in doubt here is unknown, and is left to the draws.
"""

from typing import NamedTuple

from ..diagnostics import messages as say
from . import terms
from .claims import Claim, Model
from .terms import Definition, Draw, Term

Size = str | None  # a letter, a number, or unknown


class Shape(NamedTuple):
    rows: Size
    columns: Size

    def __str__(self) -> str:
        return "a scalar" if self == SCALAR else f"{self.rows or '?'} x {self.columns or '?'}"


SCALAR = Shape("1", "1")


def check_shapes(claim: Claim) -> None:
    model = claim.model
    if not (model.equations or model.premises or claim.up_to):  # a premise may tie two sizes
        shapes = _Shapes(model)
        shapes.agreed([claim.left, claim.right], "compare")


def _clash(first: Size, second: Size) -> bool:
    return first is not None and second is not None and first != second


class _Shapes:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._defined: dict[Definition, Shape | None] = {}

    def size(self, term: Term) -> Size:
        if isinstance(term, terms.Number):
            return str(term.value)
        if not isinstance(term, terms.Symbol) or term.key in self._model.conditions:
            return None
        draw = self._model.draws.get(term.key)
        is_open = (
            draw and draw.kind == "size" and all(sign in (">", r"\ge") for sign, _ in draw.bounds)
        )
        return term.key if is_open else None

    def drawn(self, draw: Draw[Term] | None) -> Shape | None:
        if draw is None or draw.source:
            return None
        return Shape(*[*map(self.size, draw.shape), "1", "1"][:2])

    def defined(self, definition: Definition) -> Shape | None:
        if definition not in self._defined:
            self._defined[definition] = None
            self._defined[definition] = self.of(definition.body)
        return self._defined[definition]

    def of(self, term: Term) -> Shape | None:
        match term:
            case (
                terms.Symbol(definition=Definition() as own)
                | terms.Member(definition=Definition() as own)
            ):
                return self.defined(own)
            case terms.Symbol(key):
                return self.drawn(self._model.draws.get(key))
            case terms.Member(stem) if not self._model.families[stem].specials:
                return self.drawn(self._model.draw_of(stem))
            case terms.Number(value):
                return SCALAR if value else None  # a bare 0 takes any shape
            case terms.Negative(operand):
                return self.of(operand)
            case terms.Add(parts):
                return self.agreed(list(parts), "add")
            case terms.Multiply(factors):
                return self.product(factors)
            case terms.Transpose(operand):
                return (shape := self.of(operand)) and Shape(shape.columns, shape.rows)
            case terms.Power(base, _):
                return self.square(base, "power")
            case terms.Apply("tr" | "det" as name, (matrix,)):
                self.square(matrix, {"tr": "trace", "det": "determinant"}[name])
                return SCALAR
            case terms.Series(True, terms.Symbol(key), _, _, body) if key not in self._model.draws:
                return self.of(body)
            case terms.Entry(_, indices) if terms.Every() in indices:
                return None
            case terms.Expectation(body):
                return self.of(body)
            case (
                terms.Constant()
                | terms.Entry()
                | terms.Bars()
                | terms.Reciprocal()
                | terms.Density()
            ):
                for child in term.children:
                    self.of(child)
                return SCALAR
        return None

    def square(self, term: Term, action: str) -> Shape | None:
        shape = self.of(term)
        if shape and _clash(*shape):
            raise say.NOT_SQUARE(term.span, action=action, shape=shape)
        return shape

    def agreed(self, parts: list[Term], action: str) -> Shape | None:
        known = None
        for part in parts:
            shape = self.of(part)
            if known and shape and any(map(_clash, known, shape, strict=False)):
                raise say.SHAPES_DIFFER(part.span, action=action, left=known, right=shape)
            known = known or shape
        return known

    def product(self, factors: tuple[Term, ...]) -> Shape | None:
        """From left to right, except that an inner product inside the chain acts as a scalar."""
        shapes = [(factor, self.of(factor)) for factor in factors]
        if not all(shape and None not in shape for _, shape in shapes):
            return None
        pending: list[Shape] = []
        for factor, shape in shapes:
            assert shape is not None
            if shape == SCALAR:
                continue
            if not pending or (shape.rows == "1" and pending[-1].columns != "1"):
                pending.append(shape)
                continue
            if _clash(pending[-1].columns, shape.rows):
                raise say.NOT_CONFORMABLE(factor.span, left=pending[-1], right=shape)
            pending[-1] = Shape(pending[-1].rows, shape.columns)
            pending = pending[:-1] if pending[-1] == SCALAR else pending
        return None if pending[1:] else pending[0] if pending else SCALAR
