"""Values and draws as text, for counter-examples."""

import numpy as np

from .numerics.values import Value
from .numerics.world import World
from .scope import display_name


def show(value: Value, beside: Value | None = None) -> str:
    """A value as text, with enough digits to tell it from the one ``beside`` it."""
    data = value.data.astype(complex)
    digits = 4
    if beside is not None and beside.shape == value.shape:
        gap = abs(data - beside.data.astype(complex)).max() / (abs(data).max() or 1)
        digits = int(np.clip(2 - np.log10(gap), 4, 17)) if 0 < gap < np.inf else 17
    if (
        value.precise
        and value.shape == (1, 1)
        and (digits == 17 or not 0 < abs(data[0, 0]) < np.inf)
    ):
        return str(value.data[0, 0].context.nstr(value.data[0, 0], 60 if digits == 17 else 4))
    rows = [", ".join(f"{z if z.imag else z.real + 0:.{digits}g}" for z in row) for row in data]
    return rows[0] if value.shape == (1, 1) else f"[{'; '.join(rows)}]"


def describe(world: World) -> str:
    values = [f"{display_name(key)} = {show(value)}" for key, value in world.drawn.items()]
    return (
        "at " + ", ".join(values[:16] + ["..."] * (len(values) > 16)) if values else "as it stands"
    )
