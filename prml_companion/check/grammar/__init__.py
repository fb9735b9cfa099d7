"""Parse tokens into trees. Declarations steer the parser: they tell a call from a product."""

from ..nodes import Node
from ..scope import Scope
from ..tokens import Tokens
from . import calculus, calls
from .parser import Parser

__all__ = ["calculus", "calls", "parse"]


def parse(
    tokens: Tokens,
    scope: Scope,
    bound: frozenset[str] = frozenset(),
    indices: frozenset[str] = frozenset(),
) -> Node:
    """The tree of one expression, in which ``bound`` symbols and ``indices`` need no declaration."""
    return Parser(tokens, scope, bound, indices).whole()
