"""Importing a module of rules registers them; this one imports them all."""

from . import (  # noqa: F401
    algebra,
    derivatives,
    expectations,
    integrals,
    matrices,
    parts,
    roots,
    series,
    symbols,
    tables,
    variables,
)
