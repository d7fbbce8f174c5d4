"""Our grids, from all the grids and lists of cells that a mapping names."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import accumulate, pairwise
from operator import iadd
from typing import Any, TypeAlias

from simtiles.core.errors import InputError
from simtiles.core.notation import BOARD, PLAIN, Notation
from simtiles.core.text import write_cell
from simtiles.documents.document import GRID
from simtiles.documents.unmapped import the_code
from simtiles.scenario.mapping.cell_lists import CellList
from simtiles.scenario.mapping.grids import Codes, MappedGrid
from simtiles.scenario.mapping.rows import Rows

Part: TypeAlias = MappedGrid | CellList
CellCodes: TypeAlias = tuple[Codes, ...]  # by part
CellTokens: TypeAlias = tuple[str, ...]  # by grid


@dataclass(slots=True)
class StoredBoard:
    widths: list[int]  # of each row as the file has it, which may be with a cell to spare
    layers: list[Sequence[str | int | Codes]]  # for each part, its cells in reading order

    @property
    def keys(self) -> Iterator[Hashable]:
        return zip(*self.layers, strict=True)

    @property
    def rows(self) -> list[list[CellCodes]]:
        layers = ([c if isinstance(c, tuple) else (str(c),) for c in each] for each in self.layers)
        cells = list(zip(*layers, strict=True))
        return [cells[span] for span in _spans(*self.widths)]


@lru_cache(maxsize=256)
def _spans(*widths: int) -> tuple[slice, ...]:
    return tuple(slice(*ends) for ends in pairwise(accumulate(widths, initial=0)))


class Board:
    def __init__(self, grids: list[MappedGrid], lists: list[CellList], notation: Notation) -> None:
        """The first grid is the board's own. Each part lies over those before it."""
        self.notation, self.grids, self._fill = notation, grids, grids[0].keys.fill
        self.lists = sorted(lists, key=lambda each: not each.is_whole_rows)
        self.parts: list[Part] = [*grids, *self.lists]
        self._known: dict[Hashable, CellTokens] = {}

    def stored(self, level: Any, has_short_rows: bool) -> StoredBoard:
        found = [grid.cells(level) for grid in self.grids]
        widths = self._widths(level, found, has_short_rows)
        layers: list[Sequence[str | int | Codes]] = [
            grid.codes(rows) or [()] * sum(widths)
            for grid, rows in zip(self.grids, found, strict=True)
        ]
        layers += [reduce(iadd, each.codes(level, widths), []) for each in self.lists]
        return StoredBoard(widths, layers)

    def read(
        self, level: Any, has_short_rows: bool, unmapped: dict[str, str]
    ) -> tuple[dict[str, str], set[str]]:
        """Our grids that hold anything, and their tokens. Unknown codes go into `unmapped`."""
        stored = self.stored(level, has_short_rows)
        if not all(cells := list(map(self._known.get, stored.keys))):
            if not self._learn(stored, unmapped):
                return {}, set()
            cells = list(map(self._known.get, stored.keys))
        layers, spans = list(zip(*cells, strict=True)), list(_spans(*stored.widths))
        spare = (self.notation.EMPTY, self._fill if self.grids[0].keys.from_ is None else "")
        for row in range(1, len(spans), 2) if has_short_rows else ():
            if stored.widths[row] == stored.widths[0] and layers[0][spans[row].stop - 1] in spare:
                spans[row] = slice(spans[row].start, spans[row].stop - 1)
        used = {
            key: layer
            for key, layer in zip(self.notation.GRIDS, layers, strict=True)
            if key == BOARD or layer.count(PLAIN) < len(layer)
        }
        grids = {
            k: "\n".join(map(" ".join, map(layer.__getitem__, spans))) for k, layer in used.items()
        }
        return grids, set[str]().union(*used.values())

    def tokens(self, cell: CellCodes) -> CellTokens:
        """Its codes are all known."""
        notation, (board, *others) = self.notation, self.notation.GRIDS
        tokens = {board: self._fill} | dict.fromkeys(others, PLAIN)
        listed: dict[str, tuple[str, str]] = {}  # by grid, what a list has put there
        for part, codes in zip(self.parts, cell, strict=True):
            is_list = isinstance(part, CellList) and not part.is_whole_rows
            for key, token in (e for c in codes for e in (part.legend.tokens(c) or {}).items()):
                if key == board and token in notation.HOLES:
                    return token, *[PLAIN] * len(others)
                if token == PLAIN and not is_list and part is not self.grids[0]:
                    continue
                tokens[key] = notation.over(tokens[key], token)
                if is_list and tokens[key] == token:
                    first, name = listed.setdefault(key, (token, part.name))
                    if first != token:
                        raise InputError(f"{name} puts {first} there, and {part.name} puts {token}")
        return tuple(tokens.values())

    def _learn(self, stored: StoredBoard, unmapped: dict[str, str]) -> bool:
        """Works out each cell that is new. Gives whether all their codes are known."""
        are_known, keys = True, stored.keys
        for r, row in enumerate(stored.rows):
            for c, (cell, key) in enumerate(zip(row, keys, strict=False)):
                if key in self._known:
                    continue
                place, pairs = f"cell {write_cell((r, c))}", zip(self.parts, cell, strict=True)
                unknown = [(p, k) for p, codes in pairs for k in codes if not p.legend.has(k)]
                for part, code in unknown:
                    unmapped.setdefault(the_code(code, part.name), place)
                    are_known = False
                try:
                    if not unknown:
                        self._known[key] = self.tokens(cell)
                except InputError as error:
                    raise InputError(f"{place}: {error}; keep one") from None
        return are_known

    def _widths(self, level: Any, found: Sequence[Rows], has_short_rows: bool) -> list[int]:
        shapes: Mapping[MappedGrid, list[int]] = {
            grid: list(map(len, codes))
            for grid, codes in zip(self.grids, found, strict=True)
            if codes
        }
        rows, columns = self.grids[0].size(level)
        widths = next(iter(shapes.values()), [columns or 0] * (rows or 0))
        if not (widths and widths[0]):
            raise InputError("it has no grid; give level_format's board `rows` and `columns`")
        for grid, own in shapes.items():
            height, width = grid.size(level)
            height, width = height or rows or len(widths), width or columns or widths[0]
            if len(own) != height:
                raise InputError(f"{grid.name}: it has {len(own)} rows, but should have {height}")
            for row, length in enumerate(own if set(own) != {width} else ()):
                if length != width and not (has_short_rows and row % 2 and length == width - 1):
                    title = "; a title above it needs a pattern in `header`" if row < 2 else ""
                    raise InputError(
                        f"{grid.name}: row {row} from the top has {length} cells, but should have "
                        f"{width}{title if grid.name == GRID else ''}"
                    )
            if own != widths:
                raise InputError(f"{grid.name}: it is not of the same size as the other grids")
        return widths
