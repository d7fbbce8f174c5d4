"""Single machine instructions that numba does not offer, written in LLVM's portable form."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin

I1, I16, I32, I64 = (ir.IntType(width) for width in (1, 16, 32, 64))


def native(signature: Any, emit: Callable[..., Any], spelling: Any = None) -> Any:
    """A function for kernels, whose code is `emit(builder, *arguments)`.

    `spelling` gives an operator or builtin that meaning, instead of making a new function.
    """

    def stub(*_: object) -> None:
        raise TypeError("only kernels can call this")

    function = spelling or stub
    template = type("Native", (ConcreteTemplate,), {"key": function, "cases": [signature]})
    infer_global(function, types.Function(template))
    lower_builtin(function, *signature.args)(lambda _, builder, __, args: emit(builder, *args))
    return function


def call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


_WORD = types.int64(types.int64)

popcount: Callable[[int], int] = native(_WORD, lambda b, word: b.ctpop(word))
lowest_bit: Callable[[int], int] = native(_WORD, lambda b, word: b.cttz(word, I1(0)))
highest_bit: Callable[[int], int] = native(
    _WORD, lambda b, word: b.sub(I64(63), b.ctlz(word, I1(0)))
)
# Words stay int64 throughout, since mixing in a uint64 silently gives floats.
shift_right: Callable[[int, int], int] = native(
    types.int64(types.int64, types.int64), lambda b, word, by: b.lshr(word, by)
)
# numba marks its own signed arithmetic as never overflowing; these wrap round.
wrapping_add: Callable[[int, int], int] = native(
    types.int64(types.int64, types.int64), lambda b, x, y: b.add(x, y)
)
wrapping_times: Callable[[int, int], int] = native(
    types.int64(types.int64, types.int64), lambda b, x, y: b.mul(x, y)
)
