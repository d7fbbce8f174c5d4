"""A plane: a set of cells on a board of up to 16x16, held in one 256-bit vector.

Each column is a 16-bit lane, and bit r of it is row r, from the top:

                 lane 0   lane 1
        bit 0    (0, 0)   (0, 1)   ...
        bit 1    (1, 0)   (1, 1)          spot = 16 * column + row

`&`, `|`, `^` and `~` are set operations, and `+`, `-` and `*` work on each lane as a number. A
plane is true if it holds a cell. Planes exist only inside kernels; a record has a `StoredPlane`.
"""

import operator
from collections.abc import Callable
from typing import Annotated, Any, Protocol, TypeAlias

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from simtiles.compile.native import I16, I32, I64, call, data_of, native, repeated

SIDE = 16
StoredPlane: TypeAlias = Annotated[NDArray[Any], np.uint16, SIDE]
# A stamp is a set of offsets, of up to 15 cells each way. Word 15 + right has bit 15 + down.
Stamp: TypeAlias = Annotated[NDArray[Any], np.uint32, 2 * SIDE]


class Plane(Protocol):
    def __and__(self, other: "Plane") -> "Plane": ...
    def __or__(self, other: "Plane") -> "Plane": ...
    def __xor__(self, other: "Plane") -> "Plane": ...
    def __add__(self, other: "Plane") -> "Plane": ...
    def __sub__(self, other: "Plane") -> "Plane": ...
    def __mul__(self, other: "Plane") -> "Plane": ...
    def __invert__(self) -> "Plane": ...
    def __bool__(self) -> bool: ...


LANES, _WIDE, _WORDS = ir.VectorType(I16, SIDE), ir.VectorType(I32, SIDE), ir.VectorType(I64, 4)
_NONE = LANES([0] * SIDE)
_FIELD, _STAMP = np.dtype((np.uint16, SIDE)), np.dtype((np.uint32, 2 * SIDE))


def _lanes(b: Any, plane: Any, order: list[int]) -> Any:
    """Rearrange lanes; 16 stands for an empty one."""
    return b.shuffle_vector(plane, _NONE, _WIDE(order))


def _splat(b: Any, value: Any) -> Any:
    return repeated(b, value if value.type == I16 else b.trunc(value, I16), LANES)


def _address(b: Any, field: Any, start: Any) -> Any:
    return b.bitcast(b.gep(data_of(b, field), [start]), LANES.as_pointer())


def _load_at(b: Any, field: Any, start: Any) -> Any:
    return b.load(_address(b, field, start), align=2, typ=LANES)


def _load_wide(b: Any, field: Any, start: Any) -> Any:
    address = b.bitcast(b.gep(data_of(b, field), [start]), _WIDE.as_pointer())
    return b.load(address, align=4, typ=_WIDE)


def _store_at(b: Any, field: Any, start: Any, plane: Any) -> Any:
    b.store(plane, _address(b, field, start), align=2)
    return plane


def _cell(b: Any, spot: Any) -> Any:
    column = b.icmp_unsigned("==", LANES(list(range(SIDE))), _splat(b, b.lshr(spot, I64(4))))
    return b.and_(b.sext(column, LANES), _splat(b, b.shl(I64(1), b.and_(spot, I64(15)))))


def _shift(b: Any, plane: Any, down: Any, right: Any) -> Any:
    # Where the distances are constants, all the choices fold away.
    leftward, upward = (b.icmp_signed("<", by, I64(0)) for by in (right, down))
    columns, rows = b.select(leftward, b.neg(right), right), b.select(upward, b.neg(down), down)
    ways = []
    for sign in (-1, 1):
        moved = plane
        for step in (1, 2, 4, 8):
            sources = (to - sign * step for to in range(SIDE))
            order = [source if 0 <= source < SIDE else SIDE for source in sources]
            taken = b.icmp_unsigned("!=", b.and_(columns, I64(step)), I64(0))
            moved = b.select(taken, _lanes(b, moved, order), moved)
        ways.append(moved)
    moved, by = b.select(leftward, *ways), _splat(b, b.and_(rows, I64(SIDE - 1)))
    moved = b.select(upward, b.lshr(moved, by), b.shl(moved, by))
    return b.select(b.icmp_unsigned("<", b.or_(columns, rows), I64(SIDE)), moved, _NONE)


def _stamp_at(b: Any, stamp: Any, spot: Any) -> Any:
    columns = b.sub(I64(SIDE - 1), b.lshr(spot, I64(4)))
    rows = b.sub(I64(SIDE - 1), b.and_(spot, I64(15)))
    return b.trunc(b.lshr(_load_wide(b, stamp, columns), b.zext(_splat(b, rows), _WIDE)), LANES)


def _filled(b: Any, plane: Any) -> Any:
    return b.icmp_unsigned("!=", plane, _NONE)


def _any(b: Any, plane: Any) -> Any:
    merged = call(b, "llvm.vector.reduce.or.v4i64", I64, b.bitcast(plane, _WORDS))
    return b.icmp_unsigned("!=", merged, I64(0))


for _name in ("and_", "or_", "xor", "add", "sub", "mul"):
    for _spelling in (_name, f"i{_name.rstrip('_')}"):
        native(Plane, (Plane, Plane), getattr(ir.IRBuilder, _name), getattr(operator, _spelling))
native(Plane, (Plane,), lambda b, plane: b.xor(plane, LANES([-1] * SIDE)), operator.invert)
native(bool, (Plane,), _any, bool)
native(bool, (Plane,), lambda b, plane: b.not_(_any(b, plane)), operator.not_)

load: Callable[[NDArray[Any]], Plane] = native(
    Plane, (_FIELD,), lambda b, field: _load_at(b, field, I64(0))
)
store: Callable[[NDArray[Any], Plane], Plane] = native(
    Plane, (_FIELD, Plane), lambda b, field, plane: _store_at(b, field, I64(0), plane)
)
nowhere: Callable[[], Plane] = native(Plane, (), lambda _: _NONE)
cell: Callable[[int], Plane] = native(Plane, (int,), _cell)
# Every cell if the lowest bit of the argument is set, else none: a choice without a branch.
everywhere_if: Callable[[int], Plane] = native(
    Plane, (int,), lambda b, flag: _splat(b, b.neg(b.and_(flag, I64(1))))
)
# shift(plane, down, right) moves every cell. Those that leave the 16x16 are lost.
shift: Callable[[Plane, int, int], Plane] = native(Plane, (Plane, int, int), _shift)
# The cells at a stamp's offsets from a spot.
stamp_at: Callable[[NDArray[Any], int], Plane] = native(Plane, (_STAMP, int), _stamp_at)
whole_rows: Callable[[Plane], Plane] = native(
    Plane, (Plane,), lambda b, plane: _splat(b, call(b, "llvm.vector.reduce.or.v16i16", I16, plane))
)
whole_columns: Callable[[Plane], Plane] = native(
    Plane, (Plane,), lambda b, plane: b.sext(_filled(b, plane), LANES)
)
# A bit for each column that holds a cell, and one column's cells as a number.
column_bits: Callable[[Plane], int] = native(
    int, (Plane,), lambda b, plane: b.zext(b.bitcast(_filled(b, plane), I16), I64)
)
lane: Callable[[Plane, int], int] = native(
    int, (Plane, int), lambda b, plane, column: b.zext(b.extract_element(plane, column), I64)
)
# A plane is also four 64-bit words, of four columns each.
word_of: Callable[[Plane, int], int] = native(
    int, (Plane, int), lambda b, plane, index: b.extract_element(b.bitcast(plane, _WORDS), index)
)


def _from_word(b: Any, word: Any, index: Any) -> Any:
    chosen = b.icmp_unsigned("==", repeated(b, index, _WORDS), _WORDS([0, 1, 2, 3]))
    return b.bitcast(b.and_(repeated(b, word, _WORDS), b.sext(chosen, _WORDS)), LANES)


from_word: Callable[[int, int], Plane] = native(Plane, (int, int), _from_word)


def _from_words(b: Any, *words: Any) -> Any:
    vector = _WORDS([0] * 4)
    for index, word in enumerate(words):
        vector = b.insert_element(vector, word, I32(index))
    return b.bitcast(vector, LANES)


def _high_product(b: Any, one: Any, other: Any) -> Any:
    product = b.mul(b.zext(one, _WIDE), b.zext(other, _WIDE))
    return b.trunc(b.lshr(product, _WIDE([SIDE] * SIDE)), LANES)


from_words: Callable[[int, int, int, int], Plane] = native(Plane, (int,) * 4, _from_words)
# The upper half of each lane's product, of which `*` gives the lower.
high_product: Callable[[Plane, Plane], Plane] = native(Plane, (Plane, Plane), _high_product)
minimum: Callable[[Plane, Plane], Plane] = native(
    Plane, (Plane, Plane), lambda b, one, other: call(b, "llvm.umin.v16i16", LANES, one, other)
)
mirrored: Callable[[Plane], Plane] = native(
    Plane, (Plane,), lambda b, plane: _lanes(b, plane, list(reversed(range(SIDE))))
)
upside_down: Callable[[Plane], Plane] = native(
    Plane, (Plane,), lambda b, plane: call(b, "llvm.bitreverse.v16i16", LANES, plane)
)


def row_comparer(length: int) -> Callable[[NDArray[Any], int, int, int], Plane]:
    """Makes `short_by(numbers, a, b, plus)`, for a field of so many int32.

    It fills column c if numbers[a + c] is above 0, and `plus` short of numbers[b + c].
    """
    kinds = (np.dtype((np.int32, length)), int, int, int)
    short_by: Callable[[NDArray[Any], int, int, int], Plane] = native(Plane, kinds, _short_by)
    return short_by


def _short_by(b: Any, numbers: Any, one: Any, other: Any, plus: Any) -> Any:
    left, right = _load_wide(b, numbers, one), _load_wide(b, numbers, other)
    equal = b.icmp_signed("==", b.add(left, repeated(b, b.trunc(plus, I32), _WIDE)), right)
    return b.sext(b.and_(b.icmp_signed(">", left, _WIDE([0] * SIDE)), equal), LANES)


def lanes_in(
    length: int,
) -> tuple[Callable[[NDArray[Any], int], Plane], Callable[[NDArray[Any], int, Plane], Plane]]:
    """Makes `read(words, start)` and `write(words, start, plane)`, for a field of uint16."""
    field = np.dtype((np.uint16, length))
    return native(Plane, (field, int), _load_at), native(Plane, (field, int, Plane), _store_at)


def get_plane(record: object, index: int) -> Plane:
    """One of the numbered planes in a record's field `planes`."""
    raise TypeError("only kernels can call this")


def set_plane(record: object, index: int, plane: Plane) -> Plane:
    raise TypeError("only kernels can call this")
