"""Compiling with Numba: whole functions, the helpers inlined in them, and steps that can be called by address."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from evofx.compute.caching import DiskStore
from evofx.compute.numba_internals import FunctionCompiler, HelperCompiler, address_of, keep_code_in
from evofx.compute.packing import Packed, PackedType

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function, *, addressable: bool = False, returns_array: bool = False) -> Function:
    """Compile on first use, to run without the GIL, and cache the result on disk.

    The function makes no arrays, but is given those that it fills. It then needs none of Numba's memory management,
    which is slow to compile and to load. That is left on only for one that `returns_array`, a part of one given to it.
    """
    # The values that a kernel was specialised on go in its name, which keeps the variants' symbols apart.
    for cell in function.__closure__ or ():
        function.__qualname__ += f"_{getattr(cell.cell_contents, '__name__', cell.cell_contents)}"
    options = {"nogil": True, "no_cfunc_wrapper": not addressable, "error_model": "numpy", "_nrt": returns_array}
    dispatcher = numba.njit(pipeline_class=FunctionCompiler, **options)(function)
    keep_code_in(DiskStore(dispatcher), dispatcher)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """A helper whose code becomes part of each compiled function that calls it. Python cannot call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    return cast(Function, numba.njit(pipeline_class=HelperCompiler, _nrt=False, **options)(function))


class Step:
    """A compiled function of a named tuple and other arguments, which compiled code can also call by its address."""

    def __init__(self, function: Callable[..., Any], *, returns_array: bool = False) -> None:
        self._dispatcher: Any = compiled(function, addressable=True, returns_array=returns_array)

    def __call__(self, data: Any, *arguments: Any) -> Any:
        packed = data if isinstance(data, Packed) else Packed(data)
        result = self._dispatcher(packed, *arguments)
        return result.copy() if isinstance(result, np.ndarray) else result  # a view would not keep the data alive

    def pointer(self, data: PackedType, signature: Any) -> "_Pointer":
        """`signature` is the one that the caller knows, in which the first argument is any packed tuple."""
        arguments = data, *signature.args[1:]
        self._dispatcher.compile(arguments)
        result = self._dispatcher.overloads[arguments]
        if result.signature.return_type != signature.return_type:
            raise TypeError(f"{self._dispatcher} returns {result.signature.return_type}, not {signature.return_type}.")
        return _Pointer(address_of(result), signature)


def array_step(function: Callable[..., Any]) -> Step:
    """A step that returns one of its data's arrays, or a part of one."""
    return Step(function, returns_array=True)


class _Pointer(numba.types.WrapperAddressProtocol):  # type: ignore[misc]
    def __init__(self, address: int, signature: Any) -> None:
        self._address, self._signature = address, signature

    def __wrapper_address__(self) -> int:
        return self._address

    def signature(self) -> Any:
        return self._signature
