"""What a level's file holds beyond all that its format reads. It may change play."""

import re
from collections.abc import Mapping, Sequence

from simtiles.core.errors import InputError
from simtiles.documents.pattern import unescaped

_UNSET = re.compile(r"(-?0+(\.0*)?)?|false|null|~")


def is_unset(text: str) -> bool:
    """Whether it is a zero or a blank, such as editors give a field that a level does not use."""
    return bool(_UNSET.fullmatch(text.strip().lower()))


def the_field(name: str) -> str:
    return f"the field {name[:100] if name.isprintable() else repr(name[:100])}"


def the_code(code: str, field: str) -> str:
    return f"the code {code[:40]!r} of {field}"


class UnmappedError(InputError):
    def __init__(self, places: Mapping[str, str]) -> None:
        super().__init__()
        self.places = places  # for each thing, such as "the field wind", its first place or ""


class Ignored:
    """Patterns of fields. A bare name matches at any depth, and a path may skip lists' numbers."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self._names, self._paths = (
            re.compile("|".join(_regex(p) for p in patterns if ("." in p) == dotted) or "(?!)")
            for dotted in (False, True)
        )

    def covers(self, path: Sequence[str | int]) -> bool:
        if self._names.match(str(path[-1]).lower()):
            return True
        spellings = (map(str, path), (part for part in path if isinstance(part, str)))
        return any(self._paths.match(".".join(parts).lower()) for parts in spellings)

    def covers_any_end(self, path: Sequence[str]) -> bool:
        """A kit's fields lie under several others, which a user need not name."""
        return any(self.covers(path[start:]) for start in range(len(path)))


def _regex(pattern: str) -> str:
    parts = map(unescaped, re.split(r"(?<!\\)\*", pattern.strip().lower()))
    return "(?s:{})\\Z".format(".*".join(map(re.escape, parts)))
