"""The book's pages, for tests that read them without building."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
BOOK = ROOT / "book"
PAGES = sorted(BOOK.rglob("*.md"))
CONTENTS = tomllib.loads(Path(__file__).with_name("contents.toml").read_text("utf-8"))
EQUATIONS = [f"2.{n}" for n in range(1, 301)] + [f"13.{n}" for n in range(75, 117)]
EXERCISES = [f"2.{n}" for n in range(1, 62)] + [f"13.{n}" for n in range(19, 35)]


def page_name(page):
    return page.relative_to(BOOK).as_posix()


def markup(page):
    """A page without its code, in which markup is only an example."""
    code = r"(?ms)^(`{3,}).*?^\1$|``.+?``|(?P<role>\}`.*?`)|`.*?`"
    return re.sub(code, r"\g<role>", page.read_text("utf-8"))
