"""The line checker: it evaluates the LaTeX that a reader sees, on random values."""

from .notes import check_file, check_text
from .report import Report
from .verdict import Excerpt, Repair, Verdict

__all__ = ["Excerpt", "Repair", "Report", "Verdict", "check_file", "check_text"]
