r"""Stage 2: turn a formula's TeX into rows of tokens, in one spelling.

``lex`` cuts the text up, ``MacroTable`` expands the note's macros, ``rows_of`` splits a display,
and ``respell`` drops what is only presentation. The book lays its pages out from the same rows.

>>> (row,) = split_rows(r"\left(\tfrac12\right)^{\rm T} \leq x && \text{why}")
>>> print(spelled(respell(row.tokens).tokens), "|", row.reason)
(\frac{1}{2})^{\top}\lex | \text{why}

Invariants:

- Every token has the span of the source that it came from; a macro's body has that of its use.
- Equal meanings have equal text after ``respell``. Nothing here knows what a symbol means.
- ``respell`` does not raise, and loses no relation sign that a reader would see. What it cannot
  read becomes an ``error`` token, and a relation in a label or a remark is set aside.
"""

from .macros import MacroTable
from .rows import Row, rows_of, split_rows
from .spelling import Spelled, respell
from .tokens import lex, spelled

__all__ = ["MacroTable", "Row", "Spelled", "lex", "respell", "rows_of", "spelled", "split_rows"]
