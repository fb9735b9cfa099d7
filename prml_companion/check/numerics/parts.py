"""Rules for the parts of a matrix: entries, columns, blocks and eigenvectors."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..errors import (
    CheckError,
    IllFormedError,
    RejectedError,
)
from ..nodes import Node, number
from ..scope import Draw
from .functions import eigenpairs
from .symbols import checked_index, domain_of, meaning_of
from .values import (
    COLUMN,
    MATRIX,
    ROW,
    SCALAR,
    Value,
    as_integer,
)
from .world import Context, Key, rule


def entry_slices(context: Context, whole: Value, indices: tuple[Node, ...]) -> list[slice]:
    axes = [axis for axis, meant in enumerate((COLUMN, ROW)) if whole.form & meant]
    if whole.form > MATRIX or whole.form == SCALAR or len(axes) > len(indices):
        raise CheckError(f"these subscripts pick no entry of something that is {whole.describe()}")
    if len(indices) > 2:
        raise IllFormedError(f"{whole.describe()} has no entry with {len(indices)} indices")
    slices = [slice(1), slice(1)]
    for axis, index in zip(axes if len(axes) == len(indices) else (0, 1), indices, strict=True):
        at = checked_index(
            context, index, (1, whole.shape[axis]), f"an array of {whole.describe()}"
        )
        slices[axis] = slice(at - 1, at)
    return slices


@rule("entry")
def _entry(context: Context, array: Node, indices: tuple[Node, ...]) -> Value:
    whole = context(array)
    rows, columns = entry_slices(context, whole, indices)
    return whole.part(rows, columns, SCALAR)


@rule("column")
def _column(context: Context, matrix: Node, index: Node) -> Value:
    whole = context(matrix)
    at = checked_index(context, index, (1, whole.shape[1]), f"a matrix of {whole.describe()}")
    return whole.part(slice(None), slice(at - 1, at), whole.form & COLUMN)


@rule("eigen")
def _eigen(context: Context, matrix: Node, part: int) -> Value:
    return context.world.number(eigenpairs(context(matrix))[part])


def block_slices(
    context: Context, source: Node, hints: tuple[tuple[Draw | None, ...], ...], at: tuple[int, int]
) -> tuple[Value, slice, slice, int]:
    with context.world.recording() as reads:
        whole = context(source)
    counts = len(hints), len(hints[0])
    parts: list[list[tuple[int, bool] | None]] = [[None] * count for count in counts]
    for i, j in np.ndindex(counts):
        if hint := hints[i][j]:
            domain = domain_of(context.root, hint)
            parts[0][i] = domain.shape[0], bool(domain.form & COLUMN)
            parts[1][j] = domain.shape[1], bool(domain.form & ROW)
    slices, form = [], SCALAR
    for axis, meant in enumerate((COLUMN, ROW)):
        split = parts[axis]
        if counts[0] == counts[1] and whole.shape[0] == whole.shape[1]:
            split = [own or other for own, other in zip(split, parts[1 - axis], strict=True)]
        if split.count(None) > 1:
            split = next(_declared_splits(context, reads, counts[axis], whole.shape[axis]), split)
        if split.count(None) > 1:
            raise CheckError("the sizes of the blocks are unknown; declare the shape of one")
        rest = whole.shape[axis] - sum(part[0] for part in split if part)
        sizes = [part or (rest, bool(whole.form & meant)) for part in split]
        if rest < 0 or (rest == 0) == (None in split):
            raise RejectedError(f"the blocks do not fit into {whole.describe()}")
        start = sum(size for size, _ in sizes[: at[axis]])
        slices.append(slice(start, start + sizes[at[axis]][0]))
        form |= meant * sizes[at[axis]][1]
    return whole, slices[0], slices[1], form


def _declared_splits(
    context: Context, reads: set[Key], count: int, length: int
) -> Iterator[list[tuple[int, bool] | None]]:
    """Sizes such as p + q among the declarations of what was read."""
    for key in sorted(reads, key=str):
        meaning = meaning_of(context, key)
        if isinstance(meaning, Draw) and meaning.domain.op != "support":
            for size in meaning.domain.args[0]:
                if size.op == "sum" and len(size.args) == count:
                    sizes = [as_integer(context.root(term), "a size") for term in size.args]
                    if sum(sizes) == length:
                        yield [(n, t != number(1)) for n, t in zip(sizes, size.args, strict=True)]
    if count == length:
        yield [(1, False)] * count


@rule("block")
def _block(context: Context, *args: Any) -> Value:
    whole, rows, columns, form = block_slices(context, *args)
    return whole.part(rows, columns, form)
