"""Compiling with Numba, and keeping the machine code on disk.

Numba's own cache does not notice a change to an inlined function in another file, fails on a damaged file, and lets
two processes pair one signature with another's code. Here each entry is one checksummed file, written in one step
and named after everything that its code depends on.
"""

import inspect
import os
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from evofx.compute.packing import Packed, PackedType
from evofx.compute.vectors import LANES
from evofx.errors import InputError
from evofx.files import replacing

Function = TypeVar("Function", bound=Callable[..., Any])

_KEPT_SECONDS = 30 * 86_400
_listeners: list[Callable[[], object]] = []


def on_first_compile(callback: Callable[[], object]) -> None:
    """Call `callback` once, just before this process next compiles code that is not in the cache."""
    _listeners.append(callback)


def compiled(function: Function) -> Function:
    """Compile on first use, to run without the GIL, and cache the result on disk."""
    # The values that a kernel was specialised on go in its name, which keeps the variants' symbols apart.
    for cell in function.__closure__ or ():
        function.__qualname__ += f"_{getattr(cell.cell_contents, '__name__', cell.cell_contents)}"
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    dispatcher._cache = _DiskCache(function)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """A helper whose code becomes part of each compiled function that calls it."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    return cast(Function, numba.njit(**options)(function))


class Step:
    """A compiled function of a named tuple and other arguments, which compiled code can also call by its address."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._dispatcher: Any = compiled(function)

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
        return _Pointer(result.library.get_pointer_to_function(result.fndesc.llvm_cfunc_wrapper_name), signature)


class _Pointer(numba.types.WrapperAddressProtocol):  # type: ignore[misc]
    def __init__(self, address: int, signature: Any) -> None:
        self._address, self._signature = address, signature

    def __wrapper_address__(self) -> int:
        return self._address

    def signature(self) -> Any:
        return self._signature


def cache_folder() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen) / "evofx" if chosen else user_cache_path("evofx", appauthor=False) / "compiled"


@cache
def _sources(folder: Path) -> str:
    return sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).hexdigest()


class _DiskCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = f"{function.__module__}.{function.__qualname__}"
        # Read now: the files may be upgraded under a running process, which still holds the old code.
        here = Path(__file__).parent
        self.sources = tuple(map(_sources, (here, here.with_name("networks"), Path(inspect.getfile(function)).parent)))

    def _path(self, signature: object, context: Any) -> Path:
        toolchain = sys.version, numba.__version__, numba.config.BOUNDSCHECK, context.codegen().magic_tuple(), LANES
        key = repr((self.name, str(signature), self.sources, toolchain))
        return cache_folder() / f"{sha256(key.encode()).hexdigest()[:32]}.bin"

    def load_overload(self, signature: object, context: Any) -> Any:
        try:
            content = self._path(signature, context).read_bytes()
        except OSError:
            content = b""
        checksum, payload = content[:32], content[32:]
        if sha256(payload).digest() == checksum:
            rtsys.initialize(context)
            return CompileResult._rebuild(context, *pickle.loads(payload))
        while _listeners:
            _listeners.pop(0)()
        return None

    def save_overload(self, signature: object, result: Any) -> None:
        if result.library.has_dynamic_globals:
            return
        path, payload = self._path(signature, result.target_context), dumps(result._reduce())
        with suppress(InputError, OSError):  # with nowhere to write, every process compiles for itself
            with replacing(path) as stream:
                stream.write(sha256(payload).digest() + payload)
            for entry in path.parent.glob("*.bin"):
                if max(entry.stat().st_atime, entry.stat().st_mtime) < time.time() - _KEPT_SECONDS:
                    entry.unlink()
