"""A hash of all that decides a kernel's machine code, and of nothing else, such as comments."""

import dis
import hashlib
import re
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, Literal

import numpy as np

_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]
_ADDRESS = re.compile(" at 0x[0-9a-fA-F]+")


class Compiled:
    """A function that is to run as machine code."""

    def __init__(
        self, function: Callable[..., Any], role: Literal["kernel", "shared", "routine", "inline"]
    ) -> None:
        self.function, self.role = function, role

    def __call__(self, *arguments: Any) -> int:
        raise TypeError(f"only kernels can call {self.function.__name__}")


@cache
def code_hash(compiled: Compiled) -> str:
    """Its bytecode, and the constants and functions that it names."""
    function = compiled.function
    # No other annotation decides any code.
    promised = function.__annotations__.get("return") if compiled.role == "shared" else None
    described = (compiled.role, _described(function), _described(promised))
    return hashlib.sha256(repr(described).encode()).hexdigest()


def _described(value: Any) -> Any:
    if isinstance(value, Compiled):
        return code_hash(value)
    if isinstance(value, FunctionType):
        return _function_hash(value)
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, type):
        return value.__name__, getattr(value, "_fields", ())
    if isinstance(value, tuple):
        return _described(type(value)), [_described(item) for item in value]
    return value.__name__ if isinstance(value, ModuleType) else _ADDRESS.sub("", repr(value))


@cache
def _function_hash(function: FunctionType) -> str:
    if function.__module__.split(".")[0] in ("numpy", "numba", "llvmlite"):
        return function.__qualname__  # their versions are in each file's name
    codes = list(_with_inner(function.__code__))
    names = sorted({name for code in codes for name in code.co_names})
    named = [function.__globals__.get(name) for code in codes for name in _global_names(code)]
    modules = [vars(value) for value in named if isinstance(value, ModuleType)]
    named += [module[name] for module in modules for name in names if name in module]
    named += [cell.cell_contents for cell in function.__closure__ or ()]
    named.append(function.__defaults__)
    bytecode = [
        (code.co_code, code.co_names, [c for c in code.co_consts if _is_value(c, function)])
        for code in codes
    ]
    return hashlib.sha256(repr((bytecode, list(map(_described, named)))).encode()).hexdigest()


def _global_names(code: CodeType) -> Iterator[str]:
    """Ten times as quick as `dis.get_instructions`, which every start would wait for."""
    high = 0
    for operation, argument in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        if operation == _LOAD_GLOBAL:
            yield code.co_names[(high | argument) >> 1]
        high = (high | argument) << 8 if operation == dis.EXTENDED_ARG else 0


def _is_value(constant: Any, function: FunctionType) -> bool:
    is_docstring = isinstance(constant, str) and constant == function.__doc__
    return not (is_docstring or isinstance(constant, CodeType))


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)
