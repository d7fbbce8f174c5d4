"""Which of a game's planes, and which of its goals, hold each thing of a level."""

from collections.abc import Callable, Collection

from simtiles.builtin.common.goals import COLLECT_GOAL, LETTERS, SCORE_GOAL, Goal
from simtiles.builtin.match3 import constants
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.layout import Layout
from simtiles.builtin.match3.level.specials import MARKS, PAIRS
from simtiles.builtin.match3.level.tokens import Token, whole

_STAYING = ("piece", "cover", "floor", "buried")


class Numbering:
    """Each element has a plane for its cells. Its layers are a binary number, over more planes.

    Elements of one group never share a cell, so they share those. All that can travel comes
    first, so that a swap or a fall is one loop.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout, self.elements = layout, layout.elements
        self.index = {name: index for index, name in enumerate(layout.elements)}
        self.plane: dict[str, int] = {}
        self.layers: dict[str, range] = {}
        self.count = constants.OCCUPIED + 1
        self._most = _highest_numbers(layout)

        fires = any(table.fire for table in layout.effects)
        self.fired = self._take(1).start if fires else 0
        self._give_planes("traveling")
        self._give_layers("traveling")
        self.traveling = self.count
        for group in _STAYING:
            self._give_planes(group)
        for group in _STAYING:
            self._give_layers(group)

    def _take(self, planes: int) -> range:
        self.count += planes
        return range(self.count - planes, self.count)

    def _names(self, group: str) -> list[str]:
        return [name for name, element in self.elements.items() if _group(element) == group]

    def _give_planes(self, group: str) -> None:
        self.plane |= {name: self._take(1).start for name in self._names(group)}

    def _give_layers(self, group: str) -> None:
        names = self._names(group)
        most = max((self._most[name] for name in names), default=0)
        self.layers |= dict.fromkeys(names, self._take(most.bit_length()))

    def planes_in(self, *slots: str) -> list[int]:
        """All that hold the elements of these slots."""
        names = [name for name, element in self.elements.items() if element.slot in slots]
        return sorted({plane for name in names for plane in (self.plane[name], *self.layers[name])})

    def chosen(self, wanted: Callable[[Element], object]) -> int:
        """A word with a bit for the plane of each such element."""
        return sum(1 << self.plane[name] for name, e in self.elements.items() if wanted(e))

    def planes_of(self, token: Token) -> list[int]:
        planes = [constants.OCCUPIED] if token.occupies else []
        if token.color:
            planes += [constants.COLORED, *_set_bits(LETTERS.index(token.color), constants.LOW)]
        if token.special:
            mark = constants.MARK_NUMBERS[token.special]
            planes += [constants.SPECIAL, *_set_bits(mark, constants.MARK_LOW)]
        if token.element:
            planes.append(self.plane[token.element.name])
            planes += _set_bits(stored_number(token), self.layers[token.element.name].start)
        return planes

    def goal(self, goal: Goal) -> int:
        """Its place in a game's `left`."""
        if goal.kind == "fire":
            return constants.FIRE_GOALS + constants.KIND_NAMED[goal.subject]
        if goal.kind == "pair":
            return constants.PAIR_GOALS + PAIRS.index(goal.subject)
        if goal.kind == "paint":
            return constants.PAINT_GOAL
        if goal.kind == "hits":
            return constants.HITS_GOALS + self.index[goal.subject]
        if goal.subject:
            return constants.CLEAR_GOALS + self.index[goal.subject]
        return SCORE_GOAL if goal.kind == "score" else COLLECT_GOAL


def _set_bits(number: int, first: int) -> list[int]:
    """The planes that are set for a number whose lowest bit has the plane `first`."""
    return [first + bit for bit in range(number.bit_length()) if (number >> bit) & 1]


def marks_of(kinds: Collection[str | None]) -> int:
    """A word with a bit for each mark of these specials."""
    return sum((special.name in kinds) << mark for mark, special in enumerate(MARKS.values()))


def _highest_numbers(layout: Layout) -> dict[str, int]:
    most = dict.fromkeys(layout.elements, 0)
    placed = [token for token, _ in layout.cells_by_token]
    made = (whole(each) for each in layout.elements.values() if each.renews or each.paints)
    for token in (*placed, *layout.arrivals(), *made):
        if token.element:
            most[token.element.name] = max(most[token.element.name], stored_number(token))
    return most


def _group(element: Element) -> str:
    moves = element.falls or element.swaps
    travels = element.slot == "rider" or (element.slot == "piece" and moves)
    return "traveling" if travels else element.slot


def stored_number(token: Token) -> int:
    """An element's layers less one; a fuse's moves, which do go down to 0; or a bit for each color
    that it needs."""
    if token.needs:
        return sum(1 << LETTERS.index(letter) for letter in token.needs)
    return token.layers - (0 if token.element and token.element.fuse else 1)
