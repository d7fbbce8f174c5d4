"""The one place that calls numba's compiler."""

import gc
import hashlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding
from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import overload

from simtiles.core.kernel_cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# Kernels never allocate, so they can do without reference counts, which cost more than a move.
binding.set_option("simtiles", "-unroll-runtime=false")
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_IDLE_PASSES = {
    *(
        "with_lifting",
        "inline_closure_likes",
        "rewrite_dynamic_raises",
        "make_function_op_code_to_jit_function",
    ),
    *("inline_inlinables", "find_literally", "literal_unroll", "LiteralPropagation"),
    *("inline_overloads", "nopython_rewrites", "dump_parfor_diagnostics"),
}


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


class _Library(JITCodeLibrary):  # type: ignore[misc]
    """numba would optimize each function by itself, and again in each caller, at every level.

    Here only a kernel is optimized, once, with all that it calls.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())


class _SelfContained(_Library):
    """The code of a kernel, which shares no function with any other.

    numba names a record type by a counter, so in two processes, functions of two layouts can get
    one symbol. Once both are loaded from the cache, a kernel that exported them would call the
    other's.
    """

    def finalize(self) -> None:
        # Callers come before what they call, since the linker leaves out what nothing calls yet.
        order: list[Any] = []
        _list_callees(self, order)
        self._linking_libraries = order[::-1]
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        passes, builder = self._codegen._module_pass_manager(
            loop_vectorize=False, slp_vectorize=False
        )
        passes.run(self._final_module, builder)


def _list_callees(library: Any, order: list[Any]) -> None:
    for callee in library._linking_libraries:
        if callee not in order:
            if isinstance(callee, _LinkOnly):
                _list_callees(callee, order)
            order.append(callee)


class _LinkOnly(_Library):
    """The code of a function that only kernels call."""

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)


class _ShortCompiler(Compiler):  # type: ignore[misc]
    """Without numba's passes for what kernels never use, such as closures and `with`."""

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].name() not in _IDLE_PASSES]
        return [pipeline]


class _KernelCompiler(_ShortCompiler):
    def _compile_bytecode(self) -> Any:
        state = self.state
        state.library = _SelfContained(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        # The kernel's own symbol must be exported, so it spells out its records' layouts.
        layouts = hashlib.sha256(repr(state.args).encode()).digest()
        state.func_id.unique_id = int.from_bytes(layouts[:16])
        # Compiling makes millions of objects that stay, which the collector would visit in vain.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super()._compile_bytecode()
        finally:
            if was_collecting:
                gc.enable()


class _CalleeCompiler(_ShortCompiler):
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
