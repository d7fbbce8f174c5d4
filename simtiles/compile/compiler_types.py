"""Teaching numba our planes and our single instructions."""

from typing import Any, get_args, get_origin

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin, models, overload, register_model, type_callable
from numba.np import arrayobj

from simtiles.compile import native, plane
from simtiles.compile.native import I8, I64, unboxed

# Kernels never allocate, so they can do without reference counts, which cost more than a move.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class PlaneType(types.Type):  # type: ignore[misc]
    pass


_PLANE = PlaneType("Plane")
register_model(PlaneType)(lambda manager, kind: models.PrimitiveModel(manager, kind, plane.LANES))
_kinds: dict[Any, Any] = {types.none: None, _PLANE: plane.Plane}


def type_of(kind: Any) -> Any:
    """numba's type for a kind, as a `Signature` has them, or for an annotation."""
    if kind is None or kind is plane.Plane:
        return types.none if kind is None else _PLANE
    if isinstance(kind, tuple):
        found = types.Array(type_of(kind[0]), kind[1], "C")
    elif get_origin(kind) is tuple:
        found = types.BaseTuple.from_types([type_of(each) for each in get_args(kind)])
    elif hasattr(kind, "_fields"):
        fields = [type_of(each) for each in kind.__annotations__.values()]
        found = types.BaseTuple.from_types(fields, kind)
    else:
        kind = np.dtype(kind)
        found = numba.from_dtype(kind)
        if found not in _kinds:
            for field, *_ in (kind.base.fields or {}).values():
                type_of(field)
    _kinds[found] = kind
    return found


def kind_of(found: Any) -> Any:
    if isinstance(found, types.BaseNamedTuple):
        return found.instance_class
    if isinstance(found, types.Integer | types.Boolean | types.Float):
        return np.dtype(np.int64 if isinstance(found, types.Integer) else found.name)
    return _kinds[found]


def declare_natives() -> None:
    """Those that have been defined since the last call."""
    while native.UNDECLARED:
        _declare(*native.UNDECLARED.pop())


def _declare(function: Any, result: Any, kinds: tuple[Any, ...], emit: Any) -> None:
    signature = type_of(result)(*map(type_of, kinds))
    template = type("Native", (ConcreteTemplate,), {"key": function, "cases": [signature]})
    infer_global(function, types.Function(template))
    lower_builtin(function, *signature.args)(lambda _, builder, __, args: emit(builder, *args))


@overload(unboxed, jit_options=OPTIONS | {"forceinline": True})  # type: ignore[untyped-decorator]
def _unboxed(box: Any) -> Any:
    return _nothing if box == types.none else _first


def _nothing(box: Any) -> None:
    return None


def _first(box: Any) -> Any:
    return box[0]


def _stacked(context: Any, b: ir.IRBuilder, kind: Any, record: Any, index: Any) -> Any:
    """The address of one of a record's `planes`."""
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, b, index, I64(kind.typeof("planes").shape[0]))
    start = b.gep(b.bitcast(record, I8.as_pointer()), [I64(kind.offset("planes"))])
    return b.gep(b.bitcast(start, plane.LANES.as_pointer()), [index])


@type_callable(plane.get_plane)  # type: ignore[untyped-decorator]
def _type_get_plane(_: Any) -> Any:
    return lambda record, index: _PLANE(record, types.int64)


@type_callable(plane.set_plane)  # type: ignore[untyped-decorator]
def _type_set_plane(_: Any) -> Any:
    return lambda record, index, cells: _PLANE(record, types.int64, _PLANE)


@lower_builtin(plane.get_plane, types.Record, types.int64)  # type: ignore[untyped-decorator]
def _get_plane(context: Any, b: Any, signature: Any, args: Any) -> Any:
    return b.load(_stacked(context, b, signature.args[0], *args), align=2, typ=plane.LANES)


@lower_builtin(plane.set_plane, types.Record, types.int64, _PLANE)  # type: ignore[untyped-decorator]
def _set_plane(context: Any, b: Any, signature: Any, args: Any) -> Any:
    b.store(args[2], _stacked(context, b, signature.args[0], *args[:2]), align=2)
    return args[2]


_allow_for_negative = arrayobj.fix_integer_index


def _fix_index(context: Any, b: Any, kind: Any, index: Any, size: Any) -> Any:
    """Our kernels never index from the end, and so need not pay for it. A user's numba code may."""
    if b.function.name.startswith("_ZN8simtiles"):  # as numba spells a function of this package
        return context.cast(b, index, kind, types.intp)
    return _allow_for_negative(context, b, kind, index, size)


arrayobj.fix_integer_index = _fix_index

# numba words an error for each overload that it passes over, and our records have long reprs.
# With those, match-3's first compilation takes 7% longer.
types.Record.__repr__ = lambda record: record.name
