"""Where pieces go: each cell's next, the slides, and the spawners and exits."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from simtiles.builtin.match3.level.keys import Match3Keys
from simtiles.builtin.match3.level.outline import Outline
from simtiles.builtin.match3.level.vocabulary import GAP, HOLE
from simtiles.core.errors import InputError, RuleError
from simtiles.core.text import Cell, read_cell, write_cell

MAX_PORTALS = 64
STEPS = {"v": (1, 0), ">": (0, 1), "<": (0, -1), "^": (-1, 0)}  # in the order that breaks ties
SIDES = ("left", "right")


class Paths:
    def __init__(self, keys: Match3Keys, outline: Outline) -> None:
        self._outline, self._slides_off = outline, keys.slide == "off"
        self._in_order = sorted(outline.cells)
        self.directions = dict.fromkeys(outline.cells, "v")
        if keys.directions is not None:
            arrows = outline.read_layer(
                "directions", keys.directions, f"[v<>^.{HOLE}{GAP}]", "v < > ^"
            )
            self.directions |= {c: arrows[c] for c in outline.cells if arrows[c] in STEPS}
        self.walls = {frozenset(pair) for pair in self._walls(keys.walls)}
        # The cells that have one to their right, and below them.
        self.walls_across = {min(wall) for wall in self.walls if min(wall)[0] == max(wall)[0]}
        self.walls_down = {min(wall) for wall in self.walls if min(wall)[1] == max(wall)[1]}
        self.portals = self._portals(keys.portals)
        if self._may_loop:
            self._refuse_loop()
        self.spawners = self._ends("spawners", keys.spawners)
        self.exits = self._ends("exits", keys.exits)
        self.belts = self._belts(keys.belts)  # where each cell's belt takes it

    def cell(self, key: str, text: str) -> Cell:
        """A typed cell, which must be one that holds pieces."""
        try:
            cell = read_cell("".join(text.split()), self._outline.rows, self._outline.columns)
        except InputError as error:
            raise RuleError(key, f"{text[:20]!r} will not do: {error}") from None
        if cell not in self._outline.cells:
            raise RuleError(key, f"{write_cell(cell)} is a hole or a gap; choose another cell")
        return cell

    @cached_property
    def nexts(self) -> dict[Cell, Cell]:
        far_ends, nexts = set(self.portals.values()), dict(self.portals)
        for cell in self._outline.cells - self.portals.keys():
            down, right = STEPS[self.directions[cell]]
            target = cell[0] + down, cell[1] + right
            while target in self._outline.gaps:
                target = target[0] + down, target[1] + right
            if self._is_open(cell, target) and target not in far_ends:
                nexts[cell] = target
        return nexts

    @cached_property
    def slides(self) -> dict[str, dict[Cell, Cell]]:
        """For each side, where a piece can slide to from each cell."""
        slides = {side: {} if self._slides_off else dict(self._slides(side)) for side in SIDES}
        if not self._may_loop:
            return slides
        loops = _components(
            [*self.nexts.items(), *(s for side in SIDES for s in slides[side].items())]
        )
        return {
            side: {one: other for one, other in slides[side].items() if loops[one] != loops[other]}
            for side in SIDES
        }

    @cached_property
    def all_ways(self) -> list[dict[Cell, Cell]]:
        return [ways for ways in (self.nexts, *self.slides.values(), self.belts) if ways]

    def onward(self, cell: Cell) -> list[Cell]:
        """The cells that a piece can fall, slide or be carried to from here."""
        return [ways[cell] for ways in self.all_ways if cell in ways]

    @cached_property
    def _may_loop(self) -> bool:
        upward = any(far[0] <= near[0] for near, far in self.portals.items())
        return upward or set(self.directions.values()) != {"v"}

    def _is_open(self, *way: Cell) -> bool:
        steps = map(frozenset, pairwise(way))
        return way[-1] in self._outline.cells and not (
            self.walls and self.walls.intersection(steps)
        )

    def _slides(self, side: str) -> Iterator[tuple[Cell, Cell]]:
        sign = 1 if side == "left" else -1
        for row, column in self._outline.cells - self.portals.keys():
            down, right = STEPS[self.directions[row, column]]
            cell, along = (row, column), (row + down, column + right)
            across = (row, column + sign) if down else (row + sign, column)
            target = across[0] + down, across[1] + right
            if self._is_open(cell, along, target) or self._is_open(cell, across, target):
                yield cell, target

    def _pairs(self, key: str, texts: list[str]) -> Iterator[tuple[Cell, Cell]]:
        for text in texts:
            if text.count("-") != 1:
                raise RuleError(key, f'{text[:20]!r} will not do; write two cells, like "3,4-3,5"')
            one, other = text.split("-")
            yield self.cell(key, one), self.cell(key, other)

    def _walls(self, texts: list[str]) -> Iterator[tuple[Cell, Cell]]:
        for one, other in self._pairs("walls", texts):
            if abs(one[0] - other[0]) + abs(one[1] - other[1]) != 1:
                cells = f"{write_cell(one)} and {write_cell(other)}"
                raise RuleError("walls", f"{cells} are not neighbors; give two that share a side")
            yield one, other

    def _portals(self, texts: list[str]) -> dict[Cell, Cell]:
        if len(texts) > MAX_PORTALS:
            raise RuleError("portals", f"give at most {MAX_PORTALS}")
        portals: dict[Cell, Cell] = {}
        for near, far in self._pairs("portals", texts):
            if near in portals or far in portals.values():
                shared = (
                    f"start at {write_cell(near)}"
                    if near in portals
                    else f"end at {write_cell(far)}"
                )
                raise RuleError("portals", f"two portals {shared}; remove one")
            portals[near] = far
        return portals

    def _belts(self, belts: list[list[str]]) -> dict[Cell, Cell]:
        ways: dict[Cell, Cell] = {}
        for texts in belts:
            cells = [self.cell("belts", text) for text in texts]
            for cell, target in zip(cells, cells[1:] + cells[:1], strict=True):
                if cell in ways:
                    raise RuleError("belts", f"{write_cell(cell)} is given twice; remove one")
                ways[cell] = target
        return ways

    def _refuse_loop(self) -> None:
        ending: set[Cell] = set()
        for cell in sorted(self.nexts):
            walked: list[Cell] = []
            while cell in self.nexts and cell not in ending:
                if cell in walked:
                    loop = walked[walked.index(cell) :]
                    key = "portals" if self.portals.keys() & loop else "directions"
                    through = " ".join(map(write_cell, loop[:8])) + (" ..." if loop[8:] else "")
                    raise RuleError(
                        key, f"pieces would fall in a circle, through {through}; break the loop"
                    )
                walked.append(cell)
                cell = self.nexts[cell]
            ending.update(walked)

    def _ends(self, key: str, given: str | list[str]) -> set[Cell]:
        if isinstance(given, list):
            return {self.cell(key, text) for text in given}
        if given == "all":
            return self._outline.cells - set(self.nexts.values())
        ordered = reversed(self._in_order) if given == "top" else self._in_order
        return set({cell[1]: cell for cell in ordered}.values())


def _components(edges: Iterable[tuple[Cell, Cell]]) -> dict[Cell, int]:
    """A label for each cell, which two share if each can reach the other."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    numbers: dict[Cell, int] = {}
    ends = [[numbers.setdefault(cell, len(numbers)) for cell in edge] for edge in edges]
    if not ends:
        return {}
    graph = coo_array(([1] * len(ends), tuple(zip(*ends, strict=True))), (len(numbers),) * 2)
    labels = connected_components(graph, connection="strong")[1]
    return dict(zip(numbers, labels.tolist(), strict=True))


def paths_of(keys: Match3Keys, outline: Outline) -> Paths:
    """A search tries many levels of one outline, which can share all that follows from it."""
    flow = [getattr(keys, key) for key in _OF_PATHS]
    shape = outline.rows, outline.columns, frozenset(outline.cells), frozenset(outline.gaps)
    key = (*shape, repr(flow))
    if key not in _paths:
        if len(_paths) >= _PATHS_HELD:
            _paths.clear()
        _paths[key] = Paths(keys, outline)
    return _paths[key]


_OF_PATHS = ("slide", "directions", "walls", "portals", "spawners", "exits", "belts")
_PATHS_HELD = 64
_paths: dict[tuple[object, ...], Paths] = {}
