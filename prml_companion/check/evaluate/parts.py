"""Rules for the parts of a matrix: entries, columns, blocks and eigenvectors."""

from collections.abc import Iterator

import numpy as np

from ..diagnostics import messages as say
from ..meaning import terms
from ..meaning.terms import Term, number
from ..numerics.domains import generator
from ..numerics.functions import eigenpairs
from ..numerics.values import COLUMN, MATRIX, ROW, SCALAR, Value, as_integer
from .draws import domain_of, draw_of
from .symbols import checked_index
from .world import Context, Key, rule


def entry_slices(context: Context, whole: Value, indices: tuple[Term, ...]) -> list[slice]:
    axes = [axis for axis, meant in enumerate((COLUMN, ROW)) if whole.form & meant]
    if whole.form > MATRIX or whole.form == SCALAR or len(axes) > len(indices):
        raise say.NO_SUCH_ENTRY(shape=whole.describe())
    if len(indices) > 2:
        raise say.TOO_MANY_INDICES(indices=len(indices))
    slices = [slice(1), slice(1)]
    for axis, index in zip(axes if len(axes) == len(indices) else (0, 1), indices, strict=True):
        if index == terms.Every():
            slices[axis] = slice(None)
            continue
        at = checked_index(context, index, (1, whole.shape[axis]), whole.describe())
        slices[axis] = slice(at - 1, at)
    return slices


@rule(terms.Entry)
def _entry(context: Context, term: terms.Entry) -> Value:
    whole = context(term.array)
    rows, columns = entry_slices(context, whole, term.indices)
    form = COLUMN * (rows == slice(None)) + ROW * (columns == slice(None))
    return whole.part(rows, columns, form)


@rule(terms.Column)
def _column(context: Context, term: terms.Column) -> Value:
    whole = context(term.matrix)
    at = checked_index(context, term.index, (1, whole.shape[1]), whole.describe())
    return whole.part(slice(None), slice(at - 1, at), whole.form & COLUMN)


@rule(terms.Eigen)
def _eigen(context: Context, term: terms.Eigen) -> Value:
    """Unless the note gives an order there is none, and no eigenvector has a set sign."""
    values, vectors = eigenpairs(context(term.matrix))
    size = values.shape[0]
    rng = generator("eigen", size, context.world.style)
    order = np.arange(size)[:: term.order] if term.order else rng.permutation(size)
    if term.vectors:
        value = Value(vectors.data[..., order] * rng.choice([-1, 1], size), vectors.error, MATRIX)
    else:
        value = Value(values.data[..., order, :], values.error, COLUMN)
    return context.world.number(value)


def block_slices(context: Context, block: terms.Block) -> tuple[Value, slice, slice, int]:
    hints, at = block.hints, block.position
    with context.world.recording() as reads:
        whole = context(block.source)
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
            raise say.UNKNOWN_PARTITION()
        rest = whole.shape[axis] - sum(part[0] for part in split if part)
        sizes = [part or (rest, bool(whole.form & meant)) for part in split]
        if rest < 0 or (rest == 0) == (None in split):
            raise say.BLOCKS_DO_NOT_FIT(shape=whole.describe())
        start = sum(size for size, _ in sizes[: at[axis]])
        slices.append(slice(start, start + sizes[at[axis]][0]))
        form |= meant * sizes[at[axis]][1]
    return whole, slices[0], slices[1], form


def _declared_splits(
    context: Context, reads: set[Key], count: int, length: int
) -> Iterator[list[tuple[int, bool] | None]]:
    """Sizes such as p + q among the declarations of what was read."""
    for key in sorted(reads, key=str):
        draw = draw_of(context, key)
        for size in draw.shape if draw else ():
            if isinstance(size, terms.Add) and len(size.terms) == count:
                sizes = [as_integer(context.root(term), "a size") for term in size.terms]
                if sum(sizes) == length:
                    yield [(n, t != number(1)) for n, t in zip(sizes, size.terms, strict=True)]
    if count == length:
        yield [(1, False)] * count


@rule(terms.Block)
def _block(context: Context, term: terms.Block) -> Value:
    whole, rows, columns, form = block_slices(context, term)
    return whole.part(rows, columns, form)
