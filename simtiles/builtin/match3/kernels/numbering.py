"""Which of a game's planes, and which of its goals, hold each thing of a level."""

from collections.abc import Callable

from simtiles.builtin.match3.kernels import records
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.goals import Goal
from simtiles.builtin.match3.level.layout import Layout
from simtiles.builtin.match3.level.tokens import Token
from simtiles.builtin.match3.level.vocabulary import LETTERS, MARKS, PAIRS, SPECIALS

PLANE_OF_MARK = {mark: records.ROW + place for place, mark in enumerate(MARKS)}


class Numbering:
    def __init__(self, layout: Layout) -> None:
        self.elements = layout.elements
        self.index = {name: index for index, name in enumerate(layout.elements)}
        self.plane: dict[str, int] = {}
        self.layers: dict[str, range] = {}
        most = dict.fromkeys(layout.elements, 0)
        placed = (token for grid in layout.grids.values() for token in grid.values())
        for token in (*placed, *layout.arrivals()):
            if token.element:
                most[token.element.name] = max(most[token.element.name], stored_number(token))
        if layout.paint:
            most[layout.paint.name] = max(most[layout.paint.name], layout.paint.layers - 1)

        self.count = records.OCCUPIED + 1
        for group in ("traveling", "piece", "cover", "floor"):
            names = [name for name, element in self.elements.items() if _group(element) == group]
            self.plane |= {name: self.count + place for place, name in enumerate(names)}
            start = self.count + len(names)
            self.count = start + max((most[name] for name in names), default=0).bit_length()
            self.layers |= dict.fromkeys(names, range(start, self.count))
            if group == "traveling":
                self.traveling = self.count
            elif group == "cover":
                self.belted = self.count

    def chosen(self, wanted: Callable[[Element], object]) -> int:
        """A word with a bit for the plane of each such element."""
        return sum(1 << self.plane[name] for name, e in self.elements.items() if wanted(e))

    def planes_of(self, token: Token) -> list[int]:
        planes = [records.OCCUPIED] if occupies(token) else []
        if token.color:
            color = LETTERS.index(token.color)
            planes += [records.COLORED, *(bit for bit in range(3) if (color >> bit) & 1)]
        if token.special:
            planes.append(PLANE_OF_MARK[token.special])
        if token.element:
            layers = enumerate(self.layers[token.element.name])
            planes.append(self.plane[token.element.name])
            planes += [plane for bit, plane in layers if (stored_number(token) >> bit) & 1]
        return planes

    def goal(self, goal: Goal) -> int:
        """Its place in a game's `left`."""
        if goal.kind == "fire":
            return records.FIRE_GOALS + SPECIALS.index(goal.subject)
        if goal.kind == "pair":
            return records.PAIR_GOALS + PAIRS.index(goal.subject)
        if goal.kind == "paint":
            return records.PAINT_GOAL
        if goal.subject:
            return records.CLEAR_GOALS + self.index[goal.subject]
        return records.SCORE_GOAL if goal.kind == "score" else records.COLLECT_GOAL


def _group(element: Element) -> str:
    """Elements of one group never share a cell, so they can share the planes for their layers."""
    moves = element.slot == "piece" and (element.falls or element.swaps)
    return "traveling" if moves or element.slot == "rider" else element.slot


def occupies(token: Token) -> bool:
    return token.tile or (token.element is not None and token.element.slot == "piece")


def stored_number(token: Token) -> int:
    """An element's layers less one; or a fuse's moves, which do go down to 0."""
    return token.layers - (0 if token.element and token.element.fuse else 1)
