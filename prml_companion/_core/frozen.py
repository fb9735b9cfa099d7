"""The base of the library's immutable objects."""

import inspect
from typing import Any, NoReturn, TypeVar

import numpy as np

ArrayT = TypeVar("ArrayT", bound=np.ndarray[Any, Any])


def read_only(array: ArrayT) -> ArrayT:
    """Lock an array that the library owns, in place, and return it."""
    array.setflags(write=False)
    return array


class Frozen:
    """An immutable, picklable object whose ``repr`` lists its constructor's arguments.

    A subclass annotates its attributes and fills them once with ``_set``. Each argument of
    ``__init__`` must be readable under its own name, unless ``_repr_fields`` names others.
    ``functools.cached_property`` works as usual; pass an array that it exposes through
    ``read_only``.
    """

    _repr_fields: tuple[str, ...] = ()

    def _set(self, **fields: object) -> None:
        """Store attributes. Arrays are locked in place, so they must not be the caller's."""
        for value in fields.values():
            if type(value) is np.ndarray:
                value.setflags(write=False)
        self.__dict__.update(fields)

    def __setattr__(self, name: str, value: NoReturn) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable: cannot set {name!r}")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable: cannot delete {name!r}")

    def __setstate__(self, state: dict[str, object]) -> None:
        self._set(**state)  # Pickling and deep copies unlock arrays.

    def __repr__(self) -> str:
        names = self._repr_fields or inspect.signature(type(self)).parameters
        arguments = ", ".join(f"{name}={_show(getattr(self, name))}" for name in names)
        return f"{type(self).__name__}({arguments})"


def _show(value: object) -> str:
    """One line for a value, with arrays as nested lists and long ones abridged."""
    if not isinstance(value, np.ndarray):
        return repr(value)
    text = np.array2string(
        value, separator=", ", threshold=36, edgeitems=2, formatter={"float_kind": "{:.8g}".format}
    )
    return " ".join(text.split())
