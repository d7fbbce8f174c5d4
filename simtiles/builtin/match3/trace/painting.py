"""What each cell of a level looks like. An element's look follows from its properties."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import cycle
from string import ascii_lowercase
from typing import Any

from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.layout import GRIDS
from simtiles.builtin.match3.level.tokens import read_element, read_piece
from simtiles.builtin.match3.level.vocabulary import EMPTY, GAP, HOLE, LETTERS
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.scene import Look, Scene, Shape, Side, Stack
from simtiles.core.text import Cell, Memo, split_rows, write_grid

# For elements that have no tint: far from each other, and from the built-in ones.
_TINTS = ("#8e5bd0", "#1aa6a0", "#9bb531", "#b0326e", "#3f6fd8", "#e0703a", "#2f7d4a", "#a38a6d")
_GROUNDS = ("#eef1f5", "#e3e8ee")
_EXIT, _PORTAL, _FLOW, _WALL = "#1a9641", "#7b3294", "#6b7785", "#1c1c1c"
_BELT, _BELT_ARROWS = "#e08a00", {"bottom": "⇓", "right": "⇒", "left": "⇐", "top": "⇑"}
_SIDES: dict[str, Side] = {"v": "bottom", ">": "right", "<": "left", "^": "top"}
_ACROSS: dict[Cell, Side] = {(1, 0): "bottom", (0, 1): "right", (0, -1): "left", (-1, 0): "top"}
_OPPOSITE: dict[Side, Side] = {"bottom": "top", "top": "bottom", "left": "right", "right": "left"}


def sketch(rules: Match3Rules) -> dict[str, list[str]]:
    """The level as it is declared, in the form of a trace."""
    position = {"board": write_grid(rules.grid)}
    for slot in GRIDS[1:]:
        grid = [["."] * rules.columns for _ in range(rules.rows)]
        for (row, column), token in rules.layout.grids[slot].items():
            assert token.element
            grid[row][column] = f"{token.element.name}{token.layers}"
        position[slot] = write_grid(grid)
    return position


class LevelPainter:
    def __init__(self, rules: Match3Rules) -> None:
        self._rules, self._layout = rules, rules.layout
        elements, spare = self._layout.elements, cycle(_TINTS)
        self._labels = _labels(elements)
        self._tints = {name: element.tint or next(spare) for name, element in elements.items()}
        self._fixtures: dict[Cell, list[Stack]] = {}
        legend = {
            f"{name} ({element.slot})": self._element(
                element, element.layers if element.fuse else 1
            )
            for name, element in elements.items()
        }
        for cell, meaning, stack in self._find_fixtures():
            self._fixtures.setdefault(cell, []).append(stack)
            legend.setdefault(meaning, stack)
        self._stacks = Memo(lambda contents: self._cell(*contents))
        self._legend = tuple((stack, meaning) for meaning, stack in legend.items())

    def __call__(self, position: Mapping[str, Any]) -> Scene:
        board = split_rows("\n".join(position["board"]))
        bare = [["."] * len(row) for row in board]
        others = (split_rows("\n".join(position.get(key, ()))) or bare for key in GRIDS[1:])
        rows = [
            [self._stacks[(r, c), *texts] for c, texts in enumerate(zip(*row, strict=True))]
            for r, row in enumerate(zip(board, *others, strict=True))
        ]
        return Scene(rows, self._legend)

    def _cell(self, cell: Cell, piece: str, cover: str, floor: str, buried: str) -> Stack:
        if piece in (HOLE, GAP):
            return Stack(piece, (Look(shape="gap", tint=_FLOW),) if piece == GAP else ())
        layers = [*self._lying("floor", floor), self._piece(piece), *self._lying("cover", cover)]
        beneath = list(self._lying("buried", buried))
        fixtures = self._fixtures.get(cell, [])
        text = "/".join(layer.text for layer in reversed(beneath + layers))
        text += "".join(f.text for f in fixtures if f.looks[0].shape != "wall")
        ground = Look(shape="ground", tint=_GROUNDS[sum(cell) % 2])
        return Stack(
            text, (ground, *(look for part in layers + beneath + fixtures for look in part.looks))
        )

    def _lying(self, slot: str, text: str) -> Iterator[Stack]:
        if text != ".":
            token = read_element(text, slot, self._layout.catalog, slot)
            assert token.element
            yield self._element(token.element, token.layers)

    def _piece(self, text: str) -> Stack:
        if text == EMPTY:
            return Stack(text, ())
        # No level can start with a fuse at 0, but a game can end with one.
        burnt_out = re.search("[a-z_]0$", text)
        token = read_piece(
            text.lower()[:-1] if burnt_out else text.lower(), self._layout.catalog, "board"
        )
        color = LETTERS.index(token.color) if token.color else None
        tile = Stack(text.partition("+")[0], (Look(color, token.special),))
        if not token.element:
            return tile
        element = self._element(token.element, 0 if burnt_out else token.layers, token.needs)
        if not token.tile:
            return element
        return Stack(f"{tile.text}+{element.text}", tile.looks + element.looks)

    def _element(self, element: Element, layers: int, needs: str = "") -> Stack:
        left = f"={needs}" if needs else str(layers) if layers != 1 or element.fuse else ""
        text = self._labels[element.name] + left
        look = Look(mark=text, shape=_shape(element), tint=self._tints[element.name])
        return Stack(text, (look,))

    def _find_fixtures(self) -> Iterator[tuple[Cell, str, Stack]]:
        """What never changes, where it is not the default or where it matters."""
        paths = self._layout.paths
        sides = {cell: _SIDES[arrow] for cell, arrow in paths.directions.items()}

        def gate(cell: Cell, text: str, tint: str, entering: bool, mark: str = "") -> Stack:
            side = _OPPOSITE[sides[cell]] if entering else sides[cell]
            return Stack(text, (Look(mark=mark, shape="gate", tint=tint, side=side),))

        for cell, arrow in sorted(paths.directions.items()):
            if arrow != "v":
                look = Look(shape="arrow", tint=_FLOW, side=sides[cell])
                yield cell, "falls this way", Stack(arrow, (look,))
        for cell in sorted(paths.spawners) if self._rules.spawners != "top" else ():
            yield cell, "spawner", gate(cell, "°", _FLOW, True)
        if any(element.exits for element in self._layout.elements.values()):
            for cell in sorted(paths.exits):
                yield cell, "exit", gate(cell, "↓", _EXIT, False)
        for number, (near, far) in enumerate(paths.portals.items(), 1):
            yield near, "into a portal", gate(near, f"→{number}", _PORTAL, False, str(number))
            yield far, "out of it", gate(far, f"←{number}", _PORTAL, True, str(number))
        for (row, column), target in paths.belts.items():
            # The end of a straight belt hands on to its start, and points as the cell before does.
            source = next(cell for cell, onward in paths.belts.items() if onward == (row, column))
            steps = [(target[0] - row, target[1] - column), (row - source[0], column - source[1])]
            side = _ACROSS[next((step for step in steps if step in _ACROSS), (0, 1))]
            looks = (Look(shape="belt", tint=_BELT, side=side),)
            yield (row, column), "belt", Stack(_BELT_ARROWS[side], looks)
        for one, other in sorted(map(sorted, paths.walls)):
            wall = Look(
                shape="wall", tint=_WALL, side=_ACROSS[other[0] - one[0], other[1] - one[1]]
            )
            yield one, "wall", Stack("┃", (wall,))
            yield other, "wall", Stack("┃", (replace(wall, side=_OPPOSITE[wall.side]),))


def _shape(element: Element) -> Shape:
    if element.slot in ("floor", "buried"):
        return element.slot
    if element.slot == "piece":
        return "ball" if element.falls else "block"
    if element.hides:
        return "lid"
    return "ring" if element.slot == "rider" else "bars"


def _labels(names: Iterable[str]) -> dict[str, str]:
    """Two letters for each name, and no two the same."""
    labels: dict[str, str] = {}
    for name in names:
        letters = name.replace("_", "") + ascii_lowercase
        choices = (letters[0].upper() + second for second in letters[1:])
        labels[name] = next(label for label in choices if label not in labels.values())
    return labels
