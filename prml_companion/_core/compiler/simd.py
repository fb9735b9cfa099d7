"""Two types for compiled code: an unchecked view of a matrix, and a vector of machine lanes.

The matrices here are too small for BLAS calls or automatic vectorisation to pay, so the loops
name their vector operations. LLVM maps them to whatever the processor has.
"""

# Numba's interface for extensions is not annotated.
# mypy: allow-untyped-calls

import operator
from collections.abc import Callable
from typing import Any, Protocol

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8

_DOUBLE, _INDEX, _LANE_INDEX = ir.DoubleType(), ir.IntType(64), ir.IntType(32)


class Grid(Protocol):
    """A matrix as an address and two strides. Vector access needs contiguous rows."""

    def __getitem__(self, position: tuple[int, int]) -> float: ...
    def __setitem__(self, position: tuple[int, int], value: float) -> None: ...


class Vector(Protocol):
    """Consecutive entries of a row, held in registers."""

    def __add__(self, other: Vector) -> Vector: ...
    def __sub__(self, other: Vector) -> Vector: ...
    def __mul__(self, other: Vector | float) -> Vector: ...
    def __abs__(self) -> Vector: ...


class _GridType(types.Type):
    def __init__(self) -> None:
        super().__init__("prml_companion.Grid")


class _VectorType(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"prml_companion.Vector{lanes}")


_GRID = _GridType()


@register_model(_GridType)
class _GridModel(models.StructModel):
    def __init__(self, manager: Any, kind: _GridType) -> None:
        address = types.CPointer(types.float64)
        members = [("address", address), ("down", types.int64), ("across", types.int64)]
        super().__init__(manager, kind, members)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(_DOUBLE, kind.lanes))


def _define(function: Any, arguments: tuple[Any, ...], result: Any, emit: Any) -> None:
    """Teach Numba ``function`` for these classes of arguments.

    ``result`` is a type, or a function of the argument types. ``emit(builder, *values)`` writes
    the instructions.
    """

    def infer(*given: Any) -> Any:
        if len(given) == len(arguments) and all(map(isinstance, given, arguments, strict=False)):
            return result if isinstance(result, types.Type) else result(*given)
        return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Unrolling these short loops, or merging whole routines, would slow compiler and code.
        attributes = builder.function.attributes
        attributes.add("minsize")
        if "alwaysinline" not in attributes:
            attributes.add("noinline")
        values = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        value = emit(builder, *values)
        return context.get_dummy_value() if signature.return_type == types.none else value

    typers: dict[int, Any] = {
        1: lambda a: infer(a),
        2: lambda a, b: infer(a, b),
        3: lambda a, b, c: infer(a, b, c),
        4: lambda a, b, c, d: infer(a, b, c, d),
        5: lambda a, b, c, d, e: infer(a, b, c, d, e),
    }  # Numba reads the signature of a typer, which therefore cannot be variadic.
    type_callable(function)(lambda context: typers[len(arguments)])
    lower_builtin(function, *arguments)(lower)


def _primitive(result: Any, *arguments: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Turn a function that emits instructions into one that compiled code calls."""

    def decorate[FunctionT: Callable[..., Any]](emit: FunctionT) -> FunctionT:
        _define(emit, arguments, result, emit)
        return emit

    return decorate


def _pack(builder: Any, address: Any, down: Any, across: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [address, down, across])


def _address(builder: Any, grid: Any, row: Any, column: Any, contiguous: bool = False) -> Any:
    address, down, across = cgutils.unpack_tuple(builder, grid, 3)
    offset = column if contiguous else builder.mul(column, across)
    return builder.gep(builder.gep(address, [builder.mul(row, down)]), [offset])


def _vector_address(builder: Any, grid: Any, row: Any, column: Any, kind: Any) -> Any:
    return builder.bitcast(_address(builder, grid, row, column, True), kind.as_pointer())


def _splat(builder: Any, value: Any, lanes: int) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    empty = ir.VectorType(value.type, lanes)(ir.Undefined)
    first = builder.insert_element(empty, value, _LANE_INDEX(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_LANE_INDEX, lanes)(None))


def _first_lanes(builder: Any, count: Any, lanes: int = LANES) -> Any:
    positions = ir.VectorType(_INDEX, lanes)(list(range(lanes)))
    return builder.icmp_signed("<", positions, _splat(builder, count, lanes))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _lanewise(builder: Any, name: str, *values: Any) -> Any:
    kind = values[-1].type
    operands = [_splat(builder, value, kind.count) for value in values]
    return _call(builder, f"llvm.{name}.v{kind.count}f64", kind, *operands)


def _first(*given: Any) -> Any:
    return given[0]


def _last(*given: Any) -> Any:
    return given[-1]


_PLACE = (_GridType, types.Integer, types.Integer)
_NARROW = ir.VectorType(_DOUBLE, LANES)


@_primitive(_GRID, types.Array, types.Integer)
def view(builder: Any, array: Any, index: Any) -> Any:
    """``view(array, index)``: the matrix ``array[index]`` of a contiguous stack."""
    _, rows, columns = cgutils.unpack_tuple(builder, array.shape, 3)
    start = builder.gep(array.data, [builder.mul(index, builder.mul(rows, columns))])
    return _pack(builder, start, columns, _INDEX(1))


@_primitive(_GRID, types.Array)
def whole(builder: Any, array: Any) -> Any:
    """``whole(array)``: a contiguous matrix, or a vector as one row."""
    return _pack(builder, array.data, cgutils.unpack_tuple(builder, array.shape)[-1], _INDEX(1))


@_primitive(_GRID, types.Array)
def aligned(builder: Any, array: Any) -> Any:
    """``aligned(array)``: a row that starts at the first vector boundary in ``array``."""
    gap = builder.and_(builder.neg(builder.ptrtoint(array.data, _INDEX)), _INDEX(8 * LANES - 1))
    start = builder.gep(array.data, [builder.lshr(gap, _INDEX(3))])
    return _pack(builder, start, _INDEX(0), _INDEX(1))


@_primitive(_GRID, *_PLACE)
def at(builder: Any, grid: Any, row: Any, column: Any) -> Any:
    """``at(grid, row, column)``: ``grid[row:, column:]``."""
    return builder.insert_value(grid, _address(builder, grid, row, column), 0)


@_primitive(_GRID, *_PLACE)
def after(builder: Any, grid: Any, rows: Any, width: Any) -> Any:
    """``after(grid, rows, width)``: a matrix that starts where ``grid[:rows]`` ends."""
    return _pack(builder, _address(builder, grid, rows, _INDEX(0)), width, _INDEX(1))


@_primitive(_GRID, _GridType)
def transposed(builder: Any, grid: Any) -> Any:
    """``transposed(grid)``: ``grid.T``."""
    address, down, across = cgutils.unpack_tuple(builder, grid, 3)
    return _pack(builder, address, across, down)


def _zero_vector(lanes: int) -> Callable[[], Vector]:
    def zeros() -> Any:
        raise NotImplementedError("for compiled code only")

    type_callable(zeros)(lambda context: lambda: _VectorType(lanes))
    lower_builtin(zeros)(lambda *_: ir.VectorType(_DOUBLE, lanes)(None))
    return zeros


single, double, quadruple = (_zero_vector(count * LANES) for count in (1, 2, 4))


@_primitive(_last, *_PLACE, _VectorType)
def load(builder: Any, grid: Any, row: Any, column: Any, like: Any) -> Any:
    """``load(grid, row, column, like)``: as many entries as ``like`` has lanes."""
    return builder.load(_vector_address(builder, grid, row, column, like.type), align=8)


@_primitive(types.none, *_PLACE, _VectorType)
def store(builder: Any, grid: Any, row: Any, column: Any, vector: Any) -> None:
    """``store(grid, row, column, vector)``."""
    builder.store(vector, _vector_address(builder, grid, row, column, vector.type), align=8)


@_primitive(_VectorType(LANES), *_PLACE, types.Integer)
def load_first(builder: Any, grid: Any, row: Any, column: Any, count: Any) -> Any:
    """``load_first(grid, row, column, count)``: at most ``count`` entries, then zeros."""
    address = _vector_address(builder, grid, row, column, _NARROW)
    operands = address, _LANE_INDEX(8), _first_lanes(builder, count), _NARROW(None)
    return _call(builder, f"llvm.masked.load.v{LANES}f64.p0", _NARROW, *operands)


@_primitive(types.none, *_PLACE, _VectorType, types.Integer)
def store_first(builder: Any, grid: Any, row: Any, column: Any, vector: Any, count: Any) -> None:
    """``store_first(grid, row, column, vector, count)``: write at most ``count`` entries."""
    address = _vector_address(builder, grid, row, column, _NARROW)
    operands = vector, address, _LANE_INDEX(8), _first_lanes(builder, count)
    _call(builder, f"llvm.masked.store.v{LANES}f64.p0", ir.VoidType(), *operands)


@_primitive(types.none, *_PLACE)
def prefetch(builder: Any, grid: Any, row: Any, column: Any) -> None:
    """``prefetch(grid, row, column)``: a hint that this entry will be needed. It cannot fault."""
    hints = map(_LANE_INDEX, (0, 2, 1))  # For reading; into the second-level cache; data.
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), _address(builder, grid, row, column), *hints)


@_primitive(_VectorType(LANES), types.Float)
def repeated(builder: Any, value: Any) -> Any:
    """``repeated(value)``: the value in every lane."""
    return _splat(builder, value, LANES)


@_primitive(_last, types.Float, _VectorType, _VectorType)
def fma(builder: Any, factor: Any, vector: Any, addend: Any) -> Any:
    """``fma(factor, vector, addend)``: ``factor * vector + addend``."""
    return _lanewise(builder, "fmuladd", factor, vector, addend)


@_primitive(_first, _VectorType, _VectorType)
def zero_below(builder: Any, vector: Any, floor: Any) -> Any:
    """``zero_below(vector, floor)``: zero in the lanes whose magnitude is under the floor."""
    small = builder.fcmp_ordered("<", _lanewise(builder, "fabs", vector), floor)
    return builder.select(small, vector.type(None), vector)


@_primitive(_first, _VectorType, _VectorType)
def larger(builder: Any, first: Any, second: Any) -> Any:
    """``larger(first, second)``: the maximum in each lane."""
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@_primitive(_first, _VectorType, _VectorType)
def smaller(builder: Any, first: Any, second: Any) -> Any:
    """``smaller(first, second)``: the minimum in each lane."""
    return builder.select(builder.fcmp_ordered("<", first, second), first, second)


@_primitive(_first, _VectorType, types.Integer)
def zero_through(builder: Any, vector: Any, last: Any) -> Any:
    """``zero_through(vector, last)``: zero in the lanes up to and including ``last``."""
    finished = _first_lanes(builder, builder.add(last, _INDEX(1)), vector.type.count)
    return builder.select(finished, vector.type(None), vector)


def _entry(builder: Any, grid: Any, position: Any) -> Any:
    return _address(builder, grid, *cgutils.unpack_tuple(builder, position, 2))


_define(
    operator.getitem,
    (_GridType, types.BaseTuple),
    types.float64,
    lambda builder, grid, position: builder.load(_entry(builder, grid, position)),
)
_define(
    operator.setitem,
    (_GridType, types.BaseTuple, types.Float),
    types.none,
    lambda builder, grid, position, value: builder.store(value, _entry(builder, grid, position)),
)
_define(abs, (_VectorType,), _first, lambda builder, a: _lanewise(builder, "fabs", a))
_define(operator.add, (_VectorType, _VectorType), _first, ir.IRBuilder.fadd)
_define(operator.sub, (_VectorType, _VectorType), _first, ir.IRBuilder.fsub)
for _factor in (_VectorType, types.Float):
    _define(
        operator.mul,
        (_VectorType, _factor),
        _first,
        lambda builder, a, b: builder.fmul(a, _splat(builder, b, a.type.count)),
    )
