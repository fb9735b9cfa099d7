"""Past these, a line is left unchecked with a message, so that no note can hang the checker."""

TOKENS = 20_000  # in one row, after macros are expanded
MACRO_EXPANSIONS = 2_000  # in one row
NESTING = 40  # brackets, groups and operators inside one another
DEFINITION_DEPTH = 40  # definitions that use definitions
SIZE = 64  # rows or columns of a matrix
TERMS = 10_000  # in one sum or product
DIMENSIONS = 3  # integrated over at once
GAUSSIAN_DIMENSIONS = 30  # in the expectation of a polynomial in Gaussian variables
NODES = 300_000  # points at which an integrand is evaluated at once
TABLE_VARIABLES = 14  # in an arbitrary joint density
WORK = 300_000  # small-matrix operations for one expression, over all its draws

LIMITS = (
    f"A row may have {TOKENS} tokens nested {NESTING} deep, a matrix {SIZE} rows, a sum {TERMS} "
    f"terms, an integral {DIMENSIONS} dimensions, and an expression {WORK} operations."
)
