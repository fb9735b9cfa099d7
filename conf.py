"""Sphinx configuration. The pages are in book/, and the book's own markup in book/_ext/."""

import sys
from importlib.metadata import version as installed_version
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = html_title = "PRML companion"
author = "the prml-companion authors"
release = installed_version("prml-companion")
language = "en"

extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "myst_nb",
    "sphinx_copybutton",
    "sphinx_design",
    "book._ext",
]
exclude_patterns = ["_ext", "_static", "manual/figures"]
nitpicky = True
# The build is offline, so it cannot link to the manuals of Python, NumPy and the rest.
nitpick_ignore_regex = [("py:.*", r"(?!prml_companion\.).*"), ("py:.*", r".*\._\w+(\..*)?")]

myst_enable_extensions = ["colon_fence", "deflist", "dollarmath"]
myst_dmath_double_inline = True
myst_update_mathjax = False

nb_custom_formats = {".md": "book._ext.pages.read_page"}
nb_execution_mode = "inline"
nb_execution_in_temp = True
nb_execution_timeout = 300
nb_eval_name_regex = r"."
nb_merge_streams = True
nb_output_stderr = "warn"
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"

autodoc_default_options = {"members": True, "inherited-members": "object,tuple,Sequence"}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
napoleon_numpy_docstring = False
napoleon_use_ivar = python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_theme_options = {
    "show_navbar_depth": 0,
    "use_fullscreen_button": False,
    "navbar_persistent": [],
    "footer_content_items": [],
    "search_bar_text": "A word, 2.87, exercise 2.44",
    "toc_title": "On this page",
    "pygments_light_style": "github-light-high-contrast",
    "pygments_dark_style": "github-dark-high-contrast",
}
html_context = {"default_mode": "auto"}
html_math_renderer = "mathml"
templates_path = ["book/_templates"]
html_static_path = ["book/_static"]
html_css_files = ["page.css", "formulas.css", "blocks.css", "print.css"]
html_js_files = [("book.js", {"defer": "defer"})]
html_favicon = "book/_static/favicon.svg"
html_use_index = html_domain_indices = html_show_copyright = False

copybutton_exclude = ".linenos, .gp, .go"
