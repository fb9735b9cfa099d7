"""The ``prml-check`` command."""

import argparse
import io
import json
import os
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import get_args

from .annotations import annotated
from .diagnostics import Code, limits
from .diagnostics import messages as say
from .documents import Format
from .notes import FORMATS, judge_file, judge_stream, unreadable
from .options import Options
from .report import Report
from .verdict import Verdict

_DESCRIPTION = r"""Find the false line in a derivation, and the small edit that mends it. Each
displayed relation is evaluated on random values. Agreement is strong
evidence, not proof.

A note is read as it is, and never changed. What it does not declare is
inferred from use, and each verdict says what it assumed. A declaration in
ordinary mathematics settles the matter:

  Let $A \in \mathbb{R}^{n \times n}$, $x \in \mathbb{R}^n$ and $c > 0$.
  $$ \frac{\partial}{\partial x} (c \, x^T A x) = c (A + A^T) x $$

To leave a line out, end it with the TeX comment  % check: exempt REASON"""

LIMITS_TEXT = textwrap.fill(
    f"A file is UTF-8, of at most {limits.FILE_BYTES // 10**6} MB, with at most "
    f"{limits.CHARACTERS:,} characters of text besides its images. A row may have {limits.TOKENS} "
    f"tokens nested {limits.NESTING} deep, a matrix {limits.SIZE} rows, a sum {limits.TERMS} "
    f"terms, an integral {limits.DIMENSIONS} dimensions, and an expression {limits.WORK} "
    f"operations. A line is tried under its latest {limits.PREMISES} premises, solved for at most "
    f"{limits.UNKNOWNS} numbers. Nothing in a note is executed, and no file that it names is read.",
    width=72,
)

_EPILOG = f"""exit status:
  0  every claim holds or is exempt
  1  something fails
  2  nothing fails, but something is unchecked or unreadable, or no file had
     a claim to check

limits:
{textwrap.indent(LIMITS_TEXT, "  ")}"""

_JSON_FIELDS = (
    "file",
    "line",
    "column",
    "end_column",
    "status",
    "code",
    "message",
    "assumptions",
    "repair",
)
# Below this much input, starting processes costs more than they save.
_BYTES_WORTH_A_PROCESS = 40_000
_INTERRUPTED = 130
_STANDARD_INPUT = "-"


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


def _preamble(path: str) -> str:
    try:
        with open(path, encoding="utf-8") as file:
            return Options(macros=file.read(limits.CHARACTERS + 1)).macros
    except (OSError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"{path}: {getattr(error, 'strerror', error)}") from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="prml-check",
        description=_DESCRIPTION,
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "paths",
        metavar="PATH",
        nargs="+",
        help="Markdown, MyST, .ipynb or .tex; a folder of them; or - for standard input",
    )
    add("--json", action="store_true", help="print one list, with a record for each relation")
    add("--seed", type=_seed, default=0, help="seed of the random values (default: 0)")
    add(
        "--strict",
        action="store_true",
        help="heed no prose, guess nothing, and take only marked premises",
    )
    add(
        "--macros",
        metavar="FILE",
        action="append",
        default=[],
        type=_preamble,
        help="take macros from a TeX preamble; may be repeated",
    )
    add(
        "--only-fails",
        action="store_true",
        help="neither list unchecked relations, nor exit with 2 for them",
    )
    add(
        "--format",
        choices=get_args(Format),
        default="markdown",
        help="of standard input (default: markdown)",
    )
    add("-v", "--verbose", action="store_true", help="list every relation, not only the faults")
    add("--version", action="version", version=f"%(prog)s {version('prml-companion')}")
    return parser


def _notes_in(path: str) -> Iterator[str]:
    """The path itself, or a folder's notes. Hidden, built and installed ones are left out."""
    if path == _STANDARD_INPUT or not os.path.isdir(path):
        yield path
        return
    unlisted: list[OSError] = []
    for folder, subfolders, files in os.walk(path, onerror=unlisted.append):
        subfolders[:] = sorted(name for name in subfolders if not _is_skipped(Path(folder, name)))
        notes = (
            name
            for name in sorted(files)
            if Path(name).suffix.lower() in FORMATS and name[0] != "."
        )
        yield from (os.path.join(folder, name) for name in notes)
    yield from (error.filename for error in unlisted)  # so that each is reported


def _is_skipped(folder: Path) -> bool:
    is_made = folder.name in ("_build", "_site", "node_modules", "site-packages")
    return is_made or folder.name.startswith(".")


def _judge(path: str, options: argparse.Namespace) -> Iterator[Verdict]:
    """A fault of the checker's own must cost neither the verdicts so far nor the other files."""
    name, line = "<stdin>" if path == _STANDARD_INPUT else path, 1
    try:
        own = Options(options.seed, options.strict, "\n".join(options.macros))
        if path == _STANDARD_INPUT:
            verdicts = judge_stream(sys.stdin.buffer, name, options.format, own)
        else:
            verdicts = judge_file(path, own)
        for verdict in verdicts:
            line = verdict.line
            yield verdict
    except Exception as error:
        yield unreadable(name, say.BROKE_DOWN(error=f"{type(error).__name__}: {error}"), line)


def _judge_whole(path: str, options: argparse.Namespace) -> list[Verdict]:
    return list(_judge(path, options))


def _judge_all(options: argparse.Namespace) -> Iterator[Verdict]:
    paths = [note for path in options.paths for note in _notes_in(path)]
    size = sum(os.path.getsize(path) for path in paths if os.path.isfile(path))
    workers = min(len(paths), os.cpu_count() or 1, size // _BYTES_WORTH_A_PROCESS, 8)
    if workers < 2 or _STANDARD_INPUT in paths:
        for path in paths:
            yield from _judge(path, options)
        return
    import multiprocessing
    import signal

    # Only this process answers Ctrl-C; leaving the block ends the workers.
    with multiprocessing.Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        for verdicts in pool.imap(partial(_judge_whole, options=options), paths):
            yield from verdicts


def _with_progress(verdicts: Iterator[Verdict]) -> Iterator[Verdict]:
    from tqdm import tqdm

    with tqdm(unit=" relations", delay=1, leave=False) as progress:
        for verdict in verdicts:
            progress.set_postfix_str(f"{verdict.file}:{verdict.line}", refresh=False)
            progress.update()
            yield verdict


def _as_json(report: Report) -> str:
    records = (asdict(verdict) for verdict in report.all)
    return json.dumps([{name: own[name] for name in _JSON_FIELDS} for own in records], indent=1)


def _as_text(report: Report, options: argparse.Namespace) -> str:
    faults = [verdict for verdict in report if _is_a_fault(verdict, options.only_fails)]
    text = report.listing(report.all if options.verbose else faults)
    return annotated(text, faults) if os.environ.get("GITHUB_ACTIONS") == "true" else text


def _is_a_fault(verdict: Verdict, only_fails: bool) -> bool:
    """A file that could not be read, or that broke the checker, is one in any case."""
    is_of_file = verdict.code == Code.INTERNAL or (
        verdict.code == Code.UNREADABLE and not verdict.excerpt
    )
    return verdict.status == "fails" or (
        verdict.status == "unchecked" and (is_of_file or not only_fails)
    )


def _print(text: str) -> None:
    """An output that is closed, as after ``| head``, changes neither verdicts nor exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print(text, flush=True)
    except BrokenPipeError:  # Python would flush, and complain, again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command on ``arguments`` (by default the process's) and return its exit status."""
    options = _parser().parse_intermixed_args(arguments)
    # The matrices are tiny, so BLAS threads would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    verdicts = _judge_all(options)
    try:
        report = Report(
            _with_progress(verdicts) if sys.stderr and sys.stderr.isatty() else verdicts
        )
    except KeyboardInterrupt:
        return _INTERRUPTED
    _print(_as_json(report) if options.json else _as_text(report, options))
    if options.json and not report.all and sys.stderr:
        with suppress(BrokenPipeError):
            print(report.summary, file=sys.stderr)
    is_excused = options.only_fails and not any(_is_a_fault(verdict, True) for verdict in report)
    return 0 if is_excused else report.exit_status
