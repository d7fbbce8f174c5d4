"""A level's grids and spawn rules, read and checked against each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, product
from typing import TYPE_CHECKING

from simtiles.builtin.match3.level.elements import MAX_ELEMENTS, Element, catalog_of
from simtiles.builtin.match3.level.paths import Paths
from simtiles.builtin.match3.level.shorthands import CRATE, JELLY
from simtiles.builtin.match3.level.tokens import Token, read_any, read_element, read_piece
from simtiles.builtin.match3.level.vocabulary import EMPTY, GAP, HOLE
from simtiles.core.errors import RuleError
from simtiles.core.settings import Partial, setting
from simtiles.core.text import Cell, Grid, read_grid, write_cell

if TYPE_CHECKING:
    from simtiles.builtin.match3.rules import Match3Rules

MAX_SPAWN_RULES = 16
SIDE_LENGTHS = range(3, 17)
NEEDS_FLOW = 'set gravity = "flow"'
# What a scenario may change of crates and jelly while tiles fall past them.
_PAST_PROPERTIES = ("layers", "hit_by", "color", "score", "shields", "stops_lines", "worth", "tint")


class Spawn(Partial):
    """A rule that claims some of the new pieces."""

    piece: str = setting(..., "a token, as on the board")
    from_: list[str] | None = setting(None, "its spawners; all of them if unset", alias="from")
    most: int | None = setting(None, "never while this many are on the board", 0, 256)
    total: int | None = setting(None, "never once it has made this many", 0, 10**6)
    least: int = setting(0, "always while fewer are on the board", 0, 256)
    every: int = setting(1, "its allowance is renewed every so many moves", 1, 10**6)
    count: int = setting(1, "its allowance", 0, 256)
    chance: float = setting(1, "the chance that it claims a piece from its allowance", 0, 1)


@dataclass(frozen=True)
class SpawnRule:
    given: Spawn
    token: Token
    spawners: set[Cell]


class Layout:
    def __init__(self, rules: "Match3Rules") -> None:
        self.rows, self.columns = rules.rows, rules.columns
        self.catalog = catalog_of(rules.elements, rules.colored_specials)
        typed = _by_cell(rules.grid)
        self.gaps = {cell for cell, text in typed.items() if text == GAP}
        self.cells = {cell for cell, text in typed.items() if text not in (HOLE, GAP)}
        self.board = self._read_board(typed)
        self.cover = self._read_slot("cover", rules.cover)
        self.floor = self._read_slot("floor", rules.floor)
        self.paths = Paths(rules, self)
        if len(rules.spawn) > MAX_SPAWN_RULES:
            raise RuleError("spawn", f"give at most {MAX_SPAWN_RULES} spawn rules")
        self.spawn_rules = [
            self._read_spawn(name, rules.spawn[name]) for name in sorted(rules.spawn)
        ]
        # The tokens that each element can place, by its name and the trigger.
        self.placements: dict[tuple[str, str], list[Token]] = {}
        self.elements = self._find_elements(rules)
        self.paint = self._find_paint()
        self.top_lefts = {
            n: self._find_top_lefts(e) for n, e in self.elements.items() if e.is_large
        }
        if rules.gravity == "past":
            self._refuse_flow(rules, typed)
        # Where every cell holds a tile and all fall straight, both gravities play the same games.
        is_full = len(self.board) == len(typed)
        lies_still = all(e.slot == "floor" and not e.triggers for e in self.elements.values())
        self.flows = rules.gravity == "flow" and bool(
            rules.flow_rules or not (is_full and lies_still)
        )

    @property
    def grids(self) -> dict[str, dict[Cell, Token]]:
        return {"board": self.board, "cover": self.cover, "floor": self.floor}

    def placed(self, name: str) -> dict[Cell, int]:
        """The layers of an element in each cell that starts with it."""
        slot = self.elements[name].slot
        tokens = self.grids.get(slot, self.board).items()
        return {cell: t.layers for cell, t in tokens if t.element and t.element.name == name}

    def arrivals(self) -> Iterator[Token]:
        """All that can come onto the board during a game, apart from plain tiles."""
        yield from (rule.token for rule in self.spawn_rules)
        for tokens in self.placements.values():
            yield from tokens

    def pieces(self, name: str) -> dict[Cell, int]:
        """As `placed`, with a piece of several cells only at its top left."""
        placed = self.placed(name)
        return {cell: placed[cell] for cell in self.top_lefts.get(name, placed)}

    def read_layer(self, key: str, text: str, pattern: str, allowed: str) -> dict[Cell, str]:
        """A grid that lies over the board."""
        grid = read_grid(key, text, pattern, allowed, SIDE_LENGTHS)
        if (len(grid), len(grid[0])) != (self.rows, self.columns):
            raise RuleError(
                key,
                f"this is {len(grid)}x{len(grid[0])}; make it {self.rows}x{self.columns}, "
                "as the board is",
            )
        return _by_cell(grid)

    def _read_board(self, typed: dict[Cell, str]) -> dict[Cell, Token]:
        tokens: dict[str, Token] = {}
        for cell, text in typed.items():
            if text not in (HOLE, GAP, EMPTY) and text not in tokens:
                where = f"cell {write_cell(cell)}: "
                tokens[text] = read_piece(text.lower(), self.catalog, "board", where)
        return {cell: tokens[text] for cell, text in typed.items() if text in tokens}

    def _read_slot(self, slot: str, text: str | None) -> dict[Cell, Token]:
        words = self.read_layer(slot, text, ".*", "") if text is not None else {}
        tokens: dict[Cell, Token] = {}
        by_word: dict[str, Token] = {}
        for cell, word in words.items():
            if word == "." or (word in (HOLE, GAP) and cell not in self.cells):
                continue
            if cell not in self.cells:
                problem = "nothing can lie on a hole or a gap; leave it bare"
                raise RuleError(slot, f"cell {write_cell(cell)}: {problem}")
            if word not in by_word:
                where = f"cell {write_cell(cell)}: "
                by_word[word] = read_element(word, slot, self.catalog, slot, where)
            tokens[cell] = by_word[word]
        return tokens

    def _read_spawn(self, name: str, given: Spawn) -> SpawnRule:
        key = f"spawn.{name}"
        token = read_piece(given.piece, self.catalog, f"{key}.piece")
        _refuse_large(token, f"{key}.piece")
        if (given.least or given.most is not None) and not (token.element or token.special):
            raise RuleError(key, "least and most count an element or a special; remove them")
        if given.from_ is None:
            return SpawnRule(given, token, self.paths.spawners)
        cells = {self.paths.cell(f"{key}.from", text) for text in given.from_}
        if strays := sorted(cells - self.paths.spawners):
            problem = f"{write_cell(strays[0])} is no spawner; add it to `spawners`, or remove it"
            raise RuleError(f"{key}.from", problem)
        return SpawnRule(given, token, cells)

    def _find_elements(self, rules: "Match3Rules") -> dict[str, Element]:
        tokens = [token for grid in self.grids.values() for token in grid.values()]
        found = {t.element.name: t.element for t in (*tokens, *self.arrivals()) if t.element}
        for name, amount in (rules.goals.clear if rules.goals else {}).items():
            element = self.catalog.find(name, f"goals.clear.{name}")
            if amount:
                found[name] = element
        for name in rules.elements:
            self._read_placements(self.catalog.find(name, "elements"))  # to check them
        waiting = list(found.values())
        while waiting:
            element = waiting.pop()
            for when, tokens in self._read_placements(element).items():
                self.placements[element.name, when] = tokens
                for placed in (token.element for token in tokens if token.element):
                    if placed.name not in found:
                        found[placed.name] = placed
                        waiting.append(placed)
        if len(found) > MAX_ELEMENTS:
            raise RuleError(
                "elements", f"this level uses {len(found)} elements; use at most {MAX_ELEMENTS}"
            )
        return dict(sorted(found.items()))

    def _read_placements(self, element: Element) -> dict[str, list[Token]]:
        placements = {}
        for when, trigger in element.triggers.items():
            key = f"elements.{element.name}.{when}.place"
            placements[when] = [read_any(text, self.catalog, key) for text in trigger.place]
            for token in placements[when]:
                _refuse_large(token, key)
        return placements

    def _find_paint(self) -> Element | None:
        paints = [element for element in self.elements.values() if element.paints]
        if paints[1:]:
            both = f"{paints[0].name} and {paints[1].name}"
            raise RuleError("floor", f"{both} both paint; a level may have only one that does")
        return paints[0] if paints else None

    def _find_top_lefts(self, element: Element) -> list[Cell]:
        (rows, columns), left, found = element.size, self.placed(element.name), []
        if belted := sorted(left.keys() & self.paths.belts.keys()):
            problem = f"{element.name} at {write_cell(belted[0])} is too large for a belt; move it"
            raise RuleError("belts", problem)
        while left:
            row, column = corner = min(left)
            block = [
                (row + down, column + right) for down in range(rows) for right in range(columns)
            ]
            if len({left.pop(cell, None) for cell in block}) > 1:
                raise RuleError(
                    "board",
                    f"cell {write_cell(corner)}: {element.name} is {rows}x{columns}; write it in "
                    "each of those cells, with the same layers",
                )
            found.append(corner)
        return found

    def _refuse_flow(self, rules: "Match3Rules", typed: dict[Cell, str]) -> None:
        for cell, text in typed.items():
            if text in (EMPTY, GAP):
                raise RuleError("board", f"cell {write_cell(cell)}: for {text}, {NEEDS_FLOW}")
        for key, tokens in self.grids.items():
            for cell, token in tokens.items():
                if token.element and token.element.name not in (CRATE, JELLY):
                    what = f"cell {write_cell(cell)}: for {token.element.name}"
                    raise RuleError(key, f"{what}, {NEEDS_FLOW}")
        for name in sorted(self.elements.keys() & rules.elements.keys()):
            for key in rules.elements[name].model_dump():
                if key not in _PAST_PROPERTIES:
                    raise RuleError(f"elements.{name}.{key}", f"to change this, {NEEDS_FLOW}")


def _by_cell(grid: Grid) -> dict[Cell, str]:
    return dict(zip(_cells(len(grid), len(grid[0])), chain.from_iterable(grid), strict=True))


@cache
def _cells(rows: int, columns: int) -> tuple[Cell, ...]:
    """Thousands of levels can share these."""
    return tuple(product(range(rows), range(columns)))


def _refuse_large(token: Token, key: str) -> None:
    if token.element and token.element.is_large:
        raise RuleError(key, f"{token.element.name} has a `size`, so only `board` can hold it")
