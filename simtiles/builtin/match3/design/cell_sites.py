"""The edits of a level's cells: layers, blockers and the outline."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from simtiles.builtin.common.regions import AXES, FEW, alike, layer_steps, lines
from simtiles.builtin.match3 import diagnosis
from simtiles.builtin.match3.design.grids import (
    BARE,
    Grids,
    PlacedElement,
    grid_of,
    has_layers,
)
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.layout import GRIDS
from simtiles.builtin.match3.level.vocabulary import HOLE
from simtiles.core.batch import Array
from simtiles.core.editor import EASIER, EITHER, HARDER, Changes, Site
from simtiles.core.text import Cell

FURTHEST_SHIFT = 2  # rows
_A_LINE = 3  # cells


class CellSites:
    def __init__(
        self, grids: Grids, most_layers: Mapping[str, int], heat: Mapping[str, Array]
    ) -> None:
        self._grids, self._most_layers, layout = grids, most_layers, grids.layout
        blank = np.zeros((layout.rows, layout.columns))
        left = heat.get(diagnosis.LEFT, blank) + heat.get(diagnosis.UNPAINTED, blank)
        cleared = heat.get(diagnosis.CLEARED, blank)
        # A cell matters if it is left over on losses, or if play seldom gets there.
        self._trouble = left / (left.max() or 1) + 0.3 * (1 - cleared / (cleared.max() or 1))

    def layers(self) -> Iterator[Site]:
        layout = self._grids.layout
        for name, element in layout.elements.items():
            if not has_layers(element) or "collect" in element.hit_by:
                continue
            pieces, most = layout.pieces(name), self._most_layers.get(name, 1)
            furthest = max(3, *pieces.values(), 0)
            groups = [("", cells, furthest) for cells in alike(pieces)]
            groups += [(f" by {axis}", cells, 2) for axis, cells in self._lines(element, pieces)]
            for (by, cells, reach), sign in product(groups, (-1, 1)):
                reach = min(reach, max(3, furthest // 2)) if sign > 0 else reach
                steps = [
                    self._writing(PlacedElement(element, *each) for each in new.items())
                    for new in layer_steps(cells, pieces, sign, most, reach)
                ]
                way = EITHER if name in self._grids.counted else -sign if element.fuse else sign
                yield from [self._site(f"layers of {name}{by}", way, steps)] if steps else ()

    def removals(self) -> Iterator[Site]:
        grids = self._grids
        groups = [("less", things) for things in self._orbits(_is_not_outsized)]
        for name, element in grids.layout.elements.items():
            for _, cells in self._lines(element, grids.layout.pieces(name)):
                things = [PlacedElement(element, cell, 0) for cell in cells]
                groups += [("fewer lines of", things)] * (len(cells) >= _A_LINE)
        for words, things in groups:
            element = things[0].element
            way = EITHER if self._may_help(element) else EASIER
            yield self._site(f"{words} {element.name}", way, [self._writing(things, 0)])

    def additions(self) -> Iterator[Site]:
        """Beside others of its kind, so that its pattern grows; or apart, as a new one."""
        grids = self._grids
        orbits = sorted({tuple(sorted(grids.images(cell))) for cell in grids.layout.cells})
        for name, element in grids.layout.elements.items():
            own = grids.layout.pieces(name)
            if not own or element.is_large or element.needs or element.slot == "buried":
                continue
            usual = Counter(own.values()).most_common(1)[0][0]
            has_few = len(own) <= FEW or usual > 3 or not has_layers(element)
            counts = [usual] if has_few else sorted({n for n in own.values() if n <= usual + 1})
            beside = {cell for corner in own for cell in grids.neighbors(corner)}
            groups = [("more" if beside & set(orbit) else "new", orbit) for orbit in orbits]
            free = [thing.corner for thing in self._new(element, beside)]
            edges = self._lines(element, free) if len(own) > FEW else ()
            groups += [("more lines of", tuple(c)) for _, c in edges if len(c) >= _A_LINE]
            way = EITHER if self._may_help(element) else HARDER
            for words, cells in groups:
                if things := self._new(element, cells):
                    steps = [self._writing(things, count) for count in counts]
                    yield self._site(f"{words} {name}", way, steps)

    def shifts(self) -> Iterator[Site]:
        """A piece and its mirror image go up or down; so does a floor that a goal counts."""
        for things in self._orbits(_has_the_same_layers):
            element, layers = things[0].element, things[0].layers
            is_small_piece = element.slot == "piece" and not (element.is_large or element.needs)
            is_counted = element.slot in GRIDS and element.name in self._grids.counted
            if not (is_small_piece or is_counted):
                continue
            # Where top and bottom mirror each other, they part or they meet.
            top = things[0].corner[0]
            signs = {thing.corner: 1 if thing.corner[0] == top else -1 for thing in things}
            for down in (-1, 1):
                steps = []
                for rows in range(1, FURTHEST_SHIFT + 1):
                    goals = {(r + down * rows * sign, c) for (r, c), sign in signs.items()}
                    if len(moved := self._new(element, goals)) == len(things):
                        steps.append({**self._writing(things, 0), **self._writing(moved, layers)})
                yield from [self._site(f"move {element.name}", EITHER, steps)] if steps else ()

    def outline(self) -> Iterator[Site]:
        """Only along its edge."""
        grids = self._grids
        for orbit in sorted({tuple(sorted(grids.images(cell))) for cell in grids.layout.typed}):
            beside = [grids.token("board", cell) for cell in grids.neighbors(orbit[0])]
            if all(map(grids.is_plain, orbit)) and (len(beside) < 4 or HOLE in beside):
                yield self._site("closed cells", HARDER, [{("board", c): HOLE for c in orbit}])
            elif all(grids.token("board", c) == HOLE for c in orbit) and set(beside) != {HOLE}:
                yield self._site("opened cells", EASIER, [{("board", c): BARE for c in orbit}])

    def _may_help(self, element: Element) -> bool:
        """Whether the level might be easier for having more of it."""
        acts = element.endless or element.renews or element.paints or element.on_break
        return bool(acts) or element.name in self._grids.counted

    def _orbits(
        self, goes_with: Callable[[PlacedElement, PlacedElement], bool]
    ) -> Iterator[list[PlacedElement]]:
        """Each thing, with those of its mirror images that should change as it does."""
        grids, seen = self._grids, set[PlacedElement]()
        for thing in (thing for thing in grids.things if thing not in seen):
            images = (
                grids.element_at(grid_of(thing.element), c) for c in grids.images(thing.corner)
            )
            things = {other for other in images if other and goes_with(thing, other)}
            seen |= things
            yield sorted(things, key=lambda each: each.corner)

    def _lines(self, element: Element, cells: Collection[Cell]) -> Iterator[tuple[str, list[Cell]]]:
        for axis, word in enumerate(() if element.is_large else AXES):
            yield from ((word, line) for line in lines(cells, axis, self._grids.images))

    def _new(self, element: Element, cells: Iterable[Cell]) -> list[PlacedElement]:
        free = (cell for cell in sorted(cells) if self._grids.is_free(element, cell))
        return [PlacedElement(element, cell, 0) for cell in free]

    def _writing(self, things: Iterable[PlacedElement], layers: int | None = None) -> Changes:
        """With so many layers, or else with their own."""
        each = (self._grids.writing(t, t.layers if layers is None else layers) for t in things)
        return {place: token for changes in each for place, token in changes.items()}

    def _site(self, family: str, way: int, steps: Sequence[Changes]) -> Site:
        cells = [cell for _, cell in steps[0] if cell]
        near = [other for cell in cells for other in self._grids.neighbors(cell)]
        own, around = (float(np.mean([self._trouble[c] for c in each])) for each in (cells, near))
        return Site(family, way, steps, own + around / 2)


def _has_the_same_layers(one: PlacedElement, other: PlacedElement) -> bool:
    return (one.element, one.layers) == (other.element, other.layers)


def _is_not_outsized(one: PlacedElement, other: PlacedElement) -> bool:
    """A red box may mirror a blue one. One with far more layers is a thing by itself."""
    return one.element.size == other.element.size and abs(one.layers - other.layers) <= 1
