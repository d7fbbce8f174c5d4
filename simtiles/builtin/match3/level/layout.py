"""A level's grids, spawn rules and elements, read and checked against each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from simtiles.builtin.match3.level.burials import check_burials
from simtiles.builtin.match3.level.catalog import Catalog
from simtiles.builtin.match3.level.elements import Element
from simtiles.builtin.match3.level.keys import Match3Keys, Spawn
from simtiles.builtin.match3.level.outline import Outline, top_lefts
from simtiles.builtin.match3.level.paths import paths_of
from simtiles.builtin.match3.level.shorthands import expand_blasts
from simtiles.builtin.match3.level.tokens import Token, read_in_grid, read_piece
from simtiles.builtin.match3.level.used_elements import UsedElements, refuse_large
from simtiles.builtin.match3.level.vocabulary import CRATE, EMPTY, GAP, HOLE, JELLY
from simtiles.core.errors import RuleError
from simtiles.core.text import Cell, write_cell

MAX_SPAWN_RULES = 16
GRIDS = ("board", "cover", "floor", "buried")
NEEDS_FLOW = 'set gravity = "flow"'
# What a scenario may change of crates and jelly while tiles fall past them.
_PAST_PROPERTIES = ("layers", "hit_by", "color", "score", "shields", "stops_lines", "worth", "tint")


@dataclass(frozen=True)
class SpawnRule:
    given: Spawn
    tokens: list[Token]
    spawners: set[Cell]


class Layout(Outline):
    def __init__(self, keys: Match3Keys) -> None:
        super().__init__(keys.grid)
        self.catalog = Catalog.shared(keys.elements, keys.colored_specials)
        self.blasts = expand_blasts(keys)
        self.board = self._read_board()
        self.grids = {"board": self.board} | {
            slot: self._read_slot(slot, getattr(keys, slot)) for slot in GRIDS[1:]
        }
        self.cover, self.floor = self.grids["cover"], self.grids["floor"]
        self.paths = paths_of(keys, self)
        if len(keys.spawn) > MAX_SPAWN_RULES:
            raise RuleError("spawn", f"give at most {MAX_SPAWN_RULES} spawn rules")
        self.spawn_rules = [self._read_spawn(name, keys.spawn[name]) for name in sorted(keys.spawn)]
        tokens = [token for grid in self.grids.values() for token in grid.values()]
        used = UsedElements(keys, self.catalog, [*tokens, *self._spawned()])
        self.elements, self.brought, self.paint = used.elements, used.brought, used.paint
        self.effects = [table for each in self.elements.values() for table in each.effects]
        self.bury = {name: count for name, count in sorted(keys.bury.items()) if count}
        self.top_lefts = {
            n: self._find_top_lefts(e) for n, e in self.elements.items() if e.is_large
        }
        belted = set(self.paths.belts if keys.belt_floors else ())
        burials = [(self.elements[name], count) for name, count in self.bury.items()]
        self.free_ground = check_burials(self.grids["buried"], self.floor, belted, burials)
        if keys.gravity == "past":
            self._refuse_flow(keys)
        # Where every cell holds a tile and all fall straight, both gravities play the same games.
        is_full = len(self.board) == len(self.typed)
        lies_still = all(e.slot == "floor" and not e.triggers for e in self.elements.values())
        self.flows = keys.gravity == "flow" and bool(
            keys.flow_rules or not (is_full and lies_still)
        )

    @cached_property
    def cells_by_token(self) -> list[tuple[Token, list[Cell]]]:
        """Cells that are typed alike share one token, and its id is much quicker to hash."""
        found: dict[int, tuple[Token, list[Cell]]] = {}
        for grid in self.grids.values():
            for cell, token in grid.items():
                (found.get(id(token)) or found.setdefault(id(token), (token, [])))[1].append(cell)
        return list(found.values())

    def placed(self, name: str) -> dict[Cell, int]:
        """The layers of an element in each cell that starts with it."""
        slot = self.elements[name].slot
        tokens = self.grids.get(slot, self.board).items()
        return {cell: t.layers for cell, t in tokens if t.element and t.element.name == name}

    def arrivals(self) -> Iterator[Token]:
        """All that can come onto the board during a game, apart from plain tiles."""
        yield from self._spawned()
        yield from self.brought.values()

    def _spawned(self) -> Iterator[Token]:
        return (token for rule in self.spawn_rules for token in rule.tokens)

    def pieces(self, name: str) -> dict[Cell, int]:
        """As `placed`, with a piece of several cells only at its top left."""
        placed = self.placed(name)
        return {cell: placed[cell] for cell in self.top_lefts.get(name, placed)}

    def _read_board(self) -> dict[Cell, Token]:
        tokens, typed = dict[str, Token](), self.typed
        for cell, text in typed.items():
            if text not in (HOLE, GAP, EMPTY) and text not in tokens:
                where = f"cell {write_cell(cell)}: "
                tokens[text] = read_in_grid(text, "board", self.catalog, where)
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
                by_word[word] = read_in_grid(word, slot, self.catalog, where)
            tokens[cell] = by_word[word]
        return tokens

    def _read_spawn(self, name: str, given: Spawn) -> SpawnRule:
        key = f"spawn.{name}"
        tokens = [read_piece(text, self.catalog, f"{key}.piece") for text in given.pieces]
        for token in tokens:
            refuse_large(token, f"{key}.piece")
        is_countable = all(token.element or token.special for token in tokens)
        if (given.least or given.most is not None) and not is_countable:
            raise RuleError(key, "least and most count an element or a special; remove them")
        if given.from_ is None:
            return SpawnRule(given, tokens, self.paths.spawners)
        cells = {self.paths.cell(f"{key}.from", text) for text in given.from_}
        if strays := sorted(cells - self.paths.spawners):
            problem = f"{write_cell(strays[0])} is no spawner; add it to `spawners`, or remove it"
            raise RuleError(f"{key}.from", problem)
        return SpawnRule(given, tokens, cells)

    def _find_top_lefts(self, element: Element) -> list[Cell]:
        key = element.slot if element.slot in self.grids else "board"
        left = {cell: self.grids[key][cell] for cell in self.placed(element.name)}
        if key == "board" and (belted := sorted(left.keys() & self.paths.belts.keys())):
            problem = f"{element.name} at {write_cell(belted[0])} is too large for a belt; move it"
            raise RuleError("belts", problem)
        whole, broken = top_lefts(left, element.size)
        if broken:
            rows, columns = element.size
            raise RuleError(
                key,
                f"cell {write_cell(broken[0])}: {element.name} is {rows}x{columns}; write it in "
                "each of those cells, with the same layers",
            )
        return whole

    def _refuse_flow(self, keys: Match3Keys) -> None:
        for cell, text in self.typed.items():
            if text in (EMPTY, GAP):
                raise RuleError("board", f"cell {write_cell(cell)}: for {text}, {NEEDS_FLOW}")
        for key, tokens in self.grids.items():
            for cell, token in tokens.items():
                if token.element and token.element.name not in (CRATE, JELLY):
                    what = f"cell {write_cell(cell)}: for {token.element.name}"
                    raise RuleError(key, f"{what}, {NEEDS_FLOW}")
        for name in sorted(self.elements.keys() & keys.elements.keys()):
            for key in keys.elements[name].model_dump():
                if key not in _PAST_PROPERTIES:
                    raise RuleError(f"elements.{name}.{key}", f"to change this, {NEEDS_FLOW}")
