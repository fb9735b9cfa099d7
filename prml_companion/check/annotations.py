"""Faults as the workflow commands with which GitHub Actions marks the lines of a change."""

import os
import secrets
from collections.abc import Iterable

from .verdict import Verdict, printable

_IN_MESSAGE = str.maketrans({"%": "%25"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(verdict: Verdict) -> str:
    """One command.

    >>> annotation(Verdict("a,b.md", 3, "fails", "", code="differs", headline="off by 5%"))
    '::error file=a%2Cb.md,line=3,title=prml-check%3A fails::off by 5%25'
    """
    root = os.environ.get("GITHUB_WORKSPACE", os.curdir)
    properties = {
        "file": os.path.relpath(verdict.file, root),
        "line": verdict.line,
        "col": verdict.column,
        "endColumn": verdict.end_column,
        "title": f"prml-check: {verdict.status}",
    }
    listed = ",".join(
        f"{name}={printable(str(value)).translate(_IN_PROPERTY)}"
        for name, value in properties.items()
        if value
    )
    message = printable(verdict.headline or verdict.message).translate(_IN_MESSAGE)
    return f"::{'error' if verdict.status == 'fails' else 'warning'} {listed}::{message}"


def annotated(report: str, faults: Iterable[Verdict]) -> str:
    """The report quotes the note, so commands are off while it is printed."""
    token = secrets.token_hex(16)
    return "\n".join(
        [f"::stop-commands::{token}", report, f"::{token}::", *map(annotation, faults)]
    )
