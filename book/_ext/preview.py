"""Build one page on its own: ``python -m book._ext.preview book/gaussian/conditional.md``.

It runs the cells, checks the lines and sets the formulas as the whole build does, in a temporary
folder, and saves the figures there as PNG. Links to other pages are listed, not followed.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from docutils import nodes
from PIL import Image
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from book._ext.pages import FIGURE_FORMAT
from book._ext.records import record_of

_ROOT = Path(__file__).parents[2]


def _save_figures(doctree: nodes.document, source: Path, folder: Path) -> None:
    for number, image in enumerate(doctree.findall(nodes.image), 1):
        figure = folder / f"figure-{number}.png"
        with Image.open(source / image["uri"]) as drawn:
            paper = Image.new("RGBA", drawn.size, "white")
            Image.alpha_composite(paper, drawn.convert("RGBA")).save(figure)
        print(f"figure: {figure}")


def preview(page: Path, folder: Path) -> bool:
    """Build ``page`` into ``folder``, report on it, and say whether it is sound."""
    os.environ[FIGURE_FORMAT] = "png"
    settings = {
        "root_doc": page.stem,
        "include_patterns": [page.name],
        "suppress_warnings": ["toc", "myst.xref_missing"],
    }
    with patch_docutils(_ROOT), docutils_namespace():
        app = Sphinx(
            page.parent, _ROOT, folder / "html", folder / "doctrees", "html", settings,
            status=None, freshenv=True, warningiserror=True,
        )  # fmt: skip
        app.connect("missing-reference", lambda app, env, link, words: words, priority=900)
        app.build()
        doctree = app.env.get_doctree(page.stem)
    _save_figures(doctree, page.parent, folder)
    record = record_of(app.env, page.stem)
    for expression, value in record.values:
        print(f"value: {expression} = {value}")
    links = {link["reftarget"] for link in doctree.findall(addnodes.pending_xref)}
    if elsewhere := links - {place.anchor for place in record.places}:
        print("links to other pages, not followed:", *sorted(elsewhere))
    print("lines:", ", ".join(f"{count} {status}" for status, count in record.verdicts.items()))
    print(f"page: {folder / 'html' / page.stem}.html")
    return app.statuscode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    page = parser.parse_args().page.resolve()
    if not page.is_file():
        parser.error(f"no such page: {page}")
    sound = preview(page, Path(tempfile.mkdtemp(prefix=f"{page.stem}-")))
    print("The page is sound." if sound else "The page has faults: see the warnings above.")
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
