"""Every use of Numba's private classes. pyproject.toml caps Numba at the last version that this file was tested with.

Numba's own cache does not notice a change to an inlined function in another file, fails on a damaged file, and lets
two processes pair one signature with another's code. It also optimises and assembles each helper by itself, which is
wasted on one that is only ever inlined. It has no public way to change either.
"""

import gc
import pickle
from typing import Any, Protocol

from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps


class CodeStore(Protocol):
    def load(self, arguments: Any, processor: object) -> bytes | None: ...

    def save(self, arguments: Any, processor: object, code: bytes) -> None: ...


def keep_code_in(store: CodeStore, dispatcher: Any) -> None:
    """Have a jitted function look in the store before it compiles, and put there what it compiles."""
    dispatcher._cache = _Cache(store, dispatcher.targetoptions["_nrt"])


def address_of(result: Any) -> int:
    """Where other compiled code can call one of a dispatcher's `overloads`."""
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_cfunc_wrapper_name))


class _Cache(NullCache):  # type: ignore[misc]
    def __init__(self, store: CodeStore, needs_runtime: bool) -> None:
        self.store, self.needs_runtime = store, needs_runtime

    def load_overload(self, arguments: Any, context: Any) -> Any:
        if (code := self.store.load(arguments, context.codegen().magic_tuple())) is None:
            return None
        if self.needs_runtime:
            rtsys.initialize(context)
        return CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, arguments: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:
            self.store.save(arguments, result.target_context.codegen().magic_tuple(), dumps(result._reduce()))


class _OptimisedWhole(JITCodeLibrary):  # type: ignore[misc]
    """It skips Numba's pass over each function by itself, which the two passes over the whole module repeat."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _LinkedOnly(_OptimisedWhole):
    """Callers get a copy of the functions as they stand, and no machine code is made of them here."""

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        for module, linkage in (self._shared_module, "linkonce_odr"), (self._final_module, "available_externally"):
            for function in module.functions:
                if not function.is_declaration and function.linkage.name != "internal":
                    function.linkage = linkage


class FunctionCompiler(Compiler):  # type: ignore[misc]
    library = _OptimisedWhole

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # Numba makes so many objects that collecting them as it goes is a tenth of its time
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class HelperCompiler(FunctionCompiler):
    library = _LinkedOnly
