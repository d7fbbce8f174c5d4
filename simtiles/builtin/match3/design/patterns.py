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

    def motifs(self) -> dict[str, Array]:
        """Each as a number for every cell. Filling the cells up to any number draws it."""
        top, bottom, side, out = self.top, self.bottom, self.side, self.out
        rise, apart = np.abs(top - (len(top) + 1) // 2), 2 + (top.shape[1] > 8)
        return {
            "ground": bottom,
            "hill": bottom + out,
            "valley": bottom + side,
            "cup": np.minimum(side, bottom),
            "corners": np.maximum(side, bottom),
            "tower": np.maximum(2 * out, bottom),
            "walls": side,
            "pillar": out,
            "twin pillars": np.abs(out - apart + 1),
            "wings": np.abs(bottom - out - 1),
            "roof": np.abs(bottom - side - 1),
            "comb": bottom + 3 * (out % 2),
            "checkers": bottom // 2 + 3 * ((top + out) % 2),
            "stripes": bottom // 2 + 3 * (bottom % 2),
            "diamond": rise + out,
            "square": np.maximum(rise, out),
            "belt": rise,
            "ring": np.abs(rise + out - 3),
            "frame": np.abs(np.maximum(rise, out) - 2),
            "plus": np.minimum(rise, out),
            "cross": np.abs(rise - out),
            "twin diamonds": rise + np.abs(out - apart),
            "checkered diamond": (rise + out) // 2 + 3 * ((rise + out) % 2),
            "anchor": np.minimum(out, bottom),
        }
