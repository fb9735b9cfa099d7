r"""Stage 4: give names their meanings and shapes, and so turn statements into claims.

Declarations, definitions and prose are entered in a ``Scope``. Against that, a ``Resolver`` turns
each side of a chain into a term, and gathers the ``Model`` that the terms need. After
``$f(t) := t^2$`` the two factors of ``f(x)`` are a call; after ``$f > 0$`` they are a product.

A step with undeclared names is read by ``inference``.

Invariants:

- A scope holds syntax, which is resolved when a claim uses it. A definition may therefore come
  before the declarations that it needs.
- A ``Claim`` is complete: its terms and its model hold no syntax and refer to no scope.
- Nothing here computes a value. The built-in functions and densities are known by their
  ``Signature`` alone, which the caller supplies.
- Entering a declaration takes the same time however many came before it.
"""

# Importing these registers their constructs with the resolver.
from . import algebra, calculus, calls, operators, series, unknown_calls  # noqa: F401
