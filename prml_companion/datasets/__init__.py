"""Four small, classic data sets, shipped with the package.

Only the Nile series comes with a statement that it is in the public domain. The others are short
tables of measured facts, widely reprinted, for which no licence from the observers is known.
"""

from collections.abc import Iterator, Mapping
from importlib import resources
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._core.frozen import Frozen, read_only
from .._core.storable import State
from .._core.validation import require_unmasked

__all__ = ["Dataset", "newcomb", "nile", "old_faithful", "wind"]


# pandas keeps the names of the columns only if it is given a real dict.
class Dataset(Frozen, dict[str, NDArray[Any]]):
    """A mapping from column names to arrays ``(N,)``, which also serves as an array ``(N, D)``.

    ``pandas.DataFrame(data)`` makes a data frame of it.

    Examples:
        >>> data = old_faithful()
        >>> list(data), data["waiting"].shape, np.asarray(data).shape
        (['eruptions', 'waiting'], (272,), (272, 2))
    """

    def __init__(self, columns: Mapping[str, NDArray[Any]]) -> None:
        for name, column in columns.items():
            require_unmasked(name, column)
        dict.update(self, {name: read_only(np.array(column)) for name, column in columns.items()})

    def __getitem__(self, name: str) -> NDArray[Any]:
        if not dict.__contains__(self, name):
            raise KeyError(f"no column {name!r}: the columns are {', '.join(self)}")
        column: NDArray[Any] = dict.__getitem__(self, name)
        return column.copy()

    # With these, every way of reading goes through __getitem__, and so gets a copy.
    get, items, values = Mapping.get, Mapping.items, Mapping.values  # type: ignore[assignment]

    def __iter__(self) -> Iterator[str]:
        return dict.__iter__(self)

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) is True  # Never leave it to dict, which cannot compare arrays.

    __hash__ = Frozen.__hash__  # type: ignore[assignment]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def _refuse_change(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("Dataset is immutable: dict(data) makes a copy that can be changed")

    __setitem__ = __delitem__ = __ior__ = _refuse_change
    clear = pop = popitem = setdefault = update = _refuse_change

    def _arguments(self) -> State:
        return {"columns": dict(self.items())}

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(np.column_stack(list(self.values())), dtype)

    def __repr__(self) -> str:
        return f"<Dataset: {len(np.asarray(self))} rows of {', '.join(self)}>"


def _load(name: str, *types: type) -> Dataset:
    lines = (resources.files(__name__) / f"{name}.csv").read_text(encoding="utf-8").splitlines()
    table = np.genfromtxt(lines, list(types), delimiter=",", names=True)
    return Dataset({column: table[column] for column in lines[0].split(",")})


def nile() -> Dataset:
    """The annual flow of the Nile at Aswan: ``year`` (1871 to 1970) and ``volume`` (10⁸ m³).

    From G. W. Cobb (1978), *Biometrika* 65, 243–251, table 1, as copied in R's ``datasets::Nile``.
    statsmodels, which has the same values, declares them to be in the public domain.

    Examples:
        >>> nile()["volume"][:3]
        array([1120., 1160.,  963.])
    """
    return _load("nile", int, float)


def old_faithful() -> Dataset:
    """272 eruptions of a geyser: ``eruptions`` (their length) and ``waiting`` (until the next).

    Both are in minutes. From W. Härdle (1991), *Smoothing Techniques with Implementation in S*,
    Springer, as copied in R's ``datasets::faithful``. The data have no licence of their own; R as
    a whole is under the GPL.

    Examples:
        >>> old_faithful()
        <Dataset: 272 rows of eruptions, waiting>
    """
    return _load("old_faithful", float, float)


def wind() -> Dataset:
    """310 wind directions at Col de la Roa, Italy: ``direction_rad``, clockwise from north.

    There are five readings a night, from 29 January to 31 March 2001, so neighbours are unlikely
    to be independent. From C. Agostinelli (2007), *Computational Statistics and Data Analysis* 51,
    5867–5875, as copied in pycircstat2 0.1.15 (MIT licence, copyright 2023 circstat). R's
    ``circular`` (GPL-2) has the same values. The data have no licence of their own.

    Examples:
        >>> wind()["direction_rad"][:2].round(2)
        array([6.23, 1.03])
    """
    return _load("wind", float)


def newcomb() -> Dataset:
    """Simon Newcomb's 66 timings of light in 1882: ``deviation_ns``, the excess over 24,800 ns.

    Two are outliers, and the value now accepted is 33.02. From S. M. Stigler (1977), *Annals of
    Statistics* 5, 1055–1098, table 5, as copied, in another order, in R's ``MASS::newcomb``. The
    measurements are in the public domain by age.

    Examples:
        >>> np.sort(newcomb()["deviation_ns"])[:3]
        array([-44.,  -2.,  16.])
    """
    return _load("newcomb", float)
