"""Exercises, hints, solutions and slips."""

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

from book._ext.elements import Box, anchor, box, span
from book._ext.numbers import NUMBER, exercise_anchor

SLIP_LABELS = {
    "notes result": "Wrong result",
    "notes step": "Wrong step",
    "notes argument": "Gap in the argument",
    "prml result": "Misprint",
    "prml step": "Misprint",
    "prml argument": "Misprint",
}


class _Block(SphinxDirective):
    has_content = True

    def heading(self, label: str, title: str, tag: str) -> nodes.Element:
        words, messages = self.parse_inline(title, lineno=self.lineno - 1)
        return span("heading", span("label", label), " ", span("name", *words), *messages, tag=tag)

    def block(self, classes: str, heading: nodes.Element, tag: str) -> Box:
        self.assert_has_content()
        node = box(classes, heading, box("content", *self.parse_content_to_nodes()), tag=tag)
        self.set_source_info(node)
        return node


class Exercise(_Block):
    required_arguments = 1
    option_spec = {"title": directives.unchanged}

    def run(self) -> list[nodes.Node]:
        number = self.arguments[0]
        if not NUMBER.fullmatch(number):
            raise self.error(f"an exercise needs a number such as 2.44, not {number!r}")
        heading = self.heading(f"Exercise {number}", self.options.get("title", ""), "p")
        node = self.block("exercise", heading, "div")
        node["place"] = {"kind": "exercise", "number": number}
        anchor(self.state.document, node, exercise_anchor(number))
        return [node]


class Folded(_Block):
    """A hint or a solution."""

    def run(self) -> list[nodes.Node]:
        heading = self.heading(self.name.capitalize(), "", "summary")
        return [self.block(f"folded folded-{self.name}", heading, "details")]


class Slip(_Block):
    required_arguments = 1
    final_argument_whitespace = True
    option_spec = dict.fromkeys(["name", "kind", "source"], directives.unchanged_required)

    def run(self) -> list[nodes.Node]:
        category = f"{self.options.get('source', 'notes')} {self.options.get('kind')}"
        if category not in SLIP_LABELS or "name" not in self.options:
            raise self.error(
                "a slip needs :name: and :kind: (result, step or argument);"
                " its :source: is notes or prml"
            )
        heading = self.heading(SLIP_LABELS[category], self.arguments[0], "summary")
        node = self.block("folded slip", heading, "details")
        node["place"] = {"kind": "slip", "category": category}
        node["needs_refutation"] = self.options["kind"] != "argument"
        anchor(self.state.document, node, self.options["name"])
        return [node]


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_directive("exercise", Exercise)
    app.add_directive("hint", Folded, override=True)
    app.add_directive("solution", Folded)
    app.add_directive("slip", Slip)
    return {"parallel_read_safe": True}
