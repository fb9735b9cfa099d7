"""Make a rebuild as strict as a clean build, while redoing as little as it can.

Sphinx keeps each page's outputs and verdicts until the page changes. Three more things make a
page stale: a change to the library, a warning last time, and an anchor that has gone or moved.
"""

import hashlib
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.typing import ExtensionMetadata

import prml_companion
from book._ext.records import all_places


def digest(folders: Iterable[Path]) -> str:
    """A fingerprint of the source and data files under some folders."""
    fingerprint = hashlib.sha256()
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                fingerprint.update(bytes(path.relative_to(folder)) + b"\0" + path.read_bytes())
    return fingerprint.hexdigest()


class _Rebuild(logging.Handler):
    """Follows one build, and lists on disk the pages that it warns about."""

    def __init__(self, app: Sphinx) -> None:
        super().__init__(logging.WARNING)
        self.app = app
        self.list = Path(app.doctreedir, "pages-with-warnings.txt")
        self.earlier = self.list.read_text("utf-8").splitlines() if self.list.exists() else []
        self.warned: set[str] = set()
        self.read: set[str] = set()
        self.anchors: set[tuple[str, str]] = set()

    def emit(self, record: logging.LogRecord) -> None:
        env = self.app.env
        # Sphinx's own handler has run by now, and has put the location into words.
        text = f"{getattr(record, 'location', '')} {record.getMessage()}"
        named = {page for page in env.found_docs if str(env.doc2path(page)) in text}
        self.warned |= named or self.read
        self.save([*self.earlier, *self.warned])  # at once, in case the build is interrupted

    def save(self, pages: Iterable[str]) -> None:
        self.list.parent.mkdir(parents=True, exist_ok=True)
        self.list.write_text("\n".join(sorted(pages)), "utf-8")

    def outdated(self, app: Sphinx, env: BuildEnvironment, *_: Any) -> list[str]:
        self.anchors = _anchors(env)
        return [page for page in self.earlier if page in env.found_docs]

    def reading(self, app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
        self.read = set(pages)

    def to_rewrite(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        return [] if self.anchors <= _anchors(env) else sorted(env.found_docs)

    def finished(self, app: Sphinx, error: Exception | None) -> None:
        logging.getLogger("sphinx").removeHandler(self)
        if error is None:
            self.save(self.warned)


def _anchors(env: BuildEnvironment) -> set[tuple[str, str]]:
    return {(place.page, place.anchor) for place in all_places(env)}


def _follow_build(app: Sphinx) -> None:
    rebuild = _Rebuild(app)
    logging.getLogger("sphinx").addHandler(rebuild)
    app.connect("env-get-outdated", rebuild.outdated)
    app.connect("env-before-read-docs", rebuild.reading)
    app.connect("env-updated", rebuild.to_rewrite)
    app.connect("build-finished", rebuild.finished)


def setup(app: Sphinx) -> ExtensionMetadata:
    sources = [Path(prml_companion.__file__).parent, Path(__file__).parent]
    app.add_config_value("source_digest", "", "env")
    app.config.source_digest = digest(sources)
    app.connect("builder-inited", _follow_build)
    return {"parallel_read_safe": True}
