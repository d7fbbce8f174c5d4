"""What each cell of a level looks like. An element's look follows from its properties."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from simtiles.builtin.common.goals import LETTERS
from simtiles.builtin.common.looks import labels_of, named_look, pattern_of
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.layout import GRIDS
from simtiles.builtin.match3.level.outline import top_lefts
from simtiles.builtin.match3.level.specials import MARKS, RAINBOW_MARK
from simtiles.builtin.match3.level.tokens import read_in_grid, read_played
from simtiles.builtin.match3.level.vocabulary import EMPTY, GAP, HOLE
from simtiles.builtin.match3.rules import Match3Rules
from simtiles.core.english import in_words
from simtiles.core.scene import Look, Pattern, Scene, Shape, Side, Stack, colored_tile
from simtiles.core.text import Cell, Memo, split_rows, write_grid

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
        elements = self._layout.elements
        self._labels = labels_of(elements)
        self._large = [element for element in elements.values() if element.is_large]
        self._fixtures: dict[Cell, list[Stack]] = {}
        legend = {
            f"{name} ({element.slot})": self._element(
                element, element.layers if element.fuse else 1
            )
            for name, element in elements.items()
        }
        for cell, meaning, stack in self._find_fixtures():
            stack = Stack(stack.text, (stack.looks[0]._replace(name=meaning),))
            self._fixtures.setdefault(cell, []).append(stack)
            legend.setdefault(meaning, stack)
        self._stacks = Memo(lambda contents: self._cell(*contents))
        self._rows = Memo(lambda contents: self._row(*contents))
        self._legend = tuple((stack, meaning) for meaning, stack in legend.items())

    def __call__(self, position: Mapping[str, Any]) -> Scene:
        bare = [" ".join("." * self._layout.columns)] * self._layout.rows
        grids = {key: position.get(key) or bare for key in GRIDS}
        corners = self._corners(grids) if self._large else []
        rows = [
            self._rows[row, texts, tuple(each for each in corners if each[0] == row)]
            for row, texts in enumerate(zip(*grids.values(), strict=True))
        ]
        return Scene(rows, self._legend)

    def _corners(self, grids: Mapping[str, list[str]]) -> list[tuple[int, int, str]]:
        """The top left of each large element, with its name."""
        corners = []
        for element in self._large:
            grid = split_rows("\n".join(grids["buried" if element.slot == "buried" else "board"]))
            cells = {
                (row, column): True
                for row, texts in enumerate(grid)
                for column, text in enumerate(texts)
                if re.sub("[0-9]+$|=.*", "", text) == element.name
            }
            corners += [(*cell, element.name) for cell in top_lefts(cells, element.size)[0]]
        return corners

    def _row(
        self, row: int, texts: tuple[str, ...], corners: tuple[tuple[int, int, str], ...]
    ) -> list[Stack]:
        stacks = []
        for column, layers in enumerate(zip(*map(str.split, texts), strict=True)):
            starting = tuple(name for _, at, name in corners if at == column) if corners else ()
            fixtures = (row, column) if (row, column) in self._fixtures else None
            stacks.append(self._stacks[(row + column) % 2, fixtures, starting, *layers])
        return stacks

    def _cell(self, parity: int, cell: Cell, starting: tuple[str, ...], *texts: str) -> Stack:
        """`starting` names the large elements whose top left this is."""
        piece, cover, floor, buried = texts
        if piece in (HOLE, GAP):
            gap = Look(shape="gap", tint=_FLOW, name="gap", note="pieces fall across it")
            return Stack(piece, (gap,) if piece == GAP else ())
        layers = [*self._lying("floor", floor), self._piece(piece), *self._lying("cover", cover)]
        beneath = list(self._lying("buried", buried))
        fixtures = self._fixtures.get(cell, [])
        text = "/".join(layer.text for layer in reversed(beneath + layers))
        text += "".join(f.text for f in fixtures if f.looks[0].shape != "wall")
        looks = (look for part in layers + beneath + fixtures for look in part.looks)
        shown = (
            look for look in looks if look.size == (1, 1) or look.name in map(in_words, starting)
        )
        return Stack(text, (Look(shape="ground", tint=_GROUNDS[parity]), *shown))

    def _lying(self, slot: str, text: str) -> Iterator[Stack]:
        if text != ".":
            token = read_in_grid(text, slot, self._layout.catalog)
            assert token.element
            yield self._element(token.element, token.layers)

    def _piece(self, text: str) -> Stack:
        if text == EMPTY:
            return Stack(text, ())
        token = read_played(text, "board", self._layout.catalog)
        looks = [colored_tile(LETTERS.index(token.color))] if token.color else []
        if not token.color and token.special != RAINBOW_MARK:
            looks.append(Look(name="" if token.special else "any tile"))
        if token.special:
            name = MARKS[token.special].marks[token.special]
            looks.append(Look(mark=token.special, shape="special", name=name))
        tile = Stack(text.partition("+")[0], tuple(looks))
        if not token.element:
            return tile
        element = self._element(token.element, token.layers, token.needs)
        if not token.tile:
            return element
        return Stack(f"{tile.text}+{element.text}", tile.looks + element.looks)

    def _element(self, element: Element, layers: int, needs: str = "") -> Stack:
        left = f"={needs}" if needs else str(layers) if layers != 1 or element.fuse else ""
        colors = needs or element.needs or element.color
        look = named_look(element, element.size[1])._replace(
            shape=_shape(element),
            note=_note(element),
            number="" if needs else left,
            dots=() if colors == "any" else tuple(map(LETTERS.index, colors)),
            pattern=_pattern(element),
            size=element.size,
        )
        return Stack(self._labels[element.name] + left, (look,))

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
            yield other, "wall", Stack("┃", (wall._replace(side=_OPPOSITE[wall.side]),))


def _shape(element: Element) -> Shape:
    if element.slot in ("floor", "buried"):
        return element.slot
    if element.slot == "piece":
        return "ball" if element.falls else "block"
    if element.hides:
        return "lid"
    return "ring" if element.slot == "rider" else "bars"


def _pattern(element: Element) -> Pattern:
    if element.exits or element.falls:
        return "leaf" if element.exits else "hoops"
    if element.endless or element.renews:
        return "slot"
    if element.on_calm:
        return "squares"
    return pattern_of(element.hit_by)


def _note(element: Element) -> str:
    notes = ["its number is the moves left"] if element.fuse else []
    if element.needs or element.color != "any":
        notes.append("only the colors shown count")
    return "; ".join(notes)
