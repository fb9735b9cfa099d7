"""Opening pickles, of this release and of earlier ones.

A pickle is a call such as ``prml_companion.unpickle("prml_companion.Beta", {"a": 2, "b": 3})``,
so it depends on no module path. Those of 0.1.0 hold module paths and private attributes instead:
``release_0_1`` translates both, and is loaded only when such a pickle is opened.

Nothing here imports the rest of the library, so every part of it may import this.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from operator import attrgetter
from types import ModuleType
from typing import Any

PACKAGE = "prml_companion"


def public_object(name: str) -> Any:
    """What a dotted name such as ``"prml_companion.Beta"`` stands for."""
    return attrgetter(name.removeprefix(f"{PACKAGE}."))(sys.modules[PACKAGE])


def unpickle(kind: Any, state: dict[str, Any]) -> Any:
    """The object that has this state. ``kind`` is a public name, or a user's own subclass."""
    cls = public_object(kind) if isinstance(kind, str) else kind
    return cls._from_state(state)


# Every pickle names this function, so its address can never change.
unpickle.__module__ = PACKAGE


class _MovedModules:
    """An importer of last resort, which supplies the modules that old pickles ask for."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith(f"{PACKAGE}."):
            return None
        from .release_0_1 import MOVED

        loader: Any = self
        return ModuleSpec(name, loader) if name.removeprefix(f"{PACKAGE}.") in MOVED else None

    def create_module(self, spec: ModuleSpec) -> None:
        """Ask for an ordinary, empty module."""

    def exec_module(self, module: ModuleType) -> None:
        from pkgutil import resolve_name

        from .release_0_1 import MOVED

        for name, heir in MOVED[module.__name__.removeprefix(f"{PACKAGE}.")].items():
            setattr(module, name, resolve_name(heir) if isinstance(heir, str) else heir)


def serve_moved_modules() -> None:
    """Let ``pickle.loads`` import the modules of 0.1.0 that no longer exist."""
    sys.meta_path.append(_MovedModules())
