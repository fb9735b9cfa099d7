"""Whether two computed values stand in a relation, given the bounds on their errors."""

import numpy as np

from ..diagnostics import messages as say
from .functions import eigenpairs, imaginary_part, real_part
from .values import Array, Value, align, is_finite, unit_roundoff

_AGREE = 16  # a gap within this many error bounds is rounding
_DIFFER = 1000  # a gap beyond this many is real
_INFORMATIVE = 1e-4  # agreement counts only if the allowance is this small beside the values


def compare(left: Value, relation: str, right: Value) -> bool:
    """Raises ``InaccurateError`` if the error bounds leave the answer open."""
    left, right = align(left, right, "compare")
    if not is_finite(left.data + left.error + right.data + right.error).all():
        return _compare_infinite(left, relation, right)
    size = np.maximum(abs(left.data), abs(right.data))
    error = left.error + right.error + unit_roundoff(size) * size
    if not (left.precise or right.precise) and (size + error).max() < 1e-290:
        raise say.UNDERFLOW()
    gap = left - right
    if relation in ("=", r"\ne"):
        return _within(abs(gap.data), error, left, right) == (relation == "=")
    if relation.startswith((r"\succ", r"\prec")):
        gap = eigenpairs(gap)[0]
        error = gap.error + error.max()
    elif (abs(imaginary_part(gap).data) > _DIFFER * error).any():
        raise say.COMPLEX_ORDER()
    margin = real_part(gap).data * (1 if relation in (">", r"\ge", r"\succ", r"\succeq") else -1)
    if (margin > _AGREE * error).all():
        return True
    if relation in (r"\le", r"\ge", r"\succeq", r"\preceq"):
        return _within(-margin, error, left, right)
    if (margin < -_DIFFER * error).any() or (
        left.precise and _within(abs(margin), error, left, right)
    ):
        return False
    raise say.TOO_CLOSE()


def _within(excess: Array, error: Array, left: Value, right: Value) -> bool:
    if (excess > _DIFFER * error).any():
        return False
    size = max(abs(left.data).max(), abs(right.data).max())
    if (excess <= _AGREE * error).all() and (
        _AGREE * error.max() <= _INFORMATIVE * size
        or all((abs(side.data) <= _AGREE * side.error).all() for side in (left, right))
    ):
        return True
    raise say.TOO_ROUGH()


def _compare_infinite(left: Value, relation: str, right: Value) -> bool:
    """Only an infinity that is written, or is a limit, has no error; the rest is overflow."""
    exact = left.precise and right.precise  # where nothing overflows
    if left.shape != (1, 1) or not (exact or is_finite(left.error + right.error).all()):
        raise say.NOT_FINITE()
    a, b = (complex(side.data[0, 0]).real for side in (left, right))
    if np.isnan(a) or np.isnan(b):
        raise say.NOT_A_NUMBER()
    return {"=": a == b, "<": a < b, ">": a > b, r"\le": a <= b, r"\ge": a >= b}.get(
        relation, a != b
    )
