"""Adjust how docstrings are read for the API reference."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata


def _keep_colons(
    app: Sphinx, what: str, name: str, member: object, options: object, lines: list[str]
) -> None:
    """Napoleon takes whatever precedes a property's first colon for its type."""
    if what in ("property", "attribute") and lines and lines[0]:
        lines[0] = f": {lines[0]}"


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("autodoc-process-docstring", _keep_colons, priority=400)
    return {"parallel_read_safe": True}
