"""The edits that `suggest` may make to a match-3 level, and how they read."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, ClassVar

from simtiles.builtin.common.elements import MAX_LAYERS
from simtiles.builtin.common.goal_edits import (
    LevelEditor,
    Style,
    layers_verb,
    most_colors,
    spare_for,
)
from simtiles.builtin.common.regions import in_a_region, keep_their_character
from simtiles.builtin.match3.design import number_sites
from simtiles.builtin.match3.design.cell_sites import FURTHEST_SHIFT, CellSites
from simtiles.builtin.match3.design.grids import (
    BARE,
    Grids,
    PlacedElement,
    grid_of,
    has_layers,
)
from simtiles.builtin.match3.level.shorthands import as_typed
from simtiles.builtin.match3.level.tokens import read_in_grid
from simtiles.builtin.match3.level.vocabulary import HOLE
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.batch import Array
from simtiles.core.editor import Changes, Site, grouped, in_a_list, size_of_change
from simtiles.core.english import in_words, the
from simtiles.core.text import Cell

# In cells: a piece's first change of layers, each further one, and each side that a pattern gains.
_SIZE_OF_A_LAYER, _SIZE_OF_ANOTHER, _SIZE_OF_A_SIDE = 0.5, 0.25, 0.5
_MANY_LAYERS, _LISTED = 5, 4
_Pairs = dict[Cell, tuple[PlacedElement | None, PlacedElement | None]]  # before and after


class Match3Editor(LevelEditor):
    KINDS = ("layers", "blockers", "cells", "goals", "odds", "moves")
    DEFAULT_KINDS = ("layers", "blockers", "goals")
    PHRASES: ClassVar = {
        **LevelEditor.PHRASES,
        "elements": "give every {name} {new:,} layer{s}",
        "hits": "ask for {new:,} hit{s} on {names}",
        "fire": "ask for {new:,} {names} fired",
        "pairs": "ask for {new:,} swap{s} of {name}",
    }
    as_typed = staticmethod(as_typed)

    def __init__(self, rules: Match3Rules, style: Style) -> None:
        super().__init__(rules, style)
        self._level = Grids(rules)
        self.grids = self._level.tokens

    @staticmethod
    def style_of(pack: Sequence[Match3Rules]) -> Style:
        most: dict[str, int] = {}
        for layout in (rules.layout for rules in pack):
            for name, element in layout.elements.items():
                if has_layers(element):
                    most[name] = max(most.get(name, 1), *layout.placed(name).values(), 1)
        layers = {
            name: min(count * 2 if count >= _MANY_LAYERS else count + spare_for(pack), MAX_LAYERS)
            for name, count in sorted(most.items())
        }
        return Style(layers=layers, colors=most_colors(pack))

    def sites(self, kinds: Collection[str], heat: Mapping[str, Array]) -> Iterator[Site]:
        most = self.style["layers"]
        cells = CellSites(self._level, most, heat)
        offered: dict[str, list[Iterable[Site]]] = {
            "layers": [cells.layers(), number_sites.shared_layers(self._level, most)],
            "blockers": [cells.removals(), cells.additions(), cells.shifts()],
            "cells": [cells.outline()],
            "goals": [self.goal_sites()],
            "odds": [number_sites.odds(self.rules, self.style["colors"])],
            "moves": [self.limit_sites()],
        }
        return (site for kind in self.KINDS if kind in kinds for s in offered[kind] for site in s)

    def keeps_its_idea(self, edited: Match3Rules) -> bool:
        """It also takes no two steps in one cell, which no clause would say."""
        old, new, grids = self.rules.layout, edited.layout, Grids(edited)
        for name in {thing.element.name for thing in self._level.things}:
            after = new.pieces(name) if name in new.elements else {}
            if not keep_their_character(old.pieces(name), after):
                return False
        is_outline_simple = all(map(self._level.is_plain, old.cells - new.cells))
        return is_outline_simple and all(self._is_one_step(each, grids) for each in grids.things)

    def _is_one_step(self, thing: PlacedElement, edited: Grids) -> bool:
        old, key, name = self._level, grid_of(thing.element), thing.element.name
        if old.token(key, thing.corner) == edited.token(key, thing.corner):
            return True
        had = old.element_at(key, thing.corner)
        is_redeclared = thing.element.layers != old.layout.elements[name].layers
        is_in_its_place = not had or had.element.name == name
        return thing.corner in old.layout.cells and is_in_its_place and not is_redeclared

    def is_there(self, key: str, cell: Cell, token: str) -> bool:
        old, new = self._before_and_after(key, cell, {(key, cell): token})
        if old and new:
            return (old.element, old.layers) == (new.element, new.layers)
        return super().is_there(key, cell, token)

    def cells(self, changes: Changes) -> set[Cell]:
        names = [key.split(".")[1] for key, _ in changes if key.startswith("elements.")]
        shared = {cell for name in names for cell in self.rules.layout.placed(name)}
        return super().cells(changes) | shared

    def size(self, changes: Changes) -> float:
        """A pattern that gets more ragged counts for more than its cells."""
        size = sum(self.size_of_number(k, new) for (k, cell), new in changes.items() if not cell)
        toggled = defaultdict(set)
        for key, cell in self._corners(changes):
            old, new = self._before_and_after(key, cell, changes)
            steps = abs((new.layers if new else 0) - (old.layers if old else 0))
            size += _SIZE_OF_ANOTHER * min(max(steps - 1, 0), 4)
            if old and new:
                size += _SIZE_OF_A_LAYER
            elif thing := old or new:
                size += len(thing.cells)
                toggled[thing.element.name].update(thing.cells)
            else:  # the outline
                size += 1
        for name, cells in toggled.items():
            before = set(self.rules.layout.placed(name))
            size += _SIZE_OF_A_SIDE * max(_sides(before ^ cells) - _sides(before), 0)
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
            pairs = {cell: self._before_and_after(key, cell, changes) for cell in sorted(cells)}
            gone = {cell for cell, (_, new) in pairs.items() if not new}
            yield from _shifts(pairs)
            yield from self._others(pairs, {cell: changes[key, cell] for cell in pairs}, gone)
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

    def _others(self, pairs: _Pairs, tokens: Mapping[Cell, str], gone: set[Cell]) -> Iterator[str]:
        had: dict[tuple[str, str], list[Cell]] = defaultdict(list)
        labels = {}
        for cell, (old, new) in pairs.items():
            if old:
                unit = "move" if old.element.fuse else "layer"
                verb = layers_verb(new.layers - old.layers, unit) if new else "remove"
                had[verb, old.element.name].append(cell)
            elif new:
                layers = f" of {new.layers} layers" * (new.layers > 1)
                labels[cell] = f"put {in_words(new.element.name)}{layers}"
            else:
                labels[cell] = "close the board" if tokens[cell] == HOLE else "open the board"
        for (verb, name), cells in had.items():
            if verb == "remove" and len(cells) <= _LISTED:
                yield f"remove {the(in_words(name), cells)} at {in_a_list(cells)}"
            else:
                peers = self.rules.layout.pieces(name).items()
                kept = {c: n for c, n in peers if verb == "remove" or c not in gone}
                yield f"{verb} {in_a_region(in_words(name), cells, kept)}"
        yield from grouped(labels, labels.__getitem__)

    def of_number(self, key: str, new: Any) -> str:
        if key == "color_weights":
            letter, factor = self._weight_change(new)
            return f"make color {letter} {factor:.3g} times as likely"
        return super().of_number(key, new)

    def _weight_change(self, weights: Sequence[float]) -> tuple[str, float]:
        pairs = enumerate(zip(self.rules.weights, weights, strict=True))
        return next((chr(ord("a") + n), new / old) for n, (old, new) in pairs if new != old)


def _shifts(pairs: _Pairs) -> Iterator[str]:
    """What is removed, and put a row or two away, has moved. This takes those out of `pairs`."""
    for rows, sign in product(range(1, FURTHEST_SHIFT + 1), (-1, 1)):
        moved = defaultdict(list)
        for cell in sorted(pairs):
            (old, stays), goal = pairs.get(cell, (None, None)), (cell[0] + sign * rows, cell[1])
            if old and not stays and pairs.get(goal) == (None, replace(old, corner=goal)):
                moved[old.element.name].append(cell)
                del pairs[cell], pairs[goal]
        way = f"{'down' if sign > 0 else 'up'} {'a row' if rows == 1 else f'{rows} rows'}"
        yield from (f"move {the(in_words(n), c)} at {in_a_list(c)} {way}" for n, c in moved.items())


def _sides(cells: set[Cell]) -> int:
    joined = sum(((r + 1, c) in cells) + ((r, c + 1) in cells) for r, c in cells)
    return 4 * len(cells) - 2 * joined
