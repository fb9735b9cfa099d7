"""The only code that imports Numba and llvmlite, or relies on their internals."""


class CompilerFailure(Exception):
    """Numba could not compile a kernel here."""
