"""Tell the search page where equations, exercises and slips are (see ``_static/search.js``)."""

import json
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from book._ext.records import all_places


def _load_on_search_page(app: Sphinx, page: str, *_: Any) -> None:
    if page == "search":
        app.add_js_file("places.js", loading_method="defer")
        app.add_js_file("search.js", loading_method="defer")


def _write_places(app: Sphinx) -> list[Any]:
    places = [
        {
            "kind": place.kind,
            "number": place.number,
            "title": place.title.text or place.section.text,
            "page": place.page,
            "anchor": place.anchor,
        }
        for place in all_places(app.env)
        if place.kind != "anchor"
    ]
    # A script, since a page opened from file:// may not fetch JSON.
    script = Path(app.outdir, "_static", "places.js")
    script.parent.mkdir(parents=True, exist_ok=True)
    script.write_text(f"const BOOK_PLACES = {json.dumps(places)};\n", encoding="utf-8")
    return []


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("html-page-context", _load_on_search_page)
    app.connect("html-collect-pages", _write_places)
    return {"parallel_read_safe": True}
