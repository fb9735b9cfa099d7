"""Values and draws as text, for counter-examples."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from ..diagnostics import messages as say
from ..evaluate import World
from ..evaluate.world import name_of, written
from ..meaning.inference.sets import is_written
from ..numerics.values import Value
from .outcomes import Shown

_MOST_SYMBOLS = 16
_MOST_ROWS = 6  # or columns; more of them are cut short


def shown(name: str, value: Value, beside: Value | None = None) -> Shown:
    """A value with enough digits to tell it from the one ``beside`` it."""
    data = value.data.astype(complex)
    digits = 4
    if beside is not None and beside.shape == value.shape:
        gap = abs(data - beside.data.astype(complex)).max() / (abs(data).max() or 1)
        if 0 < gap < np.inf:
            digits = int(np.clip(2 - np.log10(gap), 4, 17))
        elif gap or (value.data != beside.data).any():
            digits = 17
    if (
        value.precise
        and value.shape == (1, 1)
        and (digits == 17 or not 0 < abs(data[0, 0]) < np.inf)
    ):
        number = value.data[0, 0]
        return name, (
            (str(number.context.nstr(number, 60 if digits == 17 else 4)).removesuffix(".0"),),
        )
    rows = [
        [f"{z if z.imag else z.real + 0:.{digits}g}" for z in row[:_MOST_ROWS]]
        for row in data[:_MOST_ROWS]
    ]
    rows = [row + ["..."] * (data.shape[1] > _MOST_ROWS) for row in rows]
    return name, tuple(map(tuple, rows + [["..."] * len(rows[0])] * (len(data) > _MOST_ROWS)))


def flat(value: Shown) -> str:
    rows = [", ".join(row) for row in value[1]]
    return rows[0] if len(rows) == len(value[1][0]) == 1 else f"[{'; '.join(rows)}]"


def drawn_in(world: World) -> tuple[Shown, ...]:
    """Without the sizes and outcomes that inference has named for itself."""
    named = ((key, value) for key, value in world.drawn.items() if is_written(name_of(key)))
    return tuple(shown(written(key), value) for key, value in islice(named, _MOST_SYMBOLS))


def listed(values: Iterable[Shown]) -> str:
    return ", ".join(f"{value[0]} = {flat(value)}" for value in values)


def where(world: World) -> str:
    if not drawn_in(world):
        return say.AS_IT_STANDS()
    return say.AT_VALUES(
        values=listed(drawn_in(world)) + ", ..." * (len(world.drawn) > _MOST_SYMBOLS)
    )
