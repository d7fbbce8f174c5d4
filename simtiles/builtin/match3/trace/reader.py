"""A game's planes as arrays and as text: what a plugin bot sees, and what a trace shows."""

from functools import cached_property, partial

import numpy as np

from simtiles.builtin.common.goal_places import GoalPlaces
from simtiles.builtin.common.goals import LETTERS
from simtiles.builtin.match3 import constants
from simtiles.builtin.match3.level.layout import GRIDS
from simtiles.builtin.match3.level.outline import block_at
from simtiles.builtin.match3.level.specials import MARKS
from simtiles.builtin.match3.level.tokens import write_element
from simtiles.builtin.match3.level.vocabulary import CRATE, EMPTY, GAP, HOLE, JELLY
from simtiles.builtin.match3.packing.numbering import Numbering
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.compile.plane import SIDE
from simtiles.core.batch import Array, Json
from simtiles.core.cells import unpack
from simtiles.core.text import Cell, Memo, write_grid

_MARKS = list(MARKS)
_HOLE, _GAP = -1, -2  # in place of a cell's code


class BoardReader:
    def __init__(self, rules: Match3Rules, numbering: Numbering, goals: GoalPlaces) -> None:
        self._goals = goals
        self._rules, self._layout, self._numbering = rules, rules.layout, numbering
        slots = {element.slot for element in self._layout.elements.values()}
        self._slots = [slot for slot in GRIDS[1:] if getattr(rules, slot) or slot in slots]
        self._tokens = {grid: Memo(partial(self._token, grid)) for grid in ("board", *self._slots)}

    @cached_property
    def _planes_of(self) -> dict[str, list[int]]:
        """For each grid, the planes that make its tokens. A cell's code has a bit for each."""
        tiles = range(constants.PLAIN_PLANES if self._rules.is_plain else constants.OCCUPIED)
        planes_in = self._numbering.planes_in
        board = [*tiles, *planes_in("piece", "rider")]
        return {"board": board} | {slot: planes_in(slot) for slot in self._slots}

    @cached_property
    def _spots(self) -> Array:
        return np.add.outer(
            np.arange(self._layout.rows), SIDE * np.arange(self._layout.columns)
        ).ravel()

    @cached_property
    def _no_cell(self) -> Array:
        holes, gaps = ~self._flags(self._layout.cells), self._flags(self._layout.gaps)
        return np.ravel(np.where(gaps, _GAP, holes * _HOLE))

    def planes(self, stored: Array) -> Array:
        """(..., plane, row, column) flags."""
        layout = self._layout
        return unpack(stored[..., : self._numbering.count, :], layout.rows, layout.columns)

    def cells_of(self, stored: Array, name: str) -> Array:
        """All the cells of an element, as stored planes. What is buried keeps only its top left."""
        element, cells = self._layout.elements[name], stored[..., self._numbering.plane[name], :]
        if element.slot != "buried":
            return cells
        shifted = (
            np.roll(cells, right, -1) << down for down, right in block_at((0, 0), element.size)
        )
        return np.asarray(sum(shifted))

    def layers(self, planes: Array, name: str) -> Array:
        """An element's layers in each cell, or a fuse's moves."""
        if name not in self._layout.elements:
            return np.zeros_like(planes[..., 0, :, :])
        element, bits = self._layout.elements[name], enumerate(self._numbering.layers[name])
        more = sum(planes[..., plane, :, :] << (0 if element.needs else bit) for bit, plane in bits)
        least = 0 if element.fuse or element.needs else 1
        return np.asarray(self._cells_of(planes, name) * (least + more))

    def _seen_of(self, games: Array, planes: Array, name: str) -> Json:
        """What a player sees of an element, beyond where it lies."""
        element, layers = self._layout.elements[name], self._numbering.layers[name]
        if element.needs:
            colors = sum(
                planes[:, plane].astype(np.int16) << bit for bit, plane in enumerate(layers)
            )
            return {f"needs_{name}": self._cells_of(planes, name) * colors}
        if element.slot != "buried":
            return {}
        floors = (n for n, e in self._layout.elements.items() if e.slot == "floor" and not e.paints)
        bare = sum(self._cells_of(planes, floor) for floor in floors) == 0
        offsets = block_at((0, 0), element.size)
        shows = sum(np.roll(bare, (-down, -right), (1, 2)) for down, right in offsets) > 0
        corners = self._cells_of(planes, name) * shows
        return {f"layers_{name}": sum(np.roll(corners, offset, (1, 2)) for offset in offsets)}

    def observe(self, games: Array) -> dict[str, Array]:
        rules, layout, planes = self._rules, self._layout, self.planes(games["planes"])
        colors, specials = _tiles(planes)
        layers = {name: self.layers(planes, name) for name in (*rules.elements, *layout.elements)}
        for name, element in layout.elements.items():
            if element.hides:
                colors[self._cells_of(planes, name) > 0] = -1
        left = self._goals.left(games)
        none = np.zeros(len(games), np.int64)
        listed = [left.get(name, none) for name in ("score", "collect", JELLY, CRATE)]
        seen: dict[str, Array] = {
            "colors": colors,
            "specials": specials,
            "holes": np.tile(~self._flags(layout.cells), (len(games), 1, 1)),
            "crates": self.layers(planes, CRATE),
            "jelly": self.layers(planes, JELLY),
            "goals_left": np.stack(listed, axis=1),
            "to_collect": games["to_collect"],
            "seconds_left": games["clock"] / 1000 if rules.time_limit else np.zeros(len(games)),
            **{f"layers_{name}": grids for name, grids in layers.items()},
            **self._goals.observe(games),
        }
        for name in layout.elements:
            seen |= self._seen_of(games, planes, name)
        if rules.gravity == "flow":
            seen["empty"] = np.zeros_like(seen["holes"])
            if layout.flows:
                seen["empty"] = ~seen["holes"] & (planes[:, constants.OCCUPIED] == 0)
            seen |= {name: np.tile(grid, (len(games), 1, 1)) for name, grid in self._flow.items()}
        return seen

    def short_grids(self, stored: Array) -> Json:
        """The floor as the `jelly` rule would write it, where the level has any."""
        if JELLY not in self._layout.elements:
            return {}
        return {"jelly": write_grid(self.layers(self.planes(stored), JELLY).astype(str).tolist())}

    def position(self, stored: Array) -> Json:
        """The grids of a trace, from one game's stored planes."""
        if "buried" in self._slots:
            stored = stored.copy()
            for name in self._layout.elements:
                stored[self._numbering.plane[name]] = self.cells_of(stored, name)
        flags = np.unpackbits(stored.view(np.uint8), axis=1, bitorder="little")
        return {
            key: [" ".join(map(tokens.__getitem__, row)) for row in self._codes(key, flags)]
            for key, tokens in self._tokens.items()
        }

    def round(self, journal: Array, before: Array) -> Json:
        """What a round did, from its journal and the stored planes as they were."""
        found: list[list[tuple[list[int], int]]] = [[] for _ in constants.EVENTS]
        for event, subject, columns in journal.tolist():
            if event != constants.ARRIVED and any(columns := columns.tolist()):
                found[event] += [(cell, subject) for cell in sorted(_listed(columns))]

        def tile(cell: list[int], mark: int) -> str:
            colored = self._rules.colored_specials and mark != constants.RAINBOW
            return (self.color_at(before, cell) if colored else "") + _MARKS[mark]

        played: Json = {
            "cleared": [cell for cell, _ in found[constants.CLEARED]],
            "made": [
                {"cell": c, "tile": tile(c, mark)} for c, mark in sorted(found[constants.MADE])
            ],
            "fired": [cell for cell, _ in found[constants.FIRED]],
        }
        if not self._rules.is_plain:
            names = list(self._layout.elements)
            for key, event in (("hit", constants.HIT), ("broken", constants.BROKEN)):
                played[key] = [{"cell": c, "element": names[n]} for c, n in sorted(found[event])]
        return played

    def arrivals(self, journal: Array, stored: Array) -> list[tuple[list[int], str]]:
        """The new tiles of the step that wrote this journal, in fill order."""
        noted = (columns for event, _, columns in journal.tolist() if event == constants.ARRIVED)
        cells = (cell for columns in noted for cell in _listed(columns.tolist()))
        return [(cell, self.color_at(stored, cell)) for cell in cells]

    def color_at(self, stored: Array, cell: list[int]) -> str:
        (low, mid, high, colored), row = stored[:4, cell[1]].tolist(), cell[0]
        color = ((low >> row) & 1) + 2 * ((mid >> row) & 1) + 4 * ((high >> row) & 1)
        return LETTERS[color] if (colored >> row) & 1 else ""

    def _codes(self, grid: str, flags: Array) -> list[list[int]]:
        planes = self._planes_of[grid]
        codes = (1 << np.arange(len(planes))) @ flags[planes].take(self._spots, axis=1)
        codes += self._no_cell if grid == "board" else 0
        return list(codes.reshape(self._layout.rows, -1).tolist())

    def _token(self, grid: str, code: int) -> str:
        if code < 0:
            return GAP if code == _GAP else HOLE
        planes = {plane for bit, plane in enumerate(self._planes_of[grid]) if (code >> bit) & 1}
        text = LETTERS[code & 7] if constants.COLORED in planes else ""
        if constants.SPECIAL in planes:
            text += _MARKS[sum((constants.MARK_LOW + bit in planes) << bit for bit in range(3))]
        text = (text or EMPTY) if grid == "board" else "."
        for name, element in self._layout.elements.items():
            if self._numbering.plane[name] in planes:
                bits = [bit for bit, p in enumerate(self._numbering.layers[name]) if p in planes]
                layers = sum(1 << bit for bit in bits) + (0 if element.fuse else 1)
                needs = "".join(LETTERS[bit] for bit in bits) if element.needs else ""
                tile = f"{text}+" if element.slot == "rider" else ""
                text = tile + write_element(name, layers, needs)
        return text

    def _cells_of(self, planes: Array, name: str) -> Array:
        return planes[..., self._numbering.plane[name], :, :]

    @cached_property
    def _flow(self) -> dict[str, Array]:
        paths = self._layout.paths
        return {
            "next": self._targets(paths.nexts),
            "belts": self._targets(paths.belts),
            "spawners": self._flags(paths.spawners),
            "exits": self._flags(paths.exits),
            "wall_right": self._flags(paths.walls_across),
            "wall_below": self._flags(paths.walls_down),
        }

    def _targets(self, ways: dict[Cell, Cell]) -> Array:
        """The number of the cell that each one leads to, or -1."""
        targets = np.full((self._layout.rows, self._layout.columns), -1)
        for cell, (row, column) in ways.items():
            targets[cell] = row * self._layout.columns + column
        return targets

    def _flags(self, cells: set[Cell]) -> Array:
        flags = np.zeros((self._layout.rows, self._layout.columns), bool)
        if cells:
            flags[tuple(zip(*cells, strict=True))] = True
        return flags


def _tiles(planes: Array) -> tuple[Array, Array]:
    """Colors (-1 for none) and specials (0 for none, then in the order of `MARKS`)."""
    low, mid, high, colored, special, *bits = np.moveaxis(planes, -3, 0)[: constants.OCCUPIED]
    specials = special + sum(grids << bit for bit, grids in enumerate(bits))
    return np.where(colored, low + 2 * mid + 4 * high, -1), np.asarray(specials)


def _listed(columns: list[int]) -> list[list[int]]:
    """A stored plane's cells, in fill order."""
    cells = []
    for column, bits in enumerate(columns):
        while bits:
            row = bits.bit_length() - 1
            cells.append([row, column])
            bits ^= 1 << row
    return cells
