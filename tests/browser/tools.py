"""Chromium and the JavaScript packages, for the browser tests and the site's benchmark."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from playwright.sync_api import sync_playwright

from tests.book.sources import ROOT

SITE = ROOT / os.environ.get("BUILD", "_build") / "html"
PAGES = sorted(
    path.relative_to(SITE).as_posix()
    for path in SITE.rglob("*.html")
    if not path.relative_to(SITE).parts[0].startswith("_")
)
UNFOLD = "document.querySelectorAll('article details').forEach(fold => fold.open = true)"


def npm_package(name, version):
    """The folder of a package, which is installed on first use."""
    prefix = SITE.parent / "npm" / f"{name}-{version}"
    if not prefix.exists():
        staging = f"{prefix}.{os.getpid()}"  # parallel workers may all get here
        subprocess.run(
            ["npm", "install", "--silent", "--ignore-scripts", "--prefix", staging,
             f"{name}@{version}"],
            check=True,
        )  # fmt: skip
        try:
            os.rename(staging, prefix)
        except OSError:
            shutil.rmtree(staging)
    return prefix / "node_modules" / name


@contextmanager
def chromium():
    """The browser named by ``CHROMIUM``, or else one on the path."""
    names = [os.environ.get("CHROMIUM", "chromium"), "google-chrome", "chromium-browser"]
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        raise RuntimeError("install Chromium, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=executable, args=[offline])
        yield browser
        browser.close()


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def served(folder):
    """Serve a folder on loopback and give its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
