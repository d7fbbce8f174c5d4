"""How different two levels look."""

from collections import defaultdict
from itertools import product

import numpy as np

from simtiles.core.batch import Array
from simtiles.core.text import Grid
from simtiles.scenario.model import Scenario

_PLAIN, _NO_CELL = 0, 1


class Gallery:
    """Levels, each as a word for every cell: "" for a plain tile, and "#" for no cell."""

    def __init__(self) -> None:
        self._codes = {"": _PLAIN, "#": _NO_CELL}
        self._by_shape: dict[tuple[int, ...], tuple[list[str], list[Array]]] = defaultdict(
            lambda: ([], [])
        )

    def add(self, name: str, contents: Grid) -> None:
        cells = self._coded(contents)
        self._by_shape[cells.shape][0].append(name)
        self._by_shape[cells.shape][1].append(cells)

    def nearest(self, contents: Grid, but: str | None = None) -> tuple[str, float]:
        """Its name, and the share of cells that differ, among those where either is not plain.

        Mirror images count, and so does each way in which the smaller board fits on the larger.
        """
        own, found = self._coded(contents), list[tuple[float, str]]()
        for names, boards in self._by_shape.values():
            others = np.array(boards)
            size = np.maximum(own.shape, others.shape[1:])
            images = (own, own[:, ::-1], own[::-1], own[::-1, ::-1])
            ours = [placed for image in images for placed in _placings(image, size)]
            shares = [_distance(a, b) for a, b in product(ours, _placings(others, size))]
            found += zip(np.min(shares, axis=0).tolist(), names, strict=True)
        distance, name = min((each for each in found if each[1] != but), default=(1.0, ""))
        return name, distance

    def likeness(self, contents: Grid) -> float:
        """Up to 1: how much it looks like a level with the same things, through half-closed eyes.

        Things that are a cell apart count as all different in `nearest`, but look much the same.
        """
        own = self._coded(contents)
        boards, things = self._by_shape.get(own.shape, ((), ()))[1], self._things(own)
        peers = (_blurred(board) for board in boards if self._things(board) == things)
        picture = _blurred(own)
        return max((float(np.sum(picture * peer)) for peer in peers), default=0)

    def _things(self, board: Array) -> set[str]:
        words = list(self._codes)
        return {
            name for code in np.unique(board) if code > _NO_CELL for name in words[code].split()
        }

    def _coded(self, contents: Grid) -> Array:
        codes = self._codes
        return np.array([[codes.setdefault(w, len(codes)) for w in row] for row in contents], "i2")


def _blurred(board: Array) -> Array:
    """Where it has anything, scaled so that the product of two is their correlation."""
    from scipy.ndimage import gaussian_filter

    picture = gaussian_filter((board > _NO_CELL) * 1.0, 1)
    picture -= picture.mean()
    return np.asarray(picture / (np.linalg.norm(picture) or 1))


def _placings(cells: Array, size: Array) -> list[Array]:
    down, across = size - cells.shape[-2:]
    whole = [(0, 0)] * (cells.ndim - 2)
    return [
        np.pad(cells, [*whole, (r, down - r), (c, across - c)], constant_values=_NO_CELL)
        for r, c in product(range(down + 1), range(across + 1))
    ]


def _distance(own: Array, others: Array) -> Array:
    counted = ((own != _PLAIN) | (others != _PLAIN)).sum(axis=(1, 2))
    return np.asarray((own != others).sum(axis=(1, 2)) / np.maximum(counted, 1))


def nearest_levels(new: Scenario, old: Scenario) -> dict[str, tuple[str, float]]:
    """For each new level: the nearest, old or new, and its distance."""
    contents, galleries = old.game.drafter_type().contents, (Gallery(), Gallery())
    boards = [{s.level: contents(s.rules, True) for s in each.setups} for each in (old, new)]
    for gallery, levels in zip(galleries, boards, strict=True):
        for name, board in levels.items():
            gallery.add(name, board)
    found = {}
    for name, board in boards[1].items():
        rivals = galleries[0].nearest(board), galleries[1].nearest(board, but=name)
        found[name] = min(rivals, key=lambda rival: rival[1])
    return found
