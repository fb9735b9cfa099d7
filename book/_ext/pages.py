"""Read a page's source as a notebook."""

import os

from docutils import nodes
from myst_nb.core.read import MystMetadataParsingError, read_myst_markdown_notebook
from myst_nb.sphinx_ import Parser
from myst_parser.config.main import MdParserConfig
from nbformat import NotebookNode, from_dict, v4
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.typing import ExtensionMetadata

logger = logging.getLogger(__name__)

MARKDOWN = MdParserConfig(enable_extensions={"colon_fence", "dollarmath"})
#: Set this environment variable to ``png`` for figures that any viewer opens.
FIGURE_FORMAT = "BOOK_FIGURE_FORMAT"

_STYLE = os.path.join(os.path.dirname(__file__), "figures.mplstyle")
_SETUP = """\
%env TQDM_DISABLE=1
%matplotlib inline
%config InlineBackend.figure_formats = [{format!r}]
%config InlineBackend.print_figure_kwargs = dict(bbox_inches=None)
__import__("matplotlib.style").style.use({style!r})
__import__("numpy").set_printoptions(legacy="1.25")
"""


def split_cells(text: str) -> NotebookNode:
    """The cells of a page, as its author wrote them."""
    notebook: NotebookNode = read_myst_markdown_notebook(text, MARKDOWN, add_source_map=True)
    notebook.metadata.kernelspec = from_dict(
        {"name": "python3", "display_name": "Python 3", "language": "python"}
    )
    return notebook


def read_page(text: str) -> NotebookNode:
    """The notebook that the build runs: the page's cells after a hidden one that sets the style."""
    notebook = split_cells(text)
    lines, starts = text.splitlines(), notebook.metadata.source_map
    for index, cell in enumerate(notebook.cells):
        # myst-nb counts from the blank lines before a cell, and then adds one too many.
        while cell.cell_type == "markdown" and not lines[starts[index]]:
            starts[index] += 1
        starts[index] -= 1 if cell.cell_type == "markdown" else 2
        _expand_figure_options(cell.metadata)
    if any(cell.cell_type == "code" for cell in notebook.cells):
        source = _SETUP.format(format=os.environ.get(FIGURE_FORMAT, "svg"), style=_STYLE)
        notebook.cells.insert(0, v4.new_code_cell(source, metadata={"tags": ["remove-cell"]}))
        starts.insert(0, 0)
    else:
        notebook.metadata.mystnb = {"execution_mode": "off"}
    return notebook


def _expand_figure_options(metadata: NotebookNode) -> None:
    for option, group in [("alt", "image"), ("caption", "figure")]:
        if option in metadata:
            given = {group: {option: metadata.pop(option)}}
            metadata["mystnb"] = {**metadata.get("mystnb", {}), **given}


class PageParser(Parser):
    """Names the page, where myst-nb would stop with a traceback."""

    def parse(self, inputstring: str, document: nodes.document) -> None:
        try:
            super().parse(inputstring, document)
        except MystMetadataParsingError as error:
            advice = "Options are YAML: quote a value that holds ': '."
            logger.warning("%s\n%s", error, advice, location=document.settings.env.docname)
            super().parse("# Unreadable page", document)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_source_parser(PageParser, override=True)
    return {"parallel_read_safe": True}
