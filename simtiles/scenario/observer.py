"""Seeing what a plugin reads as it loads and plays, through Python's audit events."""

import os
import re
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from types import FrameType
from typing import Any

from simtiles.scenario.evidence import (
    CHANGED,
    EXISTS,
    FILE,
    FOLDER,
    NATIVE,
    PACKAGE,
    VARIABLE,
    Evidence,
    state_of,
    weight_of,
)

MOST_READS = 1000  # each part lists them all
_PROCESS = "starts a process"
# After one of these events, anything may be read without an event.
_UNSEEN = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec", "os.fork"), _PROCESS),
    **dict.fromkeys(("os.posix_spawn", "os.spawn", "os.startfile"), _PROCESS),
    "socket.connect": "uses the network",
    "sqlite3.connect": "uses a database",
    "ctypes.dlopen": NATIVE,
}
_STAT, _GETENV = "simtiles.stat", "simtiles.getenv"  # Python has no events for these
_EVENTS = {*_UNSEEN, "open", "import", "os.listdir", "os.scandir", _STAT, _GETENV}
# These read only for their own ends. Those, and the known others, read a user's file only
# through Python, though they have native code.
_SELF_CONTAINED = ("numba", "llvmlite", "pydantic", "pydantic_core")
_KNOWN = (*_SELF_CONTAINED, "numpy", "scipy", "yaml")
_PYTHON, _SIMTILES, _USERS = "<python>", "<simtiles>", "<users>"
_OUR_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
_PYTHONS_FOLDERS = (
    sysconfig.get_path("stdlib") + os.sep,
    os.path.join(sys.base_prefix, "DLLs", ""),
    "<frozen ",
)
# The modules through which a user's code is called.
_CALLERS = re.compile(r"simtiles\.(own\..*|play\.plugin_bot|scenario\.(plugins|model|schema))")
_active: list["Observer"] = []
_lock = threading.Lock()
_stat = os.stat


class Observer:
    """All that one command's plugins have read in this process, any of which they may hold."""

    def __init__(self) -> None:
        self._reads: dict[str, str] = {}
        self._unseen = ""
        self._versions: dict[str, tuple[int, int] | None] = {}  # of files, by their whole paths
        self._written: set[str] = set()

    @property
    def evidence(self) -> Evidence:
        return Evidence(dict(self._reads), self._unseen)

    @contextmanager
    def watching(self) -> Iterator[None]:
        _install()
        with _lock:
            _active.append(self)
            os.stat = _noted_stat
        try:
            yield
        finally:
            with _lock:
                _active.remove(self)
                os.stat = _noted_stat if _active else _stat

    def forget_imports(self) -> None:
        """So that the user's modules which it imported are read again, with any edits."""
        for name, module in list(sys.modules.items()):
            if getattr(module, "__dict__", {}).get("__file__") in self._versions:
                del sys.modules[name]
                parent, _, child = name.rpartition(".")
                getattr(sys.modules.get(parent), "__dict__", {}).pop(child, None)

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _UNSEEN:
            self._note_unseen(_UNSEEN[event])
        elif event == _GETENV:
            self._note(f"{VARIABLE}:{arguments[0]}")
        elif event == "import":  # only an extension module comes with its file
            if arguments[1] and _owner(arguments[1]) not in (_PYTHON, *_KNOWN):
                self._note_unseen(NATIVE)
        elif not isinstance(arguments[0], int):
            self._hear_of_path(event, os.path.abspath(os.fsdecode(arguments[0] or ".")), arguments)

    def _hear_of_path(self, event: str, path: str, arguments: tuple[Any, ...]) -> None:
        owner = _owner(path)
        if owner in (_PYTHON, _SIMTILES, *_KNOWN):
            return
        if owner != _USERS:
            self._note(f"{PACKAGE}:{owner}")
        elif event != "open":
            self._note(f"{EXISTS if event == _STAT else FOLDER}:{_from_here(path)}")
        elif arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
            if (arguments[2] & os.O_RDWR) or path in self._versions:
                self._note_unseen("reads a file that it writes")
                self._reads.pop(f"{FILE}:{_from_here(path)}", None)  # a change there is no edit
        else:
            self._hear_of_file(_source_of(path))

    def _hear_of_file(self, path: str) -> None:
        if path in self._written:
            self._note_unseen("reads a file that it writes")
        elif path.startswith(("/dev/", "/proc/", "/sys/")):
            self._note_unseen(f"reads {path}")
        elif self._versions.get(path, ()) != (version := _version_of(path)):
            self._versions[path] = version
            read = f"{FILE}:{_from_here(path)}"
            if read in self._reads and self._reads[read] != state_of(read):
                self._reads[read] = CHANGED
            self._note(read)

    def _note_unseen(self, what: str) -> None:
        self._unseen = max(self._unseen, what, key=weight_of)

    def _note(self, read: str) -> None:
        if len(self._reads) >= MOST_READS:
            self._note_unseen(f"reads over {MOST_READS:,} files")
        elif read not in self._reads:
            self._reads[read] = state_of(read)


def _version_of(path: str) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = _stat(path)
        return status.st_mtime_ns, status.st_size
    return None


def _source_of(path: str) -> str:
    with suppress(ValueError):
        return source_from_cache(path) if path.endswith(".pyc") else path
    return path


def _from_here(path: str) -> str:
    with suppress(ValueError):  # it is on another drive
        return os.path.relpath(path).replace(os.sep, "/")
    return path


@cache
def _owner(path: str) -> str:
    """Whose file it is: Python's, ours, a user's, or else an installed package's, by name."""
    if path.startswith(_OUR_FOLDER):
        return _SIMTILES
    if found := re.search(r"[/\\](?:site|dist)-packages[/\\](?:__pycache__[/\\])?(\w+)", path):
        return found[1]
    return _PYTHON if path.startswith(_PYTHONS_FOLDERS) else _USERS


def _is_a_plugins_doing(frame: FrameType | None) -> bool:
    """Rather than ours, a known library's own business, or that of a thread of some other tool."""
    has_users_code = False
    while frame:
        owner = _owner(frame.f_code.co_filename)
        if owner == _SIMTILES:
            return bool(_CALLERS.fullmatch(frame.f_globals["__name__"]))
        is_loading = owner in _KNOWN and frame.f_code.co_name == "<module>"
        if (is_loading or owner in _SELF_CONTAINED) and not has_users_code:
            return False
        has_users_code |= owner == _USERS
        frame = frame.f_back
    return has_users_code and threading.current_thread() is not threading.main_thread()


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if not (_active and event in _EVENTS):
        return
    frame = sys._getframe(2 if event in (_STAT, _GETENV) else 1)
    # An import lists folders, and writes bytecode. Only the file that it finds counts.
    is_importing = frame.f_code.co_filename.startswith("<frozen importlib")
    if is_importing and event != "import" and frame.f_code.co_name != "get_data":
        return
    if _is_a_plugins_doing(frame):
        for observer in set(_active):
            observer.hear(event, arguments)


def _noted_stat(path: Any, *more: Any, **options: Any) -> os.stat_result:
    """A plugin may only ask whether a file is there."""
    with suppress(TypeError, ValueError):  # which the real call reports
        _hear(_STAT, (path,))
    return _stat(path, *more, **options)


class _NotedEnvironment(os._Environ):  # type: ignore[type-arg]
    def __getitem__(self, name: str) -> Any:
        _hear(_GETENV, (name,))
        return super().__getitem__(name)


@cache
def _install() -> None:
    """For good, since a hook cannot be removed. Both do nothing while no plugin runs."""
    sys.addaudithook(_hear)
    os.environ.__class__ = _NotedEnvironment
