"""The edits of a level's cells: layers, blockers and the outline."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from simtiles.builtin.match3 import diagnosis
from simtiles.builtin.match3.design.grids import (
    BARE,
    HOLE,
    Grids,
    PlacedElement,
    grid_of,
    has_layers,
)
from simtiles.builtin.match3.level.elements import Element
from simtiles.core.batch import Array
from simtiles.core.editor import EASIER, EITHER, HARDER, Changes, Site
from simtiles.core.text import Cell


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
        for things in self._orbits(_has_the_same_layers):
            element, now = things[0].element, things[0].layers
            if not has_layers(element) or "collect" in element.hit_by:
                continue
            more_is = EASIER if element.fuse else HARDER
            most = min(self._most_layers.get(element.name, now), now + max(3, now // 2))
            for way, counts in (
                (-more_is, range(now - 1, 0, -1)),
                (more_is, range(now + 1, most + 1)),
            ):
                if steps := [self._writing(things, count) for count in counts]:
                    way = EITHER if element.name in self._grids.counted else way
                    yield self._site(f"layers of {element.name}", way, steps)

    def removals(self) -> Iterator[Site]:
        for things in self._orbits(_is_not_outsized):
            element = things[0].element
            way = EITHER if self._may_help(element) else EASIER
            yield self._site(f"less {element.name}", way, [self._writing(things, 0)])

    def additions(self) -> Iterator[Site]:
        """Beside others of its kind, so that its pattern grows; or apart, as a new one."""
        grids = self._grids
        orbits = sorted({tuple(sorted(grids.images(cell))) for cell in grids.layout.cells})
        for element in grids.layout.elements.values():
            own = [thing for thing in grids.things if thing.element == element]
            if not own or element.is_large or element.needs or element.slot == "buried":
                continue
            usual = Counter(thing.layers for thing in own).most_common(1)[0][0]
            most = min(self._most_layers.get(element.name, usual), usual + 2)
            counts = range(1, most + 1) if usual <= 3 and has_layers(element) else [usual]
            beside = {cell for thing in own for cell in grids.neighbors(thing.corner)}
            way = EITHER if self._may_help(element) else HARDER
            for orbit in orbits:
                if things := self._new(element, orbit):
                    family = f"{'more' if beside & set(orbit) else 'new'} {element.name}"
                    yield self._site(family, way, [self._writing(things, n) for n in counts])

    def shifts(self) -> Iterator[Site]:
        """A piece and its mirror image go a cell up or down."""
        for things in self._orbits(_has_the_same_layers):
            element, layers = things[0].element, things[0].layers
            is_small_piece = element.slot == "piece" and not (element.is_large or element.needs)
            if not is_small_piece or len({thing.corner[0] for thing in things}) > 1:
                continue
            for down in (-1, 1):
                goals = tuple((thing.corner[0] + down, thing.corner[1]) for thing in things)
                if len(moved := self._new(element, goals)) == len(things):
                    changes = {**self._writing(things, 0), **self._writing(moved, layers)}
                    yield self._site(f"move {element.name}", EITHER, [changes])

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

    def _new(self, element: Element, cells: tuple[Cell, ...]) -> list[PlacedElement]:
        return [
            PlacedElement(element, cell, 0) for cell in cells if self._grids.is_free(element, cell)
        ]

    def _writing(self, things: list[PlacedElement], layers: int) -> Changes:
        return {p: t for thing in things for p, t in self._grids.writing(thing, layers).items()}

    def _site(self, family: str, way: int, steps: list[Changes]) -> Site:
        cells = [cell for _, cell in steps[0] if cell]
        near = [other for cell in cells for other in self._grids.neighbors(cell)]
        own, around = (float(np.mean([self._trouble[c] for c in each])) for each in (cells, near))
        return Site(family, way, steps, own + around / 2)


def _has_the_same_layers(one: PlacedElement, other: PlacedElement) -> bool:
    return (one.element, one.layers) == (other.element, other.layers)


def _is_not_outsized(one: PlacedElement, other: PlacedElement) -> bool:
    """A red box may mirror a blue one. One with far more layers is a thing by itself."""
    return one.element.size == other.element.size and abs(one.layers - other.layers) <= 1
