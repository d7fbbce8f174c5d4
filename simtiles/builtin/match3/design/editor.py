"""The edits that `suggest` may make to a match-3 level, and how they read."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from simtiles.builtin.common.elements import MAX_LAYERS
from simtiles.builtin.common.goal_edits import LevelEditor, layers_verb
from simtiles.builtin.match3.design import number_sites
from simtiles.builtin.match3.design.cell_sites import CellSites
from simtiles.builtin.match3.design.grids import BARE, HOLE, Grids, PlacedElement, has_layers
from simtiles.builtin.match3.level.shorthands import as_typed
from simtiles.builtin.match3.level.tokens import read_in_grid
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.batch import Array
from simtiles.core.editor import Changes, Site, grouped, in_a_list, size_of_change
from simtiles.core.text import Cell

_SIZE_OF_A_LAYER = 0.25  # in cells, for each beyond the first
_FEW_LEVELS, _MANY_LAYERS = 5, 5


class Match3Editor(LevelEditor):
    KINDS = ("layers", "blockers", "cells", "goals", "odds", "moves")
    DEFAULT_KINDS = ("layers", "blockers", "goals")
    PHRASES: ClassVar = {
        **LevelEditor.PHRASES,
        "elements": "give every {name} {new:,} layers",
        "hits": "ask for {new:,} hits on {name}",
        "fire": "ask for {new:,} {name} fired",
        "pairs": "ask for {new:,} swaps of {name}",
    }
    as_typed = staticmethod(as_typed)

    def __init__(self, rules: Match3Rules, style: Mapping[str, int]) -> None:
        super().__init__(rules, style)
        self._level = Grids(rules)
        self.grids = self._level.tokens

    @staticmethod
    def style_of(pack: Sequence[Match3Rules]) -> dict[str, int]:
        """The most layers of each element. The studio's game may have no art for more."""
        most: dict[str, int] = {}
        for layout in (rules.layout for rules in pack):
            for name, element in layout.elements.items():
                if has_layers(element):
                    most[name] = max(most.get(name, 1), *layout.placed(name).values(), 1)
        spare = len(pack) < _FEW_LEVELS  # too few to show the game's limits
        return {
            name: min(layers * 2 if layers >= _MANY_LAYERS else layers + spare, MAX_LAYERS)
            for name, layers in sorted(most.items())
        }

    def sites(self, kinds: Collection[str], heat: Mapping[str, Array]) -> Iterator[Site]:
        cells = CellSites(self._level, self.style, heat)
        offered: dict[str, list[Iterable[Site]]] = {
            "layers": [cells.layers(), number_sites.shared_layers(self._level, self.style)],
            "blockers": [cells.removals(), cells.additions(), cells.shifts()],
            "cells": [cells.outline()],
            "goals": [self.goal_sites()],
            "odds": [number_sites.odds(self.rules)],
            "moves": [self.limit_sites()],
        }
        return (site for kind in self.KINDS if kind in kinds for s in offered[kind] for site in s)

    def keeps_its_idea(self, edited: Match3Rules) -> bool:
        layout = edited.layout
        kinds = {thing.element.name for thing in self._level.things}
        return all(name in layout.elements and layout.placed(name) for name in kinds)

    def cells(self, changes: Changes) -> set[Cell]:
        names = [key.split(".")[1] for key, _ in changes if key.startswith("elements.")]
        shared = {cell for name in names for cell in self.rules.layout.placed(name)}
        return super().cells(changes) | shared

    def size(self, changes: Changes) -> float:
        """A piece of several cells counts once."""
        size = sum(self.size_of_number(k, new) for (k, cell), new in changes.items() if not cell)
        for key, cell in self._corners(changes):
            old, new = self._before_and_after(key, cell, changes)
            steps = abs((new.layers if new else 0) - (old.layers if old else 0))
            size += 1 + _SIZE_OF_A_LAYER * min(max(steps - 1, 0), 4)
        return size

    def size_of_number(self, key: str, new: Any) -> float:
        if key == "color_weights":
            return size_of_change(1, self._weight_change(new)[1])
        return super().size_of_number(key, new)

    def how_many(self, key: str) -> int:
        return len(self.rules.layout.pieces(key.rpartition(".")[2]))

    def clauses(self, changes: Changes) -> Iterator[str]:
        for key in self.grids:
            cells = [cell for own, cell in self._corners(changes) if own == key]
            labels = {cell: self._verb(key, cell, changes) for cell in cells}
            yield from self._moves(key, labels, changes)
            yield from grouped(labels, labels.__getitem__)
        yield from self.number_clauses(changes)

    def _corners(self, changes: Changes) -> Iterator[tuple[str, Cell]]:
        for key, cell in changes:
            if cell and cell == getattr(self._level.element_at(key, cell), "corner", cell):
                yield key, cell

    def _before_and_after(
        self, key: str, cell: Cell, changes: Changes
    ) -> tuple[PlacedElement | None, PlacedElement | None]:
        text, catalog, new = changes[key, cell].lower(), self.rules.layout.catalog, None
        if text not in (BARE, HOLE):
            token = read_in_grid(text, key, catalog)
            new = PlacedElement(token.element, cell, token.layers) if token.element else None
        return self._level.element_at(key, cell), new

    def _verb(self, key: str, cell: Cell, changes: Changes) -> str:
        old, new = self._before_and_after(key, cell, changes)
        if old and new:
            unit = "move" if old.element.fuse else "layer"
            return f"{layers_verb(old.layers, new.layers, unit)} the {_name(old)}"
        if new:
            return f"put {_name(new)}" + (f" of {new.layers} layers" if new.layers > 1 else "")
        if old:
            return f"remove the {_name(old)}"
        return "close the board" if changes[key, cell] == HOLE else "open the board"

    def _moves(self, key: str, labels: dict[Cell, str], changes: Changes) -> Iterator[str]:
        """What is removed, and put in the next row, has moved. This takes those out of `labels`."""
        for down, way in ((-1, "up"), (1, "down")):
            moved: dict[str, list[Cell]] = {}
            for cell in sorted(labels):
                if cell in labels and (goal := (cell[0] + down, cell[1])) in labels:
                    old, stays = self._before_and_after(key, cell, changes)
                    was_there, new = self._before_and_after(key, goal, changes)
                    if (
                        old
                        and not (stays or was_there)
                        and new == PlacedElement(old.element, goal, old.layers)
                    ):
                        moved.setdefault(_name(old), []).append(cell)
                        del labels[cell], labels[goal]
            for name, cells in moved.items():
                yield f"move the {name} at {in_a_list(cells)} {way} a row"

    def of_number(self, key: str, new: Any) -> str:
        if key == "color_weights":
            letter, factor = self._weight_change(new)
            return f"make color {letter} {factor:.3g} times as likely"
        return super().of_number(key, new)

    def _weight_change(self, weights: Sequence[float]) -> tuple[str, float]:
        pairs = enumerate(zip(self.rules.weights, weights, strict=True))
        return next((chr(ord("a") + n), new / old) for n, (old, new) in pairs if new != old)


def _name(thing: PlacedElement) -> str:
    return thing.element.name.replace("_", " ")
