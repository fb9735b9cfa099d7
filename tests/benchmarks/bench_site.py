"""The site: how long it takes to build, and how soon a page is laid out beside MathJax."""

import pickle
import shutil
import tempfile
import time
from collections.abc import Iterator
from html import escape
from pathlib import Path

from bs4 import BeautifulSoup
from docutils import nodes

from tests.benchmarks.harness import Table
from tests.book.checkout import Checkout
from tests.book.sources import BOOK
from tests.browser.tools import chromium, npm_package, served

MATHJAX = "4.1"

#: Milliseconds from the start of navigation to a frame with every formula set in its font.
LAID_OUT = """addEventListener("DOMContentLoaded", () => window.laidOut = (async () => {
  await window.MathJax?.startup.promise;
  document.body.offsetHeight;
  await document.fonts.ready;
  await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  return performance.now();
})())"""
LOAD_MATHJAX = """<script>MathJax = {loader: {paths: {fonts: "/npm/@mathjax"}}};</script>
<script defer src="/npm/mathjax/tex-chtml.js"></script></head>"""


def build_seconds(checkout: Checkout) -> str:
    start = time.perf_counter()
    status, output = checkout.make("html")
    assert status == 0, output
    return f"{time.perf_counter() - start:.1f} s"


def under_mathjax(site: Path, name: str) -> str:
    """A built page with the TeX put back in place of its MathML."""
    html = (site / f"{name}.html").read_text("utf-8")
    doctree = pickle.loads((site.parent / "doctrees" / f"{name}.doctree").read_bytes())
    inline = {formula["mathml"]: formula.astext() for formula in doctree.findall(nodes.math)}
    for mathml in sorted(inline, key=len, reverse=True):
        html = html.replace(mathml, rf"\({escape(inline[mathml])}\)")
    page = BeautifulSoup(html, "html.parser")
    for display in page.select(".display"):
        display.replace_with(
            BeautifulSoup(rf"<div>\[{escape(display['data-tex'])}\]</div>", "html.parser")
        )
    assert not page.article.math
    return str(page).replace("</head>", LOAD_MATHJAX)


def layout_seconds(browser, address: str, formula: str) -> float:
    """The best of three visits, each with an empty cache."""
    times = []
    for _ in range(3):
        page = browser.new_page()
        page.add_init_script(LAID_OUT)
        page.goto(address, wait_until="domcontentloaded")
        times.append(page.evaluate("window.laidOut") / 1000)
        assert page.locator(formula).count() and not page.locator("mjx-merror").count()
        page.close()
    return min(times)


def layout_table(site: Path) -> Table:
    def rows_of(path: Path) -> int:
        return path.read_text("utf-8").count('class="step"')

    heaviest = max(site.rglob("*.html"), key=rows_of)
    name = heaviest.relative_to(site).with_suffix("").as_posix()
    shutil.copytree(npm_package("mathjax", MATHJAX).parent, site / "npm")
    versions = {"math": heaviest.read_text("utf-8"), "mjx-container": under_mathjax(site, name)}
    rows = []
    with chromium() as browser, served(site) as address:
        for label, details in [("As it opens", "<details "), ("All unfolded", "<details open ")]:
            seconds = []
            for formula, html in versions.items():
                (site / f"{name}-timed.html").write_text(
                    html.replace("<details ", details), "utf-8"
                )
                seconds.append(layout_seconds(browser, f"{address}/{name}-timed.html", formula))
            ours, theirs = seconds
            rows.append([label, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}x"])
        note = (
            f"The page with the most formula rows ({name}, {rows_of(heaviest)} rows), from the"
            f" start of navigation until every formula is set. Chromium {browser.version},"
            " served from the same machine, empty cache, best of three."
        )
    return Table("Laying out a page", ["Page", "Ours", f"MathJax {MATHJAX}", "Ratio"], rows, note)


def tables() -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as folder:
        checkout = Checkout(Path(folder), BOOK)
        clean = build_seconds(checkout)
        longest = max((checkout.root / "book").rglob("*.md"), key=lambda page: page.stat().st_size)
        longest.write_text(longest.read_text("utf-8") + "\nOne more sentence.\n", "utf-8")
        rows = [["Clean build", clean], ["After editing the longest page", build_seconds(checkout)]]
        note = "`make html` after installation. The clean build includes Numba's compilation."
        yield Table("Building the book", ["Build", "Time"], rows, note)
        yield layout_table(checkout.html)
