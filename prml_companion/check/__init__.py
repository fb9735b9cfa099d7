"""The line checker: it evaluates the LaTeX that a reader sees, on random values."""

from prml_companion.check.notes import check_file, check_text
from prml_companion.check.report import Report
from prml_companion.check.verdict import Verdict

__all__ = ["Report", "Verdict", "check_file", "check_text"]
