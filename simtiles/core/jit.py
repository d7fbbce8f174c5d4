"""The one place that calls numba's compiler."""

import hashlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import overload

from simtiles.core.kernel_cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# Kernels never allocate, so they can do without reference counts, which cost more than a move.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the result on disk."""
    dispatcher = numba.njit(pipeline_class=_KernelCompiler, nogil=True, **_OPTIONS)(function)
    stored = dispatcher._cache = KernelCache(function, dispatcher.targetctx.codegen())
    load_or_compile = dispatcher.compile

    def in_turn(types: tuple[Any, ...]) -> Any:
        with stored.turn(types):
            return load_or_compile(types)

    dispatcher.compile = in_turn
    return cast(F, dispatcher)


def routine(function: F) -> F:
    """Compile a function that only kernels call."""
    return _callee(function, forceinline=False)


def inline(function: F) -> F:
    """As `routine`, for one that is small or hot enough to be copied into each caller."""
    return _callee(function, forceinline=True)


def unboxed(box: Any) -> Any:
    """A boxed record, or None for None.

    numba compiles a function apart for an argument that is None, and leaves out all that stands
    under `if argument is not None`. So a feature can cost nothing to those who do not use it.
    """
    return None if box is None else box[0]


@overload(unboxed, jit_options=_OPTIONS | {"forceinline": True})  # type: ignore[untyped-decorator]
def _unboxed(box: Any) -> Any:
    return _nothing if box == numba.types.none else _first


def _nothing(box: Any) -> None:
    return None


def _first(box: Any) -> Any:
    return box[0]


class _SelfContained(JITCodeLibrary):  # type: ignore[misc]
    """The code of a kernel, which shares no function with any other.

    numba names a record type by a counter, so in two processes, functions of two layouts can get
    one symbol. Once both are loaded from the cache, a kernel that exported them would call the
    other's.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class _KernelCompiler(Compiler):  # type: ignore[misc]
    def _compile_bytecode(self) -> Any:
        state = self.state
        state.library = _SelfContained(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        # The kernel's own symbol must be exported, so it spells out its records' layouts.
        layouts = hashlib.sha256(repr(state.args).encode()).digest()
        state.func_id.unique_id = int.from_bytes(layouts[:16])
        return super()._compile_bytecode()


class _LinkOnly(JITCodeLibrary):  # type: ignore[misc]
    """The code of a function that only kernels call.

    numba would optimize it and turn it into machine code, and then do both again in each caller, at
    every level. This leaves both to the kernel.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)


class _CalleeCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkOnly(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def _callee(function: F, forceinline: bool) -> F:
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": forceinline}
    dispatcher = numba.njit(pipeline_class=_CalleeCompiler, **options)(function)
    # numba would otherwise compile the function again for each constant that it is called with.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: resolve(
        tuple(numba.types.unliteral(arg) for arg in args), kws
    )
    return cast(F, dispatcher)
