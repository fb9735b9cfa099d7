"""How long ``prml-check`` takes: to start, for a line, on long notes and on the book."""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

from prml_companion.check import check_file, check_text
from tests.benchmarks.harness import Table, best_time
from tests.check.corpus import NOTES

BOOK = Path(__file__).parents[2] / "book"

SECTION = r"""
## Section %(k)d

Let $H \in \mathbb{R}^{m \times n}$, $P \in \mathbb{S}_{++}^n$, $R \in \mathbb{S}_{++}^m$,
$S := H P H^T + %(k)d R$ and $K := P H^T S^{-1}$.

$$
\begin{aligned}
(I - K H) P (I - K H)^T + %(k)d K R K^T
&= P - K H P - P H^T K^T + K H P H^T K^T + %(k)d K R K^T && \text{expand} \\
&= P - K H P - P H^T K^T + K S K^T && \text{collect} \\
&= P - K H P && \text{cancel} \\
&= (P^{-1} + H^T (%(k)d R)^{-1} H)^{-1} && \text{Woodbury}
\end{aligned}
$$
"""
DECLARATIONS = {
    "Plain": r"\mathrm{%(word)s} > 0",
    "Random": r"\mathrm{%(word)s} \sim \mathcal{N}(%(k)d, 1)",
    "Subscripted": r"x_{%(k)d} > 0",
}


def _command(*paths: Path) -> bytes:
    command = [sys.executable, "-m", "prml_companion.check", "--json", *map(str, paths)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def _from_start_to_finish() -> Table:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for title, text in [
            ("matrix algebra", SECTION % {"k": 1}),
            ("an integral", NOTES["analysis-student"][0]),
        ]:
            path = Path(folder, "note.md")
            path.write_text(text, encoding="utf-8")
            seconds = best_time(partial(_command, path))
            rows.append([f"A small note: {title}", str(len(check_file(path))), f"{seconds:.2f}"])
    pages = sorted(BOOK.rglob("*.md"))
    relations = len(json.loads(_command(*pages)))
    seconds = best_time(partial(_command, *pages))
    rows.append([f"The book: {len(pages)} pages", str(relations), f"{seconds:.2f}"])
    return Table("`prml-check`, from start to finish", ["Input", "Relations", "Seconds"], rows)


def _by_length() -> Table:
    rows = []
    for sections in (5, 50, 500):
        text = "".join(SECTION % {"k": k + 1} for k in range(sections))
        report = check_text(text)
        assert report.exit_status == 0, report
        seconds = best_time(partial(check_text, text))
        rows.append([str(len(report)), f"{seconds:.3f}", f"{1000 * seconds / len(report):.2f}"])
    return Table(
        "Matrix algebra, by length of the note",
        ["Relations", "Seconds", "ms a relation"],
        rows,
        note="A long page has about 200 relations. Reading the note is included.",
    )


def _undeclared() -> Table:
    """The same sections, with no sets for their symbols."""
    bare = re.sub(r"Let .*\n", "With ", SECTION)
    rows = []
    for title, section in [
        ("All true", bare),
        ("A slip in every chain", bare.replace("P - K H P &&", "P + K H P &&")),
        ("One definition missing", bare.replace("$S := H P H^T + %(k)d R$ and ", "")),
    ]:
        text = "".join(section % {"k": k + 1} for k in range(25))
        counts = Counter(verdict.status for verdict in check_text(text))
        seconds = best_time(partial(check_text, text))
        statuses = (str(counts[status]) for status in ("holds", "fails", "unchecked"))
        rows.append([title, *statuses, f"{seconds:.2f}"])
    headings = ["Note", "Hold", "Fail", "Unchecked", "Seconds"]
    return Table("100 steps with no declarations", headings, rows)


def _time_each(text: str, count: int) -> str:
    report = check_text(text)
    assert report.exit_status == 0, report
    return f"{1000 * best_time(partial(check_text, text)) / count:.3f}"


def _declarations(template: str, count: int) -> str:
    """Each has a name of its own, and a claim at the end uses the first."""
    words = ("".join(letters) for letters in product("qvwxyz", repeat=6))
    lines = [template % {"k": k + 1, "word": next(words)} for k in range(count)]
    first = template.split()[0] % {"k": 1, "word": "qqqqqq"}
    return "".join(f"Let ${line}$.\n" for line in lines) + f"\n$${first} + {first} = 2 {first}$$"


def _by_declarations() -> Table:
    rows = [
        [f"{count:,}", *(_time_each(_declarations(t, count), count) for t in DECLARATIONS.values())]
        for count in (200, 2_000, 20_000)
    ]
    return Table(
        "Milliseconds a declaration, by their number in one section",
        ["Declarations", *DECLARATIONS],
        rows,
    )


def _by_rows() -> Table:
    rows = []
    for count in (20, 200, 1_000):
        steps = "".join(f"&= (a + {k}) b - {k} b \\\\\n" for k in range(1, count + 1))
        text = f"Let $a, b > 0$.\n\n$$\n\\begin{{aligned}}\nab\n{steps}\\end{{aligned}}\n$$"
        rows.append([f"{count:,}", _time_each(text, count)])
    return Table("One long display, by its number of rows", ["Rows", "ms a row"], rows)


def tables() -> Iterator[Table]:
    yield _from_start_to_finish()
    yield _by_length()
    yield _undeclared()
    yield _by_declarations()
    yield _by_rows()
