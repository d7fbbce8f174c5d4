"""What numba does not offer: single machine instructions."""

import platform
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin

from simtiles.core.jit import inline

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
# numba marks its own signed arithmetic as never overflowing; these wrap around.
wrapping_add: Callable[[int, int], int] = native(
    types.int64(types.int64, types.int64), lambda b, x, y: b.add(x, y)
)
wrapping_times: Callable[[int, int], int] = native(
    types.int64(types.int64, types.int64), lambda b, x, y: b.mul(x, y)
)


def _has_quick_deposit() -> bool:
    """x86's pdep, which AMD's processors before Zen 3 take hundreds of cycles over."""
    if config.CPU_NAME or config.CPU_FEATURES is not None or platform.machine() not in _X86:
        return False
    is_slow = binding.get_host_cpu_name() in ("bdver4", "znver1", "znver2")
    return bool(binding.get_host_cpu_features().get("bmi2")) and not is_slow


@inline
def _deposit_bit_by_bit(bits: int, places: int) -> int:
    found = 0
    while places:
        place = places & wrapping_add(~places, 1)
        found |= place & -(bits & 1)
        bits, places = bits >> 1, places ^ place
    return found


_X86 = ("x86_64", "AMD64")
QUICK_DEPOSIT = _has_quick_deposit()
# deposit(bits, places) puts the lowest bits, in order, where `places` has a 1.
deposit: Callable[[int, int], int] = _deposit_bit_by_bit
if QUICK_DEPOSIT:
    deposit = native(
        types.int64(types.int64, types.int64),
        lambda b, bits, places: call(b, "llvm.x86.bmi.pdep.64", I64, bits, places),
    )
