"""The downloaded notebooks run, and are plain Markdown with math that Jupyter's MathJax accepts."""

import re

import nbclient
import nbformat
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from tests.browser.tools import SITE, npm_package

PARSER = MarkdownIt().use(dollarmath_plugin)
REJECTED = """async formulas => {
  await MathJax.startup.promise;
  const error = /<merror|mathcolor="red"/;
  return formulas.filter(([tex, display]) => error.test(MathJax.tex2mml(tex, { display })));
}"""


def tokens():
    for path in (SITE / "_sources").rglob("*.ipynb"):
        for cell in nbformat.read(path, 4).cells:
            for block in PARSER.parse(cell.source) if cell.cell_type == "markdown" else []:
                yield from block.children or [block]


@pytest.mark.parametrize(
    "path", sorted((SITE / "_sources").rglob("*.ipynb")), ids=lambda path: path.stem
)
def test_the_notebook_runs(path, tmp_path):
    notebook = nbformat.read(path, 4)
    nbclient.execute(notebook, cwd=str(tmp_path), kernel_name="python3")
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code)


def test_no_myst_markup_is_left():
    myst = re.compile(r":::|\{[a-z-]+\}$|^\([\w-]+\)=$|^:\w+: ")
    assert [t.content for t in tokens() if t.type == "text" and myst.search(t.content)] == []


def test_mathjax_renders_every_formula(browser):
    formulas = {(t.content, t.block) for t in tokens() if t.type.startswith("math")}
    page = browser.new_page()
    page.add_script_tag(path=npm_package("mathjax", "3.2") / "es5" / "tex-svg-full.js")
    assert formulas
    assert page.evaluate(REJECTED, [list(formula) for formula in formulas]) == []
    assert page.evaluate(REJECTED, [[r"\nosuch", False]])
