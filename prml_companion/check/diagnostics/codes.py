"""The stable code of each kind of record. The manual lists them with their meanings."""

from enum import StrEnum


class Code(StrEnum):
    # holds, exempt and refuted
    AGREES = "agrees"
    EXEMPT = "exempt"
    REFUTED = "refuted"

    # defined
    DEFINITION = "definition"
    DECLARATION = "declaration"
    REDEFINITION = "redefinition"

    # assumed
    PREMISE = "premise"
    CONDITION = "condition"
    DISTRIBUTION = "distribution"
    UPDATE = "update"

    # fails
    DIFFERS = "differs"
    NOT_CONSTANT = "not-constant"
    NOT_IMPLIED = "not-implied"
    SHAPE = "shape"
    PARAMETER = "parameter"
    INDEX = "index"
    DIVERGES = "diverges"
    TRUE_SLIP = "true-slip"

    # unchecked
    UNREADABLE = "unreadable"
    SYNTAX = "syntax"
    AMBIGUOUS = "ambiguous"
    UNSUPPORTED = "unsupported"
    UNDECLARED = "undeclared"
    FREE_INDEX = "free-index"
    DOMAIN = "domain"
    INACCURATE = "inaccurate"
    NO_DRAW = "no-draw"
    EMPTY = "empty"
    UNSTATED = "unstated"
    LIMIT = "limit"
    INTERNAL = "internal"
