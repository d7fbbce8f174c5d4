"""Files in a run folder that a user works on, and that outlive the run: suggestions, and changes.

A list beside them says what was written, so that only that is ever replaced, and only unedited.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from simtiles.store.files import checksum, write_file, writing

LIST = ".written.json"


class Keepsakes:
    """Those of one folder. Each belongs to a subject, such as a level."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._written = folder, dict[str, dict[str, str]]()
        with suppress(OSError, ValueError, TypeError, AttributeError):
            stored = json.loads((folder / LIST).read_bytes())
            self._written = {subject: dict(files) for subject, files in stored.items()}

    def unedited(self, subject: str) -> list[Path]:
        found = []
        for name, expected in self._written.get(subject, {}).items():
            path = self._folder / name
            with suppress(OSError):
                is_inside = path.resolve().is_relative_to(self._folder.resolve())
                found += [path] if is_inside and checksum(path.read_bytes()) == expected else []
        return found

    def replace(self, subject: str, contents: Mapping[str, bytes]) -> dict[str, str]:
        """Gives the name that each file got, which is another if its own was taken."""
        for path in self.unedited(subject):
            with writing(path):
                path.unlink()
        names, self._written[subject] = {}, {}
        for wanted, content in contents.items():
            names[wanted] = name = self._free_name(Path(wanted))
            write_file(self._folder / name, content)
            self._written[subject][name] = checksum(content)
        return names

    def save(self) -> None:
        write_file(self._folder / LIST, json.dumps(self._written))

    def _free_name(self, wanted: Path) -> str:
        names = (wanted.with_stem(wanted.stem + f"_{n}" * (n > 1)) for n in count(1))
        return next(name for name in names if not (self._folder / name).exists()).as_posix()
