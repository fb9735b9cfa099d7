"""Time the library beside its peers, and print the results as Markdown."""

import argparse
import importlib
from pathlib import Path

from tests.benchmarks.harness import provenance

COMMAND = "python -m tests.benchmarks"
HERE = Path(__file__).resolve().parent
FIGURES = HERE.parents[1] / "book" / "manual" / "figures"


def main() -> None:
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog=COMMAND, description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(known)}; default all")
    parser.add_argument("--write", action="store_true", help="store in book/manual/figures/")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in known:
            parser.error(f"no benchmark {name!r}: choose from {', '.join(known)}")
    for name in arguments.names or known:
        parts = []
        for table in importlib.import_module(f"tests.benchmarks.bench_{name}").tables():
            parts.append(table.markdown())
            print(parts[-1], end="\n\n", flush=True)
        parts.append(provenance(f"{COMMAND} {name}"))
        print(parts[-1], end="\n\n", flush=True)
        if arguments.write:
            FIGURES.mkdir(parents=True, exist_ok=True)
            (FIGURES / f"{name}.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
