"""Plant slips throughout the book: ``python -m tests.mutation [PAGE...]``.

A slip is caught if the checker reports a failure. One that leaves its line true is not counted,
provided that ``still_true/PART-PAGE.toml`` lists it with the reason.
"""

import json
import sys
import tomllib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.mutation.planting import plant

HERE = Path(__file__).parent
BOOK = HERE.parents[1] / "book"
TARGET = 0.99


def on_page(page):
    return list(plant(page.read_text("utf-8"), page.name))


def still_true(page):
    listing = HERE / "still_true" / f"{page.parent.name}-{page.stem}.toml"
    return tomllib.loads(listing.read_text("utf-8")) if listing.exists() else {}


def main(arguments):
    pages = [Path(name).resolve() for name in arguments] or sorted(BOOK.rglob("*.md"))
    counts, stale = Counter(), 0
    with ProcessPoolExecutor(1 if arguments else None) as pool:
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
    print(
        f"{counts.total()} slips planted, {counts['still true']} listed as still true. Of the other "
        f"{counted}, {counts['fails']} fail ({share:.2%}), {counts['unchecked']} are unchecked "
        f"and {counts['holds']} hold."
    )
    return share < TARGET or stale > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
