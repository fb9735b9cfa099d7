"""Plant slips throughout the book: ``python -m tests.mutation [PAGE...]``.

A slip is caught if the checker reports a failure. One that leaves its line true is not counted,
provided that ``still_true/PART-PAGE.toml`` lists it with the reason.
"""

import argparse
import json
import sys
import tomllib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.mutation.planting import on_page

HERE = Path(__file__).parent
BOOK = HERE.parents[1] / "book"
FIGURES = BOOK / "manual" / "figures"
TARGET = 0.99


def still_true(page):
    listing = HERE / "still_true" / f"{page.parent.name}-{page.stem}.toml"
    return tomllib.loads(listing.read_text("utf-8")) if listing.exists() else {}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="default: the whole book")
    parser.add_argument("--write", action="store_true", help="store the totals in the book")
    arguments = parser.parse_args()
    pages = [page.resolve() for page in arguments.pages] or sorted(BOOK.rglob("*.md"))
    counts, stale = Counter(), 0
    with ProcessPoolExecutor(1 if arguments.pages else None) as pool:
        for page, slips in zip(pages, pool.map(on_page, pages), strict=True):
            listed = still_true(page)
            name = page.relative_to(BOOK.parent)
            for slip in slips:
                excused = slip.status == "holds" and listed.get(slip.tex)
                counts["still true" if excused else slip.status] += 1
                if slip.status != "fails" and not excused:
                    print(
                        f"{name}:{slip.line}: {slip.kind} slip {slip.status}: {slip.message[:90]}"
                    )
                    print(f"    {json.dumps(slip.tex, ensure_ascii=False)}")
            for tex in listed.keys() - {slip.tex for slip in slips if slip.status == "holds"}:
                print(f"{name}: listed, but no longer a survivor: {tex}")
                stale += 1
    counted = counts.total() - counts["still true"]
    share = counts["fails"] / counted if counted else 1
    summary = (
        f"Of {counts.total()} planted slips, {counts['still true']} are listed as still true. Of "
        f"the other {counted}, {counts['fails']} are caught ({share:.2%}), {counts['unchecked']} "
        f"leave their line unchecked, which also stops the build, and {counts['holds']} pass."
    )
    print(summary)
    if arguments.write:
        FIGURES.mkdir(exist_ok=True)
        (FIGURES / "mutation.md").write_text(summary + "\n", "utf-8")
    return share < TARGET or stale > 0


if __name__ == "__main__":
    sys.exit(main())
