"""What the build remembers about each page."""

from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.builders import Builder
from sphinx.domains import Domain
from sphinx.environment import BuildEnvironment
from sphinx.util.nodes import make_refnode


@dataclass(frozen=True)
class Title:
    """Words that may hold formulas, as plain text and as HTML."""

    text: str = ""
    html: str = ""


@dataclass(frozen=True)
class Place:
    """Where an equation, an exercise, a slip or any other anchor is."""

    kind: str
    anchor: str
    page: str
    line: int | None
    section: Title
    number: str = ""
    title: Title = Title()
    category: str = ""


@dataclass
class PageRecord:
    places: list[Place] = field(default_factory=list)
    verdicts: Counter[str] = field(default_factory=Counter)
    #: Each ``{eval}`` expression with its value, in the order of the page.
    values: list[tuple[str, str]] = field(default_factory=list)
    has_listing: bool = False


class BookDomain(Domain):
    """Keeps the records between builds and gathers them from parallel readers."""

    name = label = "book"
    initial_data = {"pages": {}}

    def clear_doc(self, docname: str) -> None:
        self.data["pages"].pop(docname, None)

    def merge_domaindata(self, docnames: Set[str], otherdata: dict[str, Any]) -> None:
        theirs = otherdata["pages"]
        self.data["pages"].update({page: theirs[page] for page in theirs if page in docnames})

    def resolve_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        typ: str,
        target: str,
        node: addnodes.pending_xref,
        contnode: nodes.Element,
    ) -> nodes.reference:
        """Link to an anchor. Unlike Sphinx's ``ref``, this keeps formulas in the link's words."""
        page, anchor = env.domains.standard_domain.anonlabels[target]
        return make_refnode(builder, fromdocname, page, anchor, contnode)

    def resolve_any_xref(self, *args: Any, **kwargs: Any) -> list[Any]:
        return []


def records(env: BuildEnvironment) -> dict[str, PageRecord]:
    pages: dict[str, PageRecord] = env.get_domain("book").data["pages"]
    return pages


def record_of(env: BuildEnvironment, page: str) -> PageRecord:
    return records(env).setdefault(page, PageRecord())


def reading_order(env: BuildEnvironment) -> list[str]:
    """The pages as the table of contents lists them, and then any others."""
    listed = list(env.collect_relations())
    return [page for page in [*listed, *sorted(env.found_docs - {*listed})] if page in records(env)]


def all_places(env: BuildEnvironment) -> Iterator[Place]:
    for page in reading_order(env):
        yield from records(env)[page].places
