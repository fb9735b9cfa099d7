"""The base of the library's immutable objects."""

from typing import Any, NoReturn

import numpy as np

from .equality import fingerprint, same
from .storable import State, Storable, argument_names


def read_only[ArrayT: np.ndarray[Any, Any]](array: ArrayT) -> ArrayT:
    """Lock an array that the library owns, in place, and return it."""
    array.setflags(write=False)
    return array


class Frozen(Storable):
    """An immutable object that is shown, compared and hashed by its constructor's arguments.

    A subclass annotates its attributes and fills them once with ``_set``. Each argument of
    ``__init__`` must be readable under its own name; otherwise override ``_arguments``, and name
    what to show in ``_repr_fields``. ``functools.cached_property`` works as usual; pass an array
    that it exposes through ``read_only``.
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

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Frozen) or type(other) is not type(self):
            return NotImplemented
        return self is other or same(self._value(), other._value())

    def __hash__(self) -> int:
        return hash(fingerprint(self._value()))

    def _value(self) -> State:
        return self._arguments() | self._added_by_subclass(vars(self))

    def __repr__(self) -> str:
        names = self._repr_fields or argument_names(type(self))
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
