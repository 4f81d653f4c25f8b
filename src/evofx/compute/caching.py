"""Machine code on disk. Each entry is one checksummed file, written in one step and named after all that it depends on.

That is the function's bytecode, the bytecode of the helpers that it reaches, the constants that they read, the types of
its arguments, and the toolchain. Editing a comment or an unrelated function compiles nothing again.
"""

import dis
import inspect
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import CodeType
from typing import Any

import numba
import numpy as np

from evofx.compute import numba_internals, packing, vectors
from evofx.errors import InputError
from evofx.files import cache_folder, replacing

_KEPT_SECONDS = 30 * 86_400
_listeners: list[Callable[[], object]] = []


@cache
def _source_of(module: str) -> str:
    return sha256(Path(inspect.getfile(sys.modules[module])).read_bytes()).hexdigest()


# These generate code, so they count whole. Read now: they may be upgraded under a process that holds the old ones.
_COMPILER, _PACKING, _ = (_source_of(module.__name__) for module in (numba_internals, packing, vectors))


def on_first_compile(callback: Callable[[], object]) -> None:
    """Call `callback` once, just before this process next compiles code that is not in the cache."""
    _listeners.append(callback)


class DiskStore:
    """The entries of one jitted function."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load(self, arguments: Any, processor: object) -> bytes | None:
        with suppress(OSError):
            content = self._path(arguments, processor).read_bytes()
            if sha256(content[32:]).digest() == content[:32]:
                return content[32:]
        while _listeners:
            _listeners.pop(0)()
        return None

    def save(self, arguments: Any, processor: object, code: bytes) -> None:
        path = self._path(arguments, processor)
        with suppress(InputError, OSError):  # with nowhere to write, every process compiles for itself
            with replacing(path) as stream:
                stream.write(sha256(code).digest() + code)
            for entry in path.parent.glob("*.bin"):
                if max(entry.stat().st_atime, entry.stat().st_mtime) < time.time() - _KEPT_SECONDS:
                    entry.unlink()

    def _path(self, arguments: Any, processor: object) -> Path:
        toolchain = sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK, processor, _COMPILER
        layouts = [_layout(kind) for kind in getattr(arguments, "args", arguments)]
        key = repr((toolchain, layouts, *_dependencies(self._dispatcher, set())))
        folder = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder()) / "compiled"
        return folder / f"{sha256(key.encode()).hexdigest()[:32]}.bin"


def _layout(kind: Any) -> object:
    """Numba's name for the type of a named tuple leaves out its fields' names."""
    if isinstance(kind, numba.types.BaseTuple):
        return str(kind), getattr(kind, "fields", None), [_layout(member) for member in kind]
    return (str(kind), _PACKING) if isinstance(kind, packing.PackedType) else str(kind)


def _dependencies(value: Any, seen: set[int]) -> Iterator[object]:
    """What compiled code takes from a value that it refers to."""
    if numba.extending.is_jitted(value):
        function = value.py_func
        yield function.__module__, function.__qualname__
        if id(value) not in seen:
            seen.add(id(value))
            yield sorted(value.targetoptions.items())
            cells = [cell.cell_contents for cell in function.__closure__ or ()]
            scope = function.__globals__ | dict(zip(function.__code__.co_freevars, cells, strict=True))
            for each in function.__defaults__, *_contents(function.__code__, scope):
                yield from _dependencies(each, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for member in value:
            yield from _dependencies(member, seen)
    elif callable(value):
        yield getattr(value, "__name__", None), getattr(value, "_fields", None)
        if inspect.isfunction(definition := getattr(value, "__wrapped__", value)):  # it generates code
            yield _source_of(definition.__module__)
    else:
        yield value


@cache  # most helpers are reached from several functions
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


def _contents(code: CodeType, scope: dict[str, Any]) -> Iterator[object]:
    """The instructions, and the values of the constants, outer names and modules' members that they load."""
    yield code.co_code, code.co_names, code.co_varnames
    for constant in code.co_consts:
        yield from _contents(constant, scope) if inspect.iscode(constant) else [constant]
    value = None
    for instruction in _instructions(code):
        if instruction.opname in {"LOAD_GLOBAL", "LOAD_DEREF"}:
            value = scope.get(instruction.argval)
        elif instruction.opname in {"LOAD_ATTR", "LOAD_METHOD"} and inspect.ismodule(value):
            value = getattr(value, instruction.argval, None)
        else:
            continue
        yield value.__name__ if inspect.ismodule(value) else value
