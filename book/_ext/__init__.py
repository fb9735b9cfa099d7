"""The book's Sphinx extension. ``book/manual/contributing.md`` describes its markup."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

_PARTS = [
    "elements",
    "pages",
    "kernels",
    "cells",
    "blocks",
    "docstrings",
    "formulas",
    "places",
    "indexes",
    "search",
    "downloads",
    "rebuilds",
]


def setup(app: Sphinx) -> ExtensionMetadata:
    for part in _PARTS:
        app.setup_extension(f"{__name__}.{part}")
    return {"parallel_read_safe": True}
