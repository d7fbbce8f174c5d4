"""Writing files whole or not at all."""

import json
import math
import os
import re
import secrets
import shutil
import stat
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

from simtiles.core.cleanup import uninterrupted
from simtiles.core.errors import InputError, RunError

_UNSAFE = re.compile(
    r"""(?i)[\x00-\x1f<>:"/\\|?*]|^[.-]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)"""
)
PathLike: TypeAlias = str | os.PathLike[str]
TEMPORARY = ".simtiles-draft"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"cannot write {path}: {error.strerror or error}; "
            "make room, fix the permissions or close any program that has it open, then run the "
            "command again to resume"
        ) from None


def is_held_open(path: Path) -> bool:
    """Windows will not replace a file that Excel has open, nor even rename it to itself."""
    try:
        os.rename(path, path)
    except PermissionError:
        return path.is_file() and os.access(path.parent, os.W_OK)
    except OSError:
        pass
    return False


def write_file(path: Path, content: str | bytes | Iterable[bytes]) -> None:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    with writing(path):
        if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
            _write_pieces(path, data)
            return
        with _drafted(path, data) as (draft, target):
            draft.replace(target)


def write_new_file(path: Path, content: bytes) -> None:
    """In a folder that is there, and is ours alone. It takes half as long as `write_file`."""
    draft = Path(f"{path}{TEMPORARY}")
    with writing(path):
        draft.write_bytes(content)
        os.replace(draft, path)


def create_files(contents: Mapping[Path, bytes]) -> None:
    """All of these files or none, and never over one that has appeared since the command began."""
    with uninterrupted(), ExitStack() as undo:
        for path, content in contents.items():
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    file = path.open("xb")
                except FileExistsError:
                    raise InputError(
                        f"{path} has appeared meanwhile; move it, and run the command again. "
                        "Nothing was written"
                    ) from None
                undo.callback(path.unlink)
                with file:
                    file.write(content)
        undo.pop_all()


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Replace all of these files, or none."""
    before, replaced = {path: path.read_bytes() for path in contents}, []
    with uninterrupted(), ExitStack() as drafts:
        moves = {}
        for path, content in contents.items():
            with writing(path):
                moves[path] = drafts.enter_context(_drafted(path, content))
        try:
            for path, (draft, target) in moves.items():
                with writing(path):
                    replaced.append(path)
                    draft.replace(target)
        except BaseException:
            for path in replaced:
                if path.read_bytes() != before[path]:
                    write_file(path, before[path])
            raise


@contextmanager
def _drafted(path: Path, data: bytes | Iterable[bytes]) -> Iterator[tuple[Path, Path]]:
    """Gives a new file with this content and the old one's mode, and the file to replace."""
    target = path.resolve() if path.is_symlink() else path
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(8)}{TEMPORARY}")
    try:
        _write_pieces(draft, data)
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        yield draft, target
    finally:
        with suppress(OSError):
            draft.unlink()


def is_read_only(path: Path) -> bool:
    """By its mode too: root may write anything, but version control marks files so for a reason."""
    return not (os.access(path, os.W_OK) and path.stat().st_mode & stat.S_IWUSR)


def _write_pieces(path: Path, data: bytes | Iterable[bytes]) -> None:
    if isinstance(data, bytes):
        path.write_bytes(data)
        return
    with path.open("wb") as file:
        file.writelines(data)


def is_safe_stem(name: str) -> bool:
    """Whether every system takes it as a file's name, and as nothing more."""
    return len(name.encode()) <= 200 and not _UNSAFE.search(name)


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """A safe one for each name, unlike all others whatever their letter case."""
    stems: dict[str, str] = {}
    for name in names:
        stem = _UNSAFE.sub("_", name[:48])
        stems[name] = name if is_safe_stem(name) else f"{stem}-{checksum(name)}"
    return stems


def to_json(value: Any, indent: int | None = 2) -> str:
    """Strict JSON, in which a number that is not finite is null."""
    try:
        return json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False)
    except ValueError:  # most values have no such number, and looking for one is slow
        return json.dumps(_finite(value), indent=indent, ensure_ascii=False, allow_nan=False)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def checksum(content: str | bytes) -> str:
    """Enough to notice an accident; no proof against forgery."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return f"{zlib.crc32(data):08x}"


def path_from(folder: Path, path: PathLike) -> str:
    """A way to the file that still holds when the whole project has moved."""
    try:
        return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder))).as_posix()
    except ValueError:  # on another drive
        return os.path.realpath(path)
