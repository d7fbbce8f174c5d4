"""Laying a draft's mechanics out on one motif, so that they read as one picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from simtiles.builtin.match3.design.grids import BARE, grid_of, token_of
from simtiles.builtin.match3.level.elements import Element
from simtiles.core.batch import Array
from simtiles.core.text import write_grid

_CLEAR_ROWS = 2  # at the top, so that play can start and new tiles can enter
_LEAST_LIKE, _MOST_LIKE = 0.7, 1.4  # the amount, against that of the level which it comes from
_FEW = 6


class DoesNotFitError(Exception):
    """This motif has no room for these mechanics."""


@dataclass(frozen=True)
class Mechanic:
    element: Element
    layers: Sequence[int]  # of each that a level of the pack has, the most first

    @property
    def stands_alone(self) -> bool:
        """A machine or a pillar is set apart from its like. Other things make patterns."""
        element = self.element
        is_lasting = element.endless or element.renews or not (element.hit_by or element.exits)
        acts = element.fuse or element.on_move or element.slot == "rider"
        return bool(is_lasting or acts or len(self.layers) <= 2) and len(self.layers) <= 2 * _FEW


class Arrangement:
    def __init__(
        self, holes: Array, motif: Array, hole: str, mechanics: Sequence[Mechanic]
    ) -> None:
        self._open, self._motif, self._mechanics = ~holes, motif, mechanics
        self._grids = {"board": np.where(holes, hole, BARE).astype(object)}
        self._taken = np.zeros(holes.shape, bool)  # by anything above the floor
        self._low = np.indices(holes.shape)[0] >= _CLEAR_ROWS
        self._low &= self._open.cumsum(axis=0) > 1

    def grids(self) -> dict[str, str]:
        """What needs most room, or stands alone, takes the heart of the motif."""
        for each in sorted(self._mechanics, key=lambda m: (not m.element.is_large, len(m.layers))):
            if each.element.is_large or each.element.exits or each.stands_alone:
                self._add_singly(each)
            else:
                self._fill(each)
        return {key: "\n".join(write_grid(grid.tolist())) for key, grid in self._grids.items()}

    def _room(self, element: Element) -> Array:
        if element.slot == "floor":
            return np.asarray(self._open & (self._grids.get("floor", BARE) == BARE))
        return np.asarray(self._open & self._low & ~self._taken)

    def _fill(self, mechanic: Mechanic) -> None:
        """Whole contours of the motif, with the most layers at its heart.

        A few pieces among other mechanics may take only the lowest rows of a contour.
        """
        room, wanted, motif = self._room(mechanic.element), len(mechanic.layers), self._motif
        if wanted <= _FEW and self._mechanics[1:]:
            motif = motif * len(motif) - np.indices(motif.shape)[0]
        contours, sizes = np.unique(motif[room], return_counts=True)
        totals = sizes.cumsum()
        last = int(np.abs(totals - wanted).argmin()) if len(totals) else 0
        if not (len(totals) and _LEAST_LIKE * wanted <= totals[last] <= _MOST_LIKE * wanted + 2):
            raise DoesNotFitError
        for contour, size, total in zip(contours[: last + 1], sizes, totals, strict=False):
            layers = mechanic.layers[int((total - size / 2) / totals[last] * wanted)]
            self._put(mechanic.element, room & (motif == contour), layers)

    def _add_singly(self, mechanic: Mechanic) -> None:
        """In mirrored pairs where the motif is strongest, or at the top if it must fall."""
        element, (height, width) = mechanic.element, mechanic.element.size
        rows, columns = self._open.shape
        is_first = self._open & (self._open.cumsum(axis=0) == 1)
        room = is_first & ~self._taken if element.exits else self._room(element)
        places = []
        for row, column in product(range(rows - height + 1), range((columns - width) // 2 + 1)):
            cells = np.zeros_like(room)
            cells[row : row + height, column : column + width] = True
            if (cells == cells[:, ::-1]).all() or not (cells & cells[:, ::-1]).any():
                is_on_edge = element.exits and column == 0
                places.append((self._motif[cells].mean() + 99 * is_on_edge, -row, column, cells))
        left, gap = len(mechanic.layers), 0 if element.is_large else 1
        for *_, cells in sorted(places, key=lambda place: place[:3]):
            both = cells | cells[:, ::-1]
            touches = gap and (_grown(cells) & both & ~cells).any()
            if left > 0 and room[both].all() and not touches:
                self._put(element, both, mechanic.layers[len(mechanic.layers) // 2])
                room = room & ~(_grown(both) if gap else both)
                left -= both.sum() // (height * width)
        if left > len(mechanic.layers) / 3:
            raise DoesNotFitError

    def _put(self, element: Element, cells: Array, layers: int) -> None:
        bare = np.full(cells.shape, BARE, object)
        layers = element.layers if element.needs else layers
        self._grids.setdefault(grid_of(element), bare)[cells] = token_of(element, layers)
        self._taken |= cells & (element.slot != "floor")


def _grown(cells: Array) -> Array:
    padded, (rows, columns) = np.pad(cells, 1), cells.shape
    shifted = [padded[r : r + rows, c : c + columns] for r, c in product(range(3), repeat=2)]
    return np.asarray(np.any(shifted, axis=0))
