"""How a game's levels can be changed. `suggest` knows only this, and finds out the rest by play."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, ClassVar, TypeAlias

import numpy as np

from simtiles.core.batch import Array
from simtiles.core.english import listing
from simtiles.core.text import Cell, Grid, write_cell, write_grid

EASIER, EITHER, HARDER = -1, 0, 1
_MOST_STEPS = 60
# In cells. A number that changes by a quarter weighs as much as four cells.
_SIZE_OF_A_NUMBER, _SIZE_OF_DOUBLING = 1, 12

# A cell of the grid under a key, or with None the value of a dotted key.
Place: TypeAlias = tuple[str, Cell | None]
Changes: TypeAlias = Mapping[Place, Any]


@dataclass(frozen=True)
class Site:
    """Somewhere that a level can be changed, such as a blocker and its mirror image."""

    family: str  # sites of one family read as one idea, such as "layers of crate"
    way: int  # what it probably does to the level
    steps: Sequence[Changes]  # each is the whole change so far, and goes further than the last
    promise: float = 0  # by the heat maps; the most promising of a family are tried first

    @property
    def is_number(self) -> bool:
        return all(cell is None for _, cell in self.steps[0])

    def step_made(self, changes: Changes) -> int:
        """The furthest of its steps that is among these changes, or -1."""
        made = (n for n, step in enumerate(self.steps) if step.items() <= changes.items())
        return max(made, default=-1)


def by_family(sites: Iterable[Site]) -> dict[str, list[Site]]:
    families: dict[str, list[Site]] = {}
    for site in sites:
        families.setdefault(site.family, []).append(site)
    return families


class Editor(ABC):
    """The edits of one level."""

    KINDS: ClassVar[tuple[str, ...]]  # the words that --edit takes
    DEFAULT_KINDS: ClassVar[tuple[str, ...]]

    def __init__(self, rules: Any, style: Any) -> None:
        self.rules, self.style = rules, style
        self.grids: dict[str, Grid] = {}

    @staticmethod
    def style_of(pack: Sequence[Any]) -> Any:
        """What edits should keep to, given the rules of all levels. It is plain JSON."""
        return {}

    @abstractmethod
    def sites(self, kinds: Collection[str], heat: Mapping[str, Array]) -> Iterable[Site]: ...

    @abstractmethod
    def clauses(self, changes: Changes) -> Iterable[str]:
        """The changes in words, each starting with a verb in lower case."""

    def further_sites(
        self, edited: Any, kinds: Collection[str], heat: Mapping[str, Array]
    ) -> Iterator[Site]:
        """Those of the cells of this level once it is edited, as far as its own grids reach."""
        for site in type(self)(edited, self.style).sites(kinds, heat):
            places = {place for step in site.steps for place in step}
            if all(cell and cell[0] < len(self.grids[key]) for key, cell in places):
                yield site

    def is_there(self, key: str, cell: Cell, token: str) -> bool:
        """Whether the level has that in the cell already, however it is spelled."""
        return self.grids[key][cell[0]][cell[1]] == token

    def keeps_its_idea(self, edited: Any) -> bool:
        return True

    def size(self, changes: Changes) -> float:
        """How much a designer would feel that the level has changed, in cells."""
        numbers = [(key, new) for (key, cell), new in changes.items() if cell is None]
        return len(self.cells(changes)) + sum(self.size_of_number(*each) for each in numbers)

    def size_of_number(self, key: str, new: Any) -> float:
        return size_of_change(self.rules.value_of(key.split(".")), new)

    def cells(self, changes: Changes) -> set[Cell]:
        return {cell for _, cell in changes if cell is not None}

    def values(self, changes: Changes) -> dict[str, Any]:
        """By dotted key, to be laid over the level's rules."""
        grids = {key: [list(row) for row in self.grids[key]] for key, cell in changes if cell}
        for (key, cell), token in changes.items():
            if cell:
                grids[key][cell[0]][cell[1]] = token
        values = {key: value for (key, cell), value in changes.items() if cell is None}
        return values | {key: "\n".join(write_grid(grid)) for key, grid in grids.items()}

    @staticmethod
    def as_typed(values: Mapping[str, Any], typed: Collection[str]) -> dict[str, Any]:
        """The values for a file that has the keys `typed`. None removes a key."""
        return dict(values)

    def sentence(self, changes: Changes) -> str:
        text = "; ".join(self.clauses(changes)) or "leave it as it is"
        return text[0].upper() + text[1:]


@dataclass(frozen=True)
class Idea:
    """A try at a new level."""

    rules: dict[str, Any]  # which may not be valid
    theme: Hashable  # its mechanics and its motif; no two levels of a batch share one


class Drafter(ABC):
    """Invents levels in the style of a pack, given its levels' rules."""

    parents: Sequence[Any]  # the levels that a new one can take after

    def __init__(self, pack: Sequence[Any], can_write: Callable[[str], bool]) -> None:
        """`can_write` says whether the pack's files can have a token on the board."""
        self.pack, self.can_write = pack, can_write

    @abstractmethod
    def idea(self, parent: Any, random: np.random.Generator) -> Idea | None:
        """None if this try did not fit together."""

    @staticmethod
    @abstractmethod
    def idle_mechanics(rules: Any, games: Mapping[str, Array]) -> list[str]:
        """Those that take no part in these games, and threats that never strike."""

    @staticmethod
    @abstractmethod
    def contents(rules: Any, with_layers: bool) -> Grid:
        """Each cell as one word: "" for a plain tile, and "#" for no cell."""


def size_of_change(old: float, new: float) -> float:
    return _SIZE_OF_A_NUMBER + _SIZE_OF_DOUBLING * abs(new - old) / max(old, 1)


def number_sites(
    family: str, key: str, now: int, least: int, most: int, more_is: int
) -> Iterator[Site]:
    """A whole number's way down and its way up."""
    for way, end in ((-more_is, least), (more_is, most)):
        sign, span = (1 if end > now else -1), abs(end - now)
        stride = max(span // _MOST_STEPS, 1)
        if stride > 10:  # a score reads better as a round number
            stride = round(stride, 1 - len(str(stride)))
        if least <= now <= most and span:
            values = range(now + sign * stride, end + sign, sign * stride)
            yield Site(family, way, [{(key, None): value} for value in values])


def grouped(cells: Iterable[Cell], label: Callable[[Cell], str]) -> Iterator[str]:
    """A clause for each label that some cells share, as "LABEL at (6,1) and (6,7)"."""
    groups: dict[str, list[Cell]] = {}
    for cell in sorted(cells):
        groups.setdefault(label(cell), []).append(cell)
    return (f"{words} at {in_a_list(own)}" for words, own in groups.items() if words)


def in_a_list(cells: Iterable[Cell]) -> str:
    """As "(5,0) to (5,4), (6,1) and (6,7)"."""
    runs = groupby(enumerate(sorted(cells)), lambda at: (at[1][0], at[1][1] - at[0]))
    return in_runs([f"({write_cell(cell)})" for _, cell in run] for _, run in runs)


def in_runs(runs: Iterable[Sequence[str]]) -> str:
    """A run of three or more is given by its ends."""
    parts = (part for run in runs for part in ([f"{run[0]} to {run[-1]}"] if run[2:] else run))
    return listing(parts)
