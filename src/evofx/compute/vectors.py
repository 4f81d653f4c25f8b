"""Explicit vectors for Numba: the one layer between the kernels and the processor.

A vector has any element type and any number of lanes. LLVM maps it to as many registers as it needs, so a vector of
several registers keeps several independent operations in flight. Operators work lane by lane, and a scalar or a
shorter vector is repeated to the length of the other operands. All but `LANES` and `aligned` is for compiled code only.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from ctypes import addressof, c_char
from functools import partial, reduce
from math import prod
from typing import Any, TypeAlias

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

Vector: TypeAlias = Any


def _lanes() -> int:
    features = config.CPU_FEATURES
    if features is None:
        try:
            features = binding.get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot ask every processor
            features = ""
    return 16 if "+avx512bw" in features else 8 if "+avx2" in features else 4


LANES = _lanes()
"""How many float32 values fill one register."""


def aligned(*shape: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Zeros that start on a cache line."""
    raw = np.zeros(prod(shape) * np.dtype(dtype).itemsize + 64, np.uint8)
    return np.ndarray(shape, dtype, raw, -addressof(c_char.from_buffer(raw.data)) % 64)


class _VectorType(types.Type):  # type: ignore[misc]
    """Held as equal pieces whose length is a power of two: LLVM breaks any other vector into scalars in a loop."""

    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count, self.piece = element, count, count & -count
        super().__init__(f"{element}x{count}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        piece = ir.VectorType(manager.lookup(kind.element).get_value_type(), kind.piece)
        super().__init__(manager, kind, ir.ArrayType(piece, kind.count // kind.piece))


def _operation(definition: Callable[..., Any]) -> Callable[..., Any]:
    """An intrinsic. Its definition takes the arguments' types, and returns the signature and an IR emitter."""
    operation: Callable[..., Any] = intrinsic(prefer_literal=True)(definition)
    return operation


def _shuffled(builder: Any, piece: Any, lanes: Iterable[int]) -> Any:
    order = list(lanes)
    return builder.shuffle_vector(piece, piece, ir.VectorType(cgutils.int32_t, len(order))(order))


def _pieces(context: Any, builder: Any, value: Any, kind: Any, vector: _VectorType) -> list[Any]:
    """An operand's pieces, repeated to the length of `vector`."""
    if isinstance(kind, _VectorType):
        pieces = cgutils.unpack_tuple(builder, value)
        if kind.count == vector.count:
            return list(pieces)
        (short,) = pieces
    else:
        value = context.cast(builder, value, kind, vector.element)
        short = builder.insert_element(ir.VectorType(value.type, 1)(ir.Undefined), value, cgutils.int32_t(0))
    piece = _shuffled(builder, short, (lane % short.type.count for lane in range(vector.piece)))
    return [piece] * (vector.count // vector.piece)


def _longest(*kinds: Any) -> Any:
    vectors = [kind for kind in kinds if isinstance(kind, _VectorType)]
    return max(vectors, key=lambda kind: (kind.count, kind.element != types.boolean), default=None)


def _lanewise(emit: Callable[..., Any], *kinds: Any, result: Any = None) -> tuple[Any, Callable[..., Any]]:
    """The signature and emitter of `emit(builder, element type, *operands)`, applied piece by piece."""
    vector = _longest(*kinds)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = [_pieces(context, builder, *pair, vector) for pair in zip(values, signature.args, strict=True)]
        return cgutils.pack_array(builder, [emit(builder, vector.element, *row) for row in zip(*operands, strict=True)])

    return (result or vector)(*kinds), generate


def _addresses(context: Any, builder: Any, kind: Any, memory: Any, index: Any, vector: _VectorType) -> Iterator[Any]:
    start = context.make_array(kind)(context, builder, memory).data if isinstance(kind, types.Array) else memory
    start = builder.gep(start, [index], inbounds=True)
    for lane in range(0, vector.count, vector.piece):
        address = builder.gep(start, [index.type(lane)], inbounds=True)
        yield builder.bitcast(address, context.get_value_type(vector).element.as_pointer())


@_operation
def load(_: Any, memory: Any, index: Any, count: Any) -> Any:
    """`count` elements of a contiguous array or of scratch, from a flat index on. Bounds are not checked."""
    vector = _VectorType(memory.dtype, count.literal_value)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        addresses = _addresses(context, builder, memory, values[0], values[1], vector)
        return cgutils.pack_array(builder, [builder.load(address, align=1) for address in addresses])

    return vector(memory, types.intp, count), generate


@_operation
def store(_: Any, memory: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        for n, address in enumerate(_addresses(context, builder, memory, values[0], values[1], vector)):
            builder.store(builder.extract_value(values[2], n), address, align=1)

    return (types.void(memory, types.intp, vector), generate) if memory.dtype == vector.element else None


@_operation
def item(_: Any, memory: Any, index: Any) -> Any:
    """One element at a flat index, without the test for a negative one that indexing makes."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        start = context.make_array(memory)(context, builder, values[0]).data
        return context.unpack_value(builder, memory.dtype, builder.gep(start, [values[1]], inbounds=True))

    return memory.dtype(memory, types.intp), generate


@_operation
def scratch(_: Any, count: Any, like: Any) -> Any:
    """Uninitialised stack memory of an array's type. Nothing else can point to it, so it may live in registers."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        element = context.get_value_type(like.dtype)
        room = cgutils.alloca_once(builder, ir.ArrayType(element, count.literal_value), size=1)
        room.align = 64
        return builder.bitcast(room, element.as_pointer())

    return types.CPointer(like.dtype)(count, like), generate


@_operation
def splat(_: Any, value: Any, count: Any) -> Any:
    vector = _VectorType(types.unliteral(value), count.literal_value)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return cgutils.pack_array(builder, _pieces(context, builder, values[0], value, vector))

    return vector(value, count), generate


def _cast(instruction: str, vector: Any, dtype: Any, count: int) -> Any:
    result = _VectorType(dtype.dtype, count)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        cast, kind = getattr(builder, instruction), context.get_value_type(result).element
        return cgutils.pack_array(builder, [cast(piece, kind) for piece in cgutils.unpack_tuple(builder, values[0])])

    return result(vector, dtype), generate


@_operation
def view(_: Any, vector: Any, dtype: Any) -> Any:
    """The same bits, as elements of another type."""
    return _cast("bitcast", vector, dtype, vector.count * vector.element.bitwidth // dtype.dtype.bitwidth)


@_operation
def convert(_: Any, vector: Any, dtype: Any) -> Any:
    """The same values in another type: a float may widen, or be cut toward zero to a signed integer."""
    old, new = vector.element, dtype.dtype
    if isinstance(old, types.Float):
        name = "fpext" if isinstance(new, types.Float) else "fptosi"
    elif isinstance(new, types.Float):
        name = "sitofp" if old.signed else "uitofp"
    else:
        name = "trunc" if new.bitwidth < old.bitwidth else "sext" if old.signed else "zext"
    return _cast(name, vector, dtype, vector.count)


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, element: Any, *operands: Any) -> Any:
        kind = operands[0].type
        symbol = f"llvm.{name}.v{kind.count}{'f' if isinstance(element, types.Float) else 'i'}{element.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * len(operands)), symbol)
        return builder.call(function, operands)

    return emit


@_operation
def fma(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """left * right + addend. Only this fuses, so that a formula rounds alike in every layout."""
    return _lanewise(_llvm("fmuladd"), left, right, addend)


@_operation
def count_ones(_: Any, vector: Any) -> Any:
    return _lanewise(_llvm("ctpop"), vector)


@_operation
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    return _lanewise(lambda builder, _, *operands: builder.select(*operands), mask, chosen, other)


def _by_register(builder: Any, emit: Callable[..., Any], lanes: int, *operands: Any) -> Any:
    """`emit(*registers)` for each so many lanes of the operands, joined up again."""
    starts = range(0, operands[0].type.count, lanes)
    parts = [emit(*(_shuffled(builder, each, range(at, at + lanes)) for each in operands)) for at in starts]
    while len(parts) > 1:
        order = ir.VectorType(cgutils.int32_t, 2 * parts[0].type.count)(list(range(2 * parts[0].type.count)))
        parts = [builder.shuffle_vector(*parts[at : at + 2], order) for at in range(0, len(parts), 2)]
    return parts[0]


def _looked_up(builder: Any, instructions: dict[int, str], table: Any, index: Any) -> Any:
    """By the processor's instruction for this many `LANES`, or else lane by lane, for LLVM to make the best of."""
    result = ir.VectorType(table.type.element, index.type.count)
    if LANES in instructions:
        signature = ir.FunctionType(result, [table.type, index.type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, instructions[LANES]), [table, index]
        )
    entries, index = result(ir.Undefined), builder.and_(index, index.type([table.type.count - 1] * result.count))
    for lane in map(cgutils.int32_t, range(result.count)):
        entry = builder.extract_element(table, builder.extract_element(index, lane))
        entries = builder.insert_element(entries, entry, lane)
    return entries


@_operation
def look_up_bytes(_: Any, tables: Any, index: Any) -> Any:
    """Each 16 bytes of `tables` are the table for the same 16 of `index`, which is under 128 and taken modulo 16."""
    instructions = {8: "llvm.x86.avx2.pshuf.b", 16: "llvm.x86.avx512.pshuf.b.512"}
    return _lanewise(
        lambda b, _, *operands: _by_register(b, partial(_looked_up, b, instructions), 4 * LANES, *operands),
        tables,
        index,
    )


@_operation
def look_up_floats(_: Any, table: Any, index: Any) -> Any:
    """Entries of one table of eight float32 values, by an int32 index that is taken modulo 8."""
    instructions = {8: "llvm.x86.avx2.permps", 16: "llvm.x86.avx512.permvar.sf.512"}

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        eight, indices = (builder.extract_value(value, 0) for value in values)
        register = _shuffled(builder, eight, (lane % 8 for lane in range(max(LANES, 8))))
        entries = _by_register(builder, partial(_looked_up, builder, instructions, register), LANES, indices)
        return cgutils.pack_array(builder, [entries])

    return _VectorType(table.element, index.count)(table, index), generate


def _compare(builder: Any, element: Any, symbol: str, left: Any, right: Any) -> Any:
    if isinstance(element, types.Float):
        return builder.fcmp_ordered(symbol, left, right)
    return (builder.icmp_signed if element.signed else builder.icmp_unsigned)(symbol, left, right)


@_operation
def minimum(_: Any, left: Any, right: Any) -> Any:
    """The smaller, or `right` where either is NaN."""
    return _lanewise(lambda b, element, x, y: b.select(_compare(b, element, "<", x, y), x, y), left, right)


@_operation
def maximum(_: Any, left: Any, right: Any) -> Any:
    """The larger, or `right` where either is NaN."""
    return _lanewise(lambda b, element, x, y: b.select(_compare(b, element, ">", x, y), x, y), left, right)


@_operation
def anywhere(_: Any, vector: Any) -> Any:
    """Whether any lane of a vector of integers is not zero."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        merged = reduce(builder.or_, cgutils.unpack_tuple(builder, values[0]))
        flags = builder.icmp_unsigned("!=", merged, merged.type(None))
        return cgutils.is_not_null(builder, builder.bitcast(flags, ir.IntType(vector.piece)))

    return types.boolean(vector), generate


@_operation
def fold(_: Any, vector: Any, count: Any) -> Any:
    """Merge a vector's consecutive parts of `count` lanes, a power of two: floats by adding, integers by OR."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        add = builder.fadd if isinstance(vector.element, types.Float) else builder.or_
        rest = reduce(add, cgutils.unpack_tuple(builder, values[0]))
        while (half := rest.type.count // 2) >= count.literal_value:
            rest = add(_shuffled(builder, rest, range(half)), _shuffled(builder, rest, range(half, 2 * half)))
        return cgutils.pack_array(builder, [rest])

    return _VectorType(vector.element, count.literal_value)(vector, count), generate


def _define(symbol: Callable[..., Any], emit: Callable[..., Any], *, compares: bool = False) -> None:
    def infer(left: Any, right: Any) -> Any:
        vector = _longest(left, right)
        return _VectorType(types.boolean, vector.count) if vector is not None and compares else vector

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _lanewise(emit, *signature.args)[1](context, builder, signature, values)

    type_callable(symbol)(lambda _: infer)
    for operands in (_VectorType, _VectorType), (_VectorType, types.Number), (types.Number, _VectorType):
        lower_builtin(symbol, *operands)(generate)


def _instruction(on_integers: str, on_floats: str) -> Callable[..., Any]:
    return lambda b, element, x, y: getattr(b, on_floats if isinstance(element, types.Float) else on_integers)(x, y)


_define(operator.add, _instruction("add", "fadd"))
_define(operator.sub, _instruction("sub", "fsub"))
_define(operator.mul, _instruction("mul", "fmul"))
_define(operator.truediv, lambda b, _, x, y: b.fdiv(x, y))
_define(operator.xor, lambda b, _, x, y: b.xor(x, y))
_define(operator.and_, lambda b, _, x, y: b.and_(x, y))
_define(operator.or_, lambda b, _, x, y: b.or_(x, y))
_define(operator.lshift, lambda b, _, x, y: b.shl(x, y))
_define(operator.rshift, lambda b, element, x, y: b.ashr(x, y) if element.signed else b.lshr(x, y))
_define(operator.gt, lambda b, element, x, y: _compare(b, element, ">", x, y), compares=True)
_define(operator.eq, lambda b, element, x, y: _compare(b, element, "==", x, y), compares=True)
_define(operator.lt, lambda b, element, x, y: _compare(b, element, "<", x, y), compares=True)
