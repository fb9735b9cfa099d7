"""The compiled routines if Numba works here, and the plain ones if not."""

import warnings
from types import ModuleType
from typing import Any

from ..._core.compiler import CompilerFailure
from ..._core.validation import FloatArray
from ..belief import Belief
from .job import Job

_compiled: ModuleType | None = None
_threads = 0  # Until Numba has been tried.


def run(job: Job) -> Belief:
    """Do a job in floats."""
    end: Belief | None = _call("run", job)
    if end is not None:
        return end
    from .plain import run as plain

    return plain.run(job)


def quick_roots(covs: FloatArray) -> tuple[FloatArray, bool] | None:
    """Roots of a stack and whether any is singular, or ``None`` if it needs a closer look."""
    found: tuple[FloatArray, bool] | None = _call("quick_roots", covs)
    return found


def threads() -> int:
    """How many jobs can run at once."""
    return _threads if _compiled else 1


def _call(name: str, argument: Any) -> Any:
    """The result of a function of ``compiled.run``, or ``None`` if that cannot be had."""
    if not _threads:
        _load()
    try:
        return getattr(_compiled, name)(argument) if _compiled else None
    except CompilerFailure as error:
        _give_up(error)
        return None


def _load() -> None:
    global _compiled, _threads
    try:
        from ..._core.compiler import jit

        if not jit.DISABLED:
            from .compiled import run as _compiled
        _threads = jit.THREADS
    except Exception as error:  # Numba can fail in many ways, and none needs to stop the user.
        _give_up(error)


def _give_up(error: Exception) -> None:
    global _compiled, _threads
    _compiled, _threads = None, 1
    warnings.warn(
        f"Numba does not work here ({error!s:.200}), so state-space models will be "
        "right but far slower: try `pip install --force-reinstall numba`",
        RuntimeWarning,
        stacklevel=2,
    )
