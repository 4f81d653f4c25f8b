"""Handing a named tuple of arrays and numbers to compiled code as one pointer.

Numba passes a tuple by copying and reference-counting every member, which is slow to compile and to call. A packed
tuple is a row of numbers and of its arrays' addresses. Compiled code reads its fields by name, as in the tuple.
"""

import struct
from array import array
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, lower_getattr_generic, models, register_model, unbox

_WORD = ir.IntType(64)
# The words of a NumPy array object that point to its data and its shape. NumPy's C interface fixes both, and asking
# for them in Python would be a fifth of a small search's set-up.
_DATA = object.__basicsize__ // 8
_SHAPE = _DATA + 2


class PackedType(types.Type):  # type: ignore[misc]
    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields, self.offsets, self.words = fields, {}, 0
        for name, kind in fields.items():
            self.offsets[name] = self.words
            self.words += kind.words if isinstance(kind, PackedType) else 1
        super().__init__(f"Packed({', '.join(f'{name}: {kind}' for name, kind in fields.items())})")


class Packed:
    """It shares the tuple's arrays, and keeps them alive."""

    def __init__(self, values: Any) -> None:
        words: list[int] = []
        self._numba_type_ = _type_of(_flatten(values, words))
        self._values, self._words = values, array("q", words)
        self.address = self._words.buffer_info()[0]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._values, name)


def _flatten(values: Any, words: list[int]) -> tuple[Any, ...]:
    """Append the words, and return their layout."""
    layout: list[Any] = []
    for value in values:
        if isinstance(value, np.ndarray):
            if not value.flags.c_contiguous:
                raise ValueError("Only contiguous arrays can be packed.")
            words.append(id(value))
            layout.append((value.dtype, value.ndim))
        elif isinstance(value, tuple):
            layout.append(_flatten(value, words))
        else:
            words.append(struct.unpack("q", struct.pack("d", value))[0] if isinstance(value, float) else value)
            layout.append((float if isinstance(value, float) else int, None))
    return values._fields, tuple(layout)


@cache
def _type_of(layout: tuple[Any, Any]) -> Any:
    kind, parts = layout
    if isinstance(parts, tuple):
        return PackedType(dict(zip(kind, map(_type_of, parts), strict=True)))
    element = from_dtype(np.dtype(kind))
    return element if parts is None else types.Array(element, parts, "C")


@register_model(PackedType)
class _PackedModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: PackedType) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@unbox(PackedType)  # type: ignore[untyped-decorator]
def _unbox(kind: PackedType, packed: Any, boxing: Any) -> Any:
    address = boxing.pyapi.object_getattr_string(packed, "address")
    pointer = boxing.builder.inttoptr(boxing.pyapi.long_as_longlong(address), _WORD.as_pointer())
    boxing.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = PackedType

    def generic_resolve(self, packed: PackedType, name: str) -> Any:
        return packed.fields.get(name)


@lower_getattr_generic(PackedType)  # type: ignore[untyped-decorator]
def _field(context: Any, builder: Any, packed: PackedType, words: Any, name: str) -> Any:
    kind, start = packed.fields[name], builder.gep(words, [_WORD(packed.offsets[name])])

    def word(row: Any, at: int, as_type: Any) -> Any:
        value = builder.load(builder.bitcast(builder.gep(row, [_WORD(at)]), as_type.as_pointer()))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))  # so that it is read outside loops
        return value

    if isinstance(kind, PackedType):
        return start
    if not isinstance(kind, types.Array):
        return word(start, 0, context.get_value_type(kind))
    view, element = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
    header = word(start, 0, _WORD.as_pointer())
    data, lengths = word(header, _DATA, element.as_pointer()), word(header, _SHAPE, _WORD.as_pointer())
    shape = [word(lengths, axis, _WORD) for axis in range(kind.ndim)]
    strides = [_WORD(context.get_abi_sizeof(element))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    context.populate_array(view, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return view._getvalue()
