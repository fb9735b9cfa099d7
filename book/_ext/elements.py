"""Document nodes that stand for one HTML element each."""

from html import escape

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata
from sphinx.writers.html5 import HTML5Translator


class Box(nodes.General, nodes.Element):
    """A block element."""


class Span(nodes.Inline, nodes.TextElement):
    """An element that holds text."""


def box(classes: str, *children: nodes.Node, tag: str = "div", **attributes: str) -> Box:
    return Box("", *children, classes=classes.split(), tag=tag, html=attributes)


def span(classes: str, *children: nodes.Node | str, tag: str = "span", **attributes: str) -> Span:
    content = [child if isinstance(child, nodes.Node) else nodes.Text(child) for child in children]
    return Span("", "", *content, classes=classes.split(), tag=tag, html=attributes)


def raw(html: str) -> nodes.raw:
    return nodes.raw("", html, format="html")


def anchor(document: nodes.document, node: nodes.Element, name: str) -> None:
    """Make ``node`` the target of links to ``name``."""
    node["names"].append(name)
    document.note_explicit_target(node, node)


def _visit(translator: HTML5Translator, node: Box | Span) -> None:
    # Written here because docutils would turn the newlines in a value into spaces.
    attributes = "".join(
        f' {name.replace("_", "-")}="{escape(value)}"' for name, value in node["html"].items()
    )
    opening = f"<{node['tag']}"
    start = translator.starttag(node, node["tag"], "")
    translator.body.append(start.replace(opening, opening + attributes, 1))


def _depart(translator: HTML5Translator, node: Box | Span) -> None:
    translator.body.append(f"</{node['tag']}>" + "\n" * isinstance(node, Box))


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_node(Box, html=(_visit, _depart))
    app.add_node(Span, html=(_visit, _depart))
    return {"parallel_read_safe": True}
