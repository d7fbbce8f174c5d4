"""A level's heat maps, small enough for a report to hold thousands."""

import io
from dataclasses import dataclass

import numpy as np

from simtiles.core.batch import Array
from simtiles.core.diagnosis import Heat
from simtiles.core.scene import Scene
from simtiles.report.words import number

_CELL_TEXT = 4  # a cell is this many letters wide
_MOST_NUMBERED = 20  # columns; on a wider board, numbers would be too small to read
_SHADES = 16
# From a white veil to a red or a blue on which black still reads, as red, green, blue, opacity.
_VEIL, _HOTTEST = (255, 255, 255, 210), {"lost": (240, 80, 50, 240), "all": (70, 150, 220, 240)}
_PALETTES = {
    among: np.linspace(_VEIL, hottest, _SHADES).astype(np.uint8).tobytes()
    for among, hottest in _HOTTEST.items()
}


@dataclass(frozen=True)
class HeatMap:
    heat: Heat
    value: Array  # by row and column, like the next three
    low: Array
    high: Array
    playable: Array
    staggered: bool
    width: float  # of the board, in cells

    @property
    def unit(self) -> str:
        return "share" if self.heat.among == "lost" else ""

    @property
    def reach(self) -> str:
        """The furthest that any cell's interval reaches."""
        most = float(np.maximum(self.high - self.value, self.value - self.low).max())
        return number(most, self.unit, most)

    @property
    def png(self) -> bytes:
        """Two pixels to a cell, so that a row can stand half a cell in."""
        from PIL import Image

        # A share has the same shade on every map, or noise would look like a hot spot.
        hottest = 1 if self.unit else self.value.max() or 1
        shades = np.round(self.value / hottest * (_SHADES - 1)).repeat(2, axis=1)
        if self.staggered:
            shades = np.pad(shades, ((0, 0), (0, 1)))
            shades[1::2] = np.roll(shades[1::2], 1, axis=1)
            shades = shades[:, : round(2 * self.width)]
        image, png = Image.fromarray(shades.astype(np.uint8)), io.BytesIO()
        image.putpalette(_PALETTES[self.heat.among], "RGBA")
        image.save(png, "png")
        return png.getvalue()

    @property
    def lines(self) -> list[str]:
        """The numbers, laid out in a font of fixed width, with a space between any two."""
        if self.heat.columns > _MOST_NUMBERED:
            return []
        kind, lines = (self.unit == "share", bool(self.value.max() < 9.95)), []
        for row, cells in enumerate(zip(self.value.tolist(), self.playable.tolist(), strict=True)):
            numbers = [
                _number(value, *kind).center(_CELL_TEXT) if shown else " " * _CELL_TEXT
                for value, shown in zip(*cells, strict=True)
            ]
            indent = " " * (_CELL_TEXT // 2) if self.staggered and row % 2 else ""
            lines.append((indent + "".join(numbers))[: round(_CELL_TEXT * self.width)].rstrip())
        return lines


def _number(value: float, is_share: bool, all_small: bool) -> str:
    if is_share:
        return "" if not value else f"{100 * value:.0f}" if value >= 0.005 else "<1"
    if value >= 999.5:
        return f"{value / 1000:.0f}k"
    return f"{value:.1f}" if value and (all_small or value < 0.95) else f"{value:.0f}"


def playable_cells(scene: Scene, heat: Heat) -> Array:
    """All but holes and gaps."""
    playable = np.ones((heat.rows, heat.columns), bool)
    for row, stacks in enumerate(scene.rows):
        playable[row] = False
        playable[row, : len(stacks)] = [bool(s.looks) and s.looks[0].shape != "gap" for s in stacks]
    return playable
