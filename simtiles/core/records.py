"""Records: what kernels work on, declared as classes so that mypy checks every field's name.

    class Shot(Record):
        angle: float
        color: Annotated[int, np.int8]  # in one byte; an int takes eight
        path: Annotated[Array, np.int16, 40, 2]  # an array: its item, then its shape

    class Turn(Record):
        best: Shot
        tried: Annotated[Records[Shot], 8]

    turns = Turn.zeros(100)  # a numpy array of `Turn.DTYPE`, which a kernel takes as Records[Turn]

Kernels and Python both write `turns[3].best.angle`. Python can also take a column: `turns["best"]`.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from inspect import get_annotations
from operator import itemgetter
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Protocol,
    Self,
    SupportsIndex,
    TypeAlias,
    TypeVar,
    get_args,
    get_origin,
)

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

_VECTOR_BYTES = 32


class Records(Protocol[T]):
    """An array of records.

    It takes no slice or name: given overloads, mypy would make Any of `games[live[0]]`.
    """

    def __getitem__(self, index: SupportsIndex, /) -> T: ...
    def __setitem__(self, index: SupportsIndex, record: T, /) -> None: ...
    def __iter__(self) -> Iterator[T]: ...
    def __len__(self) -> int: ...


if TYPE_CHECKING:
    # np.void would lend its own attributes, such as `size`, to every record.
    class _Item:
        def __getitem__(self, name: str) -> Any: ...
        def __setitem__(self, name: str, value: Any) -> None: ...
else:
    _Item = np.void


class Record(_Item):
    """Its fields are those of its bases, from left to right, and then its own.

    A field that is declared again keeps its place. The class keyword `words` adds whole numbers
    whose names are only known at run time, and which mypy therefore cannot check.
    """

    DTYPE: ClassVar[np.dtype[np.void]]
    _KINDS: ClassVar[dict[str, np.dtype[Any]]] = {}

    def __init_subclass__(cls, words: Iterable[str] = ()) -> None:
        cls._KINDS = {}
        for base in cls.__bases__:
            cls._KINDS |= base._KINDS if issubclass(base, Record) else _declared(base)
        cls._KINDS |= dict.fromkeys(words, np.dtype(np.int64)) | _declared(cls)
        cls.DTYPE = np.dtype((cls, _aligned_layout(cls._KINDS)))
        for name in cls._KINDS:
            setattr(cls, name, _attribute(name))

    @classmethod
    def zeros(cls, count: int) -> NDArray[Any]:
        return aligned_zeros(count, cls.DTYPE)

    @classmethod
    def boxed(cls, model: object = None) -> Records[Self]:
        """An array of one record, as kernels take their rules. It has the model's numbers."""
        box: Records[Self] = cls.zeros(1)
        if model is not None:
            box[0].take_numbers(model)
        return box

    def take_numbers(self, model: object) -> None:
        """Copy each number or switch of a pydantic model for which this has a field."""
        kind: Any = type(model)
        for name in _number_fields(kind).keys() & self._KINDS.keys():
            self[name] = getattr(model, name)


# As a base, `NumbersOf[Model]` gives a record a field for each number and switch of a pydantic
# model. mypy sees the model itself, so it also lets a kernel name a field that is no number.
if TYPE_CHECKING:
    NumbersOf: TypeAlias = Annotated[T, "its numbers"]
else:

    class NumbersOf:
        def __class_getitem__(cls, model):
            return type(model.__name__, (), {"__annotations__": _number_fields(model)})


@cache
def _number_fields(model: Any) -> dict[str, type]:
    kinds = {int: int, bool: int, float: float}
    fields = model.model_fields.items()
    return {name: kinds[field.annotation] for name, field in fields if field.annotation in kinds}


def _attribute(name: str) -> property:
    def write(record: Record, value: Any) -> None:
        record[name] = value

    return property(itemgetter(name), write)


def _declared(owner: type) -> dict[str, np.dtype[Any]]:
    annotations = get_annotations(owner, eval_str=True).items()
    of_the_class: object = ClassVar
    return {
        name: _dtype_of(kind) for name, kind in annotations if get_origin(kind) is not of_the_class
    }


def _dtype_of(annotation: Any) -> np.dtype[Any]:
    """How a field with this annotation is stored."""
    if isinstance(annotation, type):
        return annotation.DTYPE if issubclass(annotation, Record) else np.dtype(annotation)
    seen_as, *stored_as = get_args(annotation)
    item, *shape = (*get_args(seen_as), *stored_as) if get_origin(seen_as) is Records else stored_as
    array: np.dtype[Any] = np.dtype((_dtype_of(item), tuple(shape)))
    return array


def _aligned_layout(kinds: Mapping[str, np.dtype[Any]]) -> np.dtype[np.void]:
    """No vector straddles two lines of the cache, which is slow to read back."""
    offsets, size, widest = [], 0, 1
    for kind in kinds.values():
        alignment = _VECTOR_BYTES if kind.itemsize % _VECTOR_BYTES == 0 else kind.alignment
        size += -size % alignment
        offsets.append(size)
        size, widest = size + kind.itemsize, max(widest, alignment)
    layout: Any = {"names": list(kinds), "formats": list(kinds.values()), "offsets": offsets}
    record: np.dtype[np.void] = np.dtype(layout | {"itemsize": size + -size % widest}, align=True)
    return record


def aligned_zeros(count: int, record: np.dtype[np.void]) -> NDArray[Any]:
    room = np.zeros(count * record.itemsize + _VECTOR_BYTES, np.uint8)
    start = -room.ctypes.data % _VECTOR_BYTES
    return room[start : start + count * record.itemsize].view(record)
