"""Finding a level from what someone typed: in a flag, a check, a sheet or a log."""

import re
from collections import defaultdict
from collections.abc import Iterable
from unicodedata import normalize

from simtiles.core.errors import InputError, suggest
from simtiles.core.text import fold_name

_NUMBERED = re.compile(
    r"'?(?:level|lvl?|l|stage)?[\s_#.-]*([0-9]{1,9}(?:[.,]00?|(?:\.[0-9]+)?e\+?0?[0-9])?)"
)


class LevelFinder:
    """Finds a level by its name, its file's name, or its number."""

    def __init__(self, levels: Iterable[str]) -> None:
        self.levels = list(levels)
        self._by_name = {fold_name(level): level for level in self.levels}
        self._by_number: dict[int, list[str]] = defaultdict(list)
        for level in self.levels:
            if numbers := re.findall("[0-9]{1,9}", level):
                # The number that sets it apart leads, as in 03-puddle, or else comes last.
                self._by_number[int(numbers[0 if level[0].isdigit() else -1])].append(level)

    def by_name(self, typed: str) -> str | None:
        name = fold_name(typed)
        stem = re.sub(r".*[/\\]|\.(toml|json|txt|asset)$", "", name[-300:])
        return self._by_name.get(name) or self._by_name.get(stem)

    def fitting(self, typed: str) -> list[str]:
        if level := self.by_name(typed):
            return [level]
        plain = re.sub(r"(?<=[0-9])[, ](?=[0-9]{3}$)", "", normalize("NFKC", typed).lower())
        found = _NUMBERED.fullmatch(plain)
        number = float(found[1].replace(",", ".")) if found else -1.0
        return self._by_number.get(int(number), []) if number.is_integer() else []


def pick_name(wanted: str, names: Iterable[str], key: str, where: str) -> str:
    by_folded = {fold_name(name): name for name in names}
    if fold_name(wanted) not in by_folded and key == "level":
        if (fitting := LevelFinder(by_folded.values()).fitting(wanted))[1:]:
            raise InputError(
                f"{where}: level {wanted} could be {fitting[0]} or {fitting[1]}; give its name"
            )
        wanted = fitting[0] if fitting else wanted
    if fold_name(wanted) not in by_folded:
        raise InputError(f"{where}: no {key} {wanted!r}; {suggest(wanted, by_folded.values())}")
    return by_folded[fold_name(wanted)]
