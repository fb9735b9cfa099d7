r"""Stage 0: what every other stage needs to say that something is wrong, and where.

A stage that cannot go on raises a ``Problem``, made from one of the ``messages``:

>>> from prml_companion.check.diagnostics import messages
>>> problem = messages.NEVER_CLOSED(Span(4, 6), opener="$$")
>>> print(problem.code, problem)
unreadable $$ is never closed

Invariants:

- A decision reads a problem's class or its code, never its text.
- A code keeps its meaning from release to release; a message may be reworded.
- A ``Span`` is a pair of offsets into the note's ``Source``, at every stage.
"""

from .codes import Code
from .problems import Problem
from .spans import NOWHERE, Source, Span

__all__ = ["NOWHERE", "Code", "Problem", "Source", "Span"]
