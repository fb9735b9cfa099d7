"""A copy of the project, by default with the small book in ``fixture/``."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from bs4 import BeautifulSoup

from tests.book.sources import ROOT

FIXTURE = Path(__file__).with_name("fixture")
_PARTS = [
    "conf.py",
    "Makefile",
    "pyproject.toml",
    "prml_companion",
    "book/_ext",
    "book/_static",
    "book/_templates",
]
_LINE_TESTS = ["tests/book/test_lines.py", "tests/book/sources.py", "tests/book/contents.toml"]
_copy_sources = partial(shutil.copytree, ignore=shutil.ignore_patterns("*.nb[ic]"))


class Checkout:
    def __init__(self, root, book=FIXTURE):
        self.root = root
        self.html = root / "_build" / "html"
        for part in _PARTS + _LINE_TESTS:
            (root / part).parent.mkdir(parents=True, exist_ok=True)
            (_copy_sources if (ROOT / part).is_dir() else shutil.copy)(ROOT / part, root / part)
        _copy_sources(book, root / "book", dirs_exist_ok=True)

    def run(self, *command):
        """The exit status and all the output of a command."""
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST", "MAKE"))}
        environment |= {
            "PYTHONPATH": str(self.root),
            "PYTEST_ADDOPTS": "tests/book",
            "PYTEST_XDIST_AUTO_NUM_WORKERS": "0",
            "NO_COLOR": "1",
        }
        done = subprocess.run(
            command, cwd=self.root, env=environment, text=True, capture_output=True, timeout=1200
        )
        return done.returncode, done.stdout + done.stderr

    def make(self, target):
        """Make a target in the environment that is running, as if that were just installed."""
        installed = [f"--assume-old={sys.prefix}/.installed-{name}" for name in ("book", "test")]
        return self.run("make", *installed, f"VENV={sys.prefix}", target)

    def edit(self, page, old, new):
        """Change a page, and return the line of the change."""
        path = self.root / "book" / page
        before, after = path.read_text("utf-8").split(old)
        path.write_text(before + new + after, "utf-8")
        return before.count("\n") + 1

    def page(self, name):
        return BeautifulSoup((self.html / f"{name}.html").read_text("utf-8"), "html.parser").article
