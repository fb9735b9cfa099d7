"""What code cells put on a page: figures, errors, and numbers in the prose."""

import re
from base64 import b64decode
from hashlib import sha256

from docutils import nodes
from myst_nb.ext.eval import EvalRoleAny
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.osutil import relative_uri
from sphinx.util.typing import ExtensionMetadata

from book._ext.mathml import with_minus_signs
from book._ext.records import record_of

logger = logging.getLogger(__name__)

_FRAME = re.compile(r"data:image/svg\+xml;base64,([\w+/=]+)")
_ARTIST = re.compile(r"\[?<(matplotlib|Axes)|Text\(")


class EvalRole(EvalRoleAny):
    """Shows a value as plain prose, and keeps it for the page's notebook."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        shown, messages = super().run()
        text = with_minus_signs("".join(node.astext() for node in shown))
        env = self.document.settings.env
        record_of(env, env.docname).values.append((self.text, text))
        return [nodes.Text(text)], messages


def _check_output(bundle: nodes.Element) -> None:
    forms = {form["mime_type"]: form for form in bundle.children if isinstance(form, nodes.Element)}
    if "text/html" in forms:
        return
    for image in bundle.findall(nodes.image):
        image["classes"] += ["plot", "dark-light"]  # the second keeps the theme's filter off
        if not image.get("alt", "").strip():
            logger.warning("this figure needs alt text: give its cell :alt:", location=bundle)
    if "text/plain" in forms and _ARTIST.match(forms["text/plain"].astext()):
        logger.warning("this cell prints an artist: end it with plt.show()", location=bundle)


def _check_outputs(app: Sphinx, doctree: nodes.document) -> None:
    for node in doctree.findall(nodes.Element):
        if node.get("nb_element") == "mime_bundle":
            _check_output(node)
        elif "traceback" in node.get("classes", ()):
            traceback = re.sub(r"\x1b\[[\d;]*m", "", node.astext()).strip("-\n")
            logger.warning("this cell fails:\n%s", traceback, location=node)


def _store_frames(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Move a movable figure's frames out of the page, so that the text need not wait for them."""

    def stored(frame: re.Match[str]) -> str:
        image = b64decode(frame[1])
        path = f"_images/{sha256(image).hexdigest()}.svg"
        (app.outdir / path).parent.mkdir(parents=True, exist_ok=True)
        (app.outdir / path).write_bytes(image)
        return relative_uri(app.builder.get_target_uri(page), path)

    for output in doctree.findall(nodes.raw):
        if "text_html" in output["classes"]:
            output[:] = [nodes.Text(_FRAME.sub(stored, output.astext()))]


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_role("eval", EvalRole(), override=True)
    app.connect("doctree-read", _check_outputs)
    app.connect("doctree-resolved", _store_frames)
    return {"parallel_read_safe": True}
