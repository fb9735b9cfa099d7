"""Past these, a line or a file is left unchecked, so that no note can hang the checker."""

FILE_BYTES = 50_000_000
CHARACTERS = 2_000_000  # of one note, without its embedded images and a notebook's code
BLOCK_NESTING = 20  # quotes, lists or directives inside one another
TOKENS = 20_000  # in one row, after macros are expanded
NESTING = 40  # brackets, groups and operators inside one another
DEFINITION_DEPTH = 40  # definitions that use definitions
SIZE = 64  # rows or columns of a matrix
TERMS = 10_000  # in one sum or product
DIMENSIONS = 3  # integrated over at once
GAUSSIAN_DIMENSIONS = 30  # in the expectation of a polynomial in Gaussian variables
NODES = 300_000  # points at which an integrand is evaluated at once
TABLE_VARIABLES = 14  # in an arbitrary joint density
PREMISES = 8  # the latest that bear on a line
UNKNOWNS = 200  # numbers that are moved to meet the premises
WORK = 300_000  # small-matrix operations for one expression, over all its draws
