"""Stage 5: arithmetic with error bounds, functions, densities, sets and quadrature.

>>> from prml_companion.check.numerics.comparison import compare
>>> from prml_companion.check.numerics.values import exact
>>> compare(exact(0.1) + exact(0.2), "=", exact(0.3))
True

Invariants:

- Nothing here knows a tree, a name or a note. Arrays go in and arrays come out.
- Every ``Value`` carries a bound on its own error, so no comparison needs a fixed tolerance.
- What cannot be computed accurately raises a problem; it is never returned as if it were right.
- The densities share no code with the library's distributions, so that each can test the other.
"""
