"""Stage 6: draw the symbols of a model, and compute the values of terms.

A ``World`` is one draw, and a ``Context`` evaluates in it, by the rule for each class of term:

>>> from prml_companion.check.meaning import claims, terms
>>> from prml_companion.check.numerics.sampling import Style
>>> model = claims.Model(draws={"x": terms.Draw("real")})
>>> at = Context(World(model, Style(seed=0, number=0)))
>>> at(terms.difference(terms.Symbol("x"), terms.Symbol("x"))).data.item()
0.0

Invariants:

- Only terms and models come in: no tokens, no syntax and no scope.
- A value is drawn when it is first read, and depends on the seed, the draw's number and the
  symbol's key alone. Nothing is estimated by sampling.
- A draw that decides nothing raises a ``BadDrawError``, whose class says why.
"""

# Importing these registers their rules.
from . import derivatives, expectations, integrals, matrices, measures, optima, series  # noqa: F401
from .world import Context, Key, NeedsFloats, NeedsSmallSizes, Recalling, World

__all__ = ["Context", "Key", "NeedsFloats", "NeedsSmallSizes", "Recalling", "World"]
