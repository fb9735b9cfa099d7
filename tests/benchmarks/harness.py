"""What the benchmark modules share: a clock, a table, and a record of where they ran."""

import os
import platform
import timeit
from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

_PACKAGES = (
    "prml-companion numpy scipy numba scikit-learn statsmodels dynamax jax simdkalman filterpy "
    "pykalman"
)
_ROUND_SECONDS = 0.02
_BUDGET_SECONDS = 0.3


class Table(NamedTuple):
    """Results, already formatted."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""

    def markdown(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

        grid = [self.columns, ["---"] * len(self.columns), *self.rows]
        return f"**{self.title}**\n\n" + "\n".join(map(line, grid)) + f"\n\n{self.note}".rstrip()


def best_time(function: Callable[[], object]) -> float:
    """Seconds on the wall clock for one call: the best of 2 to 15 rounds, after a warm-up."""
    timer = timeit.Timer(function)
    timer.timeit(1)
    once = timer.timeit(1)
    calls = max(1, int(_ROUND_SECONDS / once))
    rounds = max(1, min(14, int(_BUDGET_SECONDS / (calls * once))))
    return min(once, min(timer.repeat(rounds, calls)) / calls)


def duration(seconds: float) -> str:
    """A time to three figures, in a unit that suits it."""
    for unit, size in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:,.0f}" if seconds >= 0.1 else f"{1e3 * seconds:.3g}"


def provenance(command: str) -> str:
    """The command, hardware and versions behind a run."""
    versions = [
        f"{name} {found.version}"
        for name in _PACKAGES.split()
        for found in list(metadata.distributions(name=name))[:1]
    ]
    threads = [f"{name}={value}" for name, value in os.environ.items() if "_NUM_THREADS" in name]
    return (
        f"Measured by `{' '.join([*sorted(threads), command])}` on {_processor()} "
        f"({os.cpu_count()} logical cores, {platform.system()}), with Python "
        f"{platform.python_version()}, {', '.join(versions)}."
    )


def _processor() -> str:
    info = Path("/proc/cpuinfo")  # On Linux, platform.processor() gives no model.
    for line in info.read_text().splitlines() if info.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
