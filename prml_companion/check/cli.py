"""The ``prml-check`` command."""

import argparse
import io
import json
import os
import sys
import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.metadata import version

from prml_companion.check.documents.limits import MAX_BYTES, MAX_CHARACTERS
from prml_companion.check.limits import LIMITS
from prml_companion.check.notes import judge_file
from prml_companion.check.report import Report
from prml_companion.check.verdict import Verdict

_DESCRIPTION = r"""Find the false line in a derivation. Each displayed relation is evaluated on
random values. Agreement is strong evidence, not proof.

Declare the symbols in ordinary mathematics, then display the steps:

  Let $A \in \mathbb{R}^{n \times n}$, $x \in \mathbb{R}^n$ and $c > 0$.
  $$ \frac{\partial}{\partial x} (c \, x^T A x) = c (A + A^T) x $$

To leave a line out, end it with the TeX comment  % check: exempt REASON"""

LIMITS_TEXT = textwrap.fill(
    f"A file is UTF-8, of at most {MAX_BYTES // 10**6} MB, with at most {MAX_CHARACTERS:,} "
    f"characters of text. {LIMITS} Nothing in a note is executed, and no file that it names is "
    "read.",
    width=72,
)
_EPILOG = f"""exit status:
  0  every relation holds or is exempt
  1  something fails
  2  nothing fails, but something is unchecked or unreadable, or no file had
     anything to check

limits:
{textwrap.indent(LIMITS_TEXT, "  ")}"""

# Below this much input, starting processes costs more than they save.
_BYTES_WORTH_A_PROCESS = 40_000
_INTERRUPTED = 130


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="prml-check",
        description=_DESCRIPTION,
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", help="Markdown, MyST, .ipynb or .tex")
    add("--json", action="store_true", help="print one list of {file, line, status, message}")
    add("--seed", type=_seed, default=0, help="seed of the random values (default: 0)")
    add("-v", "--verbose", action="store_true", help="list every relation, not only the faults")
    add("--version", action="version", version=f"%(prog)s {version('prml-companion')}")
    return parser


def _judge(path: str, seed: int) -> Iterator[Verdict]:
    """A fault of the checker's own must cost neither the verdicts so far nor the other files."""
    line = 1
    try:
        for verdict in judge_file(path, seed):
            line = verdict.line
            yield verdict
    except Exception as error:
        message = f"the checker broke down after this line ({type(error).__name__}: {error})"
        yield Verdict(path, line, "unchecked", message)


def _judge_whole(path: str, seed: int) -> list[Verdict]:
    return list(_judge(path, seed))


def _judge_all(paths: Sequence[str], seed: int) -> Iterator[Verdict]:
    size = sum(os.path.getsize(path) for path in paths if os.path.isfile(path))
    workers = min(len(paths), os.cpu_count() or 1, size // _BYTES_WORTH_A_PROCESS, 8)
    if workers < 2:
        for path in paths:
            yield from _judge(path, seed)
        return
    import multiprocessing
    import signal

    # Only this process answers Ctrl-C; leaving the block ends the workers.
    with multiprocessing.Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        for verdicts in pool.imap(partial(_judge_whole, seed=seed), paths):
            yield from verdicts


def _with_progress(verdicts: Iterator[Verdict]) -> Iterator[Verdict]:
    from tqdm import tqdm

    with tqdm(unit=" relations", delay=1, leave=False) as progress:
        for verdict in verdicts:
            progress.set_postfix_str(f"{verdict.file}:{verdict.line}", refresh=False)
            progress.update()
            yield verdict


def _as_json(report: Report) -> str:
    fields = ("file", "line", "status", "message")
    return json.dumps([{name: getattr(v, name) for name in fields} for v in report], indent=1)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command on ``arguments`` (by default the process's) and return its exit status."""
    options = _parser().parse_intermixed_args(arguments)
    # The matrices are tiny, so BLAS threads would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    verdicts = _judge_all(options.files, options.seed)
    try:
        report = Report(_with_progress(verdicts) if sys.stderr.isatty() else verdicts)
    except KeyboardInterrupt:
        return _INTERRUPTED
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print(_as_json(report) if options.json else report.text(verbose=options.verbose))
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`; Python would flush, and complain, again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if options.json and not report.all:
        print(report.summary, file=sys.stderr)
    return report.exit_status
