"""A level's grids as something to edit: what lies in a cell, and how to write something else."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.layout import GRIDS
from simtiles.builtin.match3.level.outline import block_at
from simtiles.builtin.match3.level.vocabulary import short_name
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.editor import Place
from simtiles.core.text import Cell, Grid, split_rows

BARE = "."


@dataclass(frozen=True)
class PlacedElement:
    """One element on the opening board."""

    element: Element
    corner: Cell
    layers: int

    @property
    def cells(self) -> list[Cell]:
        return block_at(self.corner, self.element.size)


def grid_of(element: Element) -> str:
    return element.slot if element.slot in GRIDS else "board"


def token_of(element: Element, layers: int) -> str:
    """As a designer would write it, on a plain tile if it is a rider."""
    name = short_name(element.name) + (str(layers) if layers != element.layers else "")
    return f".+{name}" if element.slot == "rider" else name


def has_layers(element: Element) -> bool:
    """Whether another number of layers would make another level."""
    is_fixed = element.needs or element.endless or element.paints or element.slot == "buried"
    return not is_fixed and (element.fuse or bool(element.hit_by and not element.goes_in_one_hit))


class Grids:
    def __init__(self, rules: Match3Rules) -> None:
        self.layout = layout = rules.layout
        bare = [[BARE] * layout.columns for _ in range(layout.rows)]
        self.tokens: dict[str, Grid] = {
            key: split_rows(text) if (text := getattr(rules, key)) else bare for key in GRIDS
        }
        self.things = [
            PlacedElement(element, corner, layers)
            for name, element in layout.elements.items()
            for corner, layers in sorted(layout.pieces(name).items())
        ]
        # A goal that counts some of a kind may be easier with more to choose from.
        self.counted = {
            g.subject for g in rules.named_goals.values() if g.kind in ("clear", "hits")
        }
        self._by_place = {(grid_of(t.element), c): t for t in self.things for c in t.cells}

    def token(self, key: str, cell: Cell) -> str:
        return self.tokens[key][cell[0]][cell[1]]

    def element_at(self, key: str, cell: Cell) -> PlacedElement | None:
        return self._by_place.get((key, cell))

    def is_free(self, element: Element, cell: Cell) -> bool:
        """Whether it could be put there, and would be the only thing to change."""
        if cell not in self.layout.cells or self.token(grid_of(element), cell) != BARE:
            return False
        return element.slot != "cover" or not self.element_at("board", cell)

    def is_plain(self, cell: Cell) -> bool:
        return all(self.token(key, cell) == BARE for key in GRIDS)

    def writing(self, thing: PlacedElement, layers: int) -> dict[Place, str]:
        """The changes that give it so many layers, or with 0 remove it."""
        key, element = grid_of(thing.element), thing.element
        token = token_of(element, layers) if layers else BARE
        if element.slot == "rider":
            token = self.token(key, thing.corner).partition("+")[0] + token[1:]
        return {(key, cell): token for cell in thing.cells}

    def images(self, cell: Cell) -> set[Cell]:
        """A cell, and its mirror images in each axis that the level is symmetric about."""
        cells = {cell}
        for axis in self._axes:
            cells |= {self._flipped(each, axis) for each in cells}
        return cells

    def _flipped(self, cell: Cell, axis: int) -> Cell:
        row, column = cell
        if axis:
            return row, self.layout.columns - 1 - column
        return self.layout.rows - 1 - row, column

    @cached_property
    def _axes(self) -> list[int]:
        """Left and right go by the outline. Pieces fall, so top and bottom must be quite alike."""

        def is_mirrored(cells: set[Cell], axis: int) -> bool:
            return cells == {self._flipped(cell, axis) for cell in cells}

        kinds = [set(self.layout.placed(name)) for name in self.layout.elements]
        is_decorated = any(kinds) or len(self.layout.cells) < len(self.layout.typed)
        upright = is_decorated and all(is_mirrored(c, 0) for c in (self.layout.cells, *kinds))
        return [0] * upright + [1] * is_mirrored(self.layout.cells, 1)

    def neighbors(self, cell: Cell) -> Iterator[Cell]:
        for down, right in ((-1, 0), (0, -1), (0, 1), (1, 0)):
            if (other := (cell[0] + down, cell[1] + right)) in self.layout.typed:
                yield other
