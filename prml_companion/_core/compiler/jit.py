"""How functions are compiled and cached."""

# Numba's types are not annotated.
# mypy: allow-untyped-calls

import contextlib
import logging
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numba.core.registry import CPUDispatcher

from . import CompilerFailure

THREADS: int = vars(numba.config)["NUMBA_NUM_THREADS"]
DISABLED = bool(vars(numba.config)["DISABLE_JIT"])

# Compiled code allocates nothing and raises nothing, so it needs no reference counts.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _Callee(CPUDispatcher):
    """Compiles a routine once, where Numba would do so again for each constant argument."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)


def _callee[FunctionT: Callable[..., Any]](function: FunctionT, merged: bool) -> FunctionT:
    # Left unset, forceinline would be inherited from whichever caller is compiled first.
    options = {"nopython": True, "no_cpython_wrapper": True, "forceinline": merged, **_OPTIONS}
    return cast(FunctionT, _Callee(function, targetoptions=options))


def routine[FunctionT: Callable[..., Any]](function: FunctionT) -> FunctionT:
    """A function that only compiled code calls."""
    return _callee(function, merged=False)


def inlined[FunctionT: Callable[..., Any]](function: FunctionT) -> FunctionT:
    """A routine that is merged into its callers, since small matrices cannot afford a call."""
    return _callee(function, merged=True)


def kernel[FunctionT: Callable[..., Any]](
    function: FunctionT, sources: Iterable[Path], notice: str = ""
) -> FunctionT:
    """An entry point from Python, compiled for the types of its first call.

    Later calls are not checked, which would take longer than a small job. The code is cached until
    one of its ``sources`` changes. ``notice`` is logged if it has to be compiled.
    """
    dispatcher = entry = None

    def call(*arguments: Any) -> Any:
        nonlocal dispatcher, entry
        if entry is None:
            # Numba notices changes to a kernel's own file, but not to the routines it calls.
            files = sorted({*sources, *Path(__file__).parent.glob("*.py")})
            checksum = zlib.crc32(b"".join(path.read_bytes() for path in files))
            function.__qualname__ = f"{function.__name__}_{checksum:08x}"
            try:
                with event.install_listener("numba:compile", _Notice(notice)):
                    dispatcher = _compile(function, tuple(map(_type_of, arguments)))
            except Exception as error:
                raise CompilerFailure(f"{type(error).__name__}: {error}") from error
            entry = dispatcher.get_overload(dispatcher.signatures[0])
        return entry(*arguments)

    return cast(FunctionT, call)


def _compile(function: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
    dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # No writable folder: compile each time.
        dispatcher.enable_caching()
    for _ in range(2):
        # The cache may be full or damaged, and each fails in its own way.
        with contextlib.suppress(Exception):
            dispatcher.compile(signature)
        if dispatcher.signatures:
            return dispatcher
        with contextlib.suppress(OSError):
            dispatcher.recompile()  # This empties the cache.
    return numba.njit(signature, nogil=True, **_OPTIONS)(function)


def _type_of(value: Any) -> Any:
    """Numba's type for a value, whatever the order and the write flag of its arrays."""
    if isinstance(value, np.ndarray):
        return numba.types.Array(numba.from_dtype(value.dtype), value.ndim, "A")
    if isinstance(value, tuple):
        return numba.types.BaseTuple.from_types([_type_of(item) for item in value], type(value))
    return numba.typeof(value)


class _Notice(event.Listener):
    def __init__(self, text: str) -> None:
        self.text = text

    def on_start(self, event: Any) -> None:
        if self.text:
            logging.getLogger("prml_companion").warning(self.text)
        self.text = ""

    def on_end(self, event: Any) -> None:
        """There is nothing to add."""
