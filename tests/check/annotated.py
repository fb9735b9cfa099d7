"""Read small notes that have the expected verdicts on their own lines.

A file holds cases, each opened by ``[case some-name]``; ``tex`` and ``strict`` may follow the name.
A line that should get records ends with them in order, as in ``%% defined, holds, fails:differs``.
Any other line must get none. A line that starts with ``--`` is a comment.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import get_args

from prml_companion.check import check_text
from prml_companion.check.diagnostics import Code
from prml_companion.check.verdict import Status

_OPENING = re.compile(r"\[case ([\w.-]+)((?: tex| strict)*)\]\s*")


@dataclass(frozen=True)
class Line:
    number: int  # in the file, not in the note
    text: str
    expected: list[str]


@dataclass(frozen=True)
class Case:
    file: str
    name: str
    options: list[str]
    lines: list[Line] = field(default_factory=list)

    @property
    def text(self):
        return "".join(line.text + "\n" for line in self.lines)


def read_cases(text, file):
    cases = {}
    for number, row in enumerate(text.split("\n"), 1):
        place = f"{file}:{number}"
        if row.startswith("[case"):
            opening = _OPENING.fullmatch(row)
            if not opening or opening[1] in cases:
                raise ValueError(f"{place}: a case needs a new name, then only tex or strict")
            case = cases[opening[1]] = Case(file, opening[1], opening[2].split())
        elif row.startswith("--"):
            continue
        elif cases:
            case.lines.append(_line(number, row, place))
        elif row.strip():
            raise ValueError(f"{place}: text before the first case")
    return list(cases.values())


def _line(number, row, place):
    text, marked, marker = row.rpartition("%%")
    if not marked:
        return Line(number, row, [])
    expected = [word.strip() for word in marker.split(",")]
    for word in expected:
        status, has_code, code = word.partition(":")
        if status not in get_args(Status) or (has_code and code not in list(Code)):
            raise ValueError(f"{place}: {word!r} is not a status, or a status and a code")
    return Line(number, text.rstrip(), expected)


def mismatches(case, seed):
    """A paragraph for each line whose records are not the expected ones."""
    format = "tex" if "tex" in case.options else "markdown"
    report = check_text(case.text, format=format, seed=seed, strict="strict" in case.options)
    by_line = defaultdict(list)
    for verdict in report.all:
        by_line[min(verdict.line, len(case.lines))].append(verdict)
    return [
        _described(case, line, by_line[at], seed)
        for at, line in enumerate(case.lines, 1)
        if not _agree(line.expected, by_line[at])
    ]


def _agree(expected, verdicts):
    return len(expected) == len(verdicts) and all(
        word in (verdict.status, f"{verdict.status}:{verdict.code}")
        for word, verdict in zip(expected, verdicts, strict=True)
    )


def _described(case, line, verdicts, seed):
    found = [f"{verdict.status}:{verdict.code} ({verdict.message})" for verdict in verdicts]
    return "\n".join(
        [
            f"{case.file}:{line.number}: at seed {seed}: {line.text}",
            f"  expected  {', '.join(line.expected) or 'no record'}",
            *(f"  found     {words}" for words in found or ["no record"]),
        ]
    )
