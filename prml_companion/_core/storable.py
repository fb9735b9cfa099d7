"""Pickling and copying by public name and named state, so that internals can move."""

import inspect
import sys
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, Self

from .._stored import PACKAGE, unpickle

type State = dict[str, Any]


class Storable:
    """An object that is pickled and copied as its public name and a dictionary.

    By default the dictionary holds the constructor's arguments, each read back under its own name,
    and the constructor rebuilds the object. A class that knows more than its arguments say
    overrides ``_state`` and ``_restore``. A state may hold numbers, strings, arrays, public objects
    and containers of these. Its keys are a file format: later releases must read them all.
    """

    # Optional attributes that tell how the object came about. They are stored, but not compared.
    _reports: tuple[str, ...] = ()

    def _arguments(self) -> State:
        """The public values that define the object."""
        return {name: getattr(self, name) for name in argument_names(library_class(type(self)))}

    def _state(self) -> State:
        """All that is needed to rebuild the object."""
        return self._arguments()

    def _restore(self, state: State) -> None:
        """Fill a blank instance from what ``_state`` returned."""
        library_class(type(self)).__init__(self, **state)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        state = dict(state)
        attributes = state.pop("attributes", {})
        restored = cls.__new__(cls)
        restored._restore(state)
        vars(restored).update(attributes)
        return restored

    def __reduce__(self) -> tuple[Any, ...]:
        cls, attributes = type(self), self._attributes(vars(self))
        state = self._state() | ({"attributes": attributes} if attributes else {})
        return unpickle, (_public_name(cls) or cls, state)

    def __setstate__(self, old: State) -> None:
        """Read the ``__dict__`` of a pickle written by 0.1.0. No later one comes here."""
        from .._stored.release_0_1 import READERS

        cls = library_class(type(self))
        reader = READERS.get(cls.__name__)
        self._restore(reader(old) if reader else {name: old[name] for name in argument_names(cls)})
        vars(self).update(self._attributes(old))

    def _attributes(self, fields: State) -> State:
        """Those of an instance's fields that are stored as they stand."""
        reports = {name: fields[name] for name in self._reports if name in fields}
        return reports | self._added_by_subclass(fields)

    def _added_by_subclass(self, fields: State) -> State:
        """The fields of a user's subclass that the library knows nothing about."""
        cls, base = type(self), library_class(type(self))
        if cls is base:
            return {}
        declared = {name for parent in base.__mro__ for name in inspect.get_annotations(parent)}
        return {
            name: value
            for name, value in fields.items()
            if name not in declared and not isinstance(getattr(cls, name, None), cached_property)
        }


def _per_class[T](function: Callable[[type], T]) -> Callable[[type], T]:
    """``functools.cache``, typed so that mypy sees that a class is hashable."""
    return cache(function)


@_per_class
def library_class(cls: type) -> Any:
    """The class itself or, for a user's subclass, the class of the library that it extends."""
    return next(base for base in cls.__mro__ if base.__module__.startswith(f"{PACKAGE}."))


@_per_class
def argument_names(cls: type) -> tuple[str, ...]:
    """The names of a constructor's arguments."""
    return tuple(inspect.signature(cls).parameters)


def _public_name(cls: type) -> str | None:
    """Where users find the class: in the package itself, or else in its public module."""
    if cls is not library_class(cls):
        return None
    exported = cls.__name__ in sys.modules[PACKAGE].__all__
    return f"{PACKAGE if exported else cls.__module__}.{cls.__name__}"
