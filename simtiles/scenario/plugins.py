"""Users' own bots and level readers, in a form that can travel to a worker on another machine."""

import hashlib
import inspect
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import dill

from simtiles.core.errors import InputError
from simtiles.scenario.files import read_text

BotFunction: TypeAlias = Callable[[dict[str, Any]], Any]
Plugins: TypeAlias = Mapping[str, BotFunction] | Iterable[str | os.PathLike[str] | BotFunction]


@dataclass(frozen=True)
class Plugin:
    name: str
    file: str | None  # if set, `code` is that file's source; otherwise it is a pickled function
    code: bytes

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.code).hexdigest()[:16]

    def load(self) -> BotFunction:
        if self.file is None:
            function: BotFunction = dill.loads(self.code)
        else:
            function = getattr(_run_file(self.file, self.code), self.name)
        return function


def gather(plugins: Plugins) -> dict[str, Plugin]:
    """The functions on offer, by their names in lower case."""
    found: list[Plugin] = []
    if isinstance(plugins, Mapping):
        found = [_from_function(name, function) for name, function in plugins.items()]
    else:
        alone = isinstance(plugins, str | os.PathLike) or callable(plugins)
        for item in [plugins] if alone else plugins:
            if callable(item):
                found.append(_from_function(getattr(item, "__name__", "bot"), item))
            else:
                found += _from_file(Path(item))  # type: ignore[arg-type]
    named: dict[str, Plugin] = {}
    for plugin in found:
        if named.setdefault(plugin.name.lower(), plugin) != plugin:
            raise InputError(f"two plugins define the bot {plugin.name!r}; rename one")
    return named


def _from_function(name: str, function: BotFunction) -> Plugin:
    try:
        return Plugin(name, None, dill.dumps(function, recurse=True))
    except Exception as error:
        raise InputError(
            f"bot {name!r} cannot be sent to workers ({error}); put it in a plugin file"
        ) from error


def _from_file(path: Path) -> list[Plugin]:
    code = read_text(path).encode()
    module = _run_file(str(path), code)
    names = [
        name
        for name, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__ and name[0] != "_"
    ]
    if not names:
        raise InputError(f"{path}: it defines no function; a bot is `def my_bot(seen): ...`")
    return [Plugin(name, str(path), code) for name in names]


@cache
def _run_file(file: str, code: bytes) -> ModuleType:
    module = ModuleType(f"simtiles_plugin_{hashlib.sha256(code).hexdigest()[:16]}")
    module.__file__ = file
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        exec(compile(code, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{file}: loading it raised {type(error).__name__}: {error}") from error
    return module
