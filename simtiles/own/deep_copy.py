"""Deep copies of a game's state, which its bots make for every move that they try.

`copy.deepcopy` is written in Python, and each `id` in it raises an audit event. A pickle is
several times as quick.
"""

import copy
import io
import pickle
from collections.abc import Mapping
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

_SHARED = (type, FunctionType, BuiltinFunctionType)  # as `deepcopy` shares them


def _held(place: int) -> Any:
    """Stands in a pickle for an object that the reader is given."""


class _Writer(pickle.Pickler):
    held: list[Any]
    known: Mapping[int, Any]

    def reducer_override(self, value: Any) -> Any:
        """It is not asked about numbers, text, lists, tuples, sets or dicts."""
        if value is _held:
            return NotImplemented
        if (key := id(value)) in self.known:
            self.held.append(self.known[key])
        elif isinstance(value, _SHARED):
            self.held.append(value)
        elif type(value) is np.ndarray and not value.dtype.hasobject:
            self.held.append(value.copy("K"))
        elif hasattr(value, "__deepcopy__"):
            self.held.append(copy.deepcopy(value, dict(self.known)))
        else:
            return NotImplemented
        return _held, (len(self.held) - 1,)


class _Reader(pickle.Unpickler):
    held: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        return self.held.__getitem__ if name == "_held" else super().find_class(module, name)


def deep_copy(values: dict[str, Any], known: dict[int, Any]) -> dict[str, Any]:
    """As `copy.deepcopy(values, known)`. What is `known` by its id is not a list, set or dict."""
    writer = _Writer(file := io.BytesIO(), 4)
    writer.held, writer.known = [], known
    try:
        writer.dump(values)
    except (pickle.PicklingError, TypeError):  # such as a weak reference
        return copy.deepcopy(values, known)
    file.seek(0)
    reader = _Reader(file)
    reader.held = writer.held
    copied: dict[str, Any] = reader.load()
    return copied
