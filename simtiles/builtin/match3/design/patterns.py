"""The outlines and motifs that drafts are drawn with. All are mirrored left to right."""

from collections.abc import Iterator

import numpy as np

from simtiles.core.batch import Array


class Patterns:
    def __init__(self, rows: int, columns: int) -> None:
        # Each cell's distance from the top, the bottom, the nearer side, and the middle lines.
        self.top, column = np.indices((rows, columns))
        self.bottom, self.side = rows - 1 - self.top, np.minimum(column, columns - 1 - column)
        self.out = np.abs(2 * column - columns + 1) // 2
        self.off = np.abs(2 * self.top - rows + 1) // 2

    def outlines(self) -> Iterator[Array]:
        """Each as a mask of its holes."""
        top, bottom, side, out, off = self.top, self.bottom, self.side, self.out, self.off
        end = np.minimum(top, bottom)
        for cut in (1, 2, 3):
            yield side + end < cut  # an octagon
            yield side + top < cut + 1  # a roof
            yield side + bottom < cut + 1  # a funnel
            yield (side + top < 1) | (side + bottom < cut + 1)  # a shield
            yield (side + top < cut + 1) | (side + bottom < 1)  # a bell
            yield (out + top < 2) | (side + top < 1) | (side + bottom < cut + 1)  # a heart
        for cut in (1, 2):
            yield (side < 2) & (end < cut)  # a cross
            yield side + off < cut + 1  # an hourglass
            yield (out < cut) & (bottom < 2) | (side + top < cut)  # an arch
            yield (out + bottom < cut + 1) | (side + top < 2)  # an arrow
            yield (out + top < cut + 1) | (side + bottom < 2)  # a cup
            yield (out + end < cut) | (side + off < cut)  # a clover
            yield (out + off < cut) | (side + end < 1)  # a ring
            yield (side < cut) & (bottom < 3) | (side + top < 1)  # a mushroom
            yield (side < cut) & (top < 3)  # a bottle
        yield (top == 0) & (out % 2 == 1)  # battlements
        yield (out + end < 2) | (side + end < 1)  # a butterfly

    def motifs(self) -> Iterator[Array]:
        """Each as a number for every cell. Filling the cells up to any number draws it."""
        top, bottom, side, out = self.top, self.bottom, self.side, self.out
        yield from (bottom, bottom + out, bottom + side, bottom + out // 2, bottom + side // 2)
        yield from (np.minimum(side, bottom), np.maximum(side, bottom), np.maximum(out, bottom))
        yield from (side, out, np.abs(bottom - out - 1), np.abs(bottom - side - 1))
        yield from (bottom + 2 * (out % 2), bottom // 2 + 3 * ((top + out) % 2))
        for middle in (len(top) // 2, len(top) // 2 + 1):
            rise = np.abs(top - middle)
            yield from (rise + out, np.maximum(rise, out), rise)  # a diamond, a square, a belt
            yield from (np.abs(rise + out - 3), np.abs(np.maximum(rise, out) - 2))  # rings
            yield from (np.minimum(rise, out), np.abs(rise - out))  # a plus, an X
            yield rise + np.abs(out - 2 - (top.shape[1] > 8))  # twin diamonds
            yield (rise + out) // 2 + 3 * ((rise + out) % 2)  # a checkered diamond
