r"""Stage 7: try each claim on many draws, and give each relation its one verdict.

A ``Session`` is fed the events of a note, and takes each formula through all the stages.

>>> from prml_companion.check.documents import read_document
>>> note = read_document(r"Let $a > 0$. $$b := 2a, \quad b = a + a = 3a$$", "markdown")
>>> [(finding.outcome.status, str(finding.outcome.code)) for finding in findings(note, seed=0)]
[('defined', 'definition'), ('holds', 'agrees'), ('fails', 'differs')]

Invariants:

- Each relation of each statement of a display has exactly one ``Finding``.
- A line is tried in its most general reading first. A ``holds`` that needed more says so.
- A ``fails`` has a counter-example that no error bound can explain, or shapes that clash. Where a
  line may be false only for want of something unsaid, it is ``unchecked``.
- With undeclared names, a ``fails`` also needs evidence of a slip, such as a repair.
- The verdicts depend on the note and the seed alone: effort is counted in operations, not time.
"""

from .outcomes import Finding, Outcome
from .session import Session, findings

__all__ = ["Finding", "Outcome", "Session", "findings"]
