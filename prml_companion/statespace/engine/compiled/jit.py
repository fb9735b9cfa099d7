"""How the recursions are compiled and cached."""

import contextlib
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

# Compiled code allocates nothing and raises nothing, so it needs no reference counts.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _Callee(CPUDispatcher):
    """Compiles a routine once, where Numba would do so again for each constant argument."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)


def _callee(function: FunctionT, merged: bool) -> FunctionT:
    # Left unset, forceinline would be inherited from whichever caller is compiled first.
    options = {"nopython": True, "no_cpython_wrapper": True, "forceinline": merged, **_OPTIONS}
    return cast(FunctionT, _Callee(function, targetoptions=options))


def routine(function: FunctionT) -> FunctionT:
    """A function that only compiled code calls."""
    return _callee(function, merged=False)


def inlined(function: FunctionT) -> FunctionT:
    """A routine that is merged into its callers, since small states cannot afford a call."""
    return _callee(function, merged=True)


def reads(ndim: int, layout: Literal["C", "A"] = "C") -> Any:
    """The type of an array that a kernel only reads."""
    return numba.types.Array(numba.float64, ndim, layout, readonly=True)


def writes(ndim: int) -> Any:
    """The type of an array that a kernel fills."""
    return numba.types.Array(numba.float64, ndim, "C")


def kernel(*argument_types: Any) -> Callable[[FunctionT], FunctionT]:
    """An entry point from Python, compiled on first use for these types alone."""

    def decorate(function: FunctionT) -> FunctionT:
        @cache
        def compiled() -> Any:
            # Numba notices changes to a kernel's own file, but not to the routines it calls.
            function.__qualname__ = f"{function.__name__}_{_source_checksum():08x}"
            dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)
            with contextlib.suppress(RuntimeError):  # No writable folder: compile each time.
                dispatcher.enable_caching()
            dispatcher.compile(argument_types)
            dispatcher.disable_compile()
            return dispatcher

        return cast(FunctionT, lambda *arguments: compiled()(*arguments))

    return decorate


def _source_checksum() -> int:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return zlib.crc32(b"".join(path.read_bytes() for path in sources))
