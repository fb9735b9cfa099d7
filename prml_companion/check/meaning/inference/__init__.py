"""Read a step whose names nothing declares.

A ``Sketch`` resolves a chain with each undeclared name as an unknown. For one step and one
``Guess``, it then uses the nearby equations that the guess names, makes the remaining integrals
and expectations arbitrary ones, and infers each unknown's shape and range from its use.

Invariants:

- A declaration is final: only what has none is inferred.
- With the empty guess the reading is the most general one that the notation allows, so that a step
  which holds in it holds for whatever its author meant.
- All that a reading assumes is put into words.
"""

from .guesses import Guess, Narrowing
from .nearby import Nearby, Written
from .sketch import Inferred, Sketch

__all__ = ["Guess", "Inferred", "Narrowing", "Nearby", "Sketch", "Written"]
