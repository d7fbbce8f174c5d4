"""Our grids, from all the grids and lists of cells that a mapping names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from simtiles.core.errors import InputError
from simtiles.core.notation import PLAIN, Notation
from simtiles.core.text import Grid, write_cell
from simtiles.scenario.mapping.cell_lists import CellList
from simtiles.scenario.mapping.grids import CodeGrid, Codes, MappedGrid

Part: TypeAlias = MappedGrid | CellList
CellCodes: TypeAlias = tuple[Codes, ...]  # by part
CellTokens: TypeAlias = tuple[str, ...]  # by grid


@dataclass(frozen=True)
class StoredBoard:
    widths: list[int]  # of each row as the file has it, which may be with a cell to spare
    cells: list[list[CellCodes]]


class Board:
    def __init__(self, grids: list[MappedGrid], lists: list[CellList], notation: Notation) -> None:
        """The first grid is the board's own. Each part lies over those before it."""
        self.notation, self.grids, self._fill = notation, grids, grids[0].keys.fill.strip().lower()
        self.parts: list[Part] = [*grids, *sorted(lists, key=lambda each: not each.is_whole_rows)]
        self._known: dict[CellCodes, CellTokens] = {}

    def stored(self, level: Any, has_short_rows: bool) -> StoredBoard:
        found = [grid.codes(grid.cells(level)) for grid in self.grids]
        widths = self._widths(level, found, has_short_rows)
        bare: CodeGrid = [[()] * width for width in widths]
        layers = [codes or bare for codes in found]
        layers += [part.codes(level, widths) for part in self.parts if isinstance(part, CellList)]
        rows = zip(*layers, strict=True)
        return StoredBoard(widths, [list(zip(*row, strict=True)) for row in rows])

    def read(self, level: Any, has_short_rows: bool, unmapped: dict[str, str]) -> dict[str, Grid]:
        """Our grids that hold anything; none if a code is unknown, which goes into `unmapped`."""
        stored, known = self.stored(level, has_short_rows), self._known
        try:
            cells = [[known[cell] for cell in row] for row in stored.cells]
        except KeyError:
            if not self._learn(stored, unmapped):
                return {}
            cells = [[known[cell] for cell in row] for row in stored.cells]
        is_filled = self.grids[0].keys.from_ is None
        spare = (self.notation.EMPTY, self._fill if is_filled else "")
        for row in cells[1::2] if has_short_rows else ():
            if len(row) == stored.widths[0] and row[-1][0] in spare:
                row.pop()
        used = set[CellTokens]().union(*cells)
        return {
            key: [[cell[number] for cell in row] for row in cells]
            for number, key in enumerate(self.notation.GRIDS)
            if not number or any(cell[number] != PLAIN for cell in used)
        }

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
        are_known = True
        for r, row in enumerate(stored.cells):
            for c, cell in ((c, cell) for c, cell in enumerate(row) if cell not in self._known):
                place = f"cell {write_cell((r, c))}"
                pairs = (
                    (p, code) for p, codes in zip(self.parts, cell, strict=True) for code in codes
                )
                unknown = [(part, code) for part, code in pairs if part.legend.tokens(code) is None]
                for part, code in unknown:
                    unmapped.setdefault(f"the code {code[:40]!r} of {part.name}", place)
                    are_known = False
                try:
                    self._known |= {} if unknown else {cell: self.tokens(cell)}
                except InputError as error:
                    raise InputError(f"{place}: {error}; keep one") from None
        return are_known

    def _widths(self, level: Any, found: Sequence[CodeGrid], has_short_rows: bool) -> list[int]:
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
                    raise InputError(
                        f"{grid.name}: row {row} from the top has {length} cells, but should have "
                        f"{width}"
                    )
            if own != widths:
                raise InputError(f"{grid.name}: it is not of the same size as the other grids")
        return widths
