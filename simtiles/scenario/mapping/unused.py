"""The fields of a level that are set, but that a mapping neither reads nor ignores."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from simtiles.core.errors import InputError
from simtiles.documents.fields import MAX_DEPTH
from simtiles.documents.unmapped import Ignored, is_unset
from simtiles.scenario.mapping.grids import EACH, WRAPPER
from simtiles.scenario.mapping.paths import FieldPath, as_text

Place: TypeAlias = tuple[str | int, ...]  # a path in which lists' numbers are numbers


class UnusedFields:
    def __init__(self, read: Iterable[FieldPath], ignored: Ignored) -> None:
        self._ignored = ignored
        self._read = frozenset(tuple(part.lower() for part in path) for path in read)
        self._known: dict[Place, frozenset[FieldPath] | None] = {(): self._read}

    def among(self, level: Any, skips_unity_fields: bool = False) -> list[str]:
        """Each is named once, with no lists' numbers, and not also by what it holds."""
        if () in self._read:
            return []
        if skips_unity_fields and isinstance(level, dict):
            level = {key: value for key, value in level.items() if not key.startswith("m_")}
        return list(dict.fromkeys(map(_name_of, self._within(level, ()))))

    def _within(self, holder: Any, place: Place, counts_zeros: bool = False) -> Iterator[Place]:
        if len(place) > MAX_DEPTH:
            raise InputError(f"{place[0]}: it is nested over {MAX_DEPTH} deep; flatten it")
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if (rest := self._read_within(own := (*place, key))) is None:
                continue
            if not isinstance(value, dict | list):
                if not is_unset(text := as_text(value)) or (counts_zeros and text == "0"):
                    yield own
            elif rest:
                yield from self._within(value, own)
            else:
                # A list of one zero may name the first column or cell.
                is_one_item = isinstance(value, list) and len(value) == 1
                if next(self._within(value, own, counts_zeros or is_one_item), None):
                    yield own

    def _read_within(self, place: Place) -> frozenset[FieldPath] | None:
        """The paths onward from it that are read; None if all of it is read or ignored."""
        if place not in self._known:
            parts = (
                (str(last), EACH) if isinstance(last := place[-1], int) else (last.lower(), WRAPPER)
            )
            rest = frozenset(path[1:] for path in self._known[place[:-1]] or () if path[0] in parts)
            is_covered = () in rest or self._ignored.covers(place)
            self._known[place] = None if is_covered else rest
        return self._known[place]


def _name_of(place: Place) -> str:
    *above, last = place
    return ".".join([*(part for part in above if isinstance(part, str)), str(last)])
