"""The one place that calls numba's compiler. It turns a unit into an object file."""

import gc
from functools import cache
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate
from numba.extending import typeof_impl

from simtiles.compile.code_hash import Compiled
from simtiles.compile.compiler_types import OPTIONS, declare_natives, kind_of, type_of
from simtiles.compile.native import I8, I32, I64
from simtiles.compile.signature import NOT_CONTIGUOUS, OUT_OF_BOUNDS, Signature

binding.set_option("simtiles", "-unroll-runtime=false")
# numba's passes for what kernels never use, such as closures and `with`. With them, a first
# compilation takes 5% longer.
_IDLE_PASSES = {
    *("with_lifting", "inline_closure_likes", "rewrite_dynamic_raises", "literal_unroll"),
    *("make_function_op_code_to_jit_function", "inline_inlinables", "find_literally"),
    *("LiteralPropagation", "inline_overloads", "nopython_rewrites", "dump_parfor_diagnostics"),
}
_BYTES = I8.as_pointer()
# A numpy array after its object header: data, dimensions, shape, strides, base, dtype and flags.
_NDARRAY = ir.LiteralStructType([_BYTES, I32, I64.as_pointer(), _BYTES, _BYTES, _BYTES, I32])
_C_CONTIGUOUS = 1
_units: dict[str, Signature] = {}  # the shared routines that have been called, by symbol


def _hashable(value: Any) -> Any:
    if isinstance(value, dict):
        return tuple(value.items())
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    return repr(value) if isinstance(value, slice) else value


def _remember(context: Any, method: str) -> None:
    """numba asks the same questions of its contexts thousands of times.

    Without this, a first compilation takes 11% longer.
    """
    ask, answers = getattr(context, method), dict[Any, Any]()

    def answer(*question: Any) -> Any:
        key = _hashable(question)
        if answers.get(key) is None:
            answers[key] = ask(*question)
        return answers[key]

    setattr(context, method, answer)


_remember(cpu_target.typing_context, "resolve_function_type")
_remember(cpu_target.target_context, "get_abi_sizeof")


def compile_unit(unit: Signature) -> tuple[bytes, list[Signature]]:
    """Its object file, and the shared routines that it calls."""
    import_module(unit.module)  # first, since it may define natives of its own
    declare_natives()
    # Compiling makes millions of objects that stay, which the collector would visit in vain.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        module = _linked(unit)
    finally:
        gc.freeze()
        if was_collecting:
            gc.enable()
    for part in (*module.functions, *module.global_variables):
        if not part.is_declaration and part.name != unit.symbol:
            part.linkage = binding.Linkage.internal
    codegen = cpu_target.target_context.codegen()
    passes, builder = codegen._module_pass_manager(loop_vectorize=False, slp_vectorize=False)
    passes.run(module, builder)
    called = [f.name for f in module.functions if f.is_declaration and f.name in _units]
    return codegen._tm.emit_object(module), [_units[symbol] for symbol in called]


def _linked(unit: Signature) -> Any:
    """One module with its own copy of all that the unit calls, but for shared routines."""
    compiled, arguments = unit.compiled, tuple(map(type_of, unit.kinds))
    dispatcher, context = _dispatcher(compiled), cpu_target.target_context
    dispatcher.compile(arguments)
    result = dispatcher.overloads[arguments]
    entry = context.create_module(unit.name)
    (_enter_from_python if compiled.role == "kernel" else _enter_from_code)(entry, unit, result)
    module = binding.parse_assembly(str(entry))
    # Callers come before what they call, since the linker leaves out what nothing calls yet.
    order: list[Any] = []
    _list_callees(result.library, order)
    for library in (result.library, *reversed(order)):
        module.link_in(library._get_module_for_linking(), preserve=True)
    return module


def _list_callees(library: Any, order: list[Any]) -> None:
    for callee in library._linking_libraries:
        if callee not in order:
            if isinstance(callee, _Library):
                _list_callees(callee, order)
            order.append(callee)


def _call(b: ir.IRBuilder, result: Any, arguments: list[Any]) -> tuple[Any, Any]:
    context, signature = cpu_target.target_context, result.signature
    callee = context.declare_function(b.module, result.fndesc)
    found = context.call_conv.call_function(
        b, callee, signature.return_type, signature.args, arguments
    )
    return found[0], found[1]


def _enter_from_code(module: ir.Module, unit: Signature, result: Any) -> None:
    context, signature = cpu_target.target_context, result.signature
    promised, convention = _result_type(unit.compiled), context.call_conv
    entry = ir.Function(module, convention.get_function_type(promised, signature.args), unit.symbol)
    b = ir.IRBuilder(entry.append_basic_block())
    status, value = _call(b, result, convention.decode_arguments(b, signature.args, entry))
    with b.if_then(status.is_error, likely=False):
        convention.return_status_propagate(b, status)
    value = context.cast(b, value, signature.return_type, promised)
    convention.return_value(b, context.get_return_value(b, promised, value))


def _enter_from_python(module: ir.Module, unit: Signature, result: Any) -> None:
    """A C function, which takes numbers as they are, and arrays and None as Python's objects."""
    context, signature = cpu_target.target_context, result.signature
    passed = [
        context.get_data_type(each) if isinstance(kind, np.dtype) else _BYTES
        for each, kind in zip(signature.args, unit.kinds, strict=True)
    ]
    entry = ir.Function(module, ir.FunctionType(I64, passed), unit.symbol)
    b = ir.IRBuilder(entry.append_basic_block())
    arguments = [_unpacked(b, *pair) for pair in zip(signature.args, entry.args, strict=True)]
    status, value = _call(b, result, arguments)
    returns = signature.return_type
    value = I64(0) if returns == types.none else context.cast(b, value, returns, types.int64)
    b.ret(b.select(status.is_error, I64(OUT_OF_BOUNDS), value))


def _unpacked(b: ir.IRBuilder, kind: Any, value: Any) -> Any:
    context = cpu_target.target_context
    if not isinstance(kind, types.Array):
        return context.data_model_manager[kind].from_data(b, value)
    fields = b.load(b.bitcast(b.gep(value, [I64(object.__basicsize__)]), _NDARRAY.as_pointer()))
    data, lengths, flags = (b.extract_value(fields, place) for place in (0, 2, 6))
    with b.if_then(b.icmp_unsigned("==", b.and_(flags, I32(_C_CONTIGUOUS)), I32(0)), likely=False):
        b.ret(I64(NOT_CONTIGUOUS))
    shape = [b.load(b.gep(lengths, [I64(axis)])) for axis in range(kind.ndim)]
    strides = [I64(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in reversed(shape[1:]):
        strides.insert(0, b.mul(strides[0], length))
    array = context.make_array(kind)(context, b)
    start = b.bitcast(data, array.data.type)
    context.populate_array(
        array, data=start, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()


def _result_type(compiled: Compiled) -> Any:
    return type_of(compiled.function.__annotations__["return"])


@typeof_impl.register(Compiled)  # type: ignore[untyped-decorator]
def _type_of_function(compiled: Compiled, _: Any) -> Any:
    return _calling(compiled)


@cache
def _calling(compiled: Compiled) -> Any:
    """The type under which other code calls this function."""
    dispatcher, function = _dispatcher(compiled), compiled.function

    def is_apart(arguments: Any) -> bool:
        return compiled.role == "shared" and types.none not in arguments

    def generic(_: Any, given: Any, __: Any) -> Any:
        # numba would otherwise compile the function again for each constant that it is called with.
        arguments = tuple(map(types.unliteral, given))
        if is_apart(arguments):
            return _result_type(compiled)(*(type_of(kind_of(each)) for each in arguments))
        dispatcher.compile(arguments)
        return dispatcher.overloads[arguments].signature

    def call(context: Any, b: ir.IRBuilder, signature: Any, values: Any) -> Any:
        if is_apart(signature.args):
            unit = Signature(
                function.__module__, function.__name__, tuple(map(kind_of, signature.args))
            )
            _units[unit.symbol], convention = unit, context.call_conv
            shape = convention.get_function_type(signature.return_type, signature.args)
            callee = cgutils.get_or_insert_function(b.module, shape, unit.symbol)
            status, value = convention.call_function(
                b, callee, signature.return_type, signature.args, values
            )
        else:
            result = dispatcher.overloads[signature.args]
            context.add_linking_libs([result.library])
            status, value = _call(b, result, values)
        with b.if_then(status.is_error, likely=False):
            context.call_conv.return_status_propagate(b, status)
        return value

    cpu_target.target_context.insert_func_defn([(call, compiled, (types.VarArg(types.Any),))])
    return types.Function(type("Call", (AbstractTemplate,), {"key": compiled, "generic": generic}))


@cache
def _dispatcher(compiled: Compiled) -> Any:
    options = OPTIONS | {"no_cpython_wrapper": True, "forceinline": compiled.role == "inline"}
    return numba.njit(pipeline_class=_Compiler, **options)(compiled.function)


class _Library(JITCodeLibrary):  # type: ignore[misc]
    """numba would optimize each function by itself, and again in each caller, at every level.

    Here only a unit is optimized, once, with all that it calls.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)


class _Compiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].name() not in _IDLE_PASSES]
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
