r"""Stage 3: cut a formula into statements, and parse each side into a typed tree.

>>> from prml_companion.check.tex import split_rows
>>> (statement,) = read_statements(split_rows(r"f(x) = x^2"))
>>> [type(factor.base).__name__ for factor in statement.sides[0].factors]
['Name', 'Bracket']

Invariants:

- Nothing here knows a declaration, so what depends on one stays open: ``f(x)`` is two factors,
  and the subscript of ``x_n`` is both a label and an index.
- Each relation sign outside all brackets and scripts is in exactly one statement, whether it
  stood in a step, a reason, a remark or a label.
- Parsing does not raise. What cannot be read is an ``Unreadable`` node, which spoils only the
  claims that need it.
"""

from .statements import Relation, Role, Statement, read_statements

__all__ = ["Relation", "Role", "Statement", "read_statements"]
