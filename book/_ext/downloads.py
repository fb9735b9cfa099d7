"""Offer each page as a notebook, under the theme's download button."""

from pathlib import Path
from typing import Any

import nbformat
from myst_nb.core.read import MystMetadataParsingError
from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from book._ext.notebooks import page_notebook
from book._ext.records import record_of


def _offer_notebook(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    if page not in app.env.found_docs:
        return
    source = Path(app.env.doc2path(page)).read_text(encoding="utf-8")
    try:
        notebook = page_notebook(source, record_of(app.env, page).values)
    except MystMetadataParsingError:  # reported when the page was read
        return
    path = Path(app.outdir, "_sources", f"{page}.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    context["ipynb_source"] = f"{page}.ipynb"


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("html-page-context", _offer_notebook, priority=400)
    return {"parallel_read_safe": True}
