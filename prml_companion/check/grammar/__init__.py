"""Parse tokens into trees. Declarations steer the parser: they tell a call from a product."""

from ..nodes import Node
from ..scope import Scope
from ..tokens import Tokens
from . import brackets, calculus, calls, integrals, series
from .parser import Parser

__all__ = ["brackets", "calculus", "calls", "integrals", "parse", "series"]


def parse(
    tokens: Tokens,
    scope: Scope,
    bound: frozenset[str] = frozenset(),
    indices: frozenset[str] = frozenset(),
) -> Node:
    """The tree of one expression, where ``bound`` symbols and ``indices`` need no declaring."""
    return Parser(tokens, scope, bound, indices).whole()
