"""How the cells are run: the kernels, and the sharing of pages between cores."""

import os
import tempfile
import uuid
from typing import Any

from jupyter_client.manager import KernelManager
from myst_nb.core.execute import inline
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.parallel import make_chunks
from sphinx.util.typing import ExtensionMetadata

_NO_COMPILE_NOTICE = "__import__('logging').getLogger('prml_companion').setLevel('ERROR')"


class _Client(inline.ModifiedNotebookClient):
    """Talks over Unix sockets, since kernels that start together can pick the same TCP port."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        quiet = [
            "--HistoryManager.enabled=False",  # They would share one database.
            f"--IPKernelApp.code_to_run={_NO_COMPILE_NOTICE}",
        ]
        super().__init__(*args, shutdown_kernel="immediate", extra_arguments=quiet, **kwargs)

    def create_kernel_manager(self) -> KernelManager:
        manager = super().create_kernel_manager()
        if os.name == "posix":
            manager.transport = "ipc"
            manager.ip = os.path.join(tempfile.gettempdir(), f"book-{uuid.uuid4().hex[:12]}")
        return manager


def _share_out(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    """Sphinx cuts the list into a few runs, so deal the long pages evenly among them."""
    runs = len(make_chunks(pages, max(app.parallel, 1)))
    by_length = sorted(pages, key=lambda page: env.doc2path(page).stat().st_size)
    pages[:] = [page for run in range(runs) for page in by_length[run::runs]]


def setup(app: Sphinx) -> ExtensionMetadata:
    inline.ModifiedNotebookClient = _Client  # type: ignore[misc]  # myst-nb has no setting for it
    app.connect("env-before-read-docs", _share_out)
    return {"parallel_read_safe": True}
