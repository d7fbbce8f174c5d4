"""Users' own bots, level readers and games, in a form that can travel to another machine."""

import glob
import hashlib
import importlib
import inspect
import linecache
import os
import pickle
import secrets
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from simtiles.core.containment import contained
from simtiles.core.errors import InputError
from simtiles.scenario.evidence import Evidence
from simtiles.scenario.files import read_text
from simtiles.scenario.observer import Observer

_BESIDE = "__modules_beside__"
BotFunction: TypeAlias = Callable[[dict[str, Any]], Any]
Plugins: TypeAlias = Mapping[str, Any] | Iterable[Any] | str | os.PathLike[str]


@dataclass(frozen=True)
class Plugin:
    name: str  # without one, it stands for its whole file
    file: str | None  # if set, `code` is that file's source; otherwise it is a pickle
    code: bytes
    session: str  # each command loads its plugins anew, in every process, so that edits are seen
    stamp: str = ""  # a hash of the files that it lists, and of the modules beside it
    folder: str = ""  # where `file` was named
    listed: tuple[Path, ...] = ()  # the files in `stamp`

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.code + self.stamp.encode()).hexdigest()[:16]

    @property
    def was_edited(self) -> bool:
        """Its file, or one that it lists, since it was loaded."""
        if self.file is None:
            return False
        is_there = all(map(Path.is_file, self.listed))
        is_same = is_there and read_text(Path(self.file)).encode() == self.code
        return not (is_same and _stamp(self.listed) == self.stamp)

    def __str__(self) -> str:
        return f"{self.name} in {self.file}" if self.file else self.name

    def load(self) -> Any:
        loaded, key = _session(self.session).loaded, (self.file, self.code)
        if key not in loaded:
            with running([self]):
                loaded[key] = _run_file(self) if self.file else pickle.loads(self.code)
        return getattr(loaded[key], self.name) if self.file and self.name else loaded[key]


@dataclass(frozen=True)
class _Session:
    observer: Observer = field(default_factory=Observer)
    loaded: dict[tuple[str | None, bytes], Any] = field(default_factory=dict)


_latest: list[_Session] = []


@lru_cache(maxsize=16)
def _session(name: str) -> _Session:
    if _latest:
        _latest.pop().observer.forget_imports()
    _latest.append(_Session())
    return _latest[0]


def new_session() -> str:
    return secrets.token_hex(8)


@contextmanager
def running(plugins: Iterable[Plugin]) -> Iterator[None]:
    """Hold this around any call into these plugins."""
    with ExitStack() as stack:
        for name in {plugin.session for plugin in plugins}:
            stack.enter_context(_session(name).observer.watching())
            stack.enter_context(contained())
        yield


def evidence_of(plugins: Iterable[Plugin]) -> Evidence:
    """What they have read in this process."""
    found = Evidence()
    for name in {plugin.session for plugin in plugins}:
        found |= _session(name).observer.evidence
    return found


@dataclass(frozen=True)
class Offered:
    """What some plugins define, by name in lower case."""

    functions: dict[str, Plugin] = field(default_factory=dict)  # bots and level readers
    games: dict[str, Plugin] = field(default_factory=dict)


def gather(plugins: Plugins) -> Offered:
    offered = Offered()
    for name, plugin, is_game in _offered(plugins, new_session()):
        named = offered.games if is_game else offered.functions
        if named.setdefault(name.lower(), plugin) != plugin:
            what = "game" if is_game else "bot"
            raise InputError(f"two plugins define the {what} {name!r}; rename one")
    return offered


def _offered(plugins: Plugins, session: str) -> Iterator[tuple[str, Plugin, bool]]:
    if isinstance(plugins, Mapping):
        for name, item in plugins.items():
            yield name, packed(name, item, session), _is_game(item)
        return
    alone = isinstance(plugins, str | os.PathLike) or callable(plugins)
    items: Any = [plugins] if alone else plugins
    for item in items:
        if callable(item):
            yield _name(item), packed(_name(item), item, session), _is_game(item)
        else:
            yield from _from_file(Path(item), session)


def _is_game(item: Any) -> bool:
    if not isinstance(item, type):
        return False
    from simtiles.own.bases import Engine, Game

    return issubclass(item, Game | Engine)


def _name(item: Any) -> str:
    if not _is_game(item):
        return str(getattr(item, "__name__", "bot"))
    from simtiles.own.description import name_of

    return name_of(item)


def packed(name: str, item: Any, session: str) -> Plugin:
    """A function or a class. What can be imported travels by its name alone."""
    import cloudpickle

    try:
        code = cloudpickle.dumps(item)
    except Exception as error:
        raise InputError(
            f"{name!r} cannot be sent to workers ({error}); put it in a plugin file"
        ) from error
    module = sys.modules.get(getattr(item, "__module__", ""))
    file = getattr(module, "__file__", None)
    if not (module and file and _is_game(item)) or module.__name__ == "__main__":
        return Plugin(name, None, code, session)
    package = getattr(sys.modules[module.__name__.partition(".")[0]], "__path__", ())
    sources = [Path(file), *(path for folder in package for path in Path(folder).rglob("*.py"))]
    stamp = _stamp([*sources, *_depends_on(item.files, module, Path(file))])
    return Plugin(name, None, code, session, stamp)


def _from_file(path: Path, session: str) -> Iterator[tuple[str, Plugin, bool]]:
    whole = Plugin("", str(path), read_text(path).encode(), session, folder=os.getcwd())
    module = whole.load()
    offered = {
        name: value
        for name, value in vars(module).items()
        if (inspect.isfunction(value) or _is_game(value))
        and value.__module__ == module.__name__
        and name[0] != "_"
    }
    if not offered:
        raise InputError(
            f"{path}: it defines no function or game; a bot is `def my_bot(seen): ...`, and a "
            "game is `class MyGame(simtiles.Game): ...`"
        )
    for name, value in offered.items():
        listed = value.files if _is_game(value) else getattr(module, "files", None)
        listed = listed if isinstance(listed, list | tuple | str) else None
        paths = tuple(_depends_on(listed, module, path))
        plugin = replace(whole, name=name, stamp=_stamp(paths), listed=paths)
        yield _name(value) if _is_game(value) else name, plugin, _is_game(value)


def _depends_on(listed: Any, module: ModuleType, file: Path) -> Iterator[Path]:
    """The files that it lists, and the modules beside it that it imports."""
    for pattern in [listed] if isinstance(listed, str) else listed or ():
        exact = file.parent / pattern
        names = (
            [pattern]
            if exact.exists()
            else glob.glob(pattern, root_dir=file.parent, recursive=True)
        )
        if not names:
            raise InputError(f"{file}: files: nothing matches {str(pattern)!r} beside this file")
        for path in (file.parent / name for name in names):
            yield from filter(Path.is_file, path.rglob("*")) if path.is_dir() else [path]
    yield from getattr(module, _BESIDE, ())


def _stamp(paths: Iterable[Path]) -> str:
    digests = []
    for path in {path.resolve() for path in paths}:
        with path.open("rb") as file:
            digests.append(path.name + hashlib.file_digest(file, "sha256").hexdigest())
    return hashlib.sha256(" ".join(sorted(digests)).encode()).hexdigest() if digests else ""


def _run_file(plugin: Plugin) -> ModuleType:
    folder, file, code = plugin.folder, str(plugin.file), plugin.code
    module = ModuleType(f"simtiles_plugin_{hashlib.sha256(code).hexdigest()[:16]}")
    module.__file__ = os.path.abspath(os.path.join(folder, file))
    sys.modules[module.__name__] = module  # dataclasses look their module up
    linecache.cache[file] = (len(code), None, code.decode().splitlines(True), file)
    try:
        with _importing_beside(module):
            exec(compile(code, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
        place = f"line {lines[-1]}: " if lines else ""
        raise InputError(
            f"{file}: {place}loading it raised {type(error).__name__}: {error}"
        ) from error
    return module


@contextmanager
def _importing_beside(module: ModuleType) -> Iterator[None]:
    """Let it import from its own folder. Those modules are forgotten, so that edits are seen."""
    folder, before = Path(str(module.__file__)).parent, set(sys.modules)
    sys.path.append(str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.pop(len(sys.path) - 1 - sys.path[::-1].index(str(folder)))
    beside = {}
    for name, loaded in list(sys.modules.items()):
        file, top = (
            vars(loaded).get("__file__") if inspect.ismodule(loaded) else None,
            name.partition(".")[0],
        )
        if (
            file
            and top != "simtiles"
            and file.startswith((f"{folder / top}.py", f"{folder / top}{os.sep}"))
        ):
            beside[name] = Path(file)
    setattr(module, _BESIDE, list(beside.values()))
    for name in beside.keys() - before:
        del sys.modules[name]
