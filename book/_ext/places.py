"""Anchors: the roles that make and cite them, and the record of where each one is."""

from html import escape
from typing import Any

from docutils import nodes
from docutils.utils import get_source_line
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxRole
from sphinx.util.typing import ExtensionMetadata

from book._ext.mathml import plain_text
from book._ext.numbers import NUMBER, equation_link, equation_place, exercise_link
from book._ext.records import BookDomain, Place, Title, all_places, record_of

logger = logging.getLogger(__name__)


class NumberRole(SphinxRole):
    """``{prml}``, ``{prml-here}`` and ``{ex}``."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        number = self.text
        node: nodes.Element
        if not NUMBER.fullmatch(number):
            logger.warning("%r is not a number such as 2.44", number, location=self.get_location())
            return [], []
        if self.name == "prml-here":
            node = equation_place(self.inliner.document, number, self.lineno)
        elif self.name == "prml":
            node = equation_link(number, f"({number})")
        else:
            node = exercise_link(number, f"Exercise\N{NO-BREAK SPACE}{number}")
        self.set_source_info(node)
        return [node], []


class ExactIds(SphinxTransform):
    """Give each anchor its own name as id, even if an earlier heading's words have taken it."""

    default_priority = 205  # before targets hand their ids on

    def apply(self, **kwargs: Any) -> None:
        document = self.document
        for name, explicit in document.nametypes.items():
            given = document.nameids[name]
            if not explicit or given in (None, name) or name not in document.ids:
                continue
            swap = {name: given, given: name}
            for node in document.ids[name], document.ids[given]:
                node["ids"] = [swap.get(old, old) for old in node["ids"]]
                document.ids.update(dict.fromkeys(node["ids"], node))
                document.nameids.update(dict.fromkeys(node["names"], node["ids"][0]))


class AnchorsFirst(SphinxPostTransform):
    """Let ``[words](#name)`` mean the anchor, where MyST would also consider a page ``name.md``."""

    default_priority = 8  # just before MyST's resolver

    def run(self, **kwargs: Any) -> None:
        labels = self.env.domains.standard_domain.anonlabels
        for link in self.document.findall(addnodes.pending_xref):
            is_words = link["reftype"] == "myst" and link["refexplicit"] and not link["refdomain"]
            if is_words and link["reftarget"] in labels:
                link.attributes.update(refdomain="book", reftype="anchor")


def title_of(node: nodes.Node) -> Title:
    if isinstance(node, nodes.math):
        return Title(plain_text(node["mathml"]), node["mathml"])
    if isinstance(node, nodes.Text):
        return Title(node.astext(), escape(node.astext()))
    parts = [title_of(child) for child in node.children]
    return Title("".join(part.text for part in parts), "".join(part.html for part in parts))


def _section_title(node: nodes.Element) -> Title:
    """The heading of the section or exercise that a node is in."""
    while node.parent:
        node = node.parent
        if isinstance(node, nodes.section) or "exercise" in node["classes"]:
            return title_of(node[0])
    return Title()


def _record_places(app: Sphinx, doctree: nodes.document) -> None:
    page = app.env.docname
    for name, explicit in doctree.nametypes.items():
        node = doctree.ids.get(doctree.nameids[name] or "")
        if not explicit or node is None or isinstance(node, nodes.footnote):
            continue
        if isinstance(node, nodes.section):
            node["ids"].sort(key=lambda other: other != name)  # the heading's permalink
        details: dict[str, Any] = dict(node.get("place", {}))
        if name not in node["ids"][:1] or not details:
            details = {"kind": "anchor"}
        elif details["kind"] != "equation":
            details["title"] = title_of(node.children[0].children[2])
        line = get_source_line(node)[1]
        place = Place(anchor=name, page=page, line=line, section=_section_title(node), **details)
        record_of(app.env, page).places.append(place)


def _refuse_duplicates(app: Sphinx, env: BuildEnvironment) -> None:
    """Sphinx misses a label that two parallel readers each see once."""
    first: dict[str, Place] = {}
    for place in all_places(env):
        other = first.setdefault(place.anchor, place)
        if other is not place:
            logger.warning(
                "%s already has a place, at %s:%s",
                place.number or place.anchor,
                env.doc2path(other.page, base=False),
                other.line,
                location=(place.page, place.line),
            )


def _unlinked(
    app: Sphinx, env: BuildEnvironment, node: addnodes.pending_xref, text: nodes.Element
) -> nodes.Element | None:
    return text if node.get("optional") else None


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_domain(BookDomain)
    for name in "prml", "prml-here", "ex":
        app.add_role(name, NumberRole())
    app.add_transform(ExactIds)
    app.add_post_transform(AnchorsFirst)
    app.connect("doctree-read", _record_places, priority=400)
    app.connect("env-updated", _refuse_duplicates)
    app.connect("missing-reference", _unlinked)
    return {"parallel_read_safe": True}
