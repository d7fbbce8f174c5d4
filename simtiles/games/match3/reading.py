"""A game's planes as arrays and as text: what a plugin bot sees, and what a trace shows."""

import numpy as np

from simtiles.core.batch import Array, Json, Record, cells_of
from simtiles.core.plane import unpack
from simtiles.core.text import Cell, write_grid
from simtiles.games.match3.kernels import records
from simtiles.games.match3.kernels.numbering import Numbering
from simtiles.games.match3.level.tokens import write_element
from simtiles.games.match3.level.vocabulary import CRATE, EMPTY, GAP, HOLE, JELLY, LETTERS, MARKS
from simtiles.games.match3.rules import Match3Rules

_COLORS = np.array([*LETTERS, ""], object)
_MARKS = np.array(["", *MARKS], object)


class Reader:
    def __init__(self, rules: Match3Rules, numbering: Numbering) -> None:
        self._rules, self._layout, self._numbering = rules, rules.layout, numbering
        slots = {element.slot for element in self._layout.elements.values()}
        given = {"cover": rules.cover, "floor": rules.floor or rules.jelly}
        self._slots = [slot for slot, text in given.items() if text or slot in slots]

    def planes(self, games: Record) -> Array:
        """(..., plane, row, column) flags."""
        return self._grids(games["planes"][..., : self._numbering.count, :])

    def layers(self, planes: Array, name: str) -> Array:
        """An element's layers in each cell, or a fuse's moves."""
        if name not in self._layout.elements:
            return np.zeros_like(planes[..., 0, :, :])
        bits = enumerate(self._numbering.layers[name])
        more = sum(planes[..., plane, :, :] << bit for bit, plane in bits)
        least = 0 if self._layout.elements[name].fuse else 1
        return np.asarray(self._cells_of(planes, name) * (least + more))

    def observe(self, games: Array) -> dict[str, Array]:
        rules, layout, planes = self._rules, self._layout, self.planes(games)
        colors, specials = _tiles(planes)
        layers = {name: self.layers(planes, name) for name in (*rules.elements, *layout.elements)}
        for name, element in layout.elements.items():
            if element.hides:
                colors[self._cells_of(planes, name) > 0] = -1
        left = {
            name: games["left"][:, self._numbering.goal(goal)]
            for name, goal in rules.named_goals.items()
        }
        none = np.zeros(len(games), np.int64)
        listed = [left.get("score", none), left.get("collect", none), left.get(JELLY, none)]
        seen: dict[str, Array] = {
            "colors": colors,
            "specials": specials,
            "holes": np.tile(~self._flags(layout.cells), (len(games), 1, 1)),
            "crates": self.layers(planes, CRATE),
            "jelly": self.layers(planes, JELLY),
            "goals_left": np.stack([*listed, left.get("crates", left.get(CRATE, none))], axis=1),
            "to_collect": games["to_collect"],
            "seconds_left": games["clock"] / 1000 if rules.time_limit else np.zeros(len(games)),
            **{f"layers_{name}": grids for name, grids in layers.items()},
            **{f"left_{name}": amounts for name, amounts in left.items()},
        }
        if layout.flows:
            seen["empty"] = ~seen["holes"] & (planes[:, records.OCCUPIED] == 0)
            seen |= {name: np.tile(grid, (len(games), 1, 1)) for name, grid in self._flow().items()}
        return seen

    def position(self, game: Record) -> Json:
        layout, planes = self._layout, self.planes(game)
        colors, specials = _tiles(planes)
        board = _COLORS[colors] + _MARKS[specials]
        grids = {"board": board} | {slot: np.full(board.shape, ".", object) for slot in self._slots}
        for name, element in layout.elements.items():
            grid, layers = grids.get(element.slot, board), self.layers(planes, name)
            for cell in zip(*self._cells_of(planes, name).nonzero(), strict=True):
                tile = f"{grid[cell]}+" if element.slot == "rider" else ""
                grid[cell] = tile + write_element(name, layers[cell])
        board[board == ""] = EMPTY
        board[~self._flags(layout.cells)] = HOLE
        board[self._flags(layout.gaps)] = GAP
        return {key: write_grid(grid.tolist()) for key, grid in grids.items()}

    def round(self, journal: Array, before: Record) -> Json:
        """What a round did, from its journal and the game as it was."""
        colors, names = _tiles(self.planes(before))[0], list(self._layout.elements)
        found: dict[int, list[tuple[list[int], int]]] = {event: [] for event in records.EVENTS}
        for entry, grid in zip(journal.tolist(), self._grids(journal["cells"]), strict=True):
            found[entry[0]] += [(cell, entry[1]) for cell in cells_of(grid)]

        def tile(cell: list[int], plane: int) -> str:
            colored = self._rules.colored_specials and plane != records.RAINBOW
            color = _COLORS[colors[tuple(cell)]] if colored else ""
            return str(color + _MARKS[1 + plane - records.ROW])

        played: Json = {
            "cleared": [cell for cell, _ in found[records.CLEARED]],
            "made": [
                {"cell": c, "tile": tile(c, plane)} for c, plane in sorted(found[records.MADE])
            ],
            "fired": [cell for cell, _ in found[records.FIRED]],
        }
        if not self._rules.is_plain:
            for key, event in (("hit", records.HIT), ("broken", records.BROKEN)):
                played[key] = [{"cell": c, "element": names[n]} for c, n in sorted(found[event])]
        return played

    def _cells_of(self, planes: Array, name: str) -> Array:
        return planes[..., self._numbering.plane[name], :, :]

    def _flow(self) -> dict[str, Array]:
        paths, columns = self._layout.paths, self._layout.columns
        nexts = np.full((self._layout.rows, columns), -1)
        for cell, (row, column) in paths.nexts.items():
            nexts[cell] = row * columns + column
        belts = np.full_like(nexts, -1)
        for cell, (row, column) in paths.belts.items():
            belts[cell] = row * columns + column
        walls = [sorted(wall) for wall in paths.walls]
        return {
            "next": nexts,
            "belts": belts,
            "spawners": self._flags(paths.spawners),
            "exits": self._flags(paths.exits),
            "wall_right": self._flags({one for one, other in walls if one[0] == other[0]}),
            "wall_below": self._flags({one for one, other in walls if one[1] == other[1]}),
        }

    def _grids(self, stored: Array) -> Array:
        return unpack(stored, self._layout.rows, self._layout.columns)

    def _flags(self, cells: set[Cell]) -> Array:
        flags = np.zeros((self._layout.rows, self._layout.columns), bool)
        if cells:
            flags[tuple(zip(*cells, strict=True))] = True
        return flags


def _tiles(planes: Array) -> tuple[Array, Array]:
    """Colors (-1 for none) and specials (0 for none, then in the order of `MARKS`)."""
    low, mid, high, colored, *marked = np.moveaxis(planes, -3, 0)[: records.PROPELLER + 1]
    specials = sum(number * grids for number, grids in enumerate(marked, 1))
    return np.where(colored, low + 2 * mid + 4 * high, -1), np.asarray(specials)
