"""What type, notation and prose suggest about each unknown."""

from dataclasses import dataclass
from enum import Enum, auto

from ...documents.words import Property
from ...syntax.tree import Name, Node
from ...tex.vocabulary import is_a_macro
from .. import names
from ..scope import Remark, Scope
from .notation import Notation


class Kind(Enum):
    SCALAR = auto()
    COLUMN = auto()
    ROW = auto()
    MATRIX = auto()


SCALAR, COLUMN, ROW, MATRIX = Kind
#: The kinds that an unknown may be, each with how unlikely it is; the likeliest comes first.
Costs = dict[Kind, int]
_GREEK_CAPITALS = (r"\Sigma", r"\Lambda", r"\Phi", r"\Psi", r"\Omega", r"\Gamma", r"\Theta")
_MATRIX_WORDS: tuple[Property, ...] = (
    "matrix",
    "symmetric",
    "definite",
    "semidefinite",
    "diagonal",
    "idempotent",
    "invertible",
)


@dataclass(frozen=True)
class Hints:
    """``own`` is the notation of a chain, and ``near`` that of its section."""

    spellings: dict[str, Name]
    scope: Scope
    own: Notation
    near: Notation

    def spelling(self, name: str) -> Name:
        return self.spellings.get(name) or Name("")

    def said(self, name: str, *properties: Property) -> Remark | None:
        """The latest of these that the prose says of an unknown, or with "" says at all."""
        remarks = self.scope.hints.get(self._kin(name)) or ()
        return next((r for r in reversed(remarks) if r.property in properties), None)

    def size(self, name: str) -> tuple[Node, ...]:
        remarks = self.scope.hints.get(self._kin(name)) or ()
        return next((remark.size for remark in reversed(remarks) if remark.size), ())

    def _kin(self, name: str) -> str:
        return names.kin(self.spelling(name))

    def is_array(self, name: str) -> bool:
        """Whether something more than a capital letter says so."""
        kin, spelling = self._kin(name), self.spelling(name)
        is_shown = kin in self.near.arrays or (
            is_capital(spelling) and kin in self.near.squares and kin not in self.near.numbers
        )
        return spelling.bold or is_shown or bool(self.said(name, "vector", *_MATRIX_WORDS))

    def is_covariance(self, name: str) -> bool:
        is_usual = names.core(self.spelling(name)) in (r"\Sigma", r"\Lambda")
        return is_usual or self._kin(name) in self.near.covariances

    def costs(self, name: str, among_arrays: bool) -> Costs:
        """A capital is a matrix only ``among_arrays``, and a function's name not even there."""
        spelling, kin = self.spelling(name), self._kin(name)
        is_function = name.endswith(")")
        is_entry = name.count("#") > 1 and not is_function and kin not in self.own.arrays
        if (
            self.is_array(name)
            and not is_entry
            and not (is_function and not spelling.bold and kin not in self.near.arrays)
        ):
            said = self.said(name, "vector", "matrix")
            is_matrix = said.property == "matrix" if said else is_capital(spelling)
            is_sure = spelling.bold and not spelling.sub or kin in self.own.arrays
            scalar = {SCALAR: 12 if is_sure else 4}
            if is_matrix:
                return {MATRIX: 0, COLUMN: 3, ROW: 4} | scalar
            return {COLUMN: 0, ROW: 3, MATRIX: 3} | scalar
        is_count = spelling.letter == "N" or kin in self.near.numbers or self.said(name, "scalar")
        if among_arrays and is_capital(spelling) and not (is_function or is_count or is_entry):
            return {MATRIX: 0, SCALAR: 1, COLUMN: 3, ROW: 4}
        return {SCALAR: 0, COLUMN: 2, MATRIX: 2 if is_capital(spelling) else 6, ROW: 4}


def is_capital(name: Name) -> bool:
    letter = names.core(name)
    letter = letter[-1] if is_a_macro(letter) else letter  # as in \bA
    return (len(letter) == 1 and letter.isupper()) or letter in _GREEK_CAPITALS
