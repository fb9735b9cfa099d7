"""The generated lists: equations, exercises, corrections, and the count of checks."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

from book._ext.elements import raw
from book._ext.numbers import sort_key
from book._ext.places import title_of
from book._ext.records import Place, all_places, reading_order, record_of, records


class Listing(nodes.General, nodes.Element):
    """Stands for a list until every page has been read."""


class ListingDirective(SphinxDirective):
    optional_arguments = 1
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        record_of(self.env, self.env.docname).has_listing = True
        return [Listing(name=self.name, selection="".join(self.arguments))]


@dataclass
class _Lister:
    """Writes the lists of one page."""

    app: Sphinx
    page: str

    def link(self, html: str, page: str, anchor: str = "") -> str:
        address = self.app.builder.get_relative_uri(self.page, page) + (anchor and f"#{anchor}")
        return f'<a href="{escape(address)}">{html}</a>'

    def page_title(self, page: str) -> str:
        return title_of(self.app.env.titles[page]).html

    def where(self, place: Place) -> str:
        page = self.page_title(place.page)
        section = "" if place.section.html == page else f"{place.section.html} "
        return f'{section}<span class="where">{page}</span>' if section else page

    def numbered(self, kind: str, chapter: str) -> list[Place]:
        places = [place for place in all_places(self.app.env) if place.kind == kind]
        chosen = [place for place in places if place.number.startswith(f"{chapter}.")]
        return sorted(chosen, key=lambda place: sort_key(place.number))

    def equations(self, chapter: str) -> str:
        rows = [
            (" ".join(self.link(place.number, place.page, place.anchor) for place in run), where)
            for where, run in groupby(self.numbered("equation", chapter), self.where)
        ]
        return _table("equations", ["Equations", "Where"], rows)

    def exercises(self, chapter: str) -> str:
        rows = [
            (self.link(p.number, p.page, p.anchor), p.title.html, self.page_title(p.page))
            for p in self.numbered("exercise", chapter)
        ]
        return _table("exercises", ["No.", "Exercise", "Page"], rows)

    def slips(self, category: str) -> str:
        rows = [
            (self.link(place.title.html, place.page, place.anchor), self.page_title(place.page))
            for place in all_places(self.app.env)
            if place.kind == "slip" and place.category.startswith(category)
        ]
        return _table("slips", ["Correction", "Page"], rows)

    def checks(self, _: str) -> str:
        env = self.app.env
        counts = {page: records(env)[page].verdicts for page in reading_order(env)}
        labelled = [(self.link(self.page_title(p), p), c) for p, c in counts.items() if c]
        labelled.append(("<b>The whole book</b>", sum(counts.values(), Counter[str]())))
        rows = [
            (label, *(str(count[status]) for status in ("holds", "exempt", "refuted")))
            for label, count in labelled
        ]
        return _table("checks", ["Page", "Hold", "Exempt", "Slips refuted"], rows)


_LISTS: dict[str, Callable[[_Lister, str], str]] = {
    "equation-index": _Lister.equations,
    "exercise-index": _Lister.exercises,
    "slip-index": _Lister.slips,
    "check-counts": _Lister.checks,
}


def _table(kind: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f'<th scope="col">{column}</th>' for column in columns)
    body = "\n".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return (
        f'<table class="listing listing-{kind}"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table>"
    )


def _fill_listings(app: Sphinx, doctree: nodes.document, page: str) -> None:
    for node in list(doctree.findall(Listing)):
        node.replace_self(raw(_LISTS[node["name"]](_Lister(app, page), node["selection"])))


def _pages_with_listings(app: Sphinx, env: BuildEnvironment) -> list[str]:
    return [page for page, record in records(env).items() if record.has_listing]


def setup(app: Sphinx) -> ExtensionMetadata:
    for name in _LISTS:
        app.add_directive(name, ListingDirective)
    app.connect("doctree-resolved", _fill_listings)
    app.connect("env-updated", _pages_with_listings)
    return {"parallel_read_safe": True}
