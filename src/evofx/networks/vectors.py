"""Explicit vectors for Numba: the one layer between the kernels and the processor.

A vector has any element type and any number of lanes. LLVM maps it to as many registers as it needs, so a vector of
several registers keeps several independent operations in flight. Operators work lane by lane, and a scalar operand
stands for a vector that holds it in every lane. Everything but `LANES` and `aligned` is for compiled code only.
"""

import operator
import os
from collections.abc import Callable
from math import prod
from typing import Any, TypeAlias

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

from evofx.errors import require_choice

Vector: TypeAlias = Any


def _lanes() -> int:
    if forced := os.environ.get("EVOFX_LANES"):
        require_choice("EVOFX_LANES", forced, ["4", "8", "16"])
        return int(forced)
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
    size = prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.__array_interface__["data"][0] % 64
    return raw[start : start + size].view(dtype).reshape(shape)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"{element}x{count}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.element).get_value_type(), kind.count))


def _operation(definition: Callable[..., Any]) -> Callable[..., Any]:
    """An intrinsic. Its definition takes the arguments' types, and returns the signature and an IR emitter."""
    operation: Callable[..., Any] = intrinsic(prefer_literal=True)(definition)
    return operation


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: _VectorType) -> Any:
    if isinstance(kind, _VectorType):
        return value
    value = context.cast(builder, value, kind, vector.element)
    first = builder.insert_element(context.get_value_type(vector)(ir.Undefined), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, vector.count)(None))


def _lanewise(emit: Callable[..., Any], *kinds: Any, result: Any = None) -> tuple[Any, Callable[..., Any]]:
    """The signature and emitter of `emit(builder, element type, *operands)`, with scalar operands spread."""
    vector = next(kind for kind in kinds if isinstance(kind, _VectorType))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = [_spread(context, builder, *pair, vector) for pair in zip(values, signature.args, strict=True)]
        return emit(builder, vector.element, *operands)

    return (result or vector)(*kinds), generate


def _address(context: Any, builder: Any, kind: Any, memory: Any, index: Any, vector: _VectorType) -> Any:
    start = context.make_array(kind)(context, builder, memory).data if isinstance(kind, types.Array) else memory
    return builder.bitcast(builder.gep(start, [index], inbounds=True), context.get_value_type(vector).as_pointer())


@_operation
def load(_: Any, memory: Any, index: Any, count: Any) -> Any:
    """`count` elements of a contiguous array or of scratch, from a flat index on. Bounds are not checked."""
    vector = _VectorType(memory.dtype, count.literal_value)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, memory, values[0], values[1], vector), align=1)

    return vector(memory, types.intp, count), generate


@_operation
def store(_: Any, memory: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, memory, values[0], values[1], vector), align=1)

    return (types.void(memory, types.intp, vector), generate) if memory.dtype == vector.element else None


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
    return vector(value, count), lambda context, builder, _, values: _spread(context, builder, values[0], value, vector)


@_operation
def view(_: Any, vector: Any, dtype: Any) -> Any:
    """The same bits, as elements of another type."""
    result = _VectorType(dtype.dtype, vector.count * vector.element.bitwidth // dtype.dtype.bitwidth)
    return result(vector, dtype), lambda c, builder, _, values: builder.bitcast(values[0], c.get_value_type(result))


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
    result = _VectorType(new, vector.count)
    return result(vector, dtype), lambda c, builder, _, v: getattr(builder, name)(v[0], c.get_value_type(result))


@_operation
def fma(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """left * right + addend. Only this fuses, so that two kernels with the same formula round alike."""

    def emit(builder: Any, element: Any, *operands: Any) -> Any:
        kind = operands[0].type
        name = f"llvm.fmuladd.v{kind.count}f{element.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * 3), name)
        return builder.call(function, operands)

    return _lanewise(emit, left, right, addend)


@_operation
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    vector = chosen if isinstance(chosen, _VectorType) else other

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        options = (
            _spread(context, builder, values[1], chosen, vector),
            _spread(context, builder, values[2], other, vector),
        )
        return builder.select(values[0], *options)

    return vector(mask, chosen, other), generate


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
def total(_: Any, vector: Any) -> Any:
    """The sum of a float vector's lanes, by halves."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        rest, count = values[0], vector.count
        while count % 2 == 0:
            count //= 2
            halves = (ir.VectorType(cgutils.int32_t, count)(list(range(at, at + count))) for at in (0, count))
            rest = builder.fadd(*(builder.shuffle_vector(rest, rest, half) for half in halves))
        result = builder.extract_element(rest, cgutils.int32_t(0))
        for lane in range(1, count):
            result = builder.fadd(result, builder.extract_element(rest, cgutils.int32_t(lane)))
        return result

    return vector.element(vector), generate


def _define(symbol: Callable[..., Any], emit: Callable[..., Any], *, compares: bool = False) -> None:
    def infer(left: Any, right: Any) -> Any:
        vectors = {kind for kind in (left, right) if isinstance(kind, _VectorType)}
        if len(vectors) != 1:
            return None
        vector = vectors.pop()
        return _VectorType(types.boolean, vector.count) if compares else vector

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
_define(operator.lshift, lambda b, _, x, y: b.shl(x, y))
_define(operator.rshift, lambda b, element, x, y: b.ashr(x, y) if element.signed else b.lshr(x, y))
_define(operator.gt, lambda b, element, x, y: _compare(b, element, ">", x, y), compares=True)
