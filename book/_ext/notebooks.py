"""Turn a page into a notebook of plain Markdown, which Jupyter shows without any extension."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from textwrap import indent

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from myst_parser.parsers.mdit import create_md_parser
from nbformat import NotebookNode, v4

from book._ext.blocks import SLIP_LABELS
from book._ext.pages import MARKDOWN, split_cells
from book._ext.portable import portable_tex
from prml_companion.check.tex import split_rows

_PARSER = create_md_parser(MARKDOWN, RendererHTML).disable(["inline", "front_matter"])
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}\s*(.*)")
_OPTION = re.compile(r"\s*:([\w-]+):[ ]*(.*)\n")
_INLINE = re.compile(
    r"\{(?P<role>[\w:-]+)\}(?P<ticks>`+)(?P<content>.+?)(?P=ticks)"
    r"|(?P<code>`+).+?(?P=code)"
    r"|\[(?P<words>(?:\$[^$]*\$|[^][$])*)\]\((?!https?:)(?P<target>[^\s()]+)\)"
    r"|\$[^$]+\$",
    re.DOTALL,
)
_FOLDED = {"hint", "solution", "slip", "dropdown"}
_SITE_ONLY = re.compile(r"toctree|eval-rst|include|auto.*|.*-index|check-counts")
_SETUP = """\
import matplotlib.pyplot as plt

plt.rcParams.update({"figure.figsize": (6.4, 3.4), "figure.constrained_layout.use": True})"""


@dataclass
class _Converter:
    values: dict[str, list[str]]

    def markdown(self, text: str) -> str:
        return re.sub(r"\n{3,}", "\n\n", "".join(self.blocks(text + "\n"))).strip()

    def blocks(self, text: str) -> Iterator[str]:
        lines, done = text.splitlines(keepends=True), 0
        for token in _PARSER.parse(text):
            if token.map and (replacement := self.block(token, lines)) is not None:
                start, end = token.map
                yield _INLINE.sub(self.inline, "".join(lines[done:start]))
                yield replacement
                done = end
        yield _INLINE.sub(self.inline, "".join(lines[done:]))

    def block(self, token: Token, lines: list[str]) -> str | None:
        """What to write for a block, or None if it is prose."""
        assert token.map
        source = lines[slice(*token.map)]
        if token.type in ("myst_target", "myst_line_comment"):
            return ""
        if token.type == "math_block":
            text = f"$$\n{portable_tex(split_rows(token.content))}\n$$"
        elif token.type not in ("fence", "colon_fence"):
            return None
        elif directive := _DIRECTIVE.match(token.info.strip()):
            text = self.directive(directive[1], directive[2], token.content)
        else:
            return "".join(source)
        margin = " " * (len(source[0]) - len(source[0].lstrip()))
        return f"\n{indent(text, margin)}\n\n"

    def directive(self, name: str, argument: str, body: str) -> str:
        if _SITE_ONLY.fullmatch(name):
            return ""
        options = {}
        while option := _OPTION.match(body):
            options[option[1]], body = option[2], body[option.end() :]
        if name.startswith("code"):
            return f"```{argument}\n{body}```"
        if name == "exercise":
            argument = f"Exercise {argument}. {options.get('title', '')}"
        elif name == "slip":
            label = SLIP_LABELS.get(f"{options.get('source', 'notes')} {options.get('kind')}")
            argument = f"{label}: {argument}"
        title = _INLINE.sub(self.inline, argument.strip() or name.capitalize())
        content = self.markdown(body)
        if name in _FOLDED:
            return f"<details><summary><b>{title}</b></summary>\n\n{content}\n\n</details>"
        return content if name == "grid" else f"**{title}**\n\n{content}"

    def inline(self, match: re.Match[str]) -> str:
        if match["target"]:  # a link within the site, whose address a notebook does not know
            words = match["words"] or match["target"].lstrip("#").replace("-", " ")
            return _INLINE.sub(self.inline, words)
        role, content = match["role"], match["content"]
        if not role:
            return match[0]
        if role == "eval" and (values := self.values.get(content.replace("\n", " "))):
            return values.pop(0)
        if role in ("prml", "prml-here"):
            return f"({content})"
        if role == "ex":
            return f"Exercise {content}"
        if role == "math":
            return f"${content}$"
        words = content.partition(" <")[0]
        if role in ("doc", "ref"):
            return words
        return f"`{words.rpartition('.')[2] if words.startswith('~') else words}`"


def page_notebook(text: str, values: Iterable[tuple[str, str]]) -> NotebookNode:
    """The notebook of a page, given what its ``{eval}`` roles came to."""
    converter = _Converter({})
    for expression, value in values:
        converter.values.setdefault(expression, []).append(value)
    page = split_cells(text)
    cells = [
        v4.new_code_cell(cell.source)
        if cell.cell_type == "code"
        else v4.new_markdown_cell(converter.markdown(cell.source))
        for cell in page.cells
    ]
    kinds = [cell.cell_type for cell in cells]
    if "code" in kinds:
        cells.insert(kinds.index("code"), v4.new_code_cell(_SETUP))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    notebook: NotebookNode = v4.new_notebook(
        cells=cells, metadata={"kernelspec": page.metadata.kernelspec}
    )
    return notebook
