"""What numba does not offer: single machine instructions, and `unboxed`."""

import os
import platform
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from llvmlite import ir

from simtiles.compile.code_hash import Compiled
from simtiles.compile.machine import processor

T = TypeVar("T", covariant=True)

I1, I8, I16, I32, I64 = (ir.IntType(width) for width in (1, 8, 16, 32, 64))
UNDECLARED: list[tuple[Any, ...]] = []  # those of which the compiler has not heard yet


def native(
    result: Any, kinds: tuple[Any, ...], emit: Callable[..., Any], spelling: Any = None
) -> Any:
    """A function for kernels, whose code is `emit(builder, *arguments)`.

    `spelling` gives an operator or builtin that meaning, instead of making a new function.
    """

    def stub(*_: object) -> None:
        raise TypeError(f"only kernels can call {emit}")

    UNDECLARED.append((spelling or stub, result, kinds, emit))
    return spelling or stub


def call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    module = builder.module
    return builder.call(module.globals.get(name) or ir.Function(module, kind, name), args)


def repeated(b: Any, value: Any, vector: Any) -> Any:
    """A vector of this type, with the value in every lane."""
    zeros = [0] * vector.count
    first = b.insert_element(vector(zeros), value, I32(0))
    return b.shuffle_vector(first, vector(zeros), ir.VectorType(I32, vector.count)(zeros))


def data_of(b: Any, array: Any) -> Any:
    return b.extract_value(array, 4)  # after meminfo, parent, nitems and itemsize


def copier(record: Any, up_to: str) -> Callable[[Any, Any], int]:
    """Makes `copy(target, source)` for records of this dtype. It stops at the field `up_to`."""
    size = record.fields[up_to][1]

    def copy(b: Any, *records: Any) -> Any:
        target, source = (b.bitcast(each, I8.as_pointer()) for each in records)
        call(b, "llvm.memcpy.p0.p0.i64", ir.VoidType(), target, source, I64(size), I1(0))
        return I64(size)

    made: Callable[[Any, Any], int] = native(int, (record, record), copy)
    return made


class _Box(Protocol[T]):
    def __getitem__(self, index: int, /) -> T: ...


def unboxed(box: _Box[T] | None) -> T | None:
    """A boxed record, or None for None.

    numba compiles a function apart for an argument that is None, and leaves out all that stands
    under `if argument is not None`. So a feature can cost nothing to those who do not use it.
    """
    return None if box is None else box[0]


popcount: Callable[[int], int] = native(int, (int,), lambda b, word: b.ctpop(word))
lowest_bit: Callable[[int], int] = native(int, (int,), lambda b, word: b.cttz(word, I1(0)))
highest_bit: Callable[[int], int] = native(
    int, (int,), lambda b, word: b.sub(I64(63), b.ctlz(word, I1(0)))
)
# Words stay int64 throughout, since mixing in a uint64 silently gives floats.
shift_right: Callable[[int, int], int] = native(
    int, (int, int), lambda b, word, by: b.lshr(word, by)
)
# numba marks its own signed arithmetic as never overflowing; these wrap around.
wrapping_add: Callable[[int, int], int] = native(int, (int, int), lambda b, x, y: b.add(x, y))
wrapping_times: Callable[[int, int], int] = native(int, (int, int), lambda b, x, y: b.mul(x, y))


def _has_quick_deposit() -> bool:
    """x86's pdep, which AMD's processors before Zen 3 take hundreds of cycles over."""
    is_chosen = os.environ.keys() & {"NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES"}
    if is_chosen or platform.machine() not in _X86:
        return False
    _, name, features = processor()
    return "+bmi2" in features.split(",") and name not in ("bdver4", "znver1", "znver2")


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
deposit: Callable[[int, int], int] = Compiled(_deposit_bit_by_bit, "inline")
if QUICK_DEPOSIT:
    deposit = native(
        int,
        (int, int),
        lambda b, bits, places: call(b, "llvm.x86.bmi.pdep.64", I64, bits, places),
    )
