"""Importing a module of rules registers them; this one imports them all."""

from . import algebra, derivatives, expectations, integrals, matrices, series, symbols, tables

__all__ = "algebra derivatives expectations integrals matrices series symbols tables".split()
