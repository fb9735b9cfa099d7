"""The ways in which reading or evaluating a line can stop, each leading to one kind of verdict."""


class CheckError(Exception):
    """The line cannot be judged; the message says why."""


class UndeclaredError(CheckError):
    """A symbol has no meaning."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} is not declared; before this line write, say, ${name} \\in \\mathbb{{R}}$, "
            f"${name} \\in \\mathbb{{R}}^{{m \\times n}}$ or ${name} := ...$"
        )
        self.name = name


class UnboundIndexError(CheckError):
    """An index is neither summed over nor declared."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"the index {name} is neither summed over nor declared; declare it, as in "
            f"${name} \\in \\{{1, \\dots, N\\}}$, or declare the symbol with its subscript"
        )
        self.name = name


class LimitError(CheckError):
    """The line is past a stated limit of size, nesting or work."""


class IllFormedError(CheckError):
    """The expression is wrong as it stands: shapes clash, or a density has no such parameter."""


class DomainError(CheckError):
    """A function was applied outside its domain, on values that the declarations allow."""


class BadDrawError(CheckError):
    """This draw decides nothing, but another may."""


class InaccurateError(BadDrawError):
    """A value overflowed, hit a pole, or could not be computed accurately."""


class ExplosionError(BadDrawError):
    """An integrand grows without bound."""


class DivergesError(ExplosionError):
    """One side of a relation is an integral that explodes, while the other is finite."""


class OutOfRangeError(BadDrawError):
    """An index lies outside its family or array."""


class RejectedError(BadDrawError):
    """The draw breaks a stated condition."""


class NeedsSmallSizes(Exception):
    """A vector is integrated over, so the sizes must be drawn again, smaller."""


class NeedsFloats(Exception):
    """Quadrature was reached while working in high precision, where it would be too slow."""
